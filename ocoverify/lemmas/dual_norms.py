"""Hölder and Young from both sides, and the sign, scaling and triangle inequality of a dual norm."""

from typing import Any

from ..prover.tactics.lemma import Lemma
from ..prover.tactics.proof import Proof
from ..prover.tags import forward
from .norms import DUAL_PAIR, holder, young

holder_both_ways = Lemma(
    "holder-both-ways",
    "-Nd(g)*N(x) <= inner(g, x) <= Nd(g)*N(x)",
    given=DUAL_PAIR,
    vectors="g x",
    tags=[forward("dual_norm(Nd, N)", "Nd(g)", "N(x)", late=True)],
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
    tags=[forward("dual_norm(Nd, N)", "Nd(g)", "N(x)", "strongly_convex(f, lam, V, M)", late=True)],
)


@young_both_ways.proof
def _(p: Proof, h: Any) -> None:
    p.conclude(p.cite(young), p.cite(young, x="-x"), h.norm[1].at("-1", "x"))


dual_nonnegative = Lemma(
    "dual-nonnegative",
    "Nd(g) >= 0",
    given=DUAL_PAIR,
    vectors="g",
    tags=[forward("dual_norm(Nd, N)", "Nd(g)", late=True)],
)


@dual_nonnegative.proof
def _(p: Proof, h: Any) -> None:
    inside = p.have("N(0*g) <= 1", h.norm[1].at("0", "g"))
    p.conclude(h.dual.at("g", "0*g", using=[inside]))


dual_scaling = Lemma("dual-scaling", "Nd(a*g) <= Abs(a)*Nd(g)", given=DUAL_PAIR, vectors="g x")


@dual_scaling.proof
def _(p: Proof, h: Any) -> None:
    with p.show("forall(implies(N(x) <= 1, inner(a*g, x) <= Abs(a)*Nd(g)), x)") as bounded:
        within = p.have("Abs(inner(g, x)) <= Nd(g)", p.cite(holder_both_ways), p.cite(dual_nonnegative))
        p.conclude(within)
    p.conclude(h.dual.at("a*g")[1].at("Abs(a)*Nd(g)", using=[bounded]))


dual_homogeneity = Lemma(
    "dual-homogeneity",
    "Nd(a*g) == Abs(a)*Nd(g)",
    given=DUAL_PAIR,
    vectors="g x",
    tags=[forward("dual_norm(Nd, N)", "Nd(g)", "Nd(a*g)", late=True)],
)


@dual_homogeneity.proof
def _(p: Proof, h: Any) -> None:
    with p.show("implies(a != 0, Abs(a)*Nd(g) <= Nd(a*g))") as back:
        with p.show("forall(implies(N(x) <= 1, inner(g, x) <= Nd(a*g)/Abs(a)), x)") as bounded:
            sign, both = (p.cite(each, g="a*g") for each in (dual_nonnegative, holder_both_ways))
            p.conclude(p.have("Abs(a*inner(g, x)) <= Nd(a*g)", sign, both))
        p.conclude(h.dual.at("g")[1].at("Nd(a*g)/Abs(a)", using=[bounded]))
    p.conclude(back, p.cite(dual_scaling), p.cite(dual_nonnegative, g="a*g"))


def _dual_triangle(name: str, side: str) -> Lemma:
    tag = forward("dual_norm(Nd, N)", "Nd(g)", "Nd(v)", f"Nd({side})", distinct="g v")
    lemma = Lemma(name, f"Nd({side}) <= Nd(g) + Nd(v)", given=DUAL_PAIR, vectors="g v x", tags=[tag])

    def script(p: Proof, h: Any) -> None:
        with p.show(f"forall(implies(N(x) <= 1, inner({side}, x) <= Nd(g) + Nd(v)), x)") as bounded:
            p.conclude(*(p.cite(each, g=g) for each in (holder_both_ways, dual_nonnegative) for g in "gv"))
        p.conclude(h.dual.at(side)[1].at("Nd(g) + Nd(v)", using=[bounded]))

    return lemma.proof(script)


dual_of_sum = _dual_triangle("dual-norm-of-sum", "g + v")
dual_of_difference = _dual_triangle("dual-norm-of-difference", "g - v")

young_for_a_step = Lemma(
    "young-for-a-step",
    "-bound <= inner(g, x) <= bound",
    define={"bound": "Nd(g)**2/(2*a*lam) + a*lam/2*N(x)**2"},
    given={**DUAL_PAIR, "positive": "a*lam > 0"},
    vectors="c g x y z",
    tags=[
        forward(
            "minimizes(z, Lambda(y, a*f(y) + q*norm(y)**2 + inner(c, y)), V)",
            "strongly_convex(f, lam, W, M)",
            "dual_norm(Nd, N)",
            "Nd(g)",
            "N(x)",
            late=True,
        )
    ],
)
young_for_a_step.proof(lambda p, h: p.conclude(p.cite(young_both_ways, lam="a*lam")))
