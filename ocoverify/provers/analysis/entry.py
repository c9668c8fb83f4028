"""The entry point: sort the facts, split the cases that matter, and search."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice

from ...kernel import rules
from ...kernel.normal import is_inverse, negation, normal, poly
from ...kernel.terms import INT, REAL, Term, all_of, any_of, cached, equal, subterms
from ...kernel.theorem import Theorem
from ...limits import OutOfTime, seconds_left
from .. import auto
from ..facts import Facts, Origin, atoms_in
from ..logic import absurd, antisymmetric, clash, conjuncts, restated, without
from ..refutation import prove_basic, saturate
from .abstraction import Problem
from .elementary import elementary_facts, is_transcendental
from .move_order import moves_for
from .polynomials import transcendental_atoms
from .regions import Goal
from .search import Search
from .substitutions import keeps_defined
from .sufficient_ranges import sufficient_ranges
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


@cached
def _paused(goal: Term) -> list[Search]:
    """Searches for this goal that ran out of time, for a later attempt with more effort to take up."""
    return []


def _by_search(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    state = Facts()
    state.add(rules.assume(~goal), Origin.GOAL)
    for fact in facts:
        state.add(fact)
    try:
        search = _paused(goal).pop()
    except IndexError:
        search = Search(moves_for)
    try:
        falsity = _refute(state, search, _MAX_SPLITS)
    except OutOfTime:
        _paused(goal).append(search)
        raise
    return None if falsity is None else absurd(falsity, goal)


def _refute(state: Facts, search: Search, splits: int) -> Theorem | None:
    saturate(state, 2)
    falsity = state.falsity
    if falsity is None:
        problem = Problem(state)
        clause = _open_sign(state, problem) if splits else None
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
    """Ask the other methods for bounds on inner products, sums and the like that make the goal true."""
    goals = [g for g in problem.goals(search) if transcendental_atoms(g.formula) and not g.region.seems_empty]
    if _asking.get() or not problem.has_opaque_atoms or not goals:
        return False
    facts = [theorem for theorem, origin in state.known.values() if origin is not Origin.GOAL]
    ranges = ([problem.original(bound) for bound in bounds] for bounds in sufficient_ranges(goals[0]))
    token = _asking.set(True)
    try:
        for wanted in chain(islice(ranges, _MAX_GOALS), [problem.cauchy_schwarz()]):
            bounds = auto.within(1.0, partial(auto.prove, facts, all_of(*wanted), auto.QUICK))
            if wanted and bounds is not None:
                for bound in conjuncts(bounds):
                    problem.add(bound)
                return True
    finally:
        _asking.reset(token)
    return False


def _goal_variables(problem: Problem) -> frozenset[Term]:
    return frozenset().union(*(problem.origins[h].conclusion.free for h in problem.targets))


def _open_sign(state: Facts, problem: Problem) -> Theorem | None:
    """The two signs of a term that is known not to vanish: a denominator, or one in the goal's variables.

    Samples cannot see that such a term's zeros are left out.
    """
    wanted = _goal_variables(problem)
    stated = connected(wanted, [theorem.conclusion for theorem in problem.origins.values()])
    terms = [atom.args[0] for formula in stated for atom in atoms_in(formula) if is_inverse(atom)]
    denied = (h.args[0] for h in state.known if h.op == "not" and h.free <= wanted)
    terms += [equality.args[1] for equality in denied if equality.op == "eq"]
    for term in terms:
        if term.sort in (INT, REAL) and not transcendental_atoms(term):
            cases = normal(any_of(term < 0, term > 0))
            if cases.op == "or" and cases in state.known and state.known.keys().isdisjoint(cases.args):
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
