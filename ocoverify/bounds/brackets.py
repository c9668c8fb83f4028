"""`worst_case`: the bracket of a program where one applies, and else that of an attack and a theorem."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from ..errors import InputError
from ..kernel.evaluation import Evaluator
from ..kernel.intervals import Undecided
from ..kernel.regret import games
from ..kernel.regret.games import Game
from ..kernel.regret.replay import Replay
from ..kernel.regret.replayed import ReplayedBracket
from ..kernel.terms import DIM, KernelError, subterms
from ..kernel.verdict import Verdict
from ..limits import OutOfTime, seconds_left, tick, time_limit
from ..numerics.floats import Unsupported
from ..online import inputs
from ..online.bandits import BanditLearner
from ..prover.tactics.steps import ProofError
from ..tracing.numbers import DIMENSION, HORIZON, exact
from ..worstcase import analysis as program
from ..worstcase.best_bounds import Settings
from ..worstcase.result import WorstCase
from ..worstcase.setting import Setting, symbolic
from ..worstcase.unrolling import NoProgram
from .attacks.confirming import replayed
from .attacks.outcome import ReplayedWorstCase
from .attacks.scenes import Candidate, Target, game_of
from .attacks.searching import largest_regrets
from .formulas import formula_of, has_data
from .potentials.analysis import independently
from .problem import Problem, ProblemClass
from .settling import settled
from .stating import problem_class, problem_of
from .trivial import stake, trivial_bound

_REPLAYS = 4  # of the best runs in floats, those that are put to the kernel


def worst_case(
    learner: Any,
    T: int,
    G: Any = 1,
    D: Any = 1,
    *,
    objective: str = "regret",
    variance: Any = None,
    strong_convexity: Any = 0,
    smoothness: Any = None,
    constrained: bool = True,
    interval: tuple[int, int] | None = None,
    path_length: Any = 0,
    divergence: Any = None,
    start_norm: Any = None,
    domain: str | None = None,
    norm: Any = None,
    exp_concavity: Any = None,
    dimension: int | None = None,
    adversary: bool | None = None,
    solver: str | None = None,
    timeout: float | None = None,
    max_memory: float = 4e9,
    progress: Callable[[str], None] | None = None,
) -> WorstCase | ReplayedWorstCase:
    """Return two checked bounds between which a learner's largest regret in T rounds lies, in any dimension.

    Parameters
    ----------
    learner
        If its vectors are linear combinations of subgradients, projections and other minimisers, a program
        gives both ends. For any other that can be traced, an attack gives one and `regret_bound` the other.
    T
        The number of rounds.
    G
        The losses are convex, with subgradients of at most this norm. On one loss, None drops that bound.
    D
        The domain's diameter or, if not `constrained`, the largest distance from the start to the comparator.
    objective
        With "last", "average" or "best", every round has the same loss f, which u minimises. The bracket is
        on f - f(u) at the point predicted after T updates, or at the mean or the best of the T points played.
    variance
        On one loss, each subgradient has unbiased noise with at most this E|noise|^2.
    strong_convexity, smoothness
        Of every loss.
    constrained
        If False, the domain is all of R^d.
    interval
        The rounds (first, last) on which regret counts. By default it is all of them.
    path_length
        How far the comparator may move in all.
    divergence
        A bound on the Bregman divergence of `AnyRegularizer`.
    start_norm
        A bound on |x1|, for a learner that depends on the origin.
    domain, norm, exp_concavity
        As in `regret_bound`. No program covers these.
    dimension
        One dimension in place of all, for a bound such as Hedge's that grows with it. No program covers it.
    adversary
        False gives the upper end alone, which is the default past T = 2,000.
    solver
        The name of a cvxpy solver to use for every program.
    timeout
        Seconds on the clock, after which the bracket so far is returned.
    max_memory
        Bytes that a program may take.
    progress
        A function that is called with a line of text at each stage.

    Returns
    -------
    WorstCase or ReplayedWorstCase
        It has the ends `lower` and `upper`, and the `adversary` that forces the lower one.

    Notes
    -----
    With `strong_convexity`, G bounds the subgradients only where the learner plays, queries or minimises a
    loss, and on one loss also at u and at the point that counts. `divergence` bounds the divergence on the
    domain or, on R^d, from the start to the comparator. With `variance`, `upper` bounds the expectation.

    A learner is refused if it cannot be copied, if a run on numbers differs from its trace, or if it depends
    on the type of the domain or of a loss. A zero vector is `0 * x1` or `np.zeros_like(x1)`.

    Examples
    --------
    >>> import ocoverify as ov
    >>> worst = ov.worst_case(ov.OGD(0.5), T=4)
    >>> round(worst.lower, 3), round(worst.upper, 3)
    (2.0, 2.0)
    """
    shared = {"G": G, "D": D, "strong_convexity": strong_convexity, "smoothness": smoothness}
    shared |= {"constrained": constrained, "start_norm": start_norm}
    own = {"interval": interval, "path_length": path_length, "divergence": divergence, "solver": solver}
    own |= {"objective": objective, "variance": variance}
    asked = [name for name, value in own.items() if value not in (None, 0, "regret")]
    refusal = None
    is_euclidean = domain is exp_concavity is dimension is None and norm in (None, 2, "2")
    if is_euclidean and not isinstance(learner, BanditLearner):
        limits: dict[str, Any] = {
            "adversary": adversary,
            "timeout": timeout,
            "max_memory": max_memory,
            "progress": progress,
        }
        try:
            return program.worst_case(learner, T, **shared, **own, **limits)
        except NoProgram as error:
            if asked:
                raise
            refusal = error
    if asked:
        raise InputError(
            f"{asked[0]}= needs a linear learner, and no domain, norm, exp_concavity or dimension"
        )
    T, seconds = inputs.count(T, "T"), inputs.seconds(timeout)
    Setting.of(exact, **shared)  # which refuses a symbol
    kind = problem_class(
        learner, G, D, strong_convexity, smoothness, constrained, start_norm, domain, norm, exp_concavity
    )
    settings = Settings.of(T, adversary, solver, max_memory, progress)
    with independently():
        problem = _on_numbers(_traced(learner, kind, refusal), dimension)
        return _bracketed(problem, T, settings.adversary, seconds, settings.progress)


def _traced(learner: Any, kind: ProblemClass, refusal: NoProgram | None) -> Problem:
    """Return the problem, or raise an error that gives both causes if the program had another one."""
    try:
        return problem_of(learner, kind)
    except InputError as error:
        if refusal is None or str(refusal).partition(". ")[0] == str(error).partition(". ")[0]:
            raise
        raise type(error)(f"{error}\nNo program takes it either: {refusal}") from error.__cause__


def _on_numbers(problem: Problem, dimension: Any) -> Problem:
    if problem.parameters:
        raise symbolic(problem.parameters[0])
    if dimension is None:
        return problem
    fixed = sympy.Eq(DIMENSION, inputs.dimension(dimension))
    if any(condition != fixed for condition in problem.given):
        raise InputError(f"the learner's arrays have {problem.given[0].rhs} entries, not {dimension}")
    return replace(problem, given=(fixed,))


def _bracketed(
    problem: Problem, T: int, is_sought: bool, seconds: float, progress: Callable[[str], None]
) -> ReplayedWorstCase:
    game, found = game_of(problem), list[Candidate]()
    theorem, replay = None, None
    above, below = "Time ran out before a bound was proved.", "Time ran out before an attack was replayed."
    with suppress(OutOfTime), time_limit(seconds):
        progress("proving a bound")
        with suppress(OutOfTime), time_limit(seconds / 2):
            theorem, above = _upper_end(problem, game, T, None if seconds == math.inf else seconds / 2)
        progress("attacking the learner")
        with suppress(OutOfTime, Unsupported), time_limit(seconds_left() / 2), np.errstate(all="ignore"):
            for candidate in largest_regrets(Target(game, None), T) if is_sought else ():
                found.append(candidate)
        progress("replaying the attack")
        replay = _lower_end(found)
        below = "The lower end is the kernel's replay of the best attack found."
        if replay is None:
            below = "No attack passed the kernel's replay, so there is no lower end."
            below += " It adds up all the draws, which ov.attack only samples." * game.recurrence.draws
    tick()  # an enclosing limit still ends the caller
    below = below if is_sought else "No adversary was sought; adversary=True looks for one."
    notes = "No program covers this learner and class, so the bracket may be wide.", below, above
    return ReplayedWorstCase(ReplayedBracket(game, T, replay, theorem), notes)


def _lower_end(found: list[Candidate]) -> Replay | None:
    best = sorted(found, key=lambda candidate: -round(candidate.score, 6))[:_REPLAYS]
    with np.errstate(all="ignore"):
        return next(filter(None, map(replayed, best)), None)


def _upper_end(problem: Problem, game: Game, T: int, timeout: float | None) -> tuple[Verdict | None, str]:
    """Return the theorem whose bound is least at this horizon, and a sentence about it."""
    theorem, upper, note = None, math.inf, "No bound was proved, so the upper end is infinite."
    result = settled(problem, None, timeout)
    if result and has_data(result.statement.claim.args[1]):
        result = (result.counterpart and result.counterpart()) or result
    if isinstance(result.verdict, Verdict) and result:
        try:
            upper = ReplayedBracket(game, T, None, result.verdict).upper
            theorem, note = result.verdict, f"The upper end is the proved bound {result.bound} at T = {T}."
        except KernelError:
            advice = " With dimension=, d is a number." * (DIM in subterms(result.statement.claim.args[1]))
            note = f"The bound {result.bound} is proved, but depends on more than T.{advice}"
    if problem.setting.constrained and not game.recurrence.draws:
        most, known = stake(problem), Evaluator({games.T: fmpq(T)}, game.dimension)
        with suppress(Undecided, ProofError):
            if T * float(known.value(most)) < upper:
                bound = formula_of(most, problem) * HORIZON
                trivial = f"The upper end is {bound}, as the learner stays in V."
                return trivial_bound(problem), f"{trivial} {note}" if result and not theorem else trivial
    return theorem, note
