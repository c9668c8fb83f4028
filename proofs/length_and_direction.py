"""Learning a length and a direction apart."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.betting import kt_radius_defined
from ocoverify.lemmas.euclidean import ball_is_convex, polar_form
from ocoverify.lemmas.norms import cauchy_schwarz
from ocoverify.lemmas.regret import REGRET, linearised_regret

from .coin_betting import kt_regret
from .lazy_descent import anytime_regret


def _parts(r: Reading) -> dict[str, Any]:
    """The two inner learners' predictions, from a replay that keeps its states."""
    replay = ov.play(r.run.learner, r.l, r.V, x1=r.x[0], keep_states=True)
    lengths, directions = replay.series("length.x")[:, 0], replay.series("direction.x")
    coins = -np.einsum("ti,ti->t", r.g, directions[:-1])
    return {
        "w": lengths,
        "v": directions,
        "C": dict(enumerate(np.append(1, 1 + np.cumsum(coins * lengths[:-1])))),
    }


def _runs() -> list[ov.Trial]:
    runs = [
        ov.play(ov.LengthDirection(), losses, ov.Reals(2))
        for losses in (ov.sample_gradients(12, 2), [[1, 0]] * 9)
    ]
    return [ov.Trial(run, {"u": -run.gradients.sum(axis=0)}) for run in runs]


NOTATION = {**REGRET, "slope[t]": "inner(g[t], v[t])"}
SETTING = {
    "subgradient": "forall(subgradient(g[t], l[t], x[t]), (t, 1, T))",
    "product": "forall(x[t] == w[t]*v[t], (t, 1, T))",
}
_ONE_ROUND = {"T": 1, "g": [[-1]], "l": "Lambda(t, Lambda(y, -coord(y, 1)))", "x": [[0]], "w": [0]}

split = ov.Entry(
    "length-direction-split",
    "regret <= Sum((w[t] - norm(u))*slope[t], (t, 1, T))"
    " + norm(u)*Sum(inner(g[t], v[t] - u/norm(u)), (t, 1, T))",
    title="Regret is that of the length w, plus |u| times that of the direction v",
    define=NOTATION,
    given={**SETTING, "nonzero": "u != 0"},
    vectors="g u v x y",
    integers="T",
    trials=_runs,
    reads=_parts,
    twin=ov.Twin(
        "0.999 |u| for the factor |u|",
        ov.Witness(_ONE_ROUND | {"v": [[0]], "u": [2]}),
        claim="regret <= Sum((w[t] - norm(u))*slope[t], (t, 1, T))"
        " + 0.999*norm(u)*Sum(inner(g[t], v[t] - u/norm(u)), (t, 1, T))",
    ),
)

_linearised = ov.Lemma(
    "product-linearised",
    "regret <= Sum(w[t]*slope[t] - inner(g[t], u), (t, 1, T))",
    define=NOTATION,
    given=SETTING,
    vectors="g u v x",
    integers="T",
)


@_linearised.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(inner(g[t], x[t]) == w[t]*slope[t], (t, 1, T))") as rounds:
        h.product.at("t")
    p.conclude(p.cite(linearised_regret, V="everywhere"), rounds.summed())


@split.proof
def _(p: ov.Proof, h: Any) -> None:
    p.conclude(p.cite(_linearised), p.have("norm(u) > 0", h.nonzero))


_BALL = "Lambda(y, norm(y) <= 1)"
_LEARNER = {
    "direction": f"forall(projection(v[t], -Sum(g[i], (i, 1, t - 1))/sqrt(2*t), {_BALL}), (t, 1, T + 1))",
    "length": "forall(w[t] == -Sum(slope[i], (i, 1, t - 1))/t*C[t-1], (t, 1, T))",
    "wealth": "C[0] == 1 and forall(C[t] == C[t-1] - w[t]*slope[t], (t, 1, T))",
}
# 93 gradients -1 and then 7 gradients 1. From round 4 the direction is 1, so `total` sums the coins.
_LENGTH = "ite(t == 1, 0, ite(t == 2, 1/2, ite(t == 3, 2/sqrt(6), 1)))"
_DRIFT = {
    "g": "ite(t <= 93, -1, 1)*unit(1)",
    "v": f"{_LENGTH}*unit(1)",
    "total": "ite(t <= 1, 0, ite(t == 2, 1/2, 1/2 + 2/sqrt(6) + Min(t - 3, 183 - t)))",
    "C": "Product(1 - total[s-1]/s*slope[s], (s, 1, t))",
    "w": "total[t-1]/t*C[t-1]",
    "x": "w[t]*v[t]",
}
_on_a_drift = ov.Lemma(
    "length-and-direction-on-a-drift",
    " and ".join([*_LEARNER.values(), SETTING["product"]]),
    define=NOTATION,
    given={"sizes": "1 <= T <= 100 and dim >= 1"}
    | {x: f"forall({x}[t] == {_DRIFT[x]}, (t, {int(x in 'gvwx')}, T + {int(x == 'v')}))" for x in _DRIFT},
    vectors="g v x y",
    integers="T",
)
_nearest = ov.Lemma(
    "nearest-on-a-ray",
    f"projection(b*e, a*e, {_BALL})",
    given={"unit": "norm(e) == 1", "clipped": "a >= 0 and b == Min(a, 1)"},
    vectors="e y",
)


@_nearest.proof
def _(p: ov.Proof, h: Any) -> None:
    square = p.have("norm(e)**2 == 1", h.unit)
    p.have("norm(b*e) <= 1", p.have("norm(b*e)**2 <= 1", square, p.have("0 <= b <= 1", h.clipped)))
    with p.show("forall(implies(norm(y) <= 1, norm(b*e - a*e) <= norm(y - a*e)), y)"):
        with p.case("a <= 1") as far:
            p.conclude(p.have("b == a", h.clipped).under("Lambda(c, norm(c*e - a*e))"))
        below = p.have("inner(e, y) <= 1", p.have("norm(y)**2 <= 1"), square, p.square("y - e"))
        closer = p.have("norm(e - a*e)**2 <= norm(y - a*e)**2", below, square, far, p.square("y - e"))
        same = p.have("b == 1", h.clipped, far).under("Lambda(c, norm(c*e - a*e))")
        p.conclude(same, p.have("norm(e - a*e) <= norm(y - a*e)", closer))


_saturates = ov.Lemma(
    "direction-saturates",
    f"s/sqrt(2*t) >= 0 and {_LENGTH} == Min(s/sqrt(2*t), 1)",
    given={"lead": "1 <= t <= 101 and s == Min(t - 1, 187 - t)"},
    integers="t",
)


@_saturates.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("s >= 0", h.lead)
    later = []
    for t in (1, 2, 3):
        with p.case(f"t == {t}") as other:
            ratio = other.assumed[0].under("Lambda(n: integer, (n - 1)/sqrt(2*n))")
            lead = p.have("s == t - 1", h.lead).under("Lambda(c, c/sqrt(2*t))")
            p.conclude(p.have(f"s/sqrt(2*t) == {t - 1}/sqrt({2 * t})", ratio, lead), *other.assumed)
        later.append(other)
    late = p.have("t >= 4", *later)
    p.conclude(late, p.have("s/sqrt(2*t) >= 1", p.have("s**2 >= 2*t", h.lead, late)))


@_on_a_drift.proof
def _(p: ov.Proof, h: Any) -> None:
    square = p.have("norm(unit(1))**2 == 1", p.axiom("orthonormal-basis")[0].at("1", "1"))
    p.have("norm(unit(1)) == 1", square)
    with p.induction("forall(Sum(g[i], (i, 1, t)) == -Min(t, 186 - t)*unit(1), (t, 0, T))") as sums:
        grown = p.have("Min(t + 1, 185 - t) == Min(t, 186 - t) - ite(t + 1 <= 93, -1, 1)", h.sizes)
        p.conclude(sums.previous, h.g.at("t + 1"), grown.under("Lambda(c, c*unit(1))"))
    with p.show(_LEARNER["direction"]) as direction:
        p.define("lead", "Min(t - 1, 187 - t)")
        p.define("b", _LENGTH)
        clipped = p.cite(_saturates, s="lead")
        nearest = p.cite(_nearest, clipped, a="lead/sqrt(2*t)", e="unit(1)")
        p.conclude(nearest, h.v.at("t"), sums.at("t - 1"))
    with p.induction("forall(total[t] == -Sum(slope[i], (i, 1, t)), (t, 0, T))", h.total.at("0")) as totals:
        coin = p.have(
            f"slope[t+1] == ite(t + 1 <= 93, -1, 1)*Lambda(t, {_LENGTH})[t+1]",
            h.g.at("t + 1"),
            h.v.at("t + 1"),
            square,
        )
        p.conclude(totals.previous, coin, h.total.at("t"), h.total.at("t + 1"))
    with p.show(_LEARNER["length"]) as length:
        p.conclude(h.w.at("t"), totals.at("t - 1"))
    with p.show("forall(C[t] == C[t-1] - w[t]*slope[t], (t, 1, T))") as wealth:
        p.conclude(h.w.at("t"), h.C.at("t"), h.C.at("t - 1"))
    p.conclude(direction, length, wealth, h.C.at("0"))


_BOUND = "norm(u)*sqrt(T*log(1 + exp(1)*T**2*norm(u)**2)) + 1 + norm(u)*sqrt(2*T)"

parameter_free = ov.Entry(
    "parameter-free-regret",
    f"regret <= {_BOUND}",
    title="The KT bettor for the length, and the lazy leader for the direction",
    define=NOTATION,
    given={
        **SETTING,
        "horizon": "T >= 1",
        "lipschitz": "forall(norm(g[t]) <= 1, (t, 1, T))",
        **_LEARNER,
    },
    vectors="g u v x y",
    integers="T",
    trials=_runs,
    reads=_parts,
    twin=ov.Twin(
        "0.779 times the bound",
        ov.Witness(
            {name: f"Lambda(t, {value})" for name, value in _DRIFT.items()}
            | {"T": 100, "u": ["2**58"], "l": "Lambda(t, Lambda(y, inner(g[t], y)))"},
            fits=_on_a_drift,
            words={"C total v w x": "The hypotheses fix C, v, w and x"},
        ),
        claim=f"regret <= 0.779*({_BOUND})",
    ),
)


@parameter_free.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(-1 <= -slope[t] <= 1, (t, 1, T))"):
        lengths = p.have("norm(g[t])*norm(v[t]) <= 1", h.lipschitz.at("t"), h.direction.at("t")[0])
        p.conclude(lengths, *(p.cite(cauchy_schwarz, g="g[t]", x=x) for x in ("v[t]", "-v[t]")))
    p.define("alpha[t]", "-Sum(slope[i], (i, 1, t - 1))/t")
    with p.show("forall(C[t] == (1 - alpha[t]*slope[t])*C[t-1], (t, 1, T))"):
        p.conclude(h.length.at("t"), h.wealth[1].at("t"))
    length = p.cite(kt_regret, x="Lambda(t, -slope[t])", l="Lambda(t, Lambda(a, slope[t]*a))", u="norm(u)")
    p.cite(kt_radius_defined, a="norm(u)")
    polar = p.obtain("e", p.cite(polar_form))
    p.cite(ball_is_convex, R="1")
    linear = {"l": "Lambda(t, Lambda(y, inner(g[t], y)))", "eta": "Lambda(t, 1/sqrt(2*t))", "V": _BALL}
    direction = p.cite(anytime_regret, x="v", u="e", c="0", D="1", G="1", **linear)
    scaled = p.have("forall(inner(g[t], u) == norm(u)*inner(g[t], e), (t, 1, T))", polar).summed()
    p.conclude(p.cite(_linearised), length, direction, scaled, p.have("Abs(norm(u)) == norm(u)"))
