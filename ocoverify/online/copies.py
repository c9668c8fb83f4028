"""Private copies of a learner, so that no run changes the user's object or meets a used one."""

import copy
import dataclasses
import gc
import io
import threading
from enum import Enum
from numbers import Number
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError
from .domain import Domain
from .steps import is_sympy

Value = TypeVar("Value")

CONSTANTS = (Number, str, bytes, type(None), type(...), range, Enum, np.generic, np.dtype, np.ufunc)
_CODE = (type, FunctionType, BuiltinFunctionType)
# A copy of these is impossible or would be another thing. A domain would also lose its compiled programs.
_SHARED = (Domain, ModuleType, io.IOBase, type(threading.Lock()), type(threading.RLock()))


def private_copy(learner: Value) -> Value:
    """A deep copy of the learner, which shares only its functions, modules, domains, files and locks."""
    try:
        return copy.deepcopy(learner, _shared_parts(learner))
    except (TypeError, copy.Error) as error:
        raise InputError(
            f"each run plays its own copy of the learner, but copy.deepcopy fails on it: {error}. "
            "Make that part in start(), and keep it in the state"
        ) from None


def _shared_parts(learner: Any) -> dict[int, Any]:
    shared, seen, waiting = {}, set(), [learner]
    while waiting:
        if isinstance(part := waiting.pop(), CONSTANTS + _CODE) or id(part) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, _SHARED) or type(part) is object or is_sympy(part):
            shared[id(part)] = part
        else:
            waiting += gc.get_referents(part)
    return shared


def is_frozen(value: Any) -> bool:
    """Whether the value is made of frozen dataclasses, tuples and constants, so that play leaves it alone."""
    if isinstance(value, CONSTANTS + _CODE + _SHARED) or is_sympy(value):
        return True
    if isinstance(value, tuple):
        return all(map(is_frozen, value))
    return (
        dataclasses.is_dataclass(value)
        and value.__dataclass_params__.frozen  # type: ignore[attr-defined]
        and all(is_frozen(getattr(value, field.name, None)) for field in dataclasses.fields(value))
    )
