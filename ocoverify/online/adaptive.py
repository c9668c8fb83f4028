"""Learners that set their step sizes from the gradients seen so far."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from . import inputs
from .inputs import Array
from .learner import PointLearner
from .shapes import Box
from .steps import StepSize, check_step_size, step_size


def _reciprocal(values: Array) -> Array:
    """1 / values, and 0 at 0: there is no step while every gradient has been 0."""
    return (values > 0) / (values + (values == 0))


def _diameter(learner: Any, V: Any) -> float:
    if learner.D is None and V.diameter == math.inf:
        raise InputError(f"{type(learner).__name__} needs a scale D on an unbounded domain")
    return V.diameter if learner.D is None else learner.D


class AdaGradState(NamedTuple):
    x: Array
    squares: Array
    eta: Array
    """The step size of the last update."""


@dataclass(frozen=True)
class AdaGradNorm(PointLearner):
    """OGD with eta_t = D / sqrt(2 (|g_1|^2 + .. + |g_t|^2)). D is the domain's diameter unless given."""

    D: float | None = None
    theorem = "adagrad-regret"

    def __post_init__(self) -> None:
        if self.D is not None:
            inputs.positive(self.D, "D")

    def start(self, x1: Array, V: Any) -> AdaGradState:
        return AdaGradState(x1, 0.0, 0.0)

    def update(self, state: AdaGradState, loss: Any, t: Any, V: Any) -> AdaGradState:
        g = loss.subgradient(state.x)
        squares = state.squares + g @ g
        eta = _diameter(self, V) * _reciprocal(np.sqrt(2 * squares))
        return AdaGradState(V.project(state.x - eta * g), squares, eta)


@dataclass(frozen=True)
class AdaGrad(AdaGradNorm):
    """A step size for each coordinate: D_i / sqrt(2 (g_1i^2 + .. + g_ti^2)), D_i the sides of a box.

    On another domain, or if D is given, every D_i is D, and the projection is in the matching diagonal norm.
    """

    def start(self, x1: Array, V: Any) -> AdaGradState:
        return AdaGradState(x1, 0 * x1, 0 * x1)

    def update(self, state: AdaGradState, loss: Any, t: Any, V: Any) -> AdaGradState:
        g = loss.subgradient(state.x)
        squares = state.squares + g * g
        root = np.sqrt(2 * squares)
        eta = (V.sides if self.D is None and isinstance(V, Box) else _diameter(self, V)) * _reciprocal(root)
        return AdaGradState(V.project_in(root, state.x - eta * g), squares, eta)


class AdamState(NamedTuple):
    x: Array
    m: Array
    v: Array
    v_hat: Array
    """What the last update divided by, before the root: v itself, or in AMSGrad its running maximum."""
    eta: Array


@dataclass(frozen=True)
class Adam(PointLearner):
    """Adam as the theorems state it: x_t - (alpha / sqrt t) m_t / sqrt(v_t), with no bias correction.

    The projection is in the norm of sqrt(v_t). For the Adam of deep learning, pass
    `eps=1e-8, bias_correction=True, decay=False`; without `decay`, alpha may be any schedule.
    """

    alpha: StepSize
    b1: float = 0.9
    b2: float = 0.999
    eps: float = 0.0
    bias_correction: bool = False
    decay: bool = True
    theorem = "adam-linear-regret"

    def __post_init__(self) -> None:
        check_step_size(self.alpha)
        inputs.nonnegative(self.eps, "eps")
        for name, value in (("b1", self.b1), ("b2", self.b2)):
            if inputs.nonnegative(value, name) >= 1:
                raise InputError(f"{name} must be below 1, not {value}")

    def start(self, x1: Array, V: Any) -> AdamState:
        return AdamState(x1, 0 * x1, 0 * x1, 0 * x1, 0 * x1)

    def update(self, state: AdamState, loss: Any, t: Any, V: Any) -> AdamState:
        g = loss.subgradient(state.x)
        m = self.b1 * state.m + (1 - self.b1) * g
        v = self.b2 * state.v + (1 - self.b2) * (g * g)
        v_hat = self._second_moment(state.v_hat, v)
        rate, root = step_size(self.alpha, t) / (t**0.5 if self.decay else 1), np.sqrt(v_hat)
        if self.bias_correction:
            rate, root = rate / (1 - self.b1**t), root / (1 - self.b2**t) ** 0.5
        root = root + self.eps
        eta = rate * _reciprocal(root)
        return AdamState(V.project_in(root, state.x - eta * m), m, v, v_hat, eta)

    def _second_moment(self, previous: Array, v: Array) -> Array:
        return v


@dataclass(frozen=True)
class AMSGrad(Adam):
    """Adam with the running maximum of v_t, so that no step size ever grows."""

    theorem = "amsgrad-regret"

    def _second_moment(self, previous: Array, v: Array) -> Array:
        return np.maximum(previous, v)
