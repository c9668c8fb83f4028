"""The proved bounds, evaluated on runs over the iris data that scikit-learn ships."""

import math

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.preprocessing import normalize, scale

import ocoverify as ov


def played(learner, V):
    features, labels = load_iris(return_X_y=True)
    rows = normalize(scale(features))[:, : V.dimension]
    return ov.play(
        learner, [ov.LogisticLoss(a, -1 if y else 1) for a, y in zip(rows, labels, strict=False)], V
    )


def assert_confirmed(entry, run):
    u = ov.Ball(run.domain.dimension).argmin(run.loss_sum)
    confirmation = entry.confirm(run, u=u)
    assert confirmation
    rounds, regret, bound = confirmation.sides[-1]
    assert rounds == run.T
    assert run.regret(u) == pytest.approx(regret)
    assert regret <= bound


@pytest.mark.parametrize(
    ("learner", "V"),
    [
        (ov.FTRL(0.2), ov.Ball(4)),
        (ov.ONS(lam=math.exp(-1)), ov.Ball(4)),
        (ov.VectorKT(), ov.Reals(4)),
        (ov.KT(), ov.Reals(1)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_learners_theorem_holds(learner, V):
    run = played(learner, V)
    assert np.mean(run.losses[-100:]) < math.log(2)
    assert_confirmed(ov.theorem(learner.theorem), run)
