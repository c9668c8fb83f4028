"""Guesses at when a moving comparator moves, and how far. Given those, the worst case is a convex program."""

import math
from itertools import pairwise
from typing import Any

from ..kernel.regret.model import Name
from ..kernel.regret.problem import Problem
from .traced import as_float

Moves = dict[int, float]  # the round in which the comparator changes, and its share of the path


def even_moves(problem: Problem) -> list[Moves]:
    """Equal moves at even intervals: as few as can spend the budget, twice that, and one a round."""
    if problem.path_length is None:
        return [{}]
    first, last = problem.interval
    fewest = min(math.ceil(as_float(problem.path_length / problem.D)), last - first)
    return [
        {first + j * (last - first + 1) // (count + 1): 1.0 for j in range(1, count + 1)}
        for count in sorted({fewest, min(2 * fewest, last - first), last - first})
    ]


def relaxed_moves(problem: Problem, scalars: dict[Name, float]) -> Moves:
    first = problem.interval[0]
    return _notable({first - 1 - name[1]: value for name, value in scalars.items() if name[0] == "length"})


def instance_moves(instance: dict[str, Any] | None) -> Moves:
    if instance is None:
        return {}
    vectors = {tuple(name): row for name, row in instance["vectors"]}
    path = [vectors["point", -1 - j] for j in range(len(instance["switches"]) + 1)]
    return _notable(
        {t: math.dist(*pair) for t, pair in zip(instance["switches"], pairwise(path), strict=True)}
    )


def _notable(moves: Moves) -> Moves:
    longest = max(moves.values(), default=0)
    return {t: length for t, length in sorted(moves.items()) if length > longest / 50}
