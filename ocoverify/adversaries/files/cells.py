"""Numbers as spreadsheets print them."""

import math
import re
from collections.abc import Iterable

_NUMERIC = re.compile(r"[-+(]?[.,]?\d[\d.,'’\s]{0,400}(?:[eE][-+]?\d+)?\)?\s?%?|[-+]?\d+/\d+")
_MISSING = re.compile(r"[-+]?(?:nan|inf|infinity)|#?n/?a|null|\?|#[a-z/0]+[!?]", re.IGNORECASE)
_EITHER = re.compile(r"[-+(]?[1-9]\d{0,2}[.,]\d{3}\)?\s?%?")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


def is_numeric(cell: str) -> bool:
    """Whether the cell is meant as a number, under either decimal mark."""
    return bool(_NUMERIC.fullmatch(cell))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def is_ambiguous(cell: str) -> bool:
    """1,234 and 1.234 are different numbers under the two decimal marks."""
    return bool(_EITHER.fullmatch(cell))


def value(cell: str, mark: str) -> float:
    """The number in a cell, or NaN."""
    if not is_numeric(cell):
        return math.nan
    if cell.endswith("%"):
        return value(cell[:-1].rstrip(), mark) / 100
    if cell[0] + cell[-1] == "()":
        return -value(cell[1:-1], mark)
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-+\d{mark}]", "", cell)
    elif mark == "," and "." in cell:
        return math.nan
    top, _, bottom = cell.replace(mark, ".").partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the first telling cell uses, or None if no cell tells."""
    for cell in cells:
        if "." in cell or "," in cell:
            readable = [mark for mark in ".," if not math.isnan(value(cell, mark))]
            if len(readable) == 1:
                return readable[0]
    return None
