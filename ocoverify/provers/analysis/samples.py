"""Random points of a region, with rounding errors tracked, to tell which subgoals are worth a proof."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import pi
from typing import Any, NamedTuple

import numpy as np

from ...kernel.normal import poly, unfolded
from ...kernel.terms import Term, cached
from ...limits import tick
from .polynomials import by_powers, roots, size, variables

Array = Any
_POINTS = 400
_REDRAWS = 5
_ROUNDING = 2e-15
_LARGEST_EXPONENT = 300.0


class Values(NamedTuple):
    """NaN marks a point where the term is undefined or out of range."""

    value: Array
    error: Array

    @property
    def positive(self) -> Array:
        return self.value > self.error

    @property
    def negative(self) -> Array:
        return self.value < -self.error

    @property
    def zero(self) -> Array:
        return (np.abs(self.value) <= self.error) & (self.error < 1e-6)

    @property
    def finite(self) -> Array:
        return np.isfinite(self.value + self.error)


def _rounded(value: Array, error: Array) -> Values:
    return Values(value, error + _ROUNDING * np.abs(value))


def _where(defined: Array, value: Array) -> Array:
    return np.where(defined, value, np.nan)


def _function(op: str, a: Values) -> Values:
    if op == "exp":
        value = np.exp(_where(np.abs(a.value) < _LARGEST_EXPONENT, a.value))
        return _rounded(value, value * np.expm1(a.error))
    if op == "abs":
        return Values(np.abs(a.value), a.error)
    if op == "sqrt":
        value = np.sqrt(_where(~a.negative, np.maximum(a.value, 0)))
        return _rounded(value, np.fmin(np.sqrt(a.error), a.error / value))
    x = _where(a.positive, a.value)
    if op == "log":
        return _rounded(np.log(x), a.error / (x - a.error))
    if op == "xlogx":
        return _rounded(np.where(a.zero, 0, x * np.log(x)), 40 * a.error)
    from scipy import special

    order = ("loggamma", "digamma", "trigamma").index(op)
    value = special.polygamma(order - 1, x) if order else special.gammaln(x)
    return _rounded(
        value, a.error * np.abs(special.polygamma(order, x)) + 10 * _ROUNDING * (1 + np.abs(value))
    )


def _power(a: Values, exponent: Term, e: Values) -> Values:
    if exponent.op == "number" and exponent.value.q == 1:
        k = int(exponent.value)
        base = a.value if k >= 0 else _where(np.abs(a.value) > 2 * a.error, a.value)
        return _rounded(base**k, 2 * abs(k) * a.error * (np.abs(base) + a.error) ** (k - 1) if k else 0.0)
    general = _function("exp", _product(e, _function("log", a)))
    vanishes = a.zero & ~e.negative
    return Values(np.where(vanishes, 1.0 * e.zero, general.value), np.where(vanishes, 0, general.error))


def _product(a: Values, b: Values) -> Values:
    return Values(a.value * b.value, np.abs(a.value) * b.error + (np.abs(b.value) + b.error) * a.error)


@cached
def linear_parts(gap: Term) -> dict[Term, tuple[Term, Term]]:
    """For each variable x in which `gap` is linear, the terms a and b with gap = a + b x."""
    found = {}
    for x in variables(gap):
        parts = [c.term() for c in by_powers(poly(gap), x)]
        if len(parts) == 2 and not any(x in part.free for part in parts):
            found[x] = parts[0], parts[1]
    return found


@cached
def _edges(comparison: Term) -> dict[Term, list[Term]]:
    small = size(comparison) < 80
    return {x: roots(comparison.args[1], x) if small else [] for x in comparison.free}


class _Draw(NamedTuple):
    share: Array  # of the way through an interval
    distance: Array  # from the one end of a half-line
    sign: Array
    end: Array  # -1 or 1 for a point that sits at that end if it is closed


@cache
def _draw(seed: int) -> _Draw:
    """A mix of scales, because inequalities are tight near ends, near zero and far out."""
    kind, u, side, end = np.random.default_rng(seed).random((4, _POINTS))
    near = 10 ** (-4 * u) / 2
    share = np.where(kind < 0.55, u, np.where(side < 0.5, near, 1 - near))
    distance = np.select([kind < 0.4, kind < 0.93], [4 * u, 10 ** (5.5 * u - 3)], 10 ** (2 + 6 * u))
    return _Draw(share, distance, np.sign(side - 0.5), (end > 0.88) * 1 - (end < 0.12))


class Samples:
    """Points that satisfy comparisons in normal form. Other variables get values on demand."""

    def __init__(self, comparisons: Sequence[Term]) -> None:
        self._points: dict[Term, Array] = {}
        self._known: dict[Term, Values] = {}
        self.empty = False
        with np.errstate(all="ignore"):
            constant = [h for h in comparisons if not h.free]
            self.empty = not all(self._satisfied(h).all() for h in constant)
            for x, constraints in _drawing_order([h for h in comparisons if h.free]):
                self.empty = self.empty or not self._place(x, constraints)

    def of(self, term: Term) -> Values:
        if term not in self._known:
            with np.errstate(all="ignore"):
                self._of(term)
        value, error = self._known[term]
        return Values(value, error) if term.free else Values(np.full(_POINTS, value), np.full(_POINTS, error))

    def _of(self, term: Term) -> Values:
        if (known := self._known.get(term)) is None:
            known = self._known[term] = self._computed(term)
        return known

    def _computed(self, term: Term) -> Values:
        match term.op:
            case "number":
                small = term.value.height_bits() < 1000
                return _rounded(np.float64(float(term.value) if small else np.nan), 0.0)
            case "pi":
                return _rounded(np.float64(pi), 0.0)
            case "var":
                if term not in self._points:
                    self._points[term] = self._drawn(term, [], 0)
                return _rounded(self._points[term], 0.0)
        first, *rest = map(self._of, term.args)
        match term.op:
            case "add":
                return Values(
                    sum((p.value for p in rest), first.value), sum((p.error for p in rest), first.error)
                )
            case "mul":
                for part in rest:
                    first = _product(first, part)
                return first
            case "pow":
                return _power(first, term.args[1], rest[0])
            case "max":
                return Values(np.maximum(first.value, rest[0].value), first.error + rest[0].error)
        if term.op != "xlogx" and (meaning := unfolded(term)) is not None:
            return self._of(meaning)
        return _function(term.op, first)

    def _satisfied(self, comparison: Term) -> Array:
        gap = self._of(comparison.args[1])
        return gap.positive if comparison.op == "lt" else gap.positive | gap.zero

    def _drawn(self, x: Term, constraints: Sequence[Term], attempt: int) -> Array:
        draw = _draw(len(self._points) + 100 * attempt)
        low, high = np.full(_POINTS, -np.inf), np.full(_POINTS, np.inf)
        closed_low, closed_high = low, high
        for h in constraints:
            if (parts := linear_parts(h.args[1]).get(x)) is not None:
                a, b = map(self._of, parts)
                lower, upper = (_where(side, -a.value / b.value) for side in (b.positive, b.negative))
                low, high = np.fmax(low, lower), np.fmin(high, upper)
                if h.op == "le":
                    closed_low, closed_high = np.fmax(closed_low, lower), np.fmin(closed_high, upper)
        has_low, has_high = np.isfinite(low), np.isfinite(high)
        point = draw.sign * draw.distance
        if constraints:
            end = np.where(has_low, low, high)
            away = draw.distance * np.where((draw.sign > 0) & (end != 0), np.abs(end), 1)
            inside = (low < point) & (point < high) & (draw.share < 0.3)
            point = np.where(
                has_low | has_high, np.where(inside, point, end + np.where(has_low, away, -away)), point
            )
            point = np.where(
                has_low & has_high & ~(inside & (high - low > 4)), low + draw.share * (high - low), point
            )
            point = np.where((draw.end < 0) & has_low & (closed_low == low), low, point)
            point = np.where((draw.end > 0) & has_high & (closed_high == high), high, point)
        return self._onto_curves(x, point, constraints, draw)

    def _onto_curves(self, x: Term, point: Array, constraints: Sequence[Term], draw: _Draw) -> Array:
        """Move some points onto, or close to, the boundaries that are not linear in x."""
        curved = [h for h in constraints if x not in linear_parts(h.args[1])]
        edges = [edge for h in curved for edge in _edges(h)[x]]
        for i, edge in enumerate(edges):
            at = self._of(edge).value
            offset = np.where(
                draw.end == 0, draw.sign * np.minimum(draw.distance, draw.share) * (abs(at) + 0.01), 0
            )
            point = np.where(
                (np.arange(_POINTS) % (3 * len(edges)) == i) & np.isfinite(at), at + offset, point
            )
        return point

    def _place(self, x: Term, constraints: Sequence[Term]) -> bool:
        """Give x values, and replace each point where none fits by a copy of one where some did."""
        tick()
        values, good = np.zeros(_POINTS), np.zeros(_POINTS, dtype=bool)
        self._points[x] = values
        for attempt in range(_REDRAWS):
            self._points[x] = values = np.where(good, values, self._drawn(x, constraints, attempt))
            self._known = {term: known for term, known in self._known.items() if x not in term.free}
            good = np.isfinite(values)
            for h in constraints:
                good &= self._satisfied(h)
            if good.mean() > 0.6:
                break
        if good.any() and not good.all():
            chosen = np.resize(np.flatnonzero(good), _POINTS)
            self._points = {y: column[chosen] for y, column in self._points.items()}
            self._known = {}
        return bool(good.any())


def _drawing_order(comparisons: list[Term]) -> list[tuple[Term, list[Term]]]:
    """Each variable with the comparisons that it completes, which are linear in it where possible."""
    order = []
    pending = list(dict.fromkeys(x for h in comparisons for x in variables(h)))

    def awkwardness(x: Term) -> tuple[int, int]:
        mine = [h for h in comparisons if x in h.free]
        return sum(x not in linear_parts(h.args[1]) for h in mine if len(h.free) > 1), len(mine)

    while pending:
        pending.remove(last := min(pending, key=awkwardness))
        order.append((last, [h for h in comparisons if last in h.free]))
        comparisons = [h for h in comparisons if last not in h.free]
    return order[::-1]
