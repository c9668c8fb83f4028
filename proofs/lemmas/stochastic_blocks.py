"""One block of the online-to-non-convex conversion: its progress, its noise and its regret."""

from typing import Any

from ocoverify.lemmas.euclidean import BALL, ball_is_convex
from ocoverify.lemmas.norms import product_bound, triangle
from ocoverify.lemmas.probability import Averaging, causal
from ocoverify.prover.tactics.lemma import Lemma
from ocoverify.prover.tactics.proof import Proof

from .projected_steps import projection_unique, steps_regret

SLOPE = {"slope(y, v)": "Lambda(s, inner(grad(y + s*v), v))"}
EXACT = "forall(implies(slope(y, v) in N, U(slope(y, v)) == F(y + v) - F(y)), y, v)"

mean_slope = Lemma(
    "mean-slope",
    EXACT,
    define=SLOPE,
    given={"uniform": "uniform_law(U, N)", "smooth": "forall(gradient(grad(y), F, y), y)"},
    vectors="grad v y",
)


@mean_slope.proof
def _(p: Proof, h: Any) -> None:
    p.intro()
    with p.show("forall(gradient(slope(y, v)(r), Lambda(s, F(y + s*v)), r), r)", "r c eps"):
        h.smooth.at("y + r*v", "c*v", "eps")
    p.conclude(h.uniform[4].at("Lambda(s, F(y + s*v))", "slope(y, v)"))


# A round takes two draws: a position along its step, of law U, and then the oracle's noise z, of law P.
ORACLE = {
    "space": "expectation(E, L)",
    "law": "expectation(P, M)",
    "unbiased": "forall(Lambda(z, inner(g(y, z), v)) in M"
    " and P(Lambda(z, inner(g(y, z), v))) == inner(grad(y), v), y, v)",
    "signs": "T >= 1 and G > 0 and sigma >= 0",
}


def round_notation(block: str, earlier: str) -> dict[str, str]:
    """The rounds of a block that comes after `earlier` draws. `block` is its index and a comma, if any."""
    at = f"[{block}t]"
    return {
        "eta": "R/(G*sqrt(T))",
        f"position{at}": f"{earlier} + 2*t - 1",
        f"point{at}(w)": f"x{at}(w) + w[position{at}]*d{at}(w)",
        f"seen{at}(w)": f"g(point{at}(w), w[position{at} + 1])",
        f"square{at}(w)": f"norm(seen{at}(w))**2",
        f"noise{at}(w)": f"norm(seen{at}(w) - grad(point{at}(w)))**2",
    }


def algorithm(block: str, ranges: str) -> dict[str, str]:
    """Return the hypotheses on the rounds of the blocks in `ranges`, whose steps are at most R long."""
    at, following = f"[{block}t]", f"[{block}t + 1]"
    return {
        "draws": f"forall(drawn(position{at}, U, N, E, L) and drawn(position{at} + 1, P, M, E, L),"
        f" {ranges}(t, 1, T))",
        "restart": f"forall(d[{block}1](w) == 0, {ranges}w)",
        "step": f"forall(projection(d{following}(w), d{at}(w) - eta*seen{at}(w), {BALL}),"
        f" {ranges}(t, 1, T - 1), w)",
        "move": f"forall(x{following}(w) == x{at}(w) + d{at}(w), {ranges}(t, 1, T), w)",
        "moment": f"forall(square{at} in L and E(square{at}) <= G**2, {ranges}(t, 1, T))",
        "variance": f"forall(noise{at} in L and E(noise{at}) <= sigma**2, {ranges}(t, 1, T))",
    }


_BLOCK: dict[str, Any] = {
    "define": {
        **round_notation("", "o"),
        **SLOPE,
        "cost[t](w)": "inner(seen[t](w), d[t](w))",
        "error[n](w)": "Sum(seen[t](w) - grad(point[t](w)), (t, 1, n))",
        "size(w)": "norm(Sum(grad(point[t](w)), (t, 1, T)))",
    },
    "given": {
        **ORACLE,
        **algorithm("", ""),
        "exact": EXACT,
        "radius": "R > 0 and o >= 0",
        "past": "determined(x[1], o)",
    },
    "vectors": "d g grad v x y",
    "integers": "T o",
    "outcome": "w",
}

steps_are_online = Lemma(
    "steps-are-online",
    "forall(determined(x[t], o + 2*t - 2), (t, 1, T + 1))"
    " and forall(determined(d[t], o + 2*t - 2), (t, 1, T))",
    **_BLOCK,
)


@steps_are_online.proof
def _(p: Proof, h: Any) -> None:
    def moved(t: str, *known: Any) -> Any:
        before = causal(p, f"determined(Lambda(w, x[{t}](w) + d[{t}](w)), o + 2*{t})", *known)
        with p.show(f"determined(x[{t} + 1], o + 2*{t})", "w v") as after:
            p.conclude(before.at("w", "v"), h.move.at(t, "w"), h.move.at(t, "v"))
        return after

    p.cite(ball_is_convex)
    with p.show("determined(d[1], o)", "w v"):
        p.conclude(h.restart.at("w"), h.restart.at("v"))
    with p.induction(
        "forall(determined(x[t], o + 2*t - 2) and determined(d[t], o + 2*t - 2), (t, 1, T))"
    ) as both:
        known = both.previous[0], both.previous[1]
        moved("t", *known)
        p.define("aim(w)", "d[t](w) - eta*seen[t](w)")
        before = causal(p, "determined(aim, o + 2*t)", *known)
        with p.show("determined(d[t+1], o + 2*t)", "w u"):
            steps = before.at("w", "u"), h.step.at("t", "w"), h.step.at("t", "u")
            p.conclude(
                p.cite(
                    projection_unique, *steps, V=BALL, x="d[t+1](w)", y="d[t+1](u)", a="aim(w)", b="aim(u)"
                )
            )
    with p.induction("forall(determined(x[t], o + 2*t - 2), (t, 1, T + 1))"):
        moved("t", both.at("t")[0], both.at("t")[1])
    with p.show("forall(determined(d[t], o + 2*t - 2), (t, 1, T))"):
        both.at("t")[1].at("w", "v")


_CHANGE = "Lambda(w, F(x[t+1](w)) - F(x[t](w)))"
_progress = Lemma(
    "expected-progress",
    f"forall(cost[t] in L and {_CHANGE} in L and E({_CHANGE}) == E(cost[t]), (t, 1, T))",
    **_BLOCK,
)


@_progress.proof
def _(p: Proof, h: Any) -> None:
    space, online = Averaging(p, h.space), p.cite(steps_are_online)
    known = online[0], online[1]
    with p.show("forall(norm(d[t](w)) <= R, w, (t, 1, T))", "w n") as short:
        with p.induction(
            "forall(norm(d[t](w)) <= R, (t, 1, T))", h.restart.at("w").under("Lambda(y, norm(y))")
        ) as each:
            p.conclude(h.step.at("t", "w")[0])
        each.at("n")
    p.intro()
    h.moment.at("t")
    with p.show("forall(-square[t](w) - R**2 <= cost[t](w) <= square[t](w) + R**2, w)") as small:
        p.conclude(
            p.cite(product_bound, g="seen[t](w)", x="d[t](w)"),
            p.have("norm(d[t](w))**2 <= R**2", short.at("w", "t")),
        )
    space.dominated("cost[t](w)", {"square[t](w)": "1"}, "R**2", small)
    draws, slope = h.draws.at("t"), "inner(grad(x[t](w) + z*d[t](w)), d[t](w))"
    noisy = space.tower(draws[1], "inner(g(point[t](w), z), d[t](w))", "position[t] + 1", *known)
    averaged = "P(Lambda(z, inner(g(point[t](w), z), d[t](w))))"
    with p.show(f"forall({averaged} == inner(grad(point[t](w)), d[t](w)), w)") as unbiased:
        h.unbiased.at("point[t](w)", "d[t](w)")
    true = space.equal("inner(grad(point[t](w)), d[t](w))", {averaged: "1"}, "0", unbiased)
    along = space.tower(draws[0], slope, "position[t]", *known)
    with p.show(f"forall(U(Lambda(z, {slope})) == F(x[t+1](w)) - F(x[t](w)), w)") as integrated:
        along[0].at("w")
        p.conclude(h.exact.at("x[t](w)", "d[t](w)"), h.move.at("t", "w").under("F"))
    change = space.equal("F(x[t+1](w)) - F(x[t](w))", {f"U(Lambda(z, {slope}))": "1"}, "0", integrated)
    p.conclude(noisy[2], true, along[2], change)


_noise = Lemma(
    "noise-adds-in-squares",
    "Lambda(w, norm(error[T](w))) in L and E(Lambda(w, norm(error[T](w)))) <= sigma*sqrt(T)",
    **_BLOCK,
)
_root = Lemma(
    "below-root",
    "c <= sigma*sqrt(T)",
    given={"signs": "sigma >= 0 and T >= 0", "square": "c**2 <= T*sigma**2"},
)
_length = Lemma(
    "length-by-square", "0 <= norm(x) <= 1 + norm(x)**2 and 2*c*norm(x) <= c**2 + norm(x)**2", vectors="x"
)


@_noise.proof
def _(p: Proof, h: Any) -> None:
    space, draw, online = Averaging(p, h.space), Averaging(p, h.law, "P", "M", "z"), p.cite(steps_are_online)
    p.define("spread[n](w)", "norm(error[n](w))**2")
    with p.show("forall(spread[0](w) == 0, w)") as empty:
        p.conclude(p.have("error[0](w) == 0", h.signs).under("Lambda(y, norm(y)**2)"))
    empty = space.equal("spread[0](w)", {}, "0", empty)
    with p.induction("forall(spread[n] in L and E(spread[n]) <= n*sigma**2, (n, 0, T))", empty) as total:
        p.define("fresh(w, z)", "g(point[n+1](w), z) - grad(point[n+1](w))")
        p.define("latest(w)", "fresh(w, w[position[n+1] + 1])")
        cross, variance = "inner(latest(w), error[n](w))", h.variance.at("n + 1")
        with p.show(
            f"forall(-noise[n+1](w) - spread[n](w) <= {cross} <= noise[n+1](w) + spread[n](w), w)"
        ) as small:
            p.cite(product_bound, g="latest(w)", x="error[n](w)")
        space.dominated(cross, {"noise[n+1](w)": "1", "spread[n](w)": "1"}, "0", small)
        term = "inner(fresh(w, z), error[n](w))"
        tower = space.tower(h.draws.at("n + 1")[1], term, "position[n+1] + 1", online[0], online[1])
        with p.show(f"forall(P(Lambda(z, {term})) == 0, w)") as centred:
            unbiased = h.unbiased.at("point[n+1](w)", "error[n](w)")
            weights = {"inner(g(point[n+1](w), z), error[n](w))": "1"}
            p.conclude(unbiased, draw.linear(weights, "-inner(grad(point[n+1](w)), error[n](w))"))
        zero = space.equal(f"P(Lambda(z, {term}))", {}, "0", centred)
        with p.show(f"forall(spread[n+1](w) == spread[n](w) + 2*{cross} + noise[n+1](w), w)") as expanded:
            p.conclude(
                p.have("error[n+1](w) == error[n](w) + latest(w)", h.signs).under("Lambda(y, norm(y)**2)")
            )
        grown = space.equal(
            "spread[n+1](w)", {"spread[n](w)": "1", cross: "2", "noise[n+1](w)": "1"}, "0", expanded
        )
        p.conclude(total.previous, variance, tower[2], zero, grown)
    last = total.at("T")
    p.define("length(w)", "norm(error[T](w))")
    with p.show(
        "forall(0 <= length(w) <= 1 + spread[T](w)"
        " and 2*E(length)*length(w) <= E(length)**2 + spread[T](w), w)"
    ) as bounds:
        p.cite(_length, x="error[T](w)", c="E(length)")
    space.dominated("length(w)", {"spread[T](w)": "1"}, "1", bounds)
    scaled = space.linear({"length(w)": "2*E(length)"})
    jensen = space.at_most("2*E(length)*length(w)", {"spread[T](w)": "1"}, "E(length)**2", bounds)
    p.conclude(p.cite(_root, last, scaled, jensen, c="E(length)"))


_DESCENT = "Lambda(w, F(x[T+1](w)) - F(x[1](w)))"
one_block = Lemma(
    "nonconvex-block",
    f"size in L and {_DESCENT} in L and R*E(size) + E({_DESCENT}) <= R*(G + sigma)*sqrt(T)",
    **_BLOCK,
)
_pathwise = Lemma(
    "block-pathwise",
    "0 <= s <= -c/R + n + R/(2*eta) + eta/(2*R)*q",
    given={
        "signs": "R > 0 and eta > 0",
        "regret": "2*eta*(c + R*a) <= R**2 + eta**2*q",
        "triangle": "0 <= s <= a + n",
    },
)
_balanced = Lemma(
    "block-balanced",
    "R*s + c <= R*(G + sigma)*sqrt(T)",
    define={"eta": "R/(G*sqrt(T))"},
    given={
        "signs": "R > 0 and G > 0 and T > 0",
        "bound": "s <= -c/R + n + R/(2*eta) + eta/(2*R)*q and n <= sigma*sqrt(T) and q <= T*G**2",
    },
)


@one_block.proof
def _(p: Proof, h: Any) -> None:
    space, progress, noise = Averaging(p, h.space), p.cite(_progress), p.cite(_noise)
    costs, squares, length = "Sum(cost[t](w), (t, 1, T))", "Sum(square[t](w), (t, 1, T))", "norm(error[T](w))"
    changes = f"Sum({_CHANGE}(w), (t, 1, T))"
    cost = space.summed("cost[t](w)", "t", "T", progress)
    square = space.summed("square[t](w)", "t", "T", h.moment)
    change = space.summed(f"{_CHANGE}(w)", "t", "T", progress)
    with p.show(f"forall({changes} == {_DESCENT}(w), w)") as telescoped:
        p.conclude(p.telescope("Lambda(t, F(x[t](w)))", "1", "T"))
    descent = space.equal(f"{_DESCENT}(w)", {changes: "1"}, "0", telescoped)
    p.have("eta > 0", h.signs, h.radius)
    with p.show(
        f"forall(0 <= size(w) <= -{costs}/R + {length} + R/(2*eta) + eta/(2*R)*{squares}, w)"
    ) as pathwise:
        h.restart.at("w")
        with p.show(f"forall(projection(d[t+1](w), d[t](w) - eta*seen[t](w), {BALL}), (t, 1, T - 1))"):
            h.step.at("t", "w")
        regret = p.cite(steps_regret, eta="eta", g="Lambda(t, seen[t](w))", d="Lambda(t, d[t](w))")
        p.define("added", "Sum(seen[t](w), (t, 1, T))")
        near = p.cite(triangle, x="added", y="-error[T](w)")
        p.conclude(
            p.cite(
                _pathwise, regret, near, s="size(w)", c=costs, n=length, q=squares, a="norm(added)", eta="eta"
            )
        )
    bound = {costs: "-1/R", length: "1", squares: "eta/(2*R)"}, "R/(2*eta)"
    space.dominated("size(w)", *bound, pathwise)
    averaged = space.at_most("size(w)", *bound, pathwise)
    moments = p.have("forall(E(square[t]) <= G**2, (t, 1, T))", h.moment).summed()
    same = p.have(f"forall(E({_CHANGE}) == E(cost[t]), (t, 1, T))", progress).summed()
    means = {"s": "E(size)", "c": space.mean(costs), "n": space.mean(length), "q": space.mean(squares)}
    p.conclude(p.cite(_balanced, averaged, noise, square, moments, **means), cost, change, descent, same)
