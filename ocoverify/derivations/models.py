"""Counterexamples under declarations, among Euclidean norms, quadratic functions and balls.

There each declaration follows from an equation or a sign, so the search has only numbers to find.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ..kernel import rules
from ..kernel.meaning import Statement, true
from ..kernel.normal import normal
from ..kernel.terms import (
    INT,
    ONE,
    PROP,
    REAL,
    TRUE,
    VEC,
    ZERO,
    ZERO_VECTOR,
    Term,
    fits,
    forall,
    function,
    implies,
    make,
    substitute,
    var,
    zero_of,
)
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict, refuted
from ..language import nodes
from ..language.nodes import Expr
from ..language.sorts import curried
from ..language.trees import opened
from ..provers.counterexamples.search import Search
from ..provers.logic import (
    applied,
    bound_variable,
    conjuncts,
    generalized,
    instance,
    new_variable,
    restated,
    trivially,
    universal,
)
from ..provers.matching import head_and_arguments
from ..provers.refutation import decomposed
from ..provers.tactics.transfer import transferred
from . import quadratics
from .frames import arguments_of, lightly
from .words import as_step, by_name

_y = var("y", VEC)


def _words(expr: Expr) -> Iterator[tuple[str, list[Term]]]:
    if isinstance(expr, nodes.Notion):
        yield type(expr).__name__, arguments_of(expr)
    else:
        for part in expr.args:
            yield from _words(part)


def _head(term: Term) -> Term:
    return head_and_arguments(term)[0]


def _indices(sort: Any) -> tuple[list[Term], Any]:
    """Variables for the integers that a function takes first, and the sort that is then left."""
    indices: list[Term] = []
    while isinstance(sort, tuple) and sort[0] == INT:
        indices, sort = [*indices, var("t" + "'" * len(indices), INT)], sort[1]
    return indices, sort


def _abstracted(variables: Sequence[Term], body: Term) -> Term:
    return function(variables[0], _abstracted(variables[1:], body)) if variables else body


def _zero(sort: Any) -> Term:
    return function(var("i", sort[0]), _zero(sort[1])) if isinstance(sort, tuple) else zero_of(sort)


def _tidied(value: Term) -> Term:
    if value.op != "lambda":
        return normal(value)
    x = var(value.value, value.sort[0])
    return function(x, _tidied(value(x)))


def _attained(formula: Term) -> Theorem | None:
    """That s is below every upper bound of f holds if s <= f(x) somewhere."""
    if formula.op != "forall" or formula.args[0].sort[0] != REAL:
        return None
    body = formula.args[0](c := new_variable("c", REAL))
    if body.op != "implies" or [part.op for part in body.args] != ["forall", "le"]:
        return None
    bounds, least = body.args
    there = instance(rules.assume(bounds), bound_variable(bounds))
    if there.conclusion.op != "le":
        return None
    reached = least.args[1] - least.args[0] >= there.conclusion.args[1] - there.conclusion.args[0]
    if c in normal(reached).free:
        return None
    reached = substitute(reached, {c: ZERO})
    shown = rules.combine(least, (ONE, there), (ONE, rules.assume(reached)))
    whole = restated(rules.generalize(c, rules.discharge(bounds, shown)), formula)
    return rules.discharge(reached, whole)


class Model:
    """With `rich` every function is a full quadratic. Else it is linear, or a square if it must be curved."""

    def __init__(self, statement: Statement, exprs: Sequence[Expr], rich: bool) -> None:
        self.statement, self.exprs, self.rich = statement, exprs, rich

    @cached_property
    def words(self) -> list[tuple[str, list[Term]]]:
        return [found for expr in self.exprs for found in _words(expr)]

    def _mentions(self, f: Term, *words: str) -> bool:
        return any(word in words and _head(a) is f for word, arguments in self.words for a in arguments)

    def _value(self, f: Term) -> Term | None:
        indices, sort = _indices(f.sort)

        def unknown(name: str, result: Any) -> Term:
            coefficient = var(f"#{f.value} {name}", curried(*[INT] * len(indices), result))
            return coefficient(*indices) if indices else coefficient

        if sort == (REAL, REAL) and (phi := self._conjugated(f)) is not None:
            s, k = var("s"), var(f"#{phi.value} k")
            return function(s, s**2 / 2 + (k if f is phi else -k))
        if sort == (VEC, PROP):
            body = make("norm", _y) <= unknown("r", REAL) if self._mentions(f, "diameter") else TRUE
        elif sort != (VEC, REAL):
            return None
        elif self._mentions(f, "is_norm", "dual_norm") or self._is_a_measure(f):
            body = make("norm", _y)
        else:
            square, linear = unknown("q", REAL) * make("norm", _y) ** 2, make("inner", unknown("c", VEC), _y)
            plain = square if self._mentions(f, "strongly_convex") else linear
            body = square + linear + unknown("k", REAL) if self.rich else plain
        return _abstracted([*indices, _y], body)

    def _conjugated(self, f: Term) -> Term | None:
        """The function of which f is the conjugate, or f itself if it has one."""
        pairs = ((_head(arguments[0]), arguments[1]) for word, arguments in self.words if word == "conjugate")
        return next((phi for value, phi in pairs if f in (value, phi) and phi.sort == f.sort), None)

    def _is_a_measure(self, f: Term) -> bool:
        return any(by_name(word, arguments).get("N") is f for word, arguments in self.words)

    @cached_property
    def values(self) -> dict[Term, Term]:
        values = {f: value for f in self.statement.variables if (value := self._value(f)) is not None}
        # A gradient or a projection that is a function has no freedom left.
        for word, arguments in self.words:
            given, (indices, sort) = _head(arguments[0]), _indices(_head(arguments[0]).sort)
            if given.op != "var" or sort != (VEC, VEC):
                continue
            if word == "projection":
                values[given] = _abstracted([*indices, _y], _y)
            elif word in ("gradient", "subgradient") and (f := _head(arguments[1])) in values:
                own = (
                    values[f](*indices) if indices and len(_indices(f.sort)[0]) == len(indices) else values[f]
                )
                if own.sort[0] == VEC and (step := as_step(own)):
                    values[given] = _abstracted([*indices, _y], 2 * step["q"] * _y + step["c"])
        return values

    def _sufficient(self, expr: Expr, formula: Term, bound: Mapping[Term, Term]) -> Theorem:
        """That a simpler condition implies `formula`, which is `expr` in this model."""
        if normal(formula) is TRUE:
            return rules.discharge(TRUE, trivially(formula))
        if isinstance(expr, nodes.Notion) and (found := self._by_lemma(expr, formula, bound)):
            return found
        if isinstance(expr, nodes.all_of):
            parts = [self._sufficient(*pair, bound) for pair in zip(expr.args, formula.args, strict=True)]
            condition = rules.assume(make("and", *(part.conclusion.args[0] for part in parts)))
            each = (applied(part, rules.conjunct(condition, n)) for n, part in enumerate(parts))
            return rules.discharge(condition.conclusion, rules.conjoin(*each))
        if isinstance(expr, nodes.forall) and expr.has(nodes.Notion):
            return self._for_all(expr, formula, bound)
        return _attained(formula) or rules.discharge(formula, rules.assume(formula))

    def _for_all(self, expr: Expr, formula: Term, bound: Mapping[Term, Term]) -> Theorem:
        symbol, limits, inside = opened(expr)
        x = new_variable(symbol.name, formula.args[0].sort[0])
        guard, body = formula.args[0](x).args if limits else (TRUE, formula.args[0](x))
        each = self._sufficient(inside, body, {**bound, var(symbol.name, x.sort): x})
        needed = each.conclusion.args[0]
        if normal(needed) is TRUE:
            condition, premise = TRUE, trivially(needed)
        else:
            condition = forall(x, implies(guard, needed))
            premise = applied(
                instance(rules.assume(condition), x), rules.assume(guard) if limits else trivially(TRUE)
            )
        whole = rules.generalize(x, rules.discharge(guard, applied(each, premise)))
        return rules.discharge(condition, restated(whole, formula))

    def _by_lemma(self, expr: Expr, formula: Term, bound: Mapping[Term, Term]) -> Theorem | None:
        word = type(expr).__name__
        if (lemma := quadratics.BY_WORD.get(word)) is None:
            return None
        at = by_name(word, [substitute(a, {**self.values, **bound}) for a in arguments_of(expr)])
        if "f" in at and at["f"].sort[0] == VEC and (step := as_step(at["f"])) and "f" not in step:
            at |= {"q": step["q"], "c": step["c"], "k": at["f"](ZERO_VECTOR)}
        if "phi" in at and at["phi"].sort[0] == REAL:
            at["k"] = at["phi"](ZERO)
        if (ball := at["V"]).sort[0] == VEC and (test := ball(_y)).op == "le":
            at["r"] = test.args[1]
        variables = lemma.statement.variables
        if not all(x.value in at and fits(at[x.value].sort, x.sort) for x in variables):
            return None
        special = instance(universal(lemma.verdict), *(at[x.value] for x in variables))
        condition, claim = special.conclusion.args
        return restated(special, implies(condition, formula)) if normal(claim) is normal(formula) else None

    @cached_property
    def _reductions(self) -> list[Theorem]:
        formulas = (substitute(hypothesis, self.values) for hypothesis in self.statement.given)
        return [
            self._sufficient(expr, formula, {}) for expr, formula in zip(self.exprs, formulas, strict=False)
        ]

    @cached_property
    def search(self) -> Search:
        conditions = tuple(reduction.conclusion.args[0] for reduction in self._reductions)
        return Search(Statement(substitute(self.statement.claim, self.values), conditions))

    def refute(self, work: float) -> Verdict | None:
        if not self.values or (found := self.search.run(work)) is None:
            return None
        assert found.theorem is not None
        general = [self.values.get(x, x) for x in self.statement.variables]
        unknowns = sorted(
            set(found.instance).union(*(value.free for value in general)), key=lambda x: x.value
        )
        point = {x: found.instance[x] if x in found.instance else _zero(x.sort) for x in unknowns}
        facts = conjuncts(restated(found.theorem, found.statement.failure(found.instance)))
        bridge = instance(generalized(self._bridge(), *unknowns), *point.values())
        premise = decomposed(facts, bridge.conclusion.args[0], lambda *_: None)
        values = {
            x: _tidied(substitute(value, point)) if x in self.values else point[x]
            for x, value in zip(self.statement.variables, general, strict=True)
        }
        facts += conjuncts(applied(bridge, premise)) if premise else []
        theorem = decomposed(facts, self.statement.failure(values), lightly)
        return None if theorem is None else refuted(self.statement, values, theorem)

    def _bridge(self) -> Theorem:
        """The conditions imply that the hypotheses, in this model, are defined and true."""
        conditions = self.search.statement.given
        together = rules.assume(make("and", *map(true, conditions)))
        facts, parts = conjuncts(together), []
        for n, (reduction, hypothesis) in enumerate(
            zip(self._reductions, self.statement.given, strict=False)
        ):
            condition = transferred(rules.conjunct(together, n), conditions[n], facts, lightly)
            goal = substitute(true(hypothesis), self.values)
            parts.append(condition and transferred(applied(reduction, condition), goal, facts, lightly))
        return rules.discharge(together.conclusion, rules.conjoin(*filter(None, parts)))
