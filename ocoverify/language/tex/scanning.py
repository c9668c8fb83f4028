"""Finding the displays, comments, definitions and included files of a document."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...errors import InputError, LimitError
from .layout import DISPLAYS
from .tokens import DEFINERS, Macro, Stream, error_at, read_definition, source, tokenize

MAX_DOCUMENT = 2_000_000  # characters
_MAX_BEHIND = 30  # commands looked at behind a macro
_VERBATIM = re.compile(r"\\begin\{([Vv]erbatim|comment|lstlisting|minted|filecontents)\*?\}")
# Those after the first are displays too, though they cannot be read.
_DISPLAY = re.compile(
    rf"\\begin\{{({DISPLAYS}|x?xalignat|empheq|(sub)?numcases|dgroup|darray|dseries|mathpar)\*?\}}|\\\[|\$\$"
)
_MARK = re.compile(
    r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\verb\*?([^A-Za-z\s])[^\n]{0,1000}?\1|\\[A-Za-z]+|\\.|%[^\n]*|\$\$?"
    r"|\n[ \t\r]*\n",
    re.DOTALL,
)
_FILE = re.compile(r"\s*\{([^{}]*)\}(?:\{([^{}]*)\})?|\s+([\w./-]+)")
_INCLUDERS = (r"\input", r"\include", r"\subfile", r"\import", r"\subimport")


def _braces(depth: int) -> str:
    inside = r"\\.|%[^\n]*+|[^{}\\%]++" + (f"|{_braces(depth - 1)}" if depth else "")
    return rf"\{{(?:{inside})*+\}}"


_OPTION = r"\[[^\]\n]{0,80}\]"
# What may follow \newcommand and its kin: a name, then options, marks and groups.
_DEFINITION = re.compile(
    rf"\*?\s*+(?:\\[A-Za-z@]++|\\.|{_braces(1)})?(?:\s*+(?:{_OPTION}|#[1-9]|%[^\n]*+))*+"
    rf"(?:(?:(?:\s|%[^\n]*+)*+{_braces(12)}){{1,2}}+|\s*+=?\s*+\\[A-Za-z]++)?",
    re.DOTALL,
)
_ARGUMENT = re.compile(rf"(?:\s*+{_OPTION})?\s*+{_braces(12)}", re.DOTALL)


class Landmark(NamedTuple):
    kind: str  # "display", "comment" or "file"
    text: str
    line: int
    fault: str = ""


def scan(text: str, macros: dict[str, Macro]) -> Iterator[Landmark]:
    """Definitions are added to `macros` as they are passed. A display's comments come before it."""
    if len(text) > MAX_DOCUMENT:
        raise LimitError(f"the document is longer than {MAX_DOCUMENT:,} characters")
    position, line = 0, 1
    while (found := _MARK.search(text, position)) and (mark := _squeezed(found)) != r"\end{document}":
        line += text.count("\n", position, found.start())
        end = found.end()
        if mark.startswith("%"):
            yield Landmark("comment", found[0], line)
        elif mark in DEFINERS:
            end = _DEFINITION.match(text, end).end()  # type: ignore[union-attr]
            with suppress(InputError):  # a use of it is then reported as unknown
                read_definition(mark, Stream(tokenize(text[found.end() : end], line)), macros)
        elif mark in _INCLUDERS and (name := _FILE.match(text, end)):
            folder, file = name.group(1, 2) if mark.endswith("import") else ("", name[1] or name[3])
            yield Landmark("file", "/".join(filter(None, (folder, file))).strip(), line)
            end = name.end()
        elif mark == r"\iffalse" or _VERBATIM.fullmatch(mark):
            end = _end_of_hidden(text, end, mark, line)
        elif mark == "$" or _opening(mark, macros):
            closed, closing = _end_of_display(text, end, mark, macros)
            end = closed or end
            shown = text[found.start() : end]
            for comment in re.finditer(r"\\.|(%[^\n]*)", shown):
                if comment[1]:
                    yield Landmark("comment", comment[1], line + shown.count("\n", 0, comment.start()))
            if mark != "$" or closed is None:
                yield Landmark("display", shown, line, f"{closing} is missing" * (closed is None))
        line += text.count("\n", found.start(), end)
        position = end


def _squeezed(found: re.Match[str]) -> str:
    return "".join(found[0].split())


def _meant(mark: str, macros: Mapping[str, Macro]) -> list[str]:
    """The marks behind one, as a `\\begin{equation}` is behind a `\\be`."""
    marks = [mark]
    for each in islice(marks, _MAX_BEHIND):
        if each in macros:
            marks += [inner for inner in _marks_in(macros[each]) if inner not in marks[:_MAX_BEHIND]]
    return marks


@lru_cache(1024)
def _marks_in(macro: Macro) -> list[str]:
    return list(dict.fromkeys(map(_squeezed, _MARK.finditer(source(macro.body)))))[:_MAX_BEHIND]


def _opening(mark: str, macros: Mapping[str, Macro]) -> str | None:
    return next(filter(_DISPLAY.fullmatch, _meant(mark, macros)), None)


def _closing(opening: str) -> str:
    return {r"\[": r"\]"}.get(opening, opening.replace(r"\begin", r"\end"))


def _end_of_display(
    text: str, position: int, mark: str, macros: Mapping[str, Macro]
) -> tuple[int | None, str]:
    """And what closes it. None if it opens again first, or if a paragraph ends between dollar signs."""
    closing = _closing(mark if mark.startswith((r"\begin", "$")) else _opening(mark, macros) or "")
    is_whole = mark in macros and not mark.startswith(r"\begin") and closing in _meant(mark, macros)
    if is_whole and (closing != "$$" or macros[mark].count):
        for _ in range(macros[mark].count - (macros[mark].default is not None)):
            if (argument := _ARGUMENT.match(text, position)) is None:
                return None, "a brace"
            position = argument.end()
        return position, closing
    for found in _MARK.finditer(text, position):
        other = _squeezed(found)
        if closing == "$" and other in ("$", "$$"):
            return found.start() + 1, closing
        if closing != "$" and closing in _meant(other, macros):
            return found.end(), closing
        if other == mark or ("$" in closing and not other):
            break
    return None, closing


def _end_of_hidden(text: str, position: int, mark: str, line: int) -> int:
    """The end of what TeX does not typeset as mathematics. It does typeset what follows `\\else`."""
    if mark != r"\iffalse":
        if (end := text.find(_closing(mark), position)) < 0:
            raise error_at(line, f"{_closing(mark)} is missing")
        return end
    depth = 0
    for found in _MARK.finditer(text, position):
        if found[0] in (r"\fi", r"\else") and not depth:
            return found.end()
        depth += bool(re.match(r"\\if(?!f$|thenelse$)", found[0])) - (found[0] == r"\fi")
    raise error_at(line, "\\fi is missing")
