"""Sets, and what a sum, an extremum or a quantifier ranges over."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, Any

from sympy import Add, Lambda, Le, S

from ...errors import InputError
from ..functions import interval
from ..nodes import Expr, Variable, member
from ..sorts import INT
from ..trees import bind, build, conjunction, spine
from .notation import Range
from .shapes import COUNTERS, bracketed, is_dots, leaves, only, ranging_factor, script_of, spelling

if TYPE_CHECKING:
    from .meaning import Meaning


def membership(point: Expr, limits: tuple[Expr, ...]) -> Expr:
    if len(limits) == 2:
        return conjunction(build(Le, limits[0], point), build(Le, point, limits[1]))
    return member(point, *limits) if limits else S.true


def among(meaning: Meaning, tree: Any, point: Expr) -> tuple[Expr, ...]:
    """After `\\in`: the two ends of a range of integers, or one set. It also shows what the point is."""
    factor, limits = only(tree), None
    if factor is None or str(factor.children[0]) in ("board:N", "board:Z"):
        raise InputError("a set is a letter, an interval, [T], \\mathbb{R} or \\mathbb{R}^d")
    if factor.children[0] == "board:R":
        return (_reals(meaning, factor, point),)
    if (inside := bracketed(factor, "([{")) is None:
        return (meaning.factor(deque([factor])),)
    (left, right), items = map(str, factor.children[0].children[::2]), inside.children
    if len(factor.children) > 1:
        pass
    elif left != "{" and len(items) == 2:
        low = None if leaves(items[0]) == ["-", "∞"] else meaning.one(items[0])
        high = None if leaves(items[1]) in (["∞"], ["+", "∞"]) else meaning.one(items[1])
        return (interval(low, high, left == "(", right == "("),)
    elif left == right == "[" and len(items) == 1:
        limits = S.One, meaning.one(inside)
    elif left == "{":
        limits = _enumerated(meaning, meaning.one(items[0]), items[1:])
    if limits is None:
        raise InputError("this set cannot be read; give it a letter as its name")
    for whole in (point, *limits):
        meaning.notation.count_in(whole)
    return limits


def _reals(meaning: Meaning, factor: Any, point: Expr) -> Expr:
    scripts, power = factor.children[1:], script_of(factor, "sup")
    if len(scripts) == 1 and power is not None and len(leaves(power)) == 1:
        if isinstance(head := spine(point)[0], Variable):
            meaning.letters.scope.declare(vectors=[head.name])
    elif scripts not in ([], ["plus"]):
        raise InputError("of the sets with \\mathbb{R}, only \\mathbb{R}_+ and \\mathbb{R}^d can be read")
    return interval(S.Zero if scripts == ["plus"] else None, None, False, True)


def _enumerated(meaning: Meaning, first: Expr, rest: list[Any]) -> tuple[Expr, Expr] | None:
    """The ends of `1, ..., T` or of `1, 2, ..., T`."""
    if len(rest) == 3 and first.is_Integer and not is_dots(rest[0]) and meaning.one(rest[0]) == first + 1:
        rest = rest[1:]
    return (first, meaning.one(rest[1])) if len(rest) == 2 and is_dots(rest[0]) else None


def read_range(meaning: Meaning, under: Any, above: Any = None, *, counts: bool = False) -> Range:
    """`t=1` under `T`, `t=1,...,T`, `1 <= t <= T`, `s < t`, `x > 0`, `t in [T]`, `x in V` or `x`.

    With `counts` the variable is an integer, as that of a sum is.
    """
    first, *others = under.children
    sides, relations = first.children[::2], [str(x) for x in first.children[1::2]]
    factor = ranging_factor(under)
    variable = None if factor is None else meaning.factor(deque([factor]))
    if not isinstance(variable, Variable):
        raise _unreadable()
    is_alone = factor is only(sides[len(sides) == 3])
    name, scope = spelling(factor), meaning.letters.scope
    is_index = name in meaning.letters.uses.indices
    limits: tuple[Expr, ...] | None = None
    if relations == ["=="] and is_alone:
        start = meaning.sum(sides[1])
        limits = (start, meaning.one(above)) if above and not others else None
        limits = limits if above else _enumerated(meaning, start, others)
    elif others or above is not None:
        pass
    elif relations == ["in"] and is_alone:
        limits = among(meaning, sides[1], variable)
    elif not relations:
        limits = () if is_alone else None
    elif set(relations) <= {"<", "<=", ">", ">=", "!="}:
        is_known = INT in (scope.declared.get(variable.name), scope.sorts.get(variable.name))
        counts = counts or is_known or (is_index and name in COUNTERS)
        if not counts and name in COUNTERS:
            raise InputError(
                f"{variable.name} may range over integers or reals; write t \\in [T] or x \\in [a, b]"
            )
        if counts and is_alone and len(relations) < 3 and set(relations) <= {"<", "<="}:
            low = _shifted(meaning.sum(sides[0]), relations[0] == "<") if len(sides) == 3 else S.One
            limits = low, _shifted(meaning.sum(sides[-1]), -(relations[-1] == "<"))
        else:
            limits = (bind(Lambda, variable, (), meaning.relation(first)),)
    if limits is None:
        raise _unreadable()
    if is_index and name not in COUNTERS and len(limits) != 2 and not (limits and limits[0].is_Symbol):
        raise InputError(f"{variable.name} is a subscript, so it needs a range of integers; else write f(x)")
    for limit in limits if len(limits) == 2 else ():
        meaning.notation.count_in(limit)
    return Range(variable, limits)


def _shifted(limit: Expr, by: int) -> Expr:
    return build(Add, limit, S(int(by))) if by else limit


def _unreadable() -> InputError:
    return InputError("a range cannot be read; write it as t=1 to T, as 1 \\le t \\le T or as x \\in V")
