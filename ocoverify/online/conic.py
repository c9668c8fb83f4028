"""A set's constraints in conic form: cvxpy compiles them once, and each step only swaps the objective."""

import math
from typing import Any

import clarabel
import cvxpy as cp
import numpy as np
from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import dims_to_solver_cones
from scipy import sparse

from ..errors import InputError
from ..solvers import clarabel_solution
from .failures import SolverError, Unbounded

# The error of a minimiser can be the root of the gap, so ask for much, and then for the usual.
_ATTEMPTS: tuple[dict[str, Any], ...] = (
    {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10, "iterative_refinement_enable": False},
    {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10},
    {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10},
    {},
    {"max_step_fraction": 0.8, "equilibrate_enable": False},
)
_LARGEST_RESIDUAL = 1e-5  # relative, and far above the tolerances asked for


def _is_optimal(P: Any, q: np.ndarray, A: Any, b: np.ndarray, answer: Any) -> bool:
    """Whether the answer meets the equations of optimality. P is the upper triangle of the curvature."""
    x, s, z = np.array(answer.x), np.array(answer.s), np.array(answer.z)
    bend = P @ x + x @ P - P.diagonal() * x if P.nnz else 0 * x
    equations = ((A @ x, s, -b), (bend, q, z @ A), (x @ bend, q @ x, b @ z))
    size = max(np.abs(part).max(initial=1.0) for part in (x, z))
    return all(
        np.abs(sum(terms)).max(initial=0.0) <= _LARGEST_RESIDUAL * np.abs(terms).max(initial=size)
        for terms in equations
    )


def _optimum(P: Any, q: np.ndarray, A: Any, b: np.ndarray, cones: list[Any], precise: bool = True) -> Any:
    """Clarabel's first answer that is optimal. If there is none, an error."""
    for options in _ATTEMPTS if precise else _ATTEMPTS[-2:]:
        answer = clarabel_solution(P, q, A, b, cones, **options)
        status = "no answer" if answer is None else str(answer.status)
        if status == "Solved" and _is_optimal(P, q, A, b, answer):
            return answer
    if status == "DualInfeasible":
        raise Unbounded
    if status == "PrimalInfeasible":
        raise InputError("the domain is empty, or the objective is defined nowhere on it")
    if status == "Solved":
        raise SolverError("the solver's answer does not meet the conditions of optimality")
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
    q, cones = data["c"], dims_to_solver_cones(data["dims"])
    P = sparse.triu(data["P"], format="csc") if "P" in data else sparse.csc_array((len(q), len(q)))
    answer = _optimum(P, q, data["A"], data["b"], cones, precise)
    return np.array(chain.invert(answer, inverse).primal_vars[x.id], dtype=float).reshape(x.shape)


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
        return np.array(_optimum(_upper_triangle(curvature, d, len(q)), q, A, b, cones).x[:d])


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
