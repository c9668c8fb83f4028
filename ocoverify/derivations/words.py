"""The arguments of declarations, under the names that the lemmas give them."""

from __future__ import annotations

from collections.abc import Sequence

from ..kernel.normal import Poly, normal, poly
from ..kernel.terms import TRUE, VEC, ZERO, Term, function, make, var, zero_of
from ..provers.logic import new_variable

_PARAMETERS = {
    **dict.fromkeys(("subgradient", "gradient"), "g f x V"),
    "convex": "f V",
    "strongly_convex": "f lam V N",
    "smooth": "f L V N",
    "lipschitz": "f G V N",
    "convex_set": "V",
    "diameter": "V D N",
    "conjugate": "value phi u",
    "projection": "y z V",
    "minimizes": "x f V",
}


def by_name(word: str, arguments: Sequence[Term]) -> dict[str, Term]:
    """With the whole space and its usual norm for a set and a norm that are left out."""
    given = dict(zip(_PARAMETERS.get(word, "").split(), arguments, strict=False))
    on = given.get("f", given.get("V"))
    y = var("y", VEC if on is None else on.sort[0])
    return {"V": function(y, TRUE), "N": function(y, make("norm" if y.sort == VEC else "abs", y)), **given}


def as_step(objective: Term) -> dict[str, Term] | None:
    """The a, f, q and c of an objective a f(y) + q |y|^2 + <c, y> + constant, if it is one."""
    y = new_variable("y", objective.sort[0])
    found = {"a": ZERO, "q": ZERO, "c": zero_of(y.sort)}
    for monomial, coefficient in poly(objective(y)).terms.items():
        varying = [atom for atom in monomial if y in atom.free]
        if not varying:
            continue
        atom, weight = (
            varying[0],
            Poly.of(*(a for a in monomial if y not in a.free), times=coefficient).term(),
        )
        if set(varying) == {y} and len(varying) <= 2:
            found["c" if len(varying) == 1 else "q"] += weight
            continue
        others = [part for part in atom.args if part is not y]
        if len(varying) > 1 or any(y in part.free for part in others):
            return None
        if atom.op == "inner":
            found["c" if others else "q"] += weight * others[0] if others else weight
        elif atom.op == "apply" and found.setdefault("f", others[0]) is others[0]:
            found["a"] += weight
        else:
            return None
    return {name: value if name == "f" else normal(value) for name, value in found.items()}


def solved_for(atom: Term, comparison: Term) -> Term | None:
    """The value of an atom at which the two sides are equal, if their difference is linear in it."""
    gap = comparison.args[1] - comparison.args[0]
    found = [(monomial, c) for monomial, c in poly(gap).terms.items() if atom in monomial]
    if len(found) != 1 or found[0][0].count(atom) != 1:
        return None
    return normal(atom - gap / Poly.of(*(a for a in found[0][0] if a is not atom), times=found[0][1]).term())
