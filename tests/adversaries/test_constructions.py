"""Every construction causes its guaranteed regret, against every built-in learner that plays there."""

import itertools
import math

import numpy as np
import pytest

import ocoverify as ov
from ocoverify import constructions, games

T = 48
ANYWHERE = [
    ov.OGD(0.2),
    ov.OMD(0.1),
    ov.FTRL(0.2),
    ov.LazyFTRL(lambda t: t**-0.5),
    ov.OptimisticOGD(0.2),
    ov.ONS(0.5, eps=1),
    ov.AdaGrad(D=2),
    ov.AdaGradNorm(D=2),
    ov.Adam(0.3),
    ov.AMSGrad(0.3),
    ov.OnlineToBatch(ov.OGD(0.1)),
    ov.NormalisedGradient(ov.OGD(0.1)),
]
BOUNDED = [
    *ANYWHERE,
    ov.FTL(),
    ov.FTAL(0.5),
    ov.OnlineFrankWolfe.tuned(T),
    ov.DynamicEnsemble(T),
    ov.AdaptiveEnsemble(G=3),
]
BETTORS = [ov.KT(), ov.VectorKT(), ov.LengthDirection()]
DOMAINS = [ov.Ball(3, 0.5, [1, 0, 0]), ov.Box([0, -1], [1, 1]), ov.Simplex(3)]


def name(value):
    return type(value).__name__


def assert_forces(result, bound):
    assert result.regret >= result.bound - 1e-7
    assert result.bound >= bound - 1e-9


@pytest.mark.parametrize("learner", BOUNDED, ids=name)
def test_bounds_on_bounded_domains(learner):
    for V in DOMAINS:
        D = V.diameter
        signs = constructions.random_signs(learner, V, T, G=2)
        assert_forces(signs, 2 * D * math.sqrt(T / 8))
        assert np.linalg.norm(signs.gradients, axis=1).max() <= 2
        moving = constructions.blocks(learner, V, T, budget=3.5 * D)
        assert_forces(moving, math.sqrt(D * T * 4.5 * D / 32))
        assert ov.path_length(moving.comparator) <= 3.5 * D
        curved = D**2 * (math.log(T) - math.log(math.log(T))) / 8
        assert_forces(constructions.strongly_convex(learner, V, T, mu=0.5), curved / 2)
        assert_forces(constructions.exp_concave(learner, V, T), curved)


@pytest.mark.parametrize("learner", BOUNDED + BETTORS, ids=name)
def test_orthogonal_gradients_force_root_T(learner):
    for d in (2, 5):
        V, rules = (ov.Reals(d), {"radius": 3}) if learner in BETTORS else (ov.Ball(d, 3), {})
        assert_forces(constructions.orthogonal(learner, V, T, **rules), 3 * math.sqrt(T))


@pytest.mark.parametrize("learner", [*BOUNDED, ov.Hedge(0.5)], ids=name)
def test_experts(learner):
    result = constructions.experts(learner, ov.Simplex(9), T)
    assert_forces(result, math.sqrt(3 * T / 8))
    assert set(result.gradients.ravel()) == {0, 1}


def test_coordinates_of_a_box_are_separate_games_under_the_maximum_norm():
    result = constructions.random_signs(ov.AdaGrad(), ov.Box(4), T, norm="inf")
    assert_forces(result, 4 * games.one_dimension(T).value)


@pytest.mark.parametrize("V", [*DOMAINS, ov.Hull([[0, 0], [3, 1], [1, 2]])], ids=name)
def test_alternating_losses_fool_the_leader(V):
    assert_forces(constructions.alternating(ov.FTL(), V, T), V.diameter * (T - 1) / 2)
    assert constructions.alternating(ov.OGD(0.1), V, T).bound is None


@pytest.mark.parametrize("learner", BETTORS, ids=name)
def test_safe_bettors_pay_a_logarithmic_factor(learner):
    assert_forces(
        constructions.unconstrained(learner, ov.Reals(1), 400, radius=1000), 3 * 1000 * math.sqrt(400)
    )


@pytest.mark.parametrize("learner", ANYWHERE, ids=name)
def test_other_learners_pay_it_or_risk_more_than_eps(learner):
    result = constructions.unconstrained(learner, ov.Reals(1), T, radius=100, eps=0.5)
    assert result.run.regret([0]) > 0.5 if result.bound is None else result.regret >= result.bound - 1e-7


def test_adam_counterexample():
    assert_forces(constructions.adam_counterexample(ov.Adam(0.5, 0, 1 / 17), 300, C=4), 400)
    repaired = constructions.adam_counterexample(ov.AMSGrad(0.5, 0, 1 / 17), 300, C=4)
    assert repaired.bound is None
    assert repaired.regret < 200


def test_a_construction_names_the_domain_that_it_needs():
    with pytest.raises(ov.InputError, match="Ball or Reals"):
        constructions.orthogonal(ov.OGD(0.1), ov.Box(3), T)


SIGNS = np.array(list(itertools.product([-1.0, 1.0], repeat=7)))[..., None]


def test_game_values_are_what_their_learners_suffer_on_every_sequence():
    line, pair = games.one_dimension(7, G=2, D=3), games.two_experts(7)
    mean_distance = np.abs(SIGNS.sum(axis=1)).mean()
    assert (line.value, pair.value) == pytest.approx((3 * mean_distance, mean_distance / 2))
    assert ov.play(line.learner, 2 * SIGNS, line.domain).regret() == pytest.approx(line.value)
    losses = (1 + SIGNS * [1, -1]) / 2
    assert ov.play(pair.learner, losses, pair.domain).regret() == pytest.approx(pair.value)
    assert constructions.random_signs(line.learner, line.domain, 7, G=2).regret == pytest.approx(line.value)


def test_the_value_of_coin_betting_buys_the_target_wealth():
    game = games.coin_betting(7, lambda S: math.exp(S / 2))
    assert game.value == pytest.approx(math.cosh(0.5) ** 7)
    wealth = game.value - ov.play(game.learner, -SIGNS, game.domain).total_loss
    assert wealth == pytest.approx(np.exp(SIGNS.sum(axis=(1, 2)) / 2))
