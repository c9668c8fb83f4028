"""Letters that were read as numbers, though they are written like a matrix or like an iterate.

Only the whole statement, with its hypotheses, can show that they are numbers. If it does not, it is refused.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sympy import Add, Eq, Mul, Ne, Pow, Product, Sum

from ...errors import InputError
from .. import nodes
from ..names import GREEK
from ..nodes import Expr
from ..sorts import INT, VEC, result_of
from ..text import Scope
from ..trees import free_names, spine

_USUAL_CONSTANTS = ("G", "D", "L")


def capitals_in(factor: Expr) -> set[str]:
    """Those that it adds, multiplies or raises to a power, as in (I - a H)^{-1}."""
    if isinstance(factor, Add | Mul | Pow | Sum | Product):
        return set().union(
            *map(capitals_in, factor.args if isinstance(factor, Add | Mul) else factor.args[:1])
        )
    head = spine(factor)[0]
    stem = head.name.rstrip("'").split("_")[0] if isinstance(head, nodes.Variable) else ""
    is_capital = stem[:1].isupper() and (len(stem) == 1 or stem in GREEK.values())
    return {head.name} if is_capital and not isinstance(factor, nodes.call) else set()


def _is_vector(expr: Expr, scope: Scope) -> bool:
    if isinstance(expr, Add | Mul | Sum):
        return any(_is_vector(part, scope) for part in expr.args)
    head = spine(expr)[0]
    return head.is_Symbol and VEC in (result_of(nodes.sort_of(head)), scope.declared.get(head.name))


def refuse_suspects(scope: Scope, statement: Iterable[Expr]) -> None:
    exprs = list(statement)
    for kind, name in sorted(scope.latex_suspects):
        sort, typed = scope.sorts.get(name, INT), name.rstrip("_")
        if result_of(sort) in (INT, VEC) or not any(name in free_names(expr) for expr in exprs):
            continue
        if kind == "iterate" and not _is_a_base(name, exprs):
            raise InputError(
                f"{typed}^t may be a power or an iterate; write {typed}^{{(t)}} or {typed}_t for an iterate, "
                f"and ({typed})^t for a power"
            )
        if kind == "matrix":
            places = {place for expr in exprs for place in _places(expr, name, scope, "number", None)}
            is_usual = name in _USUAL_CONSTANTS and not isinstance(sort, tuple) and "inner" not in places
            if places - {"either"} and "number" not in places and not is_usual:
                raise InputError(
                    f'{typed} may be a matrix or a number; declare "{typed} is a matrix", '
                    f'"{typed} is symmetric" or "{typed} is a number", or give its sign'
                )


def _places(expr: Expr, name: str, scope: Scope, place: str, parent: Expr) -> Iterator[str]:
    """For each use: before a "vector", before one in an "inner" product, as a "number", or as "either"."""
    if getattr(expr, "name", None) == name:
        yield place
    elif isinstance(expr, nodes.call | nodes.member) or _may_relate_matrices(expr, scope):
        place = "either"
    elif isinstance(expr, Mul) and place in ("number", "either") and _is_vector(expr, scope):
        place = "inner" if isinstance(parent, nodes.inner) else "vector"
    elif not isinstance(expr, Add | Mul | Pow | Sum | Product | nodes.entry):
        place = "number"
    for part in expr.args:
        yield from _places(part, name, scope, place, parent if isinstance(expr, Add) else expr)


def _may_relate_matrices(expr: Expr, scope: Scope) -> bool:
    """As A = B + a I and A != 0 do, where every term is 0 or has a capital that is no integer."""
    if not isinstance(expr, Eq | Ne) or expr.has(nodes.inner, nodes.norm):
        return False
    capitals = {x for x in free_names(expr) if x[0].isupper() and scope.sorts.get(x) != INT}
    terms = (term for side in expr.args for term in (side.args if isinstance(side, Add) else [side]))
    return all(term == 0 or free_names(term) & capitals for term in terms)


def _is_a_base(name: str, exprs: list[Expr]) -> bool:
    """Never if a hypothesis is an update such as x^{t+1} = x^t - g, though x^{t+1} = x x^t is none."""
    updates = (
        part
        for expr in exprs
        for part in expr.atoms(Eq)
        if _is_raised(part.lhs, name) and name not in _factors(part.rhs)
    )
    if any(_is_raised(power, name) for update in updates for power in update.rhs.atoms(Pow)):
        return False
    return any(_shows_a_base(expr, name) for expr in exprs)


def _factors(expr: Expr) -> list[str]:
    return [part.name for part in expr.args if part.is_Symbol and isinstance(expr, Mul)]


def _is_raised(expr: Expr, name: str) -> bool:
    return isinstance(expr, Pow) and getattr(expr.base, "name", None) == name and _is_round(expr.exp)


def _shows_a_base(expr: Expr, name: str) -> bool:
    """Whether the name stands alone where no comparator would, as in 1 - x but not in x^t - x or f(x)."""

    def is_name(part: Expr) -> bool:
        return getattr(part, "name", None) == name

    if isinstance(expr, Pow) and is_name(expr.base):
        return not _is_round(expr.exp)
    if isinstance(expr, nodes.call | nodes.member | nodes.Notion):
        return any(_shows_a_base(part, name) for part in expr.args if not is_name(part))
    if isinstance(expr, Add):
        terms = [term.args[-1] if isinstance(term, Mul) else term for term in expr.args]
        if any(_is_raised(term, name) for term in terms):
            return any(_shows_a_base(term, name) for term in terms if not is_name(term))
    return is_name(expr) or any(_shows_a_base(part, name) for part in expr.args)


def _is_round(exponent: Expr) -> bool:
    """Whether it is like 0, t or t + 1."""
    terms = exponent.args if isinstance(exponent, Add) else [exponent]
    return exponent in (0, 1) or [term.is_Symbol for term in terms if not term.is_Integer] == [True]
