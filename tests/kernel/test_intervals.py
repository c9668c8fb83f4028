"""Evaluation answers only where it is certain."""

import operator
from itertools import combinations_with_replacement

import pytest
from flint import arb, fmpq

from ocoverify.kernel import evaluation, intervals, ops
from ocoverify.kernel.evaluation import Evaluator, holds_on
from ocoverify.kernel.intervals import Span, Undecided
from ocoverify.kernel.terms import (
    EYE,
    INT,
    ONE,
    REAL,
    VEC,
    all_of,
    any_of,
    as_map,
    between,
    equal,
    exists,
    forall,
    implies,
    make,
    var,
)

x, y, n, m = var("x"), var("y"), var("n", INT), var("m", INT)
f, a = var("f", (REAL, REAL)), var("a", (INT, REAL))
TWO = make(ops.EXP, make(ops.LOG, 2))  # a ball around 2
UNIT = {x: (fmpq(0), fmpq(1))}


@pytest.mark.parametrize(
    ("op", "holds"), [(ops.LE, operator.le), (ops.LT, operator.lt), (ops.EQ, operator.eq)]
)
def test_a_comparison_on_a_span_has_an_answer_just_if_all_its_points_agree(op, holds):
    for low, high in combinations_with_replacement((-1, 0, 1), 2):
        answers = {holds(0, point) for point in range(low, high + 1)}
        expected = answers.pop() if len(answers) == 1 else None
        assert intervals.compare(op, fmpq(0), Span(fmpq(low), fmpq(high))) is expected


def test_the_maximum_of_overlapping_balls_holds_both_ends():
    assert intervals.maximum(arb(1, 1), arb(0, 1)).contains(2)


@pytest.mark.parametrize(
    "undecided",
    [
        lambda: intervals.log(fmpq(0)),
        lambda: intervals.floor(arb(1, 0.1)),
        lambda: intervals.floor(arb(2) ** 200),
        lambda: Evaluator({}, 101).value(EYE),
        lambda: Evaluator({}, 2).value(make(ops.DET, var("h", (VEC, VEC)))),
        lambda: Evaluator({}).value(make(ops.SUM, 1, 2, a)),
    ],
)
def test_no_value_is_made_up(undecided):
    with pytest.raises(Undecided):
        undecided()


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        (equal(make(ops.SQRT, ONE / 9), ONE / 3), True),
        (equal(make(ops.EXP, 0) / 3, ONE / 3), True),
        (equal(make(ops.LOG, 1) + ONE / 3, ONE / 3), True),
        (equal(make(ops.LOGGAMMA, 1) + make(ops.LOGGAMMA, 2) + ONE / 3, ONE / 3), True),
        (equal((ONE / 3) ** 2, ONE / 9), True),
        (equal((ONE / 9) ** (ONE / 2), ONE / 3), True),
        (equal((ONE - 1) ** (ONE / 3), 0), True),
        (equal((TWO - 2) ** 0, 1), True),
        ((-TWO) ** 3 < -7, True),
        (equal(make(ops.FLOOR, ONE * 2**200), 2**200), True),
        (equal(make(ops.DET, as_map(EYE / 3)), ONE / 9), True),
        (make(ops.DET, as_map(TWO * EYE)) > 3, True),
        (equal(f, f), None),
        (exists(n, all_of(n >= 1, n <= 3, equal(n, 2))), True),
        (forall(n, implies(between(1, n, 3), n > 0)), True),
        # None of these guards keeps n within two integers.
        (forall(n, implies(all_of(n >= 1, make(ops.LE, 0, 1)), n < 2)), None),
        (forall(n, implies(n >= 1, n <= 1)), None),
        (forall(n, implies(any_of(n >= 1, n <= 1), equal(n, 1))), None),
        (forall(n, implies(between(-ONE / 2, n, -ONE / 2), n > 5)), None),
        (forall(m, implies(between(1, m, 1), forall(n, implies(between(1, m, 1), equal(n, 1))))), None),
    ],
)
def test_the_truth_of_a_closed_formula(formula, truth):
    assert Evaluator({}, 2).truth(formula) is truth


def test_a_range_that_is_too_long_is_not_run_through(monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_RANGE", 3)
    assert Evaluator({}).truth(forall(n, implies(between(1, n, 9), n > 0))) is None


def test_long_fractions_become_balls():
    long = fmpq(3, 2) ** 7000
    assert type(intervals.multiply(long, long)) is type(intervals.power(long, fmpq(2))) is arb


@pytest.mark.parametrize(
    ("formula", "box", "holds"),
    [
        (any_of(x < 0, 2 * x - x <= 1), UNIT, True),
        (equal(0, 2 * x - x), UNIT, False),
        (x <= y, UNIT, False),
        (make(ops.XLOGX, x) >= 0, {x: (fmpq(1), fmpq(2))}, True),
        (make(ops.XLOGX, x) >= -ONE / 3, {x: (fmpq(0), fmpq(1, 10))}, True),
    ],
)
def test_what_is_certain_on_a_box(formula, box, holds):
    assert holds_on(formula, box) is holds
