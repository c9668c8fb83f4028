from collections.abc import Sequence

from ...kernel.normal import normal
from ...kernel.terms import Term
from ...kernel.theorem import Theorem
from ..facts import atoms_in
from ..refutation import prove_basic
from .elementary import elementary_facts


def attempt(facts: Sequence[Theorem], goal: Term, effort: int) -> Theorem | None:
    known = elementary_facts(atoms_in(normal(goal)))
    return prove_basic([*known, *facts], goal) if known else None
