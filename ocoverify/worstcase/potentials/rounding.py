"""From a floating-point solution of a program to an exact one."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import sympy
from flint import fmpq
from scipy.linalg import qr

from ...limits import tick
from .program import Column, Key, Point, Program, added

_INSIDE, _OUTSIDE = 1e-7, -1e-5  # depths that show that a program has an interior, or no solution
_MINOR = 0.005  # a proof is first tried without the weights below this
_MAX_FACES = 6


class Exact(NamedTuple):
    values: dict[Key, fmpq]
    squares: dict[Key, list[tuple[fmpq, Column]]]  # each matrix, as weighted squares in its first vectors


def simple(value: float, tolerance: float, largest: int = 1000) -> fmpq | None:
    """A fraction with a small denominator that is this near."""
    for limit in (1, 2, 4, 12, 100, 1000, 10_000):
        near = Fraction(value).limit_denominator(limit)
        if limit <= largest and abs(near - value) <= tolerance:
            return fmpq(near.numerator, near.denominator)
    return None


def rounded_up(value: Any, digits: int) -> sympy.Rational:
    scale = sympy.Integer(10) ** (digits - 1 - math.floor(math.log10(value)))
    return sympy.ceiling(sympy.Rational(value) * scale) / scale


def interior(program: Program | None) -> Program | None:
    """The face of the cones that holds the solutions, so that rounding inside it is safe."""
    for _ in range(_MAX_FACES):
        program = program and program.pruned()
        point = None if program is None else program.deepest(signed_too=True)
        if program is None or point is None or point[None] < _OUTSIDE:
            return None
        if point[None] > _INSIDE:
            break
        small = max(1e-6, 100 * abs(point[None]))
        grams = {}
        for key, gram in program.grams.items():
            spanning = _range(np.array(gram.matrix(key, point), float), small) if gram.vectors else None
            grams[key] = gram if spanning is None else gram.within(spanning)
        zeros = {key: fmpq(0) for key in program.signed if point[key] < small}
        if not zeros and all(grams[key] is gram for key, gram in program.grams.items()):
            break
        program = replace(program.fixed(zeros), grams=grams)
    return program


def _range(matrix: np.ndarray, small: float) -> list[Column] | None:
    """Rational vectors that span the matrix's range, unless that is everything or is not rational."""
    values, vectors = np.linalg.eigh(matrix)
    null = vectors[:, values < small].T
    if not len(null):
        return None
    order = qr(null, pivoting=True)[2]
    pivots, others = order[: len(null)], sorted(order[len(null) :])
    reduced = np.linalg.solve(null[:, pivots], null)
    spanning = []
    for j in others:
        entries = [_recognised(-entry) for entry in reduced[:, j]]
        if any(entry is None for entry in entries):
            return None
        spanning.append({int(j): fmpq(1)} | {int(i): c for i, c in zip(pivots, entries, strict=True) if c})
    return spanning


def _recognised(value: float) -> fmpq | None:
    tries = (simple(value, *limits) for limits in ((1e-7, 1000), (1e-5, 100), (3e-3, 12), (3e-4, 100)))
    return next((near for near in tries if near is not None), None)


def exact_solution(program: Program) -> Exact | None:
    """Of a program with an interior. It prefers few inequalities and short numbers."""
    deep = program.deepest(signed_too=False)
    if deep is None or deep[None] <= 0:
        return None
    lean = program.cheapest(dict.fromkeys(program.signed, 1.0), deep[None] / 4, small=1.0)
    if lean is not None and (
        minor := [key for key in (*program.signed, *program.free) if abs(lean[key]) < _MINOR]
    ):
        smaller = program.fixed(dict.fromkeys(minor, fmpq(0)))
        centre = smaller.deepest(signed_too=False)
        if centre is not None and centre[None] > _INSIDE and (solution := _rounded(smaller, centre, 1e-8)):
            return solution
    return (lean and _rounded(program, lean, deep[None] / 1000)) or _rounded(program, deep, 1e-10)


def _rounded(program: Program, point: Point, negligible: float) -> Exact | None:
    scalars = {**program.free, **program.signed}
    zeros = {key: fmpq(0) for key in scalars if abs(point[key]) < min(negligible, 1e-6)}
    program = program.fixed(zeros)
    cautious = {key: min(1.0, abs(point[key])) / 2 for key in scalars}
    if (pivots := _eliminated(program, cautious)) is None:
        return None
    for digits in (2, 3, 4, 6, 8, 11):
        tick()
        values: dict[Key, fmpq] = {None: fmpq(1)}
        for key in program.columns:
            near = simple(point[key], 10.0**-digits / 2, 12)
            values[key] = fmpq(round(point[key] * 10**digits), 10**digits) if near is None else near
        for key, row in reversed(pivots):
            values[key] = -sum((c * values[other] for other, c in row.items()), fmpq(0))
        if all(values[key] >= 0 for key in program.signed):
            squares = {
                key: _squares(gram.matrix(key, values), gram.vectors) for key, gram in program.grams.items()
            }
            if None not in squares.values():
                return Exact({k: values[k] for k in scalars if values.get(k)}, squares)  # type: ignore[arg-type]
    return None


def _eliminated(program: Program, room: dict[Key, float]) -> list[tuple[Key, dict[Key, fmpq]]] | None:
    """Pairs (unknown, row) with unknown + row = 0, each row in terms of later unknowns and of None = 1."""
    rows: dict[int, dict[Key, fmpq]] = {}
    for key, column in [*program.columns.items(), (None, program.offset)]:
        for row, c in column.items():
            rows.setdefault(row, {})[key] = c
    uses = Counter(key for row in rows.values() for key in row)
    pending, pivots = sorted(rows.values(), key=len, reverse=True), []
    while pending:
        tick()
        if not (row := pending.pop()):  # type: ignore[assignment]
            continue
        if not (
            choices := {k: abs(float(c)) * room.get(k, 1) / uses[k] for k, c in row.items() if k is not None}
        ):
            return None
        key = max(choices, key=choices.__getitem__)
        rest = added([(1 / row.pop(key), row)])
        pivots.append((key, rest))
        for i, other in enumerate(pending):
            if key in other:
                pending[i] = added([(-other.pop(key), rest), (1, other)])
    return pivots


def _squares(matrix: list[list[fmpq]], vectors: list[Column]) -> list[tuple[fmpq, Column]] | None:
    """The LDL decomposition, or None if the matrix is not positive semidefinite."""
    squares, left = list[tuple[fmpq, Column]](), list(range(len(matrix)))
    while left:
        k = max(left, key=lambda i: matrix[i][i])
        if (pivot := matrix[k][k]) <= 0:
            return None if any(matrix[i][j] for i in left for j in left) else squares
        line = {i: matrix[k][i] / pivot for i in left if matrix[k][i]}
        squares.append((pivot, added((c, vectors[i]) for i, c in line.items())))
        left.remove(k)
        for i, a in line.items():
            for j, b in line.items():
                matrix[i][j] -= pivot * a * b
    return squares
