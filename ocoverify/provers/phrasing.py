"""Formulas as a person would write them, for explanations. Nothing here is checked."""

from __future__ import annotations

from ..kernel.normal import normal
from ..kernel.terms import ONE, VEC, ZERO, Term, build, cached, make, number


@cached
def tidy(term: Term) -> Term:
    """`x - u` for `-u + 0 + x`, and a squared norm for an inner product."""
    if not term.args:
        return term
    args = [tidy(arg) for arg in term.args]
    if term.op == "inner" and args[0] is args[1]:
        return make("norm", args[0]) ** 2
    if term.op == "mul" and term.sort != VEC:
        return ZERO if ZERO in args else joined("mul", [arg for arg in args if arg is not ONE])
    if term.op == "add":
        args = [part for arg in args for part in (arg.args if arg.op == "add" else (arg,))]
        if len(numbers := [arg for arg in args if arg.op == "number"]) > 1 or ZERO in numbers:
            total = sum(arg.value for arg in numbers)
            args = [arg for arg in args if arg.op != "number"] + [number(total)] * bool(total)
        return joined("add", sorted(args, key=_is_negative))
    return build(term.op, tuple(args), unnumbered(term.value) if term.op == "lambda" else None, term.sort)


def unnumbered(name: str) -> str:
    return name.partition("#")[0]


def joined(op: str, parts: list[Term]) -> Term:
    return make(op, *parts) if len(parts) > 1 else parts[0] if parts else ONE if op == "mul" else ZERO


def _is_negative(part: Term) -> bool:
    first = part.args[0] if part.op == "mul" else part
    return bool(first.op == "number" and first.value < 0)


@cached
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def shortest(term: Term) -> Term:
    """The normal form, if that is much shorter than what was written."""
    return normal(term) if size(normal(term)) < 0.7 * size(term) else term


def two_sided(formula: Term) -> Term:
    """`0 <= a - b` as `b <= a`."""
    if formula.op == "not" and formula.args[0].op in ("le", "lt"):
        return make("lt" if formula.args[0].op == "le" else "le", *formula.args[0].args[::-1])
    if formula.op not in ("le", "lt", "eq") or formula.args[0] is not ZERO:
        return formula
    left, right = [], []
    for part in formula.args[1].args if formula.args[1].op == "add" else formula.args[1:]:
        if _is_negative(part):
            first, *rest = part.args if part.op == "mul" else (part,)
            left.append(joined("mul", [-first, *rest]))
        else:
            right.append(part)
    return make(formula.op, joined("add", left), joined("add", right))
