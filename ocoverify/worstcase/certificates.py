"""From a solver's numbers to the proof and the instance that the kernel checks."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ..kernel.regret.model import Name
from .program import Program

_REPAIRS = (0.0, *(10.0 ** np.arange(-9, 3, 0.5)))


def make_proof(program: Program, names: list[Name], weights: np.ndarray) -> dict[str, Any] | None:
    """Raise the weights of the norm bounds until the dual matrix is definite, then write it as squares."""
    rows, objective = program.rows(names), program.objective
    bounds = set(program.norm_bounds())
    is_bound = np.array([name in bounds for name in names])
    weights = np.maximum(np.nan_to_num(weights, posinf=0, neginf=0), 0)
    for repair in _REPAIRS:
        raised = weights + repair * is_bound
        matrix = -objective.matrix(np.ones(1)) - rows.matrix(raised)
        # What the squares leave on the diagonal must dominate their rounding errors.
        spare = 1e-14 * (np.diff(matrix.indptr) + 10) * (1 + abs(matrix.diagonal()))
        factor = _cholesky(matrix - sparse.diags_array(spare))
        if factor is not None:
            break
    else:
        return None
    unit = objective.scale[0]
    factor = (factor * (np.sqrt(unit) / _units(program))).tocsr()
    vectors = [list(name) for name in program.vectors]
    if factor.nnz > len(vectors) ** 2 / 20:
        squares = [{"vectors": vectors, "rows": factor.toarray().tolist()}]
    else:
        parts = zip(
            *(np.split(part, factor.indptr[1:-1]) for part in (factor.indices, factor.data)), strict=True
        )
        squares = [
            {"vectors": [vectors[i] for i in columns], "rows": [row.tolist()]} for columns, row in parts
        ]
    weighted = zip(names, (raised * unit / rows.scale).tolist(), strict=True)
    return {
        "free": sorted(program.shape.free),
        "weights": [[list(name), weight] for name, weight in weighted if weight > 0],
        "squares": squares,
    }


def _cholesky(matrix: Any) -> Any:
    """A sparse upper triangular R with R'R = matrix, or None if the matrix is not positive definite."""
    try:
        lu = splu(matrix.tocsc(), "NATURAL", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:
        return None
    pivots = lu.U.diagonal()
    if not ((pivots > 0).all() and np.isfinite(pivots).all() and np.array_equal(lu.perm_r, lu.perm_c)):
        return None
    return (sparse.diags_array(pivots**-0.5) @ sparse.csr_array(lu.U)).tocsr()[:, lu.perm_c]


def _units(program: Program) -> np.ndarray:
    return np.array([program.units[name[0]] for name in program.vectors])


def make_instance(program: Program, Z: np.ndarray, s: np.ndarray, free: Any = ()) -> dict[str, Any]:
    """The unknowns' coordinates. The minimisers in `free` are left for the kernel to compute."""
    free = program.shape.free | set(free)
    coordinates = zip(program.vectors, (Z * _units(program)[:, None]).tolist(), strict=True)
    return {
        "simple": program.shape.simple,
        "free": sorted(free),
        "switches": list(program.model.switches),
        "vectors": [
            [list(name), row] for name, row in coordinates if name[0] != "point" or name[1] not in free
        ],
        "gaps": [[list(name), float(s[i]) * program.units["gap"]] for name, i in program.scalars.items()],
    }
