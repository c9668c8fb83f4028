"""Verdicts that are withheld, because they may rest on how notation was read and not on what was meant."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ..kernel.normal import Poly, poly
from ..kernel.terms import DIM, Term, subterms
from ..kernel.verdict import Verdict, unknown
from ..provers import auto
from ..provers.logic import numbering_for, replaced
from ..provers.matching import head_and_arguments
from .deciding import DeclaredDecision
from .reading import Understood
from .setting import Setting
from .words import solved_for


def decided(decision: DeclaredDecision, understood: Understood, timeout: float, doubt: str = "") -> Verdict:
    with numbering_for(decision.statement.goal()):
        verdict = decision.within(timeout)
    if verdict.status == "refuted" and (doubt := doubt or next(_unexplained(decision, understood), "")):
        return unknown(verdict.statement, f"as it was read it has a counterexample, but {doubt}")
    if verdict and (name := next(_maybe_infinite(decision, understood, timeout), None)):
        reason = f"it holds if {name} is finite, which is not shown; write \\max or \\min, or give a bound"
        return unknown(verdict.statement, reason)
    if verdict and (name := next(_maybe_unattained(decision, understood), None)):
        reason = (
            f"it holds if {name} is attained, which is not shown; write \\sup or \\inf, or name the point"
        )
        return unknown(verdict.statement, reason)
    return verdict


def _names(term: Term) -> set[str]:
    return {x.value for x in term.free}


def _unexplained(decision: DeclaredDecision, understood: Understood) -> Iterator[str]:
    """Marks that usually have a meaning, on names of which no hypothesis speaks."""
    claim, given = decision.statement.claim, decision.statement.given
    sorts = {x.value: x.sort for x in decision.statement.variables}
    for name in sorted(_names(claim) & understood.letters - set().union(*map(_names, given))):
        for mark, meant in (("'", "derivative"), ("_star", "conjugate")):
            plain = name.removesuffix(mark)
            if plain != name and _takes_points(sorts[name]) and _takes_points(sorts.get(plain)):
                yield f"{name} is a function of its own; if it is the {meant} of {plain}, declare that"
        if name.endswith(("_plus", "_minus")):
            yield f"{name} is a name of its own; write a positive part as [a]_+"
    parts = {part for formula in (claim, *given) for part in subterms(formula)}
    is_linked = any(h.op in ("eq", "le") and DIM in h.args for h in given)
    if "d" in _names(claim) & understood.letters and not is_linked and any(p.op == "unit" for p in parts):
        yield "d is a number of its own; if it is the dimension, add the hypothesis d == dim"


def _takes_points(sort: object) -> bool:
    return isinstance(sort, tuple) and (sort[0] != "integer" or _takes_points(sort[1]))


def _unspoken(setting: Setting, understood: Understood, *kinds: str) -> set[str]:
    """The extrema of these kinds that none of the user's own hypotheses speaks of."""
    pairs = zip(setting.given, understood.given, strict=False)
    stated = set().union(*(_names(h) for h, label in pairs if label not in understood.notation))
    return {name for name, kind in understood.extrema.items() if kind in kinds} - stated


def _maybe_unattained(decision: DeclaredDecision, understood: Understood) -> Iterator[str]:
    """Papers write `\\min` for `\\inf` too. A weak inequality survives that limit; a strict one need not."""
    setting, claim = decision.setting, decision.statement.claim
    assert decision.theorem is not None
    used = [setting.given[n] for n in setting.uses(decision.theorem)]
    attained = set().union(*(_names(h) for h in used if any(part.op == "exists" for part in subterms(h))))
    for name in sorted(_unspoken(setting, understood, "max", "min") & attained):
        if any(part.op in ("lt", "not", "ite") and name in _names(part) for part in subterms(claim)):
            yield name


def _maybe_infinite(decision: DeclaredDecision, understood: Understood, timeout: float) -> Iterator[str]:
    """The hypotheses of `\\sup` say that it is finite. That is harmless only where infinity would do too."""
    setting, claim = decision.setting, decision.statement.claim
    assert decision.theorem is not None
    doubtful = _unspoken(setting, understood, "sup", "inf")
    for part in subterms(claim):
        if part.op == "lt" and all(doubtful & _names(side) for side in part.args):
            yield min(doubtful & _names(part))
    for name in sorted(doubtful):
        about = [n for n, hypothesis in enumerate(setting.given) if name in _names(hypothesis)]
        if not set(about) & set(setting.uses(decision.theorem)):
            continue
        kind = understood.extrema[name]
        others = Setting([x for n, x in enumerate(setting.exprs) if n not in about], setting.cited)
        for part in claim.args if claim.op == "and" else [claim]:
            if name in _names(part) and not _allows_infinity(
                part, name, 1 if kind == "sup" else -1, setting.given[about[0]], others, timeout
            ):
                yield name


def _allows_infinity(
    claim: Term, name: str, side: int, bounds: Term, others: Setting, timeout: float
) -> bool:
    """Whether infinity only helps the claim, or the claim's own bound holds of each value under the sup."""
    if claim.op not in ("le", "lt", "eq"):
        return False
    gap = claim.args[1] - claim.args[0]
    for monomial, coefficient in poly(gap).terms.items():
        if not (atoms := [atom for atom in monomial if name in _names(atom)]):
            continue
        atom, weight = atoms[0], Poly.of(*(a for a in monomial if a not in atoms), times=coefficient).term()
        value = atom.args[2](atom.args[0]) if atom.op == "sum" else atom
        if len(atoms) > 1 or head_and_arguments(value)[0].value != name:
            return False
        helps = partial(auto.prove, others.light_facts(), side * weight > 0, auto.QUICK)
        if claim.op != "eq" and auto.within(timeout, helps):
            continue
        bounded = bounds if (bound := solved_for(atom, claim)) is None else replaced(bounds, atom, bound)
        if name in _names(bounded) or not DeclaredDecision(bounded, others).within(timeout):
            return False
    return True
