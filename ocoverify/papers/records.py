"""What was found for each link, kept for another process or a later run.

A record never states a claim or a fact. It points at facts, which must be on offer at the step now, and its
certificate counts only if the kernel replays it and it is about this claim under just those facts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..kernel import rules
from ..kernel.verdict import refuted, unknown
from ..limits import afresh
from .attempts import Attempt, Outcome
from .checking import Checker, Statuses
from .facts import Fact
from .keys import claim_key, fact_key, named, places_key, sight_key, without_lines
from .premises import Premises
from .replaying import Replayer
from .steps import Step
from .store import Store, code_version, digest

_DOUBT = "\0"  # stands for the doubt in a reason, since its line may have moved
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
_MOST_KEPT = 4  # proofs of one claim, from earlier states of a paper


class Records:
    def __init__(self, store: Store, checker: Checker, paper: Path) -> None:
        self.store, self.checker = store, checker
        self.version = digest(code_version(), checker.timeout)
        self._index = digest(self.version, str(paper.absolute()))
        self._before: dict[str, list[str]] = store.read(self._index) or {}  # the last run's proofs, by claim
        self._replayer = Replayer()
        self._proofs: dict[str, list[str]] = {}
        self._found: dict[tuple[Step, str], Outcome] = {}
        self._settings: dict[tuple[Step, str], tuple[str, str]] = {}

    def key(self, step: Step, earlier: Statuses) -> str:
        """Return the key of a step, which changes with anything that it can see."""
        facts = self.checker.usable(step, earlier)
        refuted = [n for n, fact in enumerate(facts) if earlier.get(fact.source) == "refuted"]
        return digest(self.version, self._claim(step), sight_key(step, facts), refuted)

    def _claim(self, step: Step) -> str:
        return claim_key(step, self.checker.document.names)

    def _plain(self, step: Step, earlier: Statuses) -> Premises:
        """Return a step's premises with no instance of a lemma, since those take a search to find."""
        return Premises(step, self.checker.usable(step, earlier), self.checker.document)

    def setting(self, step: Step, earlier: Statuses) -> tuple[str, str]:
        """Return the doubt about a counterexample, and a digest of that and of the conventions in force."""
        if (seen := (step, self.key(step, earlier))) not in self._settings:
            everything = self.checker.everything(self._plain(step, earlier), earlier)
            doubt = next(self.checker.doubts.about(step, everything), "")
            self._settings[seen] = doubt, digest([*map(fact_key, everything)], without_lines(doubt))
        return self._settings[seen]

    def keep(self, step: Step, earlier: Statuses, outcome: Outcome) -> None:
        key, verdict = self.key(step, earlier), outcome.verdict
        record: dict[str, Any] = {"status": verdict.status}
        if outcome.theorem is not None:
            attempt = Attempt(step.claim, outcome.facts)
            with afresh():
                verdict = attempt.given.closed(attempt.statement.claim, outcome.theorem)
            names = {fact: name for name, fact in named(self.checker.usable(step, earlier)).items()}
            record["facts"] = [names.get(fact) or f"{fact_key(fact)}.1" for fact in outcome.facts]
            self._note(step, key)
        else:
            doubt, record["setting"] = self.setting(step, earlier)
            record["reason"] = verdict.reason.replace(doubt, _DOUBT) if doubt else verdict.reason
            if without_lines(record["reason"]) != record["reason"]:
                record["places"] = places_key(step)
        if verdict.status != "unknown":
            record["certificate"] = self.store.certify(key, verdict)
        self.store.write(key, record)

    def outcome(self, step: Step, earlier: Statuses) -> Outcome | None:
        """Return what was found for a step that saw the same, or else its last proof if that still stands."""
        own = self.key(step, earlier)
        if (step, own) in self._found:
            return self._found[step, own]
        for key in dict.fromkeys([own, *self._before.get(self._claim(step), ())]):
            found = None
            with suppress(*_MALFORMED):
                if (record := self.store.read(key)) and record["status"] == "proved":
                    found = self._proof(step, earlier, key, record)
                elif record and key == own:
                    found = self._failure(step, earlier, key, record)
            if found is not None:
                self._found[step, own] = found
                if found.verdict:
                    self._note(step, key)
                return found
        return None

    def _offered(self, step: Step, earlier: Statuses, names: Sequence[str]) -> Iterator[Sequence[Fact]]:
        """Yield the facts that the searches for a step's proof are given, the cheapest to list first."""

        def with_added(premises: Premises) -> Iterator[Sequence[Fact]]:
            yield premises.facts
            yield premises.completed([fact for name, fact in named(premises.facts).items() if name in names])

        yield self.checker.usable(step, earlier)
        yield from with_added(self._plain(step, earlier))
        yield from with_added(premises := self.checker.premises(step, earlier))
        yield from premises.choices()
        yield premises.connected()

    def _proof(self, step: Step, earlier: Statuses, key: str, record: Any) -> Outcome | None:
        names = record["facts"]
        offered, more = dict[str, Fact](), self._offered(step, earlier, names)
        while any(name not in offered for name in names):
            if (added := next(more, None)) is None:
                return None
            offered = named(added) | offered
        attempt = Attempt(step.claim, [offered[x] for x in names])
        saved, _ = self._replayer.replayed(self.store.certificate(key, record["certificate"]))
        theorem = rules.modus_ponens(saved, rules.conjoin(*attempt.given.assumed))
        return Outcome(attempt.given.closed(attempt.statement.claim, theorem), attempt.chosen, theorem)

    def _failure(self, step: Step, earlier: Statuses, key: str, record: Any) -> Outcome | None:
        doubt, setting = self.setting(step, earlier)
        if record["setting"] != setting or ("places" in record and record["places"] != places_key(step)):
            return None
        if record["status"] == "unknown":
            return without_verdict(step, record["reason"].replace(_DOUBT, doubt))
        everything = self.checker.everything(self.checker.premises(step, earlier), earlier)
        if any(self.checker.doubts.about(step, everything)):
            return None
        saved, instance = self._replayer.replayed(self.store.certificate(key, record["certificate"]))
        return Outcome(refuted(Attempt(step.claim, everything).statement, instance, saved), everything)

    def _note(self, step: Step, key: str) -> None:
        self._proofs.setdefault(self._claim(step), []).append(key)

    def close(self) -> None:
        """Write down which proofs the paper has now."""
        index = self.store.read(self._index) or {}
        for claim, keys in self._proofs.items():
            index[claim] = [*dict.fromkeys([*keys, *index.get(claim, ())])][: max(len({*keys}), _MOST_KEPT)]
        self.store.write(
            self._index, {x: keys for x, keys in index.items() if any(map(self.store.has, keys))}
        )


def without_verdict(step: Step, reason: str) -> Outcome:
    return Outcome(unknown(Attempt(step.claim, []).statement, reason))
