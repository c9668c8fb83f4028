"""Choosing which potentials to look for, and which of the bounds found to keep."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
import sympy
from flint import fmpq

from ...kernel.terms import ZERO, Term
from ...limits import OutOfTime, seconds_left, time_limit
from .ansatz import NOTHING, PARTS, ROUND_TOO, STATE, Ansatz, windows_of
from .invariants import Invariants
from .program import Key, Point, Program
from .proof import Certificate
from .rounding import exact_solution, interior, simple
from .setting import Model
from .symbolic import HORIZON, ROUND
from .units import Units, expression, learner_units, problem_units, step_sizes

HORIZONS = (8, 15, 30, 100, 1000, 100_000)
_WORTHWHILE = 1.06  # a further bound is kept if, without it, the result is this much larger at some horizon
_SLACKS = (0.004, 0.02)
_NOISE = 3e-4  # a coefficient of the bound below this is first taken for 0
_SEARCH_SHARE = 0.7  # of the time; the rest is for the proof


def values_at(bound: sympy.Expr, horizons: Sequence[int]) -> np.ndarray:
    """A sum is estimated from a few of its terms."""

    def estimate(each: sympy.Expr, limits: tuple[sympy.Expr, ...]) -> float:
        points = np.unique(np.geomspace(float(limits[1]), float(limits[2]), 40).round())
        terms = [float(each.xreplace({limits[0]: sympy.Float(i)})) for i in points]
        return float(np.trapezoid(terms, points)) + (terms[0] + terms[-1]) / 2

    at = (bound.xreplace({HORIZON: sympy.Integer(horizon)}) for horizon in horizons)
    return np.array([float(value.replace(sympy.Sum, estimate)) for value in at])


class Search:
    def __init__(self, model: Model, hint: Term | None) -> None:
        self.model, self.hint = model, hint
        self.horizons: Sequence[int] = HORIZONS
        self._worthwhile = _WORTHWHILE
        self._prepared: dict[tuple[bool, int], tuple[Ansatz, Program | None]] = {}
        self.invariants = Invariants(model)
        self.windows = windows_of(self.invariants)
        self.is_numeric = not (model.recurrence.symbols() | model.setting.symbols()) - {ROUND}
        self.found: list[Certificate] = []

    def run(self, horizons: Sequence[int] | None = None) -> list[Certificate]:
        """With `horizons`, any gain at one of them is worth a further bound."""
        if horizons is not None:
            self.horizons, self._worthwhile = sorted({*horizons, *HORIZONS[-2:]}), 1.005
        with suppress(OutOfTime), time_limit(_SEARCH_SHARE * seconds_left()):
            self._with_numbers() if self.is_numeric else self._with_symbols()
        return self.found

    def _with_symbols(self) -> None:
        """One formula: the best in the learner's units, or else any."""
        best = math.inf
        for ansatz, program in self._programs(homogeneous=True):
            cost = {key: summand.cost for key, summand in ansatz.bound.items()}
            if (point := program.cheapest(cost)) and (value := _value(point, cost)) * _WORTHWHILE < best:
                if certificate := _certified(ansatz, program, point):
                    self.found, best = [certificate], value
        for ansatz, program in self._programs(homogeneous=False) if not self.found else ():
            point = program.cheapest(_linear_cost(ansatz, 100))
            if certificate := point and _certified(ansatz, program, point):
                self.found = [certificate]
                return

    def _with_numbers(self) -> None:
        for homogeneous in (True, False):
            for ansatz, program in self._programs(homogeneous):
                costs = [_linear_cost(ansatz, horizon) for horizon in reversed(self.horizons)]
                if homogeneous:
                    costs = [{key: summand.cost for key, summand in ansatz.bound.items()}]
                for cost in costs[:1] if not ansatz.has_potential else costs:
                    if (point := program.cheapest(cost)) is not None:
                        self._offer(ansatz, program, point)

    def _offer(self, ansatz: Ansatz, program: Program, point: Point) -> None:
        terms = [
            point.get(key, 0) * expression(s.term).subs(ROUND, HORIZON) for key, s in ansatz.bound.items()
        ]
        if not self._improves(values_at(sympy.Add(*terms), self.horizons), self.found):
            return
        if (certificate := _certified(ansatz, program, point)) is not None:
            self.found.append(certificate)
            for old in reversed(self.found[:-1]):
                others = [other for other in self.found if other is not old]
                if not self._improves(values_at(old.bound, self.horizons), others):
                    self.found = others

    def _improves(self, values: np.ndarray, others: list[Certificate]) -> bool:
        known = np.min([values_at(other.bound, self.horizons) for other in others] or [[math.inf]], axis=0)
        return bool(np.any(values * self._worthwhile < known))

    @cached_property
    def _learner_units(self) -> dict[str, Units]:
        sizes = step_sizes(self.model)
        if self.hint is not None:  # which may use the next round's step size
            sizes += [size.subs(ROUND, ROUND + 1) for size in sizes]
        return {part: learner_units(window, sizes) for part, window in self.windows.items()}

    def _programs(self, homogeneous: bool) -> Iterator[tuple[Ansatz, Program]]:
        """From the simplest potential to the richest."""
        scopes = [STATE, ROUND_TOO]
        if homogeneous:
            units = self._learner_units
            if not all(part.steps for part in units.values()):
                return
        else:
            if (same := problem_units(self.model)) is None:
                return
            units = dict.fromkeys(PARTS, same)
            is_constant = all(c.is_Rational for c in self.model.recurrence.coefficients())
            scopes = [NOTHING, *scopes * (is_constant or not self.found)]
        for scope in scopes if self.hint is None else [NOTHING]:
            if (homogeneous, scope) not in self._prepared:
                ansatz = Ansatz(
                    self.windows, units, homogeneous, scope, ZERO if self.hint is None else self.hint
                )
                self._prepared[homogeneous, scope] = ansatz, interior(ansatz.program)
            ansatz, program = self._prepared[homogeneous, scope]
            if program is not None:
                yield ansatz, program

    def failing_part(self) -> str | None:
        """The first of the three inequalities that the hint does not satisfy, in the first units tried."""
        ansatz, program = next(iter(self._prepared.values()), (None, None))
        if ansatz is None or program is not None:
            return None
        return next(
            (part for part in ("step", "first", "last") if interior(ansatz.alone(part)) is None), None
        )


def _value(point: Point, cost: dict[Key, float]) -> float:
    return sum(c * point.get(key, 0) for key, c in cost.items())


def _linear_cost(ansatz: Ansatz, horizon: int) -> dict[Key, float]:
    return dict(zip(ansatz.bound, (max(1 / horizon, 1e-5), 1.0), strict=False))


def _certified(ansatz: Ansatz, program: Program, point: Point) -> Certificate | None:
    optimum = {key: max(point[key], 0.0) for key in ansatz.bound if key in program.signed}
    for values, on_boundary in _roundings(optimum):
        face = interior(program.fixed(values)) if on_boundary else program.fixed(values)
        if face is not None and (solution := exact_solution(face)) is not None:
            solution.values.update({key: value for key, value in values.items() if value})
            return Certificate(ansatz, solution)
    return None


def _roundings(optimum: dict[Key, float]) -> Iterator[tuple[dict[Key, fmpq], bool]]:
    """The bound's coefficients: as they are if they are simple, then larger, and last with none left at 0."""
    simplest = {key: simple(c, 1e-6, 100) or simple(c, _NOISE * (1 + c), 12) for key, c in optimum.items()}
    if None not in simplest.values():
        yield simplest, True  # type: ignore[misc]
    for slack in _SLACKS:
        larger = {key: _rounded_up(c * (1 + slack)) if c > _NOISE else fmpq(0) for key, c in optimum.items()}
        yield larger, not all(larger.values())
    yield {key: _rounded_up(c + _SLACKS[-1] * (c + 0.1)) for key, c in optimum.items()}, False


def _rounded_up(value: float) -> fmpq:
    """To three digits."""
    scale = fmpq(10) ** (2 - math.floor(math.log10(value)))
    return math.ceil(value * float(scale)) / scale
