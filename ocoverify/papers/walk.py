"""Going through a paper in order, to find what each display claims and which facts hold there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Eq, Ge, Gt, Le, Lt

from ..errors import InputError, LimitError
from ..language.nodes import Expr, all_of, member
from ..language.trees import free_names, spine
from ..latex.layout import COUNTERS, statements_in
from ..latex.reader import WRITTEN
from ..latex.relations import DEFINING
from ..latex.syntax import Node, Unreadable
from ..latex.uses import plain_letters
from . import grammar, sizes
from .assuming import (
    may_assume,
    may_be_a_choice,
    names_anew,
    names_its_end,
    names_points,
    ranges_in_passing,
)
from .document import Document
from .facts import DEFINITION, DERIVED, HYPOTHESIS, Context, Unread, now
from .faults import failed
from .laying_down import Definer
from .outline import RESULTS, Close, Formula, Part
from .phrases import Phrase, subject_of
from .placing import announced, in_its_part, only_supposes
from .qualifiers import meaning_of
from .recording import Use
from .roles import ASSUMING, Analysis, Mention, names_something
from .sequences import by_its_entry
from .stating import Qualifiers, bound_on_all_pairs, definition_key, is_assignment
from .steps import Step, ends_of, steps_of, turned_round


def _sets_a_value(claim: Expr) -> bool:
    return isinstance(claim, Eq) and claim.args[0].is_Symbol


class Walk(Definer):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.leads_to = ""  # the role that the last sentence gives to what it announces
        for position, (event, self.view) in enumerate(document.events):
            self.following = document.after(position)
            if isinstance(event, Analysis):
                self.surviving(event)
            elif isinstance(event, Part):
                self.scopes.open(event)
                if event.kind == "algorithm":
                    self.scopes.frame.is_counted = event in document.counted
                if event.kind == "section":
                    self.last_heading = now()
                    self.lender.heading(event)
                self.leads_to = self.leads_to if event.kind in ("list", "") else ""
            elif isinstance(event, Close):
                self.grounds.conclusions[event.part] = self.scopes.frames[-1].conclusions
                self.scopes.close()
                if event.part.kind == "algorithm":
                    self.leave_algorithm()
                self.leads_to = ""
            elif event.kind == "comment":
                self.scopes.obey(*document.comment(event, self.view, self.scopes.context))
            elif event.kind == "problem":
                self.pass_over([], event.place)
            else:
                self.scopes.mark(event)
        for step in self.grounds.appealing:
            step.context = step.context.having(self.scopes.later_results(step.context, step.cited))

    def surviving(self, analysis: Analysis) -> None:
        """Read a sentence. A fault of ours costs the facts in force, any of which it may have changed."""
        try:
            self.sentence(analysis)
        except LimitError:
            raise
        except Exception as error:
            problem = Unreadable(analysis.sentence.place, failed("reading", error))
            self.document.notes.append(f"{problem.place}: {problem.problem}")
            for display in filter(None, (x.display for x in analysis.formulas)):
                display.problem, self.steps[display] = problem, []
            self.scopes.context = self.scopes.with_comments(Context())
            self.pass_over([], problem.place)

    def sentence(self, analysis: Analysis) -> None:
        scopes, place, self.analysis = self.scopes, analysis.sentence.place, analysis
        sizes.check(len(scopes.context.facts), sizes.MAX_FACTS, "facts that hold at once", place)
        scopes.before(analysis)
        self.values = []
        is_unsaid = not self.deny_last_test() and analysis.text.startswith("otherwise")
        self.grounds.release(analysis)
        self.follow_words()
        self.pass_over_words()
        mentions = [self.placed(mention) for mention in analysis.mentions]
        mentions = [x.withheld() for x in mentions] if is_unsaid else mentions
        tests = [x for x in mentions if x.role == "if" and not self.is_assumed(x)]
        whole, is_read = self.conditions_of(tests)
        self.last_test = (
            whole.tests[0] if len(whole.tests) == 1 and is_read else self.last_test if not tests else None
        )
        if scopes.is_stating and any(x.role in ("so", "plain") for x in mentions):
            scopes.frame.conditions.append(self.as_hypotheses(whole, place))
        elif scopes.is_stating and not scopes.frame.concluded and names_points(mentions, whole):
            for fact in self.as_hypotheses(replace(whole, tests=()), place):
                scopes.add(fact, analysis)
        is_first = scopes.is_stating and len(scopes.frame.conditions) == 1 and not scopes.frame.concluded
        for mention in sorted(mentions, key=lambda x: not (x.is_trailing and x.role in ("where", "since"))):
            # The conditions of a result's first conclusion are hypotheses, as what else it supposes is.
            is_apart = is_first and mention.role in ASSUMING
            own = [test for test in tests if test.reach <= mention.position and not is_apart]
            outer, is_free = (whole, is_read) if own == tests else self.conditions_of(own)
            use = Use(mention.role, outer, mention.is_plain and is_free, mention.is_clear)
            use.is_named = mention.is_named and is_free and not own
            use.is_unconditional = mention.is_unconditional and is_free
            try:
                use.qualifiers += self.qualifiers(mention.conditions)
            except InputError:
                use.is_plain = use.is_named = use.is_unconditional = False
            if isinstance(mention.subject, Formula):
                self.formula(by_its_entry(mention.subject), use, is_aside=mention.role == "where")
            elif mention.subject.meaning and use.role != "if":
                self.property(mention.subject, use)
            else:
                self.phrase(mention.subject, use)
        self.suppose_claim()
        self.note_method()
        if scopes.is_stating and scopes.frame.conditions:
            scopes.frame.concluded = scopes.frame.concluded or now()
        displays = dict.fromkeys(x.display for x in analysis.formulas if x.display)
        if displays or not analysis.says(grammar.GROUNDS):
            self.grounds.last_steps = [step for display in displays for step in self.steps[display]]
        else:
            self.grounds.explain(analysis)
        self.note_changes()
        self.lender.note(analysis)
        scopes.after(analysis)
        self.grounds.last_sentence = analysis
        is_listed = scopes.frames[-1].part is not None and scopes.frames[-1].part.kind == "list"
        self.leads_to = self.leads_to if is_listed else analysis.leads_to

    def conditions_of(self, tests: Sequence[Mention]) -> tuple[Qualifiers, bool]:
        """Return the sentence's ranges with some of its tests, and whether they were all read."""
        found, is_read = Qualifiers(), all(x.is_plain for x in tests)
        for conditions, own in (
            *(([x], []) for x in self.analysis.conditions),
            *(([], [x]) for x in tests if x.is_plain),
        ):
            try:
                found += self.qualifiers(conditions, own)
            except InputError:
                is_read = False
        if not (is_read and all(x.is_clear for x in tests)):
            self.pass_over([], self.analysis.sentence.place)
        is_one = is_read or sum(x.role in ("so", "plain") for x in self.analysis.mentions) == 1
        return found if is_one else replace(found, tests=()), is_read  # else each may be about another part

    def is_assumed(self, mention: Mention) -> bool:
        return isinstance(mention.subject, Formula) and mention.subject.display in self.document.assumed

    def placed(self, mention: Mention) -> Mention:
        """Return a mention with the role that it has where it stands."""
        analysis, scopes = self.analysis, self.scopes
        if self.is_assumed(mention):
            return replace(mention, role="assume", is_plain=True)
        return in_its_part(
            announced(mention, self.leads_to, scopes),
            analysis,
            scopes,
            is_supposed=only_supposes(analysis, self.following, scopes),
            is_conclusion=mention.subject is self.document.conclusions.get(scopes.frame.part),
        )

    def property(self, phrase: Phrase, use: Use) -> None:
        """Assume what the paper has defined a property to mean."""
        said = []
        with suppress(InputError):
            said = [(x, self.qualifiers(ranges)) for x, ranges in meaning_of(phrase)]
        if not (said and use.is_plain and use.is_clear and use.role in ASSUMING):
            self.pass_over([], self.analysis.sentence.place)
        for formula, ranges in said if use.is_plain and use.role in ASSUMING else ():
            self.is_by_name = True
            self.formula(formula, replace(use, role="assume", qualifiers=use.qualifiers + ranges))
            self.is_by_name = False

    def formula(self, formula: Formula, use: Use, *, is_aside: bool = False) -> None:
        display, scopes = formula.display, self.scopes
        if not self.analysis.says(grammar.EXAMPLE):
            scopes.note_signature(formula)
        if display and not formula.is_relation:
            unknown = [atom for atom in formula.atoms if atom.kind == "unknown"][:1]  # it may be a relation
            self.steps[display] += [
                Step(x.place, self.view, problem=Unreadable(x.place, f"{x.text} cannot be read"))
                for x in unknown
            ]
        if use.role == "if" and not display:
            scopes.note(Unread(frozenset(["?"]), formula.place, plain_letters(formula.atoms), is_read=True))
            return
        is_marked = any(side.relation in DEFINING for each in formula.statements for side in each.sides)
        use.is_named &= not use.is_plain and not display and names_something(formula) and formula.is_equation
        is_wanted = use.role == "goal" and scopes.kind != "proof" and not self.analysis.says(grammar.CLAIMS)
        is_asserted = use.is_plain and not is_wanted
        if not formula.is_relation or not (display or is_marked or use.is_named or is_asserted):
            self.note_value(formula)
            self.pass_over(formula.atoms or [Node("letter", "?")], formula.place, is_prose=not display)
            return
        self.read_conditions(formula, use)
        if (
            scopes.context.is_inductive
        ):  # in "it holds for T = k + 1", the formula has k + 1 in the place of T
            tests = (x for x in use.qualifiers.tests if not self.names_a_round(x, formula))
            use.qualifiers = replace(use.qualifiers, tests=tuple(tests))
        steps = list(steps_of(formula, self.view, self.document))
        if (
            use.role == "define"
            and not display
            and all(x.link and isinstance(x.claim, Le | Lt | Ge | Gt | member | all_of) for x in steps)
        ):
            self.introduce(subject_of(formula))
        self.values += [x.claim for x in steps if not display and x.link and _sets_a_value(x.claim)]
        if use.is_named and formula in self.analysis.formulas:
            is_data = ranges_in_passing(formula, steps, self.analysis, scopes)
            use = (
                replace(use, role="assume", is_plain=True, is_clear=False, is_named=False) if is_data else use
            )
        if self.is_update_rule(formula, steps, use):
            use.role, use.is_plain = "define", True
        if use.role == "plain" and not use.is_clear and self.scopes.kind not in ("proof", *RESULTS):
            # With no cue and out of a proof, it may be only something that the text talks about.
            use.is_plain &= bool(steps and steps[0].link and self.defines(steps[0], steps, use))
        self.replace_unread(formula, steps, use)
        if use.role in ("so", "plain") and names_its_end(
            steps, self.analysis, scopes, self.seen, self.document.names
        ):
            assert steps[-1].link is not None
            steps[-1].link, steps[-1].is_marked = turned_round(steps[-1].link), True
        for step in steps:
            self.step(step, steps, formula, use, is_aside=is_aside)
        is_held = self.is_claimed(formula, use)
        if is_held or (use.is_plain and use.role == "goal" and not (display and display.is_skipped)):
            self.aim(steps, use)
        for ends, links in ends_of(steps, self.document) if is_held or self.gives_facts(formula, use) else ():
            sides, relation = formula.statements[0].sides, getattr(ends, "rel_op", "in")
            start = steps.index(links[0]) if len(steps) < len(sides) else 0
            first, last = sides[start].tree, sides[min(start + len(links), len(sides) - 1)].tree
            fact = self.fact(
                ends,
                DERIVED,
                links[-1].place,
                f"{first} {WRITTEN.get(relation, relation)} {last}",
                use.qualifiers + Qualifiers(notation=tuple(x for each in links for x in each.notation)),
                labels=display.labels if display else (),
                source=tuple(links),
                is_step=bool(display),
            )
            if is_held:
                self.grounds.hold(fact)
            else:
                scopes.add(fact, self.analysis, is_conclusion=use.role in ("so", "plain"))
        if self.gives_facts(formula, use):
            self.keep_ends(formula, steps, use)
        elif not is_held:
            self.keep_unasserted(formula, steps, use)
        if is_held and len(steps) == 1 and (link := steps[0].link):
            own = use.qualifiers + Qualifiers(notation=steps[0].notation)
            labels, place = display.labels if display else (), steps[0].place
            said = partial(self.fact, link.claim, DERIVED, place, link.written, own, labels=labels)
            self.grounds.hold(said(source=steps[0]), said(source=steps[0], is_of_all_rounds=True))
        if use.is_plain and not use.is_clear:
            self.pass_over(
                formula.atoms, formula.place, is_prose=not display, is_read=use.role not in ASSUMING
            )
        if display:
            self.steps[display] += steps

    def names_a_round(self, test: Expr, formula: Formula) -> bool:
        """Tell whether a test only sets a counter that a formula does not have."""
        letter = self.document.names.letters.get(test.args[0].name) if _sets_a_value(test) else None
        is_counter = letter is not None and letter.text.lower() in COUNTERS
        return is_counter and all(x.text != letter.text for x in formula.whole.walk())  # type: ignore[union-attr]

    def aim(self, steps: Sequence[Step], use: Use) -> None:
        """Keep the links of a goal, for the lines after it to give."""
        seen = {*self.seen}
        for step in steps:
            if step.link and step.role != "assumed":
                own = use.qualifiers + Qualifiers(notation=step.notation)
                fact = self.fact(step.claim, DERIVED, step.place, step.link.written, own, source=step)
                self.scopes.aim(fact, self.analysis)
        self.seen = seen  # the text may yet define a name of its goal

    def note_value(self, formula: Formula) -> None:
        """Keep the x = x_t of "applying (3) with x = x_t", which is no fact."""
        if (
            formula.is_equation
            and names_something(formula)
            and any(x.display for x in self.analysis.formulas)
        ):
            steps = steps_of(formula, self.view, self.document)
            self.values += [x.claim for x in steps if x.link and _sets_a_value(x.claim)]

    def read_conditions(self, formula: Formula, use: Use) -> None:
        """Add to a formula's use the conditions that stand beside it."""
        statement, own = formula.statements[0], []
        for condition in statement.conditions if len(formula.statements) == 1 else ():
            with suppress(InputError):
                aside = Formula(statements_in(condition.atoms), condition.atoms, condition.atoms[0].place)
                if condition.kind == "where" and aside.is_equation:
                    self.formula(aside, replace(use, role="where"), is_aside=True)
                    continue
            own.append(condition)
        try:
            use.qualifiers += (qualifiers := self.qualifiers(own))
            if self.scopes.is_stating and self.scopes.frame.conditions and use.role in ("so", "plain"):
                self.scopes.frame.conditions[-1] += self.as_hypotheses(qualifiers, formula.place)
        except InputError:
            use.is_plain = use.is_named = use.is_unconditional = False
        use.is_plain &= not statement.asides and not (statement.has_remark and use.role == "assume")

    def gives_facts(self, formula: Formula, use: Use) -> bool:
        following, is_skipped = self.following, formula.display and formula.display.is_skipped
        is_proof = isinstance(following, Part) and following.kind == "proof" and following.proves is None
        is_goal = is_proof or (isinstance(following, Analysis) and following.says(grammar.JUSTIFIES))
        is_goal |= self.analysis.says(grammar.PROVED_NEXT)
        if isinstance(following, Analysis) and following.says(grammar.GIVES_A_REASON):
            is_goal &= any(x.display for x in following.formulas) or following.text.endswith(":")
        return (
            use.is_plain
            and not is_skipped
            and use.role not in ("goal", "if")
            and not (is_goal and use.role not in ASSUMING)
        )

    def is_claimed(self, formula: Formula, use: Use) -> bool:
        """Tell whether a formula is asserted and its proof is yet to come, unlike one that is only wanted."""
        is_asserted = use.role in ("so", "plain", "since") or (
            use.role == "goal" and self.analysis.says(grammar.CLAIMS)
        )
        is_skipped = formula.display and formula.display.is_skipped
        return use.is_plain and is_asserted and not (is_skipped or self.gives_facts(formula, use))

    def step(self, step: Step, chain: Sequence[Step], formula: Formula, use: Use, *, is_aside: bool) -> None:
        """Give a link its role and its context, and make it a fact."""
        scopes, display, analysis = self.scopes, formula.display, self.analysis
        is_definition = self.defines(step, chain, use)
        # In a line, the rest of "let eta_t = eta <= 1/L" is supposed too.
        is_supposed = not display and step.link and (scopes.is_stating or step.link.left.is_Symbol)
        is_later = step is not chain[0] and use.role != "assume" and not is_supposed
        follows_definition = is_later and chain[0].link and definition_key(chain[0].claim)
        is_reason = scopes.kind == "proof" or (
            scopes.kind == ""
            and any(x.role == "step" for x in self.grounds.last_steps)
            and analysis.text.startswith(("here", "where"))
            and not formula.is_equation
        )
        is_assumed = (
            is_definition
            or use.role == "if"
            or (
                use.role in ASSUMING
                and not follows_definition
                and not (is_aside and is_reason and step.link and free_names(step.claim) <= self.seen)
                and may_assume(step, formula, use.role, analysis)
            )
        )
        # Where a goal is rewritten, that the two forms are equivalent is asserted.
        step.role = (
            "assumed"
            if is_assumed or (scopes.kind == "definition" and not follows_definition)
            else "goal"
            if use.role == "goal" and not any(x.connective == "iff" for x in formula.statements[1:])
            else "step"
        )
        if display and step.role == "step":
            self.situate(step, formula, use)
        if step.link is None or not (
            self.gives_facts(formula, use)
            or (is_definition and use.is_named and not step.is_marked)
            or (is_definition and names_anew(step, formula, analysis, self.seen))
        ):
            self.pass_over(formula.atoms, formula.place, is_prose=not display)
        elif scopes.kind == "algorithm" and is_assignment(step.claim):
            scopes.overwrite(spine(step.claim.args[0])[0].name)
            self.pass_over(formula.atoms, formula.place)
        else:
            kind = DEFINITION if is_definition else HYPOTHESIS if is_assumed else DERIVED
            more: dict[str, Any] = {
                "labels": display.labels if display else (),
                "source": step,
                "doubts": tuple(step.doubts),
                "is_aside": is_aside and is_assumed,
            }
            more |= {
                "is_step": bool(display) and kind == DERIVED,
                "is_inner": len(chain) > 1 and not chain[1].starts_chain,
            }
            fact = self.fact(
                step.claim,
                kind,
                step.place,
                step.link.written,
                use.qualifiers + Qualifiers(notation=step.notation),
                **more,
            )
            fact = replace(fact, is_choice=True) if use.is_chosen else fact
            if use.is_named and not step.is_marked:
                fact = replace(fact, is_choice=may_be_a_choice(step.claim))
                self.pass_over(formula.atoms, formula.place)
            scopes.add(fact, analysis, is_conclusion=kind == DERIVED and use.role != "since")
            if is_assumed and (bound := bound_on_all_pairs(step.claim)) is not None:
                own = use.qualifiers + Qualifiers(notation=step.notation)
                said = self.fact(bound, HYPOTHESIS, step.place, step.link.written, own, source=step)
                scopes.add(said, analysis)
