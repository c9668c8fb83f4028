"""Going through a paper in order, to find what each display claims and which facts hold there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sympy import Eq, S

from ..errors import InputError
from ..kernel.translate import to_statement
from ..language.nodes import Expr, Notion, all_of, member
from ..language.plain import Adoption
from ..language.trees import conjunction, flattened, free_names, spine
from ..latex.declarations import Declaration
from ..latex.layout import Condition
from ..latex.lexicon import View
from ..latex.notation import Range
from ..latex.reader import Link, Reader, under
from ..latex.relations import DEFINING, related
from ..latex.syntax import Node, Unreadable
from ..latex.uses import letters_in, plain_letters
from ..tex.tree import Mark, Place
from . import grammar
from .document import Document
from .facts import DEFINITION, DERIVED, HYPOTHESIS, Context, Fact, Unread, now
from .outline import Close, Display, Formula, Part
from .phrases import Phrase
from .roles import Analysis, Mention
from .scopes import Scopes
from .stating import Generaliser, Qualifiers, definition_key, is_assignment, is_update

_ASSUMING = ("assume", "define", "where")


@dataclass(eq=False)
class Step:
    """One link of a display, and all that may be used to prove it."""

    place: Place
    role: str  # "step", "assumed" or "goal"
    link: Link | None = None
    problem: Unreadable | None = None  # why there is no link
    context: Context = field(default_factory=Context)
    notation: tuple[Expr, ...] = ()
    doubts: list[str] = field(default_factory=list)
    cited: tuple[str, ...] = ()
    view: View | None = None
    starts_chain: bool = True

    @property
    def claim(self) -> Expr:
        assert self.link is not None
        return self.link.claim


class Walk:
    def __init__(self, document: Document) -> None:
        self.document, self.scopes = document, Scopes()
        self.steps: dict[Display, list[Step]] = defaultdict(list)
        self.seen: set[str] = set()  # every name that has been read
        self.unread_anywhere: list[Unread] = []
        self.pending = ""  # "skip" or "assume", from a comment
        for position, (event, view) in enumerate(document.events):
            self.view, self.following = view, document.after(position)
            if isinstance(event, Analysis):
                self.sentence(event)
            elif isinstance(event, Part):
                self.scopes.open(event)
            elif isinstance(event, Close):
                self.scopes.close()
            elif event.kind == "comment":
                self.comment(event)
            else:
                self.scopes.mark(event)
                if event.kind == "problem":
                    self.unread([], event.place)

    def comment(self, mark: Mark) -> None:
        self.scopes.obey(*self.document.comment(mark, self.view, self.scopes.context))

    def unread(self, nodes: Iterable[Node], place: Place, *, is_prose: bool = True) -> None:
        """Note text that was not read. Prose may also say what the letters of earlier displays were."""
        nodes = list(nodes)
        unread = Unread(frozenset().union(*map(letters_in, nodes)), place, plain_letters(nodes))
        self.scopes.note(unread)
        self.unread_anywhere += [unread] * bool(unread.stems and is_prose)

    def reader(self) -> Reader:
        return Reader(self.view, self.document.names)

    def sentence(self, analysis: Analysis) -> None:
        scopes, place = self.scopes, analysis.sentence.place
        scopes.before(analysis)
        if analysis.is_vague and (
            scopes.is_in_a_result
            or analysis.says(grammar.CUES["assume"])
            or analysis.says(grammar.THROUGHOUT)
            or analysis.says(grammar.words("all|are"))
        ):
            self.unread([], place)
        for formula in analysis.loose:
            self.unread(formula.atoms, formula.place) if formula.atoms else None
        mentions = [replace(x, role=self.role_of(x, analysis)) for x in analysis.mentions]
        try:
            qualifiers, doubts = self.qualifiers(analysis.conditions, [x for x in mentions if x.role == "if"])
        except InputError:
            qualifiers, doubts = Qualifiers(), ["a condition in its sentence was not read"]
            mentions = [replace(x, role=x.role if x.role in ("if", "goal") else "none") for x in mentions]
            self.unread([atom for condition in analysis.conditions for atom in condition.atoms], place)
        if analysis.is_vague or analysis.is_wordy or self.is_explained():
            doubts.append("the words around it may give a reason or a condition that was not read")
        if scopes.is_stating and any(x.role in ("so", "plain") for x in mentions):
            self.suppose(qualifiers, place, analysis)
            qualifiers = Qualifiers()
        for mention in sorted(mentions, key=lambda x: not (x.is_trailing and x.role in ("where", "since"))):
            try:
                own, role = qualifiers + self.qualifiers(mention.conditions)[0], mention.role
            except InputError:
                own, role = qualifiers, "none"
            if isinstance(mention.subject, Phrase):
                self.phrase(mention.subject, role, own, analysis)
            else:
                self.formula(mention.subject, role, own, analysis, doubts)

    def suppose(self, qualifiers: Qualifiers, place: Place, analysis: Analysis) -> None:
        """Add the conditions under which a result is stated. They hold in its proof too."""
        self.scopes.quantify(qualifiers.variables, self.stems(qualifiers.variables))
        for said in (
            part for each in (*qualifiers.ranges, *qualifiers.tests) for part in flattened(each, all_of)
        ):
            kind, notation = (
                DEFINITION if is_update(said) else HYPOTHESIS,
                Qualifiers(notation=qualifiers.notation),
            )
            self.scopes.add(
                self.fact(said, kind, place, self.document.written(said), notation, ()), "assume", analysis
            )

    def is_explained(self) -> bool:
        """Tell whether the next sentence comments on this one, so that it may say what its letters are."""
        return isinstance(self.following, Analysis) and self.following.says(
            grammar.words("^(?:here|where|this|which|the (?:first|second|last))")
        )

    def role_of(self, mention: Mention, analysis: Analysis) -> str:
        """Return a mention's role, as the part that it stands in changes it."""
        role, subject, scopes = mention.role, mention.subject, self.scopes
        display = subject.display if isinstance(subject, Formula) else None
        if display and self.document.is_assumed(display):
            return "assume"
        if isinstance(subject, Phrase) and role == "plain" and not subject.is_predicate:
            return "assume" if scopes.is_stating else "none"
        if scopes.kind in ("assumption", "algorithm") and role in ("so", "plain", "since"):
            return "assume"
        is_last = subject is self.document.conclusions.get(scopes.part)
        return "so" if is_last and role in (*_ASSUMING, "if") else role

    def stems(self, variables: Iterable[Expr]) -> list[str]:
        letters = self.document.names.letters
        return [letters[x.name].stem for x in variables if x.name in letters]

    def qualifiers(
        self, conditions: Sequence[Condition], tests: Sequence[Mention] = ()
    ) -> tuple[Qualifiers, list[str]]:
        reader = self.reader()
        variables, said = [], []
        for condition in conditions:
            for each in reader.condition(condition):
                is_bound = isinstance(each, Range) and (
                    condition.kind == "all" or len(each.limits) == 2 or each.variable.sort == "integer"
                )
                variables += [each.variable] if is_bound else []  # type: ignore[union-attr]
                said.append(each.membership if isinstance(each, Range) else each)
        ranges = len(said)
        for mention in tests:
            subject = mention.subject
            with reader.within(mention.conditions) as own:
                parts = (
                    self.said_by(subject, reader)
                    if isinstance(subject, Phrase)
                    else [reader.statements(subject.statements)]
                )
            said += [under(own, part) for part in parts]
            if isinstance(subject, Phrase) and subject.is_partial and not self.scopes.is_stating:
                raise InputError("a condition is read only in part")
        assumed, doubts = reader.taken()
        settle = self.document.settled
        ranged, tested = (
            tuple(x for x in settle(each) if x is not S.true) for each in (said[:ranges], said[ranges:])
        )
        return Qualifiers(settle(variables), ranged, tested, settle(assumed)), doubts

    def as_facts(self, qualifiers: Qualifiers, place: Place) -> list[Fact]:
        written = self.document.written
        return [
            Fact(x, HYPOTHESIS, place, written(x), qualifiers.notation, as_stated=x)
            for x in (*qualifiers.ranges, *qualifiers.tests)
        ]

    def said_by(self, phrase: Phrase, reader: Reader) -> list[Expr]:
        said = [related(reader.value(name), sign, S.Zero) for name in phrase.names for sign in phrase.signs]
        for declaration in phrase.declarations:
            slots = dict(declaration.slots)
            if "f" in slots and "V" not in slots and declaration.word not in ("gradient", "subgradient"):
                domain = self.scopes.domain_of(slots["f"])
                if (
                    domain is None
                    and declaration.word == "minimiser"
                    and self.view.has("minima", "constrained")
                ):
                    raise InputError("it is not said over which set")
                slots |= {"V": domain} if domain else {}
            if declaration.word == "Lipschitz" and slots.get("V") == self.scopes.domain_of(slots["f"]):
                slots.pop("V", None)  # it extends from its domain to the whole space, with the same constant
            if declaration.word.endswith("convex") and "V" in slots and "mathbb" not in str(slots["V"]):
                said.append(
                    reader.declaration(Declaration("convex set", {"V": slots["V"]}))
                )  # by the word's definition
            said.append(reader.declaration(declaration._replace(slots=slots)))
        return said

    def phrase(self, phrase: Phrase, role: str, qualifiers: Qualifiers, analysis: Analysis) -> None:
        place = phrase.formulas[0].place
        for formula in phrase.formulas:
            self.scopes.note_signature(formula)
        if role == "if" or not (
            phrase.declarations or phrase.signs or phrase.is_partial or role in _ASSUMING
        ):
            return
        try:
            if role in ("none", "goal"):
                raise InputError("it is only mentioned")
            said = self.document.settled(self.said_by(phrase, reader := self.reader()))
            assumed, doubts = reader.taken()
        except InputError:
            self.unread(phrase.names, place)
            return
        if role == "define" and phrase.is_predicate and not any(map(definition_key, said)):
            self.introduce(phrase.names, said)
        if phrase.is_partial:
            self.unread(phrase.names, place)
        for statement in said:
            kind = DEFINITION if definition_key(statement) else HYPOTHESIS if role in _ASSUMING else DERIVED
            own = qualifiers + Qualifiers(notation=self.document.settled(assumed))
            self.scopes.add(
                self.fact(
                    statement,
                    kind,
                    place,
                    self.document.written(statement),
                    own,
                    doubts,
                    is_on_domain=any(self.scopes.domain_of(name) for name in phrase.names),
                ),
                role,
                analysis,
            )

    def introduce(self, trees: Sequence[Node], said: Sequence[Expr]) -> None:
        """Let these letters be new, if a result says "let" of them."""
        letters, stems = self.document.names.letters, set().union(*map(letters_in, trees))
        if self.scopes.is_stating:
            known = {*self.seen, *(name for each in said for name in free_names(each))}
            names = [x for x in known if x in letters and letters[x].text in stems and not letters[x].indices]
            self.scopes.introduce(names, stems)

    def fact(
        self,
        statement: Expr,
        kind: str,
        place: Place,
        written: str,
        qualifiers: Qualifiers,
        doubts: Iterable[str],
        **more: object,
    ) -> Fact:
        generaliser = Generaliser(self.scopes.context, self.document.names, self.view)
        if kind == DERIVED:
            qualifiers += Qualifiers(
                variables=generaliser.arbitrary(statement, qualifiers, self.scopes.recent)
            )
        general, notation = generaliser.stated(statement, qualifiers, is_definition=kind == DEFINITION)
        defines = definition_key(statement) if kind == DEFINITION else None
        is_choice = (
            defines is not None
            and defines[0] in self.seen
            and statement.args[0].is_Symbol
            and isinstance(statement, Eq)
        )
        self.seen |= free_names(statement)
        return Fact(
            general,
            kind,
            place,
            written,
            tuple(notation),
            tuple(doubts),
            defines,
            statement,
            is_choice=is_choice,
            **more,
        )  # type: ignore[arg-type]

    def formula(
        self, formula: Formula, role: str, outer: Qualifiers, analysis: Analysis, doubts: list[str]
    ) -> None:
        display, scopes = formula.display, self.scopes
        scopes.note_signature(formula)
        if (
            not formula.is_relation
            or (role in ("none", "goal") and not display)
            or (role == "if" and not display)
        ):
            if role == "if":
                scopes.note(
                    Unread(frozenset(["?"]), formula.place, plain_letters(formula.atoms), is_read=True)
                )
            elif formula.atoms:
                self.unread(formula.atoms, formula.place, is_prose=not display)
            if display and not formula.is_relation:
                self.steps[display] += self.unrelated(formula)
            return
        statement, steps = formula.statements[0], []
        doubts = [*doubts, *(f"`{aside}` was not read" for aside in statement.asides)]
        try:
            wheres = (
                [x for x in statement.conditions if x.kind == "where"] if len(formula.statements) == 1 else []
            )
            for condition in wheres:
                self.where(condition, outer, analysis)
            own, more = self.qualifiers(
                [x for x in statement.conditions if x not in wheres] if len(formula.statements) == 1 else []
            )
        except InputError:
            own, more, role = (
                Qualifiers(),
                ["a condition beside it was not read"],
                role if role in (*_ASSUMING, "if") and display else "none",
            )
            statement.asides.append("")
        if scopes.is_stating and role in ("so", "plain") and own.variables:
            self.suppose(own, formula.place, analysis)
            own = Qualifiers()
        qualifiers, is_fact = outer + own, role not in ("none", "goal", "if") and not statement.asides
        if role in _ASSUMING and not display and not qualifiers.variables:
            self.introduce_bounded(formula, role)
        labels = display.labels if display else ()
        links: list[Step] = []
        for step, is_marked in self.read(formula):
            steps.append(step)
            step.doubts += [*doubts, *more, *["its sentence does not plainly assert it"] * (role == "none")]
            step.cited, step.view = (
                (*analysis.references, *(display.references if display else ())),
                self.view,
            )
            claim = step.link.claim if step.link else None
            is_definition = claim is not None and (
                is_marked or (not links and self.defines(claim, role, len(statement.sides)))
            )
            is_assumed = (
                is_definition
                or role == "if"
                or (
                    role in _ASSUMING
                    and not (
                        links
                        and links[0].role == "assumed"
                        and role == "define"
                        and definition_key(links[0].link.claim if links[0].link else S.true)
                    )
                )
            )
            step.role = (
                "assumed"
                if is_assumed or scopes.kind == "definition"
                else "goal"
                if role == "goal"
                else "step"
            )
            if display and step.role == "step":
                context = scopes.context.without(x.name for x in qualifiers.variables)
                context = replace(
                    context,
                    introduced=(*context.introduced, *((x, now()) for x in self.stems(qualifiers.variables))),
                )
                step.context = context.having(self.as_facts(qualifiers, formula.place))
            links.append(step)
            if step.link is None or not is_fact or (display and display.is_skipped):
                self.unread(formula.atoms, formula.place, is_prose=not display)
                continue
            kind = (
                DEFINITION
                if is_definition and definition_key(claim)
                else HYPOTHESIS
                if is_assumed
                else DERIVED
            )
            if scopes.kind == "algorithm" and is_assignment(claim):
                scopes.overwrite(spine(claim.args[0])[0].name)
            elif scopes.kind != "definition" or kind == DEFINITION:
                with_notation = qualifiers + Qualifiers(notation=step.notation)
                fact = self.fact(
                    claim,
                    kind,
                    step.place,
                    step.link.written,
                    with_notation,
                    step.doubts[: len(step.doubts) - len(doubts) - len(more)],
                    labels=labels,
                    source=step,
                    is_step=bool(display) and kind == DERIVED,
                    is_inner=len(statement.sides) > 2,
                )
                scopes.add(fact, role, analysis, is_goal=self.is_justified_later())
        if is_fact and scopes.kind != "definition" and not (display and display.is_skipped):
            for ends, step in self.ends(links):
                notation = Qualifiers(notation=tuple(x for each in links for x in each.notation))
                fact = self.fact(
                    ends,
                    DERIVED,
                    step.place,
                    self.document.written(ends),
                    qualifiers + notation,
                    (),
                    labels=labels,
                    source=tuple(links),
                    is_step=bool(display),
                )
                scopes.add(fact, role, analysis, is_goal=self.is_justified_later())
        if display:
            self.steps[display] += steps

    def is_justified_later(self) -> bool:
        following = self.following
        is_proof = isinstance(following, Part) and following.kind == "proof" and following.proves is None
        return is_proof or (isinstance(following, Analysis) and following.says(grammar.JUSTIFIES))

    def unrelated(self, formula: Formula) -> list[Step]:
        """Return a step for a display with no relation, if a command in it may be one."""
        unknown = next((atom for atom in formula.atoms if atom.kind == "unknown"), None)
        return (
            [Step(unknown.place, "step", problem=Unreadable(unknown.place, f"{unknown.text} cannot be read"))]
            if unknown
            else []
        )

    def where(self, condition: Condition, outer: Qualifiers, analysis: Analysis) -> None:
        statements = self.document.statements(condition.atoms)
        self.formula(
            Formula(statements, condition.atoms, condition.atoms[0].place), "where", outer, analysis, []
        )

    def introduce_bounded(self, formula: Formula, role: str) -> None:
        """In a result, "let x > 0" is about a new x."""
        statement = formula.statements[0]
        if role == "define" and all(
            side.relation in ("", "<", "<=", ">", ">=", "in") for side in statement.sides
        ):
            with suppress(InputError):
                subject = statement.sides[len(statement.sides) == 3].tree
                if not any(part.kind in ("sub", "sup", "brackets", "suplabel") for part in subject.walk()):
                    self.introduce([subject], [])

    def defines(self, claim: Expr, role: str, sides: int) -> bool:
        """Tell whether an equation defines the name on its left. One that is derived does not."""
        if (key := definition_key(claim)) is None or role in ("if", "goal"):
            return False
        if role in ("define", "where") or self.scopes.kind in ("algorithm", "definition"):
            return True
        is_new = not any(fact.defines == key for fact in self.scopes.context.facts)
        if role == "assume" or (role == "since" and is_update(claim) and is_new):
            return is_new or is_update(claim)
        if self.scopes.is_stating and role != "none":
            return False
        if sides > 2 and self.scopes.is_unheard_of(key[0], self.document.names):
            return True
        return role in ("plain", "none") and (
            key[0] not in self.seen
            or (sides == 2 and self.scopes.kind != "proof" and (is_new or is_update(claim)))
        )

    def read(self, formula: Formula) -> Iterator[tuple[Step, bool]]:
        """Yield each link of a formula, and whether it is written as a definition."""
        statement, reader, settle = formula.statements[0], self.reader(), self.document.settled
        for position in range(1, len(statement.sides)) if len(formula.statements) == 1 else [0]:
            side = statement.sides[position]
            place = side.atoms[0].place if side.atoms else formula.place
            try:
                links = (
                    reader.links(statement, position) if position else reader.conditional(formula.statements)
                )
                assumed, doubts = reader.taken()
                assumed = settle(assumed)
                links = [self.document.settled_link(link) for link in links]
                to_statement(
                    conjunction(*(link.claim for link in links)), assumed
                ) if formula.display else None
            except InputError as error:
                problem = (
                    error
                    if isinstance(error, Unreadable)
                    else Unreadable(place, self.document.names.as_written(str(error)))
                )
                reader.taken()
                yield Step(place, "step", problem=problem), False
                continue
            for link in links:
                if side.relation == "=:":
                    link = link._replace(claim=related(link.right, "==", link.left))
                if link.claim is not S.true:
                    starts = position < 2 or len(links) > 1
                    yield (
                        Step(place, "step", link, notation=assumed, doubts=list(doubts), starts_chain=starts),
                        side.relation in DEFINING,
                    )

    def ends(self, steps: Sequence[Step]) -> Iterator[tuple[Expr, Step]]:
        """Yield the relation between the two ends of a chain, if its links all point one way."""
        links = [step.link for step in steps if step.link]
        if len(steps) < 2 or len(links) < len(steps) or any(step.starts_chain for step in steps[1:]):
            return
        relations = {link.relation for link in links}
        if links[0].relation == "in" and relations <= {"in", "=="} and isinstance(links[0].claim, Notion):
            for step, link in zip(steps[1:], links[1:], strict=True):
                yield self.document.settled([Adoption().adopt(member(links[0].left, link.right))])[0], step
        for order in (("<", "<=", "=="), (">", ">=", "==")):
            if relations <= {*order} and not any(link.claim.has(Notion) for link in links):
                yield (
                    related(links[0].left, next(x for x in order if x in relations), links[-1].right),
                    steps[-1],
                )
                return
