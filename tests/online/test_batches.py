"""A batch gives what its sequences give one by one, whatever the learner's code does."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

import ocoverify as ov

# Equal sizes on the batch and vector axes would let a confusion of the two broadcast silently.
G = np.random.default_rng(0).uniform(-0.35, 0.35, size=(8, 20, 8))
MATRIX = np.random.default_rng(1).normal(size=(8, 8))


def assert_equal_to_single_runs(learner, V, vectorised=True):
    batch, u = ov.play(learner, G, V), np.linspace(0, 0.2, 8)
    runs = [ov.play(learner, g, V) for g in G]
    for name in ("iterates", "gradients", "losses", "final_iterate"):
        np.testing.assert_allclose(getattr(batch, name), [getattr(run, name) for run in runs], atol=1e-9)
    assert batch.regret(u) == pytest.approx([run.regret(u) for run in runs])
    assert ov.play(learner, G, V, keep_iterates=False).regret(u) == pytest.approx(batch.regret(u))
    assert batch.regret_curve(u)[:, -1] == pytest.approx(batch.regret(u))
    assert batch.vectorised == vectorised


@dataclass(frozen=True)
class Transformed(ov.Learner):
    change: Callable

    def start(self, x1, V):
        return {"x": x1, "past": [0 * x1]}

    def predict(self, state):
        return state["x"]

    def update(self, state, loss, t, V):
        g = self.change(loss.subgradient(state["x"]))
        state["past"].append(g)
        return {"x": V.project(state["x"] - 0.3 * g - 0.1 * state["past"].pop(0)), "past": state["past"]}


def halve_until_small(g):
    while np.linalg.norm(g) > 0.14:
        g = g / 2
    return g


def in_place(g):
    g[0] = 0
    g *= 2
    return g


def forgiving(g):
    try:
        return g / math.sqrt(g @ g)
    except Exception:
        return g


TOGETHER = {
    "norm": lambda g: g / np.linalg.norm(g),
    "other norms": lambda g: (
        g * np.linalg.norm(g, 1) * np.linalg.norm(g, np.inf) * np.linalg.norm(np.outer(g, g))
    ),
    "python max": lambda g: g / max(0.55, np.linalg.norm(g)),
    "branches": lambda g: g if g[0] > 0.1 else -g if g[1] > 0 and g.sum() < 0 else np.ones(8),
    "loop": halve_until_small,
    "reductions": lambda g: (g - g.mean()) * np.abs(g).max() / len(g) + np.cumsum(g) * sum(g),
    "indexing": lambda g: g[::-1] * g[np.argmax(g)] + g[[1, 0, 2, 3, 4, 5, 7, 6]],
    "matrices": lambda g: MATRIX @ g + g @ MATRIX + np.linalg.solve(np.eye(8) + np.outer(g, g).T, g),
    "selection": lambda g: np.where(g > 0, np.clip(g, 0, 0.1), np.sign(g)) + np.roll(g, 1) * np.median(g),
}
ONE_BY_ONE = {
    "float": lambda g: g * float(g[0]),
    "asarray": lambda g: np.asarray(g) / np.linalg.norm(np.asarray(g)),
    "mask": lambda g: g * g[g > 0].sum(),
    "in place": in_place,
    "caught error": forgiving,
    "type test": lambda g: g if isinstance(g, np.ndarray) else -g,
}


@pytest.mark.parametrize("name", TOGETHER | ONE_BY_ONE)
def test_a_users_code(name):
    assert_equal_to_single_runs(Transformed((TOGETHER | ONE_BY_ONE)[name]), ov.Ball(8), name in TOGETHER)


@pytest.mark.parametrize(
    "V", [ov.Ball(8, 0.5, np.ones(8)), ov.Box(8, 0, 0.3), ov.Simplex(8), ov.Hull(MATRIX)], ids=repr
)
@pytest.mark.parametrize(
    "learner", [ov.OGD(0.5), ov.FTRL(0.5), ov.FTL(), ov.OnlineFrankWolfe.tuned(20)], ids=repr
)
def test_every_domain(learner, V):
    assert_equal_to_single_runs(learner, V)


@pytest.mark.parametrize(
    ("learner", "V"),
    [
        (ov.Hedge(0.5), ov.Simplex(8)),
        (ov.ONS(9.0, 0.5), ov.Ball(8)),
        (ov.FTAL(1.0), ov.Ball(8)),
        (ov.AdaGrad(), ov.Box(8)),
        (ov.AdaGradNorm(), ov.Ball(8)),
        (ov.AMSGrad(0.5), ov.Ball(8)),
        (ov.DynamicEnsemble(20), ov.Ball(8)),
        (ov.AdaptiveEnsemble(), ov.Ball(8)),
        (ov.LengthDirection(), ov.Reals(8)),
        (ov.NormalisedGradient(ov.VectorKT()), ov.Reals(8)),
        (ov.OnlineToNonconvex(1.0, 6), ov.Reals(8)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_learner(learner, V):
    assert_equal_to_single_runs(learner, V)


def test_an_error_names_its_sequence_and_round():
    bad = G.copy()
    bad[5, 12, 0] = 2
    with pytest.raises(ov.InputError, match="sequence 5: round 13"):
        ov.play(ov.VectorKT(), bad, ov.Reals(8))


def test_a_batch_of_loss_objects():
    sequences = [[ov.SquareLoss(g, 1) for g in rows] for rows in G[:2]]
    expected = [ov.play(ov.OGD(0.1), losses, ov.Ball(8)).regret() for losses in sequences]
    assert ov.play(ov.OGD(0.1), sequences, ov.Ball(8)).regret() == pytest.approx(expected)


def test_a_learner_that_counts_outside_its_state_is_played_one_by_one():
    class Counting(ov.Learner):
        def start(self, x1, V):
            self.rounds = 0
            return x1

        def predict(self, state):
            return state

        def update(self, state, loss, t, V):
            self.rounds += 1
            g = loss.subgradient(state)
            return V.project(state - (g / 2 if t > 10 and g[0] > 0 else g) / self.rounds)

    assert_equal_to_single_runs(Counting(), ov.Ball(8), vectorised=False)
