"""Which programs to solve: the small ones first, and larger ones only while the bracket is wide."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..kernel.regret.model import Name, Shape
from ..language.trace import Minimiser, Subgradient
from .ends import Ends
from .moves import Moves, even_moves, instance_moves, relaxed_moves
from .program import Program
from .solving import Solving

_MOST_SLOPES = 130  # at minimisers, beyond one a round: FTRL at T = 16


class Search:
    def __init__(self, ends: Ends) -> None:
        self.ends, self.problem, self.trace = ends, ends.problem, ends.trace
        self.rounds = frozenset(range(1, len(self.trace.plays) + 1))
        self.minimisers = {k: step for k, step in enumerate(self.trace.steps) if isinstance(step, Minimiser)}
        self.free = frozenset(() if self.problem.constrained else self.minimisers)

    def run(self) -> None:
        ends, notes = self.ends, self.ends.notes
        asked = {(step.round, step.at) for step in self.trace.steps if isinstance(step, Subgradient)}
        minimised = {(t, k) for k, step in self.minimisers.items() for t, _ in step.losses}
        linear_is_worst = not minimised and all(at == self.trace.plays[t - 1] for t, at in asked)
        bregman = {k for k, step in self.minimisers.items() if step.bregman}
        if bregman:
            notes.append("The upper end is a relaxation; the lower end uses the Euclidean regularizer.")
        if self.problem.path_length is not None:
            notes.append("The upper end is a relaxation of the path budget, which is not convex.")
        # Whether one program gives both ends.
        is_exact = not bregman and self.problem.path_length is None and not asked & minimised
        if linear_is_worst and is_exact:
            self._solve(Shape(self.free, self.rounds, instance=True), prove=True)
            return
        for moves in even_moves(self.problem):
            self._attain(moves)
        relaxed = self._solve(Shape(), prove=True, by_values=True) if minimised else {}
        if ends.is_narrow():
            return
        if len(minimised) > _MOST_SLOPES + len(self.rounds):
            self._imitate(relaxed)
            if not ends.is_narrow():
                notes.append("The upper end is a relaxation: it compares minimisers by function values.")
        elif is_exact:
            self._solve(Shape(self.free, instance=True), prove=True)
        else:
            self._imitate(self._solve(Shape(self.free - bregman), prove=True))
            if not linear_is_worst:
                self._attain(instance_moves(ends.lower.certificate), nonlinear=self.rounds)
            if asked & minimised and not ends.is_narrow():
                notes.append(
                    "A loss is queried at its own minimiser: only the upper end lets that be a kink."
                )

    def _attain(self, moves: Moves, nonlinear: Iterable[int] = ()) -> None:
        if self.ends.settings.adversary and not self.ends.is_narrow():
            shape = Shape(self.free, self.rounds.difference(nonlinear), True, tuple(moves))
            self._solve(shape, prove=False, lengths=list(moves.values()))

    def _imitate(self, relaxed: dict[Name, float]) -> None:
        """Move the comparator as the relaxed solution does, or bend the losses that it bends most."""
        if self.problem.path_length is not None:
            self._attain(relaxed_moves(self.problem, relaxed))
            for _ in range(4):  # each pass starts from the best instance's lengths, so it can only gain
                before = self.ends.lower.value
                self._attain(instance_moves(self.ends.lower.certificate))
                if not self.ends.lower.value > before + 1e-3 * abs(before):
                    break
            return
        bends: dict[int, float] = defaultdict(float)
        for name, value in relaxed.items():
            if name[0] == "gap" and value > 1e-3:
                bends[name[1]] += value
        most = min(len(bends), _MOST_SLOPES // len(self.rounds))
        for count in sorted({min(2, most), min(4, most)} - {0, 1}):
            self._attain({}, nonlinear=sorted(bends, key=lambda t: -bends[t])[:count])

    def _solve(self, shape: Shape, prove: bool, **options: Any) -> dict[Name, float]:
        """Offer the program's ends to the kernel, and return the values of its scalars."""
        solving = self._run(shape, prove, **options)
        if solving.solution is None:
            return {}
        # Some inequality cannot hold strictly. Make it hold exactly: merge points, or free the projections.
        if solving.attain and (merged := _coinciding(solving.program, solving.solution.Z)):
            self._run(shape, False, merged=merged, **options)
        projections = {k for k, step in self.minimisers.items() if step.weight != 0}
        if solving.attain and not self.ends.is_narrow() and projections - shape.free:
            self._run(replace(shape, free=shape.free | projections), False, **options)
        return dict(zip(solving.program.scalars, solving.solution.s, strict=True))

    def _run(self, shape: Shape, prove: bool, **options: Any) -> Solving:
        settings = self.ends.settings
        settings.progress("building the program")
        program = Program(self.problem, self.trace, shape, **options)
        solving = Solving(self.ends, program, prove, attain=settings.adversary and shape.instance)
        solving.run()
        return solving


def _coinciding(program: Program, Z: Any) -> dict[int, int]:
    """For each minimiser that lies on an earlier point, that point."""
    candidates = [0, *program.held]
    points = program.combinations([program.model.at[p] for p in candidates]) @ Z / program.units["point"]
    merged: dict[int, int] = {}
    for i, k in enumerate(candidates):
        first = candidates[np.argmax(np.linalg.norm(points - points[i], axis=1) < 5e-3)]
        if first != k:
            merged[k] = merged.get(first, first)
    return merged
