"""The expander: what each command means, in which group, and the limits on the work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ..errors import LimitError
from ..limits import tick
from .disk import Disk
from .lexing import END, Source, spelled, tokenize
from .macros import Macro, Origin, substituted
from .stream import Fault, Stream
from .tree import Mark, Place, Token
from .vocabulary import STANDARD, STRUCTURAL

MAX_EXPANDED = 5_000_000  # tokens that all the macros of a document may produce
MAX_EXPANDED_AT_ONCE = 200_000  # tokens that one command may produce
MAX_NESTING = 100  # of files, of environments, and of expansions that wait for each other
_MIN_ALLOWANCE = 20_000  # what is left of MAX_EXPANDED_AT_ONCE after several endless macros
_COST_OF_CALL = 10  # in tokens
_GROWTH = 50  # tokens that each token of an argument may become
UNKNOWN_CONDITIONAL = "unknown conditional"


class Primitive(NamedTuple):
    run: Callable[[Engine, Token], None]
    kind: str  # "command", "expandable", "conditional", "branch" (such as \fi) or "register"
    name: str


# A string is the token that a \let named. Keys with no backslash hold other state, such as "count page".
Meaning: TypeAlias = Macro | Primitive | str
Handler: TypeAlias = Callable[["Engine", Token], None]


class Primitives(dict[str, Meaning]):
    """The commands that one module carries out."""

    def add(self, names: str, kind: str = "command") -> Callable[[Handler], Handler]:
        def register(run: Handler) -> Handler:
            self.update({"\\" + name: Primitive(run, kind, "\\" + name) for name in names.split()})
            return run

        return register


@dataclass
class Group:
    opener: str
    saved: dict[str, Meaning | None] = field(default_factory=dict)
    after: list[Token] = field(default_factory=list)


@dataclass
class OpenFile:
    source: Source
    origin: Origin
    folders: tuple[Path, ...]  # where the files that it includes are looked for, in order
    options: list[str] = field(default_factory=list)  # of a package
    declared_options: dict[str, list[Token]] = field(default_factory=dict)
    at_end: list[Token] = field(default_factory=list)
    is_marked: bool = False  # whether the tree shows where it starts and ends
    waiting: list[Token] = field(default_factory=list)  # what was pending when it opened
    groups: int = 0
    conditionals: int = 0


class Engine(Stream):
    def __init__(self, meanings: dict[str, Meaning], reserved: frozenset[str] = frozenset()) -> None:
        super().__init__()
        self.meanings = dict(meanings)
        self.reserved = reserved  # commands of prose, which low-level code may not replace
        self.disk = Disk()
        self.files: list[OpenFile] = []
        self.groups: list[Group] = []
        self.notes: list[str] = []
        self.at_begin_document: list[tuple[Origin, list[Token]]] = []
        self.conditionals = 0  # how many are open
        self.is_global = False  # whether \global came before this definition
        self.built_name = ""  # the last that \csname made
        self.is_mathjax = False  # there, every definition is global and replaces the last
        self.in_math = False
        self.in_preamble = False
        self.in_figure = False
        self.has_overrun = False  # whether some macro expanded without end
        self._allowance = MAX_EXPANDED_AT_ONCE
        self._spent = self._spent_in_all = self._nesting = 0

    @property
    def origin(self) -> Origin:
        return self.files[-1].origin

    @property
    def is_typesetting(self) -> bool:
        return not self.in_preamble and self.origin is not Origin.STYLE

    def next(self) -> Token:
        """The next token that is typeset comes back, once all before it is expanded and carried out."""
        while True:
            if self.pending:
                token = self.pending.pop()
            else:
                token = self.source.take()
                self._spent = self.taken = 0
            if len(token.text) < 2 or (meaning := self._active_meaning(token)) is None:
                return token
            if isinstance(meaning, str):
                return Token(meaning, token.place)
            self._run(meaning, token)

    def expand_once(self, token: Token, *, is_writing: bool = False) -> bool:
        """Whether the token could be expanded comes back. If so, its expansion is next to be read."""
        meaning = self._active_meaning(token)
        if isinstance(meaning, Macro):
            if is_writing and meaning.is_robust:
                return False
        elif not isinstance(meaning, Primitive) or meaning.kind in ("command", "register"):
            return False
        with self.nested(token):
            self._run(meaning, token)
        return True

    def next_unexpandable(self) -> Token:
        while self.expand_once(token := self.take()):
            pass
        return token

    def expanded(self, tokens: list[Token]) -> list[Token]:
        """The tokens come back expanded as by `\\edef`."""
        if all(len(token.text) == 1 for token in tokens):
            return tokens
        outer = self.pending, self.conditionals
        self.pending = [Token(END, tokens[-1].place), *reversed(tokens)]
        result = []
        try:
            while self.peek() != END:
                token = self.take()
                if token.text in (r"\noexpand", r"\protect") and self.peek() != END:
                    result.append(self.take())
                elif token.text == r"\unexpanded":
                    self.put_back([self.next_unexpandable()])
                    result += self.argument()
                elif not self.expand_once(token, is_writing=True):
                    result.append(token)
        finally:
            self.pending, self.conditionals = outer
        return result

    def expanded_name(self) -> str:
        return spelled(self.expanded(self.argument()))

    def _active_meaning(self, token: Token) -> Meaning | None:
        meaning = self.meanings.get(token.text)
        if meaning is None and token.text.startswith(r"\if") and self.looks_conditional(token.text):
            return self.meanings[UNKNOWN_CONDITIONAL]
        return meaning

    def looks_conditional(self, name: str) -> bool:
        return name.startswith(r"\if") and name not in STANDARD and self.peek_solid() != "{"

    def _run(self, meaning: Macro | Primitive, token: Token) -> None:
        if isinstance(meaning, Macro):
            self.call(meaning, token)
        else:
            self.spend(1, token)
            meaning.run(self, token)

    def call(self, macro: Macro, token: Token) -> None:
        self.put_back(self.expansion(macro, token))

    def expansion(self, macro: Macro, token: Token) -> list[Token]:
        arguments = macro.arguments(self, token.place) if macro.parameters else []
        size = len(macro.body) + sum(map(len, arguments))
        if arguments:
            size += sum(len(arguments[i]) for i in macro.body if isinstance(i, int) and i < len(arguments))
        self.spend(size + _COST_OF_CALL, token)
        return substituted(macro.body, arguments, token.place)

    def insert(self, code: str, place: Place) -> None:
        self.put_back(tokenize(code, place))

    def spend(self, size: int, token: Token) -> None:
        self._spent += size
        if self._spent > self._allowance + _GROWTH * self.taken:
            raise self.endless(token)
        self._count(size)

    def _count(self, size: int) -> None:
        self._spent_in_all += size
        if self._spent_in_all > MAX_EXPANDED:
            raise LimitError(f"{self.source.place()}: the macros expand to more than {MAX_EXPANDED:,} tokens")

    def overrun(self, message: str, length: int) -> Fault:
        self._count(length)
        return Fault(message)

    def endless(self, token: Token) -> Fault:
        """The fault comes back, and what the macro has left to be read is dropped."""
        tick()
        self._count(len(self.pending))
        own = (index for index, each in enumerate(self.pending) if each.place == token.place and each.text)
        del self.pending[next(own, len(self.pending)) :]
        self._spent, self.has_overrun = 0, True
        self._allowance = max(self._allowance // 2, _MIN_ALLOWANCE)
        return Fault(f"the macro {token.text} expands without end, or too far")

    @contextmanager
    def nested(self, token: Token) -> Iterator[None]:
        if self._nesting >= MAX_NESTING:
            raise self.endless(token)
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1

    def meaning_of(self, text: str) -> Meaning:
        return self.meanings.get(text, text)

    def is_defined(self, text: str) -> bool:
        meaning = self.meaning_of(text)
        if not isinstance(meaning, str):
            return meaning != self.meanings[r"\relax"]
        return meaning[:1] != "\\" or any(meaning in known for known in (STANDARD, STRUCTURAL, self.reserved))

    def assign(self, key: str, meaning: Meaning | None, *, is_global: bool = False) -> None:
        if is_global or self.is_global or self.is_mathjax:
            self._count(len(self.groups))
            for group in self.groups:
                group.saved.pop(key, None)
        elif self.groups:
            self.groups[-1].saved.setdefault(key, self.meanings.get(key))
        self.is_global = False
        self._store(key, meaning)

    def _store(self, key: str, meaning: Meaning | None) -> None:
        if meaning is None:
            self.meanings.pop(key, None)
        else:
            self.meanings[key] = meaning

    def define(self, name: str, meaning: Meaning | None, *, is_global: bool = False) -> None:
        """Give a command its meaning, unless that would replace structure by mere layout."""
        if name[:1] != "\\":
            if self.origin is not Origin.STYLE and name != "~":
                self.report(f"the definition of the character {name} is not followed", self.source.place())
        elif not self._is_kept(name, meaning):
            self.assign(name, meaning, is_global=is_global)
        self.is_global = False

    def _is_kept(self, name: str, meaning: Meaning | None) -> bool:
        old = self.meanings.get(name)
        is_own = isinstance(old, Primitive) and old.name == name and old.kind != "register"
        if self.origin is Origin.BUILT_IN or not (is_own or name in STRUCTURAL or name in self.reserved):
            return False
        if name == r"\relax" or (self.origin is Origin.STYLE and name in STRUCTURAL):
            return True
        if isinstance(meaning, Macro):
            return any(isinstance(part, str) and "@" in part[1:] for part in meaning.body)
        return meaning == self.meanings[r"\relax"] or "@" in str(meaning)

    def enter(self, opener: str) -> None:
        self.groups.append(Group(opener))

    def leave(self, opener: str) -> bool:
        """Whether the innermost group was opened by `opener` comes back. If so, it is closed."""
        if not self.groups or self.groups[-1].opener != opener:
            return False
        self.put_back(self.groups[-1].after)
        self.unwind(len(self.groups) - 1)
        return True

    def unwind(self, depth: int) -> None:
        while len(self.groups) > depth:
            for key, meaning in self.groups.pop().saved.items():
                self._store(key, meaning)

    def open(self, file: OpenFile) -> None:
        tick()
        if len(self.files) >= MAX_NESTING:
            raise LimitError(f"files include each other more than {MAX_NESTING} deep")
        file.waiting, file.groups, file.conditionals = self.pending, len(self.groups), self.conditionals
        file.source.is_at_letter = file.origin in (Origin.STYLE, Origin.BUILT_IN) or (
            bool(self.files) and self.source.is_at_letter
        )
        self.files.append(file)
        self.source, self.pending = file.source, []

    def close(self) -> None:
        """Go back to what included the file that has ended."""
        file = self.files[-1]
        if file.at_end:
            self.pending, file.at_end = file.at_end[::-1], []
            return
        if file.origin is Origin.STYLE:
            # What a style leaves open was misread, and must not reach the document.
            del self.groups[file.groups :]
            self.conditionals = file.conditionals
        if file.is_marked:
            self.marks.append(Mark("end of file", str(file.source.path), file.source.place()))
        self.files.pop()
        self.pending = file.waiting
        self.source = self.files[-1].source if self.files else Source("")

    def report(self, message: str, place: Place) -> None:
        """Record what was not read, as a problem wherever it could hold a statement."""
        if self.is_typesetting:
            self.marks.append(Mark("problem", message, place))
        else:
            self.note(message, place)

    def note(self, message: str, place: Place) -> None:
        self.notes.append(f"{place}: {message}")
