"""The turns that potentials, regret bounds and worst cases take on a learner with one loss."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from ...errors import InputError
from ...kernel.definedness import Statement
from ...kernel.terms import ZERO, Term
from ...kernel.verdict import unknown
from ...limits import OutOfTime, stopped_after, tick
from ...prover.deciding import limit_in_words, with_grace
from ...prover.potentials.signs import Unproved
from ...prover.search import surviving_crashes
from ...tracing.numbers import ROUND
from ...worstcase.setting import Setting
from ..caveats import advice_on, notes_on
from ..formulas import formula_of, has_data
from ..names import t, term_of
from ..potentials import analysis
from ..potentials.claims import read_bound, read_conditions, refutation, shortfalls
from ..potentials.model import Instances, Model
from ..potentials.recurrence import Recurrence
from ..potentials.units import expression
from ..problem import Problem, ProblemClass
from ..result import RegretBound
from ..stating import problem_of
from ..tuning import retuned
from .arguments import Rate, Rates, rate_of
from .batch import from_regret
from .claims import at_most_the_claim, plainer, read_rate, searched, seems_below
from .invariants import Run
from .means import Means
from .problem import NoisyProblem, RateProblem, measured, rate_problem
from .reductions import Reduction

_SHORT, _LONG = 8, 64  # rounds of a worst case that may refute a rate
_UNBOUNDED_START = "; with G=None on a domain, nothing bounds f at the start"
_LAST_OF_LIPSCHITZ = '; with no smoothness, most learners have a rate only for objective="average" or "best"'


def rate_bound(
    learner: Any,
    kind: ProblemClass,
    given: Any,
    claim: Any,
    timeout: float | None,
    regret: Callable[..., RegretBound],
    linear: Callable[[], Recurrence | None],
) -> RegretBound:
    """Return the verdict on one loss. `regret(timeout=...)` bounds the same learner's regret."""
    setting = kind.setting
    if setting.G is None and setting.smoothness is None:
        raise InputError("with G=None nothing bounds the loss: give its smoothness")
    if not kind.is_euclidean and (setting.G is None or setting.variance is not None):
        raise InputError("G=None and variance= take no domain, norm or exp_concavity")
    is_batch = setting.objective != "last" and setting.G is not None and setting.variance is None
    search = _Search(
        setting, timeout, partial(regret, timeout=timeout) if is_batch else None, learner, linear
    )
    try:
        online = problem_of(learner, kind, given)
    except InputError:  # a learner that keeps whole losses has only a regret bound
        if not is_batch or (recurrence := linear()) is None:
            raise
        model = Model(recurrence, setting)
        model = Model(recurrence, setting, read_conditions(given, model))
        search.instances, play = model, model.combination(recurrence.play, t)
        search.statement = lambda bound: Statement(measured(setting.objective, play) <= bound)
        return search.settled(None if claim is None else term_of(read_bound(claim, model)))
    bounded = replace(online.setting, G=online.setting.G or sympy.S.One)  # a replay needs one
    notes = notes_on(replace(online, kind=replace(online.kind, setting=bounded)))
    search.about(rate_problem(online)).notes = notes
    return search.settled(None if claim is None else read_rate(claim, online, learner))


@dataclass
class _Search:
    setting: Setting
    timeout: float | None
    regret: Callable[[], RegretBound] | None = None
    learner: Any = None
    linear: Callable[[], Recurrence | None] = lambda: None
    problem: RateProblem | NoisyProblem | None = None
    instances: Instances = field(init=False)
    statement: Callable[[Term], Statement] = field(init=False)
    bounds: list[sympy.Expr] = field(default_factory=list)  # those found so far
    advice: str = ""
    notes: tuple[str, ...] = ()

    def about(self, problem: RateProblem | NoisyProblem) -> _Search:
        self.problem, self.statement, setting = problem, problem.statement, problem.setting
        self.instances = Instances(problem.parameters, setting, problem.given)
        if setting.objective == "last":
            self.advice = _LAST_OF_LIPSCHITZ * (setting.smoothness is None)
        else:
            self.advice = _UNBOUNDED_START * (setting.G is None and setting.constrained)
        self.advice = advice_on(problem) or self.advice
        return self

    def settled(self, claim: Term | None) -> RegretBound:
        """Return the verdict on the claim or, with none, the first rate that is proved."""
        result, stopped = None, f" within {limit_in_words(self.timeout)}"
        with suppress(OutOfTime), with_grace(self.timeout), stopped_after(self.timeout, analysis.WORK):
            result, stopped = self._best() if claim is None else self._judged(claim), ""
        tick()  # an enclosing limit still ends the caller
        if result is None:
            reason = f"the best rate found is {self.bounds[0]}" if self.bounds else "no rate was found"
            reason += ", and no loss was found that exceeds the claim" * (claim is not None)
            reason += stopped + self.advice * (not self.bounds)
            statement = self.statement(ZERO if claim is None else claim)
            result = RegretBound(statement, unknown(statement, reason), problem=self.problem)
        claimed = None if claim is None else formula_of(claim, self.problem)
        return replace(result, claim=claimed, measure=_measure(self.setting))

    def _best(self) -> RegretBound | None:
        if (result := next(self._proved(None), None)) and (plain := plainer(self.bounds[-1])) is not None:
            return at_most_the_claim(result, term_of(plain)) or result
        return result

    def _judged(self, claim: Term) -> RegretBound | None:
        formula, problem = expression(claim), self.problem
        for rate in self._proved(formula):
            if (result := at_most_the_claim(rate, claim)) is not None:
                return result
        result = self._refuted(claim, range(1, _SHORT + 1))
        if result is None and isinstance(problem, RateProblem) and (proof := searched(problem, claim)):
            return replace(proof, notes=self.notes)
        if result is None and self.setting.variance is None:  # with noise a long program is dear
            return self._refuted(claim, range(_SHORT + 1, _LONG + 1))
        return result

    def _refuted(self, claim: Term, horizons: range) -> RegretBound | None:
        if self.problem is not None and not self.problem.kind.is_euclidean:
            return None
        formula = expression(claim)
        suspects = [x for x in shortfalls(formula, self.bounds, self.instances) if x.horizon in horizons]
        if (found := refutation(formula, suspects, self.learner, self.instances, self.linear())) is None:
            return None
        verdict, worst, values = found
        named = {str(symbol): value for symbol, value in values.items()}
        return RegretBound(self.statement(claim), verdict, worst_case=worst, values=named)

    def _rates(self, problem: RateProblem | NoisyProblem) -> Iterator[Rate]:
        rates, found = Rates(problem), []
        with surviving_crashes():
            found = rates.found()
        self.advice = _lacking(rates.needs) or self.advice
        yield from found
        if self.regret is None:  # which would give the same
            with surviving_crashes(), suppress(Unproved):
                run, means = Run(rates.plain), Means(problem)
                yield from (rate_of(run, means, x) for x in Reduction(run, means).estimates())

    def _proved(self, most: sympy.Expr | None) -> Iterator[RegretBound]:
        """Yield the theorems that seem to be no weaker than this, the best first."""
        if (problem := self.problem) is not None and problem.kind.is_euclidean:
            for rate in self._rates(problem):
                if most is not None and not seems_below(rate.bound, most, self.instances):
                    self.bounds.append(rate.bound)
                    continue
                argument = None
                with surviving_crashes(), suppress(Unproved):
                    argument = rate.argument()
                if argument is not None:
                    self.bounds.append(rate.bound)
                    verdict = problem.verdict(argument.bound, argument.theorem)
                    result = RegretBound(verdict.statement, verdict, None, (argument,), problem=problem)
                    yield replace(result, notes=self.notes, retune=_tuned)
        if self.regret is not None and (rate_ := _by_regret(self.regret(), self.setting.objective)):
            self.bounds.append(expression(rate_.statement.claim.args[1]))
            yield rate_


def _measure(setting: Setting) -> str:
    value = f"f({setting.objective})"
    return f"{value if setting.variance is None else f'E[{value}]'} - f(u)"


def _lacking(needs: list[sympy.Expr]) -> str:
    """Return words on a condition for `given`, if a proof lacked one on the parameters alone."""
    polynomials = (x for x in map(sympy.numer, needs) if x.is_polynomial(ROUND) and not x.has(AppliedUndef))
    for need in (sympy.factor(sympy.LC(x, ROUND)) for x in polynomials):  # as in late rounds
        sums = [x for x in sympy.Mul.make_args(need) if x.is_positive is None]
        if len(sums) == 1 and (rest := need / sums[0]).is_positive is not None:
            terms = sympy.Add.make_args(sums[0] if rest.is_positive else -sums[0])
            high = sympy.Add(*(x for x in terms if not x.could_extract_minus_sign()))
            return f'; a proof needs a condition such as given="{high - sympy.Add(*terms)} <= {high}"'
    return ""


def _by_regret(regret: RegretBound, objective: str) -> RegretBound | None:
    in_horizon: RegretBound | None = regret
    if regret and has_data(regret.statement.claim.args[1]):
        in_horizon = regret.counterpart() if regret.counterpart else None

    def retune(result: RegretBound, name: Any) -> RegretBound:
        tuned = regret.tuned(name)
        if (rate := _by_regret(tuned, objective)) is None:
            raise InputError(f"no rate was proved at the best value, {tuned.values}")
        return replace(rate, values=tuned.values, measure=result.measure).written_in(result.symbols)

    with suppress(Unproved):
        return replace(from_regret(in_horizon, objective), retune=retune) if in_horizon else None
    return None


@analysis.independently()
def _tuned(result: RegretBound, name: Any) -> RegretBound:
    def settle(problem: Problem) -> RegretBound:
        assert isinstance(problem, RateProblem | NoisyProblem)
        return _Search(problem.setting, None, notes=result.notes).about(problem).settled(None)

    return retuned(settle, result, name)
