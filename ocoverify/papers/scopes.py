"""How long each fact of a paper holds: to the end of its case, its proof, its result or its section."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import replace

from ..errors import InputError
from ..language.nodes import Notion
from ..language.printing import to_text
from ..language.trees import free_symbols
from ..latex.syntax import Node
from ..latex.uses import bare, letters_in
from ..tex.tree import Mark
from . import grammar
from .cases import end_case, split_cases
from .facts import DEFINITION, DERIVED, EVERYWHERE, HYPOTHESIS, Context, Fact, Unread, now
from .frames import CHAPTER, PARAGRAPH, SECTION, SUBSECTION, Frame
from .outline import RESULTS, Formula, Part, references, words
from .phrases import subject_of
from .rescoping import (
    CONTRAST,
    INSTEAD,
    METHODS,
    assumptions_numbered,
    connected,
    introduced_by,
    may_name_a_round,
    outdated_by,
    rivalled_by,
    stems_of,
    withdrawn_by,
)
from .retracting import replaces, retracted_by
from .roles import Analysis
from .stating import is_update

_BOXES = ("list", "float", "")  # they are no scope of their own


class Scopes:
    def __init__(self) -> None:
        self.context = Context()
        self.frames = [Frame(None, self.context)]
        self.settings: dict[Part, Context] = {}  # in which each result is stated, or each algorithm ends
        self.around: dict[Part, Context] = {}  # what held where each part began
        self.first_stated: dict[str, Context] = {}  # by label, as a restated result keeps its setting
        self.partly_read: set[Part] = set()  # the results that may have a hypothesis which was not read
        self.comments: tuple[Fact, ...] = ()
        self.assumed: list[Fact] = []  # all that the text has laid down, whether or not it still holds
        self.results: list[Fact] = []  # every conclusion of a result, under its hypotheses
        self.labelled: list[tuple[Fact, Context]] = []  # the displays that can be cited, and where each held
        self.retracted: list[Fact] = []  # by the sentence at hand
        self.withdrawn: list[tuple[int, Fact]] = []  # until a heading of this level
        self.methods_named: set[str] = set()  # outside the statements of results
        self.headings: list[Part] = []
        self.recent = 0  # when the passage that leads up to here began
        self.sentence_start = self.headings_start = 0
        self.just_defined: set[object] = set()  # by the sentence at hand
        self.is_new_paragraph = True

    @property
    def frame(self) -> Frame:
        return next(x for x in reversed(self.frames) if x.part is None or x.part.kind not in _BOXES)

    @property
    def kind(self) -> str:
        return self.frame.part.kind if self.frame.part else ""

    @property
    def is_in_one_round(self) -> bool:
        """It is whether the case that is open may be about one round."""
        return bool(self.frame.case) and self.frame.is_case_of_a_round

    @property
    def is_stating(self) -> bool:
        return self.kind in RESULTS

    @property
    def is_under_a_setting(self) -> bool:
        return any(grammar.SETTING.fullmatch(words(x.title)) for x in self.headings)

    def open(self, part: Part) -> None:
        if part.kind == "section":
            self.heading(part)
            return
        if part.kind == "algorithm" and self.kind == "algorithm":
            part.kind = ""
        self.frames.append(Frame(part, self.context))
        self.around[part] = self.context
        if part.kind == "assumption":
            part.labels.append(f"assumption {part.number or sum(x.kind == part.kind for x in self.around)}")
        if part.kind in RESULTS and part.labels:
            first = self.first_stated.setdefault(part.labels[0], self.context)
            since = (x for x in self.context.facts if x.result and x not in first.facts)
            self.context = self.with_comments(first.having(since))
        if part.proves in self.settings:
            own = self.settings[part.proves]
            self.frame.is_understood = part.proves not in self.partly_read
            goals = {to_text(x.as_stated) for x in self.results if x.result is part.proves}
            later = (
                x
                for x in self.context.facts
                if x.result and x.serial > own.time and x.result is not part.proves
            )
            # A result that is restated before its proof must not serve in it.
            context = own.having(later).keeping(lambda x: not x.result or to_text(x.as_stated) not in goals)
            self.context = self.with_comments(replace(context, proves=part.proves))
            self.recent = min(self.recent, own.time)

    def heading(self, part: Part) -> None:
        if self.frame.case_level is None or part.level <= self.frame.case_level:
            end_case(self)
        self.headings = [*(each for each in self.headings if each.level < part.level), part]
        self.recent = now()
        ends = (lambda x: x.level >= part.level) if len(self.frames) == 1 else self.is_supposed
        self.context = replace(
            self.context.keeping(lambda fact: not ends(fact)),
            pins_rounds=False,
            is_inductive=False,
            chosen=frozenset(),
        )
        self.adopt(x for level, x in self.withdrawn if level >= part.level > x.level)
        self.withdrawn = [each for each in self.withdrawn if each[0] < part.level]
        if part.proves in self.around and len(self.frames) == 1:  # its lemmas are about that result's method
            there = [x for x in self.around[part.proves].facts if x.kind != DERIVED and x.level <= CHAPTER]
            here = self.context.facts
            self.adopt(replace(x, level=max(part.level, x.level)) for x in there if x not in here)
            self.withdrawn += [(part.level, x) for x in here if x.defines and x not in self.context.facts]
        self.sentence_start = self.headings_start = now()
        self.withdraw(words(part.title))
        formulas = [item for item in part.title if isinstance(item, Formula)]
        if formulas or (part.level > SUBSECTION and grammar.PROPERTIES.search(words(part.title))):
            self.note(Unread(frozenset(), part.place))
        named = set(references(part.title))  # what a heading names is what its section proves
        self.context = self.context.keeping(lambda x: not (x.result and named & {*x.labels}))

    def is_supposed(self, fact: Fact) -> bool:
        return fact.serial > self.frame.start and not fact.name and fact.kind != DEFINITION

    def close(self) -> None:
        frame, inside = self.frames.pop(), self.context
        part = frame.part
        assert part is not None
        if part.kind in _BOXES:
            self.end_item(frame)
            return
        new = [fact for fact in inside.facts if fact not in frame.before.facts and not fact.name]
        self.context = self.with_comments(frame.before)
        if part.kind in RESULTS:
            self.conclude(frame, inside, new)
            return
        self.recent = now() if len(self.frames) == 1 else self.recent
        if part.kind in ("assumption", "algorithm", "definition"):
            level = EVERYWHERE if part.kind == "assumption" else CHAPTER
            kept = [x for x in new if part.kind != "definition" or x.kind == DEFINITION]
            kept = [replace(x, level=level, labels=(*x.labels, *part.labels), source=part) for x in kept]
            self.settings[part] = Context(tuple(kept))
            lasting = {x.defines for x in inside.facts}
            self.drop(
                [
                    x
                    for x in self.context.facts
                    if part.kind == "algorithm" and x.defines not in lasting and x.defines
                ]
            )
            self.adopt(kept)
        if part.kind not in ("proof", "example", "exercise"):
            self.context = replace(self.context, unread=inside.unread, domains=inside.domains)

    def adopt(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self.context = self.context if fact in self.context.facts else self.context.adding(fact)

    def conclude(self, frame: Frame, inside: Context, new: Sequence[Fact]) -> None:
        """Put aside the setting of a result for its proof, and add its conclusions under its hypotheses."""
        part, first = frame.part, frame.concluded or now()
        assert part is not None
        # What is said after the first conclusion, but for what names mean, is only about a later one.
        setting = inside.keeping(
            lambda x: x not in new or x.is_aside or (x.kind != DERIVED and x.serial < first)
        )
        conditions = frame.conditions[0] if len(frame.conditions) == 1 else []
        self.settings[part] = replace(setting.having(conditions), time=now())
        if part.kind == "conjecture" or any(x.serial > frame.start and not x.is_read for x in inside.unread):
            self.partly_read.add(part)
            return
        for conclusion in frame.conclusions:
            passing = [x for x in connected(conclusion, inside.facts) if x.level > CHAPTER]
            premises = [x for x in inside.facts if x.kind != DERIVED and (x in passing or x in new)]
            standing = [x for x in inside.facts if x.kind != DERIVED and x not in premises]
            around = stems_of(name for x in frame.before.facts for name in x.names)
            tied = around.union(*(x.stems for x in frame.before.unread)) - frame.stems
            tied |= stems_of(x.defines[0] for x in standing if x.defines)
            labels = (*conclusion.labels, *part.labels)
            result = replace(conclusion.given(premises), labels=labels, result=part, tied=tied)
            self.results.append(replace(result, level=EVERYWHERE, source=None, serial=now(), is_step=False))
            self.context = self.context.having(self.results[-1:])

    def results_for(self, proved: Part | None) -> list[Fact]:
        """Return the conclusions, wherever they are stated, that the proof of a result may cite."""
        return self.results

    def later_results(self, context: Context, cited: Iterable[str]) -> Iterator[Fact]:
        """Yield the results that a place cites before they are stated, if nothing new is assumed for them."""
        stated = self.results_for(context.proves)
        for fact in (x for x in stated if {*x.labels} & {*cited} and x.result is not context.proves):
            assert fact.result is not None
            setting = connected(fact, self.settings[fact.result].facts)
            needed = {to_text(x.statement) for x in setting if x.level <= CHAPTER}
            if fact not in context.facts and needed <= {to_text(x.statement) for x in context.facts}:
                yield fact

    def mark(self, mark: Mark) -> None:
        frame = self.frames[-1]
        if mark.kind == "item" and frame.part and frame.part.kind == "list":
            self.end_item(frame)
            frame.item = self.context
        elif mark.kind == "paragraph":
            self.is_new_paragraph = True
            is_lasting = self.frame.is_case_numbered or self.frame.case_level is not None
            if not is_lasting and (self.kind != "proof" or self.frame.is_case_supposed):
                end_case(self)
            self.drop([x for x in self.context.facts if x.level >= PARAGRAPH])

    def end_item(self, frame: Frame) -> None:
        """The items of a proof, or of a result's conclusions, are apart. Those of a setting add up."""
        if frame.item is not None and (self.kind == "proof" or self.frame.concluded):
            end_case(self)
            kept = frame.item.facts
            if any(fact.kind == HYPOTHESIS and fact not in kept for fact in self.context.facts):
                self.context = self.context.keeping(lambda fact: fact in kept or bool(fact.name))

    def before(self, analysis: Analysis) -> None:
        """Take in what a sentence does to the scopes, apart from its formulas."""
        if len(self.frames) == 1 and self.is_new_paragraph:
            self.recent = now()
        self.is_new_paragraph, self.sentence_start = False, now()
        self.withdraw(analysis.text, analysis.formulas)
        self.retracted = retracted_by(analysis, self.context.facts, self.headings_start)
        if self.retracted:
            self.drop(self.retracted)
            self.note(Unread(frozenset(), analysis.sentence.place))
        split_cases(self, analysis)
        is_supposing = self.kind == "proof" and any(mention.role == "assume" for mention in analysis.mentions)
        if (is_supposing and may_name_a_round(analysis)) or analysis.says(grammar.INDUCTION):
            is_inductive = self.context.is_inductive or "induct" in analysis.text
            self.context = replace(self.context, pins_rounds=True, is_inductive=is_inductive)
        for found in grammar.CHOICE.finditer(analysis.text):
            names = map(bare, subject_of(analysis.formulas[int(found[found.lastindex or 1])]))
            chosen = {name.text for name in names if name}
            self.context = replace(self.context, chosen=self.context.chosen | chosen)
        if self.kind == "algorithm":
            said, frame = words(analysis.sentence.items), self.frame
            is_main = frame.is_counted and not frame.tests and said.startswith("while")
            frame.is_counted &= not said.startswith(("for", "while", "repeat", "loop"))
            frame.tests += not is_main and said.startswith(("if", "while")) and said.endswith(("then", "do"))
            frame.tests -= said.startswith(("end if", "end while")) and frame.tests > 0
        if self.is_stating:
            self.frame.stems.update(*map(letters_in, introduced_by(analysis)))
        if self.is_stating and self.frame.concluded and analysis.says(INSTEAD):
            self.note(Unread(frozenset(), analysis.sentence.place))
            self.drop([x for x in self.context.facts if self.is_supposed(x)])
        if cited := {*analysis.references, *assumptions_numbered(analysis.text)}:
            self.cite(cited, analysis)

    def after(self, analysis: Analysis) -> None:
        """End a supposition that the sentence finds absurd, and the definitions that it has outdated."""
        is_boxed = self.kind == "algorithm"
        older = [x for x in self.context.facts if x.defines not in self.just_defined]
        since = self.frame.start if is_boxed else self.headings_start
        since = self.sentence_start if replaces(analysis) else since
        own = [x for x in self.context.facts if x.defines and x.defines in self.just_defined]
        if not own or any(x.serial > self.sentence_start for x in own):  # a mere restatement outdates nothing
            self.drop([*outdated_by(analysis, older, since, is_boxed=is_boxed)])
        if not self.kind:
            self.drop(rivalled_by(analysis, self.context.facts, self.sentence_start))
        self.just_defined.clear()
        if analysis.says(grammar.ABSURD) and not analysis.says(grammar.CUES["assume"]):
            end_case(self)

    def cite(self, cited: set[str], analysis: Analysis) -> None:
        """Follow a sentence that names the assumptions, algorithm or setting that it is under."""

        def is_assumption(fact: Fact) -> bool:
            return isinstance(fact.source, Part) and fact.source.kind == "assumption"

        if analysis.says(grammar.DENIAL):
            self.drop([x for x in self.context.facts if is_assumption(x) and cited & {*x.labels}])
            return
        self.recall(cited, with_definitions=not analysis.says(CONTRAST))
        named = [part for part in self.settings if cited & {*part.labels}] if self.is_stating else []
        if any(part.kind == "assumption" for part in named):
            others = (x for x in self.context.facts if is_assumption(x) and not x.is_cited)
            self.drop([x for x in others if not cited & {*x.labels}])
            self.context = self.context.keeping(lambda x: not is_assumption(x) or x.is_cited)
        if any(part.kind == "algorithm" for part in named) and not analysis.says(CONTRAST):
            boxed = (x for x in self.context.facts if getattr(x.source, "kind", "") == "algorithm")
            self.drop([x for x in boxed if x.source not in named and x.defines and is_update(x.as_stated)])
        for part in (x for x in named if x.kind == "assumption" or not analysis.says(CONTRAST)):
            if part.kind not in RESULTS or analysis.says(grammar.AS_IN):
                own = (x for x in self.settings[part].facts if x.kind != DERIVED)
                self.adopt(replace(x, is_cited=True) if part.kind == "assumption" else x for x in own)

    def drop(self, gone: Sequence[Fact]) -> None:
        """End some hypotheses, and what was derived under them."""
        self.context = self.less(self.context, gone)

    def less(self, context: Context, gone: Sequence[Fact]) -> Context:
        """Return a context without some hypotheses, and without what was derived under them."""
        serials = {x.serial for x in gone}

        def leans(fact: Fact) -> bool:
            setting = self.settings[fact.result] if fact.result else context
            return any(x.serial in serials and x.serial < fact.serial for x in connected(fact, setting.facts))

        return (
            context.keeping(lambda x: x not in gone and not (x.kind == DERIVED and leans(x)))
            if gone
            else context
        )

    def withdraw(self, text: str, formulas: Sequence[Formula] = ()) -> None:
        """End, for this section, the standing declarations that some words give up."""
        own = self.frame.start if self.is_stating else 0 if self.context.proves else self.sentence_start
        gone = withdrawn_by(
            text,
            formulas,
            [x for x in self.context.facts if x.kind != DERIVED and not x.name and x.serial < own],
        )
        methods = set(METHODS.findall(text))
        if self.is_stating and methods - self.methods_named:  # no update that was read can be its own
            gone += [x for x in self.context.facts if x.serial < own and x.defines and is_update(x.as_stated)]
        self.methods_named |= set() if self.is_stating else methods
        level = self.headings[-1].level if self.headings else SECTION
        before = self.context.facts if gone and len(self.frames) == 1 else ()
        self.drop(gone)
        self.withdrawn += [(level, x) for x in before if x not in self.context.facts]

    def recall(self, cited: Set[str], *, with_definitions: bool) -> None:
        """Bring back the displays that a sentence cites, under what was assumed there and is not here."""
        for fact, there in (x for x in self.labelled if cited & {*x[0].labels}):
            if any(x.source is fact.source for x in self.context.facts):
                continue
            defined = {x.defines for x in self.context.facts}
            if fact.kind == DERIVED:
                here = {to_text(x.statement) for x in self.context.facts}
                gone = [x for x in there.facts if x.kind != DERIVED and to_text(x.statement) not in here]
                self.context = self.context.having([replace(fact.given(gone), serial=now())])
            elif with_definitions and fact.defines and fact.defines not in defined:
                self.context = self.context.having([replace(fact, serial=now())])

    def add(self, fact: Fact, analysis: Analysis, *, is_conclusion: bool = False) -> None:
        frame = self.frame
        is_unchecked = not (self.kind or fact.is_step)  # in a line of running text, it may be a hypothesis
        self.assumed += [fact] * (fact.kind != DERIVED or is_unchecked)
        if self.kind == "algorithm" and any(
            x.defines == fact.defines and x.serial > frame.start for x in self.context.facts if x.defines
        ):
            self.overwrite(fact.defines[0] if fact.defines else "")
        if frame.tests or fact.names & frame.overwritten or self.kind in ("footnote", "table", "abstract"):
            return
        fact = replace(fact, level=self.level(fact, analysis))
        frame.conclusions += [fact] * (self.is_stating and is_conclusion)
        if fact.labels and not self.is_stating and self.frame.is_understood:
            self.labelled.append((fact, self.context))
        if fact.kind == HYPOTHESIS and not self.is_stating and not analysis.says(grammar.ADDITION):
            self.context = self.context.keeping(lambda x: not self.gives_way(x, fact))
        self.just_defined.add(fact.defines)
        self.context = self.context.adding(fact)

    def gives_way(self, old: Fact, new: Fact) -> bool:
        """Tell whether a hypothesis is replaced by a later one on just the same names."""
        is_alike = old.kind == HYPOTHESIS and old.names == new.names and not isinstance(new.as_stated, Notion)
        return (
            is_alike
            and not old.name
            and self.frame.start < old.serial < self.sentence_start
            and self.kind != "assumption"
        )

    def level(self, fact: Fact, analysis: Analysis) -> int:
        """Return the level of the lowest heading that ends a fact in the running text."""
        if fact.kind != DERIVED and analysis.says(grammar.THROUGHOUT):
            return EVERYWHERE
        if fact.is_choice:
            return SUBSECTION if free_symbols(fact.as_stated.args[1]) else PARAGRAPH
        if fact.kind != DERIVED and self.is_under_a_setting:
            return EVERYWHERE
        is_supposed = fact.kind != DERIVED and analysis.says(grammar.CUES["assume"])
        if is_supposed and self.headings and grammar.SPECIAL.search(words(self.headings[-1].title)):
            return self.headings[-1].level
        if fact.kind == DEFINITION and not (is_supposed and analysis.says(grammar.FOR_NOW)):
            return CHAPTER
        own = [
            part.level
            for part in self.headings
            if part.level <= SUBSECTION + 1
            or (fact.kind == HYPOTHESIS and grammar.PROPERTIES.search(words(part.title)))
            or any(isinstance(x, Formula) and x.is_relation for x in part.title)
        ]
        return own[-1] if own else SECTION

    def introduce(self, names: Iterable[str], stems: Iterable[str], since: int) -> None:
        """Let some names be new. What was assumed of them before may still be meant, and counts as unread."""
        kept = self.context.without(names).facts
        gone = [x for x in self.context.facts if x.serial < since and x not in kept]
        context = self.context.keeping(lambda fact: fact not in gone)
        fresh = () if any(fact.kind != DERIVED for fact in gone) else tuple((stem, since) for stem in stems)
        self.context = replace(context, introduced=(*context.introduced, *fresh))

    def overwrite(self, name: str) -> None:
        """Drop what an algorithm has said of a name that it changes."""
        self.frame.overwritten.add(name)
        self.context = self.context.keeping(lambda x: x.serial < self.frame.start or name not in x.names)

    def note(self, unread: Unread) -> None:
        self.context = self.context.noting(unread, is_alone=len(self.frames) == 1)

    def note_signature(self, formula: Formula) -> None:
        """Keep the domain that `f: V \\to R` gives a function."""
        sides = formula.statements[0].sides if formula.statements else []
        if len(sides) == 3 and sides[1].relation == "maps":
            with suppress(InputError):
                domains = tuple((stem, sides[1].tree) for stem in letters_in(sides[0].tree))
                self.context = replace(self.context, domains=(*self.context.domains, *domains))

    def domain_of(self, function: Node) -> Node | None:
        stem = next((part.text for part in function.walk() if part.kind == "letter"), "")
        return dict(self.context.domains).get(stem)

    def obey(self, added: Sequence[Fact], forgotten: Sequence[str] | None) -> None:
        """Change the hypotheses that comments give. What was derived since one that goes, goes too."""
        names = {*(forgotten or ()), *(fact.name for fact in added)}
        gone = [x for x in self.comments if forgotten == [] or x.name in names]
        self.comments = (*(fact for fact in self.comments if fact not in gone), *added)
        since = min((fact.serial for fact in gone), default=now())
        kept = self.context.keeping(lambda x: x.kind != DERIVED or x.serial < since)
        self.context = self.with_comments(Context() if forgotten == [] else kept)

    def with_comments(self, context: Context) -> Context:
        """Return a context with the comments' hypotheses, which hold wherever they stand, and win."""
        defined = {fact.defines for fact in self.comments if fact.defines}
        return context.keeping(lambda x: not x.name and x.defines not in defined).having(self.comments)
