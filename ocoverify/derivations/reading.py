"""Reading a chain together with its hypotheses."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import sympy

from ..errors import InputError, LimitError
from ..language.latex import Block, Chain, Step, as_macros, read_latex
from ..language.nodes import Expr, Quantifier, Variable, all_of, entry, forall, implies, member
from ..language.printing import to_text
from ..language.sorts import INT, VEC
from ..language.tex.notation import extrema_of, notes_on, unless_empty
from ..language.tex.suspects import refuse_suspects
from ..language.text import Scope, labelled
from ..language.trees import bind, conjunction, flattened, free_names, opened
from .phrases import Phrasebook, blaming, is_definition, is_latex, unbound
from .sentences import declares_a_matrix, with_words_marked
from .text_chains import read_text

_Reader = Callable[[Phrasebook, Mapping[str, Any]], list[Chain]]
MAX_HYPOTHESES = 200


@dataclass(frozen=True)
class Understood:
    chains: list[Chain]
    given: dict[str, Expr]
    notes: Sequence[str] = ()
    notation: Collection[str] = ()  # the hypotheses that the reader added
    letters: frozenset[str] = frozenset()  # the names that come from LaTeX
    extrema: Mapping[str, str] = field(default_factory=dict)  # the kind of each over infinitely many, by name


def named(given: Any) -> dict[str, Any]:
    """As `labelled`, within the limit for a derivation."""
    if len(hypotheses := labelled(given)) > MAX_HYPOTHESES:
        raise LimitError(f"there are more than {MAX_HYPOTHESES} hypotheses")
    return hypotheses


def understand(chain: Any, given: Mapping[str, Any], scope: Scope, macros: Any, functions: Any) -> Understood:
    """`chain` is text, LaTeX, a list of rows of either, or a `Block`."""
    if isinstance(chain, list | tuple) and all(isinstance(row, str) for row in chain):
        chain = ("\\\\\n" if any(map(is_latex, chain)) else "\n").join(chain)
    if not isinstance(chain, str | Block):
        raise InputError(f"a chain is text or LaTeX, not {type(chain).__name__}")
    if isinstance(chain, str) and is_latex(chain):
        chain = Block(chain, 1, as_macros(macros))
    if isinstance(chain, Block):
        book = Phrasebook(scope, chain.macros, functions)
        given = {name: _with_entries(typed) for name, typed in given.items()}
        understood = _read(lambda book, typed: _read_block(chain, book, typed), given, book)
    else:
        understood = _read(
            lambda book, _: read_text(chain, book.scope), given, Phrasebook(scope, macros, functions)
        )
    return _for_each_round(understood, scope)


def _with_entries(typed: Any) -> Any:
    """Beside LaTeX, where a_t is always an entry, the a_t of a hypothesis in text is one too."""
    if not isinstance(typed, str) or is_latex(typed):
        return typed
    return re.sub(r"(?<=[A-Za-z])_([ijkst])\b(?![\['])", r"[\1]", typed)


def understand_claim(claim: Any, given: Mapping[str, Any], scope: Scope) -> Understood:
    def read(book: Phrasebook, typed: Mapping[str, Any]) -> list[Chain]:
        if is_latex(claim):
            return alone(read_latex(with_words_marked(claim), book.scope, given=_hints(book, typed)))
        return alone(book.scope.read(claim))

    return _read(read, given, Phrasebook(scope))


def alone(claim: Expr) -> list[Chain]:
    """A whole claim, as the only entry of a chain."""
    return [Chain((Step(None, claim, 1, ""),))]


def _read_block(block: Block, book: Phrasebook, typed: Mapping[str, Any]) -> list[Chain]:
    return block.read(book.scope, functions=book.functions, given=_hints(book, typed))


def _read(read: _Reader, given: Mapping[str, Any], book: Phrasebook) -> Understood:
    """What an unmarked norm means depends on whether there is a dual norm, wherever that is mentioned."""
    start = book.scope.copy()
    understood = _read_once(read, given, book)
    if "Nd" not in book.scope.sorts:
        return understood
    start.declare(sorts={"Nd": book.scope.sorts["Nd"]})
    vars(book.scope).update(vars(start))
    return _read_once(read, given, book)


def _read_once(read: _Reader, given: Mapping[str, Any], book: Phrasebook) -> Understood:
    scope, notes, implied = book.scope, [], []
    for typed in filter(declares_a_matrix, given.values()):  # it decides what A x is in all the rest
        with suppress(InputError):
            book.hypothesis(typed)
    for name, typed in given.items():
        if is_definition(typed):
            with blaming(f"in the definition {name} (`{typed[:60]}`)"):
                note, assumed = book.define(typed)
            notes.append(note)
            implied += assumed
    typed_by_name = {name: typed for name, typed in given.items() if not is_definition(typed)}
    chains = read(book, typed_by_name)
    hypotheses, more = book.hypotheses(typed_by_name)
    stated = set(map(to_text, hypotheses.values()))
    added = {to_text(fact): fact for fact in (*scope.read_all(implied + more), *scope.assumed)}
    labels = (label for n in count(1) if (label := f"notation{n}") not in given)
    notation = {next(labels): fact for text, fact in added.items() if text not in stated}
    hypotheses |= notation
    _refuse_lookalikes(hypotheses, [*_sides(chains), *notation.values()], scope)
    refuse_suspects(scope, [*_sides(chains), *hypotheses.values()])
    return Understood(
        chains,
        hypotheses,
        [*notes, *notes_on(scope, [*_sides(chains), *hypotheses.values()])],
        notation.keys(),
        frozenset(scope.latex_names.values()),
        {name: each.kind for name, each in extrema_of(scope).items() if not each.is_finite},
    )


def _sides(chains: list[Chain]) -> list[Expr]:
    return [step.expression for chain in chains for step in chain.steps]


def _hints(book: Phrasebook, given: Mapping[str, Any]) -> list[str]:
    """A first reading of the hypotheses, which shows the chain's reader the functions and their gradients."""
    hints = []
    scratch = Phrasebook(book.scope.copy(), book.macros, book.functions)
    for typed in given.values():
        with suppress(InputError):  # it is reported at the second reading
            hints.append(to_text(scratch.hypothesis(typed)[0]))
    # Bold letters are left out, since the chain may have a plain one of the same name.
    bold = {
        name for letter, name in scratch.scope.latex_names.items() if getattr(letter, "font", "") == "bold"
    }
    for name, result in scratch.scope.declared.items():
        if result == VEC and (name.startswith("grad_") or name not in bold):
            book.scope.declare(vectors=[name])
    return hints


def _refuse_lookalikes(given: Mapping[str, Expr], sides: list[Expr], scope: Scope) -> None:
    """In text, x_t is one name. A hypothesis about it would say nothing of the chain's x[t]."""
    used = set().union(*map(free_names, sides))
    names = {f"hypothesis {label}": free_names(hypothesis) for label, hypothesis in given.items()}
    for place, mentioned in (names | {"definitions": set(scope.abbreviations)}).items():
        for name in sorted(mentioned - used):
            stem, _, index = name.rpartition("_")
            if (
                len(index) == 1
                and name not in scope.latex_names.values()
                and stem in used
                and isinstance(sort := scope.sorts[stem], tuple)
                and sort[0] == "integer"
            ):
                raise InputError(
                    f"in the {place}: {name} may be a name of its own or the entry "
                    f"{stem}[{index}]; write that entry so, or as LaTeX between dollar signs"
                )


def _for_each_round(understood: Understood, scope: Scope) -> Understood:
    """A hypothesis about x[t], where the chain only sums or maximises over t, is about each such t."""
    sides = [*_sides(understood.chains), *(fact for chain in understood.chains for fact in chain.assumed)]
    notes = list(understood.notes)
    free = set().union(*map(free_names, sides))
    in_steps = set().union(*map(free_names, _sides(understood.chains)))
    ranges: dict[str, dict[tuple[Expr, ...], None]] = {}
    for part in (part for side in sides for part in sympy.preorder_traversal(side)):
        if isinstance(part, sympy.Sum | sympy.Product | Quantifier):
            index, limits, _ = opened(part)
            if (
                len(limits) == 2
                and index.name not in in_steps
                and free >= set().union(*map(free_names, limits))
            ):
                ranges.setdefault(index.name, {})[limits] = None
    widened = dict(understood.given)
    for index, spans in ranges.items():
        names = [name for name, hypothesis in widened.items() if _is_indexed_by(hypothesis, index)]
        parts = (part for hypothesis in widened.values() for part in flattened(hypothesis, all_of))
        limiting = list(dict.fromkeys(part for part in parts if _limits(part, index, scope)))
        for name in names:
            body = conjunction(*(part for part in flattened(widened[name], all_of) if part not in limiting))
            body = unless_empty(body, index) if name in understood.notation else body
            widened[name] = conjunction(*(_throughout(index, span, limiting, body) for span in spans))
        if names:
            where = f" and that has {to_text(conjunction(*limiting))}" if limiting else ""
            notes.append(
                f"read as holding for each {index} that the chain sums over{where}: {', '.join(names)}"
            )
    return replace(understood, given=dict(zip(widened, scope.read_all(widened), strict=True)), notes=notes)


def _limits(hypothesis: Expr, index: str, scope: Scope) -> bool:
    """Whether it says which rounds are meant, as `t >= 2` does."""
    names = free_names(hypothesis)
    is_of_set = isinstance(hypothesis, member) and not _is_indexed_by(hypothesis, index)
    return index in names and (is_of_set or all(scope.sorts.get(name) == INT for name in names))


def _throughout(index: str, span: tuple[Expr, ...], limiting: list[Expr], body: Expr) -> Expr:
    low, high = map(to_text, span)
    implied = (f"{low} <= {index}", f"{index} >= {low}", f"{index} <= {high}", f"{high} >= {index}")
    if tests := [test for test in limiting if to_text(test) not in implied]:
        body = implies(conjunction(*tests), body)
    return bind(forall, Variable(index), span, unbound(body, index))


def _is_indexed_by(hypothesis: Expr, index: str) -> bool:
    entries = (part for part in sympy.preorder_traversal(hypothesis) if isinstance(part, entry))
    return index in free_names(hypothesis) and any(index in free_names(part.args[1]) for part in entries)
