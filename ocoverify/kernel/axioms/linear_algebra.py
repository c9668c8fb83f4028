"""Axioms about bases and linear maps."""

from ..terms import DIM, INT, VEC, Term, all_of, between, equal, forall, function, implies, make, var
from .axiom import Axiom

_AXLER = "Axler, Linear Algebra Done Right, 3rd edition, chapter "

i, j, v = var("i", INT), var("j", INT), var("v", VEC)


def _unit(a: Term) -> Term:
    return make("unit", a)


LINEAR_ALGEBRA = {
    "orthonormal-basis": Axiom(
        all_of(
            forall(
                i,
                j,
                implies(
                    all_of(between(1, i, DIM), between(1, j, DIM)),
                    equal(make("inner", _unit(i), _unit(j)), make("if", equal(i, j), 1, 0)),
                ),
            ),
            forall(v, equal(v, make("sum", 1, DIM, function(i, make("inner", v, _unit(i)) * _unit(i))))),
        ),
        _AXLER + "6",
    ),
}
