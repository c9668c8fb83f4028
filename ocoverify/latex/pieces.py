"""Cutting a display into rows, and each row into the formulas and words between its separators."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .parser import cells, with_bars_paired
from .syntax import Node

PUNCTUATION = ("comma", "stop", "colon", "gap", "align")
UNSEEN = ("space", "label", "tag", "reference")
_WORDS = {
    "all": r"for ?(all|any|every|each)",
    "for": r"for",
    "exists": r"for some",
    "if": r"if|when(ever)?|provided( that)?|as long as|so long as|assuming( that)?",
    "where": r"where|with",
    "and": r"and",
    "so": (
        r"(and )?(so|hence|thus|therefore|consequently|then)( that)?|(which )?(gives|yields|implies)"
        r"|giving|i\.?e|that is|or equivalently"
    ),
    "or": r"or",
    "iff": r"iff|if and only if",
    "subject to": r"s\.? ?t|subject to|such that",
}


@dataclass
class Piece:
    """Atoms or words between two separators."""

    before: list[str]  # the kinds of the separators
    atoms: list[Node]
    word: Node | None = None

    @property
    def relations(self) -> list[int]:
        return [n for n, atom, depth in depths(self.atoms) if atom.kind == "relation" and not depth]

    @property
    def sides(self) -> list[list[Node]]:
        cuts = [-1, *self.relations, len(self.atoms)]
        return [self.atoms[a + 1 : b] for a, b in itertools.pairwise(cuts)]

    def extend(self, other: Piece, *between: Node) -> None:
        self.atoms = [*self.atoms, *between, *other.atoms]


def depths(atoms: Sequence[Node]) -> Iterator[tuple[int, Node, int]]:
    depth = 0
    for position, atom in enumerate(atoms):
        depth -= atom.kind == "close"
        yield position, atom, depth
        depth += atom.kind == "open"


def _is_name(atoms: Sequence[Node]) -> bool:
    return (
        bool(atoms)
        and atoms[0].kind == "letter"
        and all(x.kind in ("sub", "sup", "prime") for x in atoms[1:])
    )


def word_kind(atom: Node) -> str:
    if atom.kind != "text" and atom.style not in ("text", "word", "bare"):
        return ""
    said = atom.text.lower().strip(" ,.;:()")
    said = said if said == "and" else said.removeprefix("and ") if re.match("and (for|if|wh)", said) else said
    return next((kind for kind, words in _WORDS.items() if re.fullmatch(words, said)), "")


def _opened(atoms: Sequence[Node]) -> Iterator[Node]:
    """Yield the atoms, with a system of relations in `cases` or an array set out as rows."""
    seen = [atom for atom in atoms if atom.kind not in (*UNSEEN, *PUNCTUATION, "row", "open")]
    for atom in atoms:
        if atom.kind in ("cases", "array") and seen == [atom] and _is_system(atom):
            yield from atom.parts
        elif not (atom.kind == "open" and len(seen) == 1 and seen[0].kind == "array"):
            yield atom


def _is_system(array: Node) -> bool:
    rows = cells(array.parts)
    return all(any(x.kind == "relation" for x in [*row[0], *(row[1:] or [[]])[0][:1]]) for row in rows)


def rows_of(atoms: Sequence[Node]) -> list[list[Node]]:
    """Return the rows. One that ends inside a bracket goes on."""
    rows: list[list[Node]] = [[]]
    for _, atom, depth in depths(with_bars_paired(list(_opened(atoms)))):
        if atom.kind == "intertext" and not depth:
            rows += [[atom], []]
        elif atom.kind == "row" and not depth:
            rows.append([])
        else:
            rows[-1].append(atom)
    return rows


def pieces_of(row: Sequence[Node]) -> list[Piece]:
    pieces = [Piece([], [])]
    is_quantified = False
    for position, atom, depth in depths(row):
        current = pieces[-1]
        is_free = not current.atoms and not current.word
        is_remark = atom.style == "text" and is_free and "gap" in current.before and _ends_row(row, position)
        is_word = atom.kind in ("text", "connective", "quantifier") or word_kind(atom) or is_remark
        if atom.kind == "space" and is_quantified and current.relations and len(current.sides[-1]):
            pieces.append(Piece(["gap"], []))
        elif atom.kind in UNSEEN:
            continue
        elif depth or not (is_word or atom.kind in PUNCTUATION):
            current.atoms.append(atom)
        elif is_word:
            is_quantified = atom.kind == "quantifier" and not any(piece.atoms for piece in pieces)
            pieces[-1:] = [
                *[current] * (not is_free),
                Piece(current.before * is_free, [], atom),
                Piece([], []),
            ]
        elif is_free:
            current.before.append(atom.kind)
        else:
            pieces.append(Piece([atom.kind], []))
    return _with_lists_joined([piece for piece in pieces if piece.atoms or piece.word])


def _ends_row(row: Sequence[Node], position: int) -> bool:
    return all(atom.kind in (*UNSEEN, *PUNCTUATION) for atom in row[position + 1 :])


def _with_lists_joined(pieces: list[Piece]) -> list[Piece]:
    """Return the pieces, with those joined that a comma, a colon or an `&` only seems to part."""
    out: list[Piece] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        last = out[-1] if out and out[-1].atoms and piece.atoms else None
        if last and set(piece.before) <= {"align", "gap"} and _runs_on(last, piece, following):
            last.extend(piece)
        elif last and piece.before == ["comma"] and _is_one_list(last, piece, following):
            last.extend(piece, Node("comma", "comma"))
        elif last and piece.before == ["colon"] and any(x.is_a("relation", "to") for x in piece.atoms):
            last.extend(piece, Node("relation", "maps"))
        else:
            out.append(piece)
    return out


def _runs_on(last: Piece, piece: Piece, following: Piece | None) -> bool:
    is_open = last.atoms[-1].kind in ("relation", "sign", "times") or not last.relations
    if is_open or piece.atoms[0].kind in ("relation", "times"):
        return True
    is_left_side = following and following.atoms[:1] and following.atoms[0].kind == "relation"
    return piece.atoms[0].kind == "sign" and not piece.relations and not is_left_side


def _is_one_list(last: Piece, piece: Piece, following: Piece | None) -> bool:
    """Tell whether the comma is that of `x, y > 0`, of `0 <= a, b <= 1` or of `t = 1, ..., T`."""
    if not piece.relations:
        starts_list = (
            _is_name(piece.atoms) and following and following.before == ["comma"] and following.relations
        )
        return not (last.relations and starts_list and last.atoms[-1].kind != "dots")
    if not last.relations:
        return _is_name(piece.sides[0]) or piece.atoms[0].kind == "dots"
    first, second = last.atoms[last.relations[0]].text, piece.atoms[piece.relations[0]].text
    is_between = len(last.relations) == len(piece.relations) == 1 and first[0] == second[0] == "<"
    return is_between and not _is_name(last.sides[0]) and _is_name(last.sides[1]) and _is_name(piece.sides[0])
