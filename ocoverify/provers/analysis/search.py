"""Best-first search over steps: always work on the goal that looks closest to settling the root."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ...errors import LimitError
from ...kernel.normal import poly
from ...kernel.terms import FALSE, KernelError, Term, cached
from ...kernel.theorem import Theorem
from ...limits import tick
from ..facts import atoms_in
from ..logic import restated
from .mean_value import Stuck
from .polynomials import transcendental_atoms
from .regions import Goal, Region, Step, region_of
from .tidying import obvious, tidying

Move = Callable[[Goal], Iterable[Step]]
# The moves for a goal, each with a delay: how much worse than the goal the steps at hand must look first.
Repertoire = Callable[[Goal], Sequence[tuple[float, Move]]]

_SIDE_CONDITION_ROUNDS = 120
_MAX_NESTING = 6
_MAX_DEPTH = 60
_HOPE = 1.0  # how much easier than its parent a new goal is taken to be at worst
_WEAR = 0.04  # what each round spent on a step adds to its score, so that no step is pursued for ever


def _weight(atom: Term) -> float:
    return 2.5 + 0.5 * len(atom.free) + len(transcendental_atoms(atom.args[0]))


@cached
def _complexity(formula: Term) -> float:
    if formula is FALSE:
        return 5.0
    terms = poly(formula.args[1]).terms
    atoms = sum(map(_weight, transcendental_atoms(formula)))
    roots = sum(1.5 for atom in atoms_in(formula) if atom.op == "sqrt" and atom.free)
    shape = 0.5 * math.sqrt(len(terms)) + 0.2 * max(map(len, terms))
    return atoms + roots + shape + (2.5 if atoms else 1.0) * len(formula.free)


def difficulty(goal: Goal) -> float:
    """A guess at the work that a goal takes, on the scale of the moves' delays and the steps' costs."""
    region, formula = goal
    if formula is not FALSE and not formula.free:
        return 0.0
    assumed = {atom for h in region.comparisons for atom in transcendental_atoms(h)}
    total = _complexity(formula) + 1.2 * sum(map(_weight, assumed - set(transcendental_atoms(formula))))
    return 8 * math.log1p(total / 8) + 0.3 * min(len(region.free - formula.free), 3)


@dataclass(eq=False)
class _Option:
    step: Step
    children: list[_Node]
    forced: bool
    wear: float = 0.0

    def score(self) -> float:
        open_ = [child.estimate for child in self.children if child.theorem is None]
        if not open_:
            return -math.inf
        return self.step.cost + self.wear + 0.96 * max(open_) + 0.04 * sum(open_)


@dataclass(eq=False)
class _Node:
    goal: Goal
    difficulty: float
    estimate: float
    theorem: Theorem | None = None
    options: list[_Option] = field(default_factory=list)
    forced: Iterator[Step] | None = None
    moves: list[tuple[float, Move]] | None = None
    busy: bool = False


class Search:
    def __init__(self, repertoire: Repertoire) -> None:
        self.regions: dict[frozenset[Term], Region] = {}
        self._repertoire = repertoire
        self._nodes: dict[Goal, _Node] = {}
        self._nesting = self._depth = 0

    def region(self, comparisons: Iterable[Term]) -> Region:
        return region_of(self, comparisons)

    def prove(self, goal: Goal, rounds: float = math.inf) -> Theorem | None:
        node = self._node(goal)
        while node.theorem is None and node.estimate < math.inf and rounds > 0 and not node.busy:
            self._advance(node)
            rounds -= 1
        return node.theorem

    def side_condition(self, goal: Goal) -> Theorem | None:
        if self._nesting >= _MAX_NESTING:
            return obvious(goal)
        self._nesting += 1
        try:
            return self.prove(goal, _SIDE_CONDITION_ROUNDS)
        finally:
            self._nesting -= 1

    @property
    def in_side_condition(self) -> bool:
        return self._nesting > 0

    def _node(self, goal: Goal) -> _Node:
        if goal not in self._nodes:
            self._nodes[goal] = _Node(goal, guess := difficulty(goal), guess)
        return self._nodes[goal]

    def _advance(self, node: _Node) -> None:
        tick()
        if self._depth >= _MAX_DEPTH:
            node.estimate = math.inf
            return
        node.busy, self._depth = True, self._depth + 1
        try:
            self._work_on(node)
            self._conclude(node)
        except (LimitError, RecursionError):  # its terms have grown too large
            node.options, node.moves, node.forced = [], [], iter(())
        finally:
            node.busy, self._depth = False, self._depth - 1
        node.options = [option for option in node.options if option.score() < math.inf]
        node.estimate = min([self._next_move_score(node), *(option.score() for option in node.options)])

    def _next_move_score(self, node: _Node) -> float:
        if any(option.forced for option in node.options) or node.moves == []:
            return math.inf
        return node.difficulty + (node.moves[0][0] if node.moves else 0.0)

    def _work_on(self, node: _Node) -> None:
        node.options = [o for o in node.options if not any(child.busy for child in o.children)]
        best = min(node.options, key=_Option.score, default=None)
        if best is not None and best.score() <= self._next_move_score(node):
            if open_ := [child for child in best.children if child.theorem is None]:
                best.wear += 0.0 if best.forced else _WEAR
                self._advance(child := max(open_, key=lambda child: child.estimate))
                best.wear *= 1.0 if child.theorem is None else 0.5
        elif node.moves is None:
            self._tidy(node)
        elif node.moves:
            self._try_next_move(node, node.moves)

    def _try_next_move(self, node: _Node, moves: list[tuple[float, Move]]) -> None:
        with suppress(LimitError):
            for step in moves[0][1](node.goal):
                if all(region.seems(formula) for region, formula in step.goals):
                    self._add(node, step, forced=False)
                    if not step.goals:
                        break
        del moves[0]  # only now, so that a search that runs out of time can go on later

    def _tidy(self, node: _Node) -> None:
        if node.forced is None:
            if (theorem := obvious(node.goal)) is not None:
                node.theorem = restated(theorem, node.goal.formula)
                return
            if not node.goal.region.seems(node.goal.formula):
                node.moves = []
                return
        steps, node.forced = node.forced or tidying(node.goal), None
        step = next(steps, None)
        node.forced = steps
        if step is not None:
            self._add(node, step, forced=True)
        else:
            node.moves = list(self._repertoire(node.goal))

    def _add(self, node: _Node, step: Step, forced: bool) -> None:
        children = [self._node(goal) for goal in step.goals]
        if not any(child.busy for child in children):
            node.options.append(_Option(step, children, forced))
            for child in children:  # until it has been tidied, a goal may look far harder than it is
                if child.forced is None and child.theorem is None:
                    ceiling = max(node.estimate if forced else node.difficulty - _HOPE, 0)
                    child.estimate = min(child.estimate, ceiling + 0.05 * max(child.estimate - ceiling, 0))

    def _conclude(self, node: _Node) -> None:
        for option in list(node.options):
            if node.theorem is None and all(child.theorem is not None for child in option.children):
                with suppress(Stuck, KernelError):
                    theorem = option.step.build(*(child.theorem for child in option.children))
                    node.theorem = restated(theorem, node.goal.formula)
                node.options.remove(option)
