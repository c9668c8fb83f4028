"""The trusted translation of SymPy statements to terms. A verdict always shows its result."""

from __future__ import annotations

from functools import reduce
from typing import Any

import sympy
from flint import fmpq

from ..errors import InputError
from ..language import nodes
from ..language.inference import settled
from ..language.mistakes import misfit, quoted
from ..language.nodes import Expr
from ..language.slips import not_a_word
from ..language.sorts import describe
from ..language.text import read_claim
from ..language.trees import BINDERS, free_symbols, opened, spine
from . import terms
from .meaning import Statement
from .terms import INT, PROP, KernelError, Term, all_of, between, function, implies, make, require

CONSTANTS = {sympy.true: terms.TRUE, sympy.false: terms.FALSE, sympy.pi: terms.PI}
CONSTANTS |= {nodes.dim: terms.DIM, nodes.zero_vector: terms.ZERO_VECTOR}
# The nodes that are one operation of the kernel, with the same arguments.
OPERATIONS = {
    **{getattr(sympy, op): op for op in terms.REAL_FUNCTIONS if op not in ("sqrt", "xlogx")},
    **{getattr(nodes, op): op for op in ("xlogx", "inner", "norm", "unit", "det", "table", "implies")},
    **{sympy.Add: "add", sympy.Mul: "mul", sympy.Pow: "pow", sympy.Abs: "abs", sympy.floor: "floor"},
    **{sympy.Eq: "eq", sympy.Le: "le", sympy.Lt: "lt", nodes.ite: "if"},
    **{nodes.all_of: "and", nodes.any_of: "or", nodes.negation: "not", nodes.call: "apply"},
}
_COMPOSED: dict[type, Any] = {
    sympy.Ge: lambda a, b: a >= b,
    sympy.Gt: lambda a, b: a > b,
    sympy.Ne: lambda a, b: ~terms.equal(a, b),
    sympy.Max: lambda *args: reduce(lambda a, b: make("max", a, b), args),
    sympy.Min: lambda *args: reduce(lambda a, b: make("min", a, b), args),
    sympy.ceiling: lambda a: -make("floor", -a),
    sympy.factorial: lambda a: make("gamma", a + 1),
    nodes.entry: lambda sequence, index: sequence(index),
    nodes.member: lambda point, among: _inside(point, among),
}


def _inside(point: Term, *limits: Term) -> Term:
    """That a point is in a set, or between two integers."""
    if len(limits) == 2:
        require(all(limit.sort == INT for limit in limits), "limits are integers")
        return between(limits[0], point, limits[1])
    require((test := limits[0](point)).sort == PROP, "not a set")
    return test


def _bound(expr: Expr, variable: Term, limits: list[Term], body: Term) -> Term:
    namesakes = {x for x in body.free if x.value == variable.value}
    require(namesakes <= {variable}, "a bound name has two sorts")
    if isinstance(expr, sympy.Lambda):
        return function(variable, body)
    if isinstance(expr, sympy.Sum | sympy.Product):
        return make(type(expr).__name__.lower(), *limits, function(variable, body))
    if isinstance(expr, nodes.forall):
        return terms.forall(variable, implies(_inside(variable, *limits), body) if limits else body)
    return terms.exists(variable, all_of(_inside(variable, *limits), body) if limits else body)


def _same_names(meaning: Term, notion: Expr) -> Term:
    """Unfolding infers sorts anew. A name whose sort changed would slip out of its quantifier."""
    own = {terms.var(x.name, nodes.sort_of(x)) for x in free_symbols(notion)}
    for x in meaning.free - own:
        raise InputError(f"it needs {x.value} to be {describe(x.sort)}")
    return meaning


def _term(expr: Expr, mirrored: dict[Term, bool]) -> Term:
    """`mirrored` is filled in for `Statement`."""
    if isinstance(expr, sympy.Symbol):
        return terms.var(expr.name, nodes.sort_of(expr))
    if isinstance(expr, sympy.Rational):
        return terms.number(fmpq(expr.p, expr.q))
    if not expr.args and expr in CONSTANTS:
        return CONSTANTS[expr]
    if isinstance(expr, nodes.Notion):
        try:
            return _same_names(_term(expr.definition(), mirrored), expr)
        except InputError as error:
            raise type(error)(f"the arguments of {quoted(expr)} do not fit its definition: {error}") from None
    kind, parts = type(expr), expr.args
    if isinstance(expr, BINDERS):
        variable, limits, body = opened(expr)
        parts = (*limits, body)
    args = [_term(part, mirrored) for part in parts]
    try:
        if isinstance(expr, BINDERS):
            return _bound(expr, _term(variable, mirrored), args[:-1], args[-1])
        if kind is sympy.Pow and expr.exp is sympy.S.Half:
            return make("sqrt", args[0])
        term = make(OPERATIONS[kind], *args) if kind in OPERATIONS else _COMPOSED[kind](*args)
    except KernelError:
        raise misfit(expr, parts, [arg.sort for arg in args]) from None
    if kind in (sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt):
        mirrored.setdefault(term, kind in (sympy.Ge, sympy.Gt))
    return term


def to_term(expr: Any) -> Term:
    """A SymPy object as a term. What its free symbols assume is left out; `to_statement` keeps that."""
    return _term(settled(expr)[0][0], {})


def to_statement(claim: Any, given: Any = ()) -> Statement:
    """A claim under hypotheses, to which the assumptions of its symbols are added."""
    claim, given = read_claim(claim, given)
    mirrored: dict[Term, bool] = {}
    formulas = [_term(expr, mirrored) for expr in (claim, *given)]
    for expr, formula in zip((claim, *given), formulas, strict=True):
        if formula.sort != PROP:
            if isinstance(expr, nodes.call) and isinstance(head := spine(expr)[0], sympy.Symbol):
                raise not_a_word(head.name)
            raise InputError(f"{quoted(expr)} is {describe(formula.sort)}, not a statement such as `a <= b`")
    return Statement(formulas[0], tuple(formulas[1:]), mirrored)
