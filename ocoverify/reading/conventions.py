"""The field's conventions: the only facts that a reader adds. Each one that it adds is shown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import sympy
from sympy import Add, Eq, Ge, Gt, Le, Lt, Mul, S

from ..kernel.sorts import INT, REAL, VEC
from ..language import nodes, typed_symbols, vocabulary
from ..language.extrema import Extremum
from ..language.from_sympy import SympyImporter
from ..language.matrices import matrix_of
from ..language.nodes import Expr, Quantifier, all_of, entry, forall, implies, sort_of
from ..language.trees import (
    BINDERS,
    bind,
    build,
    conjunction,
    evaluated,
    flattened,
    free_symbols,
    opened,
    remembered,
    spine,
    substitute,
)
from ..latex.random_names import may_be_drawn

_WITH_MODULUS = (vocabulary.strongly_convex, vocabulary.smooth, vocabulary.lipschitz)
_EVER_STRONGER = (vocabulary.symmetric, vocabulary.positive_semidefinite, vocabulary.positive_definite)
_HORIZONS = ("T", "N", "K", "H", "t", "n", "k", "d", "s", "i", "j", "tau")
_STEP_SIZES = ("eta", "alpha", "gamma", "lambda", "tau", "rho", "mu", "beta")
_ORDERS = (Le, Lt, Ge, Gt)


def parts_of(expr: Expr) -> Iterator[Expr]:
    return sympy.preorder_traversal(expr)


def is_indexed_by(fact: Expr, index: Expr) -> bool:
    """Tell whether a fact is about an entry such as a_t, with this index free."""
    places = (part.args[1] if isinstance(part, entry) else _high(part) for part in parts_of(fact))
    return index in free_symbols(fact) and any(
        place is not None and index in free_symbols(place) for place in places
    )


def _high(part: Expr) -> Expr:
    return opened(part)[1][1] if isinstance(part, sympy.Sum | sympy.Product) and part.has(entry) else None


def is_plain_index(index: Expr) -> bool:
    """Tell whether an index can stand for any round or coordinate, unlike a horizon or a marked `i_star`."""
    return index.name[0].islower() and "_" not in index.name.rstrip("_'")


def rounds_in(fact: Expr) -> list[Expr]:
    """Return the free indices of a fact that are rounds. A capital is a horizon, which is one number."""
    found = (x for x in free_symbols(fact) if sort_of(x) == INT and is_plain_index(x))
    indices = [part.args[1] for part in parts_of(fact) if isinstance(part, entry)]
    rounds = (x for x in found if any(x in free_symbols(index) for index in indices))
    return sorted((x for x in rounds if not may_be_drawn(x, fact)), key=str)


def names_one_round(fact: Expr, index: Expr) -> Expr | None:
    """Return the name that a fact such as `z == x[t] - g[t]` ties to one round, if it does."""
    left = fact.args[0] if isinstance(fact, Eq | vocabulary.projection | vocabulary.minimizes) else None
    is_name = left is not None and spine(left)[0].is_Symbol and index not in free_symbols(left)
    return spine(left)[0] if is_name and index in free_symbols(fact) else None


def every_round(fact: Expr, index: Expr, limits: Sequence[Expr], first: int = 1) -> Expr:
    """Return a fact about a_t as one about each round from the first that meets the limits on t."""
    tests = dict.fromkeys([build(Ge, index, S(first)), *limits])
    return bind(forall, index, (), implies(conjunction(*tests), fact))


def rounds_in_sight(fact: Expr, index: Expr, limits: Sequence[Expr], exprs: Sequence[Expr]) -> Expr:
    """Return a fact about a_t as one about each round up to the last that some formulas reach.

    No later round bears on them, and a counterexample can meet finitely many.
    """
    own = [part for part in parts_of(fact) if isinstance(part, entry) and index in free_symbols(part.args[1])]
    ahead = max((evaluated(part.args[1]).as_coeff_Add()[0] for part in own), default=0)
    spans: dict[tuple[Expr, Expr], Expr] = {}
    for low, high, sequence in (each for expr in exprs for each in _reached(expr, {}, S.One)):
        if sequence is None or any(sequence == part.args[0] for part in own):
            shift, base = (high - ahead * (sequence is not None)).as_coeff_Add()
            key = low if not low.is_Integer or low < 1 else S.One, base
            spans[key] = max(spans.get(key, shift), shift)
    if len(spans) > 1 and spans.get((S.One, S.Zero), 2) <= 1:
        del spans[S.One, S.Zero]
    body = implies(conjunction(*limits), fact) if limits else fact
    ends = [(low, base + shift) for (low, base), shift in spans.items() if base != 0 or shift >= low]
    variable = nodes.Variable(index.name, INT).renewed()  # an end may be the index itself
    body = substitute(SympyImporter().adopt(body), {(index.name, 0): variable})
    return conjunction(
        *(
            bind(forall, variable, [SympyImporter().adopt(x) for x in each], body)
            for each in ends or [(S.One, S.One)]
        )
    )


def _reached(expr: Expr, highest: dict[Expr, Expr], low: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Yield the first and the last round of each range and each entry, and the sequence if it is an entry."""
    if isinstance(expr, BINDERS) and len(limits := opened(expr)[1]) == 2:
        low, high = (evaluated(limit).xreplace(highest) for limit in limits)
        low = low if not limits[0].has(*highest) else S.One
        yield low, high, None
        yield from _reached(opened(expr)[2], {**highest, opened(expr)[0]: high}, low)
        return
    if isinstance(expr, entry) and not expr.args[1].has(entry, nodes.call):
        last = evaluated(expr.args[1]).xreplace(highest)
        yield low, last, expr.args[0]
        yield low, last.as_coeff_Add()[1], None
    for part in expr.args:
        yield from _reached(part, highest, low)


def _is_bounded_below(name: Expr, facts: Iterable[Expr], *, is_horizon: bool = False) -> bool:
    """Tell whether a fact compares the name with a number, and so says how small it may be."""
    for fact in (part for each in facts for part in flattened(each, all_of)):
        if isinstance(fact, (*_ORDERS, Eq)) and name in fact.args:
            low = (
                fact.args[isinstance(fact, Ge | Gt)]
                if not isinstance(fact, Eq)
                else next(iter({*fact.args} - {name}), name)
            )
            if low != name and (
                not free_symbols(low) or (name == fact.args[isinstance(fact, Le | Lt)] and is_horizon)
            ):
                return True
    return False


def horizons(exprs: Iterable[Expr], facts: Sequence[Expr]) -> list[Expr]:
    """Return `T >= 1` for each horizon in these formulas, unless a fact says how small it may be."""
    found: dict[Expr, None] = {}
    for expr in exprs:
        free = free_symbols(expr)
        for part in parts_of(expr):
            if (
                isinstance(part, sympy.Sum | sympy.Product | Quantifier | Extremum)
                and len(limits := opened(part)[1]) == 2
            ):
                names = [x for x in flattened(limits[1], Add) if x.is_Symbol and x in free]
                found |= dict.fromkeys(names * (len(names) == 1 and limits[0].is_Integer))
    return usual_horizons(found, facts)


def usual_horizons(names: Iterable[Expr], facts: Sequence[Expr]) -> list[Expr]:
    usual = (name for name in dict.fromkeys(names) if name.name.rstrip("_'") in _HORIZONS)
    return [build(Ge, name, S.One) for name in usual if not _is_bounded_below(name, facts, is_horizon=True)]


def first_rounds(exprs: Iterable[Expr], facts: Sequence[Expr]) -> list[Expr]:
    """Return `t >= 1` for each round that these formulas are about."""
    found = dict.fromkeys(index for expr in exprs for index in rounds_in(expr))
    return [build(Ge, name, S.One) for name in found if not _is_bounded_below(name, facts)]


def without_met_condition(notation: Expr, stated: Iterable[Expr]) -> Expr:
    """Return what notation says of a symmetric or semidefinite matrix, outright if a hypothesis says so."""
    if not isinstance(notation, implies) or type(test := notation.args[0]) not in _EVER_STRONGER:
        return notation
    enough = _EVER_STRONGER[_EVER_STRONGER.index(type(test)) :]
    words = (x for fact in stated for x in flattened(fact, all_of) if isinstance(x, enough))
    is_met = any(matrix_of(x.args[0]) == matrix_of(test.args[0]) for x in words)
    return notation.args[1] if is_met else notation


@remembered
def moduli(fact: Expr) -> list[Expr]:
    """Return the constants of strong convexity, smoothness and Lipschitz continuity that a fact declares."""
    found = (part.args[1] for part in parts_of(fact) if isinstance(part, _WITH_MODULUS))
    return [x for x in found if x.is_Symbol]


@remembered
def step_sizes(fact: Expr) -> list[Expr]:
    """Return the eta of each update such as `x[t + 1] == x[t] - eta*g[t]` in a fact, projected or not."""
    found = []
    for part in parts_of(fact):
        if isinstance(part, Eq | vocabulary.projection) and isinstance(part.args[0], entry):
            steps = (x for x in parts_of(part.args[1]) if type(x) is Add and len(x.args) == 2)
            for start, move in (x.args for x in steps if isinstance(x.args[0], entry)):
                factors = flattened(move, Mul)
                is_descent = len(factors) == 3 and factors[0] is S.NegativeOne and _gives(start) == VEC
                found += factors[1:2] * (
                    is_descent and _gives(factors[1]) == REAL and not factors[1].has(nodes.call)
                )
        elif isinstance(part, vocabulary.minimizes) and isinstance(part.args[0], entry):
            found += _weights_of_slopes(part.args[1])
    return [x for x in found if spine(x)[0].is_Symbol and spine(x)[0].name.split("_")[0] in _STEP_SIZES]


def _weights_of_slopes(objective: Expr) -> Iterator[Expr]:
    """Yield the eta of eta*<g, x> or <eta*g, x> in what mirror descent minimises."""
    terms = flattened(opened(objective)[2], Add) if isinstance(objective, sympy.Lambda) else []
    for factors in (flattened(x, Mul) for x in terms):
        pairs = [x for x in factors if isinstance(x, nodes.inner)]
        inside = [y for x in pairs for side in x.args for y in flattened(side, Mul)]
        others = [x for x in (*factors, *inside) if x.is_Number or _gives(x) == REAL]
        if len(pairs) == len(others) == 1 and not others[0].has(nodes.call):
            yield others[0]


def _gives(expr: Expr) -> object:
    head, steps = spine(expr)
    sort = sort_of(head) if head.is_Symbol else None
    for _ in steps:
        sort = sort[1] if isinstance(sort, tuple) else None
    return sort


def _comparisons(fact: Expr) -> Iterator[Expr]:
    """Yield those in a fact, but for a mere condition that a name is positive."""
    tests = flattened(fact.args[0], all_of) if isinstance(fact, implies) else []
    idle = [x for x in tests if isinstance(x, Gt) and x.args[1] == 0]
    return (x for x in parts_of(fact) if isinstance(x, _ORDERS) and x not in idle)


def positive(name: Expr, facts: Sequence[Expr], first: int = 1) -> Expr | None:
    """Return that a step size or a modulus is positive, unless a fact says how small it may be."""
    head = spine(name)[0]
    stated = (x for fact in facts for x in _comparisons(fact))
    if any(
        spine(x.args[isinstance(x, Le | Lt)])[0] == head and not free_symbols(x.args[isinstance(x, Ge | Gt)])
        for x in stated
    ):
        return None
    if not isinstance(name, entry):
        return build(Gt, name, S.Zero)
    t = typed_symbols.symbol("s" if head.name == "t" else "t", INT)
    return every_round(build(Gt, entry(head, t), S.Zero), t, [], first) if name.args[0] == head else None
