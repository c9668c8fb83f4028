"""What relations, sets and ranges show of the letters in them, which is noted in the lexicon."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence

from .commands import LOEWNER, ORDERS
from .divergences import is_bregman, is_swapped
from .kinds import HOLDS, SETS, Kinds, is_draw
from .lexicon import MATRIX, NUMBER, SET, VECTOR, letter_of, likely
from .syntax import Node
from .times import defined_lag

EQUALITIES = ("==", ":=", "=:", "<-", "!=")


def is_gradient_step(left: Node, right: Node) -> bool:
    """Tell whether an equation is x_{t+1} = x_t - ..., projected or not, which no other norm goes with."""
    moved = right.parts[1] if right.kind == "projection" and len(right.parts) == 2 else right
    if left.kind != "name" or moved.kind != "sum" or [x.kind for x in moved.parts] != ["name", "minus"]:
        return False
    start, step = moved.parts[0], moved.parts[1].parts[0]
    is_scaled = step.kind == "product" and step.parts[0].text in ("eta", "gamma", "alpha")
    is_slope = is_scaled and len(step.parts) == 2 and step.parts[1].text in ("", "g", "grad")
    return is_slope and bool(left.parts) and start.text == left.text and start.parts != left.parts


class RelatedEvidence(Kinds, ABC):
    """The part of `Evidence` that learns from them."""

    @abstractmethod
    def expect(self, node: Node, kind: str | None) -> None: ...

    def each(self, nodes: Iterable[Node], kind: str | None) -> None:
        for node in nodes:
            self.expect(node, kind)

    def alike(self, nodes: Sequence[Node]) -> None:
        """Note that each of some nodes is likely to be of the kind that the others are."""
        counts = Counter(map(self.of, nodes))
        for node in nodes:
            others = (
                kind for kind in (SET, VECTOR, MATRIX, NUMBER) if counts[kind] > (self.of(node) == kind)
            )
            self.expect(node, likely(next(others, None)))

    def distribution(self, node: Node) -> None:
        self.expect(node, VECTOR)
        self.view.note("distribution", "seen")
        if node.kind == "name":
            self.view.note(letter_of(node), "distribution")
            self.view.note((letter_of(node).stem, node.style), "distribution")

    def draw(self, arm: Node, law: Node) -> None:
        self.count(arm)
        self.distribution(law.parts[-1] if law.kind == "call" else law)
        self.view.note("probability", "seen")
        self.view.note("arms", arm.text)
        self.view.note("draws", "seen")

    def count(self, index: Node) -> None:
        """Note that the names in an index or a limit are integers."""
        if index.kind in ("sum", "minus", "product"):
            for part in index.parts:
                self.count(part)
            return
        self.expect(index, NUMBER)
        if index.kind == "name":
            self.view.note(letter_of(index), "integer")

    def relation(self, left: Node, relation: str, right: Node) -> None:
        if right.is_a("big", "argmin", "argmax") and right.parts[0].kind == "between" and left.kind == "name":
            self.count(left)
        if relation in ("in", "notin"):
            self.member(left, right)
            if relation == "in" and left.kind == right.kind == "name" and (left.parts or "star" in left.text):
                self.view.note(right, "has a point")
        elif relation in ("maps", "to"):
            self.mapping(left, relation, right)
        elif relation == "subset" or (relation in EQUALITIES and right.kind in SETS):
            self.each((left, right), SET)
            if left.kind == "name" and (held := self.held_by(right)):
                self.view.note((letter_of(left), -1), held)
            if relation != "subset":
                self.view.note_range(("set", left), right)
            self.view.note(left, "has a point", right.kind == "simplex")
            self.sized(right)
        elif relation in EQUALITIES and right.kind == "tuple":
            self.expect(left, VECTOR)
            self.sized(right)
        elif relation in EQUALITIES and right.kind == "filled":
            self.expect(left, VECTOR)
            self.expect(right.parts[0], NUMBER)
        elif relation == "drawn" and is_draw(left, right):
            self.draw(left, right)
        elif relation in EQUALITIES and (lag := defined_lag(left, right)) is not None:
            self.view.note("lag", str(lag))
            self.expect(right, None)
        elif relation in LOEWNER:
            self.each((left, right), None if self.common((left, right)) == VECTOR else likely(MATRIX))
        elif relation in ORDERS:
            for side in (left, right):
                for name in (x for x in (side, *side.parts[: side.is_a("apply", "abs")]) if x.kind == "name"):
                    self.view.note(letter_of(name), "compared")
            if left.is_a("name", "tau") and right.text == "0" and relation == ">":
                self.view.note(letter_of(left), "said real")
            is_of_coordinates = "0" in (left.text, right.text) or "name" == left.kind == right.kind
            self.each(
                (left, right),
                None if is_of_coordinates and self.common((left, right)) in (VECTOR, MATRIX) else NUMBER,
            )
        else:
            self.alike((left, right)) if relation in EQUALITIES else self.each((left, right), None)
            if relation in EQUALITIES and relation != "!=":
                self.equation(left, right)

    def equation(self, left: Node, right: Node) -> None:
        """Note what an equation with a lone name on its left may define."""
        is_inverse = left.kind == "fraction" and left.parts[0].is_a("number", "1")
        if right.is_a("number", "0") if is_inverse else right.kind == "infinity":
            start = left.parts[1] if is_inverse else left
            if start.kind == "name" and [x.text for x in start.parts] == ["0"]:
                self.view.note(letter_of(start), "infinite at 0")
        if left.kind == "name":
            self.view.note(letter_of(left), "defined")
        elif left.kind == "call" and all(x.kind == "name" for x in left.parts[1:]) and right.kind == "sum":
            label = letter_of(left).text.partition("_")[2]
            is_of_label = any(part.kind == "call" and part.parts[0].text == label for part in right.parts)
            if is_of_label:
                self.view.note(letter_of(left), "divergence" if is_bregman(left, right) else "defined")
        if left.kind == "call" and left.parts[0].text.endswith("^star") and right.is_a("big", "sup", "max"):
            self.view.note("star", "conjugate")
        if right.kind == "sum" and is_swapped(left, right.parts[0]):
            self.view.note("divergence", "has another meaning")
        if is_gradient_step(left, right):
            self.view.note("norm", "Euclidean")
        raised = left.parts[0] if left.kind == "power" else left
        if raised.kind == "name" and right.kind == "sum" and (left.kind == "power" or "^()" in left.text):
            step = left.parts[-1] if left.kind == "power" else left.parts[0]
            first = right.parts[0]
            earlier = first.parts[0] if first.kind == "power" else first
            if step.kind == "sum" and earlier.kind == "name" and earlier.text == raised.text and first.parts:
                self.view.note((raised.text.removesuffix("^()") + "^()", raised.style), "iterate")

    def member(self, point: Node, among: Node) -> None:
        held = self.held_by(among)
        for each in point.parts if point.kind == "list" else (point,):
            self.expect(each, held if among.kind in HOLDS else likely(held))
            if each.kind == "name" and among.kind in ("integers", "counted", "reals", "interval"):
                self.view.note(letter_of(each), "compared")
                is_fraction = among.kind == "interval" and [x.text for x in among.parts] == ["0", "1"]
                self.view.note(
                    letter_of(each),
                    "said real"
                    if is_fraction
                    else "real"
                    if among.kind in ("reals", "interval")
                    else "integer",
                )
            if among.kind == "simplex":
                self.distribution(each)
            if each.kind == "name" and among.kind == "matrices":
                shape = "square" if among.parts else among.text
                self.view.note(letter_of(each), shape)
                self.view.note((letter_of(each).stem, each.style), shape)
            if among.kind == "name" and (found := self.of(each)):
                self.view.note((letter_of(among), -1), found)
            if each.kind == "name" and among.kind in ("space", "box", "simplex") and among.parts:
                self.view.note_range(("dimension", each.text, each.style), among.parts[-1])
        self.sized(among)
        if among.kind == "counted":
            if point.kind == "name" and among.parts[0].is_a("number", "0"):
                self.view.note(letter_of(point), "from 0")
            for end in among.parts:
                self.count(end)
        elif among.kind in ("big", "subdifferential", "finite", "interval"):
            self.expect(among, likely(self.of(point)) if among.kind in ("big", "subdifferential") else None)
        elif among.kind in ("name", "builder"):
            self.expect(among, SET)

    def sized(self, among: Node) -> None:
        if among.kind in ("space", "box", "matrices", "simplex", "tuple") and among.parts:
            self.view.note_range("dimension", among.parts[-1])
            self.count(among.parts[-1])

    def mapping(self, left: Node, relation: str, right: Node) -> None:
        if relation == "maps" and left.kind == "name" and (held := self.held_by(right)):
            self.view.note((letter_of(left), 0), held)
            self.view.note((letter_of(left)[:2], 0), held)
        if relation == "maps" and right.kind == "name":
            self.expect(right, SET)

    def range(self, over: Node) -> None:
        variable, *limits = over.parts
        if over.kind == "filtered":
            self.range(variable)
            self.each(limits, None)
        elif over.kind in ("between", "from", "unlimited"):
            for each in (variable, *limits):
                if each.kind != "first":
                    self.count(each)
        elif over.kind == "among":
            self.member(variable, limits[0])
        else:
            self.each((variable, *limits), None)
