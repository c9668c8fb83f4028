"""The methods for sums and recursions, in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from time import thread_time

from ...kernel import rules
from ...kernel.normal import negation, normal, poly
from ...kernel.terms import Term, all_of, between, cached, function, subterms
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from .. import auto
from ..formulas import COMPARISONS
from ..logic import absurd, applied, bound_variable, clash
from ..refutation import Prover
from .capped import by_cap
from .cauchy_jensen import by_squares, inner_product_facts, jensen_facts, schwarz_facts
from .closed_forms import closed_forms, inverse_squares
from .convolutions import by_regimes
from .horizon import Claim, Induction, horizons, over_two_rounds, round_variable
from .inductive_forms import Form, forms
from .integrals import by_integral, with_integral_bounds
from .invariants import auxiliary_invariants
from .laws import each_of, series_in, summed
from .majorants import majorants
from .potential_terms import Vocabulary
from .potentials import SIZES, Potentials
from .powers import alternates
from .reductions import restatement, sufficient_goals, without_products
from .running_totals import by_running_total
from .samples import leaves
from .steps import SHARE, Step, prove_step
from .termwise import by_terms, summed_hypotheses, weighted_hypotheses

Attempts = Iterator[Theorem | None]
Method = Callable[[], Iterable[Theorem | None]]
_MAX_DEPTH = 2  # of goals that are reduced to other goals about sums
_MAX_MAJORANTS = 4
_TURN = 1.0  # seconds


def search(facts: Sequence[Theorem], goal: Term, effort: int, depth: int = 0) -> Theorem | None:
    if theorem := Step(facts, goal).prove(effort=effort) or by_terms(facts, goal, effort):
        return theorem
    if effort == auto.QUICK:
        return None
    methods = _Search(facts, goal, depth).methods()
    progress = _progress(all_of(goal, *(fact.conclusion for fact in facts)))
    start = progress.pop() if progress and effort == auto.THOROUGH else 0
    for position, method in [*enumerate(methods)][start:] + [*enumerate(methods)][:start]:
        progress[:] = [position]
        if theorem := _first(method):
            return theorem
    return None


@cached
def _progress(problem: Term) -> list[int]:
    """The method at which time ran out, where a more thorough search begins."""
    return []


class _Search:
    def __init__(self, facts: Sequence[Theorem], goal: Term, depth: int) -> None:
        self.facts, self.goal, self.depth = facts, goal, depth
        self.known = list(facts)  # and what the methods derive from them

    def methods(self) -> list[Method]:
        facts, goal = self.facts, self.goal
        claims = [Claim(tuple(facts), goal, horizon) for horizon in horizons(goal, facts)[:2]]
        if claims and (self.depth or claims[0].has_sequences) and not claims[0].is_plausible():
            return []
        found: list[Method] = [partial(self._restated, restatement), self._with_derived_facts]
        found += [lambda: self._reduced(facts, sufficient_goals(facts, goal)), self._by_squares]
        for claim in claims:
            found += self._for_sequences(claim) if claim.has_sequences else self._for_formulas(claim)
        return found

    def _for_sequences(self, claim: Claim) -> list[Method]:
        recursion = _Recursion(claim)
        found: list[Method] = [recursion.directly, partial(recursion.with_invariants, self.known)]
        found.insert(0 if alternates(claim.goal) else 2, partial(_over_two_rounds, claim))
        return [
            partial(self._by_weights, claim),
            partial(by_running_total, claim),
            *found,
            partial(self._restated, without_products),
        ]

    def _for_formulas(self, claim: Claim) -> list[Method]:
        """For sums whose terms are formulas in the index."""
        inductions, closed = partial(_inductions, claim), partial(_by_closed_forms, claim)
        if claim.goal.op == "eq":
            return [inductions, closed]
        if alternates(claim.goal):
            return [partial(_over_two_rounds, claim), closed, inductions]
        nested = any(series_in(series.args[2](claim.horizon)) for series in series_in(claim.goal))
        methods: list[Method] = [
            closed,
            lambda: [by_integral(claim, exact=True)],
            lambda: [with_integral_bounds(claim)] if len(series_in(claim.goal)) > 1 else [],
            inductions,
            lambda: [by_integral(claim, exact=False)],
            lambda: [by_cap(claim)],
            partial(self._by_majorants, claim),
            lambda: by_regimes(claim, self._deeper) if not self.depth else [],
            partial(self._restated, without_products),
            lambda: _Recursion(claim).directly() if nested else [],
        ]
        return [partial(_in_turns, methods)]

    def _deeper(self, facts: Sequence[Theorem], goal: Term) -> Theorem | None:
        if self.depth >= _MAX_DEPTH:
            return None
        return self._at_depth(self.depth + 1, facts, goal)

    @staticmethod
    def _at_depth(depth: int, facts: Sequence[Theorem], goal: Term) -> Theorem | None:
        return auto.within(SHARE * seconds_left(), partial(search, facts, goal, auto.NORMAL, depth))

    def _restated(self, restate: Prover) -> Attempts:
        if (denial := restate(self.facts, self.goal)) is not None:
            theorem = self._at_depth(self.depth or 1, self.facts, negation(denial.conclusion))
            yield None if theorem is None else absurd(clash(theorem, denial), self.goal)

    def _with_derived_facts(self) -> Attempts:
        for source in (inverse_squares, summed_hypotheses, inner_product_facts, schwarz_facts, jensen_facts):
            if new := list(source(self.facts, self.goal)):
                self.known += new
                yield Step(self.known, self.goal).prove()

    def _reduced(self, facts: Sequence[Theorem], options: Iterable[list[Term]]) -> Attempts:
        for goals in options if self.depth < _MAX_DEPTH else ():
            ending = Step([*facts, rules.assume(all_of(*goals))], self.goal, (0,))
            proofs = (self._deeper(self.facts, part) for part in (() if ending.refuted else goals))
            parts = [theorem for theorem in takewhile(bool, proofs) if theorem]
            if len(parts) == len(goals) and (last := ending.prove()) is not None:
                yield applied(rules.discharge(all_of(*goals), last), rules.conjoin(*parts))

    def _by_squares(self) -> Attempts:
        for schwarz, squares in by_squares(self.facts, self.goal) if not self.depth else ():
            yield from self._reduced([*self.facts, schwarz], [[squares]])

    def _by_weights(self, claim: Claim) -> Attempts:
        if weighted := list(weighted_hypotheses(self.facts, self.goal)):
            yield from _by_closed_forms(wiser := claim.knowing(*weighted))
            yield with_integral_bounds(wiser)

    def _by_majorants(self, claim: Claim) -> Attempts:
        for series, comparison, goal in majorants(claim)[:_MAX_MAJORANTS] if self.depth < _MAX_DEPTH else ():
            t = bound_variable(series)
            inside = between(series.args[0], t, series.args[1])
            prove = self._deeper if series_in(comparison(t)) else prove_step
            if (each := prove([*self.facts, rules.assume(inside)], comparison(t))) is not None:
                compared = summed(rules.generalize(t, rules.discharge(inside, each)))
                yield from self._reduced([*self.facts, compared], [[goal]])


def _in_turns(methods: list[Method]) -> Attempts:
    """A step that is true but too hard can use up any time, so those that run long wait for the others."""
    unfinished = []
    for method in methods:
        start = thread_time()
        yield auto.within(_TURN, partial(_first, method))
        if thread_time() - start > SHARE * _TURN:  # its parts get a share of the time, and may have run out
            unfinished.append(method)
    yield from map(_first, unfinished)


def _first(method: Method) -> Theorem | None:
    return next(filter(None, method()), None)


def _forms(claim: Claim) -> list[Form]:
    compares = claim.goal.op in COMPARISONS and not isinstance(claim.goal.args[0].sort, tuple)
    return forms(claim) if compares else []


def _predicates(claim: Claim) -> list[Term]:
    """The goal as it stands, read as a claim about any round."""
    found = [form.predicate() for form in _forms(claim) if form.ratio is None]
    return found or [function(claim.horizon, claim.goal)]


def _inductions(claim: Claim) -> Attempts:
    for predicate in _predicates(claim):
        if claim.instances.allow(each_of(claim.first, claim.horizon, predicate)):
            yield Induction(claim, predicate, claim.horizon).conclude()


def _over_two_rounds(claim: Claim) -> Attempts:
    for predicate in islice(filter(claim.allows, _predicates(claim)), 1):
        yield over_two_rounds(claim, predicate)


def _by_closed_forms(claim: Claim) -> Attempts:
    if closed := closed_forms(claim):
        wiser = claim.knowing(*closed)
        yield Step(wiser.facts, claim.goal).prove()
        if len(closed) < len(series_in(claim.goal)):
            yield with_integral_bounds(wiser)


def _has_entries_in_a_domain(goal: Term) -> bool:
    """Whether the goal takes a logarithm, root or power of an entry, whose sign will then matter."""
    partial_ones = (part for part in subterms(normal(goal)) if part.op in ("log", "sqrt", "pow"))
    return any(leaf.op == "apply" for part in partial_ones for leaf in leaves(part.args[0]))


class _Recursion:
    """Induction for a claim about unknown sequences, with ever stronger hypotheses."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.forms = claim, _forms(claim)
        self.vocabulary = Vocabulary(claim, round_variable())
        self.tried: dict[Term, Induction] = {}

    def directly(self) -> Attempts:
        if _has_entries_in_a_domain(self.claim.goal):
            signs = auxiliary_invariants(self.claim, self.vocabulary, signs_only=True)
            self.claim = self.claim.knowing(*signs)
        atoms = [atom for form in self.forms[:1] for atom in poly(form.gap(self.vocabulary.n)).atoms()]
        attempts = self._unaided(), self._fitted(SIZES[0])
        needs_potential = any(atom.op in ("sum", "inner") for atom in atoms)
        yield from chain(*reversed(attempts) if needs_potential else attempts)

    def with_invariants(self, known: Sequence[Theorem]) -> Attempts:
        if invariants := auxiliary_invariants(self.claim, self.vocabulary):
            self.claim, self.tried = self.claim.knowing(*invariants), {}
            at_last = [fact for invariant in invariants for fact in self.claim.in_last_round(invariant)]
            yield Step([*known, *invariants, *at_last], self.claim.goal).prove()
            yield from chain(self._unaided(), self._fitted(SIZES[0]))
        yield from self._fitted(SIZES[1])

    def _unaided(self) -> Attempts:
        yield from self._first_plausible(
            (p, None) for p in filter(self.claim.allows, _predicates(self.claim))
        )

    def _fitted(self, size: int) -> Attempts:
        if self.forms and self.claim.goal.op != "eq":
            potentials = Potentials(self.claim, self.vocabulary, self.forms, size)
            for form in self.forms:
                yield from self._first_plausible((form.predicate(p), form.ratio) for p in potentials.of(form))

    def _first_plausible(self, guesses: Iterable[tuple[Term, Term | None]]) -> Attempts:
        """Once a true step has defeated the provers, its variants would only do the same."""
        for predicate, ratio in guesses:
            if (key := normal(predicate)) not in self.tried:
                self.tried[key] = Induction(self.claim, predicate, self.claim.horizon, ratio)
                yield self.tried[key].conclude()
            if self.tried[key].stuck:
                return
