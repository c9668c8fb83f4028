"""Newton steps."""

from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.convexity import squares_in_order
from ocoverify.lemmas.matrices import (
    OUTER,
    completed_square,
    elliptical_potential,
    form_above,
    newton_directions,
    quadratic_form,
    symmetric_is_linear,
)
from ocoverify.lemmas.optimality import no_descent

from .curvature import CURVED, SURROGATE, square_losses, surrogate_regret


def _mirror_steps(r: Reading) -> list[dict[str, Any]]:
    psi = r.get("regularizer", ov.Euclidean())
    H = np.array([psi.gradient(unit) for unit in np.eye(r.g.shape[1])])
    return [
        {
            "H": lambda v: H @ v,
            "x": r.x[t],
            "y": r.x[t + 1],
            "g": g,
            "n": np.linalg.solve(H, g),
            "eta": r.rate(t + 1),
        }
        for t, g in enumerate(r.g)
    ]


newton_is_omd = ov.Entry(
    "newton-is-omd",
    "y == x - eta*n",
    title="With psi = x'Hx/2 the mirror step on R^d is the Newton step, where H n = g",
    define={"B(a, b)": "inner(a, H(a))/2 - inner(b, H(b))/2 - inner(H(b), a - b)"},
    given={
        "positive": "eta > 0",
        "definite": "positive_definite(H)",
        "newton": "H(n) == g",
        "step": "minimizes(y, Lambda(z, inner(g, z) + B(z, x)/eta))",
    },
    vectors="H g n x y z",
    trials=lambda: [
        ov.play(ov.OMD(0.5, ov.Euclidean([[2, 1], [1, 3]])), ov.sample_gradients(4, 2), ov.Reals(2))
    ],
    reads=_mirror_steps,
    twin=ov.Twin(
        "a step that is 0.999 times as long",
        ov.Witness(
            {"H": "Lambda(z, z + coord(z, 1)*unit(1))", "g": [2, 1], "n": [1, 1], "x": [0, 0], "y": [-1, -1]}
            | {"eta": 1},
            dimension=2,
        ),
        claim="y == x - 0.999*eta*n",
    ),
)


@newton_is_omd.proof
def _(p: ov.Proof, h: Any) -> None:
    p.define("z", "x - eta*n")
    linear = (
        p.cite(symmetric_is_linear, A="H", y="n", a="-eta"),
        p.cite(symmetric_is_linear, A="H", x="y", y="z", a="-1"),
    )
    swaps = [h.definite[0].at(*pair) for pair in (("x", "y"), ("n", "y"), ("x", "n"))]
    flat = p.have("inner(y - z, H(y - z)) <= 0", h.step.at("z"), h.newton, *linear, *swaps)
    p.conclude(flat, h.definite[1].at("y - z"))


SETTING = {
    **CURVED,
    "horizon": "T >= 1",
    "positive": "lam > 0 and D > 0",
    "convex": "convex_set(V)",
    "diameter": "diameter(V, D)",
    "lipschitz": "forall(norm(g[t]) <= G, (t, 1, T))",
}
_TUNED = {"eps": "dim/(lam*D**2)"}


_CORNERS = [" + ".join(f"unit({i})/2" for i in range(t, 5)) for t in (2, 3, 4)]
_distances = ov.Lemma(
    "distances-to-corners",
    " and ".join(f"norm(y - ({corner}))**2 >= 0" for corner in _CORNERS),
    given={"room": "dim == 4"},
    vectors="y",
    script=lambda p, h: [p.square(f"y - ({corner})") for corner in _CORNERS],
)
# Four rounds in four dimensions, which each cost 1/2 and move one coordinate to 0.
_ONE_AXIS_A_ROUND = ov.Witness(
    {"T": 4, "x": [[0] * t + [0.5] * (4 - t) for t in range(5)], "g": np.eye(4), "n": np.eye(4) / 2}
    | {"u": [-0.5] * 4, "G": 1, "D": 2, "lam": 1, "V": "Lambda(y, norm(y)**2 <= 1)"}
    | {"l": "Lambda(t, Lambda(y, (coord(y, t) + 1/2)**2/2))"},
    dimension=4,
    lemmas=[_distances],
)


def _attacked(learner: Any, d: int, T: int) -> ov.Run:
    """Return a run on the least curved losses allowed, which push the learner at a point, axis by axis."""
    V, x1, root = ov.Ball(d), np.full(d, d**-0.5), learner.lam**0.5
    state, losses = learner.start(x1, V), []
    for t in range(T):
        x = learner.predict(state)
        g = np.eye(d)[t % d] * (1 if x[t % d] > -0.9 * x1[0] else -1)
        losses.append(ov.SquareLoss(root * g, root * g @ x - 1 / root))
        state = learner.update(state, losses[-1], t + 1, V)
    return ov.play(learner, losses, V, x1=x1)


def _newton_directions(r: Reading) -> dict[str, Any]:
    d = r.g.shape[1]
    A = d / (r.lam * r.D**2) * np.eye(d) + r.lam * np.cumsum(r.g[:, :, None] * r.g[:, None, :], axis=0)
    return {"n": np.linalg.solve(A, r.g[:, :, None])[:, :, 0]}


ons_regret = ov.Entry(
    "ons-regret",
    "regret <= dim/(2*lam)*(1 + log(1 + lam**2*G**2*D**2*T/dim**2))",
    title="Regret of the online Newton step",
    define={**SURROGATE, **_TUNED, **OUTER, "far[t](y)": "Q[t](y - x[t] + n[t], y - x[t] + n[t])"},
    given={
        **SETTING,
        "start": "x[1] in V",
        "newton": "forall(A[t](n[t]) == g[t], (t, 1, T))",
        "step": "forall(minimizes(x[t+1], far[t], V), (t, 1, T))",
    },
    vectors="g n u v w x y",
    integers="T t",
    trials=lambda: [ov.play(ov.ONS(0.4), square_losses(6), ov.Ball(2)), _attacked(ov.ONS(0.5), 3, 18)],
    reads=_newton_directions,
    remark="The slide's O(G D d ln T) hides the factor 1/lam, without which no logarithmic bound holds.",
    twin=ov.Twin(
        "sqrt(d) for the factor d",
        _ONE_AXIS_A_ROUND,
        claim="regret <= sqrt(dim)/(2*lam)*(1 + log(1 + lam**2*G**2*D**2*T/dim**2))",
    ),
)

_halved = ov.Lemma(
    "curved-total",
    "R <= d/(2*lam)*(1 + b)",
    given={"positive": "lam > 0", "regret": "R <= d/(2*lam) + a/2", "potential": "lam*a <= d*b"},
)


@ons_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("eps > 0")
    p.define("distance[t]", "Q[t-1](x[t] - u, x[t] - u)")
    one_round = "model[t](x[t]) - model[t](u) <= (distance[t] - distance[t+1] + inner(g[t], n[t]))/2"
    with p.show(f"forall({one_round}, (t, 1, T))") as rounds:
        h.step.at("t")
        p.define("move", "u - x[t+1]")
        slope = "2*Q[t](x[t+1] - x[t] + n[t], move)"
        obtuse = p.cite(no_descent, f="far[t]", x="x[t+1]", a=slope, b="Q[t](move, move)")
        p.define("v", "x[t] - x[t+1]")
        young = p.cite(completed_square, h.newton.at("t"), w="n[t]")
        solved = (
            h.newton.at("t").under("Lambda(z, inner(z, move))"),
            p.cite(quadratic_form, v="n[t]", w="move"),
        )
        grows = p.have("Q[t](x[t] - u, x[t] - u) == distance[t] + lam*inner(g[t], x[t] - u)**2", h.horizon)
        p.conclude(obtuse, young, p.have("inner(g[t], move) == Q[t](n[t], move)", *solved), grows)
    near = p.cite(squares_in_order, h.diameter.at("x[1]", "u"), a="norm(x[1] - u)", b="D")
    first, last = p.have("distance[1] <= dim/lam", near), p.cite(form_above, t="T", v="x[T+1] - u")
    last = p.have("distance[T+1] >= 0", last)
    p.define("cost", "Sum(inner(g[t], n[t]), (t, 1, T))")
    total = p.have(
        "regret <= dim/(2*lam) + cost/2",
        p.cite(surrogate_regret),
        rounds.summed(),
        p.telescope("distance", "1", "T"),
        first,
        last,
    )
    p.define("b", "log(1 + lam**2*G**2*D**2*T/dim**2)")
    potential = p.cite(elliptical_potential).replacing(
        p.have("1 + lam*G**2*T/(dim*eps) == 1 + lam**2*G**2*D**2*T/dim**2")
    )
    p.conclude(p.cite(_halved, total, potential, R="regret", d="dim", a="cost"))


ftal_regret = ov.Entry(
    "ftal-regret",
    "regret <= dim/(2*lam)*(1 + log(1 + lam**2*G**2*D**2*T**2/dim**2))",
    title="Regret of following the leader on the surrogates, however ties are broken",
    define={**SURROGATE, "F[t](y)": "Sum(model[s](y), (s, 1, t))"},
    given={**SETTING, "step": "forall(minimizes(x[t], F[t-1], V), (t, 1, T + 1))"},
    vectors="g n u v w x y",
    integers="T t",
    trials=lambda: [ov.play(ov.FTAL(0.4), square_losses(6), ov.Ball(2)), _attacked(ov.FTAL(1.0), 3, 12)],
    twin=ov.Twin(
        "0.65 times the bound",
        ov.Witness(
            {"T": 1, "lam": 0.35, "G": 1, "D": 2, "g": [[1]], "x": [[1], [-1]], "u": [-1]}
            | {"V": "Lambda(y, norm(y)**2 <= 1)"}
            | {"l": "Lambda(t, Lambda(y, coord(y, 1) + lam/2*(coord(y, 1) - 1)**2))"}
        ),
        claim="regret <= 0.65*dim/(2*lam)*(1 + log(1 + lam**2*G**2*D**2*T**2/dim**2))",
    ),
)


@ftal_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    """The matrix's term eps I is in the analysis only."""
    for head, body in {"eps": "dim/(lam*D**2*T)", **OUTER}.items():
        p.define(head, body)
    p.have("eps > 0")
    solved = p.obtain("n", p.cite(newton_directions))
    p.define("lead[t]", "F[t-1](x[t])")
    one_round = "model[t](x[t]) + lead[t] - lead[t+1] <= inner(g[t], n[t])/2 + eps*D**2/2"
    with p.show(f"forall({one_round}, (t, 1, T))") as rounds:
        h.step.at("t")
        h.step.at("t + 1")
        p.define("v", "x[t] - x[t+1]")
        p.define("bend", "lam/2*Sum(inner(g[s], v)**2, (s, 1, t - 1))")
        rises = p.cite(
            no_descent, f="F[t-1]", x="x[t]", u="x[t+1]", a="F[t-1](x[t+1]) - lead[t] - bend", b="bend"
        )
        young = p.cite(completed_square, solved.at("t"), w="n[t]")
        near = p.cite(squares_in_order, h.diameter.at("x[t]", "x[t+1]"), a="norm(v)", b="D")
        grown = p.have("F[t](x[t+1]) == F[t-1](x[t+1]) + model[t](x[t+1])", h.horizon)
        form = p.have("Q[t](v, v) == eps*norm(v)**2 + 2*bend + lam*inner(g[t], v)**2", h.horizon)
        p.conclude(rises, young, p.have("eps*norm(v)**2 <= eps*D**2", near), grown, form)
    p.define("cost", "Sum(inner(g[t], n[t]), (t, 1, T))")
    ends = (
        p.have("lead[1] == 0", h.horizon),
        h.step.at("T + 1", "u"),
        p.have("Sum(eps*D**2/2, (t, 1, T)) == dim/(2*lam)", h.horizon),
    )
    total = p.have(
        "regret <= dim/(2*lam) + cost/2",
        p.cite(surrogate_regret),
        rounds.summed(),
        p.telescope("lead", "1", "T"),
        *ends,
    )
    p.define("b", "log(1 + lam**2*G**2*D**2*T**2/dim**2)")
    potential = p.cite(elliptical_potential, solved).replacing(
        p.have("1 + lam*G**2*T/(dim*eps) == 1 + lam**2*G**2*D**2*T**2/dim**2", h.horizon)
    )
    p.conclude(p.cite(_halved, total, potential, R="regret", d="dim", a="cost"))
