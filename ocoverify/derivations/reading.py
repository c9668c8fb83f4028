"""Reading a chain together with its hypotheses."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy

from ..errors import InputError, LimitError
from ..language.latex import Block, Chain, Step, as_macros
from ..language.nodes import Expr, Quantifier, Variable, entry, forall
from ..language.parser import MAX_LENGTH, parse
from ..language.printing import to_text
from ..language.text import Scope, listed
from ..language.trees import bind, conjunction, free_names, opened
from .phrases import Phrasebook, blaming, is_definition, is_latex, unbound

MAX_HYPOTHESES = 200
_MARK = re.compile(r"[(\[]|[)\]]|<=|>=|==|!=|[<>=≤≥≠]")
_SPELLINGS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!="}


@dataclass(frozen=True)
class Understood:
    chains: list[Chain]
    given: dict[str, Expr]
    notes: list[str]


def named(given: Any) -> dict[str, Any]:
    """Hypotheses by name. Those that have none are h1, h2 and so on."""
    if len(hypotheses := listed(given)) > MAX_HYPOTHESES:
        raise LimitError(f"there are more than {MAX_HYPOTHESES} hypotheses")
    names = map(str, given) if isinstance(given, Mapping) else (f"h{n + 1}" for n in range(len(hypotheses)))
    return dict(zip(names, hypotheses, strict=True))


def understand(chain: Any, given: Mapping[str, Any], scope: Scope, macros: Any, functions: Any) -> Understood:
    """`chain` is text, LaTeX, a list of rows of either, or a `Block`."""
    if isinstance(chain, list | tuple) and all(isinstance(row, str) for row in chain):
        chain = ("\\\\\n" if any(map(is_latex, chain)) else "\n").join(chain)
    if not isinstance(chain, str | Block):
        raise InputError(f"a chain is text or LaTeX, not {type(chain).__name__}")
    if isinstance(chain, str) and is_latex(chain):
        chain = Block(chain, 1, as_macros(macros))
    book = Phrasebook(scope, chain.macros if isinstance(chain, Block) else macros, functions)
    notes, implied = [], []
    for name, typed in given.items():
        if is_definition(typed):
            with blaming(f"in the definition {name} (`{typed[:60]}`)"):
                note, assumed = book.define(typed)
            notes.append(note)
            implied += assumed
    typed_by_name = {name: typed for name, typed in given.items() if not is_definition(typed)}
    hints = _hints(book, typed_by_name)
    if isinstance(chain, Block):
        chains = chain.read(scope, functions=functions, given=hints)
    else:
        chains = _read_text(chain, scope)
    hypotheses, more = book.hypotheses(typed_by_name)
    for fact in (*scope.read_all(implied + more), *scope.assumed):
        if to_text(fact) not in map(to_text, hypotheses.values()):
            names = (f"notation{n + 1}" for n in range(len(hypotheses) + 1))
            hypotheses[next(name for name in names if name not in hypotheses)] = fact
    notes += dict.fromkeys(note for each in chains for note in each.notes)
    sides = [step.expression for each in chains for step in each.steps]
    _refuse_lookalikes(hypotheses, sides, scope)
    hypotheses = _for_each_round(hypotheses, sides, notes)
    return Understood(chains, dict(zip(hypotheses, scope.read_all(hypotheses), strict=True)), notes)


def _hints(book: Phrasebook, given: Mapping[str, Any]) -> list[str]:
    """A first reading of the hypotheses, which shows the chain's reader the functions and their gradients."""
    hints = []
    scratch = Phrasebook(book.scope.copy(), book.macros, book.functions)
    for typed in given.values():
        with suppress(InputError):  # it is reported at the second reading
            hints.append(to_text(scratch.hypothesis(typed)[0]))
    book.scope.declare(vectors=[name for name in scratch.scope.declared if name.startswith("grad_")])
    return hints


def _refuse_lookalikes(given: Mapping[str, Expr], sides: list[Expr], scope: Scope) -> None:
    """In text, x_t is one name. A hypothesis about it would say nothing of the chain's x[t]."""
    used = set().union(*map(free_names, sides))
    for label, hypothesis in given.items():
        for name in sorted(free_names(hypothesis) - used):
            stem, _, index = name.rpartition("_")
            if (
                len(index) == 1
                and stem in used
                and isinstance(sort := scope.sorts[stem], tuple)
                and sort[0] == "integer"
            ):
                raise InputError(
                    f"in the hypothesis {label}: {name} may be a name of its own or the entry "
                    f"{stem}[{index}]; write that entry so, or as LaTeX between dollar signs"
                )


def _for_each_round(given: Mapping[str, Expr], sides: list[Expr], notes: list[str]) -> dict[str, Expr]:
    """A hypothesis about x[t], where the chain only sums over t, is about each t that it sums over."""
    free = set().union(*map(free_names, sides))
    ranges: dict[str, dict[tuple[Expr, ...], None]] = {}
    for part in (part for side in sides for part in sympy.preorder_traversal(side)):
        if isinstance(part, sympy.Sum | sympy.Product | Quantifier):
            index, limits, _ = opened(part)
            if len(limits) == 2 and index.name not in free and free >= set().union(*map(free_names, limits)):
                ranges.setdefault(index.name, {})[limits] = None
    widened = dict(given)
    for index, spans in ranges.items():
        names = [name for name, hypothesis in widened.items() if _is_indexed_by(hypothesis, index)]
        for name in names:
            body = unbound(widened[name], index)
            widened[name] = conjunction(*(bind(forall, Variable(index), span, body) for span in spans))
        if names:
            notes.append(f"read as holding for each {index} that the chain sums over: {', '.join(names)}")
    return widened


def _is_indexed_by(hypothesis: Expr, index: str) -> bool:
    entries = (part for part in sympy.preorder_traversal(hypothesis) if isinstance(part, entry))
    return index in free_names(hypothesis) and any(index in free_names(part.args[1]) for part in entries)


@dataclass
class _Side:
    relation: str | None
    line: int
    text: str = ""
    remark: str = ""


def _sides(text: str) -> list[_Side]:
    """Cut at the relations outside brackets. A row that does not continue the last starts a new chain."""
    sides: list[_Side] = []
    depth = 0
    for line, row in enumerate(text.split("\n"), 1):
        row, _, remark = (part.strip() for part in row.partition("#"))
        if not row:
            continue
        is_open = sides and (depth or sides[-1].text.strip()[-1:] in "+-*/^" or row[0] in "+-*/<>=!≤≥≠")
        if not is_open:
            sides.append(_Side(None, line))
        position = 0
        for mark in _MARK.finditer(row):
            depth += (mark[0] in "([") - (mark[0] in ")]")
            if not depth and mark[0] not in "()[]":
                sides[-1].text += " " + row[position : mark.start()]
                sides.append(_Side(_SPELLINGS.get(mark[0], mark[0]), line))
                position = mark.end()
        sides[-1].text += " " + row[position:]
        sides[-1].remark = remark or sides[-1].remark
    return sides


def _read_text(text: str, scope: Scope) -> list[Chain]:
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the chain is longer than {MAX_LENGTH:,} characters")
    if not (sides := _sides(text)):
        raise InputError("the chain is empty")
    trees = []
    for side in sides:
        with blaming(f"line {side.line}"):
            trees.append(parse(side.text.strip(), scope.abbreviations))
    chains: list[list[Step]] = []
    for side, expression in zip(sides, scope.read_all(trees), strict=True):
        chains += [[]] * (side.relation is None)
        chains[-1].append(Step(side.relation, expression, side.line, side.remark))
    if lone := [steps[0] for steps in chains if len(steps) == 1]:
        raise InputError(
            f"line {lone[0].line}: `{to_text(lone[0].expression)[:60]}` is not related to anything"
        )
    return [Chain(tuple(steps)) for steps in chains]
