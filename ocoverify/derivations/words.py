"""The arguments of declarations, under the names that the lemmas give them."""

from __future__ import annotations

from collections.abc import Sequence

from ..kernel.normal import Poly, poly
from ..kernel.terms import TRUE, VEC, ZERO, ZERO_VECTOR, Term, function, make, var
from ..provers.logic import new_variable

_y = var("y", VEC)
_DEFAULTS = {"V": function(_y, TRUE), "N": function(_y, make("norm", _y))}
_PARAMETERS = {
    **dict.fromkeys(("subgradient", "gradient"), "g f x V"),
    "convex": "f V",
    "strongly_convex": "f lam V N",
    "smooth": "f L V N",
    "lipschitz": "f G V N",
    "convex_set": "V",
    "diameter": "V D N",
    "projection": "y z V",
    "minimizes": "x f V",
}


def by_name(word: str, arguments: Sequence[Term]) -> dict[str, Term]:
    return _DEFAULTS | dict(zip(_PARAMETERS.get(word, "").split(), arguments, strict=False))


def as_step(objective: Term) -> dict[str, Term] | None:
    """The a, f, q and c of an objective a f(y) + q |y|^2 + <c, y> + constant, if it is one."""
    y = new_variable("y", VEC)
    found = {"a": ZERO, "q": ZERO, "c": ZERO_VECTOR}
    for monomial, coefficient in poly(objective(y)).terms.items():
        varying = [atom for atom in monomial if y in atom.free]
        if not varying:
            continue
        atom, weight = (
            varying[0],
            Poly.of(*(a for a in monomial if y not in a.free), times=coefficient).term(),
        )
        others = [part for part in atom.args if part is not y]
        if len(varying) > 1 or any(y in part.free for part in others):
            return None
        if atom.op == "inner":
            found["c" if others else "q"] += weight * others[0] if others else weight
        elif atom.op == "apply" and found.setdefault("f", others[0]) is others[0]:
            found["a"] += weight
        else:
            return None
    return found
