"""What later steps may still take from a display that is not plainly asserted, or is read only in part."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .facts import DERIVED
from .outline import Formula
from .recording import Use
from .situating import Situator
from .stating import Qualifiers
from .steps import Step, across_unread, ends_of


class Salvager(Situator):
    def keep_unasserted(self, formula: Formula, steps: Sequence[Step], use: Use) -> None:
        """Keep the links of a display that gives no fact, and its ends, for if they are proved."""
        if not formula.display or self.scopes.is_stating or formula.statements[0].connective == "implies":
            return
        seen = {*self.seen}
        alone = [(x.claim, [x]) for x in steps if x.link]
        for claim, links in (*alone, *ends_of(steps, self.document)):
            if all(x.role == "step" for x in links):
                own = use.qualifiers + Qualifiers(notation=tuple(x for each in links for x in each.notation))
                first, is_link = links[0], len(links) == 1
                written = first.link.written if first.link and is_link else self.document.written(claim)
                fact = self.fact(claim, DERIVED, links[-1].place, written, own, labels=formula.display.labels)
                is_inner = is_link and len(steps) > 1 and not steps[1].starts_chain
                self.unasserted.keep(replace(fact, source=first if is_link else (*links,), is_inner=is_inner))
        self.seen = seen

    def keep_ends(self, formula: Formula, steps: Sequence[Step], use: Use) -> None:
        """Make a fact of how the ends of a chain compare, though a line between them is not read."""
        display, is_derived = (
            formula.display,
            use.role in ("so", "plain", "define") and not self.scopes.is_stating,
        )
        if display and is_derived and (ends := across_unread(formula, steps, self.document)) and ends.link:
            own, written = use.qualifiers + Qualifiers(notation=ends.notation), ends.link.written
            fact = self.fact(
                ends.claim, DERIVED, ends.place, written, own, labels=display.labels, is_step=True
            )
            self.scopes.add(fact, self.analysis)
