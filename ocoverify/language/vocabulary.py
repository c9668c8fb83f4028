"""The words of convex analysis, each defined in the basic language, for scalars and vectors alike.

To add words, call `notion` in a module of this package whose name starts with `vocabulary`.
"""

from __future__ import annotations

import sys
from functools import cache
from typing import Any

from .functions import NOTIONS
from .nodes import Expr, Notion, Variable
from .parser import parse, parse_head
from .trees import substitute


def notion(head: str, definition: str, **defaults: str) -> Any:
    """Add a word. Its last parameters may have defaults, and its definition may use earlier words.

    In a definition, `pairing` and `magnitude` are the inner product and norm of scalars or vectors.
    """
    name, most = head.partition("(")[0], head.count(",") + 1

    @cache
    def template(count: int) -> tuple[tuple[Variable, ...], Expr]:
        parameters = parse_head(head)[1]
        omitted = {parameter.key: parse(defaults[parameter.name]) for parameter in parameters[count:]}
        return tuple(parameters[:count]), substitute(parse(definition), omitted)

    members = {"arity": range(most - len(defaults), most + 1), "template": staticmethod(template)}
    home = sys._getframe(1).f_globals["__name__"]  # where pickle looks for the class
    word: Any = type(name, (Notion,), {"__doc__": f"{head}: {definition}", "__module__": home, **members})
    NOTIONS[name] = word
    return word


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

convex_set = notion("convex_set(V)", _on_chords("a*x + (1 - a)*y in V"))
diameter = notion("diameter(V, D, N)", "forall(N(x - y) <= D, x in V, y in V)", N="magnitude")
convex = notion("convex(f, V)", _on_chords(f"{_BETWEEN} <= {_CHORD}"), **_ANYWHERE)
strongly_convex = notion(
    "strongly_convex(f, lam, V, N)", _on_chords(f"{_BETWEEN} <= {_CHORD} - lam/2*{_BEND}"), **_EUCLIDEAN
)
smooth = notion("smooth(f, L, V, N)", _on_chords(f"Abs({_CHORD} - {_BETWEEN}) <= L/2*{_BEND}"), **_EUCLIDEAN)
lipschitz = notion(
    "lipschitz(f, G, V, N)", "forall(magnitude(f(x) - f(y)) <= G*N(x - y), x in V, y in V)", **_EUCLIDEAN
)
subgradient = notion(
    "subgradient(g, f, x, V)", "forall(f(y) >= f(x) + pairing(g, y - x), y in V)", **_ANYWHERE
)
gradient = notion(
    "gradient(h, f, x)",
    "forall(implies(eps > 0, exists(delta > 0 and forall(implies(0 < s < delta,"
    " Abs(f(x + s*v) - f(x) - s*pairing(h, v)) <= eps*s), s), delta)), v, eps)",
)
projection = notion("projection(y, z, V)", "y in V and forall(magnitude(y - z) <= magnitude(w - z), w in V)")
minimizes = notion("minimizes(x, f, V)", "x in V and forall(f(x) <= f(y), y in V)", **_ANYWHERE)
is_norm = notion(
    "is_norm(N)",
    "forall(N(x + y) <= N(x) + N(y), x, y) and forall(N(a*x) == Abs(a)*N(x), a, x)"
    " and forall(implies(x != 0, N(x) > 0), x)",
)
dual_norm = notion(
    "dual_norm(Nd, N)", f"forall({_least_upper_bound('Nd(g)', 'pairing(g, x)', 'x', 'N(x) <= 1')}, g)"
)
conjugate = notion(
    "conjugate(value, phi, u)", _least_upper_bound("value", "pairing(u, theta) - phi(theta)", "theta")
)
