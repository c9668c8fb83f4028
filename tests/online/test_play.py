"""Runs, their regrets and their input errors."""

import tracemalloc
from dataclasses import dataclass
from types import SimpleNamespace

import cvxpy as cp
import numpy as np
import pytest
import sympy as sp

import ocoverify as ov

t = sp.Symbol("t")
G = np.random.default_rng(0).uniform(-0.5, 0.5, size=(300, 3))


@dataclass(frozen=True)
class Plain(ov.Learner):
    eta: float

    def start(self, x1, V):
        return x1

    def predict(self, state):
        return state

    def update(self, state, loss, t, V):
        return state - self.eta * loss.subgradient(state)


def test_every_form_of_linear_losses_gives_one_run():
    V = ov.Ball(3)
    expected = ov.play(ov.OGD(0.3), G, V)
    assert expected.regret() == pytest.approx((G * expected.iterates).sum() + np.linalg.norm(G.sum(0)))
    assert expected.regret_curve()[-1] == pytest.approx(expected.regret())
    for losses in (G.tolist(), iter(G), [ov.LinearLoss(g, 7) for g in G], expected.loss_functions):
        run = ov.play(ov.OGD(0.3), losses, V)
        assert np.array_equal(run.iterates, expected.iterates) and np.array_equal(run.gradients, G)
        assert run.regret() == pytest.approx(expected.regret())


def test_sympy_numbers_in_a_users_fields_play_as_floats():
    learner = ov.OnlineToBatch(Plain(1 / sp.sqrt(50)))
    run = ov.play(learner, G, ov.Reals(3))
    assert run.final_state.average.dtype == float and run.learner.learner.eta == 1 / sp.sqrt(50)
    assert run.final_iterate == pytest.approx(-G.sum(0) / 50**0.5)


def test_step_sizes_are_floats_for_numbers_and_exact_for_tracers():
    assert ov.step_size(1 / sp.sqrt(t), 4) == ov.step_size(lambda t: 2 / t, 4) == 0.5
    assert ov.step_size(1 / sp.Sum(t, (sp.Symbol("s"), 1, t)), 2) == 0.25
    assert ov.step_size(1 / sp.sqrt(t), SimpleNamespace(exact=sp.Integer(1)), ahead=1) == 1 / sp.sqrt(2)


def test_points_outside_the_domain_are_recorded_as_played():
    assert ov.play(Plain(5.0), [1, 1], ov.Ball(1)).iterates[1] == -5


@pytest.mark.parametrize("V", [ov.Ball(3), ov.Reals(3), ov.Hull(G[:7])], ids=repr)
def test_a_learner_may_change_what_it_is_given_in_place(V):
    loss, y = ov.LinearLoss(G[0]), G[0].copy()
    for answer in (loss.subgradient(y), V.project(y), V.project_in(np.ones(3), y)):
        answer *= 2
    assert np.array_equal(loss.gradient, G[0]) and np.array_equal(y, G[0])


def test_memory_does_not_grow_when_iterates_are_not_kept():
    def peak(T):
        tracemalloc.start()
        run = ov.play(ov.OGD(0.1), (G[n % 300] for n in range(T)), ov.Ball(3), keep_iterates=False)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size, run

    (short, run), (long, _) = peak(600), peak(12_000)
    assert long < 1.5 * short
    assert run.regret() == pytest.approx(ov.play(ov.OGD(0.1), np.vstack([G, G]), ov.Ball(3)).regret())


@pytest.mark.parametrize("V", [ov.Ball(3, 2, [1, 0, 0]), ov.Box(3), ov.Simplex(3), ov.Hull(G[:7])], ids=repr)
def test_adaptive_regret_is_the_largest_over_all_windows(V):
    run = ov.play(ov.OGD(0.1), G[:150], V)
    sums, suffered = np.vstack([0 * G[0], G[:150].cumsum(0)]), np.append(0, run.losses.cumsum())
    first, last = np.triu_indices(151, 1)
    spans = sums[last] - sums[first]
    regrets = suffered[last] - suffered[first] - (spans * V.argmin_linear(spans)).sum(1)
    window = run.worst_window()
    assert window.regret == pytest.approx(regrets.max()) == run.window_regret(window.first, window.last)
    assert run.adaptive_regret(length=10) == pytest.approx(regrets[last - first == 10].max())


def test_adaptive_regret_of_curved_losses():
    run = ov.play(ov.FTL(), [ov.QuadraticLoss([c]) for c in (0, 0, 0, 2, 2)], ov.Reals(1))
    assert run.worst_window() == pytest.approx((2 + 1.5**2 / 2, 4, 5))


@pytest.mark.parametrize(
    "V", [ov.Box(1), ov.Ball(1), ov.Hull([[-1], [1]]), ov.ConvexSet(1, lambda x: cp.abs(x) <= 1)], ids=repr
)
def test_the_best_path_spends_its_budget_on_the_switch(V):
    run = ov.play(ov.LazyFTRL(0.1), [1] * 10 + [-1] * 10, V)
    for budget in (0, 1, 2, 100):
        assert ov.path_length(run.best_path(budget)) <= budget
        assert run.dynamic_regret(budget=budget) == pytest.approx(
            run.total_loss + 10 * min(budget, 2), abs=1e-4
        )
    assert run.dynamic_regret([-1] * 10 + [1] * 10) == pytest.approx(run.total_loss + 20)


def test_the_best_path_for_every_kind_of_loss():
    losses = [
        kind(g, 1) for kind in (ov.SquareLoss, ov.HingeLoss, ov.AbsoluteLoss, ov.LogisticLoss) for g in G[:2]
    ]
    losses += [
        ov.QuadraticLoss(G[3], 2, G[4]),
        ov.QuadraticLoss(G[5], [1, 2, 3]),
        ov.MaxLoss.affine(G[:2], [0, 0]),
    ]
    run, U = ov.play(ov.OGD(0.1), losses, ov.Ball(3)), cp.Variable((len(losses), 3))
    limits = [cp.norm(U, axis=1) <= 1, cp.sum(cp.norm(U[1:] - U[:-1], axis=1)) <= 1.5]
    least = cp.Problem(cp.Minimize(sum(f.expression(U[i]) for i, f in enumerate(losses))), limits).solve(
        cp.CLARABEL
    )
    assert run.dynamic_regret(budget=1.5) == pytest.approx(run.total_loss - least, abs=1e-5)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: ov.play(ov.OGD(1), G, ov.Ball(2)), r"shape \(T, 2\)"),
        (lambda: ov.play(ov.OGD(1), [[1, 2], [3]], ov.Ball(2)), "one length"),
        (lambda: ov.play(ov.OGD(1), [0, np.nan], ov.Ball(1)), "round 2 is NaN"),
        (lambda: ov.play(ov.OGD(1), [], ov.Ball(1)), "no losses"),
        (lambda: ov.play(ov.OGD(1), G, ov.Ball(3), [2, 0, 0]), "outside the domain"),
        (lambda: ov.play(ov.OGD, G, ov.Ball(3)), "instance"),
        (lambda: ov.play(ov.OGD(1), [ov.SquareLoss([1], 1)], ov.Ball(3)), "dimension 1"),
        (lambda: ov.play(ov.OGD(1), [abs], ov.Ball(1)), "CustomLoss"),
        (lambda: ov.play(ov.OGD(1), {1: [5.0]}, ov.Ball(1)), "not a dict"),
        (lambda: ov.play(ov.OGD(1), np.ma.masked_less(G, 0), ov.Ball(3)), "masked"),
        (lambda: ov.play(ov.FTRL(lambda t: [1, 1][t - 1]), G[:2], ov.Ball(3)), "undefined in round 3"),
        (lambda: ov.OnlineToBatch(ov.OGD), "inner learner"),
        (lambda: ov.OGD(0), "must be positive"),
        (lambda: ov.play(ov.OGD(3 - t), G, ov.Ball(3)), "round 3 must be positive"),
        (lambda: ov.play(ov.OGD(1 / sp.Symbol("T")), G, ov.Ball(3)), "give T a value"),
        (lambda: ov.play(ov.KT(), [0, 1.5], ov.Reals(1)), r"round 2 has a coin outside \[-1, 1\]"),
        (lambda: ov.play(ov.Hedge(1), G, ov.Simplex(3), [1, 0, 0]), "positive"),
        (lambda: ov.play(Plain(1e308), [9, 9], ov.Reals(1)), "point in round 2 is NaN or infinite"),
        (lambda: ov.play(ov.OGD(1), G, ov.Reals(3)).regret(), "pass a comparator"),
        (lambda: ov.play(ov.OGD(1), G, ov.Reals(3)).series("wealth"), "keep_states"),
    ],
)
def test_bad_input_names_its_cause(action, message):
    with pytest.raises(ov.InputError, match=message):
        action()
