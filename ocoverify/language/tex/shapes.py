"""Questions about the shape of a parse tree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import lark

# The letters that are integers wherever they are subscripts.
COUNTERS = (*(f":{name}" for name in (*"ijklmnstdKMNT", "tau", "ell")), *(f":{name}'" for name in "ijkst"))
ROUNDS = (":i", ":j", ":k", ":s", ":t")  # in a superscript, these may number an iterate


def only(tree: Any, kind: str = "factor") -> Any:
    """The one part of this kind that a tree consists of, or None."""
    while isinstance(tree, lark.Tree) and tree.data != kind and len(tree.children) == 1:
        tree = tree.children[0]
    return tree if isinstance(tree, lark.Tree) and tree.data == kind else None


def is_token(part: Any, kind: str) -> bool:
    return isinstance(part, lark.Token) and part.type == kind


def is_tree(part: Any, kind: str) -> bool:
    return isinstance(part, lark.Tree) and part.data == kind


def is_named(part: Any) -> bool:
    return is_tree(part, "factor") and is_token(part.children[0], "NAME")


def leaves(part: Any) -> list[Any]:
    return list(part.scan_values(lambda _: True)) if isinstance(part, lark.Tree) else [part]


def is_counter(tree: Any) -> bool:
    """Whether it is like 2, t or t + 1."""
    return all(leaf.type in ("NUMBER", "SIGN") or leaf in COUNTERS for leaf in leaves(tree)) and all(
        len(part.children) == 1 and not is_tree(part.children[0], "fraction")
        for kind in ("term", "factor")
        for part in tree.find_data(kind)
    )


def spelling(factor: Any) -> str | None:
    """`font:text` with its primes and labels, for a letter with no index. x^2 is x, and x^* is not."""
    if not is_named(factor) or script_of(factor, "sub") is not None:
        return None
    return "".join(x for x in factor.children if isinstance(x, lark.Token) and x not in ("⊤", "!"))


def lone_name(tree: Any) -> str | None:
    """`font:text`, if the tree is a letter and nothing else."""
    factor = only(tree)
    is_lone = factor is not None and len(factor.children) == 1 and is_token(factor.children[0], "NAME")
    return str(factor.children[0]) if is_lone else None


def is_dots(tree: Any) -> bool:
    factor = only(tree)
    return factor is not None and is_token(factor.children[0], "DOTS")


def bracketed(factor: Any, shapes: str = "(") -> Any:
    """The list inside a factor that is a pair of brackets, or None."""
    atom: Any = factor.children[0] if is_tree(factor, "factor") else None
    return atom.children[1] if is_tree(atom, "brackets") and str(atom.children[0]) in shapes else None


def script_of(factor: Any, kind: str) -> Any:
    """What stands in a factor's first "sub" or "sup", or None."""
    return next((script.children[0] for script in factor.children[1:] if is_tree(script, kind)), None)


def starts_operator(part: Any) -> bool:
    return is_tree(part, "factor") and any(is_token(part.children[0], kind) for kind in ("FUNCTION", "BIG"))


def ranging_factor(under: Any) -> Any:
    """The variable of a range: the middle of `1 <= t <= T`, and else the first letter."""
    sides = under.children[0].children[::2]
    factors = (
        part for side in sides[len(sides) == 3 :] for part in side.iter_subtrees_topdown() if is_named(part)
    )
    return next(factors, None)


def bound_letter(factor: Any) -> str | None:
    """The variable under a sum or an extremum."""
    is_binder = starts_operator(factor) and factor.children[0] != "log"
    under = script_of(factor, "sub") if is_binder else None
    return None if under is None else spelling(ranging_factor(under))


def free_letters(tree: Any) -> set[str]:
    """The letters outside the sums that bind them. x_t and x^* are other names than x."""
    letters: set[str] = set()
    for child in reversed(tree.children):
        if isinstance(child, lark.Tree):
            letters |= free_letters(child)
        letters -= {bound_letter(child)}
    return letters | set(filter(None, [spelling(tree)]))


class Uses:
    """How the letters of some formulas, and of the ranges after them, are used."""

    def __init__(self, formulas: Iterable[Any], ranges: Iterable[Any]) -> None:
        self.values: set[str | None] = set()
        self.indices: set[str | None] = set()
        self.counted: set[str | None] = set()  # under or over a sum, or in a range
        self.bound: set[str | None] = set()
        self.ranges: dict[str | None, set[tuple[Any, Any]]] = {}  # what stands under and over each sum
        for tree in formulas:
            self._visit(tree, self.values)
        for tree in ranges:
            self.bound.add(spelling(ranging_factor(tree)))
            self._visit(tree, self.counted)

    def usual_ranges(self) -> dict[str | None, tuple[Any, Any] | None]:
        """For a bare \\max_t: the limits that every other use of t has, if they are like 1 and T."""
        return {
            x: self._plain(*next(iter(found))) if len(found) == 1 else None
            for x, found in self.ranges.items()
        }

    def _plain(self, under: Any, above: Any) -> tuple[Any, Any] | None:
        marks = [*leaves(under)[1:], *([] if above is None else leaves(above))]
        ends = [mark for mark in marks if mark.type == "NAME"]
        is_plain = [mark for mark in marks if mark not in ends] in (["==", "1"], ["in", "[", "["])
        return (
            (under, above) if is_plain and len(ends) == 1 and ends[0] not in (*self.bound, *ROUNDS) else None
        )

    def _visit(self, tree: Any, role: set[str | None]) -> None:
        role |= set(filter(None, [spelling(tree)]))
        if letter := bound_letter(tree):
            self.bound.add(letter)
            role = self.counted
            if not lone_name(under := script_of(tree, "sub")):
                self.ranges.setdefault(letter, set()).add((under, script_of(tree, "sup")))
        for child in tree.children:
            if isinstance(child, lark.Tree):
                self._visit(child, self.indices if is_named(tree) and child.data == "sub" else role)
