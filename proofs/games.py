"""Optimisation as a game between two learners."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.lemmas.convex_analysis.conjugates import conjugate_attained
from ocoverify.lemmas.convex_analysis.interpolation import WHOLE
from ocoverify.lemmas.convexity import (
    below_parabola,
    gradient_is_subgradient,
    projection_angle,
    squares_in_order,
)
from ocoverify.lemmas.elementary import times_positive
from ocoverify.lemmas.euclidean import half_square_gradient

# The player x pays the player y, and round t counts t times. In hindsight y's best point is df(w[T]).
_GAME = {
    "pay(a, b)": "inner(a, b) - fstar(b)",
    "A[t]": "t*(t + 1)/2",
    "regret_x": "Sum(t*(pay(x[t], y[t]) - pay(u, y[t])), (t, 1, T))",
    "regret_y": "Sum(t*(pay(x[t], df(w[T])) - pay(x[t], y[t])), (t, 1, T))",
}
_FUNCTION = {
    "positive": "L > 0",
    "convex": "convex(f)",
    "smooth": "smooth(f, L)",
    "gradient": "forall(gradient(df(v), f, v), v)",
    "slopes": "forall(df(v) in Y, v)",
    "conjugate": "forall(conjugate(fstar(v), f, v), v in Y)",
}
_MEAN = {"horizon": "T >= 1", "mean": "forall(w[t] == Sum(s*x[s], (s, 1, t))/A[t], (t, 1, T))"}
_SET = {"set": "convex_set(V)", "comparator": "u in V"}
_NAMES: dict[str, Any] = {"vectors": "d df m u v w x y z", "integers": "T t"}
_REMARK = "The conjugate fstar may be infinite, so y plays where it is not: in a set Y with all gradients."
_GAP = "f(w[T]) - f(u)"

_best_reply = ov.Lemma(
    "best-reply-is-gradient",
    "y == df(z)",
    given={
        **_FUNCTION,
        "weight": "a > 0",
        "reply": "y in Y and a*(fstar(y) - inner(z, y)) <= a*(fstar(df(z)) - inner(z, df(z)))",
    },
    **_NAMES,
)
_tangent = ov.Lemma(
    "conjugate-at-gradient",
    "fstar(df(z)) == inner(df(z), z) - f(z) and f(v) >= f(z) + inner(df(z), v - z)"
    " and f(v) <= f(z) + inner(df(z), v - z) + L/2*norm(v - z)**2",
    given=_FUNCTION,
    **_NAMES,
)


@_tangent.proof
def _(p: ov.Proof, h: Any) -> None:
    h.gradient.at("z")
    h.slopes.at("z")
    h.conjugate.at("df(z)")
    below = p.cite(gradient_is_subgradient, d="df(z)", x="z", V="everywhere")
    attained = p.cite(conjugate_attained, value="fstar(df(z))", phi="f", u="df(z)", x="z")
    p.conclude(attained, below.at("v"), p.cite(below_parabola, d="df(z)", x="z", u="v", **WHOLE))


@_best_reply.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("v", "z + (y - df(z))/L")
    reply = p.have("fstar(y) - inner(z, y) <= fstar(df(z)) - inner(z, df(z))", h.reply)
    p.conclude(p.have("norm(y - df(z))**2 <= 0", reply, p.cite(_tangent), h.conjugate.at("y")[0].at("v")))


_running_mean = ov.Lemma(
    "running-mean",
    "forall(Sum(s*x[s], (s, 1, t - 1)) == A[t-1]*w[t-1]"
    " and w[t] == w[t-1] + 2/(t + 1)*(x[t] - w[t-1]), (t, 1, T))",
    define=_GAME,
    given=_MEAN,
    **_NAMES,
)


@_running_mean.proof
def _(p: ov.Proof, h: Any) -> None:
    p.intro("t")
    with p.show("Sum(s*x[s], (s, 1, t - 1)) == A[t-1]*w[t-1]") as before:
        with p.case("t >= 2"):
            p.conclude(h.mean.at("t - 1"))
        p.conclude(p.have("t == 1"), p.use(ov.laws.empty, "Sum(s*x[s], (s, 1, t - 1))"))
    p.conclude(before, h.mean.at("t"))


# The leader guesses that x will play m[t], so it replies to the mean that this would make.
_two_regrets = ov.Lemma(
    "gap-from-two-regrets",
    f"A[T]*({_GAP}) <= regret_x + regret_y and regret_y <= L*Sum(norm(x[t] - m[t])**2, (t, 1, T))",
    define=_GAME | {"z[t]": "w[t-1] + 2/(t + 1)*(m[t] - w[t-1])"},
    given={**_FUNCTION, **_MEAN, "replies": "forall(y[t] == df(z[t]), (t, 1, T))"},
    vectors="df m u v w x y",
    integers="T t",
)
_one_round = ov.Lemma(
    "leader-one-round",
    "A[t]*f(w) - A[t-1]*f(u) - t*pay(x, df(z)) <= L*norm(x - m)**2",
    define=_GAME | {"z": "u + 2/(t + 1)*(m - u)", "w": "u + 2/(t + 1)*(x - u)"},
    given={**_FUNCTION, "round": "t >= 1"},
    vectors="df m u v x",
    integers="t",
)


@_one_round.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("line(v)", "f(z) + inner(df(z), v - z)")
    after, before = p.cite(_tangent, v="w"), p.cite(_tangent, v="u")
    above = p.cite(times_positive, after[2], a="f(w)", b="line(w) + L/2*norm(w - z)**2", c="A[t]")
    below = p.cite(times_positive, before[1], a="line(u)", b="f(u)", c="A[t-1]")
    small = p.have("L*t/(t + 1)*norm(x - m)**2 <= L*norm(x - m)**2", h.round)
    lines = p.have("A[t]*line(w) - A[t-1]*line(u) == t*line(x)", h.round)
    bend = p.have("A[t]*L/2*norm(w - z)**2 == L*t/(t + 1)*norm(x - m)**2", h.round)
    p.conclude(above, below, small, lines, bend, after[0].under("Lambda(a, t*a)"))


@_two_regrets.proof
def _(p: ov.Proof, h: Any) -> None:
    means = p.cite(_running_mean)
    p.define("total", "Sum(t*x[t], (t, 1, T))")
    weights = p.induct("forall(Sum(t, (t, 1, n)) == A[n], (n, 0, T))").at("T")
    mean = p.have("total == A[T]*w[T]", h.mean.at("T")).under("Lambda(v, inner(v, df(w[T])))")
    known = mean, p.use(ov.laws.inner_with, "total", "df(w[T])"), p.cite(_tangent, z="w[T]", v="u")[0]
    best = p.have("Sum(t*pay(x[t], df(w[T])), (t, 1, T)) == A[T]*f(w[T])", *known, weights)
    with p.show("forall(t*pay(u, y[t]) <= t*f(u), (t, 1, T))") as rival:
        reply = h.replies.at("t").under("Lambda(v, pay(u, v))")
        p.conclude(p.have("pay(u, y[t]) <= f(u)", reply, p.cite(_tangent, z="z[t]", v="u")))
    p.define("value[t]", "A[t-1]*f(w[t-1])")
    with p.show(
        "forall(value[t+1] - value[t] - t*pay(x[t], y[t]) <= L*norm(x[t] - m[t])**2, (t, 1, T))"
    ) as rounds:
        same = (
            means.at("t")[1].under("Lambda(v, A[t]*f(v))"),
            h.replies.at("t").under("Lambda(v, t*pay(x[t], v))"),
        )
        p.conclude(p.cite(_one_round, u="w[t-1]", x="x[t]", m="m[t]"), *same)
    p.conclude(
        best,
        rival.summed(),
        weights.under("Lambda(a, a*f(u))"),
        rounds.summed(),
        p.telescope("value", "1", "T"),
    )


def _played(T: int, guess: int, move: Callable[..., Any]) -> ov.Trial:
    """Return the game on a quadratic, where y guesses the last x if `guess` is 1, and the mean if it is 0."""
    V, H, u = ov.Box(2), np.array([1.0, 0.8]), np.array([0.7, 0.6])
    x, w, y = {0: np.ones(2)}, {0: np.ones(2)}, {}
    for t in range(1, T + 1):
        y[t] = H * (w[t - 1] + guess * 2 / (t + 1) * (x[t - 1] - w[t - 1]) - u)
        x[t] = move(V, x[t - 1], t * y[t])
        w[t] = w[t - 1] + 2 / (t + 1) * (x[t] - w[t - 1])
    values = {"T": T, "x": x, "w": w, "y": y, "u": u, "V": V, "D": V.diameter, "L": 1, "Y": ov.Reals(2)}
    values |= {
        "f": lambda v: H @ (v - u) ** 2 / 2,
        "df": lambda v: H * (v - u),
        "fstar": lambda v: v @ (u + v / H / 2),
    }
    return ov.Trial(values=values, samples=[u, x[0], y[1], y[T]])


_half_square = ov.Lemma(
    "half-square-is-its-conjugate", "conjugate(norm(u)**2/2, Lambda(z, norm(z)**2/2), u)", vectors="u x z"
)


@_half_square.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("subgradient(u, Lambda(z, norm(z)**2/2), u)")
    with p.show("forall(implies(forall(inner(u, z) - norm(z)**2/2 <= c, z), norm(u)**2/2 <= c), c)") as least:
        least.assumed[0].at("u")


_SQUARE = {"f": "Lambda(v, norm(v)**2/2)", "fstar": "Lambda(v, norm(v)**2/2)", "df": "Lambda(v, v)", "L": 1}
_SQUARE |= {"Y": "Lambda(v, True)"}
_SQUARE_LEMMAS = half_square_gradient, _half_square

frank_wolfe = ov.Entry(
    "frank-wolfe-as-game",
    "forall(y[t] == df(w[t-1]) and w[t] == w[t-1] + 2/(t + 1)*(x[t] - w[t-1]), (t, 1, T))"
    f" and {_GAP} <= (regret_x + regret_y)/A[T] <= 2*L*D**2/(T + 1)",
    title="Following the leader against best responses is the Frank-Wolfe method",
    define=_GAME,
    given={
        **_FUNCTION,
        **_SET,
        **_MEAN,
        "diameter": "diameter(V, D)",
        "start": "w[0] in V and y[1] == df(w[0])",
        "leader": "forall(minimizes(y[t], Lambda(v, -Sum(s*pay(x[s], v), (s, 1, t - 1))), Y), (t, 2, T))",
        "response": "forall(minimizes(x[t], Lambda(v, pay(v, y[t])), V), (t, 1, T))",
    },
    **_NAMES,
    trials=lambda: [_played(T, 0, lambda V, x, g: V.argmin_linear(g)) for T in (1, 8)],
    compares="(regret_x + regret_y)/A[T] <= 2*L*D**2/(T + 1)",
    remark=f"After Abernethy and Wang (2017). {_REMARK}",
    twin=ov.Twin(
        "1.16 for the factor 2",
        ov.Witness(
            _SQUARE
            | {"T": 2, "w": {0: [0], 1: [1], 2: ["1/3"]}, "x": [[1], [0]], "y": [[0], [1]], "u": [0], "D": 1}
            | {"V": "Lambda(v, norm(v)**2 <= coord(v, 1))"},
            lemmas=_SQUARE_LEMMAS,
        ),
        claim="(regret_x + regret_y)/A[T] <= 1.16*L*D**2/(T + 1)",
    ),
)


def _follows(p: ov.Proof, h: Any, means: Any, z: str, weight: str) -> None:
    """Show that the leader of round t is the gradient at the weighted mean z of what it has seen."""
    p.define("past", "Sum(s*x[s], (s, 1, t - 1))")
    weights = p.induct("forall(Sum(s, (s, 1, n)) == A[n], (n, 0, t - 1))").at("t - 1")
    h.slopes.at(z)
    known = [h.leader.at("t"), h.leader.at("t", f"df({z})")]
    for v in ("y[t]", f"df({z})"):
        known += [p.use(ov.laws.inner_with, "past", v), means.at("t")[0].under(f"Lambda(v, inner(v, {v}))")]
        known += [weights.under(f"Lambda(a, a*fstar({v}))")]
    p.cite(_best_reply, *known[1:], y="y[t]", z=z, a=weight)


_by_weight = ov.Lemma(
    "divided-by-weight", "a <= R/A <= c/A", given={"weight": "A > 0", "order": "A*a <= R and R <= c"}
)


@frank_wolfe.proof
def _(p: ov.Proof, h: Any) -> None:
    means = p.cite(_running_mean)
    with p.show("forall(y[t] == df(w[t-1]), (t, 1, T))") as replies:
        with p.case("t >= 2"):
            _follows(p, h, means, "w[t-1]", "A[t-1]")
        p.conclude(p.have("t == 1").under("Lambda(s: integer, y[s] - df(w[s-1]))"), h.start[1])
    with p.induction("forall(w[t] in V, (t, 0, T))", h.start[0]) as inside:
        h.response.at("t + 1")
        mixed = h.set.at("x[t+1]", "w[t]", "2/(t + 2)", using=[p.have("0 <= 2/(t + 2) <= 1")])
        mixed.replacing(p.have("2/(t + 2)*x[t+1] + (1 - 2/(t + 2))*w[t] == w[t+1]", means.at("t + 1")[1]))
    with p.show("forall(L*norm(x[t] - w[t-1])**2 <= L*D**2, (t, 1, T))") as near:
        inside.at("t - 1")
        h.response.at("t")
        p.conclude(p.cite(squares_in_order, h.diameter.at("x[t]", "w[t-1]"), a="norm(x[t] - w[t-1])", b="D"))
    with p.show("forall(t*(pay(x[t], y[t]) - pay(u, y[t])) <= 0, (t, 1, T))") as responses:
        p.conclude(h.response.at("t", "u"))
    game = p.cite(_two_regrets, m="Lambda(t, w[t-1])")
    total = p.have("regret_x + regret_y <= L*D**2*T", game[1], near.summed(), responses.summed())
    rate = p.cite(_by_weight, game[0], total, a=_GAP, R="regret_x + regret_y", A="A[T]", c="L*D**2*T")
    p.conclude(replies, means, rate, p.have("L*D**2*T/A[T] == 2*L*D**2/(T + 1)", h.horizon))


# This is what the definition of a gradient asks of a linear function.
_no_error = ov.Lemma(
    "tangent-is-exact",
    "forall(implies(eps > 0, exists(delta > 0 and forall(implies(0 < s < delta, 0 <= eps*s), s), delta)),"
    " eps)",
)


@_no_error.proof
def _(p: ov.Proof, h: Any) -> None:
    p.intro()
    p.witness("1")


def _down_a_slope(T: int) -> ov.Witness:
    """Return the game on f(v) = v, where the rate is attained as T grows."""
    x = {t: [Fraction(-t * (t + 1), 8)] for t in range(T + 1)}
    w = {t: [Fraction(-(t + 2) * (3 * t + 1), 48) * (t > 0)] for t in range(T + 1)}
    values = {
        "T": T,
        "L": 1,
        "x": x,
        "w": w,
        "y": "Lambda(t, unit(1))",
        "u": [2 * w[T][0]],
        "V": "Lambda(v, True)",
    }
    values |= {"f": "Lambda(v, coord(v, 1))", "df": "Lambda(v, unit(1))", "fstar": "Lambda(v, 0)"}
    return ov.Witness(values | {"Y": "Lambda(v, v == unit(1))"}, lemmas=[_no_error])


acceleration = ov.Entry(
    "acceleration-as-game",
    f"{_GAP} <= (regret_x + regret_y)/A[T] <= 4*L*norm(x[0] - u)**2/(T*(T + 1))",
    title="An optimistic leader against gradient descent converges at the accelerated rate",
    define=_GAME,
    given={
        **_FUNCTION,
        **_SET,
        **_MEAN,
        "leader": "forall(minimizes(y[t], Lambda(v, -Sum(s*pay(x[s], v), (s, 1, t - 1)) - t*pay(x[t-1], v)),"
        " Y), (t, 1, T))",
        "step": "forall(projection(x[t], x[t-1] - t*y[t]/(4*L), V), (t, 1, T))",
    },
    **_NAMES,
    trials=lambda: [_played(6, 1, lambda V, x, g: V.project(x - g / 4))],
    compares="(regret_x + regret_y)/A[T] <= 4*L*norm(x[0] - u)**2/(T*(T + 1))",
    remark=f"After Wang and Abernethy (2018). {_REMARK}",
    twin=ov.Twin("3.5 for 4", _down_a_slope(9), claim=f"{_GAP} <= 3.5*L*norm(x[0] - u)**2/(T*(T + 1))"),
)


@acceleration.proof
def _(p: ov.Proof, h: Any) -> None:
    """What x gains by seeing y's move pays for the error of y's guess."""
    means = p.cite(_running_mean)
    p.define("z[t]", "w[t-1] + 2/(t + 1)*(x[t-1] - w[t-1])")
    with p.show("forall(y[t] == df(z[t]), (t, 1, T))"):
        _follows(p, h, means, "z[t]", "A[t]")
    p.define("far[t]", "2*L*norm(x[t-1] - u)**2")
    one_round = "t*(pay(x[t], y[t]) - pay(u, y[t])) + L*norm(x[t] - x[t-1])**2 <= far[t] - far[t+1]"
    with p.show(f"forall({one_round}, (t, 1, T))") as rounds:
        h.step.at("t")
        p.conclude(p.cite(projection_angle, y="x[t]", z="x[t-1] - t*y[t]/(4*L)"), p.square("x[t] - x[t-1]"))
    game = p.cite(_two_regrets, m="Lambda(t, x[t-1])")
    ends = p.telescope("far", "1", "T"), p.have("far[T+1] >= 0", h.positive)
    total = p.have("regret_x + regret_y <= far[1]", game[1], rounds.summed(), *ends)
    p.conclude(p.cite(_by_weight, game[0], total, a=_GAP, R="regret_x + regret_y", A="A[T]", c="far[1]"))
