"""Notation that the basic language lacks. Each gets a name, and a hypothesis that says what it names."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import sympy
from sympy import Add, Eq, Ge, Le, Mul, Pow, S, Sum

from ...errors import InputError
from .. import nodes, vocabulary
from ..nodes import Expr, Variable, applied, call, entry, exists, forall
from ..printing import to_text
from ..sorts import INT
from ..trees import bind, build, free_names, reciprocal, spine
from .letters import Letter, Letters

EXTREMA = ("sup", "inf", "max", "min")


class Range(NamedTuple):
    variable: Variable
    limits: tuple[Expr, ...]


class Notation:
    def __init__(self, letters: Letters, has_dual_norm: bool) -> None:
        self.letters, self.scope = letters, letters.scope
        self.enclosing: list[Range] = []
        self.assumed: list[Expr] = []
        taken = set(letters.names.values())
        self.primal = "N" if "N" not in taken and isinstance(letters.sorts.get("N", ()), tuple) else "N_"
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
            statement = bind(forall, *over, statement)
        if statement not in self.assumed:
            self.assumed.append(statement)

    def count_in(self, index: Expr) -> None:
        """The names in an index such as T - 1 are integers."""
        if isinstance(index, Add | Mul):
            for part in index.args:
                self.count_in(part)
        elif isinstance(head := spine(index)[0], Variable) and head.name not in self.scope.sorts:
            self.scope.declared.setdefault(head.name, INT)

    def application(self, head: Expr, arguments: list[Expr]) -> Expr:
        """f(x), with what \\Gamma, \\nabla f and \\Pi_V say unless the scope defines them."""
        value, (variable, steps) = applied(call, head, *arguments), spine(head)
        kind, _, of = variable.name.partition("_")
        if variable.name in self.scope.abbreviations or len(arguments) > 1:
            return value
        if head == Variable("Gamma") and not self.letters.is_known("Gamma"):
            return build(sympy.gamma, *arguments)
        if kind == "grad" and of:
            function = Variable(self.letters.name(Letter(of, "", len(steps))))
            indexed = applied(entry, function, *(step.args[1] for step in steps))
            self.assume(vocabulary.gradient(value, indexed, *arguments))
        elif kind == "Pi" and of and not steps:
            self.scope.declare(vectors=[variable.name])
            self.assume(vocabulary.projection(value, *arguments, Variable(of)))
        return value

    def norm(self, value: Expr, label: str | None) -> Expr:
        """With no subscript it is Euclidean, unless a dual norm is about: then they are N and Nd."""
        if label == "inf":
            over = Range(Variable(self.unused_index(value)), (S.One, nodes.dim))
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

    def p_norm(self, value: Expr, order: Expr) -> Expr:
        if order == 2:
            return nodes.norm(value)
        if order == 0:
            raise InputError("the norm with the subscript 0 cannot be read")
        index = Variable(self.unused_index(value))
        size = build(sympy.Abs, nodes.coord(value, index))
        total = bind(Sum, index, (S.One, nodes.dim), size if order == 1 else build(Pow, size, order))
        return total if order == 1 else build(Pow, total, reciprocal(order))

    def unused_index(self, *exprs: Expr) -> str:
        taken = set().union(*map(free_names, exprs))
        return next(name for n in itertools.count() if (name := "i" + "'" * n) not in taken)

    def extremum(self, kind: str, over: Range, body: Expr) -> Expr:
        """A name such as sup_1. The hypothesis also says that the extremum exists."""
        whole = bind(forall, *over, body)
        outer = self.ranges_in(whole)
        if any(len(each.limits) != 2 for each in outer):
            raise InputError(f"a \\{kind} that depends on the variable of another extremum cannot be read")
        written = f"{kind} of {to_text(body)} over {to_text(whole.args[1])}"
        key = written, tuple(each.variable.name for each in outer)
        if key not in self.scope.extrema:
            taken = {*self.letters.sorts, *self.letters.names.values(), *self.scope.extrema.values()}
            self.scope.extrema[key] = next(x for n in itertools.count(1) if (x := f"{kind}_{n}") not in taken)
        value = applied(entry, Variable(self.scope.extrema[key]), *(each.variable for each in outer))
        if (note := f"{to_text(value)} is the {written}") not in self.letters.notes:
            self.letters.notes.append(note)
        within = Le if kind in ("sup", "max") else Ge
        self.assume(bind(forall, *over, build(within, body, value)))
        if kind in ("max", "min"):
            self.assume(bind(exists, *over, build(Eq, body, value)))
        else:
            other = Variable("bound").renewed()
            is_bound = bind(forall, *over, build(within, body, other))
            self.assume(forall(nodes.implies(is_bound, build(within, value, other)), other))
        return value
