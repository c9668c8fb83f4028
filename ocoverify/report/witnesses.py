"""A witness as a student would write it: `x[1..2] = ([0], [-1])`, and `l[t](y) = inner(g[t], y)`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from ..catalogue.witnesses import TossWitness, Witness
from ..kernel.sorts import INT, PROP, REAL, VEC, Sort
from ..kernel.verdict import Verdict
from ..language.display import account_of
from ..language.instances import describe_instance
from ..language.numeric import value_of
from ..language.probability_space import is_random, plain_name
from ..language.text import Scope
from ..prover.counterexamples.grounding import uses_dimension
from ..prover.phrasing import in_a_row, plain
from ..prover.tactics.lemma import Lemma

_LONGEST_NUMBER = 24  # characters, past which an entry of a list is given by its first digits
_LONGEST_IN_A_ROW = 36  # characters, past which a value gets a line of its own
_FUNCTION = re.compile(r"Lambda\((\w+)(?:: [^,]+)?, (.*)\)")
_SIDES = ("heads", "tails")


def _number(value: Any) -> str:
    text = f"{value:.12g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _LONGEST_NUMBER else f"~{value_of(Scope().read(text), {}):.5g}"


def _value(value: Any) -> str:
    return f"[{', '.join(map(_value, value))}]" if isinstance(value, list | tuple) else _number(value)


def _head(name: str, arguments: list[tuple[str, Sort]]) -> str:
    written = "".join(f"[{x}]" if sort == INT else f"({x})" for x, sort in arguments)
    return name + written.replace("][", ", ").replace(")(", ", ")


def _formula(name: str, text: str, sort: Sort) -> str:
    arguments = []
    while isinstance(sort, tuple) and sort[1] != PROP and (found := _FUNCTION.fullmatch(text)):
        arguments.append((found[1], sort[0]))
        text, sort = found[2], sort[1]
    return f"{_head(name, arguments)} = {text}"


def _equations(name: str, value: Any, sort: Sort, indices: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield one equation, or one for each row of a sequence with several indices."""
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, str) and not indices:
        yield _formula(name, value, sort)
    elif not isinstance(sort, tuple):
        yield f"{name} = {_value(value)}"
    else:
        entries = dict(value if isinstance(value, Mapping) else enumerate(value, 1))
        if isinstance(sort[1], tuple):
            for index, row in entries.items():
                yield from _equations(name, row, sort[1], (*indices, str(index)))
            return
        span, listed = f"{min(entries)}..{max(entries)}", f"({', '.join(map(_value, entries.values()))})"
        span, listed = (span, listed) if len(entries) > 1 else (str(min(entries)), listed[1:-1])
        yield f"{name}[{', '.join([*indices, span])}] = {listed}"


def _with_coordinates(text: str, dimension: int) -> str:
    return re.sub(
        r"\bunit\((\d+)\)", lambda i: str([int(k == int(i[1]) - 1) for k in range(dimension)]), text
    )


def _by_outcome(witness: TossWitness, random: Mapping[str, Sort]) -> Iterator[str]:
    if witness.tosses:
        times = in_a_row([str(t + 1) for t in range(witness.tosses)])
        yield f"A coin is tossed at {'times' if witness.tosses > 1 else 'time'} {times}."
    for k, outcome in enumerate(witness.outcomes):
        values = (x for name, sort in random.items() for x in _equations(name, witness.values[name][k], sort))
        chance = prod((1 - witness.heads if side else witness.heads for side in outcome), start=Fraction(1))
        sides = ", ".join(_SIDES[side] for side in outcome)
        lead = f"Outcome {k + 1} ({sides}), with probability {chance}" if outcome else "With no randomness"
        yield f"{lead}: {', '.join(values)}."


def _sides(verdict: Verdict) -> list[str]:
    """Return what the sides of the claim come to, if they can be computed."""
    account = account_of(verdict.statement, verdict.instance, verdict.dimension)
    lines = [*describe_instance(account.claim, account.values, account.dimension), *account.remarks]
    return [f"{line[0].upper()}{plain(line[1:])}." for line in lines if line.startswith(("there", "at "))]


def written(witness: Witness, lemma: Lemma, verdict: Verdict) -> list[str]:
    """Return the lines that give the values at which a lemma is refuted, as their author chose them."""
    in_words, variables = " ".join(witness.words).split(), witness.variables(lemma)
    named = {plain_name(x): x for x in variables if plain_name(x) in witness.values.keys() - set(in_words)}
    fixed = []
    for name, x in named.items():
        for equation in () if is_random(x) else _equations(name, witness.values[name], x.sort):
            head, _, value = equation.partition(" = ")
            value = plain(lemma.shown(_with_coordinates(value, witness.dimension)))
            value = (
                value
                if x.sort in ((VEC, PROP), (REAL, PROP))
                else value.replace("the whole space", "everything")
            )
            fixed.append(f"{lemma.shown(head)} = {value}")
    short = [x for x in fixed if len(x) <= _LONGEST_IN_A_ROW]
    where = f" in dimension {witness.dimension}" * uses_dimension(lemma.statement)
    lines = [f"Counterexample{where}: {', '.join(short)}.", *(f"  {x}." for x in fixed if x not in short)]
    lines += [f"  {text}." for text in witness.words.values()]
    if isinstance(witness, TossWitness):
        random = {name: x.sort[1] for name, x in named.items() if is_random(x)}
        lines += [f"  {line}" for line in _by_outcome(witness, random)]
    return lines + _sides(verdict)
