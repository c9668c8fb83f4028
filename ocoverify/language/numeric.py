"""Evaluating statements in floats, to confirm theorems on real runs. This is evidence, never a proof."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import sympy

from ..errors import InputError
from . import nodes
from .arithmetic import Undefined, floats
from .failure import Failure
from .inference import settled
from .mistakes import quoted
from .nodes import Expr
from .sampling import OutOfRange, SamplingEvaluator
from .sorts import INT, PROP, REAL, VEC, Sort, describe
from .trees import free_symbols


@dataclass(frozen=True)
class Evaluation:
    """Truthy if the statement held. `left` and `right` are set if it is one comparison."""

    failure: Failure | None
    left: Any = None
    right: Any = None

    @property
    def holds(self) -> bool:
        return self.failure is None

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return "holds" if self.failure is None else str(self.failure)


_remembered = lru_cache(maxsize=256)(settled)


def _with_sorts(expr: Any) -> Expr:
    """Remembered, as a theorem's statement is evaluated again in every round."""
    return (_remembered if isinstance(expr, sympy.Basic) else settled)(expr)[0][0]


def _required_arguments(function: Callable[..., Any]) -> int:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return 1
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return max(1, sum(p.kind in positional and p.default is p.empty for p in parameters))


class _Numbers(SamplingEvaluator):
    """Takes values as Python has them."""

    def __init__(
        self, expr: Expr, values: Mapping[Any, Any], samples: Any, dimension: int | None, tolerance: float
    ) -> None:
        super().__init__(floats(tolerance), {}, dimension, tolerance)
        named = {getattr(key, "name", key): value for key, value in values.items()}
        symbols = sorted(free_symbols(expr), key=lambda symbol: symbol.name)
        if missing := [symbol.name for symbol in symbols if symbol.name not in named]:
            raise InputError(f"no value is given for {', '.join(missing)}")
        for symbol in symbols:
            self.values[symbol.name] = self.converted(named[symbol.name], nodes.sort_of(symbol), symbol.name)
        self.take_samples(samples)

    def converted(self, value: Any, sort: Sort, name: str) -> Any:
        if isinstance(value, sympy.Lambda):
            return self.value(settled(value)[0][0])({})
        if isinstance(sort, tuple):
            return self.function(value, sort, name)
        try:
            if sort == PROP:
                return bool(value)
            if sort == REAL:
                return float(value.item() if isinstance(value, np.ndarray) else value)
            if sort == INT and int(value) == value:
                return int(value)
            if sort == VEC and (vector := np.atleast_1d(np.asarray(value, dtype=float))).ndim == 1:
                self.dimension = self.dimension or len(vector)
                if len(vector) == self.dimension:
                    return vector
        except (TypeError, ValueError, OverflowError):
            pass
        wanted = describe(sort) + (
            f" of {self.dimension} coordinates" if sort == VEC and self.dimension else ""
        )
        raise InputError(f"{name} must be {wanted}, not {value!r:.80}")

    def function(self, value: Any, sort: tuple[Sort, Sort], name: str) -> Callable[[Any], Any]:
        """Of one argument at a time."""
        if sort[0] == INT and isinstance(value, Mapping | list | tuple | range | np.ndarray):
            return self.sequence(
                dict(value if isinstance(value, Mapping) else enumerate(value, 1)), sort[1], name
            )
        # A loss of the right dimension need not check each point again, as calling it would.
        fits = hasattr(value, "subgradient") and getattr(value, "dimension", 0) == self.dimension is not None
        if not callable(value) or (fits and sort == (VEC, REAL)):
            value = getattr(value, "contains" if sort[1] == PROP else "value", None)
        if not callable(value):
            raise InputError(
                f"{name} must be {describe(sort)}: give a {'list' if sort[0] == INT else 'callable'}"
            )
        count = _required_arguments(value) if isinstance(sort[1], tuple) else 1

        def taking(rest: Any, *taken: Any) -> Any:
            if len(taken) < count and isinstance(rest, tuple):
                return lambda argument: taking(rest[1], *taken, argument)
            try:
                result = value(*taken)
            except ZeroDivisionError:
                raise Undefined from None
            except ValueError as error:
                if "math domain" in str(error):
                    raise Undefined from None
                raise
            return self.converted(result, rest, f"a value of {name}")

        return cache(taking(sort)) if sort[0] == INT else taking(sort)

    def sequence(self, entries: dict[int, Any], sort: Sort, name: str) -> Callable[[int], Any]:
        self.longest = max(self.longest, len(entries))

        @cache
        def entry(index: int) -> Any:
            if index not in entries:
                span = f"{min(entries)} to {max(entries)}" if entries else "no index"
                raise OutOfRange(f"{name}[{index}] is needed, but {name} is given for {span}")
            return self.converted(entries[index], sort, f"{name}[{index}]")

        if entries:
            entry(min(entries))  # shows the dimension
        return entry


def evaluate(
    statement: Expr,
    values: Mapping[Any, Any],
    samples: Any = None,
    *,
    tolerance: float = 1e-9,
    dimension: int | None = None,
) -> Evaluation:
    """Check a SymPy statement on `values`, a mapping from names.

    A sequence is a list or array from index 1, a dict by index, or a callable. A function or a set is a
    callable. `<=`, `>=` and `==` may miss by `tolerance` times the larger side, or times 1 if that is more.
    Unbounded quantifiers and the vocabulary range over `samples`: a list of points, or a mapping to
    such lists from a bound variable's name or from "vector", "real" or "integer".
    """
    statement = _with_sorts(statement)
    numbers = _Numbers(statement, values, samples, dimension, tolerance)
    with np.errstate(all="ignore"):
        try:
            failure = numbers.statement(statement)({}, True)
        except Undefined:
            failure = Failure(statement, reason="is undefined", is_undefined=True)
        if not isinstance(statement, sympy.Rel) or (failure and failure.is_undefined):
            return Evaluation(failure)
        sides = (failure.left, failure.right) if failure else numbers.last_sides
        return Evaluation(failure, *sides)


def value_of(expr: Expr, values: Mapping[Any, Any], *, dimension: int | None = None) -> Any:
    """The number or the array that a SymPy formula gives on `values`, which are as for `evaluate`."""
    expr = _with_sorts(expr)
    try:
        with np.errstate(all="ignore"):
            return _Numbers(expr, values, None, dimension, 1e-12).value(expr)({})
    except (Undefined, OverflowError) as error:
        culprit = error.args[0] if isinstance(error, Undefined) and error.args else expr
        raise InputError(f"{quoted(culprit)} is undefined at these values") from None
