"""A set's constraints in conic form: cvxpy compiles them once, and each step only swaps the objective."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

import clarabel
import cvxpy as cp
import numpy as np
from scipy import sparse

from ..errors import InputError
from ..solvers import clarabel_solution
from . import scaling
from .failures import SolverError, Unbounded

# The error of a minimiser can be the root of the gap, so ask for much, and then for the usual.
_ATTEMPTS: tuple[dict[str, Any], ...] = (
    {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10, "iterative_refinement_enable": False},
    {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-10},
    {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10},
    {},
    {"max_step_fraction": 0.8, "equilibrate_enable": False},
)
Result = TypeVar("Result")
_LARGEST_MULTIPLE = 1e4
_LARGEST_RESIDUAL = 1e-5  # relative, and far above the tolerances asked for


def _cones(dims: Any) -> tuple[list[Any], np.ndarray]:
    """Clarabel's cones, in the order of cvxpy's rows, and for each row the group that shares its scale."""
    joint = [
        *((clarabel.SecondOrderConeT(n), n) for n in dims.soc),
        *((clarabel.PSDTriangleConeT(n), n * (n + 1) // 2) for n in dims.psd),
        *((clarabel.ExponentialConeT(), 3) for _ in range(dims.exp)),
        *((clarabel.PowerConeT(power), 3) for power in dims.p3d),
        *((clarabel.GenPowerConeT(powers, 1), len(powers) + 1) for powers in dims.pnd),
    ]
    sizes = [1] * (dims.zero + dims.nonneg) + [size for _, size in joint]
    cones = [clarabel.ZeroConeT(dims.zero), clarabel.NonnegativeConeT(dims.nonneg)]
    return cones + [cone for cone, _ in joint], np.repeat(np.arange(len(sizes)), sizes)


def _times(z: np.ndarray, A: Any) -> np.ndarray:
    """z @ A for A stored by columns. SciPy would build the transpose, at the cost of a small solve."""
    n = A.shape[1]
    return np.bincount(np.repeat(np.arange(n), np.diff(A.indptr)), A.data * z[A.indices], n)


def _is_optimal(P: Any, q: np.ndarray, A: Any, b: np.ndarray, answer: Any) -> bool:
    """Whether the answer meets the equations of optimality. P is the upper triangle of the curvature."""
    x, s, z = np.array(answer.x), np.array(answer.s), np.array(answer.z)
    bend = P @ x + _times(x, P) - P.diagonal() * x if P.nnz else 0 * x
    equations = ((A @ x, s, -b), (bend, q, _times(z, A)), (x @ bend, q @ x, b @ z))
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
    if problem.is_mixed_integer() or _has_finite_set(problem):
        raise InputError("a set or function with integer or boolean variables, or a FiniteSet, is not convex")
    return problem.get_problem_data(cp.CLARABEL, solver_opts={})


def _has_finite_set(problem: Any) -> bool:
    """cvxpy calls it convex, and then relaxes it, or inside an indicator or a partial problem drops it."""
    seen, waiting = {}, [problem]
    while waiting:
        if isinstance(node := waiting.pop(), cp.FiniteSet):
            return True
        if id(node) not in seen:
            seen[id(node)] = node
            waiting += node if isinstance(node, list) else node.args
    return False


def _in_fitting_units(
    attempt: Callable[[np.ndarray], tuple[Result, np.ndarray]], guesses: Iterator[np.ndarray]
) -> Result:
    """What `attempt` returns in units that suit its answer, which it also gives as multiples of them.

    Constants that are nearly 0, as in a ball whose centre is 1e-13, suggest units far below the set's size.
    The solver then fails, or stops on its way to a point that it sees as huge.
    """
    failure = None
    for units in guesses:
        try:
            result, multiples = attempt(units)
            for _ in range(4):
                if (size := np.abs(multiples).max()) < _LARGEST_MULTIPLE:
                    break
                result, multiples = attempt(units := scaling.rounded(units * size))
        except (InputError, SolverError) as error:
            failure = failure or error
            continue
        # In units that are too large, an empty set passes for the point 0.
        if type(failure) is not InputError or np.abs(multiples).max() > 1 / _LARGEST_MULTIPLE:
            return result
    assert failure is not None
    raise failure


def solve(problem: Any, x: Any, precise: bool = True) -> np.ndarray:
    """The value of x at the optimum of a cvxpy problem that is solved only once."""
    data, chain, inverse = _compile(problem)
    cones, groups = _cones(data["dims"])
    matrix = sparse.csc_array(data["A"])
    first = scaling.balanced(matrix, data["b"], groups)

    def attempt(known: np.ndarray) -> tuple[_InUnits, np.ndarray]:
        A, b, units = first if known is first[2] else scaling.balanced(matrix, data["b"], groups, known)
        q, columns = data["c"] * units, sparse.diags_array(units)
        P = sparse.triu(columns @ data["P"] @ columns, format="csc") if "P" in data else 0 * columns.tocsc()
        size = max(np.abs(q).max(), np.abs(P.data).max(initial=0.0)) or 1.0
        answer = _optimum(P / size, q / size, A, b, cones, precise)
        return _InUnits(answer, units), np.array(answer.x)

    def guesses() -> Iterator[np.ndarray]:
        yield first[2]
        yield scaling.largest_unit(matrix, data["b"]) * np.ones(matrix.shape[1])

    problem.unpack_results(_in_fitting_units(attempt, guesses()), chain, inverse)
    return np.array(x.value, dtype=float)


class _InUnits:
    """Clarabel's answer, with x back in the units of the problem."""

    def __init__(self, answer: Any, units: np.ndarray) -> None:
        self._answer, self.x = answer, units * answer.x

    def __getattr__(self, name: str) -> Any:
        return getattr(self._answer, name)


class Optimum(NamedTuple):
    x: np.ndarray
    normal: Callable[[], np.ndarray]
    """The force on x of the linear and second-order constraints, but for those that say only x_i >= 0."""


class ConicForm:
    """Constraints on a vector variable z. Nothing changes after compiling, so threads may share it."""

    def __init__(self, z: Any, constraints: list[Any]) -> None:
        # Distinct coefficients reveal the columns in which cvxpy has put the entries of z.
        data, _, _ = _compile(cp.Problem(cp.Minimize(np.arange(1, z.size + 1) @ z), constraints))
        self.size = len(data["c"])
        order = np.argsort(np.where(data["c"] > 0, data["c"], math.inf), kind="stable")
        self.A, self.b = sparse.csc_array(data["A"])[:, order], data["b"]
        self.A.sort_indices()
        self.cones, self.groups = _cones(dims := data["dims"])
        rows = np.arange(len(self.b))
        is_sign = (np.bincount(self.A.indices, minlength=len(rows)) == 1) & (self.b == 0)
        self._walls = np.flatnonzero(~is_sign & (rows < dims.zero + dims.nonneg + sum(dims.soc)))
        self._equations, self._flat = rows < dims.zero, rows < dims.zero + dims.nonneg
        self._balanced = lru_cache(maxsize=8)(
            lambda known: scaling.balanced(self.A, self.b, self.groups, np.array(known))
        )

    @cached_property
    def extents(self) -> np.ndarray:
        """The rough size of each variable on the set. It is infinite where the constraints show none."""
        is_limited = (np.diff(self.A.indptr) > 0) & self.b.any()
        return np.where(is_limited, self._balanced(())[2], math.inf)

    def minimise(
        self, curvature: Any, linear: np.ndarray, slopes: np.ndarray, offsets: np.ndarray, sizes: np.ndarray
    ) -> Optimum:
        """Of x' curvature x / 2 + <linear, z> + sum(max(0, slopes x + offsets)), where z begins with x.

        `sizes` is a guess at how large each coordinate of x is.
        """

        def attempt(units: np.ndarray) -> tuple[Optimum, np.ndarray]:
            optimum = self._minimise(curvature, linear, slopes, offsets, units)
            return optimum, optimum.x / units

        def guesses() -> Iterator[np.ndarray]:
            yield (first := scaling.rounded(sizes))
            extents = scaling.rounded(self.extents[: len(sizes)])
            for units in (extents, np.full(len(sizes), scaling.largest_unit(self.A, self.b))):
                if (units != first).any():
                    yield units

        return _in_fitting_units(attempt, guesses())

    def _minimise(
        self, curvature: Any, linear: np.ndarray, slopes: np.ndarray, offsets: np.ndarray, known: np.ndarray
    ) -> Optimum:
        kinks, d = slopes.shape
        (A, b, units), cones = self._balanced(tuple(known.tolist())), self.cones
        curvature = known * curvature * (known[:, None] if np.ndim(curvature) else known)
        linear, slopes = linear * units[: len(linear)], slopes * known
        size = max(np.abs(part).max(initial=0.0) for part in (linear, slopes, curvature)) or 1.0
        if kinks:
            # Each kink has a new variable, which is at least 0 and at least its affine function.
            rows = np.hstack([slopes / size, np.zeros((kinks, self.size - d))])
            below = -sparse.eye_array(kinks)
            A = sparse.block_array([[A, None], [sparse.coo_array(rows), below], [None, below]], format="csc")
            b = np.concatenate([b, -offsets / size, np.zeros(kinks)])
            cones = [*cones, clarabel.NonnegativeConeT(2 * kinks)]
        q = np.concatenate([linear / size, np.zeros(self.size - len(linear)), np.ones(kinks)])
        P, walls = _upper_triangle(curvature / size, len(q)), self._walls
        answer = _optimum(P, q, A, b, cones)
        x, z = (answer.x, answer.z) if kinks else self._relieved(P, q, A, b, answer)
        return Optimum(known * x[:d], lambda: size / known * (np.take(z, walls) @ A[walls, :d]))

    def _relieved(self, P: Any, q: np.ndarray, A: Any, b: np.ndarray, answer: Any) -> tuple[Any, Any]:
        """The point and its multipliers, solved again where the linear part drowns the curvature.

        Most of such a pull only presses the point against flat walls. Taking that away leaves the minimiser
        where it is, provided that it still touches them, and lets the solver see the rest.
        """
        bend = np.abs(P.data).max(initial=0.0)
        size, taken = 1.0, np.zeros(len(b))
        while 0 < bend < 1e-4 * size:
            z = np.array(answer.z)
            is_firm = self._flat & (z > 1e-5) & (np.array(answer.s) < 1e-8)
            more = taken + size * z * np.where(self._equations, 1.0, 0.999 * is_firm)
            rest = q + _times(more, A)
            if (smaller := max(np.abs(rest).max(), bend)) > size / 10:
                break
            try:
                again = _optimum(P / smaller, rest / smaller, A, b, self.cones)
            except (SolverError, InputError):
                break
            if (np.array(again.s)[more != 0] > 1e-7).any():
                break
            answer, size, taken = again, smaller, more
        return answer.x, answer.z if size == 1 else taken + size * np.array(answer.z)


def _upper_triangle(curvature: np.ndarray, size: int) -> Any:
    """The curvature of the first variables, a matrix or its diagonal, as Clarabel takes it."""
    if curvature.ndim == 2:
        columns, rows = np.nonzero(np.tri(len(curvature), dtype=bool) & (curvature.T != 0))
        entries = curvature[rows, columns]
    else:
        rows = columns = np.flatnonzero(curvature)
        entries = curvature[rows]
    return sparse.csc_array(
        (entries, rows, np.searchsorted(columns, np.arange(size + 1))), shape=(size, size)
    )
