"""What became of a display, and of each of its links."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..derivations.outcome import Derivation

WORST_FIRST = ("refuted", "suspect", "unreadable", "unknown", "proved", "assumed", "skipped")


class Support(NamedTuple):
    """A fact that a proof rests on."""

    id: str  # PATH:LINE
    kind: str  # "definition", "hypothesis", "derived", "notation" or "convention"
    written: str
    is_unproved: bool  # the paper derives it, and it has not been proved

    def __str__(self) -> str:
        where = f"{self.kind}:" if self.kind in ("notation", "convention") else f"{self.id}:"
        return f"{where} {self.written}" + " (itself not proved)" * self.is_unproved


@dataclass(frozen=True)
class LinkFinding:
    line: int
    status: str
    written: str  # as the author wrote it
    claim: str = ""  # as it was understood, in the claim language
    why: tuple[str, ...] = ()  # its counterexample, or why it has no verdict
    rests_on: tuple[Support, ...] = ()
    uses: tuple[str, ...] = ()  # the same, by their names in the derivation

    def lines(self) -> Iterator[str]:
        yield f"line {self.line}, {self.status}" + f": {self.written}" * bool(self.written)
        yield from (f"  {each}" for each in self.why)
        yield from (f"  by {each}" for each in self.rests_on)


@dataclass(frozen=True)
class Finding:
    """What became of one display."""

    path: Path  # the paper, or a file that it includes
    line: int  # of its first bad link, or else where it starts
    status: str  # the worst among its links'
    links: tuple[LinkFinding, ...] = ()
    derivation: Derivation | None = None  # of the links that were checked
    problem: str = ""  # why it is unreadable or skipped

    @property
    def id(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def passes(self) -> bool:
        return self.status in ("proved", "assumed", "skipped")

    def __str__(self) -> str:
        heading = f"{self.status}: {self.problem}".removesuffix(": ")
        links = () if self.status == "assumed" or (self.problem and len(self.links) < 2) else self.links
        return "\n  ".join([heading, *(line for link in links for line in link.lines())])

    def as_data(self) -> dict[str, Any]:
        """Return the finding as the command prints it in JSON."""
        from ..language.printing import to_text

        steps = [
            {**vars(link), "rests_on": [each._asdict() for each in link.rests_on]} for link in self.links
        ]
        data = {"id": self.id, "line": self.line, "status": self.status, "problem": self.problem or None}
        if (derivation := self.derivation) is None:
            return {**data, "trusts": [], "steps": steps}
        given = {name: to_text(hypothesis) for name, hypothesis in derivation.given.items()}
        more = {"given": given, "notes": derivation.notes, "unused": derivation.unused}
        return {**data, "trusts": sorted(derivation.verdict.trusts), "steps": steps, **more}
