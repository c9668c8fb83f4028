"""Coin betting."""

from fractions import Fraction
from math import comb
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.betting import kt_conjugate, kt_radius_defined
from ocoverify.lemmas.gamma import POTENTIAL, potential_step, wealth_above_potential


def betting(r: Reading) -> dict[str, Any]:
    """The game behind a run on the line: coins are minus the gradients, and predictions are stakes."""
    if r.x.shape[1] != 1:
        raise ov.InputError("this statement is about a run in one dimension")
    coins, stakes = -r.g[:, 0], r.x[:-1, 0]
    wealth = np.append(1, 1 + np.cumsum(coins * stakes))
    return {
        "x": coins,
        "w": stakes,
        "alpha": stakes / wealth[:-1],
        "C": dict(enumerate(wealth)),
        "l": lambda t, y: r.l[t - 1].value(np.array([y])),
        "u": float(np.ravel(r.u)[0]),
    }


def _runs() -> list[ov.Trial]:
    rng = np.random.default_rng(0)
    sequences = [
        -np.ones(12),
        (-1.0) ** np.arange(9),
        rng.uniform(-1, 0.4, 15),
        [ov.AbsoluteLoss([1], 3)] * 12,
    ]
    runs = [ov.play(ov.KT(), losses, ov.Reals(1)) for losses in sequences]
    return [ov.Trial(run, {"u": [u]}) for run, u in zip(runs, (40, 0, 2, 3), strict=True)]


NOTATION = {"S": "Sum(x[t], (t, 1, T))", "regret": "Sum(l[t](w[t]) - l[t](u), (t, 1, T))"}
GAME = {
    "horizon": "T >= 1",
    "start": "C[0] == 1",
    "wealth": "forall(C[t] == (1 + alpha[t]*x[t])*C[t-1], (t, 1, T))",
}
STAKES = {"stakes": "forall(w[t] == alpha[t]*C[t-1], (t, 1, T))"}
FEEDBACK = {"feedback": "forall(subgradient(-x[t], l[t], w[t]), (t, 1, T))"}
KT = {
    "coins": "forall(-1 <= x[t] <= 1, (t, 1, T))",
    "bets": "forall(alpha[t] == Sum(x[i], (i, 1, t - 1))/t, (t, 1, T))",
}
# One round with the coin 1, on which nothing is bet.
_ONE_COIN = {"T": 1, "x": [1], "alpha": [0], "w": [0], "C": "Lambda(t, 1)", "l": "Lambda(t, Lambda(y, -y))"}

wealth_identity = ov.Entry(
    "wealth-identity",
    "C[T] == Product(1 + alpha[t]*x[t], (t, 1, T)) == 1 + Sum(w[t]*x[t], (t, 1, T))",
    title="Wealth as a product and as a sum",
    given=GAME | STAKES,
    integers="T",
    trials=_runs,
    reads=betting,
    twin=ov.Twin(
        "stakes taken from the wealth after the round",
        ov.Witness({"T": 1, "x": [1], "alpha": [1], "w": [2], "C": "Lambda(t, t + 1)"}),
        given={"stakes": "forall(w[t] == alpha[t]*C[t], (t, 1, T))"},
    ),
)


@wealth_identity.proof
def _(p: ov.Proof, h: Any) -> None:
    product = p.induct("forall(C[n] == Product(1 + alpha[t]*x[t], (t, 1, n)), (n, 0, T))", h.wealth)
    total = p.induct("forall(C[n] == 1 + Sum(w[t]*x[t], (t, 1, n)), (n, 0, T))", h.wealth, h.stakes)
    p.conclude(product.at("T"), total.at("T"))


regret_from_wealth = ov.Lemma(
    "regret-from-wealth",
    "regret <= u*S - C[T] + 1",
    define=NOTATION,
    given=GAME | STAKES | FEEDBACK,
    integers="T",
)


@regret_from_wealth.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(l[t](w[t]) - l[t](u) <= (u - w[t])*x[t], (t, 1, T))") as linearised:
        h.feedback.at("t", "u")
    p.conclude(linearised.summed(), p.cite(wealth_identity))


def _with_potential(r: Reading) -> dict[str, Any]:
    """By default phi is the KT bettor's, whose conjugate is attained at a value of Lambert's W."""
    from scipy.special import lambertw

    values = betting(r)
    phi = r.get("phi", lambda theta: np.exp(theta**2 / (2 * r.T)) / np.sqrt(np.e * r.T))
    best = np.sign(values["u"]) * np.sqrt(r.T * lambertw(np.e * (r.T * values["u"]) ** 2).real)
    return values | {"phi": phi, "phistar": r.get("phistar", values["u"] * best - phi(best))}


_GUARANTEE = GAME | STAKES | FEEDBACK | {"guarantee": "C[T] >= phi(S)"}
# phi(theta) = exp((theta^2 - 1)/2) has phi(1) = phi'(1) = 1, so its conjugate at 1 is 0.
_KT_POTENTIAL = "Lambda(theta, exp((theta**2 - 1)/2))"
_conjugate_at_one = ov.Lemma("kt-conjugate-at-one", f"conjugate(0, {_KT_POTENTIAL}, 1)")


@_conjugate_at_one.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(theta - exp((theta**2 - 1)/2) <= 0, theta)"):
        p.conclude(p.have("exp((theta**2 - 1)/2) >= (theta**2 + 1)/2"), p.square("theta - 1"))
    with p.show("forall(implies(forall(theta - exp((theta**2 - 1)/2) <= c, theta), 0 <= c), c)") as least:
        least.assumed[0].at("1")


fenchel_regret = ov.Entry(
    "fenchel-regret",
    "regret <= phistar + 1",
    title="A wealth guarantee bounds the regret by its conjugate",
    define=NOTATION,
    given=_GUARANTEE | {"conjugate": "conjugate(phistar, phi, u)"},
    integers="T",
    trials=_runs,
    reads=_with_potential,
    anytime=False,
    twin=ov.Twin(
        "0.999 for the initial wealth 1",
        ov.Witness(_ONE_COIN | {"u": 1, "phi": _KT_POTENTIAL, "phistar": 0}, lemmas=[_conjugate_at_one]),
        claim="regret <= phistar + 0.999",
    ),
)


@fenchel_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.conclude(p.cite(regret_from_wealth), h.guarantee, h.conjugate.at("S"))


fenchel_regret_as_printed = ov.Erratum(
    "fenchel-regret-as-printed",
    "regret <= phistar + 1",
    title="The conjugate taken at the sum of the coins",
    printed="The chain ends with phi*(theta) + 1, where theta is the sum of the coins. The supremum over"
    " theta that comes before it is phi*(u).",
    define=NOTATION,
    given=_GUARANTEE | {"conjugate": "conjugate(phistar, phi, S)"},
    integers="T",
    witness=ov.Witness(_ONE_COIN | {"u": 2, "phi": _KT_POTENTIAL, "phistar": 0}, lemmas=[_conjugate_at_one]),
    corrected="fenchel-regret",
)

kt_wealth = ov.Entry(
    "kt-wealth",
    "C[T] >= exp(S**2/(2*T))/sqrt(exp(1)*T)",
    title="Wealth of the Krichevsky-Trofimov bettor",
    define=NOTATION,
    given=GAME | KT,
    integers="T",
    trials=_runs,
    reads=betting,
    twin=ov.Twin("2.718 for e", ov.Witness(_ONE_COIN), claim="C[T] >= exp(S**2/(2*T))/sqrt(2.718*T)"),
)


@kt_wealth.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("L(t, s)", POTENTIAL["L(t, s)"])
    p.define("s[n]", "Sum(x[i], (i, 1, n))")
    p.define("gain[t]", "1 + s[t-1]*x[t]/t")
    in_range = p.induct("forall(-t <= s[t] <= t, (t, 0, T))", h.coins)
    with p.show("forall(C[t] == gain[t]*C[t-1], (t, 1, T))"):
        p.conclude(h.wealth.at("t"), h.bets.at("t"))
    with p.show("forall(gain[t] > 0 and L(t, s[t]) <= L(t - 1, s[t-1]) + log(gain[t]), (t, 1, T))"):
        known = in_range.at("t - 1"), h.coins.at("t")
        p.conclude(
            p.have("gain[t] > 0", *known), p.cite(potential_step, *known, t="t - 1", s="s[t-1]", c="x[t]")
        )
    p.conclude(p.cite(wealth_above_potential, in_range))


kt_wealth_as_printed = ov.Erratum(
    "kt-wealth-as-printed",
    "C[T] >= exp(S**2/(2*T))/sqrt(T)",
    title="The KT wealth bound without the factor 1/sqrt(e)",
    printed="The bound has sqrt(T) in its denominator. After one coin the wealth is 1,"
    " and the bound is sqrt(e).",
    define=NOTATION,
    given=GAME | KT,
    integers="T",
    witness=ov.Witness(_ONE_COIN),
    corrected="kt-wealth",
)


def seesaw(T: int) -> dict[str, Any]:
    """Return the KT bettor's game on the coins 1, -1, 1, ..., in which it slowly loses all its wealth."""
    C = {t: Fraction(comb(t // 2 * 2, t // 2), 4 ** (t // 2)) for t in range(T + 1)}
    alpha = [Fraction((t - 1) % 2, t) for t in range(1, T + 1)]
    stakes = [share * C[t] for t, share in enumerate(alpha)]
    return {"T": T, "x": [(-1) ** t for t in range(T)], "alpha": alpha, "w": stakes, "C": C}


kt_regret = ov.Entry(
    "kt-regret",
    "regret <= Abs(u)*sqrt(T*log(1 + exp(1)*T**2*u**2)) + 1",
    title="Regret of the KT bettor against every comparator at once",
    define=NOTATION,
    given=GAME | KT | STAKES | FEEDBACK,
    integers="T",
    trials=_runs,
    reads=betting,
    remark="The slide's O(|u| sqrt(T ln(u^2 T + 1)) + 1) is not uniform in u: at u = 1/sqrt(T) it is"
    " constant, while the worst regret grows with T.",
    twin=ov.Twin(
        "an additive 3/4 for 1",
        ov.Witness(seesaw(10) | {"u": 0, "l": "Lambda(t, Lambda(y, -x[t]*y))"}),
        claim="regret <= Abs(u)*sqrt(T*log(1 + exp(1)*T**2*u**2)) + 3/4",
    ),
)


@kt_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.cite(kt_radius_defined, a="u")
    aligned = p.have("u*S <= Abs(u)*Abs(S)")
    conjugate = p.cite(kt_conjugate, a="Abs(u)", s="Abs(S)")
    p.conclude(p.cite(regret_from_wealth), p.cite(kt_wealth), aligned, conjugate)
