"""Deciding the steps of a paper from the facts that hold at each."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from ..derivations.caveats import decided
from ..derivations.deciding import DeclaredDecision
from ..derivations.reading import Understood
from ..derivations.setting import Setting
from ..errors import InputError
from ..kernel.meaning import true
from ..kernel.normal import normal
from ..kernel.terms import Term
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict, unknown
from ..language.printing import to_text
from ..language.trees import free_names
from ..limits import OutOfTime, seconds_left, time_limit
from ..provers import auto
from ..provers.logic import numbering_for
from .document import Document
from .facts import CONVENTION, DERIVED, NOTATION, Fact, Unread
from .premises import Premises
from .walk import Step

_MOST_FOR_A_COUNTEREXAMPLE = 30  # facts, all of which it must meet


@dataclass
class Outcome:
    """The verdict on a step, and the facts that it is under. A proof is under only those that it rests on."""

    verdict: Verdict
    facts: list[Fact] = field(default_factory=list)
    theorem: Theorem | None = None


class _Found(DeclaredDecision):
    """A decision whose proof is known, so that only the guards on a proof are left."""

    def __init__(self, claim: Term, setting: Setting, theorem: Theorem) -> None:
        super().__init__(claim, setting)
        self.theorem = theorem

    def search(self) -> Verdict:
        assert self.theorem is not None
        return self.setting.closed(self.statement.claim, self.theorem)


def understood(facts: Sequence[Fact], document: Document) -> Understood:
    """Return facts as the hypotheses of a derivation, each named after its place."""
    given, added = {}, []
    for fact in facts:
        is_added = fact.kind in (NOTATION, CONVENTION)
        stem = fact.kind if is_added else fact.name or f"line{fact.place.line}"
        labels = (f"{stem}{n}" if is_added else stem + f".{n}" * (n > 1) for n in range(1, len(facts) + 1))
        given[label := next(x for x in labels if x not in given)] = fact.statement
        added += [label] * is_added
    doubts = [doubt for fact in facts for doubt in fact.doubts]
    return Understood([], given, (), added, doubts, document.names)


class Checker:
    def __init__(self, document: Document, unread: Sequence[Unread], timeout: float) -> None:
        self.document, self.unread, self.timeout = document, unread, timeout
        self.refuted: set[object] = set()  # the steps that are, which a later counterexample need not meet

    def check(self, step: Step) -> Outcome:
        assert step.link is not None
        claim = step.link.claim
        said = to_text(claim)
        # To repeat a step is not to prove it.
        facts = [x for x in step.context.facts if not (isinstance(x.source, Step | tuple) and x.kind == DERIVED and x.is_displayed and to_text(x.as_stated) == said)]
        premises = Premises(step, facts, self.document)
        everything = premises.connected()
        doubt = next(self.doubts(step, everything), "")
        found = None
        with time_limit(self.timeout, of_work=True), suppress(OutOfTime):
            choices = list(premises.choices())
            found = self.proof(step, choices, auto.QUICK, 0.5 if doubt else 0.25)
            found = found or (None if doubt else self.counterexample(step, [x for x in everything if x.source not in self.refuted]))
            found = found or self.proof(step, choices[:: max(len(choices) - 2, 1)], auto.NORMAL, 1)
        if found:
            self.refuted |= {step} if found.verdict.status == "refuted" else set()
            with time_limit(math.inf, of_work=True):
                return self.guarded(step, found.facts, found.theorem) if found.theorem else found
        reason = "no proof was found from the facts that were read" + f", and {doubt}" * bool(doubt)
        return Outcome(unknown(Setting([], []).statement(Setting([], []).term(claim)), reason))

    def proof(self, step: Step, choices: Sequence[list[Fact]], effort: int, share: float) -> Outcome | None:
        assert step.link is not None
        with time_limit(share * seconds_left()), suppress(OutOfTime):
            for position, facts in enumerate(choices):
                try:
                    setting = Setting([fact.statement for fact in facts], [])
                    decision = DeclaredDecision(setting.term(step.link.claim), setting)
                except InputError:
                    continue
                with numbering_for(decision.statement.goal()):
                    limit = seconds_left() / (len(choices) - position) * (1 if position == len(choices) - 1 else 1.5)
                    decision.guarded(partial(_search, decision, effort), limit)
                if decision.theorem is not None:
                    return _proved(decision, facts)
        return None

    def guarded(self, step: Step, used: list[Fact], theorem: Theorem) -> Outcome:
        """Return the outcome of a proof, unless its facts contradict each other or it takes too much for granted."""
        assert step.link is not None
        setting = Setting([fact.statement for fact in used], [])
        verdict = decided(_Found(setting.term(step.link.claim), setting, theorem), understood(used, self.document), self.timeout)
        return Outcome(verdict, used, theorem if verdict else None)

    def counterexample(self, step: Step, facts: list[Fact]) -> Outcome | None:
        assert step.link is not None
        with suppress(InputError):
            setting = Setting([fact.statement for fact in facts], [])
            decision = DeclaredDecision(setting.term(step.link.claim), setting)
            verdict = decided(decision, understood(facts, self.document), seconds_left() / 2)
            return _proved(decision, facts) if verdict else Outcome(verdict, facts) if verdict.status == "refuted" else None
        return None

    def doubts(self, step: Step, facts: Sequence[Fact]) -> Iterator[str]:
        """Yield why a counterexample that meets all the facts might still be none to the paper."""
        assert step.link is not None
        letters, context = self.document.names.letters, step.context
        names = free_names(step.link.claim).union(*(fact.names for fact in facts))
        introduced = dict(context.introduced)
        for stem in sorted({letters[name].stem for name in names if name in letters}):
            since = introduced.get(stem, 0)
            for unread in (*context.unread, *self.unread * (not since)):
                if unread.serial > since and (stem in unread.stems or not unread.stems):
                    yield f"the text at {unread.place} was not all read, so no counterexample would count"
        yield from step.doubts
        if len(facts) > _MOST_FOR_A_COUNTEREXAMPLE:
            yield "too many facts bear on it for a counterexample to be sought"


def _search(decision: DeclaredDecision, effort: int) -> Verdict | None:
    decision.supplied = decision.setting.consequences(decision.statement.claim)
    return decision.prove(effort)


def _proved(decision: DeclaredDecision, facts: Sequence[Fact]) -> Outcome:
    """Return a proof that has not passed the guards yet."""
    assert decision.theorem is not None
    used = [facts[n] for n in decision.setting.uses(decision.theorem)]
    return Outcome(unknown(decision.statement, ""), used, decision.theorem)
