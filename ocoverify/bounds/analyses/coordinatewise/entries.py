"""One coordinate i of a recurrence, with its state written in the sums of that coordinate's gradients."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from ....kernel import ops, rules
from ....kernel.normal import normal
from ....kernel.terms import (
    DIM,
    INT,
    ONE,
    TRUE,
    VEC,
    ZERO,
    Term,
    any_of,
    between,
    equal,
    make,
    subterms,
    var,
)
from ....kernel.theorem import Theorem
from ....lemmas.diagonal import nearest_in_box
from ....lemmas.sizes import coordinate_below_norm
from ....prover.logic import applied, conjuncts, generalized, instance, replaced, restated
from ....prover.sums.laws import empty, nonnegative, peel_last
from ....prover.tactics.proof import Proof
from ....prover.tactics.state import Fact
from ....prover.tactics.steps import ProofError
from ... import equations as calls
from ...coordinates import coordinate
from ...equations import Call
from ...names import T, i, in_every_coordinate, in_every_round, in_round, t
from ...problem import Key
from ..accumulators import earlier_total, in_coordinate
from ..branches import Branch
from ..local_steps import attempted, cited, shown
from ..membership import convex_domain
from ..steps.scalars import Algebra, Numbers, usually
from ..transitions import IN_ROUND, Transition, by_rounds, in_each_round, in_this_round, throughout

IS_COORDINATE = between(1, i, DIM)


def as_numbers(goal: Term, facts: Sequence[Theorem], whole: Sequence[Term] = ()) -> Theorem | None:
    """Return a proof in which each coordinate, each sum and each of the `whole` terms is just a number."""
    numbers, names = Numbers(), {var(f"whole_{k}"): term for k, term in enumerate(whole)}

    def plain(formula: Term) -> Term:
        for name, term in names.items():
            formula = replaced(formula, term, name)
        return numbers(normal(formula))

    known = {plain(part.conclusion): part for fact in facts for part in conjuncts(fact)}
    if (theorem := attempted(plain(goal), *map(rules.assume, known))) is None:
        return None
    used = [formula for formula in known if normal(formula) in theorem.hypotheses]
    for formula in reversed(used):
        theorem = rules.discharge(formula, theorem)
    names |= {name: meaning for meaning, name in numbers.names.items()}
    special = instance(generalized(theorem, *names), *names.values())
    return restated(applied(special, *(known[formula] for formula in used)), goal)


def in_numbers(goal: Term, *facts: Theorem, whole: Sequence[Term] = ()) -> Theorem:
    """Return what `as_numbers` does, or raise `ProofError`."""
    if (theorem := as_numbers(goal, facts, whole)) is None:
        raise ProofError("a comparison in one coordinate was not proved")
    return theorem


def clip(z: Term) -> Term:
    return make(ops.MAX, -1, make(ops.MIN, 1, z))


def _has(term: Term, part: Term) -> bool:
    return part in subterms(term)


class Entries:
    """Before round t, the gradients' coordinates `g` add up to `drift`, and their squares to `squares`."""

    def __init__(self, way: Transition) -> None:
        self.way, self.problem, equations = way, way.problem, way.equations
        if any(x.op == ops.IF and x.sort == VEC for term in equations.terms() for x in subterms(term)):
            raise ProofError("a test chooses between whole vectors")
        self.index, self.in_round = rules.assume(IS_COORDINATE), rules.assume(IN_ROUND)
        self.g, self.x = coordinate(equations.gradient), coordinate(equations.play)
        self.drift, self.squares = earlier_total(self.g), earlier_total(self.g**2)
        self.total = earlier_total(self.g**2, t)
        totals = (self.drift, self.g), (self.squares, self.g**2)
        self.added = [self._adding(total, term) for total, term in totals]
        firsts = [in_coordinate(way.given("first", name)) for name in equations.first]
        nothing = (shown(equal(in_round(x, ONE), 0), empty(in_round(x, ONE))) for x, _ in totals)
        before, now, later = (self._defined(equations.calls, k) for k in (ONE, t, t + 1))
        at_start = [*self._defined(equations.opening, ONE)]
        self.opening = Branch((*before, *firsts, *at_start, *nothing))
        nexts = [in_coordinate(way.at(way.given("next", name))) for name in equations.first]
        self.raw = Branch((*later, *nexts, *now, *self.added))
        self.closed: dict[Term, Term] = {}
        self._solve([coordinate(name(t)) for name in equations.first])
        self.solved = Branch((*self.raw.equalities, *(rules.assume(equal(*x)) for x in self.closed.items())))

    def _adding(self, total: Term, term: Term) -> Theorem:
        later = in_round(total, t + 1)
        return shown(equal(later, total + term), peel_last(later), self.in_round)

    def _defined(self, made: Sequence[Call], now: Term) -> Iterator[Theorem]:
        """Yield the coordinate of each answer that has a formula, the last first."""
        for call in (call for call in reversed(made) if call.guard is TRUE):
            if call.kind == calls.DEFINITION:
                known = self.way.given("call", call.answer)
            elif call.kind == calls.PROJECTION and self.problem.kind.domain == "box":
                known = self._clipping(call)
            else:
                continue
            if t in call.answer.free:
                known = in_this_round(known) if now is t else self.way.at(known, now)
            yield in_coordinate(known)

    def _clipping(self, call: Call) -> Theorem:
        """Return that a projection onto the box clips each coordinate."""
        clips = equal(coordinate(call.answer), clip(coordinate(call.args[0])))
        is_repeated = t in call.answer.free

        def script(p: Proof, h: dict[Key, Fact]) -> Fact:
            nearest = h["call", call.answer].theorem
            nearest = in_this_round(nearest) if is_repeated else nearest
            known = self.index, convex_domain(self.problem, p, h).theorem, nearest
            fact = restated(cited(nearest_in_box, *known, x=call.answer, z=call.args[0], i=i), clips)
            each = throughout(fact, IS_COORDINATE, i)
            return Fact(p, in_each_round(each) if is_repeated else each)

        each = in_every_coordinate(clips)
        return self.way.owed(in_every_round(each) if is_repeated else each, script)

    # Closed forms

    def _solve(self, entries: Sequence[Term]) -> None:
        """Find each entry of the state that is a formula in t and the two sums."""
        pending = [x for x in entries if x is not self.x]
        for entry in [*pending, *pending]:  # one may need another
            if entry not in self.closed and (guess := self._guess(entry)) is not None:
                self.closed[entry] = guess

    def _with_closed_forms(self, term: Term) -> Term:
        for entry, value in self.closed.items():
            term = replaced(term, entry, value)
        return term

    def _guess(self, entry: Term) -> Term | None:
        """Return the value that it would have if the whole of a sum had come in the last round."""
        first = self.opening.value(in_round(entry, ONE))
        following = self._with_closed_forms(self.raw.value(in_round(entry, t + 1)))
        (algebra := Algebra())(following)
        if algebra.names.keys() - {entry, self.g, self.drift, self.squares, DIM}:
            return None
        if not (gain := normal(following - entry)).free & {t, i}:
            return first + gain * (t - 1)
        lump = replaced(replaced(replaced(following, entry, first), self.squares, ZERO), self.drift, ZERO)
        is_odd = not usually(equal(replaced(lump, self.g, -self.g), lump))
        marked = in_round(replaced(lump, self.g, mark := var("lump")), t - 1)
        guess = algebra.term(
            algebra.formula(replaced(marked, mark, self.drift if is_odd else make(ops.SQRT, self.squares)))
        )
        later = self.raw.value(in_round(guess, t + 1))
        fits = usually(equal(replaced(following, entry, guess), later), 2)
        return guess if fits and normal(self.opening.value(in_round(guess, ONE)) - first) is ZERO else None

    @cached_property
    def _sums(self) -> Theorem:
        """That the squares add up to 0 in round 1, never to less, and to 0 only if the gradients do."""
        s = self.squares
        claim = make(ops.AND, s >= 0, any_of(t >= 2, s <= 0), any_of(s > 0, equal(self.drift, 0)))
        return self.invariant(claim, self.raw)

    @cached_property
    def signs_of_squares(self) -> Theorem:
        """That they are not negative, up to round T + 1."""
        each = throughout(shown(self.g**2 >= 0), between(1, t, last := var("last", INT)))
        general = rules.generalize(last, applied(nonnegative(earlier_total(self.g**2, last)), each))
        return throughout(instance(general, t - 1), between(1, t, T + 1))

    def invariant(self, claim: Term, passage: Branch, *facts: Theorem, whole: Sequence[Term] = ()) -> Theorem:
        """Return a claim about round t, by an induction whose step follows from the facts."""
        first, later, signs = in_round(claim, ONE), in_round(claim, t + 1), self.way.signs
        base = in_numbers(self.opening.value(first), *signs)
        known = [passage.resolved(rules.assume(claim)), self.way.limits, *facts, *signs]
        step = in_numbers(passage.value(later), *known, whole=whole)
        step = self.way.before_the_last(passage.unresolved(step, later))
        return in_this_round(by_rounds(claim, self.opening.unresolved(base, first), step))

    def known(self, goal: Term) -> list[Theorem]:
        """Return the facts about the two sums that may bear on a goal."""
        sign, at_first, still = conjuncts(self._sums)
        facts = [sign, rules.conjunct(self.in_round, 0), *self.way.signs[1:]]
        facts += [at_first] * (t in Numbers()(goal).free) + [still] * _has(goal, self.drift)
        if _has(goal, self.total):
            facts.append(restated(self.added[1], equal(self.total, self.squares + self.g**2)))
        return facts

    def attempt(self, goal: Term, *facts: Theorem, whole: Sequence[Term] = ()) -> Theorem | None:
        return as_numbers(goal, [*self.known(goal), *facts], whole)

    def prove(self, goal: Term, *facts: Theorem, whole: Sequence[Term] = ()) -> Theorem:
        """Return a comparison of numbers in round t, or raise `ProofError`."""
        return in_numbers(goal, *self.known(goal), *facts, whole=whole)

    def derived(self, goal: Term, *facts: Theorem, whole: Sequence[Term] = ()) -> Theorem:
        """Return the same for one that also speaks of the state, or of round t + 1."""
        return self.solved.unresolved(self.prove(self.solved.value(goal), *facts, whole=whole), goal)

    def establish(self) -> None:
        """Prove the closed forms, which `solved` only assumes until then."""
        found: list[Theorem] = []
        for entry, value in self.closed.items():
            claim = equal(entry, value)
            passage = Branch((*self.raw.equalities, *found, rules.assume(claim)))
            found.append(self.invariant(claim, passage, *self.known(passage.value(in_round(claim, t + 1)))))
        self.solved = Branch((*self.raw.equalities, *found))

    @cached_property
    def bounded(self) -> Theorem:
        """That g^2 <= G^2."""
        given = in_this_round(self.way.given("bounded", self.way.equations.gradient))
        goal = self.g**2 <= self.problem.G**2
        if self.problem.kind.norm != "2":
            return self.prove(goal, applied(instance(given, i), self.index))
        gradient = self.way.equations.gradient
        lengths = shown(make(ops.NORM, gradient) ** 2 <= self.problem.G**2, given)
        return shown(goal, lengths, cited(coordinate_below_norm, self.index, v=gradient, i=i))

    def ceilings(self, entries: Sequence[Term]) -> tuple[Term, Theorem]:
        """Return a bound on entries such as averages or maxima, and that they lie between 0 and it."""
        G, first = self.problem.G, sum((self.opening.value(in_round(x, ONE)) for x in entries), ZERO)
        for most in (G**2, G, first + G**2, first + G):
            at_most = [in_round(x, now) for x in entries for now in (t + 1, ONE)]
            tops = [self.opening.value(self.solved.value(x)) for x in at_most]
            for old, new in (*((x, most) for x in entries), (self.g, G)):
                tops = [replaced(top, old, new) for top in tops]
            if all(usually(top <= most) for top in tops):
                claim = make(ops.AND, *(between(0, x, most) for x in entries))
                return most, self.invariant(claim, self.raw, self.bounded)
        raise ProofError("a part of the state is neither a sum nor bounded")
