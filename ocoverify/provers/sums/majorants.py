"""Comparing an explicit sum with a simpler one, in which one factor of each term is bounded."""

from __future__ import annotations

from collections.abc import Iterator

from ...kernel.normal import Poly, is_inverse, poly
from ...kernel.terms import INT, VEC, Term, function, substitute
from ...kernel.theorem import Theorem
from .. import auto
from ..logic import new_variable
from . import laws
from .horizon import Claim
from .termwise import throughout


def _stand_ins(atom: Term, t: Term, low: Term, high: Term) -> Iterator[Term]:
    """A factor's values at the ends of the range, and what a root or logarithm is below."""
    yield from (substitute(atom, {t: end}) for end in (high, low))
    if atom.op in ("sqrt", "log"):
        yield atom.args[0]
    elif is_inverse(atom) and atom.args[0].op == "add":
        yield from (1 / part for part in atom.args[0].args)


def majorants(claim: Claim) -> Iterator[Theorem]:
    """For the goal's only sum: a bound on the side that the goal needs."""
    gap = poly(claim.goal.args[1] - claim.goal.args[0]) if claim.goal.op in ("le", "lt") else Poly()
    sums = [atom for atom in gap.atoms() if atom.op == "sum" and atom.sort != VEC]
    if len(sums) != 1:
        return
    (series,), t = sums, new_variable("t", INT)
    low, high, each = series.args
    above = any(c < 0 for monomial, c in gap.terms.items() if series in monomial)
    for monomial in poly(each(t)).terms:
        for atom in dict.fromkeys(monomial):
            others = Poly.of(*(a for a in monomial if a is not atom)).term()
            for stand_in in _stand_ins(atom, t, low, high):
                bound = others * stand_in ** monomial.count(atom)
                comparison = each(t) <= bound if above else bound <= each(t)
                if (
                    every := throughout(claim.facts, series, function(t, comparison), auto.QUICK)
                ) is not None:
                    yield laws.summed(every)
