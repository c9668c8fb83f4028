"""Every fact that is taken without proof. Each is a textbook statement, tested on random instances.

The rules supply the rest: arithmetic, the derivatives of the functions below, and exp(a) exp(b) = exp(a + b).
"""

from typing import NamedTuple

from .terms import DIM, INT, ONE, VEC, Term, all_of, between, equal, forall, function, implies, make, var


class Axiom(NamedTuple):
    statement: Term
    source: str


_RUDIN = "Rudin, Principles of Mathematical Analysis, 3rd edition, chapter "
_AXLER = "Axler, Linear Algebra Done Right, 3rd edition, chapter "
_DLMF = "NIST Digital Library of Mathematical Functions, section "

x, y, i, j, v = var("x"), var("y"), var("i", INT), var("j", INT), var("v", VEC)


def _exp(a: Term) -> Term:
    return make("exp", a)


def _log(a: Term) -> Term:
    return make("log", a)


def _unit(a: Term) -> Term:
    return make("unit", a)


AXIOMS: dict[str, Axiom] = {
    "log-inverts-exp": Axiom(
        all_of(forall(x, equal(_log(_exp(x)), x)), forall(x, implies(x > 0, equal(_exp(_log(x)), x)))),
        _RUDIN + "8",
    ),
    "real-power": Axiom(
        all_of(
            forall(x, y, implies(x > 0, equal(x**y, _exp(y * _log(x))))),
            forall(x, y, implies(all_of(equal(x, 0), y > 0), equal(x**y, 0))),
        ),
        _RUDIN + "8",
    ),
    "integer-power": Axiom(
        forall(x, i, implies(i >= 0, equal(x ** (i + 1), x * x**i))),
        _RUDIN + "1",
    ),
    "gamma-recurrence": Axiom(
        forall(x, implies(x > 0, equal(make("loggamma", x + 1), make("loggamma", x) + _log(x)))),
        _RUDIN + "8",
    ),
    "gamma-values": Axiom(
        all_of(equal(make("loggamma", 1), 0), equal(make("loggamma", ONE / 2), _log(make("pi")) / 2)),
        _RUDIN + "8",
    ),
    "trigamma-bound": Axiom(
        forall(x, implies(x > 0, make("trigamma", x) > 1 / x)),
        _DLMF + "5.15: the series of 1/(x + k)^2 exceeds its integral",
    ),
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
