"""Terms and verdicts for people. No verdict depends on this, but what a reader believes does."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from ..errors import LimitError
from ..language import nodes
from ..language.nodes import Expr
from ..language.printing import to_text
from ..language.reporting import Account, printable_name
from ..language.trees import bind, build
from .meaning import Statement
from .terms import INT, Term, cached, subterms, var
from .translate import CONSTANTS, OPERATIONS
from .verdict import Verdict

_CONSTANTS = {term: expr for expr, term in CONSTANTS.items()}
_NODES = {op: kind for kind, op in OPERATIONS.items()} | {"max": sympy.Max, "min": sympy.Min}
_BINDERS = {"sum": sympy.Sum, "product": sympy.Product, "forall": nodes.forall, "exists": nodes.exists}
Symbols = Mapping[Term, Expr]
Mirrored = Mapping[Term, bool]


def symbols_for(variables: Iterable[Term]) -> dict[Term, Expr]:
    """A different name for each variable, and one that reads as nothing but a name."""
    symbols: dict[Term, Expr] = {}
    taken: set[str] = set()
    for v in sorted(
        variables, key=lambda v: (printable_name(v.value, v.sort, set()) != v.value, v.value, v.key)
    ):
        symbols[v] = nodes.symbol(printable_name(v.value, v.sort, taken), v.sort)
    return symbols


def _limits(test: Term, variable: Term) -> tuple[Term, ...]:
    """The range that `test` confines a variable to, if it is one that a quantifier can state."""
    limits: tuple[Term, ...] = ()
    if test.op == "apply" and test.args[1] is variable and test.args[0].sort[0] == variable.sort != INT:
        limits = test.args[:1]
    elif test.op == "and" and [part.op for part in test.args] == ["le", "le"]:
        (low, first), (second, high) = (part.args for part in test.args)
        if first is second is variable and low.sort == high.sort == variable.sort == INT:
            limits = low, high
    return () if any(variable in limit.free for limit in limits) else limits


def _binder(term: Term, symbols: Symbols, taken: frozenset[str], mirrored: Mirrored) -> Expr:
    *limits, inside = (term,) if term.op == "lambda" else term.args
    names = set(taken)
    name = printable_name(inside.value if inside.op == "lambda" else "i", inside.sort[0], names)
    label = name
    while (variable := var(label, inside.sort[0])) in symbols:
        label += "'"
    body = inside(variable)
    guarded = {"forall": "implies", "exists": "and"}.get(term.op) == body.op and len(body.args) == 2
    if guarded and (limits := list(_limits(body.args[0], variable))):
        body = body.args[1]
    symbol = nodes.symbol(name, variable.sort)
    written = _expr(body, {**symbols, variable: symbol}, frozenset(names), mirrored)
    ends = [_expr(limit, symbols, taken, mirrored) for limit in limits]
    return bind(_BINDERS.get(term.op, sympy.Lambda), symbol, ends, written)


def _expr(term: Term, symbols: Symbols, taken: frozenset[str], mirrored: Mirrored) -> Expr:
    if term.op == "number":
        return sympy.Rational(int(term.value.p), int(term.value.q))
    if not term.args:
        return symbols[term] if term.op == "var" else _CONSTANTS.get(term, sympy.Symbol(repr(term)))
    if term.op == "lambda" or (term.op in _BINDERS):
        return _binder(term, symbols, taken, mirrored)
    args = [_expr(arg, symbols, taken, mirrored) for arg in term.args]
    match term.op:
        case "sqrt":
            return build(sympy.Pow, args[0], sympy.S.Half)
        case "apply" if term.sort == "statement":
            return nodes.member(args[1], args[0])
        case "apply" if term.args[0].sort[0] == INT:
            return nodes.entry(*args)
        case "not" if isinstance(args[0], sympy.Eq):
            return build(sympy.Ne, *args[0].args)
        case "le" | "lt" if mirrored.get(term, term.args[0].op == "number" != term.args[1].op):
            return build(sympy.Ge if term.op == "le" else sympy.Gt, args[1], args[0])
    return build(_NODES[term.op], *args)


@cached
def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))


def to_sympy(term: Term, symbols: Symbols | None = None, mirrored: Mirrored | None = None) -> Expr:
    """The term as an unevaluated SymPy object. Terms that are shown together should share `symbols`."""
    # Shared parts can make a short certificate spell an astronomically long formula.
    if _size(term) > 100_000 and _size(term) > 50 * sum(len(part.args) for part in subterms(term)):
        raise LimitError("a term is too large to show")
    symbols = symbols_for(term.free) if symbols is None else symbols
    taken: set[str] = set()
    for symbol in symbols.values():
        printable_name(symbol.name, nodes.sort_of(symbol), taken)
    return _expr(term, symbols, frozenset(taken), mirrored or {})


def show(term: Term) -> str:
    """Text that reads back to the same meaning, given the sorts of the free names."""
    return to_text(to_sympy(term))


def latex(term: Term) -> str:
    from ..language.typesetting import to_latex

    return to_latex(to_sympy(term))


def account_of(statement: Statement, instance: Mapping[Term, Term], dimension: int | None) -> Account:
    symbols = symbols_for(statement.variables)
    claim, *given = (to_sympy(x, symbols, statement.mirrored) for x in (statement.claim, *statement.given))
    values = {symbols[variable]: to_sympy(value) for variable, value in instance.items()}
    return Account(claim, given, list(symbols.values()), values, dimension)


def counterexample(verdict: Verdict) -> dict[str, Any]:
    from ..language.instances import plain_value

    values = {
        v.value: plain_value(to_sympy(x), v.sort, verdict.dimension or 1) for v, x in verdict.instance.items()
    }
    return dict(sorted(values.items()))


def summary(verdict: Verdict) -> str:
    account = account_of(verdict.statement, verdict.instance, verdict.dimension)
    return account.summary(verdict.status, verdict.trusts, verdict.reason)
