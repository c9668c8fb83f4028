"""Trying to prove a step from one choice of facts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from sympy import Sum

from ..formulas import spans_rounds, spelled_out
from ..kernel import ops
from ..kernel.definedness import Statement, defined_and_true
from ..kernel.terms import PROP, REAL, Term, subterms
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict, unknown
from ..language.nodes import Expr
from ..language.probability_space import SPACE
from ..language.trees import free_names
from ..prover import auto
from ..prover.by_contradiction import decomposed
from ..prover.deciding import Decision
from ..prover.differentiating import gradient_formulas
from ..prover.forward_rules import at_comparators, saturated
from ..prover.hypotheses import Hypotheses
from ..prover.interpolation.proving import by_interpolation
from ..prover.local_context import LocalContext
from ..prover.logic import numbering_for
from ..prover.registry import FAMILIES
from ..prover.sums.laws import unfoldings
from ..prover.telescoping.invariants import signs_for
from ..prover.telescoping.knowledge import Knowledge
from ..prover.telescoping.proving import StepProver
from .facts import Fact

GLANCE = 0.4  # work for one quick search


@dataclass
class Outcome:
    """The verdict on a step, and the facts that it is under. A proof is under only those that it rests on."""

    verdict: Verdict
    facts: list[Fact] = field(default_factory=list)
    theorem: Theorem | None = None


def _has_powers(formula: Term) -> bool:
    return any(x.op == ops.POW and x.args[1].free for x in subterms(formula))


def families_for(goal: Term) -> Sequence[str]:
    """Return the families of methods for a goal about a few points. Those for sums would seek a recursion."""
    return (
        FAMILIES if _has_powers(goal) or spans_rounds(goal) else [x for x in FAMILIES if x != "sums.methods"]
    )


def _ground(context: LocalContext, goal: Term) -> list[Theorem]:
    known = context.ground_facts()
    return [*known, *unfoldings([goal, *(fact.conclusion for fact in known)])]


class Attempt:
    """A claim under one choice of facts."""

    def __init__(self, claim: Expr, chosen: list[Fact]) -> None:
        self.claim, self.chosen = claim, chosen

    @cached_property
    def given(self) -> Hypotheses:
        """These are enough to replay a proof."""
        return Hypotheses.of(fact.statement for fact in self.chosen)

    @cached_property
    def hypotheses(self) -> Hypotheses:
        """These are the same, with what they say of the claim's points and of defined functions."""
        found = self.given
        with numbering_for(self.statement.claim):
            found.established += [*at_comparators(found.facts, self.statement.claim)]
        found.established += gradient_formulas(found.facts)
        return found

    @cached_property
    def decision(self) -> Decision:
        return Decision(self.statement.claim, self.hypotheses)

    @cached_property
    def statement(self) -> Statement:
        return self.given.statement(self.given.term(self.claim))

    @cached_property
    def _signs(self) -> list[Theorem]:
        """These say that each sum of weights which the claim names, as A_t does, is positive."""
        names, claim = free_names(self.claim), self.statement.claim
        if self.has_rounds or not any(
            x.defines and x.defines[0] in names and x.statement.has(Sum) for x in self.chosen
        ):
            return []
        facts, index = self.hypotheses.facts, self.hypotheses.index
        return signs_for(Knowledge(facts, claim, index), claim, False, StepProver(facts, index, False).deeper)

    def in_sight(self, goal: Term, assumed: Sequence[Theorem] = ()) -> LocalContext:
        """Return the facts at the rounds and points of a goal, also at those that cancel out of it."""
        values = (
            x
            for x in subterms(goal)
            if x.op == ops.APPLY and x.sort != PROP and not isinstance(x.sort, tuple)
        )
        claim = self.statement.claim
        at_new_points = (f(x) for f in claim.free for x in goal.free - claim.free if f.sort == (x.sort, REAL))
        focus = [goal, *(x for x in values if not x.loose), *sorted(at_new_points, key=lambda x: x.key)]
        return saturated([*self.hypotheses.facts, *self._signs, *assumed], focus, self.hypotheses.index)

    def facts_at(self, goal: Term, assumed: Sequence[Theorem] = ()) -> list[Theorem]:
        """Return those of the facts in sight that have no quantifier."""
        return _ground(self.in_sight(goal, assumed), goal)

    @cached_property
    def _near(self) -> LocalContext:
        return self.in_sight(spelled_out(self.statement.claim))

    @cached_property
    def instances(self) -> list[Theorem]:
        return _ground(self._near, self.statement.claim)

    def at_its_points(self, effort: int) -> Theorem | None:
        claim, stated = self.statement.claim, list(self._near.known.values())

        def prove(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
            assumed = facts[len(stated) :]
            known = self.instances if goal.free <= claim.free else self.facts_at(goal, assumed)
            return auto.prove([*known, *assumed], goal, effort, families_for(goal))

        return decomposed(stated, defined_and_true(claim), prove)

    def by_a_program(self, effort: int) -> Theorem | None:
        """Return a proof whose multipliers a semidefinite program has found."""
        goal, facts = defined_and_true(self.statement.claim), self.hypotheses.facts
        sums = [x for x in self.instances if spans_rounds(x.conclusion)]
        return by_interpolation([*facts, *sums], goal, self.hypotheses.index)

    def in_general(self, effort: int) -> Theorem | None:
        instances = [] if SPACE in self.statement.given else self.instances
        facts, goal = [*self.hypotheses.facts, *instances], defined_and_true(self.statement.claim)
        return auto.prove_with_lemmas(facts, goal, effort, self.hypotheses.index)

    @property
    def has_rounds(self) -> bool:
        """It is whether the claim sums or quantifies, so that facts at its own points may not be enough."""
        binders = (ops.SUM, ops.PRODUCT, ops.FORALL, ops.EXISTS, ops.WORD)
        return SPACE in self.statement.given or any(x.op in binders for x in subterms(self.statement.claim))

    def outcome(self, theorem: Theorem | None) -> Outcome | None:
        """Return a proof as an outcome, which has not passed the guards yet."""
        used = [self.chosen[n] for n in self.hypotheses.uses(theorem)] if theorem else []
        return Outcome(unknown(self.statement, ""), used, theorem) if theorem else None

    def tried(self, search: Callable[[int], Theorem | None], effort: int, work: float) -> Outcome | None:
        with numbering_for(self.statement.goal()):
            return self.outcome(self.decision.guarded(partial(search, effort), work))


def likeliest(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return those of ever larger attempts that are worth a dearer search."""
    return list(dict.fromkeys([attempts[0], *attempts[1:][-4:-2], attempts[-1]]))
