"""Lower bounds for the gap of an inequality that are simpler than it, and that numbers say are still >= 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from math import floor

from ...kernel import rules
from ...kernel.calculus import derivative
from ...kernel.normal import Poly, is_inverse, poly
from ...kernel.terms import REAL, VEC, Term, function, make, number, subterms
from ...kernel.theorem import Theorem
from ..logic import new_variable
from .samples import COMPARISONS, Samples, lateness, leaves

Prove = Callable[[Sequence[Theorem], Term], Theorem | None]
Cut = tuple[Poly, Callable[[], Theorem | None]]  # what is taken off the gap, and a proof that it is >= 0
_MAX_CUTS = 8


def _cofactor(p: Poly, atom: Term) -> Poly | None:
    """k with p = k atom + rest, if p is linear in the atom and has it nowhere deeper."""
    if any(atom in subterms(other) for other in p.atoms() if other is not atom):
        return None
    if any(monomial.count(atom) > 1 for monomial in p.terms):
        return None
    return Poly((tuple(a for a in m if a is not atom), c) for m, c in p.terms.items() if atom in m)


def _eliminations(gap: Poly, facts: Sequence[Theorem], prove: Prove) -> Iterator[Cut]:
    """Replace an entry or a sum by what a fact says about it, the latest first."""
    for leaf in sorted(gap.atoms(), key=lambda atom: (atom.op != "sum", -lateness(atom))):
        if leaf.op not in ("apply", "sum", "product") or (k := _cofactor(gap, leaf)) is None:
            continue
        for fact in facts:
            if fact.conclusion.op not in COMPARISONS or fact.conclusion.args[1].sort == VEC:
                continue
            known = poly(fact.conclusion.args[1])
            c = _cofactor(known, leaf)
            if len(known.terms) < 2 or not c or not c.constant():
                continue
            if (
                any(lateness(other) > lateness(leaf) for other in leaves(fact.conclusion))
                and leaf.op != "sum"
            ):
                continue
            weight = k.scaled(1 / c.constant())

            def proof(fact: Theorem = fact, weight: Term = weight.term()) -> Theorem | None:
                if fact.conclusion.op == "eq":
                    return rules.combine(weight * fact.conclusion.args[1] >= 0, (weight, fact))
                sign = prove(facts, weight >= 0)
                return None if sign is None else rules.multiply(sign, fact)

            if fact.conclusion.op == "eq" or (weight.constant() or 0) >= 0:
                yield weight * known, proof


def _tangents(gap: Poly, facts: Sequence[Theorem], prove: Prove) -> Iterator[Cut]:
    """Replace a difference such as log(n + 1) - log(n) by the slope at one end."""
    curved = [a for a in gap.atoms() if a.op in ("log", "sqrt", "pow") and a.free and not is_inverse(a)]
    if all(atom.op != "inner" for atom in gap.atoms()):
        return  # between numbers, the analytic prover does better
    for a, b in permutations(curved, 2):
        k, other = _cofactor(gap, a), _cofactor(gap, b)
        if a.op != b.op or a.args[1:] != b.args[1:] or not k or not other or (k + other).terms:
            continue
        x = new_variable("x", REAL)
        slope = function(x, derivative(make(a.op, x, *a.args[1:]), x))(a.args[0])
        error = poly(a - b - slope * (a.args[0] - b.args[0]))

        def proof(error: Poly = error, k: Poly = k) -> Theorem | None:
            for side in (1, -1):
                if (sign := prove(facts, k.scaled(side).term() >= 0)) is not None:
                    curve = prove(facts, error.scaled(side).term() >= 0)
                    return None if curve is None else rules.multiply(sign, curve)
            return None

        yield k * error, proof


def _roundings(gap: Poly, facts: Sequence[Theorem], prove: Prove) -> Iterator[Cut]:
    """Round down an irrational constant term."""
    constant = Poly((m, c) for m, c in gap.terms.items() if not any(atom.free for atom in m))
    if (
        constant.constant() is not None
        or not gap.term().free
        or any(p.op == "sum" for p in subterms(gap.term()))
    ):
        return
    value = float(Samples(1).value(constant.term())[0])
    for digits in (2, 4, 6) if abs(value) < 1e8 else ():
        excess = constant - poly(number(Fraction(floor(value * 10**digits - 0.01), 10**digits)))
        yield excess, lambda excess=excess: prove([], excess.term() >= 0)  # type: ignore[misc]


def simplified(
    facts: Sequence[Theorem], target: Term, samples: Samples, prove: Prove
) -> tuple[Term, list[Theorem]]:
    """A comparison whose gap, plus the gaps of the theorems, is the gap of the target."""
    gap, taken = poly(target.args[1]), list[Theorem]()

    def near(known: Sequence[Theorem], formula: Term) -> Theorem | None:
        if samples.violations(formula).any():
            return None
        return prove([fact for fact in known if leaves(fact.conclusion) <= leaves(formula)], formula)

    for _ in range(_MAX_CUTS):
        cuts = (cut for kind in (_eliminations, _tangents, _roundings) for cut in kind(gap, facts, near))
        for part, proof in cuts:
            rest = gap - part
            if (
                not samples.violations(make(target.op, 0, rest.term())).any()
                and (theorem := proof()) is not None
            ):
                gap = rest
                taken.append(theorem)
                break
        else:
            break
    return make(target.op, 0, gap.term()), taken
