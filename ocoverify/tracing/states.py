"""A learner's state as a flat list of leaves, whatever containers hold them."""

import copy
import dataclasses
import re
from collections import deque
from collections.abc import Callable, Container
from types import SimpleNamespace
from typing import Any

from ..errors import LimitError
from ..online.newton import Metric
from .arrays import Arm, StandIn
from .formulas import TracedFormula
from .oracles import TracedDomain, TracedLoss

Path = tuple[Any, ...]
MAX_NESTING = 20


def _attributes(value: Any) -> list[str]:
    if isinstance(value, StandIn | Arm | TracedLoss | TracedDomain | TracedFormula | type) or callable(value):
        return []
    names = list(getattr(value, "__dict__", ()))
    if dataclasses.is_dataclass(value):
        return list(dict.fromkeys([*(field.name for field in dataclasses.fields(value)), *names]))
    return names if isinstance(value, SimpleNamespace) or type(value).__eq__ is object.__eq__ else []


def mapped(state: Any, change: Callable[[Path, Any], Any], path: Path = (), visit: Any = None) -> Any:
    """Return a copy of the state with each leaf changed. `visit` is shown each part first."""
    if visit is not None:
        visit(path, state)
    if len(path) > MAX_NESTING:
        raise LimitError(f"the learner's state is nested more than {MAX_NESTING} deep")
    if isinstance(state, Metric):  # one matrix
        return change(path, state)
    if isinstance(state, tuple | list | deque):
        keys = getattr(state, "_fields", range(len(state)))
        parts = [mapped(part, change, (*path, key), visit) for key, part in zip(keys, state, strict=True)]
        if isinstance(state, deque):
            return deque(parts, state.maxlen)
        return type(state)(*parts) if hasattr(state, "_fields") else type(state)(parts)
    if isinstance(state, dict):
        result = copy.copy(state)
        for key, part in state.items():
            result[key] = mapped(part, change, (*path, key), visit)
        return result
    if not (names := _attributes(state)):
        return change(path, state)
    result = copy.copy(state)
    for name in names:
        object.__setattr__(result, name, mapped(getattr(state, name), change, (*path, name), visit))
    return result


def leaves(state: Any) -> dict[Path, Any]:
    found: dict[Path, Any] = {}
    mapped(state, found.setdefault)
    return found


def kinds(state: Any) -> dict[Path, Any]:
    """Return the class of each container by its path, and None for each leaf. A list counts as a tuple."""
    found: dict[Path, Any] = {}

    def note(path: Path, part: Any) -> None:
        name = "tuple" if type(part) is list else type(part).__name__
        found[path] = (name, part.maxlen) if isinstance(part, deque) else name

    mapped(state, lambda path, leaf: found.update({path: None}), (), note)
    return found


def filled(state: Any, values: dict[Path, Any]) -> Any:
    return mapped(state, lambda path, leaf: values.get(path, leaf))


def written(path: Path) -> str:
    return "state" + "".join(f"[{key!r}]" for key in path)


def stem(path: Path, default: str) -> str:
    """Return a field's own name, and the position in any list below it."""
    named = [
        i
        for i, key in enumerate(path)
        if isinstance(key, str) and re.fullmatch(r"[A-Za-z]\w{0,30}", key, re.A)
    ]
    own, rest = (path[named[-1]], path[named[-1] + 1 :]) if named else (default, path)
    return own + "_".join(str(key) for key in rest if type(key) is int and key >= 0)


def new_name(stem: str, taken: Container[str]) -> str:
    name, count = stem, 1
    while name in taken:
        name = f"{stem}{'_' * stem[-1].isdigit()}{(count := count + 1)}"
    return name
