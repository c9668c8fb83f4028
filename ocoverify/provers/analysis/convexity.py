"""Monotonicity and convexity for authors of proofs. `auto.prove` settles the side conditions from `facts`.

In each function, `f` is a lambda in one real variable. The sign of a derivative may be among the facts, as a
`forall`, or be left for the automatic prover. The result is None if some condition is not proved.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...kernel.terms import Operand, Term, as_term
from ...kernel.theorem import Theorem
from .. import auto
from ..notes import noted
from .mean_value import AtPoint, Oracle, Stuck, above_tangent, below_chord, rising


def _given(
    facts: Sequence[Theorem], derive: Callable[[Oracle, AtPoint], Theorem], reason: str
) -> Theorem | None:
    def oracle(known: Sequence[Theorem], formula: Term) -> Theorem:
        if (theorem := auto.prove([*facts, *known], formula)) is None:
            raise Stuck
        return theorem

    try:
        return noted(derive(oracle, lambda _, known, formula: oracle(known, formula)), reason)
    except Stuck:
        return None


def increasing_between(
    facts: Sequence[Theorem], f: Term, a: Operand, b: Operand, strict: bool = False
) -> Theorem | None:
    """f(a) <= f(b), where a <= b and f' >= 0 on (a, b). If `strict`, the same with < and >."""
    low, high = as_term(a), as_term(b)

    def derive(oracle: Oracle, slope: AtPoint) -> Theorem:
        return rising(f, low, high, oracle([], low < high if strict else low <= high), oracle, slope, strict)

    return _given(facts, derive, "by the sign of the derivative")


def chord_inequality(facts: Sequence[Theorem], f: Term, a: Operand, x: Operand, b: Operand) -> Theorem | None:
    """(b - a) f(x) <= (b - x) f(a) + (x - a) f(b), where a <= x <= b and f'' >= 0 on (a, b)."""
    points = as_term(a), as_term(x), as_term(b)
    reason = "as a convex function lies below its chords"
    return _given(facts, lambda oracle, bend: below_chord(f, *points, oracle, bend), reason)


def tangent_inequality(facts: Sequence[Theorem], f: Term, a: Operand, x: Operand) -> Theorem | None:
    """f(x) >= f(a) + f'(a) (x - a), where f'' >= 0 between a and x."""
    points = as_term(a), as_term(x)
    reason = "as a convex function lies above its tangents"
    return _given(facts, lambda oracle, bend: above_tangent(f, *points, oracle, bend), reason)
