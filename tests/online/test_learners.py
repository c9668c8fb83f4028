"""Reference learners against their definitions, written out plainly, and against their bounds."""

import itertools
import math

import numpy as np
import pytest
import sympy as sp
from river import optim

import ocoverify as ov

t = sp.Symbol("t")


def gradients(T, d, seed=0, drift=0.2):
    g = np.random.default_rng(seed).normal(size=(T, d)) + drift
    return g / np.maximum(1, np.linalg.norm(g, axis=1, keepdims=True))


def test_ftrl_uses_the_next_step_size_and_osd_the_current_one():
    g, rounds = gradients(6, 2), np.arange(1, 6)[:, None]
    for learner in (ov.FTRL(1 / t), ov.FTRL(1 / t, linearised=True), ov.LazyFTRL(1 / t)):
        assert ov.play(learner, g, ov.Reals(2)).iterates[1:] == pytest.approx(
            -g.cumsum(0)[:-1] / (rounds + 1)
        )
    assert ov.play(ov.OGD(1 / t), g, ov.Reals(2)).iterates[1:] == pytest.approx(-(g[:-1] / rounds).cumsum(0))


def test_ftrl_is_on_the_true_losses_and_centred_at_the_start():
    losses = [ov.QuadraticLoss([c]) for c in (1, 5, 3)]
    assert ov.play(ov.FTRL(0.5), losses, ov.Reals(1), [2]).final_iterate == pytest.approx((9 + 2 * 2) / 5)
    assert ov.play(ov.FTL(), losses, ov.Reals(1)).iterates[:, 0] == pytest.approx([0, 1, 3])
    assert ov.play(ov.FTL(linearised=True), losses, ov.Box(1, 0, 9), [0]).iterates[:, 0] == pytest.approx(
        [0, 9, 0]
    )


def test_a_regularizer_may_change_with_time():
    g, V = gradients(9, 3), ov.Ball(3)
    varying = ov.play(ov.FTRL(1, lambda t: ov.Euclidean(t * np.eye(3))), g, V)
    assert varying.iterates == pytest.approx(ov.play(ov.LazyFTRL(1 / t), g, V).iterates)


@pytest.mark.parametrize("learner", [ov.Hedge(1.0), ov.OMD(1.0, ov.Entropy()), ov.FTRL(1.0, ov.Entropy())])
def test_an_expert_whose_weight_rounds_to_zero_recovers(learner):
    run = ov.play(learner, [[1, 0]] * 900 + [[0, 1]] * 901, ov.Simplex(2))
    assert run.iterates[900, 0] == 0
    assert run.final_iterate == pytest.approx([math.e / (1 + math.e), 1 / (1 + math.e)])


@pytest.mark.parametrize("V", [ov.Ball(3, 0.3), ov.Box(3, -0.2, 0.1), ov.Simplex(3)], ids=repr)
def test_newton_learners_meet_their_optimality_conditions(V):
    g, lam = gradients(40, 3), 0.5
    ons, ftal = (ov.play(learner, g, V).iterates for learner in (ov.ONS(lam), ov.FTAL(lam)))
    for n in range(1, 40):
        A = 3 / (lam * V.diameter**2) * np.eye(3) + lam * g[:n].T @ g[:n]
        surrogate_slope = (1 + lam * ((ftal[n] - ftal[:n]) * g[:n]).sum(1)) @ g[:n]
        for x, slope in ((ons[n], g[n - 1] + A @ (ons[n] - ons[n - 1])), (ftal[n], surrogate_slope)):
            assert V.contains(x) and slope @ x - V.min_linear(slope) < 1e-7


def test_kt_wealth_is_the_gamma_ratio_on_signs():
    for coins in itertools.product([-1, 1], repeat=6):
        run, S = ov.play(ov.KT(), -np.array(coins), ov.Reals(1), keep_states=True), sum(coins)
        wealth = 2**6 * math.gamma((7 + S) / 2) * math.gamma((7 - S) / 2) / (math.pi * math.factorial(6))
        assert run.series("wealth")[-1] == pytest.approx(wealth) == 1 - run.total_loss


def test_wealth_beyond_floats_is_a_clear_error():
    with pytest.raises(ValueError, match=r"wealth passes 1e\+300 in round 1003"):
        ov.play(ov.KT(), np.ones(2000), ov.Reals(1))


def test_parameter_free_bounds():
    g, T = gradients(300, 3), 300
    vector, split = (ov.play(learner, g, ov.Reals(3)) for learner in (ov.VectorKT(), ov.LengthDirection()))
    assert vector.iterates[9] == pytest.approx(-(1 - vector.losses[:9].sum()) * g[:9].sum(0) / 10)
    direction = ov.play(ov.LazyFTRL(1 / sp.sqrt(2 * t)), g, ov.Ball(3)).iterates
    length = ov.play(ov.KT(), (g * direction).sum(1), ov.Reals(1)).iterates
    assert split.iterates == pytest.approx(length * direction)
    for size in (0, 0.1, 10, 1000):
        u, bound = (
            -size * np.ones(3) / math.sqrt(3),
            size * math.sqrt(T * math.log1p(math.e * (T * size) ** 2)) + 1,
        )
        assert vector.regret(u) <= bound and split.regret(u) <= bound + size * math.sqrt(2 * T)


def test_adagrad_steps_and_bounds():
    g, V = gradients(200, 3) * [1, 0.01, 0], ov.Box([0, -5, 0], [1, 5, 1])
    run = ov.play(ov.AdaGrad(), g, V, keep_states=True)
    assert run.step_sizes[:, :2] == pytest.approx([1, 10] / np.sqrt(2 * (g[:, :2] ** 2).cumsum(0)))
    assert (run.iterates[:, 2] == 0.5).all()
    assert run.regret() <= math.sqrt(2) * V.sides @ np.linalg.norm(g, axis=0)
    norm = ov.play(ov.AdaGradNorm(), np.vstack([0 * g[:2], g]), ov.Ball(3))
    assert not norm.iterates[:3].any() and norm.regret() <= 2 * math.sqrt(2 * (g**2).sum())


def test_adam_has_linear_regret_where_amsgrad_does_not():
    g, V, settings = np.tile([4.0, -1, -1], 1000), ov.Box(1), {"alpha": 0.5, "b1": 0, "b2": 1 / 17}
    assert ov.play(ov.Adam(**settings), g, V, [1]).regret() >= (2 * 4 - 4) * 1000
    assert ov.play(ov.AMSGrad(**settings), g, V, [1]).regret() < 200


def test_adam_with_bias_correction_matches_river():
    g, peer, w = gradients(30, 1)[:, 0], optim.Adam(0.1, eps=1e-14), {0: 0.0}
    for slope in g:
        w = peer.step(w, {0: slope})
    run = ov.play(ov.Adam(0.1, bias_correction=True, decay=False), g, ov.Reals(1))
    assert run.final_iterate[0] == pytest.approx(w[0])


def test_frank_wolfe_and_optimism_by_hand():
    wolfe = ov.play(ov.OnlineFrankWolfe(1, 0.5), [1, -0.75, 0], ov.Box(1))
    assert wolfe.iterates[:, 0] == pytest.approx([0, -0.5, 0.25])
    assert ov.play(ov.OptimisticOGD(0.1), [1, 3, 0], ov.Box(1)).iterates[:, 0] == pytest.approx(
        [0, -0.2, -0.7]
    )


def test_dynamic_ensemble_is_hedge_over_ogd():
    T, V = 50, ov.Ball(2)
    g = gradients(T, 2)
    experts = np.array([ov.play(ov.OGD(2**i * 2 / math.sqrt(T)), g, V).iterates for i in range(5)])
    prior = 1 / np.array([2, 6, 12, 20, 30])
    hedge = ov.play(
        ov.Hedge(math.sqrt(8 / T) / 2), (experts * g).sum(2).T, ov.Simplex(5), prior / prior.sum()
    )
    assert ov.play(ov.DynamicEnsemble(T), g, V).iterates == pytest.approx(
        np.einsum("ti,itd->td", hedge.iterates, experts)
    )


def test_adaptive_ensemble_matches_one_bettor_for_each_interval():
    V, g = ov.Ball(2), gradients(70, 2)
    run, bettors = ov.play(ov.AdaptiveEnsemble(), g, V, keep_states=True), {}
    for n, slope in enumerate(g, 1):
        live = [(n - n % 2**j, 2**j) for j in range(n.bit_length())]
        points, wealth, sums = map(
            np.array, zip(*(bettors.get(J, (np.zeros(2), 1, 0)) for J in live), strict=True)
        )
        bets = wealth * sums / [n - start + 1 for start, _ in live]
        x = np.average(points, axis=0, weights=np.maximum(bets, 0) if (bets > 0).any() else None)
        assert run.iterates[n - 1] == pytest.approx(x) and len(run.states[n - 1].experts) == len(live)
        for J, w, capital, coins, bet in zip(live, points, wealth, sums, bets, strict=True):
            coin = slope @ (x - w) / 2 if bet > 0 else max(slope @ (x - w) / 2, 0)
            bettors[J] = V.project(w - 2 / math.sqrt(J[1]) * slope), capital + bet * coin, coins + coin


def test_averages_of_the_conversions():
    f, V = ov.QuadraticLoss([1, 2], mu=[1, 3]), ov.Reals(2)
    plain = ov.play(ov.OnlineToBatch(ov.OGD(0.1)), [f] * 30, V)
    assert plain.final_state.average == pytest.approx(plain.iterates.mean(0))
    run = ov.play(ov.NormalisedGradient(ov.VectorKT()), [f] * 99, V)
    weights = 1 / np.linalg.norm(run.gradients, axis=1)
    assert run.final_state.average == pytest.approx(np.average(run.iterates, axis=0, weights=weights))
    regret = weights @ (run.gradients * (run.iterates - [1, 2])).sum(1)
    assert f(run.final_state.average) <= 3 * regret**2 / (2 * 99**2)
    assert ov.play(ov.NormalisedGradient(ov.KT()), [f] * 3, V, [1, 2]).final_state.average == pytest.approx(
        [1, 2]
    )


def test_online_to_nonconvex_finds_blocks_with_small_mean_gradient():
    F, T, K = ov.CustomLoss(lambda x: np.cos(x[0]), lambda x: -np.sin(x)), 25, 40
    run = ov.play(ov.OnlineToNonconvex(delta=0.5, T=T), [F] * (K * T), ov.Reals(1), [1], keep_states=True)
    steps = run.series("step")
    assert not steps[::T].any() and np.abs(steps).max() <= 0.5 / T + 1e-15
    assert np.abs(run.gradients.reshape(K, T).mean(1)).mean() <= 2 / (0.5 * K) + 1 / math.sqrt(T)
    assert run.final_state.average == pytest.approx(math.pi, abs=0.05)


def test_pac_bayes_interval_ends_where_the_wealth_meets_the_budget():
    bound, values = ov.BettingPACBayes([0.5, 0.5], 0.1), np.random.default_rng(0).beta(2, 5, size=(60, 2))
    for end in bound.interval(values, [1, 0]):
        assert bound.log_wealth(values, [end, 0.5])[0] == pytest.approx(bound.budget(60, [1, 0]), rel=1e-6)
    coins = np.tile([[1, 1], [0, 0], [0, 0], [0, 0]], (5, 1))
    divergence = 0.25 * math.log(0.25 / 0.6) + 0.75 * math.log(0.75 / 0.4)
    assert bound.log_wealth(coins, [0.6, 0.25]) == pytest.approx([20 * divergence, 0], abs=1e-9)
    assert bound.budget(1, [0.5, 0.5]) == pytest.approx(math.log(20))
