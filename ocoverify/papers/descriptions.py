"""Cutting a description of a name into simple clauses, whatever the order of its parts.

"f is convex with an L-Lipschitz gradient over a closed set V" has three: two on f and one on V.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from .anaphora import FUNCTIONS, SETS, lone_name
from .grammar import CUES
from .outline import Formula
from .phrases import ADJECTIVE, ADJECTIVES, IS, NAMES, NORM, NOUN, SEQUENCE, THING, USED_AS
from .qualifying import DOUBTING, NEUTRAL

_NAME = r"[NS]\d+"
_NO_MODULUS = frozenset(("f", "F", "g", "h", "phi", "varphi", "Phi", "psi", "Psi"))
_POINTS = frozenset(("x", "y", "z", "w", "u", "theta"))
_MODULAR = re.compile(r"smooth|strong|lipschitz|exp")
_LIPSCHITZ = r"lipschitz(?: continuous)?"
_GRADIENT = r"(?:sub ?)?gradients?(?: N\d+(?= is| are))?"
_HAS = r"(?:(?:that |which |but )?(?:has|have|admits)|with|having)"
_ITS = r"(?:(?:that )?its|whose|with(?: an?)?)"
_AT_MOST = r"(?:of )?(?:at most |bounded by )?"
_OPTIMUM = r"(?:unique |global )*(?:minimi[sz]er|minimum(?: point)?|optimum|optimal (?:point|solution))"
_SUPPOSES = re.compile(r"\b(?:let|assume|suppose|if|where)\b")
# After one of these, the description goes on in words that are not understood, and may say less.
_RESTRICTS = re.compile(
    r" (?:on|over|in|near|around|at|relative|with respect|wrt|along|outside|away|combination|hull|conjugate"
    r"|parts?|orthant|cone|or)\b"
)


def _part(pattern: str) -> re.Pattern[str]:
    return re.compile(rf" {pattern}(?= |$)")


_JOINT = _part(r"(?:(?:, )?(?:and|that|which)(?: is| are| be)?|,)(?: also| both)?")
_LOOSE = _part(", (?:with|whose|having)")  # after several functions, it may be about any of them
_ARTICLE = _part(r"(?:an?|any|the)")
# The first that fits is taken. A description may have them in any order.
_PARTS = [
    (kind, _part(pattern))
    for kind, pattern in (
        ("smooth", rf"(?:{_HAS} )?(?:an? )?(?P<c>N\d+ )?{_LIPSCHITZ} gradients?"),
        ("smooth", rf"{_ITS} {_GRADIENT} (?:that )?(?:is|are) (?P<c>N\d+ )?{_LIPSCHITZ}"),
        ("lipschitz", rf"{_HAS} {_GRADIENT} bounded (?:in norm )?by (?P<c>N\d+)"),
        ("floor", r"(?:bounded (?:from )?below|lower bounded) by (?P<c>N\d+)"),
        ("optimum", rf"{_HAS} (?:an? |the )?{_OPTIMUM}(?: at| point)? (?P<c>{_NAME})"),
        ("optimum", rf"(?:attain|achiev)(?:s|es|ing) its {_OPTIMUM} at(?: \w+ point)? (?P<c>{_NAME})"),
        ("diameter", rf"(?:{_HAS}|of) (?:a |bounded |finite )?diameter {_AT_MOST}(?P<c>{_NAME})"),
        ("diameter", rf"{_ITS} diameter is {_AT_MOST}(?P<c>{_NAME})"),
        (
            "modulus",
            r"with (?:an? |the |some )?(?:(?P<of>lipschitz|smoothness|(?:strong )?convexity) )?"
            rf"(?:constant|parameter|modulus|coefficient) (?:of )?(?P<c>{_NAME})",
        ),
        ("norm", rf"(?=w|(?:in|for|under|relative to) (?:the |a |some )?(?:norm|euclidean|N\d+ norm)){NORM}"),
        ("norm", rf"\( (?=w){NORM} \)"),
        (
            "set",
            rf"(?:defined )?(?:on|over) (?:the |an? |some )?(?:(?P<its>{ADJECTIVES}) )?"
            rf"(?:(?:{USED_AS})(?:set|domain) (?P<new>{_NAME})|(?P<old>N\d+)(?! norm))",
        ),
        ("modulus", rf"with (?P<c>{_NAME})(?= [,;]| and| on| over| then|$)"),
        ("adjective", ADJECTIVE),
        ("noun", rf"{USED_AS}(?:{NOUN})(?! {_NAME})"),
        ("other", r"(?:N\d+ )?(?:[a-z]+ly )?(?P<word>[a-z]+)(?= and| ,)"),
    )
]
_SUBJECT = rf"(?:all )?(?:the |each |every |all )?(?:{USED_AS}(?:{NOUN}|sequence) )?(?P<f>{NAMES})"
_PREDICATED = re.compile(rf"(?<!\S){_SUBJECT}(?: {IS}(?: all| both| also| each)?(?= )|(?= {_HAS} ))")
_ELIDED = re.compile(
    rf"(?:(?<=and )|(?<=, )|(?<=suppose )|(?<=assume )|(?<=if ))(?P<f>{_NAME})"
    rf"(?= (?:(?P<np>an? |the (?:{_OPTIMUM}|diameter))|{ADJECTIVE}))"
)
_ATTRIBUTED = re.compile(rf"(?<!\S)(?:an? |the )?(?:(?P<adjectives>{ADJECTIVES}) )?{THING} (?P<f>{_NAME})")
_OF_MANY = re.compile(rf" (?:an? |any |the )?(?=\S+ (?:of|sequence)){SEQUENCE}")


@dataclass
class _Description:
    plain: list[str] = field(default_factory=list)  # the adjectives that have no modulus
    modular: list[list[str]] = field(default_factory=list)  # each with its "with constant c", if it has one
    noun: str = ""
    among: str = ""
    norm: str = ""
    clauses: list[str] = field(default_factory=list)  # the others, with {} for the subject

    def add(self, kind: str, found: re.Match[str], formulas: Sequence[Formula]) -> bool:
        """Take in a part, and tell whether it fits."""
        said, value = found[0].strip(" ()"), (found.groupdict().get("c") or "").strip()
        if kind in ("smooth", "lipschitz"):
            kind, said = "adjective", f"{value} {kind}".strip()
        if kind == "adjective" and _MODULAR.search(said) and not said.startswith(("non", "po")):
            self.modular.append([said])
            return said[0] != "N" or _letter(said, formulas) not in _NO_MODULUS
        if kind == "modulus":
            return self.add_modulus(value, found.groupdict().get("of") or "")
        if kind == "optimum" and ("minimi" in said or _letter(value, formulas) in _POINTS):
            self.clauses.append(f"{{}} is minimised at {value}")
        elif kind == "set" and not self.among:
            self.among = "N" + (name := found["new"] or found["old"])[1:]
            self.clauses += [f"{name} is a {found['its'] or 'fixed'} set"] * bool(
                found["its"] or name[0] == "S"
            )
        elif kind == "other" and _is_only_a_property(found["word"]):
            self.clauses.append(f"{{}} is {said}")
        elif kind in ("floor", "diameter"):
            self.clauses.append(
                f"{{}} {'is bounded below by' if kind == 'floor' else 'has diameter'} {value}"
            )
        elif kind in ("noun", "norm") and not getattr(self, kind):
            setattr(self, kind, said)
        elif kind == "adjective":
            self.plain.append(said)
        else:
            return False
        return True

    def add_modulus(self, value: str, kind: str) -> bool:
        """Give a constant to the last adjective that lacks one, or to the one that the words name."""
        wanted = {"": "", "smoothness": "smooth", "lipschitz": "lipschitz"}.get(kind, "strong")
        lacking = [x for x in self.modular if len(x) == 1 and not re.match(r"N?\d", x[0])]
        fitting = [x for x in lacking if wanted in x[0]] or [x for x in lacking if "smooth" in x[0]] * (
            kind == "lipschitz"
        )
        for each in fitting[-1:]:
            each.append(f"with constant {value}")
        return bool(fitting)

    def predicates(self) -> Iterator[str]:
        """Yield what is said of the subject. A set or a norm is that of every property, which says least."""
        among = f"on {self.among}" if self.among else ""
        for position, (adjective, *constant) in enumerate(self.modular or [[""]]):
            plain, noun = (self.plain, self.noun) if not position else ([], "")
            if said := " and ".join(filter(None, (adjective, *plain))) or noun:
                parts = ("a" * bool(noun), said, noun * (said != noun), among, *constant, self.norm)
                yield " ".join(filter(None, parts))


def _letter(name: str, formulas: Sequence[Formula]) -> str:
    return lone_name(formulas[int(name.split()[0][1:])], ("sub", "sup"))


def _is_only_a_property(word: str) -> bool:
    """Tell whether an unknown word among adjectives can only add to what they say."""
    is_known = word in NEUTRAL or any(cue.fullmatch(word) for cue in CUES.values())
    return not is_known and (word in ("linear", "affine", "quadratic") or not DOUBTING.fullmatch(word))


def _parts_from(text: str, start: int) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield the parts that follow each other from a place. An adjective may stand just before a noun."""
    end, last = start, ""
    while True:
        joint = _JOINT.match(text, end)
        at = joint.end() if joint else end
        at = article.end() if (article := _ARTICLE.match(text, at)) and (joint or not last) else at
        kind, found = next(((k, x) for k, p in _PARTS if (x := p.match(text, at))), ("", None))
        is_listed = bool(joint) or not last
        if not found or (kind == "other" and (article or not is_listed)) or (kind == "noun" and joint):
            return
        if kind == "adjective" and last not in ("", "adjective", "noun") and not joint:
            return
        yield kind, found
        end, last = found.end(), kind


def _described(
    text: str, start: int, formulas: Sequence[Formula], known: str = ""
) -> tuple[_Description, int]:
    """Return the longest description from a place that is understood to its end, and where that is."""
    parts = [*_parts_from(text, start)]
    if len({_letter(x, formulas) for x in re.findall(_NAME, text[:start])} & FUNCTIONS) > 1:
        parts = [*takewhile(lambda x: not _LOOSE.match(text, x[1].start() - 2), parts)]
    for count in range(len(parts), 0, -1):
        description, end = _Description(), parts[count - 1][1].end()
        own = [*_parts_from(f" {known}", 0), *parts[:count]] if known else parts[:count]
        is_whole = parts[count - 1][0] != "other" and not _RESTRICTS.match(text, end)
        if is_whole and all(description.add(kind, found, formulas) for kind, found in own):
            return description, end
    return _Description(), start


def _clauses(subject: str, predicates: Sequence[str], others: Sequence[str]) -> list[str]:
    name = subject.replace("S", "N")
    return [*(f"{name} is {x}" for x in predicates), *(x.format(name) for x in others)]


def _with_verbs(text: str, formulas: Sequence[Formula]) -> str:
    """Return a sentence with the "is" that "let f be smooth and h convex" leaves out."""

    def replaced(found: re.Match[str]) -> str:
        before, letter = text[: found.start()], _letter(found["f"], formulas)
        is_parallel = found["np"] and re.search(rf"\d {IS} ", before)
        is_modulus = found["f"][0] == "N" and _MODULAR.match(text, found.end() + 1)
        is_subject = letter in (_NO_MODULUS if is_modulus else FUNCTIONS | SETS)
        return found[0] + " is" * bool((is_parallel or is_subject) and _SUPPOSES.search(before))

    return _ELIDED.sub(replaced, text)


def _predicated(text: str, head: re.Match[str], formulas: Sequence[Formula]) -> tuple[str, int]:
    """Return the clauses that "f is ..." or "f has ..." comes to, and where it ends."""
    many = _OF_MANY.match(text, head.end())
    start = many.end() - 1 if many and many[0].endswith("of ") else head.end()
    has_verb = head.end() > head.end("f")
    if not has_verb and _letter(head["f"], formulas) not in FUNCTIONS | SETS:
        return head[0], head.end()
    description, end = _described(text, start, formulas)
    predicates, lead = [*description.predicates()], text[head.start() : start]
    if not predicates and (description.among or description.norm or not description.clauses):
        return head[0], head.end()
    if has_verb and predicates and (article := _ARTICLE.match(text, start)) and article[0] == " the":
        predicates[0] = "the " + predicates[0].removeprefix("a ")
    if has_verb and predicates:
        first = f"{lead} {predicates[0].removeprefix('a ') if start > head.end() else predicates[0]}"
        return " and ".join([first, *_clauses(head["f"], predicates[1:], description.clauses)]), end
    clauses, subject = (
        _clauses(head["f"], predicates, description.clauses),
        text[head.start() : head.end("f")],
    )
    if has_verb or text.startswith((" has", " have", " admits"), start):
        clauses[0] = subject + clauses[0][len(head["f"]) :]
        return " and ".join(clauses), end
    return " and ".join([subject, *clauses]), end


def _attributed(text: str, head: re.Match[str], formulas: Sequence[Formula]) -> tuple[str, int]:
    """Return "a convex function f" with what follows it, as that and the further clauses on f."""
    rest, own = text[head.end() :], head["adjectives"] or ""
    is_subject = rest.startswith((" is", " are", " be", " has", " have")) or head["noun"] == "sequence"
    if is_subject or (_JOINT.match(rest) and not re.match(r"(?: ,)? (?:that|which)", rest)):
        return head[0], head.end()
    description, end = _described(text, head.end(), formulas, own)
    before = _described(f" {own}", 0, formulas)[0]
    description.plain = description.plain[len(before.plain) :]
    description.modular = [x for x in description.modular if x not in before.modular]
    description.noun = ""
    place = " ".join(filter(None, (description.among and f"on {description.among}", description.norm)))
    clauses = _clauses(head["f"], [*description.predicates()], description.clauses)
    return " and ".join([f"{head[0]} {place}".strip(), *clauses]), end


def in_simple_clauses(text: str, formulas: Sequence[Formula]) -> str:
    """Return a sentence in which each clause says of one name what `phrases` can read."""
    text = _with_verbs(text, formulas)
    for pattern, clauses_of in ((_ATTRIBUTED, _attributed), (_PREDICATED, _predicated)):
        position = 0
        while head := pattern.search(text, position):
            said, end = clauses_of(text, head, formulas)
            text, position = text[: head.start()] + said + text[end:], head.start() + len(said)
    return text
