"""Semidefinite programs with exact data, solved in floats."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from scipy import sparse

from ...limits import tick
from ...solvers import answer_of, clarabel_solution, seconds_allowed

Column = dict[int, fmpq]
Key = Hashable  # of an unknown; a matrix's entry is (its key, row, column)
Point = dict[Key, Any]
# Rounding wants many digits. But with no interior, Clarabel can go past a good point and end on a bad one.
_ATTEMPTS = (
    {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10},
    {"static_regularization_constant": 1e-7},
)


def added(parts: Iterable[tuple[Any, Mapping[Any, fmpq]]]) -> dict[Any, fmpq]:
    total: dict[Any, fmpq] = {}
    for factor, column in parts:
        for row, c in column.items():
            total[row] = total[row] + factor * c if row in total else factor * c
    return {row: c for row, c in total.items() if c}


def triangle(size: int) -> Iterator[tuple[int, int]]:
    """In Clarabel's order: the upper triangle by columns. It takes the off-diagonal times sqrt(2)."""
    return ((i, j) for j in range(size) for i in range(j + 1))


@dataclass(frozen=True)
class Gram:
    """A positive semidefinite form in `vectors`, which are combinations of those that it began with."""

    vectors: list[Column]
    products: dict[tuple[int, int], Column]  # of two vectors, for i <= j

    def within(self, spanning: list[Column]) -> Gram:
        def product(a: Column, b: Column) -> Column:
            return added(
                (x * y, self.products[min(i, j), max(i, j)]) for i, x in a.items() for j, y in b.items()
            )

        vectors = [added((c, self.vectors[i]) for i, c in v.items()) for v in spanning]
        return Gram(vectors, {(i, j): product(spanning[i], spanning[j]) for i, j in triangle(len(spanning))})

    def matrix(self, key: Key, point: Point) -> list[list[Any]]:
        size = range(len(self.vectors))
        return [[point[key, min(i, j), max(i, j)] for j in size] for i in size]


@dataclass(frozen=True)
class Program:
    """offset + the sum of each unknown times its column = 0."""

    offset: Column
    free: dict[Key, Column]
    signed: dict[Key, Column]  # these unknowns are not negative
    grams: dict[Key, Gram]

    @cached_property
    def columns(self) -> dict[Key, Column]:
        entries: dict[Key, Column] = {
            (key, i, j): gram.products[i, j] if i == j else added([(2, gram.products[i, j])])
            for key, gram in self.grams.items()
            for i, j in triangle(len(gram.vectors))
        }
        return {**self.free, **self.signed, **entries}

    def fixed(self, values: Mapping[Key, fmpq]) -> Program:
        offset = added([(1, self.offset), *((c, self.columns[key]) for key, c in values.items() if c)])
        free, signed = (
            {k: c for k, c in part.items() if k not in values} for part in (self.free, self.signed)
        )
        return replace(self, offset=offset, free=free, signed=signed)

    @cached_property
    def equations(self) -> tuple[Any, np.ndarray]:
        """The matrix and the offset in floats, each row scaled to a largest entry of 1."""
        places: dict[int, int] = {}
        rows, columns, values = list[int](), list[int](), list[float]()
        for j, column in enumerate([*self.columns.values(), self.offset]):
            rows += [places.setdefault(row, len(places)) for row in column]
            columns += [j] * len(column)
            values += map(float, column.values())
        largest = np.zeros(len(places))
        np.maximum.at(largest, rows, np.abs(values))
        shape = len(places), len(self.columns) + 1
        matrix = sparse.csc_matrix((np.array(values) / largest[rows], (rows, columns)), shape=shape)
        return matrix[:, :-1], matrix[:, -1].toarray().ravel()

    def pruned(self) -> Program | None:
        """Without the unknowns and vectors that signs alone force to 0. None if they rule out a solution."""
        from scipy.optimize import linprog

        tick()
        diagonal = [(key, i, i) for key, gram in self.grams.items() for i in range(len(gram.vectors))]
        places = {key: j for j, key in enumerate(self.columns)}
        signed = [*(places[key] for key in (*self.signed, *diagonal)), len(places)]
        matrix, offset = self.equations
        cone = sparse.hstack([matrix, offset[:, None]], format="csc")
        # Each signed unknown is a part in [0, 1] plus a rest. In a cone, parts reach 1 or must be 0.
        bounds = np.tile([-np.inf, np.inf], (cone.shape[1] + len(signed), 1))
        bounds[signed, 0], bounds[cone.shape[1] :] = 0, (0, 1)
        cost = np.r_[np.zeros(cone.shape[1]), -np.ones(len(signed))]
        both = sparse.hstack([cone, cone[:, signed]])
        options = {"A_eq": both, "b_eq": np.zeros(both.shape[0]), "bounds": bounds}
        result = answer_of(lambda: linprog(cost, **options, options={"time_limit": seconds_allowed()}))
        if result is None or not result.success:  # a point short of the optimum would prune too much
            return self
        *parts, scale = result.x[cone.shape[1] :]
        if scale < 0.5:
            return None
        zeros = {key for key, part in zip((*self.signed, *diagonal), parts, strict=True) if part < 0.5}
        smaller = self.fixed({key: fmpq(0) for key in self.signed if key in zeros})
        if zeros.isdisjoint(diagonal):
            return smaller
        grams = {
            key: gram.within([{i: fmpq(1)} for i in range(len(gram.vectors)) if (key, i, i) not in zeros])
            for key, gram in self.grams.items()
        }
        return replace(smaller, grams=grams).pruned()

    def cheapest(self, cost: Mapping[Key, float], margin: float = 0, small: float = 0) -> Point | None:
        """A solution whose matrices are at least `margin`. Free unknowns cost `small` times their size."""
        return self._solved(cost, margin, small, None)

    def optimum(self, cost: Mapping[Key, float]) -> Point | None:
        """Where the cheapest solutions run off to infinity, a small cost on every unknown holds them back."""
        for small in (0, 1e-6, 1e-4):
            if point := self.cheapest({**dict.fromkeys(self.signed, small), **cost}, small=small):
                return point
        return None

    def deepest(self, signed_too: bool) -> Point | None:
        """The solution that is furthest inside the cones, by the distance at the key None."""
        return self._solved({None: -1}, 0, 0, signed_too)

    def _solved(
        self, cost: Mapping[Key, float], margin: float, small: float, depth: bool | None
    ) -> Point | None:
        import clarabel

        tick()
        matrix, offset = self.equations
        free, signed, count = len(self.free), len(self.signed), len(self.columns)
        diagonal = np.array([i == j for g in self.grams.values() for i, j in triangle(len(g.vectors))], float)
        scales = np.r_[np.ones(signed), np.where(diagonal, 1, math.sqrt(2))]
        inward = np.r_[np.full(signed, float(bool(depth))), diagonal * (depth is not None)]
        sizes = free * (small > 0)
        part = sparse.eye(sizes, count)
        blocks = [
            [matrix, None, None],
            [part, None, -sparse.eye(sizes)],
            [-part, None, -sparse.eye(sizes)],
            [None, sparse.csc_matrix([[1.0], [-1.0]]), None],
            [
                -sparse.diags(scales, free, shape=(len(scales), count)),
                sparse.csc_matrix(inward[:, None]),
                None,
            ],
        ]
        right = np.r_[-offset, np.zeros(2 * sizes), 0.01, 1, np.zeros(signed), -margin * diagonal]
        cones = [clarabel.ZeroConeT(len(offset)), clarabel.NonnegativeConeT(2 * sizes + 2 + signed)]
        cones += [clarabel.PSDTriangleConeT(len(g.vectors)) for g in self.grams.values() if g.vectors]
        keys = [*self.columns, None]
        linear = np.r_[[cost.get(key, 0.0) for key in keys], np.full(sizes, small)]
        problem = sparse.csc_matrix((len(linear), len(linear))), linear, sparse.bmat(blocks, "csc"), right
        for options in _ATTEMPTS:
            result = clarabel_solution(*problem, cones, max_threads=1, max_iter=60, **options)
            if result is not None and "Infeasible" in str(result.status):
                break
            if result is not None and result.r_prim < 1e-6:
                return dict(zip(keys, result.x, strict=False))
        return None
