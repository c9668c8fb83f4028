"""Lemmas in the shapes that declarations need, beyond those of `ocoverify.lemmas`."""

from typing import Any

from ..lemmas.convexity import above_tangent, no_descent, slope_above
from ..lemmas.norms import DUAL_PAIR, holder, young
from ..provers.tactics.lemma import Lemma
from ..provers.tactics.proof import Proof

_REST = "q*norm(y)**2 + inner(c, y)"
_STEP = {
    "convex": "convex_set(V)",
    "inside": "u in V",
    "least": f"minimizes(x, Lambda(y, a*f(y) + {_REST}), V)",
    "weight": "a > 0",
}
_VECTORS = "c d u x y"

mirror_step = Lemma(
    "mirror-step",
    "inner(a*d + 2*q*x + c, u - x) >= 0",
    given={**_STEP, "gradient": "gradient(d, f, x)"},
    vectors=_VECTORS,
)


@mirror_step.proof
def _(p: Proof, h: Any) -> None:
    p.define("slope", "inner(2*q*x + c, x - u)/a")
    p.define("bend", "q*norm(u - x)**2/a")
    rises = "f(x + s*(u - x)) - f(x) >= s*slope - s**2*bend"
    with p.show(f"forall(implies(0 < s <= 1, {rises}), s)") as along:
        h.convex.at("u", "x", "s")
        p.conclude(h.least.at("s*u + (1 - s)*x"))
    p.conclude(p.cite(slope_above, along, v="u - x", a="slope", b="bend"))


proximal_step = Lemma(
    "proximal-step",
    "a*(f(u) - f(x)) + inner(2*q*x + c, u - x) >= 0",
    given={**_STEP, "curved": "convex(f, V)"},
    vectors=_VECTORS,
)


@proximal_step.proof
def _(p: Proof, h: Any) -> None:
    p.define("F(y)", f"a*f(y) + {_REST}")
    p.define("slope", "a*(f(u) - f(x)) + inner(2*q*x + c, u - x)")
    p.define("bend", "q*norm(u - x)**2")
    with p.show("forall(implies(0 < s <= 1, F(s*u + (1 - s)*x) <= F(x) + s*slope + s**2*bend), s)") as along:
        p.conclude(h.curved.at("u", "x", "s"))
    p.conclude(p.cite(no_descent, along, f="Lambda(y, F(y))", a="slope", b="bend"))


gradient_is_subgradient = Lemma(
    "gradient-is-subgradient",
    "subgradient(d, f, x, V)",
    given={"convex": "convex(f, V)", "gradient": "gradient(d, f, x)", "inside": "x in V"},
    vectors=_VECTORS,
)


@gradient_is_subgradient.proof
def _(p: Proof, h: Any) -> None:
    p.intro("u")
    p.conclude(p.cite(above_tangent, lam="0", N="Lambda(y, norm(y))"))


below_parabola = Lemma(
    "below-parabola",
    "f(u) <= f(x) + inner(d, u - x) + L/2*N(u - x)**2",
    given={"smooth": "smooth(f, L, V, N)", "gradient": "gradient(d, f, x)", "inside": "x in V and u in V"},
    vectors=_VECTORS,
)


@below_parabola.proof
def _(p: Proof, h: Any) -> None:
    p.define("F(y)", "-f(y)")
    with p.show("strongly_convex(F, -L, V, N)", "y z a"):
        h.smooth.at("y", "z", "a")
    p.conclude(p.cite(above_tangent, f="F", d="-d", lam="-L"))


subgradient_bounded = Lemma(
    "subgradient-bounded",
    "norm(g)**2 <= G**2 and implies(G >= 0, norm(g) <= G)",
    given={"lipschitz": "lipschitz(f, G)", "subgradient": "subgradient(g, f, x)"},
    vectors="g x",
)


@subgradient_bounded.proof
def _(p: Proof, h: Any) -> None:
    grows = p.have("norm(g)**2 <= G*norm(g)", h.lipschitz.at("x + g", "x"), h.subgradient.at("x + g"))
    p.conclude(grows, p.square("norm(g) - G"))


holder_both_ways = Lemma(
    "holder-both-ways", "-Nd(g)*N(x) <= inner(g, x) <= Nd(g)*N(x)", given=DUAL_PAIR, vectors="g x"
)


@holder_both_ways.proof
def _(p: Proof, h: Any) -> None:
    p.conclude(p.cite(holder), p.cite(holder, x="-x"), h.norm[1].at("-1", "x"))


young_both_ways = Lemma(
    "young-both-ways",
    "-bound <= inner(g, x) <= bound",
    define={"bound": "Nd(g)**2/(2*lam) + lam/2*N(x)**2"},
    given=young.given,
    vectors="g x",
)


@young_both_ways.proof
def _(p: Proof, h: Any) -> None:
    p.conclude(p.cite(young), p.cite(young, x="-x"), h.norm[1].at("-1", "x"))


dual_nonnegative = Lemma("dual-nonnegative", "Nd(g) >= 0", given=DUAL_PAIR, vectors="g")


@dual_nonnegative.proof
def _(p: Proof, h: Any) -> None:
    inside = p.have("N(0*g) <= 1", h.norm[1].at("0", "g"))
    p.conclude(h.dual.at("g", "0*g", using=[inside]))
