"""What the methods of a search share: the learner's copies, the count of work, and the best sequences."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...limits import OutOfTime
from ...online.batched import CannotBatch, Lanes
from ...online.domains import Ball, Box, Hull, Reals, Simplex
from ...online.learner import with_floats
from ...online.run import Run
from ...online.single import as_point
from ..adapters import ObjectLearner
from ..arena import Arena
from ..legal import unit
from ..measures import CustomMeasure, DynamicRegret, Goal, Measure, Measured, rounding
from .crowd import Apart, Crowd, Meter, Together

_KEPT = 6
_PROBE_ROUNDS = 8
LARGEST_ARRAY = 4_000_000


class Found(NamedTuple):
    run: Run
    measured: Measured
    source: str

    @property
    def score(self) -> float:
        return self.measured.regret - rounding(self.run.losses)


class Hunt:
    def __init__(self, arena: Arena, measure: Measure, rng: np.random.Generator) -> None:
        self.arena, self.measure, self.rng = arena, measure, rng
        self.meter = Meter()
        self.leaders: list[Found] = []
        """The best sequences so far, best first, each replayed and measured in full."""
        self.error: Exception | None = None
        self.state_size: int | None = None
        """How many numbers the learner's state holds, or None if they cannot be read."""
        self.start = self._first_copy()

    @property
    def best(self) -> Found:
        return self.leaders[0]

    def offer(self, gradients: np.ndarray, source: str) -> None:
        """Replay a sequence, and keep it if it is among the best."""
        arena = self.arena
        solving = 10_000 + 100 * arena.T * arena.d if isinstance(self.measure, DynamicRegret) else 200
        self.meter.spent += arena.T * self.meter.per_lone_copy + solving
        try:
            run = arena.play(arena.legal.strictly(gradients))
            found = Found(run, self.measure.of(run), source)
        except OutOfTime:
            raise
        except Exception as error:  # The learner may fail on some sequences and still be attacked on others.
            self.error = self.error or error
            return
        if not any(abs(found.score - old.score) <= 1e-9 * abs(old.score) for old in self.leaders):
            self.leaders = sorted([*self.leaders, found], key=lambda entry: -entry.score)[:_KEPT]
        elif found.score > self.best.score:
            self.leaders[0] = found._replace(source=self.best.source)

    def scores(self, goal: Goal, gradients: np.ndarray, iterates: np.ndarray | None = None) -> np.ndarray:
        """Each sequence's score, or minus infinity where the learner fails."""
        if isinstance(self.measure, CustomMeasure):
            self.meter.spent += len(gradients) * (100 + self.arena.T * self.meter.per_copy)
            self.meter.spent += self.arena.T * self.meter.per_round
            try:
                runs: Any = self.arena.play(gradients)
                return np.array([self.measure(run) - rounding(run.losses) for run in runs])
            except (ArithmeticError, ValueError):
                return np.full(len(gradients), -np.inf)
        self.meter.spent += 0.02 * gradients.size + len(gradients) * self._solving
        return goal.scores(self.start.follow(gradients) if iterates is None else iterates, gradients)

    def leader(self) -> Found:
        """One of the best sequences, most often the very best."""
        return self.leaders[int(len(self.leaders) * self.rng.random() ** 3)]

    def goal(self) -> Goal:
        return self.measure.opening(self.arena, self.rng)

    def copies(self, wanted: int, work: float) -> int:
        """How many sequences to play at once, if doing so should cost no more than `work`."""
        arena = self.arena
        affordable = work / (arena.T * self.meter.per_copy)
        return int(max(2, min(wanted, affordable, LARGEST_ARRAY / (arena.T * arena.d))))

    def directions(self, count: int) -> np.ndarray:
        """Unit vectors that matter on this domain: a diameter, axes, other chords, and any at all."""
        arena, rng = self.arena, self.rng
        noise = rng.normal(size=(count, arena.d))
        axes = np.arange(arena.d) == rng.integers(arena.d, size=(count, 1))
        chords = noise
        if not self._solving:
            ends = arena.reach.argmin_linear(rng.normal(size=(2, count, arena.d)))
            chords = ends[0] - ends[1] + 1e-9 * noise
        kinds = [np.broadcast_to(arena.widest.swing, noise.shape), axes, chords, noise]
        chosen = np.array(kinds)[rng.choice(4, count, p=[0.35, 0.25, 0.25, 0.15]), np.arange(count)]
        return unit(chosen) * rng.choice([-1.0, 1.0], (count, 1))

    @property
    def _solving(self) -> float:
        """The work of a step that calls a conic solver, on a domain that needs one."""
        return 0.0 if isinstance(self.arena.V, Reals | Ball | Box | Simplex | Hull) else 300.0

    def _first_copy(self) -> Crowd:
        """Try a few rounds both ways, to learn whether the learner runs on a batch and what a round costs."""
        arena, meter = self.arena, self.meter
        learner = with_floats(arena.learner)
        state = learner.start(arena.x1.copy(), arena.V)
        point = np.array(as_point(learner.predict(state), arena.d, 1))[None]
        in_place = not isinstance(learner, ObjectLearner)
        alone = Apart(learner, arena.V, meter, 1, point, [state], in_place)
        probe = arena.legal.middle + arena.legal.swing(self.rng.normal(size=(_PROBE_ROUNDS, 3, arena.d)))
        apart, together = alone.times(3), None
        try:
            together = batched = Together(learner, arena.V, meter, 1, point, state, Lanes(1))
            together = batched.times(3)
            for gradients in probe[: arena.T]:
                together = together.step(gradients)
        except CannotBatch:
            together = None
        for gradients in probe[: arena.T]:
            apart = apart.step(gradients)
        works = isinstance(together, Together) and np.allclose(together.points, apart.points)
        try:
            self.state_size = (together if together and works else apart).numbers.shape[1]
        except CannotBatch:
            self.state_size = None
        size = arena.d + (self.state_size or 0)
        domain = self._solving + (40 + arena.d if isinstance(arena.V, Hull) and self._projects(alone) else 0)
        meter.per_lone_copy = domain + (15 + 0.02 * size if self.state_size is not None else 100)
        if not isinstance(together, Together) or not works:
            meter.per_copy = meter.per_lone_copy
            return alone
        loops = min(together.lanes.loops / min(arena.T, _PROBE_ROUNDS), 2)
        meter.per_round, meter.per_copy = 40, domain + 0.05 + 0.02 * size + 40 * loops
        meter.per_lone_copy += 40 * loops
        return batched

    def _projects(self, alone: Apart) -> bool:
        """Whether the learner projects onto a hull, which costs far more than picking one of its vertices."""
        watched = _WatchedHull(self.arena.V.vertices)  # type: ignore[attr-defined]
        replace(alone, V=watched).step(self.arena.widest.swing[None])
        return watched.projected


class _WatchedHull(Hull):
    projected = False

    def _project(self, y: np.ndarray, /) -> np.ndarray:
        self.projected = True
        return super()._project(y)
