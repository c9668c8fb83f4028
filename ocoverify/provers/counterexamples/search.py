"""The search as a whole: many horizons and dimensions at once, with most effort on the smallest."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, product

import numpy as np
from flint import fmpq

from ...errors import LimitError
from ...kernel.evaluation import Evaluator
from ...kernel.intervals import Undecided
from ...kernel.meaning import Statement
from ...kernel.terms import Term, all_of, substitute
from ...kernel.theorem import Theorem
from ...kernel.verdict import Verdict
from ...limits import tick
from .. import auto
from .attacking import Attack, Lead
from .confirming import confirm
from .floats import Unsupported
from .formulas import numbers_in
from .grounding import horizons, uses_dimension
from .problem import Problem
from .templates import filled, function_templates, sequence_templates

_HORIZONS = (1, 2, 3, 4, 0, 5, 6, 8, 12, -1, 20, 40, 100, 300, 1000)
_DIMENSIONS = (1, 2, 3, 4, 6, 10)
_MAX_SHAPES = 120
_PATIENCE = 0.4  # work to spend on finding a rational point, before proving things about an irrational one
_PROOF_SECONDS = 1.0


@dataclass(order=True)
class _Front:
    """One horizon, dimension and choice of templates. The least `turn` goes next."""

    turn: float
    weight: float
    templates: Mapping[Term, Term] = field(compare=False)
    fixed: Mapping[Term, int] = field(compare=False)
    dimension: int = field(compare=False)
    problem: Problem | None = field(compare=False, default=None)
    leads: Iterator[Lead] = field(compare=False, default=iter(()))


def _horizon_values(statement: Statement, variables: Sequence[Term]) -> list[dict[Term, int]]:
    """Values that the hypotheses allow, small ones first. Those beside the statement's numbers are tried too."""
    whole = all_of(statement.claim, *statement.given)
    stated = {
        int(n.value) + k for n in numbers_in(whole) if n.op == "number" and 5 < n.value < 2000 for k in (0, 1)
    }
    values = [*_HORIZONS, *sorted(stated - set(_HORIZONS))[:6]]
    about = all_of(*(h for h in statement.given if h.free <= set(variables)))
    ranks = (
        r
        for top in range(len(values))
        for r in product(range(top + 1), repeat=len(variables))
        if max(r, default=0) == top
    )
    choices = (
        {x: values[r] for x, r in zip(variables, rank, strict=True)}
        for rank in islice(ranks, 2000 if variables else 1)
    )
    allowed = (c for c in choices if Evaluator({x: fmpq(n) for x, n in c.items()}).truth(about) is not False)
    return list(islice(allowed, 40))


def _fronts(statement: Statement) -> list[_Front]:
    dimensions = _DIMENSIONS if uses_dimension(statement) else _DIMENSIONS[:1]
    fronts = []
    for kind, functions in enumerate(function_templates(statement)):
        variables = horizons(substitute(all_of(statement.claim, *statement.given), functions))
        values = _horizon_values(statement, variables)
        for (rank, fixed), dimension in product(enumerate(values), dimensions):
            length = max([1, *fixed.values()])
            weight = (1 + rank / 3) * (1, 1, 1.5, 4, 8, 16)[dimensions.index(dimension)] * (1 + kind / 2)
            start = 1e-3 * (weight * dimension * math.sqrt(length) + length * dimension - 2)
            fronts.append(_Front(start, weight, functions, fixed, dimension))
        for rank, sequences in enumerate(islice(sequence_templates(statement), 12)):
            fronts.append(_Front(0.03 * (1 + rank), 2 + rank, functions | sequences, {}, 1))
    return sorted(fronts)[:_MAX_SHAPES]


class Search:
    """A search for a counterexample that can be paused. It takes the same course in every run."""

    def __init__(self, statement: Statement, facts: Sequence[Theorem] = ()) -> None:
        self.statement, self.facts, self.work = statement, facts, 0.0
        self._postponed: list[tuple[Problem, Mapping[Term, Term]]] = []
        self._tried: set[tuple[Term, ...]] = set()
        self._next_proof = _PATIENCE

    @cached_property
    def _fronts(self) -> list[_Front]:
        return _fronts(self.statement)

    @property
    def is_over(self) -> bool:
        return not self._fronts and not self._postponed

    def run(self, work: float) -> Verdict | None:
        """Carry on for about `work` seconds of an idle core. Raises `OutOfTime` at the time limit."""
        end = self.work + work
        while self.work < end and not self.is_over:
            tick()
            with np.errstate(all="ignore"):
                verdict = self._step()
            if verdict is not None:
                return verdict
        return None

    def _step(self) -> Verdict | None:
        if self._postponed and (self.work >= self._next_proof or not self._fronts):
            self._postponed.sort(key=lambda lead: -sum(len(repr(value)) for value in lead[1].values()))
            self._next_proof = 1.3 * self.work
            return self._confirmed(*self._postponed.pop(), needs_proof=True)
        front = heapq.heappop(self._fronts)
        before = front.problem.work if front.problem else 0
        try:
            if front.problem is None:
                front.problem = Problem(self.statement, front.templates, front.fixed, front.dimension)
                front.problem.work += 6e-5 * front.problem.cost
                front.leads = iter(Attack(front.problem))
            lead = next(front.leads)
        except (StopIteration, Unsupported, LimitError):
            return None
        problem = front.problem
        self.work += (spent := problem.work - before + 1e-4)
        front.turn += spent * front.weight if lead is None else 0
        heapq.heappush(self._fronts, front)
        if (
            lead is None
            or (identity := (*problem.unknowns, *lead[0].values(), *problem.failures)) in self._tried
        ):
            return None
        self._tried.add(identity)
        if lead[1]:
            self._postponed.append((problem, lead[0]))
            return None
        front.turn += (
            0.01 * front.weight
        )  # in case the kernel disagrees, as it may about a spot-checked hypothesis
        heapq.heapify(self._fronts)
        self.work += 0.01
        return self._confirmed(problem, lead[0], needs_proof=problem.grounding.probed)

    def _confirmed(self, problem: Problem, point: Mapping[Term, Term], needs_proof: bool) -> Verdict | None:
        try:
            instance = filled(self.statement, problem.templates, problem.grounding, point)
        except Undecided:
            return None
        dimension = problem.grounding.dimension if uses_dimension(self.statement) else 0
        attempt = partial(
            confirm,
            self.statement,
            instance,
            dimension,
            self.facts,
            auto.NORMAL if needs_proof else auto.QUICK,
        )
        return auto.within(_PROOF_SECONDS if needs_proof else math.inf, attempt)
