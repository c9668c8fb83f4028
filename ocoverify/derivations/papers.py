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
from ..language.latex import Block, as_macros
from ..language.tex.documents import may_state_something, parts_of
from ..language.tex.scanning import MAX_DOCUMENT, Landmark, scan
from ..language.tex.tokens import Macro
from ..language.text import Scope, names_in
from ..provers.checking import seconds
from .deriving import checked
from .outcome import Derivation
from .phrases import blaming
from .reading import named, understand

_DECLARATION = re.compile(r"%+\s*ocoverify\s*:(.*)", re.IGNORECASE)
_KEYWORD = re.compile(r"(vectors?|integers?|functions?|forget|skip|assume|given)\b\s*:?(.*)", re.IGNORECASE)
_NAMED = re.compile(r"([A-Za-z][\w-]*)\s*:(?!=)(.*)")
_MAX_FILES = 200
_RECALLED = 4  # how many of the displays proved last a step may build on


@dataclass(frozen=True)
class Display:
    """One block of a paper, with the declarations in force there."""

    path: Path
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

    path: Path  # the paper, or a file that it includes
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
            return Finding(display.path, display.block.line, "skipped")
        earlier: list[Verdict] = [each.derivation.verdict for each in self._findings if each.derivation]
        try:
            derivation = display.derive(self.timeout, earlier[-_RECALLED:])
        except InputError as error:
            place = re.match(r"line (\d+): ", str(error))
            line = int(place[1]) if place else display.block.line
            return Finding(
                display.path, line, "unreadable", problem=str(error)[place.end() if place else 0 :]
            )
        return Finding(
            display.path, (derivation.first_bad or display.block).line, derivation.status, derivation
        )

    def __iter__(self) -> Iterator[Finding]:
        return map(self.finding, range(len(self.displays)))

    def __bool__(self) -> bool:
        return all(finding.passes for finding in self)

    def report(self) -> Iterator[str]:
        """A paragraph for each display as it is checked, and then the count."""
        for finding in self:
            yield f"{finding.path}:{finding.line}: {finding}\n"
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
    names = {"vector": names_in(vectors), "integer": names_in(integers), "function": names_in(functions)}
    reader = _Reader(Path(path), named(given), names, dict(as_macros(macros)))
    reader.read(Path(path), read_tex(path))
    if all(display.is_skipped for display in reader.displays):
        raise InputError(f"{path} has no displayed equation or inequality to check")
    notes = reader.notes + [f"{place}: no display follows this declaration" for place in reader.unfollowed]
    return Paper(Path(path), reader.displays, notes, seconds(timeout))


@dataclass
class _Reader:
    """Goes through a paper and the files that it includes, keeping the declarations in force."""

    paper: Path
    given: dict[str, Any]
    names: dict[str, list[str]]
    macros: dict[str, Macro]
    pending: str = ""  # "skip" or "assume", for the next display
    displays: list[Display] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unfollowed: list[str] = field(default_factory=list)  # the places of the comments since the last display
    files: int = 0
    length: int = 0

    def read(self, path: Path, text: str, including: tuple[Path, ...] = ()) -> None:
        self.files, self.length = self.files + 1, self.length + len(text)
        if self.files > _MAX_FILES or self.length > MAX_DOCUMENT:
            raise LimitError(
                f"{self.paper} includes more than {_MAX_FILES} files or {MAX_DOCUMENT:,} characters"
            )
        preamble = text[: max(text.find(r"\begin{document}"), 0)].count("\n")
        for part in parts_of(text, self.macros, _DECLARATION):
            if isinstance(part, Block):
                self._place(path, part)
            elif part.kind == "file":
                self._include(path, part, (*including, path.resolve()), is_needed=part.line > preamble)
            else:
                self.unfollowed.append(f"{path}:{part.line}")
                with blaming(f"{path}:{part.line}"):
                    self._obey(self._label(path, part.line), part.text.partition(":")[2].strip())

    def _include(self, path: Path, named: Landmark, including: tuple[Path, ...], is_needed: bool) -> None:
        """TeX looks beside the main file, and the import package beside the including one."""
        name = named.text if Path(named.text).suffix in (".tex", ".sty") else f"{named.text}.tex"
        places = (folder / name for folder in (self.paper.parent, path.parent))
        file = next(filter(os.path.isfile, places), None)
        try:
            if file is None or file.resolve() in including:
                raise InputError(f"the file {name} " + ("includes itself" if file else "is not found"))
            text = read_tex(file)
        except InputError as error:
            if is_needed and not re.search(r"\.(pgf|tikz|pdf_tex|pdf_t|bbl)$", named.text):
                self._place(path, Block("", named.line, fault=f"{error}, so it is not checked"))
            else:
                self.notes.append(f"{path}:{named.line}: the file read here is not checked")
            return
        if self.pending == "skip":
            list(scan(text, self.macros))  # its macros are still defined
            self._place(path, Block("", named.line))
        else:
            self.read(file, text, including)

    def _label(self, path: Path, line: int) -> str:
        return f"line{line}" if path == self.paper else f"{os.path.relpath(path, self.paper.parent)}:{line}"

    def _obey(self, label: str, comment: str) -> None:
        found = _KEYWORD.fullmatch(comment)
        keyword, rest = (
            (found[1].lower().removesuffix("s"), found[2].strip()) if found else ("given", comment)
        )
        if keyword in self.names:
            self.names = {**self.names, keyword: [*self.names[keyword], *names_in(rest)]}
        elif keyword == "forget":
            self._forget(names_in(rest))
        elif keyword == "skip" or (keyword == "assume" and not rest):
            self.pending = keyword
        elif rest:
            name, text = labelled.groups() if (labelled := _NAMED.fullmatch(rest)) else (label, rest)
            self.given = {**self.given, name: text.strip()}

    def _forget(self, names: list[str]) -> None:
        if names in ([], ["all"]):
            self.given, self.names = {}, {kind: [] for kind in self.names}
        elif missing := [name for name in names if name not in self.given]:
            raise InputError(f"there is no hypothesis named {missing[0]} to forget")
        self.given = {name: text for name, text in self.given.items() if name not in names}

    def _place(self, path: Path, block: Block) -> None:
        pending, self.pending, self.unfollowed = self.pending, "", []
        if pending == "assume" and not block.fault:
            self.given = {**self.given, self._label(path, block.line): block.formula}
            self.notes.append(f"{path}:{block.line}: this display is assumed, not checked")
        elif may_state_something(block):
            self.displays.append(Display(path, block, self.given, self.names, pending == "skip"))
        else:
            self.notes.append(f"{path}:{block.line}: this display states no relation")
