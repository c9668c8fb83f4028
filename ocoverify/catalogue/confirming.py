"""Evaluating a theorem's own statement on a run. This guards a statement, and proves nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from ..language import nodes
from ..language.numeric import evaluate, value_of
from ..language.trees import opened
from ..provers.tactics.lemma import Lemma
from .trials import Reading, Trial

TOLERANCE = 1e-7  # relative; steps come from solvers that are good to about 1e-8
_MOST_HORIZONS = 200
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Confirmation:
    """Truthy if the hypotheses and the conclusion all held."""

    theorem: str
    broken: str | None = None  # "hypothesis" or "conclusion"
    hypothesis: str | None = None  # the name of the broken one
    round: int | None = None  # the first in which something broke
    detail: str = ""
    ratio: float | None = None  # the largest of the smaller side to the larger, so that 1 is tight
    sides: tuple[
        tuple[int, float, float], ...
    ] = ()  # of its first inequality: round, smaller side, larger side

    def __bool__(self) -> bool:
        return self.broken is None

    def __repr__(self) -> str:
        if self:
            closest = f", at up to {self.ratio:.3g} of its bound" if self.ratio else ""
            return f"{self.theorem} holds on this run{closest}"
        what = f"its hypothesis {self.hypothesis!r}" if self.hypothesis else "its conclusion"
        when = f" in round {self.round}" if self.round is not None else ""
        return f"{self.theorem}: {what} is broken{when}. {self.detail}"


class _Check:
    def __init__(self, lemma: Lemma, trial: Trial) -> None:
        self.lemma, self.trial = lemma, trial
        self.claim, *given = lemma.expressions
        self.given = dict(zip(lemma.given, given, strict=False))
        self.reading = None if trial.run is None else Reading(trial.run, trial.values)
        self.dimension = None if trial.run is None else len(trial.run.x1)

    def completed(self, values: Values) -> Values:
        names = [x.value for x in self.lemma.statement.variables]
        if self.reading is None:
            return self.trial.values
        return {name: values[name] if name in values else getattr(self.reading, name) for name in names}

    def evaluate(self, formula: Any, values: Values, t: int | None) -> Any:
        samples = self.trial.samples
        if samples is None and self.reading is not None and _is_sampled(formula):
            points = self.reading.points(t)
            samples = [*points, *(float(point[0]) for point in points if len(point) == 1)]
        return evaluate(formula, values, samples, tolerance=TOLERANCE, dimension=self.dimension)

    def broken_hypotheses(
        self, values: Values, t: int | None, about: Values | None = None
    ) -> Iterator[Confirmation]:
        """The first failure of each hypothesis, or of each that mentions a name in `about`."""
        for name, hypothesis in self.given.items():
            if about is not None and not any(x.name in about for x in hypothesis.atoms(sympy.Symbol)):
                continue
            for at, formula, where in self.by_round(hypothesis, values, t):
                if (failure := self.evaluate(formula, where, at).failure) is not None:
                    at = failure.round if at is None else at
                    yield Confirmation(self.lemma.name, "hypothesis", name, at, str(failure))
                    break

    def by_round(
        self, formula: Any, values: Values, t: int | None
    ) -> Iterator[tuple[int | None, Any, Values]]:
        """A hypothesis about every round and every point is checked with each round's own sample points."""
        if isinstance(formula, nodes.forall) and self.reading is not None and _is_sampled(formula):
            index, limits, body = opened(formula)
            if len(limits) == 2:
                low, high = (int(value_of(limit, values, dimension=self.dimension)) for limit in limits)
                yield from ((at, body, {**values, index.name: at}) for at in range(low, high + 1))
                return
        yield t, formula, values

    def in_force(self, claim: Any, values: Values) -> Iterator[Any]:
        """The claim's parts, with those under a premise kept only if it holds."""
        if isinstance(claim, nodes.all_of):
            for part in claim.args:
                yield from self.in_force(part, values)
        elif not isinstance(claim, nodes.implies):
            yield claim
        elif self.evaluate(claim.args[0], values, None):
            yield from self.in_force(claim.args[1], values)

    def conclusion(self, instances: Sequence[tuple[int | None, Values]]) -> Confirmation:
        sides, ratios, equalities = [], [], False
        for t, values in instances:
            compared = []
            for part in self.in_force(self.claim, values):
                if not (result := self.evaluate(part, values, None)):
                    return Confirmation(self.lemma.name, "conclusion", round=t, detail=str(result))
                if part.is_Equality:
                    equalities = True
                elif result.left is not None:
                    low, high = sorted((float(result.left), float(result.right)))
                    compared.append((t or 0, low, high))
            sides += compared[:1]
            ratios += [low / high for _, low, high in compared if high > TOLERANCE]
        ratio = max(ratios, default=1.0 if equalities and not sides else None)
        return Confirmation(self.lemma.name, ratio=ratio, sides=tuple(sides))


def _is_sampled(formula: Any) -> bool:
    quantifiers = formula.atoms(nodes.Quantifier)
    return formula.has(nodes.Notion) or any(len(opened(each)[1]) < 2 for each in quantifiers)


def confirm(
    lemma: Lemma, trial: Trial, reads: Callable[[Reading], Any] | None, anytime: bool
) -> Confirmation:
    check = _Check(lemma, trial)
    read = reads(check.reading) if reads and check.reading else {}
    if isinstance(read, Mapping):
        values = check.completed(read)
        broken = min(check.broken_hypotheses(values, None), key=lambda each: each.round or 0, default=None)
        if broken is not None:
            return broken
        if not (anytime and check.reading and "T" in values):
            return check.conclusion([(values.get("T"), values)])
        horizons = np.unique(np.linspace(1, values["T"], _MOST_HORIZONS).round().astype(int)).tolist()
        return check.conclusion([(T, {**values, "T": T}) for T in horizons])
    rounds = [(t, check.completed(each)) for t, each in enumerate(read, 1)]
    for t, values in rounds:
        for broken in check.broken_hypotheses(values, t, read[t - 1] if t > 1 else None):
            return broken
    return check.conclusion(rounds)
