"""The worst-case program, as a source of sequences and of a ceiling on what any attack can reach."""

import math

import numpy as np

from ...limits import OutOfTime
from ...online.domains import Hull, Reals
from ..gradient_set import unit
from ..measures import StaticRegret
from .context import SearchContext

_LONGEST_ON_A_HULL, _LONGEST_ELSEWHERE = 200, 50
_MEMORY = 2e7  # It keeps to programs that take seconds, by a rule that does not depend on the clock.


def consult(hunt: SearchContext) -> float:
    """Offer the program's adversary, turned to fit the domain. Returns its upper end, or infinity."""
    arena, measure = hunt.arena, hunt.measure
    fits = isinstance(measure, StaticRegret) and measure.comparator is None and arena.legal.euclidean
    if (
        not fits
        or arena.curvature
        or (_LONGEST_ON_A_HULL if isinstance(arena.V, Hull) else _LONGEST_ELSEWHERE) < arena.T
    ):
        return math.inf
    from ...worstcase.analysis import worst_case

    free = isinstance(arena.V, Reals)
    D = arena.reach.diameter / 2 if free else arena.V.diameter
    if D <= (tidy := float(f"{D:.6g}")) <= D * (1 + 1e-6):
        D = tidy  # Worst cases are not unique. This meets the one whose own hull is attacked again.
    try:
        worst = worst_case(
            arena.learner, arena.T, G=arena.legal.G, D=D, constrained=not free, max_memory=_MEMORY
        )
    except OutOfTime:
        raise
    except Exception:  # The learner is not linear, its program is too large, or the solver failed.
        return math.inf
    if (adversary := worst.adversary) is not None and adversary.vertices is not None:
        for gradients in _fitted(hunt, adversary.gradients, adversary.vertices, adversary.start):
            hunt.offer(gradients, "the worst-case program")
    return worst.upper


def _fitted(
    hunt: SearchContext, gradients: np.ndarray, vertices: np.ndarray, start: np.ndarray
) -> list[np.ndarray]:
    arena, fitted = hunt.arena, []
    if isinstance(arena.V, Hull) and len(arena.V.vertices) == len(vertices):
        # The rotation that best carries the program's hull onto this one, should they be the same shape.
        left, _, right = np.linalg.svd(
            (vertices - start).T @ (arena.V.vertices - arena.x1), full_matrices=False
        )
        fitted.append(gradients @ left @ right)
    # Otherwise the sum goes along a diameter, and the other principal directions go across it.
    own = np.linalg.svd(np.vstack([100 * unit(gradients.sum(axis=0)), unit(gradients)]), full_matrices=False)[
        2
    ]
    k = min(len(own), arena.d)
    frame = np.linalg.qr(np.column_stack([arena.widest.swing, np.eye(arena.d, k)]))[0].T
    turned = gradients @ own[:k].T @ frame[:k]
    return [*fitted, turned, -turned]
