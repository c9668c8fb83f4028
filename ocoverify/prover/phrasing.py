"""Formulas as a person would write them, for explanations. Nothing here is checked."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count
from math import prod

from ..formulas import flattened, opened
from ..kernel import ops
from ..kernel.normal import normal, poly
from ..kernel.sorts import ARRAYS, Sort
from ..kernel.terms import DIM, INT, ONE, REAL, VEC, ZERO, Term, build, make, number, substitute, var, zero_of
from ..language.probability_space import has_randomness, plain_name
from ..limits import cached

_LETTERS: dict[Sort, str] = {INT: "ntskmij", REAL: "zyswv", VEC: "zyvw"}
_INDICES, _COORDINATES = "tskij", "ijk"
_OF_THE_NORMAL_FORM = "v"  # what it calls every bound variable
_FUNCTION = re.compile(r"(?<![\w'])Lambda\(([\w']+)(?:: [^,]+)?, ")
_SORT = re.compile(r"(?<=[\w']): (?:vector|real|matrix|integer(?= ->))(?: -> \w+)*(?=[,)])")
_BRACKETED_NAME = re.compile(r"(?<![\w')\]])\(([\w']+)\)")
_RELATION = re.compile(r"[<>=]|\bin(?:_simplex|_box)?\b")


def top_level(text: str) -> Iterator[tuple[int, str]]:
    """Yield the characters outside brackets, with their places, up to one that closes an earlier bracket."""
    depth = 0
    for place, character in enumerate(text):
        if not depth:
            yield place, character
        if (depth := depth + (character in "([{") - (character in ")]}")) < 0:
            return


def plain(text: str) -> str:
    """Return a formula with `y -> ...` for a function, braces for a set, and no idle sort or bracket."""
    text = re.sub(r"\beverywhere\b", "Lambda(y, True)", text)
    while found := list(_FUNCTION.finditer(text)):
        before, name, rest = text[: found[-1].start()], found[-1][1], text[found[-1].end() :]
        outside = dict(top_level(rest))
        body, after = rest[: max(outside)], rest[max(outside) + 1 :]
        if body == "True" or _RELATION.search("".join(outside.values()).replace("->", "")):
            written = "the whole space" if body == "True" else f"{{{name}: {body}}}"
        else:
            is_alone = before.rstrip()[-1:] in "(," and after[:1] in ",)"
            written = f"{name} -> {body}" if is_alone else f"({name} -> {body})"
        text = before + written + after
    return _BRACKETED_NAME.sub(r"\1", _SORT.sub("", text))


def in_a_row(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


@cached
def tidy(term: Term) -> Term:
    """`x - u` for `-u + 0 + x`, a squared norm for an inner product, and no sum of fewer than two terms."""
    if not term.args:
        return term
    args = [tidy(arg) for arg in term.args]
    if term.op in (ops.NORM, ops.INNER, ops.EXP):
        args = [*map(_with_sign_inside, args)]
    match term.op, args:
        case ops.INNER, [a, b] if a is b:
            return make(ops.NORM, a) ** 2
        case ops.INNER, [a, b] if a.op == ops.UNIT:
            return make(ops.INNER, b, a)  # which reads as a coordinate
        case ops.LOG, [a] if a is ONE:
            return ZERO
        case ops.POW, [a, b] if a is ONE or b is ONE:
            return a
        case ops.SUM, [low, high, each] if each.op == ops.LAMBDA:
            length = poly(high - low + 1).constant()
            if each.args[0] is ZERO or (length is not None and length <= 1):
                return tidy(each(low)) if length == 1 else zero_of(term.sort)
        case ops.MUL, _:
            return _product([part for arg in args for part in flattened(ops.MUL, arg)], term.sort)
        case ops.ADD, _:
            return _total([part for arg in args for part in flattened(ops.ADD, arg)], term.sort)
    return build(term.op, tuple(args), term.value, term.sort)


def _with_sign_inside(term: Term) -> Term:
    """Return `b - a` for `-(a - b)`."""
    if term.op == ops.MUL and term.args[:-1] == (-ONE,) and term.args[1].op == ops.ADD:
        return tidy(make(ops.ADD, *(-part for part in term.args[1].args)))
    return term


def _product(factors: list[Term], sort: Sort) -> Term:
    scale = prod(x.value for x in factors if x.op == ops.NUMBER)
    others = [x for x in factors if x.op != ops.NUMBER]
    if not scale or any(x is zero_of(x.sort) for x in others if x.sort in ARRAYS):
        return zero_of(sort)
    return joined(ops.MUL, [number(scale)] * (scale != 1) + others)


def _total(parts: list[Term], sort: Sort) -> Term:
    constant = sum(x.value for x in parts if x.op == ops.NUMBER)
    others: list[Term] = []
    for part in (x for x in parts if x.op != ops.NUMBER and x is not zero_of(sort)):
        if (opposite := _product(flattened(ops.MUL, -part), part.sort)) in others:
            others.remove(opposite)
        else:
            others.append(part)
    numbers = [number(constant)] * bool(constant)
    parts = numbers + others if sort != INT and parts[0].op == ops.NUMBER else others + numbers
    return joined(ops.ADD, sorted(parts, key=_is_negative)) if parts else zero_of(sort)


def _unused(wanted: Iterable[str], taken: Collection[str]) -> str:
    wanted = [name for name in wanted if name]
    return next(x for x in chain(wanted, (f"{wanted[0]}{n}" for n in count(1))) if x not in taken)


def _rebound(term: Term, taken: frozenset[str], wanted: Iterable[str] = ()) -> Term:
    """Return the term with a usual letter for each bound variable that has a made-up or a taken name."""
    if term.op == ops.LAMBDA:
        own, sort = term.value.partition("#")[0].rstrip("'"), term.sort[0]
        letters = [*(wanted or (_INDICES if sort == INT else _LETTERS.get(sort, "f")))]
        is_chosen = own != _OF_THE_NORMAL_FORM and not (wanted and "#" in term.value)
        name = _unused([own, *letters] if is_chosen else letters, taken)
        return build(ops.LAMBDA, (_rebound(term.args[0], taken | {name}),), name, term.sort)
    if not term.args:
        return term
    letters = [*_COORDINATES] if term.op in ops.OVER_A_RANGE and term.args[1] is DIM else []
    return build(term.op, tuple(_rebound(x, taken, letters) for x in term.args), term.value, term.sort)


class Naming:
    """Usual letters for the variables that a search made up, none of which the formulas `about` use."""

    def __init__(self, *about: Term) -> None:
        self._stated = frozenset(plain_name(x) for term in about for x in term.free)
        self._names: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Term:
        for x in sorted(term.free - self._names.keys(), key=lambda x: x.value):
            if "#" in x.value and not has_randomness(x):
                self._names[x] = self.new(x.value.partition("#")[0].rstrip("'"), x.sort)
        term = tidy(substitute(term, self._names))
        return _rebound(term, self._stated | {plain_name(x) for x in term.free})

    def new(self, stem: str, sort: Sort) -> Term:
        taken = self._stated | {x.value for x in self._names.values()}
        stems = [] if sort == INT and stem == _OF_THE_NORMAL_FORM else [stem]
        return var(_unused([*stems, *_LETTERS.get(sort, "" if stem else "f")], taken), sort)


def renamed(term: Term) -> Term:
    return Naming(term)(term)


def joined(op: ops.Op, parts: list[Term]) -> Term:
    return make(op, *parts) if len(parts) > 1 else parts[0] if parts else ONE if op == ops.MUL else ZERO


def _is_negative(part: Term) -> bool:
    first = part.args[0] if part.op == ops.MUL else part
    return bool(first.op == ops.NUMBER and first.value < 0)


@cached
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def shortest(term: Term) -> Term:
    """The normal form, if that is much shorter than what was written."""
    return normal(term) if size(normal(term)) < 0.7 * size(term) else term


def two_sided(formula: Term) -> Term:
    """`0 <= a - b` as `b <= a`."""
    if formula.op == ops.NOT and formula.args[0].op in (ops.LE, ops.LT):
        return make(ops.LT if formula.args[0].op == ops.LE else ops.LE, *formula.args[0].args[::-1])
    if formula.op not in (ops.LE, ops.LT, ops.EQ) or formula.args[0] is not ZERO:
        return formula
    left, right = [], []
    for part in formula.args[1].args if formula.args[1].op == ops.ADD else formula.args[1:]:
        if _is_negative(part):
            first, *rest = part.args if part.op == ops.MUL else (part,)
            left.append(joined(ops.MUL, [-first, *rest]))
        else:
            right.append(part)
    sides = joined(ops.ADD, left), joined(ops.ADD, right)
    return make(formula.op, *(sides if left or formula.op != ops.EQ else sides[::-1]))


def gap_of(comparison: Term) -> Term:
    left, right = comparison.args
    return right if left is ZERO else right - left


def conclusion_of(formula: Term) -> Term:
    """Return what a statement says once its quantifiers and premises are set aside."""
    while formula.op in (ops.FORALL, ops.IMPLIES):
        formula = formula.args[1] if formula.op == ops.IMPLIES else opened(formula.args[0])[1]
    return formula


def is_sign(formula: Term) -> bool:
    """Whether it only says that something is not zero, or that a sum with no minus is nonnegative."""
    if formula.op == ops.NOT:
        return formula.args[0].op == ops.EQ and ZERO in formula.args[0].args
    return formula.op in (ops.LE, ops.LT) and all(c > 0 for c in poly(gap_of(formula)).terms.values())


def is_bound(formula: Term) -> bool:
    """Tell whether it compares a variable with a number."""
    return formula.op in (ops.LE, ops.LT) and {x.op for x in formula.args} == {ops.VAR, ops.NUMBER}


def is_range(formula: Term) -> bool:
    """Tell whether it only puts linear bounds on integer variables."""
    if formula.op == ops.AND:
        return all(map(is_range, formula.args))
    if formula.op not in (ops.LE, ops.LT):
        return False
    return all(
        len(monomial) < 2 and all(x.op in (ops.VAR, ops.DIM) and x.sort == INT for x in monomial)
        for monomial in poly(gap_of(formula)).terms
    )
