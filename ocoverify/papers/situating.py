"""Giving a step its context: the facts in force, those that it borrows, and the reasons beside it."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import replace

from ..language.nodes import Expr
from .borrowing import Lender
from .document import Document
from .doubts import unclear
from .facts import HYPOTHESIS, Context, Unread, now
from .grounds import antecedents
from .outline import Display, Formula
from .recording import Use
from .rescoping import rivalled_by
from .steps import Step
from .supposing import Supposer
from .unasserted import Unasserted
from .unsettling import unsettled_by

_JUST_NOW = 2  # sentences


class Situator(Supposer):
    following: object  # the sentence or the part after the one at hand

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.steps: dict[Display, list[Step]] = defaultdict(list)
        self.values: list[Expr] = []  # that the sentence has set so far
        self.unsettled: dict[
            int, int
        ] = {}  # when each fact that may have changed came into doubt, by its serial
        self.starts = deque([0] * _JUST_NOW, _JUST_NOW)  # of the last sentences
        self.lender, self.unasserted = Lender(self.scopes, document), Unasserted(self.scopes)

    def note_changes(self) -> None:
        """Take in what the sentence that has been read may have changed."""
        scopes, start = self.scopes, self.scopes.sentence_start
        if scopes.kind == "proof":
            own = [x for x in scopes.context.facts if x.kind == HYPOTHESIS and x.serial > scopes.frame.start]
            scopes.drop(unsettled_by(self.analysis, own, start, start))
        elif not (scopes.kind or (scopes.retracted and self.analysis.formulas)):  # those say what is meant
            facts = [*scopes.context.facts, *self.lender.lendable()]
            gone = unsettled_by(self.analysis, facts, max(self.starts[0], scopes.headings_start), start)
            self.unsettled |= dict.fromkeys((x.serial for x in gone), start)
        self.starts.append(start)

    def settled(self, context: Context) -> Context:
        """Return what a step in running text may use of a context."""
        scopes = self.scopes
        if scopes.kind:
            return context
        gone = [x for x in context.facts if self.unsettled.get(x.serial, 0) > scopes.headings_start]
        gone += rivalled_by(self.analysis, context.facts, scopes.sentence_start)
        unread = Unread(frozenset(), self.analysis.sentence.place)
        return scopes.less(context, gone).noting(unread, is_alone=False) if gone else context

    def situate(self, step: Step, formula: Formula, use: Use) -> None:
        """Give a link of a display all that it may be proved from."""
        scopes, display, analysis = self.scopes, formula.display, self.analysis
        assert display is not None
        self.run_method(step)
        letters, variables = self.document.names.letters, [x.name for x in use.qualifiers.variables]
        context = self.unasserted.context().without(variables)
        stems = [
            letters[x].stem for x in variables if x in letters and {*scopes.context.facts} <= {*context.facts}
        ]
        context = replace(context, introduced=(*context.introduced, *((stem, now()) for stem in stems)))
        earlier = self.steps[display] if formula.statements[0].connective == "implies" else []
        added = {x.fact.source for x in scopes.lines} if earlier else set()
        earlier = [x for x in earlier if x not in added]  # one that has ended with its case stays so
        step.context = context.having(
            [
                *self.as_hypotheses(use.qualifiers, formula.place),
                *antecedents(earlier, scopes.context.facts),
            ]
        )
        step.cited, step.values = display.references, tuple(self.values)
        self.grounds.carry_over(step, analysis)
        self.grounds.give_reasons(step, analysis)
        lent = self.lender.lent_to(step, analysis) if step.link else []
        step.context = replace(step.context, facts=(*lent, *step.context.facts))  # they are the oldest
        step.context = self.settled(step.context)
        is_asserted = use.is_plain and use.is_clear and use.role in ("so", "plain")
        step.unclear = unclear(formula, analysis, self.following, is_asserted=is_asserted)
