"""`tune`: the member of a family of learners with the least worst case."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy

from ..errors import InputError, LimitError
from ..language.text import read_formula
from ..limits import OutOfTime, afresh, seconds_left, tick, time_limit
from ..online import inputs
from ..online.failures import SolverError
from .analysis import worst_case
from .design.families import Family
from .design.landscape import Landscape, Spent
from .design.restarts import Restarts, spread
from .result import WorstCase
from .threads import single_threaded

_WORK = 20  # after which no restart begins, unless there is a timeout
_WIDER = ("domain", "norm", "exp_concavity", "dimension")


@dataclass(frozen=True, eq=False)
class Tuning:
    """It holds the best parameters that `tune` found. That no others do better is not certified.

    Attributes
    ----------
    parameters
        Their values by name: a float, or an array of the shape that was given.
    learner
        The learner that has them.
    worst
        Its certified `WorstCase`.
    evaluations
        How many members of the family were tried.
    horizons, ratio
        With `relative_to`, the certified worst case at each horizon from 1 to T, and the largest upper end
        over that formula. Else they are empty and None.

    Examples
    --------
    >>> import ocoverify as ov
    >>> best = ov.tune(ov.OGD, T=4, parameters={"eta": (0.1, 2)}, evaluations=5)
    >>> list(best.parameters), best.evaluations
    (['eta'], 5)
    """

    parameters: dict[str, Any]
    learner: Any
    worst: WorstCase
    evaluations: int = 1
    horizons: tuple[WorstCase, ...] = ()
    ratio: float | None = None

    def __str__(self) -> str:
        shown = {
            name: np.array2string(x, precision=4) if np.ndim(x) else x for name, x in self.parameters.items()
        }
        lines = [f"best of {self.evaluations} tried: " + ", ".join(f"{n} = {x}" for n, x in shown.items())]
        if self.ratio is not None:
            lines.append(f"proved: up to T = {len(self.horizons)}, the ratio is at most {self.ratio!r}")
        return "\n".join([*lines, str(self.worst)])


def tune(
    learner: Any,
    T: int,
    G: Any = 1,
    D: Any = 1,
    *,
    parameters: Mapping[str, Any] | None = None,
    relative_to: Any = None,
    timeout: float | None = None,
    evaluations: int | None = None,
    progress: Callable[[str], None] | None = None,
    **problem: Any,
) -> Tuning:
    """Return the member of a family of learners with the least worst case that the search finds.

    Parameters
    ----------
    learner
        A learner whose fields of floats are tuned, or a class or function that takes the `parameters`.
    T, G, D, **problem
        As in `worst_case`, for a learner that has a program.
    parameters
        For each name a start, which is a number or an array of any shape, or a range (low, high).
    relative_to
        A formula or function of t, such as "sqrt(t)". It then minimises the largest ratio of the worst case
        after t rounds to this, over all t up to T.
    timeout
        Seconds on the clock for the whole call. With none, restarts end after about 20 s of counted work.
    evaluations
        The most members to try.
    progress
        A function that is called with a line of text at each step, such as `print`.

    Returns
    -------
    Tuning
        It has the best `parameters`, their `learner`, and its certified `worst` case.

    Notes
    -----
    It takes Newton steps on the interior-point method's barrier, which rounds off the kinks of the worst
    case, and then restarts from shaken copies of the best point. Every member must make the same calls, with
    coefficients that are differentiable in the parameters. One that raises `ValueError` marks a limit of the
    family. Nothing makes the winner play inside the domain: give ranges if that matters. A list of two
    numbers is a range.

    Examples
    --------
    >>> import ocoverify as ov
    >>> import numpy as np
    >>> best = ov.tune(ov.OGD, T=3, parameters={"eta": np.full(3, 0.1)}, objective="last", constrained=False)
    >>> best.parameters["eta"].round(3), round(best.worst.upper, 3)
    (array([0.375, 0.25 , 0.125]), 0.5)
    """
    family, T = Family(learner, parameters), inputs.count(T, "T")
    seconds = inputs.seconds(timeout)
    most = math.inf if evaluations is None else inputs.count(evaluations, "evaluations")
    if asked := [name for name in _WIDER if problem.pop(name, None) is not None]:
        raise InputError(f"tune needs a worst-case program, which takes no {asked[0]}")
    if relative_to is not None and problem.get("interval") is not None:
        raise InputError("relative_to counts every round up to each horizon, so it takes no interval")
    divisors = {T: 1.0} if relative_to is None else _divisors(relative_to, T)
    judge = _Judge(family, divisors, relative_to is not None, {"G": G, "D": D, **problem})
    report, began = progress or (lambda message: None), time.monotonic()
    with afresh(), time_limit(seconds):
        first = judge.first()
        # The winner's inequalities are tight in more places, so its check takes longer than the start's.
        reserve = min(4 * (time.monotonic() - began) + seconds / 20, seconds_left() / 2)
        search, spare = None, math.inf if timeout is None else seconds_left() - reserve
        with suppress(OutOfTime, Spent), single_threaded(), time_limit(spare):
            search = Restarts(Landscape(family, first.worst.problem, divisors, most), report)
            search.run(abs(_value(first)) or 1, _WORK if timeout is None else math.inf)
        found = [first]
        if search is not None and search.best is not None:
            report("certifying the winner")
            with suppress(OutOfTime, SolverError):
                found.append(judge.certified(search.best.point))
    tick()  # an enclosing limit still ends the caller
    return replace(min(found, key=_value), evaluations=max(search.landscape.evaluations, 1) if search else 1)


def _value(tuning: Tuning) -> float:
    return tuning.worst.upper if tuning.ratio is None else tuning.ratio


def _divisors(formula: Any, T: int) -> dict[int, float]:
    if isinstance(formula, str):
        formula = read_formula(formula, ["t"])
    symbols: set[sympy.Symbol] = getattr(formula, "free_symbols", set())
    if others := sorted({str(symbol) for symbol in symbols} - {"t"}):
        raise InputError(f"relative_to may depend on t alone, and it has {', '.join(others)}")

    def at(t: int) -> Any:
        if isinstance(formula, sympy.Expr):
            return formula.xreplace(dict.fromkeys(symbols, sympy.Integer(t)))
        return formula(t) if callable(formula) else formula

    return {t: inputs.positive(at(t), f"relative_to at t = {t}") for t in range(1, T + 1)}


@dataclass
class _Judge:
    """Has the kernel check a member at each horizon, within the time that is left."""

    family: Family
    divisors: dict[int, float]
    is_relative: bool
    problem: dict[str, Any]

    def certified(self, point: np.ndarray) -> Tuning:
        learner, (*earlier, T) = self.family.member(point), self.divisors
        cases = [self._bracket(learner, t, adversary=False) for t in earlier] + [self._bracket(learner, T)]
        tuning = Tuning(self.family.values(point), learner, cases[-1])
        if not self.is_relative:
            return tuning
        ratio = max(
            worst.upper / divisor for worst, divisor in zip(cases, self.divisors.values(), strict=True)
        )
        return replace(tuning, horizons=tuple(cases), ratio=ratio * (1 + 1e-14))  # past the floats' rounding

    def _bracket(self, learner: Any, T: int, **options: Any) -> WorstCase:
        timeout = None if (left := seconds_left()) == math.inf else max(left, 1e-9)
        return worst_case(learner, T, **self.problem | options, timeout=timeout)

    def first(self) -> Tuning:
        """Return the start or, if that is no member, another point, which the family then starts from."""
        failures = []
        for point in (self.family.start, *spread(self.family)):
            try:
                tuning, self.family.start = self.certified(point), point
            except LimitError:
                raise
            except (ValueError, SolverError) as error:
                failures.append(error)
            else:
                return tuning
        raise failures[0]
