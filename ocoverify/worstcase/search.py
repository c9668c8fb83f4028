"""Which programs to solve: the small ones first, and larger ones only while the bracket is wide."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from ..errors import InputError
from ..kernel.regret.model import Name, Shape
from ..kernel.regret.one_loss import LOSS
from ..kernel.regret.problem import Problem
from ..kernel.regret.trace import Minimiser, Subgradient, Trace
from .best_bounds import WIDTH, BestBounds
from .coincidences import coinciding, repeated
from .huber import huber_instance
from .moves import Moves, even_moves, relaxed_moves, solved_moves
from .one_loss import program_of
from .solving import Solving
from .units import has_unbounded_slopes

_MOST_SLOPES = 130  # at minimisers, beyond one a round: FTRL at T = 16
_POLISHED, _POLISHING_PASSES = 2, 5  # guesses at the comparator's moves, and programs for each
_CAPS = (4, 100)  # on the slopes of an instance that has no G, in their units


class Questions(NamedTuple):
    """What a trace asks of the losses, as pairs of a round and a point, and the kinds of its minimisers."""

    rounds: frozenset[int]
    asked: set[tuple[int, int]]
    minimised: set[tuple[int, int]]
    linear_is_worst: bool
    bregman: set[int]
    projections: set[int]
    free: frozenset[int]  # those that no domain constrains

    @classmethod
    def of(cls, problem: Problem, trace: Trace) -> "Questions":
        minimisers = {k: step for k, step in enumerate(trace.steps) if isinstance(step, Minimiser)}
        asked = {(step.round, step.at) for step in trace.steps if isinstance(step, Subgradient)}
        minimised = {(t, k) for k, step in minimisers.items() for t, _ in step.losses}
        return cls(
            frozenset(range(1, len(trace.plays) + 1)),
            asked,
            minimised,
            linear_is_worst=not minimised and all(at == trace.plays[t - 1] for t, at in asked),
            bregman={k for k, step in minimisers.items() if step.bregman},
            projections={k for k, step in minimisers.items() if step.weight != 0},
            free=frozenset(() if problem.constrained else minimisers),
        )

    @property
    def has_many_slopes(self) -> bool:
        return len(self.minimised) > _MOST_SLOPES + len(self.rounds)


def guiding_shape(problem: Problem, trace: Trace) -> Shape:
    """Return the shape of one affordable program whose value is the upper end, or is near it."""
    questions = Questions.of(problem, trace)
    is_linear = problem.objective == "regret" and (questions.linear_is_worst or questions.has_many_slopes)
    is_relaxed = bool(questions.bregman or problem.path_length or problem.variance)
    simple = questions.rounds if is_linear else frozenset()
    return Shape(questions.free - questions.bregman, simple, not is_relaxed)


class Search:
    def __init__(self, ends: BestBounds) -> None:
        self.ends, self.problem, self.trace = ends, ends.problem, ends.trace
        self.questions = Questions.of(self.problem, self.trace)
        self.rounds, self.free = self.questions.rounds, self.questions.free
        self.moves, self.stiffness = even_moves(self.problem)[0], Fraction(1)  # of the best instance

    def run(self) -> None:
        ends, notes = self.ends, self.ends.notes
        _, asked, minimised, linear_is_worst, bregman, *_ = self.questions
        if bregman:
            notes.append(
                "The upper end is a relaxation; the lower end uses a multiple of the Euclidean regularizer."
            )
        if self.problem.path_length is not None:
            notes.append("The upper end is a relaxation of the path budget, which is not convex.")
        if self.problem.objective != "regret":
            has_kinks = self.problem.smoothness is None and {p for _, p in asked} & {k for _, k in minimised}
            self._solve_one_loss(bregman, is_exact=not bregman and not has_kinks)
            return
        # Whether one program gives both ends.
        is_exact = not bregman and self.problem.path_length is None and not asked & minimised
        if linear_is_worst and is_exact:
            self._solve(Shape(self.free, self.rounds, instance=True), prove=True)
            return
        self._attain()
        if bregman:
            self._stiffen()
        relaxed = self._solve(Shape(), prove=True, by_values=True) if minimised else {}
        if ends.is_narrow():
            return
        if self.questions.has_many_slopes:
            self._imitate(relaxed)
            if not ends.is_narrow():
                notes.append("The upper end is a relaxation: it compares minimisers by function values.")
        elif is_exact:
            self._solve(Shape(self.free, instance=True), prove=True)
        else:
            self._imitate(self._solve(Shape(self.free - bregman), prove=True))
            if not linear_is_worst:
                self._attain(nonlinear=self.rounds)
            if asked & minimised and not ends.is_narrow():
                notes.append(
                    "A loss is queried at its own minimiser: only the upper end lets that be a kink."
                )

    def _solve_one_loss(self, bregman: set[int], is_exact: bool) -> None:
        problem, shape = self.problem, Shape(self.free, instance=True)
        needs_cap = has_unbounded_slopes(problem)
        gives_both = is_exact and not needs_cap and problem.variance is None
        if gives_both:
            self._solve(shape, prove=True)
        # A method that converges fast leaves no room between its last points, which an instance needs.
        if not gives_both or (self.ends.settings.adversary and not self.ends.is_narrow(1e-2)):
            self._solve(Shape(self.free - bregman), prove=True)
        for cap in [] if gives_both else _CAPS if needs_cap else [None]:
            if self._wants_instance and not self.ends.is_narrow(30 * WIDTH):
                self._solve(shape, prove=False, cap=cap)
        if self._wants_instance and problem.strong_convexity is not None:
            self._solve(replace(shape, simple=frozenset([LOSS])), prove=False, cap=_CAPS[-1])
        if problem.variance is not None:
            self.ends.notes.append("The upper end is a relaxation, and the lower end is a run with no noise.")

    @property
    def _wants_instance(self) -> bool:
        return self.ends.settings.adversary and not self.ends.is_narrow()

    def _restriction(self, moves: Moves, nonlinear: Iterable[int] = ()) -> tuple[Shape, dict[str, Any]]:
        """The shape and the options of a program for instances."""
        shape = Shape(self.free, self.rounds.difference(nonlinear), True, tuple(moves), self.stiffness)
        linear = shape.simple if self.problem.strong_convexity is None else frozenset()
        return shape, {"lengths": list(moves.values()), "merged": repeated(self.trace, linear)}

    def _attain(self, nonlinear: Iterable[int] = ()) -> None:
        if self._wants_instance:
            shape, options = self._restriction(self.moves, nonlinear)
            self._solve(shape, prove=False, **options)

    def _stiffen(self) -> None:
        """Try the largest multiple of the Euclidean regularizer that the divergence allows on all of V."""
        assert self.problem.divergence is not None
        largest = 2 * float(self.problem.divergence) / float(self.problem.D) ** 2 * (1 - 1e-9)
        if largest > 1:
            before, self.stiffness = self.ends.lower.value, Fraction(largest)
            self._attain()
            if self.ends.lower.value == before:
                self.stiffness = Fraction(1)

    def _imitate(self, relaxed: dict[Name, float]) -> None:
        """Move the comparator as the relaxed solution does, or bend the losses that it bends most."""
        if not self._wants_instance:
            return
        if self.problem.path_length is not None:
            self._move_comparator([*even_moves(self.problem), relaxed_moves(self.problem, relaxed)])
        elif self.problem.divergence is None:  # else the regularizer is what keeps the ends apart
            bends: dict[int, float] = defaultdict(float)
            for name, value in relaxed.items():
                if name[0] == "gap" and value > 1e-3:
                    bends[name[1]] += value
            most = min(len(bends), _MOST_SLOPES // len(self.rounds))
            for count in sorted({min(2, most), min(4, most)} - {0, 1}):
                self._attain(nonlinear=sorted(bends, key=lambda t: -bends[t])[:count])

    def _move_comparator(self, guesses: list[Moves]) -> None:
        """Polish the best guesses, and make an instance of the winner."""
        best = self.ends.lower.value
        for value, moves, solving in sorted(map(self._estimate, guesses), key=lambda e: -e[0])[:_POLISHED]:
            for _ in range(_POLISHING_PASSES if len(moves) > 1 and solving.solution else 0):
                other = self._estimate(solved_moves(solving.program, solving.solution.Z, boldness=3))
                if not other[0] > value + 2e-4 * abs(value):
                    other = self._estimate(solved_moves(solving.program, solving.solution.Z, boldness=0))
                if not other[0] > value + 2e-4 * abs(value):
                    break
                value, moves, solving = other
            if value > best:
                best, self.moves = value, moves
        self._attain()

    def _estimate(self, moves: Moves) -> tuple[float, Moves, Any]:
        """About the largest regret with these moves, unchecked."""
        shape, options = self._restriction(moves)
        solving = Solving(self.ends, program_of(self.problem, self.trace, shape, **options), False, False)
        solving.run()
        if (solution := solving.solution) is None or solution.Z is None:
            return -math.inf, moves, solving
        objective = solving.program.objective
        return float(objective.values(solution.Z, solution.s)[0] * objective.scale[0]), moves, solving

    def _solve(self, shape: Shape, prove: bool, **options: Any) -> dict[Name, float]:
        """Offer the program's ends to the kernel, and return the values of its scalars."""
        solving = self._run(shape, prove, **options)
        if solving.solution is None:
            return {}
        # Some inequality cannot hold strictly. Make it hold exactly: merge points, or free the projections.
        if solving.attain and (merged := coinciding(solving.program, solving.solution.Z)):
            self._run(shape, False, **options | {"merged": merged})
        projections = self.questions.projections
        if solving.attain and not self.ends.is_narrow() and projections - shape.free:
            self._run(replace(shape, free=shape.free | projections), False, **options)
        return dict(zip(solving.program.scalars, solving.solution.s, strict=True))

    def _run(self, shape: Shape, prove: bool, **options: Any) -> Solving:
        settings = self.ends.settings
        settings.progress("building the program")
        program = program_of(self.problem, self.trace, shape, **options)
        if program.is_unbounded:
            raise InputError("with G=None nothing bounds the loss at the start, which counts: pass a G")
        attain = settings.adversary and shape.instance
        if attain and (instance := huber_instance(program)):
            self.ends.offer_instance(instance)
        solving = Solving(self.ends, program, prove, attain and not self.ends.is_narrow())
        if solving.prove or solving.attain:
            solving.run()
        return solving
