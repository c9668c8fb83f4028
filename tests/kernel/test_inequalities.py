"""The inequalities that a proof of a worst case may use, and those that an instance must meet."""

import json
from fractions import Fraction

import pytest
from flint import arb

from ocoverify.errors import InputError
from ocoverify.kernel.regret import checks
from ocoverify.kernel.regret.bracket import certify
from ocoverify.kernel.regret.model import Form, Shape, Sparse
from ocoverify.kernel.regret.numbers import ball, number_from_json, number_to_json, show_number
from ocoverify.kernel.regret.one_loss import model_class
from ocoverify.kernel.regret.problem import Problem
from ocoverify.kernel.regret.trace import Combination, Minimiser, Start, Subgradient, Trace

one = Fraction(1)
ENDLESS = number_from_json(["exp", ["exp", ["exp", "99"]]])
# Step 3 is the origin, and step 4 the projection of a gradient step, which is step 2.
STEPS = (
    Start(),
    Subgradient(1, 0),
    Combination(((0, one), (1, -one))),
    Combination(()),
    Minimiser((), 3, 2, one),
)
DESCENT = Trace((*STEPS, Subgradient(2, 4)), (0, 4), 4)
PROXIMAL = Trace((Start(), Minimiser(((1, one),), 0, 0, one), Subgradient(1, 1)), (0,), 1)
LAST, NOISY = {"objective": "last"}, {"objective": "last", "variance": one}
USUAL = Shape()


def problem(**options):
    return Problem(**{"G": one, "D": one, "interval": (1, 2)} | options)


def model(trace=DESCENT, shape=USUAL, **options):
    stated = problem(**{"interval": (1, len(trace.plays))} | options)
    return model_class(stated)(stated, trace, shape, float, lambda name: Sparse({name: 1.0}), Sparse())


@pytest.mark.parametrize(
    ("options", "valid", "invalid"),
    [
        ({"strong_convexity": one}, ("gradient", 1, 0), ("gradient", 1, -1)),
        ({}, ("gradient", 1, -1), ("distance", 2, 0)),
        ({"path_length": one}, ("path", -1, -2), ("path", -1, 0)),
        ({}, ("optimal", 4, 0), ("optimal", 4, 2)),
        ({}, ("convex", 1, 0, 2), ("convex", 1, 9, 2)),
        ({}, ("convex", 1, 2, 0), ("convex", 1, 2, 9)),
        ({"divergence": one}, ("divergence", 4, 0), ("divergence", 2, 0)),
        ({"divergence": one, "constrained": False}, ("divergence", -1, 0), ("divergence", 0, 0)),
        (LAST | {"G": None, "smoothness": one}, ("optimal", -1, 4), ("gradient", 1, 0)),
        (LAST, ("optimal", -1, 4), ("optimal", -1, 2)),
        ({"objective": "best"}, ("best", 4), ("best", -1)),
        (LAST, ("distance", 4, 0), ("best", 4)),
        (NOISY, ("unbiased", 5, 1, "vector", 2), ("unbiased", 4, 1, "vector", 2)),
        (NOISY, ("unbiased", 5, 1, "slope", 0), ("unbiased", 5, 1, "wish", 0)),
    ],
    ids=str,
)
def test_an_inequality_is_given_only_where_it_holds(options, valid, invalid):
    assert model(**options).inequality(valid).products
    with pytest.raises(InputError, match="not an inequality"):
        model(**options).inequality(invalid)


@pytest.mark.parametrize("outside", [("slope", 1, 0), ("point", 2)])
def test_with_no_g_only_a_point_of_the_domain_rises_from_the_minimiser(outside):
    tilted = model(PROXIMAL, G=None, smoothness=one, **LAST)
    assert [name for _, name in tilted.inequality(("optimal", -1, 1)).scalars] == [("rise", 1)]
    with pytest.raises(InputError, match="outside V"):
        tilted._with_rises(Form(0, [(1, tilted.slope(1, -1), Sparse({outside: 1}))], []))


def test_a_slope_that_is_asked_for_later_is_settled_only_if_the_loss_is_smooth():
    late = Trace((*STEPS, Subgradient(2, 4), Subgradient(2, 2)), (0, 4), 4)
    assert [model(late, smoothness=L, **NOISY).is_known("slope", 2, 5) for L in (one, None)] == [True, False]


@pytest.mark.parametrize(
    ("options", "shape", "twins"),
    [({}, USUAL, 1), ({}, Shape(instance=True), 0), (LAST, USUAL, 1), (LAST | {"smoothness": one}, USUAL, 0)],
)
def test_a_minimiser_has_a_twin_only_where_it_may_be_a_kink(options, shape, twins):
    assert len(set(model(PROXIMAL, shape, **options).at) - {-1, 0, 1, 2}) == twins


def test_optimality_by_slopes_has_no_gaps():
    assert [len(model(PROXIMAL).inequality((kind, 1, -1)).scalars) for kind in ("optimal", "minimal")] == [
        0,
        2,
    ]


def test_only_a_bregman_step_is_stiffened():
    assert model(shape=Shape(stiffness=Fraction(2))).normal(4) == model().normal(4)


def test_what_an_instance_must_meet():
    instance = Shape(instance=True)
    assert {("distance", 0, 4), ("distance", -1, 4)} < set(model(shape=instance).set_conditions())
    assert ("convex", 1, -1, 0) in model(shape=instance, smoothness=one).convexity_conditions(1)
    assert ("gradient", 1, -1) in model(shape=instance, smoothness=one).gradient_conditions(1)
    assert model(shape=instance, smoothness=one, interval=(2, 2)).convexity_conditions(1) == []
    assert list(model(shape=instance, **LAST).objective_conditions()) == [
        ("optimal", -1, 0),
        ("optimal", -1, 4),
    ]
    assert not list(model(shape=instance, constrained=False, **LAST).objective_conditions())
    unasked = Trace(STEPS, (0,), 4)
    assert ("convex", 1, 4, 0) in model(unasked, instance, G=None, **LAST).convexity_conditions(1)


def one_round(start, **options):
    vectors = [[["point", 0], [start]], [["point", -1], [1]], [["slope", 1, 0], [-1]]]
    instance = {"vectors": vectors, "gaps": [], "free": [], "simple": [1], "switches": []}
    return certify(problem(interval=(1, 1), **options), Trace((Start(),), (0,)), instance=instance)


def test_an_instance_starts_within_the_bound():
    assert one_round(1, start_norm=one).lower == 0
    with pytest.raises(InputError, match="start"):
        one_round(1.5, start_norm=one)


def test_a_bracket_names_what_it_trusts():
    usual, start = {"subgradient-inequality", "first-order-optimality"}, Trace((Start(),), (0, 0))
    assert certify(problem(), start).trusts == usual
    assert certify(problem(smoothness=one), start).trusts - usual == {"convex-interpolation"}
    assert one_round(0, path_length=one).trusts - usual == {"convex-interpolation", "cauchy-schwarz"}


@pytest.mark.parametrize(
    ("rows", "is_accepted"),
    [
        ([[1]], False),
        ([[0, 0], [0, -1]], True),
        ([[-1, 1.9], [0, -1]], True),
        ([[-1, 2.1], [0, -1]], False),
        ([[-1, 0.9], [1, -1]], True),
        ([[-1, 1.1], [1, -1]], False),
    ],
)
def test_a_remainder_must_be_negative_semidefinite(rows, is_accepted):
    matrix = {i: dict(enumerate(map(arb, row))) for i, row in enumerate(rows)}
    if is_accepted:
        checks._require_nonpositive(matrix)
    else:
        with pytest.raises(InputError, match="negative definite"):
            checks._require_nonpositive(matrix)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: problem(D=None), "needs D"),
        (lambda: problem(constrained=1), "True or False"),
        (lambda: problem(objective="first"), "known objective"),
        (lambda: problem(G=None), "needs G"),
        (lambda: problem(variance=one), "no variance"),
        (lambda: problem(interval=(2, 2), **LAST), "every round"),
        (lambda: problem(G=None, start_norm=one, **LAST), "start_norm needs G"),
        (lambda: problem(G=ENDLESS), "positive"),
        (lambda: problem(strong_convexity=2 * one, smoothness=one), "at least"),
        (lambda: problem(strong_convexity=one, smoothness=number_from_json(["add", "1"])), "at least"),
        (lambda: problem(interval=(1, 2.0)), "two rounds"),
        (lambda: problem(interval=(0, 2)), "two rounds"),
        (lambda: Trace(STEPS, ()), "one round"),
        (lambda: Trace((Combination(()),), (0,)), "one start"),
        (lambda: Trace(STEPS, (-1,)), "does not define"),
        (lambda: Trace(STEPS, (0.0,)), "does not define"),
        (lambda: Trace(STEPS, (0,), 5), "does not define"),
        (lambda: Trace((Start(), Subgradient(0, 0)), (0,)), "before its round"),
        (lambda: Trace((Start(), Subgradient(2, 0)), (0,)), "before its round"),
        (lambda: Trace((Start(), Minimiser(((1, one), (1, one)), 0, 0, one)), (0,)), "twice"),
        (lambda: number_from_json(json.loads('["exp",' * 200 + '"1"' + "]" * 200)), "nested"),
        (lambda: number_from_json(["pi"]), "not an exact number"),
    ],
)
def test_a_malformed_problem_trace_or_number_is_refused(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


@pytest.mark.parametrize(
    ("data", "text", "value"),
    [
        (["add", "2", "pi"], "(2 + pi)", 5.14159),
        (["mul", "-2/3", ["pow", "2", "1/2"]], "-2*sqrt(2)/3", -0.942809),
        (["mul", "2", "E"], "2*E", 5.43656),
        (["mul", "pi", ["log", "2"]], "pi*log(2)", 2.17759),
        (["mul", "2"], "2", 2),
        (["mul", str(Fraction(0.1)), "pi"], "0.1*pi", 0.314159),
        (["pow", "2/3", "1/3"], "(2/3)**(1/3)", 0.87358),
        (["pow", "pi", "-1"], "1/pi", 0.31831),
        ("1/3000000", "1/3000000", 1 / 3e6),
    ],
)
def test_a_number_is_saved_shown_and_enclosed_as_it_is(data, text, value):
    number = number_from_json(data)
    assert (number_to_json(number), show_number(number)) == (data, text)
    assert float(ball(number)) == pytest.approx(value, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "losses: convex, 1-Lipschitz\ndomain: any closed convex V"),
        ({}, "start: the origin\nregret: rounds 1 to 2, against one comparator"),
        ({"constrained": False}, "V = R^d"),
        (
            {"strong_convexity": one},
            "1-strongly convex, with subgradients of norm <= 1 where the learner plays",
        ),
        ({"strong_convexity": one, **LAST}, "where it counts and at u"),
        ({"smoothness": one}, "1-smooth"),
        ({"path_length": one}, "path length <= 1"),
        ({"start_norm": one}, "within 1 of the origin"),
        ({"divergence": one}, "divergence <= 1 on V"),
        ({"divergence": one, "constrained": False}, "from the start to a comparator"),
        (LAST, "loss: one f in every round"),
        (LAST, "after the last round, u minimises f on V, T = 2\nkinks:"),
        (LAST | {"G": None}, "with u at the origin"),
        (NOISY, "variance <= 1"),
        (NOISY | {"smoothness": one}, "T = 2\nnoise"),
    ],
    ids=str,
)
def test_a_problem_prints_what_it_assumes_and_is_read_back(options, words):
    stated = problem(**options)
    assert words in str(stated)
    assert ("kinks" in str(stated)) == ("objective" in options and "smoothness" not in options)
    assert ("expected" in stated.measure) == ("variance" in options)
    assert (stated.measure == "regret") == ("objective" not in options)
    assert Problem.from_json(stated.to_json()) == stated


def test_a_trace_prints_its_steps_and_is_read_back():
    more = Minimiser(((1, 2 * one),), 3, 0, one, True), Minimiser((), 1, 3, 0 * one)
    assert (trace := Trace((*STEPS, *more), (0,), 4)).lines()[3:] == [
        "v2 = v0 - 1 v1",
        "v3 = 0",
        "v4 = argmin over V of <v3, x> + 1 |x - v2|^2/2",
        "v5 = argmin over V of 2 f1(x) + <v3, x> + 1 B(x; v0)",
        "v6 = argmin over V of <v1, x>",
        "then it predicts v4",
    ]
    assert Trace.from_json(trace.to_json()) == trace and "final" not in Trace(STEPS, (0,)).to_json()
