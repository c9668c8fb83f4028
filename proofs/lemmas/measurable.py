"""Jointly measurable functions of a hypothesis y and a draw z, and Tonelli's theorem for them."""

from typing import Any

from ocoverify.kernel import rules
from ocoverify.lemmas.probability import IID, Averaging
from ocoverify.prover.tactics.lemma import Lemma
from ocoverify.prover.tactics.proof import Proof

from .portfolios import (
    ASSETS,
    BETTOR,
    HOLDINGS,
    PORTFOLIO,
    RECURSION,
    REGRET,
    WORTH,
    prices_are_not_zero,
    universal_bettor,
)


def joint(formula: str) -> str:
    """Return a formula as a function of the hypothesis y and the draw z."""
    return f"Lambda(y: real, Lambda(z: real, {formula}))"


# The lesser of c and the prior mean of X >= 0, which is infinite if X is not in H.
CAPPED = {"capped(X, c)": "ite(X in H, Min(P0(X), c), c)"}
# J holds the jointly measurable functions. This is all that is used of them.
MEASURABLE = {
    "constants": f"forall({joint('c')} in J, c: real)",
    "arithmetic": f"forall({joint('k(y, z) + l(y, z)')} in J and {joint('k(y, z)*l(y, z)')} in J,"
    " k in J, l in J)",
    "reciprocals": "forall(implies(forall(k(y, z)*l(y, z) == 1, y, z), l in J), k in J, l)",
    "sections": f"forall({joint('k(y, v)')} in J, k in J, v)",
    "measurable": f"f in J and {joint('m(y)')} in J",
}
TONELLI = (
    "forall(implies(forall(k(y, z) >= 0, y, z) and forall(k(y) in M, y) and Lambda(y, P(k(y))) in H"
    " and c > 0, P(Lambda(z, capped(Lambda(y, k(y, z)), c))) <= P0(Lambda(y, P(k(y))))), k in J, c)"
)

_same_values = Lemma(
    "equal-functions",
    "l in J",
    given={"member": "k in J", "same": "forall(k(y, z) == l(y, z), y: real, z: real)"},
)


@_same_values.proof
def _(p: Proof, h: Any) -> None:
    with p.show("forall(k(y) == l(y), y)"):
        h.same.at("y")
        p.use(rules.extensionality, "k(y)", "l(y)")
    h.member.replacing(p.use(rules.extensionality, "k", "l"))


def combine(h: Any, *pairs: tuple[str, str]) -> None:
    """Note that the sum and the product of each pair of measurable formulas are measurable."""
    for pair in pairs:
        h.arithmetic.at(*map(joint, pair))


def complement(h: Any, formula: str) -> None:
    """Note that 1 less a measurable formula is measurable."""
    h.constants.at("1"), h.constants.at("-1")
    combine(h, ("-1", formula), ("1", f"-{formula}"))


HELD = f"forall(implies(n >= 0, {joint('A[n](w, y)')} in J and {joint('B[n](w, y)')} in J), n, w)"
_holdings = Lemma(
    "holdings-are-measurable",
    HELD,
    define=PORTFOLIO | HOLDINGS,
    given=ASSETS | RECURSION | MEASURABLE,
    integers="n",
    outcome="w",
)


@_holdings.proof
def _(p: Proof, h: Any) -> None:
    """They come from f and m by arithmetic."""
    prices_are_not_zero(p, h)
    complement(h, "m(y)")
    for price in ("m(y)", "(1 - m(y))"):
        with p.show(f"forall({price}*(1/{price}) == 1, y: real, z: real)"):
            p.conclude(h.means.at("y"))
        h.reciprocals.at(joint(price), joint(f"1/{price}"))
    moments = f"forall({joint('M[{0}](w, y)[i, j]')} in J, w, i, j)".format
    sides = "grown(M[n], n, w, y, i, j)", "M[n+1](w, y)[i, j]"
    with p.show(moments("0")) as first:
        h.constants.at("M0[i, j]")
        with p.show("forall(M0[i, j] == M[0](w, y)[i, j], y: real, z: real)"):
            h.first.at("w", "y", "i", "j")
        p.cite(_same_values, k=joint("M0[i, j]"), l=joint("M[0](w, y)[i, j]"))
    with p.induction(f"forall(implies(n >= 0, {moments('n')}), n)", first) as measurable:
        p.intro()
        h.sections.at("f", "w[n+1]")
        complement(h, "f(y, w[n+1])")
        combine(h, ("f(y, w[n+1])", "1/m(y)"), ("1 - f(y, w[n+1])", "1/(1 - m(y))"))
        measurable.previous.at("w", "i + 1", "j"), measurable.previous.at("w", "i", "j + 1")
        parts = ("a[n+1](w, y)", "M[n](w, y)[i + 1, j]"), ("b[n+1](w, y)", "M[n](w, y)[i, j + 1]")
        combine(h, *parts, ("*".join(parts[0]), "*".join(parts[1])))
        with p.show(f"forall({' == '.join(sides)}, y: real, z: real)"):
            h.following.at("n", "w", "y", "i", "j")
        p.cite(_same_values, k=joint(sides[0]), l=joint(sides[1]))
    with p.show(HELD):
        measurable.at("n", "w", "1", "0"), measurable.at("n", "w", "0", "1")
        combine(h, ("M[n](w, y)[1, 0]", "1/m(y)"), ("M[n](w, y)[0, 1]", "1/(1 - m(y))"))


measurable_bettor = Lemma(
    "measurable-bettor",
    f"exists({' and '.join([*BETTOR.values(), HELD])}, A, B)",
    define=REGRET | WORTH,
    given=ASSETS | MEASURABLE,
    integers="n",
    outcome="w",
)


@measurable_bettor.proof
def _(p: Proof, h: Any) -> None:
    for head, body in PORTFOLIO.items():
        p.define(head, body)
    p.define("M0[i, j]", "prior(i, j)")
    table = "Lambda(w: integer -> real, Lambda(y: real, Lambda(i: integer, Lambda(j: integer, {}))))".format
    step = f"Lambda(n: integer, Lambda(R, {table('grown(R, n, w, y, i, j)')}))"
    moments = p.obtain("M", p.use(rules.recursion, table("prior(i, j)"), step))
    with p.show(RECURSION["first"]):
        moments[0].under("Lambda(R, R(w, y)[i, j])")
    with p.show(RECURSION["following"]):
        moments[1].at("n").under("Lambda(R, R(w, y)[i, j])")
    for head, body in HOLDINGS.items():
        p.define(head, body)
    prices_are_not_zero(p, h)
    p.witness("A", "B")
    p.conclude(p.cite(universal_bettor), p.cite(_holdings))


_FOR_ALL = TONELLI.replace("H", "everywhere").replace("J", "everywhere")
finite_prior = Lemma(
    "tonelli-for-a-finite-prior",
    f"expectation(P0, everywhere) and {_FOR_ALL}",
    define={
        "P0(X)": "Sum(q[i]*X(i), (i, 1, K))",
        "capped(X, c)": CAPPED["capped(X, c)"].replace("H", "everywhere"),
    },
    given={
        "law": IID["law"],
        "prior": "K >= 0 and forall(q[i] >= 0, (i, 1, K)) and Sum(q[i], (i, 1, K)) == 1",
    },
    integers="K",
)


@finite_prior.proof
def _(p: Proof, h: Any) -> None:
    """A finite sum is a mean, and Tonelli's theorem for it is the linearity of P."""
    draw = Averaging(p, h.law, "P", "M", "z")
    with p.show("forall(P0(Lambda(y: real, c)) == c, c: real)"):
        h.prior[2].under("Lambda(s, c*s)")
    with p.show("forall(implies(forall(X(y) <= Y(y), y: real), P0(X) <= P0(Y)), X, Y)") as order:
        with p.show("forall(q[i]*X(i) <= q[i]*Y(i), (i, 1, K))") as terms:
            p.conclude(order.assumed[0].at("i"), h.prior[1].at("i"))
        p.conclude(terms.summed())
    with p.show(_FOR_ALL) as tonelli:
        signs, sections = tonelli.assumed[-1][0], tonelli.assumed[-1][1]
        p.define("term[i](z)", "q[i]*k(i, z)")
        with p.show("forall(term[i] in M and P(term[i]) == q[i]*P(k(i)), (i, 1, K))") as scaled:
            sections.at("i")
            p.conclude(draw.linear({"k(i, z)": "q[i]"}))
        whole = draw.summed("q[i]*k(i, z)", "i", "K", scaled)
        means = p.have("forall(P(term[i]) == q[i]*P(k(i)), (i, 1, K))", scaled).summed()
        p.define("mixed(z)", "P0(Lambda(y, k(y, z)))")
        with p.show("forall(0 <= mixed(z), z)") as positive:
            with p.show("forall(0 <= q[i]*k(i, z), (i, 1, K))") as terms:
                p.conclude(signs.at("i", "z"), h.prior[1].at("i"))
            p.conclude(terms.summed())
        least = "capped(Lambda(y, k(y, z)), c)"
        draw.dominated(least, {}, "c", positive)
        p.conclude(whole, means, draw.at_most(least, {"mixed(z)": "1"}, "0", positive))
