"""Whether a sentence plainly asserts a formula: every word that could qualify it must be understood."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .grammar import INFERS, NEUTRAL, QUALIFYING, REASON, RESUMES

_MARKS = (",", ";", ":", "(", ")")
_IDIOMS = re.compile(
    r"without loss of generality|in other words|on the other hand|some (?:algebra|manipulation)"
)


class Token(NamedTuple):
    cue: str  # the role that it announces, if any
    text: str


@dataclass
class Clause:
    start: int
    end: int
    is_reason: bool
    resumes: bool  # it goes on with something else, and does not qualify what is before it
    concludes: bool  # it draws a conclusion, so what is before it is a reason


def is_understood(token: Token) -> bool:
    return bool(
        token.cue
        or token.text in NEUTRAL
        or token.text in _MARKS
        or re.fullmatch(r"[SNDRC]\d*|[\d.]+|[ivx]+", token.text)
    )


def without_idioms(text: str) -> str:
    """Return a sentence with one word for each idiom: a neutral one, or an unknown one if it qualifies."""
    return QUALIFYING.sub("partly", _IDIOMS.sub("now", text))


class Clauses:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.clauses: list[Clause] = []
        for position, token in enumerate(tokens):
            ahead = " ".join(text for _, text in tokens[position : position + 3])
            is_first = not position or tokens[position - 1].text in (
                *_MARKS,
                "and",
                "then",
                "now",
                "thus",
                "hence",
            )
            is_reason = token.cue == "since" or bool(
                REASON.match(ahead) and (is_first or token.text in ("by", "from", "as"))
            )
            resumes = bool(RESUMES.match(ahead) or INFERS.match(ahead)) or (
                is_first and token.cue in ("so", "define", "assume")
            )
            resumes |= is_first and token.text == "but"
            if token.text == "and" and not is_first:
                resumes = any(cue or text[0] in "SD" for cue, text in tokens[position + 1 : position + 2])
            if is_first or is_reason or resumes or token.cue in ("each", "for", "if"):
                concludes = bool(INFERS.match(ahead)) or token.text in ("so", "hence", "thus", "therefore")
                self.clauses.append(Clause(position, position, is_reason, resumes, concludes))
            self.clauses[-1].end = position + 1

    def are_understood(self, start: int, end: int) -> bool:
        return all(map(is_understood, self.tokens[start:end]))

    def asserts(self, position: int, *, names_something: bool = False) -> bool:
        """Tell whether nothing unread qualifies the formula at a position.

        Words between a cue and a formula that `names_something` only describe that, as in "let the rate be".
        """
        index = next(n for n, clause in enumerate(self.clauses) if clause.start <= position < clause.end)
        own, before, after = self.clauses[index], self.clauses[:index], self.clauses[index + 1 :]
        cues = [n for n in range(position) if self.tokens[n].cue in ("define", "assume", "where")]
        end = cues[0] if names_something and cues else position
        if not self.are_understood(own.start, end) or not self.are_understood(position, own.end):
            return False
        since = max((n for n, clause in enumerate([*before, own]) if clause.concludes), default=0)
        for clause in before[since:] if not own.is_reason else ():
            has_cue = any(self.tokens[n].cue in ("define", "assume") for n in range(clause.start, clause.end))
            if not (clause.is_reason or has_cue or self.are_understood(clause.start, clause.end)):
                return False
        for clause in after:
            if clause.resumes or clause.is_reason:
                break
            if not self.are_understood(clause.start, clause.end):
                return False
        return True
