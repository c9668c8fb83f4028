"""The order in which the methods are tried on a system."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...kernel.theorem import Theorem
from ...limits import seconds_left
from ..auto import within
from .cases import Move
from .elimination import by_equality, by_factors, by_projection, by_squaring
from .integers import by_rounding
from .multipliers import by_multipliers
from .orthant import by_ordering, by_parametrising, by_roots
from .samples import models
from .simplification import simplified
from .squares import consequence
from .system import Satisfiable, System

Moves = Sequence[Callable[[System], Move | None]]
ELIMINATING: Moves = (by_factors, by_squaring, by_projection, by_parametrising, by_roots)
PARAMETRISING: Moves = (by_factors, by_squaring, by_parametrising, by_projection, by_roots)
ORDERING: Moves = (*PARAMETRISING, by_ordering)

_SMALL = 60  # unknowns in a semidefinite program that costs about as much as an exact step
_MAX_DEPTH = 48
_RESTART = 8  # what starting afresh on a special case adds to the depth


@dataclass(frozen=True)
class Search:
    """Refutes a system, or raises `Satisfiable`. It makes the first of `moves` that applies."""

    moves: Moves
    size: int  # the most unknowns in a semidefinite program
    depth: int = 0

    def __call__(self, system: System) -> Theorem | None:
        system = simplified(system)
        if (false := next((fact for fact in system.facts if fact.is_false), None)) is not None:
            return false.theorem
        if models(system, rounds=2 if self.depth else 10).size:
            raise Satisfiable
        if self.depth > _MAX_DEPTH:
            return None
        deeper, afresh = (replace(self, depth=self.depth + step) for step in (1, _RESTART))
        if (move := by_equality(system) or by_rounding(system)) is not None:
            return move(deeper)
        move = next(filter(None, (method(system) for method in self.moves)), None)
        if move is not None and self.depth and (system.equalities or by_factors(system)):
            return move(deeper)
        falsity = _by_squares(afresh, system, 0, _SMALL)
        if falsity is None and not (move and (system.equalities or by_factors(system))):
            falsity = within(seconds_left() / 2, partial(by_multipliers, afresh, system))
        if falsity is not None or move is not None:
            return falsity or move(deeper)
        return _by_squares(afresh, system, _SMALL, self.size)


def _by_squares(refute: Search, system: System, smallest: int, largest: int) -> Theorem | None:
    if smallest >= largest or (fact := consequence(system, smallest, largest)) is None:
        return None
    return fact.theorem if fact.is_false else refute(system.plus(fact))
