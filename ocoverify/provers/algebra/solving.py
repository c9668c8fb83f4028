"""The algebraic prover, as a solver for the basic search and as a method of its own."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ...kernel.terms import Term
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from ..auto import NORMAL, within
from ..refutation import prove_basic
from .cases import relaxed
from .reading import Reading
from .search import Search

# By effort: the seconds for one goal, and the unknowns in one semidefinite program.
_SECONDS = (1.0, 6.0, 60.0)
_SIZES = (150, 700, 2000)


def refute_by_algebra(comparisons: Sequence[Theorem], effort: int = NORMAL) -> Theorem | None:
    """FALSE from scalar comparisons, the most important last. Atoms other than roots and norms are unknowns."""
    return relaxed(Search(_SIZES[effort]), Reading(comparisons).system)


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    """A proof of `goal` by algebra, or None."""
    search = partial(prove_basic, facts, goal, partial(refute_by_algebra, effort=effort))
    return within(min(_SECONDS[effort], seconds_left()), search)
