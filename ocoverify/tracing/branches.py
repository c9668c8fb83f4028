"""Tests that a learner could branch on, and that no stand-in can refuse.

`type(V) is Ball` asks V nothing, `y is x` asks neither array, and SymPy takes `beta == 1` for false although
beta may be 1.
"""

import dis
import numbers
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any

import sympy

from ..online.reach import is_users_module
from .oracles import Oracle, TracedDomain, TracedLoss
from .places import Place, current_place

_LOADS, _LOADS_ID = ("LOAD_FAST", "LOAD_DEREF"), ("LOAD_GLOBAL", "id")


@lru_cache(maxsize=256)
def _asked_for_their_type(code: CodeType) -> list[str]:
    """The local names that stand in `type(name)` or `name.__class__`."""
    names = []
    for first, second in pairwise(dis.get_instructions(code)):
        is_asked = first.argval == "type" or second.argval == "__class__"
        if is_asked and (load := second if first.argval == "type" else first).opname.startswith(_LOADS):
            names.append(load.argval[-1] if isinstance(load.argval, tuple) else load.argval)
    return names


@lru_cache(maxsize=256)
def _test_of_identity(code: CodeType) -> Place | None:
    """The first `id`, or `is` with anything but a constant, a global name or a class on its right."""
    for before, step in pairwise(dis.get_instructions(code)):
        is_tested = step.opname == "IS_OP" and before.opname not in ("LOAD_CONST", "LOAD_GLOBAL")
        if (is_tested and before.argval != "__class__") or (step.opname, step.argval) == _LOADS_ID:
            return Place(code.co_filename, (step.positions and step.positions.lineno) or 0)
    return None


def _may_go_either_way(left: Any, right: Any) -> bool:
    if not isinstance(left, sympy.Expr) or not isinstance(right, sympy.Expr | numbers.Real):
        return False
    gap = left - right
    positive = {symbol: sympy.Dummy(positive=True) for symbol in gap.free_symbols}
    return bool(positive) and gap.xreplace(positive).is_zero is None


def _is_users(frame: FrameType | None) -> bool:
    return frame is not None and is_users_module(frame.f_globals.get("__name__"))


@contextmanager
def watching_branches(oracle: Oracle) -> Iterator[None]:
    """Refuse such a test in users' code. This slows every call, so keep it to a round or two."""
    found: list[tuple[str, Place | None]] = []

    def on_event(frame: FrameType, event: str, _: Any) -> None:
        if event != "call":
            return
        code = frame.f_code
        if code.co_name in ("__eq__", "__ne__") and code.co_argcount == 2 and _is_users(frame.f_back):
            left, right = (frame.f_locals[name] for name in code.co_varnames[:2])
            if _may_go_either_way(left, right):
                action = f"tests whether {left} equals {right}, which depends on a symbol's value"
                found.append((action, current_place()))
        elif _is_users(frame):
            oracle.test_of_identity = oracle.test_of_identity or _test_of_identity(code)
            for name in _asked_for_their_type(code):
                if isinstance(frame.f_locals.get(name), TracedDomain | TracedLoss):
                    found.append((f"asks for the type of {name}", current_place()))

    before = sys.getprofile()
    sys.setprofile(on_event)
    try:
        yield
    finally:
        # Before Python 3.12, cProfile's hook can only be put back by the profiler itself.
        getattr(before, "enable", lambda: sys.setprofile(before))()
    if found:
        oracle.refuse(*found[0])
