"""One step of an argument about sums: grounded, tried on numbers, and only then handed to the provers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ...kernel import rules
from ...kernel.normal import normal
from ...kernel.terms import INT, ONE, TRUE, KernelError, Term, subterms
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from .. import auto
from . import DELEGATED
from .gap_simplification import simplified
from .grounding import Grounding, relevant
from .samples import Array, Samples, leaves, sampled
from .signs import add_signs

Attempts = Iterator[Theorem | None]
_SECONDS = 3.0
SHARE = 0.7  # of the time left, for one part of a proof


class Step:
    """A goal with the facts near it. The window on the facts widens while numbers refute the step."""

    def __init__(self, facts: Sequence[Theorem], goal: Term, widths: Sequence[int] = (0, 1)) -> None:
        self.refuted = False
        self._facts: list[Theorem] = []
        self._samples: Samples | None = None
        self._failures: Array = None
        for width in widths:
            grounding = Grounding(facts, goal, width)
            add_signs(grounding)
            near = grounding.facts()
            if width > widths[0] and len(near) <= len(self._facts):
                break
            self._grounding, self._facts = grounding, near
            self.refuted = self._is_refuted()
            if not self.refuted or all(fact.conclusion.op != "forall" for fact in grounding.given):
                break

    def _is_refuted(self) -> bool:
        target = self._grounding.target
        formulas = [fact.conclusion for fact in self._facts]
        if target is TRUE or any(is_function_value(p) for f in (target, *formulas) for p in subterms(f)):
            return False
        self._samples = sampled(formulas)
        if self._samples is None:
            return False
        wide = target.op in ("le", "lt") and len(frozenset().union(*map(leaves, (target, *formulas)))) > 3
        if wide and not self._samples.violations(target).any():
            self._samples = self._samples.refuting(target.args[1]) or self._samples
        self._failures = self._samples.violations(target)
        return bool(self._failures.any())

    @property
    def seems_vacuous(self) -> bool:
        return self._samples is None and self._grounding.target is not TRUE

    def last_failure(self, n: Term) -> int:
        """The largest value of the integer n at which numbers refute the step."""
        assert self._samples is not None
        return int(self._samples.value(n)[self._failures].max())

    def prove(self, seconds: float = _SECONDS, effort: int = auto.NORMAL) -> Theorem | None:
        if self.refuted:
            return None
        grounding, target = self._grounding, self._grounding.target
        if self._samples is not None and target.op in ("le", "lt"):
            aside = partial(delegate, seconds=seconds / 3, effort=effort)
            rest, taken = simplified(self._facts, target, self._samples, aside)
            gone = {leaf for leaf in leaves(target) - leaves(rest) if leaf.op != "var"}
            near = relevant([fact for fact in self._facts if gone.isdisjoint(leaves(fact.conclusion))], rest)
            if taken and (theorem := delegate(near, rest, seconds, effort)) is not None:
                return grounding.concluded(
                    rules.combine(target, *((ONE, part) for part in (theorem, *taken)))
                )
            seconds /= 2 if taken else 1
        theorem = delegate(
            self._facts, grounding.goal if target is normal(grounding.goal) else target, seconds, effort
        )
        return None if theorem is None else grounding.concluded(theorem)


def is_function_value(term: Term) -> bool:
    """Whether it applies an unknown function to something other than an index. Numbers cannot judge that."""
    return term.op == "apply" and term.args[1].sort != INT


def delegate(
    facts: Sequence[Theorem], goal: Term, seconds: float, effort: int = auto.NORMAL
) -> Theorem | None:
    if not goal.free:
        try:
            return rules.evaluate(goal)
        except KernelError:
            pass  # it may hold with equality, which rounding cannot show
    token = DELEGATED.set(True)
    try:
        return auto.within(min(seconds, SHARE * seconds_left()), partial(auto.prove, facts, goal, effort))
    finally:
        DELEGATED.reset(token)


def prove_step(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    return Step(facts, goal, (0, 1, 3)).prove()
