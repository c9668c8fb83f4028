"""Counterexamples as a user writes and reads them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any

import numpy as np
import sympy

from ...errors import InputError
from ...formulas import spelled_out
from ...kernel import ops
from ...kernel.definedness import Statement, defined_and_true
from ...kernel.terms import INT, MAT, REAL, VEC, ZERO, Term, fits, number, substitute, zero_of
from ...kernel.theorem import Theorem
from ...kernel.verdict import Verdict
from ...language.display import show
from ...language.text import read_claim
from ...language.translate import to_statement
from .. import auto
from .confirming import Demonstration, confirm
from .grounding import sequence_term, uses_dimension, vector_term
from .matrices import matrix_term

_MAX_ENTRIES = 1_000_000


def require_statement(statement: object) -> None:
    if not isinstance(statement, Statement):
        raise InputError(
            f"expected a statement, such as `verdict.statement`, not a {type(statement).__name__}"
        )


def _constant(value: Any) -> Term | None:
    """A number, or a formula without names, as text or SymPy."""
    if isinstance(value, Rational):
        return number(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, float | np.floating):
        return number(Fraction(str(value))) if np.isfinite(value) else None
    try:
        is_sympy = isinstance(value, sympy.Expr)
        claim = sympy.Le(0, value, evaluate=False) if is_sympy else f"0 <= ({value})"
        comparison = to_statement(*read_claim(claim)).claim
    except InputError:
        return None
    return comparison.args[1] if comparison.op == ops.LE and comparison.args[0] is ZERO else None


def value_as_term(name: str, value: Any, sort: Any, lengths: set[int]) -> Term:
    """Return a value that a user wrote as a term. `lengths` collects those of the vectors and rows."""
    is_sequence = isinstance(sort, tuple) and sort[0] == INT
    value = value.tolist() if isinstance(value, np.ndarray | sympy.MatrixBase) else value
    term: Term | None = None
    if isinstance(value, Term):
        term = value
    elif isinstance(value, Mapping):
        if is_sequence and value and all(isinstance(i, Integral) for i in value):
            term = _by_index(name, value, sort[1], lengths)
    elif not isinstance(value, list | tuple):
        term = _constant(value)
    elif value and is_sequence:
        term = sequence_term([value_as_term(name, entry, sort[1], lengths) for entry in value])
    elif value and sort == VEC:
        lengths.add(len(value))
        term = vector_term([value_as_term(name, entry, REAL, lengths) for entry in value])
    elif value and sort == MAT and all(isinstance(row, list | tuple | np.ndarray) for row in value):
        lengths.update([len(value), *map(len, value)])
        term = matrix_term([[value_as_term(name, entry, REAL, lengths) for entry in row] for row in value])
    if term is None or term.free or not fits(term.sort, sort):
        raise InputError(f"{name} cannot be {value!r:.200}")
    return term


def _by_index(name: str, entries: Mapping[Any, Any], sort: Any, lengths: set[int]) -> Term | None:
    first, last = int(min(entries)), int(max(entries))
    if last - first >= _MAX_ENTRIES or isinstance(sort, tuple):
        return None
    terms = {int(i): value_as_term(name, entry, sort, lengths) for i, entry in entries.items()}
    return sequence_term([terms.get(i, zero_of(sort)) for i in range(first, last + 1)], first)


def refute_at(
    statement: Statement,
    values: Mapping[Any, Any],
    dimension: int | None = None,
    facts: Sequence[Theorem] = (),
) -> Verdict:
    """Return the refuted verdict for an instance of your own. One that does not refute raises `InputError`.

    Parameters
    ----------
    statement
        The `statement` of a verdict or of a lemma.
    values
        For each name: a number (0.1, "1/3" and "sqrt(2)" are exact), a list or array (a vector, the
        rows of a matrix, or a sequence from index 1), a dictionary by index, or a closed term.
    dimension
        By default, the length of the vectors.
    facts
        Theorems that may help to prove hypotheses about all points.

    Returns
    -------
    Verdict
        Its status is "refuted".

    Examples
    --------
    >>> import ocoverify as ov
    >>> ov.refute_at(ov.check("x**2 >= x").statement, {"x": "1/3"}).counterexample
    {'x': Fraction(1, 3)}
    """
    require_statement(statement)
    if not isinstance(values, Mapping):
        raise InputError(f"the instance must map names to values, and is a {type(values).__name__}")
    named = {key.value if isinstance(key, Term) else str(key): value for key, value in values.items()}
    if missing := [x.value for x in statement.variables if x.value not in named]:
        raise InputError(f"the instance gives no value to {', '.join(missing)}")
    if not (dimension is None or (isinstance(dimension, Integral) and dimension >= 0)):
        raise InputError(f"the dimension must be a positive integer, not {dimension!r}")
    lengths: set[int] = {int(dimension)} if dimension else set()
    instance = {x: value_as_term(x.value, named[x.value], x.sort, lengths) for x in statement.variables}
    if len(lengths) > 1:
        raise InputError(f"the instance mixes the dimensions {sorted(lengths)}")
    dimension = max(lengths, default=int(uses_dimension(statement)))
    if (verdict := confirm(statement, instance, dimension, facts, auto.NORMAL)) is not None:
        return verdict
    shown = Demonstration(dimension, facts, auto.QUICK)
    for position, hypothesis in enumerate(statement.given, 1):
        if shown(spelled_out(substitute(defined_and_true(hypothesis), instance))) is None:
            raise InputError(f"hypothesis {position} could not be shown at the instance: {show(hypothesis)}")
    raise InputError("the claim could not be shown to fail at the instance")


def written_point(values: Mapping[str, Any]) -> str:
    """For a message: `x = 1/2, g = [1, 0]`."""
    return ", ".join(f"{name} = {_written(value)}" for name, value in values.items())


def _written(value: Any) -> str:
    return f"[{', '.join(map(_written, value))}]" if isinstance(value, list) else str(value)
