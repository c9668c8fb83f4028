"""A certified bracket on a linear learner's regret over a class of problems."""

from collections.abc import Callable
from typing import Any

from ..errors import InputError, LimitError
from ..kernel.regret.checks import check_setting
from ..kernel.regret.problem import Problem
from ..kernel.regret.trace import Minimiser, Trace
from ..limits import OutOfTime, time_limit
from ..online import inputs
from ..online.failures import SolverError
from ..tracing.numbers import exact
from .best_bounds import WIDTH, BestBounds, Settings
from .result import WorstCase
from .search import Search
from .setting import Setting
from .size import require_room
from .threads import single_threaded
from .unrolling import MAX_TRACE_SIZE, ignores_origin, trace_learner

_OPENING = 100  # rounds that are traced first, to refuse a long program before tracing all of it


def worst_case(
    learner: Any,
    T: int,
    *,
    interval: tuple[int, int] | None = None,
    path_length: Any = 0,
    divergence: Any = None,
    adversary: bool | None = None,
    solver: str | None = None,
    timeout: float | None = None,
    max_memory: float = 4e9,
    progress: Callable[[str], None] | None = None,
    **constants: Any,
) -> WorstCase:
    """Return the bracket of a linear learner's program, for the `Setting` of these constants."""
    T = inputs.count(T, "T")
    if T > MAX_TRACE_SIZE:
        raise LimitError(f"T may be at most {MAX_TRACE_SIZE:,}")
    setting = Setting.of(exact, **constants)
    problem = setting.problem(_interval(interval, T), path_length, divergence)
    seconds, ends = inputs.seconds(timeout), None
    settings = Settings.of(T, adversary, _installed(solver), max_memory, progress)
    max_memory = settings.max_memory
    try:
        with time_limit(seconds), single_threaded():
            if T > 10 * _OPENING:
                require_room(
                    trace_learner(learner, _OPENING, setting.constrained), 1, max_memory, T - _OPENING
                )
            is_last, is_noisy = problem.objective == "last", problem.variance is not None
            trace = trace_learner(learner, T, setting.constrained, is_last, is_noisy)
            _check_pairing(problem, trace, knows_origin=setting.start_norm is not None)
            first, last = problem.interval
            require_room(trace, 1 if problem.path_length is None else last - first + 1, max_memory)
            ends = BestBounds(problem, trace, settings)
            Search(ends).run()
    except OutOfTime:
        if timeout is None:
            raise  # the limit is a caller's
        if ends is None or ends.upper.certificate is None:
            raise SolverError(f"no bound was certified in {seconds:g} seconds") from None
        ends.notes.append("Time ran out, so the upper end may be a relaxation.")
    return _result(ends)


def _result(ends: BestBounds) -> WorstCase:
    lower, upper, notes = ends.lower, ends.upper, ends.notes
    if upper.certificate is None or upper.bracket is None:
        if ends.settings.solver is not None:
            notes.append(f"{ends.settings.solver} may not take semidefinite programs, or not accurately.")
        raise SolverError(" ".join(["the solver found no proof that the kernel accepts.", *notes]))
    if not ends.settings.adversary:
        notes.append("No adversary was sought; adversary=True looks for one.")
    elif lower.certificate is None:
        notes.append("No instance passed the check, so there is no lower end.")
    elif not notes and not ends.is_narrow(10 * WIDTH):
        notes.append("The solver stopped short of full accuracy, so the bracket is wider than usual.")
    bracket = upper.bracket if lower.bracket is None else upper.bracket & lower.bracket
    return WorstCase(bracket, tuple(dict.fromkeys(notes)), upper.certificate, lower.certificate)


def _interval(interval: Any, T: int) -> tuple[int, int]:
    if interval is None:
        return 1, T
    if not isinstance(interval, tuple | list) or len(interval) != 2:
        raise InputError(f"interval must be a pair of rounds (first, last), not {interval!r}")
    first, last = (inputs.count(t, "a round of the interval") for t in interval)
    return first, last


def _installed(solver: str | None) -> str | None:
    if solver is None:
        return None
    import cvxpy

    if str(solver).upper() not in cvxpy.installed_solvers():
        raise InputError(f"cvxpy has no solver {solver!r}; it has {', '.join(cvxpy.installed_solvers())}")
    return solver.upper()


def _check_pairing(problem: Problem, trace: Trace, knows_origin: bool) -> None:
    """Refuse a learner and a class that do not fit each other."""
    is_bregman = any(isinstance(step, Minimiser) and step.bregman for step in trace.steps)
    if is_bregman != (problem.divergence is not None):
        raise InputError("divergence= and a learner that uses AnyRegularizer() go together: one is missing")
    if problem.divergence is not None and float(problem.divergence) < float(problem.D) ** 2 / 2:
        raise InputError("divergence must be at least D^2/2, as a 1-strongly convex regularizer's is")
    check_setting(problem, trace)
    is_proximal = any(isinstance(step, Minimiser) and step.losses for step in trace.steps)
    if problem.G is None and problem.smoothness is None and not is_proximal:
        raise InputError("G=None needs smoothness, or a learner that minimises the loss")
    if problem.origin == -1 and not ignores_origin(trace):
        raise InputError("the learner's steps depend on where the origin is, so on a domain it needs a G")
    if not knows_origin and not ignores_origin(trace):
        raise InputError(
            "the learner's steps depend on where the origin is, so the problem must say: "
            "pass start_norm=0 to start at the origin, or start_norm=R for any start with |x1| <= R"
        )
