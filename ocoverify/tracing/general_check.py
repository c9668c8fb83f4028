"""Runs of a learner on numbers, which must agree with a graph that branches or is not linear."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..limits import tick
from ..online.copies import private_copy
from ..online.learner import with_floats
from ..online.newton import Metric
from . import graph, states
from .arrays import TracedArray
from .formulas import TracedFormula
from .numbers import DIMENSION, ROUND, is_number
from .oracles import DisguisedLoss, TracedLoss
from .places import place_of, place_of_update
from .purity import contents
from .rebinding import Rebinder
from .rounds import LOSS, GenericRound
from .states import Path
from .trials import Trial

# The gradients' size, whether they may be negative, the rounds that have none, and the number of rounds.
_RUNS = ((1.0, False, 0, 35), (1.0, True, 2, 10), (0.01, False, 0, 6), (1e-4, True, 0, 4))
# Most periods divide 90,000, and SymPy takes Mod(t, 300) == 0 for false.
LATE_ROUNDS = (100, 101, 256, 500, 512, 1000, 1001, 1024, 90_000, 90_001)
_FEWEST_SCRAMBLED, _MOST_SCRAMBLED, _FEWEST_AGREEING = 15, 120, 10
_MOST_TRIALS, _LARGEST_DIMENSION = 12, 200
_VISITS = 4  # of each route
_TOLERANCE = 1e-9
_PLAYED: Path = (object(),)  # the point played is compared as one more leaf


class _Mismatch(Exception):
    """The learner and the graph disagree."""


def check_general_round(learner: Any, traced: GenericRound) -> None:
    """Raise InputError unless the learner does what its recurrence says, on each route that is found."""
    recorder, place = traced.recorder, place_of_update(learner)
    if any(isinstance(traced.generic[path], TracedLoss) for path in traced.unknown):
        recorder.refuse("keeps or minimises whole losses, and is not linear", place)
    for position in (*traced.opening, *traced.nodes):
        if recorder.nodes[position].op == graph.COORDINATE:
            recorder.refuse_at(position, "reads one of a vector's coordinates, which not every dimension has")
    comparison = _Comparison(learner, traced)
    if recorder.dimension is not None and comparison.runs_in(recorder.dimension + 1):
        action = f"holds an array of size {recorder.dimension} that is no vector of the problem"
        recorder.refuse(f"{action} (write a number in its place)", place)
    for trial in comparison.trials():
        with trial.watching(), np.errstate(all="ignore"):
            try:
                comparison.run(trial)
            except _Mismatch as mismatch:
                trial.refuse(str(mismatch), place)
    if comparison.agreeing < _FEWEST_AGREEING:
        failure = comparison.failure
        action = "computes NaN or infinity" if failure is None else f"fails with {failure!r}"
        raise recorder.error(f"{action} when it runs on numbers", (failure and place_of(failure)) or place)


class _Comparison:
    """Takes each round from one state, in the learner and in the graph."""

    def __init__(self, learner: Any, traced: GenericRound) -> None:
        self.original, self.traced, self.nodes = learner, traced, traced.recorder.nodes
        self.random: Any = np.random.default_rng(0)
        labels = {node.label for node in self.nodes if node.op == graph.FORMULA}
        numbers = {x for label in labels for x in (label, *label.atoms()) if x.is_Rational}
        self.constants = sorted(abs(float(x)) for x in numbers if 0 < abs(x) < 1e100)
        self.has_symbols = any(label.free_symbols - {ROUND, DIMENSION} for label in labels)
        self.unseen = Counter(dict.fromkeys(range(len(traced.endings)), _VISITS))  # what each route is owed
        self.agreeing = 0  # rounds
        self.was_extreme = False  # whether floats have overflowed or underflowed in this run
        self.failure: Exception | None = None

    def trials(self) -> Iterator[Trial]:
        """Yield two problems, and more while another dimension or parameter may open another route."""
        recorder, random = self.traced.recorder, self.random
        for d in (2, 3):
            yield Trial(recorder, recorder.dimension or d, partial(random.uniform, 0.3, 0.9), random)
        sizes = [d for d in (1, *self._near_constants()) if d <= _LARGEST_DIMENSION][::-1]
        for k in range(_MOST_TRIALS):
            if self.agreeing < _FEWEST_AGREEING or self._has_test_of_symbols():
                d = recorder.dimension or sizes[k % len(sizes)]
                yield Trial(recorder, d, lambda: self._size() or 1e-3, random)

    def _has_test_of_symbols(self) -> bool:
        """Tell whether a route that was not seen yet, or the start, tests a parameter or the dimension."""
        traced, nodes = self.traced, self.nodes
        endings = (traced.endings[k] for k in self.unseen if not traced.endings[k].raises)
        tests = [test for ending in endings for test in ending.decisions]
        tests += [nodes[k].args[0] for k in traced.opening if nodes[k].op is np.where]
        operands = (nodes[k] for test in tests for k in nodes[test].args)
        return any(x.op == graph.FORMULA and x.label.free_symbols - {ROUND} for x in operands)

    def run(self, trial: Trial) -> None:
        """Compare real runs, and then rounds from states that the first of them lends its shape to."""
        self.trial, is_scrambled = trial, False
        for size, is_signed, idle, length in _RUNS:
            self.learner, kept, self.was_extreme = self._on_numbers(), None, False
            if (state := self._start()) is None:
                return
            for t in range(1, 1 + length):
                trial.begin(t, size * (t > idle), is_signed)
                if (following := self._round(state[0], is_reachable=True)) is None:
                    break
                state = following
                kept = kept or [self._outside_the_graph(state[0])]  # by now it has filled any cache
            else:
                if not is_scrambled:
                    self._from_scrambled_states(state[0])
                is_scrambled = True
            if kept and kept != [self._outside_the_graph(state[0])]:
                raise _Mismatch(
                    "has changed an object that it keeps, or draws from a generator or an iterator"
                )

    def runs_in(self, d: int) -> bool:
        """Tell whether it plays points of this dimension, as NumPy spreads an array of size 1 over any."""
        self.trial = trial = Trial(self.traced.recorder, d, lambda: 0.5, np.random.default_rng(0))
        self.learner = self._on_numbers()
        with suppress(Exception), np.errstate(all="ignore"):
            state = self.learner.start(trial.x1.copy(), trial.V)
            for t in (1, 2, 3):
                trial.begin(t, 1.0, False)
                if np.shape(self.learner.predict(state)) != (d,):
                    return False
                state = self._updated(state)
            return True
        return False

    def _on_numbers(self) -> Any:
        learner = private_copy(self.original)
        if self.has_symbols:  # its twin has numbers for them
            learner = Rebinder(learner, self.trial.with_values, {})(learner)
        return with_floats(learner)

    def _outside_the_graph(self, state: Any) -> list[Any]:
        generic = self.traced.generic
        fixed = [k for k, x in generic.items() if not isinstance(x, TracedArray) and not is_number(x)]
        return contents(self.learner, *map(states.leaves(state).get, fixed))

    def _from_scrambled_states(self, model: Any) -> None:
        random, near = self.random, [t for t in self._near_constants() if t > 1]
        rounds = [*LATE_ROUNDS, *near[-30:]]
        for k in range(_MOST_SCRAMBLED):
            if k >= _FEWEST_SCRAMBLED and not self.unseen:
                return
            t = (
                rounds[k]
                if k < len(rounds)
                else int(random.choice([*near, 2 + random.integers(70), 64, 2**17]))
            )
            self.trial.begin(t, self._size() if k % 2 else 1.0, random.random() < 0.5)
            following = self._round(self._scrambled(model), is_reachable=False)
            if following is not None and len(self.traced.endings) > 1:
                # A branch may leave more than values behind, such as an array of integers.
                self.trial.t += 1
                self._round(following[0], is_reachable=False)

    def _near_constants(self) -> list[int]:
        return sorted({int(c) + k for c in self.constants if c < 1e12 for k in (-1, 0, 1)} - {-1, 0})

    def _size(self) -> float:
        """Return a size that may turn a test: 0, one near a constant of the code, or any."""
        kind = self.random.integers(5)
        if kind in (1, 2) and self.constants:
            return self.random.choice(self.constants) * self.random.choice([0.5, 1, 3])
        return 0.0 if kind == 0 else 10 ** self.random.uniform(-2, 1.5)

    def _scrambled(self, model: Any) -> Any:
        """Return a state of this round with new values, of the kinds and signs that the model has."""
        trial, random, leaves = self.trial, self.random, dict[Path, Any]()
        count = int(random.choice([trial.t, 2 ** random.integers(6), self._size() % 1e9]))
        for path, old in states.leaves(model).items():
            leaf = self.traced.generic[path]
            if path not in self.traced.unknown:
                if isinstance(leaf, TracedFormula) and leaf.exact.has(ROUND):
                    value = trial.number(leaf)
                    leaves[path] = round(value) if isinstance(old, int) else value
                elif isinstance(old, np.ndarray):
                    leaves[path] = old.copy()
            elif isinstance(old, bool | np.bool_):
                leaves[path] = bool(random.integers(2))
            elif isinstance(old, int | np.integer) and not leaf.rank:
                leaves[path] = max(0, int(random.choice([count - 1, count, count + 1, random.integers(9)])))
            elif leaf.rank == 2:
                drawn = random.normal(size=(trial.dimension,) * 2)
                drawn = drawn @ drawn.T + np.eye(trial.dimension)
                leaves[path] = old.holding(drawn) if isinstance(old, Metric) else drawn
            else:
                drawn = random.normal(size=(trial.dimension,) * leaf.rank) * self._size()
                is_signed = np.min(trial.numbers(old)) < 0  # sums of squares and weights are not
                leaves[path] = np.float64(drawn if is_signed else abs(drawn))
        return states.filled(model, leaves)

    def _start(self) -> tuple[Any] | None:
        """Return the first state in a tuple, or None if the learner does not start on this problem."""
        trial, traced = self.trial, self.traced
        trial.begin(1, 1.0, True)
        trial.evaluate(traced.opening, {})
        try:
            state = self.learner.start(trial.x1.copy(), trial.V)
        except Exception as error:
            self.failure = self.failure or error
            return None
        expected, found = (
            {k: x for k, x in traced.first.items() if k not in traced.unset},
            states.leaves(state),
        )
        if not self._is_finite(expected, found):
            return None
        if not self._agrees(expected, found):
            raise _Mismatch("computes other values")
        return (state,)

    def _round(self, state: Any, is_reachable: bool) -> tuple[Any] | None:
        """Return the next state in a tuple, or None if the learner raises an error or floats fail it."""
        trial, traced = self.trial, self.traced
        tick(len(traced.nodes))
        leaves = states.leaves(state) | {k: traced.first[k] for k in traced.unset if trial.t == 1}
        given = {path: trial.numbers(leaves[path]) for path in traced.unknown}
        is_extreme = trial.evaluate(traced.nodes, given)
        self.was_extreme |= is_extreme and is_reachable  # a weight that has rounded to 0 stays there
        route = next((k for k, end in enumerate(traced.endings) if end.is_taken(trial.values)), None)
        raises = route is not None and traced.endings[route].raises
        try:
            point, state = trial.play(self.learner.predict(state)), self._updated(state)
        except Exception as error:
            self.unseen -= Counter({route or 0: _VISITS * raises})
            self.failure = self.failure or error
            return None
        if traced.is_bandit and not point[trial.arm].all():
            return None  # that arm's probability has underflowed, so it is never drawn
        played = next(traced.recorder.at(k) for k in traced.nodes if self.nodes[k].op == graph.PLAY)
        expected, found = traced.following | {_PLAYED: played}, states.leaves(state) | {_PLAYED: point}
        if found.keys() != expected.keys():
            raise _Mismatch("takes other steps")
        if not self._is_finite(expected, found):
            return None
        if route is not None and not raises and self._agrees(expected, found):
            self.unseen -= Counter({route: int(trial.scale.any())})  # a gradient of 0 hides most faults
            self.agreeing += 1
            return (state,)
        is_undefined = route is None or not self._is_finite(expected, expected)
        if is_undefined and is_reachable and not self.was_extreme:
            raise _Mismatch("goes on from an undefined value, such as 0/0")
        if not is_extreme and route is not None and self._is_stable(expected, given, route):
            raise _Mismatch("computes other values")
        return None

    def _updated(self, state: Any) -> Any:
        trial, drawn = self.trial, self.trial.arm.astype(float)
        if self.traced.is_bandit:
            return self.learner.update(state, drawn, trial.value(LOSS, drawn), trial.t, trial.V)
        return self.learner.update(state, DisguisedLoss(trial, {LOSS: 1.0}), trial.t, trial.V)

    def _is_stable(self, expected: dict[Any, Any], given: dict[Path, Any], route: int) -> bool:
        """Tell whether the round is the same if it rounds otherwise, as one with a tie in a test is not."""
        trial = self.trial
        exact = {k: trial.numbers(x) for k, x in expected.items() if isinstance(x, TracedArray)}
        for _ in range(6):
            trial.evaluate(self.traced.nodes, given, noise=3e-15)
            is_near = all(_is_near(x, trial.numbers(expected[k]), _TOLERANCE / 30) for k, x in exact.items())
            if not is_near or not self.traced.endings[route].is_taken(trial.values):
                return False
        return True

    def _is_finite(self, expected: dict[Any, Any], found: dict[Any, Any]) -> bool:
        numeric = [k for k, x in expected.items() if isinstance(x, TracedArray) or is_number(x)]
        return all(np.isfinite(self.trial.numbers(found[k])).all() for k in numeric if k in found)

    def _agrees(self, expected: dict[Any, Any], found: dict[Any, Any]) -> bool:
        for path, leaf in expected.items():
            if path not in found:
                return False
            if isinstance(leaf, TracedArray) or is_number(leaf):
                if not _is_near(self.trial.numbers(found[path]), self.trial.numbers(leaf), _TOLERANCE):
                    return False
            elif isinstance(leaf, bool | str | None) and found[path] != leaf:
                return False
        return True


def _is_near(found: Any, expected: Any, tolerance: float) -> bool:
    return bool(np.abs(found - expected).max() <= tolerance * (1e-6 + np.abs(expected).max()))
