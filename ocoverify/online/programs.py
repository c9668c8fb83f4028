"""Steps as cvxpy programs, compiled once for each domain and regularizer where the losses allow."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cvxpy as cp
import numpy as np

from ..errors import InputError
from .conic import ConicForm, solve
from .losses import (
    AbsoluteLoss,
    HingeLoss,
    LinearLoss,
    LogisticLoss,
    Loss,
    LossSum,
    QuadraticLoss,
    SquareLoss,
)

if TYPE_CHECKING:
    from .domain import Domain


def _constraints(V: "Domain", x: Any) -> list[Any]:
    return V.constraints(cp.reshape(x, (1, V.dimension), order="C"))


def _conic_form(V: "Domain", psi: Any) -> ConicForm:
    """Of x in V, followed by a bound on psi(x) if there is a regularizer."""
    if (form := V.compiled.get(psi)) is None:
        d = V.dimension
        z = cp.Variable(d + (psi is not None))
        bound = [] if psi is None else [psi.expression(z[:d]) <= z[d]]
        if len(V.compiled) >= 8:  # A regularizer that changes with time brings a new key in every round.
            V.compiled.clear()
        form = V.compiled[psi] = ConicForm(z, [*_constraints(V, z[:d]), *bound])
    return form


def minimise(V: "Domain", objective: LossSum, psi: Any = None, weight: float = 0.0) -> np.ndarray:
    """The minimiser over V of objective + weight * psi. Every part must have a cvxpy expression."""
    d = V.dimension
    linear, slopes, offsets, others = _split(objective, d)
    curvature = objective.curvature
    # The solver's tolerances are partly absolute, so the objective is brought to the size of 1.
    size = max(np.abs(part).max(initial=0.0) for part in (linear, slopes, curvature, weight))
    size = max(size, max((factor for factor, _ in others), default=0.0)) or 1.0
    if others:
        x = cp.Variable(d)
        whole = _sum_expression(LossSum(curvature, linear, 0.0, tuple(others)), x)
        whole += cp.sum(cp.pos(slopes @ x + offsets)) if len(offsets) else 0
        whole += weight * psi.expression(x) if psi is not None else 0
        return solve(cp.Problem(cp.Minimize(whole / size), _constraints(V, x)), x)
    linear = linear if psi is None else np.append(linear, weight)
    return _conic_form(V, psi).minimise(curvature / size, linear / size, slopes / size, offsets / size)


def _split(objective: LossSum, d: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[tuple[float, Loss]]]:
    """The linear part, hinge and absolute terms as max(0, slopes x + offsets), and the other terms."""
    linear = objective.linear + np.zeros(d)
    slopes, offsets, others = [], [], []
    for weight, term in objective.terms:
        if type(term) is HingeLoss:
            slopes.append(-weight * term.signed)
            offsets.append(weight)
        elif type(term) is AbsoluteLoss:  # |r| = max(0, 2r) - r
            slopes.append(2 * weight * term.features)
            offsets.append(-2 * weight * term.label)
            linear -= weight * term.features
        else:
            others.append((weight, term))
    return linear, np.reshape(slopes, (-1, d)), np.array(offsets), others


def _sum_expression(objective: LossSum, x: Any) -> Any:
    """Logistic terms become one block, which cvxpy compiles far faster than one expression each."""
    logistic = [(weight, term.signed) for weight, term in objective.terms if type(term) is LogisticLoss]
    rest = tuple(pair for pair in objective.terms if type(pair[1]) is not LogisticLoss)
    result = LossSum(objective.curvature, objective.linear, 0.0, rest).expression(x)
    if logistic:
        weights, signed = map(np.array, zip(*logistic, strict=True))
        result += weights @ cp.logistic(-signed @ x)
    return result


def path_loss(losses: Sequence[Loss], U: Any) -> Any:
    """The mean of each round's loss at its own row of U. Built-in kinds of loss form one block each."""
    kinds: dict[Any, list[int]] = {}
    for row, loss in enumerate(losses):
        is_round = type(loss) is not QuadraticLoss or np.ndim(loss.mu) == 0
        kinds.setdefault(type(loss) if is_round else None, []).append(row)
    return sum(_block(kind, [losses[row] for row in rows], U[rows]) for kind, rows in kinds.items()) / len(
        losses
    )


def _block(kind: Any, losses: list[Any], U: Any) -> Any:
    def stacked(name: str) -> np.ndarray:
        return np.array([getattr(loss, name) for loss in losses])

    def products(name: str) -> Any:
        return cp.sum(cp.multiply(stacked(name), U), axis=1)

    if kind is LinearLoss:
        return cp.sum(products("gradient"))
    if kind is QuadraticLoss:
        offsets = cp.multiply(np.sqrt(stacked("mu"))[:, None], U - stacked("centre"))
        return cp.sum_squares(offsets) / 2 + cp.sum(products("linear"))
    if kind in (SquareLoss, AbsoluteLoss):
        residuals = products("features") - stacked("label")
        return cp.sum_squares(residuals) / 2 if kind is SquareLoss else cp.norm1(residuals)
    if kind in (HingeLoss, LogisticLoss):
        return cp.sum(
            cp.pos(1 - products("signed")) if kind is HingeLoss else cp.logistic(-products("signed"))
        )
    pieces = [loss.expression(U[row]) for row, loss in enumerate(losses)]
    if any(piece is None for piece in pieces):
        raise InputError("the best path needs a cvxpy expression for each loss")
    return cp.sum(cp.hstack(pieces))


def has_expression(function: Any, d: int) -> bool:
    return type(function) in (HingeLoss, AbsoluteLoss, LogisticLoss) or (
        function.expression(cp.Variable(d)) is not None
    )


def lowest_cut(
    V: "Domain", slopes: np.ndarray, offsets: np.ndarray, centre: np.ndarray, reach: float
) -> np.ndarray:
    """The minimiser of max(slopes (x - centre) + offsets) over x in V with |x - centre|_inf <= reach."""
    step = cp.Variable(V.dimension)
    size = np.abs(slopes).max() * reach or 1.0
    model = cp.max(slopes * (reach / size) @ step + offsets / size)
    constraints = [step <= 1, step >= -1, *_constraints(V, centre + reach * step)]
    return centre + reach * solve(cp.Problem(cp.Minimize(model), constraints), step)
