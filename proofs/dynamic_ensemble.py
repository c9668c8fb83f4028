"""Dynamic regret without knowing the path length."""

from fractions import Fraction
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.elementary import exp_rises, log_product, log_rises, times_positive
from ocoverify.lemmas.norms import short_product
from ocoverify.lemmas.weights import exponential_weights

from .gradient_descent import dynamic_ogd


def _inner_state(r: Reading) -> dict[str, Any]:
    """The experts and weights of the reference learner, on this run's gradients."""
    G = r.get("G", 1.0)
    replay = ov.play(ov.DynamicEnsemble(r.T, G), r.g, r.V, x1=r.x[0], keep_states=True)
    weights = replay.series("weights")
    values = {"y": replay.series("experts"), "q": weights, "K": weights.shape[1], "G": G}
    return values | {"u": np.broadcast_to(r.u, r.g.shape)}


def _runs() -> list[ov.Trial]:
    run = ov.play(ov.DynamicEnsemble(6), [[1, 0]] * 3 + [[-0.6, 0.8]] * 3, ov.Ball(2))
    return [ov.Trial(run, {"u": run.best_path(2)})]


def each_expert(statement: str) -> str:
    return f"forall(forall({statement}, (k, 1, K)), (t, 1, T))"


_HEDGE = {"rate": "sqrt(8/T)/(G*D)", "kept[t, k]": "q[t, k]*exp(-rate*inner(g[t], y[t, k]))"}
_WEIGHTS = each_expert("q[t+1, k] == kept[t, k]/Sum(kept[t, j], (j, 1, K))")
_BY_TOTALS = "mass[t, k]/Sum(mass[t, j], (j, 1, K))"

_by_totals = ov.Lemma(
    "weights-by-total-losses",
    _WEIGHTS,
    define=_HEDGE,
    given={
        "scales": "T >= 1 and G > 0 and D > 0 and K >= 1",
        "positive": "forall(mass[t, k] > 0, (t, 1, T + 1), (k, 1, K))",
        "masses": each_expert("mass[t+1, k] == mass[t, k]*exp(-rate*inner(g[t], y[t, k]))"),
        "shares": f"forall(q[t, k] == {_BY_TOTALS}, (t, 1, T + 1), (k, 1, K))",
    },
    vectors="g y",
    integers="K T k t",
)


@_by_totals.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("Z[t]", "Sum(mass[t, j], (j, 1, K))")
    with p.show("forall(Z[t] > 0, (t, 1, T + 1))") as totals:
        p.conclude(h.positive.at("t").summed())
    with p.show("forall(Sum(kept[t, j], (j, 1, K)) == Z[t+1]/Z[t], (t, 1, T))") as kept:
        totals.at("t")
        with p.show("forall(kept[t, j] == mass[t+1, j]/Z[t], (j, 1, K))") as each:
            p.conclude(h.shares.at("t", "j"), h.masses.at("t", "j"))
        p.conclude(each.summed())
    with p.show("forall(Sum(kept[t, j], (j, 1, K)) > 0, (t, 1, T))"):
        p.conclude(kept.at("t"), totals.at("t"), totals.at("t + 1"))
    with p.show(_WEIGHTS):
        totals.at("t"), totals.at("t + 1")
        p.conclude(kept.at("t"), h.shares.at("t", "k"), h.shares.at("t + 1", "k"), h.masses.at("t", "k"))


def _nine_rounds() -> ov.Witness:
    """Return the worst nine signs on [-1, 1], against a comparator that stays at -1."""
    signs = [1, 1, 1, -1, 1, -1, 1, -1, 1]
    y: list[Any] = [[1, 1, 1, -1]]
    for g in signs:
        y.append([max(-1, min(1, last - Fraction(2 << k, 3) * g)) for k, last in enumerate(y[-1])])
    mass = "exp(-rate*Sum(inner(g[s], y[s, k]), (s, 1, t - 1)))/(k*(k + 1))"
    return ov.Witness(
        {"T": 9, "K": 4, "G": 1, "D": 2, "V": "Lambda(z, norm(z)**2 <= 1)", "u": [[-1]] * 9}
        | {"g": [[g] for g in signs], "l": "Lambda(t, Lambda(z, inner(g[t], z)))"}
        | {"y": [[[c] for c in row] for row in y], "x": "Lambda(t, Sum(q[t, k]*y[t, k], (k, 1, K)))"}
        | {"mass": f"Lambda(t, Lambda(k, {mass}))", "q": f"Lambda(t, Lambda(k, {_BY_TOTALS}))"},
        fits=_by_totals,
        words={"mass q x y": "The experts start at 1, 1, 1 and -1, and the hypotheses fix the rest"},
    )


# Expert k has the index i = k - 1.
dynamic_regret = ov.Entry(
    "dynamic-regret",
    "Sum(l[t](x[t]) - l[t](u[t]), (t, 1, T))"
    " <= 3/sqrt(8)*G*sqrt(T*(D**2 + 2*D*P)) + G*D*sqrt(T/8)*(1 + log((level + 1)*(level + 2)))",
    title="Hedge over gradient descent with doubling steps, against comparators of path length P",
    define={
        "P": "Sum(norm(u[t+1] - u[t]), (t, 1, T - 1))",
        "level": "(1 + log(1 + 2*P/D)/log(2))/2",
        "eta[k]": "2**(k - 1)*D/(G*sqrt(T))",
        **_HEDGE,
    },
    given={
        "scales": "T >= 1 and G > 0 and D > 0",
        "convex": "convex_set(V)",
        "diameter": "diameter(V, D)",
        "comparator": "forall(u[t] in V, (t, 1, T))",
        "subgradient": "forall(subgradient(g[t], l[t], x[t], V), (t, 1, T))",
        "lipschitz": "forall(norm(g[t]) <= G, (t, 1, T))",
        "experts": "K == 1 + ceil(log(2*T - 1)/log(2)/2)",
        "start": "forall(y[1, k] in V, (k, 1, K))",
        "prior": "forall(q[1, k] == (K + 1)/K/(k*(k + 1)), (k, 1, K))",
        "descent": each_expert("projection(y[t+1, k], y[t, k] - eta[k]*g[t], V)"),
        "weights": _WEIGHTS,
        "step": "forall(x[t] == Sum(q[t, k]*y[t, k], (k, 1, K)), (t, 1, T))",
    },
    vectors="g u x y z",
    integers="K T k t",
    trials=_runs,
    reads=_inner_state,
    anytime=False,
    twin=ov.Twin(
        "0.589 times the bound",
        _nine_rounds(),
        claim="Sum(l[t](x[t]) - l[t](u[t]), (t, 1, T)) <= 0.589*(3/sqrt(8)*G*sqrt(T*(D**2 + 2*D*P))"
        " + G*D*sqrt(T/8)*(1 + log((level + 1)*(level + 2))))",
    ),
)

_good_expert = ov.Lemma(
    "doubling-step-fits",
    "exists(1 <= k <= K and k <= level + 1 and 2**(k - 1) > 0 and a/2 <= (2**(k - 1))**2 <= 2*a, k)",
    define={"level": "(1 + log(a)/log(2))/2"},
    given={"size": "1 <= a <= b", "experts": "K >= 1 + log(b)/log(2)/2"},
    integers="K k",
)


@_good_expert.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("log(2) > 0")
    p.have("0 <= log(a)/log(2) <= log(b)/log(2)", p.cite(log_rises), p.cite(log_rises, a="1", b="a"))
    with p.show("exists(i <= level < i + 1, i: integer)") as rounded:
        p.witness("floor(level)")
    near = p.obtain("i", rounded)
    p.witness("i + 1")
    logs = p.have("log(a) - log(2) <= 2*i*log(2) <= log(a) + log(2)", near)
    below = p.cite(exp_rises, logs, a="log(a)", b="2*i*log(2) + log(2)")
    above = p.cite(exp_rises, logs, a="2*i*log(2)", b="log(a) + log(2)")
    inverse = p.axiom("log-inverts-exp")[1]
    sizes = p.have("a/2 <= exp(2*i*log(2)) <= 2*a", below, above, inverse.at("a"), inverse.at("2"))
    p.conclude(
        near,
        sizes,
        p.axiom("real-power")[0].at("2", "i"),
        h.experts,
        p.have("0 <= log(a)/log(2) <= log(b)/log(2)"),
    )


_nearly_tuned = ov.Lemma(
    "nearly-tuned",
    "(D**2 + 2*D*P)/(2*eta) + eta*G**2*T/2 <= 3/sqrt(8)*G*sqrt(T*(D**2 + 2*D*P))",
    define={"eta": "s*D/(G*sqrt(T))"},
    given={
        "signs": "T > 0 and G > 0 and D > 0 and P >= 0 and s > 0",
        "near": "(1 + 2*P/D)/2 <= s**2 <= 2*(1 + 2*P/D)",
    },
)
_within_root_two = ov.Lemma(
    "within-root-two", "(a/s + s)/2 <= 3/sqrt(8)*sqrt(a)", given={"near": "s > 0 and a/2 <= s**2 <= 2*a"}
)
_factored_root = ov.Lemma(
    "path-root",
    "sqrt(T*(D**2 + 2*D*P)) == D*sqrt(T)*sqrt(1 + 2*P/D)",
    given={"signs": "T > 0 and D > 0 and P >= 0"},
)
_ogd_terms = ov.Lemma(
    "path-terms",
    "(D**2 + 2*D*P)/(2*s*D/(G*sqrt(T))) + s*D/(G*sqrt(T))*G**2*T/2 == G*D*sqrt(T)*((1 + 2*P/D)/s + s)/2",
    given={"signs": "T > 0 and G > 0 and D > 0 and s > 0"},
)


@_nearly_tuned.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("a", "1 + 2*P/D")
    ratio = p.cite(_within_root_two, h.near)
    scaled = p.cite(times_positive, ratio, a="(a/s + s)/2", b="3/sqrt(8)*sqrt(a)", c="G*D*sqrt(T)")
    p.conclude(scaled, p.cite(_ogd_terms), p.cite(_factored_root).under("Lambda(r, 3/sqrt(8)*G*r)"))


_mixing_cost = ov.Lemma(
    "mixing-cost",
    "a/rate + rate*(G*D)**2*T/8 <= G*D*sqrt(T/8)*(1 + b)",
    define={"rate": "sqrt(8/T)/(G*D)"},
    given={"signs": "T > 0 and G > 0 and D > 0", "order": "a <= b"},
)
_prior_cost = ov.Lemma(
    "prior-cost",
    "-log((K + 1)/K/(k*(k + 1))) <= log((level + 1)*(level + 2))",
    given={"sizes": "K >= 1 and 1 <= k <= level + 1"},
)


@_prior_cost.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("a", "(K + 1)/K/(k*(k + 1))")
    p.define("b", "(level + 1)*(level + 2)")
    p.have("a > 0 and b > 0", h.sizes)
    large = p.have("a*b >= 1", p.have("k*(k + 1) <= b", h.sizes))
    p.conclude(p.cite(log_product), p.cite(log_rises, large, a="1", b="a*b"))


_prior_total = ov.Lemma(
    "prior-total", "Sum(1/(k*(k + 1)), (k, 1, K)) == K/(K + 1)", given={"some": "K >= 1"}, integers="K"
)
_prior_total.proof(
    lambda p, h: p.induct("forall(Sum(1/(k*(k + 1)), (k, 1, n)) == n/(n + 1), (n, 1, K))").at("K")
)


@dynamic_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("K >= 1 + log(2*T - 1)/log(2)/2", h.experts)
    p.have("K >= 1", p.cite(log_rises, a="1", b="2*T - 1"), p.have("log(2) > 0", h.scales), h.experts)
    p.define("c[t, k]", "inner(g[t], y[t, k])")
    with p.show("forall(forall(y[t, k] in V, (k, 1, K)), (t, 1, T))") as inside:
        with p.case("t == 1"):
            h.start.at("k")
        h.descent.at("t - 1", "k")
    with p.show("forall(forall(forall(c[t, k] - c[t, j] <= G*D, (j, 1, K)), (k, 1, K)), (t, 1, T))"):
        inside.at("t", "j")
        p.conclude(
            p.cite(short_product, h.diameter.at("y[t, k]", "y[t, j]"), g="g[t]", x="y[t, k] - y[t, j]")
        )
    p.have("forall(q[1, j] > 0, (j, 1, K))", h.prior)
    p.have("Sum(q[1, j], (j, 1, K)) == 1", h.prior.summed(), p.cite(_prior_total))
    p.have("rate > 0", h.scales)
    p.define("Z[t]", "Sum(kept[t, j], (j, 1, K))")
    with p.show(each_expert("implies(Z[t] > 0, q[t+1, k] == kept[t, k]/Z[t])")):
        h.weights.at("t", "k")
    hedge = p.cite(exponential_weights, eta="rate", B="G*D")

    with p.show("forall(norm(u[t+1] - u[t]) <= D, (t, 1, T - 1))") as moves:
        h.diameter.at("u[t+1]", "u[t]")
    p.have("P >= 0", p.have("forall(0 <= norm(u[t+1] - u[t]), (t, 1, T - 1))", h.scales).summed())
    good = p.obtain("i", p.cite(_good_expert, moves.summed(), a="1 + 2*P/D", b="2*T - 1"))
    p.have("eta[i] > 0", good[3])
    with p.show("forall(projection(y[t+1, i], y[t, i] - eta[i]*g[t], V), (t, 1, T))"):
        h.descent.at("t", "i")
    h.start.at("i")
    descent = p.cite(
        dynamic_ogd, x="Lambda(t, y[t, i])", l="Lambda(t, Lambda(z, inner(g[t], z)))", eta="eta[i]"
    )
    tuned = p.cite(_nearly_tuned, good, s="2**(i - 1)")

    prior = p.cite(_prior_cost, good[2], k="i")
    prior = p.have("-log(q[1, i]) <= log((level + 1)*(level + 2))", prior, h.prior.at("i"))
    mixing = p.cite(_mixing_cost, prior, a="-log(q[1, i])", b="log((level + 1)*(level + 2))")
    one_round = "l[t](x[t]) - l[t](u[t]) <= Sum(q[t, j]*c[t, j], (j, 1, K)) - inner(g[t], u[t])"
    with p.show(f"forall({one_round}, (t, 1, T))") as rounds:
        mixture = p.use(ov.laws.inner_with, "Sum(q[t, k]*y[t, k], (k, 1, K))", "g[t]")
        p.conclude(h.subgradient.at("t", "u[t]"), h.step.at("t").under("Lambda(z, inner(g[t], z))"), mixture)
    p.conclude(rounds.summed(), hedge[0].at("i"), mixing, descent, tuned)
