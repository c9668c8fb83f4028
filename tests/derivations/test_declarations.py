"""What each declaration supplies, and that it supplies no more."""

import pytest

import ocoverify as ov

VECTORS = "d e g h u v x y z"
SET = ["V is a convex set", "u in V"]
NORMS = ["Nd is the dual norm of N"]
ROUNDS = ["T >= 1", "eta > 0", *SET, "g[t] is a subgradient of l[t] at x[t]"]
REGRET = "Sum(l[t](x[t]) - l[t](u), (t, 1, T))"
MIRROR = [
    *NORMS,
    "lam > 0",
    "B is the Bregman divergence of psi",
    "psi is lam-strongly convex on V with respect to N",
    "x[1] in V",
    "x[t+1] minimizes inner(g[t], y) + B(y, x[t])/eta over y in V",
]
# A chain with {} where a constant stands, a true value for it, a false one, and the hypotheses.
CASES = {
    "tangent": ("f(y) >= f(x) + {}*inner(d, y - x)", 1, 2, ["f is convex", "d is the gradient of f at x"]),
    "monotone": (
        "inner(g - h, x - y) >= {}*lam*norm(x - y)**2",
        *(1, 2),
        ["f is lam-strongly convex", "g is a subgradient of f at x", "h is a subgradient of f at y"],
    ),
    "descent": (
        "f(x - d/L) <= f(x) - norm(d)**2/({}*L)",
        *(2, 1),
        ["f is L-smooth", "L > 0", "d is the gradient of f at x"],
    ),
    "growth": (
        "f(u) - f(x) >= {}*lam/2*norm(u - x)**2",
        *(1, 2),
        [*SET, "f is lam-strongly convex on V", "x minimizes f over V"],
    ),
    "gap": (
        "f(x) - f(u) <= Nd(g)**2/({}*lam)",
        *(2, 3),
        [*NORMS, "lam > 0", "f is lam-strongly convex w.r.t. N", "g is a subgradient of f at x"],
    ),
    "nonexpansive": (
        "{}*norm(x - y)**2 <= norm(v - z)**2",
        *(1, 2),
        ["V is convex", "x is the projection of v onto V", "y is the projection of z onto V"],
    ),
    "proximal": (
        "{}*eta*(f(y) - f(u)) <= norm(x - u)**2 - norm(y - u)**2 - norm(x - y)**2",
        *(2, 1),
        [*SET, "eta > 0", "f is convex", "y minimizes f(z) + norm(z - x)**2/(2*eta) over z in V"],
    ),
    "linearised step": (
        "{}*eta*inner(g, y - u) <= norm(x - u)**2 - norm(y - u)**2",
        *(2, 3),
        [*SET, "eta > 0", "y minimizes inner(g, z) + norm(z - x)**2/(2*eta) over z in V"],
    ),
    "short subgradient": (
        "{}*norm(g) <= G",
        *(1, 2),
        ["G >= 0", "f is G-Lipschitz", "g is a subgradient of f at x"],
    ),
    "lipschitz": ("{}*(f(x) - f(y)) <= G*norm(x - y)", 1, 2, ["f is G-Lipschitz"]),
    "diameter": ("{}*norm(x - u)**2 <= D**2", 1, 2, ["V has diameter D", "x in V", "u in V"]),
    "triangle": ("{}*N(x - z) <= N(x - y) + N(z - y)", 1, 2, ["N is a norm"]),
    "holder": ("{}*inner(g, y - x) <= Nd(g)*N(x - y)", 1, 2, NORMS),
    "chord": ("f(x/2 + y/2) <= (f(x) + f(y))/{}", 2, 3, ["f is convex"]),
    "mean": (
        "f(Sum(x[t], (t, 1, T))/T) - f(u) <= Sum(f(x[t]) - f(u), (t, 1, T))/({}*T)",
        *(1, 2),
        ["T >= 1", "f is convex"],
    ),
    "projection on the line": (
        "{}*(b - c)**2 <= (a - c)**2",
        *(1, 2),
        ["V is a convex set", "c in V", "b is the projection of a onto V"],
    ),
    "gradient descent": (
        f"{REGRET} <= norm(x[1] - u)**2/(2*eta) + eta*T*G**2/{{}}",
        *(2, 3),
        [*ROUNDS, "norm(g[t]) <= G", "x[t+1] is the projection of x[t] - eta*g[t] onto V"],
    ),
    "mirror descent": (
        f"{REGRET} <= (B(u, x[1]) - B(u, x[T+1]))/eta + eta/({{}}*lam)*Sum(Nd(g[t])**2, (t, 1, T))",
        *(2, 4),
        ROUNDS + MIRROR,
    ),
}


def derived(name, position):
    chain, *constants, given = CASES[name]
    return ov.derive(chain.format(constants[position]), given, vectors=VECTORS)


@pytest.mark.parametrize("name", CASES)
def test_a_declaration_supplies_its_inequality(name):
    derivation = derived(name, 0)
    assert derivation, derivation
    assert "z3" not in derivation.verdict.trusts


@pytest.mark.parametrize("name", CASES)
def test_a_better_constant_is_refuted(name):
    derivation = derived(name, 1)
    assert derivation.status == "refuted", derivation


def test_a_projection_says_nothing_of_a_point_outside_its_set():
    given = ["V is a convex set", "y is the projection of z onto V"]
    assert ov.derive("norm(y - u) <= norm(z - u)", given, vectors=VECTORS).status == "refuted"


@pytest.mark.parametrize(
    ("chain", "given"),
    [
        ("f(b) >= f(a) + s*(b - a)", ["f is convex", "s is the derivative of f at a"]),
        ("f(a - s/L) <= f(a) - s**2/(2*L)", ["f is L-smooth", "L > 0", "s is the derivative of f at a"]),
        (
            "2*s*(b - c) <= (a - c)**2",
            ["V is convex", "c in V", "b minimizes s*w + (w - a)**2/2 over w in V"],
        ),
    ],
)
def test_declarations_hold_of_numbers_too(chain, given):
    assert (derivation := ov.derive(chain, given)), derivation


def test_check_takes_declarations_too():
    given = [*SET, "projection(y, z, V)"]
    assert ov.check("inner(z - y, u - y) <= 0", given, vectors=VECTORS)
    assert ov.check("inner(z - y, u - y) < 0", given, vectors=VECTORS).status == "refuted"
