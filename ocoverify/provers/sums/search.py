"""The methods for sums and recursions, in the order in which they are tried."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice, takewhile
from time import thread_time

from ...kernel import rules
from ...kernel.normal import negation
from ...kernel.terms import KernelError, Term, all_of, between, cached
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from .. import auto
from ..logic import absurd, applied, bound_variable, clash
from ..refutation import Prover
from .capped import by_cap
from .cauchy_jensen import by_squares, inner_product_facts, jensen_facts, schwarz_facts
from .closed_forms import closed_forms, inverse_squares
from .convolutions import by_regimes
from .grounding import flattened, sequences_in
from .horizon import Claim, Induction, horizons, over_two_rounds
from .inductive_forms import predicates
from .integrals import by_integral, with_integral_bounds
from .laws import series_in, summed
from .majorants import majorants
from .powers import alternates
from .recursions import Recursion
from .reductions import restatement, sufficient_goals, without_products
from .running_totals import by_running_total
from .steps import SHARE, Attempts, Step, prove_step
from .termwise import by_terms, summed_hypotheses, weighted_hypotheses
from .unrolling import unrolled

_log = logging.getLogger(__name__)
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
        recursion = Recursion(claim)
        found: list[Method] = [recursion.directly, partial(self._by_unrolling, claim)]
        found.append(partial(recursion.with_invariants, self.known))
        found.insert(0 if alternates(claim.goal) else len(found), partial(_over_two_rounds, claim))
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
        simpler = partial(self._by_majorants, claim)
        if any(series_in(series.args[2](claim.horizon)) for series in series_in(claim.goal)):
            # An inner sum is best bounded first. Failing that, it is carried along like an unknown sequence.
            products = partial(self._restated, without_products)
            return [partial(_in_turns, [closed, simpler, inductions]), Recursion(claim).directly, products]
        methods: list[Method] = [
            lambda: [with_integral_bounds(claim)] if len(series_in(claim.goal)) > 1 else [],
            inductions,
            lambda: [by_integral(claim, exact=False)],
            lambda: [by_cap(claim)],
            simpler,
            lambda: by_regimes(claim, self._deeper) if not self.depth else [],
            partial(self._restated, without_products),
        ]
        return [closed, lambda: [by_integral(claim, exact=True)], partial(_in_turns, methods)]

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

    def _by_unrolling(self, claim: Claim) -> Attempts:
        explicit = [fact for fact in flattened(self.facts) if not sequences_in(fact.conclusion)]
        for bound, goal in unrolled(claim):
            if (theorem := self._deeper(explicit, goal)) is not None:
                yield prove_step([*explicit, bound, theorem], self.goal)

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
    try:
        return next(filter(None, method()), None)
    except KernelError:  # a guess that is ill-formed, as with a real limit, must not end the other methods
        _log.debug("a method for sums failed", exc_info=True)
        return None


def _inductions(claim: Claim) -> Attempts:
    for predicate in predicates(claim):
        if claim.instances.allow_throughout(claim.first, claim.horizon, predicate):
            yield Induction(claim, predicate, claim.horizon).conclude()


def _over_two_rounds(claim: Claim) -> Attempts:
    for predicate in islice(filter(claim.allows, predicates(claim)), 1):
        yield over_two_rounds(claim, predicate)


def _by_closed_forms(claim: Claim) -> Attempts:
    if closed := closed_forms(claim):
        wiser = claim.knowing(*closed)
        yield Step(wiser.facts, claim.goal).prove()
        if len(closed) < len(series_in(claim.goal)):
            yield with_integral_bounds(wiser)
