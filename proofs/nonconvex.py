"""From online to non-convex optimization."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.enumerating import RandomEntry
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.coins import monotone_mean
from ocoverify.lemmas.euclidean import half_square_gradient
from ocoverify.lemmas.probability import Averaging

from .lemmas.stochastic_blocks import (
    EXACT,
    ORACLE,
    SLOPE,
    algorithm,
    mean_slope,
    one_block,
    round_notation,
    steps_are_online,
)

# Exact for cubics, and so for the slope of a quartic F along a step.
_GAUSS = {0.5 - 12**-0.5: 0.5, 0.5 + 12**-0.5: 0.5}


def _two_blocks(r: Reading) -> ov.Trial:
    """The learner on two blocks of two rounds, each with one of the run's first two losses."""
    if not isinstance(r.run.learner, ov.OnlineToNonconvex):
        raise ov.InputError("this statement is confirmed on a run of OnlineToNonconvex or of a subclass")
    learner, losses = replace(r.run.learner, T=2), r.l[:2]
    law: dict[float, float] = dict.fromkeys(range(len(losses)), 1 / len(losses))
    draws = ov.Draws([_GAUSS, law] * 4)

    def g(y: np.ndarray, z: float) -> np.ndarray:
        return losses[int(z) % len(losses)].subgradient(y)

    def grad(y: np.ndarray) -> np.ndarray:
        return np.mean([g(y, z) for z in law], axis=0)

    def F(y: np.ndarray) -> float:
        return sum(loss.value(y) for loss in losses) / len(losses)

    @cache
    def state(past: tuple[float, ...]) -> Any:
        """The position that the learner drew for itself is replaced by the outcome's."""
        if not past:
            return learner.start(r.run.x1, r.V)
        before = state(past[:-2])
        placed = before._replace(x=before.anchor + past[-2] * before.step)
        return learner.update(placed, losses[int(past[-1])], len(past) // 2, r.V)

    def at(k: int, t: int, w: Any) -> Any:
        return state(tuple(map(w, range(1, 4 * (k - 1) + 2 * (t - 1) + 1))))

    states = [*map(state, sorted({w[: 2 * n] for w in draws.outcomes for n in range(5)}))]
    visited = [each.anchor + s * each.step for each in states for s in _GAUSS]
    steps = np.unique([each.step for each in states], axis=0)
    points = [*visited[:: len(visited) // 3], *steps[:: len(steps) // 4 or 1], 0 * r.run.x1]
    values = {
        "T": 2,
        "K": 2,
        "delta": learner.delta,
        "G": learner.G,
        "x0": r.run.x1,
        "F": F,
        "grad": grad,
        "g": g,
    }
    values |= {"U": lambda X: sum(X(s) for s in _GAUSS) / 2, "N": lambda _: True}
    values |= {"x": lambda k, t, w: at(k, t, w).anchor, "d": lambda k, t, w: at(k, t, w).step}
    values["low"] = min(map(F, [*visited, *points]))
    values["sigma"] = max(np.linalg.norm(g(y, 0) - grad(y)) for y in visited)
    quartic = [lambda s: s**4, lambda s: 4 * s**3]
    return draws.trial(values, {"vector": points, ("real", "real"): quartic})


def _double_well() -> list[ov.Run]:
    def tilted(c: float) -> ov.Loss:
        return ov.CustomLoss(lambda y: (y @ y - 1) ** 2 / 4 + c * y[0], lambda y: (y @ y - 1) * y + c)

    losses = [tilted(0.2), tilted(-0.2)]
    return [ov.play(ov.OnlineToNonconvex(delta=0.5, T=2, G=0.6), losses, ov.Reals(1), [0.5])]


_RATE = "Sum(E(Lambda(w, size[k](w)/T)), (k, 1, K))/K <= (F(x0) - low)*T/(delta*K*T) + ({} + sigma)/sqrt(T)"
_EARLIER = "2*(k - 1)*T"
_MIDPOINT, _HALVES = "Lambda(X, X(1/2))", "Lambda(s: integer, 1/2)"

online_to_nonconvex = RandomEntry(
    "online-to-nonconvex",
    _RATE.format("G"),
    title="Steps chosen by gradient descent find a near-stationary block",
    define={
        "R": "delta/T",
        **round_notation("k, ", _EARLIER),
        "size[k](w)": "norm(Sum(grad(point[k, t](w)), (t, 1, T)))",
        **SLOPE,
    },
    given={
        **ORACLE,
        "uniform": "uniform_law(U, N)",
        "smooth": "forall(gradient(grad(y), F, y), y)",
        "blocks": "K >= 1 and delta > 0",
        "bounded": "forall(F(y) >= low, y)",
        "start": "forall(x[1, 1](w) == x0, w)",
        "carry": "forall(x[k+1, 1](w) == x[k, T+1](w), (k, 1, K), w)",
        **algorithm("k, ", "(k, 1, K), "),
    },
    vectors="d g grad v x x0 y",
    integers="K T",
    outcome="w",
    trials=_double_well,
    enumerates=_two_blocks,
    remark="Round t of block k moves from x[k, t] by the step d[k, t]. It takes two draws: a uniform place"
    " along the step, and the oracle's noise, coded by a real number. The moments of the gradients are"
    " bounded only at the points visited. F need not be locally Lipschitz, as those bounds make its"
    " slope along each step integrable.",
    # No closed term is the uniform law, so the twin assumes what the proof takes from it.
    twin=ov.Twin(
        "0.999 G for G, and any law that averages F's slopes as the uniform one does",
        ov.Witness(
            {"T": 1, "K": 1, "G": 1, "sigma": 0, "delta": 1000, "low": 0, "x0": [1]}
            | {"E": f"Lambda(X, X({_HALVES}))", "U": _MIDPOINT, "P": _MIDPOINT}
            | dict.fromkeys("LMN", "everywhere")
            | {"F": "Lambda(y, norm(y)**2/2)", "grad": "Lambda(y, y)", "g": "Lambda(y, Lambda(z, y))"}
            | {"d": "Lambda(k, Lambda(t, Lambda(w, 0)))", "x": "Lambda(k, Lambda(t, Lambda(w, x0)))"},
            lemmas=[half_square_gradient, monotone_mean(f"Lambda(X, X({_HALVES}))", [_HALVES])],
            words={"E P U L M N": "Every draw is 1/2, and all functions are integrable"},
        ),
        claim=_RATE.format("0.999*G"),
        given={"uniform": f"expectation(U, N) and {EXACT}"},
    ),
)

_rate = ov.Lemma(
    "nonconvex-rate",
    "s/T/K <= gap*T/(delta*K*T) + c/sqrt(T)",
    given={"signs": "T > 0 and K > 0 and delta > 0", "bound": "delta/T*s <= gap + K*delta/T*c*sqrt(T)"},
)


@online_to_nonconvex.proof
def _(p: ov.Proof, h: Any) -> None:
    space = Averaging(p, h.space)
    p.have("R > 0", h.blocks, h.signs)
    p.cite(mean_slope)

    def of_block(lemma: ov.Lemma) -> ov.Fact:
        for hypothesis in (h.draws, h.restart, h.step, h.move, h.moment, h.variance):
            hypothesis.at("k")
        with p.unsaid():
            p.have(f"{_EARLIER} >= 0", h.signs)
        return p.cite(lemma, x="x[k]", d="d[k]", o=_EARLIER)

    with p.unsaid(), p.show("determined(x[1, 1], 0)", "w v"):
        p.conclude(h.start.at("w"), h.start.at("v"))
    with p.induction(f"forall(determined(x[k, 1], {_EARLIER}), (k, 1, K))") as online:
        last = of_block(steps_are_online)[0].at("T + 1")
        p.intro("w v")
        p.conclude(last.at("w", "v"), h.carry.at("k", "w"), h.carry.at("k", "v"))
    p.define("change[k](w)", "F(x[k, T+1](w)) - F(x[k, 1](w))")
    each = "R*E(size[k]) + E(change[k]) <= R*(G + sigma)*sqrt(T)"
    with p.show(f"forall(size[k] in L and change[k] in L and {each}, (k, 1, K))") as blocks:
        online.at("k")
        p.conclude(of_block(one_block))
    total = "Sum(change[k](w), (k, 1, K))"
    with p.show(f"forall({total} >= low - F(x0), w)") as surely:
        with p.show("forall(change[k](w) == F(x[k+1, 1](w)) - F(x[k, 1](w)), (k, 1, K))") as carried:
            p.conclude(h.carry.at("k", "w").under("F"))
        ends = h.start.at("w").under("F"), h.bounded.at("x[K+1, 1](w)")
        p.conclude(carried.summed(), p.telescope("Lambda(k, F(x[k, 1](w)))", "1", "K"), *ends)
    means = space.summed("change[k](w)", "k", "K", blocks), space.at_least(total, "low - F(x0)", surely)
    p.define("spent", "Sum(E(size[k]), (k, 1, K))")
    with p.unsaid(), p.show(f"forall({each}, (k, 1, K))") as bounds:
        p.conclude(blocks.at("k")[2])
    added = p.have("R*spent <= F(x0) - low + K*R*(G + sigma)*sqrt(T)", bounds.summed(), *means)
    with p.unsaid(), p.show("forall(E(Lambda(w, size[k](w)/T)) == E(size[k])/T, (k, 1, K))") as scaled:
        blocks.at("k")
        p.conclude(space.linear({"size[k](w)": "1/T"}))
    p.conclude(scaled.summed(), p.cite(_rate, added, s="spent", gap="F(x0) - low", c="G + sigma"))
