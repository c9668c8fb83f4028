"""Antidifferences and partial fractions, guessed by SymPy. They are proved elsewhere."""

from __future__ import annotations

import sys
from collections.abc import Callable
from itertools import count
from typing import Any

import sympy
from flint import fmpq

from ...kernel.normal import Poly, normal, poly
from ...kernel.terms import INT, ONE, Term, function, make, number
from ...limits import OutOfTime, tick, time_limit
from ..logic import new_variable
from .powers import geometric_ratio

_SECONDS = 1.0
_FUNCTIONS = {"exp": sympy.exp, "log": sympy.log, "sqrt": sympy.sqrt}
_OPERATIONS = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, **_FUNCTIONS}
_OPS = {kind: op for op, kind in _OPERATIONS.items()}


class _Foreign(Exception):
    """One side has no word for something that the other said."""


class _Exchange:
    """Translates functions of one variable. SymPy sees every other atom as a positive constant."""

    def __init__(self, variable: Term) -> None:
        self.variable, self.x = variable, sympy.Dummy(positive=True)
        self._symbols = {variable: self.x}

    def out(self, term: Term) -> Any:
        if term.op == "number":
            return sympy.Rational(int(term.value.p), int(term.value.q))
        if term.op in ("add", "mul") or (term.op in _OPERATIONS and self.variable in term.free):
            return _OPERATIONS[term.op](*map(self.out, term.args))
        if self.variable in term.free and term is not self.variable:
            raise _Foreign
        return self.constant(term)

    def constant(self, term: Term) -> Any:
        return self._symbols.setdefault(term, sympy.Dummy(positive=True))

    def back(self, expr: Any) -> Term:
        if isinstance(expr, sympy.Rational):
            return number(fmpq(expr.p, expr.q))
        if expr is sympy.E:
            return make("exp", 1)
        if isinstance(expr, sympy.Dummy):
            return next(term for term, symbol in self._symbols.items() if symbol == expr)
        if type(expr) not in _OPS:
            raise _Foreign
        return make(_OPS[type(expr)], *map(self.back, expr.args))


def _guessed(variable: Term, guess: Callable[[_Exchange], Term]) -> Term | None:
    """A function of the variable. SymPy has no time limit of its own, so each of its calls checks ours."""
    calls, tracer = count(), sys.gettrace()

    def watch(*_: object) -> None:
        if next(calls) % 2000 == 0:
            tick()

    try:
        with time_limit(_SECONDS, of_work=True):
            sys.settrace(watch)
            return function(variable, guess(_Exchange(variable)))
    except (OutOfTime, _Foreign, NotImplementedError, sympy.PolynomialError):
        pass
    finally:
        sys.settrace(tracer)
    tick()  # if it was the caller's time that ran out, no failure may be remembered
    return None


def antidifference(each: Term) -> Term | None:
    """G with G(t + 1) - G(t) = each(t), for a rational function times a geometric sequence."""
    t = new_variable("t", INT)
    terms = poly(each(t)).terms
    if len(terms) != 1:
        return None
    ((monomial, c),) = terms.items()
    geometric, ratio, rest = [ONE], ONE, []
    for atom in monomial:
        if (factor := geometric_ratio(atom, t)) is not None:
            geometric.append(atom)
            ratio *= factor
        else:
            rest.append(atom)

    def guess(exchange: _Exchange) -> Term:
        from sympy.concrete.gosper import gosper_term

        x, rational = exchange.x, exchange.out(Poly.of(*rest, times=c).term())
        q = exchange.out(normal(ratio)) if poly(ratio).constant() else exchange.constant(normal(ratio))
        if not rational.is_rational_function(x) or (factor := gosper_term(rational * q**x, x)) is None:
            raise _Foreign
        return exchange.back(sympy.factor(factor * rational)) * make("mul", *geometric)

    return _guessed(t, guess)


def partial_fractions(each: Term) -> Term | None:
    t = new_variable("t", each.sort[0])

    def guess(exchange: _Exchange) -> Term:
        if not (expr := exchange.out(normal(each(t)))).is_rational_function(exchange.x):
            raise _Foreign
        return exchange.back(sympy.apart(expr, exchange.x))

    return _guessed(t, guess)
