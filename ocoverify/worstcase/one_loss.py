"""What a program on one fixed loss adds: its noise, and the pairs of points that its proofs start from."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, product
from typing import Any

from ..kernel.regret.model import Name, Shape
from ..kernel.regret.one_loss import LOSS, OneLossModel
from ..kernel.regret.problem import Problem
from ..kernel.regret.trace import Trace
from .program import Program

_MOST_SEEDED_ROUNDS = 70


class OneLossProgram(Program):
    model: OneLossModel

    def norm_bounds(self) -> Iterator[Name]:
        yield from super().norm_bounds()
        yield from (("noise", k) for k in self.model.draws)

    def _unbiased(self) -> Iterator[Name]:
        """Each noise against all that is known before it, with both signs."""
        model = self.model
        known = [("vector", j) for j in (*self.members, *model.draws) if j != self.problem.origin]
        known += [("slope", p) for p in model.sloped(LOSS)]
        for k, sign, (kind, j) in product(model.draws, (1, -1), known):
            name = ("unbiased", k, sign, kind, j)
            if model.is_known(kind, j, k) and self.form(name).products[0][2]:
                yield name

    def _is_near(self, t: int, p: int, q: int) -> bool:
        is_neighbour = frozenset((p, q)) in self._neighbours
        return super()._is_near(t, p, q) or is_neighbour or (q < p and self._hides_pieces)

    @property
    def _hides_pieces(self) -> bool:
        """Whether an instance will need each tangent to pass below all earlier points."""
        is_short = len(self.model.trace.plays) <= _MOST_SEEDED_ROUNDS
        return self.problem.smoothness is None and self.shape.instance and is_short

    @cached_property
    def _neighbours(self) -> set[frozenset[int]]:
        """The points that are met in turn, and each with the one point that counts."""
        met, counted = self.model.probes[LOSS], self.model.counted
        return set(map(frozenset, (*pairwise(met), *product(met, counted if len(counted) == 1 else []))))


def program_of(problem: Problem, trace: Trace, shape: Shape, **options: Any) -> Program:
    return (Program if problem.objective == "regret" else OneLossProgram)(problem, trace, shape, **options)
