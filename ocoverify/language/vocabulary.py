"""Words and functions that are defined in the basic language."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any

from .functions import Builtin, as_set
from .nodes import Expr, Notion, Variable
from .parser import parse_head, parse_with
from .trees import substitute

WORDS: dict[str, Any] = {}
VOCABULARY: dict[str, Builtin] = {}  # the words and the shorthands, as the parser applies them
Template = Callable[[int], tuple[tuple[Variable, ...], Expr]]
_DEFAULTS = {"everywhere": "the whole space", "magnitude": "the Euclidean norm"}
_DOCSTRING = """{name}({parameters}) is the statement that {meaning}.

It computes nothing: use it as a claim or a hypothesis. `.definition()` gives what it stands for::

{definition}

Parameters
----------
{parameters}
    SymPy objects, whose sorts are inferred when the statement is read.{omitted}

Examples
--------
>>> import ocoverify as ov
>>> from sympy import symbols
>>> ov.{name}(*symbols("{parameters}", seq=True))
{name}({parameters})
"""


def _forms(head: str, definition: str, defaults: dict[str, str]) -> tuple[str, range, Template]:
    """The name, the numbers of arguments, and for each number the parameters and the body."""
    most = head.count(",") + 1

    @cache
    def template(count: int) -> tuple[tuple[Variable, ...], Expr]:
        parameters = parse_head(head)[1]
        omitted = {
            parameter.key: parse_with(VOCABULARY, defaults[parameter.name])
            for parameter in parameters[count:]
        }
        return tuple(parameters[:count]), substitute(parse_with(VOCABULARY, definition), omitted)

    return head.partition("(")[0], range(most - len(defaults), most + 1), template


def _docstring(head: str, meaning: str, definition: str, defaults: dict[str, str]) -> str:
    name, parameters = head.removesuffix(")").split("(")
    omitted = "".join(f"\n    If {x} is left out, it is {_DEFAULTS[text]}." for x, text in defaults.items())
    written = textwrap.fill(definition, 100, initial_indent="    ", subsequent_indent="    ")
    return _DOCSTRING.format(
        name=name, parameters=parameters, meaning=meaning, definition=written, omitted=omitted
    )


def notion(head: str, meaning: str, definition: str, **defaults: str) -> Any:
    """Add a word, with its meaning in English. Its last parameters may have defaults.

    Its definition may use earlier words. There, `pairing` and `magnitude` are the inner product and norm of
    scalars or vectors.
    """
    name, arity, template = _forms(head, definition, defaults)

    def omitted(count: int) -> list[Expr]:
        return [parse_with(VOCABULARY, defaults[parameter.name]) for parameter in parse_head(head)[1][count:]]

    members = {"arity": arity, "template": staticmethod(template), "defaults": staticmethod(omitted)}
    members |= {"head": head, "meaning": meaning}
    word: Any = type(
        name,
        (Notion,),
        {"__doc__": _docstring(head, meaning, definition, defaults), "__module__": __name__, **members},
    )
    WORDS[name] = word
    VOCABULARY[name] = arity, lambda *arguments: word(*map(as_set, arguments))
    return word


def shorthand(head: str, definition: str, *aliases: str, **defaults: str) -> None:
    """Add a function or a word that is replaced by its definition as it is read."""
    name, arity, template = _forms(head, definition, defaults)

    def applied(*arguments: Expr) -> Expr:
        parameters, body = template(len(arguments))
        return substitute(body, {p.key: as_set(x) for p, x in zip(parameters, arguments, strict=True)})

    VOCABULARY.update(dict.fromkeys((name, *aliases), (arity, applied)))


def _on_chords(statement: str) -> str:
    return f"forall(implies(0 <= a <= 1, {statement}), x in V, y in V, a)"


def _least_upper_bound(bound: str, value: str, variable: str, test: str | None = None) -> str:
    below = f"implies({test}, {value} <= {{}})" if test else f"{value} <= {{}}"
    is_bound = f"forall({below}, {variable})"
    return f"{is_bound.format(bound)} and forall(implies({is_bound.format('c')}, {bound} <= c), c)"


_BETWEEN, _CHORD = "f(a*x + (1 - a)*y)", "a*f(x) + (1 - a)*f(y)"
_BEND = "a*(1 - a)*N(x - y)**2"
_ANYWHERE = {"V": "everywhere"}
_EUCLIDEAN = {"V": "everywhere", "N": "magnitude"}

# Convex analysis, for scalars and vectors alike.
convex_set = notion(
    "convex_set(V)",
    "the set V holds the segment between any two of its points",
    _on_chords("a*x + (1 - a)*y in V"),
)
diameter = notion(
    "diameter(V, D, N)",
    "no two points of V are more than D apart in the norm N",
    "forall(N(x - y) <= D, x in V, y in V)",
    N="magnitude",
)
convex = notion(
    "convex(f, V)",
    "the function f is convex on the set V",
    _on_chords(f"{_BETWEEN} <= {_CHORD}"),
    **_ANYWHERE,
)
strongly_convex = notion(
    "strongly_convex(f, lam, V, N)",
    "f is lam-strongly convex on V in the norm N",
    _on_chords(f"{_BETWEEN} <= {_CHORD} - lam/2*{_BEND}"),
    **_EUCLIDEAN,
)
smooth = notion(
    "smooth(f, L, V, N)",
    "f is L-smooth on V in the norm N",
    _on_chords(f"Abs({_CHORD} - {_BETWEEN}) <= L/2*{_BEND}"),
    **_EUCLIDEAN,
)
lipschitz = notion(
    "lipschitz(f, G, V, N)",
    "f is G-Lipschitz on V in the norm N",
    "forall(magnitude(f(x) - f(y)) <= G*N(x - y), x in V, y in V)",
    **_EUCLIDEAN,
)
subgradient = notion(
    "subgradient(g, f, x, V)",
    "g is a subgradient of f at x, over the set V",
    "forall(f(y) >= f(x) + pairing(g, y - x), y in V)",
    **_ANYWHERE,
)
gradient = notion(
    "gradient(h, f, x)",
    "h is the gradient of f at x",
    "forall(implies(eps > 0, exists(delta > 0 and forall(implies(0 < s < delta,"
    " Abs(f(x + s*v) - f(x) - s*pairing(h, v)) <= eps*s), s), delta)), v, eps)",
)
projection = notion(
    "projection(y, z, V)",
    "y is a point of V nearest to z",
    "y in V and forall(magnitude(y - z) <= magnitude(w - z), w in V)",
)
minimizes = notion(
    "minimizes(x, f, V)",
    "x is a point of V where f is least",
    "x in V and forall(f(x) <= f(y), y in V)",
    **_ANYWHERE,
)
is_norm = notion(
    "is_norm(N)",
    "the function N is a norm",
    "forall(N(x + y) <= N(x) + N(y), x, y) and forall(N(a*x) == Abs(a)*N(x), a, x)"
    " and forall(implies(x != 0, N(x) > 0), x)",
)
dual_norm = notion(
    "dual_norm(Nd, N)",
    "Nd is the dual of the norm N",
    f"forall({_least_upper_bound('Nd(g)', 'pairing(g, x)', 'x', 'N(x) <= 1')}, g)",
)
conjugate = notion(
    "conjugate(value, phi, u)",
    "value is the Fenchel conjugate of phi at u",
    _least_upper_bound("value", "pairing(u, theta) - phi(theta)", "theta"),
)

# Sets described by coordinates.
in_simplex = notion(
    "in_simplex(x)",
    "x is a probability vector",
    "forall(coord(x, i) >= 0, (i, 1, dim)) and Sum(coord(x, i), (i, 1, dim)) == 1",
)
in_box = notion(
    "in_box(x, low, high)",
    "each coordinate of x lies between those of the vectors low and high",
    "forall(coord(low, i) <= coord(x, i) <= coord(high, i), (i, 1, dim))",
)

# These take a matrix as the function that multiplies by it, so A(x) is a product.
symmetric = notion(
    "symmetric(A)", "the matrix A is symmetric", "forall(inner(A(x), y) == inner(x, A(y)), x, y)"
)  # which makes A linear
positive_definite = notion(
    "positive_definite(A)",
    "the matrix A is symmetric and positive definite",
    "symmetric(A) and forall(implies(x != 0, inner(x, A(x)) > 0), x)",
)
positive_semidefinite = notion(
    "positive_semidefinite(A)",
    "the matrix A is symmetric and positive semidefinite",
    "symmetric(A) and forall(inner(x, A(x)) >= 0, x)",
)
loewner = notion(
    "loewner(A, B)",
    "the matrix B - A is positive semidefinite",
    "forall(inner(x, A(x)) <= inner(x, B(x)), x)",
)

# Probability. A random variable is a function of an outcome.
_CONSTANT, _COMBINED = "Lambda(w, c)", "Lambda(w, X(w) + a*Y(w))"
_REALISED, _AVERAGED = "Lambda(w, h(w, w[t]))", "Lambda(w, P(h(w)))"

# Any integral gives one: by Hahn-Banach it extends to all that an integrable function dominates.
expectation = notion(
    "expectation(E, L)",
    "E is an expectation on the set L of integrable variables",
    f"forall({_CONSTANT} in L and E({_CONSTANT}) == c, c: real)"
    f" and forall({_COMBINED} in L and E({_COMBINED}) == E(X) + a*E(Y), X in L, Y in L, a: real)"
    " and forall(implies(forall(X(w) <= Y(w), w), E(X) <= E(Y)), X in L, Y in L)"
    " and forall(implies(forall(-Y(w) <= X(w) <= Y(w), w), X in L), Y in L, X)",
)
determined = notion(
    "determined(X, t)",
    "the first t draws determine the random variable X",
    "forall(implies(forall(w[s] == v[s], (s, 1, t)), X(w) == X(v)), w: integer -> real, v: integer -> real)",
)
drawn = notion(
    "drawn(t, P, M, E, L)",
    "under E on L, draw t has the law P on M, whatever came before",
    f"forall(implies(forall(determined(Lambda(w, h(w, z)), t - 1), z: real) and {_REALISED} in L,"
    f" forall(h(w) in M, w) and {_AVERAGED} in L and E({_REALISED}) == E({_AVERAGED})),"
    " h: (integer -> real) -> real -> real)",
)
# The uniform law on [0, 1] integrates derivatives (Rudin, Real and Complex Analysis, chapter 7).
uniform_law = notion(
    "uniform_law(U, M)",
    "U is the mean under the uniform law on [0, 1], for the functions in M",
    "expectation(U, M)"
    " and forall(implies(forall(gradient(d(s), f, s), s: real) and d in M, U(d) == f(1) - f(0)),"
    " f: real -> real, d: real -> real)",
)
# Countable additivity, for the measurable variables S only: no law without atoms has it for all events.
continuous_from_below = notion(
    "continuous_from_below(E, S)",
    "E is countably additive on the measurable variables S",
    "forall(implies(forall(implies(n >= 1, X[n] in S), n)"
    " and forall(implies(N >= 1, E(Lambda(w, ite(exists(X[n](w) > 0, (n, 1, N)), 1, 0))) <= c), N),"
    " E(Lambda(w, ite(exists(n >= 1 and X[n](w) > 0, n), 1, 0))) <= c), X, c)",
)

shorthand("concave(f, V)", "convex(Lambda(_y, -f(_y)), V)", **_ANYWHERE)
shorthand("exp_concave(f, alpha, V)", "concave(Lambda(_y, exp(-alpha*f(_y))), V)", **_ANYWHERE)
shorthand("invertible(A)", "det(A) != 0")
shorthand("log2(x)", "log(x, 2)", "log_2")
shorthand("log10(x)", "log(x, 10)", "log_10")
shorthand("log1p(x)", "log(1 + x)")
shorthand("expm1(x)", "exp(x) - 1")
shorthand("exp2(x)", "2**x")
shorthand("square(x)", "x**2")
shorthand("cbrt(x)", "sign(x)*Abs(x)**(1/3)")
shorthand("hypot(x, y)", "sqrt(x**2 + y**2)")
shorthand("frac(x)", "x - floor(x)")
shorthand("relu(x)", "Max(x, 0)")
shorthand("clip(x, low, high)", "Min(Max(x, low), high)", "clamp")
shorthand("sigmoid(x)", "1/(1 + exp(-x))", "expit")
shorthand("logit(p)", "log(p/(1 - p))")
shorthand("softplus(x)", "log(1 + exp(x))")
shorthand("logaddexp(x, y)", "log(exp(x) + exp(y))")
shorthand("xlogy(x, y)", "ite(x == 0, 0, x*log(y))")
shorthand("rel_entr(p, q)", "ite(p == 0 and q >= 0, 0, p*(log(p) - log(q)))")
shorthand("asinh(x)", "log(x + sqrt(x**2 + 1))", "arsinh", "arcsinh")
shorthand("acosh(x)", "log(x + sqrt(x**2 - 1))", "arcosh", "arccosh")
shorthand("atanh(x)", "log((1 + x)/(1 - x))/2", "artanh", "arctanh")
shorthand("indicator(test)", "ite(test, 1, 0)")
shorthand("kroneckerdelta(i, j)", "ite(i == j, 1, 0)")
shorthand("harmonic(n)", "Sum(1/_i, (_i, 1, n))")
shorthand("binomial(n, k)", "ite(k < 0, 0, Product((n + 1 - _i)/_i, (_i, 1, k)))", "binom", "choose", "comb")
shorthand("logdet(A)", "log(det(A))")
shorthand("kl(p, q)", "Sum(rel_entr(coord(p, _i), coord(q, _i)), (_i, 1, dim))")
shorthand("entropy(p)", "-Sum(xlogx(coord(p, _i)), (_i, 1, dim))")
shorthand("logsumexp(x)", "log(Sum(exp(coord(x, _i)), (_i, 1, dim)))", "lse")
shorthand("softmax(x)", "Sum(exp(coord(x, _i))*unit(_i), (_i, 1, dim))/Sum(exp(coord(x, _i)), (_i, 1, dim))")
