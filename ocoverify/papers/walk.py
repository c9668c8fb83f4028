"""Going through a paper in order, to find what each display claims and which facts hold there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sympy import Eq, Ge, Gt, Le, Lt

from ..errors import InputError
from ..language.nodes import Expr, all_of, member
from ..language.trees import build, flattened, free_names, spine
from ..latex.layout import Condition, statements_in
from ..latex.reader import WRITTEN, Reader
from ..latex.relations import DEFINING
from ..latex.syntax import Node, Unreadable
from ..latex.uses import letters_in, plain_letters
from ..tex.tree import Place
from . import grammar
from .assuming import defines, may_assume, names_anew
from .document import Document
from .doubts import unclear
from .facts import DEFINITION, DERIVED, HYPOTHESIS, Fact, Unread, now
from .outline import Close, Display, Formula, Part
from .phrases import Phrase, subject_of
from .qualifiers import qualifiers_of, said_by
from .roles import ASSUMING, Analysis, Mention, names_something
from .scopes import Scopes
from .stating import Generaliser, Qualifiers, definition_key, is_assignment, is_update
from .steps import ANY_RESULT, Step, ends_of, steps_of

_OPPOSITE = {Le: Gt, Lt: Ge, Ge: Lt, Gt: Le}
_ANY = grammar.words("any|arbitrary")


@dataclass
class _Use:
    """How a sentence uses a formula or a phrase."""

    role: str
    qualifiers: Qualifiers
    is_plain: bool  # nothing unread qualifies it, so that it can be a fact


class Walk:
    def __init__(self, document: Document) -> None:
        self.document, self.scopes = document, Scopes()
        self.steps: dict[Display, list[Step]] = defaultdict(list)
        self.seen: set[str] = set()  # every name that has been read
        self.unread: list[Unread] = []  # all the prose that names a letter and was not read
        self.leads_to = ""  # the role that the last sentence gives to what it announces
        self.appealing: list[Step] = []  # those that follow "by" a numbered result
        self.last_steps: list[Step] = []  # those of the last sentence
        self.last_test: Expr = None  # the "if" that an "otherwise" denies
        for position, (event, self.view) in enumerate(document.events):
            self.following = document.after(position)
            if isinstance(event, Analysis):
                self.sentence(event)
            elif isinstance(event, Part):
                self.scopes.open(event)
            elif isinstance(event, Close):
                self.scopes.close()
                self.leads_to = ""
            elif event.kind == "comment":
                self.scopes.obey(*document.comment(event, self.view, self.scopes.context))
            elif event.kind == "problem":
                self.pass_over([], event.place)
            else:
                self.scopes.mark(event)
        for step in self.appealing:
            step.context = step.context.having(self.scopes.later_results(step.context, step.cited))

    def pass_over(self, nodes: Sequence[Node], place: Place, *, is_prose: bool = True) -> None:
        """Note text that was not read. Prose may also say what the letters of earlier displays were."""
        unread = Unread(frozenset().union(*map(letters_in, nodes)), place, plain_letters(nodes))
        self.scopes.note(unread)
        self.unread += [unread] * bool(unread.stems and is_prose)

    def qualifiers(self, conditions: Sequence[Condition], tests: Sequence[Mention] = ()) -> Qualifiers:
        return qualifiers_of(
            conditions, tests, Reader(self.view, self.document.names), self.scopes, self.document
        )

    def sentence(self, analysis: Analysis) -> None:
        scopes, place, self.analysis = self.scopes, analysis.sentence.place, analysis
        scopes.before(analysis)
        self.deny_last_test()
        if analysis.is_vague:
            self.pass_over([], place)
        for formula in (formula for formula in analysis.loose if formula.atoms):
            self.pass_over(formula.atoms, formula.place)
        mentions = [self.in_its_part(mention) for mention in analysis.mentions]
        tests = [x for x in mentions if x.role == "if" and not self.is_assumed(x)]
        try:
            outer, is_read = self.qualifiers(analysis.conditions, tests), all(x.is_plain for x in tests)
        except InputError:
            outer, is_read = Qualifiers(), False
        if not is_read:
            outer = replace(outer, tests=())  # they may be about another part of the sentence
            self.pass_over([], place)
        self.last_test = (
            outer.tests[0] if len(outer.tests) == 1 and is_read else self.last_test if not tests else None
        )
        if scopes.is_stating and any(x.role in ("so", "plain") for x in mentions):
            scopes.frame.conditions.append(self.as_hypotheses(outer, place))
        for mention in sorted(mentions, key=lambda x: not (x.is_trailing and x.role in ("where", "since"))):
            use = _Use(mention.role, outer, mention.is_plain and is_read)
            try:
                use.qualifiers += self.qualifiers(mention.conditions)
            except InputError:
                use.is_plain = False
            if isinstance(mention.subject, Phrase):
                self.phrase(mention.subject, use)
            else:
                self.formula(mention.subject, use, is_aside=mention.role == "where")
        if scopes.is_stating and scopes.frame.conditions:
            scopes.frame.concluded = scopes.frame.concluded or now()
        self.give_grounds(analysis)
        scopes.after(analysis)
        is_listed = scopes.frames[-1].part is not None and scopes.frames[-1].part.kind == "list"
        self.leads_to = self.leads_to if is_listed else analysis.leads_to

    def give_grounds(self, analysis: Analysis) -> None:
        """Let the steps of the last sentence use what this one says that they follow from."""
        earlier, displays = self.last_steps, dict.fromkeys(x.display for x in analysis.formulas if x.display)
        self.last_steps = [step for display in displays for step in self.steps[display]]
        if analysis.says(grammar.GROUNDS) and not displays:
            said = [x for x in self.scopes.context.facts if x.serial > self.scopes.sentence_start]
            for step in (step for step in earlier if step.link and step.role == "step"):
                step.context = step.context.having(
                    x for x in said if x.kind == DERIVED and x.as_stated != step.claim
                )

    def deny_last_test(self) -> None:
        """After "otherwise", assume the opposite of the one comparison that was just tested."""
        test, analysis = self.last_test, self.analysis
        if analysis.text.startswith("otherwise") and type(test) in _OPPOSITE and not self.scopes.is_stating:
            denial = build(_OPPOSITE[type(test)], *test.args)
            self.scopes.frame.is_case_supposed = True
            self.scopes.add(
                Fact(
                    denial,
                    HYPOTHESIS,
                    analysis.sentence.place,
                    self.document.written(denial),
                    as_stated=denial,
                ),
                analysis,
            )
        if analysis.says(grammar.OTHERWISE) or not analysis.mentions:
            self.last_test = None

    def is_assumed(self, mention: Mention) -> bool:
        return isinstance(mention.subject, Formula) and mention.subject.display in self.document.assumed

    def in_its_part(self, mention: Mention) -> Mention:
        """Return a mention with the role that it has where it stands."""
        role, subject, scopes, is_plain = mention.role, mention.subject, self.scopes, mention.is_plain
        if self.is_assumed(mention):
            return replace(mention, role="assume", is_plain=True)
        if self.leads_to and role == "plain":
            role, is_plain = (role, False) if self.leads_to == "none" else (self.leads_to, is_plain)
        if scopes.kind in ("assumption", "algorithm") and role in ("so", "plain", "since"):
            role = "assume"
        if isinstance(subject, Phrase):
            role = "assume" if role == "plain" and not subject.is_predicate and scopes.is_stating else role
            is_plain &= role != "plain" or subject.is_predicate
        elif role == "where" and not (
            names_something(subject) and (not subject.display or subject.is_equation)
        ):
            role = "so" if subject.display or scopes.is_stating else "since"
        elif subject is self.document.conclusions.get(scopes.frame.part) and role in (*ASSUMING, "if"):
            role = "so"
        elif role == "plain" and not subject.display and not scopes.is_stating:
            is_plain = False  # nothing says what it is for
        return replace(mention, role=role, is_plain=is_plain)

    def as_hypotheses(self, qualifiers: Qualifiers, place: Place) -> list[Fact]:
        """Return the conditions of a claim as facts for its proof. An update is about every round."""
        said = [part for each in (*qualifiers.ranges, *qualifiers.tests) for part in flattened(each, all_of)]
        written, notation = self.document.written, qualifiers.notation
        return [
            self.fact(x, DEFINITION, place, written(x), Qualifiers(notation=notation))
            if is_update(x)
            else Fact(x, HYPOTHESIS, place, written(x), notation, as_stated=x)
            for x in said
        ]

    def fact(
        self, statement: Expr, kind: str, place: Place, written: str, qualifiers: Qualifiers, **more: Any
    ) -> Fact:
        context = self.scopes.context
        context = replace(context, pins_rounds=True) if self.scopes.frame.case else context
        generaliser = Generaliser(context, self.document.names, self.view, self.scopes.recent)
        if kind == DERIVED:
            qualifiers += Qualifiers(variables=generaliser.arbitrary(statement, qualifiers))
        general, notation = generaliser.stated(statement, qualifiers, is_definition=kind == DEFINITION)
        defines = definition_key(statement) if kind == DEFINITION else None
        is_choice = (
            defines is not None
            and isinstance(statement, Eq)
            and statement.args[0].is_Symbol
            and defines[0] in self.seen
        )
        self.seen |= free_names(statement)
        return Fact(
            general,
            kind,
            place,
            written,
            tuple(notation),
            defines=defines,
            as_stated=statement,
            is_choice=is_choice,
            **more,
        )

    def phrase(self, phrase: Phrase, use: _Use) -> None:
        place, scopes, document = phrase.formulas[0].place, self.scopes, self.document
        for formula in phrase.formulas:
            scopes.note_signature(formula)
        if use.role == "if":
            scopes.note(Unread(frozenset(["?"]), place, is_read=not phrase.is_partial))
            return
        reader, said = Reader(self.view, document.names), None
        with suppress(InputError):
            said = (
                document.settled(said_by(phrase, reader, scopes))
                if use.is_plain and use.role != "goal"
                else None
            )
        if said is None or phrase.is_partial:
            self.pass_over(
                phrase.names
                if phrase.declarations or phrase.signs or phrase.is_partial or use.role in ASSUMING
                else [Node("letter", "?")],
                place,
            )
        if use.role == "define" and phrase.is_predicate and not any(map(definition_key, said or ())):
            self.introduce(phrase.names)
        assumed, doubts = reader.taken()
        for statement in said or ():
            kind = (
                DEFINITION if definition_key(statement) else HYPOTHESIS if use.role in ASSUMING else DERIVED
            )
            own = use.qualifiers + Qualifiers(notation=document.settled(assumed))
            is_on_domain = any(map(scopes.domain_of, phrase.names))
            fact = self.fact(
                statement,
                kind,
                place,
                document.written(statement),
                own,
                doubts=tuple(doubts),
                is_on_domain=is_on_domain,
                is_aside=use.role == "where",
            )
            scopes.add(fact, self.analysis, is_conclusion=kind == DERIVED and use.role != "since")

    def introduce(self, trees: Sequence[Node]) -> None:
        """Let letters be new, if a result says "let" of them, or any sentence that they are arbitrary."""
        scopes, letters = self.scopes, self.document.names.letters
        stems = plain_letters(trees)
        if scopes.is_stating or self.analysis.says(_ANY):
            names = [name for name, letter in letters.items() if letter.text in stems and not letter.indices]
            scopes.introduce(names, stems, scopes.frame.start if scopes.is_stating else scopes.sentence_start)

    def formula(self, formula: Formula, use: _Use, *, is_aside: bool = False) -> None:
        display, scopes = formula.display, self.scopes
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
        if not formula.is_relation or not (display or is_marked or (use.is_plain and use.role != "goal")):
            self.pass_over(formula.atoms or [Node("letter", "?")], formula.place, is_prose=not display)
            return
        self.read_conditions(formula, use)
        steps = list(steps_of(formula, self.view, self.document))
        if (
            use.role == "define"
            and not display
            and all(x.link and isinstance(x.claim, Le | Lt | Ge | Gt | member | all_of) for x in steps)
        ):
            self.introduce(subject_of(formula))
        for step in steps:
            self.step(step, steps, formula, use, is_aside=is_aside)
        if self.gives_facts(formula, use):
            for ends, step in ends_of(steps, self.document):
                first, last = formula.statements[0].sides[0].tree, formula.statements[0].sides[-1].tree
                relation = getattr(ends, "rel_op", "in")
                notation = Qualifiers(notation=tuple(x for each in steps for x in each.notation))
                more = {
                    "labels": display.labels if display else (),
                    "source": tuple(steps),
                    "is_step": bool(display),
                }
                fact = self.fact(
                    ends,
                    DERIVED,
                    step.place,
                    f"{first} {WRITTEN.get(relation, relation)} {last}",
                    use.qualifiers + notation,
                    **more,
                )
                scopes.add(fact, self.analysis, is_conclusion=use.role in ("so", "plain"))
        if display:
            self.steps[display] += steps

    def read_conditions(self, formula: Formula, use: _Use) -> None:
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
            use.is_plain = False
        use.is_plain &= not statement.asides and not (statement.has_remark and use.role == "assume")

    def gives_facts(self, formula: Formula, use: _Use) -> bool:
        following, is_skipped = self.following, formula.display and formula.display.is_skipped
        is_proof = isinstance(following, Part) and following.kind == "proof" and following.proves is None
        is_goal = is_proof or (isinstance(following, Analysis) and following.says(grammar.JUSTIFIES))
        return (
            use.is_plain
            and not is_skipped
            and use.role not in ("goal", "if")
            and not (is_goal and use.role not in ASSUMING)
        )

    def step(self, step: Step, chain: Sequence[Step], formula: Formula, use: _Use, *, is_aside: bool) -> None:
        """Give a link its role and its context, and make it a fact."""
        scopes, display, analysis = self.scopes, formula.display, self.analysis
        is_definition = defines(step, chain, use.role, scopes, self.seen, self.document.names)
        follows_definition = (
            step is not chain[0] and use.role != "assume" and chain[0].link and definition_key(chain[0].claim)
        )
        is_assumed = (
            is_definition
            or use.role == "if"
            or (
                use.role in ASSUMING
                and not follows_definition
                and may_assume(step, formula, use.role, analysis)
            )
        )
        step.role = (
            "assumed"
            if is_assumed or scopes.kind == "definition"
            else "goal"
            if use.role == "goal"
            else "step"
        )
        if display and step.role == "step":
            letters, variables = self.document.names.letters, [x.name for x in use.qualifiers.variables]
            context = scopes.context.without(variables)
            stems = [
                letters[x].stem
                for x in variables
                if x in letters and len(context.facts) == len(scopes.context.facts)
            ]
            context = replace(context, introduced=(*context.introduced, *((stem, now()) for stem in stems)))
            step.context = context.having(
                [*self.as_hypotheses(use.qualifiers, formula.place), *self.antecedents(formula)]
            )
            self.appealing += [step] * analysis.says(grammar.BY_A_LABEL)
            in_words = [ANY_RESULT] * analysis.says(grammar.BY_A_RESULT)
            step.cited = (*analysis.references, *display.references, *in_words)
            is_asserted = use.is_plain and use.role in ("so", "plain")
            step.unclear = unclear(formula, analysis, self.following, is_asserted=is_asserted)
        if step.link is None or not (
            self.gives_facts(formula, use)
            or (is_definition and names_anew(step, formula, analysis, self.seen))
        ):
            self.pass_over(formula.atoms, formula.place, is_prose=not display)
        elif scopes.kind == "algorithm" and is_assignment(step.claim):
            scopes.overwrite(spine(step.claim.args[0])[0].name)
            self.pass_over(formula.atoms, formula.place)
        else:
            kind = DEFINITION if is_definition else HYPOTHESIS if is_assumed else DERIVED
            more = {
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
            scopes.add(fact, analysis, is_conclusion=kind == DERIVED and use.role != "since")

    def antecedents(self, formula: Formula) -> list[Fact]:
        """Return what stands before an arrow in the same display, if it is no fact already."""
        assert formula.display is not None
        earlier = self.steps[formula.display] if formula.statements[0].connective == "implies" else []
        known = {fact.source for fact in self.scopes.context.facts}
        return [
            Fact(
                x.claim,
                HYPOTHESIS if x.role == "assumed" else DERIVED,
                x.place,
                x.link.written,
                x.notation,
                as_stated=x.claim,
                source=x,
            )
            for x in earlier
            if x.link and x not in known
        ]
