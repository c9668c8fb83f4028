"""Hypotheses that say more in the kernel than their author meant.

A hypothesis holds only where it is defined, so `log(x) <= 1` rightly says that x > 0. But `gamma(x) > 1`
should not say so, nor should `forall(a[t] == 1/t, (t, 0, T))` say that T < 0.
"""

from __future__ import annotations

from functools import partial

from ..kernel import rules
from ..kernel.display import show
from ..kernel.meaning import Statement, defined, domain, true
from ..kernel.normal import poly
from ..kernel.terms import INT, TRUE, Term, any_of, subterms
from ..kernel.verdict import Verdict, unknown
from . import auto
from .counterexamples.search import Search
from .counterexamples.undefined import domain_conditions
from .formulas import flattened

_SECONDS, _WORK = 2.0, 0.05  # for one proof, and for one search for an undefined point


def unless_narrowed(verdict: Verdict) -> Verdict:
    """The verdict, or `unknown` if it is a proof under hypotheses that rule out points by accident."""
    reason = verdict and _narrowing(verdict.statement)
    return unknown(verdict.statement, reason) if reason else verdict


def _narrowing(statement: Statement) -> str | None:
    parts = [part for hypothesis in statement.given for part in flattened("and", hypothesis)]
    undisputed = [part for part in parts if not any(map(_convention, subterms(part)))]
    for part in parts:
        tables = [_convention(table) for table in subterms(part) if table.op == "table"]
        for term, condition in domain_conditions(part):
            if convention := _convention(term) or next(filter(None, tables), None):
                goals = (condition, any_of(condition, true(statement.claim)))
                if not any(_follows(undisputed, goal, auto.NORMAL) for goal in goals):
                    return f"in {show(term)}, {convention}; state that as a hypothesis of its own"
            elif _depends_on_range_alone(term, condition, part):
                counts = tuple(h for h in parts if h is not part and _is_about_integers(h))
                is_met = _follows(list(counts), condition, auto.QUICK)
                if not is_met and Search(Statement(condition, counts)).run(_WORK) is not None:
                    return f"the hypothesis {show(part)} ranges over a point where {show(term)} is undefined"
    return None


def _convention(term: Term) -> str | None:
    """How the kernel's domain for the outermost operation is smaller than in some textbooks."""
    if term.op in ("gamma", "loggamma", "digamma", "trigamma") and term.args[0].sort != INT:
        return "Gamma is known only for positive arguments"
    if term.op == "table" and defined(term) is not TRUE:
        return "a table needs every entry to be defined"
    if term.op == "pow" and not term.args[1].free:
        exponent = poly(term.args[1]).constant()
        if exponent is not None and exponent.q > 1 and exponent.q % 2:
            return "an odd root is taken only of a nonnegative number"
    return None


def _depends_on_range_alone(term: Term, condition: Term, hypothesis: Term) -> bool:
    """Whether only the limits of a bound variable decide if a hypothesis that needs `term` is defined."""
    used = domain(term).free
    if not used or used & hypothesis.free or any(p.op in ("or", "exists") for p in subterms(hypothesis)):
        return False
    # Coordinates 1 to d do say that d <= dim.
    return not condition.free if term.op == "unit" else _is_about_integers(condition)


def _is_about_integers(formula: Term) -> bool:
    return all(variable.sort == INT for variable in formula.free)


def _follows(hypotheses: list[Term], goal: Term, effort: int) -> bool:
    facts = [rules.assume(true(hypothesis)) for hypothesis in hypotheses]
    return auto.within(_SECONDS, partial(auto.prove, facts, goal, effort)) is not None
