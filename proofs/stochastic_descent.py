"""From online to stochastic optimization."""

from typing import Any

import ocoverify as ov
from ocoverify.catalogue.enumerating import Resampling
from ocoverify.catalogue.filtered import FilteredEntry
from ocoverify.catalogue.trials import Reading
from ocoverify.catalogue.witnesses import TossWitness
from ocoverify.lemmas.jensen import mean_jensen

from .adaptive_steps import RATE, adagrad_norm
from .gradient_descent import ogd_regret


def _stochastic_gradients(r: Reading) -> ov.Trial:
    """F is the mean of the losses that are drawn from."""
    sample = Resampling(r)
    return sample.trial(
        F=lambda y: sum(loss.value(y) for loss in sample.losses) / len(sample.losses),
        g=lambda t, w: sample.loss(w(t)).subgradient(sample.x(t, w)),
        V=r.V,
        u=r.u,
        x1=r.x[0],
    )


def first_step_size(r: Reading) -> float:
    """Return the step size of round 1, also if the run is of a conversion."""
    inside: Any = getattr(r.run.learner, "learner", None)
    return ov.step_size(r.get("eta", inside.eta), 1) if hasattr(inside, "eta") else r.eta


def _with_step_size(r: Reading) -> ov.Trial:
    trial = _stochastic_gradients(r)
    return ov.Trial.of(trial, {"alpha": first_step_size(r) * trial.values["T"] ** 0.5})


def _with_scales(r: Reading) -> ov.Trial:
    """G is the least that bounds the second moments."""
    trial = _stochastic_gradients(r)
    E, g, T = (trial.values[name] for name in "EgT")
    moment = max(E(lambda w, t=t: g(t, w) @ g(t, w)) for t in range(1, T + 1))
    return ov.Trial.of(trial, {"D": r.D, "G": r.get("G", moment**0.5)})


def _runs(learner: ov.Learner) -> list[ov.Trial]:
    """The second starts far from the minimum of losses that nearly agree, where the bounds are closest."""
    losses = [ov.AbsoluteLoss([0.6, 0.8], 0.3), ov.HingeLoss([-0.5, 0.5], 1), ov.LinearLoss([0.2, -0.9])]
    converted = ov.OnlineToBatch(learner)
    return [
        ov.Trial(ov.play(converted, losses, ov.Ball(2)), {"support": 2}),
        ov.Trial(ov.play(converted, [[1, 0], [0.96, 0.28]], ov.Ball(2), [1, 0]), {"rounds": 1}),
    ]


_NOTATION = {"mean": "Sum(x[t], (t, 1, T))/T", "regret": "Sum(inner(g[t], x[t] - u), (t, 1, T))"}
_SETTING = {
    "horizon": "T >= 1",
    "set": "convex_set(V)",
    "convex": "convex(F, V)",
    "comparator": "u in V",
    "unbiased": "forall(subgradient(E[t-1](g[t]), F, x[t], V), (t, 1, T))",
}
_INSIDE = "forall(x[t] in V, (t, 1, T))"
_ONLINE = "forall(known(x[t], t - 1), (t, 1, T))"
_LINEAR = "Lambda(t, Lambda(y, inner(g[t], y)))"
_REMARK = (
    "E[t-1] is the mean given all that came before round t, and known(g[t], t) says that round t shows g[t]."
)
# One round on [-1, 1] from the wrong end. The slope is 1, and no coin is tossed.
_ONE_ROUND = {"T": 1, "V": "Lambda(y, norm(y)**2 <= 1)", "F": "Lambda(y, coord(y, 1))", "u": [-1], "x1": [1]}
_ONE_ROUND |= {"g": [[[1]]]}

online_to_batch = FilteredEntry(
    "online-to-batch",
    "E(F(mean)) - F(u) <= E(regret)/T",
    title="Expected regret bounds the error of the mean iterate",
    define=_NOTATION,
    given={**_SETTING, "inside": _INSIDE, "online": _ONLINE},
    vectors="g u x",
    integers="T",
    random="g x",
    trials=lambda: _runs(ov.OGD(0.5)),
    enumerates=_stochastic_gradients,
    remark="E[t-1] is the mean given all that came before round t, which is enough to know x[t].",
    twin=ov.Twin(
        "99% of the regret",
        TossWitness(_ONE_ROUND | {"x": [[[1]]]}, tosses=0),
        claim="E(F(mean)) - F(u) <= 0.99*E(regret)/T",
    ),
)


@online_to_batch.proof
def _(p: ov.Proof, h: Any) -> None:
    jensen = p.have("T*E(F(mean)) <= Sum(E(F(x[t])), (t, 1, T))", p.cite(mean_jensen, f="F")[1])
    with p.show("forall(E(F(x[t])) - F(u) <= E(inner(g[t], x[t] - u)), (t, 1, T))") as rounds:
        p.conclude(h.unbiased.at("t", "u"), h.online.at("t"))
    p.conclude(jensen, rounds.summed())


_DESCENT = {
    **_SETTING,
    "start": "x1 in V and x[1] == x1",
    "seen": "forall(known(g[t], t), (t, 1, T))",
}

sgd_rate = FilteredEntry(
    "sgd-rate",
    "E(F(mean)) - F(u) <= (norm(x1 - u)**2/alpha + alpha)/(2*sqrt(T))",
    title="The rate of stochastic subgradient descent",
    define=_NOTATION,
    given={
        **_DESCENT,
        "scale": "alpha > 0",
        "step": "forall(projection(x[t+1], x[t] - alpha/sqrt(T)*g[t], V), (t, 1, T))",
        "moment": "forall(E(norm(g[t])**2) <= 1, (t, 1, T))",
    },
    vectors="g u x x1",
    integers="T",
    random="g x",
    trials=lambda: _runs(ov.OGD(2)),
    enumerates=_with_step_size,
    remark="The stochastic subgradients need E|g|^2 <= 1, and a 1-Lipschitz F is not enough: for F = |x|,"
    f" two rounds from 0 with gradients 2 or -2 and alpha = 1 give 0.707 against 0.354. {_REMARK}",
    twin=ov.Twin(
        "2.001 for 2",
        TossWitness(_ONE_ROUND | {"alpha": 2, "x": [[[1], [-1]]]}, tosses=0),
        claim="E(F(mean)) - F(u) <= (norm(x1 - u)**2/alpha + alpha)/(2.001*sqrt(T))",
    ),
)

_tuned = ov.Lemma(
    "sgd-tuned",
    "R/T <= (d/alpha + alpha)/(2*sqrt(T))",
    define={"eta": "alpha/sqrt(T)"},
    given={"signs": "T > 0 and alpha > 0", "regret": "R <= d/(2*eta) + eta/2*S and S <= T"},
)


def stays_online(p: ov.Proof, h: Any, seen: ov.Fact) -> tuple[ov.Fact, ov.Fact]:
    """Return that projected steps stay in V and, as each gradient is seen in its round, are online."""
    first = p.have("x[1] in V", h.start[0].replacing(p.have("x1 == x[1]", h.start)))
    return p.induct(_INSIDE, first, h.step), p.have(_ONLINE, h.start[1], h.set, seen, h.step)


@sgd_rate.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("eta", "alpha/sqrt(T)")
    p.define("S", "Sum(norm(g[t])**2, (t, 1, T))")
    descent = p.cite(ogd_regret, l=_LINEAR, eta="eta")
    start = h.start[1].under("Lambda(y, norm(y - u)**2/(2*eta))")
    surely = p.have("regret <= norm(x1 - u)**2/(2*eta) + eta/2*S", descent, start, p.square("x[T+1] - u"))
    on_average = p.have("E(regret) <= norm(x1 - u)**2/(2*eta) + eta/2*E(S)", surely)
    moments = p.have("E(S) <= T", h.moment.summed())
    rate = p.cite(_tuned, on_average, moments, R="E(regret)", d="norm(x1 - u)**2", S="E(S)")
    p.conclude(rate, p.cite(online_to_batch, *stays_online(p, h, h.seen)))


adagrad_stochastic = FilteredEntry(
    "adagrad-stochastic",
    "E(F(mean)) - F(u) <= D*G*sqrt(2/T)",
    title="AdaGrad gets the rate of stochastic descent without knowing G",
    define=_NOTATION | RATE,
    given={
        **_DESCENT,
        "diameter": "diameter(V, D)",
        "step": adagrad_norm.given["step"],
        "moment": "G > 0 and forall(E(norm(g[t])**2) <= G**2, (t, 1, T))",
    },
    vectors="g u x x1",
    integers="T",
    random="g x",
    trials=lambda: _runs(ov.AdaGradNorm()),
    enumerates=_with_scales,
    remark=_REMARK,
    twin=ov.Twin(
        "sqrt(0.99/T) for sqrt(2/T)",
        TossWitness(_ONE_ROUND | {"D": 2, "G": 1, "x": [[[1], ["1 - sqrt(2)"]]]}, tosses=0),
        claim="E(F(mean)) - F(u) <= D*G*sqrt(0.99/T)",
    ),
)

_below_tangent = ov.Lemma(
    "root-below-tangent",
    "D*sqrt(2*S) <= D*(S/c + c/2)",
    given={"signs": "D >= 0 and S >= 0 and c > 0"},
)
_balanced = ov.Lemma(
    "adagrad-balanced",
    "R/T <= D*G*sqrt(2/T)",
    define={"c": "G*T*sqrt(2/T)"},
    given={"signs": "T > 0 and G > 0 and D >= 0", "regret": "R <= D*(S/c + c/2) and S <= T*G**2"},
)


@adagrad_stochastic.proof
def _(p: ov.Proof, h: Any) -> None:
    """The square root lies below its tangent at the largest mean that S[T] can have."""
    converted = p.cite(online_to_batch, *stays_online(p, h, h.seen))
    p.define("c", "G*T*sqrt(2/T)")
    p.have("D >= 0", h.diameter.at("u", "u"))
    p.have("S[T] >= 0", p.have("forall(0 <= norm(g[s])**2, (s, 1, T))", h.horizon).summed())
    adaptive = p.cite(adagrad_norm, h.set, h.diameter, h.step, l=_LINEAR)
    surely = p.have("regret <= D*(S[T]/c + c/2)", adaptive, p.cite(_below_tangent, S="S[T]"))
    on_average = p.have("E(regret) <= D*(E(S[T])/c + c/2)", surely)
    moments = p.have("E(S[T]) <= T*G**2", h.moment[1].summed())
    p.conclude(p.cite(_balanced, on_average, moments, R="E(regret)", S="E(S[T])"), converted)
