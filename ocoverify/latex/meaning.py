"""The formula or the statement that a grouped tree stands for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import sympy
from sympy import Add, Eq, Lambda, Mul, Pow, Product, S, Sum

from ..errors import InputError
from ..kernel.sorts import INT, PROP, REAL, Sort, curried
from ..language import nodes, vocabulary
from ..language.matrices import transpose
from ..language.nodes import Expr, applied, call, entry
from ..language.parser import number
from ..language.reserved import apply_builtin
from ..language.trees import (
    bind,
    build,
    conjunction,
    free_symbols,
    negative,
    quotient,
    reciprocal,
    spine,
)
from .calls import Calls
from .indices import is_enumerable, is_unit
from .kinds import Kinds
from .lexicon import MATRIX, NUMBER, SET, VECTOR, Letter, View, letter_of, sort_of
from .names import Names, without_scripts
from .notation import Notation, over_coordinates
from .syntax import Node, OutOfScope, Unreadable, quoted
from .variants import usual_letter

_EULER = build(sympy.exp, S.One)
_OPPOSITES = {Eq: sympy.Ne, sympy.Le: sympy.Gt, sympy.Ge: sympy.Lt}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


class Meaning(Calls):
    def __init__(self, view: View, names: Names, defined: frozenset[str] = frozenset()) -> None:
        self.view, self.names, self.kinds = view, names, Kinds(view)
        self.notation = Notation(view, names, defined)
        self.doubts: list[str] = []
        self.summand = Node("")  # of the sum or the extremum whose range is being read

    def value(self, node: Node) -> Expr:
        """Return a number, a vector or a matrix."""
        if node.kind == "foreign":
            raise OutOfScope(node.place, f"{quoted(node)} has {node.text}, which no claim can state yet")
        if self.has_termwise(node):
            return self.termwise(node)
        if node.kind == "hadamard":
            raise OutOfScope(node.place, f"{quoted(node)} is not known to be a product of vectors")
        if (method := getattr(self, f"_{node.kind}", None)) is None:
            raise Unreadable(node.place, f"{quoted(node)} stands where a number or a vector is expected")
        return method(node)

    def scalar(self, node: Node) -> Expr:
        value = self.value(node)
        if (kind := self.kinds.of(node)) in (VECTOR, MATRIX) and node.text != "0":
            raise OutOfScope(node.place, f"{quoted(node)} is a {kind}, and is used as a number")
        return value

    def vector(self, node: Node) -> Expr:
        value = self.value(node)
        if self.kinds.of(node) == MATRIX:
            raise OutOfScope(node.place, f"{quoted(node)} is a matrix, and is used as a vector")
        if self.kinds.of(node) != VECTOR and node.text != "0":
            raise Unreadable(node.place, f"{quoted(node)} is used as a vector here, and as a number nearby")
        return value

    def _number(self, node: Node) -> Expr:
        if node.style == "bold" and node.text == "1":
            return over_coordinates(nodes.unit)
        if node.style and node.text != "0":
            raise Unreadable(node.place, f"{quoted(node)} cannot be read; give it a letter as its name")
        return -number(node.text[1:]) if node.text.startswith("-") else number(node.text)

    def _infinity(self, node: Node) -> Expr:
        raise OutOfScope(node.place, "infinity can be read only as the end of an interval")

    def _subdifferential(self, node: Node) -> Expr:
        name, point, *others = node.parts[0].parts
        if others or (kind := self.kinds.of(point)) == MATRIX:
            raise OutOfScope(node.place, f"{quoted(node)} is a set, and stands inside a formula")
        function, at = self.function(name, [kind]), self.value(point)
        own = replace(name, text=f"subgradient_{name.text}", span=node.span)
        value = call(head := self.head(own, (sort_of(kind), sort_of(kind))), at)
        self.doubt(head, "is a set, and was read as any one of its points")
        self.notation.assume(vocabulary.subgradient(value, function, at))
        return value

    def _first(self, node: Node) -> Expr:
        """Return where an index starts if only its end is written: where the sequences that it indexes do."""
        index, near = node.parts[0], self.view.nearby
        self.doubts.append(f"the first value of {quoted(index)} is not written")
        keys = [
            (letter_of(x).stem, x.style) for x in self.summand.walk() if x.kind == "name" and index in x.parts
        ]
        starts = {start for start in "01" for key in keys if near.has(key, f"summed from {start}")}
        if len(starts) > 1 or (not starts and near.has(letter_of(index), "from 0")):
            raise Unreadable(index.place, f"{quoted(index)} may start at 0 or at 1; write its first value")
        return (
            S.Zero
            if starts == {"0"} or (not starts and any(near.has(key, "starts at 0") for key in keys))
            else S.One
        )

    def _sum(self, node: Node) -> Expr:
        if self.kinds.of(node) == MATRIX:
            return build(Add, *map(self.matrix, node.parts))
        terms = list(map(self.value, node.parts))
        if {VECTOR, NUMBER} <= {self.kinds.of(part) for part in node.parts} or (
            self.kinds.of(node) == VECTOR and any(not self.kinds.of(x) and x.text != "0" for x in node.parts)
        ):
            raise Unreadable(node.place, f"{quoted(node)} adds a number to a vector")
        return build(Add, *terms)

    def _minus(self, node: Node) -> Expr:
        return negative(self.value(node.parts[0]))

    def _fraction(self, node: Node) -> Expr:
        return quotient(self.value(node.parts[0]), self.scalar(node.parts[1]))

    def _binomial(self, node: Node) -> Expr:
        return apply_builtin("binomial", *map(self.scalar, node.parts))

    def _root(self, node: Node) -> Expr:
        """An odd root has a value below 0 too, where a power has none."""
        value, order = (*map(self.scalar, node.parts), S(2))[:2]
        root = build(Pow, value, reciprocal(order))
        if not (order.is_Integer and order % 2) or (value.is_Rational and value >= 0):
            return root
        below = negative(build(Pow, negative(value), reciprocal(order)))
        return nodes.ite(build(sympy.Ge, value, S.Zero), root, below)

    def _power(self, node: Node) -> Expr:
        if self.kinds.of(node) == MATRIX:
            return self.matrix_power(node)
        if (
            node.parts[0] == Node("name", "e")
            and node.parts[1].kind != "number"
            and not self.view.in_text("e")
        ):
            return build(sympy.exp, self.scalar(node.parts[1]))
        base, exponent = map(self.scalar, node.parts)
        return build(sympy.exp, exponent) if base == _EULER else build(Pow, base, exponent)

    def _transpose(self, node: Node) -> Expr:
        if self.kinds.of(node) == MATRIX:
            return transpose(self.matrix(node.parts[0]))
        base = node.parts[0]
        iterate = Node("name", f"{base.text}^()", (Node("name", "T"), *base.parts), base.style, node.span)
        if node.text and base.kind == "name" and self.view.has(letter_of(iterate), "seen"):
            return self.value(iterate)
        if not node.text or self.kinds.of(base) == VECTOR:
            raise OutOfScope(node.place, f"{quoted(node)} is a transpose that no vector follows")
        return self._power(node.having(node.parts[0], Node("name", "T")))

    def _apply(self, node: Node) -> Expr:
        if node.text == "log" and len(node.parts) == 1 and self.view.has("logarithm", "has another meaning"):
            raise OutOfScope(node.place, f"the base of {quoted(node)} may not be e")
        if (
            node.is_a("apply", "abs")
            and self.kinds.of(node.parts[0]) == MATRIX
            and self.view.has("bars", "det")
        ):
            return self._of_matrix(node)
        if node.text == "abs" and self.is_set(node.parts[0]):
            return self.size(node.parts[0])
        if node.text == "abs" and self.kinds.of(node.parts[0]) not in (NUMBER, None):
            raise OutOfScope(
                node.place, f"{quoted(node)} may be a length, a size, or an operation on each coordinate"
            )
        try:
            return apply_builtin(node.text, *map(self.scalar, node.parts))
        except Unreadable:
            raise
        except InputError as error:
            raise Unreadable(node.place, str(error)) from None

    def is_set(self, node: Node) -> bool:
        return node.kind == "name" and (self.kinds.of(node) == SET or self.view.has(letter_of(node), "arms"))

    def _cases(self, node: Node) -> Expr:
        tests = [S.true if test.kind == "otherwise" else self.statement(test) for test in node.parts[1::2]]
        if (
            len(tests) == 2
            and _OPPOSITES.get(type(tests[0])) is type(tests[1])
            and tests[0].args == tests[1].args
        ):
            tests[1] = S.true
        return apply_builtin("piecewise", *map(sympy.Tuple, map(self.value, node.parts[::2]), tests))

    def _inner(self, node: Node) -> Expr:
        if self.kinds.common(node.parts) == NUMBER:
            return build(Mul, *map(self.value, node.parts))
        if self.kinds.common(node.parts) == MATRIX:
            return nodes.inner(*map(self.matrix, node.parts))
        return self.inner(*node.parts)

    def doubt(self, head: Expr, reason: str) -> None:
        head = spine(head)[0]
        self.names.doubts.setdefault(head.name, f"{quoted(self.names.written[head.name])} {reason}")

    def require_free(self, name: Node, labels: set[str]) -> None:
        """Raise `OutOfScope` if a bound variable is among the labels in a name."""
        if bound := [x.variable for x in self.notation.enclosing if x.variable.name.rstrip("_") in labels]:
            raise OutOfScope(
                name.place,
                f"{quoted(name)} depends on {self.names.written[bound[0].name]}, which is no integer",
            )

    def head(self, name: Node, sort: Sort | None, *, is_applied: bool = False) -> Expr:
        """Return a name with its indices. `sort` is what it has after them."""
        letter = letter_of(name)._replace(is_applied=is_applied or isinstance(sort, tuple))
        if (usual := usual_letter(letter, self.view)) != letter:
            self.doubts.append(f"{quoted(name)} was read as the letter that is set otherwise nearby")
            letter = usual
        self.require_free(name, set(re.split(r"[_^']", letter.text)[1:]))
        indices = list(map(self.scalar, name.parts))
        if any(nodes.sort_of(x) == REAL for index in indices for x in free_symbols(index)):
            raise OutOfScope(name.place, f"{quoted(name)} has an index that is also used as a real number")
        whole = sort and curried(*[INT] * len(indices), sort)
        written = "" if (letter, whole) in self.names.given else without_scripts(name)  # it is slow to spell
        return applied(entry, self.names.of(letter, whole, written, self.view), *indices)

    def _name(self, node: Node) -> Expr:
        letter, kind, view = letter_of(node), self.kinds.of(node), self.view
        if self.kinds.is_matrix_entry(node):
            return self.matrix_entry(node)
        if kind == MATRIX:
            return self.named_matrix(node)
        is_own = view.has(letter, "defined") or view.in_text(letter.spelling)
        if letter in (Letter("e"), Letter("pi")) and kind != VECTOR and not is_own:
            return _EULER if letter.text == "e" else S.Pi
        if kind == VECTOR and is_unit(node, view) and not is_own:
            self.use_coordinates(index := self.scalar(node.parts[0]))
            return nodes.unit(index)
        if kind not in (VECTOR, NUMBER, None) or (
            kind is None
            and not self.optimum(node)
            and view.is_function(letter)
            and view.nearest(letter[:2], "function")
        ):
            raise OutOfScope(node.place, f"{quoted(node)} is a set or a function, and is used as a value")
        if (coordinate := self.as_coordinate(node)) is not None:
            return coordinate
        whole = view.whole_of(letter) if kind != VECTOR else None
        value = self.head(node, INT if kind != VECTOR and view.is_integer(letter) else sort_of(kind))
        if not is_own and (optimum := self.optimum(node)) is not None:
            self.notation.assume(build(Eq, value, self.scalar(optimum)))  # f^* is f(x^*)
        if whole:
            self.doubt(value, "was read as a sequence of its own, and may be the coordinates of a vector")
        elif letter.text.endswith(("^plus", "_plus", "^minus", "_minus")) and not is_own:
            self.doubt(value, "was read as a name of its own; write a positive part as [a]_+")
        elif letter.text in ("e", "pi") or (
            len(letter.text.split("_")[0]) > 1 and "\\" + letter.stem not in str(node) and not is_own
        ):
            self.doubt(value, "was read as a name of its own")
        return value

    def optimum(self, name: Node) -> Node | None:
        """Return the f(x^*) that f^* stands for, if the text nearby has that value or just one such point."""
        near, letter = self.view.nearby, letter_of(name)
        if near.has("starred point", "no minimiser"):
            return None
        if near.ranges(("optimum", letter)) or not re.fullmatch(r"[fF][_^]star", name.text) or name.parts:
            return near.usual_range(("optimum", letter))
        point = near.usual_range("starred point")
        is_applied = near.has(Letter(letter.stem, letter.font, is_applied=True), "seen")
        return Node("call", "", (replace(name, text=letter.stem), point)) if point and is_applied else None

    def function(self, name: Node, takes: Sequence[str | None] | None = None) -> Expr:
        """Return a function that is named without arguments, or whose arguments are of these kinds."""
        letter = letter_of(name)._replace(is_applied=True)
        if takes is None:
            takes = [self.view.kind_of_argument(letter, 0)]
            if not takes[0] and not self.view.has(letter, "seen"):
                return self.head(name, None, is_applied=True)
        return self.head(name, curried(*map(sort_of, takes), sort_of(self.view.kind(letter))))

    def _big(self, node: Node) -> Expr:
        if node.text.startswith("arg"):
            raise OutOfScope(node.place, f"{quoted(node)} is a set of points, and stands inside a formula")
        limits, filters, self.summand = node.parts[0], [], node.parts[1]
        while limits.kind == "filtered":
            limits, test = limits.parts
            filters.append(test)
        is_sum, member = node.text in ("sum", "prod"), S.true
        if (is_sum or not filters) and self.is_over_coordinates(limits, node.parts[1]):
            over = self.all_coordinates(limits.parts[0])
        elif is_sum and limits.kind == "among" and is_enumerable(limits, node.parts[1]):
            over, member = self.enumerated(self.value(limits.parts[0]), limits.parts[1])
        else:
            over = self.range(limits if is_sum else node.parts[0])
        with self.notation.under(over):
            body = self.value(node.parts[1]) if node.text == "sum" else self.scalar(node.parts[1])
            tests = conjunction(*[member] * (member is not S.true), *map(self.statement, filters))
        if not is_sum:
            if (
                len(over.limits) == 2
                and not (over.limits[0].is_Integer and over.limits[1].is_Symbol)
                and over.limits[1] != nodes.dim
            ):
                self.doubts.append(f"the range of {quoted(node)} may be empty, and then it has no value")
            return self.notation.extremum(
                node, node.text, over, body, has_points=self.has_points(node.parts[0])
            )
        if len(over.limits) != 2:
            raise OutOfScope(
                node.place,
                f"the \\{node.text} over {quoted(limits)} needs its limits, as in \\{node.text}_{{t=1}}^T",
            )
        body = (
            nodes.ite(tests, body, S(int(node.text == "prod"))) if filters or member is not S.true else body
        )
        return bind(Sum if node.text == "sum" else Product, *over, body)

    def has_points(self, over: Node) -> bool:
        """Tell whether a range is a simplex, or a set in which the section puts an iterate or an optimum."""
        among = over.parts[1] if over.kind == "among" else over
        return among.kind == "simplex" or (
            among.kind == "name" and self.view.nearby.has(among, "has a point")
        )

    def set_named(self, name: Node, holds: str | None) -> Expr:
        holds = holds or self.view.kind_of_argument(letter_of(name), -1)
        sort = (INT if holds == "integer" else sort_of(holds), PROP) if holds else None
        return self.head(name, sort, is_applied=True)

    def objective(self, node: Node) -> tuple[Expr, tuple[Expr, ...]]:
        """Return the function that an argmin minimises, and its set unless that is everything."""
        over = self.range(node.parts[0])
        with self.notation.under(over):
            body = self.scalar(node.parts[1])
        if not body.has(over.variable):
            raise Unreadable(node.place, f"what {quoted(node)} is taken over does not occur in its objective")
        body = negative(body) if node.text == "argmax" else body
        is_call = (
            isinstance(body, call) and body.args[1] == over.variable and not body.args[0].has(over.variable)
        )
        limits = (bind(Lambda, over.variable, (), over.membership),) if len(over.limits) == 2 else over.limits
        return body.args[0] if is_call else bind(Lambda, over.variable, (), body), limits
