"""Projections and subgradients."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.convexity import projection_angle, projection_by_squares


def _pairs_of_projections() -> list[ov.Trial]:
    rng, trials = np.random.default_rng(0), []
    for V in (ov.Ball(3), ov.Box(3), ov.Simplex(3)):
        a, b, *others = 2 * rng.normal(size=(8, 3))
        values = {"V": V, "a": a, "b": b, "x": V.project(a), "y": V.project(b)}
        trials.append(ov.Trial(values=values, samples=[V.project(point) for point in others]))
    return trials


projection_nonexpansive = ov.Entry(
    "projection-nonexpansive",
    "norm(x - y) <= norm(a - b)",
    title="Projection brings no two points further apart",
    given={"convex": "convex_set(V)", "first": "projection(x, a, V)", "second": "projection(y, b, V)"},
    vectors="a b x y",
    trials=_pairs_of_projections,
    twin=ov.Twin(
        "a factor 0.999",
        ov.Witness(
            {"V": "Lambda(z, coord(z, 2) == 0)", "a": [0, 1], "b": [1, 1], "x": [0, 0], "y": [1, 0]},
            dimension=2,
        ),
        claim="norm(x - y) <= 0.999*norm(a - b)",
    ),
)


@projection_nonexpansive.proof
def _(p: ov.Proof, h: Any) -> None:
    angles = p.cite(projection_angle, y="x", z="a", u="y"), p.cite(projection_angle, z="b", u="x")
    p.conclude(p.have("norm(x - y)**2 <= norm(a - b)**2", *angles, p.square("a - b - (x - y)")))


def _both_steps(r: Reading) -> list[dict[str, Any]]:
    """Return each step of the run, with the minimiser that the domain's solver finds."""
    steps = [
        {"x": r.x[t], "y": r.x[t + 1], "g": r.g[t], "l": r.l[t], "eta": r.rate(t + 1)} for t in range(r.T)
    ]
    return [s | {"w": r.V.argmin(ov.QuadraticLoss(s["x"], 1 / s["eta"], s["g"]))} for s in steps]


proximal_step = ov.Entry(
    "ogd-as-proximal-step",
    "minimizes(y, model, V) and implies(minimizes(w, model, V), w == y)",
    title="The projected step is the one minimiser of the linearised loss plus a distance",
    define={"model(z)": "l(x) + inner(g, z - x) + norm(z - x)**2/(2*eta)"},
    given={"convex": "convex_set(V)", "positive": "eta > 0", "step": "projection(y, x - eta*g, V)"},
    vectors="g w x y z",
    trials=lambda: [ov.play(ov.OGD(0.5), ov.sample_losses(8, 2), ov.Ball(2))],
    reads=_both_steps,
    twin=ov.Twin(
        "1.99 eta for 2 eta",
        ov.Witness(
            {"V": "everywhere", "l": "Lambda(z, 0)", "x": [0], "g": [-2], "y": [2], "w": [1.99], "eta": 1}
        ),
        claim="implies(minimizes(w, Lambda(z, inner(g, z - x) + norm(z - x)**2/(1.99*eta)), V), w == y)",
    ),
)


@proximal_step.proof
def _(p: ov.Proof, h: Any) -> None:
    with p.show("forall(model(y) <= model(z), z in V)") as least:
        p.conclude(p.cite(projection_by_squares, z="x - eta*g", u="z"))
    with p.show("implies(minimizes(w, model, V), w == y)") as unique:
        obtuse = p.cite(projection_angle, z="x - eta*g", u="w")
        p.conclude(p.have("norm(w - y)**2 <= 0", obtuse, unique.assumed[0].at("y")))
    p.conclude(least, unique)


# A point is (a, b). Each subgradient is stated through its inequality, at (1, 0).
_KINKS = {
    "f(a, b)": "Max(-a, a - b, a + b)",
    "k(a, b)": "Max(a**2 + (b + 1)**2, a**2 + (b - 1)**2)",
}
subgradient_not_descent = ov.Entry(
    "subgradient-not-descent",
    "f(a, b) >= f(1, 0) + (a - 1) + b and f(1 - eta, -eta) >= f(1, 0)"
    " and implies(eta <= 2, f(1 - eta, -eta) == 1)"
    " and k(a, b) >= k(1, 0) + 2*(a - 1) + 2*b and k(1 - 2*eta, -2*eta) == 2 + 8*eta**2",
    title="A step against a subgradient need not lower the function",
    define=_KINKS,
    given={"positive": "eta > 0"},
    trials=lambda: [
        ov.Trial(values={"a": 0.5, "b": b, "eta": eta}) for b, eta in ((1, 0.1), (-2, 2), (0, 5))
    ],
    twin=ov.Twin(
        "steps up to 2.001",
        ov.Witness({"eta": 2.001}),
        claim="f(1 - eta, -eta) == 1",
        given={"positive": "0 < eta <= 2.001"},
    ),
)


@subgradient_not_descent.proof
def _(p: ov.Proof, h: Any) -> None:
    start = p.have("f(1, 0) == 1 and k(1, 0) == 2")
    first = p.have("f(a, b) >= a + b"), p.have("f(1 - eta, -eta) == Max(1, eta - 1)", h.positive)
    above = p.chain("k(a, b)", ">= a**2 + (b + 1)**2", ">= 2*a + 2*b", p.square("a - 1"), p.square("b"))
    p.conclude(start, *first, above, p.have("k(1 - 2*eta, -2*eta) == 2 + 8*eta**2", h.positive))
