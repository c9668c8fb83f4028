"""Axioms about logarithms, powers, pi and the Gamma function."""

from ..terms import INT, ONE, PI, Term, all_of, between, equal, forall, function, implies, make, var
from .axiom import Axiom

_RUDIN = "Rudin, Principles of Mathematical Analysis, 3rd edition, chapter "
_DLMF = "NIST Digital Library of Mathematical Functions, section "

x, y, q, i, n = var("x"), var("y"), var("q"), var("i", INT), var("n", INT)


def _exp(a: Term) -> Term:
    return make("exp", a)


def _log(a: Term) -> Term:
    return make("log", a)


ANALYSIS = {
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
    "basel-sum": Axiom(forall(n, make("sum", 1, n, function(i, i**-2)) < PI**2 / 6), _RUDIN + "8"),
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
    "trigamma-convex": Axiom(
        forall(
            x,
            y,
            q,
            implies(
                all_of(x > 0, y > 0, between(0, q, 1)),
                make("trigamma", q * x + (1 - q) * y)
                <= q * make("trigamma", x) + (1 - q) * make("trigamma", y),
            ),
        ),
        _DLMF + "5.15: each term of the series of 1/(x + k)^2 is convex",
    ),
}
