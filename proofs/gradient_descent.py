"""Online gradient descent."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.scenarios import worst_run
from ocoverify.lemmas.convexity import projection_closer, squares_in_order
from ocoverify.lemmas.elementary import times_positive
from ocoverify.lemmas.norms import gradients_bounded
from ocoverify.lemmas.regret import REGRET


def _runs() -> list[ov.Run]:
    return [
        ov.play(ov.OGD(0.3), ov.sample_gradients(10, 3), ov.Ball(3)),
        ov.play(ov.OGD(0.5), ov.sample_losses(8, 2), ov.Box(2)),
    ]


def _tuned_worst_run() -> ov.Run:
    return worst_run(ov.OGD(1 / 3), T=9)


# One round on the line, in which every bound here is attained.
_TIGHT = {"T": 1, "x": [[0], [-1]], "u": [-1], "g": [[1]], "eta": 1}
_TIGHT |= {"V": "Lambda(z, True)", "l": "Lambda(t, Lambda(z, coord(z, 1)))"}
SETTING = {"convex": "convex_set(V)", "comparator": "u in V", "positive": "eta > 0"}

ogd_one_step = ov.Entry(
    "ogd-one-step",
    "eta*(l(x) - l(u)) <= eta*inner(g, x - u) <= norm(x - u)**2/2 - norm(y - u)**2/2 + eta**2/2*norm(g)**2",
    title="One projected subgradient step, from x to y",
    given={**SETTING, "subgradient": "subgradient(g, l, x, V)", "step": "projection(y, x - eta*g, V)"},
    vectors="g u x y",
    trials=_runs,
    reads=lambda r: [
        {"x": r.x[t], "y": r.x[t + 1], "g": r.g[t], "l": r.l[t], "eta": r.rate(t + 1)} for t in range(r.T)
    ],
    adversary=_tuned_worst_run,
    twin=ov.Twin(
        "eta^2/2.001 for eta^2/2",
        ov.Witness(
            {"x": [0], "y": [-1], "u": [0], "g": [1], "eta": 1}
            | {"V": "Lambda(z, True)", "l": "Lambda(z, coord(z, 1))"}
        ),
        claim="eta*inner(g, x - u) <= norm(x - u)**2/2 - norm(y - u)**2/2 + eta**2/2.001*norm(g)**2",
    ),
)


@ogd_one_step.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("eta*(l(x) - l(u)) <= eta*inner(g, x - u)", h.subgradient.at("u"))
    p.cite(projection_closer, z="x - eta*g")


ogd_regret = ov.Entry(
    "ogd-regret",
    "regret <= norm(u - x[1])**2/(2*eta) + eta/2*Sum(norm(g[t])**2, (t, 1, T)) - norm(x[T+1] - u)**2/(2*eta)",
    title="Regret of gradient descent with a constant step",
    define=REGRET,
    given={
        **SETTING,
        "horizon": "T >= 1",
        "subgradient": "forall(subgradient(g[t], l[t], x[t], V), (t, 1, T))",
        "step": "forall(projection(x[t+1], x[t] - eta*g[t], V), (t, 1, T))",
    },
    vectors="g u x",
    integers="T",
    trials=_runs,
    adversary=_tuned_worst_run,
    twin=ov.Twin(
        "eta/2.001 for eta/2",
        ov.Witness(_TIGHT),
        claim="regret <= norm(u - x[1])**2/(2*eta) + eta/2.001*Sum(norm(g[t])**2, (t, 1, T))"
        " - norm(x[T+1] - u)**2/(2*eta)",
    ),
)


@ogd_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("distance[t]", "norm(x[t] - u)**2/(2*eta)")
    one_round = "l[t](x[t]) - l[t](u) <= distance[t] - distance[t+1] + eta/2*norm(g[t])**2"
    with p.show(f"forall({one_round}, (t, 1, T))") as rounds:
        h.subgradient.at("t")
        h.step.at("t")
        p.conclude(p.cite(ogd_one_step, l="l[t]", g="g[t]", x="x[t]", y="x[t+1]"))
    p.conclude(rounds.summed(), p.telescope("distance", "1", "T"))


LIPSCHITZ = {"lipschitz": "forall(norm(g[t]) <= 1, (t, 1, T))"}

_best_scale = ov.Lemma(
    "best-scale",
    "implies(r > 0, (r**2/r + r)*sqrt(T)/2 <= (r**2/alpha + alpha)*sqrt(T)/2)"
    " and implies(r <= alpha, (r**2/alpha + alpha)*sqrt(T)/2 <= alpha*sqrt(T))",
    given={"signs": "r >= 0 and alpha > 0 and T >= 0"},
)

ogd_tuned = ov.Entry(
    "ogd-tuned",
    "regret <= bound(alpha) and implies(u != x[1], bound(norm(u - x[1])) <= bound(alpha))"
    " and implies(norm(u - x[1]) <= alpha, regret <= alpha*sqrt(T))",
    title="The step alpha/sqrt(T), the best alpha, and alpha = D",
    define={**ogd_regret.define, "bound(a)": "(norm(u - x[1])**2/a + a)*sqrt(T)/2"},
    given={**ogd_regret.given, **LIPSCHITZ, "scale": "alpha > 0", "tuned": "eta == alpha/sqrt(T)"},
    vectors="g u x",
    integers="T",
    trials=lambda: [ov.play(ov.OGD(0.5), ov.sample_gradients(16, 3), ov.Ball(3))],
    reads=lambda r: {"alpha": r.get("alpha", r.eta * r.T**0.5)},
    anytime=False,
    compares="regret <= bound(alpha)",
    adversary=_tuned_worst_run,
    twin=ov.Twin(
        "0.999 times the bound", ov.Witness(_TIGHT | {"alpha": 1}), claim="regret <= 0.999*bound(alpha)"
    ),
)


@ogd_tuned.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("r", "norm(u - x[1])")
    general = p.cite(ogd_regret), p.cite(gradients_bounded, G="1"), p.square("x[T+1] - u")
    tuned = p.chain("regret", "<= r**2/(2*eta) + eta*T/2", *general, "== bound(alpha)", h.tuned)
    best = p.cite(_best_scale, r="r")
    p.conclude(tuned, best, p.have("implies(u != x[1], r > 0)"))


dynamic_ogd = ov.Entry(
    "dynamic-ogd",
    "Sum(l[t](x[t]) - l[t](u[t]), (t, 1, T)) <= (D**2 + 2*D*path[T])/(2*eta) + eta*G**2*T/2",
    title="Gradient descent against moving comparators",
    define={"path[n]": "Sum(norm(u[t+1] - u[t]), (t, 1, n - 1))"},
    given={
        **ogd_regret.given,
        "comparator": "forall(u[t] in V, (t, 1, T))",
        "start": "x[1] in V",
        "diameter": "diameter(V, D)",
        "lipschitz": "forall(norm(g[t]) <= G, (t, 1, T))",
    },
    vectors="g u x",
    integers="T",
    trials=lambda: [ov.Trial(run, {"u": run.best_path(3)}) for run in _runs()],
    reads=lambda r: {"u": np.broadcast_to(r.u, r.g.shape)},
    adversary=_tuned_worst_run,
    twin=ov.Twin(
        "0.99 D P for 2 D P",
        ov.Witness(
            {"T": 3, "x": [[1], [-1], [1], [-1]], "u": [[-1], [1], [-1]], "g": [[1], [-1], [1]]}
            | {"eta": 2, "D": 2, "G": 1, "V": "Lambda(z, norm(z)**2 <= 1)"}
            | {"l": "Lambda(t, Lambda(z, inner(g[t], z)))"}
        ),
        claim="Sum(l[t](x[t]) - l[t](u[t]), (t, 1, T)) <= (D**2 + 0.99*D*path[T])/(2*eta) + eta*G**2*T/2",
    ),
)

_drift = ov.Lemma(
    "comparator-drift",
    "norm(x - v)**2 <= norm(x - u)**2 + 2*D*norm(v - u)",
    given={"near": "norm(x - u) <= D and norm(x - v) <= D"},
    vectors="u v x",
)


@dynamic_ogd.proof
def _(p: ov.Proof, h: Any) -> None:
    inside = p.induct("forall(x[t] in V, (t, 1, T + 1))", h.step)
    p.define("cost[t]", "2*eta*(l[t](x[t]) - l[t](u[t])) - eta**2*norm(g[t])**2")
    with p.show("forall(cost[t] <= norm(x[t] - u[t])**2 - norm(x[t+1] - u[t])**2, (t, 1, T))") as rounds:
        for fact in (h.comparator, h.subgradient, h.step):
            fact.at("t")
        p.conclude(p.cite(ogd_one_step, l="l[t]", g="g[t]", x="x[t]", y="x[t+1]", u="u[t]"))
    h.comparator.at("1")
    first = p.cite(squares_in_order, h.diameter.at("x[1]", "u[1]"), a="norm(x[1] - u[1])", b="D")
    so_far = "Sum(cost[t], (t, 1, n)) + norm(x[n+1] - u[n])**2 <= D**2 + 2*D*path[n]"
    with p.induction(f"forall({so_far}, (n, 1, T))", first, rounds.at("1")) as total:
        inside.at("n + 1")
        near = h.diameter.at("x[n+1]", "u[n]"), h.diameter.at("x[n+1]", "u[n+1]")
        drift = p.cite(_drift, *near, x="x[n+1]", u="u[n]", v="u[n+1]")
        p.conclude(total.previous, drift, rounds.at("n + 1"))
    p.conclude(total.at("T"), p.cite(gradients_bounded), p.square("x[T+1] - u[T]"))


def _anytime_runs() -> list[ov.Trial]:
    """In the second run the learner pays for swinging, and then for crossing the domain with short steps."""
    learner = ov.OGD(lambda t: 2 / t**0.5)
    runs = [
        ov.play(learner, ov.sample_losses(3, 2) * 3, ov.Ball(2)),
        ov.play(learner, [1, -1] * 6 + [-1] * 3 + [1] * 5, ov.Box(1), x1=[1]),
    ]
    return [ov.Trial(run, {"G": 1, "eps": 1}) for run in runs]


no_regret = ov.Entry(
    "no-regret",
    "regret <= 3/2*G*D*sqrt(T) and implies(T >= T0, regret/T <= eps)",
    title="With steps D/(G sqrt t), the average regret is below any eps from a round T0 on",
    define={**REGRET, "T0": "(3*G*D/(2*eps))**2"},
    given={
        **dynamic_ogd.given,
        "comparator": "u in V",
        "positive": "D > 0 and G > 0 and eps > 0",
        "step": "forall(projection(x[t+1], x[t] - D/(G*sqrt(t))*g[t], V), (t, 1, T))",
    },
    vectors="g u x",
    integers="T",
    trials=_anytime_runs,
    reads=lambda r: {"eps": r.get("eps", 1.0), "G": r.get("G", None) or r.D / r.eta},
    remark="T0 depends on neither the losses nor the comparator.",
    twin=ov.Twin(
        "0.99 for 3/2",
        ov.Witness(_TIGHT | {"x": [[1], [-1]], "D": 2, "G": 1, "V": "Lambda(z, norm(z)**2 <= 1)", "eps": 1}),
        claim="regret <= 0.99*G*D*sqrt(T)",
    ),
)

# One round, with the roots s and r of t - 1 and t, and the squared distances d before it and e after.
_falling_step = ov.Lemma(
    "falling-step",
    "a + G*r/(2*D)*e <= G*s/(2*D)*d + 3/2*G*D*(r - s)",
    given={
        "signs": "D > 0 and G > 0 and r > 0 and s >= 0 and r**2 == s**2 + 1",
        "bounds": "d <= D**2 and q <= G**2",
        "step": "D/(G*r)*a <= d/2 - e/2 + (D/(G*r))**2/2*q",
    },
)
_average_falls = ov.Lemma(
    "average-of-a-root",
    "R/T <= eps",
    given={"signs": "T > 0 and c > 0 and eps > 0", "rate": "R <= c*sqrt(T)", "late": "T >= (c/eps)**2"},
    script=lambda p, h: p.conclude(h.rate, p.have("c <= eps*sqrt(T)", p.have("c/eps <= sqrt(T)", h.late))),
)


@_falling_step.proof
def _(p: ov.Proof, h: Any) -> None:
    gap = p.have("1/(2*r) <= r - s", h.signs, p.square("r - s"))
    p.have("r - s >= 0", gap)
    near = p.cite(times_positive, h.bounds, a="d", b="D**2", c="G*(r - s)/(2*D)")
    p.conclude(h.step, near, h.bounds, p.cite(times_positive, gap, a="1/(2*r)", b="r - s", c="G*D"))


@no_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    inside = p.induct("forall(x[t] in V, (t, 1, T + 1))", h.step)
    p.define("d[t]", "norm(x[t] - u)**2")
    so_far = "Sum(l[t](x[t]) - l[t](u), (t, 1, n)) + G*sqrt(n)/(2*D)*d[n+1] <= 3/2*G*D*sqrt(n)"
    with p.induction(f"forall({so_far}, (n, 0, T))") as total:
        for fact in (inside, h.subgradient, h.step):
            fact.at("n + 1")
        step = p.cite(ogd_one_step, l="l[n+1]", g="g[n+1]", x="x[n+1]", y="x[n+2]", eta="D/(G*sqrt(n + 1))")
        near = p.cite(squares_in_order, h.diameter.at("x[n+1]", "u"), a="norm(x[n+1] - u)", b="D")
        short = p.cite(squares_in_order, h.lipschitz.at("n + 1"), a="norm(g[n+1])", b="G")
        names = {"d": "d[n+1]", "e": "d[n+2]", "q": "norm(g[n+1])**2", "r": "sqrt(n + 1)", "s": "sqrt(n)"}
        p.conclude(
            total.previous, p.cite(_falling_step, step, near, short, a="l[n+1](x[n+1]) - l[n+1](u)", **names)
        )
    rate = p.have(
        "regret <= 3/2*G*D*sqrt(T)", total.at("T"), p.have("G*sqrt(T)/(2*D)*d[T+1] >= 0", h.positive)
    )
    with p.show("implies(T >= T0, regret/T <= eps)") as late:
        p.conclude(p.cite(_average_falls, rate, *late.assumed, R="regret", c="3/2*G*D"))
    p.conclude(rate, late)
