"""The formulas that may multiply vectors and inequalities in a proof, found by dimensional analysis."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import sympy

from ...kernel.display import to_sympy
from ...kernel.meaning import defined
from ...kernel.terms import ONE, Term, function, substitute
from ...kernel.theorem import Theorem
from ...language.trees import evaluated
from ...provers.logic import applied
from ...provers.sums import laws
from .recurrence import Query
from .scalars import UNIT, Scalar, distinct
from .setting import Model, t, term_of
from .symbolic import ROUND, Combination, parameter
from .windows import Window

_MAX_STEPS = 4


def expression(term: Term) -> sympy.Expr:
    """A scalar term as an ordinary SymPy formula in positive parameters."""
    written = evaluated(to_sympy(term))
    return written.xreplace({symbol: parameter(symbol.name) for symbol in written.atoms(sympy.Symbol)})


def monomial(formula: sympy.Expr) -> Scalar | None:
    """The formula as one product of powers, without its sign."""
    result = UNIT
    for factor in sympy.Mul.make_args(sympy.factor(formula)):
        if len((part := Scalar.of(term_of(factor))).terms) == 1:
            result *= part
        elif len((inverse := Scalar.of(term_of(factor) ** -1)).terms) == 1:
            result /= inverse
        else:
            return None
    return result.monomials()[0]


def gradient_like(model: Model) -> set[str]:
    """Subgradients, and the parts of the state that are made of them with no step size."""
    recurrence = model.recurrence
    names = {k for k, call in recurrence.calls.items() if isinstance(call, Query)}
    names |= {k for k, terms in recurrence.first.items() if not terms}
    while lost := {
        k
        for k, terms in recurrence.following.items()
        if k in names and not all(other in names and c.is_Rational for other, c in terms.items())
    }:
        names -= lost
    return names


def step_sizes(model: Model) -> list[sympy.Expr]:
    """The factors that turn a gradient into a length somewhere in the recurrence."""
    recurrence, gradients = model.recurrence, gradient_like(model)
    relations: list[tuple[sympy.Expr, Combination]] = []
    for name, call in recurrence.calls.items():
        if isinstance(call, Query):
            relations.append((sympy.S.One, call.at))
        else:
            lengths = (c for k, c in call.linear.items() if k not in gradients)
            weight = call.weight if call.weight != 0 else next(lengths, model.curvature(call))
            relations.append((weight, call.normal(name) | call.losses))
    relations += [(sympy.S.One, terms) for k, terms in recurrence.following.items() if k not in gradients]
    relations.append((sympy.S.One, recurrence.play))
    ratios = [
        c / weight
        for weight, terms in relations
        for k, c in terms.items()
        if weight != 0 and (k in gradients or k not in recurrence.shifts)
    ]
    ratios.sort(key=lambda ratio: -abs(ratio.as_coeff_Mul()[0]))
    return list({ratio.as_coeff_Mul()[1]: ratio for ratio in reversed(ratios)}.values())[::-1][:_MAX_STEPS]


def is_moving(atom: Term) -> bool:
    return t in atom.free


def fixed_part(scalar: Scalar) -> Scalar:
    return scalar / scalar.part(is_moving)


class Units(NamedTuple):
    """A point times `length`, or a gradient times a step, is squared and multiplied by a weight."""

    length: Scalar
    steps: list[Scalar]
    weights: list[Scalar]
    increments: list[Scalar]  # further weights: by how much one exceeds another


def is_positive(scalar: Scalar, window: Window) -> bool:
    atoms = {atom for powers in scalar.terms for atom, _ in powers}
    return all(window.signs.is_positive(atom) for atom in atoms)


def problem_units(model: Model) -> Units | None:
    """Lengths in units of D, and gradients in units of G."""
    G, D = monomial(model.setting.G), monomial(model.setting.D)
    return G and D and Units(UNIT / D, [UNIT / G], [G * D], [])


def learner_units(window: Window, sizes: list[sympy.Expr]) -> Units:
    """Gradients times the learner's own step sizes, as in a textbook proof."""
    found = (monomial(size.subs(ROUND, expression(at))) for at in window.rounds for size in sizes)
    steps = [step for step in distinct(filter(None, found)) if is_positive(step, window)]
    weights = [UNIT / step for step in steps]
    increments = list(_increments(weights, window))
    if (mu := window.model.setting.strong_convexity) != 0:
        increments += filter(None, [monomial(mu)])
    return Units(UNIT, steps, weights, increments)


def _increments(weights: list[Scalar], window: Window) -> Iterator[Scalar]:
    def varies(atom: Term) -> bool:
        return not atom.free if window.rounds[0] is ONE else is_moving(atom)

    def size(part: Scalar) -> float:
        formula = expression(part.term())
        return float(formula.xreplace(dict.fromkeys(formula.free_symbols, sympy.Float(7))))

    for family in distinct(w / w.part(varies) for w in weights):
        parts = [w.part(varies) for w in weights if (w / w.part(varies)).terms.keys() == family.terms.keys()]
        for low, high in pairwise(sorted(parts, key=size)):
            if window.signs.attempt((high - low).term() >= 0) is not None:
                yield family * (high - low)


class Integral(NamedTuple):
    """A function of t, and a proof that it grows in round t + 1 by at least a multiple of a step size."""

    total: Term
    grows: Theorem | None  # None for t itself


def integral(step: Scalar, window: Window) -> Integral | None:
    """`step` is a function of t alone. The total is closed for b^-a with b linear and a <= 1, and else a sum."""
    formula, signs = expression(step.term()), window.signs
    if formula == 1:
        return Integral(t, None)
    base, power = formula.as_base_exp()
    slope, earlier = base.diff(ROUND), base.subs(ROUND, ROUND - 1)
    if slope.is_Rational and slope > 0 and power.is_Rational and -1 <= power < 0:
        if not earlier.subs(ROUND, 1).is_positive:
            return None
        total = term_of(
            sympy.log(earlier) / slope if power == -1 else earlier ** (power + 1) / (power + 1) / slope
        )
        if grows := signs.attempt(substitute(total, {t: t + 1}) - total >= step.term()):
            return Integral(total, grows)
    each = function(t, term_of(formula.subs(ROUND, ROUND - 1)))
    if signs.attempt(defined(each(ONE)), search=False) is None:
        return None
    last_apart = laws.peel_last(laws.total(1, t + 1, each))
    return Integral(laws.total(1, t, each), applied(last_apart, signs.prove(t + 1 >= 1)))
