"""The algebraic prover, as a solver for the basic search and as a method of its own."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from functools import cache, partial

from numpy.linalg import LinAlgError

from ...kernel import rules
from ...kernel.terms import FALSE, KernelError, Term, all_of, implies
from ...kernel.theorem import Theorem
from ...limits import seconds_left
from ..auto import NORMAL, THOROUGH, within
from ..refutation import prove_basic
from .cases import relaxed
from .lengths import as_scalars, with_lengths
from .powers import power_laws
from .reading import Reading
from .search import ELIMINATING, ORDERING, PARAMETRISING, Search
from .system import Satisfiable

_log = logging.getLogger(__name__)

# By effort: the seconds for one goal, and for one strategy the seconds and the size of its programs.
_SECONDS = (1.0, 8.0, 60.0)
_ROUNDS = ((0.4, 120), (2.0, 600), (10.0, 2000))


def _strategies(reading: Reading, effort: int) -> Iterator[tuple[float, partial[Theorem | None]]]:
    """Searches with their seconds. Each round repeats the last with more of both."""
    system, written = reading.system, reading.written_lengths
    every = [*written, *(x for x in reading.lengths if x not in written)]
    angles = cache(lambda: with_lengths(reading, written, triangles=True))
    scalars = cache(lambda: as_scalars(with_lengths(reading, every, triangles=len(reading.ring.vectors) > 2)))
    for level, (seconds, size) in enumerate(_ROUNDS[: effort + 1]):
        squares, eliminating = Search((), size), Search(ELIMINATING, size)
        if len(written) > 1 and not level:
            yield seconds, partial(Search((), 0), angles())
        if system.has_vectors:
            plain = partial(Search(ELIMINATING[:2], size), system)
            others = [partial(relaxed, eliminating, scalars())] if written or len(every) <= 3 else []
            first = [*others, plain] if written and len(every) <= 3 and level else [plain, *others]
            yield from ((seconds, search) for search in first)
            if len(written) > 1:
                yield seconds, partial(squares, angles())
        else:
            yield seconds, partial(eliminating, system)
            yield seconds, partial(Search(PARAMETRISING, size), system)
        yield seconds, partial(squares, system)
        if level and not system.has_vectors:
            yield seconds, partial(Search(ORDERING, 0), system)


def _guarded(search: partial[Theorem | None]) -> Theorem | None:
    """Numbers beyond floating point, or a certificate that the kernel rejects, are only a failed search."""
    try:
        return search()
    except (KernelError, OverflowError, RecursionError, LinAlgError):
        _log.debug("an algebraic search failed", exc_info=True)
        return None


def refute_by_algebra(comparisons: Sequence[Theorem], effort: int = NORMAL) -> Theorem | None:
    """FALSE from scalar comparisons, the most important last. Atoms other than roots and norms are unknowns."""
    try:
        for seconds, search in _strategies(Reading(comparisons), effort):
            if (falsity := within(min(seconds, seconds_left() / 2), partial(_guarded, search))) is not None:
                return falsity
    except Satisfiable:
        pass
    return None


def _on_z3s_word(comparisons: Sequence[Theorem]) -> Theorem | None:
    formula = implies(all_of(*(theorem.conclusion for theorem in comparisons)), FALSE)
    try:
        answer = within(seconds_left() * 0.7, partial(rules.ask_z3, formula))
    except KernelError:
        return None
    return None if answer is None else rules.modus_ponens(answer, rules.conjoin(*comparisons))


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    """A proof of `goal` by algebra, or None. Only at effort THOROUGH may it rest on z3's word."""
    facts = [*power_laws([goal, *(fact.conclusion for fact in facts)]), *facts]
    seconds = min(_SECONDS[effort], seconds_left() * (0.7 if effort == THOROUGH else 1))
    theorem = within(seconds, partial(prove_basic, facts, goal, partial(refute_by_algebra, effort=effort)))
    if theorem is None and effort == THOROUGH:
        return within(_SECONDS[effort], partial(prove_basic, facts, goal, _on_z3s_word))
    return theorem
