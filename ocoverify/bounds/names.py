"""The names that every theorem about a learner shares, and small ways to build its terms."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from ..errors import InputError
from ..kernel import ops
from ..kernel.terms import (
    DIM,
    INT,
    PROP,
    REAL,
    VEC,
    Operand,
    Term,
    between,
    forall,
    function,
    implies,
    make,
    substitute,
    var,
)
from ..language.translate import defaults_of, definition_of, to_term
from ..language.vocabulary import WORDS
from ..limits import cached
from ..prover.logic import replaced
from ..tracing.numbers import DIMENSION

T, t, i = var("T", INT), var("t", INT), var("i", INT)
X1, U, V = var("x1", VEC), var("u", VEC), var("V", (VEC, PROP))
Y, Z = var("y", VEC), var("z", VEC)
_DIMENSION = sympy.Symbol("the_dimension", integer=True, positive=True)
F, ONE_LOSS = var("f", (INT, (VEC, REAL))), var("f", (VEC, REAL))
RESERVED = ("x1", "f", "t", "T", "u", "V", "y", "z", "dim", "pi", "norm", "inner", "sum", "log", "exp")


@cached
def term_of(coefficient: sympy.Expr) -> Term:
    """Return a formula as a term. Fractional powers become powers of one root, so that they can cancel."""
    coefficient = coefficient.xreplace({DIMENSION: _DIMENSION})  # the reader keeps its name for itself
    powers = [p for p in coefficient.atoms(sympy.Pow) if p.exp.is_Rational and p.exp.q > 2]
    term = to_term(coefficient)
    for power in sorted(powers, key=sympy.count_ops, reverse=True):
        base, exponent = to_term(power.base), power.exp
        if exponent.q == 4:
            written = make(ops.SQRT, make(ops.SQRT, base)) ** exponent.p
        else:
            written = base ** to_term(exponent) if exponent > 0 else 1 / base ** to_term(-exponent)
        term = replaced(term, to_term(power), written)
    return substitute(term, {x: DIM for x in term.free if x.value == _DIMENSION.name})


def squared(vector: Term) -> Term:
    return make(ops.NORM, vector) ** 2


def word(name: str, *args: Term) -> Term:
    """Return a word of the vocabulary at these arguments, and at the defaults of any others."""
    sorts = tuple(REAL if arg.sort == INT else arg.sort for arg in args)
    rest = defaults_of(WORDS[name], sorts)
    return definition_of(WORDS[name], (*sorts, *(arg.sort for arg in rest)))(*args, *rest)


def total(parts: Sequence[Term], zero: Term) -> Term:
    return make(ops.ADD, *parts) if len(parts) > 1 else parts[0] if parts else zero


def in_round(term: Term, at: Operand) -> Term:
    """Return a term in t for another round."""
    return function(t, term)(at)


def over_rounds(summand: Term, last: Operand = T) -> Term:
    return make(ops.SUM, 1, last, function(t, summand))


def in_every_round(formula: Term) -> Term:
    return forall(t, implies(between(1, t, T), formula))


def over_coordinates(summand: Term) -> Term:
    return make(ops.SUM, 1, DIM, function(i, summand))


def in_every_coordinate(formula: Term) -> Term:
    return forall(i, implies(between(1, i, DIM), formula))


def require_unused(parameters: set[str], reserved: set[str]) -> None:
    if clash := parameters & reserved:
        raise InputError(f"the theorem uses the name {min(clash)} itself: give the parameter another one")
