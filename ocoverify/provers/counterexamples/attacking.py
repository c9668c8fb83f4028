"""Every method in turn against one numerical problem, for as long as the caller keeps asking."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import count

import numpy as np

from . import exact
from .climbing import CLIMBERS, climb
from .floats import TooLarge
from .optimising import SCALINGS, can_optimise, centre, failure_at, optimise, snapped
from .problem import Array, Problem
from .rounding import roundings, simplest_first, simplified
from .sampling import STYLES, sample

# A point that is worth confirming, and whether that needs a proof. None is a pause.
Lead = tuple[exact.Point, bool] | None
_LENGTHS = (8, 100, 8, 30_000, 1000, 1_000_000, 100, 200_000)  # the longest sum in each round
_CHEAP_LENGTH = 300  # a longer sum is computed exactly only once, by the kernel
_NEAR = 1e-9


class Attack:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.random = problem, np.random.default_rng(0)
        self._seen: set[bytes] = set()

    def __iter__(self) -> Iterator[Lead]:
        problem = self.problem
        if not problem.unknowns:
            yield from self._checked(np.zeros((0, 1)), sure=True)
            return
        for round_ in count():
            with suppress(TooLarge):
                yield from self._round(round_)
            yield None

    def _round(self, round_: int) -> Iterator[Lead]:
        problem, random = self.problem, self.random
        longest = _LENGTHS[round_ % len(_LENGTHS)] if problem.limit.any() else 0
        style = STYLES[round_ % len(STYLES)] if longest <= 1000 else STYLES[random.integers(2)]
        by_ratio = round_ % 4 != 3
        points, fitness, unclear = self._sampled(style, longest, by_ratio)
        if (fitness > 0).any():
            yield from self._finished(simplest_first(points[:, fitness > 0], 1)[:, 0])
        yield from self._checked(simplest_first(points[:, unclear], 12), sure=False)
        yield None
        if round_ == 0 or longest > 1000 or problem.defined.all():
            return
        # The best points are often near a harmless equality, so half of the starts are just feasible ones.
        ranked = np.argsort(-fitness)
        pool = ranked[: max(CLIMBERS, int((fitness >= -1).sum()))]
        starts = points[:, [*ranked[: CLIMBERS // 2], *random.choice(pool, CLIMBERS // 2)]]
        generations = min(12 * round_, 100) if (~problem.defined).sum() <= 8 else 8
        climbed = yield from climb(problem, random, starts, by_ratio, generations, longest)
        yield from self._examined(climbed[:, 0])
        if can_optimise(problem):
            for k, start in enumerate((climbed[:, 0], climbed[:, CLIMBERS // 2], starts[:, -1])):
                yield None
                room = 10.0 ** -random.choice([2, 4, 7])
                yield from self._examined(optimise(problem, start, SCALINGS[(round_ + k) % 3], room))

    def _sampled(self, style: str, longest: int, by_ratio: bool) -> tuple[Array, Array, Array]:
        size = 4000 if longest > 1000 else max(32, min(512, 100_000 // len(self.problem.unknowns)))
        while True:
            try:
                points = sample(self.problem, self.random, style, size, longest)
                return points, *self.problem.judge(points, by_ratio)
            except TooLarge:
                if (size := size // 4) == 0:
                    raise

    def _is_cheap(self, point: Array) -> bool:
        return bool(abs(point[self.problem.limit]).max(initial=0) <= _CHEAP_LENGTH)

    def _checked(self, points: Array, sure: bool) -> Iterator[Lead]:
        """The leads among `points`. Floats are taken at their word only where they are `sure`."""
        for point in points.T:
            if point.tobytes() in self._seen or not (sure or self._is_cheap(point)):
                continue
            self._seen.add(point.tobytes())
            found = exact.from_floats(self.problem, point)
            if self._is_cheap(point):
                yield from self._judged(found)
            elif found is not None:
                yield found, False

    def _judged(self, point: exact.Point | None) -> Iterator[Lead]:
        if point is not None and (fails := exact.fails(self.problem, point)) is not False:
            yield point, fails is None

    def _finished(self, point: Array) -> Iterator[Lead]:
        """Round and simplify a point at which the claim fails, or very nearly."""
        nearby = roundings(self.problem, point)
        fitness, unclear = self.problem.judge(nearby)
        if (fitness > 0).any():
            best = simplest_first(nearby[:, fitness > 0], 6)
            chain = simplified(self.problem, best[:, 0])[::-1]
            yield from self._checked(np.hstack([np.array(chain[:4]).T, best]), sure=True)
        yield from self._checked(simplest_first(nearby[:, unclear], 6), sure=False)

    def _examined(self, point: Array) -> Iterator[Lead]:
        """Make the most of where a local search ended."""
        problem = self.problem
        if not np.isfinite(point).all() or not (failure := failure_at(problem, point)) > -_NEAR:
            return
        if failure < 1e-14 and not problem.tie_refutes:
            if len(point) <= 3 and self._is_cheap(point):
                yield from self._finished(point)
                for polished in exact.polished(problem, point):
                    yield from self._judged(polished)
            return
        yield from self._finished(point)
        if not can_optimise(problem) or not self._is_cheap(point):
            return
        if failure > _NEAR:
            yield from self._finished(centre(problem, point))
        for pinned in snapped(problem, point):
            yield from self._finished(pinned)
            yield from self._judged(exact.in_closed_form(problem, pinned))
            yield None
        yield from self._judged(exact.in_closed_form(problem, point))
