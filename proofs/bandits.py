"""Bandit feedback."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.drawn_arms import BanditEntry
from ocoverify.catalogue.witnesses import TossWitness
from ocoverify.lemmas.elementary import times_positive
from ocoverify.lemmas.expectations.weights import reweighting

_HALVES, _AFTER_THE_LOSS = [0.5, 0.5], ["exp(-7)/(exp(-7) + 1)", "1/(exp(-7) + 1)"]


def _runs() -> list[ov.Run]:
    spread = (1 + ov.sample_gradients(8, 3)) / 2
    return [
        ov.play(ov.EXP3(0.34), [[1, 0]] * 6, ov.Simplex(2)),
        ov.play(ov.EXP3(0.8), spread, ov.Simplex(3), seed=1),
    ]


exp3_regret = BanditEntry(
    "exp3-regret",
    "E(Sum(coord(g[t], I[t]), (t, 1, T))) - Sum(coord(g[t], k), (t, 1, T)) <= log(dim)/eta + eta*dim*T/2",
    title="Expected regret of EXP3",
    define={
        "estimate[t, i]": "indicator(I[t] == i)*coord(g[t], i)/coord(x[t], i)",
        "kept[t, i]": "coord(x[t], i)*exp(-eta*estimate[t, i])",
    },
    given={
        "signs": "T >= 1 and eta > 0",
        "comparator": "1 <= k <= dim",
        "bounded": "forall(0 <= coord(g[t], i) <= 1, (t, 1, T), (i, 1, dim))",
        "start": "forall(coord(x[1], i) == 1/dim, (i, 1, dim))",
        "draw": "forall(drawn_from(I[t], x[t], t), (t, 1, T))",
        "step": "forall(coord(x[t+1], i) == kept[t, i]/Sum(kept[t, j], (j, 1, dim)), (t, 1, T), (i, 1, dim))",
    },
    vectors="g x",
    integers="I T k",
    random="I x",
    trials=_runs,
    reads=lambda r: {"k": r.get("k", 1 + int(np.argmin(r.g.sum(axis=0))))},
    remark="It is not in the lectures. The losses are fixed before the draws, and k is any arm.",
    twin=ov.Twin(
        "losses up to 7/2",
        TossWitness(
            {"T": 1, "eta": 1, "k": 2, "g": [[3.5, 0]], "I": [[1], [2]]}
            | {"x": [[_HALVES, _AFTER_THE_LOSS], [_HALVES, _HALVES]]},
            dimension=2,
        ),
        given={"bounded": "forall(0 <= coord(g[t], i) <= 7/2, (t, 1, T), (i, 1, dim))"},
    ),
)

_tuned = ov.Lemma(
    "exp3-total",
    "R <= log(d)/eta + eta*d*T/2",
    given={"signs": "eta > 0 and d > 0", "total": "eta*R <= -log(1/d) + eta**2*d*T/2"},
)


@exp3_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    """The logarithm of arm k's weight pays for the estimated regret, whose mean is the true one."""
    p.define("weight[t]", "log(coord(x[t], k))")
    p.define("mixed[t]", "Sum(coord(x[t], i)*estimate[t, i], (i, 1, dim))")
    p.define("square[t]", "Sum(coord(x[t], i)*estimate[t, i]**2, (i, 1, dim))")

    def whole(positive: ov.Fact) -> tuple[ov.Fact, ov.Fact]:
        kept = p.have("forall(0 < kept[t, i], (i, 1, dim))", positive)
        return kept, p.have("Sum(kept[t, j], (j, 1, dim)) > 0", kept.summed())

    p.have("dim >= 1")
    with p.induction("forall(forall(coord(x[t], i) > 0, (i, 1, dim)), (t, 1, T))", h.start) as weights:
        kept, total = whole(weights.previous)
        p.intro()
        p.conclude(h.step.at("t", "i"), kept.at("i"), total)
    with p.show("forall(1 <= I[t] <= dim, (t, 1, T))"):
        h.draw.at("t")[2].at()
    paid = "eta*(E(coord(g[t], I[t])) - coord(g[t], k)) <= E(weight[t+1]) - E(weight[t]) + eta**2*dim/2"
    with p.show(f"forall(E(weight[t+1]) <= 0 and {paid}, (t, 1, T))") as rounds:
        draw, bounded = h.draw.at("t"), h.bounded.at("t")
        h.step.at("t", "k")
        draw[2].at()
        whole(positive := weights.at("t"))
        p.have("forall(eta*estimate[t, i] >= 0, (i, 1, dim))", positive, bounded)
        names = {"p": "Lambda(i, coord(x[t], i))", "z": "Lambda(i, eta*estimate[t, i])"}
        surely = p.cite(reweighting, **names, q="coord(x[t+1], k)", j="k", d="dim")
        played = p.have("E(mixed[t]) == E(coord(g[t], I[t]))", draw, positive)
        unbiased = p.have("E(estimate[t, k]) == coord(g[t], k)", draw, positive)
        spread = p.have("E(square[t]) <= dim", draw, positive, bounded)
        averaged = p.have(
            "eta*(E(mixed[t]) - E(estimate[t, k])) <= E(weight[t+1]) - E(weight[t]) + eta**2*E(square[t])/2",
            surely[1],
        )
        p.have("E(weight[t+1]) <= 0", surely[0])
        scaled = (mean.under("Lambda(y, eta*y)") for mean in (played, unbiased))
        p.conclude(averaged, *scaled, p.cite(times_positive, spread, a="E(square[t])", b="dim", c="eta**2"))
    first = p.have("E(weight[1]) == log(1/dim)", h.start.at("k").under("Lambda(y, log(y))"))
    total = p.have(f"forall({paid}, (t, 1, T))", rounds).summed()
    known = total, p.telescope("Lambda(t, E(weight[t]))", "1", "T"), first, rounds.at("T")[0]
    p.conclude(p.cite(_tuned, *known, R="Sum(E(coord(g[t], I[t])) - coord(g[t], k), (t, 1, T))", d="dim"))
