"""Questions about the shape of a parse tree."""

from __future__ import annotations

from typing import Any

import lark


def only(tree: Any, kind: str = "factor") -> Any:
    """The one part of this kind that a tree consists of, or None."""
    while isinstance(tree, lark.Tree) and tree.data != kind and len(tree.children) == 1:
        tree = tree.children[0]
    return tree if isinstance(tree, lark.Tree) and tree.data == kind else None


def is_token(part: Any, kind: str) -> bool:
    return isinstance(part, lark.Token) and part.type == kind


def is_tree(part: Any, kind: str) -> bool:
    return isinstance(part, lark.Tree) and part.data == kind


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


def bound_letter(factor: Any) -> str | None:
    """The variable under a sum or a supremum: the middle of `1 <= t <= T`, and else the first."""
    if (under := script_of(factor, "sub")) is None:
        return None
    sides = under.children[0].children[::2]
    return lone_name(sides[1 if len(sides) == 3 else 0])


def free_letters(tree: Any) -> set[str]:
    """The letters outside the sums that bind them. x_t and x^* are other names than x, so do not count."""
    letters: set[str] = set()
    for child in reversed(tree.children):
        if isinstance(child, lark.Tree):
            letters |= free_letters(child)
        if starts_operator(child):
            letters -= {bound_letter(child)}
    is_letter = tree.data == "factor" and is_token(tree.children[0], "NAME")
    if is_letter and all(is_tree(mark, "sup") or mark in ("⊤", "!") for mark in tree.children[1:]):
        letters.add(str(tree.children[0]))
    return letters
