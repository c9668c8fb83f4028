"""Theorems about a bandit learner, written with `E` and `drawn_from`, and their evaluation on its run."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..language.evaluator import Bound, Check
from ..language.failure import Failure
from ..language.nodes import Expr
from ..language.randomness import drawn_from
from ..online.bandit_runs import BanditRun
from ..online.drawing import rows_of
from ..online.run import Run
from .confirming import TOLERANCE, Confirmation, Confirming, Values
from .entries import Entry
from .enumerating import Outcome
from .filtered import OnOutcomes
from .trials import Reading, Trial

_MOST_OUTCOMES = 100  # unless one round alone has more
_NEGLIGIBLE = 1e-12


class _Path(NamedTuple):
    chance: float
    distributions: np.ndarray
    arms: np.ndarray  # from 0


def _paths(run: BanditRun) -> list[_Path]:
    """Return every way in which the draws of the run's first rounds could have gone."""
    d, repeater = run.domain.dimension, run.repeater()
    rounds = min(run.T, max(1, int(math.log(_MOST_OUTCOMES, max(d, 2)))))

    def after(chance: float, uniforms: list[float]) -> Iterator[_Path]:
        points, arms, _ = repeater.path(rows_of(run.gradients), np.array(uniforms))
        if len(uniforms) == rounds:
            yield _Path(chance, points, arms)
            return
        for p, end in zip(points[-1], points[-1].cumsum(), strict=True):
            if p > _NEGLIGIBLE:
                yield from after(chance * p, [*uniforms, end - p / 2])

    return list(after(1.0, []))


class _OnPaths(OnOutcomes):
    """An outcome is the sequence of the arms drawn."""

    def __init__(self, entry: Entry, trial: Trial, paths: Sequence[_Path]) -> None:
        drawn = {Outcome((path.arms + 1).tolist()): path for path in paths}
        # A weight that has rounded to 0 is kept just above it, so that a statement may divide by it.
        values = {w: {"x": np.maximum(path.distributions, 1e-300), "I": w} for w, path in drawn.items()}
        chances = {w: path.chance for w, path in drawn.items()}
        super().__init__(entry, trial, chances, values.__getitem__, paths[0].distributions.shape[1])

    def statement(self, expr: Expr) -> Check:
        if type(expr) is not drawn_from:
            return super().statement(expr)
        arm, law, time = map(self.value, expr.args)

        def check(bound: Bound, wanted: bool) -> Failure | None:
            is_drawn = 1 <= (t := time(bound)) <= len(self.current) and arm(bound) == self.current(t)
            holds = is_drawn and np.abs(law(bound) - bound["x"](t)).max() <= TOLERANCE
            return None if holds == wanted else Failure(expr)

        return check


class _ConfirmingPaths(Confirming):
    def __init__(self, entry: Entry, values: Values, paths: Sequence[_Path]) -> None:
        trial = Trial(values={**values, "T": len(paths[0].arms)})
        super().__init__(entry, trial, None, False)
        self.valuation, self.is_anytime = _OnPaths(entry, trial, paths), entry.anytime


class _ConfirmingRun(_ConfirmingPaths):
    """The whole statement on all outcomes of the first rounds, and the hypotheses on the whole run too."""

    def __init__(self, entry: Entry, run: BanditRun, values: Values) -> None:
        super().__init__(entry, values, _paths(run))
        own = _Path(1.0, np.vstack([run.iterates, run.final_iterate]), run.arms)
        self.whole = _ConfirmingPaths(entry, values, [own])

    def broken_hypothesis(self) -> Confirmation | None:
        broken = self.whole.broken_hypothesis()
        return super().broken_hypothesis() if broken is None else broken


@dataclass(eq=False, frozen=True, kw_only=True)
class BanditEntry(Entry):
    """A theorem in which x[t] is the distribution, I[t] the arm drawn, and no other name is random."""

    def confirming(self, run: Run | Trial, **values: Any) -> _ConfirmingRun:
        trial = Trial.of(run, values)
        if not isinstance(trial.run, BanditRun):
            raise InputError(f"{self.name} is confirmed on the run of a bandit learner")
        reading = Reading(trial.run, trial.values)
        read: Any = self.reads(reading) if self.reads else {}
        names = {x.value for x in self.statement.variables if x.value.isidentifier()} - set(read)
        return _ConfirmingRun(self, trial.run, {**read, **{name: getattr(reading, name) for name in names}})

    def bound_on(self, run: BanditRun) -> float:
        """Return the right side of the claim at the run's own horizon."""
        whole = self.confirming(run).whole
        return float(whole.valuation.compute(whole.claim.args[1], {}))
