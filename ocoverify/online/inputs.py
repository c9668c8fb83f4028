"""Turning what users pass into checked floats and arrays."""

import math
import operator
from typing import Any

import numpy as np

from ..errors import InputError, LimitError

# A float array, or whatever stands in for one: a batch of them, or a traced vector.
Array = Any
LARGEST_DIMENSION = 10_000_000
LARGEST_MATRIX = 5_000  # rows of a dense square one


def floats(value: Any, name: str) -> np.ndarray:
    """The value as a float array, without a copy where it is one already."""
    if type(value) is np.ndarray and value.dtype == float:
        return value
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c":
            raise TypeError("it holds complex numbers")
        return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be real numbers in rows of one length: {error}") from None


def finite(value: Any, name: str) -> np.ndarray:
    """A private copy of the value, with neither NaN nor infinity."""
    array = floats(value, name).copy()
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, but holds NaN or infinity")
    return array


def vector(value: Any, name: str, dimension: int | None = None) -> np.ndarray:
    """A finite vector. A bare number is a vector of dimension 1."""
    array = np.atleast_1d(finite(value, name))
    if array.ndim != 1 or array.size == 0 or dimension not in (None, array.size):
        raise InputError(f"{name} must have shape ({dimension or 'd'},), not {array.shape}")
    return array


def number(value: Any, name: str) -> float:
    try:
        result = float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a real number, not {value!r}") from None
    if not math.isfinite(result):
        raise InputError(f"{name} must be finite, not {value}")
    return result


def positive(value: Any, name: str) -> float:
    if (result := number(value, name)) <= 0:
        raise InputError(f"{name} must be positive, not {value}")
    return result


def seconds(timeout: Any) -> float:
    """Return a user's timeout, which is infinite if there is none."""
    return math.inf if timeout is None else positive(timeout, "timeout")


def nonnegative(value: Any, name: str) -> float:
    if (result := number(value, name)) < 0:
        raise InputError(f"{name} must not be negative, but is {value}")
    return result


def count(value: Any, name: str) -> int:
    try:
        result = operator.index(value)
    except TypeError:
        result = 0
    if result < 1:
        raise InputError(f"{name} must be a positive integer, not {value!r}")
    return result


def dimension(value: Any) -> int:
    if (d := count(value, "the dimension")) > LARGEST_DIMENSION:
        raise LimitError(f"the dimension may be at most {LARGEST_DIMENSION:,}, not {d:,}")
    return d


def seed(value: Any) -> int:
    if not isinstance(value, int | np.integer) or value < 0:
        raise InputError(f"the seed must be a nonnegative integer, not {value!r}")
    return int(value)


def generator(seed: Any) -> "np.random.Generator":
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"the seed must be a nonnegative integer, not {seed!r}") from None


def identity(d: int, owner: str) -> np.ndarray:
    """The start of a d by d matrix, in the order that BLAS updates without a copy."""
    if d > LARGEST_MATRIX:
        raise LimitError(f"{owner} needs a dense matrix, so the dimension may be at most {LARGEST_MATRIX:,}")
    return np.eye(d, order="F")


def curvature(value: Any, name: str, dimension: int | None = None) -> Array:
    """A nonnegative number, or a positive semidefinite matrix (which may be given by its diagonal)."""
    array = finite(value, name)
    if array.ndim == 0:
        return nonnegative(array, name)
    matrix = np.diag(array) if array.ndim == 1 else array
    size = dimension or len(matrix)
    if matrix.shape != (size, size):
        raise InputError(f"{name} must be a number or have shape ({size}, {size}), not {array.shape}")
    rounding = 1e-10 * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > rounding or np.linalg.eigvalsh(matrix)[0] < -rounding:
        raise InputError(f"{name} must be symmetric and positive semidefinite")
    return matrix
