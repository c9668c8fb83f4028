"""A sequence in prose, such as `a_1, ..., a_T` or `(a_t)_{t >= 1}`, read as its entry `a_t` in a range."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..errors import InputError
from ..latex.commands import ORDERS
from ..latex.layout import COUNTERS, Condition, statements_in
from ..latex.syntax import Node
from ..latex.uses import letters_in
from .outline import Formula

_AT_MOST = Node("relation", "<=")
Entry = tuple[list[Node], Sequence[Node]]  # its atoms, and those of its range


def _listed(atoms: Sequence[Node], taken: set[str]) -> Entry | None:
    kinds = [atom.kind for atom in atoms if atom.kind != "comma"]
    if kinds not in (["letter", "sub"] * n + ["dots", "letter", "sub"] for n in (1, 2)):
        return None
    letters = {atom for atom in atoms if atom.kind == "letter"}
    first, *second, last = (atom for atom in atoms if atom.kind == "sub")
    starts = ["".join(x.text for x in each.parts) for each in (first, *second)]
    if len(letters) > 1 or starts not in (["0"], ["1"], ["0", "1"], ["1", "2"]):
        return None
    usual = (x.lower() for x in letters_in(last))
    index = Node("letter", next(x for x in (*usual, "i", "j", "s", "r") if x in COUNTERS and x not in taken))
    return [atoms[0], last.having(index)], (*first.parts, _AT_MOST, index, _AT_MOST, *last.parts)


def _ordered(atoms: Sequence[Node], taken: set[str]) -> Entry | None:
    """Return `a_t >= a_{t+1} > 0` for `a_1 >= a_2 >= ... >= a_T > 0`."""
    kinds = [atom.kind for atom in atoms]
    if "dots" not in kinds or kinds[(end := kinds.index("dots") + 4) :] not in ([], ["relation", "number"]):
        return None
    orders = {atom for atom in atoms[:end] if atom.kind == "relation"}
    found = _listed([atom for atom in atoms[:end] if atom not in orders], taken)
    if found is None or len(orders) != 1 or (order := orders.pop()).text not in ORDERS:
        return None
    if atoms[end:] and atoms[end].text[0] != order.text[0]:
        return None
    (letter, index), one = found[0], Node("number", "1")
    following = index.having(*index.parts, Node("sign", "+"), one)
    return [letter, index, order, letter, following, *atoms[end:]], (*found[1], Node("sign", "-"), one)


def _bracketed(atoms: Sequence[Node]) -> Entry | None:
    kinds = [atom.kind for atom in atoms]
    if kinds[:4] != ["open", "letter", "sub", "close"] or atoms[0].text not in "({":
        return None
    index, low = atoms[2].parts, atoms[4].parts if kinds[4:5] == ["sub"] else ()
    if len(index) != 1 or index[0].text not in COUNTERS or low[:1] not in ((), index):
        return None
    if kinds[4:] == ["sub", "sup"] and low[2:] and low[1].is_a("relation", "=="):
        return list(atoms[1:3]), (*low[2:], _AT_MOST, *index, _AT_MOST, *atoms[5].parts)
    return (list(atoms[1:3]), low if low[1:] else ()) if kinds[4:] in ([], ["sub"]) else None


def by_its_entry(formula: Formula) -> Formula:
    """Return a formula with the sequence that it starts with as one entry, or else as it is."""
    atoms = [atom for atom in formula.atoms if atom.kind != "space"]
    end = next((n for n, atom in enumerate(atoms) if atom.kind in ("relation", "colon")), len(atoms))
    if formula.display or any(atom.is_a("relation", "==", ":=") for atom in atoms[end : end + 1]):
        return formula
    taken = set().union(*map(letters_in, atoms))
    end = len(atoms) if (ordered := _ordered(atoms, taken)) else end
    start = 0  # of the sequence, which may follow plain names, as in C, a_1, ..., a_T > 0
    while start < end < len(atoms) and [x.kind for x in atoms[start : start + 2]] == ["letter", "comma"]:
        start += 2
    if found := ordered or _listed(atoms[start:end], taken) or _bracketed(atoms[start:end]):
        own = [*atoms[:start], *found[0], *atoms[end:]]
        with suppress(InputError, ValueError):
            (statement,) = statements_in(own)
            statement.conditions += [Condition("all", tuple(found[1]))] * bool(found[1])
            return replace(formula, statements=[statement], atoms=own)
    return formula
