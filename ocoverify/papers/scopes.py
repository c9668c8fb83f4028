"""How long each fact of a paper holds: to the end of its case, its proof, its result or its section."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..language.nodes import Expr, forall, implies, sort_of
from ..language.sorts import INT
from ..language.trees import bind, conjunction, free_names, free_symbols
from ..latex.names import Names
from ..latex.syntax import Node
from ..latex.uses import letters_in
from ..tex.tree import Mark
from . import grammar
from .facts import DEFINITION, DERIVED, EVERYWHERE, HYPOTHESIS, Context, Fact, Unread, now
from .outline import RESULTS, Formula, Part, words
from .roles import Analysis

_LASTING = ("assumption", "definition", "algorithm", "float", "")  # their facts hold after them
_CHAPTER, _SECTION, _SUBSECTION, _PARAGRAPH = 0, 1, 2, 6


@dataclass
class _Frame:
    """A part that is open."""

    part: Part | None
    before: Context
    start: int = field(default_factory=now)
    variables: list[Expr] = field(default_factory=list)  # those that a result is stated for all values of
    conclusions: list[Fact] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)
    case: int | None = None  # the serial from which facts belong to the case that is open
    is_case_assumed: bool = False
    item: Context | None = None  # what held where an item of a list began
    overwritten: set[str] = field(default_factory=set)  # the names that an algorithm changes
    tests: int = 0  # how many "if" of an algorithm are open


def _is_a_case(subject: object) -> bool:
    """Tell whether an "if" may split an argument, so that what follows it is only for that case."""
    sides = subject.statements[0].sides if isinstance(subject, Formula) and subject.statements else []
    return bool(sides) and not (len(sides) == 2 and sides[1].relation == "==" and len(sides[1].atoms) > 3)


class Scopes:
    def __init__(self) -> None:
        self.context = Context()
        self.frames = [_Frame(None, self.context)]
        self.settings: dict[Part, Context] = {}  # in which each result is stated
        self.comments: tuple[Fact, ...] = ()
        self.labelled: dict[str, list[Fact]] = {}
        self.section_start = self.recent = 0  # the latter is when the passage that leads up to here began
        self.is_new_paragraph = True
        self.is_setting = True  # the section sets the scene for the whole paper

    @property
    def frame(self) -> _Frame:
        """It is the innermost part that is no mere list or box."""
        return next(
            x for x in reversed(self.frames) if x.part is None or x.part.kind not in ("list", "float", "")
        )

    @property
    def part(self) -> Part | None:
        return self.frame.part

    @property
    def kind(self) -> str:
        return self.part.kind if self.part else ""

    @property
    def is_stating(self) -> bool:
        return self.kind in RESULTS

    @property
    def is_in_a_result(self) -> bool:
        return self.kind in (*RESULTS, "proof", "assumption")

    def open(self, part: Part) -> None:
        if part.kind == "section":
            self.section(part)
            return
        if part.kind == "algorithm" and self.kind == "algorithm":
            part.kind = ""
        self.frames.append(_Frame(part, self.context))
        if part.proves in self.settings:
            own = self.settings[part.proves]
            later = [x for x in self.context.facts if x.serial > own.time and x.source is not part.proves]
            lemmas = [x for x in later if isinstance(x.source, Part) and x.source.kind in RESULTS]
            self.context = self.with_comments(own.having(lemmas))
            self.recent = min(self.recent, own.time)

    def section(self, part: Part) -> None:
        self.section_start = self.recent = now()
        if part.level <= _SECTION:
            self.is_setting = bool(grammar.SETTING.search(words(part.title)))
        self.end_case()
        if len(self.frames) == 1:
            self.context = replace(
                self.context.keeping(lambda fact: fact.level < part.level), pins_rounds=False
            )

    def close(self) -> None:
        frame, inside = self.frames.pop(), self.context
        part = frame.part
        assert part is not None
        new = [fact for fact in inside.facts if fact not in frame.before.facts and not fact.name]
        if part.kind in ("list", "float", ""):
            return
        self.context = self.with_comments(frame.before)
        self.recent = now() if self.part is None and part.kind not in RESULTS else self.recent
        if part.kind in RESULTS:
            self.settings[part] = replace(
                inside.keeping(lambda x: x.kind != DERIVED or x not in new), time=now()
            )
            self.context = self.context.having(self.exported(frame, inside, new))
        elif part.kind in _LASTING:
            for fact in new:
                level = EVERYWHERE if part.kind == "assumption" else _CHAPTER
                self.context = self.context.adding(
                    replace(fact, level=level, labels=(*fact.labels, *part.labels), source=part)
                )
            self.context = replace(self.context, unread=inside.unread, domains=inside.domains)

    def exported(self, frame: _Frame, inside: Context, new: Sequence[Fact]) -> Iterable[Fact]:
        """Yield a result's conclusions under its hypotheses, if all of those were read."""
        part = frame.part
        assert part is not None
        if any(x.serial > frame.start and not x.is_read for x in inside.unread) or part.kind == "conjecture":
            return
        premises = [fact for fact in new if fact.kind != DERIVED]
        for conclusion in frame.conclusions:
            points = [x for x in frame.variables if x in free_symbols(conclusion.statement)]
            moving = {x.name for x in points}
            if any(inside.depending_on(name) & conclusion.names for name in moving):
                points, moving = [], set()
            inner = [x.statement for x in premises if x.names & moving]
            outer = [x.statement for x in premises if not x.names & moving]

            def general(body: Expr, inner: list[Expr] = inner, points: list[Expr] = points) -> Expr:
                body = implies(conjunction(*inner), body) if inner else body
                for point in reversed(points):
                    body = bind(forall, point, (), body) if point in free_symbols(body) else body
                return body

            statement = (
                implies(conjunction(*outer), general(conclusion.statement))
                if outer
                else general(conclusion.statement)
            )
            notation = (
                *map(general, conclusion.notation),
                *(x for fact in premises for x in fact.notation if not free_names(x) & moving),
            )
            yield replace(
                conclusion,
                statement=statement,
                notation=notation,
                labels=(*conclusion.labels, *part.labels),
                level=EVERYWHERE,
                source=part,
                serial=now(),
                is_step=False,
            )

    def mark(self, mark: Mark) -> None:
        frame = self.frames[-1]
        if mark.kind == "item" and frame.part and frame.part.kind == "list":
            self.end_case()
            # The items of a result or a proof are apart, where those of a setting add up.
            if frame.item is not None and self.kind in (*RESULTS, "proof"):
                kept = frame.item.facts
                if (
                    any(fact.kind == HYPOTHESIS and fact not in kept for fact in self.context.facts)
                    and self.kind == "proof"
                ):
                    self.context = self.context.keeping(lambda fact: fact in kept)
            frame.item = self.context
        elif mark.kind == "paragraph" and self.part is None:
            self.end_case()
            self.is_new_paragraph = True
            self.context = self.context.keeping(lambda fact: fact.level < _PARAGRAPH)

    def before(self, analysis: Analysis) -> None:
        """End the case that is open if the sentence starts another, and see whether it starts an induction."""
        frame = self.frame
        if self.part is None and self.is_new_paragraph:
            self.recent, self.is_new_paragraph = now(), False
        roles = {mention.role for mention in analysis.mentions}
        is_other, is_supposed = analysis.says(grammar.OTHERWISE), "assume" in roles and self.kind == "proof"
        is_tested = any(mention.role == "if" and _is_a_case(mention.subject) for mention in analysis.mentions)
        is_new_case = (
            is_other
            or (is_supposed and self.replaces_case(analysis))
            or (is_tested and not frame.is_case_assumed)
        )
        if is_new_case or analysis.says(grammar.CASES_END):
            self.end_case()
        if (is_other or is_supposed or is_tested) and frame.case is None and not self.is_stating:
            frame.case, frame.is_case_assumed = (
                now(),
                "assume" in roles or analysis.says(grammar.words(grammar.CASE)),
            )
        if is_other and not roles & {"if", "assume"}:
            self.note(Unread(frozenset(), analysis.sentence.place))
        if analysis.says(grammar.INDUCTION) or ("assume" in roles and self.kind == "proof"):
            self.context = replace(self.context, pins_rounds=True)
        if self.kind == "algorithm":
            said = words(analysis.sentence.items)
            frame.tests += said.startswith(("if", "while")) and said.endswith(("then", "do"))
            frame.tests -= said.startswith(("end if", "end while")) and frame.tests > 0
        if self.is_stating and (cited := analysis.references):
            for part in self.settings if analysis.says(grammar.AS_IN) else ():
                if set(part.labels) & set(cited):
                    own = (
                        x
                        for x in self.settings[part].facts
                        if x.kind != DERIVED and x not in self.context.facts
                    )
                    for fact in list(own):
                        self.context = self.context.adding(fact)
            assumptions = [
                x for x in self.context.facts if isinstance(x.source, Part) and x.source.kind == "assumption"
            ]
            frame.cited += cited
            if (
                any(set(x.labels) & set(cited) for x in assumptions)
                and len(cited) == 1
                and not analysis.says(grammar.words("assumptions"))
            ):
                self.context = self.context.keeping(
                    lambda x: x not in assumptions or bool(set(x.labels) & set(frame.cited))
                )

    def replaces_case(self, analysis: Analysis) -> bool:
        """Tell whether a supposition is about a letter that the open case supposes something of."""
        start = self.frame.case or now()
        supposed = {
            name.split("_")[0]
            for x in self.context.facts
            if x.serial > start and x.kind == HYPOTHESIS
            for name in x.names
        }
        atoms = (atom for x in analysis.sentence.items if isinstance(x, Formula) for atom in x.atoms)
        return not self.frame.is_case_assumed or any(letters_in(atom) & supposed for atom in atoms)

    def end_case(self) -> None:
        frame = self.frame
        if (start := frame.case) is not None:
            self.context = self.context.keeping(
                lambda x: (
                    x.serial < start or bool(x.name) or (x.kind != DERIVED and not frame.is_case_assumed)
                )
            )
        frame.case, frame.is_case_assumed = None, False

    def add(self, fact: Fact, role: str, analysis: Analysis, *, is_goal: bool = False) -> None:
        if (
            self.frame.tests
            or fact.names & self.frame.overwritten
            or self.kind in ("footnote", "table", "abstract")
            or (is_goal and fact.kind == DERIVED)
        ):
            self.note(Unread(frozenset(), fact.place))
            return
        is_lasting = fact.kind != DERIVED and (self.is_setting or analysis.says(grammar.THROUGHOUT))
        level = EVERYWHERE if is_lasting else _CHAPTER if fact.kind == DEFINITION else _SECTION
        if fact.is_choice and not analysis.says(grammar.THROUGHOUT):
            level = _SUBSECTION if free_symbols(fact.as_stated.args[1]) else _PARAGRAPH
        fact = replace(fact, level=level)
        if self.is_stating and fact.kind == DERIVED and role != "since":
            self.frame.conclusions.append(fact)
        self.context = self.context.adding(fact)

    def quantify(self, variables: Sequence[Expr], stems: Iterable[str]) -> None:
        """Let a result be stated for all values of these variables."""
        self.frame.variables += variables
        self.introduce([x.name for x in variables if sort_of(x) != INT], stems)

    def is_unheard_of(self, name: str, names: Names) -> bool:
        """Tell whether nothing that holds here, and no unread text of this section, has a name in it."""
        stem = names.letters[name].stem if name in names.letters else name
        is_unread = any(stem in x.stems for x in self.context.unread if x.serial > self.section_start)
        return not is_unread and not any(name in fact.names for fact in self.context.facts)

    def introduce(self, names: Iterable[str], stems: Iterable[str]) -> None:
        outer, names = self.frame.before.facts, set(names)
        kept = self.context.without(names).facts
        context = self.context.keeping(lambda fact: fact not in outer or fact in kept)
        self.context = replace(
            context, introduced=(*context.introduced, *((stem, self.frame.start) for stem in stems))
        )

    def overwrite(self, name: str) -> None:
        """Drop what an algorithm has said of a name that it changes."""
        self.frame.overwritten.add(name)
        self.context = self.context.keeping(lambda x: x.serial < self.frame.start or name not in x.names)
        self.note(Unread(frozenset(), self.frame.part.place))  # type: ignore[union-attr]

    def note(self, unread: Unread) -> None:
        self.context = self.context.noting(unread)

    def note_signature(self, formula: Formula) -> None:
        """Keep the domain that `f: V \\to R` gives a function."""
        sides = formula.statements[0].sides if formula.statements else []
        if len(sides) == 3 and sides[1].relation == "maps":
            with suppress(InputError):
                domains = tuple((stem, sides[1].tree) for stem in letters_in(sides[0].tree))
                self.context = replace(self.context, domains=(*self.context.domains, *domains))

    def domain_of(self, function: Node) -> Node | None:
        stem = next((part.text for part in function.walk() if part.kind == "letter"), "")
        return dict(self.context.domains).get(stem)  # type: ignore[return-value]

    def obey(self, added: Sequence[Fact], forgotten: Sequence[str] | None) -> None:
        """Change the hypotheses that comments give. With one that goes, all that was derived goes too."""
        names = {*(forgotten or ()), *(fact.name for fact in added)}
        gone = [x for x in self.comments if forgotten == [] or x.name in names]
        self.comments = (*(fact for fact in self.comments if fact not in gone), *added)
        if forgotten == []:
            self.context = Context()
        elif gone:
            self.context = self.context.keeping(
                lambda x: x.kind != DERIVED or x.serial < min(y.serial for y in gone)
            )
        self.context = self.with_comments(self.context)

    def with_comments(self, context: Context) -> Context:
        """Return a context with the comments' hypotheses, which hold wherever they stand, and win."""
        defined = {fact.defines for fact in self.comments if fact.defines}
        return context.keeping(lambda x: not x.name and x.defines not in defined).having(self.comments)
