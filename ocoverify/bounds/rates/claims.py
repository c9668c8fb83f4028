"""A user's own rate: reading it, and proving it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

import sympy

from ...errors import InputError
from ...kernel import ops, rules
from ...kernel.definedness import Statement, defined, defined_and_true
from ...kernel.terms import INT, Term, make, subterms
from ...kernel.theorem import Theorem
from ...kernel.verdict import Verdict
from ...lemmas.minima import power_below_exp, powers_in_order
from ...prover.deciding import WORK, Decision
from ...prover.explain import proof_steps
from ...prover.hypotheses import Hypotheses
from ...prover.linear import linarith
from ...prover.logic import applied, conjuncts, restated
from ...prover.potentials.signs import Signs
from ...prover.search import within
from ...prover.sums.powers import power_links, power_signs, powers_in
from ...tracing.numbers import DIMENSION, HORIZON
from ..analyses.steps.scalars import leading_power
from ..arguments import Explanation, Sentence, say
from ..claims import read_claim
from ..formulas import has_data
from ..potentials import claims
from ..potentials.model import Instances
from ..potentials.premises import cited
from ..potentials.search import values_at
from ..problem import Problem
from ..result import RegretBound
from .batch import signs_of

_LONG = 9  # operations in a formula that is worth making plainer
_HORIZONS = (*range(1, 12), 15, 20, 30, 50, 100, 1000)


def read_rate(claim: Any, problem: Problem, learner: Any) -> Term:
    if has_data(term := read_claim(claim, problem, learner)):
        raise InputError("a claimed rate is a formula in T and the constants, with D for the distance to u")
    return term


def seems_below(bound: sympy.Expr, claim: sympy.Expr, instances: Instances) -> bool:
    return bound.has(DIMENSION) or claim.has(DIMENSION) or not claims.shortfalls(claim, [bound], instances)


def plainer(bound: sympy.Expr) -> sympy.Expr | None:
    """Return powers of T that seem to be a little larger than a long formula, or None."""
    groups: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(bound):
        size, shape = term.as_independent(HORIZON, as_Add=False)
        number, unit = size.as_coeff_Mul()
        groups[unit] = groups.get(unit, 0) + number * shape
    for unit, shape in groups.items():
        if shape.free_symbols == {HORIZON} and sympy.count_ops(shape) > _LONG:
            size, power = leading_power(shape, HORIZON) or (0, 0)
            most = values_at(shape / HORIZON**power, _HORIZONS).max()
            if 0 < most < 1.5 * size:
                groups[unit] = sympy.Rational(math.ceil(4 * max(most, size) - 1e-9), 4) * HORIZON**power
    plain = sympy.Add(*(unit * shape for unit, shape in groups.items()))
    return plain if sympy.count_ops(plain) < sympy.count_ops(bound) - 3 else None


def _of_powers(goal: Term, signs: Signs) -> Iterator[Theorem]:
    """Yield how the geometric parts of a comparison lie to each other."""
    powers = [x for x in powers_in(goal) if x.args[1].sort == INT]
    exponentials = [x for x in subterms(goal) if x.op == ops.EXP]
    for n in dict.fromkeys(x.args[1] for x in powers):
        bases = list(dict.fromkeys(x.args[0] for x in powers))
        for a, b in permutations(bases, 2):
            if known := signs.attempt(make(ops.AND, n >= 0, a >= 0, a <= b)):
                yield conjuncts(cited(powers_in_order, known, a=a, b=b, n=n))[-1]
        for a in bases * bool(exponentials):
            if known := signs.attempt(make(ops.AND, n >= 0, a >= 0)):
                yield conjuncts(cited(power_below_exp, known, a=a, n=n))[-1]


def at_most_the_claim(rate: RegretBound, claim: Term) -> RegretBound | None:
    """Return the theorem with the claim as its bound, if the rate's own can be shown to be no larger."""
    stated, verdict = rate.statement, rate.verdict
    assert isinstance(verdict, Verdict) and verdict.theorem is not None
    (measured, bound), signs = stated.claim.args, signs_of(stated)
    comparison, goal = bound <= claim, measured <= claim
    known = list(_of_powers(comparison, signs))
    formulas = [comparison, *(fact.conclusion for fact in known)]
    known += power_links(formulas, signs.attempt)
    known += (x for power in powers_in(comparison) for x in power_signs(power, signs.attempt))
    signs = Signs([*signs.facts, *known])
    if not (is_defined := signs.attempt(defined(goal))) or not (room := signs.attempt(comparison)):
        return None
    proof = applied(restated(verdict.theorem, stated.goal()), rules.conjoin(*Hypotheses(stated).assumed))
    whole = rules.conjoin(is_defined, linarith(goal, conjuncts(proof)[-1], room))
    closed = Hypotheses(Statement(goal, stated.given)).closed(goal, restated(whole, defined_and_true(goal)))
    return replace(rate, statement=closed.statement, verdict=closed)


def searched(problem: Problem, claim: Term) -> RegretBound | None:
    """Return the proof that `check` finds for the whole theorem, by a potential that a program fits."""
    decision = Decision(problem.regret <= claim, problem.assumed)
    verdict = within(WORK, partial(decision.verdict, is_examined=True))
    if not verdict or decision.theorem is None or "z3" in verdict.trusts:
        return None
    closed = problem.verdict(claim, decision.theorem)
    said = Explanation(claim, partial(_sentences, verdict))
    return RegretBound(closed.statement, closed, None, (said,), problem=problem)


def _sentences(verdict: Verdict) -> list[Sentence]:
    said = []
    for number, lead, statement, reason in proof_steps(verdict):
        words = ("{}" if isinstance(x, Term) else x if isinstance(x, str) else f"({x})" for x in reason)
        head = f"({number}) {lead} {'A contradiction' if statement is None else '{}'}".replace("  ", " ")
        terms = (x for x in (statement, *reason) if isinstance(x, Term))
        said.append(say(f"{head}{', ' * bool(reason)}{''.join(words)}.", *terms))
    return said
