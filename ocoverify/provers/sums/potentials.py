"""Strengthening the induction hypothesis gap(n) >= 0 to gap(n) >= potential(n).

The potential is a combination of features. At any one point, the base case, the step and the conclusion are
linear inequalities in its coefficients. So we sample points that satisfy the facts which each of the three
may use, and let linear programming find the coefficients.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import prod

import numpy as np

from ...kernel import rules
from ...kernel.normal import normal
from ...kernel.terms import ONE, Term, all_of, function, make, number, substitute
from .features import Feature, Vocabulary
from .fitting import single_fits, sparse_fit
from .forms import Form
from .grounding import Grounding, flattened
from .horizon import Claim
from .samples import Array, sampled
from .signs import add_signs

SIZES = (40, 300)  # numbers of features, tried in turn
_MAX_TERMS = 7
_UGLY = 5000  # coefficients with a larger product of denominators only fit the noise


class _Scene:
    """Random points at which the facts near some rounds hold. The terms are given for round n."""

    def __init__(
        self, claim: Claim, n: Term, terms: Sequence[Term], rounds: Sequence[Term], assumed: Term, size: int
    ) -> None:
        self._n, self._size = n, size
        mention = all_of(*(substitute(term, {n: k}) >= 0 for term in terms if term.free for k in rounds))
        self._grounding = Grounding([*claim.facts, rules.assume(assumed)], mention)
        add_signs(self._grounding)
        near = flattened(map(self._grounding.rewritten, self._grounding.near()))
        self.samples = sampled((fact.conclusion for fact in near), size)
        self._values: dict[tuple[Term, Term], Array] = {}

    def merged(self, term: Term, k: Term) -> Term:
        return self._grounding.merged(substitute(term, {self._n: k}))

    def value(self, term: Term, k: Term) -> Array:
        if (term, k) not in self._values:
            self._values[term, k] = self.samples.value(self.merged(term, k))
        return self._values[term, k]

    def features(self, features: Sequence[Feature], k: Term) -> Array:
        return np.column_stack([prod(self.value(term, k) for term in f.factors) for f in features])

    def scaled(self, rows: Array, bound: Term) -> tuple[Array, Array]:
        scale = self.samples.magnitude(bound) + np.nan_to_num(np.abs(rows[:, :10]), posinf=0).mean(axis=1)
        return rows / (scale[:, None] + 1e-6), self.samples.value(bound) / (scale + 1e-6)


class Potentials:
    """The search for one claim, with up to `size` features."""

    def __init__(self, claim: Claim, vocabulary: Vocabulary, forms: Sequence[Form], size: int) -> None:
        self._claim, n = claim, vocabulary.n
        self._n, self._features = n, {form: vocabulary.features(form.gap(n), size) for form in forms}
        factors = [term for found in self._features.values() for f in found for term in f.factors]
        terms = list(dict.fromkeys([*factors, *(form.gap(n) for form in forms)]))
        first, last = claim.first, claim.horizon
        self._base = _Scene(claim, n, terms, [first], first <= last, 400)
        self._step = _Scene(claim, n, terms, [n, n + 1], all_of(first <= n, n < last), 1500)
        self._end = _Scene(claim, n, terms, [last], first <= last, 400)

    def _inequalities(self, form: Form) -> Iterator[tuple[Array, Array]]:
        n, features, gap = self._n, self._features[form], form.gap(self._n)
        base, step, end, first = self._base, self._step, self._end, self._claim.first
        yield base.scaled(base.features(features, first), base.merged(gap, first))
        ratio = ONE if form.ratio is None else form.ratio(n)
        change = step.features(features, n + 1) - step.value(ratio, n)[:, None] * step.features(features, n)
        rows, bounds = step.scaled(change, step.merged(gap, n + 1) - ratio * step.merged(gap, n))
        moderate = step.value(n, n) <= 1000  # beyond that, differences are lost to rounding
        yield rows[moderate], bounds[moderate]
        yield end.scaled(-end.features(features, self._claim.horizon), 0 * ONE)

    def of(self, form: Form) -> Iterator[Term]:
        features = self._features[form]
        if not features or any(scene.samples is None for scene in (self._base, self._step, self._end)):
            return
        with np.errstate(all="ignore"):
            rows, bounds = map(np.concatenate, zip(*self._inequalities(form), strict=True))
        rows, bounds = rows[np.isfinite(bounds)], bounds[np.isfinite(bounds)]
        if not len(rows):
            return
        sound = np.abs(rows) < 1e9
        usable = np.flatnonzero(sound.mean(axis=0) > 0.98)
        everywhere = sound[:, usable].all(axis=1)
        for fit in _fits(rows[everywhere][:, usable], bounds[everywhere], [features[j] for j in usable]):
            yield function(self._n, make("add", *[_product(number(c), f) for f, c in fit.items()] or [0]))


def _fits(rows: Array, bounds: Array, features: list[Feature]) -> Iterator[dict[Feature, Fraction]]:
    """Coefficients that the points allow. After each, the least natural feature in use is ruled out."""
    if not rows.size:
        return
    yield from ({features[j]: c for j, c in fit.items()} for fit in islice(single_fits(rows, bounds), 2))
    costs, usable = np.exp([feature.cost for feature in features]), np.arange(len(features))
    for _ in range(min(3, len(features))):
        for margin in (0.0, 0.3):
            if not (fit := sparse_fit(rows[:, usable], bounds, costs[usable], margin)):
                return
            if len(fit) <= _MAX_TERMS and prod(c.denominator for c in fit.values()) <= _UGLY:
                yield {features[usable[j]]: c for j, c in fit.items() if c}
        usable = np.delete(usable, max(fit, key=lambda j: costs[usable[j]]))


def _product(coefficient: Term, feature: Feature) -> Term:
    *scalars, state = feature.factors
    weight = normal(make("mul", coefficient, *scalars))
    return weight if state is ONE else weight * state
