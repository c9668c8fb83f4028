"""Adam and AMSGrad."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.lemmas.elementary import root_product, times_positive
from ocoverify.lemmas.series import inverse_roots
from ocoverify.proofs.adaptive_steps import CLIP, COORDINATES, apart, bounding_box, by_coordinates, clipped

_CONSTANTS = {
    "c": "b1**2/b2",
    "bound(D, G, v)": "D**2*sqrt(T*v)/(2*alpha) + (1 + b1)*alpha*G*sqrt(T/((1 - b2)*(1 - c))) + b1*D*G/(1 - b1)",
    "move(m, v, t)": "ite(v > 0, alpha*m/sqrt(t*v), 0)",
}
_PARAMETERS = {"parameters": "T >= 1 and alpha > 0 and 0 <= b1 < 1 and 0 < b2 < 1 and b1**2 < b2"}


def _moments(r: ov.Reading) -> dict[str, Any]:
    """The moments as the reference learner keeps them, on this run's gradients."""
    replay = ov.play(ov.AMSGrad(r.alpha, r.b1, r.b2), r.g, r.V, x1=r.x[0], keep_states=True)
    moments = {
        name: dict(enumerate(replay.series(field)))
        for name, field in (("m", "m"), ("v", "v"), ("w", "v_hat"))
    }
    return bounding_box(r) | moments | {"G": r.get("G", np.abs(r.g).max(axis=0)) * np.ones(r.g.shape[1])}


def _each(statement: str) -> str:
    return f"forall(forall({statement}, (i, 1, dim)), (t, 1, T))"


amsgrad_regret = ov.Entry(
    "amsgrad-regret",
    "regret <= Sum(bound(side[i], coord(G, i), coord(w[T], i)), (i, 1, dim))",
    title="Regret of AMSGrad on a box, where w is the running maximum of v",
    define=COORDINATES | _CONSTANTS,
    given={
        **_PARAMETERS,
        **by_coordinates.given,
        "box": "forall(in_box(y, low, high), y in V)",
        "start": "x[1] in V and m[0] == 0 and v[0] == 0 and w[0] == 0",
        "bounded": _each("Abs(coord(g[t], i)) <= coord(G, i)"),
        "first": _each("coord(m[t], i) == b1*coord(m[t-1], i) + (1 - b1)*coord(g[t], i)"),
        "second": _each("coord(v[t], i) == b2*coord(v[t-1], i) + (1 - b2)*coord(g[t], i)**2"),
        "largest": _each("coord(w[t], i) == Max(coord(w[t-1], i), coord(v[t], i))"),
        "step": _each(
            "coord(x[t+1], i) == into_box(coord(x[t], i) - move(coord(m[t], i), coord(w[t], i), t), i)"
        ),
    },
    vectors="G g high low m u v w x y",
    integers="T i",
    trials=lambda: [
        ov.play(ov.AMSGrad(0.5, b1, 0.9), [[0, 1], *ov.sample_gradients(7, 2)], ov.Box([-1, 0], [1, 3]))
        for b1 in (0, 0.5)
    ],
    reads=_moments,
    twin=ov.Twin(
        "only the bound's last term",
        ov.Witness(
            {"T": 1, "alpha": 1, "b1": 0, "b2": 0.75, "low": [0], "high": [1], "u": [0], "G": [1], "g": [[1]]}
            | {"x": [[1], [0]], "m": "Lambda(t, t*unit(1))", "V": "Lambda(y, in_box(y, 0*unit(1), unit(1)))"}
            | dict.fromkeys("vw", "Lambda(t, t/4*unit(1))")
            | {"l": "Lambda(t, Lambda(y, coord(y, 1)))"}
        ),
        claim="regret <= Sum(b1*side[i]*coord(G, i)/(1 - b1), (i, 1, dim))",
    ),
)

# With k^2 = 1/((1 - b2)(1 - c)), the first moment is at most (1 - b1) k times the root of the second.
_moment_step = ov.Lemma(
    "first-moment-below-second",
    "(1 - b2)*(1 - b1**2/b2)*(b1*m + (1 - b1)*g)**2 <= (1 - b1)**2*(b2*v + (1 - b2)*g**2)",
    given={"signs": "0 < b2 < 1", "before": "(1 - b2)*(1 - b1**2/b2)*m**2 <= (1 - b1)**2*v"},
)


@_moment_step.proof
def _(p: ov.Proof, h: Any) -> None:
    square = p.have(
        "(1 - b2)*((b2 - b1**2)*m - b1*(1 - b1)*g)**2/b2 >= 0", p.square("(b2 - b1**2)*m - b1*(1 - b1)*g")
    )
    p.conclude(square, p.have("b2*(1 - b2)*(1 - b1**2/b2)*m**2 <= b2*(1 - b1)**2*v", h.before))


_short_move = ov.Lemma(
    "amsgrad-short-move",
    "m**2*alpha/sqrt(t*w) <= alpha*k*G/sqrt(t)",
    given={"signs": "t > 0 and w > 0 and alpha > 0 and k >= 0", "moments": "m**2 <= k**2*w and Abs(m) <= G"},
)


@_short_move.proof
def _(p: ov.Proof, h: Any) -> None:
    short = p.have("Abs(m) <= k*sqrt(w)", h.moments)
    p.conclude(p.have("m**2 <= k*sqrt(w)*G", short, h.moments[1]), p.cite(root_product, a="t", b="w"))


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
        short = p.cite(_shorter, step[0], z="m/r")
        p.conclude(moved, grown, p.have("m*(x - y) <= m**2/r", short), step[1])
    p.conclude(p.have("r == 0 and s == 0"), h.still)


_shorter = ov.Lemma(
    "clipping-shortens",
    "z*(x - y) <= z**2",
    define=CLIP,
    given={"inside": "a <= x <= b", "step": "y == clip(x - z, a, b)"},
)
_rate = ov.Lemma(
    "amsgrad-rate",
    "0 <= s <= r and implies(r == 0, w == 0) and implies(r > 0, w > 0)",
    define={"r": "sqrt((t + 1)*w)/alpha", "s": "sqrt(t*v)/alpha"},
    given={"signs": "alpha > 0 and t >= 0 and 0 <= v <= w"},
)
_scaled_root = ov.Lemma(
    "amsgrad-constant",
    "k >= 0 and (1/2 + b1/(1 - b1))*2*k*sqrt(T) == (1 + b1)*sqrt(T/z) and z*k**2 == (1 - b1)**2",
    define={"k": "(1 - b1)/sqrt(z)"},
    given={"signs": "z > 0 and b1 < 1 and T >= 0"},
)
_within = ov.Lemma(
    "ratio-of-moments",
    "m**2 <= k**2*w",
    given={"known": "z > 0 and z*m**2 <= y*v and z*k**2 == y and v <= w"},
)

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
    p.define("z", "(1 - b2)*(1 - c)")
    p.have("G >= 0", h.bounded.at("1"))
    positive = p.have("z > 0", h.parameters)
    with p.show(
        "exists(k >= 0 and (1/2 + b1/(1 - b1))*2*k*sqrt(T) == (1 + b1)*sqrt(T/z) and z*k**2 == (1 - b1)**2, k)"
    ) as some:
        p.witness("(1 - b1)/sqrt(z)")
        p.cite(_scaled_root, positive)
    constant = p.obtain("k", some)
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
    p.have("beta >= 0", h.parameters)
    p.define("P[t]", "r[t]*((x[t+1] - u)**2 - (b - a)**2)/2 - beta*m[t]*(x[t+1] - u)")
    with p.show("forall(g[t]*(x[t] - u) <= P[t-1] - P[t] + (1/2 + beta)*H[t], (t, 1, T))") as rounds:
        order = p.have("0 <= w[t-1] <= w[t]", largest.at("t - 1"), h.largest.at("t"))
        rate = p.cite(_rate, t="t - 1", v="w[t-1]", w="w[t]")
        known = moments.at("t"), largest.at("t"), constant[2], positive
        ratio = p.cite(_within, *known, m="m[t]", v="v[t]", w="w[t]", y="(1 - b1)**2")
        with p.show(
            "implies(r[t] > 0, x[t+1] == clip(x[t] - m[t]/r[t], a, b) and m[t]**2/r[t] <= H[t])"
        ) as step:
            p.have("w[t] > 0", rate[3], *step.assumed)
            p.conclude(h.step.at("t"), p.cite(_short_move, ratio, small.at("t"), m="m[t]", w="w[t]"))
        p.have("implies(r[t] == 0, m[t] == 0)", rate[2], ratio)
        p.have("H[t] >= 0", order)
        names = {"m": "m[t]", "x": "x[t]", "y": "x[t+1]", "r": "r[t]", "s": "r[t-1]", "H": "H[t]"}
        both = p.cite(_round, inside.at("t"), **names)
        lag = p.cite(times_positive, both[1], a="m[t]*(x[t] - x[t+1])", b="H[t]", c="beta")
        split = p.cite(_gradient_from_moments, h.first.at("t"), a="m[t]", b="m[t-1]", g="g[t]", d="x[t] - u")
        p.conclude(both[0], lag, split)
    last = p.have(
        "beta*m[T]*(x[T+1] - u) <= beta*(b - a)*G",
        p.have("m[T]*(x[T+1] - u) <= (b - a)*G", small.at("T"), inside.at("T + 1")),
    )
    p.have("w[T] >= 0", largest.at("T"))
    ends = p.have("P[0] == 0", h.start), p.cite(times_positive, a="0", b="(x[T+1] - u)**2", c="r[T]")
    roots = {"a": "Sum(1/sqrt(t), (t, 1, T))", "b": "2*sqrt(T)", "c": "(1/2 + beta)*alpha*k*G"}
    steps = p.cite(times_positive, p.cite(inverse_roots), **roots)
    scaled = constant[1].under("Lambda(y, alpha*G*y)")
    p.conclude(rounds.summed(), p.telescope("Lambda(t, P[t-1])", "1", "T"), last, *ends, steps, scaled)


@amsgrad_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    each = "Sum(coord(g[t], i)*(coord(x[t], i) - coord(u, i)), (t, 1, T)) <= bound(side[i], coord(G, i), coord(w[T], i))"
    with p.show(f"forall(coord(w[T], i) >= 0 and {each}, (i, 1, dim))") as both:
        for name in ("bounded", "first", "second", "largest", "step"):
            with p.show(amsgrad_regret.given[name].replace("forall(", "", 1).replace(", (i, 1, dim))", "")):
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
    p.have("(1 - b2)*(1 - c) > 0", h.parameters)
    p.conclude(coordinates.summed(), p.cite(by_coordinates))


def _cycle(C: float, blocks: int) -> ov.Trial:
    run = ov.play(ov.Adam(0.8, 0, 1 / (1 + C**2)), [C, -1, -1] * blocks, ov.Box(1), x1=[1])
    return ov.Trial(run)


def _cycle_values(r: ov.Reading) -> dict[str, Any]:
    g, v = r.g[:, 0], [0.0]
    for gradient in g:
        v.append(r.b2 * v[-1] + (1 - r.b2) * gradient**2)
    return {"x": r.x[:, 0], "g": g, "v": dict(enumerate(v)), "C": g[0], "K": r.T // 3}


adam_linear_regret = ov.Entry(
    "adam-linear-regret",
    "Sum(g[t]*(x[t] + 1), (t, 1, T)) >= (2*C - 4)*T/3",
    title="Adam's regret against -1 on [-1, 1] grows linearly when the gradients cycle through C, -1, -1",
    define=CLIP,
    given={
        "horizon": "K >= 1 and T == 3*K",
        "parameters": "C > 2 and b2 == 1/(1 + C**2) and 0 < alpha < sqrt(1 - b2)",
        "gradients": "forall(g[3*k - 2] == C and g[3*k - 1] == -1 and g[3*k] == -1, (k, 1, K))",
        "start": "x[1] == 1 and v[0] == 0",
        "second": "forall(v[t] == b2*v[t-1] + (1 - b2)*g[t]**2, (t, 1, T))",
        "step": "forall(x[t+1] == clip(x[t] - alpha*g[t]/sqrt(t*v[t]), -1, 1), (t, 1, T))",
    },
    integers="K T",
    trials=lambda: [_cycle(2.1, 5), _cycle(10, 4)],
    reads=_cycle_values,
    anytime=False,
    twin=ov.Twin(
        "2 C for 2 C - 4",
        ov.Witness(
            {"K": 1, "T": 3, "C": 3, "b2": 0.1, "alpha": 0, "g": [3, -1, -1], "x": "Lambda(t, 1)"}
            | {"v": "Lambda(t, table(t + 1, 0, 8.1, 1.71, 1.071))"}
        ),
        claim="Sum(g[t]*(x[t] + 1), (t, 1, T)) >= 2*C*T/3",
        given={"parameters": "C > 2 and b2 == 1/(1 + C**2) and 0 <= alpha < sqrt(1 - b2)"},
    ),
)

_two_roots = ov.Lemma(
    "two-inverse-roots",
    "1/sqrt(a) + 1/sqrt(b) >= 2/sqrt(c)",
    given={"sizes": "a > 0 and b > 0 and a + b <= 2*c"},
)
_tangent = ov.Lemma(
    "inverse-root-tangent", "1/sqrt(a) >= (3 - a/c)/(2*sqrt(c))", given={"signs": "a > 0 and c > 0"}
)


@_two_roots.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("c > 0", h.sizes)
    p.conclude(p.cite(_tangent), p.cite(_tangent, a="b"), p.have("(a + b)/c/sqrt(c) <= 2/sqrt(c)", h.sizes))


# The three second moments of a block that starts in round t, after the moment v.
_BLOCK = {"v1": "b*v + (1 - b)*C**2", "v2": "b*v1 + 1 - b", "v3": "b*v2 + 1 - b"}
_moments_of_a_block = ov.Lemma(
    "adam-block-moments",
    "v1 >= (1 - b)*C**2 and v1 > 0 and v2 > 0 and 0 < v3 <= C**2 and (t + 1)*v2 + (t + 2)*v3 <= 8*t*(1 - b)",
    define=_BLOCK,
    given={
        "parameters": "0 < b <= 1/5 and b*C**2 == 1 - b",
        "before": "0 <= v <= C**2 and (t >= 4 or (t == 1 and v == 0))",
    },
)


@_moments_of_a_block.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("C**2 >= 4", h.parameters)
    first = p.have("(1 - b)*C**2 <= v1 <= C**2 and v1 > 0", h.before)
    second = p.have("0 < v2 <= 2*(1 - b)", first, h.parameters)
    third = p.have("0 < v3 <= 7/5*(1 - b)", second, h.parameters)
    p.have("v3 <= C**2", third)
    with p.case("t >= 4"):
        p.have("(t + 1)*v2 + (t + 2)*v3 <= 8*t*(1 - b)", second, third)
    start = p.have("t == 1 and v == 0", h.before)
    p.conclude(start, third, p.have("v2 == (1 - b)*(2 - b)", start, h.parameters))


_short_step = ov.Lemma(
    "adam-step-down",
    "0 <= alpha*C/sqrt(t*v) <= 2*alpha/sqrt(4*t*z) <= 1",
    given={"signs": "t >= 1 and C > 0 and z > 0 and 0 < alpha < sqrt(z)", "moment": "v >= z*C**2"},
)


@_short_step.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("v > 0", h.moment)
    p.have("sqrt(t*v) >= C*sqrt(t*z)", h.moment)
    p.have("sqrt(4*t*z) == 2*sqrt(t*z) and sqrt(t*z) >= sqrt(z)", h.signs)


_returns = ov.Lemma(
    "adam-returns",
    "x1 <= 1 and x2 <= 1 and x3 == 1",
    define=CLIP,
    given={
        "moves": "0 <= a <= 1 and b >= 0 and c >= 0 and b + c >= a",
        "steps": "x1 == clip(1 - a, -1, 1) and x2 == clip(x1 + b, -1, 1) and x3 == clip(x2 + c, -1, 1)",
    },
)
_decay = ov.Lemma(
    "adam-decay", "0 < b <= 1/5 and b*C**2 == 1 - b", given={"parameters": "C > 2 and b == 1/(1 + C**2)"}
)


@adam_linear_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    """Each block of three rounds starts at 1: the two small steps up undo the step down."""
    p.cite(_decay, b="b2")
    p.define("regret[k]", "Sum(g[t]*(x[t] + 1), (t, 1, 3*k))")
    invariant = "x[3*k + 1] == 1 and 0 <= v[3*k] <= C**2 and regret[k] >= (2*C - 4)*k"
    with p.induction(f"forall({invariant}, (k, 0, K))") as blocks:
        p.define("n", "3*k + 1")
        gradients, rounds = h.gradients.at("k + 1"), ("n", "n + 1", "n + 2")
        with p.show("implies(k == 0, v[3*k] == 0)") as first:
            p.conclude(h.start)
        early = p.have("n >= 4 or (n == 1 and v[3*k] == 0)", first)
        sizes = p.cite(_moments_of_a_block, blocks.previous, early, b="b2", t="n", v="v[3*k]")
        moments = "v[n] >= (1 - b2)*C**2 and v[n+1] > 0 and 0 < v[n+2] <= C**2 and (n + 1)*v[n+1] + (n + 2)*v[n+2] <= 8*n*(1 - b2)"
        sizes = p.have(moments, sizes, gradients, *(h.second.at(t) for t in rounds))
        down = p.cite(_short_step, h.parameters, t="n", v="v[n]", z="1 - b2")
        up = p.cite(_two_roots, sizes, a="(n + 1)*v[n+1]", b="(n + 2)*v[n+2]", c="4*n*(1 - b2)")
        moves = {
            "a": "alpha*C/sqrt(n*v[n])",
            "b": "alpha/sqrt((n + 1)*v[n+1])",
            "c": "alpha/sqrt((n + 2)*v[n+2])",
        }
        enough = p.have("{b} >= 0 and {c} >= 0 and {b} + {c} >= {a}".format(**moves), down[1], up)
        steps = [h.step.at(t) for t in rounds]
        back = p.cite(
            _returns, down, enough, gradients, *steps, **moves, x1="x[n+1]", x2="x[n+2]", x3="x[n+3]"
        )
        p.conclude(back, gradients, blocks.previous, sizes[2], sizes[3])
    p.conclude(blocks.at("K"))
