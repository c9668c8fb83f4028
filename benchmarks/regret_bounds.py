"""How tight and how quick `regret_bound` is: python benchmarks/regret_bounds.py [HORIZON ...]

No other tool proves a bound for every horizon, so the peer is PEPit's answer for the single horizon 20.
"""

import sys
import time
import tracemalloc
from dataclasses import dataclass

import PEPit
from attacks import Momentum
from PEPit.functions import ConvexIndicatorFunction, ConvexLipschitzFunction
from PEPit.primitive_steps import proximal_step

import ocoverify as ov


@dataclass(frozen=True)
class Delayed(ov.Learner):
    eta: float
    delay: int

    def start(self, x1, V):
        return x1, (0 * x1,) * self.delay

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        oldest, *queue = *state[1], loss.subgradient(state[0])
        return V.project(state[0] - self.eta * oldest), tuple(queue)


def pepit_momentum(eta, beta, T):
    problem = PEPit.PEP()
    domain = problem.declare_function(ConvexIndicatorFunction, D=1)
    x, u = (proximal_step(problem.set_initial_point(), domain, 1)[0] for _ in range(2))
    previous, regret = x, 0
    for _ in range(T):
        loss = problem.declare_function(ConvexLipschitzFunction, M=1)
        g, value = loss.oracle(x)
        regret = value - loss(u) + regret
        x, previous = proximal_step(x - eta * g + beta * (x - previous), domain, 1)[0], x
    problem.set_performance_metric(regret)
    return problem.solve(verbose=0)


def timed(job):
    started = time.process_time()
    return job(), time.process_time() - started


def peak(job):
    tracemalloc.start()
    job()
    largest = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return largest


def main(horizons):
    ov.regret_bound(ov.OGD(1))  # imports are not timed
    print(f"{'learner':32} {'CPU s':>6}  bound / certified lower end, at T = {horizons}")
    for eta in (0.03, 0.1, 0.3):
        for learner in (
            ov.OGD(eta),
            ov.LazyFTRL(eta),
            ov.OptimisticOGD(eta),
            Momentum(eta, 0.5),
            Delayed(eta, 3),
        ):
            result, seconds = timed(lambda learner=learner: ov.regret_bound(learner))
            ratios = [float(result.bound.subs("T", T)) / ov.worst_case(learner, T).lower for T in horizons]
            print(f"{learner!r:32} {seconds:6.2f} ", *(f"{ratio:.3f}" for ratio in ratios), flush=True)
    ours, theirs = (lambda: ov.regret_bound(Momentum(0.1, 0.4))), (lambda: pepit_momentum(0.1, 0.4, 20))
    print(f"PEPit at T = 20 / every T: {timed(theirs)[1] / timed(ours)[1]:.1f} times the CPU time, ", end="")
    print(f"{peak(theirs) / peak(ours):.1f} times the memory that Python allocates")


if __name__ == "__main__":
    main([int(argument) for argument in sys.argv[1:]] or [8, 30])
