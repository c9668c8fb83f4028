"""A PAC-Bayes bound from betting."""

from functools import cache
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.lemmas.coins import tosses
from ocoverify.lemmas.probability import IID, chance

from .lemmas.measurable import CAPPED, finite_prior, measurable_bettor
from .lemmas.mixed_bettors import (
    FINITE,
    LOSSES,
    MEASURES,
    POSTERIOR,
    PRIOR,
    change_of_measure,
    finite_density,
    has_means,
    is_density,
    stays_poor,
)
from .lemmas.portfolios import REGRET


def _two_thresholds(is_finite: bool = False) -> list[ov.Trial]:
    """Each outcome gets the posterior and the bets that come nearest to breaking the bound."""
    bound = ov.BettingPACBayes([0.3, 0.7], delta=0.9)
    means, draws = np.array([0.9, 0.1]), ov.Draws([{1: 0.1, 2: 0.8, 3: 0.1}] * 3)

    def penalty(n: int) -> float:
        return bound.budget(n, bound.prior)

    @cache
    def seen(sample: tuple[float, ...]) -> dict[str, Any]:
        table = np.greater.outer(sample, [1, 2]).astype(float)
        wealth = bound.log_wealth(table, means)
        density = np.exp(wealth) / (bound.prior @ np.exp(wealth))
        posterior, bets = density * bound.prior, (table.mean(axis=0) - means) / (means * (1 - means))
        return {
            "W": lambda y: wealth[int(y) - 1],
            "Q": posterior if is_finite else lambda y: density[int(y) - 1],
            "bet": lambda y: bets[int(y) - 1],
            "earned": posterior @ wealth,
            "KL_to_prior": bound.budget(len(sample), posterior) - penalty(len(sample)),
        }

    def read(name: str) -> Any:
        return lambda n, w: seen(tuple(map(w, range(1, n + 1))))[name]

    values = {name: read(name) for name in ("W", "Q", "bet", "earned", "KL_to_prior")}
    values |= {"f": lambda y, z: float(z > y), "m": lambda y: means[int(y) - 1]}
    values |= {"delta": bound.delta, "penalty": penalty, "prior": bound.prior}
    values |= {"P0": lambda X: bound.prior @ [X(1), X(2)], **dict.fromkeys("HJS", lambda _: True)}
    samples: dict[Any, Any] = {"y": [1, 2], "integer": [1, 2, 3]}
    samples["integer", (("integer", "real"), "real")] = [lambda n, w: w(n) - 2]
    samples["real", ("real", "real")] = [lambda y, z: (y - z) ** 2, lambda y, z: 1.0]
    return [draws.trial(values, samples)]


def _for_every_n(statement: str) -> str:
    return f"forall(implies(n >= 1, forall({statement}, w)), n)"


_BETTING = {
    "level": "delta > 0",
    "bets": _for_every_n(
        "forall(-1/(1 - m(y)) <= bet[n](w, y) <= 1/m(y) and forall(gain[n, t](w, y) > 0, (t, 1, n)), y)"
    ),
    "wealth": _for_every_n("forall(W[n](w, y) == Sum(log(gain[n, t](w, y)), (t, 1, n)), y)"),
}
_NOTATION = {
    **REGRET,
    "gain[n, t](w, y)": "1 + bet[n](w, y)*(f(y, w[t]) - m(y))",
    "excess[n](w)": "earned[n](w) - KL_to_prior[n](w) - penalty[n]",
    "endless": "forall(implies(t >= 1, drawn(t, P, M, E, L)), t: integer)"
    " and continuous_from_below(E, S) and forall(implies(n >= 1, excess[n] in S), n)",
}
_FAILS = "earned[n](w) > KL_to_prior[n](w) + penalty[n]"
_UP_TO = f"{chance(f'exists({_FAILS}, (n, 1, T))')} <= delta"
_EVER = f"implies(endless, {chance(f'exists(n >= 1 and {_FAILS}, n)')} <= delta)"
_REMARK = (
    "W[n](y) is the log-wealth of betting a fixed share on the hypothesis y. The posterior and the bets may"
    " depend on the whole sample, so the bound holds for all posteriors and for the best bets at once. The"
    " first part covers all n up to T. The second covers all n, if the draws never end and the excess is"
    " among the measurable variables S."
)


def _sides(divergence: str) -> dict[str, str]:
    return {
        "earned": _for_every_n("earned[n](w) == mean(Q[n](w), W[n](w))"),
        "divergence": _for_every_n(f"KL_to_prior[n](w) == {divergence}"),
        "penalty": "forall(implies(n >= 1, penalty[n] == log(1/delta) + regret(n)), n)",
    }


def _twin(posterior: str, *lemmas: ov.Lemma) -> ov.Twin:
    """After one toss the best bet has doubled its money, which is all that the penalty allows for regret."""
    toss, drawn = tosses(1)
    by_outcome = {
        "bet": "Lambda(y, ite(n <= 1, ite(w[1] > 0, 2, -2), 0))",
        "Q": posterior,
        "KL_to_prior": "0",
    }
    by_outcome |= {"W": "Lambda(y, Sum(log(gain[n, t](w, y)), (t, 1, n)))", "earned": "W[n](w, 1)"}
    values: dict[str, Any] = {name: f"Lambda(n, Lambda(w, {value}))" for name, value in by_outcome.items()}
    values |= {"P0": "Lambda(X, X(1))", "prior": [0.5, 0.5], **dict.fromkeys("HJ", "everywhere")}
    values |= {"f": "Lambda(y, Lambda(z, ite(z > 0, 1, 0)))", "m": "Lambda(y, 1/2)"}
    values |= {"delta": "0.995", "penalty": "Lambda(n, log(1/delta) + regret(n))"}
    words = {"E P L M H J": "The one draw is 1 or -1 by a fair coin, and all functions are integrable"}
    return ov.Twin(
        "a penalty less by 1/100",
        ov.Witness(toss | values, 2, [*drawn, *lemmas], words=words),
        claim=_UP_TO.replace("penalty[n]", "penalty[n] - 1/100"),
    )


betting_pac_bayes = ov.Entry(
    "betting-pac-bayes",
    f"{_UP_TO} and {_EVER}",
    title="The best log-wealth, averaged over a posterior, is at most KL and a log",
    define=_NOTATION | POSTERIOR | CAPPED,
    given={
        **IID,
        **PRIOR,
        **LOSSES,
        **_BETTING,
        "posterior": _for_every_n(is_density("Q[n](w)")),
        "defined": _for_every_n(has_means("Q[n](w)", "W[n](w)")),
        **_sides("KL(Q[n](w))"),
        **MEASURES,
    },
    integers="T n",
    outcome="w",
    trials=_two_thresholds,
    remark=f"Q[n] is the posterior's density against the prior P0. {_REMARK} The last six hypotheses are"
    " measure theory: J holds the jointly measurable functions of a hypothesis and a draw, and 'tonelli' is"
    " Tonelli's theorem for any of them, with a mean that may be infinite capped at c. The theorem"
    " finite-pac-bayes assumes no such thing.",
    twin=_twin("Lambda(y, 1)"),
)

_cleared = ov.Lemma(
    "bet-limits", "c*(1 - m) >= -1 and c*m <= 1", given={"mean": "0 < m < 1", "bet": "-1/(1 - m) <= c <= 1/m"}
)


@betting_pac_bayes.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(0 < m(y) < 1, y)") as inside:
        h.means.at("y")
    keeps_up = p.obtain("A B", p.cite(measurable_bettor))[4]
    p.define("wealth[n](w, y)", "m(y)*A[n](w, y) + (1 - m(y))*B[n](w, y)")
    p.define("mixed[n](w)", "capped(wealth[n](w), 1/delta)")
    with p.show("forall(implies(n >= 1 and excess[n](w) > 0, delta*mixed[n](w) >= 1), n, w)") as rich:
        with p.show("forall(exp(W[n](w, y)) <= exp(regret(n))*wealth[n](w, y), y)"):
            with p.unsaid():
                legal = p.cite(_cleared, h.bets.at("n", "w", "y"), inside.at("y"), c="bet[n](w, y)", m="m(y)")
            logs = h.wealth.at("n", "w", "y").under("Lambda(s, exp(s))")
            p.conclude(keeps_up.at("n", "w", "y", "bet[n](w, y)", using=[legal]), logs)
        posterior, _ = h.posterior.at("n", "w"), h.defined.at("n", "w")
        values = {"q": "Q[n](w)", "W": "W[n](w)", "C": "wealth[n](w)", "k": "regret(n)"}
        sides = h.earned.at("n", "w"), h.divergence.at("n", "w"), h.penalty.at("n")
        p.conclude(p.cite(change_of_measure, *rich.assumed, *sides, posterior[0], **values))
    so_far = p.cite(stays_poor)
    with p.show(_EVER) as ever:
        draws, continuous = ever.assumed[0][0], ever.assumed[0][1]
        with p.show(f"forall(implies(N >= 1, {chance('exists(excess[n](w) > 0, (n, 1, N))')} <= delta), N)"):
            with p.unsaid(), p.show("forall(drawn(t, P, M, E, L), (t, 1, N))", "t k") as drawn:
                draws.at("t", "k")
            p.conclude(p.cite(stays_poor, drawn, T="N"))
        p.conclude(continuous.at("excess", "delta"))
    p.conclude(so_far, ever)


_halves = ov.Lemma(
    "halves", "forall(coord((unit(1) + unit(2))/2, i) >= 0, (i, 1, 2))", given={"two": "dim == 2"}
)

finite_pac_bayes = ov.Entry(
    "finite-pac-bayes",
    betting_pac_bayes.claim,
    title="The same for finitely many hypotheses, with no measure theory assumed",
    define=_NOTATION | {"mean(q, X)": "Sum(coord(q, i)*X(i), (i, 1, dim))"},
    given={
        **IID,
        "prior": "in_simplex(prior) and forall(coord(prior, i) > 0, (i, 1, dim))",
        **LOSSES,
        **_BETTING,
        "posterior": "forall(in_simplex(Q[n](w)), n, w)",
        **_sides("KL(Q[n](w), prior)"),
    },
    vectors="Q prior",
    integers="T n",
    outcome="w",
    trials=lambda: _two_thresholds(is_finite=True),
    remark=f"The hypotheses are y = 1 .. dim, and other values of y play no part. {_REMARK}",
    twin=_twin("prior", _halves),
)


@finite_pac_bayes.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("P0(X)", FINITE["P0(X)"])
    p.define("density[n](w, y)", "Abs(coord(Q[n](w), floor(y))/coord(prior, floor(y)))")
    p.have("dim >= 0")
    p.cite(finite_prior, h.prior, q="Lambda(i, coord(prior, i))", K="dim")
    earned = "earned[n](w) == P0(Lambda(y, density[n](w, y)*W[n](w, y)))"
    divergence = "KL_to_prior[n](w) == P0(Lambda(y, xlogx(density[n](w, y))))"
    with p.show(_for_every_n(f"P0(density[n](w)) == 1 and {earned} and {divergence}")) as means:
        ratio = "Abs(coord(Q[n](w), {0})/coord(prior, {0}))".format
        with p.unsaid(), p.show(f"forall(density[n](w, i) == {ratio('i')}, (i, 1, dim))"):
            p.have("floor(i) == i").under(f"Lambda(k: integer, {ratio('k')})")
        h.posterior.at("n", "w")
        sums = p.cite(finite_density, q="Q[n](w)", r="density[n](w)", W="W[n](w)")
        p.conclude(sums, h.earned.at("n", "w"), h.divergence.at("n", "w"))
    for statement in (earned, divergence, is_density("density[n](w)").replace("H", "everywhere")):
        with p.unsaid(), p.show(_for_every_n(statement)) as fact:
            p.conclude(means.at("n", "w"))
    general = {"Q": "density", "H": "everywhere", "J": "everywhere"}
    p.conclude(p.cite(betting_pac_bayes, fact, **general))
