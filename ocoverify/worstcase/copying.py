"""Unused copies of a learner, so that no run changes the user's object or sees what another run left."""

import copy
import gc
import random
from collections import deque
from collections.abc import Iterator
from functools import partial
from types import CellType, FunctionType, MethodType
from typing import Any

import numpy as np

from ..errors import InputError
from ..online.learner import check_learner
from .purity import (
    GENERATORS,
    is_iterator,
    is_record,
    is_users,
    kept_by,
    named_by,
    parts,
    reachable,
)

_DATA = (dict, tuple, list, deque, set, frozenset, bytearray, np.ndarray, MethodType, partial, *GENERATORS)


class Copies:
    """Each call returns a copy of the learner, down to the closures and defaults of its functions.

    What its code reaches by a global name or through a class is shared, since a copy of that would not be the
    object that the code sees. So are libraries' objects. The copies draw in turn from one copy of each
    random generator, so that a learner that depends on its draws does not run alike twice.
    """

    def __init__(self, learner: Any) -> None:
        check_learner(learner)
        self.learner = learner
        held = {id(value): value for value in reachable([learner], _own_parts)}
        outside = [value for value in held.values() if not _is_copyable(value)]
        outside += [
            named for value in held.values() if _is_users_function(value) for named in named_by(value)
        ]
        self._shared = {id(value): value for value in reachable(outside)}
        if any(map(is_iterator, self._shared.values())):
            raise InputError(
                "the learner reaches an iterator through a global, a class or a built-in method, and a run "
                "would use it up: make it in `start`, and keep it in the state"
            )
        own = [value for key, value in held.items() if key not in self._shared]
        self._functions = list(filter(_is_users_function, own))
        self._shared |= {id(value): copy.deepcopy(value) for value in own if _is_seeded(value)}

    def __call__(self) -> Any:
        # deepcopy leaves functions alone, so it is told their copies, which are filled in afterwards.
        memo: dict[int, Any] = dict(self._shared)
        cells = {id(cell): cell for function in self._functions for cell in function.__closure__ or ()}
        new_cells = {key: CellType() for key in cells}
        for old in self._functions:
            closure = tuple(new_cells[id(cell)] for cell in old.__closure__ or ())
            memo[id(old)] = FunctionType(old.__code__, old.__globals__, old.__name__, None, closure)
        try:
            for key, cell in cells.items():
                for content in gc.get_referents(cell):
                    new_cells[key].cell_contents = copy.deepcopy(content, memo)
            for old in self._functions:
                for name in ("__defaults__", "__kwdefaults__", "__dict__", "__module__"):
                    setattr(memo[id(old)], name, copy.deepcopy(getattr(old, name), memo))
            return copy.deepcopy(self.learner, memo)
        except (TypeError, copy.Error) as error:
            raise InputError(
                f"each run needs an unused copy of the learner, and copying it fails: {error}"
            ) from None


def _is_users_function(value: Any) -> bool:
    return isinstance(value, FunctionType) and is_users(value)


def _is_seeded(value: Any) -> bool:
    return isinstance(value, GENERATORS) and _is_copyable(value)


def _is_copyable(value: Any) -> bool:
    if isinstance(value, random.SystemRandom):  # it has no state
        return False
    return isinstance(value, _DATA) or is_record(value) or is_iterator(value) or _is_users_function(value)


def _own_parts(value: Any) -> Iterator[Any]:
    if _is_users_function(value):
        yield from kept_by(value)
    elif _is_copyable(value):
        yield from parts(value)
