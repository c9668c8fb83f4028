"""A document as a series of blocks of mathematics, among its comments and included files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ..latex import Block, as_macros
from . import grammar, layout
from .scanning import Landmark, scan
from .tokens import RELATIONS, Macro, expand, tokenize


def find_blocks(text: str, preamble: Any = None) -> list[Block]:
    """A document's displays that state a relation. One that starts with a relation joins the last.

    One that is never closed is a block that fails when it is read. `preamble` defines more macros.
    """
    found = parts_of(text, dict(as_macros(preamble)))
    return [part for part in found if isinstance(part, Block) and may_state_something(part)]


def parts_of(text: str, macros: dict[str, Macro], marker: Any = None) -> Iterator[Block | Landmark]:
    """Every display and included file, and the comments that match `marker`.

    Such a comment comes before a display that it shares a line with, and keeps two displays from joining.
    """
    block, last_line = None, 0
    known: dict[str, Macro] = {}
    for found in scan(text, macros):
        if found.kind == "display":
            known = known if known == macros else dict(macros)
            new = Block(found.text, found.line, known, found.fault)
            if block and _continues(new):
                joined = block.text + "\n" * (new.line - last_line) + new.text
                new = replace(block, text=joined, macros=known, fault=block.fault or new.fault)
            elif block:
                yield block
            block, last_line = new, found.line + found.text.count("\n")
        elif found.kind == "file" or (marker and marker.match(found.text)):
            if block and (found.kind == "file" or found.line > last_line):
                yield block
                block = None
            yield found
    if block:
        yield block


def _continues(block: Block) -> bool:
    try:
        tokens = layout.undecorated(expand(tokenize(block.text), block.macros))
    except InputError:
        return False
    marks = (token.text for token in tokens if token.text not in (" ", "&", "\\\\", r"\quad", r"\qquad"))
    return next(marks, "") in (*RELATIONS, r"\stackrel", r"\overset", "+")


def may_state_something(block: Block) -> bool:
    """False only if it can be read and has no relation. An unknown command may be one, as \\lesssim is."""
    try:
        chains = block.cut()
        if any(len(chain) > 1 for chain in chains):
            return True
        trees = [grammar.parse(chain[0].tokens) for chain in chains]
    except InputError:
        return True
    scripts = {id(x) for tree in trees for sub in tree.find_data("sub") for x in sub.find_data("relation")}
    relations = (x for tree in trees for x in tree.find_data("relation") if id(x) not in scripts)
    return any(len(relation.children) > 1 for relation in relations)
