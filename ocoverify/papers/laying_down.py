"""The updates and the meanings that running text lays down, with no "let" or "define"."""

from __future__ import annotations

from collections.abc import Sequence

from ..language.printing import to_text
from . import grammar
from .assuming import (
    defines,
    gives_a_meaning,
    is_chosen,
    lays_down,
    names_in_passing,
)
from .outline import Formula
from .recording import Use
from .salvaging import Salvager
from .stating import definition_key, is_update
from .steps import Step

_AS_FOLLOWS = grammar.words("as follows")
_NEW_RULE = grammar.words(r"(?:update|iteration|recursion)s?(?: rules?| steps?)?(?: now| then)? becomes?")
_USES = grammar.words("uses|we use")
_DERIVES = grammar.words(
    r"re ?writ\w+|written|equivalent\w*|express\w*|simplif\w+|expand\w*|rearrang\w+|combin\w+|substitut\w+|R"
)


class Definer(Salvager):
    def is_update_rule(self, formula: Formula, steps: Sequence[Step], use: Use) -> bool:
        """Tell whether the running text lays down an update or a meaning in a display, in whatever words."""
        analysis, statement = self.analysis, formula.statements[0]
        if not (formula.display and use.is_unconditional and self.scopes.kind == "" and not statement.asides):
            return False
        if len(steps) == 1 and use.role == "so":
            use.is_chosen = is_chosen(steps[0], analysis, self.scopes, self.document.names)
        is_inferred = analysis.says(grammar.CUES["so"]) and not analysis.says(_AS_FOLLOWS)
        is_used = use.role == "since" and analysis.says(_USES)
        is_laid_down = use.role in ("plain", "define") or ((use.role == "so" or is_used) and not is_inferred)
        if use.is_chosen or not steps or analysis.says(_DERIVES):
            return use.is_chosen
        key = definition_key(steps[0].claim) if steps[0].link else None
        olds = [x for x in self.scopes.context.facts if key and x.defines == key]
        if use.role == "so" and analysis.says(_NEW_RULE) and all(x.serial < self.last_heading for x in olds):
            is_beside = any(
                x.defines and x.source in self.steps[formula.display] for x in self.scopes.context.facts
            )
            return bool(key and (is_beside or is_update(steps[0].claim)))
        is_next = (len(steps) == 1 or not olds) and lays_down(steps[0], analysis, self.scopes)
        return is_laid_down and (
            is_next or (use.is_plain and gives_a_meaning(steps[0], analysis, self.scopes))
        )

    def defines(self, step: Step, chain: Sequence[Step], use: Use) -> bool:
        if use.is_named and not step.is_marked:
            return step is chain[0] and names_in_passing(step, self.analysis, self.scopes, self.seen)
        return defines(step, chain, use.role, self.scopes, self.seen, self.document.names)

    def replace_unread(self, formula: Formula, steps: Sequence[Step], use: Use) -> None:
        """End an update where another is laid down that gives no fact."""
        scopes, is_read = self.scopes, not steps or bool(steps[0].link)
        if [x.relation for x in formula.statements[0].sides[1:2]] not in (["=="], [":="], ["<-"]):
            return
        is_laid_down = use.role == "define" or (
            use.role == "plain" and scopes.kind == "" and bool(formula.display)
        )
        if scopes.kind == "algorithm" and (scopes.frame.tests or not is_read):
            self.supersede(formula, scopes.frame.start)
        elif self.may_redefine(formula, steps, use) or (
            is_laid_down and not is_read and not self.analysis.says(_DERIVES)
        ):
            self.supersede(formula, scopes.sentence_start)

    def may_redefine(self, formula: Formula, steps: Sequence[Step], use: Use) -> bool:
        """Tell whether a display with `:=` is not asserted, or gives a function a new formula."""
        if not formula.display or formula.statements[0].sides[1].relation != ":=":
            return False
        said = {to_text(x.claim) for x in steps[:1] if x.link}
        is_known = any(x.defines and to_text(x.as_stated) in said for x in self.scopes.context.facts)
        return not is_known and (not use.is_plain or formula.atoms[1].kind == "open")
