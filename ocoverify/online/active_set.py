"""The exact minimiser of hinge and absolute losses, by walking from kink to kink.

A leader's step starts at the last one, and is then only a few kinks away.
"""

import math

import numpy as np
from scipy.linalg.lapack import dgeqp3, dgeqrf, dorgqr, dtrtrs

from ..limits import tick
from .stacks import Kinks

_NOISE = 1e-13
_TOLERANCE = 1e-10


def minimise(
    curvature: float, linear: np.ndarray, kinks: Kinks, x: np.ndarray, radius: float = math.inf
) -> np.ndarray | None:
    """Of curvature |x|^2 / 2 + <linear, x> + kinks on |x| <= radius, from the feasible point x.

    An infinite `upper` makes a kink a constraint. None means that no point was shown to be optimal.
    """
    S, lower, upper = kinks.slopes, kinks.lower, kinks.upper
    r, widths = S @ x + kinks.offsets, upper - lower
    held = _independent(S, np.flatnonzero(np.abs(r) <= _TOLERANCE * math.sqrt(x.dot(x))))
    # Each kink is held at 0, or lies on a side, where its dual variable is `lower` or `upper`.
    sides = np.where((r > 0) & (upper < math.inf), 1.0, -1.0)
    duals = np.where(sides > 0, upper, lower)
    sides[held] = duals[held] = 0
    for _ in range(50 + 20 * min(S.shape)):
        tick()
        g = linear + duals @ S
        face = _on_face(curvature, g, S.take(held, 0), kinks.offsets.take(held), x, radius)
        if face is None:
            return None
        step, pull, multipliers = face
        length = math.sqrt(step.dot(step))
        is_ray = multipliers is None
        if is_ray or (len(held) < len(x) and length > _NOISE * math.sqrt(x.dot(x))):
            rates = S.dot(step)
            approach = -sides * rates
            (ahead,) = (approach > np.maximum(0.0 if is_ray else sides * r, 1e-11 * length)).nonzero()
            if ahead.size:
                # An exact line search, which passes kinks for as long as the objective still falls.
                times = np.maximum(-r[ahead] / rates[ahead], 0.0)
                order = times.argsort()
                ahead, times = ahead[order], times[order]
                jumps, bend = widths[ahead] * approach[ahead], curvature * length**2
                falls = -(g.dot(step) + curvature * x.dot(step))
                passed = jumps.cumsum()
                count = int((passed + bend * times).searchsorted(falls * (1 - _NOISE)))
                falls -= passed[count - 1] if count else 0.0
                limit = times[count] if count < len(times) else math.inf if is_ray else 1.0
                time = falls / bend if count and falls < bend * limit else limit
                if time == math.inf:
                    return None
                crossed = ahead[:count]
                sides[crossed] *= -1
                duals[crossed] += sides[crossed] * widths[crossed]
                if time == limit and count < len(times):
                    held.append(kink := int(ahead[count]))
                    sides[kink] = duals[kink] = 0
                x, r = x + time * step, r + time * rates
                continue
            if multipliers is None:
                return None
            r = r + rates
        x = x + step
        if held:
            assert multipliers is not None
            low, high = lower.take(held), upper.take(held)
            excess = np.maximum(low - multipliers, multipliers - high)
            if excess[worst := excess.argmax()] > 10 * _NOISE * math.sqrt(g.dot(g)):
                kink, is_above = held.pop(worst), multipliers[worst] > high[worst]
                sides[kink], duals[kink] = (1, upper[kink]) if is_above else (-1, lower[kink])
                continue
            duals[held] = np.minimum(np.maximum(multipliers, low), high)
        return x if _is_optimal(pull * x, linear, kinks, x, sides, duals) else None
    return None


def _independent(S: np.ndarray, rows: np.ndarray) -> list[int]:
    """As many of these rows as are linearly independent."""
    if not rows.size:
        return []
    factors, order, *_ = dgeqp3(S.take(rows, 0).T)  # LAPACK counts the columns from 1.
    return rows[order[: np.count_nonzero(np.abs(factors.diagonal()) > 1e-9)] - 1].tolist()


def _on_face(
    curvature: float, g: np.ndarray, normals: np.ndarray, offsets: np.ndarray, x: np.ndarray, radius: float
) -> tuple[np.ndarray, float, np.ndarray | None] | None:
    """Minimise curvature |z|^2 / 2 + <g, z> on normals z + offsets = 0 and |z| <= radius.

    Gives z - x, the curvature plus the ball's multiplier, and the equations' multipliers.
    If there is no minimum, it gives a direction of descent and no multipliers.
    """
    if k := len(offsets):
        R, reflectors, _, _ = dgeqrf(normals.T)
        Q, R = dorgqr(R, reflectors)[0], R[:k]  # dtrtrs reads only the upper triangle of R.
        nearest, singular = dtrtrs(R, -offsets, trans=1)
        if singular:
            return None
        across = g.dot(Q)
        along = g - Q.dot(across)
    else:
        Q, nearest, across, along = normals.T, offsets, offsets, g
    slope, pull = math.sqrt(along.dot(along)) if k < len(x) else 0.0, curvature
    if slope <= _NOISE * math.sqrt(g.dot(g)):
        step = Q.dot(nearest) - x if pull or k == len(x) else Q.dot(nearest - x.dot(Q))
    elif (room := radius * radius - nearest.dot(nearest)) <= 0:
        return None
    else:
        along = along - Q.dot(along.dot(Q))  # A second pass removes what rounding left across the face.
        if not (pull := max(pull, slope / math.sqrt(room))):
            return -along, 0.0, None
        step = Q.dot(nearest) - along / pull - x
    return step, pull, dtrtrs(R, -across - pull * nearest)[0] if k else offsets


def _is_optimal(
    bend: np.ndarray, linear: np.ndarray, kinks: Kinks, x: np.ndarray, sides: np.ndarray, duals: np.ndarray
) -> bool:
    """The conditions of optimality, each against the size of its own terms, since units may differ."""
    S, sizes = kinks.slopes, np.abs(kinks.slopes)
    r, reach = S.dot(x) + kinks.offsets, np.abs(x)
    misplaced = np.where(sides, -sides * r, np.abs(r))
    if not (misplaced <= sizes.dot(_TOLERANCE * reach + _NOISE / 10 * reach.max())).all():
        return False
    terms = np.abs(linear) + np.abs(duals).dot(sizes)
    residual = np.abs(bend + linear + duals.dot(S))
    return bool((residual <= _TOLERANCE * terms + _NOISE / 10 * terms.max()).all())
