"""Hölder and Young from both sides, and the sign of a dual norm."""

from typing import Any

from ..provers.tactics.lemma import Lemma
from ..provers.tactics.proof import Proof
from .norms import DUAL_PAIR, holder, young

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
