"""Learners whose traced run is not their real one get an error, never a verdict about another learner."""

import cProfile
import dataclasses
import itertools
import random
from collections import deque
from dataclasses import dataclass

import numpy as np
import pytest
import sympy

import ocoverify as ov
from ocoverify.bounds.potentials.recurrence import recurrence_of
from ocoverify.bounds.stating import problem_class, problem_of
from ocoverify.language.display import show
from ocoverify.worstcase.unrolling import trace_learner

SHARED = np.random.default_rng(0)


@dataclass(frozen=True)
class Descent(ov.Learner):
    """Its step size is `size(x, loss, t, V, memory)`, and its memory begins as `memory()`."""

    size: object
    memory: object = tuple

    def start(self, x1, V):
        return x1, self.memory()

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        x, memory = state
        return V.project(x - self.size(x, loss, t, V, memory) * loss.subgradient(x)), memory


def rarely(draw):
    return -1 if draw < 1e-9 else 0.1


def late(count):
    return -1 if count > 5000 else 0.1


def guarded(attempt):
    try:
        return attempt()
    except Exception:
        return 0.1


@pytest.mark.parametrize("analyse", [lambda learner: ov.worst_case(learner, 3), ov.regret_bound])
@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (Descent(lambda x, loss, t, V, _: getattr(V, "radius", 0.1)), "V.radius"),
        (Descent(lambda x, loss, t, V, _: guarded(lambda: V.sides)), "V.sides"),
        (Descent(lambda x, loss, t, V, _: 1 if hasattr(loss, "gradient") else 0.1), "loss.gradient"),
        (Descent(lambda x, loss, t, V, _: late(getattr(x, "nbytes", 0))), "nbytes"),
        (Descent(lambda x, loss, t, V, _: 1 if isinstance(V, ov.Simplex) else 0.1), "type"),
        (Descent(lambda x, loss, t, V, _: 1 if isinstance(loss, ov.HingeLoss) else 0.1), "type"),
        (Descent(lambda x, loss, t, V, _: 1 if type(V) is ov.Ball else 0.1), "type of V"),
        (Descent(lambda x, loss, t, V, _: 1 if loss.__class__ is ov.HingeLoss else 0.1), "type of loss"),
        (Descent(lambda *_: rarely(random.random())), "random"),
        (Descent(lambda *_: rarely(np.random.rand())), "random"),
        (Descent(lambda *_: rarely(SHARED.random())), "random"),
        (Descent(lambda x, loss, t, V, own: rarely(own.random()), np.random.default_rng), "random"),
        (Descent(lambda *_: 1 / 0), "ZeroDivisionError"),
    ],
)
def test_by_both_analyses(learner, cause, analyse):
    with pytest.raises(ov.InputError, match=cause):
        analyse(learner)


@pytest.mark.parametrize(
    "size",
    [
        lambda x, loss, t, V, _: getattr(V, "diameter", 0.1),
        lambda x, loss, t, V, _: guarded(lambda: V.dimension),
        lambda x, loss, t, V, _: late(getattr(x, "size", 0)),
    ],
)
def test_a_linear_program_knows_neither_the_dimension_nor_the_diameter(size):
    with pytest.raises(ov.InputError, match=r"dimension|V\.diameter"):
        trace_learner(Descent(size), 3)
    with pytest.raises(ov.InputError, match=r"dimension|V\.diameter"):
        recurrence_of(Descent(size), True, ())


class Schedule:
    __slots__ = ("calls",)

    def __call__(self, *_):
        self.calls = getattr(self, "calls", 0) + 1
        return late(self.calls)


@dataclass
class Record:
    def __post_init__(self):
        self.rounds = 0


def count_in_record(x, loss, t, V, record):
    record.rounds += 1
    return late(record.rounds)


@pytest.mark.parametrize(
    "learner",
    [
        Descent(lambda x, loss, t, V, count: late(np.add(count, 1, out=count)[0]), lambda: np.zeros(1)),
        Descent(lambda x, loss, t, V, count: late(next(count)), itertools.count),
        Descent(lambda x, loss, t, V, seen: late(seen.add(len(seen)) or len(seen)), set),
        Descent(lambda x, loss, t, V, schedule: schedule(), Schedule),
        Descent(lambda x, loss, t, V, _: guarded(lambda: {5000: -1}[t])),
        Descent(lambda x, loss, t, V, _: -1 if sympy.Mod(t, 300) == 0 else 0.1),
    ],
)
def test_a_late_change_matters_only_for_every_horizon(learner):
    with pytest.raises(ov.InputError):
        ov.regret_bound(learner)
    assert ov.worst_case(learner, 3).upper == pytest.approx(2.7, rel=1e-4)


@pytest.mark.parametrize(
    "learner",
    [
        Descent(count_in_record, Record),
        Descent(lambda x, loss, t, V, _: guarded(lambda: 0.1 if 5000 // t else -1)),
        Descent(lambda *_: -1 if ETA == 1 else ETA),
        Descent(lambda *_: ETA if 2 * ETA != 3 else -1),
        Descent(lambda *_: -1 if ETA in (0.5, 2) else ETA),
    ],
)
def test_a_test_of_a_round_or_a_symbol_is_a_branch_of_the_recurrence(learner):
    with pytest.raises(ov.InputError):
        recurrence_of(learner, True, ())
    kind = problem_class(learner, 1, 1, 0, None, True, None, None, None, None)
    assert any(
        "ite(" in show(term) and "-1" in show(term) for term in problem_of(learner, kind).equations.terms()
    )


def by_identity(x, y, g, t):
    return -g if y is x else g, lambda new: new if g @ g > 0.99 else new.copy()


def through_integers(x, y, g, t):
    y = y.copy()
    y[:] = g
    return y, lambda new: np.full(len(x), 0) if t >= 60 else 0 * x


def through_a_longer_queue(x, queue, g, t):
    queue.append(g)
    return queue[0], lambda new: deque([0 * x], 2 if t >= 60 else 1)


@pytest.mark.parametrize(
    ("rule", "first", "cause"),
    [
        (by_identity, np.copy, "whether two objects are one"),
        (through_integers, np.copy, "computes other values"),
        (through_a_longer_queue, lambda x1: deque([0 * x1], 1), "shape of its state"),
    ],
)
def test_a_late_branch_that_changes_no_value_of_the_state_may_still_change_the_learner(rule, first, cause):
    """Each is gradient descent in any short run, and has linear regret."""

    class Late(ov.Learner):
        def start(self, x1, V):
            return x1, first(x1)

        def predict(self, state):
            return state[0]

        def update(self, state, loss, t, V):
            direction, kept = rule(*state, loss.subgradient(state[0]), t)
            new = V.project(state[0] - 0.1 * direction)
            return new, kept(new)

    assert ov.play(Late(), [[0.999]] * 70 + [[-0.999]] * 130, ov.Ball(1)).regret() > 100
    with pytest.raises(ov.InputError, match=cause):
        ov.regret_bound(Late(), D=2)


def test_a_counter_outside_the_state():
    with pytest.raises(ov.InputError, match="changed an object"):
        ov.regret_bound(Descent(Schedule()))


def test_a_seeded_generator_is_one_schedule():
    learner = Descent(lambda x, loss, t, V, own: rarely(own.random()), lambda: np.random.default_rng(0))
    assert ov.worst_case(learner, 3).upper == pytest.approx(2.7, rel=1e-4)


def test_a_test_that_every_set_passes_is_harmless():
    learner = Descent(lambda x, loss, t, V, _: isinstance(V, ov.Domain) * isinstance(loss, ov.Loss) / 10)
    assert ov.regret_bound(learner).bound == ov.regret_bound(ov.OGD(0.1)).bound


def test_a_learner_may_keep_the_domain():
    class Keeping(ov.Learner):
        def start(self, x1, V):
            self.V = V
            return x1

        def predict(self, state):
            return self.V.project(state)

        def update(self, state, loss, t, V):
            return state - 0.1 * loss.subgradient(self.predict(state))

    assert ov.worst_case(Keeping(), 3).upper == pytest.approx(2.7, rel=1e-4)
    assert ov.regret_bound(Keeping())


@dataclass(frozen=True)
class LateLosses(ov.Learner):
    """It gets each loss two rounds late. Until then it follows `opening` times the current one."""

    opening: float

    def start(self, x1, V):
        return x1, 0, 0

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        x, old, newer = state
        known = self.opening * loss if old == 0 else old
        return V.project(x - 0.1 * known.subgradient(x)), newer, loss


def test_rounds_in_which_a_stored_loss_is_still_zero():
    assert ov.worst_case(LateLosses(0), 5).lower <= ov.regret_bound(LateLosses(0)).bound.subs("T", 5)
    with pytest.raises(ov.InputError, match="round 1"):
        recurrence_of(LateLosses(50), True, ())
    with pytest.raises(ov.InputError, match="whole losses"):
        ov.regret_bound(LateLosses(50))


def test_a_missing_return_is_not_the_origin(stepping):
    learner = stepping(lambda x, loss, t, V: None)
    with pytest.raises(ov.InputError, match="NoneType"):
        ov.worst_case(learner, 2, start_norm=0)
    with pytest.raises(ov.InputError, match="NoneType"):
        ov.regret_bound(learner, start_norm=0)


def test_a_faint_pull_to_the_origin_is_noticed(stepping):
    learner = stepping(lambda x, loss, t, V: V.argmin(loss, centre=0 * x, weight=1e-13))
    with pytest.raises(ov.InputError, match="start_norm"):
        ov.worst_case(learner, 2, G=1e-13)


def test_a_result_cannot_be_given_other_numbers():
    worst, bound = ov.worst_case(ov.OGD(0.5), 2), ov.regret_bound(ov.OGD(0.5))
    for result, change in [(worst, {"upper": 0}), (worst, {"bracket": worst}), (bound, {"bound": 0})]:
        with pytest.raises(TypeError):
            dataclasses.replace(result, **change)
    assert dataclasses.replace(bound, claim=sympy.S.Zero).bound == bound.bound
    with pytest.raises(ov.InputError, match="two problems"):
        worst.bracket & ov.worst_case(ov.OGD(0.5), 1).bracket


ETA = sympy.Symbol("eta")


@pytest.mark.parametrize(
    "size",
    [
        lambda *_: -1 if sympy.Symbol("eta") == 1 else ETA,
        lambda x, loss, t, *_: -1 if sympy.Mod(t, 7001) == 0 else 0.1,
    ],
)
def test_a_test_of_a_symbols_value_is_refused(size):
    with pytest.raises(ov.InputError, match="depends on a symbol's value"):
        ov.regret_bound(Descent(size))


def test_a_test_that_no_positive_value_passes_is_allowed():
    assert ov.regret_bound(Descent(lambda *_: 1 if ETA == 0 or ETA == "auto" else ETA))


def test_a_profiler_keeps_running_through_a_trace():
    def afterwards():
        return 1

    with cProfile.Profile() as profile:
        ov.worst_case(ov.OGD(0.5), 2)
        afterwards()
    assert afterwards.__code__ in {entry.code for entry in profile.getstats()}
