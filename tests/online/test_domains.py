"""Closed forms against cvxpy programs written out by hand."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import cvxpy as cp
import numpy as np
import pytest

import ocoverify as ov
from ocoverify.online import conic

D = 4
VERTICES = np.random.default_rng(0).normal(size=(9, D))


def hull_constraints(x):
    weights = cp.Variable(len(VERTICES), nonneg=True)
    return [cp.sum(weights) == 1, weights @ VERTICES == x]


SETS = {
    "ball": (ov.Ball(D, 0.7, [1, 0, 0, 2]), lambda x: [cp.norm(x - np.array([1, 0, 0, 2])) <= 0.7]),
    "box": (
        ov.Box([-1, 0, 2, 1], [1, 3, 2, 1.5]),
        lambda x: [x >= np.array([-1, 0, 2, 1]), x <= np.array([1, 3, 2, 1.5])],
    ),
    "simplex": (ov.Simplex(D), lambda x: [x >= 0, cp.sum(x) == 1]),
    "hull": (ov.Hull(VERTICES), hull_constraints),
    "hull by constraints": (ov.ConvexSet(D, hull_constraints), hull_constraints),
    "l1 ball": (ov.ConvexSet(D, lambda x: cp.norm1(x) <= 1), lambda x: [cp.norm1(x) <= 1]),
}
every_set = pytest.mark.parametrize(("V", "constraints"), SETS.values(), ids=SETS)


def optimum(objective, constraints):
    x = cp.Variable(D)
    problem = cp.Problem(cp.Minimize(objective(x)), constraints(x))
    problem.solve(cp.CLARABEL)
    return problem.value


@every_set
def test_projection_and_linear_minimiser(V, constraints):
    points = 2 * np.random.default_rng(1).normal(size=(3, D))
    for y, x, vertex in zip(points, V.project(points), V.argmin_linear(points), strict=True):
        assert V.contains(x) and V.contains(vertex)
        assert V.project(y) == pytest.approx(x)
        assert np.linalg.norm(x - y) == pytest.approx(
            optimum(lambda z, y=y: cp.norm(z - y), constraints), abs=1e-6
        )
        assert y @ vertex == pytest.approx(optimum(lambda z, y=y: y @ z, constraints), abs=1e-6)
        assert V.min_linear(y) == pytest.approx(y @ vertex)
    assert V.contains(V.centre) and not V.contains(np.full(D, 9.0))


def examples(kind, n, seed=2):
    rng = np.random.default_rng(seed)
    return [kind(rng.normal(size=D), rng.choice([-1, 1])) for _ in range(n)]


@every_set
@pytest.mark.parametrize("kind", [ov.SquareLoss, ov.HingeLoss, ov.AbsoluteLoss, ov.LogisticLoss])
@pytest.mark.parametrize(("n", "weight"), [(2, 0), (9, 0.5)])
def test_leader_steps(V, constraints, kind, n, weight):
    losses, c = examples(kind, n), np.arange(D) / 3
    x = V.argmin(sum(losses), linear=c, centre=-c, weight=weight)
    best = optimum(
        lambda z: sum(loss.expression(z) for loss in losses) + c @ z + weight * cp.sum_squares(z + c) / 2,
        constraints,
    )
    assert V.contains(x)
    assert sum(loss.value(x) for loss in losses) + c @ x + weight * (x + c) @ (x + c) / 2 == pytest.approx(
        best, abs=2e-6
    )


@pytest.mark.parametrize("V", [ov.Ball(12), ov.Box(12), ov.Simplex(12)], ids=repr)
def test_quadratic_steps_of_any_rank_and_scale_leave_no_gap(V):
    rng = np.random.default_rng(3)
    for rank in (1, 5, 12, 30):
        for scale in (1e-6, 1, 1e6):
            root = rng.normal(size=(rank, 12)) * 10 ** rng.uniform(-2, 1, size=12)
            A, b = scale * root.T @ root, scale * rng.normal(size=12) * 10 ** rng.uniform(-2, 2)
            x = V.argmin_quadratic(A, b)
            slope = A @ x + b
            assert V.contains(x, 1e-10)
            assert slope @ x - V.min_linear(slope) <= 1e-7 * (np.abs(A).max() + np.abs(b).max())


@pytest.mark.parametrize("kind", [ov.AbsoluteLoss, ov.LogisticLoss])
@pytest.mark.parametrize("V", [ov.Ball(D), ov.Reals(D)], ids=repr)
def test_a_loss_known_only_by_values_and_subgradients(kind, V):
    known = sum(examples(kind, 25))
    x = V.argmin(ov.CustomLoss(known.value, known.subgradient))
    assert known.value(x) == pytest.approx(known.value(V.argmin(known)), abs=1e-5)


@pytest.mark.parametrize("expression", [None, lambda x: -cp.sum(cp.entr(x))])
def test_a_users_entropy_takes_the_multiplicative_step(expression):
    psi = ov.MirrorMap(lambda x: x @ np.log(x), lambda x: 1 + np.log(x), expression)
    g, V = np.random.default_rng(4).normal(size=(8, D)), ov.Simplex(D)
    expected = ov.play(ov.Hedge(0.4), g, V).iterates
    assert ov.play(ov.OMD(0.4, psi), g, V).iterates == pytest.approx(expected, abs=1e-5)


def test_entropy_on_a_general_set_matches_the_closed_form():
    V, g = ov.ConvexSet(D, SETS["simplex"][1]), np.random.default_rng(5).normal(size=(6, D))
    expected = ov.play(ov.Hedge(0.4), g, ov.Simplex(D)).iterates
    assert ov.play(ov.OMD(0.4, ov.Entropy()), g, V).iterates == pytest.approx(expected, abs=1e-5)


def test_a_matrix_regularizer_takes_the_newton_step():
    H, g = np.array([[2.0, 1], [1, 3]]), np.array([1.0, -2])
    run = ov.play(ov.OMD(0.5, ov.Euclidean(H)), [g], ov.Reals(2))
    assert run.final_iterate == pytest.approx(-0.5 * np.linalg.solve(H, g))


@pytest.mark.parametrize("distance", [0, 1e-7, 1e-2, 100])
def test_projection_on_a_large_hull_recovers_a_planted_point(distance):
    rng = np.random.default_rng(6)
    vertices = rng.normal(size=(200, 150))
    vertices[:, 0] = -np.abs(vertices[:, 0])
    vertices[:40, 0] = 0  # a face, whose outward normal is the first axis
    planted = rng.dirichlet(np.ones(40)) @ vertices[:40]
    V = ov.Hull(np.vstack([vertices, vertices[:50]]))
    assert V.project(planted + distance * np.eye(150)[0]) == pytest.approx(planted, abs=1e-10)
    assert not V.compiled


def test_max_of_pieces():
    loss = ov.MaxLoss([ov.MaxLoss.affine([[1, 0], [-1, 0]], [0, 0]), ov.QuadraticLoss([0, 2], mu=2)])
    assert loss([3, 2]) == 9 and loss.subgradient(np.array([0.5, 2])) == pytest.approx([1, 0])
    assert ov.Ball(2).argmin(loss) == pytest.approx([0, 1], abs=1e-5)


def test_centres_and_diameters():
    assert [V.diameter for V in (ov.Ball(3, 2), ov.Box(4), ov.Hull([[0, 0], [3, 4], [1, 1]]))] == [4, 4, 5]
    x = cp.Variable(2, nonneg=True)
    V = ov.ConvexSet(x, [x <= np.array([3, 4])])
    assert V.diameter == pytest.approx(5) and V.centre == pytest.approx([1.5, 2])
    assert ov.ConvexSet(2, lambda x: x >= 1).diameter == np.inf


def test_a_compiled_set_is_shared_by_threads_and_pickles():
    V, points = SETS["l1 ball"][0], np.random.default_rng(7).normal(size=(12, D))
    with ThreadPoolExecutor(3) as pool:
        assert np.array_equal(list(pool.map(V.project, points)), V.project(points))
    assert pickle.loads(pickle.dumps(V)).project(points[0]) == pytest.approx(V.project(points[0]))


def test_a_solver_that_stops_early_gives_no_step(monkeypatch):
    monkeypatch.setattr(conic, "_ATTEMPTS", ({"max_iter": 1},))
    with pytest.raises(ov.SolverError, match="not at an optimum"):
        SETS["l1 ball"][0].project(np.ones(D))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: ov.ConvexSet(2, lambda x: [x >= 1, x <= 0]), "empty"),
        (lambda: ov.ConvexSet(2, lambda x: [cp.norm(x) >= 1]), "convex"),
        (lambda: ov.Reals(2).argmin(ov.SquareLoss([1, 0], 1), linear=[0, 1]), "unbounded"),
        (lambda: ov.Ball(2).project([1, 2, 3]), "dimension 2"),
        (lambda: ov.Ball(0), "positive integer"),
        (lambda: ov.Box([1], [0]), "empty"),
        (lambda: ov.HingeLoss([1], 0), "-1 or"),
        (lambda: -1 * ov.LinearLoss([1]), "negative"),
        (lambda: ov.LinearLoss([1]) + ov.LinearLoss([1, 2]), "dimensions"),
        (lambda: ov.QuadraticLoss([0, 0], [[1, 2], [2, 1]]), "semidefinite"),
    ],
)
def test_bad_input_names_its_cause(action, message):
    with pytest.raises(ov.InputError, match=message):
        action()


def test_a_users_mirror_map_keeps_the_digits_of_tiny_weights():
    psi, g = (
        ov.MirrorMap(lambda x: x @ np.log(x), lambda x: 1 + np.log(x)),
        [[1, 0, 0.5]] * 40 + [[0, 1, 0.5]] * 40,
    )
    expected = ov.play(ov.Hedge(1), g, ov.Simplex(3)).iterates
    np.testing.assert_allclose(ov.play(ov.OMD(1, psi), g, ov.Simplex(3)).iterates, expected, rtol=1e-7)
