"""The problems that a paper poses, such as `\\min_{x \\in C} f(x)`, and the points said to solve them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..errors import InputError
from ..latex.layout import statements_in
from ..latex.lexer import atoms_of
from ..latex.syntax import Node, over
from ..latex.uses import letters_in
from ..tex.tree import Token
from .grammar import words
from .outline import Formula, Item, Sentence, as_text, references

_SOLUTION = (
    r"(?:an?|the|its|any) (?:unique )?(?:global )?"
    r"(?:(?:optimal )?solution|optimal point|minimi[sz]er|optimi[sz]er|optimum)"
    r"(?P<of> (?:of|to|for) (?:(?:the |this )?(?:problem )?(?:R|\( R \)|N(?P<posed>\d+))"
    r"|(?:the|this) (?:above )?(?:optimi[sz]ation |minimi[sz]ation )?problem))?(?= [,;]| and |$)"
)
_SOLVES = [
    words(
        r"(?P<cue>assume|suppose)(?: that)? there (?:exists|is) an optimal (?:point|solution)"
        r" N(?P<x>\d+)(?P<of>)$"
    ),
    words(rf"(?P<cue>let|assume|suppose|where|that|and) N(?P<x>\d+) (?:be|is|denotes?) {_SOLUTION}"),
    words(r"(?P<cue>let) N(?P<x>\d+) solve(?P<of> (?:R|N(?P<posed>\d+)))(?= [,;]| and |$)"),
    words(
        r"(?P<cue>assume|suppose)(?: that)? (?:it|this problem) has an? (?:optimal )?solution"
        r" N(?P<x>\d+)(?P<of>)$"
    ),
    words(r"(?P<cue>let) N(?P<x>\d+) be optimal(?P<of> for R)?(?= [,;]| and |$)"),
    words(rf"(?P<cue>denote) (?:by )?N(?P<x>\d+)(?: as)? {_SOLUTION}"),
]
_ATTAINED = words(r"S(?P<value>\d+) (?P<verb>(?:be|is) (?:attained|achieved) at) N(?P<x>\d+)(?= [,;]| and|$)")
_POSES = words(r"consider|problems?|solv\w+|interested in")
_RESTRICTS = words(r"subject|st|such that|constrain\w+|feasible|rang\w+|restrict\w+|among|over")
_GOES_ON = re.compile(r"(?: ,)?(?:$| where [NS]| with [NS]| and (?:let|denote|assume)| for an? \w+ function)")
_ANOTHER = words(r"\w*problems?|programs?|systems?|equations?|dual|relaxation|requir\w+|impos\w+|add\w*")
_LAYOUT = ("space", "gap", "label", "tag", "align")
_REACH = 3  # sentences, in which "the solution" is still that of the problem
_BEFORE_A_BOUND = ("relation", "text", "row")  # one of these may start a constraint


def _minimum(atoms: Sequence[Node]) -> list[Node]:
    """Return the atoms of `\\min_x h(x)` if the formula is no more than that, and else none."""
    own = [x for x in atoms if x.kind not in _LAYOUT]
    own = own[: max((n + 1 for n, x in enumerate(own) if x.kind not in ("comma", "stop")), default=0)]
    is_minimum = len(own) > 2 and own[0].is_a("big", "min") and own[1].kind == "sub"
    return own if is_minimum and not any(x.kind in _BEFORE_A_BOUND for x in own) else []


def _is_a_problem(formula: Formula) -> bool:
    first = next((x for x in formula.atoms if x.kind not in _LAYOUT), Node(""))
    return first.is_a("big", "min", "max") or bool(re.search(r"m(in|ax)imi[sz]e", str(formula.whole)[:40]))


def _is_a_call(atoms: Sequence[Node]) -> bool:
    return [x.kind for x in atoms] == ["letter", "open", "letter", "close"]


def _solution(point: Formula, minimum: Sequence[Node]) -> Formula | None:
    """Return `x^* \\in \\argmin_x h(x)`, if the point has the letter of the variable."""
    variable = minimum[1].parts[0] if minimum and minimum[1].parts else None
    if variable is None or variable.text not in letters_in(point.whole):
        return None
    name, problem = over(point.atoms), over(minimum)
    between = [Token(x, point.place) for x in (r"\in", " ", r"\argmin")]
    rest = problem.tokens[minimum[0].span.end : problem.end]
    with suppress(InputError):
        atoms = atoms_of([*name.tokens[name.start : name.end], *between, *rest])
        return Formula(statements_in(atoms), atoms, point.place)
    return None


def _replaced(sentence: Sentence, start: int, end: int, items: Sequence[Item]) -> Sentence:
    """Return a sentence with other items in place of a stretch of its text."""
    text = as_text(sentence)
    first, last = text.count(" ", 0, start), text.count(" ", 0, end) + 1
    return Sentence([*sentence.items[:first], *items, *sentence.items[last:]], sentence.place)


class Problems:
    """Follows the sentences of a paper, to say which problem "the solution" is of."""

    def __init__(self) -> None:
        self.labelled: dict[str, list[Node]] = {}
        self.last: list[Node] = []  # none if it is not understood
        self.age = _REACH + 1
        self.is_plain = True  # the last is to minimise one named function, with no constraint beside it

    def leave(self) -> None:
        self.age += _REACH + 1

    def note(self, sentence: Sentence) -> None:
        text, formulas = as_text(sentence), [x for x in sentence.items if isinstance(x, Formula)]
        formulas = [replace(x, atoms=x.problem) if x.problem else x for x in formulas]
        posed = [x for x in formulas if _is_a_problem(x)]
        if not posed or not _POSES.search(text):
            self.age += 1 + _REACH * bool(posed)
            return
        atoms = posed[0].atoms
        end = next((n for n, x in enumerate(atoms) if x.is_a("relation", "==", ":=")), len(atoms))
        is_followed = any(x.kind in _BEFORE_A_BOUND for x in atoms[end + 1 :])
        minimum = [] if is_followed else _minimum(atoms[:end])
        variable = minimum[1].parts[:1] if minimum else ()
        after = re.split(rf"[NS]{formulas.index(posed[0])}\b", text)[1]
        is_described = any(x.atoms == list(variable) for x in formulas)  # as in "where x is sparse"
        is_restricted = _RESTRICTS.search(text) or is_described or not _GOES_ON.match(after)
        is_restricted = is_restricted or any(
            x is not posed[0] and x.is_relation and (x.display or _is_about(x, variable)) for x in formulas
        )
        self.last, self.age = [] if posed[1:] or is_restricted else minimum, 0
        own = [x for x in atoms if x.kind not in (*_LAYOUT, "comma", "stop")]
        is_named = end < len(atoms) and not is_followed
        self.is_plain = not is_restricted and (is_named or _is_a_call(self.last[2:] or own[1:]))
        self.last = [] if is_named and not _is_a_call(self.last[2:]) else self.last
        self.labelled |= dict.fromkeys(posed[0].display.labels if posed[0].display else (), self.last)

    def spelt_out(self, sentence: Sentence) -> Sentence:
        """Return a sentence with a formula in place of "x is the solution" or "is attained at x"."""
        self.note(sentence)
        text, formulas = as_text(sentence), [x for x in sentence.items if isinstance(x, Formula)]
        if found := _ATTAINED.search(text):
            value = formulas[int(found["value"])]
            sides = value.statements[0].sides if value.is_equation else []
            minimum = _minimum(sides[1].atoms) if len(sides) == 2 else []
            if said := _solution(formulas[int(found["x"])], minimum):
                return _replaced(sentence, found.start("verb"), found.end(), ["and", said])
        found = next(filter(None, (pattern.search(text) for pattern in _SOLVES)), None)
        before = text[: found.start()] if found else text
        if self.age and (_ANOTHER.search(before) or _RESTRICTS.search(before)):
            self.leave()
        if found is None:
            return sentence
        cited = references(sentence.items[text.count(" ", 0, found.start()) :]) if "R" in found[0] else []
        minimum = self.labelled.get(cited[0], []) if cited else self.last if self.age <= _REACH else []
        if posed := found.groupdict().get("posed"):
            minimum = _minimum(formulas[int(posed)].atoms)
        if said := _solution(formulas[int(found["x"])], minimum):
            cue = "let" if found["cue"] == "denote" else found["cue"]
            items: list[Item] = [said]
            if len(minimum[1].parts) == 1 and _is_a_call(minimum[2:]):  # the set is the function's domain
                name = Formula(statements_in(minimum[2:3]), minimum[2:3], said.place)
                items = [formulas[int(found["x"])], "is", "a", "minimizer", "of", name]
            return _replaced(sentence, found.start(), found.end(), [cue, *items])
        if self.is_plain or found["of"] is not None:
            return sentence
        return _replaced(sentence, found.end(), found.end(), ["answer"])  # so no function is guessed


def _is_about(formula: Formula, variable: Sequence[Node]) -> bool:
    """Tell whether a relation beside a problem may constrain its variable."""
    if re.match(r"\w[^=]*\(.*\) ?(:?=|\\coloneqq)|.*\\in ?\\mathbb", str(formula.whole)):
        return False  # it defines a function, or names the space
    return any(x.text in letters_in(formula.whole) for x in variable)
