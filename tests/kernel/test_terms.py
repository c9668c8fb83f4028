"""Sorts, normal forms, domains and derivatives, at the edges that random terms seldom meet."""

import pytest
from flint import fmpq

from ocoverify.errors import LimitError
from ocoverify.kernel import normal as forms
from ocoverify.kernel import ops, rules, terms
from ocoverify.kernel.calculus import derivative, regularity
from ocoverify.kernel.definedness import defined
from ocoverify.kernel.normal import normal, poly
from ocoverify.kernel.sorts import INT, MAT, PROP, REAL, VEC, describe
from ocoverify.kernel.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Definition,
    KernelError,
    all_of,
    any_of,
    build,
    equal,
    exists,
    forall,
    function,
    implies,
    make,
    number,
    subterms,
    var,
)

x, y, n, m, v = var("x"), var("y"), var("n", INT), var("m", INT), var("v", VEC)
f, g, V = var("f", (REAL, REAL)), var("g", (REAL, REAL)), var("V", (REAL, PROP))
A, B, W = var("A", MAT), var("B", MAT), var("W", (INT, MAT))
POSITIVE = function(x, x > 0)


def total(each, high=n):
    return make(ops.SUM, 1, high, function(m, each))


def transposed(matrix):
    return make(ops.TRANSPOSE, matrix)


ILL_FORMED = {
    "an integer for a vector": lambda: make(ops.NORM, n),
    "a number for a function": lambda: make(ops.DET, x),
    "a function with another result": lambda: make(ops.DET, function(v, x)),
    "a sort of three parts": lambda: var("h", (REAL, REAL, REAL)),
    "one argument too many": lambda: make(ops.EXP, x, y),
    "a sum of statements": lambda: make(ops.ADD, TRUE, TRUE),
    "a multiple of a statement": lambda: x * TRUE,
    "a supremum over another sort": lambda: make(ops.SUP, function(n, n > 0), f),
    "a power of a vector": lambda: v**v,
    "a conjunction of numbers": lambda: make(ops.AND, x, y),
    "a series of statements": lambda: total(m > 0),
    "a choice between statements": lambda: make(ops.IF, TRUE, TRUE, FALSE),
    "an index that is no int": lambda: build(ops.BOUND, (), 0.5, REAL),
    "a word that is a plain tuple": lambda: build(ops.WORD, (x,), ("w", POSITIVE)),
    "a word whose name is no text": lambda: Definition(1, POSITIVE)(x),
    "a word whose meaning is no term": lambda: Definition("w", True)(x),
    "a word with too many arguments": lambda: Definition("w", POSITIVE)(x, y),
    "a word with no argument": lambda: Definition("w", TRUE)(),
    "a word for a number": lambda: Definition("w", function(x, x))(x),
    "a word with a loose index": lambda: Definition(
        "w", build(ops.LAMBDA, (build(ops.BOUND, (), 1, REAL) > 0,), "x", (REAL, PROP))
    )(x),
    "a derivative in a sum's limit": lambda: derivative(total(x, make(ops.FLOOR, x)), x),
}


@pytest.mark.parametrize("name", ILL_FORMED)
def test_an_ill_formed_term_is_refused(name):
    with pytest.raises(KernelError):
        ILL_FORMED[name]()


def test_only_a_natural_power_of_an_integer_is_one():
    assert [power.sort for power in (n**2, n**-1, n**m, n ** (ONE / 2))] == [INT, REAL, REAL, REAL]


def test_depth_is_that_of_the_deepest_argument():
    deep = x
    for _ in range(terms.MAX_DEPTH - 1):
        deep = deep + y
    with pytest.raises(LimitError, match="nested"):
        deep + y


def test_each_part_is_listed_once():
    assert sorted(map(repr, subterms(make(ops.MUL, x, x, x + y)))) == [
        "add(x, y)",
        "mul(x, x, add(x, y))",
        "x",
        "y",
    ]
    assert repr(Definition("w", POSITIVE)(x)) == "w(x)" and repr(POSITIVE) == "lambda(lt(0, #0))"


def test_sorts_in_words():
    assert [describe(sort) for sort in (INT, V.sort, W.sort, (f.sort, REAL))] == [
        "an integer",
        "a set (real -> statement)",
        "a sequence (integer -> matrix)",
        "a function ((real -> real) -> real)",
    ]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (make(ops.SQRT, 0), ZERO),
        (ZERO**-1, ZERO),
        (ONE**x, ONE),
        (make(ops.MAX, x + 1, x), x + 1),
        (equal(f, function(x, f(x))), TRUE),
        (transposed(make(ops.OUTER, v, v) @ transposed(A)), A @ make(ops.OUTER, v, v)),
        (make(ops.TRACE, transposed(A) @ B), make(ops.TRACE, transposed(B) @ A)),
        (make(ops.TRACE, A @ B @ W(1)), make(ops.TRACE, B @ W(1) @ A)),
        (make(ops.TRACE, A @ total(W(m))), total(make(ops.TRACE, W(m) @ A))),
        (total(W(m)) @ v, total(W(m) @ v)),
    ],
)
def test_one_normal_form(left, right):
    assert normal(left) is normal(right)


@pytest.mark.parametrize(("left", "right"), [(equal(f, g), TRUE), (make(ops.SQRT, -2) ** 2, number(-2))])
def test_two_normal_forms(left, right):
    assert normal(left) is not normal(right)


@pytest.mark.parametrize(
    ("limit", "size", "expansion", "cause"),
    [
        ("MAX_PRODUCTS", 3, lambda: poly(x + 1) * poly(y + 1), "more than 3 terms"),
        ("MAX_DEGREE", 1, lambda: poly(x) * poly(y), "a product of degree 2"),
        ("MAX_DEGREE", 1, lambda: poly(x) ** 2, "a power would"),
        ("MAX_BITS", 9, lambda: poly(x).scaled(99) * poly(y).scaled(99), "of 14 bits"),
        ("_MAX_PRODUCT_BITS", 99, lambda: poly(x) * poly(y), "too large"),
    ],
)
def test_each_limit_on_an_expansion_holds_alone(limit, size, expansion, cause, monkeypatch):
    monkeypatch.setattr(forms, limit, size)
    with pytest.raises(LimitError, match=cause):
        expansion()


@pytest.mark.parametrize("large", [x**61 - 1, x**2 - 4**1001])
def test_a_large_polynomial_is_not_factored(large):
    assert len(forms.factored(poly(large))[1]) == 1


def has_a_supremum(among, h):
    return all_of(exists(x, among(x)), exists(y, forall(x, implies(among(x), h(x) <= y))))


LOGARITHM, BELOW = function(x, make(ops.LOG, x)), function(x, 1 / x < 0)


@pytest.mark.parametrize(
    ("term", "condition"),
    [
        (make(ops.SUP, V, f), has_a_supremum(V, f)),
        (make(ops.SUP, V, LOGARITHM), all_of(forall(x, implies(V(x), x > 0)), has_a_supremum(V, LOGARITHM))),
        (make(ops.SUP, BELOW, f), all_of(forall(x, ~equal(x, 0)), has_a_supremum(BELOW, f))),
        (make(ops.SUM, 1, n, var("a", (INT, REAL))), TRUE),
        (make(ops.IF, x > 0, x, y), TRUE),
        (any_of(x > 0, y > 0), TRUE),
        (any_of(TRUE, LOGARITHM(x) > 0), TRUE),
    ],
)
def test_where_a_term_is_defined(term, condition):
    assert normal(defined(term)) is normal(condition)


@pytest.mark.parametrize(
    ("term", "continuous", "smooth"),
    [
        (make(ops.MAX, x, y), TRUE, ~equal(x, y)),
        (make(ops.ABS, x), TRUE, make(ops.ABS, x) > 0),
        (x ** fmpq(1, 3), x >= 0, x > 0),
        (x**n, defined(x**n), ~equal(x, 0)),
    ],
)
def test_where_a_term_is_continuous_and_where_it_has_a_derivative(term, continuous, smooth):
    assert normal(regularity(term, x, smooth=False)) is normal(continuous)
    assert normal(regularity(term, x, smooth=True)) is normal(smooth)


@pytest.mark.parametrize(
    ("term", "slope"),
    [(x**2, 2 * x), (total(m * x), total(m)), (make(ops.COSH, x), make(ops.SINH, x))],
)
def test_a_derivative(term, slope):
    assert normal(derivative(term, x)) is normal(slope)


def test_a_table_is_defined_entry_by_entry():
    pair, last = make(ops.TABLE, n, x, y), make(ops.TABLE, n - 1, y)
    assert rules.definition(pair).concludes(equal(pair, make(ops.IF, n <= 1, x, last)))
    assert rules.definition(last).concludes(equal(last, y))


def test_an_inequality_may_have_the_weight_zero():
    assert rules.combine(x >= x, (ZERO, rules.assume(y > 0))).concludes(TRUE)


@pytest.mark.parametrize(
    ("formula", "is_confirmed"),
    [
        (x * x > 0, False),
        (x * x + 1 > 0, True),
        (equal(x * x, 0), False),
        (any_of(equal(x, 0), x * x > 0), True),
        (implies(equal(x, 1), equal(x * x, 1)), True),
        (~equal(x * x, 1), False),
        (all_of(x * x >= 0, x >= 0), False),
        (any_of(V(x), ~V(x)), True),
        (any_of(V(x), ~V(y)), False),
        (implies(equal(x, 0), V(x)), False),
        (implies(all_of(equal(v, 0 * v), equal(var("w", VEC), 0 * v)), equal(v, var("w", VEC))), False),
    ],
)
def test_z3_is_asked_the_formula_as_it_stands(formula, is_confirmed):
    assert rules.z3_proves(formula) is is_confirmed


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: rules.conjunct(rules.assume(all_of(x > 0, y > 0)), -1),
        lambda: rules.evaluate(TRUE, terms.MAX_DIMENSION + 1),
        lambda: rules.enclose(n <= 1, ((n, fmpq(0), fmpq(1)),), (-1,)),
        lambda: rules.enclose(x <= 1, ((x, fmpq(0), fmpq(1)), (y, fmpq(0), fmpq(1))), (-2, -1, -1)),
    ],
)
def test_a_position_or_size_out_of_range_is_refused(misuse):
    with pytest.raises(KernelError):
        misuse()
