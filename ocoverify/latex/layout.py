"""Cutting a display into statements: chains of relations, with their conditions and remarks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from .commands import ORDERS
from .parser import parse
from .pieces import UNSEEN, Piece, depths, pieces_of, rows_of, word_kind
from .syntax import Node, OutOfScope, Unreadable, joined, over, quoted

COUNTERS = ("i", "j", "k", "l", "m", "n", "r", "s", "t", "tau", "ell")
_REASON = re.compile(
    r"\b(by|since|because|using|from|due to|as in|see|cf|follows|def|lemma|theorem|eq)", re.I
)
_QUALIFIER = re.compile(
    r"\b(w\.?h\.?p|a\.[se]|w\.p|probab\w*|almost|if|for|when\w*|unless|only|except|even|odd|large|small|some"
    r"|on|as|or|otherwise|expectation|approx\w*|assum\w*|false|wrong|not)\b",
    re.I,
)


@dataclass
class Side:
    relation: str  # to the side before; "" for the first
    atoms: list[Node]
    note: str = ""  # what stood over the relation or at the end of the row

    @cached_property
    def tree(self) -> Node:
        return parse(self.atoms)


@dataclass(frozen=True)
class Condition:
    kind: str  # "all", "for", "if", "where", "exists" or "subject to"; "beside" if no word announces it
    atoms: tuple[Node, ...]

    @cached_property
    def tree(self) -> Node:
        return parse(self.atoms)


@dataclass
class Statement:
    sides: list[Side]
    connective: str = ""  # to the statement before: "and", "so", "implies", "iff" or "follows"
    starts_row: bool = True
    conditions: list[Condition] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # what stood beside it, is not read, and may qualify it
    has_remark: bool = False  # words stand beside it that give no reason, and may qualify a hypothesis
    prose: list[Node] = field(default_factory=list)  # each \intertext just before it

    @property
    def whole(self) -> Node:
        return joined("group", [atom for side in self.sides for atom in side.atoms])


def _without_leading_reason(row: list[Node]) -> list[Node]:
    """Return a row such as `(by convexity) \\le ...` with its words as a note on the relation."""
    end = next((n for n, atom, depth in depths(row) if atom.kind == "relation" and not depth), 0)
    seen = [x for x in row[:end] if x.kind not in (*UNSEEN, "align", "gap")]
    said = _unstyled(str(joined("group", seen)))
    has_words = any(x.kind == "text" or x.style in ("text", "word") for x in seen)
    if not (has_words and re.fullmatch(r"\([^()]*\)|\[[^][]*\]", said)) or _QUALIFIER.search(said):
        return row
    if len(said) < 8 and not _REASON.search(said):  # as (A) or (ii), which may name a term
        return row
    return [replace(row[end], style=said), *row[end + 1 :]]


def _unstyled(latex: str) -> str:
    return " ".join(re.sub(r"\\(text[a-z]*|mbox|mathrm|color\{\w*\})|[{}$]", " ", latex).split())


def _subject(piece: Piece) -> Node | None:
    """Return the letter that a piece such as `t >= 2` or `x in V` is a range of."""
    relations = {piece.atoms[n].text for n in piece.relations}
    is_counted = relations == {"=="} and any(atom.kind == "dots" for atom in piece.atoms)
    if not relations or not (is_counted or relations <= {*ORDERS, "in", "!="}):
        return None
    sides = piece.sides
    names = [atom for atom in sides[len(sides) == 3] if atom.kind != "comma"]
    return names[0] if names and all(atom.kind in ("letter", "prime") for atom in names) else None


class _Layout:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.connective = ""
        self.leading: list[Condition] = []  # quantifiers in front of the next statement
        self.prose: list[Node] = []
        self.announced = ""  # the kind of condition that the last word announced
        self.is_first = True  # no formula of this row is read yet

    def row(self, atoms: list[Node]) -> None:
        if atoms and atoms[0].kind == "intertext":
            self.prose += atoms
            return
        self.is_first, self.announced = True, self.announced * (self.announced == "subject to")
        pieces = pieces_of(_without_leading_reason(atoms) if self.statements else atoms)
        first = pieces[0].word if len(pieces) > 1 and pieces[1].relations and pieces[1].sides[0] else None
        if first and first.kind == "text" and not word_kind(first) and not _QUALIFIER.search(first.text):
            del pieces[0]  # a caption in front of the formula
        for position, piece in enumerate(pieces):
            if not (
                self.word(piece.word, is_apart=bool({"comma", "gap"} <= {*piece.before}))
                if piece.word
                else self.formula(piece, atoms)
            ):
                self.remark(pieces[position:])
                break
        for atom in atoms:
            if atom.kind == "tag" and self.statements:
                self.statements[-1].sides[-1].note = _plain(atom.text)
                is_condition = re.match(r"\$?[^ $]+ ?(\\(in|[lg]eq?)\b|[<>])|(if|for|when)\b", atom.text)
                self.statements[-1].asides += [atom.text] * bool(is_condition)

    def word(self, word: Node, *, is_apart: bool) -> bool:
        """Take in a word, or return False if it starts a remark."""
        kind = (
            {"forall": "all"}.get(word.text, word.text) if word.kind in ("connective", "quantifier") else ""
        )
        kind = kind or word_kind(word)
        if kind == "or":
            raise OutOfScope(word.place, "an `or` between formulas cannot be read")
        if kind in ("and", "so", "implies", "iff", "follows"):
            if kind == "and" and self.announced and self.statements and is_apart:
                raise Unreadable(
                    word.place, "this `and` is ambiguous: another condition, or another statement"
                )
            if kind != "and" or not self.announced:
                self.connective, self.announced = kind, ""
        elif kind:
            self.announced = kind
        return bool(kind) or not word.text.strip(" .,;:()")

    def remark(self, pieces: list[Piece]) -> None:
        atoms = [atom for piece in pieces for atom in (piece.word, *piece.atoms)[bool(piece.atoms) :] if atom]
        text = _plain(str(joined("group", atoms)))
        words = " ".join(atom.text for atom in atoms if atom.kind == "text" or atom.style == "text")
        starts = [piece.atoms[0].kind for piece in pieces if piece.atoms and "gap" in piece.before]
        if (
            not self.statements
            or "relation" in starts
            or (self.is_first and any(x.relations for x in pieces))
        ):
            raise Unreadable(atoms[0].place, f"the words {quoted(words or text)} stand inside a formula")
        statement = self.statements[-1]
        statement.sides[-1].note = text
        is_bracketed = atoms[0].text.startswith("(")
        is_claim = any(piece.relations for piece in pieces) and not is_bracketed
        reason = _REASON.search(words)
        statement.has_remark |= not reason
        is_qualified = _QUALIFIER.search(words[: reason.start()] if reason else words)
        if is_qualified or (self.announced and not is_bracketed) or (not reason and (is_claim or not words)):
            statement.asides.append(text)

    def formula(self, piece: Piece, row: list[Node]) -> bool:
        """Take in a formula, or return False if it starts a remark."""
        last = self.statements[-1] if self.statements else None
        if (
            self.is_first
            and re.fullmatch(r"[(\[][^a-zA-Z]{1,4}[)\]]", str(joined("group", piece.atoms)))
            and any(x.kind == "connective" for x in row)
        ):
            return True  # a mark that the text refers to
        if self.announced:
            is_leading = not last or bool(self.connective)
            is_body = is_leading and self.leading and not _subject(piece) and piece.relations
            if not is_body:
                condition = Condition(self.announced, tuple(piece.atoms))
                (self.leading if is_leading or last is None else last.conditions).append(condition)
                return True
            self.announced = ""
        if last and not self.is_first and not self.connective:
            return self.beside(piece, last)
        if last and self.continues(piece, last, row):
            self.add(last, piece)
        else:
            self.start(piece)
        self.is_first = False
        return True

    def continues(self, piece: Piece, last: Statement, row: list[Node]) -> bool:
        first, end = piece.atoms[0], last.sides[-1].atoms[-1:]
        if first.kind == "relation" or not end or end[0].kind in ("sign", "times"):
            return True
        if self.connective or self.prose:
            return False
        if len(last.sides) == 1 or not piece.relations:
            return len(last.sides) == 1 or first.kind in ("sign", "times")
        if first.is_a("sign", "-") and not any(atom.kind == "align" for atom in row):
            raise Unreadable(
                first.place, "this row may go on with the one before or start anew; align it with &"
            )
        return first.kind == "times" or (
            first.kind == "sign" and (first.text == "+" or "align" in piece.before)
        )

    def beside(self, piece: Piece, last: Statement) -> bool:
        """Take in what follows a formula in its row, with no word between."""
        inside = Piece([], piece.atoms[1:-1])
        if piece.atoms[0].is_a("open", "(") and not piece.relations and piece.atoms[-1].kind == "close":
            if any(atom.kind == "text" or atom.style == "text" for atom in inside.atoms):
                return False
            if inside.relations or (inside.atoms[:1] and inside.atoms[0].kind == "quantifier"):
                atoms = [atom for atom in inside.atoms if atom.kind != "quantifier"]
                last.conditions.append(Condition("beside", tuple(atoms)))
                return True
            if len(inside.atoms) <= 1 or not any(x.kind in ("letter", "number") for x in inside.atoms):
                return True  # a tag that was typed by hand
        if not piece.relations:
            if "align" in piece.before or any(atom.kind == "text" for atom in piece.atoms):
                return False
            raise Unreadable(
                piece.atoms[0].place,
                f"{quoted(joined('group', piece.atoms))} is ambiguous: a factor, or a remark; close the gap",
            )
        subject = _subject(piece)
        chain = Piece(
            [], [x for side in last.sides for x in (Node("relation", side.relation), *side.atoms)][1:]
        )
        is_apart = subject and ("gap" in piece.before or "align" in piece.before or subject.text in COUNTERS)
        if subject and is_apart and not _subject(chain) and subject in last.whole.walk():
            last.conditions.append(Condition("beside", tuple(piece.atoms)))
        else:
            self.connective = "and"
            self.start(piece)
        return True

    def start(self, piece: Piece) -> None:
        statement = Statement([Side("", [])], self.connective, self.is_first, self.leading)
        self.statements.append(statement)
        self.leading = []
        self.add(statement, piece)

    def add(self, statement: Statement, piece: Piece) -> None:
        if self.prose and statement.sides[-1].atoms:
            statement = Statement([Side("", statement.sides[-1].atoms)], "so")
            self.statements.append(statement)
        statement.prose += self.prose
        self.connective, self.prose = "", []
        first, *others = piece.sides
        statement.sides[-1].atoms = [*statement.sides[-1].atoms, *first]
        for position, atoms in zip(piece.relations, others, strict=True):
            relation, last = piece.atoms[position], statement.sides[-1]
            if not last.atoms and last.relation == relation.text:  # it was repeated after a break of the row
                statement.sides.pop()
            statement.sides.append(Side(relation.text, atoms, _plain(relation.style)))


def _plain(latex: str) -> str:
    text = _unstyled(latex)
    return text[1:-1].strip() if re.fullmatch(r"\(.*\)", text) else text


def _without_dots(sides: list[Side]) -> list[Side]:
    """Return the sides of a chain, with one link for `a \\le \\dots \\le b`."""
    out: list[Side] = []
    for side in sides:
        relations = {out[-1].relation, side.relation} if out[1:] else set()
        if relations and [x.kind for x in out[-1].atoms] == ["dots"] and len(relations - {"=="}) < 2:
            out[-1] = Side(min(relations, key=lambda x: x == "=="), side.atoms, side.note)
        else:
            out.append(side)
    return out


def statements_in(atoms: Sequence[Node]) -> list[Statement]:
    """Return what a formula or a display states, in order. A lone expression is a statement of one side."""
    layout = _Layout()
    for row in rows_of(atoms):
        seen = [x for x in row if x.kind not in (*UNSEEN, "align", "gap")]
        is_hence = layout.statements and len(seen) == 1 and str(seen[0]) == r"\downarrow"
        layout.row([Node("connective", "implies", span=seen[0].span)] if is_hence else row)
    statements = layout.statements
    if layout.leading:
        last = layout.leading.pop()
        if layout.leading and Piece([], list(last.atoms)).relations:
            layout.start(Piece([], list(last.atoms)))
        else:
            statements.append(Statement([], conditions=[*layout.leading, last]))
    for statement in statements:
        statement.sides = _without_dots(statement.sides)
    for earlier, later in zip(statements[-2::-1], statements[:0:-1], strict=True):
        ranged = {x.text for each in later.conditions for x in each.atoms[:1] if x.text in COUNTERS}
        is_shared = not later.connective and any(x.text in ranged for x in earlier.whole.walk())
        if (
            later.connective == "and" or is_shared
        ) and not earlier.conditions:  # in `A and B for all t` they are A's too
            earlier.conditions, earlier.asides = list(later.conditions), [*earlier.asides, *later.asides]
    return statements


def require_sides(statement: Statement) -> None:
    """Raise `Unreadable` if a relation has nothing on one side."""
    if not all(side.atoms for side in statement.sides):
        whole = Node("group", span=over(statement.whole.parts))
        raise Unreadable(whole.place, f"a side of a relation is missing beside {quoted(whole)}")
