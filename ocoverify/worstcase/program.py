"""The kernel's inequalities in floats: which ones a program may use, and their matrices.

The variables are the Gram matrix X of the unknown vectors and the nonnegative scalars s, in units of G and D.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy import sparse

from ..kernel.regret.model import Form, Model, Name, Shape, Sparse
from ..kernel.regret.one_loss import model_class
from ..kernel.regret.problem import Problem
from ..kernel.regret.trace import Trace
from ..limits import tick
from .rows import Rows
from .units import units_of

_MOST_LISTED_PAIRS = 25_000


class Program:
    """Maximise the objective over the `listed` inequalities and the pairs that `violated` screens.

    With `by_values`, minimisers are compared by function values, which needs no subgradients at them.
    A program for an instance divides the comparator's path into moves of about the given `lengths`,
    puts each key of `merged` at the point that is its value, and keeps slopes within `cap` units.
    `adapt` may change the model, given the units, before anything is read from it.
    """

    def __init__(
        self,
        problem: Problem,
        trace: Trace,
        shape: Shape,
        by_values: bool = False,
        lengths: Sequence[float] = (),
        merged: dict[int, int] | None = None,
        cap: float | None = None,
        adapt: Callable[[Model, dict[str, float]], None] | None = None,
    ) -> None:
        self.problem, self.shape, self.by_values, self.lengths = problem, shape, by_values, lengths
        self.merged, self.cap, self.units = merged or {}, cap, units_of(problem, trace)
        self.model = model = model_class(problem)(problem, trace, shape, float, self.unknown, Sparse())
        if adapt is not None:
            adapt(model, self.units)
        self.members = list(model.members)
        self.held = [k for k in model.minimisers if k not in shape.free]
        self._forms: dict[Name, Form] = {}
        self._is_screened = not any(self.form(self._optimality(k, -1)).scalars for k in self.held)
        first = list(dict.fromkeys(self._first_names()))
        self.listed = self._without_useless(list(dict.fromkeys([*first, *self._other_names()])))
        useful = set(self.listed)
        forms = [model.objective(), *map(self.form, self.listed)]
        vectors = {name for form in forms for _, a, b in form.products for name in (*a, *b)}
        self.vectors = {name: i for i, name in enumerate(sorted(vectors, key=_chain_order))}
        self.scalars = {
            n: i for i, n in enumerate(dict.fromkeys(n for form in forms for _, n in form.scalars))
        }
        self.objective = self._rows(forms[:1], np.array([self.units["gap"]]))
        self.seeds = self.bounding([name for name in first if name in useful])

    @property
    def is_unbounded(self) -> bool:
        """Whether the objective rises with a scalar that no inequality holds down."""
        gains = {name for name, c in _collected(self.model.objective()).items() if c > 0}
        return bool(gains) and not gains <= self._costly(self.listed)

    def unknown(self, name: Name) -> Sparse:
        if name[0] == "point" and name[1] in self.merged:
            return self.unknown(("point", self.merged[name[1]]))
        if name == ("point", self.problem.origin):
            return Sparse()
        return Sparse({name: self.units[name[0]]})

    def form(self, name: Name) -> Form:
        if name not in self._forms:
            tick()
            self._forms[name] = self._new_form(name)
        return self._forms[name]

    def _new_form(self, name: Name) -> Form:
        if name[0] == "cap" and self.cap is not None:
            slope = self.model.slope(*name[1:])
            return Form((self.cap * self.units["slope"]) ** 2, [(-1, slope, slope)], [])
        return self._path_budget() if name == ("moves",) else self.model.inequality(name)

    def _path_budget(self) -> Form:
        """By Cauchy-Schwarz it implies the budget, with equality for moves in proportion to `lengths`."""
        at, later, total = self.model.at, self.model.comparators[1:], sum(self.lengths)
        moves = zip((at[u] - at[u + 1] for u in later), self.lengths, strict=True)
        squares = [(-total / length, move, move) for move, length in moves]
        assert self.problem.path_length is not None
        return Form(float(self.problem.path_length) ** 2, squares, [])

    def _optimality(self, k: int, z: int) -> Name:
        by_values = self.by_values and self.model.minimisers[k].losses
        return ("minimal" if by_values else "optimal", k, z)

    def norm_bounds(self) -> Iterator[Name]:
        """Inequalities that together bound every unknown vector, where the problem has such."""
        model = self.model
        if self.problem.start_norm is not None:
            yield ("start",)
        yield from (("distance", u, 0) for u in model.comparators)
        if self.problem.constrained:
            yield from (("distance", -1, k) for k in model.minimisers)
        for t in model.played:
            yield from (name for name in model.gradient_conditions(t) if self._has_slope(t, name[2]))
            yield from (("cap", t, p) for p in model.sloped(t) if self.cap is not None)

    def _unbiased(self) -> Iterator[Name]:
        """What is known of the noise, which only one loss has."""
        return iter(())

    def _has_slope(self, t: int, p: int) -> bool:
        return not self.by_values or p == self.model.played[t] or (t, p) in self.model.asked

    def _first_names(self) -> Iterator[Name]:
        """What short proofs use: each point against the comparator and its neighbours."""
        model = self.model
        yield from self.norm_bounds()
        yield from (name for name in model.objective_conditions() if any(self.form(name)[1:]))
        yield from self._unbiased()
        points = [0, *model.minimisers]
        reach = -(-len(model.minimisers) // len(model.trace.plays))
        rounds = np.searchsorted(np.maximum.accumulate(model.trace.plays), points)
        for i, k in enumerate(points):
            if i and k not in self.shape.free:
                t = min(max(int(rounds[i]), model.rounds[0]), model.rounds[-1])
                near = [*points[max(0, i - reach) : i + reach + 1], model.comparator[t]]
                yield from (self._optimality(k, z) for z in near if z != k)
            if i and self.problem.constrained:
                yield ("distance", points[i - 1], k)
        if len(model.comparators) > 1:
            yield ("moves",) if self.shape.instance else ("budget",)
        yield from (name for name in self._convexity() if self._is_near(*name[1:]))

    def _is_near(self, t: int, p: int, q: int) -> bool:
        return min(p, q) < 0 or self.model.played[t] in (p, q)

    def _convexity(self) -> Iterator[Name]:
        model, is_smooth = self.model, self.problem.smoothness is not None
        for t, x in model.played.items():
            if not any(self._has_slope(t, p) for p in model.sloped(t) if p != x):
                continue  # the tangent at x only says gap >= 0, as every scalar is
            for name in model.convexity_conditions(t):
                p, q = name[2:]
                if self._has_slope(t, p) and (self._has_slope(t, q) if is_smooth else p != x):
                    yield name

    def _other_names(self) -> Iterator[Name]:
        model, problem = self.model, self.problem
        yield from self._convexity()
        if not self._is_screened and len(self.held) * len(self.members) <= _MOST_LISTED_PAIRS:
            yield from (self._optimality(k, z) for k, z in product(self.held, self.members) if k != z)
        if self.shape.instance:
            return
        if problem.divergence is not None:
            centres = {step.centre for step in model.minimisers.values() if step.bregman} & set(self.members)
            pairs = product(self.members, sorted(centres))
            yield from (("divergence", p, q) for p, q in pairs if p != q and model.is_bounded_pair(p, q))
        if len(model.comparators) > 1:
            yield from (("path", p, q) for p, q in combinations(model.comparators, 2))
            yield from self._moves()

    def _moves(self) -> Iterator[Name]:
        model = self.model
        gradients = [("gradient", t, x) for t, x in model.played.items()]
        for u in model.comparators[1:]:
            pairs = [
                (v, z) for v in (u, u + 1) for z in self.members if v != z and model.is_bounded_pair(v, z)
            ]
            bounded = [("path", u, u + 1), *gradients, *(("distance", *pair) for pair in pairs)]
            yield from (("move", u, sign, *name) for name in bounded for sign in (1, -1))

    def _costly(self, names: Iterable[Name]) -> set[Name]:
        """The scalars that cannot grow for free."""
        forms = [self.model.objective(), *map(self.form, names)]
        return {scalar for form in forms for scalar, c in _collected(form).items() if c < 0}

    def _without_useless(self, names: list[Name]) -> list[Name]:
        """An inequality that a free scalar can always meet has weight 0 in every proof."""
        while not self.shape.instance:
            costly = self._costly(names)
            kept = [name for name in names if costly.issuperset(_collected(self.form(name)))]
            if len(kept) == len(names):
                break
            names = kept
        return names

    def bounding(self, names: list[Name]) -> list[Name]:
        """The names, and enough others that no scalar can grow for free."""
        free = set(self.scalars) - self._costly(names) if self.scalars else set()
        extra = []
        for name in self.listed if free else []:
            if caught := {scalar for scalar, c in _collected(self.form(name)).items() if c < 0} & free:
                extra.append(name)
                free -= caught
        return names + extra

    def _matrix(self, combinations: list[dict[Name, float]], index: dict[Name, int]) -> sparse.csr_array:
        columns = [index[name] for combination in combinations for name in combination]
        entries = [c for combination in combinations for c in combination.values()]
        starts = np.cumsum([0, *map(len, combinations)])
        data = (np.array(entries, float), np.array(columns, int), starts)
        return sparse.csr_array(data, shape=(len(combinations), len(index)))

    def combinations(self, vectors: list[Any]) -> sparse.csr_array:
        return self._matrix(vectors, self.vectors)

    def rows(self, names: list[Name]) -> Rows:
        return self._rows([self.form(name) for name in names])

    def _rows(self, forms: list[Form], scale: np.ndarray | None = None) -> Rows:
        owned = [form.products or [(0, {}, {})] for form in forms]  # the Schur complement wants one at least
        products = [product for own in owned for product in own]
        left, right = (self.combinations([product[side] for product in products]) for side in (1, 2))
        starts = np.cumsum([0, *map(len, owned)])
        data = (np.array([product[0] for product in products], float), np.arange(len(products)), starts)
        owner = sparse.csr_array(data, shape=(len(forms), len(products)))
        in_units = [{n: c * self.units[n[0]] for n, c in _collected(form).items()} for form in forms]
        scalars = self._matrix(in_units, self.scalars)
        constant = np.array([form.constant for form in forms], float)
        if scale is None:
            size = abs(owner) @ (row_norms(left) * row_norms(right)) + row_norms(scalars)
            scale = np.where(constant > 0, constant, np.where(size > 0, size, 1))
        owner.data /= np.repeat(scale, np.diff(starts))
        return Rows(
            constant / scale, left, right, owner, (sparse.diags_array(1 / scale) @ scalars).tocsr(), scale
        )

    @cached_property
    def _listed_rows(self) -> Rows:
        return self.rows(self.listed)

    @cached_property
    def _points(self) -> sparse.csr_array:
        return self.combinations([self.model.at[p] for p in self.members]) / self.units["point"]

    @cached_property
    def normals(self) -> sparse.csr_array:
        """The gradient at each held minimiser of what it minimises, with coefficients of norm 1."""
        by_slopes = {k: self._optimality(k, -1)[0] == "optimal" for k in self.held}
        normals = self.combinations([self.model.normal(k, by_slopes[k]) for k in self.held])
        return (sparse.diags_array(1 / np.maximum(row_norms(normals), 1e-300)) @ normals).tocsr()

    def violated(self, Z: np.ndarray, s: np.ndarray, below: float, each: int, skip: Any = ()) -> list[Name]:
        """Inequalities whose value at X = Z Z' is under `below`: worst first, at most `each` a point.

        The optimality of the minimisers in `skip` is not looked at.
        """
        values = self._listed_rows.values(Z, s)
        found = [(values[i], self.listed[i]) for i in np.flatnonzero(values < below)]
        points = self._points @ Z
        if self.problem.constrained:
            squares = np.einsum("ij,ij->i", points, points)
            room = (
                (self.model.D / self.units["point"]) ** 2 + 2 * points @ points.T - squares - squares[:, None]
            )
            for value, i, j in _lowest(room, below, each):
                found.append((value, ("distance", self.members[min(i, j)], self.members[max(i, j)])))
        looked_at = [i for i, k in enumerate(self.held) if k not in skip]
        if self._is_screened and looked_at:
            position = {p: j for j, p in enumerate(self.members)}
            own = (np.arange(len(looked_at)), [position[self.held[i]] for i in looked_at])
            room = (self.normals @ Z)[looked_at] @ points.T
            room -= room[own][:, None]
            room[own] = np.inf
            for value, i, j in _lowest(room, below, each):
                found.append((value, self._optimality(self.held[looked_at[i]], self.members[j])))
        found.sort(key=lambda pair: pair[0])
        return list(
            dict.fromkeys(name for _, name in found if not (name[0] == "optimal" and name[1] in skip))
        )


def _lowest(room: np.ndarray, below: float, each: int) -> Iterator[tuple[float, int, int]]:
    for i in np.flatnonzero(room.min(axis=1) < below):
        for j in np.argsort(room[i])[:each]:
            if room[i, j] < below:
                yield room[i, j], int(i), int(j)


def _collected(form: Form) -> dict[Name, float]:
    total: dict[Name, float] = defaultdict(float)
    for c, name in form.scalars:
        total[name] += c
    return {name: c for name, c in total.items() if c}


def _chain_order(name: Name) -> tuple[bool, int, int]:
    """As the learner meets them, and comparators last: eliminating in this order keeps a chain sparse."""
    return name[-1] < 0, abs(name[-1]), name[1] if name[0] == "slope" else 0


def row_norms(matrix: sparse.csr_array) -> np.ndarray:
    return np.sqrt(matrix.power(2).sum(axis=1))
