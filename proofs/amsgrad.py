"""AMSGrad."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.clipping import CLIP, apart, clipped, shorter
from ocoverify.lemmas.elementary import times_positive
from ocoverify.lemmas.regret import TANGENTS, by_coordinates
from ocoverify.lemmas.series import inverse_roots

from .adaptive_steps import COORDINATES, bounding_box

_MARGIN = "(1 - b2)*(1 - b1**2/b2)"
_CONSTANTS = {
    "bound(D, G, v)": "D**2*sqrt(T*v)/(2*alpha) + (1 + b1)*alpha*G*sqrt(T/z) + b1*D*G/(1 - b1)",
    "move(m, v, t)": "ite(v > 0, alpha*m/sqrt(t*v), 0)",
}
_PARAMETERS = {"parameters": "T >= 1 and alpha > 0 and 0 <= b1 < 1 and 0 < b2 < 1 and b1**2 < b2"}


def _moments(r: Reading) -> dict[str, Any]:
    """The moments as the reference learner keeps them, on this run's gradients."""
    replay = ov.play(ov.AMSGrad(r.alpha, r.b1, r.b2), r.g, r.V, x1=r.x[0], keep_states=True)
    moments = {
        name: dict(enumerate(replay.series(field)))
        for name, field in (("m", "m"), ("v", "v"), ("w", "v_hat"))
    }
    return bounding_box(r) | moments | {"G": r.get("G", np.abs(r.g).max(axis=0)) * np.ones(r.g.shape[1])}


# What holds in each round t and coordinate i.
_ROUND = {
    "bounded": "Abs(coord(g[t], i)) <= coord(G, i)",
    "first": "coord(m[t], i) == b1*coord(m[t-1], i) + (1 - b1)*coord(g[t], i)",
    "second": "coord(v[t], i) == b2*coord(v[t-1], i) + (1 - b2)*coord(g[t], i)**2",
    "largest": "coord(w[t], i) == Max(coord(w[t-1], i), coord(v[t], i))",
    "step": "coord(x[t+1], i) == into_box(coord(x[t], i) - move(coord(m[t], i), coord(w[t], i), t), i)",
}

amsgrad_regret = ov.Entry(
    "amsgrad-regret",
    "regret <= Sum(bound(side[i], coord(G, i), coord(w[T], i)), (i, 1, dim))",
    title="Regret of AMSGrad on a box, where w is the running maximum of v",
    define=COORDINATES | {"z": _MARGIN} | _CONSTANTS,
    given={
        **_PARAMETERS,
        **TANGENTS,
        "box": "forall(in_box(y, low, high), y in V)",
        "start": "x[1] in V and m[0] == 0 and v[0] == 0 and w[0] == 0",
        **{name: f"forall(forall({each}, (i, 1, dim)), (t, 1, T))" for name, each in _ROUND.items()},
    },
    vectors="G g high low m u v w x y",
    integers="T i",
    trials=lambda: [
        ov.play(ov.AMSGrad(0.5, b1, 0.9), [[0, 1], *ov.sample_gradients(7, 2)], ov.Box([-1, 0], [1, 3]))
        for b1 in (0, 0.5)
    ],
    reads=_moments,
    twin=ov.Twin(
        "0.7 times the bound",
        ov.Witness(
            {"T": 1, "alpha": 0.35, "b1": 0, "b2": 0.75, "low": [0, 0], "high": [1, 1], "u": [0, 0]}
            | {"G": [1, 1], "g": [[1, 1]], "x": [[1, 1], [0.3, 0.3]], "m": {0: [0, 0], 1: [1, 1]}}
            | {name: {0: [0, 0], 1: [0.25, 0.25]} for name in "vw"}
            | {"V": "Lambda(y, in_box(y, low, high))"}
            | {"l": "Lambda(t, Lambda(y, coord(y, 1) + coord(y, 2)))"},
            dimension=2,
        ),
        claim="regret <= 0.7*Sum(bound(side[i], coord(G, i), coord(w[T], i)), (i, 1, dim))",
    ),
)

# The first moment is at most (1 - b1)/sqrt(z) times the root of the second.
_moment_step = ov.Lemma(
    "first-moment-below-second",
    "z*(b1*m + (1 - b1)*g)**2 <= (1 - b1)**2*(b2*v + (1 - b2)*g**2)",
    given={"signs": "0 < b2 < 1", "margin": f"z == {_MARGIN}", "before": "z*m**2 <= (1 - b1)**2*v"},
)


@_moment_step.proof
def _(p: ov.Proof, h: Any) -> None:
    square = p.have(
        "(1 - b2)*((b2 - b1**2)*m - b1*(1 - b1)*g)**2/b2 >= 0", p.square("(b2 - b1**2)*m - b1*(1 - b1)*g")
    )
    margin = h.margin.under("Lambda(y, y*((b1*m + (1 - b1)*g)**2 - b2*m**2))")
    p.conclude(square, margin, p.have("b2*z*m**2 <= b2*(1 - b1)**2*v", h.before))


_short_move = ov.Lemma(
    "amsgrad-short-move",
    "m**2*alpha/sqrt(t*w) <= alpha*k*G/sqrt(t)",
    given={"signs": "t > 0 and w > 0 and alpha > 0 and k >= 0", "moments": "m**2 <= k**2*w and Abs(m) <= G"},
)


# One round, with r the inverse step size, s the one before, and H a bound on the step times m^2.
_round = ov.Lemma(
    "amsgrad-round",
    "m*(x - u) + r*(y - u)**2/2 <= s*(x - u)**2/2 + (r - s)*(b - a)**2/2 + H/2 and m*(x - y) <= H",
    define=CLIP,
    given={
        "inside": "a <= u <= b and a <= x <= b",
        "signs": "0 <= s <= r and H >= 0",
        "still": "implies(r == 0, m == 0)",
        "step": "implies(r > 0, y == clip(x - m/r, a, b) and m**2/r <= H)",
    },
)


@_round.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.case("r > 0"):
        step = h.step.at()
        closer = p.cite(clipped, step[0], z="x - m/r")[2]
        moved = p.have("m*(x - u) + r*(y - u)**2/2 <= r*(x - u)**2/2 + m**2/r/2", closer)
        grown = p.have("(r - s)*(x - u)**2 <= (r - s)*(b - a)**2", p.cite(apart))
        short = p.cite(shorter, step[0], z="m/r")
        p.conclude(moved, grown, p.have("m*(x - y) <= m**2/r", short), step[1])
    p.conclude(p.have("r == 0 and s == 0"), h.still)


_rate = ov.Lemma(
    "amsgrad-rate",
    "0 <= s <= r and implies(r == 0, w == 0) and implies(r > 0, w > 0)",
    define={"r": "sqrt((t + 1)*w)/alpha", "s": "sqrt(t*v)/alpha"},
    given={"signs": "alpha > 0 and t >= 0 and 0 <= v <= w"},
)
_scaled_root = ov.Lemma(
    "amsgrad-constant",
    "exists(k >= 0 and (1/2 + b1/(1 - b1))*2*k*sqrt(T) == (1 + b1)*sqrt(T/z) and z*k**2 == (1 - b1)**2, k)",
    given={"signs": "z > 0 and b1 < 1 and T >= 0"},
)
_scaled_root.proof(lambda p, h: p.witness("(1 - b1)/sqrt(z)"))
_within = ov.Lemma(
    "ratio-of-moments",
    "m**2 <= k**2*w",
    given={"known": "z > 0 and z*m**2 <= y*v and z*k**2 == y and v <= w"},
)

_as_quotient = ov.Lemma(
    "amsgrad-move",
    "move(m, v, t) == m/(sqrt(t*v)/alpha)",
    define=_CONSTANTS,
    given={"signs": "t > 0 and v > 0 and alpha > 0"},
)
_margin = ov.Lemma("amsgrad-margin", f"{_MARGIN} > 0", given={"rates": "b1**2 < b2 < 1"})
_margin.proof(lambda p, h: p.conclude(p.have("b1**2/b2 < 1", p.have("b2 > 0", h.rates), h.rates), h.rates[1]))
_last_move = ov.Lemma(
    "amsgrad-last-move",
    "beta*m*(x - u) <= beta*(b - a)*G",
    given={"sizes": "beta >= 0 and Abs(m) <= G", "inside": "a <= x <= b and a <= u <= b"},
)
_last_move.proof(lambda p, h: p.conclude(p.have("m*(x - u) <= (b - a)*G", h.sizes[1], h.inside)))
_mean_within = ov.Lemma(
    "mean-within",
    "Abs(b1*a + (1 - b1)*b) <= G",
    given={"within": "Abs(a) <= G and Abs(b) <= G and 0 <= b1 <= 1"},
)
_gradient_from_moments = ov.Lemma(
    "gradient-from-moments",
    "g*d == (a + b1/(1 - b1)*(a - b))*d",
    given={"first": "b1 < 1 and a == b1*b + (1 - b1)*g"},
)

_one_coordinate = ov.Lemma(
    "amsgrad-one-coordinate",
    "w[T] >= 0 and Sum(g[t]*(x[t] - u), (t, 1, T)) <= bound(b - a, G, w[T])",
    define=CLIP | _CONSTANTS,
    given={
        **_PARAMETERS,
        "margin": f"z > 0 and z == {_MARGIN}",
        "start": "a <= u <= b and a <= x[1] <= b and m[0] == 0 and v[0] == 0 and w[0] == 0",
        "bounded": "forall(Abs(g[t]) <= G, (t, 1, T))",
        "first": "forall(m[t] == b1*m[t-1] + (1 - b1)*g[t], (t, 1, T))",
        "second": "forall(v[t] == b2*v[t-1] + (1 - b2)*g[t]**2, (t, 1, T))",
        "largest": "forall(w[t] == Max(w[t-1], v[t]), (t, 1, T))",
        "step": "forall(x[t+1] == clip(x[t] - move(m[t], w[t], t), a, b), (t, 1, T))",
    },
    integers="T t",
)


@_one_coordinate.proof
def _(p: ov.Proof, h: Any) -> None:
    positive = h.margin[0]
    p.have("G >= 0", h.bounded.at("1"))
    constant = p.obtain("k", p.cite(_scaled_root, positive))
    inside = p.induct("forall(a <= x[t] <= b, (t, 1, T + 1))", h.step)
    with p.induction("forall(Abs(m[t]) <= G, (t, 0, T))") as small:
        p.conclude(p.cite(_mean_within, a="m[t]", b="g[t+1]"), h.first.at("t + 1"))
    largest = p.induct("forall(w[t] >= 0 and v[t] <= w[t], (t, 0, T))", h.largest)
    with p.induction("forall(z*m[t]**2 <= (1 - b1)**2*v[t], (t, 0, T))") as moments:
        step = p.cite(_moment_step, moments.previous, m="m[t]", v="v[t]", g="g[t+1]")
        p.conclude(step, h.first.at("t + 1"), h.second.at("t + 1"))
    p.define("r[t]", "sqrt(t*w[t])/alpha")
    p.define("H[t]", "alpha*k*G/sqrt(t)")
    p.define("beta", "b1/(1 - b1)")
    p.define("P[t]", "r[t]*((x[t+1] - u)**2 - (b - a)**2)/2 - beta*m[t]*(x[t+1] - u)")
    with p.show("forall(g[t]*(x[t] - u) <= P[t-1] - P[t] + (1/2 + beta)*H[t], (t, 1, T))") as rounds:
        p.have("0 <= w[t-1] <= w[t]", largest.at("t - 1"), h.largest.at("t"))
        rate = p.cite(_rate, t="t - 1", v="w[t-1]", w="w[t]")
        known = moments.at("t"), largest.at("t"), constant[2], positive
        ratio = p.cite(_within, *known, m="m[t]", v="v[t]", w="w[t]", y="(1 - b1)**2")
        with p.show(
            "implies(r[t] > 0, x[t+1] == clip(x[t] - m[t]/r[t], a, b) and m[t]**2/r[t] <= H[t])"
        ) as step:
            moving = p.have("w[t] > 0", rate[3], *step.assumed)
            same = p.cite(_as_quotient, moving, m="m[t]", v="w[t]").under("Lambda(d, clip(x[t] - d, a, b))")
            p.conclude(h.step.at("t"), same, p.cite(_short_move, ratio, small.at("t"), m="m[t]", w="w[t]"))
        p.have("implies(r[t] == 0, m[t] == 0)", rate[2], ratio)
        names = {"m": "m[t]", "x": "x[t]", "y": "x[t+1]", "r": "r[t]", "s": "r[t-1]", "H": "H[t]"}
        both = p.cite(_round, inside.at("t"), **names)
        lag = p.cite(times_positive, both[1], a="m[t]*(x[t] - x[t+1])", b="H[t]", c="beta")
        split = p.cite(_gradient_from_moments, h.first.at("t"), a="m[t]", b="m[t-1]", g="g[t]", d="x[t] - u")
        p.conclude(both[0], lag, split)
    last = p.cite(_last_move, small.at("T"), inside.at("T + 1"), m="m[T]", x="x[T+1]")
    p.have("w[T] >= 0", largest.at("T"))
    ends = p.have("P[0] == 0", h.start), p.cite(times_positive, a="0", b="(x[T+1] - u)**2", c="r[T]")
    roots = {"a": "Sum(1/sqrt(t), (t, 1, T))", "b": "2*sqrt(T)", "c": "(1/2 + beta)*alpha*k*G"}
    steps = p.cite(times_positive, p.cite(inverse_roots), **roots)
    scaled = constant[1].under("Lambda(y, alpha*G*y)")
    p.conclude(rounds.summed(), p.telescope("Lambda(t, P[t-1])", "1", "T"), last, *ends, steps, scaled)


@amsgrad_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.cite(_margin, h.parameters)
    p.define("share[i]", "Sum(coord(g[t], i)*(coord(x[t], i) - coord(u, i)), (t, 1, T))")
    each = "share[i] <= bound(side[i], coord(G, i), coord(w[T], i))"
    with p.show(f"forall(coord(w[T], i) >= 0 and {each}, (i, 1, dim))") as both:
        for name, statement in _ROUND.items():
            with p.show(f"forall({statement}, (t, 1, T))"):
                getattr(h, name).at("t", "i")
        inside = h.box.at("u", "i"), h.box.at("x[1]", "i")
        sequences = {name: f"Lambda(t, coord({name}[t], i))" for name in "gmvwx"}
        numbers = {
            name: f"coord({vector}, i)"
            for name, vector in zip("uabG", ("u", "low", "high", "G"), strict=True)
        }
        p.cite(_one_coordinate, *inside, h.start, h.parameters, **sequences, **numbers)
    with p.show("forall(coord(w[T], i) >= 0, (i, 1, dim))"):
        both.at("i")
    with p.show(f"forall({each}, (i, 1, dim))") as coordinates:
        both.at("i")
    p.conclude(coordinates.summed(), p.cite(by_coordinates))
