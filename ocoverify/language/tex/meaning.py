"""A parse tree's meaning: where implicit products, functions and sums end, or that it is ambiguous."""

from __future__ import annotations

from collections import deque
from collections.abc import MutableSet
from typing import Any, NamedTuple

import lark
import sympy
from sympy import Add, Mul, Pow, Product, S, Sum

from ...errors import InputError
from .. import nodes
from ..functions import apply_builtin
from ..mistakes import quoted
from ..nodes import Expr, Variable, applied, call, entry
from ..parser import RELATIONS, number
from ..trees import (
    Budget,
    bind,
    build,
    conjunction,
    free_names,
    negative,
    product,
    quotient,
    reciprocal,
    spine,
)
from .letters import Letter, Letters, may_be_iterate, takes_any_brackets
from .notation import EXTREMA, Notation
from .ranges import among, membership, read_range
from .shapes import (
    bound_letter,
    bracketed,
    free_letters,
    is_named,
    is_token,
    is_tree,
    leaves,
    lone_name,
    only,
    script_of,
    starts_operator,
)
from .suspects import capitals_in

Parts = deque[Any]  # the factors and operators of a term that are still to be read


class Summand(NamedTuple):
    is_negative: bool
    term: Any
    letters: set[str]


def ambiguous(first: Expr, second: Expr, advice: str = "add brackets") -> InputError:
    return InputError(f"ambiguous: this may be {quoted(first)} or {quoted(second)}; {advice}")


def _needs_a_name(matrix: str) -> InputError:
    return InputError(f"a power, inverse or transpose of the matrix {matrix} needs a name of its own")


def _added(*terms: Expr) -> Expr:
    return terms[0] if len(terms) == 1 else build(Add, *terms)


class Meaning:
    def __init__(self, letters: Letters, notation: Notation) -> None:
        self.letters, self.notation, self.budget = letters, notation, Budget()
        self.later_terms: deque[Summand] = deque()  # of the sum being read
        self.is_whole_term = False  # whether nothing, not even a minus, precedes in the term being read

    def items(self, tree: Any) -> list[Expr]:
        return [self.relation(child) for child in tree.children]

    def one(self, tree: Any) -> Expr:
        if is_tree(tree, "relation"):
            return self.relation(tree)
        if len(tree.children) > 1:
            raise InputError("a list with commas stands where one value is expected")
        return self.relation(tree.children[0])

    def relation(self, tree: Any) -> Expr:
        first, *rest = tree.children
        left, links = self.sum(first), []
        for relation, side in zip(rest[::2], rest[1::2], strict=True):
            right = self.set(side, left) if relation == "in" else self.sum(side)
            links.append(related(left, str(relation), right))
            left = right
        return conjunction(*links) if links else left

    def set(self, tree: Any, point: Expr) -> Expr:
        if len(limits := among(self, tree, point)) == 1:
            return limits[0]
        x = Variable("_x").renewed()
        return bind(sympy.Lambda, x, (), membership(x, limits))

    def sum(self, tree: Any) -> Expr:
        pending: deque[Summand] = deque()
        is_negative = False
        for child in tree.children:
            if is_token(child, "SIGN"):
                is_negative ^= child == "-"
            else:
                pending.append(Summand(is_negative, child, free_letters(child)))
                is_negative = False
        return self.terms(pending)

    def terms(self, pending: deque[Summand]) -> Expr:
        outer, terms = (self.later_terms, self.is_whole_term), []
        with self.budget:
            while pending:
                is_negative, term, _ = pending.popleft()
                self.later_terms, self.is_whole_term = pending, not is_negative
                value = self.product(deque(term.children))
                terms.append(negative(value) if is_negative else value)
        self.later_terms, self.is_whole_term = outer
        return _added(*terms)

    def product(self, parts: Parts) -> Expr:
        factors: list[Expr] = []
        capitals: MutableSet[str] = set()
        while parts:
            operator = parts.popleft() if isinstance(parts[0], lark.Token) else None
            factor = self.multiplied(parts, capitals, is_divisor=operator == "/")
            self.is_whole_term = False
            if operator == "/":
                if parts and not isinstance(parts[0], lark.Token):
                    top, rest = product(*factors), self.product(parts)
                    raise ambiguous(
                        product(quotient(top, factor), rest), quotient(top, product(factor, rest))
                    )
                factor = reciprocal(factor)
            elif operator == r"\cdot" and factors and self.is_vector(factor) and self.is_vector(factors[-1]):
                factor = nodes.inner(factors.pop(), factor)
            factors.append(factor)
        return factors[0] if len(factors) == 1 else product(*factors)

    def multiplied(self, parts: Parts, capitals: MutableSet[str], *, is_divisor: bool = False) -> Expr:
        """The next factor of a product. The capitals before a vector may be matrices."""
        is_fraction = is_divisor or _starts_with_fraction(parts)
        factor = self.factor(parts)
        if self.is_vector(factor):
            self.letters.scope.latex_suspects |= {("matrix", name) for name in capitals}
        elif not is_fraction:
            capitals |= capitals_in(factor)
        return factor

    def is_vector(self, expr: Expr) -> bool:
        if isinstance(expr, Add | Mul | Sum):
            return any(map(self.is_vector, expr.args))
        head = spine(expr)[0]
        return isinstance(head, Variable) and self.letters.gives_vector(head.name)

    def factor(self, parts: Parts) -> Expr:
        if not parts or isinstance(parts[0], lark.Token):
            raise InputError("a function, a sum or a transpose has nothing to act on")
        with self.budget:
            factor = parts.popleft()
            atom, *scripts = factor.children
            if is_token(atom, "BIG") or (str(atom) in EXTREMA and script_of(factor, "sub") is not None):
                return self.big_operator(factor, parts)
            self.is_whole_term = False
            if is_token(atom, "FUNCTION"):
                return self.function(factor, parts)
            if is_token(atom, "NAME"):
                value, scripts = self.letter(factor, parts)
            elif is_tree(atom, "brackets"):
                value, scripts = self.brackets(factor)
            else:
                value = self.atom(atom)
            return self.scripted(value, scripts, parts)

    def atom(self, atom: Any) -> Expr:
        if is_token(atom, "NUMBER"):
            return number(str(atom))
        if is_token(atom, "DOTS"):
            raise InputError("dots cannot be read; write the terms as a \\sum or a \\prod")
        if is_token(atom, "INFINITY"):
            raise InputError("\\infty can be read only as the end of an interval")
        if atom.data == "cases":
            values = map(self.one, atom.children[::2])
            tests = [*(conjunction(*self.items(test)) for test in atom.children[1::2]), S.true]
            return apply_builtin("piecewise", *map(sympy.Tuple, values, tests))
        first, second = map(self.one, atom.children)
        if atom.data == "binomial":
            return apply_builtin("binomial", first, second)
        return quotient(first, second) if atom.data == "fraction" else _root(second, first)

    def scripted(self, value: Expr, scripts: list[Any], parts: Parts) -> Expr:
        for script in scripts:
            if script == "⊤" or (
                lone_name(script) == ":T" and is_tree(script, "sup") and self.is_vector(value)
            ):
                capitals: MutableSet[str] = set()
                following = [self.multiplied(parts, capitals)]
                while parts and is_tree(parts[0], "factor") and not self.is_vector(following[-1]):
                    following.append(self.multiplied(parts, capitals))
                value = nodes.inner(value, following[0] if len(following) == 1 else product(*following))
            elif is_token(script, "BANG"):
                value = build(sympy.factorial, value)
            elif script == "plus":
                value = build(sympy.Max, value, S.Zero)
            elif is_tree(script, "sup"):
                exponent = self.one(script.children[0])
                value = build(sympy.exp, exponent) if value == _EULER else build(Pow, value, exponent)
            else:
                raise InputError(f"a subscript or a mark on {quoted(value)} cannot be read")
        return value

    def index(self, tree: Any) -> Expr:
        index = self.one(tree)
        self.notation.count_in(index)
        return index

    def letter(self, factor: Any, parts: Parts) -> tuple[Expr, list[Any]]:
        letter, written, scripts = self.letters.split(factor)
        following = parts[0] if parts else None
        indices = [self.index(index) for index in written]
        if written and (whole := self.letters.vector_of(letter, written[-1])):
            return nodes.coord(applied(entry, Variable(whole), *indices[:-1]), indices[-1]), scripts
        name = self.letters.name(letter)
        if name == "pi" or (letter == Letter("e", "", 0) and not self.letters.is_known("e")):
            return S.Pi if name == "pi" else _EULER, scripts
        head = applied(entry, Variable(name), *indices)
        inside, is_function = bracketed(following), self.letters.is_function(letter)
        if not indices and may_be_iterate(letter, scripts):
            self.letters.scope.latex_suspects.add(("iterate", name))
        if self.letters.is_matrix(letter) and inside is None and is_tree(following, "factor"):
            if scripts:
                raise _needs_a_name(name)
            return self.notation.application(letter, head, [self.factor(parts)]), []
        if is_function and inside is None and takes_any_brackets(letter) and following is not None:
            inside = bracketed(following, "[{")
        if inside is None or is_function is False or "⊤" in scripts:
            return head, scripts
        arguments = self.items(inside)
        if is_function is None:
            advice = f"write \\cdot for a product, or pass functions=[{name!r}]"
            raise ambiguous(applied(call, head, *arguments), build(Mul, head, *arguments), advice)
        if scripts and (
            len(scripts) > 1 or not is_tree(scripts[0], "sup") or self.one(scripts[0].children[0]) == -1
        ):
            raise InputError(
                f"a mark between {name} and its argument cannot be read; an inverse needs a name"
            )
        return self.notation.application(letter, head, arguments), [*scripts, *parts.popleft().children[1:]]

    def brackets(self, factor: Any) -> tuple[Expr, list[Any]]:
        (left, inside, right), scripts = factor.children[0].children, factor.children[1:]
        if str(left) != str(right):  # two of lark's tokens are equal only if their types are too
            raise InputError("a round bracket and a square one do not match")
        if left == "<":
            return nodes.inner(*self.items(inside)), scripts
        value = self.one(inside)
        if left == "‖":
            under = [script for script in scripts if is_tree(script, "sub") or is_token(script, "SUBLABEL")]
            return self.norm(value, under[0] if under else None), [s for s in scripts if s not in under[:1]]
        kind = {"|": sympy.Abs, "⌊": sympy.floor, "⌈": sympy.ceiling}.get(left)
        return build(kind, value) if kind else value, scripts

    def norm(self, value: Expr, under: Any) -> Expr:
        if not isinstance(under, lark.Tree):
            return self.notation.norm(value, None if under is None else str(under))
        term = only(under, "term")
        if term and len(term.children) == 2 and is_tree(term.children[1], "factor"):
            first, second = term.children
            if first.children == [script for script in second.children if script != "⊤"] != second.children:
                return build(sympy.Abs, nodes.inner(self.factor(deque([first])), value))  # the matrix g g^T
        order = self.one(under.children[0])
        if is_named(factor := only(under)) and self.letters.is_matrix(self.letters.split(factor)[0]):
            if self.letters.split(factor)[2]:
                raise _needs_a_name(self.letters.split(factor)[0].stem)
            return build(Pow, nodes.inner(value, call(order, value)), S.Half)
        if order == 0 or not (isinstance(order, sympy.Rational) or lone_name(under) in (":p", ":q")):
            raise InputError(f"the norm with the subscript {quoted(order)} cannot be read")
        return apply_builtin("norm", value, order)

    def function(self, factor: Any, parts: Parts) -> Expr:
        name, scripts = str(factor.children[0]), factor.children[1:]
        name = {"sup": "max", "inf": "min"}.get(name, name)
        base, power = (
            None if (x := script_of(factor, kind)) is None else self.one(x) for kind in ("sub", "sup")
        )
        if len(scripts) != (base is not None) + (power is not None) or (base is not None and name != "log"):
            raise InputError(f"a mark on \\{name} cannot be read")

        def apply(*arguments: Expr) -> Expr:
            if name == "indicator":
                return nodes.ite(conjunction(*arguments), S.One, S.Zero)
            value = apply_builtin(name, *arguments, *([] if base is None else [base]))
            if power == -1:
                raise ambiguous(
                    reciprocal(value), call(Variable(f"inverse_{name}"), *arguments[:1]), "write it out"
                )
            return value if power is None else build(Pow, value, power)

        if parts and (inside := bracketed(parts[0], "([{")):
            arguments, after = self.items(inside), parts.popleft().children[1:]
            if name in ("ln", "log") and len(arguments) != 1:
                raise InputError(f"\\{name} takes one argument")
            value = self.scripted(apply(*arguments), after, parts)
            if after and name in ("ln", "log"):
                raise ambiguous(value, apply(self.scripted(arguments[0], after, parts)))
            return value
        if parts and bound_letter(parts[0]) and _ends_in_quotient(parts, bound_letter(parts[0])):
            raise InputError(f"\\{name} may or may not reach over the last factor; add brackets")
        argument = self.factor(parts)
        if parts and (parts[0] == "/" or (is_tree(parts[0], "factor") and not starts_operator(parts[0]))):
            rest = self.product(deque([_ONE, *parts]))
            raise ambiguous(product(apply(argument), rest), apply(product(argument, rest)))
        return apply(argument)

    def big_operator(self, factor: Any, parts: Parts) -> Expr:
        name, letter = str(factor.children[0]).lstrip("\\"), bound_letter(factor)
        under, above = script_of(factor, "sub"), script_of(factor, "sup")
        if under is not None and above is None and lone_name(under):
            under, above = self.letters.scope.latex_ranges.get(letter) or (under, above)
        is_whole_term, later = self.is_whole_term, self.later_terms
        over = None if under is None else read_range(self, under, above, counts=name not in EXTREMA)
        is_unbounded_index = over and not over.limits and letter in self.letters.uses.indices
        if over is None or is_unbounded_index or (name not in EXTREMA and len(over.limits) != 2):
            raise InputError(f"\\{name} needs its limits, as in \\{name}_{{t=1}}^T")
        if len(factor.children) > 2 + (script_of(factor, "sup") is not None):
            raise InputError(f"a mark on \\{name} cannot be read")
        if leaves(under) == [":i", "<", ":j"] and all(
            x.variable.name != "j" for x in self.notation.enclosing
        ):
            raise InputError("i<j may range over i or over both; write the limits of each")
        own: Parts = deque()
        while parts:
            is_rebinding = bound_letter(parts[0]) == letter
            if is_rebinding and own and not starts_operator(own[-1]):
                break
            own.append(parts.popleft())
        if own and isinstance(own[-1], lark.Token):
            parts.appendleft(own.pop())
        if not own or isinstance(own[0], lark.Token):
            raise InputError(f"\\{name} has nothing to act on")
        if name in EXTREMA and _ends_apart(own, letter):
            raise InputError(f"\\{name} may or may not reach over the last factor; add brackets")
        reach = max((n for n, each in enumerate(later, 1) if letter in each.letters), default=0)
        untouched = len(later) - reach
        with self.notation.under(over):
            self.is_whole_term = is_whole_term
            body = self.product(own)
            beyond = [self.terms(deque([later.popleft()])) for _ in range(len(later) - untouched)]

        def over_all(inside: Expr) -> Expr:
            if name in EXTREMA:
                return self.notation.extremum(name, over, inside)
            return bind(Sum if name == "sum" else Product, over.variable, over.limits, inside)

        if beyond and not (name in EXTREMA and is_whole_term and not parts):
            if name in EXTREMA:
                narrow, wide = (call(Variable(name), x) for x in (body, _added(body, *beyond)))
                raise ambiguous(_added(narrow, *beyond), wide)
            raise ambiguous(_added(over_all(body), *beyond), over_all(_added(body, *beyond)))
        if name == "prod" and isinstance(body, Mul) and over.variable.name not in free_names(body.args[-1]):
            raise ambiguous(product(over_all(product(*body.args[:-1])), body.args[-1]), over_all(body))
        return over_all(_added(body, *beyond))


def _starts_with_fraction(parts: Parts) -> bool:
    return bool(parts) and is_tree(parts[0], "factor") and is_tree(parts[0].children[0], "fraction")


def _ends_apart(parts: Parts, letter: str | None) -> bool:
    """Whether a product ends in factors without this letter, after a \\cdot or from a sum or function on."""
    is_apart = False
    for part in reversed(parts):
        if is_tree(part, "factor") and letter in free_letters(part):
            return is_apart
        is_apart |= part in (r"\cdot", r"\times") or starts_operator(part)
    return False


def _ends_in_quotient(parts: Parts, letter: str | None) -> bool:
    """Or in any factor that is set apart, as in `\\ln \\sum_t a_t / T`."""
    return _ends_apart(deque(r"\cdot" if part == "/" else part for part in parts), letter)


def _root(value: Expr, order: Expr) -> Expr:
    """An odd root has a value below 0 too, where a power has none."""
    root = build(Pow, value, reciprocal(order))
    if not (order.is_Integer and order % 2) or _is_never_negative(value):
        return root
    below = negative(build(Pow, negative(value), reciprocal(order)))
    return nodes.ite(build(sympy.Ge, value, S.Zero), root, below)


def _is_never_negative(value: Expr) -> bool:
    return isinstance(value, sympy.Abs | nodes.norm) or (value.is_Rational and value >= 0)


def related(left: Expr, relation: str, right: Expr) -> Expr:
    return nodes.member(left, right) if relation == "in" else build(RELATIONS[relation], left, right)


_EULER = build(sympy.exp, S.One)
_ONE = lark.Tree("factor", [lark.Token("NUMBER", "1")])
