"""Why lazy experts cannot track a moving comparator."""

from typing import Any

import numpy as np

import ocoverify as ov

from .dynamic_ensemble import each_expert


def _mixtures() -> list[ov.Trial]:
    m, rates = 6, [0.1, 0.5, 2.0]
    g = np.repeat([1.0, -1.0], m)
    experts = [ov.play(ov.LazyFTRL(eta), g, ov.Box(1)).iterates[:, 0] for eta in rates]
    weights = np.random.default_rng(0).dirichlet(np.ones(3), size=2 * m).T
    values = {"m": m, "T": 2 * m, "K": 3, "g": g, "u": -g, "y": experts, "q": weights}
    values |= {"eta": lambda k, t: rates[k - 1], "x": (weights * experts).sum(axis=0)}
    return [ov.Trial(values=values)]


_LEADER = [0] + [-1] * 9 + [0] * 10  # the best of them: bold until the switch, and then still

dynamic_ftrl_fails = ov.Entry(
    "dynamic-ftrl-fails",
    "Sum(g[t]*(x[t] - u[t]), (t, 1, T)) >= T/2 and Sum(Abs(u[t+1] - u[t]), (t, 1, T - 1)) == 2",
    title="Every mixture of lazy leaders on [-1, 1] has linear dynamic regret after one switch",
    define={"S[t]": "Sum(g[i], (i, 1, t))"},
    given={
        "horizon": "m >= 1 and T == 2*m and K >= 1",
        "gradients": "forall(g[t] == ite(t <= m, 1, -1), (t, 1, T))",
        "comparators": "forall(u[t] == -g[t], (t, 1, T))",
        "rates": each_expert("eta[k, t] >= 0"),
        "experts": each_expert("y[k, t] == Max(-1, Min(1, -eta[k, t]*S[t-1]))"),
        "weights": each_expert("q[k, t] >= 0"),
        "total": "forall(Sum(q[k, t], (k, 1, K)) == 1, (t, 1, T))",
        "mixture": "forall(x[t] == Sum(q[k, t]*y[k, t], (k, 1, K)), (t, 1, T))",
    },
    integers="K T m",
    trials=_mixtures,
    remark="The slide obtains the dynamic bound from FTRL experts. It needs gradient descent experts.",
    twin=ov.Twin(
        "0.56 T for T/2",
        ov.Witness(
            {"m": 10, "T": 20, "K": 1, "g": [1] * 10 + [-1] * 10, "u": [-1] * 10 + [1] * 10, "x": _LEADER}
            | {"eta": [[1] * 10 + [0] * 10], "q": [[1] * 20], "y": [_LEADER]}
        ),
        claim="Sum(g[t]*(x[t] - u[t]), (t, 1, T)) >= 0.56*T",
    ),
)


@dynamic_ftrl_fails.proof
def _(p: ov.Proof, h: Any) -> None:
    """The gradients' sum never turns negative, so no expert ever moves to the positive side."""
    sums = p.induct("forall(S[n] == Min(n, T - n), (n, 0, T))", h.gradients)
    with p.show("forall(-1 <= x[t] <= 0, (t, 1, T))") as negative:
        ahead = p.have("S[t-1] >= 0", sums.at("t - 1"))
        with p.show("forall(-1 <= y[k, t] <= 0, (k, 1, K))") as each:
            p.conclude(p.have("eta[k, t]*S[t-1] >= 0", ahead), h.experts.at("t", "k"))
        bounds = ("-q[k, t] <= q[k, t]*y[k, t]", "q[k, t]*y[k, t] <= 0")
        mixed = [p.have(f"forall({bound}, (k, 1, K))", each).summed() for bound in bounds]
        p.conclude(*mixed, h.total.at("t"), h.mixture.at("t"))
    regret = "Sum(g[t]*(x[t] - u[t]), (t, 1, n)) >= Max(0, n - m)"
    with p.induction(f"forall({regret}, (n, 0, T))") as grows:
        p.conclude(grows.previous, *(fact.at("n + 1") for fact in (negative, h.gradients, h.comparators)))
    path = "Sum(Abs(u[t+1] - u[t]), (t, 1, n)) == ite(n < m, 0, 2)"
    with p.induction(f"forall({path}, (n, 0, T - 1))") as moves:
        p.conclude(
            moves.previous, *(f.at(t) for f in (h.gradients, h.comparators) for t in ("n + 1", "n + 2"))
        )
    p.conclude(grows.at("T"), moves.at("T - 1"))
