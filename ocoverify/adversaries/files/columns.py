"""Which columns of a table are coordinates, which is the label, and which only count the rounds."""

import re
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from .cells import is_missing, is_numeric, value
from .tables import Table

_LABELS = ("label", "y", "target", "class", "outcome", "response")
_COUNTERS = re.compile(
    r"|#|[tin]|id|nr|no\.?|index|row|round|step|iter(ation)?|time(stamp)?|date(time)?|day|period|unnamed: 0"
)
_NOTES = re.compile(r"(note|remark|comment)s?")
_INTEGER = re.compile(r"\d{1,18}([.,]0*)?")
_TRUE = {"true": "false", "yes": "no", "y": "n", "positive": "negative", "pos": "neg", "+": "-"}


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def _named_labels(table: Table) -> list[int]:
    return [i for label in _LABELS for i, name in enumerate(table.names) if _key(name) == label]


def default_loss(table: Table, label: str | None) -> str:
    if label is not None or _named_labels(table):
        title = repr(label) if label else table.title(_named_labels(table)[0])
        raise InputError(
            f"column {title} looks like a label, so give --loss square, absolute, hinge or logistic. "
            "If the rows are gradients, use --loss linear"
        )
    return "linear"


def rows_of(
    table: Table, loss: str, label: str | None, positive: str | None, skip: Sequence[str]
) -> np.ndarray:
    """The numbers of each round, with the label last."""
    is_linear, is_classes = loss in ("linear", "experts"), loss in ("hinge", "logistic")
    if label is not None and is_linear:
        raise InputError(f"{loss} losses have no label column")
    if positive is not None and not is_classes:
        raise InputError("--positive applies to the hinge and logistic losses only")
    skipped = {_find(table, name) for name in skip if name != "none"}
    columns = [i for i in range(len(table.names)) if i not in skipped]
    target = None if label is None else _find(table, label)
    if len(columns) > 1 and "none" not in skip:
        columns = [i for i in columns if i == target or not _is_bookkeeping(table, i, may_ask=not skip)]
    if not is_linear and columns:
        named = [i for i in _named_labels(table) if i in columns]
        target = (named or columns[-1:])[0] if target is None else target
        columns = [i for i in columns if i != target]
    if not columns:
        raise InputError("no column is left for the coordinates")
    values = [table.numbers(i) for i in columns]
    if target is not None:
        values.append(_classes(table, target, positive) if is_classes else table.numbers(target))
    return np.column_stack(values)


def _find(table: Table, name: str) -> int:
    matches = [i for i, heading in enumerate(table.names) if heading and _key(heading) == _key(str(name))]
    if len(matches) > 1:
        raise InputError(f"{len(matches)} columns are called {name!r}: give the number of the one you mean")
    if matches:
        return matches[0]
    if str(name).isdecimal() and 1 <= int(name) <= len(table.names):
        return int(name) - 1
    titles = ", ".join(map(table.title, range(min(len(table.names), 20))))
    raise InputError(f"there is no column {name!r}. The columns are {titles}")


def _is_bookkeeping(table: Table, column: int, may_ask: bool) -> bool:
    """A column of notes, or one headed t, round, date or the like that holds rising integers or text."""
    name, cells = _key(table.names[column]), table.column(column)
    if _NOTES.fullmatch(name):
        return True
    counts_rounds = _COUNTERS.fullmatch(name) and (name or (column == 0 and any(table.names)))
    is_whole = all(map(_INTEGER.fullmatch, cells))
    numbers = [int(re.split("[.,]", cell)[0]) for cell in cells] if is_whole else []
    steps = np.diff(numbers)
    if counts_rounds:
        if (steps > 0).all() if is_whole else name.startswith("date") or not any(map(is_numeric, cells)):
            return True
        is_suspect = bool(name)
    else:
        is_first = is_whole and column == 0 and len(cells) > 3 and not re.fullmatch(r"[gx]\d+", name)
        is_suspect = is_first and numbers[0] < 2 and (steps == 1).all()
    if is_suspect and (may_ask or counts_rounds):
        raise InputError(
            f"column {table.title(column)} looks like the numbers of the rounds. "
            f"Leave it out with --skip {table.title(column)}, or keep it with --skip none"
        )
    return False


def _classes(table: Table, column: int, positive: str | None) -> np.ndarray:
    """Labels of -1 and +1, from two classes however they are written."""
    cells, where = table.column(column), f"column {table.title(column)}"
    for row, cell in zip(table.rows, cells, strict=True):
        if not cell or is_missing(cell):
            raise InputError(f"line {row.line}, {where}: the label is missing")
    if all(map(is_numeric, cells)):
        labels = np.array([f"{number + 0:g}" for number in table.numbers(column)])
    else:
        labels = np.array(list(map(_key, cells)))
    classes = sorted(set(labels.tolist()))
    listing = ", ".join(classes[:6]) + (", ..." if len(classes) > 6 else "")
    if positive is None:
        pairs = [("1", "0"), ("1", "-1"), *_TRUE.items()]
        positive = next((yes for yes, no in pairs if set(classes) <= {yes, no}), None)
        if positive is None:
            raise InputError(f"{where} has the labels {listing}: say which one is +1, with --positive")
    elif (positive := _class_name(str(positive), classes)) not in classes:
        raise InputError(f"{where} has no label {positive!r}, only {listing}")
    return np.where(labels == positive, 1.0, -1.0)


def _class_name(text: str, classes: list[str]) -> str:
    """+1 and 1.0 name the class 1."""
    return f"{value(text, '.') + 0:g}" if _key(text) not in classes and is_numeric(text) else _key(text)
