"""Deciding a claim: the searches for a counterexample and for a proof take turns."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from numbers import Real
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError, LimitError
from ..kernel import rules
from ..kernel.display import show
from ..kernel.meaning import Statement, true
from ..kernel.normal import normal
from ..kernel.terms import FALSE, Term, all_of
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict, proved, unknown
from ..limits import OutOfTime, seconds_left, tick, time_limit
from . import auto
from .contradictions import derives_falsity, known_impossibility
from .counterexamples.instances import require_statement, written_point
from .counterexamples.search import Search
from .counterexamples.undefined import domain_statements
from .formulas import is_algebraic, spans_rounds
from .logic import numbering_for, universal
from .narrowing import unless_narrowed

_Found = TypeVar("_Found")

_GRACE = 0.5  # seconds past the timeout in which the hypotheses of a late proof are still examined
_VACUITY_SECONDS = 2.0
_VACUOUS = "the hypotheses are contradictory, so the claim says nothing"
_AFTER_UNDEFINED = 0.5  # seconds of looking for a counterexample once no proof is possible


@contextmanager
def reading_within(timeout: float) -> Iterator[None]:
    """One limit for reading a claim and deciding it. Only the reading can end in `OutOfTime`."""
    try:
        with time_limit(seconds(timeout) + _GRACE):
            yield
    except OutOfTime:
        raise LimitError(f"the claim could not be read within {timeout:g} s") from None
    except RecursionError:
        raise LimitError("the claim is nested too deeply") from None


def decide(statement: Statement, timeout: float = 10, using: Any = ()) -> Verdict:
    """`ov.check` by the searches alone, for a statement that is already in the kernel's terms."""
    require_statement(statement)
    facts = cited(using)
    with numbering_for(statement.goal()):
        return Decision(statement, facts).within(timeout)


def unless_misleading(verdict: Verdict) -> Verdict:
    """A proof that was made elsewhere, or `unknown` if `decide` would have withheld it."""
    with numbering_for(verdict.statement.goal()), time_limit(math.inf, of_work=True):
        decision = Decision(verdict.statement, [])
        return decision.examined(verdict)


def seconds(timeout: Any) -> float:
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not 0 < float(timeout) < math.inf:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
    return float(timeout)


def citations(using: Any) -> list[Verdict]:
    """Proved verdicts, from those or from objects with one as `.verdict`."""
    verdicts = []
    for lemma in using if isinstance(using, Iterable) and not isinstance(using, str) else [using]:
        verdict = getattr(lemma, "verdict", lemma)
        if not isinstance(verdict, Verdict):
            raise InputError(f"`using` takes proved verdicts, and {lemma!r} is not a verdict")
        if not verdict:
            raise InputError(f"only a proved claim can be cited, and this one is {verdict}")
        verdicts.append(verdict)
    return verdicts


def cited(using: Any) -> list[Theorem]:
    return [universal(verdict) for verdict in citations(using)]


def narrated(verdict: Verdict) -> str:
    from .explain import narrate

    return narrate(verdict)


class _Round(NamedTuple):
    work: float  # on a counterexample, as in `Search.run`
    effort: int  # on a proof
    share: float  # of the time left, for the proof
    most: float  # seconds of CPU time, for the proof


def _rounds(goal: Term) -> list[_Round]:
    """At first, the prover of algebra soon gives up on a false claim, and that of sums tries no induction."""
    return [
        _Round(1e-4 if is_algebraic(goal) else 0.012, auto.QUICK, 0.12, 0.3 if spans_rounds(goal) else 2),
        _Round(0.5, auto.NORMAL, 0.45, 5),
        _Round(2.0, auto.THOROUGH, 0.7, math.inf),
    ]


class Decision:
    """The turns of the two searches. A subclass may supply better ones."""

    def __init__(self, statement: Statement, facts: list[Theorem]) -> None:
        self.statement, self.facts = statement, facts
        self.crash = ""
        self.undefined = ""  # names a term and a point where the claim has no value
        self.refutation = Search(statement, facts)
        self.domains: list[tuple[Term, Search]] | None = None

    def within(self, timeout: float) -> Verdict:
        try:
            with time_limit(seconds(timeout) + _GRACE):
                with time_limit(min(timeout, max(seconds_left() - _GRACE, 0.8 * seconds_left()))):
                    if self.impossibility:
                        return unknown(self.statement, self.impossibility)
                    verdict = self.search()
                return self.examined(verdict)
        except OutOfTime:
            return self.undecided(f"no proof and no counterexample was found within {timeout:g} s")

    @cached_property
    def impossibility(self) -> str | None:
        """Why the hypotheses cannot hold together, if a lemma knows."""
        with numbering_for(self.statement.claim):  # so that the searches run as they would without this
            known = self.guarded(partial(known_impossibility, self.statement))
        tick()
        return known and f"{_VACUOUS}: {known}"

    def examined(self, verdict: Verdict) -> Verdict:
        """The verdict, or `unknown` if it is a proof that says less than it seems to."""
        if verdict and self.impossibility:
            return unknown(self.statement, self.impossibility)
        verdict = unless_narrowed(verdict)
        if verdict and self.statement.given and (derives_falsity(verdict) or self.is_vacuous()):
            return unknown(self.statement, _VACUOUS)
        return verdict

    def guarded(
        self, step: Callable[[], _Found | None], limit: float = math.inf, most_work: float = math.inf
    ) -> _Found | None:
        """None if the step crashes or runs out of time.

        Within `limit`, budgets count CPU time, so a busy machine only cuts the same search shorter.
        """
        token = auto.ON_CRASH.set(self._note_crash)
        try:
            with (
                suppress(OutOfTime),
                time_limit(limit),
                time_limit(most_work, of_work=True),
                auto.surviving_crashes(),
            ):
                return step()
        finally:
            auto.ON_CRASH.reset(token)
        return None

    def _note_crash(self, error: Exception) -> None:
        self.crash = f"{type(error).__name__}: {error}"

    def search(self) -> Verdict:
        for work, effort, share, most in _rounds(self.statement.goal()):
            work = min(work, seconds_left() / 3)
            if (verdict := self.guarded(partial(self.refute, work))) is not None:
                return verdict
            tick()
            if effort == auto.QUICK:
                normal(self.statement.goal())  # a statement too large to expand is refused here
            elif self.guarded(partial(self.find_undefined, work / 8)):
                break
            if verdict := self.guarded(partial(self.prove, effort), share * seconds_left(), most):
                return verdict
        while not self.undefined and not self.refutation.is_over:
            tick()
            if (verdict := self.guarded(partial(self.refute, 0.5))) is not None:
                return verdict
            self.guarded(partial(self.find_undefined, 0.1))
        if (verdict := self.guarded(partial(self.refute, _AFTER_UNDEFINED))) is not None:
            return verdict
        tick()
        return self.undecided("no proof and no counterexample was found")

    def refute(self, work: float) -> Verdict | None:
        return self.refutation.run(work)

    def prove(self, effort: int) -> Verdict | None:
        theorem = auto.prove(self.facts, self.statement.goal(), effort)
        return None if theorem is None else proved(self.statement, theorem, narrated)

    def find_undefined(self, work: float) -> bool:
        if self.domains is None:
            self.domains = [(term, Search(inside)) for term, inside in domain_statements(self.statement)]
        for term, search in self.domains:
            if (found := search.run(work / len(self.domains))) is not None:
                point = written_point(found.counterexample or {})
                where = f" at {point}" + ", where the hypotheses hold" * bool(self.statement.given)
                self.undefined = f"{show(term)} is undefined" + where * bool(point)
                return True
        return False

    def is_vacuous(self) -> bool:
        """Anything follows from contradictory hypotheses, so such a proof is withheld."""
        if not self.statement.given or self.guarded(self.refutation.met_the_hypotheses):
            return False
        example = Search(Statement(FALSE, self.sufficient()))
        end = time.thread_time() + _VACUITY_SECONDS
        for work, effort in ((0.02, auto.QUICK), (0.1, auto.NORMAL)):
            tick()  # if the timeout leaves no time for the quick look, the proof is not reported
            with time_limit(end - time.thread_time(), of_work=True):
                if self.guarded(partial(example.run, work), seconds_left() / 3) is not None:
                    break
                if self.guarded(partial(self.contradiction, effort), 0.7 * seconds_left()):
                    return True
        return False

    def sufficient(self) -> tuple[Term, ...]:
        """Conditions under which the hypotheses hold."""
        return self.statement.given

    def contradiction(self, effort: int) -> Theorem | None:
        """FALSE, or else the proved claim's negation, which names the points where to look."""
        facts = [*self.facts, rules.assume(all_of(*map(true, self.statement.given)))]
        falsity = auto.within(seconds_left() / 2, partial(auto.prove, facts, FALSE, effort))
        return falsity or auto.prove(facts, ~true(self.statement.claim), effort)

    def undecided(self, reason: str) -> Verdict:
        crash = f" (one search failed with {self.crash[:200]})" if self.crash else ""
        return unknown(self.statement, self.undefined or reason + crash)
