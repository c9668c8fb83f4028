"""Deciding the steps of a paper from the facts that hold at each."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from ..derivations.caveats import decided
from ..derivations.deciding import DeclaredDecision
from ..derivations.reading import Understood
from ..derivations.setting import Setting
from ..kernel.meaning import true
from ..kernel.terms import PROP, REAL, Term, make, subterms
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict, unknown
from ..language.nodes import Expr
from ..language.printing import to_text
from ..language.trees import free_names
from ..limits import OutOfTime, seconds_left, time_limit
from ..provers import auto
from ..provers.logic import numbering_for
from ..provers.refutation import decomposed
from .document import Document
from .doubts import Doubts
from .facts import CONVENTION, NOTATION, Fact
from .premises import Premises
from .steps import ANY_RESULT, Step

_GLANCE = 0.04  # of the timeout, for one quick search


@dataclass
class Outcome:
    """The verdict on a step, and the facts that it is under. A proof is under only those that it rests on."""

    verdict: Verdict
    facts: list[Fact] = field(default_factory=list)
    theorem: Theorem | None = None


class _Attempt(DeclaredDecision):
    """A claim under one choice of facts."""

    def __init__(self, claim: Expr, chosen: list[Fact]) -> None:
        setting = Setting([fact.statement for fact in chosen], [])
        super().__init__(setting.term(claim), setting)
        self.chosen = chosen

    def facts_at(self, goal: Term, assumed: Sequence[Theorem] = ()) -> list[Theorem]:
        """Return the facts at the rounds and points of a goal, also at those that cancel out of it."""
        values = (
            x for x in subterms(goal) if x.op == "apply" and x.sort != PROP and not isinstance(x.sort, tuple)
        )
        claim = self.statement.claim
        at_new_points = (
            make("apply", f, x)
            for f in claim.free
            for x in goal.free - claim.free
            if f.sort == (x.sort, REAL)
        )
        focus = [goal, *(x for x in values if not x.loose), *sorted(at_new_points, key=lambda x: x.key)]
        return self.setting.frame(focus, list(assumed)).ground_facts()

    @cached_property
    def instances(self) -> list[Theorem]:
        return self.facts_at(self.statement.claim)

    def at_its_points(self, effort: int) -> None:
        claim = self.statement.claim

        def prove(assumed: Sequence[Theorem], goal: Term) -> Theorem | None:
            has_new_points = not goal.free <= claim.free
            facts = (
                [*self.facts_at(goal, assumed), *assumed] if has_new_points else [*self.instances, *assumed]
            )
            return auto.prove(facts, goal, effort)

        self.theorem = decomposed([], true(claim), prove)

    def in_general(self, effort: int) -> None:
        self.supplied = [*self.setting.consequences(self.statement.claim), *self.instances]
        self.prove(effort)

    @property
    def has_rounds(self) -> bool:
        """It is whether the claim sums or quantifies, so that facts at its own points may not be enough."""
        return any(
            part.op in ("sum", "product", "forall", "exists") for part in subterms(self.statement.claim)
        )

    def outcome(self) -> Outcome | None:
        """Return its proof, if it has one, which has not passed the guards yet."""
        used = [self.chosen[n] for n in self.setting.uses(self.theorem)] if self.theorem else []
        return Outcome(unknown(self.statement, ""), used, self.theorem) if self.theorem else None


class _Found(_Attempt):
    """A claim whose proof is known, so that only the guards on a proof are left."""

    def search(self) -> Verdict:
        assert self.theorem is not None
        return self.setting.closed(self.statement.claim, self.theorem)


def understood(facts: Sequence[Fact], document: Document) -> Understood:
    """Return facts as the hypotheses of a derivation, each named after its place."""
    given, added = {}, []
    for fact in facts:
        is_added = fact.kind in (NOTATION, CONVENTION)
        stem = fact.kind if is_added else fact.name or document.label(fact.place)
        labels = (f"{stem}{n}" if is_added else stem + f".{n}" * (n > 1) for n in range(1, len(facts) + 1))
        given[label := next(x for x in labels if x not in given)] = fact.statement
        added += [label] * is_added
    doubts = [doubt for fact in facts for doubt in fact.doubts]
    return Understood([], given, (), added, doubts, document.names)


class Checker:
    def __init__(self, document: Document, doubts: Doubts, timeout: float) -> None:
        self.document, self.doubts, self.timeout = document, doubts, timeout
        self.proved: set[object] = set()
        self.refuted: set[object] = set()  # the steps that are, which a later counterexample need not meet

    def check(self, step: Step) -> Outcome:
        """Return the verdict on a step."""
        claim = step.claim
        premises = Premises(step, [x for x in step.context.facts if self.may_use(x, step)], self.document)
        everything = [fact for fact in premises.connected() if fact.source not in self.refuted]
        doubt, found = next(self.doubts.about(step, everything), ""), None
        with time_limit(self.timeout, of_work=True), suppress(OutOfTime):
            found = next(filter(None, self.searches(claim, premises, None if doubt else everything)), None)
        if found is None:
            reason = (
                "no proof was found from the facts that were read"
                + f"; no counterexample would count, as {doubt}" * bool(doubt)
            )
            return Outcome(unknown(_Attempt(claim, []).statement, reason))
        self.refuted |= {step} if found.verdict.status == "refuted" else set()
        with time_limit(math.inf, of_work=True):
            found = self.guarded(step, found.facts, found.theorem) if found.theorem else found
        self.proved |= {step} if found.verdict else set()
        return found

    def searches(
        self, claim: Expr, premises: Premises, everything: list[Fact] | None
    ) -> Iterator[Outcome | None]:
        """Yield what each search finds, the cheapest first. A counterexample must meet `everything`."""
        attempts, glance = [], _GLANCE * self.timeout
        for chosen in premises.choices():
            attempts.append(attempt := _Attempt(claim, chosen))
            yield _tried(attempt, attempt.at_its_points, auto.QUICK, glance)
        few = list(dict.fromkeys([attempts[0], *attempts[1:][-4:-2], attempts[-1]]))
        for attempt in few if attempts[0].has_rounds else ():
            yield _tried(attempt, attempt.in_general, auto.QUICK, 2 * glance)
        if everything is not None:
            attempt = _Attempt(claim, everything)
            verdict = decided(attempt, understood(everything, self.document), 0.8 * seconds_left())
            yield Outcome(verdict, everything) if verdict.status == "refuted" else attempt.outcome()
        for attempt in few[:3]:
            search = attempt.in_general if attempt.has_rounds else attempt.at_its_points
            yield _tried(attempt, search, auto.NORMAL, 2.5 * glance)

    def may_use(self, fact: Fact, step: Step) -> bool:
        """Tell whether a fact cannot be the very thing that a step is there to prove."""
        if fact.result and not {*fact.labels} & {*step.cited}:
            return fact.serial < step.context.time if step.context.proves else ANY_RESULT in step.cited
        return (
            not fact.is_step or fact.source in self.proved or to_text(fact.as_stated) != to_text(step.claim)
        )

    def guarded(self, step: Step, used: list[Fact], theorem: Theorem) -> Outcome:
        """Return the outcome of a proof, once it has passed the guards on every proof."""
        extrema, stated = self.document.names.extrema.keys(), [fact.statement for fact in used]
        bounds = (x for x in step.notation if free_names(x) & extrema and x not in stated)
        found = _Found(step.claim, [*used, *(Fact(x, NOTATION, step.place, "") for x in bounds)])
        found.theorem = theorem
        verdict = decided(found, understood(found.chosen, self.document), self.timeout)
        return Outcome(verdict, used, theorem if verdict else None)


def _tried(attempt: _Attempt, search: Callable[[int], None], effort: int, seconds: float) -> Outcome | None:
    with numbering_for(attempt.statement.goal()):
        attempt.guarded(partial(search, effort), seconds)
    return attempt.outcome()
