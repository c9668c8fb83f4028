"""A student's faulty gradient descent is caught, in the round where it first goes wrong."""

from dataclasses import dataclass

import numpy as np
import pytest

import ocoverify as ov

GRADIENTS = np.array([[0, 0], [0, 0], [1, 0], [1, 0], [0.6, 0.8], [0, 1], [0, 1]])


@dataclass(frozen=True)
class Student(ov.Learner):
    eta: object
    sign: int = -1
    lag: int = 0
    project: object = lambda V, y: V.project(y)

    def start(self, x1, V):
        return x1

    def predict(self, x):
        return x

    def update(self, x, loss, t, V):
        return self.project(V, x + self.sign * ov.step_size(self.eta, t + self.lag) * loss.subgradient(x))


def confirmed(id, learner, **values):
    return ov.theorem(id).confirm(ov.play(learner, GRADIENTS, ov.Ball(2)), **values)


@pytest.mark.parametrize("id", ["ogd-one-step", "ogd-regret", "omd-regret"])
def test_a_correct_learner_is_confirmed(id):
    result = confirmed(id, Student(0.4))
    assert result
    assert 0 < result.ratio <= 1 + 1e-9


@pytest.mark.parametrize(
    ("id", "learner", "round"),
    [
        ("ogd-regret", Student(0.4, sign=1), 3),
        ("ogd-regret", Student(0.4, project=lambda V, y: y), 5),
        ("ogd-regret", Student(0.4, project=lambda V, y: V.project(np.clip(y, -0.9, 0.9))), 5),
        ("ogd-one-step", Student(lambda t: t**-0.5, lag=1), 3),
    ],
)
def test_a_fault_breaks_the_step_hypothesis_in_its_round(id, learner, round):
    result = confirmed(id, learner)
    assert (bool(result), result.broken, result.hypothesis, result.round) == (
        False,
        "hypothesis",
        "step",
        round,
    )


def test_a_comparator_outside_the_domain_is_a_broken_hypothesis():
    assert confirmed("ogd-regret", Student(0.4), u=[3, 0]).hypothesis == "comparator"


def test_a_false_bound_is_a_broken_conclusion():
    true = ov.theorem("ogd-regret")
    false = ov.Entry(
        "too-good", "regret <= 3/2", title="", given=true.given, define=true.define, vectors=true.vectors,
        integers="T", twin=true.twin, trials=true.trials,
    )  # fmt: skip
    run = ov.play(ov.OGD(0.1), [[1]] * 5, ov.Ball(1))
    result = false.confirm(run)
    assert (result.broken, result.round) == ("conclusion", 2)


def test_a_missing_parameter_is_named():
    with pytest.raises(ov.InputError, match="pass eta="):
        confirmed("ogd-regret", ov.FTL())
