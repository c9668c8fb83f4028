"""What a sentence does with each of its formulas: assumes it, defines by it, derives it, or only mentions it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ..latex.layout import Condition
from ..tex.tree import Mark
from . import grammar
from .grammar import CLAUSE_HEDGES, CUES, FILLER, HEDGES, PROPERTIES, RESUMES, SEQUEL
from .outline import Formula, Sentence, references
from .phrases import Phrase, subject_of, with_phrases

_CUE = re.compile("|".join(f"(?P<{role}>{pattern.pattern})" for role, pattern in CUES.items()) + r"|\S+")
_ASIDE = ("where", "since")
_ENDS_GOAL = re.compile("then|hence|thus|so|therefore|since|because|update")
_MAX_UNKNOWN_WORDS = 2


@dataclass(eq=False)
class Mention:
    """A formula or a phrase, and its role: a key of `grammar.CUES`, "plain" if it has no cue, or "none"."""

    subject: Formula | Phrase
    role: str
    is_trailing: bool = False  # it comes after the main formula, and is said of that
    conditions: list[Condition] = field(
        default_factory=list
    )  # ranges that are its own, and not the sentence's


@dataclass
class Analysis:
    sentence: Sentence
    text: str
    mentions: list[Mention] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)  # the ranges of "for all" and "for"
    loose: list[Formula] = field(
        default_factory=list
    )  # names and expressions of which nothing was understood
    phrases: list[Phrase] = field(default_factory=list)
    is_vague: bool = False  # its unread words may put a condition on any name
    is_wordy: bool = False  # it has more unread words than a mere transition would

    @property
    def references(self) -> list[str]:
        return references(self.sentence.items)

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.text))


def _as_text(sentence: Sentence) -> tuple[str, list[Formula]]:
    formulas: list[Formula] = []
    parts = []
    for item in sentence.items:
        if isinstance(item, Formula):
            parts.append(f"{'S' if item.is_relation or item.display else 'N'}{len(formulas)}")
            formulas.append(item)
        else:
            parts.append(item.kind[0].upper() if isinstance(item, Mark) else item)
    return " ".join(parts), formulas


class _Reading:
    def __init__(self, sentence: Sentence) -> None:
        text, self.formulas = _as_text(sentence)
        self.analysis = Analysis(sentence, text)
        text, self.analysis.phrases = with_phrases(text, self.formulas)
        self.tokens = [(found.lastgroup or "", found[0]) for found in _CUE.finditer(text)]
        self.role, self.outer = "plain", "plain"  # the latter is what an aside or a condition interrupts
        self.unknown: list[str] = []  # the words since the last cue or formula
        self.every_unknown: list[str] = []
        self.is_open = False  # a cue for a condition has not had its formula yet
        self.hedged_from: int | None = None
        self.clause_start = 0  # the first mention of the aside that is open
        self.has_main = False
        self.resumed, self.is_clause_hedged = 0, False  # the first mention of the clause that is open
        self.previous = ""
        self.qualified: Mention | None = None  # the hypothesis that a "for all" stands just after
        self.is_concluding = False  # a "then" has passed

    def run(self) -> Analysis:
        for position, (cue, token) in enumerate(self.tokens):
            following = self.tokens[position + 1][1].split()[0] if position + 1 < len(self.tokens) else ""
            ahead = " ".join(text for _, text in self.tokens[position : position + 3])
            if RESUMES.match(ahead):
                self.end_hedged_clause()
            if HEDGES.match(ahead) or (token == "for" and following == "some"):
                self.hedge()
            self.is_clause_hedged |= bool(CLAUSE_HEDGES.match(ahead))
            self.previous = self.tokens[position - 1][1] if position else ""
            if cue:
                self.cue(cue, token)
            elif re.fullmatch(r"[SND]\d+", token):
                self.subject(token, following)
            else:
                self.word(token, following)
        self.close_condition()
        self.end_hedged_clause()
        analysis, unknown = self.analysis, " ".join(self.every_unknown)
        for mention in analysis.mentions[self.hedged_from :] if self.hedged_from is not None else ():
            mention.role = mention.role if mention.role in ("if", "goal") else "none"
        analysis.is_vague = bool(PROPERTIES.search(unknown)) or any(x.is_partial for x in analysis.phrases)
        analysis.is_wordy = (
            len(self.every_unknown) > _MAX_UNKNOWN_WORDS
            or "R" in self.every_unknown
            or "C" in self.every_unknown
        )
        return analysis

    def hedge(self) -> None:
        """Doubt the whole sentence or, in an aside after its main formula, the rest of it."""
        start = self.clause_start if self.role in _ASIDE and self.has_main else 0
        self.hedged_from = start if self.hedged_from is None else min(start, self.hedged_from)

    def end_hedged_clause(self) -> None:
        for mention in self.analysis.mentions[self.resumed :] if self.is_clause_hedged else ():
            mention.role = mention.role if mention.role in ("if", "goal") else "none"
        if self.is_clause_hedged and any(
            mention.role == "if" for mention in self.analysis.mentions[self.resumed :]
        ):
            self.hedged_from = 0
        self.resumed, self.is_clause_hedged = len(self.analysis.mentions), False

    def close_condition(self) -> None:
        """A condition whose words were not read makes the sentence's claims conditional on something unknown."""
        unread = " ".join(self.unknown)
        if self.role == "if" and (self.is_open or PROPERTIES.search(unread)):
            self.hedged_from = 0
        elif self.role in ("each", "for") and PROPERTIES.search(unread):
            self.hedge()
        self.is_open = False

    def cue(self, cue: str, token: str) -> None:
        if cue == "satisfies" and self.role in ("assume", "define", "if", "goal") and not self.is_concluding:
            return
        cue = "so" if cue == "satisfies" else cue
        if self.role == "define" and token in ("as", "by"):
            return
        if cue in ("each", "for"):
            last = self.analysis.mentions[-1:]
            is_after_hypothesis = (
                last
                and last[0].role in ("if", "assume", "define", "where")
                and re.fullmatch(r"[SD]\d+", self.previous)
            )
            self.qualified = (
                last[0] if is_after_hypothesis else self.qualified if self.role in ("each", "for") else None
            )
        self.is_concluding |= token == "then"
        if self.role == "if" and self.is_open and cue == "define":  # "if we choose"
            return
        if self.role == "goal" and cue in ("so", "since", "define") and not _ENDS_GOAL.match(token):
            return
        if (
            cue == "where"
            and self.role in ("each", "for", "if", "assume", "define", "goal")
            and token != "where"
        ):
            self.role = "if" if self.role in ("each", "for") else self.role
            return
        self.close_condition()
        if cue in ("each", "for", "if", *_ASIDE) and self.role not in ("each", "for", "if", *_ASIDE):
            self.outer = self.role
        if cue in _ASIDE and self.role not in _ASIDE:
            self.clause_start = len(self.analysis.mentions)
        is_substitution = token == "with" and "R" in self.unknown
        self.role, self.unknown, self.is_open = "none" if is_substitution else cue, [], cue == "if"

    def word(self, token: str, following: str) -> None:
        if token in (",", ";", ":") and (
            self.role in ("each", "for", "if", "since", "none", "goal") or following not in ("and", "with")
        ):
            is_list = token == "," and following[:1] in ("N", "D") and self.role != "since"
            if not is_list and not (self.role in ("assume", "define", "where") and following[:1] == "S"):
                self.end_clause(token, following)
        elif not FILLER.fullmatch(token):
            self.unknown.append(token)
            self.every_unknown.append(token)

    def end_clause(self, token: str, following: str) -> None:
        if self.role == "if" and (following == "and" or (self.is_open and not self.unknown)):
            return
        if self.role == "goal" and (
            token == ":" or following[:1] == "S" or following in ("for", "ie", "that")
        ):
            return
        self.close_condition()
        is_interruption = (
            self.role in ("each", "for", *_ASIDE)
            and self.outer in ("assume", "define", "goal")
            and not self.has_main
        )
        self.role = (
            self.outer
            if is_interruption
            else "so"
            if self.role in ("if", "since", "so") or self.has_main
            else "plain"
        )
        self.unknown = []

    def subject(self, token: str, following: str) -> None:
        analysis, index = self.analysis, int(token[1:])
        subject = analysis.phrases[index] if token[0] == "D" else self.formulas[index]
        is_display = isinstance(subject, Formula) and subject.display is not None
        if self.role in ("each", "for") and not is_display:
            if self.quantified(subject):
                return
            self.role = (
                self.role
                if self.role not in ("each", "for")
                else self.outer
                if self.outer != "plain"
                else "so"
            )
        if isinstance(subject, Formula) and token[0] == "N":
            analysis.loose.append(subject)
            self.unknown.append("N")
            return
        role = self.role if self.role not in ("each", "for") else self.outer if not self.has_main else "so"
        if role == "if" and is_display and not self.is_open and not self.joined(token):
            role = "so"
        is_near = not self.unknown or is_display or role in ("assume", "define")
        if not is_near and role == "if":
            self.hedged_from = 0
        if not is_near or (
            following and not SEQUEL.fullmatch(following) and not self.is_harmless(subject, following)
        ):
            role = "none" if role != "goal" else role
            self.hedged_from = 0 if self.role == "if" else self.hedged_from
        analysis.mentions.append(Mention(subject, role, self.has_main and role in (*_ASIDE, "if")))
        self.has_main |= is_display or (role in ("so", "plain") and isinstance(subject, Formula))
        self.unknown, self.is_open = [], False
        goes_on = following[:1] in ("S", "D", "(", ")") or following in (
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

    def joined(self, token: str) -> bool:
        position = [text for _, text in self.tokens].index(token)
        return self.tokens[position - 1][1] == "and"

    def is_harmless(self, subject: Formula | Phrase, following: str) -> bool:
        """Tell whether the word after a formula starts something else, and does not qualify it."""
        is_named = isinstance(subject, Phrase) or self.role == "define"
        return (is_named or subject.display is not None) and following not in (
            "on",
            "in",
            "at",
            "almost",
            "as",
            "up",
            "modulo",
        )  # type: ignore[union-attr]

    def quantified(self, subject: Formula | Phrase) -> bool:
        """Take in what follows "for all" or "for", unless it is the statement that is quantified."""
        analysis, kind = self.analysis, "all" if self.role == "each" else "for"
        conditions = self.qualified.conditions if self.qualified else analysis.conditions
        if (
            self.qualified
            and conditions
            and self.previous == "and"
            and isinstance(subject, Formula)
            and len(subject_of(subject)) == 1
            and subject.is_relation
        ):
            self.role = self.qualified.role
            return False
        if isinstance(subject, Phrase):
            analysis.mentions.append(Mention(subject, "if", self.has_main))
            names = [
                x
                for x in subject.formulas
                if not x.is_relation and subject_of(x)[:1] and subject_of(x)[0] in subject.names
            ]
            conditions += [Condition(kind, tuple(formula.atoms)) for formula in names]
            return True
        statement = subject.statements[0] if len(subject.statements) == 1 else None
        if statement is None or not statement.sides:
            self.hedge()
            return True
        is_range = all(len(name.parts) == 1 and name.kind == "product" for name in subject_of(subject))
        if not is_range and subject.is_relation and analysis.conditions and not self.has_main:
            return False
        if not subject.is_relation and not (is_range and kind == "all"):
            analysis.loose.append(subject)
        elif is_range and all(
            side.relation != "==" or any(x.kind == "dots" for x in side.atoms) for side in statement.sides
        ):
            conditions.append(Condition(kind, tuple(subject.atoms)))
        else:
            analysis.mentions.append(Mention(subject, "if", self.has_main))
        self.unknown = []
        return True


def analysed(sentence: Sentence) -> Analysis:
    """Return the role of each formula and phrase in a sentence, and what of it was not understood."""
    return _Reading(sentence).run()


def is_about_a_general_norm(analysis: Analysis) -> bool | None:
    """Tell whether a sentence makes the plain norm an arbitrary one or the Euclidean one, if it does either."""
    formulas = [item for item in analysis.sentence.items if isinstance(item, Formula)]
    norms = [
        x
        for x in formulas
        if re.fullmatch(r"(\W|left|right|[lr]?Vert|cdot)+", "".join(map(str, x.atoms))) and len(x.atoms) > 2
    ]
    if norms and analysis.says(grammar.EUCLIDEAN_NORM) and not analysis.says(grammar.words("dual")):
        return False
    return (
        True
        if analysis.says(grammar.GENERAL_NORM) and (norms or analysis.says(grammar.words("dual")))
        else None
    )
