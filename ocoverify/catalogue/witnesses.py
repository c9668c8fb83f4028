"""Instances at which a statement is false."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations_with_replacement
from typing import Any

from ..errors import InputError
from ..formulas import flattened
from ..kernel import ops, rules
from ..kernel.terms import DIM, Term, equal, make, number, substitute, subterms
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict
from ..language.display import show
from ..language.probability_space import plain_name
from ..limits import afresh, work_limit
from ..prover import auto
from ..prover.counterexamples.confirming import Demonstration
from ..prover.counterexamples.instances import refute_at, value_as_term
from ..prover.counterexamples.trees import Tree
from ..prover.logic import (
    applied,
    conjuncts,
    generalized,
    in_basic_language,
    instance,
    numbering_for,
    restated,
    universal,
)
from ..prover.tactics.lemma import Lemma
from ..prover.tactics.reading import read_term

_WORK = 120


@dataclass(frozen=True)
class Witness:
    """A Witness is an instance at which a statement is false.

    Parameters
    ----------
    values
        A value for each name: a number, a list (a vector, or a sequence from index 1), or text such as
        "Lambda(y, 2*y)". Text may use the other names, as in "Lambda(t, Lambda(y, inner(g[t], y)))".
    dimension
        That of the vectors.
    lemmas
        They show hypotheses about the instance's functions and sets that a search cannot.
    fits
        A lemma in the statement's own names, which is taken at these values. From the equations that define
        them, it shows the hypotheses that have too many rounds to be checked one by one.
    words
        What `ocoverify show` says in place of some values, as in {"x y": "x and y follow from the step"}.

    Examples
    --------
    >>> import ocoverify as ov
    >>> ov.Witness({"x": 0.5}).refutes(ov.Lemma("too-bold", "x <= x**2")).status
    'refuted'
    """

    values: Mapping[str, Any]
    dimension: int = 1
    lemmas: Sequence[Lemma] = ()
    _: KW_ONLY
    fits: Lemma | None = None
    words: Mapping[str, str] = field(default_factory=dict)

    def refutes(self, lemma: Lemma) -> Verdict:
        space, about_space = self._space()
        units = [make(ops.UNIT, i) for i in range(1, self.dimension + 1)]
        gram = [equal(make(ops.INNER, a, b), int(a is b)) for a, b in combinations_with_replacement(units, 2)]
        facts = [*(rules.evaluate(entry, self.dimension) for entry in gram), *map(_as_fact, self.lemmas)]
        facts += about_space
        if any(DIM in subterms(h) for lemma in self.lemmas for h in lemma.statement.given):
            facts.append(rules.evaluate(equal(DIM, self.dimension), self.dimension))
        values = {**self._terms(lemma), **space}
        facts += [] if self.fits is None else _taken_at(self.fits, values, self.dimension)
        with afresh(), numbering_for(lemma.statement.goal()), work_limit(_WORK):
            verdict = lemma.with_caveats(refute_at(lemma.statement, values, self.dimension, facts))
        if verdict.status != "refuted":
            raise InputError(f"the witness does not refute {lemma.name}: {verdict.reason}")
        return verdict

    def variables(self, lemma: Lemma) -> list[Term]:
        """Return those of a lemma that it refutes, and any more that `fits` has."""
        more = self.fits.statement.variables if self.fits else []
        return list(dict.fromkeys([*lemma.statement.variables, *more]))

    def _terms(self, lemma: Lemma) -> dict[Term, Term]:
        """Return the value of each variable, with the names in it replaced by their own values."""
        terms, lengths = {}, {self.dimension}
        for x in self.variables(lemma):
            if isinstance(value := self.values.get(plain_name(x)), str):
                terms[x] = read_term(lemma.scope, value, x.sort)
            elif value is not None:
                terms[x] = value_as_term(x.value, value, x.sort, lengths)
        if len(lengths) > 1:
            raise InputError(f"the instance mixes the dimensions {sorted(lengths)}")
        for _ in range(len(terms)):
            closed = {x: term for x, term in terms.items() if not term.free}
            terms |= {x: substitute(term, closed) for x, term in terms.items() if term.free}
        return terms

    def _space(self) -> tuple[Mapping[Term, Term], list[Theorem]]:
        """Return the values that make up a probability space, if it has one, and what is known of them."""
        return {}, []


@dataclass(frozen=True)
class TossWitness(Witness):
    """A witness on tosses of a coin, one at each time from 1. A random name has a list of values by outcome.

    The outcomes are counted from 1 in the order of a dictionary, and heads comes first.
    """

    tosses: int = 1
    heads: Fraction = Fraction(1, 2)

    @cached_property
    def _tree(self) -> tuple[Tree, dict[Term, Term]]:
        tree = Tree(tuple(range(1, self.tosses + 1)), coins=True)
        return tree, {tree.chance(w[:k], 0): number(self.heads) for w in tree.outcomes for k in range(len(w))}

    @property
    def outcomes(self) -> list[tuple[int, ...]]:
        """They have 0 for heads and 1 for tails."""
        return self._tree[0].outcomes

    def _space(self) -> tuple[Mapping[Term, Term], list[Theorem]]:
        tree, chances = self._tree
        values = {x: substitute(value, chances) for x, value in tree.space.items()}
        return values, conjuncts(in_basic_language(tree.filtered(chances)))


def _as_fact(lemma: Lemma) -> Theorem:
    """Return a lemma as a theorem, without the empty premise that it has if it has no hypotheses."""
    statement = lemma.statement
    if statement.given:
        return universal(lemma.verdict)
    claim = applied(instance(universal(lemma.verdict), *statement.variables), rules.conjoin())
    return generalized(claim, *statement.variables)


def _taken_at(lemma: Lemma, values: Mapping[Term, Term], dimension: int) -> list[Theorem]:
    """Return the parts of a lemma's claim at these values, which must meet its hypotheses."""
    if missing := [x.value for x in lemma.statement.variables if x not in values]:
        raise InputError(f"{lemma.name} has names that the witness does not: {', '.join(missing)}")
    verdict = lemma.verdict
    with afresh(), work_limit(_WORK):
        special = instance(universal(verdict), *(values[x] for x in lemma.statement.variables))
        premise, shown = special.conclusion.args[0], []
        size = [rules.evaluate(equal(DIM, dimension), dimension)]
        for part in flattened(ops.AND, premise):
            theorem = auto.within(0.2, partial(auto.prove, size, part, auto.QUICK))
            if (theorem := theorem or Demonstration(dimension, size, auto.QUICK)(part)) is None:
                raise InputError(f"{lemma.name} does not apply to the witness: it needs {show(part)}")
            shown.append(theorem)
        return conjuncts(applied(special, restated(rules.conjoin(*shown), premise)))
