"""Statistical risk."""

from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.enumerating import Resampling
from ocoverify.catalogue.filtered import FilteredEntry
from ocoverify.catalogue.trials import Reading
from ocoverify.catalogue.witnesses import TossWitness
from ocoverify.lemmas.jensen import mean_jensen
from ocoverify.lemmas.martingales import azuma
from ocoverify.lemmas.norms import gradients_bounded

from .gradient_descent import ogd_regret
from .stochastic_descent import first_step_size, stays_online


def _fresh_example(r: Reading) -> ov.Trial:
    """The run's own iterates, against an example drawn from its losses."""
    law: dict[float, float] = dict.fromkeys(range(r.T), 1 / r.T)
    values = {"T": r.T, "V": r.V, "x": r.x, "f": lambda y, z: r.l[int(z) % r.T].value(y), "Z": lambda w: w(1)}
    return ov.Draws([law]).trial(values, {"vector": r.points()})


def _examples(r: Reading) -> ov.Trial:
    """The constants are the smallest that fit the points tried."""
    sample = Resampling(r)
    points = [*sample.points, *np.unique(np.vstack(list(sample.iterates.values())), axis=0)]
    table = [loss.value(y) for loss in sample.losses for y in points]
    G = r.get("G", max(np.linalg.norm(loss.subgradient(y)) for loss in sample.losses for y in points))
    D = r.D if np.isfinite(r.D) else max(np.linalg.norm(y - z) for y, z in combinations(points, 2))
    C = r.get("C", np.ptp(table) or 1.0)
    return sample.trial(
        **{"a": min(table), "C": C, "G": G, "D": D, "B": min(C, G * D), "delta": 0.9},
        f=lambda y, z: sample.loss(z).value(y),
        risk=lambda y: sum(loss.value(y) for loss in sample.losses) / len(sample.losses),
        g=lambda t, w: sample.loss(w(t)).subgradient(sample.x(t, w)),
        V=r.V,
        u=r.u,
        x1=r.x[0],
    )


def _tuned_examples(r: Reading) -> ov.Trial:
    """G is that for which the run's step size is the tuned one."""
    trial = _examples(r)
    tuned = trial.values["D"] / (first_step_size(r) * trial.values["T"] ** 0.5)
    return ov.Trial.of(trial, {"G": r.get("G", tuned)})


def _runs() -> list[ov.Trial]:
    """In the second, the one example misleads so often that the bound fails nearly as often as it may."""
    losses = [ov.AbsoluteLoss([0.6, 0.8], 1), ov.HingeLoss([0.6, 0.8], -1), ov.SquareLoss([0.2, -0.9], 0)]
    slopes = [[1, 0], [1, 0], [-1, 0]]
    return [
        ov.Trial(ov.play(ov.OGD(0.8), losses, ov.Ball(2)), {"support": 2}),
        ov.Trial(ov.play(ov.OGD(2), slopes, ov.Ball(2), [1, 0]), {"rounds": 1, "delta": 0.5}),
    ]


# f(y, z) is the loss of the predictor y on the example z.
_CONVEX = {"set": "convex_set(V)", "convex": "forall(convex(Lambda(y, f(y, z)), V), z: real)"}
_ON_A_SEGMENT = {"T": 1, "V": "Lambda(y, norm(y) <= 1)"}
_ON_A_SEGMENT |= {"f": "Lambda(y, Lambda(z, ite(z > 0, 1, -1)*coord(y, 1)))"}

risk_jensen = FilteredEntry(
    "risk-jensen",
    "risk(mean) <= E(Sum(f(x[t], Z), (t, 1, T))/T) == Sum(risk(x[t]), (t, 1, T))/T",
    title="The risk of the mean iterate is at most the mean risk",
    define={"risk(y)": "E(f(y, Z))", "mean": "Sum(x[t], (t, 1, T))/T"},
    given={"horizon": "T >= 1", **_CONVEX, "inside": "forall(x[t] in V, (t, 1, T))"},
    vectors="x y",
    integers="T",
    random="Z",
    trials=lambda: _runs()[:1],
    enumerates=_fresh_example,
    remark="Z is a fresh example, coded by a real number. The iterates are held fixed.",
    twin=ov.Twin(
        "a strict inequality",
        TossWitness(_ON_A_SEGMENT | {"T": 2, "x": [[1], [0]], "Z": [1]}, tosses=0),
        claim="risk(mean) < Sum(risk(x[t]), (t, 1, T))/T",
    ),
)


@risk_jensen.proof
def _(p: ov.Proof, h: Any) -> None:
    h.convex.at("Z")
    p.conclude(p.cite(mean_jensen, f="Lambda(y, f(y, Z))")[1])


_NOTATION = {
    "mean": "Sum(x[t], (t, 1, T))/T",
    "gap[t]": "risk(x[t]) - f(x[t], Z[t])",
    "excess": "risk(mean) - risk(u)",
    "regret": "Sum(f(x[t], Z[t]) - f(u, Z[t]), (t, 1, T))",
}
_EXAMPLES = {
    "horizon": "T >= 1",
    "seen": "forall(known(Z[t], t), (t, 1, T))",
    "risk": "forall(E[t-1](f(y, Z[t])) == risk(y), (t, 1, T), y in V)",
}
_LEARNING = {
    **_EXAMPLES,
    "inside": "forall(x[t] in V, (t, 1, T))",
    "online": "forall(known(x[t], t - 1), (t, 1, T))",
}
_RANGE = "forall({0} <= f(y, z) <= {0} + {1}, y in V, z)".format
_LEVEL = {"level": "0 < delta <= 1"}
_REMARK = (
    "Z[t] is the example of round t, coded by a real number. Independent examples of one law meet the"
    " hypothesis 'risk'."
)
# The slope is 1 on heads and -1 on tails, and the learner stands at the worse end.
_MISLED = _ON_A_SEGMENT | {"Z": [[1], [-1]], "risk": "Lambda(y, coord(y, 1)/2)"}
_MISLED |= {"x": [[[1]], [[1]]], "u": [-1], "a": -1, "G": 1, "D": 2, "delta": 0.249}
_MOSTLY = Fraction(3, 4)

risk_jensen_as_printed = ov.Erratum(
    "risk-jensen-as-printed",
    "risk(mean) <= E(Sum(f(x[t], Z[t]), (t, 1, T))/T)",
    title="Jensen's inequality with the training examples",
    printed="The expectation on the right has the training examples (X_t, Y_t) in place of a fresh one."
    " That makes it a number, which the random risk on the left exceeds with positive probability.",
    define=_NOTATION,
    given=_LEARNING | _CONVEX,
    integers="T",
    random="Z x",
    witness=TossWitness(
        {"T": 2, "V": "Lambda(y, 0 <= y <= 1)", "risk": "Lambda(y, 1/4 + y/2)"}
        | {"f": "Lambda(y, Lambda(z, y + z*(1 - 2*y)))"}  # on V, the distance to the label z
        | {"Z": [[1, 1], [1, 0], [0, 1], [0, 0]], "x": [[0, 1], [0, 1], [0, 0], [0, 0]]},
        tosses=2,
        heads=1 - _MOSTLY,
    ),
    corrected="risk-jensen",
)

_fresh = ov.Lemma(
    "loss-has-the-risk-as-its-mean",
    "forall(E[t-1](f(x[t], Z[t])) == risk(x[t]), (t, 1, T))",
    given=_LEARNING,
    vectors="x y",
    integers="T",
    random="Z x",
    script=lambda p, h: p.conclude(h.risk, h.online),
)

risk_martingale = FilteredEntry(
    "risk-martingale",
    "forall(E[t-1](gap[t]) == 0, (t, 1, T))"
    " and Pr(Sum(gap[t], (t, 1, T))/T > C*sqrt(log(1/delta)/(2*T))) <= delta",
    title="Risk minus loss has conditional mean 0, and its average is small",
    define=_NOTATION,
    given={**_LEARNING, **_LEVEL, "range": f"C > 0 and {_RANGE('a', 'C')}"},
    vectors="x y",
    integers="T",
    random="Z x",
    trials=_runs,
    enumerates=_examples,
    remark=_REMARK,
    twin=ov.Twin(
        "2.5 T for 2 T",
        TossWitness(_MISLED | {"C": 2}, heads=_MOSTLY),
        claim="Pr(Sum(gap[t], (t, 1, T))/T > C*sqrt(log(1/delta)/(2.5*T))) <= delta",
    ),
)


@risk_martingale.proof
def _(p: ov.Proof, h: Any) -> None:
    means = p.cite(_fresh)
    centred = p.have("forall(E[t-1](gap[t]) == 0, (t, 1, T))", means, h.online)
    seen = p.have("forall(known(f(x[t], Z[t]), t) and known(risk(x[t]), t - 1), (t, 1, T))", h.seen, h.online)
    with p.show("forall(a <= f(x[t], Z[t]) <= a + C, (t, 1, T))"):
        h.range[1].at("x[t]", "Z[t]", using=[h.inside.at("t")])
    p.conclude(centred, p.cite(azuma, seen, X="Lambda(t, f(x[t], Z[t]))", m="Lambda(t, risk(x[t]))"))


_convex_risk = ov.Lemma(
    "risk-is-convex",
    "convex(risk, V)",
    given=_EXAMPLES | _CONVEX,
    vectors="y",
    integers="T",
    random="Z",
)


@_convex_risk.proof
def _(p: ov.Proof, h: Any) -> None:
    p.intro("v y q")
    h.set.at("v", "y", "q")
    means = [h.risk.at("1", point) for point in ("v", "y", "q*v + (1 - q)*y")]
    p.conclude(*means, h.convex.at("Z[1]", "v", "y", "q"))


_LIPSCHITZ = "diameter(V, D) and forall(lipschitz(Lambda(y, f(y, z)), G, V), z)"

risk_high_probability = FilteredEntry(
    "risk-high-probability",
    "Pr(excess > regret/T + B*sqrt(2*log(1/delta)/T)) <= delta",
    title="Regret bounds the excess risk with high probability",
    define=_NOTATION,
    given={
        **_LEARNING,
        **_CONVEX,
        **_LEVEL,
        "comparator": "u in V",
        "scale": "B > 0",
        "bounded": f"{_RANGE('a', 'B')} or (G >= 0 and G*D <= B and {_LIPSCHITZ})",
    },
    vectors="u x y",
    integers="T",
    random="Z x",
    trials=_runs,
    enumerates=_examples,
    remark=f"B is the range of the losses or, if they are Lipschitz, GD. Either one is enough. {_REMARK}",
    twin=ov.Twin(
        "1.6 log(1/delta) for 2 log(1/delta)",
        TossWitness(_MISLED | {"B": 2}, heads=_MOSTLY),
        claim="Pr(excess > regret/T + B*sqrt(1.6*log(1/delta)/T)) <= delta",
    ),
)

_difference = ov.Lemma(
    "loss-difference",
    "-B <= f(x, z) - f(u, z) <= B",
    given={"points": "x in V and u in V", "bounded": risk_high_probability.given["bounded"]},
    vectors="u x y",
)


@_difference.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.case(_RANGE("a", "B")) as wide:
        p.conclude(*(wide.assumed[0].at(point, "z") for point in "xu"))
    with p.case(f"G >= 0 and G*D <= B and {_LIPSCHITZ}") as steep:
        near = steep.assumed[0]
        p.conclude(near[1], near[2].at("x", "u"), near[3].at("z", "x", "u"))
    p.conclude(h.bounded, wide, steep)


def _is_as_rare(p: ov.Proof, rare: ov.Fact, *using: ov.Fact) -> None:
    """Finish a proof in which the event `fails` lies within the rare event `far`."""
    within = p.have("implies(fails, far)", *using)
    with p.unsaid():
        surely = p.have("indicator(fails) <= indicator(far)", within)
    p.conclude(p.have("Pr(fails) <= Pr(far)", surely), rare)


@risk_high_probability.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("X[t]", "f(x[t], Z[t]) - f(u, Z[t])")
    p.define("m[t]", "risk(x[t]) - risk(u)")
    fresh = p.cite(_fresh)
    with p.show("forall(E[t-1](X[t]) == m[t], (t, 1, T))"):
        p.conclude(fresh.at("t"), h.risk.at("t", "u"))
    with p.show("forall(-B <= X[t] <= B, (t, 1, T))"):
        p.cite(_difference, h.inside.at("t"), x="x[t]", z="Z[t]")
    seen = p.have("forall(known(X[t], t) and known(m[t], t - 1), (t, 1, T))", h.seen, h.online)
    p.define("far", "Sum(m[t] - X[t], (t, 1, T))/T > 2*B*sqrt(log(1/delta)/(2*T))")
    rare = p.cite(azuma, seen, a="-B", C="2*B")
    p.cite(_convex_risk)
    jensen = p.cite(mean_jensen, f="risk")[1]
    same = p.have(
        "2*sqrt(log(1/delta)/(2*T)) == sqrt(2*log(1/delta)/T)", p.have("log(1/delta) >= 0", h.level)
    )
    p.define("fails", "excess > regret/T + B*sqrt(2*log(1/delta)/T)")
    _is_as_rare(p, rare, jensen, same)


risk_of_ogd = FilteredEntry(
    "risk-of-ogd",
    "Pr(excess > G*D*(1 + sqrt(2*log(1/delta)))/sqrt(T)) <= delta",
    title="The excess risk of tuned gradient descent, with high probability",
    define=_NOTATION,
    given={
        **_EXAMPLES,
        **_CONVEX,
        **_LEVEL,
        "comparator": "u in V",
        "scales": "G > 0 and D > 0",
        "lipschitz": _LIPSCHITZ,
        "start": "x1 in V and x[1] == x1",
        "subgradient": "forall(subgradient(g[t], Lambda(y, f(y, Z[t])), x[t], V), (t, 1, T))",
        "short": "forall(norm(g[t]) <= G, (t, 1, T))",
        "shown": "forall(known(g[t], t), (t, 1, T))",
        "step": "forall(projection(x[t+1], x[t] - D/(G*sqrt(T))*g[t], V), (t, 1, T))",
    },
    vectors="g u x x1 y",
    integers="T",
    random="Z g x",
    trials=lambda: [
        ov.Trial(ov.play(ov.OGD(2 / 3**0.5), [[0.6, 0.8], [0, -1], [1, 0]], ov.Ball(2)), {"support": 2}),
        ov.Trial(
            ov.play(ov.OGD(2**0.5), [[1, 0]] * 3 + [[0, 0]], ov.Ball(2), [1, 0]),
            {"support": 4, "rounds": 2, "delta": 0.999},
        ),
    ],
    enumerates=_tuned_examples,
    remark=_REMARK,
    twin=ov.Twin(
        "0.99 for the 1",
        TossWitness(
            _MISLED
            | {
                "f": "Lambda(y, Lambda(z, coord(y, 1)))",
                "risk": "Lambda(y, coord(y, 1))",
                "delta": 0.99999,
                "x1": [1],
            }
            | {"Z": [[1]], "g": [[[1]]], "x": [[[1], [-1]]]},
            tosses=0,
        ),
        claim="Pr(excess > G*D*(0.99 + sqrt(2*log(1/delta)))/sqrt(T)) <= delta",
    ),
)

_closed_form = ov.Lemma(
    "risk-in-closed-form",
    "R/T + G*D*sqrt(2*L/T) <= G*D*(1 + sqrt(2*L))/sqrt(T)",
    define={"eta": "D/(G*sqrt(T))"},
    given={
        "signs": "T > 0 and G > 0 and D > 0 and L >= 0",
        "regret": "R <= r**2/(2*eta) + eta/2*T*G**2 and 0 <= r <= D",
    },
)


@risk_of_ogd.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("eta", "D/(G*sqrt(T))")
    p.define("fails", "excess > G*D*(1 + sqrt(2*log(1/delta)))/sqrt(T)")
    p.define("far", "excess > regret/T + G*D*sqrt(2*log(1/delta)/T)")
    p.have("G*D > 0", h.scales)
    rare = p.cite(risk_high_probability, *stays_online(p, h, h.shown), h.lipschitz, B="G*D", a="0")
    descent = p.cite(ogd_regret, l="Lambda(t, Lambda(y, f(y, Z[t])))"), p.cite(gradients_bounded)
    known = *descent, p.square("x[T+1] - u"), h.lipschitz[0].at("u", "x[1]")
    p.have("log(1/delta) >= 0", h.level)
    small = p.cite(_closed_form, *known, R="regret", L="log(1/delta)", r="norm(u - x[1])")
    _is_as_rare(p, rare, small)


def _descent_from_zero(rounds: int) -> str:
    """The iterates x[t, j] on [-1, 1], where the two examples have the slopes 1 and -1."""
    points = ["0"]
    for t in range(rounds - 1):
        slope = f"table(floor(j/2**{t}) % 2 + 1, 1, -1)"
        points.append(f"Max(-1, Min(1, {points[-1]} - 2/sqrt({rounds})*{slope}))")
    return f"Lambda(t, Lambda(j, table(t, {', '.join(points)})))"


# Example i has the probability p[i] and the loss g[i] y. The digits of j in base k list the j-th sample.
risk_as_printed = ov.Erratum(
    "risk-as-printed",
    "Sum(ite(excess[j] > 2*G*D/sqrt(T), likelihood[j], 0), (j, 1, N)) <= delta",
    title="The final risk bound without its dependence on delta",
    printed='The bound 2GD/sqrt(T) is said to hold "w.h.p.". The usual reading, with probability 1 - delta'
    " for every delta, already fails for gradient descent on linear losses over an interval. The sum is the"
    " probability that the bound fails, over all the samples of T independent draws from k examples.",
    define={
        "D": "b - a",
        "z[t, j]": "floor(j/k**(t - 1)) % k + 1",
        "likelihood[j]": "Product(p[z[t, j]], (t, 1, T))",
        "risk(y)": "Sum(p[i]*g[i]*y, (i, 1, k))",
        "excess[j]": "risk(Sum(x[t, j], (t, 1, T))/T) - risk(u)",
    },
    given={
        "samples": "T >= 1 and N == k**T",
        "level": "delta > 0",
        "law": "forall(p[i] >= 0, (i, 1, k)) and Sum(p[i], (i, 1, k)) == 1",
        "comparator": "a <= u <= b",
        "lipschitz": "forall(Abs(g[i]) <= G, (i, 1, k))",
        "start": "forall(x[1, j] == (a + b)/2, j)",
        "step": "forall(forall(x[t+1, j] == Max(a, Min(b, x[t, j] - D/(G*sqrt(T))*g[z[t, j]])), j),"
        " (t, 1, T - 1))",
    },
    integers="N T j k",
    witness=ov.Witness(
        {"T": 6, "k": 2, "N": 64, "p": [0.045, 0.955], "g": [1, -1], "delta": "1/10**7"}
        | {"G": 1, "a": -1, "b": 1, "u": 1, "x": _descent_from_zero(6)},
        words={"x": "The iterates x are those that start and step give"},
    ),
    corrected="risk-high-probability",
)
