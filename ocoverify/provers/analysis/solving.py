"""The entry point: sort the facts, split the cases that matter, and search."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial

from ...kernel import rules
from ...kernel.normal import is_inverse, negation, normal, poly
from ...kernel.terms import Term, any_of, cached, equal, subterms
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from .. import auto
from ..facts import Facts, Origin, atoms_in
from ..logic import absurd, antisymmetric, clash, restated, without
from ..refutation import prove_basic, saturate
from .abstraction import Problem
from .elementary import elementary_facts, is_transcendental
from .polynomials import transcendental_atoms
from .ranges import sufficient_ranges
from .regions import Goal
from .repertoire import moves_for
from .search import Search
from .substitutions import keeps_defined
from .tidying import connected

_SEARCH_SECONDS = (0.5, 7.0, 30.0)  # by effort
_INSTANCE_SECONDS = (0.05, 0.4, 2.0)
_ROUNDS = (400, 1500, 5000, 50_000)
_MAX_GOALS = 3
_MAX_SPLITS = 8
_asking: ContextVar[bool] = ContextVar("asking", default=False)  # whether `auto.prove` was called from here


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    """Prove a goal in which exponentials, logarithms, real powers or the gamma function matter."""
    related = [goal, *connected(goal.free, [fact.conclusion for fact in facts])]
    if not any(map(_is_transcendental_somewhere, related)):
        return None
    # Other methods come later, and are the likelier to succeed if only the facts are transcendental.
    share = 0.75 if _is_transcendental_somewhere(goal) else 0.4
    seconds = min(_SEARCH_SECONDS[effort], share * seconds_left())
    return auto.within(seconds, partial(_by_search, facts, goal)) or auto.within(
        min(_INSTANCE_SECONDS[effort], seconds_left() / 3), partial(_by_instances, facts, goal, related)
    )


@cached
def _is_transcendental_somewhere(formula: Term) -> bool:
    return any(map(is_transcendental, subterms(normal(formula))))


def _by_instances(facts: Sequence[Theorem], goal: Term, related: list[Term]) -> Theorem | None:
    known = elementary_facts(dict.fromkeys(atom for formula in related for atom in atoms_in(normal(formula))))
    return prove_basic([*known, *facts], goal) if known else None


def _by_search(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    state = Facts()
    state.add(rules.assume(~goal), Origin.GOAL)
    for fact in facts:
        state.add(fact)
    falsity = _refute(state, Search(moves_for), _MAX_SPLITS)
    return None if falsity is None else absurd(falsity, goal)


def _refute(state: Facts, search: Search, splits: int) -> Theorem | None:
    saturate(state, 2)
    falsity = state.falsity
    if falsity is None:
        problem = Problem(state)
        clause = _sign_of_a_denominator(state, problem) if splits else None
        if clause is None:
            falsity = _contradiction(state, problem, search)
            clause = _stated_clause(state, problem) or _least_integer_apart(state, problem)
        if falsity is None and clause is not None and splits:
            falsity = _each_case(state, clause, search, splits - 1)
    return None if falsity is None else state.closed(falsity)


def _plausible_goals(problem: Problem, search: Search) -> list[Goal]:
    goals = dict.fromkeys(problem.goals(search))
    return [g for g in goals if g.region.seems(g.formula) and keeps_defined(g, g.region)][:_MAX_GOALS]


def _contradiction(state: Facts, problem: Problem, search: Search) -> Theorem | None:
    goals = _plausible_goals(problem, search)
    if not goals and _found_a_range(state, problem, search):
        goals = _plausible_goals(problem, search)
    for rounds in _ROUNDS:
        for position, goal in enumerate(goals):
            if (theorem := search.prove(goal, rounds / (1 + 3 * position))) is not None:
                return clash(problem.origins[negation(goal.formula)], problem.concrete(theorem))
    return None


def _found_a_range(state: Facts, problem: Problem, search: Search) -> bool:
    """Ask the other methods for bounds on vectors' products, sums and the like, that would make the goal true."""
    goals = [g for g in problem.goals(search) if transcendental_atoms(g.formula) and not g.region.seems_empty]
    if _asking.get() or not problem.has_opaque_atoms or not goals:
        return False
    facts = [theorem for theorem, origin in state.known.values() if origin is not Origin.GOAL]
    token = _asking.set(True)
    try:
        for bounds in sufficient_ranges(goals[0]):
            wanted = [problem.original(bound) for bound in bounds]
            proofs = [auto.within(1.0, partial(auto.prove, facts, bound, auto.QUICK)) for bound in wanted]
            if None not in proofs:
                for proof in filter(None, proofs):
                    problem.add(proof)
                return True
    finally:
        _asking.reset(token)
    return False


def _goal_variables(problem: Problem) -> frozenset[Term]:
    return frozenset().union(*(problem.origins[h].conclusion.free for h in problem.targets))


def _sign_of_a_denominator(state: Facts, problem: Problem) -> Theorem | None:
    """The two cases of a denominator that is known not to vanish, but whose sign is open."""
    stated = connected(_goal_variables(problem), [theorem.conclusion for theorem in problem.origins.values()])
    for atom in (a for formula in stated for a in atoms_in(formula) if is_inverse(a)):
        cases = normal(any_of(atom.args[0] < 0, atom.args[0] > 0))
        if (
            cases in state.known
            and state.known.keys().isdisjoint(cases.args)
            and not transcendental_atoms(cases)
        ):
            return state.known[cases][0]
    return None


def _stated_clause(state: Facts, problem: Problem) -> Theorem | None:
    for clause in reversed(state.of_shape("or")):
        origin, free = state.known[clause.conclusion][1], clause.conclusion.free
        defines = origin is Origin.ATOM and any(
            atom.op in ("if", "table") for atom in atoms_in(clause.conclusion)
        )
        if origin is Origin.GOAL or (
            (origin is Origin.GIVEN or defines) and free <= _goal_variables(problem)
        ):
            return clause
    return None


def _least_integer_apart(state: Facts, problem: Problem) -> Theorem | None:
    """That an integer has its least value or is above it."""
    for n in problem.integers():
        gaps = (poly(theorem.conclusion.args[1] - n).constant() for theorem in state.of_shape("le"))
        if lows := [-gap for gap in gaps if gap is not None]:
            low = max(lows)
            least = antisymmetric(rules.assume(n <= low), state.known[normal(n >= low)][0], equal(n, low))
            return restated(rules.discharge(n <= low, least), normal(any_of(n > low, equal(n, low))))
    return None


def _each_case(state: Facts, clause: Theorem, search: Search, splits: int) -> Theorem | None:
    origin = state.known.get(clause.conclusion, (clause, Origin.GIVEN))[1]
    state.forget(clause)
    rest, falsity = clause, None
    # An equality is quick to check, and ends the split at once if the goal is false there.
    for part in sorted(clause.conclusion.args, key=lambda part: part.op != "eq"):
        branch, last = state.branch(), rest.conclusion is part
        branch.add(rest if last else rules.assume(part), origin)
        if (falsity := _refute(branch, search, splits)) is None or last:
            break
        rest = without(rest, absurd(falsity, negation(part)))
    return falsity
