"""What tracing makes of a random learner, against that learner's runs on real losses and domains.

Each check returns whether it had anything to compare. Tracing may refuse, but only with an `InputError`.
"""

from contextlib import suppress
from itertools import product

import numpy as np
from flint import fmpq

import ocoverify as ov
from ocoverify.bounds.attacks.scenes import domain_of, game_of
from ocoverify.bounds.potentials import replay
from ocoverify.bounds.potentials.recurrence import recurrence_of
from ocoverify.bounds.stating import problem_class, problem_of
from ocoverify.kernel.regret.regions import Region
from ocoverify.kernel.regret.replay import Instance, Replay, Unsettled
from ocoverify.kernel.regret.trace import Combination, Start, Subgradient
from ocoverify.worstcase.unrolling import trace_learner

from .learner_code import learner_source

ROUNDS, SHORT = 52, 4


class Broken(Exception):
    """The learner itself fails on numbers."""


def exact(vector):
    return tuple(fmpq(*float(entry).as_integer_ratio()) for entry in vector)


class Case:
    """One learner, and one problem with quadratic losses, whose gradients show where they were taken."""

    def __init__(self, seed):
        self.source, self.random = learner_source(seed), np.random.default_rng(seed)
        d = int(self.random.choice([1, 2, 2, 4]))
        self.shape = str(self.random.choice(["ball", "ball", "reals", "box", "simplex"]))
        self.region = Region(self.shape, exact(np.zeros(d)), fmpq(1))
        self.V, self.centres = domain_of(self.region), self.random.normal(size=(ROUNDS, d))
        self.x1 = self.V.centre if self.shape in ("box", "simplex") else self.random.uniform(-0.5, 0.5, d)
        self.losses = [ov.QuadraticLoss(centre, 1) for centre in self.centres]

    def learner(self):
        """Each is of a module of its own, so nothing carries over from an earlier run."""
        exec(compile(self.source, "drawn.py", "exec"), module := {"__name__": "drawn"})
        return module["Drawn"]()

    def played(self, *problem):
        try:
            return ov.play(self.learner(), *problem)
        except (ValueError, TypeError, LookupError, ArithmeticError) as error:
            raise Broken from error

    def iterates(self):
        """The points of a real run, up to the first that rounding could change."""
        runs = []
        for noise in (0, 1e-13, -1e-13, 3e-13):
            moved = self.centres + noise * self.random.normal(size=self.centres.shape)
            losses = [ov.QuadraticLoss(centre, 1) for centre in moved]
            runs.append(self.played(losses, self.V, self.x1).iterates)
        is_steady = (np.ptp(runs, axis=0) < 1e-9).all(axis=1) & (abs(runs[0]) < 1e4).all(axis=1)
        return runs[0][: np.argmin([*is_steady, False])]

    def assert_played(self, points, real):
        """Rounding may grow from round to round, but a misreading shows at once."""
        gaps = abs(np.array(points)[: len(real)] - real).max(axis=1)
        first = np.argmax(gaps > 1e-10)
        assert gaps[first] < 1e-7, f"round {first + 1} on {self.V!r} differs"
        return True


def unrolled(case):
    """The trace of given rounds, on which a worst-case program rests."""
    trace, at = trace_learner(case.learner(), ROUNDS, case.shape != "reals"), []
    real = case.iterates()
    for step in trace.steps:
        if isinstance(step, Start):
            at.append(case.x1)
        elif isinstance(step, Combination):
            at.append(sum((float(c) * at[i] for i, c in step.terms), 0 * case.x1))
        elif isinstance(step, Subgradient):
            at.append(at[step.at] - case.centres[step.round - 1])
        else:
            at.append(case.V.project(at[step.centre] - at[step.linear] / float(step.weight)))
    return case.assert_played([at[k] for k in trace.plays], real)


def linear_recurrence(case):
    """The recurrence for which a quadratic potential is sought."""
    recurrence = recurrence_of(case.learner(), case.shape != "reals", [])
    real = case.iterates()
    return case.assert_played(ov.play(replay.Replay(recurrence), case.losses, case.V, case.x1).iterates, real)


def general_recurrence(case):
    """The recurrence that a theorem states, as the kernel replays it."""
    named = case.shape if case.shape in ("box", "simplex") else None
    constants = 10**9, 2, 1, None, case.shape != "reals", None if named else 1
    game = game_of(problem_of(case.learner(), problem_class(case.learner(), *constants, named, None, None)))
    real, d = case.iterates(), len(case.x1)
    x1 = (fmpq(1, d),) * d if named == "simplex" else exact(case.x1)
    instance = Instance((), case.region, x1, x1, tuple(map(exact, real - case.centres[: len(real)])), 1024)
    with suppress(Unsettled):
        return case.assert_played(Replay(game, instance).iterates, real)
    return False


def _largest_regret(case, T):
    """On the unit disc, with gradients of norm 1: every short pattern of signs, and some that turn."""
    signs = [np.resize(pattern, T) for pattern in product((1, -1), repeat=min(T, 4))]
    angles = [*(np.pi * (1 - each) / 2 for each in signs), *case.random.uniform(0, 7, (8, T))]
    regrets = [-np.inf]
    for angle, x1 in product(angles, ([0, 0], [1, 0])):
        with suppress(Broken):
            gradients = np.column_stack([np.cos(angle), np.sin(angle)])
            regrets.append(case.played(gradients, ov.Ball(2), x1).regret())
    return max(regrets)


def worst_case(case):
    worst = ov.worst_case(case.learner(), SHORT, D=2, start_norm=1)
    assert _largest_regret(case, SHORT) <= worst.upper + 1e-9, f"a run exceeds {worst.upper}"
    if worst.adversary is not None:
        regret = worst.adversary.regret(case.learner())
        assert regret <= worst.upper + 1e-6 * (1 + abs(regret)), f"its own adversary exceeds {worst.upper}"
    return worst.upper < np.inf


def regret_bound(case):
    bound = ov.regret_bound(case.learner(), D=2, start_norm=1).horizon_bound
    if bound is None or {str(symbol) for symbol in bound.free_symbols} - {"T"}:
        return False
    for T in (1, SHORT, ROUNDS):
        most = float(bound.subs(dict.fromkeys(bound.free_symbols, T)))
        assert _largest_regret(case, T) <= most + 1e-9, f"a run of {T} rounds exceeds {bound}"
    return True


TRACINGS, BOUNDS = (unrolled, linear_recurrence, general_recurrence), (worst_case, regret_bound)


def outcome(check, seed):
    case = Case(seed)
    try:
        return "agrees" if check(case) else "nothing to compare"
    except Broken:
        return "nothing to compare"
    except ov.InputError:
        return "refused"
    except Exception as error:
        error.add_note(f"in {check.__name__} of learner {seed}:\n{case.source.partition('class Drawn')[2]}")
        raise
