"""Properties that a paper defines and then assumes by name, as in "f satisfies the PL inequality"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..latex.uses import letters_in, plain_letters
from .outline import Formula, Item, ProperName, Sentence, as_text
from .phrases import Phrase, is_standard, subject_of

_KIND = r"(?: (?:condition|inequality|property|assumption))?"
_WITH = r"(?: with (?:an? |the |some )?(?:\w+ ){0,2}?(?:parameter|constant|modulus) (?P<after>[NS]\d+))?"
_DEFINITION = re.compile(
    r"(?<!\S)(?:satisf(?:y|ies)|said to (?:be|satisfy|have)|(?:is|are) called|is|has)(?: the| an?)?"
    r"(?: (?P<before>N\d+))?(?P<name>(?: (?!if |with |said |called )[^\W\dA-Z]+){1,5}?)"
    rf"(?: \( (?P<short>\w+) \))?{_KIND}(?: \( (?P<brief>\w+) \))?{_WITH}(?: ,)?"
    r" (?:if and only if|iff?|when) "
    r"(?:there (?:exists|is) (?:an? |some )?(?:constant )?(?P<witness>S\d+) such that )?"
)
_RANGE_FIRST = re.compile(
    r"(?P<range>for (?:all|any|every) [NS]\d+)(?: ,)?(?: we have| it holds(?: that)?)? S\d+"
)
_SAYS = re.compile(r"\b(?:say|said|called|call)\b")
_IS_A_MODULUS = re.compile(r" (?:smooth|strongly|lipschitz|individually|gradient|exp)")


@dataclass(frozen=True)
class Property:
    names: tuple[str, ...]
    parameter: str  # as it is written
    meaning: Sentence  # that assumes it
    letters: frozenset[str]

    @property
    def pattern(self) -> re.Pattern[str]:
        name = rf"(?:{'|'.join(map(re.escape, self.names))})(?: \( \w+ \))?{_KIND}"
        return re.compile(
            rf"(?<!\S)(?:(?:(?P<subject>[NS]\d+) )?(?:also )?(?:satisf(?:y|ies|ying)|has|is|be) "
            rf"(?:the |an? )?(?:(?P<before>N\d+) )?{name}(?! function)|(?:the )?{name} (?:holds|is satisfied)"
            rf"|(?:, |and )?(?P<adjective>N\d+) {name}(?P<noun> function)?){_WITH}"
            r"(?= [,:;(]| and| then| such| where|$)"
        )


def _parameter(found: re.Match[str], formulas: Sequence[Formula]) -> str:
    said = found.groupdict().get
    given = [*filter(None, map(said, ("before", "after", "adjective")))] or [said("witness")]
    return "".join("".join(str(x).split()) for n in given if n for x in subject_of(formulas[int(n[1:])]))


def property_in(sentence: Sentence, *, is_definition: bool) -> Property | None:
    """Return the property that a sentence defines by "... if" and a formula, unless it is a standard one."""
    text = as_text(sentence, has_names=True)
    found = _DEFINITION.search(text) if is_definition or _SAYS.search(text) else None
    if found is None or is_standard(found["name"].strip()):
        return None
    rest = sentence.items[text.count(" ", 0, found.end()) :]
    if leading := _RANGE_FIRST.fullmatch(text, found.end()):  # a hypothesis has its range after it
        rest = [rest[-1], *rest[: leading["range"].count(" ") + 1]]
    if found["witness"]:
        rest = [sentence.items[text.count(" ", 0, found.start("witness"))], "and", *rest]
    items: list[Item] = [replace(x, display=None) if isinstance(x, Formula) else x for x in rest]
    relations = [x for x in items if isinstance(x, Formula) and x.is_relation]
    names = tuple(x.strip() for x in (found["name"], found["short"], found["brief"]) if x)
    formulas = [x for x in sentence.items if isinstance(x, Formula)]
    if " " in names[0] and _parameter(found, formulas):
        names += ("".join(word[0] for word in names[0].split()),)
    letters = frozenset().union(*(letters_in(x.whole) for x in relations))
    meaning = Sentence(["assume", *items], sentence.place)
    return Property(names, _parameter(found, formulas), meaning, letters) if relations else None


def with_properties(
    text: str, sentence: Sentence, properties: Sequence[Property]
) -> tuple[str, list[Phrase]]:
    """Return a sentence with `D0`, `D1`, ... where it ascribes a property, and those phrases.

    The letters must be those of the definition. Of two that fit, the longer name counts, or the later.
    """
    phrases: list[Phrase] = []
    formulas = [x for x in sentence.items if isinstance(x, Formula)]
    for each in sorted(properties, key=lambda x: len(x.names[0]))[::-1]:

        def replaced(found: re.Match[str], each: Property = each) -> str:
            before = found.string[: found.end("subject") if found["subject"] else found.start()]
            named = [x for x in re.finditer(r"[NS](\d+)", before) if not _IS_A_MODULUS.match(before, x.end())]
            subject = subject_of(formulas[int(named[-1][1])]) if named else []
            is_other = bool(named) and not plain_letters(subject) & each.letters
            if is_other or _parameter(found, formulas) not in ("", each.parameter):
                return found[0]
            phrases.append(Phrase([], [], is_predicate=True, meaning=each.meaning))
            kept = [x for x in (found["subject"], found["after"]) if x and x[0] == "S"]
            is_joined = found["adjective"] or (found[0].startswith("satisfying") and named)
            return " ".join(
                [
                    *["function"] * bool(found["noun"]),
                    *["and"] * bool(is_joined),
                    f"D{len(phrases) - 1}",
                    *kept,
                ]
            )

        text = each.pattern.sub(replaced, text) if any(name in text for name in each.names) else text
    proper = {x for x in sentence.items if isinstance(x, ProperName)}
    return " ".join("named" if word in proper else word for word in text.split()), phrases
