"""Evaluating a theorem that is written with `E`, `E[t]` and `known`. Time t knows the first t draws."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from sympy import Eq

from ..errors import InputError
from ..kernel.sorts import INT, REAL
from ..language import nodes
from ..language.evaluator import Bound, Check, Compute
from ..language.failure import Failure
from ..language.nodes import Expr
from ..language.numeric import Evaluation, Valuation
from ..language.probability_space import is_random, plain_name
from ..language.random_updates import varies
from ..language.randomness import drawn_from, known
from ..online.run import Run
from ..prover.tactics.lemma import Lemma
from .confirming import TOLERANCE, Confirming, Values
from .enumerating import Outcome, RandomEntry
from .trials import Trial

_OUTCOME = "#outcome"


def _random_sorts(lemma: Lemma) -> dict[str, Any]:
    return {plain_name(x): x.sort[1] for x in lemma.statement.variables if is_random(x)}


class OnOutcomes(Valuation):
    """A lemma's values on finitely many outcomes. `random` gives those of its random names at one."""

    def __init__(
        self,
        lemma: Lemma,
        trial: Trial,
        chances: Mapping[Outcome, float],
        random: Callable[[Outcome], Values],
        dimension: int | None = None,
    ) -> None:
        self.random_values, self.random_sorts, self.chances = random, _random_sorts(lemma), chances
        fixed = {x: value for x, value in trial.values.items() if x not in self.random_sorts}
        super().__init__(fixed, trial.samples, dimension, TOLERANCE)
        self.outcomes = [w for w, chance in chances.items() if chance > 0]
        self.current = self.outcomes[0]
        self.at, self.alike = cache(self._at), cache(self._alike)

    def _at(self, w: Outcome) -> Bound:
        values = self.random_values(w)
        return {
            _OUTCOME: w,
            **{x: self.converted(values[x], sort, x) for x, sort in self.random_sorts.items()},
        }

    def _alike(self, past: tuple[float, ...]) -> dict[Outcome, float]:
        """Return the law of the outcome, given its first draws."""
        law = {w: self.chances[w] for w in self.outcomes if w[: len(past)] == past}
        total = sum(law.values())
        return {w: chance / total for w, chance in law.items()}

    def _given(self, time: Compute, bound: Bound) -> dict[Outcome, float]:
        return self.alike(bound[_OUTCOME][: max(time(bound), 0)])

    def prepared(self, written: Any, changed: Values, compile: Any) -> tuple[Expr, Any, Bound]:
        here = self.at(self.current)
        expr, closure, bound = super().prepared(written, {**changed, **here}, compile)
        return expr, closure, bound | here

    def check(self, statement: Expr, changed: Values) -> Evaluation:
        """Return how a statement fares at the first outcome that breaks it, or else at the last."""
        for w in self.outcomes[: None if varies(statement) or statement.has(drawn_from) else 1]:
            self.current = w
            if not (result := super().check(statement, changed)):
                break
        return result

    def value(self, expr: Expr) -> Compute:
        if type(expr) is not nodes.E:
            return super().value(expr)
        body, time = self.value(expr.args[0]), self.value(expr.args[1]) if expr.args[1:] else lambda _: 0
        return lambda b: sum(chance * body(b | self.at(w)) for w, chance in self._given(time, b).items())

    def statement(self, expr: Expr) -> Check:
        if type(expr) is not known:
            return super().statement(expr)
        value, time = map(self.value, expr.args)

        def check(bound: Bound, wanted: bool) -> Failure | None:
            cases = (bound | self.at(w) for w in self.outcomes)
            firsts = ((b, b | self.at(next(iter(self._given(time, b))))) for b in cases)
            holds = all(self.compare(Eq, value(here), value(there), True) for here, there in firsts)
            return None if holds == wanted else Failure(expr)

        return check


@dataclass(eq=False, frozen=True, kw_only=True)
class FilteredEntry(RandomEntry):
    """A theorem with random names, which is evaluated on every outcome. Z[t] is draw t unless it is given."""

    def confirming(self, run: Run | Trial, **values: Any) -> Confirming:
        confirming, sorts = super().confirming(run, **values), _random_sorts(self)
        named = {"Z": lambda t, w: w(t), **confirming.valuation.named}
        if missing := sorted({"E", *sorts} - named.keys()):
            raise InputError(f"no value is given for {', '.join(missing)}; build the trial with ov.Draws")

        def value(name: str, w: Outcome) -> Any:
            return (lambda t: named[name](t, w)) if isinstance(sorts[name], tuple) else named[name](w)

        chances = {w: named["E"](w.__eq__) for w in confirming.samples[INT, REAL]}
        trial = Trial(values=named, samples=confirming.samples)
        confirming.valuation = OnOutcomes(self, trial, chances, lambda w: {x: value(x, w) for x in sorts})
        return confirming
