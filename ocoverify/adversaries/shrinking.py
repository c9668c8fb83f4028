"""Making a sequence that breaks a bound short, and its numbers simple."""

from collections.abc import Callable, Iterator

import numpy as np

from .legal import Legal, unit

_GRIDS = (1, 2, 5, 10, 100, 1000, 10**6)
_MOST_ROUNDS = 400_000  # Replayed in all, so that shrinking ends by a count and not by the clock.


class Shrinker:
    """`gradients` always breaks the bound, so shrinking may be cut short at any time."""

    def __init__(self, gradients: np.ndarray, breaks: Callable[[np.ndarray], bool], legal: Legal) -> None:
        self.gradients, self.breaks, self._legal, self._replayed = gradients, breaks, legal, 0

    def shrink(self) -> None:
        while True:
            before = self.gradients
            self._cut_ends()
            self._round_all()
            self._delete_stretches()
            self._round_each()
            if self.gradients is before:
                return

    def _accepts(self, candidate: np.ndarray) -> bool:
        if not len(candidate) or self._replayed > _MOST_ROUNDS or np.array_equal(candidate, self.gradients):
            return False
        self._replayed += len(candidate) + 20
        if not self.breaks(candidate):
            return False
        self.gradients = candidate
        return True

    def _cut_ends(self) -> None:
        T = len(self.gradients)
        for length in np.unique(np.geomspace(1, T, 40).astype(int))[:-1]:
            if self._accepts(self.gradients[:length]) or self._accepts(self.gradients[-length:]):
                return

    def _delete_stretches(self) -> None:
        lengths = {*range(1, 7), *(len(self.gradients) >> k for k in range(1, 12))} - {0}
        for length in sorted(lengths, reverse=True):
            start = len(self.gradients) - length
            while start >= 0:
                self._accepts(np.delete(self.gradients, slice(start, start + length), axis=0))
                start -= length

    def _round_all(self) -> None:
        """Everything on one axis, if that still works, or else on the coarsest grid that does."""
        d = self.gradients.shape[1]
        main = unit(np.linalg.svd(self.gradients, full_matrices=False)[2][0])
        on_axis = np.outer(self.gradients @ main, np.eye(1, d, np.abs(main).argmax()))
        for grid in _GRIDS:
            if np.array_equal(self._rounded(self.gradients, grid), self.gradients):
                return
            for version in (on_axis * np.sign(main[np.abs(main).argmax()]), self.gradients):
                if self._accepts(self._rounded(version, grid)):
                    return

    def _round_each(self) -> None:
        for t in range(len(self.gradients)):
            for row in self._simpler(self.gradients[t]):
                candidate = self.gradients.copy()
                candidate[t] = row
                if self._accepts(candidate):
                    break

    def _simpler(self, row: np.ndarray) -> Iterator[np.ndarray]:
        for grid in _GRIDS:
            if np.array_equal(rounded := self._rounded(row, grid), row):
                return
            yield rounded
            if grid == 1:
                yield self._rounded(
                    self._legal.G * np.sign(row) * (np.arange(len(row)) == np.abs(row).argmax()), 1
                )

    def _rounded(self, gradients: np.ndarray, grid: int) -> np.ndarray:
        """To multiples of G / grid: the nearest, or towards zero where the nearest is too long."""
        G = self._legal.G
        steps = self._legal.clip(gradients) * (grid / G)
        nearest, inward = np.round(steps) / grid * G, np.trunc(steps) / grid * G
        return np.where(self._legal.sizes(nearest)[..., None] <= G, nearest, inward) + 0.0
