"""Adam."""

from typing import Any

import ocoverify as ov
from ocoverify.catalogue.trials import Reading
from ocoverify.lemmas.clipping import CLIP


def _cycle(C: float, blocks: int) -> ov.Run:
    return ov.play(ov.Adam(0.8, 0, 1 / (1 + C**2)), [C, -1, -1] * blocks, ov.Box(1), x1=[1])


def _cycle_values(r: Reading) -> dict[str, Any]:
    g, v = r.g[:, 0], [0.0]
    for gradient in g:
        v.append(r.b2 * v[-1] + (1 - r.b2) * gradient**2)
    return {"x": r.x[:, 0], "g": g, "v": dict(enumerate(v)), "C": g[0], "K": r.T // 3}


_DOWN = "1 - 3/10/sqrt(81/10)"

adam_linear_regret = ov.Entry(
    "adam-linear-regret",
    "Sum(g[t]*(x[t] + 1), (t, 1, T)) >= (2*C - 4)*T/3",
    title="Adam's regret against -1 on [-1, 1] grows linearly when the gradients cycle through C, -1, -1",
    define=CLIP,
    given={
        "horizon": "K >= 1 and T == 3*K",
        "parameters": "C > 2 and b2 == 1/(1 + C**2) and 0 < alpha < sqrt(1 - b2)",
        "gradients": "forall(g[3*k - 2] == C and g[3*k - 1] == -1 and g[3*k] == -1, (k, 1, K))",
        "start": "x[1] == 1 and v[0] == 0",
        "second": "forall(v[t] == b2*v[t-1] + (1 - b2)*g[t]**2, (t, 1, T))",
        "step": "forall(x[t+1] == clip(x[t] - alpha*g[t]/sqrt(t*v[t]), -1, 1), (t, 1, T))",
    },
    integers="K T",
    trials=lambda: [_cycle(2.1, 5), _cycle(10, 4)],
    reads=_cycle_values,
    anytime=False,
    twin=ov.Twin(
        "2 C - 3.8 for 2 C - 4",
        ov.Witness(
            {"K": 1, "T": 3, "C": 3, "b2": 0.1, "alpha": 0.1, "g": [3, -1, -1]}
            | {"x": [1, _DOWN, f"{_DOWN} + 1/10/sqrt(342/100)", 1]}
            | {"v": dict(enumerate([0, 8.1, 1.71, 1.071]))}
        ),
        claim="Sum(g[t]*(x[t] + 1), (t, 1, T)) >= (2*C - 3.8)*T/3",
    ),
)

_two_roots = ov.Lemma(
    "two-inverse-roots",
    "1/sqrt(a) + 1/sqrt(b) >= 2/sqrt(c)",
    given={"sizes": "a > 0 and b > 0 and a + b <= 2*c"},
)
_tangent = ov.Lemma(
    "inverse-root-tangent", "1/sqrt(a) >= (3 - a/c)/(2*sqrt(c))", given={"signs": "a > 0 and c > 0"}
)


@_two_roots.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("c > 0", h.sizes)
    p.conclude(p.cite(_tangent), p.cite(_tangent, a="b"), p.have("(a + b)/c/sqrt(c) <= 2/sqrt(c)", h.sizes))


# The three second moments of a block that starts in round t, after the moment v.
_BLOCK = {"v1": "b*v + (1 - b)*C**2", "v2": "b*v1 + 1 - b", "v3": "b*v2 + 1 - b"}
_moments_of_a_block = ov.Lemma(
    "adam-block-moments",
    "v1 >= (1 - b)*C**2 and v1 > 0 and v2 > 0 and 0 < v3 <= C**2 and (t + 1)*v2 + (t + 2)*v3 <= 8*t*(1 - b)",
    define=_BLOCK,
    given={
        "parameters": "0 < b <= 1/5 and b*C**2 == 1 - b",
        "before": "0 <= v <= C**2 and (t >= 4 or (t == 1 and v == 0))",
    },
)


_short_step = ov.Lemma(
    "adam-step-down",
    "0 <= alpha*C/sqrt(t*v) <= 2*alpha/sqrt(4*t*z) <= 1",
    given={"signs": "t >= 1 and C > 0 and z > 0 and 0 < alpha < sqrt(z)", "moment": "v >= z*C**2"},
)


@_short_step.proof
def _(p: ov.Proof, h: Any) -> None:
    p.have("v > 0", h.moment)
    p.have("sqrt(t*v) >= C*sqrt(t*z)", h.moment)


_returns = ov.Lemma(
    "adam-returns",
    "x1 <= 1 and x2 <= 1 and x3 == 1",
    define=CLIP,
    given={
        "moves": "0 <= a <= 1 and b >= 0 and c >= 0 and b + c >= a",
        "steps": "x1 == clip(1 - a, -1, 1) and x2 == clip(x1 + b, -1, 1) and x3 == clip(x2 + c, -1, 1)",
    },
)
_decay = ov.Lemma(
    "adam-decay", "0 < b <= 1/5 and b*C**2 == 1 - b", given={"parameters": "C > 2 and b == 1/(1 + C**2)"}
)


@adam_linear_regret.proof
def _(p: ov.Proof, h: Any) -> None:
    """Each block of three rounds starts at 1: the two small steps up undo the step down."""
    p.cite(_decay, b="b2")
    p.define("regret[k]", "Sum(g[t]*(x[t] + 1), (t, 1, 3*k))")
    invariant = "x[3*k + 1] == 1 and 0 <= v[3*k] <= C**2 and regret[k] >= (2*C - 4)*k"
    with p.induction(f"forall({invariant}, (k, 0, K))") as blocks:
        p.define("n", "3*k + 1")
        gradients, rounds = h.gradients.at("k + 1"), ("n", "n + 1", "n + 2")
        with p.show("implies(k == 0, v[3*k] == 0)") as first:
            p.conclude(h.start)
        sizes = p.cite(_moments_of_a_block, blocks.previous, first, b="b2", t="n", v="v[3*k]")
        moments = (
            "v[n] >= (1 - b2)*C**2 and v[n+1] > 0 and 0 < v[n+2] <= C**2"
            " and (n + 1)*v[n+1] + (n + 2)*v[n+2] <= 8*n*(1 - b2)"
        )
        sizes = p.have(moments, sizes, gradients, *(h.second.at(t) for t in rounds))
        down = p.cite(_short_step, h.parameters, t="n", v="v[n]", z="1 - b2")
        up = p.cite(_two_roots, sizes, a="(n + 1)*v[n+1]", b="(n + 2)*v[n+2]", c="4*n*(1 - b2)")
        p.define("a", "alpha*C/sqrt(n*v[n])")
        p.define("b", "alpha/sqrt((n + 1)*v[n+1])")
        p.define("c", "alpha/sqrt((n + 2)*v[n+2])")
        enough = p.have("b >= 0 and c >= 0 and b + c >= a", down[1], up)
        steps = [h.step.at(t) for t in rounds]
        back = p.cite(_returns, down, enough, gradients, *steps, x1="x[n+1]", x2="x[n+2]", x3="x[n+3]")
        p.conclude(back, gradients, blocks.previous, sizes[2], sizes[3])
    p.conclude(blocks.at("K"))
