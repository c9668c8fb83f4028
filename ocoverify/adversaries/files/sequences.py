"""A sequence of losses with its domain, and the .npz and CSV files that hold one."""

import csv
import gc
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, LimitError
from ...files import write_atomically
from ...online import inputs
from ...online.domain import Domain
from ...online.domains import Ball, Box, Hull, Reals, Simplex
from ...online.learner import Learner
from ...online.logarithms import LogarithmicLoss
from ...online.losses import LinearLoss, Loss, QuadraticLoss
from ...online.playing import play
from ...online.run import LinearLosses, Run
from ...online.supervised_losses import AbsoluteLoss, HingeLoss, LogisticLoss, SquareLoss
from . import columns as column_roles
from .tables import LARGEST_FILE, Table, read_table

FORMAT, VERSION = "ocoverify-sequence", 2
EXAMPLES: dict[str, Any] = {
    "square": SquareLoss,
    "absolute": AbsoluteLoss,
    "hinge": HingeLoss,
    "logistic": LogisticLoss,
}
# The columns that follow a row's vector.
_NUMBERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("linear", "experts"), ()),
    **dict.fromkeys(EXAMPLES, ("label",)),
    "quadratic": ("mu",),
    "logarithmic": ("offset", "weight"),
}
KINDS = tuple(_NUMBERS)
_DOMAINS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "reals": (Reals, ()),
    "ball": (Ball, ("radius", "centre")),
    "box": (Box, ("lower", "upper")),
    "simplex": (Simplex, ()),
    "hull": (Hull, ("vertices",)),
}


@dataclass(frozen=True, eq=False, repr=False)
class LossSequence:
    """A LossSequence is a table of losses with one row a round, which can be played and saved.

    Parameters
    ----------
    rows
        Each is a gradient, experts' losses, features and then the label, a centre and then mu, or features
        and then the offset and the weight of a logarithm.
    domain, x1
        The set to play in, and the start.
    loss
        The kind of loss that the rows give, such as "linear", "square" or "hinge".
    passed_over
        The lines of its file that hold numbers but are no rounds: titles, totals and comments.

    Examples
    --------
    >>> import ocoverify as ov
    >>> ov.LossSequence([[1, 0], [1, 0]], ov.Ball(2)).play(ov.OGD(0.5)).regret()
    1.5
    """

    rows: np.ndarray
    domain: Domain | None = None
    x1: np.ndarray | None = None
    loss: str = "linear"
    passed_over: tuple[int, ...] = ()
    """The lines of the file that hold numbers but are no rounds: titles, totals and comments."""

    def __post_init__(self) -> None:
        if self.loss not in KINDS:
            raise InputError(f"the loss must be one of {', '.join(KINDS)}, not {self.loss!r}")
        rows = inputs.finite(self.rows, "the rows of a sequence")
        object.__setattr__(self, "rows", rows[:, None] if rows.ndim == 1 else rows)
        if self.rows.ndim != 2 or not self.T or self.dimension < 1:
            columns = "d" if self.is_linear else f"d + {len(_NUMBERS[self.loss])}"
            raise InputError(f"{self.loss} losses need rows of shape (T, {columns}), not {self.rows.shape}")
        if not isinstance(self.domain, Domain | None):
            raise InputError(f"the domain must be a set such as Ball(d), not {self.domain!r}")
        if self.domain is not None and self.domain.dimension != self.dimension:
            raise InputError(f"the losses have dimension {self.dimension}, but {self.domain!r} does not")
        if self.x1 is not None:
            object.__setattr__(self, "x1", inputs.vector(self.x1, "the start x1", self.dimension))

    @classmethod
    def of(cls, losses: Any, domain: Domain | None = None, x1: Any = None) -> "LossSequence":
        """From gradients, or from `Loss` objects that are all of one kind."""
        if isinstance(losses, LinearLosses):
            return cls(losses.gradients, domain, x1)
        losses = losses if isinstance(losses, np.ndarray) else list(losses)
        if not any(isinstance(loss, Loss) for loss in losses):
            return cls(losses, domain, x1)
        kinds, rows = zip(*map(_as_row, losses), strict=True)
        if len(set(kinds)) > 1:
            raise InputError(f"a file holds one kind of loss, not {' and '.join(sorted(set(kinds)))}")
        return cls(rows, domain, x1, kinds[0])  # type: ignore[arg-type]

    @property
    def is_linear(self) -> bool:
        return self.loss in ("linear", "experts")

    @property
    def T(self) -> int:
        return len(self.rows)

    @property
    def dimension(self) -> int:
        return self.rows.shape[1] - len(_NUMBERS[self.loss])

    @property
    def losses(self) -> Sequence[Loss]:
        if self.is_linear:
            return LinearLosses(self.rows)
        kind = (EXAMPLES | {"quadratic": QuadraticLoss, "logarithmic": LogarithmicLoss})[self.loss]
        return [kind(row[: self.dimension], *row[self.dimension :]) for row in self.rows]

    def play(self, learner: Learner, **options: Any) -> Run:
        if self.domain is None:
            raise InputError("this sequence has no domain: pass domain= when loading it")
        return play(learner, self.losses, self.domain, self.x1, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .npz or .csv file, whole or not at all. Both keep every digit."""
        check_suffix(path)
        if _is_npz(path):
            archive = io.BytesIO()
            np.savez_compressed(archive, rows=self.rows, **self._settings())
            return write_atomically(path, archive.getvalue())
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        for key, value in self._settings().items():
            writer.writerows([f"# {key}", *row] for row in np.atleast_2d(value).tolist())
        prefix = "g" if self.is_linear else "x"
        writer.writerow([*(f"{prefix}{i + 1}" for i in range(self.dimension)), *_NUMBERS[self.loss]])
        writer.writerows(self.rows.tolist())
        if text.tell() > LARGEST_FILE:
            raise LimitError(
                f"a CSV file of over {LARGEST_FILE // 10**6} MB could not be read again: use .npz"
            )
        write_atomically(path, text.getvalue())

    def _settings(self) -> dict[str, Any]:
        version = 2 if self.loss == "logarithmic" else 1  # The earliest that can hold the sequence.
        settings: dict[str, Any] = {"format": FORMAT, "version": version, "loss": self.loss, "rounds": self.T}
        if self.domain is not None:
            settings["domain"] = "custom"
        for name, (kind, fields) in _DOMAINS.items():
            if type(self.domain) is kind:
                settings |= {"domain": name, **{field: getattr(self.domain, field) for field in fields}}
        return settings if self.x1 is None else {**settings, "start": self.x1}

    def __repr__(self) -> str:
        return f"LossSequence({self.T} {self.loss} losses in dimension {self.dimension}, on {self.domain!r})"


def _is_npz(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".npz"


def check_suffix(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in (".npz", ".csv"):
        raise InputError(f"a sequence is saved as .npz or .csv, not as {Path(path).name}")


def _as_row(loss: Any) -> tuple[str, Any]:
    if type(loss) is LinearLoss and not loss.constant:
        return "linear", loss.gradient
    if type(loss) is QuadraticLoss and np.ndim(loss.mu) == 0 and not loss.linear.any() and not loss.constant:
        return "quadratic", [*loss.centre, loss.mu]
    if type(loss) is LogarithmicLoss:
        return "logarithmic", [*loss.features, loss.offset, loss.weight]
    for kind, example in EXAMPLES.items():
        if type(loss) is example:
            return kind, [*loss.features, loss.label]
    raise InputError(
        f"this {type(loss).__name__} cannot be saved: a file holds gradients, labelled examples, "
        "logarithms, or quadratics with a centre and a number mu"
    )


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """A long table is very many lists and no cycle, which the collector would walk again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collecting_no_garbage()
def load_sequence(
    path: str | os.PathLike[str],
    domain: Domain | Callable[[int], Domain] | None = None,
    *,
    loss: str | None = None,
    label: str | None = None,
    positive: str | None = None,
    skip: Sequence[str] = (),
    decimal: str | None = None,
    header: bool | None = None,
) -> LossSequence:
    r"""Return a saved sequence, or your own table with one round a row.

    Parameters
    ----------
    path
        A .npz or .csv file.
    domain
        A set, or a function of the dimension such as `Ball`. It replaces the file's.
    loss
        For your own table, the kind of loss that the rows give.
    label, positive, skip
        The name of the label's column, the label that counts as +1, and the columns to leave out.
    decimal
        The decimal mark, which settles numbers such as 1,234.
    header
        Whether a first row of numbers heads the columns.

    Returns
    -------
    LossSequence
        Its `play` runs a learner on it.

    Examples
    --------
    >>> import ocoverify as ov
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "gradients.csv")
    ...     _ = path.write_text("a,b\n1,0\n0,1\n1,0\n")
    ...     sequence = ov.load_sequence(path, ov.Ball)
    >>> sequence.T, sequence.dimension
    (3, 2)
    """
    loss = loss and str(loss).lower()
    skip = [skip] if isinstance(skip, str | int) else skip or []
    try:
        if _is_npz(path):
            if skip or (label, positive, decimal, header) != (None, None, None, None):
                raise InputError(
                    "--label, --positive, --skip, --decimal and --header apply to a table, not to a .npz file"
                )
            settings = _read_archive(path)
            kind, rows = _kind(settings, loss), settings["rows"]
            passed_over: tuple[int, ...] = ()
        else:
            table = read_table(path, decimal, header)
            settings = _table_settings(table)
            kind = _kind(settings, loss) if settings else loss or column_roles.default_loss(table, label)
            rows = column_roles.rows_of(table, kind, label, positive, skip)
            passed_over = () if settings else tuple(row.line for row in table.passed_over)
        sequence = LossSequence(rows, loss=kind, passed_over=passed_over)
        if "rounds" in settings and _number(settings, "rounds") != sequence.T:
            raise InputError(
                f"it says that it has {_number(settings, 'rounds'):g} rounds, but has {sequence.T}. "
                "If you edited it, correct or delete the line `# rounds`"
            )
        x1 = np.ravel(settings["start"]) if "start" in settings else None
        if domain is None:
            return replace(sequence, domain=_saved_domain(settings, kind, sequence.dimension), x1=x1)
        V = domain(sequence.dimension) if callable(domain) else domain
        sequence = replace(sequence, domain=V, x1=x1)
        return sequence if x1 is None or V.contains(x1) else replace(sequence, x1=None)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _read_archive(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST_FILE:
                raise LimitError(f"it unpacks to more than {LARGEST_FILE // 10**6} MB")
        with np.load(path, allow_pickle=False) as arrays:
            settings = dict(arrays)
    except LimitError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError, RuntimeError) as error:
        raise InputError(f"it is not a .npz file of plain arrays ({error})") from None
    if "rows" not in settings:
        raise InputError("it has no array `rows`. For arrays of your own, use LossSequence(array, domain)")
    return settings


def _table_settings(table: Table) -> dict[str, Any]:
    """What the `# key, value` lines of a saved file say. In any other file they are comments."""
    if not any(
        FORMAT in " ".join([key, *cells]).lower().replace(" ", "-") for key, cells, _ in table.remarks
    ):
        return {}
    settings: dict[str, Any] = {}
    for key, cells, line in table.remarks:
        if key in ("format", "loss", "domain"):
            settings[key] = "".join(cells[:1])
        elif key in ("version", "rounds", "start") or any(key in fields for _, fields in _DOMAINS.values()):
            settings.setdefault(key, []).append([table.number(cell, line, key) for cell in cells])
    return settings


def _word(settings: dict[str, Any], key: str) -> str:
    return str(settings.get(key, "")).lower()


def _number(settings: dict[str, Any], key: str) -> float:
    if key not in settings:
        raise InputError(f"its {key} is missing")
    return inputs.vector(np.ravel(inputs.floats(settings[key], key)), f"its {key}", 1)[0]


def _kind(settings: dict[str, Any], asked: str | None) -> str:
    if _word(settings, "format") != FORMAT:
        raise InputError(f"its format, in a CSV file the line `# format`, is not {FORMAT}")
    if (version := _number(settings, "version")) not in range(1, VERSION + 1):
        raise InputError(
            f"it has format version {version:g}, and this ocoverify reads versions 1 to {VERSION}"
        )
    return asked or _word(settings, "loss")


def _saved_domain(settings: dict[str, Any], kind: str, d: int) -> Domain | None:
    name = _word(settings, "domain")
    if name == "custom":
        raise InputError("its domain was defined by code, which a file does not hold: pass the domain")
    if not name:
        return Simplex(d) if kind == "experts" else None
    if name not in _DOMAINS:
        raise InputError(f"its domain must be one of {', '.join(_DOMAINS)}, not {name!r}")
    make, fields = _DOMAINS[name]
    if missing := [field for field in fields if field not in settings]:
        raise InputError(f"its {name} has no {' or '.join(missing)}")
    if make is Hull:
        return Hull(settings["vertices"])
    values = (np.squeeze(inputs.floats(settings[field], field)) for field in fields)
    return make(d, *values)
