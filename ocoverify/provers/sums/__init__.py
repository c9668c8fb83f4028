"""Claims about sums, products and recursions up to a symbolic horizon.

`search` lists the methods. Each ends in a `Step` (`steps`), which picks the facts near one round
(`grounding`), tries the step on random numbers (`samples`) and hands it to the other provers.

- For terms that are formulas in the index: `closed_forms`, `integrals`, `capped`, `majorants` and
  `convolutions`.
- For unknown sequences: induction (`horizon`), strengthened by `potentials`, `invariants` or
  `running_totals`.
- For both: `termwise`, `cauchy_jensen` and `reductions`.

`laws` and `induction` also serve the authors of proofs.
"""

from collections.abc import Sequence
from contextvars import ContextVar

from ...kernel.terms import INT, Term, cached, subterms
from ...kernel.theorem import Theorem

# Set while the other provers work on a step of ours, so that they do not hand it back.
DELEGATED: ContextVar[bool] = ContextVar("delegated", default=False)


@cached
def _spans_rounds(formula: Term) -> bool:
    """Whether it has a sum, a product, or a quantifier over the integers."""
    binders = (part for part in subterms(formula) if part.op in ("sum", "product", "forall"))
    return any(binder.args[-1].sort[0] == INT for binder in binders)


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    related = [fact.conclusion for fact in facts if fact.conclusion.free & goal.free]
    if DELEGATED.get() or not any(map(_spans_rounds, [goal, *related])):
        return None
    from .search import search  # NumPy and the solvers load only now

    return search(facts, goal, effort)
