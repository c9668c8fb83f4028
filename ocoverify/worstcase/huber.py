"""Runs on Huber losses in one dimension, which are the worst case of most methods that have no domain.

Their inequalities are all tight at once, which a solver approaches only slowly.
"""

import math
from typing import Any

import numpy as np

from ..kernel.regret.one_loss import LOSS, U
from .certificates import make_instance
from .one_loss import OneLossProgram
from .program import Program

_ROOM = 1e-7  # relative: by this much the loss lies inside its class, so that rounding breaks no inequality
_GRID, _ZOOMS = 60, 5


def huber_instance(program: Program) -> dict[str, Any] | None:
    """Return the run on the worst loss mu x^2/2 + huber(x), or None if the program is not of that kind."""
    problem, is_linear = program.problem, program.model.shape.simple
    if not isinstance(program, OneLossProgram) or problem.constrained or is_linear or problem.start_norm:
        return None
    runs = _Runs(program)
    top = 1e3 * program.units["slope"] if problem.G is None else float(problem.G) * (1 - _ROOM)
    heights, spacing = np.geomspace(1e-7 * program.units["slope"], top, 8 * _GRID), 0.1
    for _ in range(_ZOOMS):
        with np.errstate(all="ignore"):  # a method may diverge
            values = np.nan_to_num(runs.on(heights, 0)[2])
        padded = np.pad(values, 1, constant_values=-np.inf)
        peaks = np.flatnonzero((values > padded[:-2]) & (values >= padded[2:]))
        best = peaks[np.argsort(-values[peaks])[:3]]  # a well-tuned method has several that nearly tie
        height, largest = heights[best[0]], values[best[0]]
        heights = np.unique(np.outer(heights[best], 1 + np.linspace(-spacing, spacing, _GRID)).clip(max=top))
        spacing *= 3 / _GRID
    z, gaps, value = runs.on(np.array([height]), _ROOM * largest / runs.distance**2)
    scalars = [gaps[name[2]][0] if name[0] == "gap" else value[0] * (1 - _ROOM) for name in program.scalars]
    return make_instance(program, z, np.array(scalars) / program.units["gap"])


class _Runs:
    """Each point is a combination of u and of the slopes so far, its own among them after a proximal step."""

    def __init__(self, program: OneLossProgram) -> None:
        model = program.model
        self.program, self.model, self.distance = program, model, model.D * (1 - 1e-12)
        self.points = sorted(set(model.sloped(LOSS)) - {U})
        self.offsets = program.combinations([model.at[p] - model.at[U] for p in self.points]).toarray()
        smoothness = float(program.problem.smoothness or math.inf) - model.mu
        self.steepness = min(smoothness * (1 - _ROOM / 100), 1e9 * program.units["slope"] / model.D)

    def on(self, heights: np.ndarray, bend: float) -> tuple[np.ndarray, dict[int, np.ndarray], np.ndarray]:
        """Return the unknowns, the gaps and the objective, for each bound on the slope."""
        program, L, unit = self.program, self.steepness - bend, self.program.units["slope"]
        z, gaps, values = np.zeros((len(program.vectors), len(heights))), {}, {}
        z[program.vectors["point", U]] = -self.distance / program.units["point"]
        for p, offset in zip(self.points, self.offsets, strict=True):
            i = program.vectors["slope", LOSS, p]
            before, own = offset @ z, offset[i] / unit
            slope = np.clip(L * before / (1 - own * (L + bend)), -heights, heights)
            x = (before + own * slope) / (1 - own * bend)
            z[i], gaps[p] = (slope + bend * x) / unit, slope * x - slope**2 / (2 * L) + bend * x**2 / 2
            values[p] = gaps[p] + self.model.mu * x**2 / 2
        return z, gaps, np.min([values[p] for p in self.model.counted], axis=0)
