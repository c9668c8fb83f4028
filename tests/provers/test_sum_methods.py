"""The parts of the prover for sums. Whole claims are in claims/sums.jsonl."""

from fractions import Fraction

import numpy as np
import pytest

from ocoverify.kernel import rules
from ocoverify.kernel.normal import normal
from ocoverify.kernel.terms import INT, VEC, equal, function, make, var
from ocoverify.kernel.translate import to_statement
from ocoverify.language.text import read_claim
from ocoverify.limits import OutOfTime, time_limit
from ocoverify.provers import auto, sums
from ocoverify.provers.sums.antiderivatives import antiderivative
from ocoverify.provers.sums.coefficient_fitting import sparse_fit
from ocoverify.provers.sums.horizon import Claim
from ocoverify.provers.sums.inductive_forms import forms
from ocoverify.provers.sums.potential_terms import Vocabulary
from ocoverify.provers.sums.potentials import Potentials
from ocoverify.provers.sums.samples import sampled
from ocoverify.provers.sums.units import Dimensions

T, n, eta = var("T", INT), var("n", INT), var("eta")
x, g, u = var("x", (INT, VEC)), var("g", (INT, VEC)), var("u", VEC)
DESCENT = ["eta > 0", "forall(inner(x[t] - eta*g[t] - x[t+1], u - x[t+1]) <= 0, (t, 1, T))"]
REGRET = "Sum(inner(g[t], x[t] - u) - eta*norm(g[t])**2/2, (t, 1, T)) <= norm(x[1] - u)**2/({}*eta)"


def problem(claim, *given):
    statement = to_statement(*read_claim(claim, ["T >= 1", *given], ["x", "g", "u"], ["T"]))
    return [rules.assume(hypothesis) for hypothesis in statement.given], statement.claim


def test_a_goal_with_no_rounds_is_left_to_others():
    assert sums.attempt([], eta**2 >= 0, auto.THOROUGH) is None


def test_quick_effort_compares_terms_but_does_no_induction():
    termwise = problem("Sum(a[t]**2, (t, 1, T)) <= T", "forall(Abs(a[t]) <= 1, (t, 1, T))")
    assert sums.attempt(*termwise, auto.QUICK).conclusion is termwise[1]
    closed = problem("Eq(Sum(2*t - 1, (t, 1, T)), T**2)")
    assert sums.attempt(*closed, auto.QUICK) is None
    assert sums.attempt(*closed, auto.NORMAL).conclusion is closed[1]


def test_a_proof_rests_on_the_given_facts_alone():
    facts, goal = problem(REGRET.format(2), *DESCENT)
    theorem = sums.attempt(facts, goal, auto.NORMAL)
    assert theorem.conclusion is goal
    assert theorem.hypotheses <= {normal(fact.conclusion) for fact in facts}


@pytest.mark.parametrize(
    "case",
    [
        (REGRET.format(3), *DESCENT),
        ("Sum(1/t**2, (t, 1, T)) <= 1644/1000",),
        ("a[T+1] <= r**T*a[1] + b/(1 - r)", "0 < r < 1", "forall(a[t+1] <= r*a[t] + b, (t, 1, T))"),
    ],
)
def test_a_slightly_false_claim_finds_no_proof(case):
    assert sums.attempt(*problem(*case), auto.NORMAL) is None


def test_the_search_obeys_a_time_limit():
    facts, goal = problem(REGRET.format(2), *DESCENT)
    with pytest.raises(OutOfTime), time_limit(0):
        sums.attempt(facts, goal, auto.NORMAL)


def test_the_potential_of_gradient_descent_is_the_distance_to_the_comparator():
    facts, goal = problem(REGRET.format(2), *DESCENT)
    claim = Claim(tuple(facts), goal, T)
    form = forms(claim)[0]
    potential = next(Potentials(claim, Vocabulary(claim, n), [form], 60).of(form))
    assert normal(potential(n)) is normal(make("norm", x(n + 1) - u) ** 2 / (2 * eta))


def test_samples_meet_their_constraints_and_reach_the_boundary():
    length = make("norm", x(2) - u)
    samples = sampled([eta > 0, equal(x(2), x(1) - eta * g(1)), make("norm", x(1) - u) <= eta, length <= 1])
    assert np.allclose(samples.value(x(2)), samples.value(x(1) - eta * g(1)))
    assert samples.value(length).max() <= 1 + 1e-9
    assert np.isclose(samples.value(make("norm", x(1) - u)), samples.value(eta)).any()
    assert sampled([eta > 1, eta < 0]) is None


def test_units_tell_a_distance_from_a_gradient():
    of = Dimensions([equal(x(2), x(1) - eta * g(1))]).of
    assert of(x(n)) == of(eta * g(n)) != of(g(n))


def test_a_fit_uses_few_and_simple_coefficients():
    rows = np.random.default_rng(0).standard_normal((200, 12))
    bounds = rows[:, 3] / 2 - 2 * rows[:, 7] / 3
    assert sparse_fit(rows, bounds, np.ones(12)) == {3: Fraction(1, 2), 7: Fraction(-2, 3)}


def test_an_antiderivative_is_guessed_only_in_the_kernels_words():
    assert normal(antiderivative(function(eta, 1 / eta))(eta)) is make("log", eta)
    assert antiderivative(function(eta, 1 / (1 + eta**2))) is None
