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


FAR = 1e8 * np.array([1, -2, 0.5])
QUADRATICS = {
    "round": lambda centre, t: ov.QuadraticLoss(centre, 1 + t % 3),
    "matrix": lambda centre, t: ov.QuadraticLoss(centre, np.eye(3)[t % 3] + (t % 5 == 0)),
    "scaled sum": lambda centre, t: 3 * ov.QuadraticLoss(centre) + ov.QuadraticLoss(centre + 1),
    "square": lambda centre, t: ov.SquareLoss(np.eye(3)[t % 3], centre[t % 3]),
}


@pytest.mark.parametrize("keep_iterates", [True, False])
@pytest.mark.parametrize("loss_at", QUADRATICS.values(), ids=QUADRATICS)
def test_regret_on_quadratics_far_from_the_origin(loss_at, keep_iterates):
    def regret(shift, keep):
        losses = [loss_at(shift + centre, t) for t, centre in enumerate(np.tile(FEATURES, (10, 1)))]
        return ov.play(ov.OGD(0.05), losses, ov.Reals(3), shift, keep_iterates=keep).regret()

    assert regret(FAR, keep_iterates) == pytest.approx(regret(0 * FAR, True), rel=1e-6)


@pytest.mark.parametrize("loss_at", [lambda c: ov.QuadraticLoss([c]), lambda c: [c * abs(c)]])
def test_a_window_after_a_huge_round(loss_at):
    huge, small = (
        ov.play(ov.from_function(lambda x, g: x), map(loss_at, [first, *FEATURES[:, 0]]), ov.Box(1), [-1])
        for first in (1e9, 1.0)
    )
    assert huge.window_regret(2, 31) == pytest.approx(small.window_regret(2, 31))


def test_a_huge_round_or_constant_without_regret_hides_nothing():
    still = ov.from_function(lambda x, g: x)
    assert ov.play(still, [[1e18, 0], [0, 3]], ov.Box(2), [-1, 0]).regret() == 3
    assert ov.play(still, [ov.LinearLoss([3], 1e18)], ov.Box(1)).regret() == 3


SCALE_FREE = {
    "AdaGrad": lambda G: ov.AdaGrad(),
    "AdaGradNorm": lambda G: ov.AdaGradNorm(),
    "Adam": lambda G: ov.Adam(0.5),
    "AMSGrad": lambda G: ov.AMSGrad(0.5),
    "NormalisedGradient": lambda G: ov.NormalisedGradient(ov.OGD(0.3)),
    "FTL": lambda G: ov.FTL(),
    "OGD": lambda G: ov.OGD(0.3 / G),
    "AdaptiveEnsemble": lambda G: ov.AdaptiveEnsemble(5 * G),
    "DynamicEnsemble": lambda G: ov.DynamicEnsemble(30, 5 * G),
}


@pytest.mark.parametrize("G", [1e-170, 1e170])
@pytest.mark.parametrize("V", [ov.Ball(3), ov.Box(3), ov.Simplex(3)], ids=repr)
@pytest.mark.parametrize("make", SCALE_FREE.values(), ids=SCALE_FREE)
def test_a_run_does_not_depend_on_the_unit_of_the_gradients(make, V, G):
    plain, scaled = ov.play(make(1), FEATURES, V), ov.play(make(G), G * FEATURES, V)
    batch = ov.play(make(G), np.array([G * FEATURES] * 8), V)
    assert scaled.iterates == pytest.approx(plain.iterates, abs=1e-9)
    assert batch.iterates[0] == pytest.approx(plain.iterates, abs=1e-9)
    assert scaled.regret() / G == pytest.approx(plain.regret())
    assert scaled.adaptive_regret() / G == pytest.approx(plain.adaptive_regret())


@pytest.mark.parametrize("size", [1e-170, 1e170])
def test_lengths_at_the_ends_of_the_floats(size):
    assert ov.Ball(2, size).project([3 * size, 4 * size]) / size == pytest.approx([0.6, 0.8])
    assert ov.Box([0, 0], [3 * size, 4 * size]).diameter / size == pytest.approx(5)
    assert ov.path_length([[0, 0], [3 * size, 4 * size]]) / size == pytest.approx(5)
    assert ov.attack(ov.FTL(), ov.Ball(2), 4, size, effort=0.01, program=False).regret / size > 3
    with pytest.raises(ov.InputError, match="above G"):
        ov.play(ov.VectorKT(G=size), [[size, size]], ov.Reals(2))


SETS_AT = {
    "ball": lambda c: ov.Ball(3, 1, c),
    "box": lambda c: ov.Box(c - 1, c + 1),
    "hull": lambda c: ov.Hull(FEATURES[:7] + c),
    "l1 ball": lambda c: ov.ConvexSet(3, lambda x: cp.norm1(x - c) <= 1),
    "l2 ball": lambda c: ov.ConvexSet(3, lambda x: cp.norm(x - c) <= 1),
    "reals": lambda c: ov.Reals(3),
}


@pytest.mark.parametrize("centre", [FAR, FAR / 1e4, FAR * 1e-21], ids=["1e8", "1e4", "1e-13"])
@pytest.mark.parametrize("make", SETS_AT.values(), ids=SETS_AT)
def test_steps_and_dynamic_regret_move_with_the_problem(make, centre):
    def results(c):
        V, bowl = make(c), ov.QuadraticLoss(c + np.array([1, 2, 0]), [1, 2, 3])
        kinks = sum(map(ov.AbsoluteLoss, FEATURES, LABELS + FEATURES @ c))
        opaque = ov.CustomLoss(lambda x: np.abs(x - c - 0.3).sum(), lambda x: np.sign(x - c - 0.3))
        steps = [V.argmin(loss, near=c) for loss in (bowl, bowl + kinks, bowl + opaque)]
        run = ov.play(ov.OGD(0.1), map(ov.QuadraticLoss, c + FEATURES[:9]), V, V.project(c + 2))
        return [*(np.array([run.x1, *steps]) - c).ravel(), run.dynamic_regret(budget=1.5)]

    assert results(centre) == pytest.approx(results(0 * centre), abs=1e-3)


@pytest.mark.parametrize("distance", [1e6, 1e9, 1e12])
def test_a_distant_point_is_projected_on_a_face(distance):
    corners = [[a, b, c] for a in (-1, 1) for b in (-1, 1) for c in (-1, 1)]
    for cube in (ov.Hull(corners), ov.ConvexSet(3, lambda x: cp.abs(x) <= 1)):
        assert cube.project([distance, 0.3, -0.6]) == pytest.approx([1, 0.3, -0.6], abs=1e-6)


def test_a_start_outside_a_small_and_distant_set_is_refused():
    with pytest.raises(ov.InputError, match="outside"):
        ov.play(ov.OGD(0.1), FEATURES, ov.Ball(3, 1, FAR), FAR + 2)


NOT_CONVEX = {
    "finite set": lambda x: cp.FiniteSet(x, [0, 1]),
    "as inequalities": lambda x: cp.FiniteSet(x, [0, 1], ineq_form=True),
    "inside an indicator": lambda x: cp.transforms.indicator([cp.FiniteSet(x, [0, 1])]) <= 1,
    "one integer entry": lambda x: x == cp.Variable(2, integer=[(0,)]),
    "boolean": lambda x: x == cp.Variable(2, boolean=True),
}


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("constraint", NOT_CONVEX.values(), ids=NOT_CONVEX)
def test_integers_are_not_relaxed_in_a_set_or_a_loss(constraint):
    with pytest.raises(ov.InputError, match="not convex"):
        ov.ConvexSet(2, constraint)
    loss = ov.CustomLoss(np.sum, np.ones_like, lambda x: cp.transforms.indicator([constraint(x)]))
    with pytest.raises(ov.InputError, match="not convex"):
        ov.Box(2).argmin(loss)


@pytest.mark.parametrize("keep_iterates", [True, False])
@pytest.mark.parametrize(
    "loss",
    [
        lambda row, constant: ov.QuadraticLoss(row, constant=constant),
        lambda row, constant: ov.LinearLoss(row, constant),
        lambda row, constant: ov.QuadraticLoss(row) + constant,
        lambda row, constant: ov.AbsoluteLoss(row, 1.0) + constant,
    ],
)
def test_a_huge_constant_changes_no_regret(loss, keep_iterates):
    rows = np.random.default_rng(0).normal(size=(50, 2))
    plain, raised = (
        ov.play(ov.OGD(0.1), [loss(row, constant) for row in rows], ov.Ball(2), keep_iterates=keep_iterates)
        for constant in (0.0, 1e16)
    )
    assert raised.regret() == pytest.approx(plain.regret())
    assert raised.total_loss == pytest.approx(50e16) == raised.loss_sum(rows[0])
    assert not keep_iterates or raised.window_regret(3, 9) == pytest.approx(plain.window_regret(3, 9))
