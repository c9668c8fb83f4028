"""Ville's inequality, for any probability space, and that of Hoeffding and Azuma."""

from typing import Any

from ..prover.tactics.lemma import Lemma
from ..prover.tactics.proof import Proof
from .probability import IID, Averaging, chance

survival = Lemma(
    "survival",
    "0 <= alive[T] <= 1 and implies(exists(m[n] >= 1, (n, 1, T)), alive[T] == 0)",
    define={"alive[n]": "Product(ite(m[s] < 1, 1, 0), (s, 1, n))"},
    given={"horizon": "T >= 0"},
    integers="T",
)


@survival.proof
def _(p: Proof, h: Any) -> None:
    between = p.induct("forall(0 <= alive[j] <= 1, (j, 0, T))", h.horizon).at("T")
    with p.show("implies(exists(m[n] >= 1, (n, 1, T)), alive[T] == 0)") as ends:
        hit = p.obtain("n", ends.assumed[0])
        first = (
            p.have("alive[n] == alive[n-1]*ite(m[n] < 1, 1, 0)", hit),
            p.have("ite(m[n] < 1, 1, 0) == 0", hit),
        )
        p.conclude(p.induct("forall(alive[j] == 0, (j, n, T))", *first).at("T"))
    p.conclude(between, ends)


_capped = Lemma(
    "capped",
    "0 <= 1 - a + a*Min(1, m) <= 1 and 1 - a + a*Min(1, m) <= 1 - a + a*m",
    given={"between": "0 <= a <= 1", "sign": "m >= 0"},
)
_stopping = Lemma(
    "stopping",
    "1 - b + b*Min(1, m) == 1 - a + a*Min(1, m)",
    given={"next": "b == a*ite(m < 1, 1, 0)"},
)
_below_cap = Lemma(
    "below-cap",
    "y <= 1 - a + a*Min(1, m)",
    given={"sign": "a >= 0", "bounds": "y <= 1 and y <= 1 - a + a*k and k <= m"},
)

# X[t](w) is a supermartingale, and following(t, w, z) is what it becomes if draw t turns out to be z.
ville = Lemma(
    "ville",
    f"{chance('w in A')} <= delta",
    given={
        **IID,
        "level": "delta > 0",
        "start": "forall(X[0](w) <= 1, w)",
        "nonnegative": "forall(X[t](w) >= 0, (t, 0, T), w)",
        "adapted": "forall(determined(X[t], t), (t, 0, T))",
        "causal": "forall(determined(following[t], t - 1), (t, 1, T))",
        "step": "forall(X[t](w) == following[t](w, w[t]), (t, 1, T), w)",
        "fair": "forall(following[t](w) in M and P(following[t](w)) <= X[t-1](w)"
        " and forall(following[t](w, z) >= 0, z), (t, 1, T), w)",
        "event": "forall(implies(w in A, exists(delta*X[n](w) >= 1, (n, 1, T))), w)",
    },
    integers="T",
    outcome="w",
)


@ville.proof
def _(p: Proof, h: Any) -> None:
    """Freeze delta X at 1 once it gets there. The mean of what is left never grows."""
    space, draw = Averaging(p, h.space), Averaging(p, h.law, "P", "M", "z")
    p.define("alive[n](w)", "Product(ite(delta*X[s](w) < 1, 1, 0), (s, 1, n))")
    p.define("frozen[n](w, m)", "1 - alive[n](w) + alive[n](w)*Min(1, delta*m)")
    p.define("Y[n](w)", "frozen[n](w, X[n](w))")
    with p.show("forall(0 <= alive[n](w) <= 1, (n, 0, T), w)") as alive:
        p.conclude(p.cite(survival, m="Lambda(s, delta*X[s](w))", T="n"))
    capped = "0 <= frozen[n](w, m) <= 1 and frozen[n](w, m) <= 1 - alive[n](w) + alive[n](w)*delta*m"
    with p.show(f"forall(implies(m >= 0, {capped}), (n, 0, T), w, m)") as cap:
        p.conclude(p.cite(_capped, alive.at("n", "w"), a="alive[n](w)", m="delta*m"))
    with p.show("forall(Y[n] in L, (n, 0, T))") as integrable:
        with p.show("forall(0 <= Y[n](w) <= 1, w)") as bounded:
            h.nonnegative.at("n", "w")
            p.conclude(cap.at("n", "w", "X[n](w)"))
        space.dominated("Y[n](w)", {}, "1", bounded)
    integrable.at("0")
    with p.show("forall(Y[0](w) <= delta, w)") as first:
        p.conclude(p.have("Min(1, delta*X[0](w)) <= delta", h.start.at("w")), p.have("alive[0](w) == 1"))
    with p.induction(
        "forall(E(Y[n]) <= delta, (n, 0, T))", space.at_most("Y[0](w)", {}, "delta", first)
    ) as small:
        p.define("after(w, z)", "frozen[n](w, following[n+1](w, z))")
        with p.show("forall(Y[n+1](w) == after(w, w[n+1]), w)") as same:
            stop = p.cite(_stopping, a="alive[n](w)", b="alive[n+1](w)", m="delta*X[n+1](w)")
            p.conclude(stop, h.step.at("n + 1", "w").under("Lambda(m, frozen[n](w, m))"))
        integrable.at("n"), integrable.at("n + 1")
        now = space.equal("after(w, w[n+1])", {"Y[n+1](w)": "1"}, "0", same)
        tower = space.tower(h.iid.at("n + 1"), "after(w, z)", "n + 1", h.adapted, h.causal)
        with p.show("forall(P(after(w)) <= Y[n](w), w)") as falls:
            fair = h.fair.at("n + 1", "w")
            tower[0].at("w")
            line = "1 - alive[n](w) + alive[n](w)*delta*following[n+1](w, z)"
            with p.show(f"forall(after(w, z) <= 1 and after(w, z) <= {line}, z)") as bounds:
                fair[2].at("z")
                p.conclude(cap.at("n", "w", "following[n+1](w, z)"))
            means = (
                draw.at_most("after(w, z)", {}, "1", bounds),
                draw.at_most(
                    "after(w, z)", {"following[n+1](w, z)": "alive[n](w)*delta"}, "1 - alive[n](w)", bounds
                ),
            )
            values = {"a": "alive[n](w)", "k": "delta*P(following[n+1](w))", "m": "delta*X[n](w)"}
            p.conclude(p.cite(_below_cap, *means, fair[1], alive.at("n", "w"), y="P(after(w))", **values))
        p.conclude(small.previous, now, tower[2], space.at_most("P(after(w))", {"Y[n](w)": "1"}, "0", falls))
    with p.show("forall(0 <= ite(w in A, 1, 0) <= Y[T](w), w)") as covered:
        h.nonnegative.at("T", "w")
        with p.show("implies(w in A, Y[T](w) == 1)") as hit:
            h.event.at("w")
            p.conclude(p.cite(survival, m="Lambda(s, delta*X[s](w))")[2].at())
        p.conclude(hit, cap.at("T", "w", "X[T](w)")[0])
    integrable.at("T")
    space.dominated("ite(w in A, 1, 0)", {"Y[T](w)": "1"}, "0", covered)
    p.conclude(small.at("T"), space.at_most("ite(w in A, 1, 0)", {"Y[T](w)": "1"}, "0", covered))


azuma = Lemma(
    "hoeffding-azuma",
    "Pr(Sum(m[t] - X[t], (t, 1, T))/T > C*sqrt(log(1/delta)/(2*T))) <= delta",
    given={
        "signs": "T >= 1 and C > 0 and 0 < delta <= 1",
        "seen": "forall(known(X[t], t) and known(m[t], t - 1), (t, 1, T))",
        "mean": "forall(E[t-1](X[t]) == m[t], (t, 1, T))",
        "range": "forall(a <= X[t] <= a + C, (t, 1, T))",
    },
    integers="T",
    random="X m",
)


@azuma.proof
def _(p: Proof, h: Any) -> None:
    p.have("log(1/delta) >= 0", h.signs)
    p.conclude(h.seen, h.mean, h.range)
