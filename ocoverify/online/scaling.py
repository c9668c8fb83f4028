"""Units in which a conic program's numbers are near 1.

Clarabel's tolerances are partly absolute. Its own scaling ignores the right-hand side and stops at a factor
of 10^4, so it calls almost any point of a tiny set optimal, and a huge set empty.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

_STEP = 6  # Units are powers of 2^6: exact, and the same from one round to the next.
_NO_UNITS = np.zeros(0)


def rounded(sizes: np.ndarray) -> np.ndarray:
    """The nearest units, and 1 for an infinite size."""
    return 2.0 ** (_STEP * np.round(np.log2(np.where(sizes < np.inf, sizes, 1.0)) / _STEP))


def largest_unit(A: Any, b: np.ndarray) -> float:
    """The unit of z that the largest constant of b - Az suggests."""
    entries = sparse.coo_array(A)
    steepest = np.zeros(len(b))
    np.maximum.at(steepest, entries.row, np.abs(entries.data))
    largest = (np.abs(b) / np.where(steepest > 0, steepest, 1)).max(initial=0.0)
    return float(rounded(np.array(largest or 1.0)))


def balanced(
    A: Any, b: np.ndarray, groups: np.ndarray, known: np.ndarray = _NO_UNITS
) -> tuple[Any, np.ndarray, np.ndarray]:
    """b - Az with its rows rescaled and z in new units, and those units, of which the first are `known`.

    Rows of one group share a factor. The logarithms of the entries are brought near 0 by least squares.
    """
    n, entries = A.shape[1], sparse.hstack([A, sparse.coo_array(b[:, None])], format="coo")
    entries.eliminate_zeros()
    exponents = np.concatenate([np.log2(known), np.zeros(n + 1 - len(known))])
    logs = np.log2(np.abs(entries.data)) + exponents[entries.col]
    if np.abs(logs).max(initial=0.0) <= _STEP:
        if (known == 1).all():
            return A, b, np.ones(n)
        factors = np.zeros(len(b))
    else:
        is_free = (entries.col >= len(known)) & (entries.col < n)
        each = np.arange(len(logs))
        places = np.append(each, each[is_free]), np.append(n + groups[entries.row], entries.col[is_free])
        system = sparse.csr_array((np.ones(len(places[0])), places), shape=(len(logs), n + groups[-1] + 1))
        solution = np.zeros(system.shape[1])
        weights = np.ones(len(logs))
        for _ in range(3):  # An entry that stays far below the rest is noise, and loses its say.
            solution = lsqr(sparse.diags_array(weights) @ system, -weights * logs, x0=solution, atol=1e-4)[0]
            weights = np.maximum(1, -(system @ solution + logs) / _STEP) ** -2
            if weights.min() == 1:
                break
        exponents[:n] += solution[:n]
        factors = solution[n + groups]
    rows, units = rounded(2.0**factors), rounded(2.0 ** exponents[:n])
    scaled = sparse.csc_array(sparse.diags_array(rows) @ A @ sparse.diags_array(units))
    scaled.sort_indices()
    return scaled, rows * b, units
