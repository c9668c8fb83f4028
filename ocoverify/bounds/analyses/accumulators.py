"""Parts of the state that add something up: numbers, vectors, their coordinates, and matrices."""

from __future__ import annotations

from collections.abc import Sequence

from ...kernel import ops, rules
from ...kernel.normal import normal
from ...kernel.terms import DIM, INT, ONE, VEC, Term, between, equal, forall, function, implies, make, var
from ...kernel.theorem import Theorem
from ...prover.linear import linarith
from ...prover.logic import applied, congruent, instance, restated, trivially
from ...prover.sums.induction import by_induction
from ...prover.sums.laws import empty, peel_last
from ...prover.tactics.proof import Proof
from ...prover.tactics.state import Fact
from ..coordinates import coordinate, is_coordinatewise
from ..names import T, Y, i, in_round, t
from ..problem import Key, Problem

_S = var("s", INT)


def up_to_the_end(formula: Term) -> Term:
    """Return that it holds for t from 1 to T + 1, as is the case for facts about the state."""
    return forall(t, implies(between(1, t, T + 1), formula))


def earlier_total(summand: Term, last: Term = t - 1) -> Term:
    """Return the sum of a term in t over the rounds from 1 to `last`."""
    return make(ops.SUM, 1, last, function(_S, in_round(summand, _S)))


def entry(problem: Problem, name: Term) -> Term:
    """Return name[t], or its coordinate i if its update is given by coordinates."""
    return coordinate(name(t)) if is_coordinatewise(problem.equations.following[name]) else name(t)


def in_coordinate(equality: Theorem) -> Theorem:
    """Return what an equation says of coordinate i, be it between vectors or about every coordinate."""
    if equality.conclusion.op != ops.EQ:
        return applied(instance(equality, i), rules.assume(between(1, i, DIM)))
    if equality.conclusion.args[0].sort != VEC:
        return equality
    return rules.combine(equal(*map(coordinate, equality.conclusion.args)), (make(ops.UNIT, i), equality))


def increment(problem: Problem, name: Term) -> Term | None:
    """Return what round t adds to the `entry`, or None if that depends on the entry itself."""
    following = problem.equations.following[name]
    added = (coordinate(following) if is_coordinatewise(following) else following) - entry(problem, name)
    return None if name in normal(added).free else normal(added)


def running_total(
    problem: Problem, p: Proof, h: dict[Key, Fact], name: Term, added: Term | None = None
) -> Fact:
    """Return that the `entry` is its first value plus `earlier_total(added)`, `up_to_the_end`.

    `added` is the `increment`, in any spelling. For a coordinate, the fact takes t and then i.
    """
    added = increment(problem, name) if added is None else added
    assert added is not None
    value, first = entry(problem, name), problem.equations.first[name]
    is_coordinate = value is not name(t)
    claim = equal(value, (coordinate(first) if is_coordinate else first) + earlier_total(added))

    def at_entry(equality: Theorem) -> Theorem:
        return in_coordinate(equality) if is_coordinate or equality.conclusion.op != ops.EQ else equality

    def step(facts: Sequence[Theorem], goal: Term) -> Theorem:
        now = facts[0].conclusion.args[1]
        update = applied(
            instance(h["next", name].theorem, now), rules.conjoin(facts[0], linarith(now <= T, facts[1]))
        )
        last = applied(peel_last(earlier_total(added, now)), facts[0])
        return rules.combine(goal, (ONE, facts[2]), (ONE, at_entry(update)), (-ONE, last))

    def base(_: Sequence[Theorem], goal: Term) -> Theorem:
        none = applied(empty(earlier_total(added, ONE - 1)), trivially(ONE > 0))
        return rules.combine(goal, (ONE, at_entry(h["first", name].theorem)), (-ONE, none))

    every = by_induction([], function(t, claim), 1, step, T + 1, base=base)
    assert every is not None
    return p.record(_for_each_coordinate(every) if is_coordinate else restated(every, up_to_the_end(claim)))


def never_below_start(problem: Problem, p: Proof, h: dict[Key, Fact], name: Term, *using: Fact) -> Fact:
    """Return that the `entry` is at least its first value, `up_to_the_end`, as no round lowers it.

    It need not be a sum: a running maximum will do. For a coordinate, the fact takes t and then i.
    """
    value, first = entry(problem, name), problem.equations.first[name]
    if value is name(t):
        with p.induction(up_to_the_end(value >= first), h["first", name]) as fact:
            p.conclude(fact.previous, h["next", name].at(t), *using)
        return fact
    claim = up_to_the_end(value >= coordinate(first))
    with p.show(forall(i, implies(between(1, i, DIM), make(ops.AND, claim)))) as each:
        start = h["first", name]
        start = (
            start.at(i)
            if is_coordinatewise(first)
            else p.record(congruent(function(Y, coordinate(Y)), start.theorem))
        )
        with p.induction(claim, start) as fact:
            p.conclude(fact.previous, h["next", name].at(t, i), *using)
    at_index = applied(instance(each.theorem, i), rules.assume(between(1, i, DIM)))
    return p.record(_for_each_coordinate(restated(at_index, claim)))


def _for_each_coordinate(every: Theorem) -> Theorem:
    """Return a fact about every round, which assumes that i is a coordinate, with that under its t."""
    rounds = between(1, t, T + 1)
    now = applied(instance(every, t), rules.assume(rounds))
    each = rules.generalize(i, rules.discharge(between(1, i, DIM), now))
    return rules.generalize(t, rules.discharge(rounds, each))
