"""Reading a CSV file as a table: its separator, its decimal mark, and its cells as numbers."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, LimitError
from .cells import decimal_mark, is_ambiguous, is_missing, is_numeric, value
from .layout import SAMPLE, Layout, Row

LARGEST_FILE = 200_000_000
_PLAIN = str.maketrans({"−": "-", "–": "-", "\u200b": "", "\ufeff": ""})
_SPLIT_NUMBER = re.compile(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?")


class Remark(NamedTuple):
    """A line that starts with #."""

    key: str
    cells: list[str]
    line: int


@dataclass(frozen=True)
class Table:
    names: list[str]
    """Each column's heading, or "" if it has none."""
    rows: list[Row]
    remarks: list[Remark]
    decimal: str | None
    """None if the file does not show which mark it uses."""
    passed_over: list[Row]
    """The titles, totals and comments that hold numbers."""

    def title(self, column: int) -> str:
        return repr(self.names[column]) if self.names[column] else str(column + 1)

    def column(self, column: int) -> list[str]:
        return self._cells[column :: len(self.names)]

    @cached_property
    def _cells(self) -> list[str]:
        """Row after row. A pass over the rows for each column is slow once they outgrow the CPU's cache."""
        return list(chain.from_iterable(row.cells for row in self.rows))

    @cached_property
    def _plain(self) -> np.ndarray | None:
        """The whole table, if every cell is a number as Python writes it."""
        return _floats(self._cells)

    def numbers(self, column: int) -> np.ndarray:
        if self.decimal == "." and self._plain is not None:
            return self._plain[column :: len(self.names)]
        cells, where = self.column(column), f"column {self.title(column)}"
        if self.decimal == "." and (values := _floats(cells)) is not None:
            return values
        if not any(map(is_numeric, cells)):
            raise InputError(
                f"{where} holds no numbers (line {self.rows[0].line} has {cells[0]!r}). "
                f"To leave it out, use --skip {self.title(column)}"
            )
        return np.array([self.number(row.cells[column], row.line, where) for row in self.rows])

    def number(self, cell: str, line: int, where: str) -> float:
        if self.decimal is None and is_ambiguous(cell):
            raise InputError(
                f"line {line}, {where}: the mark in {cell} may be a decimal mark or may group thousands. "
                "Name the decimal mark, with --decimal . or --decimal ,"
            )
        if not math.isfinite(number := value(cell, self.decimal or ".")):
            problem = f"{cell!r} is not a finite number" if cell else "the cell is empty"
            mark = f" with the decimal mark {self.decimal!r}" if is_numeric(cell) and self.decimal else ""
            raise InputError(f"line {line}, {where}: {problem}{mark}")
        return number


def _floats(cells: list[str]) -> np.ndarray | None:
    """The numbers, or None if some cell needs more care or a message."""
    with suppress(ValueError):
        values = np.fromiter(map(float, cells), float, len(cells))
        return values if np.isfinite(values).all() and "_" not in "".join(cells) else None
    return None


def read_table(path: str | os.PathLike[str], decimal: str | None = None, header: bool | None = None) -> Table:
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be . or , and not {decimal!r}")
    if Path(path).stat().st_size > LARGEST_FILE:
        raise LimitError(f"a table may have at most {LARGEST_FILE // 10**6} MB")
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError('it is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8"') from None
    text = text if text.isascii() else text.translate(_PLAIN)
    separator = _separator(text, decimal)
    rows, comments = _without_comments(_rows(text, separator), separator)
    remarks = list(map(_remark, comments))
    if rows and "# format" in rows[0].cells[1:]:
        raise InputError(f"line {rows[0].line}: settings such as `# format` must stay in the first column")
    layout = Layout(rows, header)
    names, body = _squared(_names(layout, remarks), layout.rounds, layout.width)
    _check_comments(comments, layout)
    if separator == "," and decimal is None and not any(names):
        _check_not_one_column(body, titled=body[0] is not rows[0])
    cells = chain.from_iterable([*(row.cells for row in body), *(remark.cells for remark in remarks)])
    # Between commas, 1.234 is no thousand. Nor is it anywhere else, unless some cell has a decimal comma.
    mark = decimal or decimal_mark(cells)
    if mark is None and separator != ";" and not any("," in cell for row in body for cell in row.cells):
        mark = "."
    return Table(
        names, body, remarks, mark, sorted(row for row in layout.rest + comments if row.holds_numbers)
    )


def _lines(text: str) -> Iterator[str]:
    """One at a time, where a `StringIO` would copy the text at four bytes a character."""
    return (line[0] for line in re.finditer(".*\n|.+", text))


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, without the empty cells at their end."""
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            if reader.line_num > line:
                _check_quoted_lines(raw, line, separator)
            cells = list(map(str.strip, raw))
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (line == 1 and cells[0].lower().startswith("sep=")):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} is not CSV, or opens a quote that is not closed: {error}") from None


def _check_quoted_lines(cells: list[str], line: int, separator: str) -> None:
    """A quoted cell may span lines, but one that holds rows of numbers has lost its closing quote."""
    for cell in cells:
        first, *later = (text.split(separator) for text in cell.split("\n"))
        rows = [pieces for pieces in later if len(pieces) > 1] + [first] * (len(first) >= max(2, len(cells)))
        if later and any(is_numeric(piece.strip(' "')) for pieces in rows for piece in pieces):
            raise InputError(
                f"line {line} opens a quote that is not closed on it, and takes in rows of numbers. "
                "Close or delete the quote"
            )


def _without_comments(everything: Iterator[Row], separator: str) -> tuple[list[Row], list[Row]]:
    rows: list[Row] = []
    comments: list[Row] = []
    for row in everything:
        first, is_heading = row.cells[0], row.cells[0] == "#" and len(row.cells) > 1 and separator != " "
        (rows if not first.startswith("#") or is_missing(first) or is_heading else comments).append(row)
    return rows, comments


def _remark(comment: Row) -> Remark:
    first, *cells = comment.cells
    key, *cells = cells if first == "#" and cells else (first[1:].strip(), *cells)
    return Remark(key.lower(), cells, comment.line)


def _check_comments(comments: list[Row], layout: Layout) -> None:
    for line, cells in comments:
        is_name = 0 not in layout.numeric and re.match(r"#\S", cells[0])
        if is_name and any(is_numeric(cell) for i, cell in enumerate(cells) if i in layout.numeric):
            raise InputError(
                f"line {line} may be a comment, or a round named {cells[0]!r}: "
                "put a space after the #, or take the # away"
            )


def _names(layout: Layout, remarks: list[Remark]) -> list[str]:
    """The headings. NumPy's `savetxt` writes them as a comment."""
    if layout.header:
        return layout.header.cells
    above = [[r.key, *r.cells] for r in remarks if r.line < layout.rounds[0].line]
    return next((names for names in reversed(above) if len(names) == layout.width), [])


def _separator(text: str, decimal: str | None) -> str:
    """The first that splits most lines with digits. A comma may be a decimal mark, so it comes last."""
    candidates = (line.strip("\n") for line in _lines(text) if not line.lstrip('"').startswith("#"))
    lines = list(islice((line for line in candidates if re.search(r"\d", line)), SAMPLE))

    def most(test: Callable[[str], Any]) -> bool:
        return 2 * sum(bool(test(line)) for line in lines) > len(lines)

    def splits(separator: str) -> bool:
        return most(lambda line: separator in re.sub(r'"[^"]*"', "", line))

    tabs_are_padding = most(lambda line: re.search(r"[,;] *\t|\t *[,;]", line))
    if found := next(filter(splits, ";|" if tabs_are_padding else "\t;|"), None):
        return found
    if most(lambda line: len(cells := line.split()) > 1 and all(map(_is_whole_cell, cells))):
        return " "
    if decimal == "," and most(lambda line: _SPLIT_NUMBER.fullmatch(line.strip())):
        return ";"
    return "," if most(lambda line: "," in line or len(line.split()) == 1) else " "


def _is_whole_cell(cell: str) -> bool:
    return "," not in (cell[0], cell[-1]) and not (
        math.isnan(value(cell, ".")) and math.isnan(value(cell, ","))
    )


def _squared(names: list[str], body: list[Row], width: int) -> tuple[list[str], list[Row]]:
    """Every row as wide as the header, and no column that is empty throughout."""
    width = len(names) or width
    for row in body:
        if len(row.cells) > width:
            raise InputError(
                f"line {row.line} has {len(row.cells)} cells, but "
                f"{'the header has' if names else 'most rows have'} {width}"
                + (". If commas are decimal marks, use --decimal ," if width == 1 else "")
            )
        row.cells.extend([""] * (width - len(row.cells)))
    names = names or [""] * width
    used = [i for i in range(width) if names[i] or any(row.cells[i] for row in body)]
    if len(used) == width:
        return names, body
    return [names[i] for i in used], [Row(row.line, [row.cells[i] for i in used]) for row in body]


def _check_not_one_column(body: list[Row], titled: bool) -> None:
    """0,25 on each line may be two columns, or one with decimal commas."""
    if len(body[0].cells) != 2 or not all(
        _SPLIT_NUMBER.fullmatch(",".join(filter(None, row.cells))) for row in body
    ):
        return
    pairs = [row.cells for row in body]
    odd = any(left == "-0" or not right or re.match(r"0\d", right) for left, right in pairs)
    if (
        titled
        or odd
        or (all(left == "0" for left, _ in pairs) and any(int(right[0]) > 1 for _, right in pairs))
    ):
        raise InputError(
            f"line {body[0].line}: {','.join(pairs[0])} may be two numbers, or one with a decimal comma. "
            "Name the decimal mark, with --decimal . or --decimal ,"
        )
