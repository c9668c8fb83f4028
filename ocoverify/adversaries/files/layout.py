"""Which lines of a file are its header, which are rounds, and which are titles and notes.

A line that could be a round is read as one, so that a fault in it is reported and the line is not lost.
"""

import math
import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ...errors import InputError
from .cells import is_missing, is_numeric, value

SAMPLE = 200  # Rows from which the layout is learnt.
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\b", re.IGNORECASE)
_UNITS = re.compile(r"[-%]?|[(\[].*[)\]]")
_GARBLED = re.compile(r"(?!\d+\.\d+\.\d+\b)\W{0,2}\d+[.,;\t|]-?\d")  # Such as $1.50 or 1.5;2, but no date.
_WORD = re.compile(r"[^\W\d]{3}")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def lead(self) -> str:
        return next(filter(None, self.cells))

    @property
    def holds_numbers(self) -> bool:
        return any(map(is_numeric, self.cells))


def _pattern(cell: str) -> str:
    """The cell with 9 for each run of digits and a for each run of letters, as in 9-9-9 for a date."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell))


class Layout:
    """The rows of a file, as `header`, `rounds`, and the `rest` that is passed over."""

    def __init__(self, rows: list[Row], has_header: bool | None) -> None:
        self._sample = [row for row in rows[:SAMPLE] if row.holds_numbers]
        if not self._sample:
            raise InputError("it holds no rows of numbers")
        self.width = Counter(len(row.cells) for row in reversed(self._sample)).most_common(1)[0][0]
        counts = Counter(i for row in self._sample for i, cell in enumerate(row.cells) if is_numeric(cell))
        self.numeric = {i for i, count in counts.items() if 2 * count >= len(self._sample)} or set(counts)
        """The columns that hold numbers."""

        start = max(range(min(len(rows), SAMPLE)), key=lambda i: self._filled(rows[i]))
        self._below = rows[start:]
        while start and self._could_be_round(rows[start - 1]):
            start -= 1
        self.rest, self.rounds = rows[:start], rows[start:]
        headers = [row for row in self.rest if self._could_be_header(row)]
        self.header = headers[-1] if headers else None
        if headers:
            self.rest.remove(headers[-1])
            self.rounds = [row for row in self.rounds if row.cells != headers[-1].cells or self._filled(row)]
        elif self._starts_with_headings() if has_header is None else has_header:
            self.header = self.rounds.pop(0)
        if not self.rounds:
            raise InputError("it holds no rows of numbers below the header")
        self._take_off_the_foot()

    def _filled(self, row: Row) -> int:
        return sum(
            is_numeric(cell) or is_missing(cell) for i, cell in enumerate(row.cells) if i in self.numeric
        )

    def _labels(self, row: Row) -> set[tuple[int, str]]:
        """The pattern of each cell in a column of text, such as dates or names."""
        return {(i, _pattern(cell)) for i, cell in enumerate(row.cells) if cell and i not in self.numeric}

    @cached_property
    def _usual_labels(self) -> set[tuple[int, str]]:
        rows = [row for row in self._below[1:SAMPLE] if self._filled(row)] or self._below[:1]
        return set().union(*map(self._labels, rows))

    def _could_be_round(self, row: Row) -> bool:
        if self._filled(row) or self._is_garbled(row):
            return True
        # With words where the numbers belong it is a header, unless it is dated like the rounds.
        is_blank = not any(cell for i, cell in enumerate(row.cells) if i in self.numeric)
        patterns = {pattern for _, pattern in self._labels(row) & self._usual_labels}
        return any(is_blank or ("9" in pattern and pattern != "a9") for pattern in patterns)

    def _is_garbled(self, row: Row) -> bool:
        """Whether it holds numbers with a unit, or is a whole round in one cell."""
        if _GARBLED.match(row.lead) and not _WORD.search(" ".join(row.cells)):
            return True
        pieces = re.split(r"\s*[,;|\t]\s*", row.lead)
        return len(row.cells) == 1 < self.width and sum(map(is_numeric, pieces)) >= len(self.numeric)

    def _could_be_header(self, row: Row) -> bool:
        return len(row.cells) >= min(2, self.width) and not all(map(_UNITS.fullmatch, row.cells))

    def _starts_with_headings(self) -> bool:
        """Whether the first row of numbers heads the columns. Only pandas' empty corner shows that."""
        first, *others = self.rounds[:SAMPLE]
        cells = [cell for i, cell in enumerate(first.cells) if i in self.numeric and cell]
        if not others:
            return False
        if first.cells == ["", *map(str, range(len(first.cells) - 1))]:
            return True
        is_dated = all("9" in pattern for _, pattern in self._usual_labels)
        is_unlike = is_dated and any("9" not in pattern for _, pattern in self._labels(first))
        if (is_unlike and self._usual_labels) or _number_columns(cells, others):
            raise InputError(
                f"line {first.line} may number the columns or be the first round: say which, "
                "with --header or --no-header"
            )
        return False

    def _take_off_the_foot(self) -> None:
        leads = Counter(row.lead for row in self.rounds if _SUMMARY.match(row.lead))  # A class label recurs.
        foot = []
        while len(self.rounds) > 1 and (leads[(last := self.rounds[-1]).lead] == 1 or self._is_note(last)):
            foot.append(self.rounds.pop())
        for row in foot:
            if row.holds_numbers and not self._is_summary(row):
                raise InputError(
                    f"line {row.line} starts with {row.lead!r}, but is not the columns' sums or means. "
                    "If it is a round, rename it. If not, delete it or start it with #"
                )
        self.rest += reversed(foot)

    def _is_note(self, row: Row) -> bool:
        return len(row.cells) < self.width and not row.holds_numbers and not self._could_be_round(row)

    def _is_summary(self, row: Row) -> bool:
        """Whether each of its numbers is its column's sum or mean, as far as the digits show."""
        return any(
            all(
                _sums_up(cell, [each.cells[i] for each in self.rounds if i < len(each.cells)], mark)
                for i, cell in enumerate(row.cells)
                if is_numeric(cell)
            )
            for mark in ".,"
        )


def _number_columns(cells: list[str], others: list[Row]) -> bool:
    """Whether the cells could be headings such as 0, 1, 2, or years, or whole numbers over fractions."""
    if not cells or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = {after - before for before, after in pairwise(numbers)}
    if all(1900 <= number <= 2100 for number in numbers) and len(set(numbers)) == len(numbers):
        return True
    if steps == {1} and (numbers[0] == 0 or len(numbers) > 2):
        return True
    is_rising = min(steps) > 0 if steps else numbers == [0]
    return is_rising and not any(cell.lstrip("-").isdecimal() for row in others for cell in row.cells)


def _sums_up(total: str, column: list[str], mark: str) -> bool:
    numbers = [number for cell in column if not math.isnan(number := value(cell, mark))]
    rounding = sum(_last_digit(cell, mark) for cell in column if mark in cell) / 2
    return any(
        abs(value(total, mark) - math.fsum(numbers) / count)
        <= _last_digit(total, mark) / 2 + rounding / count + 1e-9 * sum(map(abs, numbers)) / count
        for count in (1, len(numbers) or 1)
    )


def _last_digit(cell: str, mark: str) -> float:
    """The worth of a 1 in the last place of the number."""
    digits, _, exponent = cell.lower().partition("e")
    unit = re.sub(r"0(\D*)$", r"1\1", re.sub(r"\d", "0", digits)).lstrip("-+")
    worth = abs(value(unit + (exponent and f"e{exponent}"), mark))
    return 0.0 if math.isnan(worth) else worth
