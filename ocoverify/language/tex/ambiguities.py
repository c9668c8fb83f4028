"""Notation that parses as products and powers, but may well mean something else. It is refused."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from ..sorts import INT
from .letters import Letter, Letters, takes_any_brackets
from .shapes import (
    COUNTERS,
    ROUNDS,
    bracketed,
    is_counter,
    is_named,
    is_token,
    is_tree,
    leaves,
    lone_name,
    only,
    script_of,
)

_UNREADABLE = {
    **dict.fromkeys(
        ("script:O", ":O", ":o", "script:O_tilde", ":O_tilde", ":Omega", ":Theta"),
        "a bound in O(.) or its kin has no constant to check; write one",
    ),
    **dict.fromkeys(
        ("board:E", "board:P", "bold:E", "upright:E", "word:Pr", "word:Var"),
        "an expectation or a probability cannot be read from LaTeX",
    ),
    **dict.fromkeys(
        ("word:argmin", "word:argmax", "word:arg"),
        "an argmin cannot be read; name the point and declare minimizes(x, f, V)",
    ),
}


def refuse_ambiguities(tree: Any, letters: Letters) -> None:
    for term in tree.find_data("term"):
        for position, factor in enumerate(term.children):
            if is_tree(factor, "factor"):
                following = next(iter(term.children[position + 1 : position + 2]), None)
                for problem in _problems(factor, following, letters):
                    raise InputError(problem)


def _problems(factor: Any, following: Any, letters: Letters) -> Iterator[str]:
    atom, *scripts = factor.children
    if scripts.count("!") > 1:
        yield "a double factorial cannot be read"
    if is_tree(atom, "fraction") and _is_derivative(*map(leaves, atom.children)):
        yield "a derivative d/dx cannot be read; write it out, or name it"
    is_raised_to_t = lone_name(script_of(factor, "sup")) == ":T"
    operands = [atom, following.children[0]] if is_raised_to_t and is_tree(following, "factor") else []
    if operands and all(_may_be_vector(operand, letters) for operand in operands):
        yield "^T may be a power or a transpose; declare the vectors, or write \\cdot after a power"
    if is_named(factor):
        letter, indices, operations = letters.split(factor)
        yield from _of_letter(letter, following, letters)
        yield from _of_scripts(letter, indices, operations, following, letters)


def _is_derivative(top: list[Any], bottom: list[Any]) -> bool:
    is_short = all(len(marks) <= 3 and marks[0] in (":d", "upright:d") for marks in (top, bottom))
    return is_short and len(bottom) > 1 and bottom[1].type == "NAME"


def _may_be_vector(atom: Any, letters: Letters) -> bool:
    """Whether it has only small Latin letters, none of which is known as a number or a vector."""
    names = [leaf for leaf in leaves(atom) if leaf.type in ("NAME", "NUMBER") and leaf not in COUNTERS]
    return bool(names) and all(
        len(name) == 2 and name[1].islower() and not letters.is_known(name[1]) for name in names
    )


def _of_letter(letter: Letter, following: Any, letters: Letters) -> Iterator[str]:
    stem, is_known = letter.stem, letters.is_known(letter.stem)
    is_bare = not letter.font and (letter.indices or not bracketed(following))
    if (reason := _UNREADABLE.get(f"{letter.font}:{stem}")) and not is_bare and not is_known:
        yield reason
    if letter.font == "bold" and stem.partition("_")[0] == "grad" and letter.differentiated is None:
        is_applied = is_named(following) and letters.is_function(letters.split(following)[0])
        if is_applied or (stem == "grad" and not letter.indices):
            yield "\\nabla must stand directly before the name of a function, as in \\nabla f(x)"
    if (inside := bracketed(following, "[")) and not takes_any_brackets(letter):
        if stem in ("E", "P") and not is_known:
            yield _UNREADABLE["board:E"]
        is_lone = only(inside) is not None and is_token(only(inside).children[0], "NAME")
        is_grouping = len(following.children) > 1 or not (is_lone or is_counter(inside))
        if letters.is_function(letter) or not is_grouping:
            yield (
                f"{stem}[...] may be an entry, a value or a product; "
                f"in LaTeX write {stem}_{{...}}, {stem}(...) or {stem} \\cdot [...]"
            )
    head, _, number = stem.rpartition("_")
    if number.isdigit() and is_known and letter._replace(stem=head, indices=1) in letters.names:
        yield f"{stem} may be a name of its own or the entry {head}[{number}]; in text, write that entry so"


def _of_scripts(
    letter: Letter, indices: list[Any], operations: list[Any], following: Any, letters: Letters
) -> Iterator[str]:
    for index in indices:
        for term in index.find_data("term"):
            pairs = zip(term.children, term.children[1:], strict=False)
            if any(is_named(first) and is_named(second) for first, second in pairs):
                yield (
                    f"the subscript of {letter.stem} may be several indices, a product or a word; "
                    "write a comma, \\cdot or \\text{...}"
                )
        name = lone_name(index) or ""
        if name in letters.uses.values and name not in (*COUNTERS, *letters.uses.counted):
            text = name.split(":")[1]
            if INT not in (letters.scope.declared.get(text), letters.scope.sorts.get(text)):
                yield (
                    f"{text} is both a subscript and a number; list it in `integers`, "
                    f"or write \\text{{{text}}} where it is only a label"
                )
    has_round = any(leaf.type == "NAME" for index in indices for leaf in leaves(index))
    if has_round or (bracketed(following) and letters.is_function(letter)):
        for power in (script for script in operations if is_tree(script, "sup")):
            names = {str(leaf) for leaf in leaves(power) if leaf.type == "NAME"}
            if names and names <= set(ROUNDS) and is_counter(power):
                yield (
                    f"the superscript of {letter.stem} may be a power or an index; "
                    "write (a_t)^i for a power, and a_t^{(i)} or a_{t,i} for an index"
                )
