"""The methods for sums and recursions, in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from ...kernel import rules
from ...kernel.normal import negation, normal, poly
from ...kernel.terms import Term, all_of, function, subterms
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from .. import auto
from ..logic import absurd, applied, clash
from .cauchy_jensen import by_squares, inner_product_facts, jensen_facts, schwarz_facts
from .closed_forms import closed_forms
from .horizon import Claim, Induction, horizons, round_variable
from .inductive_forms import Form, forms
from .integrals import by_integral, integral_bounds
from .invariants import auxiliary_invariants
from .laws import series_in
from .majorants import majorants
from .potential_terms import Vocabulary
from .potentials import SIZES, Potentials
from .reductions import restatement, sufficient_goals
from .samples import COMPARISONS, leaves
from .steps import Step
from .termwise import by_terms, summed_hypotheses

Attempts = Iterator[Theorem | None]


def search(facts: Sequence[Theorem], goal: Term, effort: int, depth: int = 0) -> Theorem | None:
    return next(filter(None, _attempts(facts, goal, effort, depth)), None)


def _attempts(facts: Sequence[Theorem], goal: Term, effort: int, depth: int) -> Attempts:
    yield Step(facts, goal).prove(effort=effort)
    yield by_terms(facts, goal, effort)
    if effort == auto.QUICK:
        return
    claims = [Claim(tuple(facts), goal, horizon) for horizon in horizons(goal, facts)[:2]]
    if claims and (depth or claims[0].has_sequences) and not all(run.allows(goal) for run in claims[0].runs):
        return
    if not depth and (denial := restatement(facts, goal)) is not None:
        theorem = _briefly(facts, negation(denial.conclusion), depth)
        yield None if theorem is None else absurd(clash(theorem, denial), goal)
    known = list(facts)
    for source in (summed_hypotheses, _inner_products, schwarz_facts, jensen_facts):
        if new := list(source(facts, goal)):
            known += new
            yield Step(known, goal).prove()
    if depth < 2:
        yield from _by_reduction(facts, goal, sufficient_goals(facts, goal), depth)
    for claim in claims:
        yield from _Recursion(claim).attempts(known) if claim.has_sequences else _explicit(claim, depth)
    for schwarz, squares in by_squares(facts, goal) if not depth else ():
        yield from _by_reduction([*facts, schwarz], goal, [[squares]], depth)


def _inner_products(facts: Sequence[Theorem], goal: Term) -> Iterator[Theorem]:
    return inner_product_facts([goal, *(fact.conclusion for fact in facts)])


def _briefly(facts: Sequence[Theorem], goal: Term, depth: int) -> Theorem | None:
    return auto.within(0.6 * seconds_left(), partial(search, facts, goal, auto.NORMAL, depth + 1))


def _by_reduction(
    facts: Sequence[Theorem], goal: Term, options: Iterable[list[Term]], depth: int
) -> Attempts:
    for goals in options:
        ending = Step([*facts, rules.assume(all_of(*goals))], goal, (0,))
        parts: list[Theorem] = []
        for part in () if ending.refuted else goals:
            if (theorem := _briefly(facts, part, depth)) is None:
                break
            parts.append(theorem)
        if len(parts) == len(goals) and (last := ending.prove()) is not None:
            yield applied(rules.discharge(all_of(*goals), last), rules.conjoin(*parts))


def _forms(claim: Claim) -> list[Form]:
    compares = claim.goal.op in COMPARISONS and not isinstance(claim.goal.args[0].sort, tuple)
    return forms(claim) if compares else []


def _plain(claim: Claim, readings: list[Form]) -> list[Term]:
    predicates = [form.predicate() for form in readings if form.ratio is None]
    return predicates or [function(claim.horizon, claim.goal)]


def _explicit(claim: Claim, depth: int) -> Attempts:
    """Sums whose terms are formulas in the index."""
    inductions = (Induction(claim, p, claim.horizon).conclude() for p in _plain(claim, _forms(claim)))
    if claim.goal.op == "eq":
        yield from inductions
    if closed := closed_forms(claim):
        claim = claim.knowing(*closed)
        yield Step(claim.facts, claim.goal).prove()
    if claim.goal.op == "eq":
        return
    yield by_integral(claim, exact=True)
    if len(series_in(claim.goal)) > 1 and (bounds := integral_bounds(claim)):
        yield Step([*claim.facts, *bounds], claim.goal).prove()
    yield from inductions
    yield by_integral(claim, exact=False)
    for known in majorants(claim) if depth < 2 else ():
        facts = [*claim.facts, known]
        yield from _by_reduction(facts, claim.goal, sufficient_goals(facts, claim.goal), depth)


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

    def attempts(self, known: Sequence[Theorem]) -> Attempts:
        plain = [predicate for predicate in _plain(self.claim, self.forms) if self.claim.allows(predicate)]
        if _has_entries_in_a_domain(self.claim.goal):
            self.claim = self.claim.knowing(
                *auxiliary_invariants(self.claim, self.vocabulary, signs_only=True)
            )
        small, large = SIZES
        atoms = [atom for form in self.forms[:1] for atom in poly(form.gap(self.vocabulary.n)).atoms()]
        unaided, fitted = self._first_plausible((p, None) for p in plain), self._fitted(small)
        likely = any(atom.op in ("sum", "inner") for atom in atoms)
        yield from chain(fitted, unaided) if likely else chain(unaided, fitted)
        if invariants := auxiliary_invariants(self.claim, self.vocabulary):
            self.claim, self.tried = self.claim.knowing(*invariants), {}
            at_last = [fact for invariant in invariants for fact in self.claim.in_last_round(invariant)]
            yield Step([*known, *invariants, *at_last], self.claim.goal).prove()
            yield from chain(self._first_plausible((p, None) for p in plain), self._fitted(small))
        yield from self._fitted(large)
        n = self.vocabulary.n
        yield from self._first_plausible((function(n, all_of(p(n), p(n + 1))), None) for p in plain[:1])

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
