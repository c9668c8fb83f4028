"""Claims about sums, products and recursions up to a symbolic horizon."""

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
