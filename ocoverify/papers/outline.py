"""A document as a series of sentences, among the places where its parts open and close."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, takewhile

from ..errors import InputError
from ..latex.layout import COUNTERS, Condition, Side, Statement, statements_in
from ..latex.lexer import atoms_of
from ..latex.reader import units
from ..latex.syntax import Node, Unreadable, joined
from ..tex import tree
from ..tex.tree import Environment, Heading, Mark, Math, Place, Text, Token
from . import sizes

RESULTS = ("theorem", "lemma", "proposition", "corollary", "claim", "fact", "observation", "conjecture")
_NAME_OF_A_RESULT = re.compile(
    r"(?<=[a-z] )[A-Z][\w'-]*(?= (?:algorithm|method|lemma|theorem|inequality|identity|rule|update"
    r"|formula)\b)"
)
_AFTER_A_DISPLAY = ("where", "and", "for", "with", "since", "which")  # they go on across an empty line
_ABBREVIATIONS = re.compile(
    r"\b(e\.g|i\.e|w\.r\.t|s\.t|w\.l\.o\.g|w\.h\.p|w\.p|a\.s|i\.i\.d|cf|resp|et al|eqs?|eqn|fig|thm|sec"
    r"|lem|prop"
    r"|alg|ch|def|ineq|vs|viz)\.|\b(i\.e|e\.g|w\.r\.t|s\.t)\b",
    re.I,
)
_TAG = re.compile(r"\\tag\{((?:[ $*]|\\(?:star|ast|dagger|ddagger|diamond|\w+suit)\b)+)\}")
_LINE_OF_A_BOX = re.compile(r"(?:Parameters?|Initiali[sz](?:ation|e)) ?:")  # it starts a sentence of its own
_INFERS = re.compile(r"\b(?:by|using|from|summing|hence|thus)\b.*\b(?:have|get|obtain|derive)\b")
_REWRITES_A_GOAL = re.compile(
    r"equival|\b(?:iff?|when|want|show|need|suffices|condition|that is|ensure|claim)\b"
)
_IN_A_TABLE = 200  # words and formulas that are taken together, as a table has no full stops
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|\d+(?:\.\d+)*|[.,;:?!()]")


@dataclass(eq=False)
class Display:
    """A displayed formula, or a place where the document could not be read."""

    place: Place
    last_line: int
    problem: Unreadable | None = None
    is_skipped: bool = False
    labels: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # in its tags and remarks
    tokens: tuple[Token, ...] = ()  # with the author's macros expanded


@dataclass(eq=False)
class Formula:
    """Mathematics in a sentence: one statement, or several that arrows join."""

    statements: list[Statement]  # none if it cannot be read
    atoms: Sequence[Node]
    place: Place
    display: Display | None = None
    problem: Sequence[Node] = ()  # the atoms of the problem, if it is the objective that one names

    @property
    def whole(self) -> Node:
        return joined("group", self.atoms)

    @property
    def is_equation(self) -> bool:
        sides = self.statements[0].sides if self.statements else []
        return len(sides) > 1 and sides[1].relation in ("==", ":=", "in")

    @property
    def conditions(self) -> list[Condition]:
        return [condition for statement in self.statements for condition in statement.conditions]

    @property
    def is_relation(self) -> bool:
        return any(len(statement.sides) > 1 for statement in self.statements)


class ProperName(str):
    """A word such as the "Young" of "by Young inequality", which qualifies nothing."""


Item = str | Formula | Mark  # a word in lower case or a punctuation mark; a reference or a citation


@dataclass(eq=False)
class Part:
    """A section or an environment."""

    kind: str  # "section", or the kind of an environment
    place: Place
    level: int = 0  # of a section
    title: list[Item] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    serial: int = field(default_factory=count().__next__)
    proves: Part | None = None  # the result that a proof is of
    number: str = ""  # of a result, as it is printed


@dataclass(eq=False)
class Sentence:
    items: list[Item]
    place: Place


@dataclass(frozen=True)
class Close:
    part: Part


Event = Sentence | Part | Close | Mark


class Outline:
    def __init__(self, nodes: Iterable[tree.Node]) -> None:
        self.events: list[Event] = []
        self.displays: list[Display] = []
        self.items: list[Item] = []  # of the sentence that is open
        self.place = Place(None, 1)
        self.parts: list[Part] = []
        self.last_side: Side | None = None  # of the last display, which the next may go on from
        self.dangling = ""  # the relation that the last display ends in
        self.is_broken = False  # a paragraph has ended, so the sentence has unless a display goes on with it
        self.tags: set[str] = set()  # such as (*), which the text cites as they are printed
        self.inclusions: list[bool] = []  # whether each open file began inside a sentence
        self.sentences = 0
        self.read(nodes)
        self.end_sentence()

    def read(self, nodes: Iterable[tree.Node]) -> None:
        for node in nodes:
            if isinstance(node, Text):
                self.text(node.text, node.place)
            elif isinstance(node, Math):
                self.math(node)
            elif isinstance(node, Heading):
                self.end_sentence()
                self.events.append(Part("section", node.place, node.level, _items(node.title)))
            elif isinstance(node, Environment):
                self.environment(node)
            else:
                self.mark(node)

    def add(self, item: Item, place: Place) -> None:
        is_display = isinstance(item, Formula) and item.display
        goes_on = item in _AFTER_A_DISPLAY if self.ends_in_display() else is_display
        is_long_table = len(self.items) >= _IN_A_TABLE and any(x.kind == "table" for x in self.parts)
        if is_long_table or (self.is_broken and not goes_on):
            self.end_sentence()
        self.is_broken = False
        self.place = self.place if self.items else place
        self.items.append(item)
        sizes.check(len(self.items), sizes.MAX_WORDS, "words", self.place, "the sentence")

    def ends_in_display(self) -> bool:
        last = [item for item in self.items[-2:] if item != ","][-1:]
        return any(isinstance(item, Formula) and item.display is not None for item in last)

    def end_sentence(self) -> None:
        if self.items:
            self.sentences += 1
            sizes.check(self.sentences, sizes.MAX_SENTENCES, "sentences", self.place)
            formulas = sum(isinstance(item, Formula) for item in self.items)
            sizes.check(formulas, sizes.MAX_FORMULAS_IN_A_SENTENCE, "formulas", self.place, "the sentence")
            self.events.append(Sentence(self.items, self.place))
        if self.is_broken:
            self.events.append(Mark("paragraph", "", self.place))
        self.items, self.is_broken = [], False

    def text(self, text: str, place: Place) -> None:
        text = _ABBREVIATIONS.sub(lambda found: found[0].replace(".", ""), text)
        names = {n for found in _NAME_OF_A_RESULT.finditer(text) for n in range(*found.span())}
        for found in _WORD.finditer(text):
            word, is_name = found[0], found.start() in names
            if word[0].isupper() and (self.ends_in_display() or _LINE_OF_A_BOX.match(text, found.start())):
                self.end_sentence()
            if word in ".!":
                self.end_sentence()
            else:
                self.add(ProperName(word.lower()) if is_name else word.lower(), place)
            if word == "?":
                self.end_sentence()

    def mark(self, mark: Mark) -> None:
        if mark.kind == "paragraph":
            self.is_broken = True
        elif mark.kind in ("reference", "citation"):
            self.add(mark, mark.place)
        elif mark.kind == "label" and self.parts:
            owners = [part for part in self.parts if part.kind not in ("footnote", "list", "")] or self.parts
            for part in owners[-2:] if owners[-1].kind == "algorithm" else owners[-1:]:
                part.labels.append(mark.text)
        elif mark.kind in ("file", "end of file") and self.is_in_a_sentence(mark):
            return
        elif mark.kind in ("item", "comment", "problem", "file", "end of file"):
            self.end_sentence()
            self.events.append(mark)
            if mark.kind == "comment":
                self.last_side = None

    def is_in_a_sentence(self, mark: Mark) -> bool:
        """Tell whether the file that begins or ends here was included in the middle of a sentence."""
        if mark.kind == "file":
            self.inclusions.append(bool(self.items) and not self.is_broken)
            return self.inclusions[-1]
        return bool(self.inclusions) and self.inclusions.pop()

    def environment(self, node: Environment) -> None:
        if node.kind == "footnote":  # it stands inside a sentence, and is no part of it
            held, self.items = (self.items, self.place, self.is_broken), []
        else:
            self.end_sentence()
        self.events.append(part := Part(node.kind, node.place, title=_items(node.title), number=node.number))
        self.parts.append(part)
        self.read(node.children)
        self.end_sentence()
        self.events.append(Close(self.parts.pop()))
        if node.kind == "footnote":
            self.items, self.place, self.is_broken = held

    def math(self, math: Math) -> None:
        display = Display(math.place, math.last_line) if math.environment or math.fault else None
        if not display and (tag := _as_a_tag("".join(x.text for x in math.tokens))) in self.tags:
            self.add(Mark("reference", tag, math.place), math.place)
            return
        atoms: list[Node] = []
        problem: list[Node] = []
        try:
            if math.fault:
                raise Unreadable(math.place, math.fault)
            sizes.check(len(math.tokens), sizes.MAX_TOKENS, "tokens", math.place, "the formula")
            atoms = atoms_of(math.tokens) if display else _as_a_word(atoms_of(math.tokens))
            relations = sum(atom.kind == "relation" for atom in atoms)
            sizes.check(relations, sizes.MAX_RELATIONS, "relations", math.place, "the formula")
            if not display and not self.items and _is_a_direction(atoms):
                self.text("Conversely." if _is_a_direction(atoms) == "follows" else "", math.place)
                return
            if not display and _is_a_range(atoms):
                self.text("for all", math.place)
                atoms = atoms[1:]
            if (objective := _objective(atoms)) is not atoms:
                problem, atoms = _trimmed(atoms), objective
            statements = statements_in(atoms := _with_argument(atoms))
        except InputError as error:
            statements = []
            atoms = atoms or [
                Node("letter", x.text.lstrip("\\")) for x in math.tokens if x.text.lstrip("\\").isalpha()
            ]
            if display:
                said = re.sub(rf"^(?:line \d+|{re.escape(str(math.place))}): ", "", str(error))
                display.problem = error if isinstance(error, Unreadable) else Unreadable(math.place, said)
        if display:
            self.displays.append(display)
            display.tokens = math.tokens
            self.go_on(statements)
            _assert_rows(statements, words(self.items))
            latex = "".join(token.text for token in math.tokens)
            display.labels, display.references = (
                tuple(re.findall(rf"\\{x}\*?\{{(.*?)\}}", latex)) for x in ("label", r"\w*ref")
            )
            tags = [_as_a_tag(f"({x})") for x in _TAG.findall(latex)]
            display.labels, self.tags = (*display.labels, *tags), {*self.tags, *tags}
        for unit in units(statements) or [[]]:
            for prose in unit[0].prose if unit else ():
                self.intertext(prose.span.tokens[prose.span.start : prose.span.end])
            if unit and unit[0].connective == "and" and self.items and isinstance(self.items[-1], Formula):
                self.add("and", math.place)
            elif unit and unit[0].connective in ("so", "implies"):
                self.add("so" if display else "would", math.place)
            own = [atom for statement in unit for atom in statement.whole.parts]
            is_whole = not own or len(unit) == len(statements)
            place = own[0].place if own else math.place
            self.add(Formula(unit, _trimmed(atoms) if is_whole else own, place, display, problem), math.place)
        last = next(
            (atom for atom in reversed(atoms) if atom.kind not in ("space", "gap", "label", "tag", "row")),
            None,
        )
        if last and last.kind == "stop":
            self.end_sentence()
        elif last and last.kind == "comma":
            self.add(",", math.place)

    def go_on(self, statements: list[Statement]) -> None:
        """Give a display that starts with a relation the last side of the one before."""
        first = statements[0].sides if statements else []
        if len(first) > 1 and not first[0].atoms and self.last_side:
            first[0] = Side("", self.last_side.atoms)
            statements[0].connective = "so"
        elif first and self.last_side and self.dangling:
            first[0].relation = self.dangling
            first.insert(0, Side("", self.last_side.atoms))
        last = statements[-1].sides if statements else []
        self.dangling = last.pop().relation if len(last) > 2 and not last[-1].atoms else ""
        self.last_side = last[-1] if last else None

    def intertext(self, tokens: Sequence[Token]) -> None:
        start, is_math = 0, False
        for position, token in enumerate([*tokens, Token("$", self.place)]):
            if token.text in ("$", r"\(", r"\)"):
                run = tuple(tokens[start:position])
                if run and is_math:
                    self.math(Math(run, run[0].place, run[-1].place.line, ""))
                elif run:
                    for n, piece in enumerate(
                        re.split(r"\\[A-Za-z]*ref\{([^{}]*)\}", "".join(x.text for x in run))
                    ):
                        self.add(
                            Mark("reference", piece, run[0].place), run[0].place
                        ) if n % 2 else self.text(re.sub(r"\\[A-Za-z]+", " ", piece), run[0].place)
                start, is_math = position + 1, not is_math


def _assert_rows(statements: Sequence[Statement], said: str) -> None:
    """Read "by (2) we get A, <=> B, <=> C" about some iterates as a claim of each row."""
    is_inferred = _INFERS.search(said) and not _REWRITES_A_GOAL.search(said)
    first = statements[0].whole if statements else Node("")
    if is_inferred and any(counters_in(x.parts) for x in first.walk() if x.kind == "sub"):
        for statement in takewhile(lambda x: x.connective == "iff" and x.starts_row, statements[1:]):
            statement.connective = "implies"


def _as_a_tag(latex: str) -> str:
    return re.sub(r"[ $]", "", latex)


def _as_a_word(atoms: list[Node]) -> list[Node]:
    """Return a formula without the hyphen of `$L-$smooth`, or the braces of `\\{eta_t = 1/t\\}`."""
    kinds = [atom.kind for atom in atoms]
    if kinds[:4] == ["open", "letter", "sub", "relation"] and (atoms[0].text, atoms[3].text) == ("{", "=="):
        is_whole = kinds[-1] == "close" and not {"colon", "bar"} & {*kinds}
        return atoms[1:-1] if is_whole else atoms
    return atoms[:-1] if atoms[1:] and atoms[-1].is_a("sign", "-") else atoms


def _is_a_direction(atoms: list[Node]) -> str:
    """Return the arrow of a formula such as `(=>)`, which only heads one half of a proof."""
    own = [x for x in atoms if x.kind not in ("open", "close", "space", "gap", "colon")]
    return own[0].text if [x.kind for x in own] == ["connective"] else ""


def _is_a_range(atoms: list[Node]) -> bool:
    """Tell whether a formula is only `\\forall u \\in V` or the like."""
    if not (atoms[1:] and atoms[0].is_a("quantifier", "forall")):
        return False
    return [(len(x.sides) > 1, len(x.conditions)) for x in statements_in(atoms)] == [(False, 1)]


def _with_argument(atoms: list[Node]) -> list[Node]:
    """Return `psi(z) = |z|^2` for `psi = |.|^2`."""
    dots = [n for n in range(1, len(atoms) - 1) if atoms[n].is_a("times", "cdot")]
    dots = [n for n in dots if atoms[n - 1].kind == atoms[n + 1].kind == "bar"]
    relations = [n for n, atom in enumerate(atoms) if atom.kind == "relation"]
    if len(dots) != 1 or relations != [1] or atoms[0].kind != "letter" or atoms[1].text not in ("==", ":="):
        return atoms
    if any(x.kind == "letter" and x.text == "z" for atom in atoms for x in atom.walk()) or atoms[
        dots[0] - 2
    ].kind in ("letter", "close"):
        return atoms
    point, left, right = atoms_of([Token(x, atoms[0].place) for x in "z()"])
    return [atoms[0], left, point, right, *atoms[1 : dots[0]], point, *atoms[dots[0] + 1 :]]


def _objective(atoms: list[Node]) -> list[Node]:
    """Return `f(x) := ...` for the problem `min_x f(x) := ...`, which only names its objective."""
    whole = _trimmed([x for x in atoms if x.kind not in ("space", "gap", "label", "tag")])
    if len(whole) < 8 or whole[0].text not in ("min", "minimize") or whole[1].kind != "sub":
        return atoms
    body = whole[3:-1] if (whole[2].kind, whole[-1].kind) == ("open", "close") else whole[2:]
    kinds = [x.kind for x in body]
    if kinds[:5] != ["letter", "open", "letter", "close", "relation"] or "relation" in kinds[5:]:
        return atoms
    is_bound = any(x.kind == "letter" and x.text == body[2].text for x in whole[1].walk())
    # With a plain "=", only the variable on the right tells it from a claim about the least value.
    has_variable = any(body[n : n + 3] == body[1:4] for n in range(5, len(body)))
    is_value = not has_variable or any(x.kind == "big" and x.text != "sum" for x in body)
    if not is_bound or not (body[4].text == ":=" or (body[4].text == "==" and not is_value)):
        return atoms
    ends = [x for x in atoms[-3:] if x.kind in ("stop", "comma") and all(x is not y for y in whole)]
    return [*body[:4], replace(body[4], text=":="), *body[5:], *ends[-1:]]


def _trimmed(atoms: list[Node]) -> list[Node]:
    last = max(
        (n for n, atom in enumerate(atoms) if atom.kind not in ("stop", "comma", "colon", "space")),
        default=-1,
    )
    return atoms[: last + 1]


def _items(nodes: Iterable[tree.Node]) -> list[Item]:
    return [item for event in Outline(nodes).events if isinstance(event, Sentence) for item in event.items]


def as_text(sentence: Sentence, *, has_names: bool = False) -> str:
    """Return a sentence as the words that `grammar` matches. A proper name is "named" unless it is kept."""
    parts, count = [], 0
    for item in sentence.items:
        if isinstance(item, Formula):
            parts.append(f"{'S' if item.is_relation or item.display else 'N'}{count}")
            count += 1
        elif isinstance(item, ProperName) and not has_names:
            parts.append("named")
        else:
            parts.append(item.kind[0].upper() if isinstance(item, Mark) else item)
    return " ".join(parts)


def counters_in(nodes: Iterable[Node]) -> set[str]:
    """Return the letters such as t and k that stand anywhere in some formulas, in an index too."""
    return {x.text for node in nodes for x in node.walk() if x.kind == "letter" and x.text in COUNTERS}


def references(items: Iterable[Item]) -> list[str]:
    return [item.text for item in items if isinstance(item, Mark) and item.kind == "reference"]


def words(items: Iterable[Item]) -> str:
    return " ".join(item for item in items if isinstance(item, str))
