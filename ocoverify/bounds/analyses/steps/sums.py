"""Closed bounds on the sum of rate[t] |error[t]|^2."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import sympy

from ....kernel import ops, rules
from ....kernel.normal import normal
from ....kernel.terms import ONE, ZERO, ZERO_VECTOR, Term, equal, function, make, number
from ....kernel.theorem import Theorem
from ....lemmas import adaptive_sums, sizes
from ....lemmas.convexity import squares_in_order
from ....prover import auto
from ....prover.linear import linarith
from ....prover.logic import applied, by_cases, restated, trivially
from ....prover.sums.antiderivatives import antiderivative, as_real
from ....prover.sums.laws import empty, peel_last, summed, telescoping
from ....prover.tactics.steps import ProofError
from ....tracing.numbers import ROUND
from ...names import T, in_round, over_rounds, squared, t
from ..accumulators import earlier_total
from ..lengths import squared_length
from .cases import Case, cited, inductively, moved, throughout
from .scalars import Algebra, leading_power, usually
from .setting import Setting
from .state import test_of
from .vectors import atoms, coefficient, length, parts

_HALF = sympy.Rational(1, 2)


class Sums:
    """Each bound is a theorem that `over_rounds(rate * |error|^2)` is at most something."""

    def __init__(self, setting: Setting, error: Term) -> None:
        self.setting, self.rounds, self.error = setting, setting.rounds, error
        state, self._squared_gradient = setting.rounds.state, squared_length(setting.problem)
        self.summed_error = next((e for e in state.errors if normal(e) is normal(error)), error)

    def total(self, last: Term) -> Term:
        return self.rounds.state.squares(self.summed_error, normal(last))

    def lags(self, rate: Term) -> bool:
        """Tell whether it depends on the errors of the earlier rounds, and not on that of round t."""
        present = {self.total(t), self.rounds.state.g}
        return self.total(t - 1) in parts(rate) and present.isdisjoint(parts(rate))

    @cached_property
    def _weights(self) -> dict[Term, Term]:
        return {w: normal(coefficient(self.error, w)) for w in atoms(self.error)}

    @property
    def is_bounded(self) -> bool:
        """Whether the error is a combination of gradients, with numbers for weights."""
        g = self.setting.problem.equations.gradient.args[0]
        return all(w.args[:1] == (g,) and c.op == ops.NUMBER for w, c in self._weights.items())

    @property
    def most(self) -> Term:
        """The largest |error[t]|^2."""
        if not self.is_bounded:
            raise ProofError("the hint's errors have no bound")
        return normal(number(sum(abs(c.value) for c in self._weights.values()) ** 2) * self._squared_gradient)

    @cached_property
    def bounded(self) -> Theorem:
        """That |error[t]|^2 is at most `most` in every round."""
        case, goal = self.rounds.always.up_to(T), squared(self.error) <= self.most
        facts = [self._gradient_bounded(w.args[1], case) for w in atoms(self.error)]
        if (theorem := auto.within(2.0, lambda: auto.prove(facts, goal))) is None:
            raise ProofError("the hint's errors were not bounded")
        return throughout(T, theorem)

    def _gradient_bounded(self, k: Term, case: Case) -> Theorem:
        problem, g = self.setting.problem, in_round(self.setting.problem.equations.gradient, k)
        goal, is_late = squared(g) <= self._squared_gradient, k >= 1
        known = case.counting(is_late).at(self.setting.h["bounded", problem.equations.gradient].theorem, k)
        positive = self.rounds.shown(problem.G > 0, case)
        if problem.kind.norm != "2":
            low = ZERO if problem.kind.norm == "experts" else -problem.G
            known = cited(sizes.length_in_a_cube, known, positive, g=g, low=low, G=problem.G)
        else:
            known = cited(squares_in_order, known, a=length(g), b=problem.G)
        late = linarith(goal, known)
        with suppress(ProofError):
            return applied(rules.discharge(is_late, late), case.count(is_late))
        early = case.counting(~is_late)
        none = rules.rewrite(
            early.count(equal(0, k)),
            function(t, equal(problem.equations.gradient, ZERO_VECTOR)),
            self.setting.h["no gradient yet",].theorem,
        )
        return by_cases(
            is_late, late, moved(self.rounds.shown(self._squared_gradient >= 0, case), none, goal)
        )

    def adaptive(self, rate: Term) -> Theorem | None:
        """Return AdaGrad's bound, or its like, if the rate is at most a power of the errors' total."""
        short = self.rounds.state.shortest(rate)
        algebra, lags = Algebra(), self.lags(short)
        formula, total = algebra.formula(short), algebra.symbol(self.total(t - 1 if lags else t))
        if (
            (leading := leading_power(formula, total)) is None
            or leading[1] >= 0
            or (lags and not self.is_bounded)
        ):
            return None
        scale, power = leading[0], -leading[1]
        if t in algebra.term(scale).free:
            return None
        for slope, start in _radicands(formula, total):
            k, first = algebra.term(slope), algebra.term(start)
            first = normal(first - k * self.most) if lags else first
            if t not in first.free and usually(first >= 0):
                using = [self.bounded] if lags else []
                radicand = (self.total(t) if k is ONE else k * self.total(t)) + first
                c = algebra.term(scale * slope**power)
                with suppress(ProofError):
                    if power == _HALF:
                        return self._roots(rate, radicand, k, c, using)
                    return self._powers(rate, radicand, c / k, algebra.term(1 - power), using)
        return None

    def _roots(self, rate: Term, radicand: Term, k: Term, c: Term, using: list[Theorem]) -> Theorem:
        every, before, term = self.rounds.every, in_round(radicand, t - 1), k * squared(self.summed_error)
        premises = (
            every(rate * make(ops.SQRT, radicand) <= c, T, *map(self._about_lengths, using)),
            rules.conjoin(self.rounds.always.count(T >= 0), self.rounds.shown(c >= 0, self.rounds.always)),
            every(before >= 0, T + 1),
            every(term >= 0),
            every(equal(radicand, before + term)),
        )
        sequences = {name: function(t, x) for name, x in {"eta": rate, "q": term, "a": before}.items()}
        scaled = cited(adaptive_sums.adagrad_sum, *premises, **sequences, c=c, T=T)
        return linarith(self.weighted(rate) <= scaled.conclusion.args[1] / k, scaled)

    def _powers(self, rate: Term, radicand: Term, c: Term, exponent: Term, using: list[Theorem]) -> Theorem:
        algebra = Algebra()
        base = algebra.formula(radicand)
        power = algebra.formula(exponent)
        integral = c * algebra.term(sympy.log(base) if power == 0 else base**power / power)
        claim = rate * squared(self.error) <= integral - in_round(integral, t - 1)
        each = self.rounds.every(claim, T, *map(self._about_lengths, using))
        return self._telescoped(rate, summed(each), in_round(integral, t - 1))

    def _about_lengths(self, bounded: Theorem) -> Theorem:
        """Return the bound on the errors, with their length spelt as rewriting leaves it."""
        case = self.rounds.always.up_to(T)
        return throughout(T, restated(case.at(bounded), normal(length(self.error)) ** 2 <= self.most))

    def _telescoped(self, rate: Term, steps: Theorem, potential: Term) -> Theorem:
        whole = self.rounds.always.met(telescoping(1, T, function(t, potential)))
        return linarith(
            self.weighted(rate) <= in_round(potential, T + 1) - in_round(potential, 1), steps, whole
        )

    def weighted(self, rate: Term) -> Term:
        return over_rounds(rate * squared(self.error))

    def caught_up(self, rate: Term, later: Theorem) -> Theorem:
        """Return a bound, from one for the next round's rate. Lagging costs at most one round's error."""
        every, following, most = self.rounds.every, in_round(rate, t + 1), self.most
        premises = self.bounded, every(following <= rate), self.rounds.always.count(T >= 0)
        values = {"eta": function(t, rate), "q": function(t, squared(self.error))}
        lag = cited(adaptive_sums.lagging_sum, *premises, **values, Q=most, T=T)
        last = self.rounds.always.at(every(most * following >= 0), T)
        return linarith(
            self.weighted(rate) <= later.conclusion.args[1] + most * in_round(rate, 1), lag, later, last
        )

    def scheduled(self, rate: Term) -> Theorem:
        """Return a bound in T and the largest error, for a rate that is a falling formula in t."""
        state, always, case = self.rounds.state, self.rounds.always, self.rounds.always.up_to(T)
        now, then = (state.resolved(in_round(rate, t + k), 1) for k in (0, 1))
        if _has_cases(now) and not _has_cases(then):
            return self.caught_up(rate, self.scheduled(in_round(rate, t + 1)))
        product = rules.multiply(case.at(self.rounds.every(rate >= 0)), case.at(self.bounded))
        each = summed(throughout(T, linarith(rate * squared(self.error) <= self.most * rate, product)))
        integrals = (self._by_integral(rate, formula) for formula in _majorants(state.simplified(now, 1)))
        steps = next(filter(None, integrals), None) or trivially(over_rounds(rate) <= over_rounds(rate))
        scaled = rules.multiply(self.rounds.shown(self.most >= 0, always), steps)
        return linarith(self.weighted(rate) <= self.most * steps.conclusion.args[1], each, scaled)

    def first_round(self, product: Term) -> Theorem:
        """Return a bound on <c g[1], v> by the lengths, as the first hint's term needs."""
        hint, v = product.args
        c, from_start = normal(coefficient(hint, atoms(hint)[0])), self.setting.problem.U
        size = from_start if normal(from_start) is normal(length(v)) else length(v)
        goal = product <= number(abs(c.value)) * make(ops.SQRT, self._squared_gradient) * size
        facts = [self._gradient_bounded(ONE, self.rounds.always), *self.rounds.always.facts]
        if (theorem := auto.within(2.0, lambda: auto.prove(facts, goal))) is None:
            raise ProofError("the first hint was not bounded")
        return theorem

    def _by_integral(self, rate: Term, formula: Term) -> Theorem | None:
        """Return that the sum of the rates is at most the first value and the integral of the formula."""
        always, real = self.rounds.always, as_real(function(t, formula))
        if real is None or (integral := antiderivative(real)) is None:
            return None
        bound = in_round(formula, 1) + integral(t) - integral(1)
        claim, case = earlier_total(rate, t) <= bound, always.up_to(T - 1)
        try:
            first = self.rounds.shown(in_round(rate, 1) <= in_round(bound, 1), always)
            step = self.rounds.shown(in_round(rate, t + 1) <= in_round(bound, t + 1) - bound, case)
        except ProofError:
            return None
        laws = empty(earlier_total(rate, ZERO)), *(peel_last(earlier_total(rate, k)) for k in (ONE, t + 1))
        none, one, last = (case.met(law) for law in laws)
        base = linarith(in_round(claim, 1), first, none, one)
        following = linarith(in_round(claim, t + 1), rules.assume(claim), step, last)
        return always.at(inductively(claim, T, base, following), T)


def _radicands(formula: sympy.Expr, total: sympy.Symbol) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Yield k and b for each k * total + b that is raised to a power, and last the total itself."""
    for power in sorted(formula.atoms(sympy.Pow), key=sympy.default_sort_key):
        start, rest = power.base.as_independent(total, as_Add=True)
        if start != 0 and rest != 0 and not (slope := rest / total).has(total):
            yield (slope, start) if slope.is_Rational else (sympy.S.One, start / slope)
    yield sympy.S.One, sympy.S.Zero


def _has_cases(rate: Term) -> bool:
    return any(test_of(part) is not None for part in parts(rate))


def _majorants(rate: Term) -> Iterator[Term]:
    """Yield a formula in t, and then the power of t that it approaches."""
    yield rate
    algebra = Algebra()
    if (leading := leading_power(algebra.formula(rate), ROUND)) is not None:
        yield algebra.term(leading[0] * ROUND ** leading[1])
