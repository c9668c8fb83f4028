"""The verdicts on a paper's links and their diagnoses, settled in order from records or by searching."""

from __future__ import annotations

import logging
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .advice import Advice, AdviceRecord, support
from .attempts import Outcome
from .checking import Checker, Statuses
from .diagnosis.diagnosing import Diagnosis, diagnosed
from .faults import failed
from .outline import Display
from .random_steps import settle_randomness
from .records import Records, without_verdict
from .steps import Step

LINKS, DIAGNOSIS, JOIN = "links", "diagnosis", "join"
_DIED = "the process that was checking it died"
_log = logging.getLogger(__name__)


class Job(NamedTuple):
    """A search that another process can do. It hands back what it finds as records."""

    kind: str
    position: int  # of a display, or among the joins


class Join(NamedTuple):
    """A conclusion that is sought from the lines of its proof, unless its own links are proved."""

    links: tuple[Step, ...]
    step: Callable[[], Step]


@contextmanager
def _without_records() -> Iterator[None]:
    """Go on if a record cannot be read or made. It is then searched for, and no finding changes."""
    try:
        yield
    except Exception as error:
        _log.debug("a record failed", exc_info=error)


def _statuses(outcomes: Mapping[Step, Outcome]) -> dict[object, str]:
    return {step: outcome.verdict.status for step, outcome in outcomes.items()}


def _shown(diagnosis: Diagnosis, statuses: Statuses) -> Advice:
    facts = diagnosis.outcome.facts if diagnosis.outcome else ()
    rests_on = tuple(support(fact, statuses) for fact in facts)
    return Advice(diagnosis.repair, diagnosis.condition, diagnosis.why, rests_on)


class Verdicts:
    def __init__(
        self, displays: Sequence[Display], steps: Mapping[Display, Sequence[Step]], checker: Checker
    ) -> None:
        self.displays, self.checker = displays, checker
        self.steps = [() if x.is_skipped or x.problem else steps[x] for x in displays]
        self.records: Records | None = None
        self.outcomes: dict[Step, Outcome] = {}
        self.settled = 0  # the displays whose links have their outcomes
        self.lost: set[Job] = set()  # those whose process died
        self.faults: dict[int, str] = {}  # why the steps of a display could not even be stated
        self._numbers: dict[object, tuple[int, int]] = {
            step: (position, n) for position, own in enumerate(self.steps) for n, step in enumerate(own)
        }
        self.joins: list[Join] = []
        self.progress: Callable[[int], object] = lambda settled: None
        self._join_jobs: dict[str, Job] | None = None
        self._advice: dict[int, dict[Step, Advice]] = {}
        self._checked: dict[int, list[Step]] = {}

    def checked(self, position: int) -> list[Step]:
        """Return the steps of a display that need a verdict, with what is random marked in them."""
        if position not in self._checked:
            steps = [step for step in self.steps[position] if step.link and step.role == "step"]
            try:
                settle_randomness(steps, self.checker.document)
            except Exception as error:
                self.faults[position], steps = failed("check", error), []
            self._checked[position] = steps
        return self._checked[position]

    def earlier(self, position: int) -> dict[object, str]:
        """Return the known statuses of the steps before a display that it can see. No others may sway it."""
        sources = {fact.source for step in self.checked(position) for fact in step.context.facts}
        seen = (x for each in sources for x in (each if isinstance(each, tuple) else (each,)))
        return {
            x: self.outcomes[x].verdict.status
            for x in seen
            if x in self.outcomes and self._numbers[x][0] < position
        }

    def settle(self, position: int, *, may_search: bool = True) -> bool:
        """Give the links up to a display their outcomes, and tell whether that could be done."""
        while self.settled <= position:
            if (found := self._links(self.settled, self.earlier(self.settled), may_search)) is None:
                return False
            self.outcomes |= found
            self.settled += 1
            self.progress(self.settled)
        return True

    def further(self, step: Step, wait: Callable[[Step], object]) -> Outcome:
        """Return the outcome of a step that is in no display. `wait` gives a worker the time to find it."""
        if step not in self.outcomes:
            try:
                settle_randomness([step], self.checker.document)
            except Exception as error:
                return self.outcomes.setdefault(step, without_verdict(step, failed("check", error)))
            wait(step)
            is_lost = bool(self.lost) and self.job_for(step) in self.lost
            found = without_verdict(step, _DIED) if is_lost else self._recalled(step, {})
            self.outcomes[step] = found or self._searched(step, {})
        return self.outcomes[step]

    def job_for(self, step: Step) -> Job | None:
        """Return the job that finds the outcome of a step in no display, if one does and has not yet."""
        if self.records is None or self._recalled(step, {}):
            return None
        with _without_records():
            if self._join_jobs is None:
                self._join_jobs = {}
                for n in range(len(self.joins)):
                    self._join_jobs[self.records.key(self._join(n), {})] = Job(JOIN, n)
            return self._join_jobs.get(self.records.key(step, {}))
        return None

    def _join(self, position: int) -> Step:
        settle_randomness([step := self.joins[position].step()], self.checker.document)
        return step

    def _recalled(self, step: Step, earlier: Statuses) -> Outcome | None:
        with _without_records():
            return self.records.outcome(step, earlier) if self.records else None
        return None

    def _links(self, position: int, earlier: Statuses, may_search: bool) -> dict[Step, Outcome] | None:
        found, statuses = {}, dict(earlier)
        for step in self.checked(position):
            outcome = self._recalled(step, statuses)
            if outcome is None and Job(LINKS, position) in self.lost:
                outcome = without_verdict(step, _DIED)
            if outcome is None and not may_search:
                return None
            outcome = outcome or self._searched(step, statuses)
            found[step], statuses[step] = outcome, outcome.verdict.status
        return found

    def _searched(self, step: Step, earlier: Statuses) -> Outcome:
        try:
            outcome = self.checker.check(step, earlier)
        except Exception as error:  # it may not fail next time, so it is not kept
            return without_verdict(step, failed("check", error))
        if outcome.verdict.status == "unknown":  # as its record will have it
            outcome = without_verdict(step, outcome.verdict.reason)
        if self.records:
            with _without_records():
                self.records.keep(step, earlier, outcome)
        return outcome

    def statuses(self, position: int) -> dict[object, str]:
        """Return the statuses of a settled display's steps, and of those that it can see."""
        return self.earlier(position) | _statuses({x: self.outcomes[x] for x in self.checked(position)})

    def advice(self, position: int, *, may_search: bool = True) -> dict[Step, Advice] | None:
        """Return the diagnoses of a settled display, or None if they take a search that is not allowed."""
        if position not in self._advice:
            outcomes = {step: self.outcomes[step] for step in self.checked(position)}
            if (found := self._diagnoses(position, outcomes, self.statuses(position), may_search)) is None:
                return None
            self._advice[position] = found
        return self._advice[position]

    def _diagnoses(
        self, position: int, outcomes: Mapping[Step, Outcome], statuses: Statuses, may_search: bool
    ) -> dict[Step, Advice] | None:
        is_lost = not self.lost.isdisjoint((Job(LINKS, position), Job(DIAGNOSIS, position)))
        if is_lost or all(outcome.verdict for outcome in outcomes.values()):
            return {}
        record = found = None
        if self.records:
            with _without_records():
                record = AdviceRecord(self.records, self.displays[position], [*outcomes], statuses)
                found = record.recalled()
        if found is not None or not may_search:
            return found
        try:
            diagnoses = diagnosed(self.steps[position], outcomes, self.checker, statuses)
        except Exception as error:
            first = next(step for step, outcome in outcomes.items() if not outcome.verdict)
            return {first: Advice(None, None, (failed("diagnosis", error),), ())}
        found = {step: _shown(each, statuses) for step, each in diagnoses.items()}
        if record:
            with _without_records():
                record.keep(found)
        return found

    def is_ready(self, job: Job) -> bool:
        """Tell whether there is such a job, and all that says whether it is needed is settled."""
        kind, position = job
        if kind != JOIN:
            return position < (self.settled if kind == DIAGNOSIS else len(self.displays))
        own = (self._numbers.get(x) for join in self.joins[position : position + 1] for x in join.links)
        return position < len(self.joins) and all(x[0] < self.settled for x in own if x)

    def is_done(self, job: Job) -> bool:
        """Tell whether a job needs no search, as far as the statuses known so far show."""
        kind, position = job
        if kind == JOIN:
            links = self.joins[position].links
            with _without_records():
                is_needless = bool(links) and all(
                    x in self.outcomes and self.outcomes[x].verdict for x in links
                )
                return is_needless or self._recalled(self._join(position), {}) is not None
            return True
        if kind == DIAGNOSIS:
            return self.advice(position, may_search=False) is not None
        return position < self.settled or self._links(position, self.earlier(position), False) is not None

    def state(self, job: Job) -> Hashable:
        """Return what differs between two tries of a job if they may find different things."""
        if job.kind == JOIN:
            return job
        earlier = self.earlier(job.position)
        with _without_records():
            assert self.records is not None
            return job, *(self.records.key(x, earlier) for x in self.checked(job.position))
        return job

    def told(self, job: Job) -> dict[tuple[int, int], str]:
        """Return what another process must know to do a job."""
        earlier = {} if job.kind == JOIN else self.earlier(job.position)
        return {self._numbers[step]: status for step, status in earlier.items()}

    def work(self, job: Job, told: Mapping[tuple[int, int], str]) -> None:
        """Do a job for the process that has settled the displays before it."""
        if job.kind == JOIN:
            self.further(self.joins[job.position].step(), lambda step: None)
            return
        earlier: dict[object, str] = {self.steps[position][n]: x for (position, n), x in told.items()}
        outcomes = self._links(job.position, earlier, True) or {}
        if job.kind == DIAGNOSIS:
            for position, _ in told:  # a diagnosis looks at earlier steps, as they are once checked
                self.checked(position)
            self._diagnoses(job.position, outcomes, earlier | _statuses(outcomes), True)
