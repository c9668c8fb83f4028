"""Claims about sums, products and recursions up to a symbolic horizon.

`search` lists the methods. Each ends in a `Step` (`steps`), which picks the facts near one round
(`grounding`), tries the step on random numbers (`samples`) and hands it to the other provers.

- For terms that are formulas in the index: `closed_forms`, `integrals`, `capped`, `majorants` and
  `convolutions`.
- For unknown sequences: induction (`horizon`), strengthened by `potentials`, `invariants`,
  `running_totals` or `unrolling`.
- For both: `termwise`, `cauchy_jensen` and `reductions`.

`laws` and `induction` also serve the authors of proofs.
"""

from collections.abc import Sequence
from contextvars import ContextVar

from ...kernel.terms import Term
from ...kernel.theorem import Theorem
from ..formulas import spans_rounds

# Set while the other provers work on a step of ours, so that they do not hand it back.
DELEGATED: ContextVar[bool] = ContextVar("delegated", default=False)


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    related = [fact.conclusion for fact in facts if fact.conclusion.free & goal.free]
    if DELEGATED.get() or not any(map(spans_rounds, [goal, *related])):
        return None
    from .search import search  # NumPy and the solvers load only now

    return search(facts, goal, effort)
