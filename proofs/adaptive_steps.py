"""AdaGrad."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.clipping import CLIP, apart, clipped
from ocoverify.lemmas.convexity import projection_closer, squares_in_order
from ocoverify.lemmas.regret import REGRET, TANGENTS, by_coordinates, linearised_regret

COORDINATES = {
    **CLIP,
    **REGRET,
    "side[i]": "coord(high, i) - coord(low, i)",
    "into_box(z, i)": "clip(z, coord(low, i), coord(high, i))",
}


def bounding_box(r: Reading) -> dict[str, Any]:
    """The corners of the domain's bounding box."""
    units = np.eye(r.g.shape[1])
    low, high = (np.array([r.V.argmin_linear(sign * e) @ e for e in units]) for sign in (1, -1))
    return {"low": low, "high": high}


# One round: b is the linear regret, q the squared gradient, d and e the squared distances before and after.
_adagrad_round = ov.Lemma(
    "adagrad-round",
    "2*D*b + r*e <= s*d + 2*D**2*(r - s)",
    given={
        "signs": "D >= 0 and 0 <= s <= r and 0 <= d <= D**2",
        "roots": "r**2 == s**2 + 2*q",
        "still": "implies(r == 0, b == 0)",
        "step": "implies(r > 0, e <= d - 2*D/r*b + (D/r)**2*q)",
    },
)


@_adagrad_round.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.case("r > 0"):
        moved = p.have("2*D*b + r*e <= r*d + D**2*q/r", h.step)
        small = p.have("D**2*q/r <= D**2*(r - s)", p.have("q/r <= r - s", h.roots, h.signs))
        p.conclude(moved, small, p.have("(r - s)*d <= (r - s)*D**2", h.signs))
    p.conclude(p.have("r == 0 and s == 0"), h.still)


_ROOT = {"Q[n]": "Sum(q[t], (t, 1, n))", "r[n]": "sqrt(2*Q[n])"}
_self_confident = ov.Lemma(
    "self-confident-steps",
    "Sum(b[t], (t, 1, T)) <= D*r[T]",
    define=_ROOT,
    given={
        "signs": "T >= 1 and D >= 0 and forall(q[t] >= 0, (t, 1, T))",
        "near": "forall(0 <= d[t] <= D**2, (t, 1, T + 1))",
        "still": "forall(implies(q[t] == 0 or d[t] == 0, b[t] == 0), (t, 1, T))",
        "step": "forall(implies(Q[t] > 0, d[t+1] <= d[t] - 2*D/r[t]*b[t] + (D/r[t])**2*q[t]), (t, 1, T))",
    },
    integers="T t",
)


@_self_confident.proof
def _(p: ov.Proof, h: Any) -> None:
    p.induct("forall(Q[n] >= 0, (n, 0, T))")
    with p.case("D == 0"):
        p.conclude(p.have("forall(b[t] == 0, (t, 1, T))", h.near, h.still).summed())
    p.have("D > 0")
    with p.induction("forall(2*D*Sum(b[t], (t, 1, n)) + r[n]*d[n+1] <= 2*D**2*r[n], (n, 0, T))") as so_far:
        roots = p.have(
            "0 <= r[n] and r[n+1]**2 == r[n]**2 + 2*q[n+1] and r[n] <= r[n+1]", h.signs[2].at("n + 1")
        )
        names = {"b": "b[n+1]", "d": "d[n+1]", "e": "d[n+2]", "q": "q[n+1]", "r": "r[n+1]", "s": "r[n]"}
        known = [fact.at("n + 1") for fact in (h.near, h.still, h.step)]
        p.conclude(so_far.previous, p.cite(_adagrad_round, roots, *known, **names))
    p.conclude(so_far.at("T"), h.near.at("T + 1"))


RATE = {"S[t]": "Sum(norm(g[s])**2, (s, 1, t))", "rate(D, Q)": "ite(Q > 0, D/sqrt(2*Q), 0)"}
adagrad_norm = ov.Lemma(
    "adagrad-norm-regret",
    "regret <= D*sqrt(2*S[T])",
    define=REGRET | RATE,
    given={
        "horizon": "T >= 1",
        "start": "x[1] in V",
        **TANGENTS,
        "set": "convex_set(V)",
        "diameter": "diameter(V, D)",
        "step": "forall(projection(x[t+1], x[t] - rate(D, S[t])*g[t], V), (t, 1, T))",
    },
    vectors="g u x y",
    integers="T t",
)


@adagrad_norm.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("D >= 0", h.diameter.at("u", "u"))
    p.induct("forall(x[t] in V, (t, 1, T + 1))", h.step)
    p.define("d[t]", "norm(x[t] - u)**2")
    p.define("b[t]", "inner(g[t], x[t] - u)")
    with p.show("forall(0 <= d[t] <= D**2, (t, 1, T + 1))"):
        p.cite(squares_in_order, h.diameter.at("x[t]", "u"), a="norm(x[t] - u)", b="D")
    with p.show("forall(implies(norm(g[t])**2 == 0 or d[t] == 0, b[t] == 0), (t, 1, T))") as still:
        p.conclude(p.have("g[t] == 0 or x[t] == u", still.assumed[-1]))
    p.define("z[t]", "x[t] - D/sqrt(2*S[t])*g[t]")
    with p.show("forall(implies(S[t] > 0, d[t+1] <= norm(z[t] - u)**2), (t, 1, T))") as closer:
        step = h.step.at("t").replacing(p.have("rate(D, S[t]) == D/sqrt(2*S[t])", closer.assumed[-1]))
        p.cite(projection_closer, step, y="x[t+1]", z="z[t]")
    p.conclude(p.cite(linearised_regret), p.cite(_self_confident, h.horizon, q="Lambda(t, norm(g[t])**2)"))


adagrad_regret = ov.Entry(
    "adagrad-regret",
    "implies(diagonal == 1, regret <= Sum(side[i]*sqrt(2*Q[T, i]), (i, 1, dim)))"
    " and implies(diagonal == 0, regret <= D*sqrt(2*S[T]))",
    title="AdaGrad with a step for each coordinate of a box (diagonal = 1), or one for any set (0)",
    define={
        **COORDINATES,
        "Q[t, i]": "Sum(coord(g[s], i)**2, (s, 1, t))",
        **RATE,
        "moved[t, i]": "coord(x[t], i) - rate(side[i], Q[t, i])*coord(g[t], i)",
    },
    given={
        "horizon": "T >= 1",
        "start": "x[1] in V",
        **TANGENTS,
        "box": "implies(diagonal == 1, forall(in_box(y, low, high), y in V))",
        "set": "implies(diagonal == 0, convex_set(V) and diameter(V, D))",
        "coordinate_step": "forall(implies(diagonal == 1,"
        " forall(coord(x[t+1], i) == into_box(moved[t, i], i), (i, 1, dim))), (t, 1, T))",
        "step": "forall(implies(diagonal == 0, projection(x[t+1], x[t] - rate(D, S[t])*g[t], V)), (t, 1, T))",
    },
    vectors="g high low u x y",
    integers="T i t",
    trials=lambda: [
        ov.play(ov.AdaGrad(), [[0, 1], *ov.sample_gradients(7, 2)], ov.Box([-1, 0], [1, 3])),
        ov.play(ov.AdaGradNorm(), [[0, 0], *ov.sample_gradients(7, 2)], ov.Ball(2)),
    ],
    reads=lambda r: (
        bounding_box(r) | {"diagonal": r.get("diagonal", int(isinstance(r.run.learner, ov.AdaGrad)))}
    ),
    twin=ov.Twin(
        "0.99 for 2 under the root",
        ov.Witness(
            {"T": 1, "diagonal": 1, "low": [0, 0], "high": [1, 1], "D": 2, "u": [0, 0], "g": [[1, 1]]}
            | {"x": [[1, 1], ["1 - 1/sqrt(2)"] * 2], "l": "Lambda(t, Lambda(y, coord(y, 1) + coord(y, 2)))"}
            | {"V": "Lambda(y, in_box(y, low, high))"},
            dimension=2,
        ),
        claim="regret <= Sum(side[i]*sqrt(0.99*Q[T, i]), (i, 1, dim))",
    ),
)

_one_coordinate = ov.Lemma(
    "adagrad-one-coordinate",
    "Sum(g[t]*(x[t] - u), (t, 1, T)) <= (b - a)*sqrt(2*Q[T])",
    define={**CLIP, "Q[t]": "Sum(g[s]**2, (s, 1, t))"},
    given={
        "start": "T >= 1 and a <= u <= b and a <= x[1] <= b",
        "step": "forall(x[t+1] == clip(x[t] - ite(Q[t] > 0, (b - a)/sqrt(2*Q[t]), 0)*g[t], a, b), (t, 1, T))",
    },
    integers="T t",
)


@_one_coordinate.proof
def _(p: ov.Proof, h: Any) -> None:
    inside = p.induct("forall(a <= x[t] <= b, (t, 1, T + 1))", h.step)
    p.have("Q[T] >= 0", p.have("forall(0 <= g[s]**2, (s, 1, T))", h.start).summed())
    p.define("d[t]", "(x[t] - u)**2")
    p.define("eta[t]", "(b - a)/sqrt(2*Q[t])")
    with p.show("forall(0 <= d[t] <= (b - a)**2, (t, 1, T + 1))"):
        p.cite(apart, x="x[t]")
    with p.show("forall(implies(Q[t] > 0, d[t+1] <= (x[t] - eta[t]*g[t] - u)**2), (t, 1, T))") as closer:
        p.cite(clipped, h.step.at("t"), *closer.assumed, y="x[t+1]", z="x[t] - eta[t]*g[t]")
    p.conclude(
        p.cite(_self_confident, inside, b="Lambda(t, g[t]*(x[t] - u))", q="Lambda(t, g[t]**2)", D="b - a")
    )


@adagrad_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("implies(diagonal == 1, regret <= Sum(side[i]*sqrt(2*Q[T, i]), (i, 1, dim)))") as box:
        each = "Sum(coord(g[t], i)*(coord(x[t], i) - coord(u, i)), (t, 1, T)) <= side[i]*sqrt(2*Q[T, i])"
        with p.show(f"forall({each}, (i, 1, dim))") as coordinates:
            with p.show("forall(coord(x[t+1], i) == into_box(moved[t, i], i), (t, 1, T))"):
                h.coordinate_step.at("t", "i")
            inside = h.box.at("u", "i"), h.box.at("x[1]", "i")
            names = {name: f"Lambda(t, coord({name}[t], i))" for name in "gx"}
            p.cite(_one_coordinate, *inside, **names, u="coord(u, i)", a="coord(low, i)", b="coord(high, i)")
        p.conclude(coordinates.summed(), p.cite(by_coordinates))
    with p.show("implies(diagonal == 0, regret <= D*sqrt(2*S[T]))") as anywhere:
        h.set.at()
        with p.unsaid(), p.show(adagrad_norm.given["step"]):
            h.step.at("t")
        p.conclude(p.cite(adagrad_norm))
    p.conclude(box, anywhere)
