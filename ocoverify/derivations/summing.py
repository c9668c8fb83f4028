"""The usual arguments over the rounds: a potential that pays for each, and induction on the horizon."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from ..kernel import rules
from ..kernel.meaning import true
from ..kernel.normal import Poly, poly
from ..kernel.terms import INT, ONE, VEC, ZERO, Term, between, function, substitute, subterms
from ..kernel.theorem import Theorem
from ..limits import seconds_left
from ..provers import auto
from ..provers.logic import new_variable, replaced
from ..provers.sums.induction import at_end, by_induction
from ..provers.sums.laws import peel_last, series_in, summed, telescoping, unfoldings
from ..provers.sums.signs import gathered
from .frames import Frame, is_entry
from .setting import Setting
from .words import by_name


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
    low, high, _ = sums[0].args
    potential, none = _allowance(rest, low, high), function(new_variable("n", INT), ZERO)
    attempts = (
        _paid_by(allowance, setting, claim, sums[0], rest, effort)
        for allowance in ([potential, none] if rest.terms else [potential])
    )
    return next(filter(None, attempts), None)


def _paid_by(
    allowance: Term, setting: Setting, claim: Term, series: Term, rest: Poly, effort: int
) -> Theorem | None:
    (low, high, each), t = series.args, new_variable("t", INT)
    one_round, inside = allowance(t - 1) - allowance(t) <= each(t), between(low, t, high)
    frame = setting.frame([one_round], [rules.assume(inside)])
    if (theorem := auto.prove(frame.ground_facts(), one_round, effort)) is None:
        return None
    facts = [summed(rules.generalize(t, rules.discharge(inside, theorem)))]
    if rest.terms:
        facts.append(telescoping(low, high, function(t, allowance(t - 1))))
    ends = setting.frame([allowance(high) <= rest.term(), allowance(low - 1) >= 0], [])
    return auto.prove([*setting.light_facts(), *ends.derived, *facts], true(claim), effort)


def on_the_horizon(setting: Setting, claim: Term, effort: int) -> Theorem | None:
    """By induction, with the declarations opened at the round that is added."""
    horizons = {x for series in series_in(claim) for x in series.args[1].free}
    if claim.op not in ("le", "eq") or len(horizons) != 1 or (horizon := min(horizons)).sort != INT:
        return None

    def by_declarations(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
        formulas = [goal, *(fact.conclusion for fact in facts)]
        last_terms = [link.conclusion for link in unfoldings(formulas) or map(peel_last, series_in(goal))]
        frame = setting.frame([*formulas, *last_terms], [*facts])
        known = frame.ground_facts()
        links = unfoldings([*formulas, *(fact.conclusion for fact in frame.derived)])
        return auto.prove([*links, *known], goal, max(effort, auto.NORMAL))

    ends = setting.frame([claim, *(peel_last(series).conclusion for series in series_in(claim))], [])
    if (reached := ends.show(horizon >= ONE)) is None:
        return None
    for invariant in _invariants(ends, claim, horizon):
        n = new_variable("n", INT)
        predicate = function(n, substitute(invariant, {horizon: n}))
        search = partial(by_induction, [reached], predicate, ONE, by_declarations, horizon)
        if every := auto.within(0.8 * seconds_left(), search):
            facts = setting.frame([claim, invariant], [at_end(every, horizon, reached)]).ground_facts()
            return auto.prove([*setting.light_facts(), *facts], true(claim), effort)
    return None


def _invariants(frame: Frame, claim: Term, horizon: Term) -> Iterator[Term]:
    """The claim, after stronger ones: the leader for the comparator, or the last distance kept in hand."""
    comparators = [x for x in sorted(claim.free, key=lambda x: x.value) if x.sort == VEC]
    leaders = [each.arguments for each in frame.declared("minimizes")]
    for u, (leader, objective, *_) in product(comparators, leaders):
        if any(series.args[1] is horizon for series in series_in(objective(u))):
            yield substitute(claim, {u: leader})
    for u, diameter in product(comparators, frame.declared("diameter")):
        at = by_name("diameter", diameter.arguments)
        for x in sorted(claim.free, key=lambda x: x.value):
            if x.sort == (INT, VEC) and at["D"] in claim.free and frame.show(at["V"](x(horizon + 1))):
                yield replaced(claim, at["D"] ** 2, at["D"] ** 2 - at["N"](x(horizon + 1) - u) ** 2)
    yield claim
