"""`ov.worst_case` beside PEPit: python benchmarks/worst_case.py [CASE ... | --solvers]

Each measurement runs in a fresh process on one thread. Time is CPU time after imports, certification
included; memory is the process's peak. PEPit needs about 4 GB at T = 30.
With --solvers, the peers are the same programs solved by Clarabel and SCS in place of the built-in method.
"""

import json
import math
import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass

import sympy

import ocoverify as ov
from ocoverify.online.steps import step_size

t = sympy.Symbol("t")


@dataclass(frozen=True)
class Descent(ov.Learner):
    """The targets hold for a user's classes, so these three are not the built-in ones."""

    eta: object

    def start(self, x1, V):
        return x1, x1, 0

    def predict(self, state):
        return state[0]

    def update(self, state, loss, t, V):
        return V.project(state[0] - step_size(self.eta, t) * loss.subgradient(state[0])), state[1], 0


@dataclass(frozen=True)
class Leader(Descent):
    def update(self, state, loss, t, V):
        total = state[2] + loss
        return V.argmin(total, centre=state[1], weight=1 / self.eta), state[1], total


@dataclass(frozen=True)
class FrankWolfe(Descent):
    sigma: float

    def update(self, state, loss, t, V):
        x, x1, total = state
        total = loss.subgradient(x) + total
        return (1 - self.sigma) * x + self.sigma * V.argmin_linear(x - x1 + self.eta * total), x1, total


def frank_wolfe(T):
    return FrankWolfe((3 / T) ** 0.75 / 2, math.sqrt(3 / T))


# name: (learner, T, PEPit's example, target)
CASES = {
    "ogd-30": (Descent(30**-0.5), 30, "gradient_descent", "50x faster, 10x less memory, width 1e-5"),
    "ogd-decreasing-30": (
        Descent(1 / sympy.sqrt(t)),
        30,
        "decreasing",
        "50x faster, 10x less memory, width 1e-5",
    ),
    "frank-wolfe-30": (frank_wolfe(30), 30, "frank_wolfe", "5x faster, width 1e-5"),
    "ftrl-10": (Leader(10**-0.5), 10, "follow_regularized_leader", "20x faster, width 1e-5"),
    "ogd-1000": (Descent(1 / sympy.sqrt(t)), 1000, None, "60 s, 2 GB, width 1e-4"),
    "ogd-10000": (Descent(0.01), 10_000, None, "60 s, upper within 1e-3 of 100"),
    "ogd-decreasing-10000": (Descent(1 / sympy.sqrt(t)), 10_000, None, "60 s"),
    "ftrl-100": (Leader(0.1), 100, None, "300 s"),
    "frank-wolfe-80": (frank_wolfe(80), 80, None, "300 s"),
}


def pepit_decreasing(M, D, n, solver, verbose):
    from PEPit import PEP, functions, primitive_steps

    problem = PEP()
    V = problem.declare_function(functions.ConvexIndicatorFunction, D=D)
    u, x = (primitive_steps.proximal_step(problem.set_initial_point(), V, 1)[0] for _ in range(2))
    regret = 0
    for k in range(1, n + 1):
        loss = problem.declare_function(functions.ConvexLipschitzFunction, M=M)
        g, value = loss.oracle(x)
        regret = value - loss(u) + regret
        x = primitive_steps.proximal_step(x - g / math.sqrt(k), V, 1)[0] if k < n else x
    problem.set_performance_metric(regret)
    return problem.solve(solver=solver, verbose=0), None


def measure(case, tool, cap):
    """Runs in the child process."""
    learner, T, example, _ = CASES[case]
    tool, _, solver = tool.partition(":")
    if solver:
        import cvxpy  # noqa: F401
    if tool == "ours":
        solve, arguments = ov.worst_case, {"learner": learner, "T": T, "solver": solver or None}
    else:
        from PEPit.examples import online_learning

        solve = getattr(online_learning, f"wc_online_{example}", pepit_decreasing)
        arguments = {"M": 1, "D": 1, "n": T, "solver": solver, "verbose": -1}
    start = time.process_time()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(start + float(cap)),) * 2)
    result = solve(**arguments)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    values = [result.lower, result.upper] if tool == "ours" else [result[0]]
    print(json.dumps([seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), *values]))


def run(case, tool, cap=600):
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
    command = [sys.executable, __file__, "--measure", case, tool, str(cap)]
    done = subprocess.run(command, env=os.environ | threads, capture_output=True, text=True)
    if done.returncode > 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else None


def row(name, seconds, memory, lower, upper):
    bracket = f"[{lower:.7f}, {upper:.7f}], width {1 - lower / upper:.1e}"
    return f"  {name:8} {seconds:7.2f} s {memory:6.0f} MB  {bracket}"


def compare_solvers(case, cap=30):
    ours = run(case, "ours")
    print(case, row("ours", *ours), sep="\n")
    for solver in ("CLARABEL", "SCS"):
        if (other := run(case, f"ours:{solver}", cap)) is None:
            print(f"  {solver:8} stopped after {cap} s", flush=True)
        else:
            print(f"{row(solver, *other)}: {other[0] / ours[0]:.0f}x the time", flush=True)


def report(case):
    seconds, memory, *_ = ours = run(case, "ours")
    print(f"{case} (target: {CASES[case][3]})", row("ours", *ours), sep="\n")
    if CASES[case][2]:
        solver, peer = "SCS", run(case, "PEPit:SCS")
        # Clarabel is stopped once it can no longer be the faster one.
        if (other := run(case, "PEPit:CLARABEL", cap=peer[0])) and other[0] < peer[0]:
            solver, peer = "Clarabel", other
        ratios = f"{peer[0] / seconds:.0f}x the time, {peer[1] / memory:.0f}x the memory"
        print(f"  PEPit    {peer[0]:7.2f} s {peer[1]:6.0f} MB  {peer[2]:.7f} with {solver}: {ratios}")
    sys.stdout.flush()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(*sys.argv[2:])
    elif sys.argv[1:] == ["--solvers"]:
        for name in (name for name, case in CASES.items() if case[2]):
            compare_solvers(name)
    elif unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"unknown case {', '.join(unknown)}; choose from {', '.join(CASES)}")
    else:
        for name in sys.argv[1:] or CASES:
            report(name)
