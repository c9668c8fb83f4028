"""What a function at its arguments stands for: a value, a gradient, a divergence or a conjugate."""

from __future__ import annotations

from dataclasses import replace

import sympy

from ..errors import InputError
from ..kernel.sorts import REAL
from ..language import nodes, vocabulary
from ..language.nodes import Expr, applied, call
from ..language.reserved import builtin, refuse_well_known
from ..language.trees import (
    build,
)
from . import information
from .kinds import is_noise
from .lexicon import MATRIX, NUMBER, VECTOR, Letter, letter_of, sort_of
from .names import without_scripts
from .norms import Norms
from .relations import USUAL_FUNCTIONS
from .syntax import Node, OutOfScope, quoted

_REGULARISERS = ("psi", "Psi", "phi", "varphi", "Phi", "R")
_MARKS = {"'": "derivative", "^star": "conjugate"}


class Calls(Norms):
    """The part of `Meaning` that reads them."""

    def diameter(self, node: Node) -> Expr:
        """Return diam(V) as a number, of which only this is known: no two points of V are further apart."""
        if self.view.has_general_norm():
            raise OutOfScope(node.place, f"{quoted(node)} may be in any norm")
        among = self.set_named(node.parts[1], VECTOR)
        size = nodes.Variable(
            self.names.fresh(("diam", among), "diam", str(node), (), is_numbered=True), REAL
        )
        self.notation.assume(vocabulary.diameter(among, size))
        self.doubt(size, "was read as any bound on the distances in that set")
        return size

    def _call(self, node: Node) -> Expr:
        name, *arguments = node.parts
        if name.text == "diam" and [x.kind for x in arguments] == ["name"] and not name.parts:
            return self.diameter(node)
        values, letter = list(map(self.value, arguments)), letter_of(node)
        takes = [
            self.kinds.of(x) or (self.view.kind_of_argument(letter, n) if x.text == "0" else None)
            for n, x in enumerate(arguments)
        ]
        is_own = self.view.has(letter, "defined") or self.view.in_text(letter.spelling)
        if (
            letter == Letter("Gamma", is_applied=True)
            and takes != [VECTOR]
            and len(values) == 1
            and not is_own
        ):
            return build(sympy.gamma, *values)
        if not is_own and (standard := information.meaning_of(node, values, self.kinds)) is not None:
            if VECTOR in takes:
                self.use_coordinates()
            return standard
        if MATRIX in takes:
            return self.eigenvalue(node)
        if takes == [VECTOR] == [self.kinds.of(node)] and self.is_derivative(letter):
            whole = node.having(replace(name, text=name.text[:-1]), *arguments)
            return self._gradient(Node("gradient", "", (whole,), span=node.span))
        if self.kinds.of(node) == MATRIX and (objection := self.view.why_not_square(letter)):
            raise OutOfScope(node.place, f"{quoted(node)} {objection}")
        stem, _, label = letter.text.partition("_")
        if (
            (stem in ("B", "D") or self.view.has(letter, "divergence"))
            and len(values) == 2
            and takes[0] == takes[1]
            and not is_own
            and (psi := self.generator(label))
        ):
            inner = self.function(psi, takes[:1])
            return self.notation.bregman(
                letter_of(psi), self.names.written[inner.name], inner, values, sort_of(takes[0])
            )
        head = self.function(name, takes)
        value = applied(call, head, *values)
        if len(values) == 1 and not is_own and self.is_conjugate(letter):
            plain = self.function(replace(name, text=name.text.removesuffix("^star")), takes)
            self.notation.assume(vocabulary.conjugate(value, plain, *values))
        elif mark := next((mark for mark in _MARKS if letter.text.endswith(mark)), ""):
            self.doubt(
                head,
                f"was read as a function of its own; if it is the {_MARKS[mark]} of another, declare that",
            )
        elif self.kinds.of(node) == MATRIX and not is_own:
            self.doubt(head, "was read as any function")
        elif len(letter.stem) > 1 and "\\" + letter.stem not in str(name) and not is_own:
            if builtin(letter.stem) is None:
                self.refuse_foreign(node, letter.stem)
            self.doubt(head, "was read as any function")
        return value

    def is_derivative(self, letter: Letter) -> bool:
        """Tell whether a letter is the f' of a function f that gives numbers."""
        plain = letter._replace(text=letter.text.removesuffix("'"))
        is_usual = (
            plain != letter and plain.stem in USUAL_FUNCTIONS and not self.view.in_text(letter.spelling)
        )
        return is_usual and self.view.has(plain, "seen") and self.view.kind(plain) == NUMBER

    def is_conjugate(self, letter: Letter) -> bool:
        """Tell whether a letter is the psi^* of a regulariser, or any f^* once a conjugate is defined."""
        plain = letter._replace(text=letter.text.removesuffix("^star"))
        is_usual = plain.stem in _REGULARISERS or self.view.has("star", "conjugate")
        return plain != letter and is_usual and len(self.view.region) > 1 and self.view.has(plain, "seen")

    def refuse_foreign(self, node: Node, word: str) -> None:
        try:
            refuse_well_known(word, len(node.parts) - 1, is_indexed=False)
        except InputError:
            raise OutOfScope(node.place, f"the function {word} is not part of the claim language") from None

    def generator(self, label: str) -> Node | None:
        """Return the function that a divergence such as B_psi is named after."""
        if label.isalpha() and self.view.may_generate(Letter(label)):
            written = Node("name", label)
            self.names.of(Letter(label, is_applied=True), None, "\\" * (len(label) > 1) + label, self.view)
            return written
        return None

    def _gradient(self, node: Node) -> Expr:
        name, *points = node.parts[0].parts
        takes = [self.kinds.of(x) or (VECTOR if x.text == "0" else None) for x in points]
        if MATRIX in takes:
            raise OutOfScope(node.place, f"{quoted(node)} is taken at a matrix, which no claim can state yet")
        if self.kinds.of(node.parts[0]) == VECTOR:
            raise OutOfScope(node.place, f"{quoted(node)} is the derivative of a vector")
        function, values = self.function(name, takes), list(map(self.value, points))
        is_first = all(kind != VECTOR or is_noise(x) for x, kind in zip(points[1:], takes[1:], strict=True))
        position = int(node.text) if node.text else 0 if is_first else None
        return self.notation.gradient(
            letter_of(name), without_scripts(name), function, values, [*map(sort_of, takes)], position
        )
