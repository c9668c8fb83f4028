"""Strengthening the induction hypothesis gap(n) >= 0 to gap(n) >= potential(n).

The potential is a combination of features. On random runs, the base case, each step and the conclusion are
linear inequalities in its coefficients, so a linear program finds them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from math import prod

import numpy as np

from ...kernel.normal import normal
from ...kernel.terms import ONE, Term, function, make, number, substitute
from .features import Feature, Vocabulary
from .fitting import sparse_fit
from .forms import Form
from .horizon import Claim
from .runs import Run
from .samples import Array

SIZES = (30, 120, 400)  # numbers of features, tried in turn
_MAX_TERMS = 7
_UGLY = 5000  # coefficients with a larger product of denominators only fit the noise


def _inequalities(
    claim: Claim, run: Run, form: Form, n: Term, features: Sequence[Feature]
) -> Iterator[tuple[Array, Array, Array]]:
    """Blocks of rows, bounds and rounding scales."""

    @cache
    def factor(term: Term, k: int) -> Array:
        return run.value(substitute(term, {n: number(k)}))

    before = None
    for k in claim.rounds(run):
        columns = [np.prod([factor(term, k) for term in feature.factors], axis=0) for feature in features]
        now = np.column_stack([*columns, run.value(form.gap(k))])
        scale = run.magnitude(form.gap(k))
        if before is not None:
            ratio = 1.0 if form.ratio is None else run.value(form.ratio(k - 1))[:, None]
            change = now - ratio * before
            yield change[:, :-1], change[:, -1], scale
        else:
            yield now[:, :-1], now[:, -1], scale
        before = now
    if before is not None:
        yield -before[:, :-1], np.zeros(len(before)), scale


def potentials(claim: Claim, vocabulary: Vocabulary, form: Form, size: int) -> Iterator[Term]:
    """Potentials that the runs allow. After each, its least natural feature is ruled out."""
    n = vocabulary.n
    features = vocabulary.features(form.gap(n), size)
    if not features or not claim.runs or len(features) <= max((s for s in SIZES if s < size), default=0):
        return
    with np.errstate(all="ignore"):
        blocks = [block for run in claim.runs for block in _inequalities(claim, run, form, n, features)]
        rows, bounds, scales = map(np.concatenate, zip(*blocks, strict=True))
        scales = scales + 1e-6
        rows, bounds = rows / scales[:, None], bounds / scales
    rows, bounds = rows[np.isfinite(bounds)], bounds[np.isfinite(bounds)]
    sound = np.abs(rows) < 1e9
    usable = np.flatnonzero(sound.mean(axis=0) > 0.995) if len(rows) else np.array([], int)
    everywhere = sound[:, usable].all(axis=1)
    rows, bounds = rows[everywhere], bounds[everywhere]
    costs = np.exp([feature.cost for feature in features])
    for _ in range(3):
        fit = None
        for margin in (0.0, 0.3) if len(usable) else ():
            previous, fit = fit, sparse_fit(rows[:, usable], bounds, costs[usable], margin)
            if fit is None or len(fit) > _MAX_TERMS or prod(c.denominator for c in fit.values()) > _UGLY:
                return
            if fit != previous:
                terms = [_product(number(c), features[usable[j]]) for j, c in fit.items() if c]
                yield function(n, make("add", *terms or [0]))
        if not fit:
            return
        usable = np.delete(usable, max(fit, key=lambda j: costs[usable[j]]))


def _product(coefficient: Term, feature: Feature) -> Term:
    *scalars, state = feature.factors
    weight = normal(make("mul", coefficient, *scalars))
    return weight if state is ONE else weight * state
