"""Following the cues of a sentence, such as "let" and "hence", to give each of its formulas a role."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..latex.layout import Condition
from ..latex.syntax import Node
from ..latex.uses import bare, letters_in, only_factor, plain_letters
from .anaphora import in_plain_words
from .clauses import Clauses, Token, is_understood, without_idioms
from .descriptions import in_simple_clauses
from .distributions import with_distributions
from .grammar import BEFORE_A_CLAUSE, CUES, DENIAL, LISTS_ASSUMPTIONS, PROPERTIES, REASON, TRANSITIONS
from .judging import judged
from .outline import Formula, Sentence, as_text, counters_in
from .phrases import Phrase, subject_of, with_phrases
from .properties import Property, with_properties
from .qualifying import BY_DEFAULT, CITED_ASSUMPTIONS, ONE_OF, REMARKS, TRIVIAL_CASE
from .roles import ASSUMING, RANGING, Analysis, Mention

_ASIDES = ("where", "since")
_CUE = re.compile("|".join(f"(?P<{role}>{pattern.pattern})" for role, pattern in CUES.items()) + r"|\S+")
_ENDS_GOAL = re.compile("then|hence|thus|so|therefore|since|because|update")
_GOES_ON = ("holds", "hold", "ie", "that is")  # they do not end a hypothesis
_SPELLS_OUT = ("ie", "that is", "implying", "means", "so", "in particular")
_LISTED = re.compile(
    r"(?:(?:,|and|, and) [NSD]\d+(?: S\d+)? )+(?:, )?(?:then|we (?:have|get|obtain)|it holds)\b"
)
_WAIVED = re.compile(r"\b(?:without|not|instead of|rather than)(?: even| also| further)?$")
_PARAMETER = re.compile("step|learning|parameter|choice")
_SUPPOSES = re.compile(r"\b(?:assumes?|suppose|let)\b|^(?:we )?(?:run|set|define) ")
_FOR_SOME = re.compile(
    r"for (?P<some>some )?(?=(?P<noun>(?:(?:non )?\w+ )?(?:constants?|parameters?) )?[NS](?P<name>\d+))"
)
_CONSTANT = re.compile(
    r"(?:\\(?:alpha|beta|gamma|lambda|mu|sigma|rho)|[BCDGLMRcr])(?:_\{?(?:\d|\\infty)\}?)?(?:\^2)?"
)
_GENERIC = frozenset("abuvxyz")
_APPOSED = re.compile(
    r"(?:^|, |that |and |assume |suppose )(?:(?:all )?(?:the|our)|each|all)"
    r"(?: (?!of\b|in\b|on\b)[a-z]+){1,2}$"
)
_TITLE = re.compile(r"(?:regret(?: N\d+)?(?: , ie| is)?|defined (?:as|by))(?: [,:])?$")
_DRAWS = re.compile(r", (?:so(?: that)?|which(?: \w+)+|hence|thus)$")
_BEFORE_A_PHRASE = ("that", "and", ",", ":", "(", "", "be", "also", "now")


def _is_a_membership(formula: Formula) -> bool:
    is_plain = not formula.display and all(map(bare, subject_of(formula)))
    return is_plain and formula.is_equation and formula.statements[0].sides[1].relation == "in"


def _is_first_entry(formula: Formula) -> bool:
    return any(x.kind == "sub" and [y.kind for y in x.parts] == ["number"] for x in formula.atoms[1:2])


def _is_name(tree: Node) -> bool:
    return bool((factor := only_factor(tree)) and factor.parts[0].kind in ("letter", "dots", "number"))


class _Reading:
    def __init__(self, sentence: Sentence, properties: Sequence[Property], is_assumption: bool) -> None:
        self.is_assumption = is_assumption
        self.analysis = analysis = Analysis(
            sentence, BY_DEFAULT.sub("throughout", TRIVIAL_CASE.sub("", as_text(sentence)))
        )
        text = in_simple_clauses(in_plain_words(as_text(sentence, has_names=True)), analysis.formulas)
        text, analysis.phrases = with_properties(text, sentence, properties)
        text = with_distributions(text, analysis.formulas)
        text = self.with_witnesses(without_idioms(text))
        text = self.with_ranges(with_phrases(text, analysis.formulas, analysis.phrases))
        text, self.remarks = REMARKS.subn("", text)
        self.tokens = [Token(found.lastgroup or "", found[0]) for found in _CUE.finditer(text)]
        self.position = 0
        self.unexplained: set[int] = set()  # relations that may be conditions, as in "once t > 2"
        self.role = self.outer = "plain"  # the latter is what an aside or a range interrupts
        self.last_cue = ""
        self.has_main = self.has_verb = self.is_explaining = self.is_concluding = self.is_supposing = False
        self.is_open = False  # a cue for a condition has not had its formula yet
        self.hedges: list[int] = []  # the positions of conditions that were not read
        self.opened = 0  # that of the last "if"
        self.is_cued = False
        self.ranges_of_test: list[Condition] | None = None  # those that stand before an open "if"
        self.qualified: Mention | None = None  # the hypothesis that a "for all" stands just after

    def with_witnesses(self, text: str) -> str:
        """Return a hypothesis with "with" in place of the "for some" that names its constant."""

        def replaced(found: re.Match[str]) -> str:
            before, formula = text[: found.start()], self.analysis.formulas[int(found["name"])]
            is_assumed = (self.is_assumption or _SUPPOSES.search(before)) and " then " not in before
            is_varying = CUES["each"].search(before) or not all(
                map(_CONSTANT.fullmatch, map(str, subject_of(formula)))
            )
            if not found["some"]:  # as in "eta = c/T for c > 0"
                is_sign = [x.text for x in formula.atoms[1:]] == [">", "0"] and re.search(r"S\d+ $", before)
                is_last = found.string[found.end() :] == f"S{found['name']}" and " ," not in before[-4:]
                is_set = is_sign and self.analysis.formulas[int(found["name"]) - 1].is_equation
                return "with " if is_assumed and is_set and is_last and not is_varying else found[0]
            return "with " if is_assumed and (found["noun"] or not is_varying) else found[0]

        return _FOR_SOME.sub(replaced, text)

    def with_ranges(self, text: str) -> str:
        """Return a sentence with "for all" before the t = 1, ..., T that a comma joins to a formula on t."""

        def replaced(found: re.Match[str]) -> str:
            said, limits = (self.analysis.formulas[int(x)] for x in found.groups())
            index, kinds = limits.atoms[0].text if limits.atoms else "", [x.kind for x in limits.atoms]
            is_range = kinds[:2] == ["letter", "relation"] and "dots" in kinds and not limits.display
            is_on_it = index in counters_in(x for x in said.atoms if x.kind == "sub")
            return f"S{found[1]} for all" if is_range and is_on_it else found[0]

        def in_each_round(found: re.Match[str]) -> str:
            kinds = [x.kind for x in self.analysis.formulas[int(found[1])].atoms]
            return "in each round" if kinds == ["letter", "relation", "number"] else found[0]

        text = re.sub(
            r"(?<!\S)for (?:(?:time )?steps? |rounds? |iterations? )?S(\d+) to N\d+", in_each_round, text
        )
        return re.sub(r"S(\d+) ,(?= S(\d+)(?: [,;)]|$))", replaced, text)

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
        open_tests = [*self.hedges, *[self.opened] * self.is_open]
        hedged = judged(analysis, clauses, Clauses(self.tokens), open_tests, is_assumption=self.is_assumption)
        said = [text for cue, text in self.tokens if not cue and text[0].isalpha() and not text[0].isupper()]
        is_partial = any(phrase.is_partial for phrase in analysis.phrases)
        vague = PROPERTIES.findall(" ".join(said))
        cited = [x[0].startswith("assumption") for x in CITED_ASSUMPTIONS.finditer(analysis.text)]
        is_empty = self.supposes_nothing() and not (cited and all(map(is_understood, self.tokens)))
        analysis.is_vague_in_words = len(vague) > sum(cited) or bool(self.remarks) or is_empty
        analysis.is_vague = is_partial or bool(vague or self.remarks) or self.supposes_nothing()
        analysis.is_bare = all(map(TRANSITIONS.fullmatch, said)) and not re.search(r"\b[RC]\b", analysis.text)
        if self.near(0) == ":" or "following" in said:
            is_plain = not hedged and not any(clauses.doubtful)
            analysis.is_vague_in_words |= is_plain and not all(map(is_understood, self.tokens))
            analysis.is_vague |= analysis.is_vague_in_words
            role = "plain" if self.role in RANGING and not analysis.conditions else self.role
            analysis.leads_to = "goal" if role == "goal" else role if is_plain else "none"
        if analysis.says(LISTS_ASSUMPTIONS) and not (hedged or analysis.mentions or analysis.says(DENIAL)):
            analysis.leads_to = "assume"
        if analysis.leads_to and analysis.says(ONE_OF):
            analysis.leads_to = "either"
        return analysis

    def supposes_nothing(self) -> bool:
        return (
            any(cue == "assume" for cue, _ in self.tokens)
            and not self.analysis.mentions
            and self.near(0) != ":"
        )

    def cue(self, cue: str, text: str) -> None:
        role = self.role
        if text.endswith("ing") and _WAIVED.search(" ".join(map(self.near, (-3, -2, -1)))):
            cue = "goal" if cue in ("assume", "define", "if") else cue  # which gives no fact
        if cue == "satisfies" and role in ("assume", "define", "if", "goal") and not self.is_concluding:
            return
        if cue == "define" and _PARAMETER.match(text) and (role in RANGING or self.is_found(text)):
            self.role = role if role in RANGING else "since"
            return
        if cue == "define" and _PARAMETER.match(text) and self.has_main and self.is_explaining:
            self.role = "where"
            return
        self.is_explaining |= self.has_main and cue in _ASIDES
        if self.is_spelt_out(text):
            self.role = "assume"
            return
        if self.goes_on_with_test(cue, text):
            return
        last = self.analysis.mentions[-1:]
        if text == "as" and last and (last[0].role, last[0].position) == ("define", self.position - 1):
            cue = "define"
        cue = "so" if cue == "satisfies" else cue
        self.has_verb |= cue == "so" and text.startswith(("satisf", "hold"))
        self.is_concluding |= text == "then"
        if text in ("as", "by") and self.outer == "define" and role in (*RANGING, "if") and not self.is_open:
            self.role = role = "define"
        if (role == "if" and self.is_open and cue == "define") or (role == "define" and text in ("as", "by")):
            return
        if role == "goal" and cue in ("so", "since", "define") and not _ENDS_GOAL.match(text):
            return
        if role in ("if", "assume") and text in _GOES_ON and not self.is_concluding:
            return
        if (
            cue == "where"
            and role in (*RANGING, "if", "assume", "define", "goal")
            and text not in ("where", "here")
        ):
            self.role = "if" if role in RANGING else role
            return
        if cue in RANGING:
            follows_hypothesis = (
                last
                and last[0].role in ("if", *ASSUMING)
                and last[0].position >= self.position - 1 - (self.near(-1) in ("holds", "hold"))
            )
            self.qualified = last[0] if follows_hypothesis else self.qualified if role in RANGING else None
        self.hedges += [self.opened] * self.is_open
        self.opened, self.is_cued = self.position, True
        self.is_supposing = cue == "assume" or (self.is_supposing and cue in (*RANGING, "where"))
        if cue in (*RANGING, "if", *_ASIDES) and role not in (*RANGING, "if", *_ASIDES):
            self.outer = role
        is_substitution = text == "with" and self.near(-1) == "R"
        self.role, self.last_cue, self.is_open = "goal" if is_substitution else cue, text, cue == "if"

    def goes_on_with_test(self, cue: str, text: str) -> bool:
        """Take in the range of "if for all t we have ..., then", which is the condition's own."""
        has_then = any(x.text == "then" for x in self.tokens[self.position :])
        if cue in RANGING and self.role == "if" and has_then and (self.is_open or self.near(-1) == "and"):
            self.role, self.is_open, self.ranges_of_test = cue, True, []
            return True
        if self.ranges_of_test is not None and cue in ("so", *RANGING) and text != "then":
            self.role = "if" if cue == "so" else cue
            return True
        self.ranges_of_test = None
        return False

    def is_found(self, text: str) -> bool:
        """Tell whether a parameter is one with which something is claimed to hold."""
        return self.has_verb and text.startswith("parameter") and not self.has_main

    def is_spelt_out(self, text: str) -> bool:
        """Tell whether a cue goes on to say what a supposition in words means."""
        said = (x for x in self.analysis.mentions if isinstance(x.subject, Formula))
        return text in _SPELLS_OUT and self.is_supposing and not self.is_concluding and not any(said)

    def lists_conditions(self) -> bool:
        """Tell whether only formulas in the line stand between a comma and the "then" of its sentence."""
        found = _LISTED.match(" ".join(x.text for x in self.tokens[self.position :]))
        listed = (self.analysis.formulas[int(n)] for n in re.findall(r"[NS](\d+)", found[0] if found else ""))
        return bool(found) and not self.has_main and not any(x.display for x in listed)

    def punctuation(self, mark: str) -> None:
        role, following = self.role, self.near(1)
        subject = self.analysis.formulas[int(following[1:])] if re.fullmatch(r"S\d+", following) else None
        last = self.analysis.mentions[-1:]
        is_next_range = subject and _is_a_membership(subject) and self.near(2) in (",", "and")
        has_subject = bool(last) and last[0].position == self.position - 1
        if self.ranges_of_test is not None:
            self.role = role if following[:1] == "N" or following == "and" else "if"
            return
        if mark == "," and role in ("if", *RANGING) and self.lists_conditions():
            return
        if role in ASSUMING:
            goes_on = not subject or not (subject.display or self.last_cue.endswith("ing")) or not has_subject
            if (
                goes_on
                and (
                    subject
                    or following[:1] in ("N", "D")
                    or following in ("and", "with", "for", "a", "an")
                    or not last
                )
            ) or (role == "assume" and following in _GOES_ON):
                return
        elif (
            (role == "if" and (following == "and" or self.is_open))
            or (role == "goal" and self.last_cue == "with" and subject and not subject.display)
            or (
                role == "goal"
                and self.last_cue != "with"
                and (mark == ":" or subject or following.split(" ")[0] in ("for", "ie", "that", "if"))
            )
            or (
                mark == ","
                and role in RANGING
                and (following[:1] in ("N", "D") or following == "and" or is_next_range)
            )
        ):
            return
        is_interruption = role in (*RANGING, *_ASIDES) and self.outer in ("assume", "define", "goal")
        is_resumed = (
            is_interruption
            and not self.has_main
            and not (last and last[-1].role in ASSUMING and subject and subject.display)
        )
        self.is_cued &= is_resumed or (role == "so" and not has_subject)
        self.role = self.outer if is_resumed else "so" if role != "plain" or self.has_main else "plain"

    def subject(self, text: str) -> None:
        analysis, index = self.analysis, int(text[1:])
        subject = analysis.phrases[index] if text[0] == "D" else analysis.formulas[index]
        is_display = isinstance(subject, Formula) and subject.display is not None
        if self.role in RANGING and not is_display and self.takes_range(subject):
            return
        if isinstance(subject, Formula) and text[0] == "N":
            analysis.loose.append(subject)
            return
        if self.ranges_of_test is not None:
            self.role = "if"
        elif self.role in RANGING:
            self.role = self.outer if (self.outer != "plain" or is_display) and not self.has_main else "so"
        role = (
            "so"
            if self.role == "if" and is_display and not self.is_open and self.near(-1) != "and"
            else self.role
        )
        is_described = role == "define" and self.last_cue.startswith(("comput", "calcul", "observ", "form"))
        is_described &= self.near(-1) not in (self.last_cue, ":", ",")
        if is_display and (is_described or (role, self.last_cue) in (("since", "as"), ("goal", "with"))):
            role = self.role = "plain"
        mention = Mention(subject, role, self.position, self.has_main and role in (*_ASIDES, "if"))
        mention.is_cued = self.is_cued
        before = " ".join(x.text for x in self.tokens[max(self.position - 4, 0) : self.position])
        is_after = any(
            isinstance(x.subject, Formula) and x.subject.is_equation for x in analysis.mentions[-1:]
        )
        mention.is_drawn = is_after and bool(_DRAWS.search(before))
        mention.is_titled = (
            isinstance(subject, Formula) and subject.is_equation and bool(_TITLE.search(before))
        )
        mention.conditions, self.ranges_of_test = self.ranges_of_test or [], None
        if isinstance(subject, Phrase):
            mention.is_plain = self.near(-1) in _BEFORE_A_PHRASE or bool(self.tokens[self.position - 1].cue)
            mention.is_plain |= (
                self.near(-1) in ("the", "over", "on", "from", "onto", "minimizing", "minimize")
                and not subject.is_predicate
            )
            mention.is_plain |= subject.is_predicate and bool(_APPOSED.search(before))
            mention.is_plain |= subject.meaning is not None and self.near(-1) in ("function", "pair")
            mention.is_plain |= self.near(-1) in ("by", "from") and subject.is_predicate
        elif not is_display and role not in ASSUMING:
            is_named = self.near(1) in ("is", "are", "has", "can", "will")
            is_announced = self.tokens[self.position - 1].cue or BEFORE_A_CLAUSE.fullmatch(self.near(-1))
            is_named |= self.near(-1)[:1] == "D" and not all(x.is_plain for x in analysis.mentions[-1:])
            mention.is_plain = not is_named and bool(is_announced or role == "if")
            mention.is_named = role not in ("if", "goal") and self.near(-1) not in (
                "from",
                "to",
                "at",
                "case",
            )
            mention.is_named &= not (is_named and self.near(-1) == "that")  # the text only talks about it
            is_inferred = self.near(-1) == "that" or (self.near(-1) == "," and REASON.match(analysis.text))
            mention.is_cued |= bool(is_inferred)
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
        following = analysis.formulas[int(self.near(1)[1:])] if self.near(1)[:1] == "S" else None
        goes_on &= is_display or not (following and following.display)
        if self.role in ("define", "where") and not goes_on and isinstance(subject, Formula):
            self.role = "so" if self.is_concluding else "plain"

    def ranged_reason(self, formula: Formula) -> Mention | None:
        """Return the reason that a range is about alone, as in "since log x < x for x > 0, ..."."""
        last, letters = self.analysis.mentions[-1:], plain_letters(subject_of(formula))
        if not (last and last[0].role == "since" and self.position - last[0].position == 2 and letters):
            return None
        users = [x for x in self.analysis.formulas if x is not formula and letters & letters_in(x.whole)]
        is_own = users == [last[0].subject] and letters_in(formula.whole) <= _GENERIC
        return last[0] if is_own and not any(x.is_a("relation", "==") for x in formula.atoms) else None

    def takes_range(self, subject: Formula | Phrase) -> bool:
        """Take in what follows "for all" or "for", unless it is the statement that is quantified."""
        analysis, kind = self.analysis, "all" if self.role == "each" else "for"
        conditions = self.qualified.conditions if self.qualified else analysis.conditions
        conditions = conditions if self.ranges_of_test is None else self.ranges_of_test
        is_picked = self.last_cue.startswith(("pick", "fix", "take")) and isinstance(subject, Formula)
        if is_picked and subject.is_relation and _is_first_entry(subject):  # type: ignore[union-attr, arg-type]
            self.role = "assume"
            return False
        if isinstance(subject, Formula) and (reason := self.ranged_reason(subject)):
            reason.conditions.append(Condition("all", tuple(subject.atoms)))
            return True
        if isinstance(subject, Phrase) and subject.is_predicate and self.qualified and self.near(-1) == "and":
            self.role = self.qualified.role
            return False
        if isinstance(subject, Phrase):
            analysis.mentions.append(Mention(subject, "if", self.position, self.has_main))
            named = (
                x for x in subject.formulas if not x.is_relation and {*subject_of(x)} <= {*subject.names}
            )
            is_function = subject.noun == "function" or any("f" in x.slots for x in subject.declarations)
            conditions += [
                Condition(kind, tuple(formula.atoms))
                for formula in named
                if not (is_function or formula.conditions)
            ]
            return True
        if len(subject.statements) != 1 or not (sides := subject.statements[0].sides):
            self.hedges.append(self.position)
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


def analysed(
    sentence: Sentence, properties: Sequence[Property] = (), *, is_assumption: bool = False
) -> Analysis:
    """Return the role of each formula and phrase in a sentence, and what of it was not understood."""
    return _Reading(sentence, properties, is_assumption).run()
