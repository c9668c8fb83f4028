"""Steps and regrets on inputs that are badly scaled, ill-conditioned or degenerate."""

import cvxpy as cp
import numpy as np
import pytest

import ocoverify as ov
from ocoverify.online import programs

RNG = np.random.default_rng(0)
FEATURES, LABELS = RNG.normal(size=(30, 3)), RNG.choice([-1.0, 1.0], 30)
KINDS = [ov.SquareLoss, ov.AbsoluteLoss, ov.HingeLoss, ov.LogisticLoss]
SCALED_SETS = {
    "reals": lambda units: ov.Reals(3),
    "box": lambda units: ov.Box(-0.2 * units, units),
    "hull": lambda units: ov.Hull(FEATURES[:6] * units),
    "l1 ball": lambda units: ov.ConvexSet(3, lambda x: cp.norm1(x / units) <= 0.3),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("make", SCALED_SETS.values(), ids=SCALED_SETS)
def test_the_least_loss_does_not_depend_on_the_units(make, kind):
    def least(units):
        loss = sum(map(kind, FEATURES / units, LABELS))
        return loss.value(make(units).argmin(loss))

    for units in ([1e-7] * 3, [1e7] * 3, [1e-5, 1, 1e5]):
        assert least(np.array(units)) == pytest.approx(least(np.ones(3)), rel=1e-7)


@pytest.mark.parametrize(("size", "slope"), [(1, 1e-8), (1e-6, 1), (1e7, 1)])
def test_dynamic_regret_does_not_depend_on_the_units(size, slope):
    def regret(size, slope):
        run = ov.play(ov.OGD(0.1 * size / slope), slope * FEATURES, ov.Ball(3, size))
        return run.dynamic_regret(budget=2 * size) / (size * slope)

    assert regret(size, slope) == pytest.approx(regret(1, 1), rel=1e-6)


def test_a_huge_set_does_not_hide_a_small_minimiser():
    loss = sum(ov.MaxLoss.affine([a, -a], [y, -y]) for a, y in zip(FEATURES, LABELS, strict=True))
    assert ov.Ball(3, 1e9).argmin(loss) == pytest.approx(ov.Ball(3, 10).argmin(loss), abs=1e-6)


@pytest.mark.parametrize("V", [ov.Reals(4), ov.Ball(4, 1e9), ov.Box(4, -1e9, 1e9)], ids=repr)
def test_a_cubic_in_the_year_is_fitted(V):
    years = np.arange(1990.0, 2020)
    labels = LABELS + (years - 2005) ** 3 / 500
    residuals = labels - np.polynomial.Polynomial.fit(years, labels, 3)(years)
    loss = sum(map(ov.SquareLoss, np.vander(years, 4), labels))
    assert loss.value(V.argmin(loss)) == pytest.approx(residuals @ residuals / 2, rel=1e-6)


def test_labels_that_cancel_leave_a_leader():
    losses = [ov.SquareLoss([0.3, 0.7], y) for y in (0.1, 0.2, -0.3)]
    assert ov.play(ov.FTL(), losses, ov.Reals(2)).final_iterate == pytest.approx([0, 0])


def test_few_squares_in_a_high_dimension_give_the_least_norm_fit():
    features = np.random.default_rng(1).normal(size=(5, 20_000))
    x = ov.Reals(20_000).argmin(sum(map(ov.SquareLoss, features, LABELS)))
    assert x == pytest.approx(np.linalg.lstsq(features, LABELS[:5])[0])


@pytest.mark.parametrize(
    "V", [ov.Reals(6000), ov.Ball(6000, 0.01, np.full(6000, 0.01))], ids=["reals", "ball"]
)
def test_few_logistic_losses_in_a_high_dimension(V):
    loss = sum(map(ov.LogisticLoss, np.random.default_rng(1).normal(size=(5, 6000)), LABELS))
    x = V.argmin(loss, centre=np.zeros(6000), weight=1)
    assert V.project(x - loss.subgradient(x) - x) == pytest.approx(x, abs=1e-9)


@pytest.mark.parametrize("loss_at", [lambda c: ov.SquareLoss([1], c), lambda c: ov.QuadraticLoss([c])])
def test_adaptive_regret_far_from_the_origin(loss_at):
    near, far = (
        ov.play(ov.OGD(0.1), map(loss_at, shift + FEATURES[:, 0]), ov.Reals(1), [shift]).adaptive_regret()
        for shift in (0, 1e8)
    )
    assert far == pytest.approx(near, rel=1e-6)


def test_entropy_on_a_general_set_keeps_tiny_weights():
    g, V = np.vstack([FEATURES + np.array([1, 0, 0]), -FEATURES - [1, 0, 0]]), ov.Simplex(3)
    general = ov.ConvexSet(3, lambda x: [x >= 0, cp.sum(x) == 1])
    expected = ov.play(ov.Hedge(2), g, V).iterates
    assert expected.min() < 1e-20
    assert ov.play(ov.OMD(2, ov.Entropy()), g, general).iterates == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", [ov.HingeLoss, ov.AbsoluteLoss])
@pytest.mark.parametrize("learner", [ov.FTL(), ov.FTRL(lambda t: 3 / t**0.5)], ids=["FTL", "FTRL"])
@pytest.mark.parametrize("V", [ov.Reals(3), ov.Ball(3, 1.5, [1, 0, 0]), ov.Box(3), ov.Simplex(3)], ids=repr)
def test_leaders_on_repeated_and_tied_kinks_need_no_solver(V, learner, kind, monkeypatch):
    losses = list(map(kind, FEATURES.round(), LABELS)) * 2
    with monkeypatch.context() as patched:
        patched.delattr(programs, "minimise")
        run = ov.play(learner, losses, V)
    for t in (2, 7, 59):
        x, weight = cp.Variable(3), (t + 1) ** 0.5 / 3 * isinstance(learner, ov.FTRL)
        objective = sum(f.expression(x) for f in losses[:t]) + weight * cp.sum_squares(x - V.centre) / 2
        least = cp.Problem(cp.Minimize(objective), V.constraints(x[None])).solve(cp.CLARABEL)
        x.value = run.iterates[t]
        assert V.contains(x.value, 1e-12) and objective.value == pytest.approx(least, abs=1e-6)


@pytest.mark.parametrize(
    ("constraint", "y", "expected"),
    [
        (lambda x: cp.bmat([[x[0], x[1]], [x[1], x[2]]]) >> 0, [0, 2, 0], [1, 1, 1]),
        (lambda x: cp.log_sum_exp(x) <= 0, [0, 0, 0], [-np.log(3)] * 3),
        (lambda x: cp.PowCone3D(x[0], x[1], x[2], 0.5), [0, 0, 3], [1, 1, 1]),
        (lambda x: cp.PowConeND(x[:2], x[2], np.array([0.5, 0.5])), [0, 0, 3], [1, 1, 1]),
    ],
)
def test_every_kind_of_cone_reaches_clarabel_in_cvxpys_order(constraint, y, expected):
    V = ov.ConvexSet(3, lambda x: [constraint(x), cp.norm(x) <= 9, x[0] == x[1], x <= 5])
    assert V.project(y) == pytest.approx(np.multiply(expected, 2 / 3 if y[1] else 1), abs=1e-4)


def test_a_set_keeps_the_value_that_a_parameter_had():
    size = cp.Parameter(value=1.0)
    V = ov.ConvexSet(1, lambda x: cp.abs(x) <= size)
    size.value = 2.0
    assert V.argmin(ov.LogisticLoss([1], 1) + ov.MaxLoss([ov.LinearLoss([-1])])) == pytest.approx([1])
    with pytest.raises(ov.InputError, match="needs a value"):
        ov.ConvexSet(1, lambda x: x <= cp.Parameter())


def test_adagrad_leaves_a_coordinate_without_gradients_alone():
    V = ov.ConvexSet(2, lambda x: cp.abs(x) <= 1)
    assert ov.play(ov.AdaGrad(0.1), [[1, 0]], V, [0, 0.7]).final_iterate[1] == pytest.approx(0.7)


def test_a_subclass_with_its_own_value_is_minimised_as_itself():
    class Ridge(ov.SquareLoss):
        def value(self, x):
            return super().value(x) + x @ x / 2

        def subgradient(self, x):
            return super().subgradient(x) + x

    assert ov.play(ov.FTL(), [Ridge([1], 4)] * 2, ov.Reals(1)).best_comparator == pytest.approx([2])
