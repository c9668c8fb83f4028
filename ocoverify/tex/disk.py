"""Finding and reading a document's files, within limits. Nothing is ever written."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError, LimitError

MAX_CHARACTERS = 2_000_000  # of one file or string
MAX_CHARACTERS_IN_ALL = 10_000_000
MAX_FILES = 2_000  # counting each time that one is included


class Disk:
    def __init__(self) -> None:
        self.read_paths: list[Path] = []
        self.in_memory: dict[str, tuple[str, Path | None, int]] = {}  # filecontents: text, path and line
        self.checked: Path | None = None  # while a main document is read for the sake of this chapter
        self._characters = self._openings = 0

    def read(self, path: Path, limit: int = MAX_CHARACTERS) -> str:
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(limit + 1)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
        check_length(text, str(path), limit)
        if path not in self.read_paths:
            self.read_paths.append(path)
        return text

    def count(self, text: str) -> None:
        self._openings += 1
        self._characters += len(text)
        if self._openings > MAX_FILES:
            raise LimitError(f"the document includes more than {MAX_FILES:,} files")
        if self._characters > MAX_CHARACTERS_IN_ALL:
            raise LimitError(f"the files together are longer than {MAX_CHARACTERS_IN_ALL:,} characters")


def check_length(text: str, name: str, limit: int = MAX_CHARACTERS) -> None:
    if len(text) > limit:
        raise LimitError(f"{name} is longer than {limit:,} characters")


def find(names: Iterable[str], folders: tuple[Path, ...]) -> Path | None:
    """The first ordinary file comes back that has one of the names in one of the folders."""
    for folder in folders:
        for name in names:
            if os.path.isfile(path := folder / name):
                short = Path(os.path.normpath(path))
                return short if is_same(short, path) else path
    return None


def is_same(first: Path | None, second: Path | None) -> bool:
    return bool(first and second and os.path.realpath(first) == os.path.realpath(second))
