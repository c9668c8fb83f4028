"""Derivatives in one real variable, and the conditions under which they are valid."""

from functools import cache

from .meaning import conjunction, domain, throughout
from .normal import unfolded
from .terms import (
    INT,
    ONE,
    TRUE,
    KernelError,
    Term,
    equal,
    fresh,
    function,
    is_natural,
    make,
    zero_of,
)


def derivative(term: Term, x: Term) -> Term:
    """The derivative at every point where `regularity(term, x, smooth=True)` holds."""

    @cache
    def d(part: Term) -> Term:
        if x not in part.free:
            return zero_of(part.sort)
        match part.op, part.args:
            case "var", _:
                return ONE
            case "add", parts:
                return make("add", *(d(p) for p in parts if x in p.free))
            case "mul" | "inner", parts:
                varied = (i for i, p in enumerate(parts) if x in p.free)
                return make("add", *(make(part.op, *parts[:i], d(parts[i]), *parts[i + 1 :]) for i in varied))
            case "pow", (a, e) if x in e.free:
                return part * (d(e) * make("log", a) + e * d(a) / a)
            case "pow", (a, e):
                return e * a ** (e.value - 1 if e.op == "number" else e - 1) * d(a)
            case "exp", (a,):
                return part * d(a)
            case "log", (a,):
                return d(a) / a
            case "xlogx", (a,):
                return (1 + make("log", a)) * d(a)
            case "sqrt", (a,):
                return d(a) / (2 * part)
            case "loggamma" | "digamma", (a,):
                return make("digamma" if part.op == "loggamma" else "trigamma", a) * d(a)
            case "abs", (a,):
                return make("if", a >= 0, d(a), -d(a))
            case "max", (a, b):
                return make("if", a >= b, d(a), d(b))
            case "norm", (a,):
                return make("inner", a, d(a)) / part
            case "sum", (low, high, summand) if x not in low.free | high.free:
                i = fresh("i", INT, part)
                return make("sum", low, high, function(i, d(summand(i))))
        if (meaning := unfolded(part)) is None:
            raise KernelError(f"no derivative is known for {part.op}")
        return d(meaning)

    return d(term)


def regularity(term: Term, x: Term, smooth: bool) -> Term:
    """A condition on x. A term that has a `derivative` is continuous on any set where this holds.

    With `smooth`, it is differentiable at each point where this holds.
    """

    def own(part: Term) -> Term:
        match part.op, part.args:
            case "pow", (a, e) if x in e.free or (smooth and e.sort != INT):
                return a > 0
            case "pow", (a, e) if smooth and not is_natural(e):
                return ~equal(a, 0)
            case "sqrt" | "xlogx", (a,) if smooth:
                return a > 0
            case "abs" | "norm", _ if smooth:
                return part > 0
            case "max" | "min", (a, b) if smooth:
                return ~equal(a, b)
        return domain(part)

    @cache
    def condition(part: Term) -> Term:
        return conjunction(throughout(part, condition), own(part)) if x in part.free else TRUE

    return condition(term)
