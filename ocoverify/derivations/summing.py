"""The field's usual argument: bound each round by the fall of a potential, and add up."""

from __future__ import annotations

from collections.abc import Iterator

from ..kernel import rules
from ..kernel.meaning import true
from ..kernel.normal import Poly, poly
from ..kernel.terms import INT, VEC, Term, between, function, substitute, subterms
from ..kernel.theorem import Theorem
from ..provers import auto
from ..provers.logic import new_variable, replaced
from ..provers.sums.laws import summed, telescoping
from ..provers.sums.signs import gathered
from .frames import is_entry
from .setting import Setting


def _entries(term: Term) -> Iterator[Term]:
    return filter(is_entry, subterms(term))


def _allowance(rest: Poly, low: Term, high: Term) -> Term:
    """What the bound allows, beyond its sums, as a function of the last round.

    A term about the first round stands for a potential. If the bound drops its last value, that is put back.
    """
    n, whole = new_variable("n", INT), rest.term()
    allowed = substitute(whole, {high: n}) if high.op == "var" else whole
    if not any(n in entry.free for entry in _entries(allowed)):
        starts = {e for e in _entries(whole) if e.args[1] is low}
        initial = Poly(
            [(m, c) for m, c in rest.terms.items() if any(e in starts for a in m for e in _entries(a))]
        )
        final = initial.term()
        for entry in starts:
            final = replaced(final, entry, entry.args[0](n + 1))
        allowed -= final
    return function(n, allowed)


def round_by_round(setting: Setting, claim: Term, effort: int) -> Theorem | None:
    if claim.op != "le" or claim.args[0].sort == VEC:
        return None
    sums, rest = gathered(poly(claim.args[1] - claim.args[0]))
    if len(sums) != 1:
        return None
    (low, high, each), t = sums[0].args, new_variable("t", INT)
    allowance, inside = _allowance(rest, low, high), between(low, t, high)
    one_round = allowance(t - 1) - allowance(t) <= each(t)
    frame = setting.frame([one_round], [rules.assume(inside)])
    if (theorem := auto.prove(frame.ground_facts(), one_round, effort)) is None:
        return None
    facts = [summed(rules.generalize(t, rules.discharge(inside, theorem)))]
    if rest.terms:
        facts.append(telescoping(low, high, function(t, allowance(t - 1))))
    ends = setting.frame([allowance(high) <= rest.term(), allowance(low - 1) >= 0], [])
    return auto.prove([*setting.light_facts(), *ends.derived, *facts], true(claim), effort)
