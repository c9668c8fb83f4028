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
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from ..online.learner import Learner

_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "sympy", "mpmath", "cvxpy", "ocoverify"}
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator)
_WRAPPERS = (MethodType, BuiltinMethodType, MethodWrapperType, partial, property, staticmethod, classmethod)


def random_states(*roots: Any) -> list[Any]:
    """The state of each random generator that the roots can reach."""
    return [_fingerprint(value) for value in reachable(roots) if isinstance(value, GENERATORS)]


def contents(*roots: Any) -> list[Any]:
    """A list that changes with anything that the roots can reach. An iterator always counts as changed."""
    return [_fingerprint(value) for value in reachable(roots)]


def _fingerprint(value: Any) -> Any:
    if isinstance(value, random.SystemRandom) or is_iterator(value):
        return object()
    if isinstance(value, GENERATORS):
        return pickle.dumps(value)
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, numbers.Rational | str | bytes):
        return value
    return repr(value) if isinstance(value, numbers.Number | bytearray) else type(value)


def is_users_module(name: Any) -> bool:
    return str(name).partition(".")[0] not in _LIBRARIES


def is_users(definition: Any) -> bool:
    return is_users_module(definition.__module__)


def is_iterator(value: Any) -> bool:
    return isinstance(value, Iterator) and not isinstance(value, io.IOBase)


def is_record(value: Any) -> bool:
    """Whether it is a learner, or another object whose attributes are the user's own."""
    return isinstance(value, Learner | SimpleNamespace) or (
        is_users(type(value)) and not isinstance(value, type)
    )


def parts(value: Any) -> Iterator[Any]:
    """The objects that a value holds, or that its code can name."""
    if isinstance(value, Mapping):
        yield from (part for item in value.items() for part in item)
    elif isinstance(value, tuple | list | deque | set | frozenset):
        yield from value
    elif isinstance(value, FunctionType):
        yield from (*kept_by(value), *named_by(value)) if is_users(value) else [vars(value)]
    elif isinstance(value, type):
        for base in filter(is_users, value.__mro__):
            yield from (part for name, part in vars(base).items() if name != "__slotnames__")  # copy's cache
    elif isinstance(value, _WRAPPERS):
        names = ("__self__", "__func__", "fget", "func", "args", "keywords")
        yield from (getattr(value, name, None) for name in names)
    if is_record(value):
        yield from (type(value), getattr(value, "__dict__", None))
        slots = (name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()))
        yield from (getattr(value, name, None) for name in slots)


def reachable(roots: Iterable[Any], parts: Callable[[Any], Iterable[Any]] = parts) -> Iterator[Any]:
    """Through containers, and the attributes, closures and globals of users' code."""
    pending, seen = list(roots), {}
    while pending:
        yield (value := pending.pop())
        if id(value) not in seen:
            seen[id(value)] = value  # kept alive, so that its id stays its own
            pending += parts(value)


def kept_by(function: FunctionType) -> list[Any]:
    """Its defaults, its attributes and its closure."""
    closure = (part for cell in function.__closure__ or () for part in gc.get_referents(cell))
    return [function.__defaults__, function.__kwdefaults__, vars(function), *closure]


def named_by(function: FunctionType) -> list[Any]:
    """Each global or attribute of a module that its code names."""
    names = sorted(_names(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    found += [sys.modules[name] for name in names if name in sys.modules]  # imported inside the function
    found += [part for part in kept_by(function) if isinstance(part, ModuleType)]
    modules = set()
    for value in found:
        if isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            found += [vars(value)[name] for name in names if name in vars(value)]
    return found


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_names(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )
