"""What all copies of a learner share, such as its class and globals, and putting that back after a run."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from functools import cache
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..errors import InputError
from .domain import Domain
from .reach import (
    GENERATORS,
    is_iterator,
    is_record,
    is_users,
    is_users_module,
    kept_by,
    parts,
    places_named_by,
    reachable,
)
from .watching import Variable, Watch

_CONTAINERS = (list, dict, set, deque, bytearray)


class Shared:
    """What the learner's code reaches through a class or a global name, as it is now.

    A copy of that would not be the object that the code sees. So the end of a `with` block puts it back.
    Random generators go on, or a simulation that draws its losses from the same one would repeat itself.
    """

    def __init__(self, learner: Any) -> None:
        self._packages: set[str] = set()
        code = [value for value in reachable([learner], self._held) if isinstance(value, type | FunctionType)]
        roots = [value for value in code if isinstance(value, type)]
        roots += [name for value in code if isinstance(value, FunctionType) for name in self._named(value)]
        self.objects = {id(value): value for value in reachable(roots, self._reached)}
        """Each by its id, which is the form of a memo of `deepcopy`."""
        if used_up := next(filter(is_iterator, self.objects.values()), None):
            raise InputError(
                f"the learner reaches an iterator ({type(used_up).__name__}) through a global or a class, "
                "and a run would use it up: make it in start(), and keep it in the state"
            )
        self._watch = Watch(filter(self._can_change, self.objects.values()))

    def __enter__(self) -> "Shared":
        return self

    def __exit__(self, *error: object) -> None:
        self.restore()

    def has_changed(self) -> bool:
        return bool(self._watch.changes())

    def restore(self) -> None:
        self._watch.restore()

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Yield to code other than the learner's. What that changes is its own, and is not put back."""
        during = Watch(value for value, _ in self._watch.held.values())
        yield
        for value, _ in during.changes():
            del self._watch.held[id(value)]

    def _is_own(self, module: Any) -> bool:
        return is_own_module(module, self._packages)

    def _held(self, value: Any) -> Any:
        """Return the parts that a copy has its own of."""
        if isinstance(value, FunctionType):
            return kept_by(value)
        if isinstance(value, type | Domain):
            return ()
        if is_record(value) and all(hasattr(type(value), name) for name in ("start", "predict", "update")):
            self._packages |= packages_of(value)
        return parts(value)

    def _named(self, function: FunctionType) -> list[Any]:
        if not self._is_own(function.__globals__.get("__name__")):
            return []
        places = places_named_by(function)
        return [Variable(space, name) for space, name in places if self._is_own(space.get("__name__"))]

    def _reached(self, value: Any) -> Any:
        if isinstance(value, Variable):
            return [value.space.get(value.name)]
        if isinstance(value, FunctionType):
            own = self._is_own(value.__module__)
            return [*kept_by(value), *(value.__closure__ or ()), *self._named(value)] if own else ()
        if isinstance(value, type):
            if not self._is_own(value.__module__) or issubclass(value, Enum):
                return ()
            members = (part for name, part in vars(value).items() if _is_member(name, part))
            return [*value.__bases__, *members]
        if isinstance(value, (Domain, Enum, ModuleType, *GENERATORS)):
            return ()
        return () if is_users(type(value)) and not self._is_own(type(value).__module__) else parts(value)

    def _can_change(self, value: Any) -> bool:
        if isinstance(value, type):
            return self._is_own(value.__module__) and not issubclass(value, Enum)
        if isinstance(value, np.ndarray):
            return value.flags.writeable and not value.dtype.hasobject
        if isinstance(value, (Variable, CellType, *_CONTAINERS)):
            return True
        # Other attributes are in the object's dictionary, which is watched as such.
        return self._is_own(type(value).__module__) and bool(getattr(type(value), "__slots__", ()))


def _is_member(name: str, value: Any) -> bool:
    """Whether it is the author's, and no note that Python or `dataclass` keeps on the class."""
    return not name.startswith("__") or isinstance(value, FunctionType)


def packages_of(learner: Any) -> set[str]:
    return {base.__module__.partition(".")[0] for base in type(learner).__mro__}


def is_own_module(module: Any, packages: set[str]) -> bool:
    """Tell whether a module is the user's. An installed one counts only if it is in a learner's packages."""
    package = str(module).partition(".")[0]
    return is_users_module(package) and (package in packages or not _is_installed(package))


@cache
def _is_installed(package: str) -> bool:
    folders = Path(getattr(sys.modules.get(package), "__file__", None) or "").parts
    return package != "__main__" and not {"site-packages", "dist-packages"}.isdisjoint(folders)
