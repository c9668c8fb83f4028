"""The names that a formula may apply, and the well-known ones that it may not."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import sympy
from sympy import Add, Le, Lt, Mul, Pow, S

from ..errors import InputError, LimitError
from . import nodes
from .nodes import Expr, Variable, at_least, check_arity, exactly, implies, ite
from .trees import MAX_NESTING, bind, build, conjunction, free_symbols, function_of, negative, quotient

SCALAR_FUNCTIONS = (
    *(sympy.exp, sympy.log, sympy.cosh, sympy.sinh, sympy.tanh, sympy.Abs, sympy.floor, sympy.ceiling),
    *(sympy.gamma, sympy.loggamma, sympy.digamma, sympy.trigamma, sympy.factorial),
)
NOTIONS: dict[str, type[nodes.Notion]] = {}  # filled by the modules named vocabulary*.py


def interval(low: Expr, high: Expr, open_low: bool, open_high: bool) -> Expr:
    """An interval as a set. None is an infinite end."""
    x = Variable("_x").renewed()
    above = S.true if low is None else build(Lt if open_low else Le, low, x)
    below = S.true if high is None else build(Lt if open_high else Le, x, high)
    return function_of([x], conjunction(above, below))


def _log(x: Expr, base: Expr = None) -> Expr:
    return build(sympy.log, x) if base is None else quotient(_log(x), _log(base))


def _mod(a: Expr, b: Expr) -> Expr:
    return build(Add, a, negative(build(Mul, b, build(sympy.floor, quotient(a, b)))))


def _binder(kind: Any, body: Expr, *ranges: Expr) -> Expr:
    """Sums list their ranges innermost first, as in SymPy, and quantifiers outermost first."""
    if len(ranges) > MAX_NESTING:
        raise LimitError(f"{kind.__name__} has more than {MAX_NESTING} ranges")
    is_sum = kind in (sympy.Sum, sympy.Product)
    split = [nodes.split_range(over) for over in (ranges if is_sum else ranges[::-1])]
    for position, (variable, limits) in enumerate(split):
        if is_sum and len(limits) != 2:
            raise InputError(f"the range of a {kind.__name__} is written (t, low, high)")
        used = set().union(*map(free_symbols, limits))
        for inside, _ in split[:position]:
            if inside in used:
                order = "innermost" if is_sum else "outermost"
                raise InputError(f"a range uses {inside} before it is bound: list the {order} range first")
        body = bind(kind, variable, limits, body)
    return body


def _lambda(variables: Expr, body: Expr) -> Expr:
    listed = list(variables) if isinstance(variables, sympy.Tuple) else [variables]
    if not all(isinstance(variable, Variable) for variable in listed):
        raise InputError("a function is written Lambda(y, body) or Lambda((y, z), body)")
    return function_of(listed, body)


def _piecewise(*cases: Expr) -> Expr:
    result = build(Pow, S.Zero, S.NegativeOne)  # undefined where no case applies
    for case in reversed(cases):
        if not isinstance(case, sympy.Tuple) or len(case) != 2:
            raise InputError("each case of Piecewise is written (value, test)")
        result = case[0] if case[1] is S.true else ite(case[1], case[0], result)
    return result


DERIVED: dict[str, Callable[..., Expr]] = {
    "log": _log,
    "log2": lambda x: _log(x, S(2)),
    "log10": lambda x: _log(x, S(10)),
    "log1p": lambda x: _log(build(Add, S.One, x)),
    "sqrt": lambda x: build(Pow, x, S.Half),
    "pow": lambda x, exponent: build(Pow, x, exponent),
    "rational": lambda top, bottom: quotient(top, bottom),
    "sign": lambda x: ite(build(Lt, S.Zero, x), 1, ite(build(Lt, x, S.Zero), -1, 0)),
    "mod": _mod,
    "coord": nodes.coord,
    "iff": lambda a, b: nodes.all_of(implies(a, b), implies(b, a)),
    "Lambda": _lambda,
}
_NODES = (
    nodes.inner,
    nodes.norm,
    nodes.xlogx,
    nodes.unit,
    nodes.det,
    nodes.ite,
    nodes.table,
    nodes.member,
    implies,
)
_ALIASES = {"ln": "log", "ceil": "ceiling", "prod": "product", "dot": "inner", "lgamma": "loggamma"}
_ALIASES |= {"maximum": "max", "minimum": "min", "sgn": "sign", "all_of": "and", "any_of": "or"}
Builtin = tuple[range, Callable[..., Expr]]


def _arity(function: Callable[..., Expr]) -> range:
    parameters = inspect.signature(function).parameters.values()
    return range(sum(p.default is p.empty for p in parameters), len(parameters) + 1)


def _builtins() -> dict[str, Builtin]:
    kinds = {
        **dict.fromkeys(SCALAR_FUNCTIONS, exactly(1)),
        **dict.fromkeys((sympy.Min, sympy.Max), at_least(2)),
        **{node: node.arity for node in (*_NODES, nodes.pairing, nodes.magnitude)},
    }
    found: dict[str, Builtin] = {k.__name__.lower(): (arity, partial(build, k)) for k, arity in kinds.items()}
    for name in ("Eq", "Ne", "Le", "Lt", "Ge", "Gt"):
        found[name] = exactly(2), partial(build, getattr(sympy, name))
    for kind in (sympy.Sum, sympy.Product, nodes.forall, nodes.exists):
        found[kind.__name__.lower()] = at_least(2), partial(_binder, kind)
    found |= {name: (_arity(function), function) for name, function in DERIVED.items()}
    found |= {"and": (at_least(1), nodes.all_of), "or": (at_least(1), nodes.any_of)}
    found |= {"not": (exactly(1), nodes.negation), "piecewise": (at_least(1), _piecewise)}
    return found | {alias: found[name] for alias, name in _ALIASES.items()} | {"eq": found["Eq"]}


_BUILTINS = _builtins()


@cache
def _load_vocabulary() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name.startswith("vocabulary"):
            importlib.import_module(f"{__package__}.{module.name}")


def builtin(name: str) -> Builtin | None:
    """How many arguments a name takes and how to apply it. Letter case matters only for short names."""
    if found := _BUILTINS.get(name) or _BUILTINS.get(name.lower()):
        return found
    _load_vocabulary()
    notion = NOTIONS.get(name.lower())
    return (notion.arity, notion) if notion else None


def apply_builtin(name: str, *args: Expr) -> Expr:
    found = builtin(name)
    assert found is not None
    check_arity(name, found[0], len(args))
    return found[1](*args)


def constant(name: str) -> Expr:
    """What a name means when it is not applied: a constant, a function passed whole, or None."""
    if name in _PASSED_WHOLE:
        return function_of([x := Variable("_x").renewed()], apply_builtin(name, x))
    if name == "everywhere":
        return interval(None, None, True, True)
    return _CONSTANTS.get(name)


_PASSED_WHOLE = {"exp", "log", "ln", "sqrt", "xlogx", "cosh", "sinh", "tanh", "abs", "Abs", "loggamma"}
_PASSED_WHOLE |= {"norm", "magnitude"}
_CONSTANTS = {"pi": S.Pi, "π": S.Pi, "dim": nodes.dim}
_CONSTANTS |= {"True": S.true, "true": S.true, "False": S.false, "false": S.false}
_LACKING = re.compile(
    r"(a|ar|arc)?(sin|cos|tan|cot|sec|csc)h?|sinc|atan2|erf\w*|expm1|exp2|lg|log_?\d+|log_?e|logsumexp|lse"
    r"|sigmoid|expit|logit|logistic|softmax|softplus|relu|clip|clamp|round|trunc|frac|cbrt|root|sqr|square"
    r"|power|hypot|binom|binomial|choose|comb|harmonic|polygamma|polylog|lambertw|heaviside|indicator|gcd|lcm"
    r"|arg_?min|arg_?max|sup|inf|lim|limit|diff|derivative|integral|integrate|trace|transpose|mean|median"
    r"|kl|kl_div|rel_entr|entr|xlogy|gammaln|betaln|fabs|fmax|fmin|norm_?(\d|inf)|l\d_?norm|summation|xor"
    r"|bessel\w|(upper|lower)gamma|factorial2|fibonacci|kroneckerdelta|equivalent|floordiv|len",
    re.IGNORECASE,
)


def refuse_well_known(name: str, count: int) -> None:
    """An arbitrary function under such a name would have us refute claims that are true."""
    if _LACKING.fullmatch(name) or (name.lower(), count) == ("beta", 2):
        raise InputError(
            f"the function {name} is not part of the claim language; "
            "write it out with the functions that are, or give an arbitrary function another name"
        )
    if builtin(name) and name.lower() != "gamma" and name != "Lambda":
        raise InputError(f"{name} is a built-in function: write {name}(...), and name your own differently")
