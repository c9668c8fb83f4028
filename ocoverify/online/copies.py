"""Private copies of a learner, so that no run changes the user's object or meets a used one."""

import copy
import dis
import functools
import gc
import io
import threading
from contextlib import suppress
from enum import Enum
from numbers import Number
from types import BuiltinMethodType, CellType, CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError
from .domain import Domain
from .learner import Learner
from .steps import is_sympy
from .watching import attributes

Value = TypeVar("Value")

CONSTANTS = (float, str, type(None), Number, bytes, type(...), range, Enum, np.generic, np.dtype, np.ufunc)
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
# A copy of these is impossible or would be another thing. A domain would also lose its compiled programs.
_SHARED = (*CONSTANTS, type, Domain, ModuleType, io.IOBase, *_LOCKS)


def private_copy(learner: Value) -> Value:
    """A deep copy of the learner and of what its functions close over, which shares what cannot change."""
    if isinstance(learner, Learner) and all(map(is_frozen, attributes(learner).values())):
        return copy.copy(learner)
    copies: dict[int, Any] = {}
    cells, bound = _prepared(learner, copies)
    try:
        for method in bound:
            copies[id(method)] = getattr(copy.deepcopy(method.__self__, copies), method.__name__)
        result = copy.deepcopy(learner, copies)
    except (TypeError, RecursionError, copy.Error) as error:
        raise InputError(
            f"each run plays its own copy of the learner, but copy.deepcopy fails on it: {error}. "
            "Make that part in start(), and keep it in the state"
        ) from None
    for cell in cells:
        # A function may well read what cannot be copied, such as a database.
        with suppress(TypeError, copy.Error):
            cell.cell_contents = copy.deepcopy(cell.cell_contents, copies)
    return result


def _prepared(learner: Any, copies: dict[int, Any]) -> tuple[list[CellType], list[Any]]:
    """New closure cells that still hold the old values, and the bound methods such as `history.append`.

    `deepcopy` shares both, which would leave them working on the user's object. `copies` is its memo.
    """
    cells: dict[int, CellType] = {}
    bound, seen, waiting = [], set(), [learner]
    while waiting:
        if id(part := waiting.pop()) in seen:
            continue
        seen.add(id(part))
        if _is_shared(part) or (type(part) is FunctionType and not part.__closure__):
            copies[id(part)] = part
        elif type(part) is FunctionType:
            old = part.__closure__ or ()
            new = tuple(cells.setdefault(id(cell), CellType(*gc.get_referents(cell))) for cell in old)
            twin = FunctionType(part.__code__, part.__globals__, part.__name__, part.__defaults__, new)
            twin.__kwdefaults__, copies[id(part)] = part.__kwdefaults__, functools.update_wrapper(twin, part)
            waiting += old
        else:
            bound += [part] if type(part) is BuiltinMethodType else []
            waiting += gc.get_referents(part)
    return [cell for cell in cells.values() if gc.get_referents(cell)], bound


def _is_shared(value: Any) -> bool:
    if type(value) is BuiltinMethodType:
        return isinstance(value.__self__, _SHARED)
    return isinstance(value, _SHARED) or type(value) in (object, type(np.sum)) or is_sympy(value)


def is_frozen(value: Any, within: tuple[int, ...] = ()) -> bool:
    """Whether the value is made of frozen dataclasses, tuples, constants and functions with no memory."""
    if _is_shared(value) or id(value) in within:
        return True
    if type(value) is FunctionType:
        parts = gc.get_referents(*(value.__closure__ or ()))
        if parts and _rebinds(value.__code__, value.__code__.co_freevars):
            return False
    elif isinstance(value, tuple):
        parts = list(value)
    elif getattr(getattr(value, "__dataclass_params__", None), "frozen", False):
        parts = list(attributes(value).values())
    else:
        return False
    return all(is_frozen(part, (*within, id(value))) for part in parts)


@functools.lru_cache(maxsize=1024)
def _rebinds(code: CodeType, names: tuple[str, ...]) -> bool:
    """Whether the code, or a function inside it, assigns to one of these names of an enclosing function."""
    return any(
        step.opname == "STORE_DEREF" and step.argval in names for step in dis.get_instructions(code)
    ) or any(_rebinds(inner, names) for inner in code.co_consts if isinstance(inner, CodeType))
