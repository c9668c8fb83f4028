"""The order in which the methods are tried on a system."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from ...kernel.theorem import Theorem
from ...limits import seconds_left
from ..auto import within
from .elimination import by_equality, by_factors, by_projection, by_squaring
from .samples import models
from .simplification import simplified
from .squares import consequences
from .system import Satisfiable, System

SMALL = 60  # unknowns in a semidefinite program that costs about as much as an exact step
_MAX_DEPTH = 40


@dataclass(frozen=True)
class Search:
    """Refutes a system, or raises `Satisfiable`. Its semidefinite programs have up to `size` unknowns."""

    size: int
    depth: int = 0

    def __call__(self, system: System) -> Theorem | None:
        system = simplified(system)
        if (false := next((fact for fact in system.facts if fact.is_false), None)) is not None:
            return false.theorem
        if models(system, rounds=3 if self.depth else 12).size:
            raise Satisfiable
        if self.depth > _MAX_DEPTH:
            return None
        deeper = replace(self, depth=self.depth + 1)
        if (move := by_equality(system)) is not None:
            return move(deeper)
        if (falsity := self._by_squares(system, 0, SMALL)) is not None:
            return falsity
        move = by_factors(system) or by_squaring(system)
        if not system.has_vectors:
            move = move or by_projection(system)
        if move is not None and (falsity := within(seconds_left() * 0.7, partial(move, deeper))) is not None:
            return falsity
        return self._by_squares(system, SMALL, self.size) if move is None or not self.depth else None

    def _by_squares(self, system: System, smallest: int, largest: int) -> Theorem | None:
        for fact in consequences(system, smallest, largest) if smallest < largest else ():
            if fact.is_false:
                return fact.theorem
            if self.depth < _MAX_DEPTH - 10:
                return replace(self, depth=self.depth + 10)(system.plus(fact))
        return None
