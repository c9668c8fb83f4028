"""Formulas as a reader expects them: abbreviations kept, and numbers shortened."""

from __future__ import annotations

import math
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any

import sympy

from ..errors import InputError
from ..kernel.sorts import INT, REAL, Sort
from ..language import nodes
from ..language.names import GREEK, words_in
from ..language.nodes import Expr
from ..language.parser import parse_head
from ..language.printing import SUM
from ..language.reserved import parse
from ..language.vocabulary import WORDS
from ..language.wordings import LETTERS, Printer
from ..prover.tactics.lemma import Lemma
from ..prover.tactics.outcomes import DRAWS
from .document import Math, Part

_DIGITS = 8  # of a bracket's ends
_SHOWN = 8  # entries of a long list
_LONGEST_VALUE = 400  # characters of LaTeX
_OF_CHANCE = {"expectation", "drawn", "uniform_law", "continuous_from_below"}


class SourcePrinter(Printer):
    """For a lemma's text as its author wrote it. That carries no sorts, so nothing is bold."""

    def __init__(self, texts: Iterable[str], defined: Iterable[str]) -> None:
        used = words_in(texts)
        clashes = used | {spelt for letter, spelt in GREEK.items() if letter in used}
        self.letters = {name: letter for name, letter in LETTERS.items() if letter not in clashes}
        self.defined = {parse_head(head)[0] for head in defined}

    def name(self, symbol: Expr) -> str:
        return super().name(sympy.Symbol(self.letters.get(symbol.name, symbol.name)))

    def range(self, variable: Expr, limits: tuple[Expr, ...]) -> str:
        return super().range(variable, limits) if limits else self.at(variable)

    def source(self, text: str) -> str:
        return self.at(parse(text, self.defined))

    def part(self, text: str) -> Part:
        try:
            return Math(self.source(text))
        except InputError:
            return text

    def quoting(self, message: str) -> list[Part]:
        return [self.part(text) if place % 2 else text for place, text in enumerate(message.split("`"))]


def quoting(message: str) -> list[Part]:
    """A message, with the formulas that it quotes in backticks typeset."""
    return SourcePrinter([message], ()).quoting(message)


def about_outcomes(lemma: Lemma) -> list[str]:
    """Return what a reader must know of a statement whose outcome is left unwritten."""
    if lemma.outcome is None:
        return []
    random = sorted(x.value for x in lemma.statement.variables if _takes_an_outcome(x.sort))
    used = words_in(map(str, [lemma.claim, *lemma.given.values(), *lemma.notation().values()]))
    return [
        f"An outcome is a sequence of draws {DRAWS}[1], {DRAWS}[2], ... from any space, finite or not.",
        *[f"Random: {', '.join(random)}. A hypothesis on them holds at every outcome."] * bool(random),
        *(f"{word.head}: {word.meaning}." for name, word in WORDS.items() if name in used & _OF_CHANCE),
    ]


def _takes_an_outcome(sort: Sort) -> bool:
    return isinstance(sort, tuple) and (sort[0] == (INT, REAL) or _takes_an_outcome(sort[1]))


def separated(parts: Iterable[Part], separator: str) -> list[Part]:
    return [each for part in parts for each in (separator, part)][1:]


def formula(expr: Expr) -> str:
    return Printer().at(expr)


def decimal(value: float, digits: int = 6) -> str:
    mantissa, _, exponent = f"{value:.{digits}g}".replace("inf", r"\infty").partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def _rounded(end: float | Fraction, rounding: str) -> str:
    if math.isfinite(end):
        end = float(Context(_DIGITS, rounding).divide(*end.as_integer_ratio()))
    return decimal(float(end), _DIGITS)


def at_most(end: float | Fraction) -> str:
    """A certified lower end, shortened so that it stays true."""
    return _rounded(end, ROUND_FLOOR)


def at_least(end: float | Fraction) -> str:
    return _rounded(end, ROUND_CEILING)


def exact(value: Any) -> str:
    """A value of a counterexample: a number, a formula, or a list or dictionary of them."""
    if not isinstance(value, list | dict):
        latex = Printer().at(nodes.as_node(value), SUM)
        return latex if len(latex) <= _LONGEST_VALUE else r"\text{(a long formula)}"
    keys = list(value if isinstance(value, dict) else range(len(value)))
    kept = keys if len(keys) <= _SHOWN else [*keys[: _SHOWN - 2], keys[-1]]
    parts = [rf"{key} \mapsto " * isinstance(value, dict) + exact(value[key]) for key in kept]
    if len(kept) < len(keys):
        parts.insert(-1, rf"\dots\text{{{len(keys) - len(kept):,} more}}\dots")
    return rf"\left({', '.join(parts)}\right)"
