"""Finding, for each link of a display that does not follow, the edit or the condition that it lacks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ...kernel.terms import KernelError
from ...language.printing import to_text
from ...limits import OutOfTime, afresh, stopped_after, tick, work_done
from ..attempts import Outcome
from ..checking import Checker, Statuses
from ..facts import DERIVED, Fact
from ..findings import MissingCondition, Repair
from ..steps import Step
from .cases import Case, is_an_estimate, sources_of
from .conditions import Conditions, for_a_value, marked, stated_by
from .edits import KINDS, Editor
from .evidence import is_a_cross_term, leads
from .models import NO_VALUE
from .passages import Passage
from .slips import Mend
from .sources import Edit, Piece
from .surroundings import Known, term_of

_FOR_A_LINK = 2.5  # work; nearly every link is done with after the samples
_FOR_A_PROOF, _FOR_A_TRY, _FOR_A_GLANCE = 2.0, 0.6, 0.3
_MOST_MENDS, _MOST_READINGS, _MOST_PROOFS, _MOST_RIVALS = 6, 14, 2, 4


@dataclass(frozen=True)
class Diagnosis:
    repair: Repair | None = None
    condition: MissingCondition | None = None
    why: tuple[str, ...] = ()
    outcome: Outcome | None = None  # the proof of the mended link, or of the link under the condition


def diagnosed(
    steps: Sequence[Step], outcomes: Mapping[Step, Outcome], checker: Checker, statuses: Statuses
) -> dict[Step, Diagnosis]:
    """Return what is wrong with the links of one display, for those of which something can be said."""
    found: dict[Step, Diagnosis] = {}
    checked = [x for x in steps if x.link and x in outcomes]
    mended: set[Step] = set()  # by the repair of the link before
    for step in (x for x in checked if not outcomes[x].verdict and x not in mended):
        with (
            afresh(),
            np.errstate(all="ignore"),
            suppress(OutOfTime, KernelError),
            stopped_after(None, _FOR_A_LINK),
        ):
            case, passage = Case.of(step, checker), Passage.of(step, checker.document)
            inquiry = Inquiry(passage, case, checked, checker, statuses) if case and passage else None
            is_refuted = outcomes[step].verdict.status == "refuted"
            if inquiry and (diagnosis := inquiry.diagnosis(is_refuted=is_refuted)):
                found[step] = diagnosis
                mended.update(inquiry.also_mended)
    return found


def _rests_on(outcome: Outcome, facts: Sequence[Fact]) -> list[Fact]:
    used = {x.serial for x in outcome.facts}
    return [x for x in facts if x.serial in used]


def _without_estimates(step: Step, case: Case) -> Step:
    """Return a link without the inequalities of earlier displays, which only distract from an identity."""
    idle = {x.fact.serial for x in case.stated if x.fact and x.fact.is_step and is_an_estimate(x.formula)}
    return replace(step, context=step.context.keeping(lambda x: x.serial not in idle))


class Candidate(NamedTuple):
    edit: Edit
    kind: str
    step: Step  # the link as it reads after the edit
    also_mends: Sequence[Step] = ()
    work: float = _FOR_A_PROOF


class Inquiry:
    def __init__(
        self, passage: Passage, case: Case, links: Sequence[Step], checker: Checker, statuses: Statuses
    ) -> None:
        self.passage, self.step, self.case = passage, passage.step, case
        self.checker, self.statuses, self.conditions = checker, statuses, Conditions(case, passage)
        position = links.index(self.step)
        self.beside = links[max(position - 1, 0) : position], links[position + 1 : position + 2]
        self.also_mended: Sequence[Step] = ()

    def diagnosis(self, *, is_refuted: bool) -> Diagnosis | None:
        """Return the likeliest account. A usual property of a function explains more than a slip does."""
        if self.case.holds:
            return self.under_one_of([*self.conditions.signs()])
        if not is_refuted and (found := self.under_any(self.conditions.properties())):
            return found
        if slip := self.slip(is_refuted=is_refuted):
            return slip if is_refuted else self.under_any(self.conditions.convex_sets()) or slip
        return self.under_any(self.conditions.bounds())

    def proof(self, step: Step, more: Sequence[Fact], work: float) -> Outcome | None:
        step, work = replace(step, context=step.context.having(more)), min(work, _FOR_A_LINK - work_done())
        return self.checker.proof(step, self.statuses, work)

    def under_any(self, conditions: Iterable[Sequence[Piece]]) -> Diagnosis | None:
        return next(filter(None, (self.under_one_of([x]) for x in conditions)), None)

    def under_one_of(self, conditions: Sequence[Sequence[Piece]]) -> Diagnosis | None:
        """Return the condition that a proof needs, if it is given all of these and rests on just one."""
        comments = [self.conditions.comment(x) for x in conditions]
        facts = [stated_by(x, self.step, self.checker.document) for x in comments]
        outcome = self.proof(self.step, [*chain(*facts)], _FOR_A_TRY) if any(facts) else None
        used = [n for n, own in enumerate(facts) if outcome and _rests_on(outcome, own)]
        if len(used) != 1:
            return None
        written = self.passage.sources.written(conditions[used[0]])
        written = written.strip("$") if written.count("$") == 2 and written.endswith("$") else written
        return Diagnosis(None, MissingCondition(written, f"% ocoverify: {comments[used[0]]}"), (), outcome)

    def slip(self, *, is_refuted: bool) -> Diagnosis | None:
        if self.passage.wording.is_in_doubt:
            return None
        for edit, kind, step, also_mends, work in self.candidates(self.passage):
            repair, more = self.passage.sources.repair(edit, kind), for_a_value(step, self.case)
            if repair and (outcome := self.proof(step, more, work)):
                if not is_refuted and self.is_excused(outcome, kind):
                    return None
                self.also_mended, used = also_mends, [x.written for x in _rests_on(outcome, more)]
                why = ["as printed, it fails on the facts that were read"]
                why += ["the same edit mends the step beside it"] * bool(also_mends)
                why += [f"so that its terms have a value, the mended step assumes {x}" for x in used]
                return Diagnosis(repair, None, tuple(why), outcome)
        return None

    def candidates(self, passage: Passage) -> Iterator[Candidate]:
        case = self.case
        near = [
            {other: x for x in steps if case.mends and (other := Case.of(x, self.checker, self.step))}
            for steps in self.beside
        ]
        found = leads(case, *map(list, near))
        if passage.wording.has_right_angles:
            found = [x for x in found if x.also_mends or not is_a_cross_term(case, x.mend)]
        found = found[:_MOST_MENDS]
        is_first = case.is_reversed and not (
            found and (found[0].also_mends or found[0].mend.size < case.size_reversed)
        )
        yield from self.turned(passage) if is_first else ()
        tried: list[Mend] = []
        for mend, mended in found:
            if len(tried) < _MOST_PROOFS and not any(np.allclose(mend.gap, x.gap) for x in tried):
                for edit, step in islice(self.written(mend, passage), 1):
                    tried.append(mend)
                    others = [(near[0] | near[1])[x] for x in mended]
                    work = _FOR_A_TRY if tried[1:] else _FOR_A_PROOF
                    link = step if mend.facts else _without_estimates(step, case)
                    yield Candidate(edit, KINDS[mend.variant.change.move], link, others, work)
        yield from () if is_first else self.turned(passage)

    def turned(self, passage: Passage) -> Iterator[Candidate]:
        """Yield the opposite inequality. Samples miss some reasons for it, so it always gets a glance."""
        work = _FOR_A_PROOF if self.case.is_reversed else _FOR_A_GLANCE
        turned = () if passage.wording.may_be_absurd else passage.turned()
        yield from (Candidate(edit, "direction", step, (), work) for edit, step in turned)

    def written(self, mend: Mend, passage: Passage) -> Iterator[tuple[Edit, Step]]:
        """Yield the edits of the source that the reader makes this variant of."""
        model, variant = self.case.screen.model, mend.variant
        position = int(variant.side == self.case.later_side)
        wanted = model.value(variant.claim.args[variant.side])
        editor = Editor(passage.tree(passage.sides[position]), passage.spelling)
        for edit in islice(editor.edits(variant.change), _MOST_READINGS):
            tick(8000)
            with suppress(*NO_VALUE):
                step = passage.edited(position, edit)
                if step and np.allclose(model.value(term_of(step.claim).args[variant.side]), wanted):
                    yield edit, step

    def is_excused(self, outcome: Outcome, kind: str) -> bool:
        """Tell whether the fault may lie in a fact that the mended link rests on, and not in the link."""
        sources = dict.fromkeys(x for fact in outcome.facts for x in sources_of(fact))
        with afresh(), stopped_after(None, _FOR_A_LINK):  # it is spent only just before an alarm
            is_of_another = any(self.holds_under_a_rival(x) for x in outcome.facts if x.defines)
            return is_of_another or any(self.may_mislead(x, kind) for x in sources)

    def holds_under_a_rival(self, definition: Fact) -> bool:
        """Tell whether the link is right as printed under another of the paper's definitions of a name."""
        step, text = self.step, to_text(definition.as_stated)
        result, place = step.context.proves, definition.place
        if result and place.path == result.place.path and result.place.line <= place.line <= step.place.line:
            return False  # its own result has said which is meant
        others = (marked(x, step) for x in self.checker.doubts.assumed if x.defines == definition.defines)
        rivals = [x for key, x in {to_text(x.as_stated): x for x in others}.items() if key != text]
        context = step.context.keeping(lambda x: x.defines != definition.defines and x.kind != DERIVED)
        steps = (replace(step, context=context.having([x])) for x in rivals[-_MOST_RIVALS:])
        return any((case := Case.of(x, self.checker)) and case.holds for x in steps)

    def may_mislead(self, source: Step, kind: str) -> bool:
        """Tell whether an edit may only bring the link into line with an earlier one that is wrong."""
        earlier = Case.of(source, self.checker)
        if not earlier or earlier.holds:
            return False
        variants = [x.mend.variant for x in leads(earlier)[:_MOST_MENDS]]
        if kind in [KINDS[x.change.move] for x in variants]:
            return True
        if kind == "direction" and (passage := Passage.of(source, self.checker.document)):
            turned = (self.checker.proof(x, self.statuses, _FOR_A_GLANCE) for _, x in passage.turned())
            if earlier.is_reversed or any(turned):
                return True
        without = Case.of(self.step, self.checker, source) if variants else None
        return without is not None and any(without.follows_from(Known(x.claim, None, True)) for x in variants)
