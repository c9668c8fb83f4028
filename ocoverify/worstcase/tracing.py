"""From a learner to its trace, which a second run on numbers confirms."""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
import sympy

from ..errors import InputError, LimitError
from ..language.trace import Combination, Minimiser, Start, Step, Subgradient, Trace
from ..limits import tick
from ..online.learner import with_floats
from .traced import ALLOWED, Round, TracedDomain, TracedLoss, TracedVector, as_float, exact

MAX_TRACE_SIZE = 1_000_000
_ROUNDING = 1e-12  # weights such as 1 - sigma and sigma add up to 1 only this nearly in floats


class Tracer:
    """Records steps. Coefficients may hold symbols, and `unknown` makes an arbitrary vector."""

    def __init__(self, constrained: bool = True) -> None:
        self.constrained = constrained
        self.steps: list[Step] = []
        self.calls: list[tuple[Any, ...]] = []  # (what, its numbers, its vectors, the answer), in order
        self.refusal: InputError | None = None
        self._known: dict[Step, int] = {}
        self._inside: set[int] = set()
        self._size = 0

    def unknown(self, inside: bool = True) -> TracedVector:
        self.steps.append(Start())
        if inside:
            self._inside.add(len(self.steps) - 1)
        return self._vector(len(self.steps) - 1)

    def step_of(self, vector: Any) -> int:
        if vector is None:
            return self._record(Combination(()))
        if not isinstance(vector, TracedVector) or vector.tracer is not self:
            self.refuse(f"uses a {type(vector).__name__} of its own as a vector")
        terms = tuple(sorted(vector.terms.items()))
        if len(terms) == 1 and terms[0][1] == 1:
            return terms[0][0]
        step = self._record(Combination(terms), len(terms))
        if all(i in self._inside and c.is_number for i, c in terms):
            weights = [as_float(c) for _, c in terms]
            if abs(sum(weights) - 1) < 1e-15 and min(weights) >= 0:
                self._inside.add(step)
        return step

    def subgradient(self, t: Any, x: Any) -> TracedVector:
        at = self.step_of(x)
        return self._answer(("subgradient", t), [], [at], self._record(Subgradient(t, at)))

    def minimise(self, losses: dict[Any, Any], linear: Any, centre: Any, weight: Any, bregman: bool) -> Any:
        numbers = [weight, *losses.values()]
        if any(c.is_number and as_float(c) < 0 for c in numbers):
            raise InputError("the learner gives a loss or a regularizer a negative weight")
        vectors = [self.step_of(linear), self.step_of(centre)]
        step = Minimiser(tuple(sorted(losses.items())), vectors[0], vectors[1], weight, bregman)
        answer = None
        if weight != 0 and not losses and not bregman:  # a projection, in whichever way it was written
            target = self.step_of(centre if linear is None else centre - linear / weight)
            step = Minimiser((), self.step_of(None), target, sympy.S.One)
            answer = target if target in self._inside or not self.constrained else None
        if answer is None:
            answer = self._record(step, len(losses))
            self._inside.add(answer)
        return self._answer(("minimise", *losses), numbers, vectors, answer)

    def play(self, x: Any) -> int:
        step = self.step_of(x)
        self._answer(("play",), [], [step], step)
        return step

    def number(self, value: Any) -> sympy.Expr:
        return exact(value)

    def refuse(self, action: str) -> NoReturn:
        # Kept, in case the learner catches the error and carries on.
        self.refusal = InputError(f"the learner {action}. {ALLOWED}")
        raise self.refusal

    def _vector(self, step: int) -> TracedVector:
        return TracedVector(self, {step: sympy.S.One})

    def _answer(self, what: Any, numbers: list[Any], vectors: list[int], answer: int) -> TracedVector:
        self.calls.append((what, numbers, vectors, answer))
        return self._vector(answer)

    def _record(self, step: Step, size: int = 0) -> int:
        index = self._known.setdefault(step, len(self.steps))
        if index == len(self.steps):
            self.steps.append(step)
            self._size += 1 + size
            if self._size > MAX_TRACE_SIZE:
                raise LimitError(f"the trace has more than {MAX_TRACE_SIZE:,} terms: use a smaller T")
        return index


class _Rehearsal:
    """Answers a numeric run with random vectors, and compares its questions with the tracer's."""

    def __init__(self, tracer: Tracer) -> None:
        self.calls: Iterator[tuple[Any, ...]] = iter(tracer.calls)
        random = np.random.default_rng(0)
        self.values = _evaluate(tracer.steps, lambda step: random.normal(size=3))

    def subgradient(self, t: Any, x: Any) -> Any:
        return self._answer(("subgradient", t), [], [x])

    def minimise(self, losses: dict[Any, Any], linear: Any, centre: Any, weight: Any, bregman: bool) -> Any:
        return self._answer(("minimise", *losses), [weight, *losses.values()], [linear, centre])

    def play(self, x: Any) -> Any:
        return self._answer(("play",), [], [x])

    def number(self, value: Any) -> float:
        return float(value)

    def refuse(self, action: str = "asks other questions") -> NoReturn:
        raise InputError(
            f"on numbers the learner {action} than on traced vectors. Its methods must be pure: "
            "no randomness, no state outside `state`, no test of a vector's type"
        )

    def _answer(self, what: Any, numbers: list[float], vectors: list[Any]) -> np.ndarray:
        expected, exact_numbers, steps, answer = next(self.calls, (None,) * 4)
        if what != expected:
            self.refuse()
        pairs = [(number, as_float(c)) for number, c in zip(numbers, exact_numbers, strict=True)]
        agree = all(abs(a - b) <= 1e-9 * abs(b) for a, b in pairs)
        for vector, step in zip(vectors, steps, strict=True):
            value = self.values[step]
            error = 0 if vector is None else np.abs(np.asarray(vector, float) - value).max()
            agree &= bool(error <= 1e-9 * (1 + np.abs(value).max()))
        if not agree:
            self.refuse("computes other values")
        return self.values[answer].copy()


def _evaluate(steps: Any, oracle: Any) -> list[Any]:
    """The float value of each step, where `oracle(step)` gives those that are not combinations."""
    values: list[Any] = []
    for step in steps:
        if isinstance(step, Combination):
            values.append(sum((as_float(c) * values[i] for i, c in step.terms), 0 * values[0]))
        else:
            values.append(oracle(step))
    return values


def _run(learner: Any, recorder: Any, x1: Any, rounds: Any) -> list[Any]:
    V, plays = TracedDomain(recorder), []
    state = learner.start(x1, V)
    for t in rounds:
        tick()
        plays.append(recorder.play(learner.predict(state)))
        state = learner.update(state, TracedLoss(recorder, {int(t): recorder.number(1)}), t, V)
    return plays


def trace_learner(learner: Any, T: int, constrained: bool = True) -> Trace:
    """The steps of T rounds. A learner that is not made of the traceable steps raises InputError."""
    if isinstance(learner, type) or not all(
        hasattr(learner, name) for name in ("start", "predict", "update")
    ):
        raise InputError(f"the learner must be an instance of a Learner, such as OGD(0.1), not {learner!r}")
    tracer = Tracer(constrained)
    try:
        plays = _run(learner, tracer, tracer.unknown(), map(Round, range(1, T + 1)))
    except InputError:
        if tracer.refusal is None:
            raise
    except (TypeError, AttributeError, ValueError) as error:
        if tracer.refusal is None:
            raise InputError(
                f"the learner cannot be traced ({type(error).__name__}: {error}). {ALLOWED}"
            ) from error
    if tracer.refusal is not None:
        raise tracer.refusal
    rehearsal = _Rehearsal(tracer)
    _run(with_floats(learner), rehearsal, rehearsal.values[0].copy(), range(1, T + 1))
    if next(rehearsal.calls, None) is not None:
        rehearsal.refuse()
    return Trace(tuple(tracer.steps), tuple(plays))


def ignores_origin(trace: Trace) -> bool:
    """Whether moving the problem moves the run with it, so that the start may be taken as the origin."""
    shift = _evaluate(trace.steps, lambda step: 0.0 if isinstance(step, Subgradient) else 1.0)
    errors = [shift[play] - 1 for play in trace.plays]
    for step in trace.steps:
        if isinstance(step, Subgradient):
            errors.append(shift[step.at] - 1)
        elif isinstance(step, Minimiser):
            weight = as_float(step.weight)
            errors.append((shift[step.linear] + weight * (1 - shift[step.centre])) / max(1, weight))
    return all(abs(error) < _ROUNDING for error in errors)
