"""Cooperative time limits, which work in any thread and leave no process behind."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_work_deadline: ContextVar[float | None] = ContextVar("work_deadline", default=None)  # in CPU time


class OutOfTime(Exception):
    """The innermost time limit has passed."""


@contextmanager
def time_limit(seconds: float, *, of_work: bool = False) -> Iterator[None]:
    """Make `tick` raise after `seconds`, or sooner if an enclosing limit ends first.

    With `of_work`, this limit and all inside it count the thread's CPU time, so that a busy machine
    does not change what a search finds.
    """
    if (enclosing := _work_deadline.get()) is not None or of_work:
        work = _work_deadline.set(min(enclosing or math.inf, time.thread_time() + seconds))
        clock = _deadline.set(_deadline.get())
    else:
        work = _work_deadline.set(None)
        clock = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(clock)
        _work_deadline.reset(work)


def seconds_left() -> float:
    """What to pass to a solver that keeps its own clock. Infinite outside any limit."""
    left, work = _deadline.get() - time.monotonic(), _work_deadline.get()
    return left if work is None else min(left, work - time.thread_time())


def tick() -> None:
    """Call this in every loop that may run long."""
    if seconds_left() < 0:
        raise OutOfTime
