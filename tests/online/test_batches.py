"""A batch gives what its sequences give one by one, whatever the learner's code does."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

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
    """It starts in round 11, so that comparing the first rounds would not show it."""

    def start(self, x1, V):
        return {"x": x1, "past": [0 * x1]}

    def predict(self, state):
        return state["x"]

    def update(self, state, loss, t, V):
        g = loss.subgradient(state["x"])
        g = self.change(g) if t > 10 else g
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


def clipped_in_place(g):
    np.clip(g, -0.1, 0.1, g)
    return g


def cleaned_in_place(g):
    h = np.where(g > 0.3, np.nan, g)
    np.nan_to_num(h, copy=False)
    return np.where(h == h, h, 1.0)


def without_its_diagonal(g):
    A = np.outer(g, g)
    np.fill_diagonal(A, 0)
    return A.sum(axis=0)


def into_a_buffer(g):
    buffer = np.zeros(8)
    np.dot(MATRIX, g, buffer)
    return buffer


def hiding_every_error(g):
    try:
        return g * float(g[0])
    except BaseException:
        return g


def matching(g):
    match g[0]:
        case float():
            return g
    return -g


@functools.singledispatch
def by_type(g):
    return -g


by_type.register(np.ndarray, lambda g: g)

TOGETHER = {
    "complex numbers": lambda g: g * np.real(np.vdot(np.fft.fft(g), np.fft.fft(g))),
    "a tie in rounding": lambda g: g if np.linalg.norm(g / np.sqrt(g @ g)) >= 1 else -g,
    "a tie in a sum": lambda g: g * np.sign((g - g.mean()).sum()),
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
    "scalar test": lambda g: g if np.isscalar(g @ g) else -g,
    "exact type": lambda g: g if type(g) is np.ndarray else -g,
    "class": lambda g: g if g.__class__ == np.ndarray else -g,
    "attribute test": lambda g: g if hasattr(g, "__array_interface__") else -g,
    "identity": lambda g: -g if g.copy() is g else g,
    "match": matching,
    "dispatch": by_type,
    "hidden refusal": hiding_every_error,
    "clip in place": clipped_in_place,
    "nan_to_num in place": cleaned_in_place,
    "fill_diagonal": without_its_diagonal,
    "positional out": into_a_buffer,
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


class Remembering(ov.Learner):
    """Its step is what `step(self, memory, g)` returns, along with the next memory."""

    def __init__(self, step, memory=None, **attributes):
        self.step, self.memory = step, memory
        vars(self).update(attributes)

    def start(self, x1, V):
        self.dimension = len(x1)
        return x1, self.memory

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        g = loss.subgradient(state[0])
        eta, memory = self.step(self, state[1], g)
        return V.project(state[0] - eta * g), memory


def counting(self, memory, g):
    self.rounds += 1
    return (0.5 if g[0] > 0 else 1) / self.rounds, None


def listing(self, memory, g):
    self.seen.append(1)
    return (0.5 if g[0] > 0 else 1) / len(self.seen), None


def decaying(self, memory, g):
    rates = self.rates
    rates *= 0.9
    return rates if g[0] > 0 else rates / 2, None


def drawing(self, memory, g):
    return self.rng.random() * (1 if g[0] > 0 else 2), None


def doubling(self, k, g):
    return 1 - 2**k / 2.0**k + 0.1, k + 9 if g[0] > 0 else k


def voting(self, votes, g):
    return 0.1 * (votes[0] + votes[1]), (bool(g[0] > 0), bool(g[1] > 0))


@pytest.mark.parametrize(
    "learner",
    [
        Remembering(counting, rounds=0),
        Remembering(listing, seen=[]),
        Remembering(decaying, rates=np.ones(8)),
        Remembering(drawing, rng=np.random.default_rng(0)),
        Remembering(doubling, 0),
        Remembering(voting, (False, False)),
    ],
    ids=lambda learner: learner.step.__name__,
)
def test_memory_that_a_batch_cannot_hold(learner):
    assert_equal_to_single_runs(learner, ov.Ball(8), vectorised=False)


def test_a_plain_class_with_tables_and_counters_is_vectorised():
    def step(self, count, g):
        return self.rates[0] * self.scales["g"] / (count + self.dimension), count + 1 if g[0] > 0 else count

    assert_equal_to_single_runs(Remembering(step, 0, rates=[0.5], scales={"g": np.ones(8)}), ov.Ball(8))


def test_states_of_a_users_own_classes_are_vectorised():
    class Pair(NamedTuple):
        x: np.ndarray
        size: float = 0.0

    @dataclass(slots=True)
    class State:
        pair: Pair

    @dataclass(frozen=True)
    class Scaled(ov.OGD):
        def __post_init__(self):
            assert isinstance(self.eta, float)

        def start(self, x1, V):
            return State(Pair(x1))

        def predict(self, state):
            return state.pair.x

        def update(self, state, loss, t, V):
            x, size = state.pair
            with np.errstate(all="ignore"):
                size = max(size, np.linalg.norm(loss.subgradient(x)))
            x = super().update(x, loss, t, V) / (1 + size * math.sqrt(t))
            return replace(state, pair=state.pair._replace(x=x, size=size))

    assert_equal_to_single_runs(Scaled(0.5), ov.Ball(8))


SEEN = []


def test_an_abandoned_batch_leaves_nothing_in_a_global_list():
    SEEN.clear()
    batch = ov.play(Transformed(lambda g: SEEN.append(g) or g), G, ov.Ball(8))
    assert not batch.vectorised
    assert SEEN == []


def test_sequences_do_not_share_their_draws_from_a_global_generator():
    learner = Transformed(lambda g: g + np.random.normal(size=8))
    assert len(np.unique(ov.play(learner, 0 * G, ov.Ball(8)).final_iterate, axis=0)) == 8


def test_a_division_by_zero_is_an_error_in_a_batch_too():
    def step(self, count, g):
        return min(1, 1 / count), 1 if g[0] > 0 else 0

    with pytest.raises(ZeroDivisionError):
        ov.play(Remembering(step, 1), G, ov.Ball(8))


class Queueing(ov.Learner):
    def __init__(self, is_aliased):
        self.is_aliased = is_aliased

    def start(self, x1, V):
        queue = [x1]
        return queue, queue if self.is_aliased else []

    def predict(self, state):
        return state[1][-1] if self.is_aliased else state[0].pop()

    def update(self, state, loss, t, V):
        state[0].append(V.project(-loss.subgradient(V.centre) / (1 + len(state[0]))))
        return state


@pytest.mark.parametrize("is_aliased", [True, False], ids=["two names for a list", "a predict that pops"])
def test_a_state_that_cannot_be_copied_for_each_pass(is_aliased):
    assert_equal_to_single_runs(Queueing(is_aliased), ov.Ball(8), vectorised=False)
