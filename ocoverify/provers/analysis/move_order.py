"""Which moves to try on a goal, and how soon."""

from __future__ import annotations

from functools import partial

from ...kernel.normal import poly
from ...kernel.terms import FALSE
from ..auto import NORMAL
from ..facts import atoms_in
from .both_sides import exponentials, logarithms, squares
from .derivatives import concavity, over_a_ridge, to_a_critical_point, to_a_landmark
from .gamma import gamma_estimation
from .polynomials import transcendental_atoms
from .regions import Goal
from .search import Move
from .splitting import intervals, near_the_ends, off_a_face
from .substitutions import change_of_variable, generalisation, inversion, projection
from .sums_of_products import by_products, by_squares, completed_square, contrapositive, expansion
from .taylor_bounds import estimation

_EMPTY: list[tuple[float, Move]] = [(2.0, by_products), (4.0, contrapositive)]
_ALGEBRAIC: list[tuple[float, Move]] = [
    (0.0, projection),
    (0.0, expansion),
    (0.0, completed_square),
    (0.0, squares),
    (0.3, off_a_face),
    (0.3, partial(intervals, budget=60)),
    (0.5, generalisation),
    (0.8, to_a_landmark),
    (1.0, contrapositive),
    (1.0, to_a_critical_point),
    (1.2, near_the_ends),
    (1.5, by_products),
    (1.5, concavity),
    (1.8, change_of_variable),
    (2.5, by_squares),
    (3.0, partial(intervals, budget=1500)),
]
# Estimates of high order leave polynomials with a multiple zero, which only sums of squares get past.
_POLYNOMIAL: list[tuple[float, Move]] = [*_ALGEBRAIC, (0.4, partial(by_squares, effort=NORMAL))]
_POLYNOMIAL.sort(key=lambda move: move[0])
_HIGH_DEGREE = 5
_TRANSCENDENTAL: list[tuple[float, Move]] = [
    (0.0, projection),
    (0.0, generalisation),
    (0.0, partial(intervals, budget=60)),
    (0.0, expansion),
    (0.0, to_a_landmark),
    (0.0, to_a_critical_point),
    (0.0, concavity),
    (0.0, over_a_ridge),
    (0.0, logarithms),
    (0.0, gamma_estimation),
    (0.2, estimation),
    (0.3, off_a_face),
    (0.5, completed_square),
    (0.6, near_the_ends),
    (0.8, squares),
    (0.8, exponentials),
    (1.0, contrapositive),
    (1.0, change_of_variable),
    (1.2, inversion),
    (2.0, partial(intervals, budget=1500)),
    (4.0, by_products),
    (5.0, by_squares),
]


def moves_for(goal: Goal) -> list[tuple[float, Move]]:
    if goal.region.seems_empty or goal.formula is FALSE:
        return _EMPTY
    if transcendental_atoms(goal.formula):
        return _TRANSCENDENTAL
    is_hard = (
        len(goal.region.free) == 2 and not atoms_in(goal.gap) and poly(goal.gap).degree() >= _HIGH_DEGREE
    )
    return _POLYNOMIAL if is_hard else _ALGEBRAIC
