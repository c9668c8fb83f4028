"""The speed and memory of `ov.play`, each beside its baseline: python benchmarks/runs.py [SECTION ...]"""

import math
import sys
import time
import tracemalloc
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from river import optim
from threadpoolctl import threadpool_limits

import ocoverify as ov

ETA = 0.1


def seconds(action, repeats=3):
    """The least CPU time of a few calls."""
    best = math.inf
    for _ in range(repeats):
        start = time.process_time()
        action()
        best = min(best, time.process_time() - start)
    return best


def report(name, ours, baseline, target, unit="us/round"):
    ratio = baseline / ours
    verdict = "ok" if ratio >= target else "MISSED"
    print(
        f"{name:44} {ours:9.2f} against {baseline:9.2f} {unit:9} {ratio:7.1f}x  target {target:g}x {verdict}"
    )


def gradients(*shape, drift=0.1):
    g = np.random.default_rng(0).normal(drift, size=shape)
    return g / np.linalg.norm(g, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Momentum(ov.Learner):
    """A user's class. With `clip`, it calls np.linalg.norm and branches on the result."""

    clip: float | None = None

    def start(self, x1, V):
        return x1, x1

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        x, previous = state
        g = loss.subgradient(x)
        if self.clip and (norm := np.linalg.norm(g)) > self.clip:
            g = g * (self.clip / norm)
        return V.project(x - ETA * g + 0.5 * (x - previous)), x


def plain_loop(sequence, momentum=False, clip=None):
    """The iterates and the regret on the unit ball, as one would write them in NumPy."""
    iterates = np.empty_like(sequence)
    x = previous = np.zeros(sequence.shape[1])
    for t, g in enumerate(sequence):
        iterates[t] = x
        if clip and (norm := np.linalg.norm(g)) > clip:
            g = g * (clip / norm)
        y = x - ETA * g + 0.5 * (x - previous) if momentum else x - ETA * g
        x, previous = y / max(1.0, np.linalg.norm(y)), x
    return (iterates * sequence).sum() + np.linalg.norm(sequence.sum(axis=0))


def against_loops(name, sequences, played, target):
    V, rounds = ov.Ball(10), sequences[..., 0].size / 1e6
    for label, learner, options in [
        ("OGD", ov.OGD(ETA), {}),
        ("a user's class", Momentum(), {"momentum": True}),
        ("a user's class that branches", Momentum(0.75), {"momentum": True, "clip": 0.75}),
    ]:
        expected = []
        loop = seconds(lambda o=options, e=expected: e.append([plain_loop(g, **o) for g in sequences]), 2)
        np.testing.assert_allclose(ov.play(learner, played, V).regret(), expected[0], rtol=1e-9)
        ours = seconds(lambda learner=learner: ov.play(learner, played, V).regret())
        report(f"{name}, {label}", ours / rounds, loop / rounds, target)


def batch():
    g = gradients(500, 1000, 10) * np.random.default_rng(1).uniform(0.5, 1, size=(500, 1000, 1))
    against_loops("batch", g, g, 20)


def single():
    g = gradients(50_000, 10)
    against_loops("one run", g[None], g, 0.5)


def river():
    for name, learner, peer, T in [
        ("AdaGrad", ov.AdaGrad(D=ETA), lambda: optim.AdaGrad(ETA), 5000),
        ("ONS", ov.ONS(1.0, eps=1.0), lambda: optim.Newton(1.0, eps=1.0), 2000),
    ]:
        g = gradients(T, 100)
        rows = [dict(enumerate(row)) for row in g.tolist()]

        def theirs(peer=peer, rows=rows):
            optimiser, w = peer(), dict.fromkeys(range(100), 0.0)
            for row in rows:
                w = optimiser.step(w, row)

        ours = seconds(lambda learner=learner, g=g: ov.play(learner, g, ov.Reals(100)))
        report(f"{name} at d=100 against river", ours / T * 1e6, seconds(theirs) / T * 1e6, 2)


def steps():
    d, T, rebuilt = 20, 200, 15
    g = gradients(T, d, drift=0.5)
    squares = [ov.SquareLoss(row, 5.0) for row in g]
    A = np.eye(d) + g.T @ g
    for name, V, constraints, target in [
        ("ball", ov.Ball(d), lambda x: [cp.norm(x) <= 1], 20),
        ("box", ov.Box(d, -0.2, 0.2), lambda x: [x >= -0.2, x <= 0.2], 20),
        ("simplex", ov.Simplex(d), lambda x: [x >= 0, cp.sum(x) == 1], 20),
        ("cvxpy set", ov.ConvexSet(d, lambda x: [cp.norm1(x) <= 1]), lambda x: [cp.norm1(x) <= 1], 2),
    ]:
        for label, learner, losses, objective in [
            ("ONS", ov.ONS(1.0, eps=1.0), g, lambda x, y: cp.quad_form(x - y, A)),
            ("FTRL, linear", ov.FTRL(ETA), g, lambda x, y: y @ x + cp.sum_squares(x)),
            ("FTRL, square", ov.FTRL(ETA), squares, lambda x, y: y @ x + cp.quad_form(x, A)),
        ]:

            def rebuild(objective=objective, constraints=constraints):
                for y in g[:rebuilt]:
                    x = cp.Variable(d)
                    cp.Problem(cp.Minimize(objective(x, 3 * y)), constraints(x)).solve(cp.CLARABEL)

            ours = seconds(lambda learner=learner, losses=losses, V=V: ov.play(learner, losses, V))
            report(
                f"{label} on the {name} against cvxpy",
                ours / T * 1e6,
                seconds(rebuild) / rebuilt * 1e6,
                target,
            )


def leaders():
    """Against a new cvxpy problem in all the examples so far, written with matrices."""
    T, d = 300, 10
    features = gradients(T, d, drift=0)
    labels = np.sign(features.sum(axis=1) + np.random.default_rng(1).normal(0, 0.5, T))
    signed, sampled = labels[:, None] * features, range(15, T, 30)
    for kind, of_margins in [
        (ov.HingeLoss, lambda m: cp.pos(1 - m)),
        (ov.AbsoluteLoss, lambda m: cp.abs(1 - m)),
        (ov.LogisticLoss, lambda m: cp.logistic(-m)),
    ]:
        losses = list(map(kind, features, labels))
        for V in (ov.Ball(d, 3), ov.Box(d)):
            for learner, weight in [(ov.FTRL(1.0), 1), (ov.FTL(), 0)]:

                def rebuild(of_margins=of_margins, V=V, weight=weight):
                    for t in sampled:
                        x = cp.Variable(d)
                        total = cp.sum(of_margins(signed[:t] @ x)) + (cp.sum_squares(x) / 2 if weight else 0)
                        limits = [cp.norm(x) <= 3] if isinstance(V, ov.Ball) else [x >= -1, x <= 1]
                        cp.Problem(cp.Minimize(total), limits).solve(cp.CLARABEL)

                ours = seconds(lambda learner=learner, losses=losses, V=V: ov.play(learner, losses, V))
                name = ", ".join(named.__name__ for named in (type(learner), kind, type(V)))
                report(f"{name} against cvxpy", ours / T * 1e6, seconds(rebuild) / len(sampled) * 1e6, 20)


def memory():
    block = gradients(1000, 10)

    def peak(T):
        tracemalloc.start()
        ov.play(ov.OGD(ETA), (block[t % 1000] for t in range(T)), ov.Ball(10), keep_iterates=False).regret()
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size / 1000

    report("peak memory, T=10^6 against T=10^4", peak(10**6), peak(10**4), 0.8, "kB")


def adaptive():
    for name, V in [("ball", ov.Ball(10)), ("simplex", ov.Simplex(10))]:
        run = ov.play(ov.OGD(0.02), gradients(10_000, 10, drift=0), V)

        def every_window(run=run, V=V):
            sums = np.vstack([np.zeros(10), run.gradients.cumsum(axis=0)])
            suffered = np.append(0, run.losses.cumsum())
            return max(
                (suffered[i + 1 :] - suffered[i] - V.min_linear(sums[i + 1 :] - sums[i])).max()
                for i in range(run.T)
            )

        report(
            f"adaptive regret, T=10^4, {name}", seconds(run.adaptive_regret), seconds(every_window, 1), 2, "s"
        )


if __name__ == "__main__":
    sections = {
        section.__name__: section for section in (batch, single, river, steps, leaders, memory, adaptive)
    }
    with threadpool_limits(1):
        for chosen in sys.argv[1:] or sections:
            sections[chosen]()
