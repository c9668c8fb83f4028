"""Each rule accepts a proper use and rejects each misuse."""

import copy
import pickle

import pytest
from flint import fmpq

from ocoverify.kernel import rules, verdict
from ocoverify.kernel.definedness import Statement
from ocoverify.kernel.normal import normal
from ocoverify.kernel.terms import (
    DIM,
    FALSE,
    INT,
    ONE,
    PROP,
    REAL,
    TRUE,
    VEC,
    ZERO,
    KernelError,
    all_of,
    any_of,
    between,
    build,
    equal,
    exists,
    forall,
    function,
    implies,
    make,
    number,
    substitute,
    var,
)
from ocoverify.kernel.theorem import RULES, Theorem

x, y, n, v, w = var("x"), var("y"), var("n", INT), var("v", VEC), var("w", VEC)
f, a = var("f", (REAL, REAL)), var("a", (INT, REAL))
given = rules.assume
loose = build("bound", (), 0, REAL)
unit_box = ((x, fmpq(0), fmpq(1)),)

USES = {
    "assume": (lambda: given(x > 0), x > 0),
    "discharge": (lambda: rules.discharge(x > 0, given(2 * x > 0)), implies(x > 0, x > 0)),
    "modus_ponens": (lambda: rules.modus_ponens(given(implies(x > 0, y > 0)), given(x > 0)), y > 0),
    "convert": (lambda: rules.convert(given(~(x <= y)), y < x), y < x),
    "conjoin": (lambda: rules.conjoin(given(x > 0), given(y > 0)), all_of(x > 0, y > 0)),
    "conjunct": (lambda: rules.conjunct(given(all_of(x > 0, y > 0)), 1), y > 0),
    "generalize": (lambda: rules.generalize(x, rules.square(x)), forall(y, y * y >= 0)),
    "specialize": (lambda: rules.specialize(given(forall(x, exists(y, y > x))), y), exists(x, x > y)),
    "rewrite": (lambda: rules.rewrite(given(equal(x, y)), function(x, f(x) > 0), given(f(x) > 0)), f(y) > 0),
    "extensionality": (
        lambda: rules.extensionality(f, function(x, x)),
        implies(forall(x, equal(f(x), x)), equal(f, function(x, x))),
    ),
    "choice": (lambda: rules.choice(given(forall(x, exists(y, y > x)))), exists(f, forall(x, f(x) > x))),
    "induction": (
        lambda: rules.induction(function(n, a(n) > 0), ONE),
        implies(
            a(1) > 0, forall(n, implies(n >= 1, a(n) > 0, a(n + 1) > 0)), forall(n, implies(n >= 1, a(n) > 0))
        ),
    ),
    "recursion": (
        lambda: rules.recursion(ONE, function(n, function(x, x / 2))),
        exists(a, all_of(equal(a(0), 1), forall(n, implies(n >= 0, equal(a(n + 1), a(n) / 2))))),
    ),
    "axiom": (lambda: rules.specialize(rules.axiom("trigamma-bound"), ONE), make("trigamma", 1) > 1),
    "definition": (lambda: rules.definition(x**-1), implies(~equal(x, 0), equal(x / x, 1))),
    "square": (lambda: rules.square(v - w), make("norm", w - v) ** 2 >= 0),
    "multiply": (lambda: rules.multiply(given(x > 0), given(y >= 1)), x * y >= x),
    "combine": (lambda: rules.combine(x + y > 0, (ONE, given(x > 0)), (ONE, given(y >= 0))), x + y > 0),
    "mean_value": (
        lambda: rules.mean_value(function(x, make("sqrt", x)), y, ONE),
        implies(
            y < 1,
            forall(x, implies(between(y, x, 1), x >= 0)),
            forall(x, implies(all_of(y < x, x < 1), x > 0)),
            exists(x, all_of(y < x, x < 1, equal(1 - make("sqrt", y), (1 - y) / (2 * make("sqrt", x))))),
        ),
    ),
    "evaluate": (lambda: rules.evaluate(make("exp", 1) < 3), make("exp", 1) < 3),
    "enclose": (
        lambda: rules.enclose(x * (1 - x) <= ONE / 4, unit_box, (0, -1, -1)),
        implies(between(0, x, 1), x - x * x <= ONE / 4),
    ),
    "ask_z3": (lambda: rules.ask_z3(x * x + 1 >= 2 * x), (x - 1) ** 2 >= 0),
}

MISUSES = {
    "assume: not a statement": lambda: given(x),
    "assume: a loose index": lambda: given(loose > 0),
    "assume: not a term": lambda: given(1.0),
    "discharge: not a statement": lambda: rules.discharge(x, given(x > 0)),
    "modus_ponens: another premise": lambda: rules.modus_ponens(given(implies(x > 0, y > 0)), given(x >= 0)),
    "modus_ponens: not an implication": lambda: rules.modus_ponens(given(any_of(x > 0, y > 0)), given(x > 0)),
    "convert: strictness": lambda: rules.convert(given(x >= 0), x > 0),
    "convert: x/x": lambda: rules.convert(rules.conjoin(), equal(x / x, 1)),
    "convert: a root's square": lambda: rules.convert(rules.conjoin(), equal(make("sqrt", x) ** 2, x)),
    "convert: rounding a real": lambda: rules.convert(given(x > 0), x >= 1),
    "conjoin: not a theorem": lambda: rules.conjoin([given(x > 0)]),
    "conjunct: a disjunction": lambda: rules.conjunct(given(any_of(x > 0, y > 0)), 0),
    "conjunct: no such part": lambda: rules.conjunct(given(all_of(x > 0, y > 0)), 2),
    "generalize: constrained": lambda: rules.generalize(x, given(x > 0)),
    "generalize: not a variable": lambda: rules.generalize(x + 1, rules.square(x + 1)),
    "specialize: exists": lambda: rules.specialize(given(exists(x, x > 0)), y),
    "specialize: a real for an integer": lambda: rules.specialize(given(forall(n, n * n >= n)), x),
    "specialize: a vector for a real": lambda: rules.specialize(given(forall(x, equal(x, x))), v),
    "rewrite: an inequality": lambda: rules.rewrite(given(x <= y), function(x, x < 0), given(x < 0)),
    "rewrite: another context": lambda: rules.rewrite(given(equal(x, y)), function(x, x < 0), given(x > 0)),
    "extensionality: other domains": lambda: rules.extensionality(a, f),
    "choice: no exists": lambda: rules.choice(given(forall(x, forall(y, y > x)))),
    "choice: no forall": lambda: rules.choice(given(exists(x, exists(y, y > x)))),
    "induction: on reals": lambda: rules.induction(function(x, f(x) > 0), ONE),
    "induction: from a real": lambda: rules.induction(function(n, a(n) > 0), x),
    "recursion: leaves the integers": lambda: rules.recursion(ONE, function(n, function(n, n / 2))),
    "recursion: starts outside them": lambda: rules.recursion(ONE / 2, function(n, function(n, n))),
    "axiom: unknown": lambda: rules.axiom("kt-wealth"),
    "definition: none": lambda: rules.definition(x**y),
    "square: a statement": lambda: rules.square(x > 0),
    "multiply: a negation": lambda: rules.multiply(given(~(x > 0))),
    "multiply: strictness": lambda: rules.convert(rules.multiply(given(x > 0), given(y >= 0)), x * y > 0),
    "combine: a negative weight": lambda: rules.combine(x <= 0, (number(-1), given(x >= 0))),
    "combine: a variable weight": lambda: rules.combine(x * y >= 0, (y, given(x >= 0))),
    "combine: a remainder": lambda: rules.combine(x + y >= 0, (ONE, given(x >= 0))),
    "combine: falls short": lambda: rules.combine(x >= 1, (ONE, given(x >= 0))),
    "combine: strict from weak": lambda: rules.combine(x > 0, (ONE, given(x >= 0))),
    "combine: strict with weight 0": lambda: rules.combine(ZERO < 0, (ZERO, given(x > 0))),
    "combine: equality from inequality": lambda: rules.combine(equal(0, x), (ONE, given(x >= 0))),
    "combine: equality with slack": lambda: rules.combine(equal(0, x + 1), (ONE, given(equal(0, x)))),
    "combine: a vector into a number": lambda: rules.combine(ZERO <= 0, (ZERO, given(equal(v, w)))),
    "combine: not a comparison": lambda: rules.combine(implies(TRUE, FALSE)),
    "mean_value: a jump": lambda: rules.mean_value(function(x, make("floor", x)), ZERO, ONE),
    "mean_value: an unknown function": lambda: rules.mean_value(f, ZERO, ONE),
    "mean_value: a curve": lambda: rules.mean_value(function(x, x * x * v + x * w), ZERO, ONE),
    "evaluate: false": lambda: rules.evaluate(make("exp", 1) < 2),
    "evaluate: a variable": lambda: rules.evaluate(x >= 0),
    "evaluate: undefined": lambda: rules.evaluate(make("log", 0) < 1),
    "evaluate: too close": lambda: rules.evaluate(make("exp", make("log", 2)) < 2),
    "evaluate: no dimension": lambda: rules.evaluate(equal(DIM, 1)),
    "evaluate: a negative dimension": lambda: rules.evaluate(DIM < 0, -1),
    "evaluate: a range of reals": lambda: rules.evaluate(forall(x, implies(between(0, x, 1), x * x >= x))),
    "enclose: false in a piece": lambda: rules.enclose(x <= ONE / 2, unit_box, (0, -1, -1)),
    "enclose: a piece left out": lambda: rules.enclose(x <= ONE / 2, unit_box, (0, -1)),
    "enclose: too many cuts": lambda: rules.enclose(x <= 1, unit_box, (-1, -1)),
    "enclose: a reversed box": lambda: rules.enclose(x <= 1, ((x, fmpq(2), fmpq(0)),), (-1,)),
    "enclose: not a variable": lambda: rules.enclose(x * x <= 1, ((x * x, fmpq(0), fmpq(1)),), (-1,)),
    "enclose: across a pole": lambda: rules.enclose(1 / (2 * x - 1) <= 1, unit_box, (-1,)),
    "ask_z3: false": lambda: rules.ask_z3(x * x >= x),
}


def test_every_rule_is_covered():
    assert set(USES) == set(RULES) == {name.partition(":")[0] for name in MISUSES}


@pytest.mark.parametrize("name", USES)
def test_a_proper_use_gives_the_expected_statement(name):
    use, expected = USES[name]
    assert normal(use().conclusion) is normal(expected)


@pytest.mark.parametrize("name", MISUSES)
def test_a_misuse_is_rejected(name):
    with pytest.raises(KernelError):
        MISUSES[name]()


def test_hypotheses_and_axioms_are_inherited():
    both = rules.conjoin(given(x > 0), rules.axiom("gamma-values"), rules.ask_z3(x * x >= 0))
    assert both.hypotheses == {normal(x > 0)}
    assert both.trusts == {"gamma-values", "z3"}
    assert rules.discharge(x >= 0, both).hypotheses == both.hypotheses
    assert not rules.discharge(x > 0, both).hypotheses
    assert rules.evaluate(equal(DIM, 2), 2).hypotheses == {normal(equal(DIM, 2))}


def test_only_a_proved_verdict_is_truthy_and_only_a_refuted_one_has_a_counterexample(tmp_path):
    theorem = rules.specialize(rules.axiom("trigamma-bound"), ONE)
    proved = verdict.proved(Statement(make("trigamma", 1) > 1), theorem, lambda _: "by an axiom")
    refuted = verdict.refuted(Statement(x > 0), {x: ZERO}, rules.conjoin())
    unknown = verdict.unknown(Statement(x > 0), "no reason")
    facts = [(bool(r), r.counterexample is None, set(r.trusts)) for r in (proved, refuted, unknown)]
    assert facts == [(True, True, {"trigamma-bound"}), (False, False, set()), (False, True, set())]
    assert (proved.explain(), unknown.explain()) == (f"{proved}\n\nby an axiom", str(unknown))
    with pytest.raises(ValueError, match="no certificate"):
        unknown.save(tmp_path / "unknown.json")


def test_theorems_and_verdicts_cannot_be_forged():
    theorem = rules.square(x)
    result = verdict.unknown(Statement(x > 0), "no reason")
    for kind, value, field in ((Theorem, theorem, "conclusion"), (verdict.Verdict, result, "status")):
        with pytest.raises(TypeError):
            kind()
        with pytest.raises(AttributeError):
            setattr(value, field, "proved")
    assert copy.deepcopy(x + 1) is pickle.loads(pickle.dumps(x + 1)) is x + 1


WRONG_VERDICTS = {
    "another statement": lambda: verdict.proved(Statement(x * x > 0), rules.square(x)),
    "an open hypothesis": lambda: verdict.proved(Statement(x > 0), given(x > 0)),
    "an undefined term": lambda: verdict.proved(Statement((1 / x) ** 2 >= 0), rules.square(1 / x)),
    "one dimension only": lambda: verdict.proved(Statement(DIM <= 1), rules.evaluate(DIM <= 1, 1)),
    "a true instance": lambda: verdict.refuted(Statement(x > 0), {x: ONE}, rules.conjoin()),
    "a broken hypothesis": lambda: verdict.refuted(Statement(x > 0, (x > 1,)), {x: ZERO}, rules.conjoin()),
    "an undefined instance": lambda: verdict.refuted(Statement(1 / x > 0), {x: ZERO}, rules.conjoin()),
    "a missing value": lambda: verdict.refuted(Statement(x > x), {}, rules.conjoin()),
    "an open value": lambda: verdict.refuted(Statement(x > x), {x: y}, rules.conjoin()),
    "a fraction for an integer": lambda: verdict.refuted(
        Statement(n * n >= n), {n: ONE / 2}, rules.conjoin()
    ),
    "an assumed failure": lambda: verdict.refuted(Statement(x > 0), {x: ONE}, given(FALSE)),
    "dimension zero": lambda: verdict.refuted(Statement(~equal(DIM, 0)), {}, given(equal(DIM, 0))),
    "a fractional dimension": lambda: verdict.refuted(
        Statement(~equal(2 * DIM, 3)), {}, given(equal(2 * DIM, 3))
    ),
    "two variables of one name": lambda: Statement(x > var("x", INT)),
}


@pytest.mark.parametrize("name", WRONG_VERDICTS)
def test_a_verdict_needs_exactly_its_theorem(name):
    with pytest.raises(KernelError):
        WRONG_VERDICTS[name]()


def test_substitution_does_not_capture():
    total = make("sum", 1, 3, function(n, x * n))
    assert substitute(total, {x: n}).free == {n}
    assert normal(substitute(total, {x: n})) is normal(n * make("sum", 1, 3, function(n, n)))


def test_a_bound_variable_keeps_its_binders_sort():
    with pytest.raises(KernelError):
        build("lambda", (build("bound", (), 0, INT) >= 0,), "x", (REAL, PROP))
