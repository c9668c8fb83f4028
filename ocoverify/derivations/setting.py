"""Hypotheses, each assumed apart so that its use can be seen, and what follows from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import sympy

from ..kernel import rules
from ..kernel.meaning import Statement, true
from ..kernel.normal import normal
from ..kernel.terms import INT, Term, all_of, between, function, subterms
from ..kernel.theorem import Theorem
from ..kernel.translate import to_statement
from ..kernel.verdict import Verdict, proved
from ..language.nodes import Expr
from ..provers.checking import narrated
from ..provers.formulas import as_range
from ..provers.logic import conjuncts, new_variable, restated
from ..provers.sums.laws import series_in, telescoping
from ..provers.tactics.steps import quickly
from ..provers.tactics.transfer import transferred
from .consequences import cite_by_name, supply
from .frames import Frame, is_entry, is_light


class Setting:
    """Hypotheses and cited lemmas, shared by the steps of a derivation."""

    def __init__(self, given: Sequence[Expr], cited: Sequence[Verdict]) -> None:
        self.exprs, self.cited = list(given), cited
        stated = to_statement(sympy.true, self.exprs)
        self.given, self._mirrored = stated.given, dict(stated.mirrored)
        self.assumed = [rules.assume(true(hypothesis)) for hypothesis in self.given]
        self.established: list[Theorem] = []  # what earlier chains concluded under these hypotheses
        self.is_vacuous: bool | None = None

    def term(self, claim: Expr) -> Term:
        """A claim in the kernel's terms. Verdicts will show it the way round that it was written."""
        stated = to_statement(claim)
        self._mirrored = self._mirrored | dict(stated.mirrored)
        return stated.claim

    def statement(self, claim: Term) -> Statement:
        return Statement(claim, self.given, self._mirrored)

    @cached_property
    def _as_written(self) -> list[tuple[Expr, Theorem]]:
        """Each hypothesis without the conditions for being defined, so that it has the shape of its text."""
        pairs = zip(self.exprs, self.assumed, self.given, strict=False)
        found = [(expr, transferred(source, h, [], quickly), h) for expr, source, h in pairs]
        return [(expr, restated(theorem, h)) for expr, theorem, h in found if theorem is not None]

    @cached_property
    def _parts(self) -> list[Theorem]:
        whole = [*self.assumed, *(theorem for _, theorem in self._as_written)]
        parts = (part for theorem in whole for part in _separated(theorem))
        return list({normal(part.conclusion): part for part in parts}.values())

    def light_facts(self) -> list[Theorem]:
        return [*(part for part in self._parts if is_light(part.conclusion)), *self.established]

    def consequences(self, claim: Term) -> list[Theorem]:
        """What the declarations say at the claim's points, and at those of each round that it sums over."""
        stated = [h for h in self.given if h.op in ("le", "lt") and any(map(_is_value, subterms(h)))]
        facts = self.frame([claim, *stated], []).derived
        ranges: dict[tuple[Term, Term], list[Term]] = {}
        for low, high, each in _series(claim):
            ranges.setdefault((normal(low), normal(high)), []).append(each)
        for (low, high), bodies in ranges.items():
            t = new_variable("t", INT)
            inside = between(low, t, high)
            for fact in self.frame([each(t) for each in bodies], [rules.assume(inside)]).derived:
                if t in fact.conclusion.free:
                    facts.append(rules.generalize(t, rules.discharge(inside, fact)))
        return [*facts, *_telescopes(claim)]

    def frame(self, focus: list[Term], assumed: list[Theorem]) -> Frame:
        """All that the declarations and the cited lemmas say at the points of these formulas."""
        names = frozenset().union(*(formula.free for formula in (*focus, *self.given)))
        frame = Frame(focus, [*self._parts, *self.established, *assumed])
        for points in (False, True):
            for expr, theorem in self._as_written:
                frame.open(expr, theorem, {}, points)
        supply(frame)
        for verdict in self.cited:
            cite_by_name(frame, verdict, names)
        return frame

    def uses(self, theorem: Theorem) -> list[int]:
        """The positions of the hypotheses that a theorem rests on."""
        return [n for n, h in enumerate(self.given) if normal(true(h)) in theorem.hypotheses]

    def closed(self, claim: Term, theorem: Theorem, *, sparing: bool = False) -> Verdict:
        """The verdict that a proof from these assumptions earns: if `sparing`, under only those it uses."""
        given = tuple(self.given[n] for n in self.uses(theorem)) if sparing else self.given
        together = rules.assume(all_of(*map(true, given)))
        for position in range(len(given)) if sparing else self.uses(theorem):
            part = rules.conjunct(together, position) if len(given) > 1 else together
            theorem = rules.modus_ponens(rules.discharge(part.conclusion, theorem), part)
        return proved(
            Statement(claim, given, self._mirrored), rules.discharge(together.conclusion, theorem), narrated
        )


def _is_value(term: Term) -> bool:
    return term.op == "apply" and not is_entry(term)


def _series(claim: Term) -> list[tuple[Term, Term, Term]]:
    """The limits and the body of each sum, product and statement about a range of rounds."""
    found = []
    for part in subterms(claim):
        if part.op in ("sum", "product") and not part.loose:
            found.append((part.args[0], part.args[1], part.args[2]))
        elif part.op == "forall" and not part.loose and (inside := as_range(part)):
            found.append((inside.low, inside.high, function(inside.variable, inside.body)))
    return found


def _telescopes(claim: Term) -> Iterator[Theorem]:
    """The normal form splits a sum by its terms. This pairs the sum of f(t) with that of f(t + 1)."""
    t = new_variable("t", INT)
    sums = [series for series in series_in(claim) if series.op == "sum"]
    summands = {(*series.args[:2], normal(series.args[2](t))) for series in sums}
    for low, high, each in (series.args for series in sums):
        if each(t + 1) is not each(t) and (low, high, normal(each(t + 1))) in summands:
            yield telescoping(low, high, each)


def _separated(theorem: Theorem) -> list[Theorem]:
    """Its conjuncts, also under a range of rounds: x[t+1] in V, apart from how x[t+1] is chosen."""
    formula = theorem.conclusion
    if formula.op == "and":
        return [leaf for part in conjuncts(theorem) for leaf in _separated(part)]
    if formula.op != "forall" or formula.args[0].sort[0] != INT or is_light(formula):
        return [theorem]
    t = new_variable("t", INT)
    body = rules.specialize(theorem, t)
    if body.conclusion.op != "implies":
        return [rules.generalize(t, part) for part in _separated(body)]
    guard = body.conclusion.args[0]
    parts = _separated(rules.modus_ponens(body, rules.assume(guard)))
    return [rules.generalize(t, rules.discharge(guard, part)) for part in parts]
