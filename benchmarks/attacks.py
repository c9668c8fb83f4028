"""How good and how fast `ov.attack` is: python benchmarks/attacks.py [SECTION ...]"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import sympy
from scipy.optimize import differential_evolution
from threadpoolctl import threadpool_limits

import ocoverify as ov

ROOT = 1 / sympy.sqrt(sympy.Symbol("t"))


@dataclass(frozen=True)
class Momentum(ov.Learner):
    eta: float
    beta: float

    def start(self, x1, V):
        return x1, 0 * x1

    def predict(self, state):
        x, _ = state
        return x

    def update(self, state, loss, t, V):
        x, velocity = state
        moved = V.project(x - self.eta * loss.subgradient(x) + self.beta * velocity)
        return moved, moved - x


@dataclass(frozen=True)
class Rule(ov.Learner):
    """`step(V, g, x, a, b, x1)` gives the next point and the two vectors that it remembers."""

    step: Callable
    remembers_points: bool = False

    def start(self, x1, V):
        memory = x1 if self.remembers_points else 0 * x1
        return x1, memory, memory, x1

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        return *self.step(V, loss.subgradient(state[0]), *state), state[-1]


def delayed(V, g, x, older, newer, x1):
    return V.project(x - 0.25 * older), newer, g


def anchored(V, g, x, a, b, x1):
    return V.project(0.9 * x + 0.1 * x1 - 0.3 * g), a, b


def discounted(V, g, x, total, b, x1):
    total = 0.8 * total + g
    return V.project(x1 - 0.4 * total), total, b


def averaged(V, g, x, z, b, x1):
    z = V.project(z - 0.4 * g)
    return 0.5 * x + 0.5 * z, z, b


def two_rates(V, g, x, slow, fast, x1):
    slow, fast = V.project(slow - 0.1 * g), V.project(fast - 0.6 * g)
    return 0.5 * (slow + fast), slow, fast


def damped_leader(V, g, x, total, b, x1):
    total = 0.7 * total + g
    return 0.7 * x + 0.3 * V.argmin_linear(total), total, b


def timed(action, *arguments, **options):
    start = time.process_time()
    return action(*arguments, **options), time.process_time() - start


def shares(learners, T):
    """Search alone, on the program's own hull with its vertices shuffled, as a share of the upper end."""
    for name, learner in learners.items():
        worst = ov.worst_case(learner, T)
        V = ov.Hull(np.random.default_rng(T).permutation(worst.adversary.vertices))
        found, seconds = timed(ov.attack, learner, V, T, x1=worst.adversary.start, program=False, timeout=600)
        share = found.regret / worst.upper
        verdict = "ok" if share >= 0.95 else "MISSED"
        print(f"{name:16} T={T}  {share:6.1%} in {seconds:4.1f} s  target 95% {verdict}")


def certified():
    """The families of learners on which the search was tuned."""
    for T in (10, 20):
        learners = {
            "OGD, 1/sqrt t": ov.OGD(ROOT),
            "lazy FTRL": ov.LazyFTRL(ROOT),
            "momentum 0.8": Momentum(0.2, 0.8),
            "optimistic OGD": ov.OptimisticOGD(0.2),
            "FTL": ov.FTL(linearised=True),
            "Frank-Wolfe": ov.OnlineFrankWolfe.tuned(T),
        }
        shares(learners, T)


def untuned():
    """Learners that were written after the search was finished."""
    steps = (delayed, anchored, discounted, averaged, two_rates, damped_leader)
    for T in (8, 16):
        shares({step.__name__: Rule(step, step in (averaged, two_rates)) for step in steps}, T)


def linear():
    """The growth rate of the regret found, where it is known to be linear in T."""
    cases = {
        "Adam": (ov.Adam(0.5, 0, 0.1), None),
        "FTL": (ov.FTL(), None),
        "lazy FTRL, dynamic": (ov.LazyFTRL(ROOT), ov.DynamicRegret(2)),
        "AMSGrad, for contrast": (ov.AMSGrad(0.5, 0, 0.1), None),
    }

    def experiment(T, name):
        learner, measure = cases[name]
        return ov.attack(learner, ov.Box(1), T, measure=measure, effort=0.2, timeout=600)

    table = ov.sweep(experiment, name=list(cases), T=[100, 300, 1000], jobs=1)
    for row in table.rows[2::3]:
        exponent = table.growth(name=row["name"]).exponent
        print(f"{row['name']:22} regret {row['regret']:6.1f} at T=1000, growing as T^{exponent:.2f}")


def evolved(learner, V, T, seconds):
    """SciPy's differential evolution on batched runs: the best regret after this much CPU time."""
    end = time.process_time() + seconds

    def costs(columns):
        g = columns.T.reshape(-1, T, V.dimension)
        return -ov.play(learner, g / np.maximum(1, np.linalg.norm(g, axis=2, keepdims=True)), V).regret()

    options = {
        "popsize": 1,
        "maxiter": 10**9,
        "tol": 0,
        "polish": False,
        "vectorized": True,
        "updating": "deferred",
    }
    bounds = [(-1.5, 1.5)] * (T * V.dimension)
    return -differential_evolution(
        costs, bounds, seed=0, callback=lambda *_: time.process_time() > end, **options
    ).fun


def peers():
    """Against a general optimiser that is given twice the CPU time."""
    cases = [
        (Momentum(0.1, 0.5), ov.Ball(3)),
        (ov.Adam(0.3), ov.Box(2)),
        (ov.AdaGradNorm(), ov.Ball(5)),
        (ov.ONS(1), ov.Ball(2)),
    ]
    for learner, V in cases:
        found, seconds = timed(ov.attack, learner, V, 100, program=False, timeout=600)
        peer, floor = (
            evolved(learner, V, 100, 2 * seconds),
            ov.constructions.random_signs(learner, V, 100).regret,
        )
        print(
            f"{type(learner).__name__:12} regret {found.regret:6.1f} in {seconds:4.1f} s; "
            f"differential evolution {peer:6.1f} in twice that; random signs {floor:6.1f}"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        for section in (certified, untuned, linear, peers):
            if section.__name__ in (sys.argv[1:] or [section.__name__]):
                section()
