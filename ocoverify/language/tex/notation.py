"""Notation that the basic language lacks. Each gets a name, and a hypothesis that says what it names."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import sympy
from sympy import Add, Eq, Ge, Le, Mul, S, Sum

from ...errors import InputError
from .. import nodes, vocabulary
from ..nodes import Expr, Variable, applied, call, entry, exists, forall
from ..printing import to_text
from ..sorts import INT
from ..text import Scope
from ..trees import bind, build, flattened, free_names, opened, spine
from .letters import Letter, Letters

EXTREMA = ("sup", "inf", "max", "min")


class Range(NamedTuple):
    variable: Variable
    limits: tuple[Expr, ...]


class Extremum(NamedTuple):
    kind: str
    written: str
    parameters: tuple[str, ...]
    is_finite: bool

    def note(self, name: str) -> str:
        each = f", for each {', '.join(self.parameters)}" if self.parameters else ""
        return f"{name} is the {self.written}{each}"


def notes_on(scope: Scope, exprs: Iterable[Expr]) -> list[str]:
    """What the names that the reader made up for these formulas stand for."""
    used = set().union(*map(free_names, exprs))
    named = (item for item in scope.latex_names.items() if item[1] in used)
    return [
        note for thing, name in named if isinstance(thing, Letter | Extremum) and (note := thing.note(name))
    ]


def extrema_of(scope: Scope) -> dict[str, Extremum]:
    return {name: thing for thing, name in scope.latex_names.items() if isinstance(thing, Extremum)}


def unless_empty(fact: Expr, name: str) -> Expr:
    """Before a fact is read for each value of a name: a maximum over s < t exists only for some t."""
    if not isinstance(fact, nodes.Quantifier):
        return fact
    variable, limits, body = opened(fact)
    if isinstance(fact, forall):
        return bind(forall, variable, limits, unless_empty(body, name))
    depends = len(limits) == 2 and name in set().union(*map(free_names, limits))
    return nodes.implies(build(Le, *limits), fact) if depends else fact


class Notation:
    def __init__(self, letters: Letters, has_dual_norm: bool) -> None:
        self.letters, self.scope = letters, letters.scope
        self.enclosing: list[Range] = []
        self.assumed: list[Expr] = []
        is_free = "N" in letters.sorts or "N" not in letters.names.values()
        self.primal = "N" if is_free and isinstance(letters.sorts.get("N", ()), tuple) else "N_"
        self.has_general_norm = has_dual_norm or isinstance(letters.sorts.get("Nd"), tuple)

    @contextmanager
    def under(self, over: Range) -> Iterator[None]:
        self.enclosing.append(over)
        yield
        self.enclosing.pop()

    def ranges_in(self, *exprs: Expr) -> list[Range]:
        """The enclosing ranges that these depend on, outermost first."""
        names, ranges = set().union(*map(free_names, exprs)), []
        for over in reversed(self.enclosing):
            if over.variable.name in names:
                ranges.append(over)
                names = (names - {over.variable.name}).union(*map(free_names, over.limits))
        return ranges[::-1]

    def assume(self, statement: Expr) -> None:
        for over in reversed(self.ranges_in(statement)):
            statement = bind(forall, *over, unless_empty(statement, over.variable.name))
        if statement not in self.assumed:
            self.assumed.append(statement)

    def count_in(self, index: Expr) -> None:
        """The names in an index such as T - 1 are integers."""
        for head in (spine(part)[0] for part in flattened(index, Add, Mul)):
            if isinstance(head, Variable) and head.name not in self.scope.sorts:
                self.scope.declared.setdefault(head.name, INT)

    def application(self, letter: Letter, head: Expr, arguments: list[Expr]) -> Expr:
        """f(x), with what \\Gamma, \\nabla f and \\Pi_V say unless the scope defines them."""
        value, (variable, steps) = applied(call, head, *arguments), spine(head)
        kind, _, of = letter.stem.partition("_")
        if variable.name in self.scope.abbreviations or len(arguments) > 1:
            return value
        if head == Variable("Gamma") and not self.letters.is_known("Gamma"):
            return build(sympy.gamma, *arguments)
        if (font := letter.differentiated) is not None:
            function = Variable(self.letters.name(Letter(of, font, letter.indices, letter.raised)))
            indexed = applied(entry, function, *(step.args[1] for step in steps))
            self.assume(vocabulary.gradient(value, indexed, *arguments))
        elif kind == "Pi" and of and not steps:
            self.scope.declare(vectors=[variable.name])
            self.assume(vocabulary.projection(value, *arguments, Variable(of)))
        return value

    def norm(self, value: Expr, label: str | None) -> Expr:
        """With no subscript it is Euclidean, unless a dual norm is about: then they are N and Nd."""
        if label == "inf":
            over = Range(_unused_index(value), (S.One, nodes.dim))
            return self.extremum("max", over, build(sympy.Abs, nodes.coord(value, over.variable)))
        if label not in (None, "star"):
            raise InputError(f"the norm with the subscript {label} cannot be read")
        if not self.has_general_norm:
            return nodes.norm(value)
        primal, dual = Variable(self.primal), Variable("Nd")
        if self.primal not in self.scope.abbreviations:
            self.assume(vocabulary.is_norm(primal))
        if "Nd" not in self.scope.abbreviations:
            self.assume(vocabulary.dual_norm(dual, primal))
        return call(dual if label else primal, value)

    def extremum(self, kind: str, over: Range, body: Expr) -> Expr:
        """A name such as sup_1, with hypotheses that also say that the extremum exists.

        It is a function of every round in it, since a hypothesis about it may be read for each round.
        """
        whole, is_finite = bind(forall, *over, body), len(over.limits) == 2
        kind = {"sup": "max", "inf": "min"}.get(kind, kind) if is_finite else kind
        outer = self.ranges_in(whole)
        rounds = {each.variable.name for each in outer if len(each.limits) == 2} | _rounds_in(whole)
        rounds &= free_names(whole)
        points = [each.variable for each in outer if each.variable.name in free_names(whole) - rounds]
        if points and kind in ("sup", "inf"):
            raise InputError(f"a \\{kind} that depends on another bound variable cannot be read")
        written = f"{kind} of {to_text(body)} over {to_text(whole.args[1])}"
        key = Extremum(kind, written, (*sorted(rounds), *(x.name for x in points)), is_finite)
        names = self.letters.names
        if key not in names:
            taken = {*self.letters.sorts, *names.values()}
            names[key] = next(x for n in itertools.count(1) if (x := f"{kind}_{n}") not in taken)
        value = applied(call, applied(entry, Variable(names[key]), *map(Variable, sorted(rounds))), *points)
        within = Le if kind in ("sup", "max") else Ge
        self.assume(bind(forall, *over, build(within, body, value)))
        if kind in ("max", "min"):
            self.assume(bind(exists, *over, build(Eq, body, value)))
        else:
            other = Variable("bound").renewed()
            is_bound = bind(forall, *over, build(within, body, other))
            self.assume(forall(nodes.implies(is_bound, build(within, value, other)), other))
        return value


def _unused_index(expr: Expr) -> Variable:
    taken = free_names(expr)
    return Variable(next(name for n in itertools.count() if (name := "i" + "'" * n) not in taken))


def _rounds_in(expr: Expr) -> set[str]:
    """The names that are integers by their place, in an index or a limit."""
    places: list[Expr] = []
    for part in sympy.preorder_traversal(expr):
        if isinstance(part, entry | nodes.unit):
            places.append(part.args[-1])
        elif isinstance(part, Sum | sympy.Product | nodes.Quantifier) and len(limits := opened(part)[1]) == 2:
            places += limits
    return {
        part.name for place in places for part in flattened(place, Add, Mul) if isinstance(part, Variable)
    }
