"""What a statement says once undefined terms are taken into account.

A comparison with an undefined side is neither true nor false. The connectives and quantifiers follow
Kleene's three-valued logic, so `x <= 0 or log(x) < x` is true everywhere.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .terms import (
    INT,
    PROP,
    TRUE,
    Term,
    all_of,
    any_of,
    between,
    cached,
    equal,
    forall,
    fresh,
    function,
    implies,
    is_natural,
    make,
    require,
    substitute,
)


def domain(term: Term) -> Term:
    """When the outermost operation of `term` is defined."""
    match term.op, term.args:
        case "log" | "gamma" | "loggamma" | "digamma" | "trigamma", (a,):
            return a > 0
        case "sqrt" | "xlogx", (a,):
            return a >= 0
        case "unit", (i,):
            return between(1, i, make("dim"))
        case "pow", (base, exponent) if not is_natural(exponent):
            allowed = ~equal(base, 0) if exponent.sort == INT else base > 0
            if exponent.op == "number":
                return allowed if exponent.value < 0 else base >= 0
            # A real exponent may be whole, and x**p <= 1 must not be read as saying that x >= 0.
            whole = [all_of(base < 0, equal(make("floor", exponent), exponent))] * (exponent.sort != INT)
            return any_of(allowed, all_of(equal(base, 0), exponent >= 0), *whole)
    return TRUE


def conjunction(*parts: Term) -> Term:
    """Like `all_of`, without nesting, repeats or trivial parts."""
    return all_of(
        *dict.fromkeys(leaf for part in parts for leaf in (part.args if part.op == "and" else (part,)))
    )


def throughout(term: Term, condition: Callable[[Term], Term]) -> Term:
    """That `condition` holds of each argument of `term`: of each summand, and of each value of a lambda."""
    if term.op not in ("sum", "product", "lambda"):
        return conjunction(*map(condition, term.args))
    *limits, inside = (term,) if term.op == "lambda" else term.args
    index = fresh(inside.value if inside.op == "lambda" else "i", inside.sort[0], term)
    if (each := condition(inside(index))) is not TRUE:
        each = forall(index, implies(between(limits[0], index, limits[1]), each) if limits else each)
    return conjunction(*map(condition, limits), each)


@cached
def defined(term: Term) -> Term:
    """When `term` meets no operation outside its domain."""
    if term.op == "if":
        test, a, b = term.args
        if conjunction(*map(defined, term.args)) is TRUE:
            return TRUE
        return any_of(conjunction(true(test), defined(a)), conjunction(false(test), defined(b)))
    if term.op in ("and", "or", "not", "implies", "forall", "exists"):
        return TRUE if throughout(term, defined) is TRUE else any_of(true(term), false(term))
    return conjunction(throughout(term, defined), domain(term))


def _valued(formula: Term, value: bool) -> Term:
    """That `formula` is defined and has this truth value."""
    if throughout(formula, defined) is TRUE:
        return formula if value else ~formula
    same = true if value else false
    match formula.op, formula.args:
        case "not", (a,):
            return false(a) if value else true(a)
        case "implies", (a, b):
            return (
                implies(a if false(a) is ~a else ~false(a), true(b)) if value else all_of(true(a), false(b))
            )
        case "and" | "or", parts:
            return (conjunction if (formula.op == "and") == value else any_of)(*map(same, parts))
        case "forall" | "exists", (predicate,):
            x = fresh(predicate.value, predicate.sort[0], formula)
            return make(
                "forall" if (formula.op == "forall") == value else "exists", function(x, same(predicate(x)))
            )
    return conjunction(defined(formula), formula if value else ~formula)


@cached
def true(formula: Term) -> Term:
    return _valued(formula, True)


@cached
def false(formula: Term) -> Term:
    return _valued(formula, False)


@dataclass(frozen=True)
class Statement:
    """A claim under hypotheses, about every dimension and all values of its free variables."""

    claim: Term
    given: tuple[Term, ...] = ()
    # For display alone: whether each inequality was written with its larger side first.
    mirrored: Mapping[Term, bool] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        require(type(self.given) is tuple, "the hypotheses must be a tuple")
        for formula in (self.claim, *self.given):
            require(type(formula) is Term and formula.sort == PROP and not formula.loose, "not a statement")
        names = [variable.value for variable in self.variables]
        require(len(set(names)) == len(names), "two different variables have one name")

    @property
    def variables(self) -> list[Term]:
        return sorted(self.claim.free.union(*(h.free for h in self.given)), key=lambda v: v.value)

    def goal(self) -> Term:
        """What a proof must show: the claim is defined and true wherever the hypotheses are."""
        return implies(all_of(*map(true, self.given)), true(self.claim))

    def failure(self, instance: Mapping[Term, Term]) -> Term:
        """What a refutation must show of one instance."""
        require(set(instance) == set(self.variables), "an instance gives a value to each variable")
        require(not any(value.free for value in instance.values()), "an instance has no free variable")
        values = [defined(value) for value in instance.values() if not isinstance(value.sort, tuple)]
        return substitute(all_of(*map(true, self.given), false(self.claim), *values), instance)
