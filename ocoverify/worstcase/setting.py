"""The class of problems as a user gives it, to `worst_case` or to `regret_bound`."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from ..errors import InputError
from ..kernel.regret.numbers import CONSTANTS, FUNCTIONS, Formula, Number
from ..kernel.regret.problem import OBJECTIVES, Problem
from ..tracing.numbers import ROUND, as_float, exact

_NAMES = {sympy.Add: "add", sympy.Mul: "mul", sympy.Pow: "pow"} | {getattr(sympy, f): f for f in FUNCTIONS}


@lru_cache(maxsize=1 << 16)
def kernel_number(number: sympy.Expr) -> Number:
    """Return a finite real number as the kernel's check of a worst case takes it."""
    as_float(number)
    return _spelled_out(number)


def _spelled_out(number: sympy.Expr) -> Number:
    if number.is_Rational:
        return Fraction(number.p, number.q)
    if number.func in _NAMES:
        return Formula(_NAMES[number.func], tuple(map(_spelled_out, number.args)))
    if number.is_NumberSymbol and str(number) in CONSTANTS:
        return Formula(str(number))
    raise InputError(f"{number} is not a number built from fractions, pi, E and {', '.join(_NAMES.values())}")


def symbolic(name: Any) -> InputError:
    """Return the error for a symbol where one horizon's worst case needs a number."""
    return InputError(
        f"a worst case needs a number for {name}. "
        "ov.regret_bound takes the same learner with its symbols, and proves a bound for every T"
    )


def constant(value: Any, name: str, read: Callable[..., sympy.Expr], may_vanish: bool = False) -> sympy.Expr:
    number, has_symbols = read(value, name), read is not exact
    if number.free_symbols and not has_symbols:
        raise symbolic(name)
    if number.is_number:
        is_usable = number.is_real and (1e-50 < as_float(number) < 1e50 or (may_vanish and number == 0))
    else:
        is_usable = has_symbols and number.is_positive and not number.has(ROUND)
    if not is_usable:
        wanted = (
            "a positive number between 1e-50 and 1e50" + " or a formula in positive symbols" * has_symbols
        )
        raise InputError(f"{name} must be {wanted}, not {value}")
    return number


@dataclass(frozen=True)
class Setting:
    """Each constant is a number or a formula in positive parameters."""

    G: sympy.Expr  # None on one loss with no such bound
    D: sympy.Expr
    strong_convexity: sympy.Expr
    smoothness: sympy.Expr | None
    constrained: bool
    start_norm: sympy.Expr | None  # None if nothing is said of where the origin is
    objective: str = "regret"
    variance: sympy.Expr | None = None

    @classmethod
    def of(
        cls,
        read: Callable[..., sympy.Expr],
        G: Any = 1,
        D: Any = 1,
        strong_convexity: Any = 0,
        smoothness: Any = None,
        constrained: Any = True,
        start_norm: Any = None,
        objective: Any = "regret",
        variance: Any = None,
    ) -> Setting:
        """Return the setting of a user's values, each of which `read` makes exact."""
        if type(constrained) is not bool:
            raise InputError(f"constrained must be True or False, not {constrained!r}")
        if (goal := str(objective).strip().lower()) not in OBJECTIVES:
            raise InputError(
                f"objective must be one of {', '.join(map(repr, OBJECTIVES))}, not {objective!r}"
            )
        noise = None if variance is None else constant(variance, "variance", read, may_vanish=True) or None
        if goal == "regret" and (G is None or noise is not None):
            asked = "G=None" if G is None else "variance="
            raise InputError(f'{asked} is for one fixed loss: pass objective="last", "average" or "best"')
        mu, L = strong_convexity, smoothness
        setting = cls(
            None if G is None else constant(G, "G", read),
            constant(D, "D", read),
            constant(0 if mu is None else mu, "strong_convexity", read, may_vanish=True),
            None if L in (None, math.inf) else constant(L, "smoothness", read),
            constrained,
            None if start_norm is None else constant(start_norm, "start_norm", read, may_vanish=True),
            goal,
            noise,
        )
        if setting.smoothness is not None and (setting.smoothness - setting.strong_convexity).is_negative:
            raise InputError("smoothness must be at least strong_convexity")
        return setting

    def symbols(self) -> set[sympy.Symbol]:
        return {symbol for value in vars(self).values() for symbol in getattr(value, "free_symbols", ())}

    def at(self, values: dict[sympy.Symbol, sympy.Expr]) -> Setting:
        return Setting(*(v.xreplace(values) if isinstance(v, sympy.Expr) else v for v in vars(self).values()))

    def problem(self, interval: tuple[int, int], path_length: Any, divergence: Any) -> Problem:
        """Return it as the kernel checks it for one horizon. There a constant that is 0 is left out."""
        constants = {name: value for name, value in vars(self).items() if isinstance(value, sympy.Expr)}
        if path_length is not None:
            constants["path_length"] = constant(path_length, "path_length", exact, may_vanish=True)
        if divergence is not None:
            constants["divergence"] = constant(divergence, "divergence", exact)
        numbers: dict[str, Any] = {"G": None} | {name: kernel_number(x) for name, x in constants.items() if x}
        return Problem(interval=interval, constrained=self.constrained, objective=self.objective, **numbers)
