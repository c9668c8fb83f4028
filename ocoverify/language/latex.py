"""Reading formulas, chains of relations and whole documents from LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

from sympy import S

from ..errors import InputError, LimitError
from .nodes import Expr, forall, implies
from .parser import MAX_LENGTH
from .printing import to_text
from .tex import grammar, layout
from .tex.ambiguities import refuse_ambiguities
from .tex.letters import Letters
from .tex.meaning import Meaning, related
from .tex.notation import Notation, Range, notes_on
from .tex.ranges import membership, read_range
from .tex.remarks import Remark
from .tex.scanning import scan
from .tex.shapes import COUNTERS, Uses, leaves, ranging_factor, spelling
from .tex.suspects import refuse_suspects
from .tex.tokens import Macro, error_at, expand, source, tokenize
from .text import Scope, listed, names_in
from .trees import Budget, bind, conjunction

Pieces = list[layout.Piece]
_WRAPPING = re.compile(
    r"(?P<kept>\\[\\%&$])|%[^\n]*|\\(?:begin|end|label)\s*\{(?!d?cases)[^{}]*\}(?:(?<=[t*]\})\{\d+\})?"
    r"|\\(?:nonumber|notag)\b|\\[\[\]]|\$|&(?=\s*(?:[=:<>]|\\(?:in|[lg]eq?|coloneqq)\b))"
)


class Step(NamedTuple):
    relation: str | None  # "==", "<=", "<", ">=", ">", "!=" or "in"; None for the first expression
    expression: Expr
    line: int
    annotation: str  # what stood over the relation or at the end of the row


@dataclass(frozen=True)
class Chain:
    """What was understood. Printing it shows that."""

    steps: tuple[Step, ...]
    assumed: tuple[Expr, ...] = ()  # what its notation says: of a dual norm, a gradient, a condition
    notes: tuple[str, ...] = ()  # about the names that the reader made up
    doubts: Mapping[int, str] = field(default_factory=dict)  # by step: why a counterexample may not count

    @property
    def statements(self) -> list[Expr]:
        """One for each step after the first: its relation to the step before."""
        pairs = zip(self.steps, self.steps[1:], strict=False)
        return [related(a.expression, b.relation or "==", b.expression) for a, b in pairs]

    def __str__(self) -> str:
        rows = [
            f"line {step.line}: {step.relation or '':2} {to_text(step.expression)}"
            + (f"    [{step.annotation}]" if step.annotation else "")
            for step in self.steps
        ]
        return "\n".join([*rows, *self.notes, *(f"assuming {to_text(fact)}" for fact in self.assumed)])


@contextmanager
def _on_line(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error if str(error).startswith("line ") else type(error)(f"line {line}: {error}") from None


@dataclass(frozen=True)
class Block:
    """Some mathematics that is not yet read, with the line it starts on and the macros in force there."""

    text: str
    line: int = 1
    macros: Mapping[str, Macro] = field(default_factory=dict, repr=False)
    fault: str = ""  # what the search of a document found wrong with it

    @property
    def formula(self) -> str:
        """Its text without comments, labels, alignment marks and what opens and closes the display."""
        return " ".join(_WRAPPING.sub(lambda found: found["kept"] or " ", self.text).split()).rstrip(" .,")

    def read(self, scope: Scope | None = None, *, functions: Any = (), given: Any = ()) -> list[Chain]:
        """Its chains. The scope learns their names, and bold letters become vectors.

        `functions` lists the names whose brackets hold an argument. `given` holds hypotheses, as text or
        SymPy, that are only looked at to tell functions from factors; read them in the scope afterwards.
        """
        chains = self.cut()
        if lone := [chain[0] for chain in chains if len(chain) == 1]:
            raise error_at(lone[0].line, f"`{source(lone[0].tokens)[:60]}` is not related to anything")
        scope = Scope() if scope is None else scope
        conditions = _conditions(chains)
        is_shared = all(each == conditions[0] for each in conditions) and not any(
            remark.is_condition for chain in chains for piece in chain[:-1] for remark in piece.remarks
        )
        if is_shared and conditions[0]:
            with suppress(InputError):  # the steps may hold without it
                return _Reading(chains, scope, functions, given, conditions[0]).chains(chains)
        return _Reading(chains, scope, functions, given).chains(chains)

    def cut(self) -> list[Pieces]:
        if not isinstance(self.text, str):
            raise InputError(f"LaTeX is read from a string, not from {type(self.text).__name__}")
        if self.fault:
            raise error_at(self.line, self.fault)
        if len(self.text) > MAX_LENGTH:
            raise LimitError(f"line {self.line}: the block is longer than {MAX_LENGTH:,} characters")
        if control := re.search("[\a\b\f\v]|\t(?=ext|op|imes|heta)|\r(?=ight|angle)", self.text):
            raise InputError(
                f"the LaTeX contains the character {control[0]!r}; write it as a raw string, r'...'"
            )
        return layout.cut(expand(tokenize(self.text, self.line), self.macros))


class _Reading:
    """Works in a copy of the scope, so that a block that fails leaves nothing behind."""

    def __init__(
        self,
        chains: list[Pieces],
        scope: Scope,
        functions: Any,
        given: Any,
        conditions: Sequence[Remark] = (),
    ) -> None:
        self.original, self.scope, hinted = scope, scope.copy(), scope.copy()
        _looked_at(given, hinted)
        self.line = chains[0][0].line
        pieces = [piece for chain in chains for piece in chain]
        self.trees = {id(piece): grammar.parse(piece.tokens) for piece in pieces}
        with _on_line(self.line):
            self.clauses = {
                remark: [(kind, grammar.parse(tokenize(text, self.line))) for kind, text in remark.clauses()]
                for remark in conditions
            }
            clauses = [clause for each in self.clauses.values() for clause in each]
            tests, ranges = ([tree for kind, tree in clauses if (kind == "if") == x] for x in (True, False))
            trees = [*self.trees.values(), *tests, *ranges]
            uses = Uses([*self.trees.values(), *tests], ranges)
            self.scope.latex_ranges = self.scope.latex_ranges | uses.usual_ranges()
            self.letters = Letters(self.scope, hinted.sorts, names_in(functions), uses)
            self.letters.survey(trees)
        for tree, line in zip_longest(trees, (piece.line for piece in pieces), fillvalue=self.line):
            with _on_line(line):
                refuse_ambiguities(tree, self.letters)
        factors = (factor.children for tree in trees for factor in tree.find_data("factor"))
        has_dual = any("star" in parts[1:] and "‖" in getattr(parts[0], "children", ()) for parts in factors)
        self.notation = Notation(self.letters, has_dual)
        self.meaning = Meaning(self.letters, self.notation)

    def sides(self, pieces: Pieces) -> list[Expr]:
        sides: list[Expr] = []
        for piece in pieces:
            tree, self.meaning.budget = self.trees[id(piece)], Budget()
            with _on_line(piece.line):
                is_set = piece.relation == "in"
                sides.append(self.meaning.set(tree, sides[-1]) if is_set else self.meaning.one(tree))
        return sides

    def conditions(self, remarks: Iterable[Remark]) -> list[Range | Expr]:
        """A range for each clause that quantifies, and a statement for each other, outermost first."""
        found = []
        for kind, tree in (clause for remark in remarks for clause in self.clauses[remark]):
            name, marks = spelling(ranging_factor(tree)), leaves(tree)
            is_listed = "in" in marks or any(mark.type == "DOTS" for mark in marks)
            is_round = name in COUNTERS and name in self.letters.uses.indices and "==" not in marks
            with _on_line(self.line):
                quantifies = kind in ("all", "range") or (kind == "for" and (is_listed or is_round))
                found.append(read_range(self.meaning, tree) if quantifies else self.meaning.one(tree))
        return found

    def statement(self, chain: Pieces, conditions: list[Range | Expr]) -> Expr:
        self.notation.enclosing = [each for each in conditions if isinstance(each, Range)]
        sides = self.sides(chain)
        tree = conjunction(*_links(chain, sides)) if len(chain) > 1 else sides[0]
        if tests := [each for each in conditions if not isinstance(each, Range)]:
            tree = implies(conjunction(*tests), tree)
        while self.notation.enclosing:
            tree = bind(forall, *self.notation.enclosing.pop(), tree)
        return tree

    def taken_assumptions(self) -> list[Expr]:
        assumed, self.notation.assumed = self.notation.assumed, []
        return assumed

    def settle(self, groups: list[list[Expr]]) -> list[list[Expr]]:
        """The same groups of trees, with their sorts inferred jointly."""
        with _on_line(self.line):
            finished = iter(self.scope.settle([tree for group in groups for tree in group]))
        return [[next(finished) for _ in group] for group in groups]

    def chains(self, chains: list[Pieces]) -> list[Chain]:
        groups = []
        for each in self.conditions(self.clauses):
            if isinstance(each, Range) and len(each.limits) == 2:
                self.notation.count_in(each.variable)
            self.notation.assume(membership(*each) if isinstance(each, Range) else each)
        for pieces in chains:
            sides = self.sides(pieces)
            groups += [sides, self.taken_assumptions(), _links(pieces, sides)]
        groups = self.settle(groups)
        unread = [x for chain in chains for piece in chain for x in piece.remarks if x not in self.clauses]
        finished = []
        for pieces, sides, assumed in zip(chains, groups[::3], groups[1::3], strict=True):
            steps = (Step(p.relation, x, p.line, p.annotation) for p, x in zip(pieces, sides, strict=True))
            notes = notes_on(self.scope, [*sides, *assumed])
            doubts = {n: doubt for n, piece in enumerate(pieces) if (doubt := _doubt(piece, pieces, unread))}
            assumed = [fact for fact in assumed if fact is not S.true]
            finished.append(Chain(tuple(steps), tuple(assumed), tuple(notes), doubts))
            self.scope.assume(assumed)
        self.commit()
        return finished

    def commit(self) -> None:
        vars(self.original).update(vars(self.scope))


def _looked_at(given: Any, scope: Scope) -> list[Expr]:
    """The hypotheses that can be read. A fault is reported when the caller reads them."""
    found = []
    for hypothesis in listed(given):
        with suppress(InputError):
            found.append(scope.read(hypothesis))
    return found


def _conditions(chains: list[Pieces]) -> list[list[Remark]]:
    """Those at the end of each chain. In `A and B for all t` they are A's too."""
    found = [[remark for remark in chain[-1].remarks if remark.is_condition] for chain in chains]
    for position in reversed(range(1, len(chains))):
        if chains[position][0].follows_and:
            found[position - 1] = found[position]
    return found


def _doubt(piece: layout.Piece, chain: Pieces, unread: list[Remark]) -> str | None:
    if any(remark.kind == "definition" for remark in piece.remarks):
        return "it is written as a definition; make it a hypothesis"
    asides = [remark for each in (piece, chain[-1]) for remark in each.remarks if remark.kind == "aside"]
    for remark in (*asides, *(remark for remark in unread if remark.is_condition)):
        return f"`{remark.text[:60]}` was not taken as a condition; if it is one, make it a hypothesis"
    return None


def _refuse_qualified(chains: list[Pieces], read: Sequence[Remark]) -> None:
    """To drop what follows a hypothesis could make it say more than was meant."""
    for piece in (piece for chain in chains for piece in chain):
        for remark in piece.remarks:
            if remark.kind not in ("reason", "definition") and remark not in read:
                raise error_at(
                    piece.line,
                    f"`{remark.text[:60]}` may be a condition and cannot be read here; "
                    "write \\text{if } or \\forall after a statement, or \\text{(...)} for a remark",
                )


def _links(pieces: Pieces, sides: list[Expr]) -> list[Expr]:
    pairs = zip(sides, sides[1:], pieces[1:], strict=False)
    return [related(left, piece.relation or "==", right) for left, right, piece in pairs]


def read_macros(text: str) -> dict[str, Macro]:
    """The macros that a preamble defines."""
    macros: dict[str, Macro] = {}
    for _ in scan(text, macros):
        pass
    return macros


def as_macros(macros: str | Mapping[str, Macro] | None) -> Mapping[str, Macro]:
    return read_macros(macros) if isinstance(macros, str) else macros or {}


def read_chains(
    text: str, scope: Scope | None = None, *, macros: Any = None, functions: Any = (), given: Any = ()
) -> list[Chain]:
    """The chains of an align-style block. `macros` is a preamble's text; the rest is as in `Block.read`."""
    own = Scope() if scope is None else scope
    chains = Block(text, 1, as_macros(macros)).read(own, functions=functions, given=given)
    sides = [step.expression for chain in chains for step in chain.steps]
    if scope is None:
        refuse_suspects(own, [*sides, *own.assumed, *_looked_at(given, own)])
    return chains


def read_latex(
    text: str, scope: Scope | None = None, *, macros: Any = None, functions: Any = (), given: Any = ()
) -> Expr:
    """One formula or statement, which may end in conditions such as `\\forall t \\in [T]`.

    What its notation assumes is added to `scope.assumed`, or, with no scope, is put before the statement.
    """
    chains = Block(text, 1, as_macros(macros)).cut()
    line = chains[0][0].line
    if len(chains) > 1 and any(len(chain) == 1 for chain in chains):
        raise error_at(line, "there are several rows, and one of them is not a statement")
    conditions = _conditions(chains)
    _refuse_qualified(chains, every := [remark for each in conditions for remark in each])
    reading = _Reading(chains, Scope() if scope is None else scope, functions, given, every)
    parts = [
        reading.statement(chain, reading.conditions(remarks))
        for chain, remarks in zip(chains, conditions, strict=True)
    ]
    (formula,), assumed = reading.settle([[conjunction(*parts)], reading.taken_assumptions()])
    reading.scope.assume(assumed)
    reading.commit()
    if scope is None:
        refuse_suspects(reading.scope, [formula, *assumed, *_looked_at(given, reading.scope)])
    if scope is None and assumed and len(chains[0]) == 1:
        raise error_at(line, "its notation needs hypotheses, so read it in a Scope and see scope.assumed")
    return implies(conjunction(*assumed), formula) if scope is None and assumed else formula


def draft_latex(
    texts: Sequence[str], scope: Scope, *, macros: Any = None, functions: Any = (), sets: Sequence[str] = ()
) -> tuple[list[Expr], list[Expr]]:
    """Formulas and what their notation assumes, as parts of a larger statement: no sort is inferred yet.

    The texts that are also in `sets` are read as they would be after `\\in`.
    """
    rows = [chain for text in texts for chain in Block(text, 1, as_macros(macros)).cut()]
    if len(rows) != len(texts) or any(len(row) > 1 for row in rows):
        raise InputError(f"each of {', '.join(f'`{text}`' for text in texts)} must be one formula")
    _refuse_qualified(rows, ())
    reading = _Reading(rows, scope, functions, ())
    trees = [
        reading.meaning.set(reading.trees[id(row[0])], S.Zero) if text in sets else reading.sides(row)[0]
        for text, row in zip(texts, rows, strict=True)
    ]
    reading.commit()
    return trees, reading.taken_assumptions()
