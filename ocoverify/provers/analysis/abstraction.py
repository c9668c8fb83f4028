"""From any facts and goal to a problem about real variables, and back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from ...kernel import rules
from ...kernel.normal import negation, normal, poly
from ...kernel.terms import INT, REAL, TRUE, Term, build, cached, equal, fresh, make, subterms
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from ..atoms import basic_facts
from ..auto import within
from ..facts import Facts, Origin, atoms_in
from ..logic import absurd, antisymmetric, by_cases, clash, restated, trivially, without
from ..refutation import prove_basic, saturate
from .elementary import elementary_facts, is_transcendental
from .mean_value import added
from .polynomials import size
from .regions import Goal, transferred
from .repertoire import moves_for
from .search import Search
from .tidying import connected

_UNDERSTOOD = ("number", "add", "mul", "pow", "exp", "log", "sqrt", "abs", "max", "pi", "le", "lt")
_UNDERSTOOD += ("loggamma", "digamma", "trigamma")  # type: ignore[assignment]
_SECONDS = (0.6, 7.0, 30.0)  # by effort
_MAX_SPLITS = 4
_MAX_COMPARISONS = 30


@cached
def _is_transcendental_somewhere(formula: Term) -> bool:
    return any(is_transcendental(part) for part in subterms(normal(formula)))


def _matters(facts: Sequence[Theorem], goal: Term) -> bool:
    formulas = connected(goal.free, [fact.conclusion for fact in facts])
    return any(map(_is_transcendental_somewhere, [goal, *formulas]))


class _Problem:
    """Comparisons in which every atom that analysis knows nothing about has become a real variable."""

    def __init__(self, taken: Sequence[Term]) -> None:
        self._taken = list(taken)
        self._names: dict[Term, Term] = {}
        self.origins: dict[Term, Theorem] = {}  # for each comparison, the theorem that it came from

    def abstract(self, term: Term) -> Term:
        if term.op in _UNDERSTOOD:
            return build(term.op, tuple(map(self.abstract, term.args)), term.value) if term.args else term
        if term.op == "var" and term.sort == REAL:
            return term
        if term.op == "inner" and term.args[0] is term.args[1]:
            return self.abstract(make("norm", term.args[0])) ** 2
        if term not in self._names:
            self._names[term] = fresh(_label(term), REAL, *self._taken, *self._names.values())
        return self._names[term]

    def add(self, theorem: Theorem) -> None:
        left, right = theorem.conclusion.args
        halves = [added(left <= right, theorem), added(right <= left, theorem)] if theorem.conclusion.op == "eq" else [theorem]
        for half in halves:
            gap = normal(half.conclusion.args[1] - half.conclusion.args[0])
            if (h := normal(self.abstract(make(half.conclusion.op, 0, gap)))).args:
                self.origins.setdefault(h, half)

    def add_signs(self) -> None:
        for atom in list(self._names):
            for fact in basic_facts(atom) if atom.op == "norm" else ():
                self.add(fact)

    def integers(self, formula: Term) -> list[Term]:
        return [atom for atom, name in self._names.items() if atom.sort == INT and name in formula.free]

    def concrete(self, theorem: Theorem) -> Theorem:
        used = theorem.conclusion.free.union(*(h.free for h in theorem.hypotheses))
        known = {normal(origin.conclusion): origin for origin in self.origins.values()}
        values = {name: atom for atom, name in self._names.items() if name in used}
        return transferred(theorem, lambda h: known.get(normal(h)) or trivially(h), values)


def _label(atom: Term) -> str:
    from ...kernel.display import show

    return atom.value if atom.op == "var" else show(atom)


def _is_about_an_atom(comparison: Term) -> bool:
    """Whether it only defines an atom that the search understands by itself."""
    atoms = [atom for atom in atoms_in(comparison) if atom.op in _UNDERSTOOD]
    facts = (normal(part) for atom in atoms for fact in basic_facts(atom) for part in subterms(fact.conclusion) if part.op in ("le", "lt", "eq") and not part.loose and atom in subterms(part))
    return comparison in facts


def _neighbourhoods(goal: Term, comparisons: list[Term]) -> Iterator[list[Term]]:
    """Ever larger sets of comparisons, as they lie further from the goal's variables."""
    comparisons, reached = sorted(connected(goal.free, comparisons), key=size), goal.free
    while True:
        yield [h for h in comparisons if h.free <= reached][:_MAX_COMPARISONS]
        near = [h for h in comparisons if not h.free.isdisjoint(reached) and not h.free <= reached]
        if not near:
            return
        fewest = min(len(h.free - reached) for h in near)
        reached = reached.union(*(h.free for h in near if len(h.free - reached) == fewest))


def _plausible_goals(search: Search, problem: _Problem, targets: list[Term]) -> Iterator[Goal]:
    for target in targets:
        formula = negation(target)
        for comparisons in _neighbourhoods(formula, [h for h in problem.origins if h is not target]):
            region = search.region(comparisons)
            defined = (a.args[0] for a in atoms_in(formula) if a.op in ("log", "sqrt"))
            if region.seems(formula) and (region.seems_empty or all(region.seems(a >= 0) for a in defined)):
                yield Goal(region, formula)


def _refute(state: Facts, search: Search, splits: int) -> Theorem | None:
    saturate(state, 2)
    if state.falsity is not None:
        return state.closed(state.falsity)
    problem, targets = _Problem(list(state.known)), []
    for theorem in state.comparisons():
        origin = state.known.get(theorem.conclusion, (theorem, Origin.GIVEN))[1]
        if origin is not Origin.ATOM or not _is_about_an_atom(theorem.conclusion):
            before = len(problem.origins)
            problem.add(theorem)
            targets += list(problem.origins)[before:] if origin is Origin.GOAL else []
    problem.add_signs()
    targets.sort(key=lambda h: (not _is_transcendental_somewhere(h), -size(h)))
    goals = list(dict.fromkeys(_plausible_goals(search, problem, targets)))[:3]
    for rounds in (400, 1500, 5000, 20000) if goals else ():
        for position, goal in enumerate(goals):
            if (theorem := search.prove(goal, rounds / (1 + 3 * position))) is not None:
                denied = problem.origins[negation(goal.formula)]
                return state.closed(clash(denied, problem.concrete(theorem)))
    clause = _clause(state, problem, targets) if splits else None
    falsity = None if clause is None else _split(state, clause, search, splits - 1)
    return None if falsity is None else state.closed(falsity)


def _clause(state: Facts, problem: _Problem, targets: list[Term]) -> Theorem | None:
    """A disjunction to split: a stated one, or that an integer is at its least value or above it."""
    wanted = frozenset().union(*(problem.origins[h].conclusion.free for h in targets))
    for clause in reversed(state.of_shape("or")):
        origin = state.known[clause.conclusion][1]
        if origin is Origin.GOAL or (origin is Origin.GIVEN and clause.conclusion.free <= wanted):
            return clause
    for n in dict.fromkeys(n for target in targets for n in problem.integers(target)):
        gaps = (poly(t.conclusion.args[1] - n).constant() for t in state.of_shape("le"))
        if lows := [-gap for gap in gaps if gap is not None]:
            low = max(lows)
            bound = state.known[normal(n >= low)][0]
            least = antisymmetric(rules.assume(n <= low), bound, equal(n, low))
            return restated(rules.discharge(n <= low, least), normal(make("or", n > low, equal(n, low))))
    return None


def _split(state: Facts, clause: Theorem, search: Search, splits: int) -> Theorem | None:
    origin = state.known.get(clause.conclusion, (clause, Origin.GIVEN))[1]
    state.forget(clause)
    rest = clause
    for part in sorted(clause.conclusion.args, key=lambda part: part.op == "eq"):
        branch, last = state.branch(), rest.conclusion is part
        branch.add(rest if last else rules.assume(part), origin)
        falsity = _refute(branch, search, splits)
        if falsity is None or last:
            return falsity
        rest = without(rest, absurd(falsity, negation(part)))
    return None


def _by_search(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    state = Facts()
    state.add(rules.assume(~goal), Origin.GOAL)
    for fact in facts:
        state.add(fact)
    falsity = _refute(state, Search(moves_for), _MAX_SPLITS)
    return None if falsity is None else absurd(falsity, goal)


def _by_instances(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    formulas = [goal, *connected(goal.free, [fact.conclusion for fact in facts])]
    known = elementary_facts(dict.fromkeys(atom for formula in formulas for atom in atoms_in(normal(formula))))
    return prove_basic([*known, *facts], goal) if known else None


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    """Prove a goal in which exponentials, logarithms, real powers or the gamma function matter."""
    if not _matters(facts, goal):
        return None
    seconds = min(_SECONDS[effort], seconds_left())
    return within(0.9 * seconds, partial(_by_search, facts, goal)) or within(
        0.1 * seconds, partial(_by_instances, facts, goal)
    )
