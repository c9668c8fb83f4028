"""The automatic prover: every method in turn, from the cheapest."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib import import_module

from ..errors import LimitError
from ..kernel.terms import Term
from ..kernel.theorem import Theorem
from ..limits import OutOfTime, seconds_left, tick, time_limit
from .linear import plainly
from .products import refute_by_few_products
from .refutation import decomposed, prove_basic

QUICK, NORMAL, THOROUGH = 0, 1, 2
ON_CRASH: ContextVar[Callable[[Exception], None] | None] = ContextVar("on_crash", default=None)
_log = logging.getLogger(__name__)

# Each of these has attempt(facts, goal, effort), which returns None at once for a goal that is not its kind.
_METHODS = ("coordinates", "sums", "witnesses", "analysis", "algebra")
_BASIC_SECONDS = (1.0, 2.0, 4.0)


def prove(facts: Sequence[Theorem], goal: Term, effort: int = NORMAL) -> Theorem | None:
    """A theorem that concludes `goal` and has no hypotheses beyond those of `facts`, or None.

    It raises `OutOfTime` when the enclosing `time_limit` passes.
    """
    return decomposed(facts, goal, partial(_any_method, effort=effort))


def within(seconds: float, search: partial[Theorem | None]) -> Theorem | None:
    """Run a search, and give up on it after `seconds` or when its terms grow too large."""
    try:
        with time_limit(seconds):
            return search()
    except (OutOfTime, LimitError, RecursionError):
        tick()  # an enclosing limit still ends the caller
        return None


@contextmanager
def surviving_crashes() -> Iterator[None]:
    """Searches are untrusted, so one that crashes has only found nothing."""
    try:
        yield
    except OutOfTime:
        raise
    except Exception as error:
        _log.debug("a search failed", exc_info=True)
        if (report := ON_CRASH.get()) is not None:
            report(error)


def _any_method(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    if (theorem := plainly(facts, goal)) is not None:
        return theorem
    light = partial(prove_basic, facts, goal, refute_by_few_products)
    theorem = within(min(_BASIC_SECONDS[effort] / 2, seconds_left() / 3), light)
    for name in _METHODS:
        if theorem is None:
            attempt = import_module(f"{__package__}.{name}").attempt
            with surviving_crashes():
                theorem = within(seconds_left(), partial(attempt, facts, goal, effort))
    if theorem is None and effort > QUICK:
        theorem = within(min(_BASIC_SECONDS[effort], seconds_left() / 3), partial(prove_basic, facts, goal))
    return theorem
