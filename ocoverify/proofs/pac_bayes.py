"""A PAC-Bayes bound from betting."""

from functools import cache
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.lemmas.coins import tosses
from ocoverify.lemmas.martingales import IID, chance, ville
from ocoverify.lemmas.portfolios import REGRET, universal_bettor
from ocoverify.provers.tactics.randomness import Averaging, causal

# y is a hypothesis, P0 averages over the prior, and H holds the functions that it can average.
_SETTING = {
    "law": IID["law"],
    "prior": "expectation(P0, H)",
    "values": "forall(0 <= f(y, z) <= 1, y, z)",
    "means": "forall(m(y) == P(f(y)), y)",
    "margin": "eps > 0 and forall(eps <= m(y) <= 1 - eps, y)",
    "fubini": "forall(Lambda(z, P0(Lambda(y, A(y)*f(y, z)))) in M"
    " and P(Lambda(z, P0(Lambda(y, A(y)*f(y, z))))) == P0(Lambda(y, A(y)*m(y))), A in H)",
}

_share = ov.Lemma("share-of", "0 <= a*q <= a", given={"signs": "a >= 0 and 0 <= q <= 1"})
_PAYOFF = "Lambda(y, f(y, z)*A(y) + (1 - f(y, z))*B(y))"
_fair = ov.Lemma(
    "mixed-bets-are-fair",
    f"forall({_PAYOFF} in H and P0({_PAYOFF}) >= 0, z) and Lambda(z, P0({_PAYOFF})) in M"
    f" and P(Lambda(z, P0({_PAYOFF}))) == P0(Lambda(y, m(y)*A(y) + (1 - m(y))*B(y)))",
    given={**_SETTING, "claims": "A in H and B in H", "signs": "forall(A(y) >= 0 and B(y) >= 0, y)"},
)


@_fair.proof
def _(p: ov.Proof, h: Any) -> None:
    prior, draw = Averaging(p, h.prior, "P0", "H", "y"), Averaging(p, h.law, "P", "M", "z")

    def mixed(q: str, between: Any) -> Any:
        """The prior mean of q A + (1 - q) B, for a q in [0, 1]."""
        with p.show(f"forall(0 <= A(y)*{q} <= A(y) and 0 <= B(y)*{q} <= B(y), y)") as shares:
            known = h.signs.at("y"), between()
            p.conclude(*(p.cite(_share, *known, a=a, q=q) for a in ("A(y)", "B(y)")))
        for a in ("A(y)", "B(y)"):
            prior.dominated(f"{a}*{q}", {a: "1"}, "0", shares)
        linear = prior.linear({f"A(y)*{q}": "1", "B(y)": "1", f"B(y)*{q}": "-1"})
        return linear, prior.at_least(f"{q}*A(y) + (1 - {q})*B(y)", "0", shares)

    on_a, on_b = (f"P0(Lambda(y, {a}(y)*f(y, z)))" for a in "AB")
    with p.show(
        f"forall({_PAYOFF} in H and P0({_PAYOFF}) >= 0 and P0({_PAYOFF}) == {on_a} + P0(B) - {on_b}, z)"
    ) as paid:
        p.conclude(*mixed("f(y, z)", lambda: h.values.at("y", "z")))
    swapped = h.fubini.at("A"), h.fubini.at("B")
    mean = draw.equal(f"P0({_PAYOFF})", {on_a: "1", on_b: "-1"}, "P0(B)", paid)
    p.conclude(paid, mean, *swapped, mixed("m(y)", lambda: h.margin[1].at("y"))[0])


_held = ov.Lemma(
    "claims-below-wealth",
    "0 <= a <= (m*a + (1 - m)*b)/eps and 0 <= b <= (m*a + (1 - m)*b)/eps and m*a + (1 - m)*b >= 0",
    given={"signs": "a >= 0 and b >= 0 and eps > 0", "margin": "eps <= m <= 1 - eps"},
)
_young = ov.Lemma("entropy-conjugate", "r*s <= xlogx(r) - r + exp(s)", given={"sign": "r >= 0"})
_change_of_measure = ov.Lemma(
    "change-of-measure",
    "r*s <= xlogx(r) + (k + log(1/delta) - 1)*r + delta*X",
    given={"signs": "r >= 0 and delta > 0", "wealth": "exp(s) <= exp(k)*X"},
)


@_change_of_measure.proof
def _(p: ov.Proof, h: Any) -> None:
    level = p.have("exp(-log(1/delta)) == delta", h.signs)
    small = p.have("exp(s - k - log(1/delta)) <= delta*X", level, h.wealth)
    p.conclude(small, p.cite(_young, s="s - k - log(1/delta)"))


def _two_thresholds() -> list[ov.Trial]:
    """Each outcome gets the posterior and the bets that come nearest to breaking the bound."""
    bound, law = ov.BettingPACBayes([0.3, 0.7], delta=0.9), {0: 0.1, 1: 0.8, 2: 0.1}
    means, draws = np.array([0.9, 0.1]), ov.Draws([law] * 3)

    @cache
    def seen(sample: tuple[float, ...]) -> dict[str, Any]:
        table = np.greater.outer(sample, [0, 1]).astype(float)
        wealth = bound.log_wealth(table, means)
        density = np.exp(wealth) / (bound.prior @ np.exp(wealth))
        bets = (table.mean(axis=0) - means) / (means * (1 - means))
        return {
            "W": wealth,
            "Q": density,
            "bet": bets,
            "budget": bound.budget(len(sample), density * bound.prior),
        }

    def read(name: str) -> Any:
        return lambda n, w, y: seen(tuple(map(w, range(1, n + 1))))[name][int(y)]

    values = {name: read(name) for name in ("W", "Q", "bet")}
    values["budget"] = lambda n, w: seen(tuple(map(w, range(1, n + 1))))["budget"]
    values |= {"f": lambda y, z: float(z > y), "m": lambda y: means[int(y)], "eps": 0.1, "delta": bound.delta}
    values |= {"P0": lambda X: bound.prior @ [X(0), X(1)], "H": lambda _: True}
    return [draws.trial(values, {"y": [0, 1]})]


_GAIN = "1 + bet[n](w, y)*(f(y, w[t]) - m(y))"
_ENTROPY, _WEIGHTED = "Lambda(y, xlogx(Q[n](w, y)))", "Lambda(y, Q[n](w, y)*W[n](w, y))"
_TOSS, _DRAWN = tosses(1)
_BET = "ite(w[1] > 0, 2, -2)"

betting_pac_bayes = ov.Entry(
    "betting-pac-bayes",
    f"{chance(f'exists(P0({_WEIGHTED}) > budget[n](w), (n, 1, T))')} <= delta",
    title="The best log-wealth, averaged over any posterior, stays within its budget at all times",
    define=REGRET,
    given={
        **IID,
        **_SETTING,
        "level": "delta > 0",
        "bets": "forall(-1/(1 - m(y)) <= bet[n](w, y) <= 1/m(y)"
        f" and forall({_GAIN} > 0, (t, 1, n)), (n, 1, T), w, y)",
        "wealth": f"forall(W[n](w, y) == Sum(log({_GAIN}), (t, 1, n)), (n, 1, T), w, y)",
        "posterior": "forall(forall(Q[n](w, y) >= 0, y) and Q[n](w) in H and P0(Q[n](w)) == 1, (n, 1, T), w)",
        "defined": f"forall({_ENTROPY} in H and {_WEIGHTED} in H, (n, 1, T), w)",
        "budget": f"forall(budget[n](w) == P0({_ENTROPY}) + log(1/delta) + regret(n), (n, 1, T), w)",
    },
    integers="T",
    trials=_two_thresholds,
    remark="Q[n](w) is the posterior's density against the prior. It and the bets may depend on the whole"
    " outcome, so the bound holds for all posteriors and for the best bets at once. It holds for all"
    " n up to any T, and so for all n by the continuity of probability, a step that the kernel does"
    " not check. The hypotheses may be infinitely many, but their means must keep some distance eps"
    " from 0 and 1, on which the bound does not depend. The hypothesis 'fubini' holds whenever f is"
    " jointly measurable.",
    twin=ov.Twin(
        "no term for the bettor's regret",
        ov.Witness(
            _TOSS
            | {"P0": "Lambda(X, X(0))", "H": "everywhere", "eps": "1/2", "delta": "3/5"}
            | {"f": "Lambda(y, Lambda(z, ite(z > 0, 1, 0)))", "m": "Lambda(y, 1/2)"}
            | {"bet": f"Lambda(n, Lambda(w, Lambda(y, {_BET})))", "Q": "Lambda(n, Lambda(w, Lambda(y, 1)))"}
            | {"W": f"Lambda(n, Lambda(w, Lambda(y, log(1 + {_BET}*(ite(w[1] > 0, 1, 0) - 1/2)))))"}
            | {"budget": "Lambda(n, Lambda(w, log(5/3)))"},
            lemmas=_DRAWN,
        ),
        given={"budget": f"forall(budget[n](w) == P0({_ENTROPY}) + log(1/delta), (n, 1, T), w)"},
    ),
)


@betting_pac_bayes.proof
def _(p: ov.Proof, h: Any) -> None:
    """The bettors' wealth, averaged over the prior, is a martingale. Ville's inequality bounds it."""
    prior = Averaging(p, h.prior, "P0", "H", "y")
    with p.show("forall(0 < m(y) < 1, y)"):
        h.margin[1].at("y")
    bettor = p.obtain("A B", p.cite(universal_bettor))
    start, rounds, ahead = bettor[2], bettor[3], bettor[4]
    p.define("wealth[n](w, y)", "m(y)*A[n](w, y) + (1 - m(y))*B[n](w, y)")
    p.define("paid[n](w, z, y)", "f(y, z)*A[n](w, y) + (1 - f(y, z))*B[n](w, y)")
    p.define("X[n](w)", "P0(wealth[n](w))")
    p.define("following[t](w, z)", "P0(paid[t-1](w, z))")

    def fair(n: str) -> Any:
        """The next round is fair, given that the wealth after n rounds is integrable."""
        parts = [f"0 <= {claims}[{n}](w, y) <= wealth[{n}](w, y)/eps" for claims in "AB"]
        with p.show(f"forall({' and '.join(parts)} and wealth[{n}](w, y) >= 0, y)") as held:
            known = rounds.at(n, "w", "y"), h.margin[1].at("y")
            p.conclude(p.cite(_held, *known, a=f"A[{n}](w, y)", b=f"B[{n}](w, y)", m="m(y)"))
        for claims in "AB":
            prior.dominated(f"{claims}[{n}](w, y)", {f"wealth[{n}](w, y)": "1/eps"}, "0", held)
        prior.at_least(f"wealth[{n}](w, y)", "0", held)
        return p.cite(_fair, held, A=f"A[{n}](w)", B=f"B[{n}](w)")

    def grown(n: str) -> Any:
        fair(n)[0].at(f"w[{n} + 1]")
        return prior.equal(
            f"wealth[{n} + 1](w, y)", {f"paid[{n}](w, w[{n} + 1], y)": "1"}, "0", rounds.at(n, "w")
        )

    with p.show("forall(X[0](w) <= 1, w)"):
        p.conclude(prior.equal("wealth[0](w, y)", {}, "1", start.at("w")))
    with p.show("forall(wealth[k](w) in H, w, (k, 0, T))") as integrable:
        prior.equal("wealth[0](w, y)", {}, "1", start.at("w"))
        with p.induction("forall(wealth[n](w) in H, (n, 0, T))") as every:
            grown("n")
        every.at("k")
    with p.show("forall(X[t](w) >= 0, (t, 0, T), w)"):
        integrable.at("w", "t"), fair("t")
    with p.show("forall(X[t](w) == following[t](w, w[t]), (t, 1, T), w)"):
        integrable.at("w", "t - 1")
        p.conclude(grown("t - 1"))
    nonnegative = "forall(following[t](w, z) >= 0, z)"
    with p.show(
        f"forall(following[t](w) in M and P(following[t](w)) <= X[t-1](w) and {nonnegative}, (t, 1, T), w)"
    ):
        integrable.at("w", "t - 1")
        p.conclude(fair("t - 1"))
    causal(p, "forall(determined(X[t], t), (t, 0, T))", bettor[0], bettor[1])
    causal(p, "forall(determined(following[t], t - 1), (t, 1, T))", bettor[0], bettor[1])
    p.define("over(w)", f"exists(P0({_WEIGHTED}) > budget[n](w), (n, 1, T))")
    with p.show("forall(implies(over(w), exists(delta*X[n](w) >= 1, (n, 1, T))), w)") as event:
        broken = p.obtain("n", event.assumed[0])
        p.witness("n")
        posterior = h.posterior.at("n", "w")
        h.defined.at("n", "w"), integrable.at("w", "n")
        slope = "regret(n) + log(1/delta) - 1"
        with p.show(
            f"forall({_WEIGHTED}(y) <= {_ENTROPY}(y) + ({slope})*Q[n](w, y) + delta*wealth[n](w, y), y)"
        ) as young:
            legal = p.cite(
                _cleared, h.bets.at("n", "w", "y"), h.margin[1].at("y"), c="bet[n](w, y)", m="m(y)"
            )
            known = (
                ahead.at("n", "w", "y", "bet[n](w, y)", using=[legal]),
                h.wealth.at("n", "w", "y").under("Lambda(s, exp(s))"),
            )
            values = {"r": "Q[n](w, y)", "s": "W[n](w, y)", "k": "regret(n)", "X": "wealth[n](w, y)"}
            p.conclude(p.cite(_change_of_measure, *known, posterior[0].at("y"), **values))
        weights = {f"{_ENTROPY}(y)": "1", "Q[n](w, y)": slope, "wealth[n](w, y)": "delta"}
        averaged = prior.at_most(f"{_WEIGHTED}(y)", weights, "0", young)
        p.conclude(averaged, broken, h.budget.at("n", "w"), posterior[2].under(f"Lambda(s, ({slope})*s)"))
    p.conclude(p.cite(ville, X="X", following="following", A="over"))


_cleared = ov.Lemma(
    "bet-limits", "c*(1 - m) >= -1 and c*m <= 1", given={"mean": "0 < m < 1", "bet": "-1/(1 - m) <= c <= 1/m"}
)
