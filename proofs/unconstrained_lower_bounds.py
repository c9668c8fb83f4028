"""Lower bounds without constraints."""

from typing import Any

import ocoverify as ov
from ocoverify.catalogue.forcing import LowerBound

from .lemmas.signs import FAR, causal, expectation_exists, far_sums_are_likely, steering
from .lower_bounds import DETERMINISTIC, as_function, sign_sequences, walk_mean


def _bettors(T: int, **values: Any) -> list[ov.Trial]:
    """The quantifiers range over the sequences of T signs that have the period 4."""
    sequences = [signs * (T // 4) for signs in sign_sequences(4)]
    A = as_function(ov.KT(), ov.Reals(1))
    values |= {"T": T, "eps": 1, "w": lambda g, t: A(g, t)[0]}
    return [
        ov.Trial(
            values=values, samples={"g": sequences, "k": sequences[::7], "u": [-values["U"], values["U"]]}
        )
    ]


NOTATION = {
    "signs(g)": "forall(Abs(g[t]) == 1, (t, 1, T))",
    "regret(g, u)": "Sum(g[t]*(w(g)[t] - u), (t, 1, T))",
    "forces(r)": "exists(signs(g) and Abs(u) == U and regret(g, u) >= r, g, u)",
}
SETTING = {
    "causal": causal("w"),
    "safe": "forall(implies(signs(g), regret(g, 0) <= eps), g)",
    "length": "U > 0",
}

unconstrained_lower_bound = LowerBound(
    "unconstrained-lower-bound",
    "forces(eps + U*K - eps/Q[T](0))",
    title="A deterministic learner that is safe against 0 pays against a far point",
    define=NOTATION,
    given={**SETTING, **FAR, "range": "T >= 1 and K <= T"},
    integers="T n t",
    trials=lambda: _bettors(4, U=20, K=4, Q=walk_mean(lambda s: abs(s) >= 4)),
    remark=f"Q[T](0) is the probability that a sum of T fair signs is at least K from 0. {DETERMINISTIC}",
    twin=ov.Twin(
        "99% of the price for the rarity of such sequences",
        ov.Witness(
            {"T": 1, "K": 0, "eps": 200, "U": 1}
            | {"w": "Lambda(g, Lambda(t, 0))", "Q": "Lambda(n, Lambda(s, 1))"}
        ),
        claim="forces(eps + U*K - 0.99*eps/Q[T](0))",
    ),
)


@unconstrained_lower_bound.proof
def _(p: ov.Proof, h: Any) -> None:
    """The wealth eps - regret(g, 0) is never negative and has mean eps, so some far sequence has little."""
    reach = "forall(Q[n](s) >= 0 and implies(s + n >= K, Q[n](s) > 0), s)"
    with p.induction(f"forall({reach}, (n, 0, T))", h.far) as possible:
        p.intro()
        p.conclude(h.mean.at("n", "s"), possible.previous.at("s + 1"), possible.previous.at("s - 1"))
    p.have("Q[T](0) > 0", possible.at("T", "0"))
    found = p.obtain("c", p.cite(steering, m="0", N="T", past="Lambda(t, 1)", lam="eps/Q[T](0)"))
    p.define("S", "Sum(c[t], (t, 1, T))")
    far = p.have("Abs(S) >= K and regret(c, 0) >= eps - eps/Q[T](0)", found[2], h.safe.at("c"), h.far.at("S"))
    p.witness("c", "ite(S >= 0, -U, U)")
    p.conclude(far, found[1])


_LOG = {**NOTATION, "L": "log(U*sqrt(T)/(3*eps))"}
_FAR = {"horizon": "T >= 1", "positive": "eps > 0", "far": "L >= 0"}
_TOO_FAR = "Min(T/4, 1.42*sqrt(T*L)) - sqrt(T)"
_ESCAPES = "forall(implies(signs(g) and Abs(u) == U, regret(g, u) < eps + U*K), g, u)"
_STAKE = "eps*b/2*(exp(-b*{0}) - exp(b*{0}))*exp(-c*(t - 1))".format("Sum(g[i], (i, 1, t - 1))")

# With b near sqrt(2 L/T) its regret is near U sqrt(2 T L), so no factor above sqrt(2) can stand for 1/2.
_two_bettors = ov.Lemma(
    "betting-on-both-sides",
    f"{SETTING['causal']} and {SETTING['safe']} and {_ESCAPES}",
    define=_LOG | {"K": _TOO_FAR},
    given={
        **_FAR,
        "signs": "U > 0 and b > 0",
        "stakes": f"forall(w(g)[t] == {_STAKE}, g, t)",
        "growth": "exp(b - c) <= 1 + b and exp(-b - c) <= 1 - b",
        "rich": "eps/2*exp(b*K - c*T) >= U/b",
    },
    integers="T t",
)
_one_bet = ov.Lemma(
    "one-small-bet",
    "exp(a + b*z - c) <= exp(a)*(1 + b*z)",
    given={"coin": "Abs(z) == 1", "growth": _two_bettors.given["growth"]},
)
_outgrows = ov.Lemma(
    "wealth-outgrows-the-comparator",
    "U*s - a*exp(b*s) < U*K",
    given={"signs": "U > 0 and b > 0", "rich": "a*exp(b*K) >= U/b"},
)


@_one_bet.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.case("z == 1") as tails:
        p.conclude(tails.assumed[0].under("Lambda(r, exp(a + b*r - c) - exp(a)*b*r)"), h.growth[0])
    minus = p.have("z == -1", h.coin, tails)
    p.conclude(minus.under("Lambda(r, exp(a + b*r - c) - exp(a)*b*r)"), h.growth[1])


@_outgrows.proof
def _(p: ov.Proof, h: Any) -> None:
    tangent = p.have("U/b*exp(b*s - b*K) >= U/b*(1 + b*s - b*K)", p.have("exp(b*s - b*K) >= 1 + b*s - b*K"))
    p.conclude(tangent, p.have("a*exp(b*s) >= U/b*exp(b*s - b*K)", h.rich), p.have("U/b > 0"))


@_two_bettors.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("S(g, t)", "Sum(g[i], (i, 1, t))")
    p.define("half(s, t)", "eps/2*exp(b*s - c*t)")
    p.define("wealth(g, t)", "half(S(g, t), t) + half(-S(g, t), t)")
    with p.show(SETTING["causal"]) as causal:
        stake = "Lambda(s, eps*b/2*(exp(-b*s) - exp(b*s))*exp(-c*(t - 1)))"
        p.conclude(causal.assumed[-1].summed().under(stake), h.stakes.at("g", "t"), h.stakes.at("k", "t"))
    with p.show("forall(implies(signs(g), regret(g, 0) <= eps - wealth(g, T)), g)") as gains:
        with p.show("forall(g[t]*w(g)[t] <= wealth(g, t - 1) - wealth(g, t), (t, 1, T))") as rounds:
            coin, grown = gains.assumed[0].at("t"), p.have("S(g, t) == S(g, t - 1) + g[t]")
            sides = [
                p.cite(_one_bet, coin, h.growth, a=f"{sign}b*S(g, t - 1) - c*(t - 1)", z=f"{sign}g[t]")
                for sign in ("", "-")
            ]
            stake = h.stakes.at("g", "t").under("Lambda(s, g[t]*s)")
            p.conclude(*sides, stake, grown.under("Lambda(s, half(s, t) + half(-s, t))"))
        start = p.have("S(g, 0) == 0").under("Lambda(s, half(s, 0) + half(-s, 0))")
        p.conclude(rounds.summed(), p.telescope("Lambda(t, wealth(g, t - 1))", "1", "T"), start)
    with p.show(SETTING["safe"]) as safe:
        p.conclude(gains.at("g"), p.have("wealth(g, T) >= 0", h.positive))
    p.have("T*L >= 0 and U*sqrt(T)/(3*eps) > 0", h.far)
    with p.show(_ESCAPES) as small:
        known = [p.cite(_outgrows, h.rich, s=s, a="eps/2*exp(-c*T)") for s in ("S(g, T)", "-S(g, T)")]
        known += (p.have(f"half({s}, T) >= 0", h.positive) for s in ("S(g, T)", "-S(g, T)"))
        largest = p.have("-u*S(g, T) <= U*S(g, T) or -u*S(g, T) <= -U*S(g, T)", small.assumed[0][1])
        p.conclude(gains.at("g"), largest, *known)
    p.conclude(causal, safe, small)


log_factor = LowerBound(
    "unconstrained-log-factor",
    "forces(eps + U*(Min(T/4, sqrt(T*L)/2) - sqrt(T)))",
    title="No deterministic learner avoids the parameter-free bound's logarithm",
    define=_LOG,
    given=SETTING | _FAR,
    integers="T t",
    trials=lambda: _bettors(24, U=700),  # on a short run the bound is negative
    remark=DETERMINISTIC,
    twin=ov.Twin(
        "1.42 sqrt(T L) for sqrt(T L)/2",
        ov.Witness(
            {"T": "10**12", "eps": "exp(-10**6)", "U": 1, "b": 0.0014, "c": "981/10**9"}
            | {"w": f"Lambda(g, Lambda(t, {_STAKE}))"},
            fits=_two_bettors,
        ),
        claim=f"forces(eps + U*({_TOO_FAR}))",
    ),
)

_cheap = ov.Lemma(
    "rarity-is-cheap",
    "eps/q <= U*r",
    given={
        "signs": "eps > 0 and U > 0 and r > 0",
        "small": "a <= log(U*r/(3*eps))",
        "likely": "q >= exp(-a)/3",
    },
)


@_cheap.proof
def _(p: ov.Proof, h: Any) -> None:
    p.conclude(
        p.have("exp(a) <= U*r/(3*eps)", h.small),
        p.have("q*exp(a) >= 1/3", h.likely),
        p.have("q > 0", h.likely),
    )


_root_bound = ov.Lemma(
    "below-the-root",
    "4*K**2/T <= L",
    given={"signs": "T > 0 and L >= 0 and K >= 0", "below": "K <= sqrt(T*L)/2"},
)


@log_factor.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("K", "Min(T/4, sqrt(T*L)/2)")
    p.have("sqrt(T) > 0")
    bounds = p.have("0 <= K and K <= T/4 and K <= sqrt(T*L)/2", p.have("T*L >= 0", h.far))
    p.obtain("Q", p.cite(expectation_exists, f="Lambda(s, ite(Abs(s) >= K, 1, 0))"))
    known = p.cite(far_sums_are_likely, bounds), p.cite(_root_bound, bounds, h.far)
    price = p.cite(_cheap, *known, q="Q[T](0)", r="sqrt(T)", a="4*K**2/T")
    found = p.obtain("c v", p.cite(unconstrained_lower_bound, bounds))
    p.witness("c", "v")
    p.conclude(found[2], price)
