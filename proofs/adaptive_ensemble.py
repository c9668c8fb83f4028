"""Low regret on every interval."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.convexity import projection_closer, squares_in_order
from ocoverify.lemmas.elementary import log_product, log_rises, times_positive
from ocoverify.lemmas.norms import cauchy_schwarz

from .coin_betting import kt_wealth
from .dyadic_intervals import dyadic_cover
from .lemmas.dyadic import (
    CLOCK,
    alive,
    calendar,
    doubling,
    highest_level,
    quotient,
    some_level,
    while_alive,
)
from .lemmas.sleeping import BETTORS, fair_coins, none_rich


def _inner_state(r: Reading) -> dict[str, Any]:
    """The experts and bettors of the reference learner, on this run's gradients."""
    G = r.get("G", 1.0)
    states = ov.play(ov.AdaptiveEnsemble(G), r.g, r.V, x1=r.x[0], keep_states=True).states
    rounds = []
    for t, (state, g) in enumerate(zip(states, r.g, strict=False), 1):
        sizes = 2 ** np.arange(len(state.bets))
        advantage = (state.x - state.experts) @ g / (G * r.D)
        rounds.append(
            {
                "age": (t % sizes).tolist(),
                "y": state.experts,
                "z": r.V.project(state.experts - np.outer(r.D / (G * np.sqrt(sizes)), g)),
                "W": state.wealth,
                "S": state.coin_sums,
                "bet": state.bets,
                "q": state.weights,
                "coin": np.where(state.bets > 0, advantage, np.maximum(advantage, 0)),
            }
        )
    by_level = {name: [dict(enumerate(each[name])) for each in rounds] for name in rounds[0]}
    return by_level | {"top": [len(each["age"]) - 1 for each in rounds], "G": G} | _interval(r)


def _interval(r: Reading) -> dict[str, Any]:
    """The worst interval and its best comparator, unless the caller names either."""
    if not vars(r).keys() & {"u", "first", "last"}:
        _, first, last = r.run.worst_window()
    else:
        first, last = r.get("first", 1), r.get("last", r.T)
        r.run.window_regret(first, last)  # refuses rounds that the run does not have
    u = r.u if "u" in vars(r) else r.V.argmin(sum(r.l[first - 1 : last]))
    return {"first": first, "last": last, "u": u}


def _runs() -> list[ov.Run]:
    """The first is what `attack` found. Experts restart at x_1, where the gradient 1 hurts most."""
    return [
        ov.play(
            ov.AdaptiveEnsemble(), [-1 if t in (6, 10, 13) else 1 for t in range(1, 18)], ov.Box(1), x1=[1]
        ),
        ov.play(ov.AdaptiveEnsemble(G=3), 3 * ov.sample_gradients(16, 2), ov.Box(2)),
    ]


_SETTING = {
    "scales": "G > 0 and D > 0",
    "convex": "convex_set(V)",
    "diameter": "diameter(V, D)",
    "comparator": "u in V",
}
_PRICE = {"price": "sqrt(3*log(T) + 2.39)"}
_REGRET = "Sum(l[t](x[t]) - l[t](u), (t, first, last))"
_WEIGHT = "ite(staked[t] > 0, Max(bet[t, j], 0)/staked[t], 1/(top[t] + 1))"
_COIN = "ite(bet[t, j] > 0, advantage[t, j], Max(advantage[t, j], 0))"


def _nine_rounds() -> ov.Witness:
    """Return the worst nine rounds on [-1, 1], from 1. Only rounds 6 and 7 see a bet, and no wealth moves."""
    a, b, s = "1 - sqrt(2)", "1 - sqrt(2)/2", "(2 - sqrt(2))/6"
    y: list[Any] = [[1], [1, 1], [1, a], [1, 1, 1], [1, a, 0], [1, 1, -1], [1, 1, 0], [1] * 4, [1, a, 0, b]]
    z: list[Any] = [[-1], [-1, a], [-1, -1], [-1, a, 0], [-1, -1, -1], [1, 1, 0], [-1, a, -1], [-1, a, 0, b]]
    z.append([-1, -1, -1, a])
    by_level = {"age": "t % 2**j", "W": "1", "bet": "S[t, j]/(age[t, j] + 1)", "q": _WEIGHT, "coin": _COIN}
    by_level["S"] = f"ite(t == 7 and j == 1, 1, ite(6 <= t <= 7 and j == 2, {s}, 0))"
    return ov.Witness(
        {"T": 9, "first": 1, "last": 9, "G": 1, "D": 2, "u": [-1], "V": "Lambda(v, norm(v)**2 <= 1)"}
        | {"g": [[-1 if t == 6 else 1] for t in range(1, 10)], "l": "Lambda(t, Lambda(v, inner(g[t], v)))"}
        | {name: [{j: [c] for j, c in enumerate(row)} for row in rows] for name, rows in (("y", y), ("z", z))}
        | {name: f"Lambda(t, Lambda(j, {value}))" for name, value in by_level.items()}
        | {"top": [len(row) - 1 for row in y], "x": "Lambda(t, Sum(q[t, j]*y[t, j], (j, 0, top[t])))"},
        words={"S W age bet coin q top x y z": "The learner starts at 1, and the hypotheses fix its state"},
    )


# In round t, the live interval of length 2^j has the iterate y[t, j], which its step takes to z[t, j].
adaptive_regret = ov.Entry(
    "adaptive-regret",
    f"{_REGRET} <= (2 + sqrt(2))*G*D*sqrt(last - first + 1)*(1 + price)",
    title="Gradient descent on each dyadic interval, mixed by sleeping KT bettors, on any interval of rounds",
    define=_PRICE
    | {
        "advantage[t, j]": "inner(g[t], x[t] - y[t, j])/(G*D)",
        "staked[t]": "Sum(Max(bet[t, i], 0), (i, 0, top[t]))",
    },
    given={
        **_SETTING,
        **CLOCK,
        "interval": "1 <= first <= last <= T",
        "start": "x[1] in V",
        "subgradient": "forall(subgradient(g[t], l[t], x[t], V), (t, 1, T))",
        "lipschitz": "forall(norm(g[t]) <= G, (t, 1, T))",
        "step": "forall(x[t] == Sum(q[t, j]*y[t, j], (j, 0, top[t])), (t, 1, T))",
        "weights": while_alive(f"q[t, j] == {_WEIGHT}"),
        "experts": while_alive("y[t, j] == ite(age[t, j] == 0, x[1], z[t-1, j])"),
        "descent": while_alive("projection(z[t, j], y[t, j] - D/(G*sqrt(2**j))*g[t], V)"),
        "coins": while_alive(f"coin[t, j] == {_COIN}"),
        **BETTORS,
    },
    vectors="g u x y z",
    integers="T first last j t top",
    trials=_runs,
    reads=_inner_state,
    anytime=False,
    remark="2**j rounds make an interval of level j, and levels 0 .. top[t] are alive in round t."
    " `confirm` takes the run's worst interval, or the one given by first= and last=.",
    twin=ov.Twin(
        "0.166 times the bound",
        _nine_rounds(),
        claim=f"{_REGRET} <= 0.166*(2 + sqrt(2))*G*D*sqrt(last - first + 1)*(1 + price)",
    ),
)

_price_positive = ov.Lemma(
    "price-positive", "3*log(T) + 2.39 >= 0 and price >= 0", define=_PRICE, given={"some": "T >= 1"}
)
_price_positive.proof(lambda p, h: p.cite(log_rises, a="1", b="T"))
_poor_bettor = ov.Lemma(
    "little-wealth-few-coins",
    "s <= sqrt(n)*price",
    define=_PRICE,
    given={"length": "1 <= n <= T", "poor": "exp(s**2/(2*n))/sqrt(exp(1)*n) <= 2*T"},
)
_below_roots = ov.Lemma(
    "below-two-roots", "s <= sqrt(n)*sqrt(c)", given={"signs": "n > 0 and c >= 0", "square": "s**2/n <= c"}
)


@_poor_bettor.proof
def _(p: ov.Proof, h: Any) -> None:
    logarithm = p.axiom("log-inverts-exp")[0]
    cleared = p.have("exp(s**2/(2*n)) <= 2*T*sqrt(exp(1)*n)", h.poor)
    squared = p.cite(squares_in_order, cleared, a="exp(s**2/(2*n))", b="2*T*sqrt(exp(1)*n)")
    cube = p.have("exp(s**2/n - 1) <= 4*T**3", p.have("exp(s**2/n) <= 4*T**2*exp(1)*n", squared), h.length)
    logs = (
        p.cite(log_rises, cube, a="exp(s**2/n - 1)", b="4*T**3"),
        logarithm.at("s**2/n - 1"),
        *(p.cite(log_product, a=a, b="T") for a in ("4", "4*T", "4*T**2")),
        p.have("log(4) <= 1.39", h.length),
    )
    size = p.have("s**2/n <= 3*log(T) + 2.39", *logs)
    p.cite(_price_positive)
    p.conclude(p.cite(_below_roots, size, c="3*log(T) + 2.39"))


# One interval: the rounds a + 1 .. a + n.
_LIFE = "(t, a + 1, a + n)"
_one_bettor = ov.Lemma(
    "one-sleeping-bettor",
    f"Sum(coin[t], {_LIFE}) <= sqrt(n)*price",
    define=_PRICE,
    given={
        "length": "1 <= n <= T",
        "coins": f"forall(-1 <= coin[t] <= 1, {_LIFE})",
        "wealth": f"forall(W[t] == ite(t == a + 1, 1, W[t-1] + bet[t-1]*coin[t-1]), {_LIFE})",
        "sums": f"forall(S[t] == ite(t == a + 1, 0, S[t-1] + coin[t-1]), {_LIFE})",
        "bets": f"forall(bet[t] == W[t]*S[t]/(t - a), {_LIFE})",
        "poor": "W[a + n] + bet[a + n]*coin[a + n] <= 2*T",
    },
    integers="T a n",
)


@_one_bettor.proof
def _(p: ov.Proof, h: Any) -> None:
    p.cite(_price_positive)
    p.define("C[k]", "ite(k == 0, 1, W[a + k] + bet[a + k]*coin[a + k])")
    p.define("total[k]", "Sum(coin[a + i], (i, 1, k))")
    with p.induction("forall(S[a + k] == total[k-1], (k, 1, n))", h.sums.at("a + 1")) as sums:
        p.conclude(sums.previous, h.sums.at("a + k + 1"))
    with p.show("forall(C[k] == (1 + total[k-1]/k*coin[a + k])*C[k-1], (k, 1, n))"):
        p.conclude(h.wealth.at("a + k"), h.bets.at("a + k"), sums.at("k"))
    with p.show("forall(-1 <= coin[a + k] <= 1, (k, 1, n))"):
        h.coins.at("a + k")
    rich = p.cite(kt_wealth, T="n", C="C", x="Lambda(k, coin[a + k])", alpha="Lambda(k, total[k-1]/k)")
    last = p.have("C[n] <= 2*T", h.poor)
    p.conclude(p.cite(_poor_bettor, rich, last, s="total[n]"), p.use(ov.laws.shift, "total[n]", "a"))


_one_step = ov.Lemma(
    "one-tuned-step",
    "inner(g, y - u) <= G*r/(2*D)*(norm(y - u)**2 - norm(z - u)**2) + G*D/(2*r)",
    given={
        "scales": "G > 0 and D > 0 and r > 0",
        "short": "norm(g)**2 <= G**2",
        "closer": "norm(z - u)**2 <= norm(y - D/(G*r)*g - u)**2",
    },
    vectors="g u y z",
)


_one_expert = ov.Lemma(
    "one-restarted-expert",
    f"Sum(inner(g[t], y[t] - u), {_LIFE}) <= G*D*sqrt(n)",
    given={
        **_SETTING,
        "length": "n >= 1 and r == sqrt(n)",
        "tuned": "eta == D/(G*r)",
        "start": "y[a + 1] in V",
        "lipschitz": f"forall(norm(g[t]) <= G, {_LIFE})",
        "experts": "forall(y[t] == z[t-1], (t, a + 2, a + n))",
        "descent": f"forall(projection(z[t], y[t] - eta*g[t], V), {_LIFE})",
    },
    vectors="g u y z",
    integers="a n",
)


@_one_expert.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("r > 0", h.length)
    p.define("far(v)", "G*r/(2*D)*norm(v - u)**2")
    with p.show(f"forall(inner(g[t], y[t] - u) <= far(y[t]) - far(z[t]) + G*D/(2*r), {_LIFE})") as rounds:
        h.descent.at("t")
        closer = p.cite(projection_closer, y="z[t]", z="y[t] - eta*g[t]")
        p.have("norm(z[t] - u)**2 <= norm(y[t] - D/(G*r)*g[t] - u)**2", closer, h.tuned)
        p.cite(squares_in_order, h.lipschitz.at("t"), a="norm(g[t])", b="G")
        p.conclude(p.cite(_one_step, g="g[t]", y="y[t]", z="z[t]"))
    so_far = "Sum(inner(g[t], y[t] - u), (t, a + 1, a + k)) <= far(y[a + 1]) - far(z[a + k]) + k*G*D/(2*r)"
    with p.induction(f"forall({so_far}, (k, 1, n))", rounds.at("a + 1")) as total:
        p.conclude(
            total.previous, rounds.at("a + k + 1"), h.experts.at("a + k + 1").under("Lambda(v, far(v))")
        )
    near = p.cite(squares_in_order, h.diameter.at("y[a + 1]", "u"), a="norm(y[a + 1] - u)", b="D")
    p.conclude(total.at("n"), near, p.square("z[a + n] - u"), h.length)


_within_one = ov.Lemma(
    "scaled-product",
    "inner(g, x)/(G*D) <= 1",
    given={"scales": "G > 0 and D > 0", "short": "norm(g) <= G and norm(x) <= D"},
    vectors="g x",
)
_within_one.proof(lambda p, h: p.conclude(p.have("inner(g, x) <= G*D", p.cite(cauchy_schwarz), h.short)))


def _bettors_stay_poor(p: ov.Proof, h: Any, top: Any) -> tuple[Any, Any]:
    """That every coin is in [-1, 1], and every wealth at most 2T."""
    dates = p.obtain("count", p.cite(calendar))
    with p.show(while_alive("y[t, j] in V")) as inside:
        with p.case("age[t, j] == 0") as otherwise:
            p.conclude(h.start.replacing(p.have("x[1] == y[t, j]", h.experts.at("t", "j"))))
        dates[2].at("t", "j")
        p.conclude(
            h.descent.at("t - 1", "j")[0], p.have("z[t-1, j] == y[t, j]", h.experts.at("t", "j"), otherwise)
        )
    p.define("v[t, j]", "inner(g[t], y[t, j])/(G*D)")
    bounded, fair = "-1 <= coin[t, j] <= 1", "Sum(bet[t, j]*coin[t, j], (j, 0, top[t])) <= 0"
    with p.show(f"forall(forall({bounded}, (j, 0, top[t])) and {fair}, (t, 1, T))") as rounds:
        p.have("top[t] >= 0", p.cite(some_level), top.at("t"))
        for fact in (h.lipschitz, h.weights, h.coins):
            fact.at("t")
        with p.show("forall(forall(v[t, i] - v[t, j] <= 1, (j, 0, top[t])), (i, 0, top[t]))"):
            inside.at("t", "i")
            inside.at("t", "j")
            h.diameter.at("y[t, i]", "y[t, j]")
            p.conclude(p.cite(_within_one, g="g[t]", x="y[t, i] - y[t, j]"))
        mixed = h.step.at("t").under("Lambda(w, inner(g[t], w)/(G*D))")
        spread = p.use(ov.laws.inner_with, "Sum(q[t, j]*y[t, j], (j, 0, top[t]))", "g[t]/(G*D)")
        p.have("inner(g[t], x[t])/(G*D) == Sum(q[t, j]*v[t, j], (j, 0, top[t]))", mixed, spread)
        names = {name: f"{name}[t]" for name in ("bet", "coin", "q")}
        p.cite(fair_coins, K="top[t]", m="inner(g[t], x[t])/(G*D)", v="Lambda(j, v[t, j])", **names)
    with p.show(while_alive(bounded)) as coins:
        rounds.at("t", "j")
    with p.show(f"forall({fair}, (t, 1, T))"):
        rounds.at("t")
    return coins, p.cite(none_rich)


def _one_piece(p: ov.Proof, h: Any, shape: Any, top: Any, coins: Any, poor: Any) -> None:
    """The regret on the dyadic interval a + 1 .. a + n, the i-th of level j."""
    size, begins = shape[-2], shape[-1]
    p.cite(doubling)
    with p.show(f"forall(j <= top[t] and age[t, j] == t - a - 1, {_LIFE})") as dates, p.unsaid():
        p.have("2**j <= t", p.have("2**j <= i*2**j"), begins)
        p.have("j <= top[t]", p.cite(alive)[1], top.at("t"))
        p.conclude(h.age.at("t", "j"), p.cite(quotient, begins, size, s="2**j", k="i"), begins)

    def throughout(statement: str, fact: Any, rounds: str = _LIFE) -> Any:
        with p.unsaid(), p.show(f"forall({statement}, {rounds})") as each:
            age = dates.at("t")[1]
            p.conclude(fact.at("t", "j"), age)
        return each

    throughout("-1 <= coin[t, j] <= 1", coins)
    throughout("W[t, j] == ite(t == a + 1, 1, W[t-1, j] + bet[t-1, j]*coin[t-1, j])", h.wealth)
    throughout("S[t, j] == ite(t == a + 1, 0, S[t-1, j] + coin[t-1, j])", h.sums)
    throughout("bet[t, j] == W[t, j]*S[t, j]/(t - a)", h.bets)
    dates.at("a + n")
    poor.at("a + n", "j")
    bettor = p.cite(_one_bettor, **{name: f"Lambda(t, {name}[t, j])" for name in ("W", "S", "bet", "coin")})

    throughout("y[t, j] == z[t-1, j]", h.experts, "(t, a + 2, a + n)")
    throughout("projection(z[t, j], y[t, j] - D/(G*sqrt(2**j))*g[t], V)", h.descent)
    p.have(f"forall(norm(g[t]) <= G, {_LIFE})", h.lipschitz)
    age = dates.at("a + 1")[1]
    p.have("y[a + 1, j] in V", p.have("x[1] == y[a + 1, j]", h.experts.at("a + 1", "j"), age))
    p.have("sqrt(2**j) == sqrt(n)", size.under("Lambda(s, sqrt(s))"))
    expert = p.cite(
        _one_expert, y="Lambda(t, y[t, j])", z="Lambda(t, z[t, j])", r="sqrt(2**j)", eta="D/(G*sqrt(2**j))"
    )

    with p.show(
        f"forall(l[t](x[t]) - l[t](u) <= G*D*coin[t, j] + inner(g[t], y[t, j] - u), {_LIFE})"
    ) as rounds:
        dates.at("t")
        above = p.have("advantage[t, j] <= coin[t, j]", h.coins.at("t", "j"))
        p.conclude(
            p.cite(times_positive, above, a="advantage[t, j]", b="coin[t, j]", c="G*D"),
            h.subgradient.at("t", "u"),
        )
    scaled = p.cite(times_positive, bettor, a=f"Sum(coin[t, j], {_LIFE})", b="sqrt(n)*price", c="G*D")
    p.conclude(rounds.summed(), scaled, expert)


@adaptive_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.cite(_price_positive)
    top = p.cite(highest_level)
    coins, poor = _bettors_stay_poor(p, h, top)
    p.define("regret(a, b)", "Sum(l[t](x[t]) - l[t](u), (t, a, b))")
    p.define("rate", "G*D*(1 + price)")
    dyadic = "a >= 0 and n >= 1 and a + n <= T and i >= 1 and j >= 0 and 2**j == n and a + 1 == i*2**j"
    bound = "regret(a + 1, a + n) <= rate*sqrt(n)"
    with p.show(f"forall(implies({dyadic}, {bound}), a: integer, n: integer, i: integer, j)") as piece:
        _one_piece(p, h, piece.assumed[0], top, coins, poor)

    cover = p.obtain("K cut", p.cite(dyadic_cover))
    with p.show("forall(cut[k] < cut[k+1], (k, 1, K))") as rising:
        cover[3].at("k")
    with p.unsaid():
        after = p.induct("forall(cut[k] >= first, (k, 1, K + 1))", rising, cover[1])
        with p.induction("forall(cut[K + 1 - k] <= last + 1, (k, 0, K))", cover[2]) as before:
            p.conclude(before.previous, rising.at("K - k"))
    p.define("roots[m]", "Sum(sqrt(cut[k+1] - cut[k]), (k, 1, m))")
    none = (
        p.use(ov.laws.empty, "regret(first, cut[1] - 1)", using=[cover[1]]),
        p.use(ov.laws.empty, "roots[0]"),
    )
    with p.induction("forall(regret(first, cut[m+1] - 1) <= rate*roots[m], (m, 0, K))", *none) as so_far:
        shape = p.obtain("j i", cover[3].at("m + 1"))
        known = [shape, after.at("m + 1"), before.at("K - m - 1"), rising.at("m + 1")]
        this = piece.at("cut[m+1] - 1", "cut[m+2] - cut[m+1]", "i", "j", using=known)
        parts = p.use(ov.laws.split, "regret(first, cut[m+2] - 1)", "cut[m+1] - 1", using=known[1:])
        p.conclude(so_far.previous, this, parts)
    total = p.cite(times_positive, cover[4], a="roots[K]", b="(2 + sqrt(2))*sqrt(last - first + 1)", c="rate")
    p.conclude(so_far.at("K"), total, cover[2].under("Lambda(t: integer, regret(first, t - 1))"))
