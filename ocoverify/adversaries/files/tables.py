"""Finding the table in a CSV file: its separator, its header, and its rows among titles and footers."""

import csv
import io
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError, LimitError
from .cells import decimal_mark, is_ambiguous, is_missing, is_numeric, value

LARGEST_FILE = 200_000_000
_SAMPLE = 200  # Rows from which the layout is learnt.
_PLAIN = str.maketrans({"−": "-", "–": "-", "\u200b": "", "\ufeff": ""})
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\b", re.IGNORECASE)
_UNITS = re.compile(r"[-%]?|[(\[].*[)\]]")
_GARBLED = re.compile(r"(?!\d+\.\d+\.\d+\b)\W{0,2}\d+[.,;\t|]-?\d")  # Such as $1.50 or 1.5;2, but no date.
_SPLIT_NUMBER = re.compile(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def lead(self) -> str:
        return next(filter(None, self.cells))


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

    def title(self, column: int) -> str:
        return repr(self.names[column]) if self.names[column] else str(column + 1)

    def column(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def numbers(self, column: int) -> np.ndarray:
        cells, where = self.column(column), f"column {self.title(column)}"
        if self.decimal == "." and "_" not in "".join(cells):
            with suppress(ValueError):  # Then some cell needs more care, or a message.
                if np.isfinite(values := np.array(list(map(float, cells)))).all():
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


def read_table(path: str | os.PathLike[str], decimal: str | None = None) -> Table:
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be . or , and not {decimal!r}")
    if Path(path).stat().st_size > LARGEST_FILE:
        raise LimitError(f"a table may have at most {LARGEST_FILE // 10**6} MB")
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        text = text if text.isascii() else text.translate(_PLAIN)
        separator = _separator(text, decimal)
        rows, remarks = _without_remarks(_rows(text, separator), separator)
    except UnicodeDecodeError:
        raise InputError('it is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8"') from None
    except csv.Error as error:
        raise InputError(f"it is not a CSV file: {error}") from None
    if rows and "# format" in rows[0].cells[1:]:
        raise InputError(f"line {rows[0].line}: settings such as `# format` must stay in the first column")
    names, body = _header_and_body(rows, remarks)
    if separator == "," and decimal is None and not any(names):
        _check_not_one_column(body, titled=body[0] is not rows[0])
    cells = chain.from_iterable([*(row.cells for row in body), *(remark.cells for remark in remarks)])
    # Between commas, 1.234 is no thousand. Nor is it anywhere else, unless some cell has a decimal comma.
    mark = decimal or decimal_mark(cells)
    if mark is None and separator != ";" and not any("," in cell for row in body for cell in row.cells):
        mark = "."
    return Table(names, body, remarks, mark)


def _rows(text: str, separator: str) -> Iterator[Row]:
    """The rows that hold anything, without the empty cells at their end."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for raw in reader:
        cells = list(map(str.strip, raw))
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (reader.line_num == 1 and cells[0].lower().startswith("sep=")):
            yield Row(reader.line_num, cells)


def _without_remarks(everything: Iterator[Row], separator: str) -> tuple[list[Row], list[Remark]]:
    rows, remarks = [], []
    for row in everything:
        first, is_heading = row.cells[0], row.cells[0] == "#" and len(row.cells) > 1 and separator != " "
        if not first.startswith("#") or is_missing(first) or is_heading:
            rows.append(row)
        elif first == "#" and len(row.cells) > 1:
            remarks.append(Remark(row.cells[1].lower(), row.cells[2:], row.line))
        else:
            remarks.append(Remark(first[1:].strip().lower(), row.cells[1:], row.line))
    return rows, remarks


def _separator(text: str, decimal: str | None) -> str:
    """The first that splits most lines with digits. A comma may be a decimal mark, so it comes last."""
    candidates = (line.strip("\n") for line in io.StringIO(text) if not line.lstrip('"').startswith("#"))
    lines = list(islice((line for line in candidates if re.search(r"\d", line)), _SAMPLE))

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


def _header_and_body(rows: list[Row], remarks: list[Remark]) -> tuple[list[str], list[Row]]:
    sample = [row.cells for row in rows[:_SAMPLE] if any(map(is_numeric, row.cells))]
    if not sample:
        raise InputError("it holds no rows of numbers")
    width = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    counts = Counter(i for cells in sample for i, cell in enumerate(cells) if is_numeric(cell))
    numeric = {i for i, count in counts.items() if 2 * count >= len(sample)} or set(counts)

    def filled(row: Row) -> int:
        return sum(is_numeric(cell) or is_missing(cell) for i, cell in enumerate(row.cells) if i in numeric)

    def is_caption(row: Row) -> bool:
        """A title or a note. A row of data with a fault in it is not one, and is reported later."""
        if _GARBLED.match(row.lead) and not re.search(r"[^\W\d]{3}", " ".join(row.cells)):
            return False
        return not filled(row) or (
            len(row.cells) < width and not is_numeric(row.lead) and not is_missing(row.lead)
        )

    most = max(map(filled, rows[:_SAMPLE]))
    start = next(i for i, row in enumerate(rows) if filled(row) == most)
    while start and not is_caption(rows[start - 1]):
        start -= 1
    above, body = [row.cells for row in rows[:start]], rows[start:]
    leads = Counter(row.lead for row in body if _SUMMARY.match(row.lead))  # One that recurs is a class label.
    while len(body) > 1 and (
        leads[body[-1].lead] == 1 or (len(body[-1].cells) < width and is_caption(body[-1]))
    ):
        body.pop()
    headers = [
        cells for cells in above if len(cells) >= min(2, width) and not all(map(_UNITS.fullmatch, cells))
    ]
    headers = headers or [
        [r.key, *r.cells] for r in remarks if len(r.cells) + 1 == width and r.line < body[0].line
    ]
    names = headers[-1] if headers else _numbered_header(body)
    return _squared(names, [row for row in body if row.cells != names or filled(row)], width)


def _numbered_header(body: list[Row]) -> list[str]:
    """pandas heads unnamed columns 0, 1, 2, which only an empty corner tells from a round."""
    first = body[0].cells
    labels = first[not first[0] :]
    if len(body) < 2 or len(first) < 2 or labels != [str(i) for i in range(len(labels))]:
        return []
    if not first[0]:
        return body.pop(0).cells
    if all(not cell.lstrip("-").isdigit() for row in body[1:_SAMPLE] for cell in row.cells):
        raise InputError(
            f"line {body[0].line} may number the columns or be the first round: "
            "delete it, or put a header of names above it"
        )
    return []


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
