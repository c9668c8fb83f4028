"""Follow the regularized leader with Euclidean regularizers."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.convexity import projection_angle, projection_by_squares, squares_in_order
from ocoverify.lemmas.elementary import root_product, times_positive
from ocoverify.lemmas.euclidean import L2, use_euclidean
from ocoverify.lemmas.norms import gradients_bounded
from ocoverify.lemmas.regret import REGRET
from ocoverify.lemmas.series import inverse_roots

from .regularized_leader import ftrl_linearized

NOTATION = {
    **REGRET,
    "S[t]": "Sum(g[i], (i, 1, t))",
    "past[t](y)": "Sum(inner(g[i], y), (i, 1, t))",
}
_LINE = {"V": "Lambda(y, True)", "l": "Lambda(t, Lambda(y, coord(y, 1)))", "T": 1, "g": [[1]]}


def _schedule(r: Reading) -> dict[str, Any]:
    """Unless they are given, D and G are the least valid bounds for which the first step size is tuned."""
    ratio = r.rate(1) * (r.T if r.rate(1) == r.rate(r.T + 1) else 2) ** 0.5
    G, D = r.get("G", None), r.get("D", None)
    G = G or max(r.G, r.D / ratio)
    return {"eta": r.rate, "c": r.x[0], "G": G, "D": D or max(r.D, ratio * G)}


def _unconstrained_runs() -> list[ov.Run]:
    return [ov.play(ov.LazyFTRL(1 / 3), ov.sample_gradients(9, 3), ov.Reals(3))]


def _both_leaders(r: Reading) -> list[dict[str, Any]]:
    """Return each point of the run, with the minimiser that the domain's solver finds."""
    return [
        {"T": t, "x": r.x[t], "c": r.x[0], "eta": r.rate(t + 1)}
        | {"w": r.V.argmin(ov.QuadraticLoss(r.x[0], 1 / r.rate(t + 1), total))}
        for t, total in enumerate(r.g.cumsum(axis=0), 1)
    ]


lazy_is_ftrl = ov.Entry(
    "lazy-ogd-is-ftrl",
    "minimizes(x, F, V) and implies(minimizes(w, F, V), w == x)",
    title="Projecting the sum of the gradients gives the one linearised Euclidean leader",
    define={**NOTATION, "F(y)": "norm(y - c)**2/(2*eta) + past[T](y)"},
    given={"convex": "convex_set(V)", "positive": "eta > 0", "step": "projection(x, c - eta*S[T], V)"},
    vectors="c g w x y",
    integers="T",
    trials=lambda: [ov.play(ov.LazyFTRL(0.5), ov.sample_losses(8, 2), ov.Ball(2))],
    reads=_both_leaders,
    twin=ov.Twin(
        "a step that is 1.001 times as long",
        ov.Witness(_LINE | {"c": [0], "x": [-1.001], "w": [-1], "eta": 1}),
        claim="implies(minimizes(w, F, V), w == x)",
        given={"step": "projection(x, c - 1.001*eta*S[T], V)"},
    ),
)


@lazy_is_ftrl.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(inner(S[T], y) == past[T](y), y)") as linear:
        p.use(ov.laws.inner_with, "S[T]", "y")
    with p.show("forall(F(x) <= F(y), y in V)") as least:
        p.conclude(
            p.cite(projection_by_squares, y="x", z="c - eta*S[T]", u="y"), linear.at("x"), linear.at("y")
        )
    with p.show("implies(minimizes(w, F, V), w == x)") as unique:
        obtuse = p.cite(projection_angle, y="x", z="c - eta*S[T]", u="w")
        p.conclude(
            p.have("norm(w - x)**2 <= 0", obtuse, unique.assumed[0].at("x"), linear.at("x"), linear.at("w"))
        )
    p.conclude(least, unique)


lazy_regret = ov.Lemma(
    "lazy-regret",
    "regret <= norm(u - c)**2/(2*eta[T+1]) + Sum(eta[t]/2*norm(g[t])**2, (t, 1, T))",
    define=NOTATION,
    given={
        "horizon": "T >= 1",
        "convex": "convex_set(V)",
        "comparator": "u in V",
        "subgradient": "forall(subgradient(g[t], l[t], x[t], V), (t, 1, T))",
        "positive": "forall(eta[t] > 0, (t, 1, T + 1))",
        "falling": "forall(eta[t+1] <= eta[t], (t, 1, T))",
        "step": "forall(projection(x[t], c - eta[t]*S[t-1], V), (t, 1, T + 1))",
    },
    vectors="c g u x y",
    integers="T",
)


@lazy_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    use_euclidean(p)
    p.define("psi[t](y)", "norm(y - c)**2/(2*eta[t])")
    leads = "minimizes(x[t], Lambda(y, psi[t](y) + past[t-1](y)), V)"
    with p.show(f"forall({leads}, (t, 1, T + 1))") as leaders:
        h.step.at("t")
        p.cite(lazy_is_ftrl, x="x[t]", w="x[t]", eta="eta[t]", T="t - 1")
    with p.show("minimizes(x[1], psi[1], V)"):
        p.conclude(leaders.at("1"), p.have("forall(past[0](y) == 0, y)"))
    with p.show("forall(forall(psi[t](y) <= psi[t+1](y), y in V), (t, 1, T))"):
        order = p.have("1/(2*eta[t]) <= 1/(2*eta[t+1])", h.falling.at("t"))
        p.conclude(p.cite(times_positive, order, a="1/(2*eta[t])", b="1/(2*eta[t+1])", c="norm(y - c)**2"))
    general = p.cite(ftrl_linearized, lam="Lambda(t, 1/eta[t])", z="x[1]", **L2)
    p.conclude(general, p.square("x[1] - c"))


_BOUNDED = {"scales": "D > 0 and G > 0", "lipschitz": "forall(norm(g[t]) <= G, (t, 1, T))"}
_LAZY = {name: text for name, text in lazy_regret.given.items() if name not in ("positive", "falling")}

anytime_regret = ov.Lemma(
    "anytime-lazy-regret",
    "regret <= G*D*sqrt(2*T)",
    define=NOTATION,
    given={
        **_LAZY,
        **_BOUNDED,
        "near": "norm(u - c) <= D",
        "rates": "forall(eta[t] == D/(G*sqrt(2*t)), (t, 1, T + 1))",
    },
    vectors="c g u x",
    integers="T",
)


@anytime_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(eta[t] > 0, (t, 1, T + 1))"):
        h.rates.at("t")
    p.have("forall(eta[t+1] <= eta[t], (t, 1, T))", h.rates)
    with p.show("forall(eta[t]/2*norm(g[t])**2 <= G*D*sqrt(2)/4/sqrt(t), (t, 1, T))") as each:
        root = p.cite(root_product, a="2", b="t")
        p.have("eta[t] == D/(G*sqrt(2)*sqrt(t))", h.rates.at("t"), root.under("Lambda(r, D/(G*r))"))
        p.cite(squares_in_order, h.lipschitz.at("t"), a="norm(g[t])", b="G")
    near = p.cite(squares_in_order, h.near, a="norm(u - c)", b="D")
    roots = p.have(
        "sqrt(2*T + 2)/2 + sqrt(2)/4*(2*sqrt(T) - 1) <= sqrt(2*T)", p.cite(root_product, a="2", b="T")
    )
    p.conclude(p.cite(lazy_regret), near, h.rates.at("T + 1"), each.summed(), p.cite(inverse_roots), roots)


constant_regret = ov.Lemma(
    "constant-lazy-regret",
    "regret <= norm(u - c)**2/(2*eta) + eta/2*Sum(norm(g[t])**2, (t, 1, T))",
    define=NOTATION,
    given={
        **_LAZY,
        "positive": "eta > 0",
        "step": "forall(projection(x[t], c - eta*S[t-1], V), (t, 1, T + 1))",
    },
    vectors="c g u x",
    integers="T",
    script=lambda p, h: p.cite(lazy_regret, eta="Lambda(t, eta)"),
)

ftrl_sqrt_t = ov.Entry(
    "ftrl-sqrt-t",
    "implies(forall(eta[t] == D/(G*sqrt(T)), (t, 1, T + 1)), regret <= G*D*sqrt(T))"
    " and implies(forall(eta[t] == D/(G*sqrt(2*t)), (t, 1, T + 1)), regret <= G*D*sqrt(2*T))",
    title="Square-root regret, with and without a known horizon",
    define=NOTATION,
    given={**_LAZY, **_BOUNDED, "centre": "c in V", "diameter": "diameter(V, D)"},
    vectors="c g u x",
    integers="T",
    trials=lambda: [
        ov.play(ov.LazyFTRL(eta), ov.sample_gradients(9, 3), ov.Ball(3))
        for eta in (2 / 3, lambda t: (2 / t) ** 0.5)
    ],
    reads=_schedule,
    anytime=False,
    remark="The slide does not ask that the regularizer be centred in V. On V = [10, 11] with the centre 0,"
    " a hundred gradients -1 give a regret of 100 against a bound of 10.",
    twin=ov.Twin(
        "a centre outside V",
        ov.Witness(
            {"T": 4, "c": [-2], "x": "Lambda(t, 0)", "u": [1], "g": [[-1]] * 4, "D": 1, "G": 1}
            | {"eta": "Lambda(t, 1/2)", "l": "Lambda(t, Lambda(y, -coord(y, 1)))"}
            | {"V": "Lambda(y, norm(y)**2 <= coord(y, 1))"}
        ),
        given={"centre": None},
    ),
)


@ftrl_sqrt_t.proof
def _(p: ov.Proof, h: Any) -> None:
    near = h.diameter.at("u", "c")
    with p.show("implies(forall(eta[t] == D/(G*sqrt(T)), (t, 1, T + 1)), regret <= G*D*sqrt(T))") as known:
        with p.show("forall(projection(x[t], c - D/(G*sqrt(T))*S[t-1], V), (t, 1, T + 1))"):
            p.conclude(h.step.at("t"), known.assumed[0].at("t"))
        squared = p.cite(squares_in_order, near, a="norm(u - c)", b="D")
        p.conclude(p.cite(constant_regret, eta="D/(G*sqrt(T))"), squared, p.cite(gradients_bounded))
    with p.show("implies(forall(eta[t] == D/(G*sqrt(2*t)), (t, 1, T + 1)), regret <= G*D*sqrt(2*T))"):
        p.conclude(p.cite(anytime_regret))


closed_form = ov.Lemma(
    "unconstrained-leader",
    "x == -eta*S[T]",
    define=NOTATION,
    given={"positive": "eta > 0", "step": "minimizes(x, Lambda(y, norm(y)**2/(2*eta) + past[T](y)))"},
    vectors="g x y",
    integers="T",
)


@closed_form.proof
def _(p: ov.Proof, h: Any) -> None:
    linear = p.use(ov.laws.inner_with, "S[T]", "x"), p.use(ov.laws.inner_with, "S[T]", "S[T]")
    p.conclude(p.have("norm(x + eta*S[T])**2 <= 0", h.step.at("-eta*S[T]"), *linear))


def _with_descent(r: Reading) -> dict[str, Any]:
    descent = ov.play(ov.OGD(r.rate), r.g, r.V)
    return {"eta": r.rate, "w": np.vstack([descent.iterates, descent.final_iterate])}


ftrl_vs_osd = ov.Entry(
    "ftrl-vs-osd",
    "x[T+1] == -eta[T+1]*S[T] and w[T+1] == -Sum(eta[i]*g[i], (i, 1, T))"
    " and implies(forall(eta[t] == eta[T+1], (t, 1, T)), x[T+1] == w[T+1])",
    title="Without constraints, the leader x weighs all gradients alike and descent w does not",
    define=NOTATION,
    given={
        "horizon": "T >= 1",
        "positive": "eta[T+1] > 0",
        "leader": "minimizes(x[T+1], Lambda(y, norm(y)**2/(2*eta[T+1]) + past[T](y)))",
        "descent": "w[1] == 0 and forall(w[t+1] == w[t] - eta[t]*g[t], (t, 1, T))",
    },
    vectors="g w x y",
    integers="T",
    trials=lambda: [
        *_unconstrained_runs(),
        ov.play(ov.LazyFTRL(lambda t: 1 / t), [[1], [-2], [1]], ov.Reals(1)),
    ],
    reads=_with_descent,
    twin=ov.Twin(
        "agreement for every schedule",
        ov.Witness({"T": 1, "g": [[1]], "eta": [2, 1], "x": [[0], [-1]], "w": [[0], [-2]]}),
        claim="x[T+1] == w[T+1]",
    ),
)


@ftrl_vs_osd.proof
def _(p: ov.Proof, h: Any) -> None:
    leader = p.cite(closed_form, x="x[T+1]", eta="eta[T+1]")
    descent = p.induct("forall(w[n+1] == -Sum(eta[i]*g[i], (i, 1, n)), (n, 0, T))", h.descent).at("T")
    with p.show("implies(forall(eta[t] == eta[T+1], (t, 1, T)), x[T+1] == w[T+1])") as agree:
        same = p.have("forall(eta[t]*g[t] == eta[T+1]*g[t], (t, 1, T))", *agree.assumed)
        p.conclude(leader, descent, same.summed())
    p.conclude(leader, descent, agree)


_ANYWHERE = {"horizon": "T >= 1", "subgradient": "forall(subgradient(g[t], l[t], x[t]), (t, 1, T))"}

ftrl_euclidean = ov.Entry(
    "ftrl-euclidean",
    "regret <= bound and norm(u)*sqrt(Q) <= bound"
    " and implies(gamma*norm(u) == sqrt(Q), regret <= norm(u)*sqrt(Q))",
    title="The regularizer gamma |x|^2/2 without constraints, and the best gamma",
    define={**NOTATION, "Q": "Sum(norm(g[t])**2, (t, 1, T))", "bound": "gamma*norm(u)**2/2 + Q/(2*gamma)"},
    given={
        **_ANYWHERE,
        "positive": "gamma > 0",
        "step": "forall(minimizes(x[t], Lambda(y, gamma/2*norm(y)**2 + past[t-1](y))), (t, 1, T + 1))",
    },
    vectors="g u x y",
    integers="T",
    trials=_unconstrained_runs,
    reads=lambda r: {"gamma": r.get("gamma", None) or 1 / r.eta},
    compares="regret <= bound",
    twin=ov.Twin(
        "2.001 gamma for 2 gamma",
        ov.Witness(_LINE | {"x": [[0], [-1]], "u": [-1], "gamma": 1}),
        claim="regret <= gamma*norm(u)**2/2 + Q/(2.001*gamma)",
    ),
)

_EVERYWHERE = {"V": "Lambda(y, True)", "c": "0"}
_balanced = ov.Lemma(
    "balanced-terms",
    "r*sqrt(Q) <= gamma*r**2/2 + Q/(2*gamma)"
    " and implies(gamma*r == sqrt(Q), gamma*r**2/2 + Q/(2*gamma) == r*sqrt(Q))",
    given={"signs": "gamma > 0 and Q >= 0"},
)


@ftrl_euclidean.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(projection(x[t], -S[t-1]/gamma, Lambda(y, True)), (t, 1, T + 1))"):
        h.step.at("t")
        p.conclude(p.cite(closed_form, x="x[t]", eta="1/gamma", T="t - 1"))
    general = p.cite(constant_regret, eta="1/gamma", **_EVERYWHERE)
    p.conclude(
        general,
        p.cite(
            _balanced, p.induct("forall(Sum(norm(g[t])**2, (t, 1, n)) >= 0, (n, 0, T))").at("T"), r="norm(u)"
        ),
    )


ftrl_unconstrained = ov.Entry(
    "ftrl-unconstrained",
    "regret <= (norm(u)**2/alpha + alpha)*sqrt(T)/2 and implies(alpha == norm(u), regret <= norm(u)*sqrt(T))",
    title="The rate alpha/sqrt(T) without constraints",
    define=NOTATION,
    given={
        **_ANYWHERE,
        "positive": "alpha > 0",
        "lipschitz": "forall(norm(g[t]) <= 1, (t, 1, T))",
        "step": "forall(x[t] == -alpha/sqrt(T)*S[t-1], (t, 1, T + 1))",
    },
    vectors="g u x y",
    integers="T",
    trials=_unconstrained_runs,
    reads=lambda r: {"alpha": r.get("alpha", None) or r.eta * r.T**0.5},
    anytime=False,
    twin=ov.Twin(
        "2.001 for 2",
        ov.Witness(_LINE | {"x": [[0], [-1]], "u": [-1], "alpha": 1}),
        claim="regret <= (norm(u)**2/alpha + alpha)*sqrt(T)/2.001",
    ),
)


@ftrl_unconstrained.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(projection(x[t], -alpha/sqrt(T)*S[t-1], Lambda(y, True)), (t, 1, T + 1))"):
        h.step.at("t")
    general = p.cite(constant_regret, eta="alpha/sqrt(T)", **_EVERYWHERE), p.cite(gradients_bounded, G="1")
    p.conclude(p.have("regret <= (norm(u)**2/alpha + alpha)*sqrt(T)/2", *general))


ftrl_unconstrained_as_printed = ov.Erratum(
    "ftrl-unconstrained-as-printed",
    "norm(u)**2/(2*eta) + eta*T == (norm(u)**2/alpha + alpha)*sqrt(T)/2",
    title="The stability term without its factor 1/2",
    printed="The middle of the line has eta T, where the right side needs eta T/2.",
    given={"horizon": "T >= 1", "positive": "alpha > 0", "rate": "eta == alpha/sqrt(T)"},
    vectors="u",
    integers="T",
    witness=ov.Witness({"T": 1, "alpha": 1, "eta": 1, "u": [0]}),
    corrected="ftrl-unconstrained",
)
