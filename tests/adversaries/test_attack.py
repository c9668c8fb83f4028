import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import pytest

import ocoverify as ov

QUICK = {"effort": 0.03, "program": False}


@dataclass(frozen=True)
class Momentum(ov.Learner):
    eta: float
    beta: float

    def start(self, x1, V):
        return x1, x1

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        x, previous = state
        return V.project(x - self.eta * loss.subgradient(x) + self.beta * (x - previous)), x


class InPlace(ov.Learner):
    """It cannot run on a batch, and it changes its state in place."""

    def start(self, x1, V):
        return {"x": x1, "squares": 1e-8}

    def predict(self, state):
        return state["x"]

    def update(self, state, loss, t, V):
        g = loss.subgradient(state["x"])
        state["squares"] += float(g @ g)
        state["x"] -= g / math.sqrt(state["squares"])
        state["x"] = V.project(state["x"])
        return state


@pytest.mark.parametrize(
    ("learner", "V"),
    [
        (Momentum(0.1, 0.5), ov.Ball(3)),
        (InPlace(), ov.Box(2)),
        (ov.ONS(1), ov.Ball(2)),
        (ov.Hedge(0.3), ov.Simplex(4)),
        (ov.OGD(0.3), ov.ConvexSet(2, lambda x: [cp.norm1(x) <= 1])),
    ],
)
def test_the_sequence_is_legal_replays_and_beats_the_constructions(learner, V):
    found = ov.attack(learner, V, T=20, G=0.7, **QUICK)
    assert found.gradients.shape == (20, V.dimension)
    assert np.linalg.norm(found.gradients, axis=1).max() <= 0.7
    assert found.regret == pytest.approx(ov.play(learner, found.gradients, V).regret(), rel=1e-7)
    assert found.regret > ov.constructions.random_signs(learner, V, 20, G=0.7).regret
    assert (found.finished, found.notes) == (True, ())


def test_a_seed_gives_one_result_even_beside_another_thread():
    def gradients(seed):
        return ov.attack(Momentum(0.2, 0.7), ov.Ball(2), T=30, seed=seed, **QUICK).gradients

    with ThreadPoolExecutor(2) as pool:
        first, again, other = pool.map(gradients, [1, 1, 2])
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_with_no_time_the_constructions_still_run():
    found = ov.attack(ov.OGD(0.1), ov.Ball(3), T=100, timeout=1e-9)
    assert not found.finished
    assert found.regret >= 10 - 1e-9


@pytest.mark.parametrize(
    ("learner", "T"), [(Momentum(0.3, 0.9), 12), (ov.FTL(), 5), (ov.OnlineFrankWolfe.tuned(5), 5)]
)
def test_search_alone_nears_the_certified_worst_case(learner, T):
    worst = ov.worst_case(learner, T)
    V = ov.Hull(np.random.default_rng(0).permutation(worst.adversary.vertices))
    found = ov.attack(learner, V, T, x1=worst.adversary.start, program=False, effort=0.15)
    assert 0.95 * worst.upper <= found.regret <= worst.upper + 1e-6


def test_the_program_gives_its_adversary_and_a_ceiling():
    worst = ov.worst_case(Momentum(0.2, 0.5), 8)
    V, x1 = worst.adversary.domain, worst.adversary.start
    found = ov.attack(Momentum(0.2, 0.5), V, 8, x1=x1, effort=0.01)
    assert (found.regret, found.ceiling) == pytest.approx((worst.upper, worst.upper), rel=1e-4)


@pytest.mark.parametrize(
    ("learner", "measure", "rate"),
    [
        (ov.Adam(0.5, 0, 0.1), None, 0.6),
        (ov.FTL(), None, 0.99),
        (ov.LazyFTRL(lambda t: t**-0.5), ov.DynamicRegret(2), 0.8),
        (ov.LazyFTRL(lambda t: t**-0.5), ov.AdaptiveRegret(), 0.8),
    ],
)
def test_linear_regret_is_found(learner, measure, rate):
    for T in (60, 240):
        found = ov.attack(learner, ov.Box(1), T, measure=measure, **QUICK)
        assert found.regret >= rate * T
        assert ov.path_length(np.atleast_2d(found.comparator)) <= 2


def test_no_sequence_of_signs_hurts_a_bettor_more():
    signs = np.array(list(itertools.product([-1.0, 1.0], repeat=11)))[..., None]
    worst = max(ov.play(ov.KT(), signs, ov.Reals(1)).regret([5]))
    assert (
        ov.attack(ov.KT(), ov.Reals(1), 11, measure=ov.StaticRegret(radius=5), **QUICK).regret >= worst - 1e-9
    )


def test_rounding_error_in_a_huge_wealth_is_not_regret():
    found = ov.attack(ov.KT(), ov.Reals(1), 200, effort=0.1, program=False)
    assert 25 < found.regret <= 1 + abs(found.gradients.sum())


def test_a_measure_of_your_own():
    found = ov.attack(ov.OGD(0.1), ov.Reals(1), 10, measure=lambda run: run.final_iterate[0], **QUICK)
    assert found.regret == pytest.approx(1)


def test_experts_losses_stay_in_their_range():
    found = ov.attack(ov.Hedge(0.3), ov.Simplex(4), 30, G=2, norm="experts", **QUICK)
    assert 0 <= found.gradients.min() <= found.gradients.max() <= 2
    assert found.regret >= ov.constructions.experts(ov.Hedge(0.3), ov.Simplex(4), 30, G=2).regret


def test_strongly_convex_losses_reach_the_logarithmic_bound_and_replay(tmp_path):
    learner, T = ov.OGD(lambda t: 1 / (2 * t)), 30
    found = ov.attack(learner, ov.Ball(2), T, strong_convexity=2, **QUICK)
    assert found.regret == pytest.approx(sum(1 / t for t in range(1, T + 1)) / 4)
    assert np.linalg.norm(found.gradients, axis=1).max() <= 1 + 1e-12
    found.save(tmp_path / "a.csv")
    assert ov.load_sequence(tmp_path / "a.csv").play(learner).regret() == found.regret


def test_a_logarithmic_claim_is_broken_for_a_constant_step():
    broken = ov.attack(ov.OGD(0.5), ov.Ball(1), 40, strong_convexity=1, bound="1 + log(T)", **QUICK).violation
    run = ov.play(ov.OGD(0.5), broken.run.loss_functions, ov.Ball(1))
    assert run.regret() > 1 + math.log(run.T)


def test_a_violation_is_short_and_simple():
    broken = ov.attack(ov.FTL(), ov.Ball(3), 60, bound="G*D*sqrt(T)", **QUICK).violation
    assert len(broken.gradients) <= 6
    assert np.array_equal(broken.gradients, broken.gradients.round(1))
    assert ov.play(ov.FTL(), broken.gradients, ov.Ball(3)).regret() > 2 * math.sqrt(len(broken.gradients))


def test_a_true_bound_is_not_broken_and_the_learner_follows_the_horizon():
    def tuned(T):
        return ov.OGD(T**-0.5)

    assert ov.attack(tuned, ov.Ball(2), 25, bound="sqrt(T)", **QUICK).violation is None
    assert ov.attack(tuned, ov.Ball(2), 25, bound="0.9*sqrt(T)", **QUICK).violation.run.learner == ov.OGD(1.0)


def test_a_bound_that_depends_on_the_gradients_is_broken_by_small_ones():
    found = ov.attack(ov.OGD(0.25), ov.Ball(1), 16, bound="2*sqrt(S)", **QUICK)
    assert found.regret < found.bound
    assert found.violation.regret > 2 * np.linalg.norm(found.violation.gradients)


def test_a_learner_that_fails_on_some_sequences_is_still_attacked():
    def step(x, g):
        return x - 0.2 / float(abs(g[0]) > 0.5) * g

    found = ov.attack(ov.from_function(step), ov.Box(1), 15, **QUICK)
    assert np.abs(found.gradients).min() > 0.5
    assert "ZeroDivisionError" in found.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"T": 0}, "T must be"),
        ({"T": 10**8}, "at most"),
        ({"G": -1}, "G must be"),
        ({"strong_convexity": -1}, "convexity must"),
        ({"norm": 1}, "norm must be"),
        ({"norm": "experts"}, "Simplex"),
        ({"seed": -1}, "seed"),
        ({"learner": ov.KT()}, "unconstrained"),
        ({"learner": ov.OGD}, "instance"),
        ({"measure": "dynamic"}, "measure must be"),
        ({"domain": ov.Reals(1), "measure": ov.DynamicRegret(1)}, "bounded"),
        ({"bound": "__import__('os')"}, "."),
        ({"bound": "sqrt(K)"}, "uses K"),
        ({"bound": "log(T - 5)"}, "finite real"),
        ({"effort": math.inf, "timeout": math.inf}, "timeout"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ov.InputError, match=message):
        ov.attack(**{"learner": ov.OGD(0.1), "domain": ov.Ball(1), "T": 5, **change})
