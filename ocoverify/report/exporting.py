"""Any result as typeset mathematics."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from ..errors import InputError
from . import results, statements
from .document import Document, Line, claim
from .formulas import formula

WRITERS: dict[type, Callable[[Any, bool], list[Line]]] = {
    statements.Statement: statements.of_statement,
    statements.Verdict: statements.of_verdict,
    statements.BestConstant: statements.of_best_constant,
    statements.Lemma: statements.of_lemma,
    statements.Derivation: statements.of_derivation,
    results.Run: results.of_run,
    results.Confirmation: results.of_confirmation,
    results.WorstCase: results.of_worst_case,
    results.RegretBound: results.of_regret_bound,
    results.RefutedBound: results.of_refuted_bound,
    results.Attack: results.of_attack,
}


def typeset(result: Any, *, proof: bool = False) -> Document:
    """What Jupyter shows for a result or a SymPy formula. `proof=True` adds the proof, if it has one."""
    if isinstance(result, sympy.Basic):
        return Document((claim(formula(result)),))
    for kind, write in WRITERS.items():
        if isinstance(result, kind):
            return Document(tuple(write(result, proof)))
    kinds = ", ".join(kind.__name__ for kind in WRITERS)
    raise InputError(f"cannot typeset a {type(result).__name__}: give a SymPy formula or one of {kinds}")


def export_latex(result: Any, *, proof: bool = True) -> str:
    """A result as LaTeX to paste into a paper. It needs the packages amsmath and amssymb."""
    return typeset(result, proof=proof).latex()
