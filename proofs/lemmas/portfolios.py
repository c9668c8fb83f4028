"""The universal portfolio on two assets, with the arcsine prior, and its regret against every fixed split.

Its wealth is an integral over the splits q. The moments of that integral against q^i (1 - q)^j obey a
recursion, so no integral is needed.
"""

from typing import Any

from ocoverify.lemmas.elementary import exp_rises
from ocoverify.lemmas.gamma import recurrence
from ocoverify.lemmas.probability import causal
from ocoverify.prover.tactics.lemma import Lemma
from ocoverify.prover.tactics.proof import Proof

REGRET = {"regret(n)": "log(pi)/2 + loggamma(n + 1) - loggamma(n + 1/2)"}
_NOTATION = {
    **REGRET,
    "prior(i, j)": "exp(loggamma(i + 1/2) + loggamma(j + 1/2) - log(pi) - loggamma(i + j + 1))",
    "power(q, n)": "Product(q, (s, 1, n))",
    "excess(k)": "xlogx(k) - loggamma(k + 1/2) + log(pi)/2",
    "rise(k)": "xlogx(k + 1) - xlogx(k) - log(k + 1/2)",
}
_COUNTS = {"counts": "i >= 0 and j >= 0"}

_rising = Lemma("excess-is-convex", "rise(a) <= rise(b)", define=_NOTATION, given={"order": "0 <= a <= b"})
_superadditive = Lemma(
    "excess-is-superadditive",
    "excess(i) + excess(j) <= excess(i + j)",
    define=_NOTATION,
    given=_COUNTS,
    integers="i j",
)


@_superadditive.proof
def _(p: Proof, h: Any) -> None:
    with p.induction(
        "forall(excess(i) + excess(n) <= excess(i + n), (n, 0, j))", p.axiom("gamma-values")
    ) as sums:
        steps = p.cite(recurrence, a="n + 1/2"), p.cite(recurrence, a="i + n + 1/2")
        p.conclude(sums.previous, *steps, p.cite(_rising, a="n", b="i + n"))
    p.conclude(sums.at("j"))


_tangent = Lemma("below-exp", "q <= exp(log(r) + q/r - 1)", given={"positive": "r > 0"})
_product_order = Lemma("product-order", "0 <= a*c <= b*d", given={"orders": "0 <= a <= b and 0 <= c <= d"})
_log_share = Lemma(
    "log-share",
    "i*(log(i/N) + q/(i/N) - 1) == xlogx(i) - i*log(N) + q*N - i",
    given={"signs": "i > 0 and N > 0"},
)
_power_bound = Lemma(
    "power-bound",
    "0 <= power(q, i) <= exp(xlogx(i) - i*log(N) + q*N - i)",
    define=_NOTATION,
    given={"signs": "q >= 0 and N > 0 and i >= 0"},
    integers="i",
)


@_power_bound.proof
def _(p: Proof, h: Any) -> None:
    p.define("top(k)", "exp(xlogx(k) - k*log(N) + q*N - k)")
    with p.show("implies(i >= 1, 0 <= power(q, i) <= top(i))") as some:
        p.define("rate", "log(i/N) + q/(i/N) - 1")
        factor = p.cite(_tangent, r="i/N")
        with p.induction("forall(0 <= power(q, n) <= exp(n*rate), (n, 0, i))", h.signs) as powers:
            known = powers.previous, factor
            p.conclude(p.cite(_product_order, *known, a="power(q, n)", b="exp(n*rate)", c="q", d="exp(rate)"))
        p.conclude(powers.at("i"), p.cite(_log_share).under("Lambda(y, exp(y))"))
    with p.show("implies(i == 0, 0 <= power(q, i) <= top(i))") as none:
        p.conclude(
            none.assumed[0].under("Lambda(k, top(k))"),
            p.have("power(q, i) == 1", h.signs),
            p.have("exp(q*N) >= 1", h.signs),
        )
    p.conclude(some, none)


_likelihood = Lemma(
    "arcsine-regret",
    "power(q, i)*power(1 - q, j) <= exp(regret(i + j))*prior(i, j)",
    define=_NOTATION,
    given={**_COUNTS, "some": "i + j >= 1", "split": "0 <= q <= 1"},
    integers="i j",
)


@_likelihood.proof
def _(p: Proof, h: Any) -> None:
    p.define("top(k, r)", "xlogx(k) - k*log(i + j) + r*(i + j) - k")
    powers = p.cite(_power_bound, N="i + j"), p.cite(_power_bound, N="i + j", q="1 - q", i="j")
    sides = {"a": "power(q, i)", "b": "exp(top(i, q))", "c": "power(1 - q, j)", "d": "exp(top(j, 1 - q))"}
    p.define("weight", "loggamma(i + 1/2) + loggamma(j + 1/2) - log(pi)/2 - loggamma(i + j + 1/2)")
    lower = p.cite(exp_rises, p.cite(_superadditive), a="top(i, q) + top(j, 1 - q)", b="weight")
    p.conclude(p.cite(_product_order, *powers, **sides), lower)


_splitting = Lemma(
    "arcsine-moments", "prior(i + 1, j) + prior(i, j + 1) == prior(i, j)", define=_NOTATION, given=_COUNTS
)
_exp_step = Lemma("gamma-step-exp", "exp(loggamma(a + 1)) == a*exp(loggamma(a))", given={"positive": "a > 0"})
_exp_step.proof(
    lambda p, h: p.conclude(
        p.cite(recurrence).under("Lambda(y, exp(y))"), p.axiom("log-inverts-exp")[1].at("a")
    )
)


@_splitting.proof
def _(p: Proof, h: Any) -> None:
    p.conclude(*(p.cite(_exp_step, a=a) for a in ("i + 1/2", "j + 1/2", "i + j + 1")))


# The assets pay a[t] and b[t] in round t. M[n, i, j] is a moment after n rounds, so M[n, 0, 0] is the wealth.
_MOMENTS = {
    "horizon": "T >= 0",
    "start": "forall(implies(i >= 0 and j >= 0, M[0, i, j] == prior(i, j)), i, j)",
    "step": "forall(M[n+1, i, j] == a[n+1]*M[n, i + 1, j] + b[n+1]*M[n, i, j + 1], (n, 0, T - 1), i, j)",
    "payoffs": "forall(a[t] >= 0 and b[t] >= 0, (t, 1, T))",
}
_shared = Lemma(
    "wealth-is-shared",
    "shared(T)",
    define={
        **_NOTATION,
        "shared(n)": "forall(implies(i >= 0 and j >= 0,"
        " M[n, i, j] >= 0 and M[n, i + 1, j] + M[n, i, j + 1] == M[n, i, j]), i, j)",
    },
    given=_MOMENTS,
    integers="T i j",
)
_NEIGHBOURS = (("i", "j"), ("i + 1", "j"), ("i", "j + 1"))


@_shared.proof
def _(p: Proof, h: Any) -> None:
    with p.show("shared(0)"):
        starts = [h.start.at(*pair) for pair in _NEIGHBOURS]
        p.have("M[0, i, j] >= 0", starts[0])
        p.conclude(*starts, p.cite(_splitting))
    with p.induction("forall(shared(n), (n, 0, T))") as shared:
        p.intro()
        before = [shared.previous.at(*pair) for pair in _NEIGHBOURS[1:]]
        steps = [h.step.at("n", *pair) for pair in _NEIGHBOURS]
        p.conclude(*before, *steps, h.payoffs.at("n + 1"))
    shared.at("T")


_mixing = Lemma(
    "portfolio-mixing",
    "r*(q*a + (1 - q)*b) <= c*z",
    given={"signs": "a >= 0 and b >= 0", "each": "r*q <= c*x and r*(1 - q) <= c*y", "step": "z == a*x + b*y"},
)
_dominates = Lemma(
    "portfolio-dominates",
    "Product(q*a[t] + (1 - q)*b[t], (t, 1, T)) <= exp(regret(T))*M[T, 0, 0]",
    define=_NOTATION,
    given={**_MOMENTS, "horizon": "T >= 1", "split": "0 <= q <= 1"},
    integers="T i j",
)


@_dominates.proof
def _(p: Proof, h: Any) -> None:
    p.define("fixed[n, i, j]", "power(q, i)*power(1 - q, j)*Product(q*a[t] + (1 - q)*b[t], (t, 1, n))")
    p.define(
        "below(n)",
        "forall(implies(i >= 0 and j >= 0 and n + i + j >= 1,"
        " fixed[n, i, j] <= exp(regret(n + i + j))*M[n, i, j]), i, j)",
    )
    with p.show("below(0)"):
        p.conclude(p.cite(_likelihood), h.start.at("i", "j").under("Lambda(y, exp(regret(i + j))*y)"))
    with p.induction("forall(below(n), (n, 0, T))") as ahead:
        p.intro()
        known = [ahead.previous.at(*pair) for pair in _NEIGHBOURS[1:]]
        known += h.step.at("n", "i", "j"), h.payoffs.at("n + 1")
        values = {
            "x": "M[n, i + 1, j]",
            "y": "M[n, i, j + 1]",
            "z": "M[n+1, i, j]",
            "a": "a[n+1]",
            "b": "b[n+1]",
        }
        p.conclude(p.cite(_mixing, *known, r="fixed[n, i, j]", c="exp(regret(n + 1 + i + j))", **values))
    p.conclude(ahead.at("T", "0", "0"))


_exp_of_logs = Lemma(
    "exp-of-logs",
    "exp(Sum(log(u[t]), (t, 1, T))) == Product(v[t], (t, 1, T))",
    given={"horizon": "T >= 0", "same": "forall(u[t] > 0 and u[t] == v[t], (t, 1, T))"},
    integers="T",
)


@_exp_of_logs.proof
def _(p: Proof, h: Any) -> None:
    p.define("S[n]", "Sum(log(u[t]), (t, 1, n))")
    empty = p.have("S[0] == 0").under("Lambda(y, exp(y))")
    with p.induction("forall(exp(S[n]) == Product(v[t], (t, 1, n)), (n, 0, T))", empty) as equal:
        last = h.same.at("n + 1")
        grown = p.have("S[n+1] == S[n] + log(u[n+1])", h.horizon).under("Lambda(y, exp(y))")
        p.conclude(equal.previous, grown, last, p.axiom("log-inverts-exp")[1].at("u[n+1]"))
    p.conclude(equal.at("T"))


_as_split = Lemma(
    "bet-as-split",
    "0 <= m*(1 + c*(1 - m)) <= 1",
    given={"mean": "0 < m < 1", "bet": "c*(1 - m) >= -1 and c*m <= 1"},
)

FROM = "forall(implies(n >= 0, forall({}, {})), n)".format
_ADAPTED = [FROM(f"determined(Lambda(w, {claims}[n](w, y)), n)", "y") for claims in "AB"]
_STARTS = "forall(worth(A, B, 0, w, y) == 1, w, y)"
_PAID = "worth(A, B, n + 1, w, y) == f(y, w[n+1])*A[n](w, y) + (1 - f(y, w[n+1]))*B[n](w, y)"
_TRADES = FROM(f"A[n](w, y) >= 0 and B[n](w, y) >= 0 and {_PAID}", "w, y")
_GAIN = "1 + c*(f(y, w[t]) - m(y))"
_KEEPS_UP = (
    f"forall(implies(n >= 1 and c*(1 - m(y)) >= -1 and c*m(y) <= 1 and forall({_GAIN} > 0, (t, 1, n)),"
    f" exp(Sum(log({_GAIN}), (t, 1, n))) <= exp(regret(n))*worth(A, B, n, w, y)), n, w, y, c)"
)

# For each y a bettor holds A[n] claims that pay f(y, z), at the price m(y), and B[n] that pay 1 - f(y, z).
WORTH = {"worth(A, B, n, w, y)": "m(y)*A[n](w, y) + (1 - m(y))*B[n](w, y)"}
BETTOR = {"adapted": " and ".join(_ADAPTED), "start": _STARTS, "trades": _TRADES, "keeps_up": _KEEPS_UP}
ASSETS = {"values": "forall(0 <= f(y, z) <= 1, y, z)", "means": "forall(0 < m(y) < 1, y)"}
PORTFOLIO = {
    "prior(i, j)": _NOTATION["prior(i, j)"],
    "a[t](w, y)": "f(y, w[t])/m(y)",
    "b[t](w, y)": "(1 - f(y, w[t]))/(1 - m(y))",
    "grown(R, n, w, y, i, j)": "a[n+1](w, y)*R(w, y)[i + 1, j] + b[n+1](w, y)*R(w, y)[i, j + 1]",
}
RECURSION = {
    "first": "forall(M[0](w, y)[i, j] == M0[i, j], w, y, i, j)",
    "following": FROM("M[n+1](w, y)[i, j] == grown(M[n], n, w, y, i, j)", "w, y, i, j"),
}
ARCSINE = {"arcsine": "forall(implies(i >= 0 and j >= 0, M0[i, j] == prior(i, j)), i, j)"}
HOLDINGS = {"A[n](w, y)": "M[n](w, y)[1, 0]/m(y)", "B[n](w, y)": "M[n](w, y)[0, 1]/(1 - m(y))"}


def prices_are_not_zero(p: Proof, h: Any) -> None:
    """Note what makes the holdings defined."""
    for price in ("m(y)", "1 - m(y)"):
        with p.unsaid(), p.show(f"forall({price} != 0, y)"):
            h.means.at("y")


universal_bettor = Lemma(
    "universal-bettor",
    " and ".join(BETTOR.values()),
    define=REGRET | WORTH | PORTFOLIO | HOLDINGS,
    given=ASSETS | RECURSION | ARCSINE,
    integers="n",
    outcome="w",
)


@universal_bettor.proof
def _(p: Proof, h: Any) -> None:
    start, grows = h.first, h.following
    prices_are_not_zero(p, h)
    p.define("seen(n)", "forall(determined(Lambda(w, M[n](w, y)[i, j]), n), y, i, j)")
    with p.show("seen(0)", "y i j w v"):
        p.conclude(start.at("w", "y", "i", "j"), start.at("v", "y", "i", "j"))
    with p.induction("forall(implies(n >= 0, seen(n)), n)") as adapted:
        following = "Lambda(w, grown(M[n], n, w, y, i, j))"
        before = causal(p, f"forall(determined({following}, n + 1), y, i, j)", adapted.previous)
        p.intro("y i j w v")
        p.conclude(before.at("y", "i", "j", "w", "v"), *(grows.at("n", w, "y", "i", "j") for w in "wv"))
    for statement in _ADAPTED:
        causal(p, statement, adapted)

    def cite(lemma: Lemma, rounds: str, *using: Any, **values: str) -> Any:
        """A lemma about the moments, at the outcome w and for the bettor y."""
        with p.show(f"forall(a[t](w, y) >= 0 and b[t](w, y) >= 0, (t, 1, {rounds}))") as payoffs:
            p.conclude(h.values.at("y", "w[t]"), h.means.at("y"))
        with p.show(f"forall(M[k+1](w, y)[i, j] == grown(M[k], k, w, y, i, j), (k, 0, {rounds} - 1), i, j)"):
            p.conclude(grows.at("k", "w", "y", "i", "j"))
        with p.show("forall(implies(i >= 0 and j >= 0, M[0](w, y)[i, j] == prior(i, j)), i, j)") as first:
            p.conclude(start.at("w", "y", "i", "j"), h.arcsine.at("i", "j"))
        here = {name: f"Lambda(t, {name}[t](w, y))" for name in "abM"}
        return p.cite(lemma, payoffs, first, *using, T=rounds, **here, **values)

    whole = "A[n](w, y) >= 0 and B[n](w, y) >= 0 and worth(A, B, n, w, y) == M[n](w, y)[0, 0]"
    with p.show(FROM(whole, "w, y")) as held:
        shared = cite(_shared, "n")
        p.conclude(h.means.at("y"), shared.at("0", "0")[1], shared.at("1", "0")[0], shared.at("0", "1")[0])
    with p.show(_STARTS):
        gamma = p.axiom("gamma-values")
        one = p.have("2*loggamma(1/2) - log(pi) - loggamma(1) == 0", gamma).under("Lambda(x, exp(x))")
        p.conclude(held.at("0", "w", "y")[2], start.at("w", "y", "0", "0"), h.arcsine.at("0", "0"), one)
    with p.show(_TRADES):
        p.conclude(held.at("n", "w", "y"), held.at("n + 1", "w", "y")[2], grows.at("n", "w", "y", "0", "0"))
    with p.show(_KEEPS_UP) as ahead:
        p.define("q", "m(y)*(1 + c*(1 - m(y)))")
        p.define("u[t]", _GAIN)
        p.define("v[t]", "q*a[t](w, y) + (1 - q)*b[t](w, y)")
        mean = h.means.at("y")
        split = p.cite(_as_split, mean, *ahead.assumed, m="m(y)")
        same = p.have("forall(u[t] > 0 and u[t] == v[t], (t, 1, n))", mean, ahead.assumed[0][3])
        wealth = held.at("n", "w", "y")[2].under("Lambda(x, exp(regret(n))*x)")
        p.conclude(
            p.cite(_exp_of_logs, same, u="u", v="v", T="n"), cite(_dominates, "n", split, q="q"), wealth
        )
