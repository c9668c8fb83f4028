"""The worst case as a smooth function of a learner's coefficients, with two derivatives.

A barrier of weight mu rounds off the kinks. By the envelope theorem the gradient is that of the Lagrangian,
and the Hessian comes from the Schur complement that the interior-point method has already factored.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ...kernel.regret.model import Model, Name, Sparse
from ...kernel.regret.one_loss import model_class
from ...kernel.regret.problem import Problem
from ...kernel.regret.trace import Trace
from ...limits import tick
from ..interior import Cone, Direction, Newton, Position
from ..one_loss import program_of
from ..search import guiding_shape
from ..units import has_unbounded_slopes, units_of

_CAP = 10  # on slopes that no G bounds, in their units
_FEW_ROWS = 300  # up to which every inequality is used from the start
_LARGEST_DENSE = 100_000
_COLD, _WARM = 50, 10  # Newton steps allowed
_COMPUTED = ("step", "normal")


def _as_template(model: Model, units: dict[str, float]) -> None:
    """Put an unknown for each vector that the learner computes, so that all members share one program."""
    given, unit = {0, *model.comparators, *model.minimisers} - model.shape.free, units["point"]
    model.at |= {k: Sparse({("step", k): unit}) for k in model.at if k not in given}
    model.normals |= {(k, True): Sparse({("normal", k): unit}) for k in model.minimisers}


class Centre(NamedTuple):
    """A point of the central path. Its numbers are in the problem's own units."""

    smoothed: float
    upper: float  # the worst case is at most about this, and at least this less the gap
    position: Position
    newton: Newton  # of the last step to it
    direction: Direction
    basis: np.ndarray


class SmoothedProgram:
    """One horizon's program. A member is its `basis`: the template's unknowns in terms of the real ones."""

    def __init__(self, problem: Problem, trace: Trace) -> None:
        if has_unbounded_slopes(problem):
            problem = replace(problem, G=Fraction(_CAP * units_of(problem, trace)["slope"]))
        shape = guiding_shape(problem, trace)
        self.template = template = program_of(problem, trace, shape, adapt=_as_template)
        self.unit = template.units["gap"]
        real = [name for name in template.vectors if name[0] not in _COMPUTED]
        sizes = np.diag([template.units[name[0]] for name in real])
        self._unknowns, self._zero = dict(zip(real, sizes, strict=True)), np.zeros(len(real))
        self._objective = template.objective.matrix(np.ones(1)).toarray()
        self._costs = template.objective.scalars.toarray()[0]
        pairs = [] if len(template.members) ** 2 > _FEW_ROWS else template.model.set_conditions()
        every = list(dict.fromkeys([*template.listed, *filter(self._is_usable, pairs)]))
        self.is_whole = len(template.members) ** 2 <= _FEW_ROWS >= len(every)
        self._first = every if self.is_whole else template.seeds
        self.use(self._first)

    def _is_usable(self, name: Name) -> bool:
        _, products, scalars = self.template.form(name)
        return any(a and b for _, a, b in products) and all(n in self.template.scalars for _, n in scalars)

    def reset(self) -> None:
        """Forget the inequalities that were added."""
        if self.names is not self._first:
            self.use(self._first)

    def use(self, names: list[Name]) -> None:
        rows = self.template.rows(names)
        if len(names) * len(self.template.vectors) <= _LARGEST_DENSE:
            rows = replace(rows, **{part: getattr(rows, part).toarray() for part in ("left", "right")})
        if len(names) <= 900:
            rows = replace(rows, scalars=rows.scalars.toarray())
        self.names: list[Name] = names
        self.rows = rows
        self.degree = len(self._zero) + len(self._costs) + len(names)

    def basis(self, trace: Trace) -> np.ndarray:
        template, zero = self.template, self._zero
        tick(25 * len(trace.steps) + len(trace.steps) ** 2 / 2)

        def unknown(name: Name) -> np.ndarray:
            return self._unknowns.get(name, zero)

        model = model_class(template.problem)(template.problem, trace, template.shape, float, unknown, zero)
        computed: dict[str, Any] = {"step": model.at.__getitem__, "normal": model.normal}
        return np.array(
            [
                computed[name[0]](name[1]) / template.units["point"]
                if name[0] in computed
                else unknown(name) / template.units[name[0]]
                for name in template.vectors
            ]
        )

    def centre(self, basis: np.ndarray, gap: float, near: Position | None) -> Centre | None:
        """Return the point with this duality gap, or None if it is too far from the position `near`."""
        mu, q = gap / self.unit / self.degree, len(self._costs)
        rows = replace(self.rows, left=self.rows.left @ basis, right=self.rows.right @ basis)
        # With no slack added, the barrier would reward a learner for leaving the adversary no interior.
        cone = Cone(rows, basis.T @ self._objective @ basis, self._costs, rows.constant + mu)
        position = cone.start() if near is None else near.extended(rows, mu)
        schur = np.zeros((len(cone.b),) * 2)
        try:
            for _ in range(_WARM if near else _COLD):
                tick(700 + len(cone.b) ** 2 / 50)
                newton = Newton(cone, position, schur)
                direction = newton.towards(mu)
                if _length(direction, position) < 0.5:
                    position = newton.moved(direction, 1, 1)
                    frame, sigma, _, z = position
                    logs = np.log(sigma).sum() - 2 * np.linalg.slogdet(frame)[1] + np.log(z).sum()
                    upper = float(cone.b @ z[q:])
                    return Centre(
                        (upper - mu * logs) * self.unit, upper * self.unit, position, newton, direction, basis
                    )
                if position.sigma @ position.sigma + position.x @ position.z > 3 * mu * self.degree:
                    position = newton.moved(*newton.corrected(direction, mu))
                else:  # the correction would push a product that is too small further down
                    position = newton.moved(direction, *newton.lengths(direction, 0.8))
        except (np.linalg.LinAlgError, ValueError):
            pass
        return None

    def derivatives(self, centre: Centre, jacobian: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the gradient, and the Hessian but for the curvature of the basis."""
        newton, rows, count = centre.newton, self.rows, len(jacobian)
        frame, sigma = newton.position[:2]
        tick(300 + count * newton.A.size * (len(sigma) + len(centre.basis)) / 5e3)
        X, weights = np.diag(sigma) + centre.direction.dX, centre.position.z[newton.q :]
        left, right = (
            part if isinstance(part, np.ndarray) else part.toarray() for part in (rows.left, rows.right)
        )
        lagrangian = self._objective + rows.dense_matrix(left, right, weights)
        Y, dY = centre.basis @ frame, jacobian @ frame
        half = dY.transpose(0, 2, 1) @ (lagrangian @ Y)
        dS = half + half.transpose(0, 2, 1)
        # How each product moves with a parameter: through the basis, and through X's answer to dS.
        moved = dY * sigma + Y @ dS / 2
        products = [
            np.einsum("ij,ij->i", left @ m, newton.B) + np.einsum("ij,ij->i", right @ m, newton.A)
            for m in moved
        ]
        pulls, flat = rows.owner @ np.transpose(products), dS.reshape(count, -1)
        direct = 2 * (dY * sigma).reshape(count, -1) @ (lagrangian @ dY).reshape(count, -1).T
        hessian = direct + flat @ flat.T - pulls.T @ newton.solve(pulls)
        return flat @ X.ravel() * self.unit, hessian * self.unit

    def grow(self, centre: Centre) -> bool:
        """Add the inequalities that this point breaks, and tell whether there are any."""
        if self.is_whole:
            return False
        frame, sigma, x, z = centre.position
        Z, known = centre.basis @ frame * np.sqrt(sigma), set(self.names)
        broken = self.template.violated(Z, x[: len(self._costs)], -(x @ z) / len(x), 8)
        if new := [name for name in broken if name not in known][: len(known)]:
            self.use(self.template.bounding([*self.names, *new]))
        return bool(new)


def _length(direction: Direction, position: Position) -> float:
    """Return the larger of a step's primal and dual norms, in which 1 may reach the boundary."""
    scale = np.outer(position.sigma, position.sigma)
    primal = (direction.dX**2 / scale).sum() + ((direction.dx / position.x) ** 2).sum()
    dual = (direction.dS**2 / scale).sum() + ((direction.dz / position.z) ** 2).sum()
    return float(np.sqrt(max(primal, dual)))
