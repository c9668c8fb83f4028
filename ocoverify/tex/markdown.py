"""Markdown and notebooks. As in Jupyter, formulas are set aside before the rest is parsed."""

from __future__ import annotations

import json
import json.decoder
import json.scanner
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token as Element

from ..errors import InputError
from .engine import OpenFile
from .lexing import Source
from .macros import Origin
from .outline import Frame
from .prose import Typesetter
from .tree import Mark, Place
from .vocabulary import DISPLAYS

_PARSER = MarkdownIt("commonmark").enable("table")
_HOLE = "\ue000"  # stands where a formula or a comment was
_OPENER = re.compile(
    rf"\\begin\{{(?:{'|'.join(DISPLAYS)}|aligned|gathered|split|cases|array)\*?\}}|\\[\[(]|\\.|\$\$?|`+|<!--"
)
_TEXT_WITH_MATH = r"\{(?:[^{}$]*\$[^{}$]*\$[^{}$]*\})?"
_INLINE = re.compile(
    rf"`[^`\n]+`\$|(?:[^$`\\\n{{]|\\.|\n(?![ \t]*\n)|{_TEXT_WITH_MATH}|`(?=[`\w])){{1,2000}}+\$(?![0-9])"
)
_BLANK_LINE = re.compile(r"\n[ \t]*\n|\Z")
_DIRECTIVE = re.compile(r"<!--\s*ocoverify\s*:(.*)-->", re.IGNORECASE | re.DOTALL)
_MATH_FENCES = ("math", "{math}")


class Page:
    """One Markdown text. `lines` has the number in the file of each of its lines."""

    def __init__(self, typesetter: Typesetter, text: str, path: Path, lines: Sequence[int]) -> None:
        self.typesetter, self.outline = typesetter, typesetter.outline
        self.text, self.path, self.lines = text.replace(_HOLE, " "), path, lines
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._found: dict[str, int] = {}  # where each closer was last found
        self._blank_lines = [found.start() for found in _BLANK_LINE.finditer(text)]
        self._spans = list(self._set_aside())
        self._unread = dict.fromkeys(range(len(self._spans)))
        self._rows = [0]  # the original row of each row that the parser sees
        self._row = 0

    def _row_of(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def _find(self, closer: str, position: int) -> int:
        """The end of the next `closer` comes back, or 0. No stretch of text is searched twice."""
        if 0 <= self._found.get(closer, 0) <= position:
            self._found[closer] = self.text.find(closer, position)
        return self._found[closer] + len(closer) if self._found[closer] >= 0 else 0

    def _set_aside(self) -> Iterator[tuple[int, int]]:
        code = {
            row
            for element in _PARSER.parse(self.text)
            if element.type in ("fence", "code_block") and element.map
            for row in range(*element.map)
        }
        position = 0
        while found := _OPENER.search(self.text, position):
            position = found.end()
            is_code = self._row_of(found.start()) in code
            if not is_code and (end := self._end_of(found[0], position)):
                position = end
                if found[0][0] != "`":
                    yield found.start(), end

    def _end_of(self, opener: str, position: int) -> int:
        paragraph_end = self._blank_lines[bisect_left(self._blank_lines, position)]
        if opener == "$":
            return found.end() if (found := _INLINE.match(self.text, position)) else 0
        if opener == "<!--":
            return self._find("-->", position)
        if opener == "$$" or opener.startswith(r"\begin"):
            return self._find(opener.replace(r"\begin", r"\end"), position) or paragraph_end
        if opener[0] == "`":
            return end if (end := self._find(opener, position)) <= paragraph_end else 0
        if opener in (r"\[", r"\("):
            # These also escape brackets, so only what looks like a formula is one.
            end = self._find(r"\]" if opener == r"\[" else r"\)", position)
            return (
                end
                if 0 < end <= paragraph_end and re.search(r"[\\=<>^_]", self.text[position : end - 2])
                else 0
            )
        return 0

    def read(self) -> None:
        pieces, position = [], 0
        for index, (start, end) in enumerate([*self._spans, (len(self.text),) * 2]):
            self._rows += range(self._row_of(position) + 1, self._row_of(start) + 1)
            pieces += [self.text[position:start], f"{_HOLE}{index}{_HOLE}" * (index < len(self._spans))]
            position = end
        for element in _PARSER.parse("".join(pieces)):
            self._block(element)
        for index in self._unread:
            start = self._spans[index][0]
            message, place = (
                "a formula in a link, an image or code is not read",
                self._place(self._row_of(start)),
            )
            if self.text.startswith(("$$", r"\begin", r"\["), start):
                self.outline.add(Mark("problem", message, place))
            else:
                self.typesetter.engine.note(message, place)

    def _place(self, row: int | None = None) -> Place:
        return Place(self.path, self.lines[self._row if row is None else row])

    def _block(self, element: Element) -> None:
        if element.map:
            self._row = self._rows[min(element.map[0], len(self._rows) - 1)]
        match element.type:
            case "heading_open":
                self.outline.open(Frame("heading", "", self._place(), level=min(int(element.tag[1]), 5)))
            case "bullet_list_open" | "ordered_list_open":
                name = "itemize" if element.tag == "ul" else "enumerate"
                self.outline.open(Frame("environment", name, self._place(), "list"))
            case "table_open":
                self.outline.open(Frame("environment", "tabular", self._place(), "table"))
            case "heading_close" | "bullet_list_close" | "ordered_list_close" | "table_close":
                self.outline.close()
            case "list_item_open" | "td_open" | "th_open":
                self.outline.add(Mark("item", "", self._place()))
            case "paragraph_open":
                self.outline.add(Mark("paragraph", "", self._place()))
            case "fence" if element.info.strip() in _MATH_FENCES:
                self._typeset(f"$$\n{element.content.rstrip()} $$", self._row, 1)
            case "html_block":
                self.outline.add(Mark("paragraph", "", self._place()))
                self._words(re.sub(r"<[^<>]*>", " ", element.content))
            case "inline":
                for child in element.children or []:
                    self._inline(child)

    def _inline(self, element: Element) -> None:
        if element.type == "text":
            self._words(element.content)
        elif element.type in ("softbreak", "hardbreak"):
            self.outline.write(" ", self._place())
            self._row = min(self._row + 1, len(self._starts) - 1)
        elif element.type == "code_inline":
            self.outline.add(Mark("command", r"\verb", self._place()))

    def _words(self, text: str) -> None:
        for index, piece in enumerate(text.split(_HOLE)):
            if index % 2 == 0:
                for part in filter(None, re.split(r"(?<=[.?!])( )", piece)):
                    self.outline.write(part, self._place())
            elif piece.isdecimal() and self._unread.pop(int(piece), True) is None:
                self._span(*self._spans[int(piece)])

    def _span(self, start: int, end: int) -> None:
        text, row = self.text[start:end], self._row_of(start)
        self._row = self._row_of(end)
        if directive := _DIRECTIVE.fullmatch(text):
            self.outline.add(
                Mark(
                    "comment",
                    " ".join(directive[1].split()),
                    self._place(row),
                    dict(self.typesetter.engine.meanings),
                )
            )
        elif not text.startswith("<!--"):
            if self.text[self._starts[row] : start][:10].lstrip().startswith(">"):
                text = re.sub(r"\n[ \t]*>[ >]*", lambda found: "\n".ljust(len(found[0])), text)
            if text.startswith("$`") and text.endswith("`$"):
                text = f"$ {text[2:-2]} $"
            elif text.startswith(r"\begin") and text[7:].partition("}")[0].rstrip("*") not in DISPLAYS:
                text = f"$${text}$$"
            self._typeset(text, row, start - self._starts[row] + 1)

    def _typeset(self, text: str, row: int, column: int) -> None:
        last = len(self._starts) - 1
        lines = [self.lines[min(each, last)] for each in range(row, row + text.count("\n") + 1)]
        self.typesetter.floor = len(self.outline.frames)
        self.typesetter.read(OpenFile(Source(text, self.path, lines, column), Origin.AUTHOR, ()))
        self.typesetter.close_frames(self.typesetter.floor)


class _Located(str):
    position: int


def _located_string(text: str, position: int, strict: bool) -> tuple[_Located, int]:
    value, end = json.decoder.scanstring(text, position, strict)  # type: ignore[attr-defined]
    located = _Located(value)
    located.position = position
    return located, end


def markdown_cells(text: str, path: Path) -> list[tuple[str, list[int]]]:
    """Each Markdown cell comes back with the line of the file on which each of its lines stands."""
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _located_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    breaks = [found.start() for found in re.finditer("\n", text)]
    cells = []
    try:
        for cell in decoder.decode(text)["cells"]:
            if cell["cell_type"] == "markdown" and (source := cell["source"]):
                cells.append(_joined([source] if isinstance(source, str) else source, breaks))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not a notebook") from None
    return cells


def _joined(parts: list[Any], breaks: list[int]) -> tuple[str, list[int]]:
    texts: list[str] = []
    lines: list[int] = []
    for part in parts:
        line = bisect_left(breaks, part.position) + 1
        if not texts or texts[-1].endswith("\n"):
            lines[-1:] = [line]
        texts.append(part.replace("\r\n", "\n").replace("\r", "\n"))
        lines += [line] * texts[-1].count("\n")
    return "".join(texts), lines
