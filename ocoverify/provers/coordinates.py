"""Claims about coordinates and determinants, by the axioms of linear algebra.

The coordinates of a vector are a sequence with the dimension as its horizon, so the prover of sums applies.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations_with_replacement, islice

from ..kernel import rules
from ..kernel.normal import poly
from ..kernel.terms import (
    DIM,
    INT,
    ONE,
    REAL,
    VEC,
    Term,
    build,
    cached,
    equal,
    function,
    implies,
    make,
    number,
    subterms,
    var,
)
from ..kernel.theorem import Theorem
from ..limits import seconds_left
from . import auto
from .logic import applied, conjuncts, generalized, instance, new_variable, replaced, restated
from .notes import noted

_MAX_UNITS = 6
_v, _w, _i = var("v", VEC), var("w", VEC), var("i", INT)


def _coordinate(vector: Term, index: Term) -> Term:
    return make("inner", vector, make("unit", index))


@cache
def _parseval() -> Theorem:
    from .sums.laws import inner_with

    spanned = instance(rules.conjunct(rules.axiom("orthonormal-basis"), 1), _w)
    total = make("sum", 1, DIM, function(_i, _coordinate(_v, _i) * _coordinate(_w, _i)))
    moved_in = inner_with(spanned.conclusion.args[1], _v)
    law = rules.combine(equal(total, make("inner", _v, _w)), (-_v, spanned), (-ONE, moved_in))
    return generalized(law, _v, _w)


@cache
def _root_of_square() -> Theorem:
    law = auto.prove([], equal(make("sqrt", make("inner", _v, _v)), make("norm", _v)))
    assert law is not None
    return generalized(law, _v)


@cached
def _listed(formula: Term) -> frozenset[Term]:
    """The vector variables whose coordinates the formula ranges over."""
    pairs = (part.args for part in subterms(formula) if part.op == "inner")
    ranged = (v for pair in pairs for v, unit in (pair, pair[::-1]) if unit.op == "unit" and unit.loose)
    return frozenset(x for v in ranged for x in v.free if x.sort == VEC)


def _spelled_out(part: Term, listed: frozenset[Term]) -> Theorem | None:
    """That `part`, a norm or inner product of listed vectors, equals a term that is nearer to coordinates."""
    is_squared = part.op == "pow" and part.args[0].op == "norm" and part.args[1] is number(2)
    vectors = part.args[0].args if is_squared else part.args if part.op in ("inner", "norm") else ()
    if not vectors or part.loose or not all(_is_combination(v, listed) for v in vectors):
        return None
    if part.op == "norm":
        return instance(_root_of_square(), *vectors)
    law = noted(instance(_parseval(), vectors[0], vectors[-1]), "in coordinates", whole=True)
    return restated(law, equal(law.conclusion.args[0], part))


def _is_combination(vector: Term, listed: frozenset[Term]) -> bool:
    return all(atom in listed for atom in poly(vector).atoms() if atom.sort == VEC)


def _abstracted(formula: Term, sequences: dict[Term, Term], dimension: Term) -> Term:
    """With entries of sequences for coordinates, and a variable for the dimension."""

    def entry(vector: Term, index: Term) -> Term:
        if vector.op not in ("add", "mul"):
            return sequences[vector](index) if vector in sequences else _coordinate(visit(vector), index)
        return make(vector.op, *(entry(p, index) if p.sort == VEC else visit(p) for p in vector.args))

    @cache
    def visit(part: Term) -> Term:
        for vector, unit in (part.args, part.args[::-1]) if part.op == "inner" else ():
            if unit.op == "unit":
                return entry(vector, visit(unit.args[0]))
        return (
            dimension if part is DIM else build(part.op, tuple(map(visit, part.args)), part.value, part.sort)
        )

    return visit(formula)


def _terms_below(formula: Term, dimension: Term) -> Iterator[Theorem]:
    """That a sum over all coordinates, if its terms are nonnegative, is above those at a named index."""
    from .sums.laws import term_below

    parts = [part for part in subterms(formula) if not part.loose]
    indices = dict.fromkeys(p.args[1] for p in parts if p.op == "apply" and p.args[1].sort == INT)
    for series in (p for p in parts if p.op == "sum" and p.sort != VEC and p.args[1] is dimension):
        yield from (term_below(series, i) for i in islice(indices, _MAX_UNITS))


def _as_sequences(
    facts: Sequence[Theorem], goal: Term, listed: frozenset[Term], effort: int
) -> Theorem | None:
    known = rules.conjoin(
        rules.definition(DIM), *(p for f in facts for p in conjuncts(f) if p.conclusion.free)
    )
    whole, undoing = implies(known.conclusion, goal), []
    while law := next(filter(None, (_spelled_out(part, listed) for part in subterms(whole))), None):
        spelled, part = law.conclusion.args
        hole = new_variable("z", REAL)
        undoing.append((law, context := function(hole, replaced(whole, part, hole))))
        whole = context(spelled)
    sequences = {x: new_variable(x.value, (INT, REAL)) for x in sorted(listed, key=lambda x: x.value)}
    abstract = _abstracted(whole, sequences, dimension := new_variable("d", INT))
    if (theorem := auto.prove(list(_terms_below(abstract, dimension)), abstract, effort)) is None:
        return None
    coordinates = (function(_i, _coordinate(x, _i)) for x in sequences)
    theorem = restated(
        instance(generalized(theorem, dimension, *sequences.values()), DIM, *coordinates), whole
    )
    for law, context in reversed(undoing):
        theorem = rules.rewrite(law, context, theorem)
    return applied(theorem, known)


def _axioms_for(goal: Term) -> Iterator[Theorem]:
    parts = [part for part in subterms(goal) if part.op in ("unit", "det") and not part.loose]
    indices = [part.args[0] for part in parts if part.op == "unit"][:_MAX_UNITS]
    for i, j in combinations_with_replacement(indices, 2):
        yield instance(rules.conjunct(rules.axiom("orthonormal-basis"), 0), i, j)
    for matrix in (part.args[0] for part in parts if part.op == "det"):
        means = instance(rules.axiom("determinant-below-trace"), matrix)
        definite = means.conclusion.args[0]
        yield rules.discharge(definite, rules.conjunct(applied(means, rules.assume(definite)), 0))


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    stated = [fact.conclusion for fact in facts]
    listed, theorem = _listed(goal).union(*map(_listed, stated)), None
    if not listed.isdisjoint(goal.free):
        theorem = auto.within(seconds_left() / 2, partial(_as_sequences, facts, goal, listed, effort))
    if theorem is None and (new := [law for law in _axioms_for(goal) if law.conclusion not in stated]):
        theorem = auto.within(seconds_left() / 2, partial(auto.prove, [*facts, *new], goal, effort))
    return theorem
