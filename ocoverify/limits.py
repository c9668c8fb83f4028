"""Cooperative time limits, which work in any thread and leave no process behind."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """The innermost time limit has passed."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Make `tick` raise after `seconds`, or sooner if an enclosing limit ends first."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    """What to pass to a solver that keeps its own clock. Infinite outside any limit."""
    return _deadline.get() - time.monotonic()


def tick() -> None:
    """Call this in every loop that may run long."""
    if time.monotonic() > _deadline.get():
        raise OutOfTime
