"""Deciding a claim under declarations."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ..kernel.meaning import defined, true
from ..kernel.terms import Term
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict
from ..language.nodes import Notion
from ..limits import seconds_left
from ..provers import auto
from ..provers.checking import Decision
from ..provers.logic import universal
from ..provers.refutation import decomposed
from ..provers.tactics.steps import quickly
from .frames import is_light
from .models import Model
from .setting import Setting
from .summing import on_the_horizon, round_by_round

_GENERAL_SECONDS = 0.5


class Shortcut(NamedTuple):
    """A step as it reads from the start of its chain, and the proved equalities that lead from there."""

    claim: Term
    equalities: list[Theorem]


class DeclaredDecision(Decision):
    """After a proof, `theorem` is the claim under just the hypotheses that it needed."""

    def __init__(self, claim: Term, setting: Setting, shortcut: Shortcut | None = None) -> None:
        super().__init__(setting.statement(claim), [universal(verdict) for verdict in setting.cited])
        self.setting, self.shortcut = setting, shortcut
        self.theorem: Theorem | None = None
        self.supplied: list[Theorem] = []
        is_declared = any(expr.has(Notion) for expr in setting.exprs)
        self.models = [Model(self.statement, setting.exprs, rich) for rich in (False, True) if is_declared]

    def search(self) -> Verdict:
        supplied = partial(self.setting.consequences, self.statement.claim)
        self.supplied = self.guarded(supplied, 0.7 * seconds_left()) or []
        # Most steps of a derivation are true and easy, and a counterexample among functions is dear.
        if self.models and (verdict := self.guarded(partial(self.prove, auto.QUICK), seconds_left() / 4)):
            return verdict
        return super().search()

    def refute(self, work: float) -> Verdict | None:
        for model in self.models:
            if (verdict := self.guarded(partial(model.refute, work / 2))) is not None:
                return verdict
        if not self.models:
            return super().refute(work)
        # The general search misjudges its work on declarations, so it is held to the clock.
        return self.guarded(partial(super().refute, work), max(work, _GENERAL_SECONDS))

    def prove(self, effort: int) -> Verdict | None:
        goal, light = true(self.statement.claim), self.setting.light_facts()
        everything = [*self.facts, *self.setting.assumed, *self.setting.established, *self.supplied]
        searches = [partial(auto.prove, [*light, *self.supplied], goal, effort)]
        if self.models or self.facts:
            searches.insert(0, partial(round_by_round, self.setting, self.statement.claim, effort))
        if self.facts or not all(map(is_light, self.setting.given)):
            searches.append(partial(auto.prove, everything, goal, effort))
        if self.models:
            searches.insert(1, partial(on_the_horizon, self.setting, self.statement.claim, effort))
        if self.shortcut and effort > auto.QUICK:
            searches.insert(0, partial(self._from_the_start, self.shortcut, [*light, *self.supplied]))
        for search in searches:
            share = seconds_left() * (1 if search is searches[-1] else 0.6)
            if (theorem := auto.within(share, search)) is not None:
                self.theorem = theorem
                return self.setting.closed(self.statement.claim, theorem)
        return None

    def _from_the_start(self, shortcut: Shortcut, facts: list[Theorem]) -> Theorem | None:
        theorem = auto.within(seconds_left() / 2, partial(auto.prove, facts, true(shortcut.claim)))
        return theorem and quickly([*shortcut.equalities, theorem], true(self.statement.claim))

    def find_undefined(self, work: float) -> bool:
        if self.models and self.domains is None:
            is_defined = decomposed(self.setting.light_facts(), defined(self.statement.claim), quickly)
            self.domains = [] if is_defined else None
        return super().find_undefined(work)

    def is_vacuous(self) -> bool:
        """The whole search is made once. Each later step adds only its own points."""
        if self.setting.is_vacuous is None:
            self.setting.is_vacuous = super().is_vacuous()
        elif not self.setting.is_vacuous and self.setting.given:
            self.setting.is_vacuous = bool(
                self.guarded(partial(self._opposite, auto.QUICK), _GENERAL_SECONDS)
            )
        return self.setting.is_vacuous

    def sufficient(self) -> tuple[Term, ...]:
        conditions = self.guarded(lambda: self.models[0].search.statement.given) if self.models else None
        return conditions or super().sufficient()

    def contradiction(self, effort: int) -> Theorem | None:
        light = auto.within(seconds_left() / 2, partial(self._opposite, effort)) if self.models else None
        return light or super().contradiction(effort)

    def _opposite(self, effort: int) -> Theorem | None:
        """The claim is proved by now, so its negation follows only from contradictory hypotheses."""
        facts = [*self.setting.light_facts(), *self.supplied]
        return auto.prove(facts, ~true(self.statement.claim), effort)
