"""A learner's recurrence as kernel terms, read from the graph of one generic round."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from ..kernel import ops
from ..kernel.definedness import conjunction, defined
from ..kernel.regret.games import DEFINITION, DRAW, MINIMISER, PROJECTION, PROJECTION_IN, SUBGRADIENT, Call
from ..kernel.terms import (
    EYE,
    FALSE,
    INT,
    MAT,
    ONE,
    REAL,
    TRUE,
    VEC,
    ZERO,
    ZERO_VECTOR,
    Sort,
    Term,
    any_of,
    make,
    substitute,
    var,
    zero_of,
)
from ..limits import tick
from ..tracing import graph, states
from ..tracing.arrays import TracedArray
from ..tracing.numbers import scalar
from ..tracing.rounds import LOSS, GenericRound
from . import operations
from .coordinates import coordinate, is_coordinatewise, vector_of
from .names import RESERVED, F, require_unused, t, term_of

_SORTS = (REAL, VEC, MAT)
_STEMS = {REAL: "a", VEC: "w", MAT: "A"}
_OF_CLAIMS = ("S", "U", "d", "i")


@dataclass(frozen=True)
class Equations:
    """Each term is in the round t. The state is keyed by its sequences, and holds only what plays need."""

    opening: tuple[Call, ...]  # those of `start`, whose answers never change
    first: dict[Term, Term]  # the state in round 1
    calls: tuple[Call, ...]
    following: dict[Term, Term]  # the state in round t + 1
    play: Term  # x[t], which is a part of the state or the answer to a call
    gradient: Term  # g[t], a subgradient at the point played; for a bandit, the vector of losses
    stop: Term = FALSE  # where the learner raises an error, by a test of the round or the constants alone

    def call_of(self, answer: Term) -> Call | None:
        return next((call for call in (*self.opening, *self.calls) if call.answer is answer), None)

    def at(self, values: Mapping[Term, Term]) -> Equations:
        """Return them with these values for some parameters."""
        return self.mapped(lambda term: substitute(term, values))

    def mapped(self, change: Callable[[Term], Term]) -> Equations:
        """Return them with each right side changed, and the same names on the left."""

        def calls(old: tuple[Call, ...]) -> tuple[Call, ...]:
            return tuple(x._replace(args=tuple(map(change, x.args)), guard=change(x.guard)) for x in old)

        return replace(
            self,
            opening=calls(self.opening),
            first={name: change(value) for name, value in self.first.items()},
            calls=calls(self.calls),
            following={name: change(value) for name, value in self.following.items()},
            stop=change(self.stop),
        )

    def terms(self) -> list[Term]:
        calls = (
            term for call in (*self.opening, *self.calls) for term in (call.answer, *call.args, call.guard)
        )
        return [*self.first.values(), *self.following.values(), self.play, self.gradient, *calls]


def equations_of(traced: GenericRound, start: Term, constrained: bool, taken: Iterable[str]) -> Equations:
    """Return the recurrence from the point `start`. It uses no name that is `taken`."""
    return _Reader(traced, start, constrained, taken).equations()


class _Reader:
    def __init__(self, traced: GenericRound, start: Term, constrained: bool, taken: Iterable[str]) -> None:
        self.traced, self.nodes, self.constrained = traced, traced.recorder.nodes, constrained
        formulas = (node.label for node in self.nodes if node.op == graph.FORMULA)
        self.taken = {*taken, *(str(symbol) for formula in formulas for symbol in formula.free_symbols)}
        require_unused(self.taken, {*RESERVED, "x", "g", "i"} - {"t", "T", "dim"})
        self.taken |= {*RESERVED, *_OF_CLAIMS, "x", "g"}
        self.values = {traced.recorder.x1.position: start}
        self.sequences: dict[states.Path, Term] = {}
        self.calls: list[Call] = []
        self.played = next(self.nodes[k].args[0] for k in traced.nodes if self.nodes[k].op == graph.PLAY)
        self.play, self.gradient = var("x", (INT, VEC))(t), var("g", (INT, VEC))(t)

    def equations(self) -> Equations:
        if (point := self.value(self.played)) is not self.play:
            self.calls.append(Call(DEFINITION, self.play, (point,)))
            self.values[self.played] = self.play
        self.point = point
        if not self.traced.is_bandit:
            self.calls.append(Call(SUBGRADIENT, self.gradient, (self.play,)))
        first, following = {}, {}
        while pending := [path for path, name in self.sequences.items() if name not in first]:
            for path in pending:
                name = self.sequences[path]
                first[name] = self.leaf(self.traced.first[path], name.sort[1], path)
                following[name] = self.leaf(self.traced.following[path], name.sort[1], path)
        opening = tuple(call for call in self.calls if t not in call.answer.free)
        calls = tuple(call for call in self.calls if t in call.answer.free)
        return Equations(opening, first, calls, following, self.play, self.gradient, self._stop())

    def _stop(self) -> Term:
        def is_known(position: int) -> bool:
            op, args, *_ = self.nodes[position]
            return op == graph.FORMULA or (op in graph.TESTS and all(map(is_known, args)))

        routes = [([*ending.decisions.items()], ending.raises) for ending in self.traced.endings]
        survived = {tuple(x[:n]) for x, raises in routes if not raises for n in range(len(x) + 1)}
        cases = []
        for route in (route for route, raises in routes if raises):
            # Tests after the fatal one only word the message.
            fatal = next(route[:n] for n in range(len(route) + 1) if tuple(route[:n]) not in survived)
            if is_known(fatal[-1][0]):
                tests = ((operations.as_test(self.value(k)), holds) for k, holds in fatal if is_known(k))
                cases.append(conjunction(*(test if holds else ~test for test, holds in tests)))
        return any_of(*cases) if cases else FALSE

    def leaf(self, leaf: Any, sort: Sort, path: states.Path) -> Term:
        """Return a part of the state. A number that stands where an array will is in each of its entries."""
        value = self.value(leaf.position) if isinstance(leaf, TracedArray) else term_of(scalar(leaf))
        if sort == REAL or value.sort == sort:
            return value
        if value is ZERO:
            return zero_of(sort)
        if sort == MAT:
            self.traced.recorder.refuse(f"keeps both a matrix and something else as {states.written(path)}")
        return vector_of(value)

    def value(self, position: int) -> Term:
        if position not in self.values:
            tick(30)
            self.values[position] = self._value(position)
        return self.values[position]

    def _value(self, position: int) -> Term:
        op, positions, rank, label = self.nodes[position]
        if op == graph.STATE:
            name = (
                "x" if position == self.played else self._new_name(states.stem(label, _STEMS[_SORTS[rank]]))
            )
            self.sequences[label] = var(name, (INT, _SORTS[rank]))
            return self.sequences[label](t)
        if op == graph.FORMULA:
            return term_of(label)
        if op in (constants := {graph.ZERO: ZERO_VECTOR, graph.ONES: vector_of(ONE), graph.EYE: EYE}):
            return constants[op]
        args = [self.value(k) for k in positions]
        if isinstance(op, str):
            return self._answer(position, op, label, args)
        if op is np.subtract and args[0] is args[1] and defined(args[0]) is not TRUE:  # as np.isnan is traced
            self._refuse(position, "goes on from a value that may be NaN or infinite (test its argument)")
        value = operations.applied(op, args, lambda vector: self._named(position, vector))
        return self._refuse(position, f"applies {graph.name_of(op)} to a matrix") if value is None else value

    def _answer(self, position: int, op: str, label: Any, args: list[Term]) -> Term:
        if op == graph.COORDINATE:
            self._refuse(position, "reads one coordinate, which not every dimension has")
        if (op in (graph.SUBGRADIENT, graph.VALUE) and label != LOSS) or (op == graph.MINIMISER and label[0]):
            self._refuse(position, "keeps or minimises whole losses, and is not linear")
        if op == graph.VALUE:
            point = self._named(position, args[0])
            return make(ops.INNER, self.gradient, point) if self.traced.is_bandit else F(t, point)
        if op == graph.DRAW:
            return make(ops.UNIT, self._call(position, DRAW, "I", self.play, sort=INT))
        if op == graph.SUBGRADIENT:
            return self._subgradient(position, args[0])
        if op == graph.PROJECTION_IN:
            if not self.constrained:
                return args[1]
            return self._call(position, PROJECTION_IN, "p", args[0], self._named(position, args[1]))
        if label[1]:
            self._refuse(position, "uses a regularizer that stands for every one")
        return self._minimiser(position, *args)

    def _subgradient(self, position: int, point: Term) -> Term:
        """Return g[t] wherever the point is the one played, even if a test may choose another."""
        if point is self.play or point is vars(self).get("point"):
            return self.gradient
        if point.op != ops.IF or self.play not in point.args[1:]:
            return self._call(position, SUBGRADIENT, "g", self._named(position, point))
        test, a, b = point.args
        elsewhere, case = (b, ~test) if a is self.play else (a, test)
        other = self._call(position, SUBGRADIENT, "g", elsewhere, only=case)
        return make(ops.IF, test, *(self.gradient if x is self.play else other for x in (a, b)))

    def _minimiser(self, position: int, linear: Term, centre: Term, weight: Term) -> Term:
        known = self.nodes[self.nodes[position].args[2]]
        if known.op != graph.FORMULA or not known.label.is_positive:
            vectors = (self._named(position, vector) for vector in (linear, centre))
            return self._call(position, MINIMISER, "p", *vectors, weight)
        if linear is ZERO_VECTOR:
            target = centre
        elif is_coordinatewise(linear) or is_coordinatewise(centre):
            target = vector_of(coordinate(centre) - coordinate(linear) / weight)
        else:
            target = centre - (linear if weight is ONE else term_of(1 / known.label) * linear)
        if not self.constrained:
            return target
        return self._call(position, PROJECTION, "p", self._named(position, target))

    def _named(self, position: int, vector: Term) -> Term:
        return self._call(position, DEFINITION, "v", vector) if is_coordinatewise(vector) else vector

    def _call(
        self, position: int, kind: str, stem: str, *args: Term, sort: Sort = VEC, only: Term = TRUE
    ) -> Term:
        """Return the answer to a call. Equal calls are one."""
        test = self.traced.recorder.guards.get(position)
        guard = TRUE if test is None else operations.as_test(self.value(test))
        guard = guard if only is TRUE else conjunction(guard, only)
        for call in self.calls:
            if (call.kind, call.args) == (kind, args) and call.guard in (guard, TRUE):
                return call.answer
        name = self._new_name(stem)
        answer = var(name, sort) if position in self.traced.opening else var(name, (INT, sort))(t)
        self.calls.append(Call(kind, answer, args, guard))
        return answer

    def _new_name(self, stem: str) -> str:
        self.taken.add(name := states.new_name(stem, self.taken))
        return name

    def _refuse(self, position: int, action: str) -> NoReturn:
        self.traced.recorder.refuse_at(position, action)
