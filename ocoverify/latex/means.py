"""How far an expectation, a probability or a variance reaches, and what it is conditioned on.

A node of the kind "mean" holds its condition, and then its arguments.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import deque
from dataclasses import replace

from .indices import is_arm
from .kinds import is_draw
from .lexicon import VECTOR, letter_of
from .operators import Operators, Parts
from .ranges import foreign
from .syntax import Node, ambiguous, joined, over
from .uses import bare, bracketed, is_counting, items_of, letters_in, lone_letter, only_factor, script_of

_OPERATORS = {"E": "E", "Ex": "E", "P": "Pr", "Pr": "Pr", "Prob": "Pr", "Var": "Var", "V": "Var"}
_OPERATORS |= {"var": "Var", "Cov": "Cov", "cov": "Cov"}
_SHAPES = ("((", "[[", "{{")
_TIMES = {"t", "k", "n", "s", "tau", "T", "K", "N"}
_NOISE = ("xi", "Xi", "zeta", "omega", "z", "Z", "epsilon", "varepsilon")
_UNCONDITIONAL = Node("nothing")


def is_sigma_algebra(name: Node) -> bool:
    return name.is_a("name", "F", "G", "H") and name.style in ("script", "curly", "fraktur")


def _is_operator(part: Node) -> bool:
    base = part.parts[0] if part.kind == "factor" else part
    return base.kind == "letter" and base.text in _OPERATORS and bool(base.style)


def _holds_event(inside: Node | None) -> bool:
    stated = inside.parts[0] if inside and inside.kind == "such that" else inside
    return stated is not None and all(item.kind == "relation" for item in items_of(stated))


class Means(Operators):
    """The part of `Grouping` that reads them."""

    @abstractmethod
    def name(self, factor: Node) -> tuple[Node, list[Node]]: ...

    def operator_of(self, base: Node, following: Node | None) -> str | None:
        """Return "E", "Pr", "Var" or "Cov" if a letter is that operator, and no name."""
        if (operator := _OPERATORS.get(base.text)) is None:
            return None
        if base.style in ("board", "word", "text", "bare") or (base.style and base.text == "E"):
            return operator
        if base.text == "E":
            is_listed = self.view.has("probability", "listed") and bracketed(following, "((")
            return operator if is_listed or bracketed(following, "[[") else None
        return operator if operator == "Pr" and _holds_event(bracketed(following)) else None

    def mean(self, operator: str, factor: Node, parts: Parts) -> Node:
        under = script_of(factor, "sub")
        inside = bracketed(parts[0], *_SHAPES) if parts else None
        if len(factor.parts) > 1 + bool(under) or not parts or parts[0].kind != "factor":
            return self.swallowing(
                "an expectation or a probability with a mark, or of nothing", factor, parts
            )
        if operator == "Pr" and not _holds_event(inside):
            return self.swallowing("a probability of an event that is no relation", factor, parts)
        if inside is None and (operator != "E" or self.may_be_a_matrix(factor, parts[0])):
            return self.swallowing("an operator whose argument needs brackets", factor, parts)
        if (unread := self.conditioned(under, None)).kind == "foreign":
            return self.swallowing(unread.text, factor, parts)
        given, scripts = None, []
        if inside is None or self.reaches_on(operator, factor, parts, inside):
            arguments = [self.operand(factor, parts)]
            span = over([factor, *arguments])
        else:
            brackets, *scripts = parts.popleft().parts
            span = over([factor, brackets])
            if inside.kind == "such that" and inside.text != "given":
                return foreign("a condition of this form", Node("group", span=span))
            inside, given = inside.parts if inside.kind == "such that" else (inside, None)
            arguments = [*map(self.group, [inside] if operator == "Pr" else items_of(inside))]
        if len(arguments) != 1 + (operator == "Cov"):
            return foreign(f"{operator} with this number of arguments", Node("group", span=span))
        condition = self.conditioned(under, given)
        return self.scripted(Node("mean", operator, (condition, *arguments), span=span), scripts)

    def may_be_a_matrix(self, factor: Node, following: Node) -> bool:
        """Tell whether a bold E with no brackets may be a factor, as in `\\mathbf E x`."""
        is_usual = following.parts[0].kind != "letter" or following.parts[0].text in (*"XYZfF", "ell")
        return factor.parts[0].style == "bold" and not is_usual and not self.view.has("probability", "listed")

    def reaches_on(self, operator: str, factor: Node, parts: Parts, inside: Node) -> bool:
        """Tell whether the brackets after E only start its argument, as in `E (X - E X)^2`."""
        brackets, *scripts = parts[0].parts
        if operator != "E" or inside.kind != "sum":
            return False
        has_factor = len(parts) > 1 and parts[1].kind == "factor" and not _is_operator(parts[1])
        is_raised = any(script.kind == "sup" for script in scripts)
        if not is_raised and not (has_factor and brackets.text == "(("):
            return False
        if brackets.text == "((" and any(map(_is_operator, inside.walk())):
            return True  # the mean of a deviation alone would be 0
        rest = joined("group", [*scripts, *([] if is_raised else [parts[1]])])
        raise ambiguous(
            joined("group", [factor, rest]), f"({factor}{brackets}){rest}", f"{factor}[{brackets}{rest}]"
        )

    def operand(self, factor: Node, parts: Parts) -> Node:
        """Return the argument of an E with no brackets: its product, up to the next E."""
        own: Parts = deque([parts.popleft()])
        is_open = _is_operator(own[0])
        while parts:
            last = own[-1].parts[0].kind if own[-1].kind == "factor" else ""
            is_open |= last == "big"  # the rest is what that operator acts on
            if not is_open and (parts[0].kind == "times" or (_is_operator(parts[0]) and last != "function")):
                break
            own.append(parts.popleft())
        ahead = [part for part in parts if part.kind != "times"][:1]
        for part in ahead:
            is_alike = _is_operator(part) and script_of(part, "sub") == script_of(factor, "sub")
            if not is_alike and (_is_operator(part) or letters_in(joined("group", parts))):
                first, rest = joined("group", own), joined("group", parts)
                raise ambiguous(
                    joined("group", [factor, rest]), f"{factor}[{first}] {rest}", f"{factor}[{first} {rest}]"
                )
        return self.product(own)

    def conditioned(self, under: Node | None, given: Node | None) -> Node:
        """Return the condition that a subscript, or what follows a bar, makes."""
        if under is not None and given is not None:  # the subscript then only names what is averaged
            own = self.conditioned(under, None)
            if own.kind not in ("draw", "averaged") or _holds_event(given):
                return foreign("both a subscript and a condition", joined("group", [under, given]))
            return own if own.kind == "draw" else self.given(given)
        if given is not None:
            return self.given(given)
        if under is None:
            return _UNCONDITIONAL
        if is_counting(under, self.view) and letters_in(under) <= _TIMES:
            return Node("round", "", (self.group(under),), span=under.span)
        is_drawn = under.is_a("relation", "drawn")
        if len(items := items_of(under)) > 2 and (bare(items[-2]) or items[-2]).kind == "dots":
            first, last = self.group(items[0]), self.group(items[-1])
            if first.kind == last.kind == "name" and first.text == last.text and len(last.parts) == 1:
                return Node("averaged", "all", (last,), span=under.span)
        variable = only_factor(under.parts[0] if is_drawn else under)
        if (
            variable is not None
            and (rounds := script_of(variable, "sub"))
            and rounds.is_a("such that", "colon")
        ):
            name = self.name(variable)[0].having(self.group(rounds.parts[-1]))  # as in xi_{1:t}
            return Node("averaged", "all", (name,), span=under.span)
        if variable is None or variable.kind != "factor" or variable.parts[0].kind != "letter":
            return foreign("a subscript that is no time and no random value", under)
        name, operations = self.name(variable)
        if is_drawn and lone_letter(variable) and (is_arm(name, self.view) or name.text in ("k", "a")):
            law = self.group(under.parts[1])
            if law.kind == "name" and (law.text in "pqw" or self.view.kind(letter_of(law)) == VECTOR):
                return Node("weights", "", (name, law), span=under.span)
        if is_drawn and len(name.parts) == 1 and not operations and is_draw(name, self.group(under.parts[1])):
            return Node("draw", "", (self.group(under),), span=under.span)
        is_noise = letter_of(name).stem in _NOISE
        is_measure = name.style not in ("", "bold") or letter_of(name).stem in (
            "P",
            "Q",
            "p",
            "q",
            "mu",
            "pi",
        )
        if operations or is_measure or (is_drawn and not name.parts and not is_noise):
            return foreign("a distribution of its own", under)
        return Node("averaged", "".join(str(under).split()), (name,), span=under.span)

    def given(self, tree: Node) -> Node:
        if _holds_event(tree):
            return Node("event", "", (self.group(tree),), span=tree.span)
        values = [self.group(x) for x in items_of(tree) if (bare(x) or x).kind != "dots"]
        if len(items_of(tree)) == 1 and values and is_sigma_algebra(values[0]) and len(values[0].parts) < 2:
            return replace(values[0], kind="filtration", text=f"{values[0].style} {values[0].text}")
        if any(x.kind == "relation" or is_sigma_algebra(x) for x in values):
            return foreign("a condition of this form", tree)
        return Node("values", "".join(str(tree).split()), tuple(values), span=tree.span)
