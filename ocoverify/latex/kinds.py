"""Whether each part of a grouped formula is a number, a vector, a matrix or a set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from ..language.names import GREEK
from .commands import ORDERS
from .lexicon import MATRIX, NUMBER, ROUNDS, SET, VECTOR, View, letter_of, likely
from .ranges import variable_of
from .syntax import Node

EQUALITIES = ("==", ":=", "=:", "<-", "!=")
_SETS = ("reals", "space", "matrices", "integers", "interval", "box", "counted", "finite", "simplex")
_HOLDS = dict.fromkeys(("reals", "integers", "interval", "counted"), NUMBER) | {"matrices": MATRIX}
_HOLDS |= dict.fromkeys(("space", "box", "simplex"), VECTOR)
_SCALAR_LETTERS = {*GREEK.values()} - {
    "theta",
    "omega",
    "xi",
    "zeta",
    "nu",
    "phi",
    "psi",
    "pi",
    "ell",
    "Delta",
}


def may_be_coordinate(name: Node) -> bool:
    return bool(name.parts) and name.parts[-1].is_a("name", "i", "j")


def is_capital(node: Node) -> bool:
    """Tell whether a node is a name that a matrix might have."""
    return node.kind == "name" and node.text[0].isupper() and len(letter_of(node).stem) in (1, 3, 5, 6)


def has_capital(node: Node) -> bool:
    """Tell whether a node has such a name where a matrix could stand: in no denominator or norm."""
    parts = (
        node.parts
        if node.kind in ("sum", "minus", "product")
        else node.parts[:1]
        if node.kind in ("fraction", "power", "transpose")
        else ()
    )
    return is_capital(node) or any(map(has_capital, parts))


class Kinds:
    """Works out the kinds in a formula. It can also note in the lexicon what each use shows."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.known: dict[int, tuple[Node, str | None]] = {}

    def of(self, node: Node) -> str | None:
        """Return the kind of a node, or None if nothing shows it."""
        if id(node) not in self.known:
            self.known[id(node)] = node, self._of(node)
        return self.known[id(node)][1]

    def _of(self, node: Node) -> str | None:
        kind, parts = node.kind, node.parts
        if kind in ("name", "call"):
            return self.view.kind(letter_of(node), is_coordinate=kind == "name" and may_be_coordinate(node))
        if kind == "number":
            return VECTOR if node.style == "bold" else None if node.text == "0" else NUMBER
        if kind in ("sum", "minus", "list"):
            return self.common(parts)
        if kind == "product":
            return self.of_product(parts)
        if kind in ("fraction", "transpose", "power"):
            found = self.of(parts[0])
            return found or (NUMBER if kind == "power" and not has_capital(parts[0]) else None)
        if kind == "cases":
            return self.common(parts[::2])
        if kind == "big":
            return (
                self.of(variable_of(parts[0]) if node.text.startswith("arg") else parts[1])
                if node.text in ("sum", "argmin", "argmax")
                else NUMBER
            )
        if kind in ("gradient", "subdifferential"):
            return self.of(parts[0].parts[1]) or VECTOR
        if kind in ("projection", "prox"):
            return self.of(parts[1]) or VECTOR
        if kind == "foreign":
            is_mean = node.text == "an expectation" and parts
            return (
                self.of(parts[0])
                if is_mean
                else MATRIX
                if node.text == "a Hessian" and len(parts) < 2 and parts and parts[0].kind == "call"
                else None
            )
        return SET if kind in _SETS else None if kind == "slot" else NUMBER

    def common(self, nodes: Iterable[Node]) -> str | None:
        kinds = [self.of(node) for node in nodes]
        return next((kind for kind in (MATRIX, SET, VECTOR, NUMBER) if kind in kinds), None)

    def of_product(self, factors: tuple[Node, ...]) -> str | None:
        kinds = [self.of(factor) for factor in factors]
        vectors = [factor for factor, kind in zip(factors, kinds, strict=True) if kind == VECTOR]
        if vectors and len(vectors) % 2 == 0:
            return MATRIX if vectors[-1].kind == "transpose" else NUMBER
        if len(vectors) == 1 and vectors[0].kind == "transpose" and vectors[0] is not factors[-1]:
            return NUMBER
        return VECTOR if vectors else MATRIX if MATRIX in kinds else None if None in kinds else NUMBER

    def expect(self, node: Node, kind: str | None) -> None:
        """Note what follows from a node's being of this kind, and what its parts show in any case."""
        shape, parts = node.kind, node.parts
        if shape in ("name", "call"):
            self.name(node, kind)
        elif shape in ("sum", "minus", "list"):
            self.each(parts, kind) if kind else self.alike(parts)
        elif shape == "product":
            self.product(parts, kind)
        elif shape == "relation":
            if (
                [x.text for x in parts[::2]] == ["0", "1"]
                and parts[1].kind == "name"
                and "==" not in node.text
            ):
                self.view.note(letter_of(parts[1]), "said real")
            for left, relation, right in zip(parts, node.text.split(), parts[1:], strict=False):
                self.relation(left, relation, right)
        elif shape == "fraction":
            self.expect(parts[0], kind)
            self.expect(parts[1], NUMBER)
        elif shape == "power":
            self.expect(parts[0], None if has_capital(parts[0]) and kind != NUMBER else NUMBER)
            self.expect(parts[1], NUMBER)
        elif shape == "transpose":
            self.expect(
                parts[0], None if node.text else likely(MATRIX) if is_capital(parts[0]) else likely(VECTOR)
            )
        elif shape == "norm":
            self.norm(node)
        elif shape == "inner":
            self.each(parts, VECTOR)
        elif shape == "big":
            self.big(node, kind)
        elif shape in ("gradient", "subdifferential"):
            self.expect(parts[0], NUMBER)
            self.expect(parts[0].parts[1], VECTOR if shape == "gradient" else kind)
        elif shape in ("projection", "prox"):
            self.expect(parts[1], kind or likely(VECTOR))
            if shape == "projection":
                self.view.note("minima", "constrained")
                self.member(parts[1], parts[0])
        elif shape == "coordinate":
            self.expect(parts[0], VECTOR)
            self.count(parts[1])
        elif shape == "cases":
            self.each(parts[::2], kind)
            self.each(parts[1::2], None)
        elif shape == "foreign":
            inner = {"an expectation": kind, "a function of a matrix": likely(MATRIX)}.get(node.text)
            self.each(() if node.text == "both signs" else parts, inner)  # those parts are not grouped
        else:
            self.each(parts, likely(NUMBER) if node.is_a("apply", "abs") else NUMBER)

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

    def big(self, node: Node, kind: str | None) -> None:
        over, body = node.parts
        self.range(over)
        if over.kind == "between" and over.parts[1].is_a("number", "0", "1"):
            for name in (x for x in body.walk() if x.kind == "name" and over.parts[0] in x.parts):
                self.view.note((letter_of(name).stem, name.style), f"summed from {over.parts[1].text}")
        if node.text.endswith("min") and over.kind == "among" and over.parts[1].kind != "space":
            self.view.note("minima", "constrained")
        self.expect(body, kind if node.text == "sum" else NUMBER)
        if node.text.startswith("arg"):
            self.expect(variable_of(over), likely(kind))

    def name(self, node: Node, kind: str | None) -> None:
        view, letter = self.view, letter_of(node)
        name = node.parts[0] if node.kind == "call" else node
        view.lexicon.letters[letter.spelling].add(letter)
        view.note(letter, "seen")
        if name.parts and any(index.kind == "sum" or index.text == "0" for index in name.parts[-1:]):
            view.note(letter, "steps")
        if kind == likely(MATRIX) and not is_capital(name):
            kind = None
        if is_coordinate := node.kind == "name" and may_be_coordinate(node):
            view.note((letter, "coordinate"), kind or "seen")
            view.note((letter, "coordinate"), "seen")
        if kind and not (is_coordinate and kind != VECTOR and view.whole_of(letter)):
            view.note(letter, kind)
            if not letter.is_applied and not is_coordinate:
                view.note((letter.stem, letter.font), kind)
        if kind == VECTOR and "^()" in letter.text and not str(name).endswith(")}"):
            view.note("superscripts", "iterate")
        for index in name.parts:
            self.count(index)
            if index.is_a("number", "0"):
                view.note((letter.stem, letter.font), "starts at 0")
        for position, argument in enumerate(node.parts[1:] if node.kind == "call" else ()):
            self.expect(
                argument, None if self.of(argument) else likely(view.kind_of_argument(letter, position))
            )
            if found := self.of(argument):
                view.note((letter._replace(is_applied=False), position), found)
                view.note((letter[:2], position), found)

    def count(self, index: Node) -> None:
        """Note that the names in an index or a limit are integers."""
        if index.kind in ("sum", "minus", "product"):
            for part in index.parts:
                self.count(part)
            return
        self.expect(index, NUMBER)
        if index.kind == "name":
            self.view.note(letter_of(index), "integer")

    def product(self, factors: tuple[Node, ...], kind: str | None) -> None:
        kinds = [self.of(factor) for factor in factors]
        wanted: list[str | None] = [None] * len(factors)
        for position, factor in enumerate(factors[:-1]):
            if factor.kind == "transpose" and (kinds[position] == VECTOR or self.is_transposed(factor)):
                self.expect(factor.parts[0], VECTOR)
                rest = range(position + 1, len(factors))
                if VECTOR not in kinds[position + 1 :] and (open_ := [n for n in rest if not kinds[n]]):
                    wanted[open_[-1]] = VECTOR
                kinds[position] = VECTOR
        plain = kind and kind.removeprefix("likely ")
        if plain == VECTOR and VECTOR not in kinds:
            unknown = [n for n, each in enumerate(kinds) if not each]
            candidates = [
                n for n in unknown or range(len(kinds)) if not self.is_scalar(factors[n])
            ] or unknown
            for position in candidates[-1:]:
                wanted[position] = kind if len(candidates) == 1 else likely(kind)
        elif plain == NUMBER and VECTOR not in kinds and MATRIX not in kinds:
            wanted = [likely(NUMBER) if factor.kind in ("name", "call") else kind for factor in factors]
        elif plain == NUMBER and kinds.count(VECTOR) == 1 and not any(wanted):
            for position in [
                n for n, each in enumerate(kinds) if not each and not self.is_scalar(factors[n])
            ][-1:]:
                wanted[position] = likely(VECTOR)
        elif plain == MATRIX and MATRIX not in kinds and VECTOR not in kinds:
            wanted = [None if each else likely(MATRIX) for each in kinds]
        for factor, each in zip(factors, wanted, strict=True):
            self.expect(factor, each)

    def is_scalar(self, node: Node) -> bool:
        """Tell whether a node has only letters that seldom name a vector."""
        stems = {letter_of(part).stem for part in node.walk() if part.kind == "name"}
        return stems <= _SCALAR_LETTERS | {*ROUNDS}

    def is_transposed(self, factor: Node) -> bool:
        """Tell whether a superscript T before another factor is no power."""
        base = factor.parts[0]
        if not factor.text or self.of(base) is not None:
            return not factor.text and self.of(base) != MATRIX and not is_capital(base)
        return not self.is_scalar(base) and not is_capital(base)

    def norm(self, node: Node) -> None:
        value, *order = node.parts
        is_of_matrix = self.of(value) == MATRIX or node.text in ("op", "F") or [*map(str, order)] == ["F"]
        self.expect(value, likely(MATRIX) if is_of_matrix else VECTOR)
        self.view.note(
            "norm", "subscript 2" if [*map(str, order)] == ["2"] else "plain" if not order else "other"
        )
        if node.text == "star" and not is_of_matrix:
            self.view.note("norm", "general")
        for each in order:
            self.expect(each, MATRIX if is_capital(each) and not is_of_matrix and str(each) != "F" else None)

    def relation(self, left: Node, relation: str, right: Node) -> None:
        if relation in ("in", "notin"):
            self.member(left, right)
        elif relation in ("maps", "to"):
            self.mapping(left, relation, right)
        elif relation == "subset":
            self.each((left, right), SET)
            if left.kind == "name" and (held := self.held_by(right)):
                self.view.note((letter_of(left), -1), held)
        elif relation == "loewner":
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
        if left.kind == "name":
            self.view.note(letter_of(left), "defined")
        elif left.kind == "call" and all(x.kind == "name" for x in left.parts[1:]) and right.kind == "sum":
            label = letter_of(left).text.partition("_")[2]
            if any(part.kind == "call" and part.parts[0].text == label for part in right.parts):
                self.view.note(letter_of(left), "defined")
        raised = left.parts[0] if left.kind == "power" else left
        if raised.kind == "name" and right.kind == "sum" and (left.kind == "power" or "^()" in left.text):
            step = left.parts[-1] if left.kind == "power" else left.parts[0]
            first = right.parts[0]
            earlier = first.parts[0] if first.kind == "power" else first
            if step.kind == "sum" and earlier.kind == "name" and earlier.text == raised.text and first.parts:
                self.view.note((raised.text.removesuffix("^()") + "^()", raised.style), "iterate")

    def held_by(self, among: Node) -> str | None:
        if among.kind == "name":
            return self.view.kind_of_argument(letter_of(among), -1)
        is_of_points = among.kind in ("big", "subdifferential")
        return (
            self.common(among.parts)
            if among.kind == "finite"
            else self.of(among)
            if is_of_points
            else _HOLDS.get(among.kind)
        )

    def member(self, point: Node, among: Node) -> None:
        held = self.held_by(among)
        for each in point.parts if point.kind == "list" else (point,):
            self.expect(each, held if among.kind in _HOLDS else likely(held))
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
            if among.kind == "name" and (found := self.of(each)):
                self.view.note((letter_of(among), -1), found)
        if among.kind in ("space", "box"):
            self.view.note_range("dimension", among.parts[-1])
            self.count(among.parts[-1])
        if among.kind == "counted":
            if point.kind == "name" and among.parts[0].is_a("number", "0"):
                self.view.note(letter_of(point), "from 0")
            for end in among.parts:
                self.count(end)
        elif among.kind in ("big", "subdifferential", "finite", "interval"):
            self.expect(among, likely(self.of(point)) if among.kind in ("big", "subdifferential") else None)
        elif among.kind == "name":
            self.expect(among, SET)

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
