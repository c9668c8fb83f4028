"""Checking every display of a paper."""

from __future__ import annotations

import os
import re
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..derivations.deriving import assembled
from ..derivations.outcome import Derivation
from ..errors import InputError
from ..language.printing import to_text
from ..language.text import Names, Scope, names_in
from ..latex import chains
from ..latex.syntax import OutOfScope
from ..prover.deciding import seconds
from ..prover.hypotheses import Hypotheses
from ..reading.understanding import named
from ..tex.reading import read_file
from ..tex.tree import Place
from .advice import Advice, support
from .attempts import Outcome
from .checking import Checker, Statuses, understood
from .document import Document
from .doubts import Doubts
from .facts import CONVENTION, Fact
from .faults import failed
from .findings import WORST_FIRST, Finding, LinkFinding, ResultFinding, Support
from .listing import Listing
from .outline import Display
from .records import Records
from .results import Results
from .schedule import Schedule
from .steps import Step
from .store import Store, store_for
from .verdicts import Join, Verdicts
from .walk import Walk
from .workers import checked_jobs

_RANGE = re.compile(r"(?P<path>.+?)(?::(?P<first>\d+)(?:-(?P<last>\d+))?)?")


@dataclass(frozen=True)
class _Request:
    """All that `derive_file` was told of a paper, from which another process can read it too."""

    path: Path
    given: Mapping[str, Any]
    declared: Mapping[str, Any]
    functions: Sequence[str]
    macros: Any
    timeout: float | None
    only: Sequence[str]
    working_folder: Path

    def document(self) -> Document:
        typeset = read_file(self.path, self.macros)
        document = Document(typeset, self.given, Scope(**self.declared), self.functions, self.macros)
        if all(display.is_skipped for display in document.displays):
            raise InputError(f"{self.path} has no displayed equation or inequality to check")
        return document

    def reopened(self, cache: Path) -> Verdicts:
        os.chdir(self.working_folder)
        return Paper(self, 1, Store(cache))._verdicts


class Paper:
    r"""A Paper yields the findings of a file, one for each display. It is truthy if all of them pass.

    A finding has a `status`, an `id` of the form PATH:LINE, and `links` that say what each step rests on.

    Attributes
    ----------
    path, displays
        The file, and those of its displays that are checked.
    notes
        What the reader has to say of the whole document.

    Notes
    -----
    A finding also has `path`, `line`, `problem` and `derivation`. A link has `line`, `status`, `written`,
    `claim` (as it was understood), `why`, `rests_on`, `repair` and `condition`.

    Each of `results` has a `status`, whether its statement `follows` from the lines of its proof, the
    `open_steps` that it rests on, and the results that it `cites`. With `only`, a result is listed if its
    whole proof is checked.

    Examples
    --------
    >>> import ocoverify as ov
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "note.tex")
    ...     _ = path.write_text(r"For all real $a$ we have \[ 3a \le a^2 + 1. \]")
    ...     paper = ov.derive_file(path)
    ...     print(bool(paper), paper.finding(0).status)
    False refuted
    """

    def __init__(self, request: _Request, jobs: int | None, store: Store | None) -> None:
        start, document, only = time.monotonic(), request.document(), request.only
        walk = Walk(document)
        self._reading = time.monotonic() - start
        self.path, self.notes = request.path, document.notes
        self.displays = [x for x in document.displays if not only or any(_covers(each, x) for each in only)]
        self._request, self._jobs, self._document, self._steps = request, jobs, document, walk.steps
        doubts = Doubts(document.names, walk.unread, walk.scopes.assumed)
        self._checker = Checker(document, doubts, request.timeout)
        self._verdicts = Verdicts(self.displays, walk.steps, self._checker)
        self._verdicts.records = Records(store, self._checker, self.path) if store else None
        self._outcomes = self._verdicts.outcomes
        self._findings: list[Finding] = []
        self._positions = {x: n for n, own in enumerate(self._verdicts.steps) for x in own}
        self._schedule = self._alone = Schedule(self._verdicts, 1, request.reopened, self.path, self._reading)
        self._results = Results(
            walk.scopes, walk.steps, document, self.displays, self._is_asked, self._outcome, self._status
        )
        self._verdicts.joins = [Join(*each) for each in self._results.likely_joins()]
        self._result_findings: list[ResultFinding] | None = None

    def check(self, progress: Callable[[int, int], object] | None = None) -> Paper:
        """Check every display, on all cores, and return the paper. `progress(done, total)` hears of each."""
        total, report = len(self.displays), progress or (lambda *_: None)
        report(0, total)
        # A theorem's finding waits for its proof, so it is the links that are counted.
        self._verdicts.progress = lambda done: done < total and report(done, total)
        try:
            with closing(iter(self)) as findings:
                deque(findings, 0)
        finally:
            self._verdicts.progress = lambda done: None
        report(total, total)
        return self

    @property
    def results(self) -> list[ResultFinding]:
        """It is how far each theorem, lemma or the like is confirmed by its proof."""
        return self._joined() if self._result_findings is not None else self.check()._joined()

    def _joined(self) -> list[ResultFinding]:
        if self._result_findings is None:
            try:
                self._result_findings = list(self._results)
            except Exception as error:
                self._result_findings = []
                self.notes.append(f"no result is listed, as {failed('check', error)}")
            if self._verdicts.records:
                self._verdicts.records.close()
        return self._result_findings

    def _is_asked(self, place: Place) -> bool:
        only = self._request.only
        return not only or any(_covers(each, Display(place, place.line)) for each in only)

    def _outcome(self, step: Step) -> Outcome:
        if step not in self._positions:
            return self._verdicts.further(step, self._schedule.wait_for)
        if step not in self._outcomes:
            self._schedule.complete(self._positions[step])
        return self._outcomes[step]

    def _status(self, step: Step) -> str:
        status = self._outcome(step).verdict.status
        advice = (self._verdicts.advice(self._positions[step]) or {}).get(step)
        return "suspect" if advice and advice.repair and status == "unknown" else status

    def finding(self, position: int) -> Finding:
        """Return the finding of a display. Those before it are checked first, in this process."""
        while len(self._findings) <= position:
            display = self.displays[len(self._findings)]
            lines, found = (display.place.line, display.last_line), self._checked(len(self._findings))
            self._findings.append(replace(found, lines=lines, tokens=display.tokens))
            if len(self._findings) == len(self.displays):
                self._joined()
        return self._findings[position]

    def _checked(self, position: int) -> Finding:
        display = self.displays[position]
        path, line, steps = display.place.path or self.path, display.place.line, self._steps[display]
        if display.is_skipped:
            return Finding(path, line, "skipped")
        if problem := display.problem:
            return Finding(path, _within(display, problem.place.line), "unreadable", problem=problem.problem)
        if not steps:
            return Finding(path, line, "skipped", problem="it states no relation")
        self._verdicts.settle(position)
        if not (fault := self._verdicts.faults.get(position)):
            try:
                return self._assembled(position, path)
            except Exception as error:
                fault = failed("check", error)
        return Finding(path, line, "unknown", (LinkFinding(line, "unknown", "", why=(fault,)),))

    def _assembled(self, position: int, path: Path) -> Finding:
        display = self.displays[position]
        line, steps = display.place.line, self._steps[display]
        statuses, advice = self._verdicts.statuses(position), self._verdicts.advice(position) or {}
        # A statement or a goal that the lines after it prove gives way to the step that joins them.
        joins = {x: self._results.join(x) for x in steps if statuses.get(x, "unknown") == "unknown"}
        remarks = {x: said for x, (_, said) in joins.items() if said}
        steps = [joins.get(x, (None,))[0] or x for x in steps]
        statuses |= {x: "proved" for x in steps if x not in self._positions}
        checked = [x for x in steps if x.link and x.role == "step"]
        # A name is random in all of a derivation or in none of it.
        groups = [[x for x in checked if (x.random is not None) == is_random] for is_random in (True, False)]
        derivations = [self._derivation(group) for group in groups if group]
        described = dict(zip(chain(*groups), (x for each in derivations for x in each.steps), strict=True))
        derivation = min(derivations, key=lambda each: WORST_FIRST.index(each.status), default=None)
        links = tuple(
            _remarked(self._link(x, described.get(x), statuses, advice.get(x)), remarks.get(x)) for x in steps
        )
        worst = min(links, key=lambda link: WORST_FIRST.index(link.status))
        if worst.status == "proved":  # not while a link is left unchecked
            worst = next((link for link in links if link.status == "skipped"), worst)
        line = line if worst.status in ("proved", "assumed", "skipped") else _within(display, worst.line)
        said = worst.why[0] if worst.status in ("unreadable", "skipped") else ""
        return Finding(path, line, worst.status, links, derivation, said)

    def _link(self, step: Step, described: Any, statuses: Statuses, advice: Advice | None) -> LinkFinding:
        (_, line, column), link, names = step.place, step.link, self._document.names
        if step.problem and not isinstance(step.problem, OutOfScope):
            _, line, column = step.problem.place
            return LinkFinding(line, "unreadable", "", why=(step.problem.problem,), column=column)
        written, claim = (link.written, to_text(link.claim)) if link else ("", "")
        if step.role == "goal":
            return LinkFinding(line, "skipped", written, claim, ("it is stated as a goal",), column=column)
        if step.role == "assumed" or step.problem:
            why: tuple[str, ...] = (step.problem.problem,) if step.problem else ()
            status = "assumed" if step.role == "assumed" else "unknown"
            return LinkFinding(line, status, written, claim, why, column=column)
        outcome, status = self._outcomes[step], statuses[step]
        rests_on = tuple(self._support(fact, step, statuses) for fact in outcome.facts if outcome.verdict)
        if outcome.verdict:
            usual = self._checker.conventions(step, outcome.facts)
            rests_on += tuple(Support(str(step.place), CONVENTION, said, False) for said in usual)
        why = tuple(names.as_written(x) if status == "refuted" else x for x in described.findings)
        found = LinkFinding(line, status, written, claim, why, rests_on, described.uses, column)
        return _advised(found, advice) if advice else found

    def _support(self, fact: Fact, step: Step, statuses: Statuses) -> Support:
        is_proved = step not in self._positions or self._results.is_proved(fact)
        found = support(fact, statuses)
        return found._replace(is_unproved=False) if is_proved else found

    def _derivation(self, steps: Sequence[Step]) -> Derivation:
        """Return the steps of a display as one derivation, under all the facts that any of them is under."""
        outcomes = [self._outcomes[step] for step in steps]
        facts = {to_text(fact.statement): fact for outcome in outcomes for fact in outcome.facts}
        runs: list[list[Step]] = []
        for before, step in zip([None, *steps], steps, strict=False):
            runs += [[]] * (step.starts_chain or not before or before.link.right != step.link.left)  # type: ignore[union-attr]
            runs[-1].append(step)
        reading = understood(list(facts.values()), self._document)
        reading.chains.extend(chains.chain_of([step.link for step in run if step.link]) for run in runs)
        hypotheses, pending = Hypotheses.of(reading.given.values()), iter(outcomes)
        return assembled(reading, hypotheses, lambda *_: ((each := next(pending)).verdict, each.theorem))

    def __iter__(self) -> Generator[Finding, None, None]:
        with Schedule(
            self._verdicts, self._jobs, self._request.reopened, self.path, self._reading
        ) as schedule:
            self._schedule = schedule
            schedule.callback(setattr, self, "_schedule", self._alone)
            for position in range(len(self.displays)):
                if position >= len(self._findings):
                    schedule.complete(position)
                yield self.finding(position)

    def __bool__(self) -> bool:
        with closing(iter(self)) as findings:
            return all(finding.passes for finding in findings)

    def report(self) -> Iterator[str]:
        """Yield a paragraph for each display as it is checked, and then the summary."""
        return Listing().in_full(self)

    def __repr__(self) -> str:
        return str(Listing().in_brief([self]))


def _advised(link: LinkFinding, advice: Advice) -> LinkFinding:
    """Return a link with its diagnosis. One that was unknown is suspect if it has a repair."""
    status = "suspect" if advice.repair and link.status == "unknown" else link.status
    is_explained = link.status == "unknown" and (advice.repair or advice.condition) and advice.why
    why = advice.why if is_explained else (*link.why, *advice.why)
    repair, condition, _, rests_on = advice
    return replace(link, status=status, why=why, rests_on=rests_on, repair=repair, condition=condition)


def _remarked(link: LinkFinding, remark: str | None) -> LinkFinding:
    """Return a link that says how far the lines after it give it, in place of having no proof."""
    kept = link.why * (link.status != "unknown" or link.condition is not None)
    return replace(link, why=(*kept, remark)) if remark else link


def _within(display: Display, line: int) -> int:
    return min(max(line, display.place.line), display.last_line)


def _covers(lines: str, display: Display) -> bool:
    """Tell whether `FILE`, `FILE:LINE` or `FILE:FIRST-LAST` has a line of a display."""
    found = _RANGE.fullmatch(lines)
    assert found is not None
    first, last = int(found["first"] or 0), int(found["last"] or found["first"] or 10**9)
    is_near = first <= display.last_line and display.place.line <= last
    return is_near and os.path.realpath(found["path"]) == os.path.realpath(display.place.path or "")


def _checked_ranges(only: Any) -> list[str]:
    ranges = [only] if isinstance(only, str) else list(only or ())
    for lines in ranges:
        found = _RANGE.fullmatch(lines) if isinstance(lines, str) else None
        if not found or not os.path.isfile(found["path"]):
            raise InputError(f"{lines} is not a file, FILE:LINE or FILE:FIRST-LAST")
        if found["last"] and int(found["last"]) < int(found["first"]):
            raise InputError(f"the lines of {lines} end before they start")
    return ranges


def derive_file(
    path: str | os.PathLike[str],
    given: Any = (),
    vectors: Names = (),
    integers: Names = (),
    *,
    matrices: Names = (),
    random: Names = (),
    macros: Any = None,
    functions: Names = (),
    timeout: float | None = None,
    only: str | Iterable[str] | None = (),
    jobs: int | None = None,
    cache: bool | str | os.PathLike[str] = False,
) -> Paper:
    r"""Return the findings of a LaTeX file, a Markdown file or a notebook, one for each display.

    Hypotheses and the sorts of names are read from the document.

    Parameters
    ----------
    path
        The file.
    given, vectors, integers, matrices, random, functions
        More hypotheses and declarations, as for `derive`. `% ocoverify:` comments give them too.
    macros
        A preamble, as text or as a `Path`.
    timeout
        Seconds on the clock for each link. With none, a link gets a fixed amount of work, about 10 s.
    only
        Ranges such as "proofs.tex:120-180" to check. The rest of the document is still read.
    jobs
        The most processes to use. With none, it is OCOVERIFY_JOBS or else the number of cores.
    cache
        A folder in which to keep what is found for later runs, or True for the one that the command uses.

    Returns
    -------
    Paper
        It checks its displays when their findings are first asked for.

    Examples
    --------
    >>> import ocoverify as ov
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "note.tex")
    ...     _ = path.write_text(r"For all real $a$ we have \[ 2a \le a^2 + 1. \]")
    ...     print([finding.status for finding in ov.derive_file(path)])
    ['proved']
    """
    timeout, ranges, jobs = seconds(timeout), _checked_ranges(only), checked_jobs(jobs)
    declared = {"vectors": vectors, "integers": integers, "matrices": matrices, "random": random}
    declared = {kind: names_in(names) for kind, names in declared.items()}
    request = _Request(
        Path(path), named(given), declared, names_in(functions), macros, timeout, ranges, Path.cwd()
    )
    return Paper(request, jobs, store_for(cache))
