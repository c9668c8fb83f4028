"""Betting on vectors."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.betting import kt_linear_regret, kt_radius_defined
from ocoverify.lemmas.regret import REGRET, linearised_regret

from .coin_betting import seesaw


def _runs() -> list[ov.Trial]:
    sequences = ov.sample_gradients(15, 3), [[0, 1, 0]] * 10
    runs = [ov.play(ov.VectorKT(eps=0.5), losses, ov.Reals(3)) for losses in sequences]
    return [ov.Trial(run, {"u": -run.gradients.sum(axis=0)}) for run in runs]


def _wealth(r: Reading) -> dict[str, Any]:
    return {"W": dict(enumerate(r.eps - np.append(0, np.einsum("ti,ti->t", r.g, r.x[:-1]).cumsum())))}


def _seesaw_in_the_plane(T: int) -> ov.Witness:
    """Return the losing game of the KT bettor, first along one axis and then along the other."""
    game, axes = seesaw(T), np.repeat(np.eye(2, dtype=int), [T // 4 * 2, T - T // 4 * 2], axis=0).tolist()
    g, x = (
        [[sign * a * e for e in axis] for a, axis in zip(game[name], axes, strict=True)]
        for name, sign in (("x", -1), ("w", 1))
    )
    loss = "Lambda(t, Lambda(y, inner(g[t], y)))"
    return ov.Witness({"T": T, "eps": 1, "W": game["C"], "g": g, "x": x, "u": [0, 0], "l": loss}, dimension=2)


kt_vector_regret = ov.Entry(
    "kt-vector-regret",
    "regret <= norm(u)*sqrt(T*log(1 + exp(1)*T**2*norm(u)**2/eps**2)) + eps",
    title="The KT bettor in any dimension",
    define={**REGRET, "S[t]": "Sum(g[i], (i, 1, t))"},
    given={
        "horizon": "T >= 1",
        "start": "W[0] == eps and eps > 0",
        "subgradient": "forall(subgradient(g[t], l[t], x[t]), (t, 1, T))",
        "lipschitz": "forall(norm(g[t]) <= 1, (t, 1, T))",
        "step": "forall(x[t] == -W[t-1]*S[t-1]/t, (t, 1, T))",
        "wealth": "forall(W[t] == W[t-1] - inner(g[t], x[t]), (t, 1, T))",
    },
    vectors="g u x y",
    integers="T t",
    trials=_runs,
    reads=_wealth,
    twin=ov.Twin(
        "an additive 3 eps/4 for eps",
        _seesaw_in_the_plane(10),
        claim="regret <= norm(u)*sqrt(T*log(1 + exp(1)*T**2*norm(u)**2/eps**2)) + 3*eps/4",
    ),
)


@kt_vector_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.cite(kt_radius_defined, a="norm(u)/eps")
    p.conclude(p.cite(linearised_regret, V="everywhere"), p.cite(kt_linear_regret))
