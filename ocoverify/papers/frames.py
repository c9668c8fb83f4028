"""What is kept of a result, a proof or another part of a paper while it is open."""

from __future__ import annotations

from dataclasses import dataclass, field

from .facts import Context, Fact, now
from .outline import Part

CHAPTER, SECTION, SUBSECTION, PARAGRAPH = 0, 1, 2, 6  # the levels of headings


@dataclass
class Frame:
    """A part that is open."""

    part: Part | None
    before: Context
    start: int = field(default_factory=now)
    conclusions: list[Fact] = field(default_factory=list)  # of a result
    conditions: list[list[Fact]] = field(default_factory=list)  # of each sentence that concludes something
    stems: set[str] = field(default_factory=set)  # those that a result introduces
    concluded: int = 0  # when the first of those was
    case: int = 0  # when the case that is open began
    is_case_supposed: bool = False  # it began with a supposition, and not with an "if"
    is_case_numbered: bool = False
    case_level: int | None = None  # of the section that it lasts for, if the running text "now" supposes it
    is_case_of_a_round: bool = False  # it may be about one round, and not only about parameters
    item: Context | None = None  # what held where an item of a list began
    overwritten: set[str] = field(default_factory=set)  # the names that an algorithm changes
    is_understood: bool = True  # it is no proof of a result whose statement was partly unread
    is_counted: bool = False  # the next loop of an algorithm is its first, and counts its rounds
    tests: int = 0  # how many "if" of an algorithm are open
