"""The window of rounds with the largest regret, found exactly without visiting most windows."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..limits import tick

# The regrets on the windows [start, stop), for index arrays that broadcast, with start <= stop.
WindowRegrets = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Window(NamedTuple):
    """The regret on rounds first .. last, counted from 1 and both included."""

    regret: float
    first: int
    last: int


class RangeSums:
    """Sums of consecutive rows, in which small rows keep their digits after a huge one."""

    def __init__(self, rows: np.ndarray) -> None:
        zero = np.zeros_like(rows[:1])
        self.sums = np.concatenate([zero, rows.cumsum(axis=0)])
        # Knuth's two-sum gives exactly what each addition rounded away.
        before, after = self.sums[:-1], self.sums[1:]
        added = after - before
        lost = (before - (after - added)) + (rows - added)
        worst_loss, size = (np.abs(part).reshape(len(rows), -1).max(axis=1) for part in (lost, rows))
        self.lost = np.concatenate([zero, lost.cumsum(axis=0)]) if (worst_loss > 1e-7 * size).any() else None

    def between(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The sums of the rows [start, stop)."""
        sums = self.sums[stops] - self.sums[starts]
        return sums if self.lost is None else sums + (self.lost[stops] - self.lost[starts])


def worst_window(regrets: WindowRegrets, T: int) -> Window:
    """Regret is subadditive, since the parts of a window may each choose their own comparator.

    Cut the rounds into blocks. A window across blocks has at most the regret of the worst suffix of its
    first block, plus that of the whole blocks between, plus that of the worst prefix of its last block.
    Pairs of blocks are searched in order of this bound, until it falls to the best regret found.
    """
    edges = np.append(np.arange(0, T, max(1, math.isqrt(T) // 4)), T)
    blocks = [np.arange(start, stop) for start, stop in pairwise(edges)]

    def worst_between(i: int, j: int) -> Window:
        tick()
        starts, stops = np.meshgrid(blocks[i], blocks[j] + 1)
        starts, stops = starts[starts < stops], stops[starts < stops]
        values = regrets(starts, stops)
        k = values.argmax()
        return Window(float(values[k]), int(starts[k]) + 1, int(stops[k]))

    count = len(blocks)
    suffix = np.array([regrets(block, block[-1:] + 1).max() for block in blocks])
    prefix = np.array([regrets(block[:1], block + 1).max() for block in blocks])
    bounds = np.full((count, count), -np.inf)
    np.fill_diagonal(bounds, np.inf)
    for i in range(count - 1):
        tick()
        bounds[i, i + 1 :] = suffix[i] + regrets(edges[i + 1 : i + 2], edges[i + 1 : -1]) + prefix[i + 1 :]
    worst = Window(-math.inf, 1, 1)
    for index in np.argsort(-bounds, axis=None):
        i, j = divmod(int(index), count)
        if bounds[i, j] <= worst.regret:
            break
        worst = max(worst, worst_between(i, j), key=lambda window: window.regret)
    return worst
