"""One bettor for each hypothesis y, mixed by a prior: the mixture stays poor, and bounds every posterior.

P0 averages over the prior, and H holds the functions that it can average.
"""

from typing import Any

from ocoverify.kernel import rules
from ocoverify.lemmas.martingales import ville
from ocoverify.lemmas.probability import IID, Averaging, causal, chance
from ocoverify.prover.tactics.lemma import Lemma
from ocoverify.prover.tactics.proof import Proof
from ocoverify.prover.tactics.state import Fact

from .measurable import CAPPED, HELD, MEASURABLE, TONELLI, combine, complement, joint
from .portfolios import ASSETS, BETTOR, WORTH

PRIOR = {"prior": "expectation(P0, H)"}
LOSSES = {"values": ASSETS["values"], "means": "forall(m(y) == P(f(y)) and 0 < m(y) < 1, y)"}
MEASURES = {**MEASURABLE, "tonelli": TONELLI}
SETTING = {"law": IID["law"], **PRIOR, **LOSSES, **MEASURES}
# A posterior is given by its density q against the prior.
POSTERIOR = {"mean(q, X)": "P0(Lambda(y, q(y)*X(y)))", "KL(q)": "P0(Lambda(y, xlogx(q(y))))"}
MIXTURE = {"wealth[n](w, y)": "worth(A, B, n, w, y)", "X[n](w)": "capped(wealth[n](w), 1/delta)"}
_PAYOFF = {
    "payoff(A, B, z, y)": "f(y, z)*A(y) + (1 - f(y, z))*B(y)",
    "price(A, B, y)": "P(Lambda(z, payoff(A, B, z, y)))",
}

_fair = Lemma(
    "mixed-bets-are-fair",
    "forall(0 <= after(z) <= c, z) and after in M and P(after) <= capped(wealth, c)",
    define={
        **CAPPED,
        **_PAYOFF,
        "after(z)": "capped(payoff(A, B, z), c)",
        "wealth(y)": "m(y)*A(y) + (1 - m(y))*B(y)",
    },
    given={
        **SETTING,
        "cap": "c > 0",
        "signs": "forall(A(y) >= 0 and B(y) >= 0, y)",
        "held": f"{joint('A(y)')} in J and {joint('B(y)')} in J",
    },
)


@_fair.proof
def _(p: Proof, h: Any) -> None:
    prior, draw = Averaging(p, h.prior, "P0", "H", "y"), Averaging(p, h.law, "P", "M", "z")
    with p.show("forall(payoff(A, B, z, y) >= 0, y, z)") as paid:
        p.conclude(h.values.at("y", "z"), h.signs.at("y"))
    with p.show("forall(0 <= after(z) <= c, z)") as bounded, p.case("payoff(A, B, z) in H"):
        with p.show("forall(payoff(A, B, z, y) >= 0, y)") as here:
            paid.at("y", "z")
        p.conclude(prior.at_least("payoff(A, B, z, y)", "0", here))
    draw.dominated("after(z)", {}, "c", bounded)
    below_cap = draw.at_most("after(z)", {}, "c", bounded)
    with p.case("wealth in H") as otherwise:
        with p.show("forall(Lambda(z, payoff(A, B, z, y)) in M and price(A, B, y) == wealth(y), y)") as fair:
            draw.dominated("f(y, z)", {}, "1", h.values.at("y"))
            p.conclude(draw.linear({"f(y, z)": "A(y) - B(y)"}, "B(y)"), h.means.at("y")[0])
        with p.show("forall(Lambda(z, payoff(A, B, z, y)) in M, y)"):
            fair.at("y")
        same = prior.equal("price(A, B, y)", {"wealth(y)": "1"}, "0", fair)
        complement(h, "f(y, z)")
        combine(h, ("f(y, z)", "A(y)"), ("1 - f(y, z)", "B(y)"), ("f(y, z)*A(y)", "(1 - f(y, z))*B(y)"))
        p.conclude(below_cap, same, h.tonelli.at(joint("payoff(A, B, z, y)"), "c"))
    p.conclude(below_cap, otherwise)


stays_poor = Lemma(
    "ville-for-mixed-bettors",
    f"{chance('exists(excess[n](w) > 0, (n, 1, T))')} <= delta",
    define=CAPPED | WORTH | MIXTURE | _PAYOFF,
    given={
        **IID,
        **SETTING,
        **{name: BETTOR[name] for name in ("adapted", "start", "trades")},
        "held": HELD,
        "level": "delta > 0",
        "rich": "forall(implies(n >= 1 and excess[n](w) > 0, delta*X[n](w) >= 1), n, w)",
    },
    integers="T n",
    outcome="w",
)


@stays_poor.proof
def _(p: Proof, h: Any) -> None:
    """The bettors' wealth, averaged over the prior and capped, is a supermartingale."""
    prior = Averaging(p, h.prior, "P0", "H", "y")
    p.define("following[t](w, z)", "capped(payoff(A[t-1](w), B[t-1](w), z), 1/delta)")

    def fair_after(n: str) -> Fact:
        with p.show(f"forall(A[{n}](w, y) >= 0 and B[{n}](w, y) >= 0, y)"):
            h.trades.at(n, "w", "y")
        h.held.at(n, "w")
        return p.cite(_fair, h.level, A=f"A[{n}](w)", B=f"B[{n}](w)", c="1/delta")

    with p.show("forall(X[0](w) <= 1, w)"):
        p.conclude(prior.equal("wealth[0](w, y)", {}, "1", h.start.at("w")))
    with p.show("forall(X[t](w) >= 0, (t, 0, T), w)"):
        fair = fair_after("t")
        draw = Averaging(p, h.law, "P", "M", "z")
        p.conclude(fair[2], draw.at_least("following[t+1](w, z)", "0", fair[0]))
    with p.show("forall(X[t](w) == following[t](w, w[t]), (t, 1, T), w)"):
        sides = "wealth[t](w)", "payoff(A[t-1](w), B[t-1](w), w[t])"
        with p.show(f"forall({sides[0]}(y) == {sides[1]}(y), y)"):
            h.trades.at("t - 1", "w", "y")
        p.conclude(p.use(rules.extensionality, *sides).under("Lambda(Z, capped(Z, 1/delta))"))
    step = "following[t](w) in M and P(following[t](w)) <= X[t-1](w) and forall(following[t](w, z) >= 0, z)"
    with p.show(f"forall({step}, (t, 1, T), w)"):
        fair = fair_after("t - 1")
        with p.show("forall(following[t](w, z) >= 0, z)"):
            fair[0].at("z")
    causal(p, "forall(determined(X[t], t), (t, 0, T))", h.adapted[0], h.adapted[1])
    causal(p, "forall(determined(following[t], t - 1), (t, 1, T))", h.adapted[0], h.adapted[1])

    p.define("over(w)", "exists(excess[n](w) > 0, (n, 1, T))")
    with p.show("forall(implies(over(w), exists(delta*X[n](w) >= 1, (n, 1, T))), w)") as event:
        p.obtain("n", event.assumed[0])
        p.witness("n")
        h.rich.at("n", "w")
    p.conclude(p.cite(ville, X="X", following="following", A="over"))


def is_density(q: str) -> str:
    return f"forall({q}(y) >= 0, y) and {q} in H and P0({q}) == 1"


def has_means(q: str, X: str) -> str:
    return f"Lambda(y, xlogx({q}(y))) in H and Lambda(y, {q}(y)*{X}(y)) in H"


change_of_measure = Lemma(
    "change-of-measure",
    "delta*capped(C, 1/delta) >= 1",
    define=CAPPED | POSTERIOR,
    given={
        **PRIOR,
        "level": "delta > 0",
        "posterior": is_density("q"),
        "defined": has_means("q", "W"),
        "wealth": "forall(exp(W(y)) <= exp(k)*C(y), y)",
        "excess": "mean(q, W) > KL(q) + log(1/delta) + k",
    },
)
_young = Lemma(
    "entropy-against-exp",
    "r*s <= xlogx(r) + (k + log(1/delta) - 1)*r + delta*X",
    given={"signs": "r >= 0 and delta > 0", "wealth": "exp(s) <= exp(k)*X"},
)


@change_of_measure.proof
def _(p: Proof, h: Any) -> None:
    p.define("slope", "k + log(1/delta) - 1")
    with p.show("forall(q(y)*W(y) <= xlogx(q(y)) + slope*q(y) + delta*C(y), y)") as each:
        p.conclude(p.cite(_young, h.wealth.at("y"), h.posterior[0].at("y"), r="q(y)", s="W(y)", X="C(y)"))
    with p.case("C in H") as infinite:
        weights = {"xlogx(q(y))": "1", "q(y)": "slope", "C(y)": "delta"}
        averaged = Averaging(p, h.prior, "P0", "H", "y").at_most("q(y)*W(y)", weights, "0", each)
        total = h.posterior[2].under("Lambda(s, slope*s)")
        p.conclude(p.have("delta*P0(C) >= 1", averaged, h.excess, total))
    p.conclude(infinite)


FINITE = {"P0(X)": "Sum(coord(prior, i)*X(i), (i, 1, dim))"}
finite_density = Lemma(
    "density-of-a-finite-posterior",
    "P0(r) == 1 and P0(Lambda(y, r(y)*W(y))) == Sum(coord(q, i)*W(i), (i, 1, dim))"
    " and P0(Lambda(y, xlogx(r(y)))) == KL(q, prior)",
    define=FINITE,
    given={
        "prior": "forall(coord(prior, i) > 0, (i, 1, dim))",
        "posterior": "in_simplex(q)",
        "sign": "forall(r(y) >= 0, y: real)",
        "density": "forall(r(i) == Abs(coord(q, i)/coord(prior, i)), (i, 1, dim))",
    },
    vectors="prior q",
)
_density = Lemma(
    "density-of-one-hypothesis",
    "b*Abs(a/b) == a and b*xlogx(Abs(a/b)) == rel_entr(a, b)",
    given={"signs": "a >= 0 and b > 0"},
)


@_density.proof
def _(p: Proof, h: Any) -> None:
    with p.case("a == 0") as zero:
        p.conclude(zero.assumed[0].under("Lambda(r, b*xlogx(Abs(r/b)))"), *zero.assumed)
    p.have("a > 0", zero)
    same = p.have("Abs(a/b) == a/b", p.have("a/b > 0"))
    logs = p.have("xlogx(a/b) == a/b*log(a/b)", h.signs), p.have("log(a/b) == log(a) - log(b)", h.signs)
    p.conclude(
        same, same.under("Lambda(r, b*xlogx(r))"), p.have("b*xlogx(a/b) == a*(log(a) - log(b))", *logs)
    )


@finite_density.proof
def _(p: Proof, h: Any) -> None:
    sides = {"r(i)": "coord(q, i)", "r(i)*W(i)": "coord(q, i)*W(i)"}
    sides["xlogx(r(i))"] = "rel_entr(coord(q, i), coord(prior, i))"
    equal = [f"coord(prior, i)*{averaged} == {summed}" for averaged, summed in sides.items()]
    with p.show(f"forall({' and '.join(equal)}, (i, 1, dim))") as terms:
        ratio = h.density.at("i")
        one = p.cite(_density, h.posterior[0].at("i"), h.prior.at("i"), a="coord(q, i)", b="coord(prior, i)")
        mass = p.have(equal[0], ratio.under("Lambda(s, coord(prior, i)*s)"), one[0])
        entropy = ratio.under("Lambda(s, coord(prior, i)*xlogx(s))")
        p.conclude(mass, mass.under("Lambda(s, s*W(i))"), entropy, one[1])
    sums = []
    for k, each in enumerate(equal):
        with p.show(f"forall({each}, (i, 1, dim))") as fact:
            p.conclude(terms.at("i")[k])
        sums.append(fact.summed())
    p.conclude(*sums, h.posterior[1])
