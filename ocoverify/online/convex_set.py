"""Any domain that cvxpy constraints describe."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from . import inputs
from .domain import Domain
from .failures import Unbounded


class ConvexSet(Domain):
    """`ConvexSet(d, lambda x: [cp.norm1(x) <= 1])`, or `ConvexSet(x, [cp.norm1(x) <= 1])` for a variable x.

    The true diameter is hard to compute. Unless it is given, `diameter` is the diagonal of the bounding
    box, which is never below it. Unless it is given, the centre is the point nearest to that box's middle.
    """

    def __init__(
        self, x: Any, constraints: Any, *, centre: Any = None, diameter: float | None = None
    ) -> None:
        import cvxpy as cp

        self._x = x if isinstance(x, cp.Variable) else cp.Variable(inputs.dimension(x))
        listed = constraints(self._x) if callable(constraints) else constraints
        self._constraints = list(listed) if isinstance(listed, list | tuple) else [listed]
        self.dimension = self._x.size
        self._check_constraints()
        self.project(np.zeros(self.dimension))  # An empty set is refused here.
        if diameter is not None:
            self.diameter = inputs.positive(diameter, "the diameter")
        if centre is not None:
            self.centre = inputs.vector(centre, "the centre", self.dimension)
            if not self.contains(self.centre):
                raise InputError("the centre is outside the set")

    def _check_constraints(self) -> None:
        import cvxpy as cp

        if self._x.ndim > 1:
            raise InputError(f"the variable of a ConvexSet must be a vector, not of shape {self._x.shape}")
        for constraint in self._constraints:
            if not isinstance(constraint, cp.Constraint):
                raise InputError(f"{constraint!r} is not a cvxpy constraint")
            if not constraint.is_dcp():
                raise InputError(f"cvxpy cannot tell that {constraint} is convex (DCP rules)")
        problem = cp.Problem(cp.Minimize(0 * cp.sum(self._x)), self._constraints)
        if problem.is_mixed_integer():
            raise InputError("a set with integer or boolean variables is not convex")
        used = {variable.id for constraint in self._constraints for variable in constraint.variables()}
        if used and self._x.id not in used:
            raise InputError("the constraints do not mention the set's variable")

    def constraints(self, X: Any) -> list[Any]:
        import cvxpy as cp

        originals = [self._x, *(v for constraint in self._constraints for v in constraint.variables())]
        result = []
        for row in range(X.shape[0]):
            fresh = {id(v): cp.Variable(v.shape, **v.attributes) for v in originals}
            if any(value is not None and value is not False for value in self._x.attributes.values()):
                result.append(fresh[id(self._x)] == X[row])
            else:
                fresh[id(self._x)] = cp.reshape(X[row], self._x.shape, order="C")
            for constraint in self._constraints:
                copy = constraint.tree_copy(fresh)
                copy.constr_id = cp.lin_ops.lin_utils.get_id()  # cvxpy tells constraints apart by id.
                result.append(copy)
        return result

    @cached_property
    def _bounds(self) -> np.ndarray:
        """The lower and upper corner of the bounding box."""

        def extent(direction: np.ndarray) -> float:
            try:
                return self.min_linear(direction)
            except Unbounded:
                return -math.inf

        axes = (np.eye(1, self.dimension, i)[0] for i in range(self.dimension))
        return np.array([(extent(axis), -extent(-axis)) for axis in axes]).T

    @cached_property
    def diameter(self) -> float:  # type: ignore[override]
        return float(np.linalg.norm(self._bounds[1] - self._bounds[0]))

    @cached_property
    def centre(self) -> np.ndarray:  # type: ignore[override]
        bounded = np.isfinite(self._bounds).all(axis=0)
        return self.project(np.where(bounded, self._bounds, 0).mean(axis=0))

    def contains(self, x: Any, tolerance: float = 1e-5) -> bool:
        """As for any domain, with a tolerance that allows for the solver's error at the boundary."""
        return super().contains(x, tolerance)

    def __repr__(self) -> str:
        return f"ConvexSet({len(self._constraints)} constraints in dimension {self.dimension})"
