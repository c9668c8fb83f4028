import math

import numpy as np
import pytest
from scipy import special

from ocoverify import InputError, Scope, evaluate, value_of

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.normal(size=(12, 3)) / 2


def check(text, samples=POINTS, vectors="x y z g h u", **values):
    return evaluate(Scope(vectors=vectors).read(text), values, samples)


def in_ball(x):
    return np.linalg.norm(x) <= 1 + 1e-12


def half_square(x):
    return x @ x / 2


def test_a_comparison_reports_its_sides():
    result = check("Sum(norm(g[t])**2, (t, 1, T)) <= T", g=np.ones((4, 3)) / 2, T=4)
    assert result and (result.left, result.right) == pytest.approx((3, 4))


def test_a_failure_names_the_round_and_the_comparison():
    result = check("forall(a[t] >= 0 and a[t] <= 2, (t, 1, T))", a=[1, 2, 3, 4], T=4)
    assert not result
    assert (result.failure.round, result.failure.left, result.failure.right) == (3, 3, 2)
    assert str(result) == "`a[t] <= 2` fails at t = 3: the left side is 3 and the right side is 2"


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a + b == 3/10", True),
        ("a + b <= 3/10", True),
        ("a + b <= 3/10 - 1e-6", False),
        ("a < a", False),
        ("a - a > 0", False),
        ("implies(a >= 1/10, b < 0)", False),
        ("log(-a) <= 0", False),
        ("not log(-a) <= 0", False),
        ("-a <= 0 or log(-a) < 0", True),
        ("ite(a < 0, log(-a), 1) == 1", True),
        ("Sum(t, (t, 3, 1)) == 0 and Product(t, (t, 3, 1)) == 1", True),
        ("exists(t*t == 9, (t, 1, 4))", True),
        ("exists(t*t == 8, (t, 1, 4))", False),
        ("(-a)**2 > 0 and xlogx(0) == 0 and table(7, 1, 2) == 2", True),
        ("(-a)**b > 0", False),
        ("(-a)**(10*b) > 0", True),
        ("a <= exp(10000) and digamma(2) - digamma(1) == 1 and factorial(4) == 24", True),
    ],
)
def test_tolerance_and_undefined_terms(text, holds):
    assert check(text, a=0.1, b=0.2).holds == holds


@pytest.mark.parametrize("limits", ["1, t", "t, T"])
def test_nested_partial_sums_take_linear_work(limits):
    calls = []
    text = f"forall(Sum(f(s), (s, {limits})) <= T, (t, 1, T))"
    assert check(text, f=lambda s: calls.append(s) or 1.0, T=2000)
    assert len(calls) == 2000


def test_kept_sums_follow_the_variables_that_they_depend_on():
    expr = Scope().read("Sum(Sum(s*t, (s, 1, t)), (t, 1, T))")
    assert value_of(expr, {"T": 9}) == sum(s * t for t in range(1, 10) for s in range(1, t + 1))


def test_values_of_every_sort():
    assert check(
        "m[2, 1] == 3 and a[0] == 5 and f(1, 2) == -1", m=[[1, 2], [3, 4]], a={0: 5}, f=lambda a, b: a - b
    )
    assert check("l[2](x) == 1", l=[half_square, half_square], x=[1, 1, 0])
    assert check("E(Lambda(w, w**2)) == 1", E=lambda f: (f(1) + f(-1)) / 2)
    assert check("coord(x, 2) == 7 and dim == 3 and x - x == 0", x=[1, 7, 0])
    assert check("norm(Sum(g[t], (t, 1, 0))) == 0", g=[[1, 7, 0]])


@pytest.mark.parametrize(
    ("text", "values", "message"),
    [
        ("a[3] > 0", {"a": [1, 2]}, r"a\[3\] is needed"),
        ("a > b", {"a": 1}, "no value is given for b"),
        ("inner(x, y) > 0", {"x": [1, 2, 3], "y": [1, 2]}, "3 coordinates"),
        ("Sum(1, (t, 1, T)) > 0", {"T": 2.5}, "must be an integer"),
        ("convex_set(V)", {"V": lambda x: False}, "no sample point lies in"),
    ],
)
def test_bad_values_are_named(text, values, message):
    with pytest.raises(InputError, match=message):
        check(text, **values)


L1, LARGEST = (lambda x: np.abs(x).sum()), (lambda x: np.abs(x).max())
X = np.array([0.3, -0.2, 0.5])


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        ("convex(f)", {"f": half_square}, {"f": lambda x: -half_square(x)}),
        ("convex_set(V)", {"V": in_ball}, {"V": lambda x: abs(x[0]) > 0.1}),
        ("diameter(V, D)", {"V": in_ball, "D": 2}, {"D": 0.5}),
        ("strongly_convex(f, c, V)", {"f": half_square, "c": 1, "V": in_ball}, {"c": 1.01}),
        ("smooth(f, c)", {"f": half_square, "c": 1}, {"c": 0.99}),
        ("lipschitz(f, c)", {"f": np.linalg.norm, "c": 1}, {"c": 0.3}),
        ("subgradient(g, f, x)", {"f": half_square, "g": X, "x": X}, {"g": -X}),
        ("gradient(h, f, x)", {"f": half_square, "h": X, "x": X}, {"h": 1.01 * X}),
        ("gradient(h, f, x)", {"f": L1, "h": np.sign(X), "x": X}, {"x": 0 * X}),
        ("projection(y, z, V)", {"y": [1, 0, 0], "z": [2, 0, 0], "V": in_ball}, {"y": [-1, 0, 0]}),
        ("minimizes(x, f, V)", {"x": 0 * X, "f": half_square, "V": in_ball}, {"x": 1.6 * X}),
        ("is_norm(N)", {"N": L1}, {"N": half_square}),
        ("dual_norm(M, N)", {"M": LARGEST, "N": L1}, {"M": L1}),
        ("dual_norm(M, N)", {"M": L1, "N": LARGEST}, {"M": LARGEST}),
        (
            "dual_norm(M, N)",
            {"M": lambda g: np.linalg.norm(g, 1.5), "N": lambda x: np.linalg.norm(x, 3)},
            {"M": L1},
        ),
        ("conjugate(v, f, c)", {"v": 2 * math.log(2) - 2, "f": math.exp, "c": 2}, {"v": -0.6}),
        ("conjugate(v, f, c)", {"v": 2 * math.log(2) - 2, "f": math.exp, "c": 2}, {"v": -0.62}),
    ],
)
def test_the_vocabulary_tells_true_from_false(text, good, bad):
    assert check(text, **good), check(text, **good)
    assert not check(text, **(good | bad))


def test_the_gradient_of_entropy_is_confirmed_near_the_boundary():
    x = np.array([1e-9, 0.4, 0.6])
    assert check("gradient(h, f, x)", f=lambda p: p @ np.log(p), h=1 + np.log(x), x=x)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("floor(log(8)/log(2))", 3),
        ("floor(log(1000, 10)) + ceil(log(125, 5))", 6),
        ("(-2)**log(125, 5)", -8),
        ("floor(3 - 1e-12) + ceil(exp(-50))", 3),
    ],
)
def test_rounding_errors_do_not_move_a_whole_number(text, value):
    assert value_of(Scope().read(text), {}) == value


SHORTHANDS = {
    **{name: (getattr(np, name), 0.3) for name in ("log2", "log10", "log1p", "expm1", "exp2", "arctanh")},
    **{name: (getattr(np, name), -2.5) for name in ("square", "cbrt", "arcsinh")},
    **{name: (getattr(np, name), -2.5, 1) for name in ("hypot", "logaddexp")},
    **{name: (getattr(special, name), 0.3) for name in ("expit", "logit")},
    **{name: (getattr(special, name), 0.3, 2) for name in ("xlogy", "rel_entr")},
    "arccosh": (np.arccosh, 2.5),
    "clip": (np.clip, 3, -1, 2),
    "binom": (special.binom, 7.5, 3),
    "comb": (math.comb, 3, 5),
    "harmonic": (lambda n: 11 / 6, 3),
    "frac": (lambda x: x % 1, -0.25),
    "softplus": (lambda x: np.logaddexp(0, x), 2),
}


@pytest.mark.parametrize("name", SHORTHANDS)
def test_a_shorthand_agrees_with_its_namesake(name):
    function, *arguments = SHORTHANDS[name]
    text = f"{name}({', '.join(map(str, arguments))})"
    assert value_of(Scope().read(text), {}) == pytest.approx(function(*arguments))
