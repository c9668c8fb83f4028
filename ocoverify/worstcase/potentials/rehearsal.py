"""Runs on numbers: the learner against its recurrence, and the recurrence as a learner."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import sympy

from ...errors import InputError
from ...online.learner import Learner, with_floats
from ...online.steps import is_sympy
from ..traced import Round, TracedDomain, TracedLoss, as_float
from . import states
from .recurrence import LOSS, START, Minimum, Query, Reading, Recurrence, is_number
from .states import Path
from .symbolic import ROUND, Combination, Varying, Vector, scalar

_REAL_ROUNDS = 4
_LATE_ROUNDS = (100, 101, 256, 500, 512, 1000, 1001, 1024)
_ROUNDS, _SYMBOLIC_ROUNDS = 250, 12  # arrays of SymPy expressions are slow


class _Rehearsal:
    """Answers with random vectors, and compares each question with the recorded one."""

    def __init__(self, recurrence: Recurrence) -> None:
        self.random = np.random.default_rng(0)
        self.sample = {
            s: sympy.Float(self.random.uniform(0.3, 0.9)) for s in sorted(recurrence.symbols(), key=str)
        }
        self.values: dict[str, np.ndarray] = {}
        self.expected: Iterator[tuple[Query | Minimum, Combination]] = iter(())
        self.t = 1

    def draw(self, *names: str) -> None:
        self.values |= dict(zip(names, self.random.normal(size=(len(names), 2)), strict=True))

    def number(self, value: Any) -> float:
        if not is_sympy(value):
            return float(value)
        if value.is_Rational:
            return as_float(value)
        try:
            return float(scalar(value).xreplace(self.sample | {ROUND: sympy.Float(self.t)}))
        except TypeError:
            raise InputError(f"the learner's coefficient {value} has no value in round {self.t}") from None

    def vector(self, terms: Combination) -> np.ndarray:
        return sum((self.number(c) * self.values[name] for name, c in terms.items()), np.zeros(2))

    def subgradient(self, t: Any, x: Any) -> np.ndarray:
        call, answer = next(self.expected, (None, {}))
        if not isinstance(call, Query) or call.loss != t:
            self.refuse("asks other questions")
        self.compare(x, self.vector(call.at))
        return self.vector(answer)

    def minimise(self, losses: dict[Any, Any], linear: Any, centre: Any, weight: Any, bregman: bool) -> Any:
        call, answer = next(self.expected, (None, {}))
        if not isinstance(call, Minimum) or bregman:
            self.refuse("asks other questions")
        self.compare_losses(losses, call.losses)
        self.compare(linear, self.vector(call.linear))
        self.compare(centre, self.vector(call.centre))
        self.compare(weight, self.number(call.weight))
        return self.vector(answer)

    def compare(self, found: Any, expected: Any) -> None:
        found = np.asarray(0.0 if found is None else found)
        if found.dtype == object:
            found = np.array([self.number(entry) for entry in found.ravel()])
        if not np.abs(found - expected).max() <= 1e-10 * (1e-3 + np.abs(expected).max()):
            self.refuse("computes other values")

    def compare_losses(self, found: dict[Any, Any], expected: Combination) -> None:
        for name in {*found, *expected}:
            self.compare(found.get(name, 0), self.number(expected.get(name, 0)))

    def compare_state(self, state: Any, expected: dict[Path, Any]) -> None:
        found = states.leaves(state)
        if found.keys() != expected.keys() or next(self.expected, None) is not None:
            self.refuse("takes other steps")
        for path, leaf in expected.items():
            if isinstance(leaf, TracedLoss):
                self.compare_losses(getattr(found[path], "weights", {}), leaf.weights)
            elif isinstance(leaf, Vector):
                self.compare(found[path], self.vector(leaf.terms))
            elif is_number(leaf):
                self.compare(found[path], self.number(scalar(leaf)))
            elif isinstance(leaf, bool | str | None) and found[path] != leaf:
                self.refuse("keeps another state")

    def leaf(self, generic: Any) -> Any:
        if isinstance(generic, TracedLoss):
            return TracedLoss(self, dict.fromkeys(generic.weights, 1.0))
        if isinstance(generic, Varying):
            value = generic.exact.subs(ROUND, self.t)
            return int(value) if value.is_Integer else self.number(value)
        return self.vector(generic.terms)

    def refuse(self, action: str) -> NoReturn:
        raise InputError(
            f"on numbers, in round {self.t}, the learner {action} than on a generic state. Its methods "
            "must be pure: no randomness, no state outside `state`, no test of t or of a vector's type"
        )


def _contents(learner: Any) -> dict[Path, Any]:
    return {
        path: leaf for path, leaf in states.leaves(learner).items() if isinstance(leaf, int | float | str)
    }


def rehearse(learner: Any, reading: Reading) -> None:
    """Raise InputError unless the learner does on numbers what its recurrence says."""
    recurrence = reading.recurrence
    symbolic = bool(recurrence.symbols() - {ROUND})
    run = _Rehearsal(recurrence)
    learner, V = with_floats(learner), TracedDomain(run)
    before = _contents(learner)
    run.draw(START, *recurrence.opening)
    run.expected = iter(reading.opening_log)
    moving = {path: x for path, x in reading.generic.items() if isinstance(x, Vector | TracedLoss | Varying)}
    try:
        state = learner.start(run.values[START].copy(), V)
        run.compare_state(state, reading.first)
        following = {name: run.vector(terms) for name, terms in recurrence.first.items()}
        for run.t in [*range(1, 1 + (_SYMBOLIC_ROUNDS if symbolic else _ROUNDS)), *_LATE_ROUNDS]:
            # The first rounds are one real run, in which two parts of the state may be one array.
            is_real = run.t <= _REAL_ROUNDS
            run.draw(*recurrence.calls, *(() if is_real else recurrence.first))
            run.values |= following if is_real else {}
            leaves = {k: run.leaf(x) for k, x in moving.items() if not is_real or isinstance(x, TracedLoss)}
            state, run.expected = states.filled(state, leaves), iter(reading.log)
            run.compare(learner.predict(state), run.vector(recurrence.play))
            loss = TracedLoss(run, {LOSS: 1.0})
            state = learner.update(state, loss, Round(run.t) if symbolic else run.t, V)
            run.compare_state(state, reading.following)
            following = {name: run.vector(terms) for name, terms in recurrence.following.items()}
        if _contents(learner) != before:
            raise InputError(
                "the learner changes itself as it runs. Its methods must be pure: keep all in `state`"
            )
    except InputError:
        raise
    except (TypeError, AttributeError, ValueError, ArithmeticError, LookupError) as error:
        raise InputError(f"on numbers the learner fails in round {run.t}: {error}") from error


@dataclass(frozen=True)
class Replay(Learner):
    """The learner that a recurrence describes, once its parameters have values."""

    recurrence: Recurrence

    def start(self, x1: Any, V: Any) -> dict[str, Any]:
        known = self._called(self.recurrence.opening, {START: x1}, 1, V)
        known |= {name: self._sum(terms, known, 1) for name, terms in self.recurrence.first.items()}
        known |= dict.fromkeys(self.recurrence.stored, 0)
        return known | {"": self._played(known, 1, V)}

    def predict(self, state: dict[str, Any]) -> Any:
        return state[""]

    def update(self, state: dict[str, Any], loss: Any, t: Any, V: Any) -> dict[str, Any]:
        known = {name: 0 * loss if isinstance(value, int) else value for name, value in state.items()}
        known = self._called(self.recurrence.calls, known | {LOSS: loss}, t, V)
        state = state | {
            name: self._sum(terms, known, t) for name, terms in self.recurrence.following.items()
        }
        state |= {name: self._sum(terms, known, t, LOSS) for name, terms in self.recurrence.stored.items()}
        return state | {"": self._played(state, t + 1, V)}

    def _played(self, state: dict[str, Any], t: int, V: Any) -> Any:
        """`predict` may have called V, if the state holds it."""
        play, calls = self.recurrence.play, list(self.recurrence.calls.items())
        needed = max((i + 1 for i, (name, _) in enumerate(calls) if name in play), default=0)
        return self._sum(play, self._called(dict(calls[:needed]), state, t, V), t)

    def _called(self, calls: dict[str, Any], known: dict[str, Any], t: Any, V: Any) -> dict[str, Any]:
        known = dict(known)
        for name, call in calls.items():
            if isinstance(call, Query):
                known[name] = known[call.loss].subgradient(self._sum(call.at, known, t))
            else:
                known[name] = V.argmin(
                    self._sum(call.losses, known, t, LOSS) if call.losses else None,
                    linear=self._sum(call.linear, known, t),
                    centre=self._sum(call.centre, known, t),
                    weight=as_float(call.weight.subs(ROUND, int(t))),
                )
        return known

    @staticmethod
    def _sum(terms: Combination, known: dict[str, Any], t: Any, like: str = START) -> Any:
        return sum((as_float(c.subs(ROUND, int(t))) * known[k] for k, c in terms.items()), 0 * known[like])
