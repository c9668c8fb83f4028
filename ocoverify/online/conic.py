"""A set's constraints in conic form: cvxpy compiles them once, and each step only swaps the objective."""

import math
from collections.abc import Callable
from typing import Any

import clarabel
import cvxpy as cp
import numpy as np
from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import CLARABEL, dims_to_solver_cones
from scipy import sparse

from ..errors import InputError
from ..limits import seconds_left, tick
from .failures import SolverError, Unbounded

# The error of a minimiser can be the root of the gap, so ask for much, and then for the usual.
_ATTEMPTS: tuple[dict[str, Any], ...] = (
    {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10, "iterative_refinement_enable": False},
    {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10},
    {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10},
    {},
    {"max_step_fraction": 0.8, "equilibrate_enable": False},
)


def _optimum(attempt: Callable[[dict[str, Any]], tuple[str, Any]], precise: bool = True) -> np.ndarray:
    """The point of the first attempt whose status is optimal. Any other status is an error."""
    for options in _ATTEMPTS if precise else _ATTEMPTS[-2:]:
        tick()
        status, point = attempt(
            options | ({"time_limit": seconds_left()} if seconds_left() < math.inf else {})
        )
        if status == cp.OPTIMAL:
            return np.array(point, dtype=float)
    tick()
    if status == cp.UNBOUNDED:
        raise Unbounded
    if status == cp.INFEASIBLE:
        raise InputError("the domain is empty, or the objective is defined nowhere on it")
    raise SolverError(f"the solver stopped with status {status!r}, not at an optimum")


def _compile(problem: Any) -> tuple[Any, Any, Any]:
    if not problem.is_dcp():
        raise InputError(
            "cvxpy cannot tell that the loss, regularizer and constraints are convex (DCP rules)"
        )
    return problem.get_problem_data(cp.CLARABEL, solver_opts={})


def solve(problem: Any, x: Any, precise: bool = True) -> np.ndarray:
    """The value of x at the optimum of a cvxpy problem that is solved only once."""
    data, chain, inverse = _compile(problem)

    def attempt(options: dict[str, Any]) -> tuple[str, Any]:
        answer = chain.invert(chain.solve_via_data(problem, data, solver_opts=options), inverse)
        return answer.status, answer.primal_vars.get(x.id)

    return _optimum(attempt, precise).reshape(x.shape)


class ConicForm:
    """Constraints on a vector variable z. Nothing changes after compiling, so threads may share it."""

    def __init__(self, z: Any, constraints: list[Any]) -> None:
        # Distinct coefficients reveal the columns in which cvxpy has put the entries of z.
        data, _, _ = _compile(cp.Problem(cp.Minimize(np.arange(1, z.size + 1) @ z), constraints))
        self.size = len(data["c"])
        order = np.argsort(np.where(data["c"] > 0, data["c"], math.inf), kind="stable")
        self.A, self.b = sparse.csc_array(data["A"])[:, order], data["b"]
        self.A.sort_indices()
        self.dims = data["dims"]

    def minimise(
        self, curvature: Any, linear: np.ndarray, slopes: np.ndarray, offsets: np.ndarray
    ) -> np.ndarray:
        """Of x' curvature x / 2 + <linear, z> + sum(max(0, slopes x + offsets)), where z begins with x."""
        kinks, d = slopes.shape
        A, b, cones = self.A, self.b, dims_to_solver_cones(self.dims)
        if kinks:
            # Each kink has a new variable, which is at least 0 and at least its affine function.
            rows, below = np.hstack([slopes, np.zeros((kinks, self.size - d))]), -sparse.eye_array(kinks)
            A = sparse.block_array([[A, None], [sparse.coo_array(rows), below], [None, below]], format="csc")
            b = np.concatenate([b, -offsets, np.zeros(kinks)])
            cones.append(clarabel.NonnegativeConeT(2 * kinks))
        q = np.concatenate([linear, np.zeros(self.size - len(linear)), np.ones(kinks)])
        P = _upper_triangle(curvature, d, len(q))

        def attempt(options: dict[str, Any]) -> tuple[str, Any]:
            settings = CLARABEL.parse_solver_opts(False, options)
            answer = clarabel.DefaultSolver(P, q, A, b, cones, settings).solve()
            return CLARABEL.STATUS_MAP.get(str(answer.status), str(answer.status)), answer.x[:d]

        return _optimum(attempt)


def _upper_triangle(curvature: Any, d: int, size: int) -> Any:
    """The curvature of the first d variables, as Clarabel takes it."""
    if np.ndim(curvature):
        columns, rows = np.nonzero(np.tri(d, dtype=bool) & (curvature.T != 0))
        entries = curvature[rows, columns]
    else:
        rows = columns = np.arange(d if curvature else 0)
        entries = np.full(len(rows), float(curvature))
    return sparse.csc_array(
        (entries, rows, np.searchsorted(columns, np.arange(size + 1))), shape=(size, size)
    )
