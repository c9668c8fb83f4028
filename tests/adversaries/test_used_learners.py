"""No call changes the user's learner, or plays one that an earlier run has used."""

import threading
from dataclasses import dataclass

import numpy as np
import pytest

import ocoverify as ov

V = ov.Box(1, -100, 100)
SIGNS = np.array([[1.0], [-1], [-1], [-1], [-1]])


class BoldOnce(ov.Learner):
    def __init__(self):
        self.first = True

    def start(self, x1, V):
        return x1

    def predict(self, state):
        return state

    def update(self, state, loss, t, V):
        eta, self.first = 10 if self.first else 0.1, False
        return V.project(state - eta * loss.subgradient(state))


PURE = ov.OGD(lambda t: 10 if t == 1 else 0.1)
CALLS = {
    "play": lambda learner: ov.play(learner, SIGNS, V).regret([0]),
    "batch": lambda learner: ov.play(learner, np.array([SIGNS] * 9), V).regret([0]).min(),
    "inside another": lambda learner: ov.play(ov.OnlineToBatch(learner), SIGNS, V).regret([0]),
    "sequence": lambda learner: ov.LossSequence(SIGNS, V).play(learner).regret([0]),
    "construction": lambda learner: ov.constructions.random_signs(learner, V, 6).regret,
    "attack": lambda learner: ov.attack(learner, V, 5, measure=ov.StaticRegret([0]), effort=0.02).regret,
    "curved attack": lambda learner: ov.attack(learner, ov.Box(1), 2, strong_convexity=1, effort=0.02).regret,
    "sweep": lambda learner: ov.sweep(lambda T: ov.play(learner, SIGNS[:T], V), jobs=1, T=[2, 5]).rows[1][
        "regret"
    ],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_learner_that_changes_itself_is_met_fresh_and_left_fresh(call):
    learner = BoldOnce()
    assert [call(learner), call(learner)] == pytest.approx([call(PURE)] * 2, rel=1e-3)
    assert learner.first


def test_the_bold_step_is_in_the_regret():
    assert CALLS["play"](BoldOnce()) == pytest.approx(39.4)


class Wired(BoldOnce):
    """Its helpers were bound to it when it was made."""

    def __init__(self):
        self.past = []
        self.remember, self.rate = self.past.append, lambda: 10 if len(self.past) == 1 else 0.1

    def update(self, state, loss, t, V):
        self.remember(t)
        return V.project(state - self.rate() * loss.subgradient(state))


def closing_over_a_flag():
    first = True

    def step(x, g):
        nonlocal first
        eta, first = 10 if first else 0.1, False
        return x - eta * g

    return ov.from_function(step)


def closing_over_a_list():
    rates = [10]
    return ov.OGD(lambda t: rates.pop() if rates else 0.1)


@pytest.mark.parametrize("name", ["play", "batch", "attack"])
@pytest.mark.parametrize("make", [Wired, closing_over_a_flag, closing_over_a_list])
def test_what_its_functions_close_over_is_part_of_a_learner(make, name):
    learner, call = make(), CALLS[name]
    assert [call(learner), call(learner)] == pytest.approx([call(PURE)] * 2, rel=1e-3)


COUNT, PENDING, RATE = 0, [10], np.array([10.0])


def counting_globally(t):
    global COUNT
    COUNT += 1
    return 10 if COUNT == 1 else 0.1


def popping_a_global(t):
    return PENDING.pop() if PENDING else 0.1


def overwriting_an_array(t):
    rate, RATE[0] = RATE[0], 0.1
    return rate


def popping_a_default(t, pending=[10]):  # noqa: B006
    return pending.pop() if pending else 0.1


class OnTheClass:
    first = True

    def __call__(self, t):
        rate, type(self).first = 10 if self.first else 0.1, False
        return rate


@pytest.mark.parametrize("name", ["play", "batch", "construction", "attack"])
@pytest.mark.parametrize(
    "schedule", [counting_globally, popping_a_global, overwriting_an_array, popping_a_default, OnTheClass()]
)
def test_classes_and_globals_are_met_fresh_and_left_fresh(schedule, name):
    learner, call = ov.OGD(schedule), CALLS[name]
    assert [call(learner), call(learner)] == pytest.approx([call(PURE)] * 2, rel=1e-3)
    assert ov.theorem("ogd-regret").confirm(ov.play(learner, SIGNS, V)).round == 2
    assert ov.worst_case(learner, 5, constrained=False).upper == pytest.approx(42.4, rel=1e-4)
    assert (COUNT, PENDING, RATE[0], popping_a_default.__defaults__, OnTheClass.first) == (
        0,
        [10],
        10,
        ([10],),
        True,
    )


HINTS = []


def test_what_a_stream_of_losses_records_is_kept():
    def stream():
        for g in SIGNS:
            HINTS.append(0.1)
            yield g

    ov.play(ov.OGD(lambda t: HINTS[t - 1]), stream(), V)
    assert HINTS == [0.1] * 5


class Halving:
    rate = 2.0

    def __call__(self, t):
        self.rate /= 2
        return self.rate


def test_a_schedule_that_remembers_is_not_used_up():
    learner = ov.OGD(Halving())
    run = ov.play(learner, SIGNS[:3], V)
    ov.theorem("ogd-regret").confirm(run)
    assert run.step_sizes.tolist() == run.step_sizes.tolist() == [1, 0.5, 0.25]
    assert vars(learner.eta) == {}


@dataclass(frozen=True)
class Holding(ov.OGD):
    part: object = None

    def update(self, state, loss, t, V):
        return super().update(state, loss, t, V) if self.part[0] is SHARED[0] else state


SHARED = [object(), np, threading.Lock()]


def test_markers_modules_and_locks_are_shared_with_the_copy():
    assert ov.play(Holding(1.0, SHARED), SIGNS, V).final_iterate == [3]


def test_a_part_that_would_be_used_up_and_cannot_be_copied_is_named():
    with pytest.raises(ov.InputError, match=r"generator.*start\(\)"):
        ov.play(Holding(1.0, (1 / t for t in range(1, 9))), SIGNS, V)


def test_a_loss_is_measured_at_the_point_that_was_recorded():
    class Noisy(ov.OGD):
        def predict(self, state):
            return state + np.random.normal(size=1)

    run = ov.play(Noisy(0.1), [ov.QuadraticLoss([0])] * 5, V)
    assert run.losses == pytest.approx(run.iterates[:, 0] ** 2 / 2)
