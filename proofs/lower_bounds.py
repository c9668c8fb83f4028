"""Lower bounds on a bounded domain."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

import ocoverify as ov
from ocoverify.catalogue.forcing import LowerBound
from ocoverify.lemmas.euclidean import norm_scales
from ocoverify.lemmas.norms import short_product

from .lemmas.signs import MEAN_DISTANCE, causal, expectation_exists, khintchine, steering


def as_function(learner: ov.Learner, domain: Any) -> Any:
    """A(g)[t], the point that a learner plays in round t against the gradients g."""

    @cache
    def point(past: tuple[float, ...]) -> np.ndarray:
        return ov.play(learner, [*past, 0], domain).iterates[-1]

    return lambda g, t: point(tuple(float(np.ravel(g(i))[0]) for i in range(1, t)))


def sign_sequences(T: int) -> list[list[float]]:
    return [list(signs) for signs in product((-1.0, 1.0), repeat=T)]


def walk_mean(f: Any) -> Any:
    """The mean of f(s + n fair signs), by enumeration."""
    mean: Any = cache(lambda n, s: f(s) if n <= 0 else (mean(n - 1, s + 1) + mean(n - 1, s - 1)) / 2)
    return mean


def _learners(T: int, **more: Any) -> list[ov.Trial]:
    sequences, V = sign_sequences(T), ov.Box(1)
    values = {"T": T, "V": V, "a": [1], "b": [-1], "D": 2, "G": 1, "M": walk_mean(abs), **more}
    samples = {"g": sequences, "k": sequences[::5], "v": sequences, "vector": [[-1], [1]]}
    return [
        ov.Trial(values=values | {"A": as_function(learner, V)}, samples=samples)
        for learner in (ov.OGD(1), ov.FTL())
    ]


DETERMINISTIC = (
    "The learner is deterministic: by the hypothesis 'causal', its point in round t is a function of the"
    " gradients before t. The sequence is chosen knowing that function."
)
SETTING = {
    "horizon": "T >= 1",
    "scales": "G > 0 and D > 0",
    "far_apart": "a in V and b in V and norm(a - b) == D",
    "causal": causal("A"),
}
# The game along the segment from b to a: the signs c make the gradients, and w is the learner's position.
_ALONG = {
    "gradients(c)": "Lambda(t, G*c[t]*(a - b)/D)",
    "w(c)": "Lambda(t, inner((a - b)/D, A(gradients(c))[t] - (a + b)/2))",
    "point(z)": "(a + b)/2 + z*(a - b)/2",
}
# Over two rounds on [-1, 1], no learner does better than this one, which steps against the first gradient.
_SEGMENT = "Lambda(y, y == coord(y, 1)*unit(1) and coord(y, 1)**2 <= 1)"
_BEST = {"T": 2, "G": 1, "D": 2, "a": [1], "b": [-1], "V": _SEGMENT}
_BEST |= {"A": "Lambda(g, Lambda(t, ite(t <= 1, 0, -coord(g[1], 1))*unit(1)))"}


def _best_against(first: str, second: str, name: str) -> ov.Witness:
    """Return that learner, with the lemma that its regret against two equal comparators is at most 1."""
    regret = f"-inner(g[1], {first}) - inner(g[2], {second}) - coord(g[1], 1)*coord(g[2], 1)"
    legal = f"norm(g[1]) <= 1 and norm(g[2]) <= 1 and {first} in {_SEGMENT} and norm({second} - {first}) <= 0"

    def script(p: ov.Proof, _: Any) -> None:
        (known,) = p.intro()
        short = p.have("norm(unit(1)) <= 1", p.axiom("orthonormal-basis")[0].at("1", "1"))
        for g in ("g[1]", "-g[1]", "g[2]", "-g[2]"):
            p.cite(short_product, short, known, g="unit(1)", x=g, G="1", D="1")
        scalar = p.cite(_two_rounds, a="coord(g[1], 1)", b="coord(g[2], 1)", c=f"coord({first}, 1)")
        same = p.have(f"{second} == {first}", known[4]).under("Lambda(y, inner(g[2], y))")
        p.conclude(scalar, same, known[2].under("Lambda(y, inner(g[1] + g[2], y))"))

    claim = f"forall(implies({legal}, {regret} <= 1), g, {name})"
    return ov.Witness(
        _BEST | {"P": 0}, lemmas=[ov.Lemma("best-of-two", claim, vectors=f"g y {name}", script=script)]
    )


_two_rounds = ov.Lemma(
    "two-rounds", "-a*b - (a + b)*c <= 1", given={"sizes": "-1 <= a <= 1 and -1 <= b <= 1 and c**2 <= 1"}
)

_position_is_causal = ov.Lemma(
    "position-is-causal",
    causal("w", "c", "e"),
    define=_ALONG,
    given={"causal": causal("A"), "positive": "D > 0"},
    vectors="A a b g k",
    integers="T t",
)


@_position_is_causal.proof
def _(p: ov.Proof, h: Any) -> None:
    agree = p.intro()[-1]
    p.have("forall(gradients(c)[i] == gradients(e)[i], (i, 1, t - 1))", agree)
    p.conclude(h.causal.at("t", "gradients(c)", "gradients(e)"))


_on_the_segment = ov.Lemma(
    "on-the-segment",
    "norm(G*c*(a - b)/D) <= G and point(z) in V"
    " and inner(G*c*(a - b)/D, x - point(z)) == G*c*(inner((a - b)/D, x - (a + b)/2) - D/2*z)",
    define=_ALONG,
    given={
        **{name: SETTING[name] for name in ("scales", "far_apart")},
        "signs": "Abs(c) == 1 and Abs(z) == 1",
    },
    vectors="a b x",
)


_SCORE = {
    "score(c, v, n)": "Sum(c[t]*(w(c)[t] - D/2*v[t]), (t, 1, n))",
    "moves(v, n)": "Sum(Abs(v[t+1] - v[t]), (t, 1, n - 1))",
    "signs(c, n)": "forall(Abs(c[t]) == 1, (t, 1, n))",
}

_one_block = ov.Lemma(
    "one-block",
    "exists(signs(c, m + N) and Abs(z) == 1"
    " and score(c, Lambda(t, ite(t <= m, v[t], z)), m + N) >= score(past, v, m) + D/2*M[N](0), c, z)",
    define=_SCORE,
    given={**steering.given, **MEAN_DISTANCE, "so_far": "signs(past, m)"},
    integers="N T m n t",
)


@_one_block.proof
def _(p: ov.Proof, h: Any) -> None:
    steered = p.obtain("c", p.cite(steering, Q="M", lam="D/2"))
    p.define("S", "Sum(c[t], (t, m + 1, m + N))")
    p.define("z", "ite(S >= 0, -1, 1)")
    p.define("longer[t]", "ite(t <= m, v[t], z)")
    p.witness("c", "z")
    with p.show(
        "forall(c[t]*(w(c)[t] - D/2*longer[t]) == past[t]*(w(past)[t] - D/2*v[t]), (t, 1, m))"
    ) as before:
        p.have("forall(c[i] == past[i], (i, 1, t - 1))", steered[0])
        p.conclude(h.causal.at("t", "c", "past"), steered[0].at("t"))
    during = p.have("forall(c[t]*longer[t] == c[t]*z, (t, m + 1, m + N))", h.block).summed()
    parts = [
        p.use(ov.laws.split, f"Sum({term}, (t, 1, m + N))", "m")
        for term in ("c[t]*w(c)[t]", "c[t]*longer[t]")
    ]
    against = p.have("-z*S == Abs(S)", h.block).under("Lambda(y, D*y)")
    ended = h.distance.at("S").under("Lambda(y, D*y)")
    gain = p.have("Sum(c[t]*w(c)[t], (t, m + 1, m + N)) - D/2*z*S >= D/2*M[N](0)", steered[2], against, ended)
    p.have("signs(c, m + N)", steered[0], steered[1], h.so_far)
    p.have("Abs(z) == 1", h.block)
    p.conclude(before.summed(), during, *parts, gain)


_FORCED = "exists(forall(norm(g[t]) <= G, (t, 1, T)) and u in V and regret(g, u) >= G*D/2*M[T](0), g, u)"

static_lower_bound = LowerBound(
    "static-lower-bound",
    f"{_FORCED} and G*D/2*M[T](0) >= G*D*sqrt(T/8)",
    title="Every deterministic learner suffers what random signs force",
    define={"regret(g, u)": "Sum(inner(g[t], A(g)[t] - u), (t, 1, T))"},
    given=SETTING | MEAN_DISTANCE,
    vectors="A a b g k u",
    integers="T n t",
    trials=lambda: _learners(2) + _learners(4),
    remark=f"M[T](0) is the mean of |S|, for a sum S of T fair signs. {DETERMINISTIC}",
    twin=ov.Twin(
        "sqrt(T/7.9) for sqrt(T/8)",
        _best_against("u", "u", "u"),
        claim=_FORCED.replace("G*D/2*M[T](0)", "G*D*sqrt(T/7.9)"),
        given={"distance": None, "mean": None},  # they only define M, which this claim does not use
    ),
)


@static_lower_bound.proof
def _(p: ov.Proof, h: Any) -> None:
    for head, body in _ALONG.items():
        p.define(head, body)
    p.cite(_position_is_causal)
    block = p.obtain("c z", p.cite(_one_block, m="0", N="T", past="Lambda(t, 1)", v="Lambda(t, 1)"))
    p.have(
        "G*D/2*M[T](0) >= G*D*sqrt(T/8)", p.cite(khintchine), p.have("sqrt(T/2) == 2*sqrt(T/8)", h.horizon)
    )
    with p.show(_FORCED):
        p.witness("gradients(c)", "point(z)")
        p.define("cost[t]", "inner(gradients(c)[t], A(gradients(c))[t] - point(z))")
        same = "cost[t] == G*c[t]*(w(c)[t] - D/2*ite(t <= 0, 1, z))"
        with p.show(f"forall({same}, (t, 1, T))") as rounds:
            p.conclude(p.cite(_on_the_segment, block[0].at("t"), c="c[t]", x="A(gradients(c))[t]")[2])
        with p.show("forall(norm(gradients(c)[t]) <= G, (t, 1, T))"):
            p.cite(_on_the_segment, block[0].at("t"), c="c[t]", x="a")
        p.cite(_on_the_segment, c="1", x="a")
        p.conclude(rounds.summed(), block[2])


_blocks = ov.Lemma(
    "many-blocks",
    "exists(signs(c, T) and signs(v, T) and score(c, v, T) >= B*D/2*sqrt(L/2)"
    " and moves(v, T) <= 2*(B - 1), c, v)",
    define=_SCORE,
    given={"causal": causal("w"), "sizes": "B >= 1 and L >= 1 and B*L <= T", "positive": "D > 0"},
    integers="B L T j n t",
)
_another_block = ov.Lemma(
    "another-block",
    "exists(signs(c, m + N) and signs(u, m + N) and score(c, u, m + N) >= score(past, v, m) + D/2*sqrt(L/2)"
    " and moves(u, m + N) <= moves(v, m) + ite(m >= 1, 2, 0), c, u)",
    define=_SCORE,
    given={
        "causal": causal("w"),
        "block": "m >= 0 and 1 <= L <= N and m + N <= T",
        "positive": "D > 0",
        "so_far": "signs(past, m) and signs(v, m)",
    },
    integers="L N T m n t",
)


@_another_block.proof
def _(p: ov.Proof, h: Any) -> None:
    p.obtain("M", p.cite(expectation_exists, f="Lambda(s, Abs(s))"))
    block = p.obtain("c z", p.cite(_one_block))
    p.define("u[t]", "ite(t <= m, v[t], z)")
    p.witness("c", "u")
    signs = p.have("signs(u, m + N)", h.so_far[1], block[1])
    root = p.have(
        "D*M[N](0) >= D*sqrt(L/2)", p.cite(khintchine, T="N"), p.have("sqrt(L/2) <= sqrt(N/2)", h.block)
    )
    before = p.have("forall(Abs(u[t+1] - u[t]) == Abs(v[t+1] - v[t]), (t, 1, m - 1))", h.block).summed()
    with p.show("moves(u, m + 1) <= moves(v, m) + ite(m >= 1, 2, 0)") as switch, p.case("m >= 1"):
        p.conclude(before, signs.at("m"), signs.at("m + 1"))
    rest = p.induct("forall(moves(u, n) <= moves(u, m + 1), (n, m + 1, m + N))", h.block).at("m + N")
    p.conclude(block[2], root, switch, rest)


@_blocks.proof
def _(p: ov.Proof, h: Any) -> None:
    """The first block takes the rounds that are left over."""
    p.define("end(j)", "T - (B - j)*L")
    p.define("strong(c, v, j)", "score(c, v, end(j)) >= j*D/2*sqrt(L/2) and moves(v, end(j)) <= 2*(j - 1)")
    p.define("done(j)", "exists(signs(c, end(j)) and signs(v, end(j)) and strong(c, v, j), c, v)")
    p.have("L <= end(1) <= T", h.sizes)
    with p.show("done(1)") as first:
        block = p.obtain(
            "e u", p.cite(_another_block, h.sizes, m="0", N="end(1)", past="Lambda(t, 1)", v="Lambda(t, 1)")
        )
        p.witness("e", "u")
        p.conclude(block)
    with p.induction("forall(done(j), (j, 1, B))", first) as so_far:
        known = p.obtain("past v", so_far.previous)
        room = p.have("end(j) >= 0 and end(j) + L <= T", h.sizes)
        block = p.obtain("e u", p.cite(_another_block, room, m="end(j)", N="L"))
        p.witness("e", "u")
        p.conclude(known[2], known[3], block[2], block[3])
    p.conclude(so_far.at("B"))


_FORCED_BY_MOVES = (
    "exists(forall(norm(g[t]) <= G and v[t] in V, (t, 1, T)) and path(v) <= P"
    " and regret(g, v) >= G*sqrt(D*T*(D + P)/32), g, v)"
)

dynamic_lower_bound = LowerBound(
    "dynamic-lower-bound",
    _FORCED_BY_MOVES,
    title="Every deterministic learner suffers more against comparators that move",
    define={
        "regret(g, v)": "Sum(inner(g[t], A(g)[t] - v[t]), (t, 1, T))",
        "path(v)": "Sum(norm(v[t+1] - v[t]), (t, 1, T - 1))",
    },
    given=SETTING | {"budget": "0 <= P <= D*(T - 1)"},
    vectors="A a b g k v",
    integers="T t",
    trials=lambda: _learners(2, P=0) + _learners(4, P=2),
    remark=DETERMINISTIC,
    twin=ov.Twin(
        "7.9 for 32", _best_against("v[1]", "v[2]", "v"), claim=_FORCED_BY_MOVES.replace("32", "7.9")
    ),
)

_enough_blocks = ov.Lemma(
    "enough-blocks",
    "B*D/2*sqrt(L/2) >= sqrt(D*T*(D + P)/32)",
    given={
        "sizes": "B >= 1 and L >= 1 and T >= 0 and D > 0 and P >= 0",
        "few": "D + P <= 2*B*D",
        "long": "T <= 2*B*L",
    },
)


_sizes = ov.Lemma(
    "block-sizes",
    "exists(B >= 1 and L >= 1 and B*L <= T and T <= 2*B*L and (B - 1)*D <= P and D + P <= 2*B*D, B, L)",
    given={"scales": "T >= 1 and D > 0", "budget": "0 <= P <= D*(T - 1)"},
    integers="B L T",
)
_quotient = ov.Lemma(
    "quotient-exists",
    "exists(q >= 0 and q*b <= a < (q + 1)*b, q)",
    given={"signs": "a >= 0 and b > 0"},
    integers="q",
)


@_quotient.proof
def _(p: ov.Proof, h: Any) -> None:
    p.witness("floor(a/b)")
    p.have("a/b >= 0")


@_sizes.proof
def _(p: ov.Proof, h: Any) -> None:
    switches = p.obtain("q", p.cite(_quotient, a="P", b="D"))
    p.have("q + 1 <= T", switches, h.budget)
    length = p.obtain("L", p.cite(_quotient, a="T", b="q + 1"))
    p.have("L > 0", length)
    p.witness("q + 1", "L")


@dynamic_lower_bound.proof
def _(p: ov.Proof, h: Any) -> None:
    for head, body in _ALONG.items():
        p.define(head, body)
    p.cite(_position_is_causal)
    sizes = p.obtain("B L", p.cite(_sizes))
    found = p.obtain("c z", p.cite(_blocks))
    p.define("v[t]", "point(z[t])")
    p.witness("gradients(c)", "v")
    same = "inner(gradients(c)[t], A(gradients(c))[t] - v[t]) == G*c[t]*(w(c)[t] - D/2*z[t])"
    with p.show(f"forall(norm(gradients(c)[t]) <= G and v[t] in V and {same}, (t, 1, T))") as each:
        p.cite(
            _on_the_segment, found[0].at("t"), found[1].at("t"), c="c[t]", z="z[t]", x="A(gradients(c))[t]"
        )
    with p.show("forall(norm(gradients(c)[t]) <= G and v[t] in V, (t, 1, T))"):
        each.at("t")
    with p.show(f"forall({same}, (t, 1, T))") as rounds:
        each.at("t")
    with p.show("forall(norm(v[t+1] - v[t]) == D/2*Abs(z[t+1] - z[t]), (t, 1, T - 1))") as moves:
        p.conclude(p.cite(norm_scales, a="(z[t+1] - z[t])/2", x="a - b"), h.far_apart[2])
    p.have("path(v) <= P", moves.summed(), found[3], sizes[4])
    p.conclude(rounds.summed(), found[2], p.cite(_enough_blocks))
