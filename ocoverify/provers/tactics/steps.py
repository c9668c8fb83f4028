"""The search that justifies one step of a written proof."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...errors import InputError
from ...kernel.display import show
from ...kernel.meaning import Statement
from ...kernel.normal import normal, poly
from ...kernel.terms import INT, REAL, Term, cached
from ...kernel.theorem import Theorem
from ...kernel.verdict import Verdict
from ...limits import OutOfTime, tick, time_limit
from .. import auto
from ..counterexamples.instances import written_point
from ..counterexamples.search import Search
from ..logic import conjuncts
from ..refutation import decomposed, prove_basic
from ..sums.laws import unfolding

STEP_SECONDS = 20
_REFUTING_WORK = 0.1


class ProofError(InputError):
    """A step of a written proof could not be justified."""


@cached
def is_side_condition(formula: Term) -> bool:
    """Whether a fact is slight enough to go without saying: a sign, a range, a membership."""
    formula = normal(formula)
    match formula.op, formula.args:
        case "le" | "lt" | "eq", (_, gap) if gap.sort in (INT, REAL):
            atoms, size = poly(gap).atoms(), len(poly(gap).terms)
            counts = gap.sort == INT and all(atom.op in ("var", "bound", "dim") for atom in atoms)
            return counts or (len(atoms) <= 2 and (size == 1 or (size == 2 and gap.depth < 8)))
        case "forall", (predicate,):
            return predicate.sort[0] == INT and is_side_condition(predicate.args[0])
        case "and" | "or" | "not", parts:
            return all(map(is_side_condition, parts))
    return formula.op == "apply"


def quickly(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    """For guards and other side conditions."""
    return prove_basic(facts, goal, None)


def _search(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    return quickly(facts, goal) or auto.prove(facts, goal, auto.NORMAL)


def _refuted(facts: Sequence[Theorem], goal: Term) -> Verdict | None:
    return Search(Statement(goal, tuple(dict.fromkeys(fact.conclusion for fact in facts)))).run(
        _REFUTING_WORK
    )


def _counterexample(facts: Sequence[Theorem], others: Sequence[Theorem], goal: Term) -> str:
    """Words for values that meet all that is known and break the step, if a short search finds some."""
    if (found := _refuted(facts, goal)) is None:
        return ""
    if others and (found := _refuted([*facts, *others], goal)) is None:
        return ". It needs more than the facts that it was given: if others imply it, pass them"
    names = {x.value for x in goal.free}
    point = written_point({name: x for name, x in (found.counterexample or {}).items() if name in names})
    return f". It does not follow from the facts given{', as at ' * bool(point)}{point}"


def justified(facts: Sequence[Theorem], goal: Term, known: Callable[[], Sequence[Theorem]] = list) -> Theorem:
    """Prove a step, never on z3's word, or raise `ProofError` naming the part that fails.

    `known` gives all the facts in scope, which the values in that error must meet.
    """

    def or_fail(facts: Sequence[Theorem], part: Term) -> Theorem:
        try:
            with time_limit(STEP_SECONDS, of_work=True):
                theorem = unfolding(_search)(facts, part)
        except OutOfTime:
            tick()
            theorem = None
        if theorem is None:
            why = _counterexample(facts, [fact for fact in known() if fact not in facts], part)
            raise ProofError(f"no proof was found for the step {show(part)}{why}")
        return theorem

    theorem = decomposed([part for fact in facts for part in conjuncts(fact)], goal, or_fail)
    assert theorem is not None
    return theorem
