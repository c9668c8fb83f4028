"""Direct minimisers of x'Ax/2 + b'x on simple sets. None means that the method cannot vouch for a point."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_ROUNDING = np.finfo(float).eps
_FLAT = 1e-11  # A slope below this share of the whole is rounding.
_FEW_VERTICES = 64  # One solve with all of them is quicker than several with some.


class Spectrum(NamedTuple):
    """x'Ax/2 + b'x in a basis of eigenvectors, without the directions in which it is constant."""

    values: np.ndarray
    slope: np.ndarray
    restored: Callable[[np.ndarray], np.ndarray]
    """From coordinates in this basis back to x."""


def spectrum(A: np.ndarray, b: np.ndarray) -> Spectrum:
    """A may be given by its diagonal."""
    if A.ndim == 1:
        keep = (A > 0) | (np.abs(b) > _FLAT * math.sqrt(b @ b))
        return Spectrum(A[keep], b[keep], lambda z: np.bincount(keep.nonzero()[0], z, len(b)))
    units = _units(A.diagonal())
    values, vectors = np.linalg.eigh(A if units is None else A / units / units[:, None])
    if not (real := values > 4 * len(b) * _ROUNDING * values[-1]).all():
        values, vectors = values[real], vectors[:, real]
    if units is not None:
        vectors, singular, _ = _graded_svd(units, vectors * np.sqrt(values))
        values = singular**2
    return _completed(values, vectors, b @ vectors, 0.0, b)


def spectrum_of_squares(F: np.ndarray, y: np.ndarray, curvature: float, b: np.ndarray) -> Spectrum:
    """Of |Fx - y|^2/2 + curvature |x|^2/2 + b'x, without forming F'F."""
    units = _units(np.einsum("ij,ij->j", F, F))
    left, singular, right = np.linalg.svd(F if units is None else F / units, full_matrices=False)
    real = singular > 1e-13 * singular[0]
    singular, vectors, y = singular[real], right[real].T, y @ left[:, real]
    if units is not None:
        vectors, singular, turn = _graded_svd(units, vectors * singular)
        y = turn @ y
    return _completed(singular**2 + curvature, vectors, b @ vectors - singular * y, curvature, b)


def _units(diagonal: np.ndarray) -> np.ndarray | None:
    """Each coordinate's unit, if they differ so much that small eigenvalues would pass for rounding."""
    if diagonal.max() <= 1e4 * diagonal.min(where=diagonal > 0, initial=math.inf):
        return None
    return np.sqrt(np.where(diagonal > 0, diagonal, diagonal[diagonal > 0].min()))


def _graded_svd(units: np.ndarray, root: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of diag(units) root. With the large rows first, LAPACK's QR iteration keeps small singular values."""
    from scipy.linalg import svd

    order = np.argsort(-units)
    left, singular, right = svd((units[:, None] * root)[order], full_matrices=False, lapack_driver="gesvd")
    return left[np.argsort(order)], singular, right


def _completed(
    values: np.ndarray, vectors: np.ndarray, slope: np.ndarray, curvature: float, b: np.ndarray
) -> Spectrum:
    """With one more direction, of this curvature, for the part of b that the vectors do not span."""
    if len(values) < len(b):
        rest = b - vectors @ (b @ vectors)
        rest -= vectors @ (rest @ vectors)
        if (size := math.sqrt(rest @ rest)) > _FLAT * math.sqrt(b @ b):
            values, slope = np.append(values, curvature), np.append(slope, size)
            vectors = np.column_stack([vectors, rest / size])
    return Spectrum(values, slope, vectors.dot)


def on_reals(quadratic: Spectrum) -> np.ndarray | None:
    """The minimiser of least norm, or None if the function is unbounded below."""
    values, slope, restored = quadratic
    return restored(-slope / values) if values.all() else None


def on_ball(quadratic: Spectrum, radius: float) -> np.ndarray | None:
    """Newton's method on 1/|x(shift)| = 1/radius, where (A + shift) x = -b. It rises to the root."""
    values, slope, restored = quadratic
    shift = (np.abs(slope) / radius - values).max(initial=0.0)
    for _ in range(100):
        shifted = values + shift
        z = slope / shifted
        norm = math.sqrt(z @ z)
        if norm <= radius * (1 + 1e-13):
            return restored(z) * (-radius / max(norm, radius))
        shift += (norm / radius - 1) * norm**2 / (z @ (z / shifted))
    return None


def definite_on_ball(A: np.ndarray, b: np.ndarray, radius: float) -> np.ndarray | None:
    """The same method by Cholesky factors, which are quicker than a spectrum, if A is clearly definite."""
    from scipy.linalg.lapack import dposv, dtrtrs

    shifted, diagonal = A.copy(order="C"), A.diagonal()
    shift = max(0.0, math.sqrt(b.dot(b)) / radius - math.sqrt(np.vdot(A, A)))
    for attempt in range(20):
        shifted.flat[:: len(b) + 1] = diagonal + shift
        factor, z, failed = dposv(shifted.T, b)
        if failed or (not attempt and (factor.diagonal() ** 2 < 1e-6 * shifted.diagonal()).any()):
            return None
        norm = math.sqrt(z.dot(z))
        if norm <= radius * (1 + 1e-12):
            return z * (-radius / max(norm, radius)) if not shift or norm >= radius * (1 - 1e-9) else None
        whitened = dtrtrs(factor, z, trans=1)[0]
        shift += (norm / radius - 1) * norm**2 / whitened.dot(whitened)
    return None


def on_simplex(diagonal: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    """x = max(0, level - b) / diagonal, with the level at which it sums to 1."""
    b, curved = b - b.min(), diagonal > 0
    ease = curved / np.where(curved, diagonal, 1)
    order = np.flatnonzero(curved)[np.argsort(b[curved])]
    level = ((1 + (b * ease)[order].cumsum()) / ease[order].cumsum()).min(initial=math.inf)
    cap = b[~curved].min(initial=math.inf)
    x = np.maximum(min(level, cap) - b, 0) * ease
    if cap < level:  # the cheapest flat coordinates share what is left
        cheapest = ~curved & (b == cap)
        x[cheapest] = max(1 - x.sum(), 0) / cheapest.sum()
    return x if abs(x.sum() - 1) <= 1e-11 else None


def between_bounds(
    A: np.ndarray,
    b: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    guess: np.ndarray,
    total: float | None = None,
) -> np.ndarray | None:
    """Block principal pivoting on lower <= x <= upper, and sum(x) = total if that is given.

    It starts from the bounds that the guess touches, and returns only a point that is optimal.
    """
    from scipy.linalg.lapack import dposv

    at_lower, at_upper = guess <= lower, (guess >= upper) & (guess > lower)
    sides = np.ones((2, len(b)))
    noise_of_A, noise_of_b = 1e-13 * np.abs(A), 1e-13 * np.abs(b)
    fewest, patience = len(b) + 1, 0
    for _ in range(30 + 5 * len(b)):
        (free,) = (~(at_lower | at_upper)).nonzero()
        x = np.where(at_upper, upper, lower * at_lower)
        multiplier = 0.0
        if free.size:
            sides[0] = A @ x + b
            _, solved, failed = dposv(A.take(free, 0).take(free, 1), sides.take(free, 1).T)
            if failed:
                return None
            if total is not None:
                sums = solved.sum(axis=0)
                multiplier = (x.sum() - total - sums[0]) / sums[1]
            x[free] = solved @ (-1.0, -multiplier)
        slope, slack = A @ x + b + multiplier, noise_of_A @ np.abs(x) + noise_of_b
        below, above = x < lower, x > upper
        wrong = below | above | (at_lower & (slope < -slack)) | (at_upper & (slope > slack))
        if not (errors := int(np.count_nonzero(wrong))):
            return x if total is None or abs(x.sum() - total) <= 1e-11 else None
        fewest, patience = (errors, 5) if errors < fewest else (fewest, patience - 1)
        if patience < 0:
            wrong[: wrong.nonzero()[0][-1]] = False  # Murty's rule, which cannot cycle.
        at_lower ^= wrong & (below | at_lower)
        at_upper ^= wrong & (above | at_upper)
    return None


def nearest_in_hull(vertices: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The projection of y and the vertices of its face, by nonnegative least squares on a growing set."""
    from scipy.optimize import nnls

    offsets = vertices - y
    distances = np.einsum("ij,ij->i", offsets, offsets)
    working, weights = distances.argmin(keepdims=True), np.ones(1)
    if distances[working[0]] == 0:
        return y.copy(), vertices[working]
    nearest, farthest = distances[working[0]], distances.max()
    if nearest > 0.99 * farthest and nearest > 1e7 * np.square(np.ptp(vertices, axis=0)).sum() > 0:
        return None  # From so far away, the vertices of a face look alike.
    offsets /= math.sqrt(farthest)
    target = np.append(np.zeros(len(y)), 1.0)
    while True:
        gap = weights @ offsets[working]
        # At the projection, no vertex lies on y's side of the supporting hyperplane.
        excess = gap @ gap - offsets @ gap
        if excess[working].max() > 1e-12:
            return None
        excess[working] = 0
        violated = np.flatnonzero(excess > 4 * _ROUNDING * math.sqrt(gap @ gap))
        if not violated.size or gap @ gap <= _ROUNDING**2:
            return weights @ vertices[working], vertices[working[weights > 0]]
        if len(vertices) <= _FEW_VERTICES and len(working) == 1:
            working = np.arange(len(vertices))
        else:
            working = np.append(working, violated[np.argsort(-excess[violated])[: 8 + 2 * len(working)]])
        system = np.vstack([offsets[working].T, np.ones(len(working))])
        try:
            weights, _ = nnls(system, target, maxiter=30 * len(working))
        except RuntimeError:
            return None
        weights /= weights.sum()
