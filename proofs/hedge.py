"""The entropy and Hedge."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.lemmas.elementary import log_product
from ocoverify.lemmas.matrices import parseval
from ocoverify.lemmas.regret import REGRET, by_coordinates
from ocoverify.lemmas.weights import exponential_weights, log_of_weight, positive_sum

from .lemmas.entropy import (
    DIVERGENCE,
    ENTROPY,
    INTERIOR,
    SIMPLEX,
    TERM,
    by_terms,
    relative_entropy,
    term_above,
)

_ONE_COORDINATE = {
    "bends(x, y, L)": "a*xlogx(x) + (1 - a)*xlogx(y) - xlogx(a*x + (1 - a)*y)"
    " >= a*(1 - a)*(L*Abs(x - y) - L**2*((1 - a)*x + a*y + 2*(a*x + (1 - a)*y))/6)"
}


def _chords() -> list[ov.Trial]:
    pairs = [([0.5, 0.5, 0], [0.4, 0.6, 0]), ([1, 0, 0], [0, 0.5, 0.5]), ([0.2, 0.3, 0.5], [0.3, 0.3, 0.4])]
    return [ov.Trial(values={"x": x, "y": y, "a": a}) for x, y in pairs for a in (0, 0.3)]


entropy_strong_convexity = ov.Entry(
    "entropy-strong-convexity",
    "psi(a*x + (1 - a)*y) <= a*psi(x) + (1 - a)*psi(y) - a*(1 - a)/2*N(x - y)**2",
    title="On the simplex, the negative entropy is 1-strongly convex in the L1 norm",
    define=ENTROPY | {"N(v)": "norm(v, 1)"} | _ONE_COORDINATE,
    given={"inside": "in_simplex(x) and in_simplex(y)", "between": "0 <= a <= 1"},
    vectors="v x y",
    trials=_chords,
    compares="a*(1 - a)/2*N(x - y)**2 <= a*psi(x) + (1 - a)*psi(y) - psi(a*x + (1 - a)*y)",
    remark="It fails off the simplex: on the line, B(2; 1) = 2 ln 2 - 1 is below 1/2.",
    twin=ov.Twin(
        "points off the simplex",
        ov.Witness({"x": [2], "y": [1], "a": 0.5}),
        given={"inside": "forall(coord(x, i) >= 0 and coord(y, i) >= 0, (i, 1, dim))"},
    ),
)

_scaled = ov.Lemma("abs-scaled", "Abs(c*d) == c*Abs(d)", given={"sign": "c >= 0"})

_one_coordinate = ov.Lemma(
    "entropy-one-coordinate",
    "bends(x, y, L)",
    define=_ONE_COORDINATE,
    given={"signs": "x >= 0 and y >= 0 and 0 <= a <= 1"},
)


@_one_coordinate.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("m", "a*x + (1 - a)*y")
    with p.case("m > 0") as vanishes:
        mean = vanishes.assumed[0]
        first = p.cite(term_above, mean, a="x", b="m", k="(1 - a)*L")
        second = p.cite(term_above, mean, a="y", b="m", k="a*L")
        first = p.have(
            "a*(xlogx(x) - x*log(m) - x + m) >= a*((1 - a)**2*L*Abs(x - y) - ((1 - a)*L)**2*(x + 2*m)/6)",
            first,
            p.cite(_scaled, c="1 - a", d="x - y"),
        )
        second = p.have(
            "(1 - a)*(xlogx(y) - y*log(m) - y + m) >= (1 - a)*(a**2*L*Abs(x - y) - (a*L)**2*(y + 2*m)/6)",
            second,
            p.cite(_scaled, c="a", d="x - y"),
        )
        p.conclude(first, second)
    p.conclude(p.have("(a == 0 or x == 0) and (a == 1 or y == 0)", vanishes))


@entropy_strong_convexity.proof
def _(p: ov.Proof, h: Any) -> None:
    totals = [p.have(f"Sum(coord({v}, i), (i, 1, dim)) == 1", h.inside) for v in "xy"]
    p.define("L", "N(x - y)")
    with p.show("forall(bends(coord(x, i), coord(y, i), L), (i, 1, dim))") as each:
        p.conclude(p.cite(_one_coordinate, x="coord(x, i)", y="coord(y, i)"))
    p.conclude(each.summed(), *totals)


def _runs() -> list[ov.Run]:
    return [
        ov.play(ov.Hedge(eta), ov.sample_gradients(8, 3), ov.Simplex(3))
        for eta in ((np.log(3) / 4) ** 0.5, 2.0)
    ]


hedge_update = ov.Entry(
    "hedge-update",
    f"minimizes(y, model, {SIMPLEX}) and model(u) - model(y) >= norm(u - y, 1)**2/(2*eta)",
    title="The multiplicative update y is the mirror step from x, and any other u does worse",
    define={
        **DIVERGENCE,
        "model(v)": "inner(g, v) + B(v, x)/eta",
        "kept[i]": "coord(x, i)*exp(-eta*coord(g, i))",
        "Z": "Sum(kept[j], (j, 1, dim))",
    },
    given={
        "positive": "eta > 0",
        "rival": "in_simplex(u)",
        **INTERIOR,
        "update": "forall(coord(y, i) == kept[i]/Z, (i, 1, dim))",
    },
    vectors="g u v x y",
    integers="i",
    trials=lambda: [ov.Trial(run, {"u": run.x1}) for run in _runs()],
    reads=lambda r: [{"x": r.x[t], "y": r.x[t + 1], "g": r.g[t], "eta": r.rate(t + 1)} for t in range(r.T)],
    remark="B is the Bregman divergence of the negative entropy psi, whose gradient is dpsi.",
    twin=ov.Twin(
        "1.99 eta for 2 eta",
        ov.Witness({"x": [0.5, 0.5], "y": [0.5, 0.5], "u": [0.55, 0.45], "g": [0, 0], "eta": 1}, dimension=2),
        claim="model(u) - model(y) >= norm(u - y, 1)**2/(1.99*eta)",
    ),
)


@hedge_update.proof
def _(p: ov.Proof, h: Any) -> None:
    p.cite(positive_sum, c="kept", k="1", K="dim")
    p.have("Z > 0")
    p.have("forall(coord(y, i) > 0, (i, 1, dim))", h.update)
    inside = p.have("in_simplex(y)", h.update.summed())
    p.define("gap(a, b)", TERM["gap(a, b)"])
    logs = "log(coord(y, i)) == log(coord(x, i)) - eta*coord(g, i) - log(Z)"
    with p.show(f"forall({logs}, (i, 1, dim))") as logged:
        p.cite(log_of_weight, h.update.at("i"), a="coord(x, i)", b="coord(y, i)", s="-eta*coord(g, i)")
    p.define("least", "Sum(coord(x, i), (i, 1, dim)) - 1 - log(Z)")
    with p.show("forall(implies(in_simplex(v), eta*inner(g, v) + B(v, x) == least + B(v, y)), v)") as split:
        left = "eta*coord(g, i)*coord(v, i) + gap(coord(v, i), coord(x, i))"
        right = "gap(coord(v, i), coord(y, i)) + coord(x, i) - coord(y, i) - coord(v, i)*log(Z)"
        with p.show(f"forall({left} == {right}, (i, 1, dim))") as each:
            p.conclude(logged.at("i"))
        divergences = p.cite(by_terms, u="v"), p.cite(by_terms, u="v", x="y")
        p.conclude(each.summed(), *divergences, p.cite(parseval, w="g"), split.assumed[0][1], inside[1])
    worse = "model(v) - model(y) >= norm(v - y, 1)**2/(2*eta)"
    with p.show(f"forall(implies(in_simplex(v), {worse}), v)") as margin:
        p.conclude(split.at("v"), split.at("y"), p.cite(relative_entropy, u="v", x="y")[1])
    with p.show("forall(implies(in_simplex(v), model(y) <= model(v)), v)") as best:
        p.conclude(margin.at("v"), h.positive)
    p.conclude(inside, best, margin.at("u"))


hedge_regret = ov.Entry(
    "hedge-regret",
    "regret <= log(dim)/eta + eta*T/2 and implies(eta == sqrt(2*log(dim)/T), regret <= sqrt(2*T*log(dim)))",
    title="Regret of Hedge, and its tuned rate",
    define={
        **REGRET,
        "kept[t, i]": "coord(x[t], i)*exp(-eta*coord(g[t], i))",
    },
    given={
        "signs": "T >= 1 and eta > 0",
        "comparator": "in_simplex(u)",
        "subgradient": f"forall(subgradient(g[t], l[t], x[t], {SIMPLEX}), (t, 1, T))",
        "bounded": "forall(forall(-1 <= coord(g[t], i) <= 1, (i, 1, dim)), (t, 1, T))",
        "start": "forall(coord(x[1], i) == 1/dim, (i, 1, dim))",
        "step": "forall(forall(coord(x[t+1], i) == kept[t, i]/Sum(kept[t, j], (j, 1, dim)),"
        " (i, 1, dim)), (t, 1, T))",
    },
    vectors="g u v x",
    integers="T i t",
    trials=_runs,
    twin=ov.Twin(
        "0.9 times the bound",
        ov.Witness(
            {"T": 1, "eta": "5/3", "u": [1, 0, 0, 0], "g": [[-1, 1, 1, 1]]}
            | {"x": [[0.25] * 4, [f"exp({s}*5/3)/4/(exp(5/3)/4 + 3*exp(-5/3)/4)" for s in (1, -1, -1, -1)]]}
            | {"l": "Lambda(t, Lambda(v, inner(g[t], v)))"},
            dimension=4,
        ),
        claim="regret <= 0.9*(log(dim)/eta + eta*T/2)",
    ),
)

_tuned = ov.Lemma(
    "hedge-tuned",
    "implies(eta == sqrt(2*a/T), a/eta + eta*T/2 == sqrt(2*T*a))",
    given={"signs": "a >= 0 and T > 0 and eta > 0"},
)


@hedge_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("dim >= 1")
    p.define("q[t, i]", "coord(x[t], i)")
    p.define("c[t, i]", "coord(g[t], i)")
    p.have("forall(q[1, i] > 0, (i, 1, dim))", h.start)
    p.have("Sum(q[1, i], (i, 1, dim)) == 1", h.start.summed())
    p.define("Z[t]", "Sum(kept[t, j], (j, 1, dim))")
    with p.show("forall(implies(Z[t] > 0, q[t+1, k] == kept[t, k]/Z[t]), (t, 1, T), (k, 1, dim))"):
        h.step.at("t", "k")
    each = p.cite(exponential_weights, h.bounded, K="dim", B="2")
    p.define("paid", "Sum(Sum(q[t, j]*c[t, j], (j, 1, dim)), (t, 1, T))")
    p.define("bound", "log(dim)/eta + eta*T/2")
    with p.show(
        "forall(coord(u, i)*(paid - Sum(c[t, i], (t, 1, T))) <= coord(u, i)*bound, (i, 1, dim))"
    ) as weighted:
        prior = p.have(
            "log(q[1, i]) == -log(dim)",
            h.start.at("i"),
            p.cite(log_product, a="dim", b="1/dim").replacing(p.have("dim*(1/dim) == 1")),
        )
        p.conclude(p.have("paid - Sum(c[t, i], (t, 1, T)) <= bound", each[0].at("i"), prior))
    linear = p.cite(by_coordinates, V=SIMPLEX)
    swapped = p.use(ov.laws.swap, "Sum(Sum(q[t, j]*c[t, j], (j, 1, dim)), (t, 1, T))")
    general = p.have("regret <= bound", linear, weighted.summed(), swapped, h.comparator[1])
    p.conclude(general, p.cite(_tuned, p.have("log(dim) >= 0"), a="log(dim)"))
