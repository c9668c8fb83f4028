"""Checking every display of a .tex file, under the declarations in its comments."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError, LimitError
from ..kernel.verdict import Verdict
from ..language.latex import MAX_DOCUMENT, Block, find_blocks
from ..language.text import Scope, names_in
from ..provers.checking import seconds
from .deriving import checked
from .outcome import Derivation
from .reading import named, understand

_COMMENT = re.compile(r"(?:[^%\\]|\\.)*+%[%\s]*+ocoverify\s*:(.*)", re.IGNORECASE)
_KEYWORD = re.compile(r"(vectors?|integers?|functions?|forget|skip|assume|given)\b\s*:?(.*)", re.IGNORECASE)
_NAMED = re.compile(r"([A-Za-z][\w-]*)\s*:(?!=)(.*)")
_INPUT = re.compile(r"(?:[^%\\]|\\(?!(?:input|include)\b).)*+\\(?:input|include)\b")
_RECALLED = 4  # how many of the displays proved last a step may build on


@dataclass(frozen=True)
class Display:
    """One block of a paper, with the declarations in force there."""

    block: Block
    given: dict[str, Any]
    names: dict[str, list[str]]  # of vectors, integers and functions
    is_skipped: bool

    def derive(self, timeout: float = 10, using: Any = ()) -> Derivation:
        scope = Scope(self.names["vector"], self.names["integer"])
        return checked(
            understand(self.block, self.given, scope, None, self.names["function"]), using, timeout
        )


@dataclass(frozen=True)
class Finding:
    """What became of one display."""

    line: int  # of its first bad step, or else where it starts
    status: str  # that of its derivation, "unreadable" or "skipped"
    derivation: Derivation | None = None
    problem: str = ""  # why it is unreadable

    @property
    def passes(self) -> bool:
        return self.status in ("proved", "skipped")

    def __str__(self) -> str:
        return (
            str(self.derivation)
            if self.derivation is not None
            else f"{self.status}: {self.problem}".removesuffix(": ")
        )


@dataclass(repr=False)
class Paper:
    """The displays of a file, each checked when it is first asked for. Truthy if all pass."""

    path: Path
    displays: list[Display]
    notes: list[str]
    timeout: float
    _findings: list[Finding] = field(default_factory=list)

    def finding(self, position: int) -> Finding:
        """Those before it are checked first, as it may build on them."""
        while len(self._findings) <= position:
            self._findings.append(self._checked(self.displays[len(self._findings)]))
        return self._findings[position]

    def _checked(self, display: Display) -> Finding:
        if display.is_skipped:
            return Finding(display.block.line, "skipped")
        earlier: list[Verdict] = [each.derivation.verdict for each in self._findings if each.derivation]
        try:
            derivation = display.derive(self.timeout, earlier[-_RECALLED:])
        except InputError as error:
            place = re.match(r"line (\d+): ", str(error))
            line = int(place[1]) if place else display.block.line
            return Finding(line, "unreadable", problem=str(error)[place.end() if place else 0 :])
        return Finding((derivation.first_bad or display.block).line, derivation.status, derivation)

    def __iter__(self) -> Iterator[Finding]:
        return map(self.finding, range(len(self.displays)))

    def __bool__(self) -> bool:
        return all(finding.passes for finding in self)

    def report(self) -> Iterator[str]:
        """A paragraph for each display as it is checked, and then the count."""
        for finding in self:
            yield f"{self.path}:{finding.line}: {finding}\n"
        yield from self.notes
        statuses = [finding.status for finding in self]
        yield f"{self.path}: " + ", ".join(f"{statuses.count(s)} {s}" for s in dict.fromkeys(statuses))

    def __repr__(self) -> str:
        return "\n".join(self.report())


def read_tex(path: str | os.PathLike[str]) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(MAX_DOCUMENT + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_DOCUMENT:
        raise LimitError(f"{path} is longer than {MAX_DOCUMENT:,} characters")
    return text


def derive_file(
    path: str | os.PathLike[str],
    given: Any = (),
    vectors: Any = (),
    integers: Any = (),
    *,
    macros: Any = None,
    functions: Any = (),
    timeout: float = 10,
) -> Paper:
    """Check each display of a .tex file as `derive` would. `% ocoverify:` comments add declarations."""
    text = read_tex(path)
    rows = list(enumerate(text.split("\n"), 1))
    comments = [(line, found[1].strip()) for line, row in rows if (found := _COMMENT.match(row))]
    names = {"vector": names_in(vectors), "integer": names_in(integers), "function": names_in(functions)}
    state = _Declarations(named(given), names)
    displays = []
    comments.reverse()
    for block in find_blocks(text, macros):
        while comments and comments[-1][0] <= block.line + block.text.count("\n"):
            state.obey(*comments.pop())
        displays += state.placed(block)
    if all(display.is_skipped for display in displays):
        raise InputError(f"{path} has no displayed equation or inequality to check")
    notes = [f"{path}:{line}: the file read here is not checked" for line, row in rows if _INPUT.match(row)]
    notes += [f"{path}:{line}: no display follows this declaration" for line, _ in reversed(comments)]
    return Paper(Path(path), displays, notes, seconds(timeout))


@dataclass
class _Declarations:
    given: dict[str, Any]
    names: dict[str, list[str]]
    pending: str = ""  # "skip" or "assume", for the next display

    def obey(self, line: int, comment: str) -> None:
        found = _KEYWORD.fullmatch(comment)
        keyword, rest = (
            (found[1].lower().removesuffix("s"), found[2].strip()) if found else ("given", comment)
        )
        if keyword in self.names:
            self.names = {**self.names, keyword: [*self.names[keyword], *names_in(rest)]}
        elif keyword == "forget":
            self._forget(line, names_in(rest))
        elif keyword == "skip" or (keyword == "assume" and not rest):
            self.pending = keyword
        elif rest:
            name, text = labelled.groups() if (labelled := _NAMED.fullmatch(rest)) else (f"line{line}", rest)
            self.given = {**self.given, name: text.strip()}

    def _forget(self, line: int, names: list[str]) -> None:
        if names in ([], ["all"]):
            self.given, self.names = {}, {kind: [] for kind in self.names}
        elif missing := [name for name in names if name not in self.given]:
            raise InputError(f"line {line}: there is no hypothesis named {missing[0]} to forget")
        self.given = {name: text for name, text in self.given.items() if name not in names}

    def placed(self, block: Block) -> list[Display]:
        pending, self.pending = self.pending, ""
        if pending == "assume":
            self.given = {**self.given, f"line{block.line}": block.formula}
            return []
        return [Display(block, self.given, self.names, pending == "skip")]
