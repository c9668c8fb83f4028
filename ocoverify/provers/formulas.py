"""Taking formulas apart as they are written. The normal form would hide where a term is undefined."""

from __future__ import annotations

from typing import NamedTuple

from ..kernel.terms import INT, VEC, Term, all_of, any_of, cached, fresh, function, make, subterms

COMPARISONS = ("le", "lt", "eq")
QUANTIFIERS = ("forall", "exists")
_ALGEBRAIC = {
    *("number", "var", "add", "mul", "pow", "sqrt", "abs", "max", "min", "if"),
    *("and", "or", "not", "implies", *COMPARISONS),
}
_DUAL = {"and": "or", "or": "and", "forall": "exists", "exists": "forall", "le": "lt", "lt": "le"}


class Range(NamedTuple):
    """The inside of a sum, product or quantifier over the integers from `low` to `high`."""

    variable: Term
    low: Term
    high: Term
    body: Term


def opened(function_: Term) -> tuple[Term, Term]:
    """A new variable and the function's value at it."""
    variable = fresh(function_.value or "i", function_.sort[0], function_)
    return variable, function_(variable)


def flattened(op: str, formula: Term) -> list[Term]:
    return [leaf for part in formula.args for leaf in flattened(op, part)] if formula.op == op else [formula]


@cached
def as_range(term: Term) -> Range | None:
    if term.op in ("sum", "product"):
        index, body = opened(term.args[2])
        return Range(index, term.args[0], term.args[1], body)
    if term.op not in QUANTIFIERS or term.args[0].sort[0] != INT:
        return None
    index, body = opened(term.args[0])
    if body.op != ("implies" if term.op == "forall" else "and"):
        return None
    guards = flattened("and", body.args[0] if term.op == "forall" else body)
    limits = []
    for side in (0, 1):
        found = [g for g in guards if g.op == "le" and g.args[1 - side] is index]
        found = [g for g in found if g.args[side].sort == INT and index not in g.args[side].free]
        if not found:
            return None
        guards.remove(found[0])
        limits.append(found[0].args[side])
    rest = all_of(*guards)
    if term.op == "forall":
        rest = make("implies", rest, body.args[1]) if guards else body.args[1]
    return Range(index, limits[0], limits[1], rest)


def negated(formula: Term) -> Term:
    """The negation, pushed in by one level or more. Only an equality keeps a `not`."""
    match formula.op, formula.args:
        case "not", (a,):
            return a
        case "le" | "lt", (a, b):
            return make(_DUAL[formula.op], b, a)
        case "and" | "or", parts:
            return make(_DUAL[formula.op], *map(negated, parts))
        case "implies", (a, b):
            return all_of(a, negated(b))
        case _ if formula.op in QUANTIFIERS and (inside := as_range(formula)):
            index, low, high, body = inside
            guard, body = all_of(low <= index, index <= high), negated(body)
            whole = all_of(guard, body) if formula.op == "forall" else make("implies", guard, body)
            return make(_DUAL[formula.op], function(index, whole))
        case "forall" | "exists", (predicate,):
            variable, body = opened(predicate)
            return make(_DUAL[formula.op], function(variable, negated(body)))
    return ~formula


def positive(formula: Term) -> Term:
    """The same formula with no implication, and no negation but of an equality, at the top."""
    if formula.op == "implies":
        return any_of(negated(formula.args[0]), formula.args[1])
    if formula.op == "not" and (pushed := negated(formula.args[0])) is not formula:
        return positive(pushed)
    return formula


@cached
def is_algebraic(formula: Term) -> bool:
    """Whether it speaks only of finitely many numbers, their rational powers, and cases."""
    return all(
        part.op in _ALGEBRAIC and part.sort != VEC and (part.op != "pow" or not part.args[1].free)
        for part in subterms(formula)
    )


@cached
def spans_rounds(formula: Term) -> bool:
    """Whether it has a sum, a product, or a statement about all integers."""
    binders = (part for part in subterms(formula) if part.op in ("sum", "product", "forall"))
    return any(binder.args[-1].sort[0] == INT for binder in binders)


def numbers_in(*terms: Term) -> list[Term]:
    """The parts that have no variable, such as 7/10 and 2*sqrt(2)."""
    parts = dict.fromkeys(part for term in terms for part in subterms(term))
    return [p for p in parts if p.sort in (INT, "real") and not p.free and not p.loose]
