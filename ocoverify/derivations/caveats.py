"""Verdicts that are withheld, because they may rest on how notation was read and not on what was meant."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from numbers import Real

from sympy import Eq

from ..kernel.normal import Poly, poly
from ..kernel.terms import DIM, INT, Term, exists, subterms
from ..kernel.verdict import Verdict, unknown
from ..language.nodes import Expr, Notion, forall
from ..language.trees import free_names
from ..provers import auto
from ..provers.logic import bound_variable, numbering_for, replaced
from ..provers.matching import head_and_arguments
from .conventions import parts_of
from .deciding import DeclaredDecision
from .reading import Understood
from .setting import Setting
from .words import solved_for

_USUALLY_ABOVE = {"T": 1, "t": 1, "n": 1, "N": 1, "K": 1, "eta": 0}  # horizons, rounds and step sizes


def decided(decision: DeclaredDecision, understood: Understood, timeout: float, doubt: str = "") -> Verdict:
    with numbering_for(decision.statement.goal()):
        verdict = decision.within(timeout)
    if verdict.status == "refuted" and (doubt := doubt or next(_doubts(verdict, understood), "")):
        return unknown(verdict.statement, f"as it was read it has a counterexample, but {doubt}")
    if verdict and (reason := next(_unless_it_exists(decision, understood, timeout), None)):
        return unknown(verdict.statement, reason)
    return verdict


def _names(term: Term) -> set[str]:
    return {x.value for x in term.free}


def _doubts(verdict: Verdict, understood: Understood) -> Iterator[str]:
    """Yield what the notation may have meant beyond what was read. A declaration settles that."""
    yield from understood.doubts
    claim, given = verdict.statement.claim, verdict.statement.given
    used = _names(claim).union(*map(_names, given))
    stated = (fact for label, fact in understood.given.items() if label not in understood.notation)
    declared = set().union(
        *(free_names(part) for fact in stated for part in parts_of(fact) if _declares(part))
    )
    yield from (doubt for name, doubt in understood.names.doubts.items() if name in used - declared)
    values, spoken = verdict.counterexample or {}, set().union(*map(_names, given))
    for name in sorted(values.keys() & understood.names.written.keys() - spoken):
        least = _USUALLY_ABOVE.get(name.rstrip("_"))
        if (
            least is not None
            and isinstance(values[name], Real)
            and (values[name] < least or values[name] == 0)
        ):
            yield f"it has {name} = {values[name]}; if `{understood.names.written[name]}` may be that, say so"
    parts = {part for formula in (claim, *given) for part in subterms(formula)}
    is_linked = any(h.op in ("eq", "le") and DIM in h.args for h in given)
    if not is_linked and any(part.op == "unit" for part in parts):
        for name in sorted(_names(claim) & understood.names.written.keys() & {"d", "n", "N", "K"}):
            yield f"{name} is a number of its own; if it is the dimension, add the hypothesis {name} == dim"


def _declares(part: Expr) -> bool:
    return isinstance(part, Notion) or (isinstance(part, forall) and isinstance(part.args[0], Eq))


def _unless_it_exists(decision: DeclaredDecision, understood: Understood, timeout: float) -> Iterator[str]:
    """Yield why a proof may rest on an extremum's being a real number, which its hypotheses take for granted.

    That is harmless where the user's own hypotheses speak of it, or where infinity would do too.
    """
    setting, claim = decision.setting, decision.statement.claim
    assert decision.theorem is not None
    labelled = list(zip(setting.given, understood.given, strict=False))
    spoken = set().union(*(_names(h) for h, label in labelled if label not in understood.notation))
    doubtful = {name for name, each in understood.extrema.items() if not each.is_finite} - spoken
    used = [setting.given[n] for n in setting.uses(decision.theorem)]
    for name in sorted(doubtful & _names(claim).union(*map(_names, used))):
        written, extremum = understood.names.written[name], understood.extrema[name]
        about = sorted((h for h in setting.given if name in _names(h)), key=_is_leastness)
        others = Setting(
            [x for x, h in zip(setting.exprs, setting.given, strict=False) if h not in about], setting.cited
        )
        parts = [part for part in (claim.args if claim.op == "and" else [claim]) if name in _names(part)]
        side = 1 if extremum.is_upper else -1
        is_strict = any(x.op == "lt" and all(doubtful & _names(y) for y in x.args) for x in subterms(claim))
        if (
            not parts
            or is_strict
            or not all(_allows_infinity(x, name, side, about[0], others, timeout) for x in parts)
        ):
            yield f"it holds if `{written}` is finite, which is not shown; give a bound on it"
        elif (
            any(map(_is_leastness, set(about) & set(used)))
            and not extremum.has_points
            and not _has_a_point(about[0], others, timeout)
        ) and not all(_helps(x, name, -side, others, timeout) for x in parts):
            yield f"it holds if `{written}` is over a set that is not empty, which is not shown"


def _is_leastness(hypothesis: Term) -> bool:
    """Tell whether a hypothesis is the one that says of a supremum that no other bound is less."""
    return any(part.op == "implies" and part.args[0].op == "forall" for part in subterms(hypothesis))


def _has_a_point(bounds: Term, others: Setting, timeout: float) -> bool:
    """Tell whether the range of `forall x in V, ...` is shown to hold a point."""
    x = bound_variable(bounds)
    if (body := bounds.args[0](x)).op != "implies" or x.sort == INT:
        return False
    return bool(
        auto.within(timeout, partial(auto.prove, others.light_facts(), exists(x, body.args[0]), auto.NORMAL))
    )


def _weights(claim: Term, name: str) -> list[tuple[Term, Term]] | None:
    """Return each term with a name and its weight in the claim's slack, if that is linear in them."""
    if claim.op not in ("le", "lt", "eq"):
        return None
    found = []
    for monomial, coefficient in poly(claim.args[1] - claim.args[0]).terms.items():
        if atoms := [atom for atom in monomial if name in _names(atom)]:
            value = atoms[0].args[2](atoms[0].args[0]) if atoms[0].op == "sum" else atoms[0]
            if len(atoms) > 1 or head_and_arguments(value)[0].value != name:
                return None
            found.append(
                (atoms[0], Poly.of(*(a for a in monomial if a not in atoms), times=coefficient).term())
            )
    return found


def _is_positive(weight: Term, others: Setting, timeout: float) -> bool:
    return bool(auto.within(timeout, partial(auto.prove, others.light_facts(), weight > 0, auto.QUICK)))


def _helps(claim: Term, name: str, side: int, others: Setting, timeout: float) -> bool:
    """Tell whether the claim gains as the name goes to infinity on this side."""
    weights = _weights(claim, name)
    return (
        claim.op != "eq"
        and weights is not None
        and all(_is_positive(side * x, others, timeout) for _, x in weights)
    )


def _allows_infinity(
    claim: Term, name: str, side: int, bounds: Term, others: Setting, timeout: float
) -> bool:
    """Tell whether infinity only helps the claim, or its bound holds of each value under the sup."""
    if (weights := _weights(claim, name)) is None:
        return False
    for atom, weight in weights:
        if claim.op != "eq" and _is_positive(side * weight, others, timeout):
            continue
        bounded = bounds if (bound := solved_for(atom, claim)) is None else replaced(bounds, atom, bound)
        if name in _names(bounded) or not DeclaredDecision(bounded, others).within(timeout):
            return False
    return True
