"""What a sentence does with each of its formulas: assumes it, defines by it, derives it or mentions it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from ..latex.layout import Condition
from ..latex.syntax import Node
from ..latex.uses import only_factor
from ..tex.tree import Mark
from .clauses import Clauses, Token, is_understood, without_idioms
from .grammar import BEFORE_A_CLAUSE, CUES, HEDGES, PROPERTIES, TRANSITIONS
from .outline import Formula, Sentence, references
from .phrases import Phrase, subject_of, with_phrases

ASSUMING = ("assume", "define", "where")
_RANGING, _ASIDES = ("each", "for"), ("where", "since")
_CUE = re.compile("|".join(f"(?P<{role}>{pattern.pattern})" for role, pattern in CUES.items()) + r"|\S+")
_ENDS_GOAL = re.compile("then|hence|thus|so|therefore|since|because|update")
_TWO_CASES = re.compile("if (so |plain )+if (so|plain)")  # each "if" has its own conclusion
_BEFORE_A_PHRASE = ("that", "and", ",", ":", "(", "", "be", "also", "now")


@dataclass(eq=False)
class Mention:
    """A formula or a phrase, and its role: a key of `grammar.CUES`, or "plain" if it has no cue."""

    subject: Formula | Phrase
    role: str
    position: int
    is_trailing: bool = False  # it comes after the main formula, and is said of that
    is_plain: bool = True  # nothing unread qualifies it
    conditions: list[Condition] = field(default_factory=list)  # ranges that are its own


@dataclass(eq=False)
class Analysis:
    sentence: Sentence
    text: str
    mentions: list[Mention] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)  # the ranges of "for all" and "for"
    loose: list[Formula] = field(default_factory=list)  # names of which nothing was understood
    phrases: list[Phrase] = field(default_factory=list)
    is_vague: bool = False  # its unread words may put a condition on any name
    is_bare: bool = True  # it has no words but those of a transition, so it gives no reason
    leads_to: str = ""  # the role that it gives to a list or a display after it, or "none"

    @property
    def references(self) -> list[str]:
        return references(self.sentence.items)

    @property
    def formulas(self) -> list[Formula]:
        return [item for item in self.sentence.items if isinstance(item, Formula)]

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.text))


def _as_text(sentence: Sentence) -> str:
    parts, count = [], 0
    for item in sentence.items:
        if isinstance(item, Formula):
            parts.append(f"{'S' if item.is_relation or item.display else 'N'}{count}")
            count += 1
        else:
            parts.append(item.kind[0].upper() if isinstance(item, Mark) else item)
    return " ".join(parts)


def names_something(formula: Formula) -> bool:
    """Tell whether a formula has a lone name on one side, so that it can introduce that name."""
    subjects = subject_of(formula)
    is_call = (
        formula.statements
        and formula.statements[0].sides[1:]
        and formula.statements[0].sides[1].relation[-1] == "="
    )
    return bool(subjects) and all(x.kind == "product" and len(x.parts) <= 1 + bool(is_call) for x in subjects)


def _is_name(tree: Node) -> bool:
    return bool((factor := only_factor(tree)) and factor.parts[0].kind in ("letter", "dots", "number"))


class _Reading:
    def __init__(self, sentence: Sentence) -> None:
        self.analysis = analysis = Analysis(sentence, _as_text(sentence))
        text, analysis.phrases = with_phrases(without_idioms(analysis.text), analysis.formulas)
        self.tokens = [Token(found.lastgroup or "", found[0]) for found in _CUE.finditer(text)]
        self.position = 0
        self.unexplained: set[int] = set()  # relations that may be conditions, as in "once t > 2"
        self.role = self.outer = "plain"  # the latter is what an aside or a range interrupts
        self.last_cue = ""
        self.has_main = self.is_concluding = False
        self.is_open = False  # a cue for a condition has not had its formula yet
        self.is_hedged = bool(HEDGES.search(text))
        self.qualified: Mention | None = None  # the hypothesis that a "for all" stands just after

    def near(self, offset: int) -> str:
        position = self.position + offset
        return self.tokens[position].text if 0 <= position < len(self.tokens) else ""

    def run(self) -> Analysis:
        for self.position, (cue, text) in enumerate(self.tokens):  # noqa: B020
            if cue:
                self.cue(cue, text)
            elif re.fullmatch(r"[SND]\d+", text):
                self.subject(text)
            elif text in (",", ";", ":"):
                self.punctuation(text)
        known = [Token("", "?") if n in self.unexplained else x for n, x in enumerate(self.tokens)]
        analysis, clauses = self.analysis, Clauses(known)
        for mention in analysis.mentions:
            subject = mention.subject
            introduces = mention.role in ASSUMING and (
                isinstance(subject, Phrase) or names_something(subject)
            )
            mention.is_plain &= clauses.asserts(mention.position, names_something=introduces)
        for earlier, later in pairwise(x for x in analysis.mentions if getattr(x.subject, "display", None)):
            later.is_plain &= earlier.is_plain or earlier.subject.display is not later.subject.display  # type: ignore[union-attr]
        self.is_hedged |= self.is_open or not all(x.is_plain for x in analysis.mentions if x.role == "if")
        roles = " ".join(x.role for x in analysis.mentions if x.role in ("if", "so", "plain"))
        self.is_hedged |= bool(_TWO_CASES.search(roles))
        for mention in analysis.mentions:
            mention.is_plain &= not self.is_hedged
        said = [text for cue, text in self.tokens if not cue and text[0].isalpha() and not text[0].isupper()]
        is_partial = any(phrase.is_partial for phrase in analysis.phrases)
        analysis.is_vague = is_partial or bool(PROPERTIES.search(" ".join(said))) or self.supposes_nothing()
        analysis.is_bare = all(map(TRANSITIONS.fullmatch, said)) and not re.search(r"\b[RC]\b", analysis.text)
        if self.near(0) == ":" or "following" in said:
            is_plain = not self.is_hedged and all(map(is_understood, self.tokens))
            analysis.leads_to = "goal" if self.role == "goal" else self.role if is_plain else "none"
        return analysis

    def supposes_nothing(self) -> bool:
        return (
            any(cue == "assume" for cue, _ in self.tokens)
            and not self.analysis.mentions
            and self.near(0) != ":"
        )

    def cue(self, cue: str, text: str) -> None:
        role = self.role
        if cue == "satisfies" and role in ("assume", "define", "if", "goal") and not self.is_concluding:
            return
        cue = "so" if cue == "satisfies" else cue
        self.is_concluding |= text == "then"
        if (role == "if" and self.is_open and cue == "define") or (role == "define" and text in ("as", "by")):
            return
        if role == "goal" and cue in ("so", "since", "define") and not _ENDS_GOAL.match(text):
            return
        if role in ("if", "assume") and text in ("holds", "hold") and not self.is_concluding:
            return
        if (
            cue == "where"
            and role in (*_RANGING, "if", "assume", "define", "goal")
            and text not in ("where", "here")
        ):
            self.role = "if" if role in _RANGING else role
            return
        if cue in _RANGING:
            last = self.analysis.mentions[-1:]
            follows_hypothesis = (
                last
                and last[0].role in ("if", *ASSUMING)
                and last[0].position >= self.position - 1 - (self.near(-1) in ("holds", "hold"))
            )
            self.qualified = last[0] if follows_hypothesis else self.qualified if role in _RANGING else None
        self.is_hedged |= self.is_open
        if cue in (*_RANGING, "if", *_ASIDES) and role not in (*_RANGING, "if", *_ASIDES):
            self.outer = role
        is_substitution = text == "with" and self.near(-1) == "R"
        self.role, self.last_cue, self.is_open = "goal" if is_substitution else cue, text, cue == "if"

    def punctuation(self, mark: str) -> None:
        role, following = self.role, self.near(1)
        subject = self.analysis.formulas[int(following[1:])] if re.fullmatch(r"S\d+", following) else None
        last = self.analysis.mentions[-1:]
        has_subject = bool(last) and last[0].position == self.position - 1
        if role in ASSUMING:
            goes_on = not subject or not (subject.display or self.last_cue.endswith("ing")) or not has_subject
            if goes_on and (
                subject or following[:1] in ("N", "D") or following in ("and", "with", "for") or not last
            ):
                return
        elif (
            (role == "if" and (following == "and" or self.is_open))
            or (role == "goal" and (mark == ":" or subject or following in ("for", "ie", "that")))
            or (mark == "," and role in _RANGING and (following[:1] in ("N", "D") or following == "and"))
        ):
            return
        is_interruption = role in (*_RANGING, *_ASIDES) and self.outer in ("assume", "define", "goal")
        is_resumed = (
            is_interruption
            and not self.has_main
            and not (last and last[-1].role in ASSUMING and subject and subject.display)
        )
        self.role = self.outer if is_resumed else "so" if role != "plain" or self.has_main else "plain"

    def subject(self, text: str) -> None:
        analysis, index = self.analysis, int(text[1:])
        subject = analysis.phrases[index] if text[0] == "D" else analysis.formulas[index]
        is_display = isinstance(subject, Formula) and subject.display is not None
        if self.role in _RANGING and not is_display and self.takes_range(subject):
            return
        if isinstance(subject, Formula) and text[0] == "N":
            analysis.loose.append(subject)
            return
        if self.role in _RANGING:
            self.role = self.outer if (self.outer != "plain" or is_display) and not self.has_main else "so"
        role = (
            "so"
            if self.role == "if" and is_display and not self.is_open and self.near(-1) != "and"
            else self.role
        )
        mention = Mention(subject, role, self.position, self.has_main and role in (*_ASIDES, "if"))
        if isinstance(subject, Phrase):
            mention.is_plain = self.near(-1) in _BEFORE_A_PHRASE or bool(self.tokens[self.position - 1].cue)
            mention.is_plain |= self.near(-1) in ("the", "over", "on") and not subject.is_predicate
        elif not is_display and role not in ASSUMING:
            is_named = self.near(1) in ("is", "are", "has", "can", "will")
            is_announced = self.tokens[self.position - 1].cue or BEFORE_A_CLAUSE.fullmatch(self.near(-1))
            is_named |= self.near(-1)[:1] == "D" and not all(x.is_plain for x in analysis.mentions[-1:])
            mention.is_plain = not is_named and bool(is_announced or role == "if")
            if not (is_announced or role == "if" or self.near(-1) in ("from", "to")):
                self.unexplained.add(self.position)
        analysis.mentions.append(mention)
        self.has_main |= is_display or (role in ("so", "plain") and isinstance(subject, Formula))
        self.is_open = False
        goes_on = self.near(1)[:1] in ("S", "D", "(", ")") or self.near(1).split(" ")[0] in (
            ",",
            "and",
            "with",
            "such",
            "be",
            "for",
            "where",
            "stepsize",
            "step",
        )
        if self.role in ("define", "where") and not goes_on and isinstance(subject, Formula):
            self.role = "so" if self.is_concluding else "plain"

    def takes_range(self, subject: Formula | Phrase) -> bool:
        """Take in what follows "for all" or "for", unless it is the statement that is quantified."""
        analysis, kind = self.analysis, "all" if self.role == "each" else "for"
        conditions = self.qualified.conditions if self.qualified else analysis.conditions
        if isinstance(subject, Phrase):
            analysis.mentions.append(Mention(subject, "if", self.position, self.has_main))
            named = (
                x for x in subject.formulas if not x.is_relation and {*subject_of(x)} <= {*subject.names}
            )
            conditions += [Condition(kind, tuple(formula.atoms)) for formula in named]
            return True
        if len(subject.statements) != 1 or not (sides := subject.statements[0].sides):
            self.is_hedged = True
            return True
        is_range = all(map(_is_name, subject_of(subject)))
        is_next = self.qualified and self.near(-1) == "and" and len(subject_of(subject)) == 1
        if subject.is_relation and conditions and (is_next or not (is_range or self.has_main)):
            self.role = self.qualified.role if self.qualified and is_next else self.role
            return False
        if not subject.is_relation and not (is_range and (kind == "all" or self.near(-1) == "real")):
            analysis.loose.append(subject)
        elif is_range and all(x.relation != "==" or any(y.kind == "dots" for y in x.atoms) for x in sides):
            conditions.append(Condition(kind, tuple(subject.atoms)))
        else:
            analysis.mentions.append(Mention(subject, "if", self.position, self.has_main))
        return True


def analysed(sentence: Sentence) -> Analysis:
    """Return the role of each formula and phrase in a sentence, and what of it was not understood."""
    return _Reading(sentence).run()
