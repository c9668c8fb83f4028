from collections.abc import Sequence

from ...kernel.terms import Term
from ...kernel.theorem import Theorem


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    return None
