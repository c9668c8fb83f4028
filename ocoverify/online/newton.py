"""Learners for losses that curve in the direction of their gradient."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from . import inputs
from .inputs import Array
from .learner import PointLearner


class NewtonState(NamedTuple):
    x: Array
    matrix: Array
    inverse: Array


@dataclass(frozen=True)
class ONS(PointLearner):
    """The online Newton step: x_t - A_t^-1 g_t, projected in the norm of A_t = eps I + lam sum g g'.

    By default eps = d / (lam D^2), where D is the domain's diameter.
    """

    lam: float
    eps: float | None = None
    theorem = "ons-regret"

    def __post_init__(self) -> None:
        inputs.positive(self.lam, "lam")
        if self.eps is not None:
            inputs.positive(self.eps, "eps")

    def start(self, x1: Array, V: Any) -> NewtonState:
        if self.eps is None and not 0 < V.diameter < math.inf:
            raise InputError(f"ONS needs eps on a domain of diameter {V.diameter}")
        eps = self.eps or V.dimension / (self.lam * V.diameter**2)
        return NewtonState(x1, eps * np.eye(V.dimension), np.eye(V.dimension) / eps)

    def update(self, state: NewtonState, loss: Any, t: Any, V: Any) -> NewtonState:
        g = loss.subgradient(state.x)
        matrix = state.matrix + self.lam * np.outer(g, g)
        direction = state.inverse @ g
        growth = 1 + self.lam * (g @ direction)
        if growth > 1e4 or t % 1000 == 0:
            # The Sherman-Morrison formula loses the digits of `growth`, and its errors add up.
            inverse = np.linalg.inv(matrix)
            step = np.linalg.solve(matrix, g)
        else:
            step = direction / growth
            inverse = state.inverse - np.outer(self.lam * step, direction)
        return NewtonState(V.project_in(matrix, state.x - step), matrix, inverse)


class SurrogateState(NamedTuple):
    x: Array
    matrix: Array
    linear: Array


@dataclass(frozen=True)
class FTAL(PointLearner):
    """Follow the approximate leader: FTL on the surrogates <g, x - x_t> + lam <g, x - x_t>^2 / 2."""

    lam: float
    theorem = "ftal-regret"

    def __post_init__(self) -> None:
        inputs.positive(self.lam, "lam")

    def start(self, x1: Array, V: Any) -> SurrogateState:
        return SurrogateState(x1, np.zeros((V.dimension, V.dimension)), 0 * x1)

    def update(self, state: SurrogateState, loss: Any, t: Any, V: Any) -> SurrogateState:
        g = loss.subgradient(state.x)
        matrix = state.matrix + self.lam * np.outer(g, g)
        linear = state.linear + (1 - self.lam * (g @ state.x)) * g
        return SurrogateState(V.argmin_quadratic(matrix, linear), matrix, linear)
