"""What follows a formula on its row: a reason, which is ignored, or a condition, which is not."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...errors import InputError
from .tokens import RELATIONS, TEXT, Stream, Token, error_at, source, tokenize

GAP = "\t"  # a wide space in a remark
_FOR_ALL = r"\\forall(?![a-z])|for (?:all|any|every|each)\b"
_OPENINGS = {
    "all": re.compile(_FOR_ALL, re.IGNORECASE),
    "for": re.compile(r"for\b", re.IGNORECASE),
    "if": re.compile(
        r"(if|when|whenever|where|with(?=.*([<>=]|\\(le|ge|ne|in)))"
        r"|as long as|(provided|assuming|given)( that)?)\b",
        re.IGNORECASE,
    ),
}
_REASON = re.compile(
    r"(by|since|because|as(?! long| soon|.*\\(to|rightarrow)\b)|from(?! (round|time|step|t)\b)|using"
    r"|due to|see|cf|via|where (we|the)|with equality|\\because|\\(black)?triangleright)\b",
    re.IGNORECASE,
)
_OTHER_CLAIM = re.compile(r"\b(for some|only if|iff|unless|or|otherwise|not|false|fails)\b|\\exists", re.I)
_DENIAL = re.compile(r"\b(false|fails|not (true|hold))\b", re.IGNORECASE)
_LEADS_ON = re.compile(
    r"\b(gives|giving|yields?|impl(y|ies|ying)|get|have|so|hence|thus|therefore|then|and|or|iff|only if"
    r"|unless|equivalent\w*|lead\w*|result\w*|mean\w*|show\w*|particular"
    r"|that is|i\.e|which|but|while|otherwise)\b",
    re.IGNORECASE,
)
_QUALIFIES = re.compile(
    r"\b(except|only|unless|eventually|large|small|probability|expectation|on average|(first|last) round)\b",
    re.I,
)
# Words that make the formula beside them a part of their sentence.
_GOVERNS = re.compile(
    r"\b(of|with|in|on|to|at|lemma|theorem|proposition|corollary|assumption|step|line|eq\.?|equation) "
    r"|^\S+ (is |-[a-z]{4})",
    re.IGNORECASE,
)
_JOINING = re.compile(r"((and|so|hence|thus|therefore|also),? ?)+", re.IGNORECASE)
_LABEL = re.compile(r"[\w.*]+|\\(star|ast|dagger|(eq|auto|[cC])?ref\{[^{}]*\})")
_RANGE = re.compile(r"((?:\\(?!in\b)[A-Za-z]++|[A-Za-z{}, ])++)(\\in\b|=.*dots)")
_RELATION = re.compile(r"[<>=≤≥]|!=|\\(leq?|geq?|[lg]eqslant|neq?|in)(?![a-z])| in ")
_NAME = re.compile(r"(\\[a-z]+ )?[\\\w{}\[\]+']+")
_DOTS = re.compile(r"(?:(?<=[={ ]1), ?2|(?<=[={ ]0), ?1)? ?, ?(?:\\[lc]?dots[bc]?|\.\.\.) ?,")


class Remark(NamedTuple):
    """Its kind is one of these.

    reason: says nothing. words: says nothing in a chain, but may qualify a hypothesis.
    aside: a formula in brackets, which may be a reason or a condition. definition: the mark of `:=`.
    all, for, if, range: a condition that opens so, or is a bare `x \\in V`.
    """

    kind: str
    text: str

    @property
    def is_condition(self) -> bool:
        return self.kind in ("all", "for", "if", "range")

    def clauses(self) -> Iterator[tuple[str, str]]:
        """The formulas of a condition, each with the kind of its own opening or else of the last one."""
        kind = self.kind
        for part in re.split(rf"\band\b|(?={_FOR_ALL}|\bif\b)", _DOTS.sub(r";\\dots;", self.text)):
            kind, part = _opening(part.strip()) or (kind, part)
            yield from ((kind, clause) for clause in clauses(part.strip(" ,.;")) if clause)


def is_joining(words: str) -> bool:
    """Whether these words lead to a second statement."""
    return bool(_JOINING.fullmatch(words.strip(" ,")))


def is_keyword(word: str) -> bool:
    return is_joining(word) or bool(_opening(word) or _REASON.match(word) or _OTHER_CLAIM.match(word))


def _opening(text: str) -> tuple[str, str] | None:
    found = ((kind, pattern.match(text)) for kind, pattern in _OPENINGS.items())
    return next(((kind, text[match.end() :]) for kind, match in found if match), None)


def _parted(tokens: list[Token]) -> tuple[str, list[str]]:
    """The whole as plain text, and the tokens outside its words, with "" where words stand."""
    outside: list[str] = []
    plain, depth = [], 0
    for token in tokens:
        is_inside = depth or (outside[-1:] == [""] and token.text == "{")
        if is_inside:
            depth += (token.text == "{") - (token.text == "}")
        elif not token.text.isspace():
            outside.append("" if token.text in (*TEXT, r"\mathrm") else token.text)
        is_wrapping = outside[-1:] == [""] and (not depth or (depth, token.text) == (1, "{"))
        plain.append(Token(" ", token.line) if is_wrapping else token)
    return source(plain).strip(" ,.;").replace("( ", "(").replace(" )", ")"), outside


def label(tokens: list[Token]) -> Remark:
    """What stands in a tag or over a relation."""
    text = _parted(tokens)[0]
    text = text[1:-1] if _is_bracketed(text) else text
    if re.fullmatch(r"(\\rm )?def\.?|\\(Delta|triangle)", text):
        return Remark("definition", text)
    opening = not _REASON.match(text) and _opening(text)
    return Remark(opening[0] if opening else "reason", text)


def tests_of_case(tokens: list[Token]) -> list[str]:
    """The alternatives, each with commas between its clauses. There is none for `otherwise`."""
    text = re.sub(r"\\q?quad|\$|\\[,;]|~", " ", _parted(tokens)[0]).strip(" ,.;")
    if text.lower() in ("otherwise", "else"):
        return []
    if " or " in text and " and " in text:
        raise InputError(f"`{text[:60]}` is ambiguous; give each alternative a row of its own")
    return [", ".join(x for _, x in Remark("if", each).clauses()) for each in text.split(" or ")]


def _is_bracketed(text: str, openers: str = "([", closers: str = ")]") -> bool:
    depth = 0
    for position, character in enumerate(text):
        depth += (character in openers) - (character in closers)
        if not depth:
            return 0 < position == len(text) - 1
    return False


def remark(tokens: list[Token], written: set[str], line: int) -> Remark:
    """The rest of a row. Anything that may be more of the formula, or a claim of its own, is refused.

    A bare `x \\in V` is a range only if x is among the tokens `written` before it.
    """
    marks = [token.text for token in tokens if token.text not in (" ", GAP, ",", ".")]
    if marks[:1] == ["{"] and _is_bracketed("".join(marks), "{", "}"):
        tokens = Stream(tokens).argument()
    text, outside = _parted(tokens)
    text = re.sub(r"\\(left|right)(?=[()\[\]])", "", text)
    is_bracketed = _is_bracketed(text)
    text = text[1:-1].strip() if is_bracketed else text
    has_relation = any(token.text in RELATIONS for token in tokenize(text))
    formula = [mark for mark in outside if mark not in ("", ",", ".", ";")]
    resumes = any(a == "" and (b == "+" or b in RELATIONS) for a, b in pairwise(outside))
    if _REASON.match(text) and (is_bracketed or not resumes):
        return Remark("reason", text)
    if is_bracketed or not (_OTHER_CLAIM.search(text) or _has_second_statement(tokens)):
        if opening := _opening(text):
            return Remark(opening[0], text)
        ranged = _RANGE.match(text) if "" not in outside and (not is_bracketed or "dots" in text) else None
        if ranged and {token.text for token in tokenize(ranged[1])} - {*" ,{}"} <= written:
            return Remark("range", text)
        if is_bracketed and has_relation:
            return _prose(text)
        if (is_bracketed and "" in outside) or ((is_bracketed or "ref{" in text) and _LABEL.fullmatch(text)):
            return Remark("words" if _QUALIFIES.search(text) else "reason", text)
    is_governed = "" in outside and _GOVERNS.search(text) and (has_relation or not _has_sign(formula))
    is_claim = _DENIAL.search(text) or _opening(text) or (has_relation and _LEADS_ON.search(text))
    if outside and (not formula or is_governed or _is_citation(formula)) and not (resumes or is_claim):
        return _prose(text)
    raise error_at(
        line,
        f"`{text[:60]}` is ambiguous: it may be a remark, more of the formula or a second formula; "
        "put a remark in \\text{(...)}, and a second formula on a row of its own",
    )


def _prose(text: str) -> Remark:
    """It may be a condition if it is a bare relation, or opens like `on [0, 1]`."""
    is_bare = _RELATION.search(text) and not re.search(r"(?<![\\A-Za-z])[A-Za-z]{4}", text)
    return Remark("aside" if is_bare or re.match("(on|in|at|over|up to) ", text) else "words", text)


def _has_sign(marks: list[str]) -> bool:
    """Outside the braces of a subscript."""
    return bool(re.search("[+-]", re.sub(r"\{[^{}]*\}", "", "".join(marks))))


def _has_second_statement(tokens: list[Token]) -> bool:
    """As in `if a > 0, \\quad \\text{and} \\quad c < d`, whose end may be a condition or a claim."""
    written = "".join(token.text for token in tokens if token.text != " ")
    return bool(re.search(rf"{GAP}\\[a-z]+\{{and|,\\[a-z]+\{{and\}}{GAP}", written))


def _is_citation(marks: list[str]) -> bool:
    return marks[0].endswith(("ref", "cite")) and marks[-1] == "}"


def clauses(text: str) -> list[str]:
    """`a > 0, b < 1` as two statements, and `a, b > 0` alike. Text that is no such list stays whole."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth and not parts[-1].endswith("\\"):
            parts.append("")
        else:
            parts[-1] += character
    parts = [part.strip() for part in parts]
    if len(parts) == 2 and re.fullmatch(
        r"[-\d./]+ ?(<=?|\\leq?) ?(\\?\w+), (?!\2\b)\\?\w+ ?(<|\\le).*", ", ".join(parts)
    ):
        raise InputError(f"`{text[:60]}` is ambiguous: each bound may be on one name or on both")
    found: list[str] = []
    names: list[str] = []
    for part in parts:
        if (relation := _RELATION.search(part)) is None:
            names.append(part)
        elif names and not all(map(_NAME.fullmatch, [*names, part[: relation.start()].strip()])):
            return [text]
        else:
            found, names = [*found, *(f"{name} {part[relation.start() :]}" for name in names), part], []
    if names:
        return names if not found and all(map(_NAME.fullmatch, names)) else [text]
    return found
