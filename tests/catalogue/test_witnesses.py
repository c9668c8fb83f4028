"""Witnesses that are given by formulas, and how they and random values are printed."""

from fractions import Fraction

import pytest

import ocoverify as ov
from ocoverify.catalogue.witnesses import TossWitness
from ocoverify.prover.tactics.outcomes import without_outcome
from ocoverify.report.witnesses import written

STEPS = "forall(x[t+1] == x[t] + c, (t, 1, T))"
TOO_BOLD = ov.Lemma("too-bold", "x[T+1] < x[1] + T", given={"steps": STEPS}, integers="T")
LINE = ov.Lemma("line", STEPS, given={"line": "forall(x[t] == b + c*t, t)"}, integers="T")


def lines(witness, lemma):
    return written(witness, lemma, witness.refutes(lemma))


def test_a_value_may_use_the_other_names():
    assert lines(ov.Witness({"x": "Lambda(t, c*t)", "c": "T - 1", "T": 3}), TOO_BOLD) == [
        "Counterexample: T = 3, c = T - 1, x[t] = c*t.",
        "There the left side is 8 and the right side is 5.",
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [({"x": "Lambda(t, c*t)", "c": "x[1]", "T": 3}, "cannot be"), ({"x": [1, 2], "T": 1}, "no value to c")],
)
def test_values_that_go_in_a_circle_or_are_missing_are_refused(values, message):
    with pytest.raises(ov.InputError, match=message):
        ov.Witness(values).refutes(TOO_BOLD)


def test_a_lemma_shows_the_hypotheses_of_a_long_game_only_where_it_applies():
    values = {"T": "10**9", "b": 5, "c": 1, "x": "Lambda(t, b + c*t)"}
    assert ov.Witness(values, fits=LINE).refutes(TOO_BOLD).status == "refuted"
    with pytest.raises(ov.InputError, match="line does not apply to the witness"):
        ov.Witness(values | {"x": "Lambda(t, b + 2*t)"}, fits=LINE).refutes(TOO_BOLD)
    with pytest.raises(ov.InputError, match="names that the witness does not: b"):
        ov.Witness({"T": 2, "c": 1, "x": [0, 1, 2]}, fits=LINE).refutes(TOO_BOLD)


def test_random_values_are_listed_by_outcome():
    lemma = ov.Lemma("short", "E(norm(g[1] + g[2])**2) <= 0", vectors="g", random="g")
    witness = TossWitness({"g": [[[1, 0], [0, 1]], [[0, 0], [0, 0]]]}, 2, heads=Fraction(1, 4))
    assert lines(witness, lemma)[-3:] == [
        "  Outcome 1 (heads), with probability 1/4: g[1..2] = ([1, 0], [0, 1]).",
        "  Outcome 2 (tails), with probability 3/4: g[1..2] = ([0, 0], [0, 0]).",
        "There the two sides are 0.5 and 0.",
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("E(Lambda(w, ite(X[n](w, y) > w[n+1], 1, 0)))", "Pr(X[n](y) > Z[n+1])"),
        ("E(Lambda(w, ite(a, 1, 0) + ite(b, 1, 0)))", "E(ite(a, 1, 0) + ite(b, 1, 0))"),
        ("Lambda(w, X(w) - wait) in L", "(X - wait) in L"),
        ("c > 0 and forall(X(w) > 0 or Y(w) > 0, w: integer -> real)", "c > 0 and (X > 0 or Y > 0)"),
        ("forall(determined(x[t], t - 1), (t, 1, T), w)", "forall(known(x[t], t - 1), (t, 1, T))"),
    ],
)
def test_the_outcome_is_left_unwritten(text, shown):
    assert without_outcome(text, "w") == shown
