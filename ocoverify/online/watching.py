"""Noticing that a call changed an array, a container or an object, and undoing the change."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from .lanes import CannotBatch


def attributes(value: Any) -> dict[str, Any]:
    """The attributes that an object or a class itself holds, in its dictionary or in slots."""
    if isinstance(value, type):
        own = vars(value).copy()
        own.pop("__slotnames__", None)  # `copy` leaves this note on a class.
        return own
    held: Any = object.__getstate__(value)
    return {**(held[0] or {}), **held[1]} if isinstance(held, tuple) else dict(held or {})


class Watch:
    """What some values hold now, one level deep."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.held = {id(value): (value, _contents(value)) for value in values}

    def check(self) -> None:
        """If anything has changed, put it back and raise `CannotBatch`."""
        changed = [(value, old) for value, old in self.held.values() if not _is_same(_contents(value), old)]
        for value, old in changed:
            _restore(value, old)
        if changed:
            raise CannotBatch


def _contents(value: Any) -> Any:
    if type(value) is np.ndarray:
        return value.tobytes()
    return value.copy() if type(value) in (list, dict) else attributes(value)


def _is_same(new: Any, old: Any) -> bool:
    if type(old) is bytes:
        return new == old
    if type(old) is dict:
        return list(new) == list(old) and all(map(operator.is_, new.values(), old.values()))
    return len(new) == len(old) and all(map(operator.is_, new, old))


def _restore(value: Any, old: Any) -> None:
    if isinstance(value, np.ndarray):
        value[...] = np.frombuffer(old, value.dtype).reshape(value.shape)
    elif isinstance(value, list):
        value[:] = old
    elif isinstance(value, dict):
        value.clear()
        value.update(old)
    else:
        owner: Any = type if isinstance(value, type) else object
        new = attributes(value)
        for name in new.keys() - old.keys():
            owner.__delattr__(value, name)
        for name in old:
            if name not in new or new[name] is not old[name]:
                owner.__setattr__(value, name, old[name])
