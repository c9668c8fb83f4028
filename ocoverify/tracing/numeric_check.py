"""A learner's run on numbers, which must agree with the graph that was recorded from it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import sympy

from ..errors import InputError
from ..online.learner import with_floats
from ..online.steps import is_sympy
from . import graph, states
from .arrays import TracedArray
from .formulas import TracedFormula
from .general_check import LATE_ROUNDS, check_general_round
from .graph import Node
from .numbers import DIMENSION, ROUND, Round, as_float, is_number, scalar
from .oracles import DisguisedDomain, DisguisedLoss, Oracle, TracedLoss, register_as_all_subclasses
from .purity import contents, impurity, random_states
from .recorder import Recorder
from .rounds import LOSS, GenericRound, run
from .states import Path

_ROUNDS, _SYMBOLIC_ROUNDS = 250, 12  # arrays of SymPy expressions are slow


class _NumericRun(Oracle):
    """Evaluates the graph with random answers. It gives the learner those, and compares the questions."""

    def __init__(self, nodes: list[Node]) -> None:
        register_as_all_subclasses()
        self.nodes, self.V, self.random = nodes, DisguisedDomain(self), np.random.default_rng(0)
        formulas = (node.label for node in nodes if node.op == graph.FORMULA)
        symbols = sorted(
            {symbol for formula in formulas for symbol in formula.free_symbols} - {ROUND}, key=str
        )
        self.sample = {symbol: sympy.Float(self.random.uniform(0.3, 0.9)) for symbol in symbols}
        self.dimension = 2 if symbols else 3
        self.values: dict[int, Any] = {}
        self.state: dict[Path, Any] = {}  # the values of a generic state's arrays
        self.losses: dict[Any, dict[Any, float]] = {}  # and of its losses, as weights of the rounds' own
        self.expected: Iterator[int] = iter(())
        self.t: int | None = None

    def evaluate(self, positions: range) -> None:
        """Find the values of these nodes, and expect their calls."""
        values, calls = self.values, []
        with np.errstate(all="ignore"):
            for i in positions:
                op, args, rank, label = self.nodes[i]
                if op == graph.FORMULA:
                    values[i] = np.float64(self.number(label))
                elif op == graph.STATE:
                    values[i] = np.broadcast_to(self.state[label], (self.dimension,) * rank)
                elif op == graph.COORDINATE:
                    values[i] = values[args[0]][label]
                elif op == graph.ZERO or (op == graph.SUBGRADIENT and not self.weights({label: 1.0})):
                    values[i] = np.zeros(self.dimension)  # a stored loss that is still 0 is never asked
                elif op == graph.START or op in graph.CALLS:
                    values[i] = self.random.normal(size=self.dimension)
                    calls += [i] * (op != graph.START)
                else:
                    values[i] = op(*(values[j] for j in args))
        self.expected = iter(calls)

    def weights(self, combination: dict[Any, float]) -> dict[Any, float]:
        total: dict[Any, float] = {}
        for key, c in combination.items():
            for t, weight in self.losses.get(key, {key: 1.0}).items():
                total[t] = total.get(t, 0.0) + c * weight
        return {t: weight for t, weight in total.items() if weight}

    def number(self, value: Any) -> float:
        if not is_sympy(value):
            return float(value)
        if not value.free_symbols:
            return as_float(value)
        formula = scalar(value)
        for symbol in sorted(formula.free_symbols - self.sample.keys() - {ROUND}, key=str):
            self.sample[symbol] = sympy.Float(self.random.uniform(0.3, 0.9))
        try:
            return float(formula.xreplace(self.sample | {ROUND: sympy.Float(self.t or 1)}))
        except TypeError:
            raise InputError(f"the learner's coefficient {value} has no value in round {self.t}") from None

    def formula(self, value: sympy.Expr) -> Any:
        return self.dimension if value == DIMENSION else self.number(value)

    def subgradient(self, key: Any, x: Any) -> np.ndarray:
        label, (at,), answer = self._call(graph.SUBGRADIENT)
        if key not in self.losses.get(label, [label]):
            self.refuse("asks other questions")
        self.compare(x, at)
        return answer

    def minimise(self, losses: dict[Any, Any], linear: Any, centre: Any, weight: Any, bregman: bool) -> Any:
        (keys, was_bregman), args, answer = self._call(graph.MINIMISER)
        if bregman != was_bregman:
            self.refuse("asks other questions")
        self.compare(linear, args[0])
        self.compare(centre, args[1])
        self.compare_weights({None: weight}, {None: args[2]})
        self.compare_weights(losses, self.weights(dict(zip(keys, map(float, args[3:]), strict=True))))
        return answer

    def play(self, x: Any) -> None:
        self.compare(x, self._call(graph.PLAY)[1][0])

    def _call(self, op: str) -> tuple[Any, list[Any], np.ndarray]:
        """Return the label, the arguments and the answer of the next call, which must be of this kind."""
        position = next(self.expected, None)
        if position is None or (node := self.nodes[position]).op != op:
            self.refuse("asks other questions")
        return node.label, [self.values[i] for i in node.args], self.values[position].copy()

    def require_no_more_calls(self) -> None:
        if next(self.expected, None) is not None:
            self.refuse("asks fewer questions")

    def compare(self, found: Any, expected: Any) -> None:
        if found is None and not np.count_nonzero(expected):
            return
        found = np.asarray(0.0 if found is None else found)
        if found.dtype == object:
            found = np.array([self.number(entry) for entry in found.ravel()]).reshape(found.shape)
        self._require_near(np.abs(found - expected).max(), np.abs(expected).max())

    def compare_weights(self, found: dict[Any, Any], expected: dict[Any, float]) -> None:
        """Only the ratios of weights matter to a minimiser, so a tiny one must agree as a large one does."""
        for key in found.keys() | expected.keys():
            weight = expected.get(key, 0.0)
            self._require_near(abs(found.get(key, 0.0) - weight), abs(weight), 1e-9 * abs(weight) + 1e-300)

    def _require_near(self, error: float, size: float, most: float = math.inf) -> None:
        if not math.isfinite(size):
            raise OverflowError("a coefficient is too large for a float")
        if not error <= min(most, 1e-10 * (1e-3 + size)):
            self.refuse("computes other values")

    def complaint(self, action: str) -> str:
        return impurity(action, self.t)


def check_rounds(
    learner: Any, recorder: Recorder, T: int, generators: set[Any], predicts_last: bool = False
) -> None:
    """Raise InputError unless T rounds on numbers do what was recorded, and leave the generators so."""
    numeric = _NumericRun(recorder.nodes)
    numeric.evaluate(range(len(recorder.nodes)))
    x1 = numeric.values[recorder.x1.position].copy()
    learner = with_floats(learner)
    state = run(learner, x1, numeric.V, DisguisedLoss, range(1, T + 1), predicts_last)
    if random_states(learner, state) != generators:
        numeric.refuse("draws other random numbers")
    numeric.require_no_more_calls()


class _GenericRun(_NumericRun):
    """Evaluates the one generic round again and again, and compares the state after each."""

    def __init__(self, learner: Any, traced: GenericRound) -> None:
        super().__init__(traced.recorder.nodes)
        self.learner, self.traced, self.t = learner, traced, 1
        kinds = TracedArray | TracedLoss | TracedFormula
        self.moving = {path: leaf for path, leaf in traced.generic.items() if isinstance(leaf, kinds)}

    def start(self) -> Any:
        self.evaluate(self.traced.opening)
        state = self.learner.start(self.values[self.traced.recorder.x1.position].copy(), self.V)
        return self._compared(state, self.traced.first)

    def updated(self, state: Any) -> Any:
        self.losses[LOSS] = {self.t: 1.0}
        self.evaluate(self.traced.nodes)
        self.play(self.learner.predict(state))
        t = Round(self.t or 1) if self.sample else self.t
        state = self.learner.update(state, DisguisedLoss(self, {self.t: 1.0}), t, self.V)
        return self._compared(state, self.traced.following)

    def scrambled(self, state: Any) -> Any:
        """Return the state with new arrays and losses, and with its counters at this round."""
        leaves: dict[Path, Any] = {}
        for path, leaf in self.moving.items():
            if isinstance(leaf, TracedLoss):
                self.losses[path], leaves[path] = {path: 1.0}, DisguisedLoss(self, {path: 1.0})
            elif isinstance(leaf, TracedFormula):
                value = leaf.exact.subs(ROUND, self.t)
                leaves[path] = int(value) if value.is_Integer else self.number(value)
            elif path in self.state:
                self.state[path] = self.random.normal(size=self.dimension)
                leaves[path] = self.state[path].copy()
            else:
                leaves[path] = self.values[leaf.position].copy()
        return states.filled(state, leaves)

    def hidden(self, state: Any) -> list[Any]:
        """Return all of the state that is taken for constant, apart from its numbers and vectors."""
        fixed = [
            path for path, x in self.traced.generic.items() if path not in self.moving and not is_number(x)
        ]
        return contents(*map(states.leaves(state).get, fixed))

    def _compared(self, state: Any, expected: dict[Path, Any]) -> Any:
        """Return the learner's state, once it is seen to be the graph's, from which the next round starts."""
        found, losses = states.leaves(state), {}
        self.require_no_more_calls()
        if found.keys() != expected.keys():
            self.refuse("takes other steps")
        for path, leaf in expected.items():
            if isinstance(leaf, TracedLoss):
                losses[path] = self.weights({key: self._value(c) for key, c in leaf.weights.items()})
                self.compare_weights(getattr(found[path], "weights", {}), losses[path])
            elif isinstance(leaf, TracedArray) or is_number(leaf):
                self.compare(found[path], value := self._value(leaf))
                if isinstance(self.moving.get(path), TracedLoss):
                    losses[path] = {}
                elif path in self.traced.unknown:
                    self.state[path] = value
            elif isinstance(leaf, bool | str | None) and found[path] != leaf:
                self.refuse("keeps another state")
        self.losses = losses
        return state

    def _value(self, leaf: Any) -> Any:
        return self.values[leaf.position] if isinstance(leaf, TracedArray) else self.number(scalar(leaf))


def check_generic_round(learner: Any, traced: GenericRound) -> None:
    """Raise InputError unless the learner does on numbers, early and late, what its recurrence says."""
    if traced.recorder.is_general:
        check_general_round(learner, traced)
        return
    numeric = _GenericRun(with_floats(learner), traced)
    # One real run comes first, until any opening 0 or shared array has passed through the whole state.
    real = 4 + len(numeric.moving)
    rounds = max(real, _SYMBOLIC_ROUNDS if numeric.sample else _ROUNDS)
    with numeric.watching():
        state = numeric.start()
        before = numeric.hidden(state)
        state = numeric.updated(state)
        settled = contents(numeric.learner)  # by now it has filled any cache
        for numeric.t in range(2, 1 + rounds):
            state = numeric.updated(state if numeric.t <= real else numeric.scrambled(state))
        if numeric.hidden(state) != before or contents(numeric.learner) != settled:
            numeric.refuse("has changed an object that it keeps, or draws from a generator or an iterator")
        for numeric.t in LATE_ROUNDS:
            # Floats cannot hold every schedule this late, such as 0.5**t. A refusal still stands.
            with suppress(ArithmeticError, InputError):
                numeric.updated(numeric.scrambled(state))
