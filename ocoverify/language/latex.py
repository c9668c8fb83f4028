"""Reading formulas, chains of relations and whole documents from LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..errors import InputError, LimitError
from .nodes import Expr, forall, implies
from .parser import MAX_LENGTH
from .printing import to_text
from .tex import grammar, layout
from .tex.letters import Letters
from .tex.meaning import Meaning, related
from .tex.notation import Notation
from .tex.tokens import DEFINERS, Macro, Stream, Token, error_at, expand, read_definition, source, tokenize
from .text import Scope, listed, names_in
from .trees import Budget, bind, conjunction

MAX_DOCUMENT = 2_000_000  # characters
_WRAPPING = re.compile(
    r"(?P<kept>\\[\\%&])|%[^\n]*|\\(?:begin|end|label)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b|\\[\[\]]|[$&]"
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
    assumed: tuple[Expr, ...] = ()  # what its notation says: of a dual norm, a gradient, a supremum
    notes: tuple[str, ...] = ()  # about the names that the reader made up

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
        chains = self._cut()
        if lone := [chain[0] for chain in chains if len(chain) == 1]:
            raise error_at(lone[0].line, f"`{source(lone[0].tokens)[:60]}` is not related to anything")
        reading = _Reading(chains, Scope() if scope is None else scope, functions, given)
        finished = reading.chains(chains)
        reading.commit()
        return finished

    def _cut(self) -> list[list[layout.Piece]]:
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
        self, chains: list[list[layout.Piece]], scope: Scope, functions: Any, given: Any, *more: Any
    ) -> None:
        self.original, self.scope, hinted = scope, scope.copy(), scope.copy()
        for hypothesis in listed(given):
            with suppress(InputError):  # it is reported when the caller reads it
                hinted.read(hypothesis)
        self.trees = {id(piece): grammar.parse(piece.tokens) for chain in chains for piece in chain}
        trees = [*self.trees.values(), *more]
        self.letters = Letters(self.scope, hinted.sorts, names_in(functions))
        with _on_line(chains[0][0].line):
            self.letters.survey(trees)
        factors = (factor.children for tree in trees for factor in tree.find_data("factor"))
        has_dual = any("star" in parts[1:] and "‖" in getattr(parts[0], "children", ()) for parts in factors)
        self.notation = Notation(self.letters, has_dual)
        self.meaning = Meaning(self.letters, self.notation)

    def sides(self, pieces: list[layout.Piece]) -> list[Expr]:
        sides = []
        for piece in pieces:
            tree, self.meaning.budget = self.trees[id(piece)], Budget()
            with _on_line(piece.line):
                sides.append(self.meaning.set(tree) if piece.relation == "in" else self.meaning.one(tree))
        return sides

    def taken_assumptions(self) -> list[Expr]:
        assumed, self.notation.assumed = self.notation.assumed, []
        return assumed

    def settle(self, groups: list[list[Expr]], line: int) -> list[list[Expr]]:
        """The same groups of trees, with their sorts inferred jointly."""
        with _on_line(line):
            finished = iter(self.scope.settle([tree for group in groups for tree in group]))
        return [[next(finished) for _ in group] for group in groups]

    def chains(self, chains: list[list[layout.Piece]]) -> list[Chain]:
        groups = []
        for pieces in chains:
            sides = self.sides(pieces)
            groups += [sides, self.taken_assumptions(), _links(pieces, sides)]
        groups = self.settle(groups, chains[0][0].line)
        finished = []
        for pieces, sides, assumed in zip(chains, groups[::3], groups[1::3], strict=True):
            steps = (Step(p.relation, x, p.line, p.annotation) for p, x in zip(pieces, sides, strict=True))
            finished.append(Chain(tuple(steps), tuple(assumed), tuple(self.letters.notes)))
            self.scope.assume(assumed)
        return finished

    def commit(self) -> None:
        vars(self.original).update(vars(self.scope))


def _links(pieces: list[layout.Piece], sides: list[Expr]) -> list[Expr]:
    pairs = zip(sides, sides[1:], pieces[1:], strict=False)
    return [related(left, piece.relation or "==", right) for left, right, piece in pairs]


def read_macros(text: str) -> dict[str, Macro]:
    """The macros that a preamble defines."""
    macros: dict[str, Macro] = {}
    for _ in _scan(text, macros):
        pass
    return macros


def as_macros(macros: str | Mapping[str, Macro] | None) -> Mapping[str, Macro]:
    return read_macros(macros) if isinstance(macros, str) else macros or {}


def read_chains(
    text: str, scope: Scope | None = None, *, macros: Any = None, functions: Any = (), given: Any = ()
) -> list[Chain]:
    """The chains of an align-style block. `macros` is a preamble's text; the rest is as in `Block.read`."""
    return Block(text, 1, as_macros(macros)).read(scope, functions=functions, given=given)


def read_latex(
    text: str, scope: Scope | None = None, *, macros: Any = None, functions: Any = (), given: Any = ()
) -> Expr:
    """One formula or statement, which may end in ranges such as `\\forall t \\in [T]`.

    What its notation assumes is added to `scope.assumed`, or, with no scope, is put before the statement.
    """
    chains = Block(text, 1, as_macros(macros))._cut()
    line = chains[0][0].line
    if len(chains) > 1 and any(len(chain) == 1 for chain in chains):
        raise error_at(line, "there are several rows, and one of them is not a statement")
    written = [grammar.parse(tokens) for chain in chains for piece in chain for tokens in _quantified(piece)]
    reading = _Reading(chains, Scope() if scope is None else scope, functions, given, *written)
    with _on_line(line):
        reading.notation.enclosing = ranges = [reading.meaning.range(tree) for tree in written]
    sides = [reading.sides(chain) for chain in chains]
    links = [link for chain, row in zip(chains, sides, strict=True) for link in _links(chain, row)]
    tree = conjunction(*links) if links else sides[0][0]
    for over in reversed(ranges):
        tree = bind(forall, *over, tree)
    (formula,), assumed = reading.settle([[tree], reading.taken_assumptions()], line)
    reading.scope.assume(assumed)
    reading.commit()
    if scope is None and assumed and not links:
        raise error_at(line, "its notation needs hypotheses, so read it in a Scope and see scope.assumed")
    return implies(conjunction(*assumed), formula) if scope is None and assumed else formula


def draft_latex(
    texts: Sequence[str], scope: Scope, *, macros: Any = None, functions: Any = ()
) -> tuple[list[Expr], list[Expr]]:
    """Formulas and what their notation assumes, as parts of a larger statement: no sort is inferred yet."""
    rows = [chain for text in texts for chain in Block(text, 1, as_macros(macros))._cut()]
    if len(rows) != len(texts) or any(len(row) > 1 for row in rows):
        raise InputError(f"each of {', '.join(f'`{text}`' for text in texts)} must be one formula")
    reading = _Reading(rows, scope, functions, ())
    trees = [side for row in rows for side in reading.sides(row)]
    reading.commit()
    return trees, reading.taken_assumptions()


def _quantified(piece: layout.Piece) -> Iterable[list[Token]]:
    """The ranges among a piece's remarks. A remark in words or in brackets says nothing."""
    for remark in piece.remarks:
        text = re.sub(r"\\text[a-z]*\{\s*for (all|any|every|each)\s*\}", r"\\forall ", source(remark))
        if text.startswith(r"\forall") or re.match(r"[^(\[]*\\(in|[lc]?dots)\b", text):
            for part in filter(str.strip, text.split(r"\forall")):
                yield tokenize(part.strip(" ,.;"), piece.line)
        elif re.match(r"\\text[a-z]*\{\s*(for|if|when|where)\b", text):
            raise error_at(
                piece.line, f"the condition `{text[:60]}` cannot be read; state it as a hypothesis"
            )


_SKIPPED = "verbatim|comment|lstlisting|minted"
_LANDMARK = re.compile(
    rf"\\begin\s*\{{(?P<name>(?:{layout.DISPLAYS}|{_SKIPPED})\*?)\}}|\\[A-Za-z]+|\\.|%[^\n]*|\$\$?", re.DOTALL
)
_ENDS = {r"\[": r"\]", "$$": "$$", "$": "$", r"\iffalse": r"\fi"}
_MARK = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.|%[^\n]*|\$\$?|\n[ \t\r]*\n", re.DOTALL)


def _scan(text: str, macros: dict[str, Macro]) -> Iterator[tuple[str, int, str]]:
    """The text, line and fault of each display. Definitions are added to `macros` as they are passed."""
    if len(text) > MAX_DOCUMENT:
        raise LimitError(f"the document is longer than {MAX_DOCUMENT:,} characters")
    position, line = 0, 1
    while found := _LANDMARK.search(text, position):
        line += text.count("\n", position, found.start())
        name, end = found["name"], found.end()
        if found[0] in DEFINERS:
            end = _DEFINITION.match(text, end).end()  # type: ignore[union-attr]
            with suppress(InputError):  # a use of it is then reported as unknown
                read_definition(found[0], Stream(tokenize(text[found.end() : end], line)), macros)
        elif closing := (rf"\end{{{name}}}" if name else _ENDS.get(found[0])):
            is_display = closing not in ("$", r"\fi") and not re.match(_SKIPPED, name or "")
            closed = _end_of(text, end, "".join(found[0].split()) if is_display else "", closing)
            if closed is None and not is_display and closing != "$":
                raise error_at(line, f"{closing} is missing")
            end = closed or end
            if is_display or closed is None:
                yield text[found.start() : end], line, f"{closing} is missing" * (closed is None)
        line += text.count("\n", found.start(), end)
        position = end


def _end_of(text: str, position: int, opening: str, closing: str) -> int | None:
    """None if it opens again first, or if a paragraph ends between dollar signs."""
    for mark in _MARK.finditer(text, position):
        if "".join(mark[0].split()) == closing or (closing, mark[0]) == ("$", "$$"):
            return mark.start() + 1 if closing == "$" else mark.end()
        if (mark[0].strip() and "".join(mark[0].split()) == opening) or (
            "$" in closing and mark[0].isspace()
        ):
            break
    return None


def _braces(depth: int) -> str:
    inside = r"\\.|%[^\n]*+|[^{}\\%]++" + (f"|{_braces(depth - 1)}" if depth else "")
    return rf"\{{(?:{inside})*+\}}"


# What may follow \newcommand and its kin: a name, then options, marks and groups.
_DEFINITION = re.compile(
    rf"\*?\s*+(?:\\[A-Za-z@]++|\\.|{_braces(1)})?(?:\s*+(?:\[[^\]\n]{{0,80}}\]|#[1-9]|%[^\n]*+))*+"
    rf"(?:(?:\s*+{_braces(12)}){{1,2}}+|\s*+=?\s*+\\[A-Za-z]++)?",
    re.DOTALL,
)


def find_blocks(text: str, preamble: Any = None) -> list[Block]:
    """A document's displays that state a relation. One that starts with a relation joins the last.

    One that is never closed is a block that fails when it is read. `preamble` defines more macros.
    """
    macros = dict(as_macros(preamble))
    blocks: list[Block] = []
    last_line = 0
    for shown, line, fault in _scan(text, macros):
        known = blocks[-1].macros if blocks and blocks[-1].macros == macros else dict(macros)
        block = Block(shown, line, known, fault)
        try:
            marks = [token.text for token in layout.undecorated(expand(tokenize(shown, line), known))]
        except InputError:
            marks = ["?", "="]  # reading it will report the fault
        marks = [mark for mark in marks if mark not in (" ", "&", "\\\\", r"\quad", r"\qquad")]
        if blocks and marks and (marks[0] in layout.RELATIONS or marks[0] in (r"\stackrel", r"\overset")):
            blocks[-1] = replace(
                blocks[-1], text=blocks[-1].text + "\n" * (line - last_line) + shown, macros=known
            )
        elif fault or any(mark in layout.RELATIONS for mark in marks):
            blocks.append(block)
        else:
            continue
        last_line = line + shown.count("\n")
    return blocks
