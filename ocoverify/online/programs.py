"""Steps as cvxpy programs, compiled once for each domain and shape of objective."""

import math
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cvxpy as cp
import numpy as np

from ..errors import InputError
from ..limits import seconds_left, tick
from .failures import SolverError, Unbounded
from .losses import (
    AbsoluteLoss,
    HingeLoss,
    LinearLoss,
    LogisticLoss,
    Loss,
    LossSum,
    QuadraticLoss,
    SquareLoss,
    square_root,
)

if TYPE_CHECKING:
    from .domain import Domain

# A compiled program holds its parameters and its solution, so one thread uses it at a time.
_LOCK = threading.RLock()
# The error of a minimiser can be the root of the gap, so ask for much, and then for the usual.
_ATTEMPTS: tuple[dict[str, Any], ...] = (
    {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10},
    {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10},
    {},
    {"max_step_fraction": 0.8, "equilibrate_enable": False},
)


def solve(problem: Any, x: Any, precise: bool = True) -> np.ndarray:
    """The value of x at the optimum. Any other status is an error."""
    if not problem.is_dcp():
        raise InputError(
            "cvxpy cannot tell that the loss, regularizer and constraints are convex (DCP rules)"
        )
    status = None
    for options in _ATTEMPTS if precise else _ATTEMPTS[2:]:
        tick()
        try:
            data, chain, inverse = problem.get_problem_data(cp.CLARABEL, solver_opts={})
            limit = {"time_limit": seconds_left()} if math.isfinite(seconds_left()) else {}
            answer = chain.invert(chain.solve_via_data(problem, data, solver_opts=options | limit), inverse)
        except cp.SolverError as error:
            status = str(error)
            continue
        status = answer.status
        if status == cp.OPTIMAL:
            return np.array(answer.primal_vars[x.id], dtype=float).reshape(x.shape)
    if status == cp.UNBOUNDED:
        raise Unbounded
    if status == cp.INFEASIBLE:
        raise InputError("the domain is empty, or the objective is defined nowhere on it")
    raise SolverError(f"the solver stopped with status {status!r}, not at an optimum")


def _constraints(V: "Domain", x: Any) -> list[Any]:
    return V.constraints(cp.reshape(x, (1, V.dimension), order="C"))


class _Compiled:
    """|root x|^2 / 2 + <linear, x> + sum(max(0, slopes x + offsets)) + scale * psi(x), with parameters."""

    def __init__(self, V: "Domain", matrix: bool, kinks: int, psi: Any) -> None:
        d = V.dimension
        self.x = x = cp.Variable(d)
        self.linear = cp.Parameter(d)
        self.root = cp.Parameter((d, d)) if matrix else cp.Parameter(nonneg=True)
        objective = self.linear @ x
        objective += cp.sum_squares(self.root @ x) / 2 if matrix else self.root * cp.sum_squares(x) / 2
        if kinks:
            self.slopes, self.offsets = cp.Parameter((kinks, d)), cp.Parameter(kinks)
            objective += cp.sum(cp.pos(self.slopes @ x + self.offsets))
        if psi is not None:
            self.scale = cp.Parameter(nonneg=True)
            objective += self.scale * psi.expression(x)
        self.problem = cp.Problem(cp.Minimize(objective), _constraints(V, x))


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
    # Room for kinks doubles, so a growing sum of hinge losses is compiled O(log T) times.
    room = max(8, 1 << (len(offsets) - 1).bit_length()) if len(offsets) else 0
    shape = (np.ndim(curvature) > 0, room, psi)
    with _LOCK:
        if shape not in V.compiled:
            if len(V.compiled) >= 32:
                V.compiled.clear()
            V.compiled[shape] = _Compiled(V, *shape)
        program = V.compiled[shape]
        program.linear.value = linear / size
        program.root.value = square_root(curvature / size) if shape[0] else curvature / size
        if room:
            spare = room - len(offsets)
            program.slopes.value = np.vstack([slopes / size, np.zeros((spare, d))])
            program.offsets.value = np.append(offsets / size, -np.ones(spare))
        if psi is not None:
            program.scale.value = weight / size
        return solve(program.problem, program.x)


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
    """The minimiser of max(slopes (x - centre) + offsets) over V, within `reach` of centre in each coordinate."""
    step = cp.Variable(V.dimension)
    size = np.abs(slopes).max() * reach or 1.0
    model = cp.max(slopes * (reach / size) @ step + offsets / size)
    constraints = [step <= 1, step >= -1, *_constraints(V, centre + reach * step)]
    return centre + reach * solve(cp.Problem(cp.Minimize(model), constraints), step)
