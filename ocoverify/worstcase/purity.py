"""What a learner could remember or draw outside the vectors and counters that tracing sees.

Two runs that agree do not rule out a rare random restart, or a hidden counter that matters late.
"""

import gc
import io
import numbers
import pickle
import random
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..online.learner import Learner

_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "sympy", "mpmath", "cvxpy", "ocoverify"}
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator)


def random_states(*roots: Any) -> list[Any]:
    """The state of each random generator that the roots can reach."""
    return [_fingerprint(value) for value in reachable(roots) if isinstance(value, _GENERATORS)]


def contents(*roots: Any) -> list[Any]:
    """A list that changes with anything that the roots can reach. An iterator always counts as changed."""
    return [_fingerprint(value) for value in reachable(roots)]


def _fingerprint(value: Any) -> Any:
    if isinstance(value, random.SystemRandom | Iterator) and not isinstance(value, io.IOBase):
        return object()
    if isinstance(value, _GENERATORS):
        return pickle.dumps(value)
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, numbers.Rational | str | bytes):
        return value
    return repr(value) if isinstance(value, numbers.Number | bytearray) else type(value)


def reachable(roots: Iterable[Any]) -> Iterator[Any]:
    """Through containers, and the attributes, closures and globals of users' code."""
    pending, seen = list(roots), {}
    while pending:
        yield (value := pending.pop())
        if id(value) not in seen:
            seen[id(value)] = value  # kept alive, so that its id stays its own
            pending += _parts(value)


def is_users_module(name: Any) -> bool:
    return str(name).partition(".")[0] not in _LIBRARIES


def _is_users(definition: Any) -> bool:
    return is_users_module(definition.__module__)


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        yield from (part for item in value.items() for part in item)
    elif isinstance(value, tuple | list | deque | set | frozenset):
        yield from value
    elif isinstance(value, FunctionType):
        yield from _used_by(value) if _is_users(value) else [vars(value)]
    elif isinstance(value, type):
        for base in filter(_is_users, value.__mro__):
            yield from (part for name, part in vars(base).items() if name != "__slotnames__")  # copy's cache
    elif isinstance(value, MethodType | BuiltinMethodType | partial | property | staticmethod | classmethod):
        names = ("__self__", "__func__", "fget", "func", "args", "keywords")
        yield from (getattr(value, name, None) for name in names)
    if isinstance(value, Learner | SimpleNamespace) or (
        _is_users(type(value)) and not isinstance(value, type)
    ):
        yield from (type(value), getattr(value, "__dict__", None))
        slots = (name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()))
        yield from (getattr(value, name, None) for name in slots)


def _used_by(function: FunctionType) -> Iterator[Any]:
    """Its defaults, its closure, and each global or attribute of a module that its code names."""
    yield from (function.__defaults__, function.__kwdefaults__, vars(function))
    names = sorted(_names(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    found += [sys.modules[name] for name in names if name in sys.modules]  # imported inside the function
    found += [part for cell in function.__closure__ or () for part in gc.get_referents(cell)]
    modules = set()
    for value in found:
        if isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            found += [vars(value)[name] for name in names if name in vars(value)]
    yield from found


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )
