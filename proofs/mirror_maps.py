"""Bregman divergences and strong convexity."""

from itertools import pairwise
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas import convexity
from ocoverify.lemmas.euclidean import EUCLIDEAN, EUCLIDEAN_LEMMAS, half_square_gradient, use_euclidean

from .gradient_descent import ogd_regret
from .mirror_descent import BREGMAN, mirror_map, norms_of, omd_regret


def _points_and_maps() -> list[ov.Trial]:
    rng, trials = np.random.default_rng(1), []
    for psi in (ov.Entropy(), ov.Euclidean(np.diag([1, 1.1, 1.2]))):
        x, y, *others = rng.dirichlet([3, 3, 3], size=7)
        u = np.full(3, 1 / 3)
        values = {"x": x, "y": y, "u": u, "V": ov.Simplex(3), "lam": 1, **norms_of(psi)}
        values |= {"psi": psi.value, "dpsi": psi.gradient, "f": psi.value, "g": psi.gradient(x)}
        trials.append(ov.Trial(values=values, samples=others))
    return trials


def _neighbours(r: Reading) -> list[dict[str, Any]]:
    """A run's mirror map, at each pair of consecutive iterates."""
    psi = mirror_map(r)
    return [psi | {"x": x, "y": y, "f": psi["psi"], "g": psi["dpsi"](x)} for x, y in pairwise(r.x)]


_ON_THE_LINE = EUCLIDEAN | {"V": "Lambda(z, True)", "lam": 1, "x": [1], "y": [0], "u": [0]}

three_point = ov.Entry(
    "bregman-three-point",
    "B(u, y) + B(y, x) - B(u, x) == inner(dpsi(x) - dpsi(y), u - y)",
    title="The three-point identity",
    define=BREGMAN,
    vectors="u x y dpsi",
    script=lambda p, h: p.conclude(),
    trials=_points_and_maps,
    reads=_neighbours,
    remark="Write out each divergence: the values of psi cancel.",
    twin=ov.Twin(
        "the gradients swapped",
        ov.Witness(_ON_THE_LINE | {"u": [2]}),
        claim="B(u, y) + B(y, x) - B(u, x) == inner(dpsi(y) - dpsi(x), u - y)",
    ),
)

above_a_square = ov.Entry(
    "bregman-strong-convexity",
    "B(x, y) >= lam/2*N(x - y)**2",
    title="The divergence of a strongly convex function, in any norm",
    define=BREGMAN,
    given={
        "strong": "strongly_convex(psi, lam, V, N)",
        "differentiable": "gradient(dpsi(y), psi, y)",
        "inside": "x in V and y in V",
    },
    vectors="x y dpsi",
    trials=_points_and_maps,
    reads=_neighbours,
    twin=ov.Twin(
        "lam/1.999 for lam/2",
        ov.Witness(_ON_THE_LINE, lemmas=EUCLIDEAN_LEMMAS),
        claim="B(x, y) >= lam/1.999*N(x - y)**2",
    ),
)


@above_a_square.proof
def _(p: ov.Proof, h: Any) -> None:
    p.cite(convexity.above_tangent, f="psi", d="dpsi(y)", x="y", u="x")


gap = ov.Entry(
    "strong-convexity-gap",
    convexity.strong_convexity_gap.claim,
    title="A subgradient bounds the gap to every other value, the least included",
    given=convexity.strong_convexity_gap.given,
    script=convexity.strong_convexity_gap.script,
    vectors="g u x",
    trials=_points_and_maps,
    reads=_neighbours,
    twin=ov.Twin(
        "2.001 lam for 2 lam",
        ov.Witness(_ON_THE_LINE | {"f": EUCLIDEAN["psi"], "g": [1]}, lemmas=EUCLIDEAN_LEMMAS),
        claim="f(x) - f(u) <= Nd(g)**2/(2.001*lam)",
    ),
)

omd_euclidean = ov.Entry(
    "omd-euclidean",
    f"B(u, x[1]) == norm(u - x[1])**2/2 and {ogd_regret.claim}",
    title="Half the squared norm turns mirror descent into gradient descent",
    define={"B(a, b)": "norm(a)**2/2 - norm(b)**2/2 - inner(b, a - b)", **ogd_regret.define},
    given={**ogd_regret.given, "start": "x[1] in V", "step": omd_regret.given["step"]},
    vectors="g u x z",
    integers="T",
    trials=lambda: [ov.play(ov.OMD(0.5), ov.sample_losses(6, 2), ov.Ball(2))],
    twin=ogd_regret.twin,
)


@omd_euclidean.proof
def _(p: ov.Proof, h: Any) -> None:
    use_euclidean(p)
    with p.show(f"forall(gradient(x[t], {EUCLIDEAN['psi']}, x[t]), (t, 1, T + 1))", "t v eps"):
        p.conclude(p.cite(half_square_gradient, x="x[t]").at("v", "eps"))
    p.have(f"strongly_convex({EUCLIDEAN['psi']}, 1, V)")
    p.conclude(p.cite(omd_regret, lam="1", **EUCLIDEAN))
