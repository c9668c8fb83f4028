"""Having the kernel confirm that a statement fails at an instance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations_with_replacement

from flint import fmpq

from ...formulas import QUANTIFIERS, as_range, flattened, has_matrices, negated, opened, positive, spelled_out
from ...kernel import ops, rules
from ...kernel.definedness import Statement
from ...kernel.evaluation import Evaluator, high_precision
from ...kernel.intervals import Undecided
from ...kernel.normal import normal
from ...kernel.terms import (
    DIM,
    FALSE,
    INT,
    MAT,
    ONE,
    REAL,
    VEC,
    KernelError,
    Term,
    equal,
    implies,
    make,
    number,
    substitute,
    subterms,
)
from ...kernel.theorem import Theorem
from ...kernel.verdict import Verdict, refuted
from ...numerics.floats import Unsupported
from .. import auto, logic
from . import matrices
from .grounding import probes, vector_term

_MAX_CASES = 200
_SHORT = 4  # terms of a sum that is written out, though it has a variable in it
_LONG = 20_000


def _is_short_sum(part: Term) -> bool:
    if part.op != ops.SUM or any(limit.op != ops.NUMBER for limit in part.args[:2]):
        return False
    return bool(part.args[1].value - part.args[0].value < _SHORT)


def _open_parts(formula: Term) -> list[Term]:
    return [part for part in subterms(normal(formula)) if part.loose]


class Demonstration:
    """Proves closed formulas by computing. What cannot be computed goes to the prover, in small pieces."""

    def __init__(self, dimension: int, facts: Sequence[Theorem], effort: int) -> None:
        self.dimension, self.facts, self.effort = dimension, facts, effort

    def _among_facts(self, formula: Term) -> Theorem | None:
        found = (fact for fact in self.facts if normal(fact.conclusion) is normal(formula))
        return next((logic.restated(fact, formula) for fact in found), None)

    def _is_given(self, formula: Term) -> bool:
        """Tell whether a quantified formula is a fact, and so need not be computed."""
        return bool(self.facts) and positive(formula).op in QUANTIFIERS and bool(self._among_facts(formula))

    def truth(self, formula: Term) -> bool | None:
        with high_precision():
            return Evaluator({}, self.dimension).truth(formula)

    def __call__(self, formula: Term) -> Theorem | None:
        if self._is_given(formula):
            return self._among_facts(formula)
        if any(self._is_long(part) or self._is_given(part) for part in flattened(ops.AND, formula)):
            theorem = self._by_parts(formula) if formula.op == ops.AND else self._by_proof_alone(formula)
            if theorem is not None or formula.op == ops.AND:
                return theorem
        with suppress(KernelError):
            return rules.evaluate(formula, self.dimension)
        if self.truth(formula) is False:
            return None
        theorem = self._by_parts(positive(formula))
        if theorem is None and positive(formula).op != ops.AND:
            theorem = self._by_proof(formula)
        return theorem and logic.restated(theorem, formula)

    def _is_long(self, formula: Term) -> bool:
        """Whether proving it for all indices at once may beat computing it at each."""
        listed = formula.op != ops.FORALL or any(part.op == ops.TABLE for part in subterms(formula))
        return not listed and len(self._range(formula)) > _LONG

    def _by_proof_alone(self, formula: Term) -> Theorem | None:
        return auto.within(0.2, partial(auto.prove, (), formula, auto.QUICK))

    def _by_parts(self, formula: Term) -> Theorem | None:
        if formula.op == ops.AND:
            parts = []
            for part in formula.args:
                if (theorem := self(part)) is None:
                    return None
                parts.append(theorem)
            return rules.conjoin(*parts)
        if formula.op == ops.OR:
            for position, part in enumerate(formula.args):
                if holding := self(part):
                    denial = rules.conjunct(rules.assume(negated(formula)), position)
                    return logic.absurd(logic.clash(holding, denial), formula)
        if formula.op == ops.FORALL and as_range(formula):
            return self._case_by_case(formula)
        is_about_matrices = (
            formula.op in QUANTIFIERS and formula.args[0].sort[0] == VEC and has_matrices(formula)
        )
        if is_about_matrices and formula.op == ops.FORALL:
            return self._in_coordinates(formula)
        if formula.op == ops.EXISTS:
            with suppress(Unsupported):
                listed = [*map(number, self._range(formula)[:_MAX_CASES])]
                listed += self._directions(formula) if is_about_matrices else []
                for value in listed or probes(formula.args[0].sort[0], self.dimension):
                    if example := self(formula.args[0](value)):
                        return logic.witnessed(formula, value, example)
        return None

    def _directions(self, formula: Term) -> list[Term]:
        """Return the vectors that show a map not to vanish, or a quadratic form not to be definite."""
        x, body = opened(formula.args[0])
        gaps = (p.args[1] - p.args[0] for p in subterms(body) if p.op in (ops.LE, ops.LT) and not p.loose)
        found = []
        for gap in (gap for gap in gaps if gap.free == {x} and matrices.degree(gap, x) == 2):
            with high_precision(), suppress(Undecided):
                rows = matrices.polarised(partial(self._rational, gap, x), self.dimension)
                for signed in (rows, [[-entry for entry in row] for row in rows]):
                    found += [vector_term([*map(number, v)]) for v in matrices.low_directions(signed)]
        units = [make(ops.UNIT, i + 1) for i in range(self.dimension)]
        return [*found, *units, *probes(VEC, self.dimension) * (body.op != ops.EXISTS)]

    def _rational(self, term: Term, x: Term, coordinates: tuple[int, ...]) -> fmpq:
        if type(value := Evaluator({x: (*map(fmpq, coordinates),)}, self.dimension).value(term)) is not fmpq:
            raise Undecided
        return value

    def _in_coordinates(self, formula: Term) -> Theorem | None:
        """Return a statement about all vectors, from the same about their coordinates."""
        variables, body = [], formula
        while body.op == ops.FORALL and body.args[0].sort[0] == VEC:
            variables.append(logic.bound_variable(body))
            body = body.args[0](variables[-1])
        units = [make(ops.UNIT, i + 1) for i in range(self.dimension)]
        coordinates = [[logic.new_variable("c", REAL) for _ in units] for _ in variables]
        lengths = rules.conjoin(*(rules.definition(make(ops.NORM, x)) for x in variables))
        claim = implies(lengths.conclusion, body) if body.op == ops.IMPLIES else body
        expanded = substitute(claim, dict(zip(variables, map(vector_term, coordinates), strict=True)))
        if (theorem := self._by_proof(expanded)) is None:
            return None
        for x, names in zip(variables, coordinates, strict=True):
            actual = [make(ops.INNER, x, unit) for unit in units]
            theorem = logic.instance(logic.generalized(theorem, *names), *actual)
            theorem = logic.rewritten(theorem, self._spanned(x, vector_term(actual)))
        theorem = theorem if claim is body else logic.applied(theorem, lengths)
        return logic.generalized(logic.restated(theorem, body), *variables)

    def _spanned(self, x: Term, expansion: Term) -> Theorem:
        """Return that the expansion of a vector in the unit vectors is that vector."""
        law = logic.instance(rules.conjunct(rules.axiom("orthonormal-basis"), 1), x)
        law = logic.rewritten(law, rules.evaluate(equal(DIM, self.dimension), self.dimension))
        low, _, each = law.conclusion.args[1].args
        steps = [(-ONE, law)]
        for high in range(self.dimension, -1, -1):
            case = rules.conjunct(rules.definition(make(ops.SUM, low, high, each)), int(high > 0))
            steps.append((-ONE, logic.applied(case, rules.conjoin())))
        return rules.combine(equal(expansion, x), *steps)

    def _entries(self, part: Term) -> Theorem | None:
        """Return that a closed matrix is the one with its entries, if those are rational."""
        if part.sort != MAT or part.loose or part.free:
            return None
        with high_precision(), suppress(Undecided, KernelError):
            rows = Evaluator({}, self.dimension).value(part)
            listed = matrices.matrix_term([[*map(number, row)] for row in rows])
            return rules.evaluate(equal(part, listed), self.dimension)
        return None

    def _number(self, term: Term) -> Term | None:
        with high_precision(), suppress(Undecided):
            if type(value := Evaluator({}, self.dimension).value(term)) is fmpq:
                return number(value)
        return None

    def _range(self, formula: Term) -> range:
        if (inside := as_range(formula)) is None:
            return range(0)
        low, high = self._number(inside.low), self._number(inside.high)
        return range(0) if low is None or high is None else range(int(low.value), int(high.value) + 1)

    def _case_by_case(self, formula: Term) -> Theorem | None:
        """Deny the formula at some i, and squeeze i past each value in its range."""
        if not 0 < len(indices := self._range(formula)) <= _MAX_CASES:
            return None
        values = [*map(number, indices)]
        (predicate,), i = formula.args, logic.bound_variable(formula)
        guard = rules.conjunct(rules.assume(negated(predicate(i))), 0)
        at_least = auto.prove([guard], i >= values[0], auto.QUICK)
        for value in values:
            if at_least is None or (case := self(predicate(value))) is None:
                return None
            same = logic.antisymmetric(at_least, rules.assume(i <= value), equal(value, i))
            falsity = logic.clash(rules.rewrite(same, predicate, case), rules.assume(~predicate(i)))
            at_least = logic.absurd(falsity, i >= value + 1)
        assert at_least is not None
        size = [rules.evaluate(equal(DIM, self.dimension), self.dimension)] if self.dimension else []
        beyond = auto.prove([guard, at_least, *size], FALSE, auto.QUICK)
        return beyond and logic.generalized(logic.absurd(beyond, predicate(i)), i)

    def _step(self, part: Term) -> Theorem | None:
        """An equation that brings a closed term or a short sum nearer to what the normal form can compare."""
        if part.loose or part.op == ops.NUMBER or part.sort not in (INT, REAL, VEC):
            return None
        if part.free and not _is_short_sum(part):
            return None
        if not part.free and part.sort != VEC and (value := self._number(part)) is not None:
            with suppress(KernelError):
                return rules.evaluate(equal(part, value), self.dimension)
        if (part.op, *(arg.op for arg in part.args)) == (ops.LOG, ops.EXP):
            return logic.instance(rules.conjunct(rules.axiom("log-inverts-exp"), 0), part.args[0].args[0])
        if part.op in (ops.SUM, ops.PRODUCT, ops.ABS, ops.MAX, ops.IF):
            for case in logic.conjuncts(rules.definition(part)):
                if self.truth(test := case.conclusion.args[0]):
                    return rules.modus_ponens(case, rules.evaluate(test, self.dimension))
        return None

    def _basis_facts(self, formula: Term) -> list[Theorem]:
        units = [
            part for part in subterms(formula) if part.op == ops.UNIT and not part.loose and not part.free
        ]
        products = (make(ops.INNER, a, b) for a, b in combinations_with_replacement(units, 2))
        return [fact for product in products if (fact := self._step(product))]

    def _by_proof(self, formula: Term) -> Theorem | None:
        if fact := self._among_facts(formula):  # it would not be recognised once its sums are written out
            return fact
        if formula.op == ops.FORALL and any(map(_is_short_sum, _open_parts(formula))):
            x = logic.bound_variable(formula)  # a sum can be written out only where its variables are free
            theorem = self._by_proof(formula.args[0](x))
            return theorem and logic.generalized(theorem, x)
        # Work on the denial, so that equations apply from left to right.
        denial = rules.assume(~formula)
        for product in [part for part in subterms(formula) if part.op == ops.MATMUL and part.free]:
            if (entries := self._entries(product.args[0])) is not None:
                denial = logic.rewritten(denial, entries)
        denial = logic.normalised(denial)
        for _ in range(_MAX_CASES):
            if (equation := next(filter(None, map(self._step, subterms(denial.conclusion))), None)) is None:
                break
            denial = logic.normalised(logic.rewritten(denial, equation))
        goal = normal(~denial.conclusion)
        theorem = auto.prove([*self.facts, *self._basis_facts(goal)], goal, self.effort)
        return theorem and logic.absurd(logic.clash(theorem, denial), formula)


def confirm(
    statement: Statement,
    instance: Mapping[Term, Term],
    dimension: int,
    facts: Sequence[Theorem] = (),
    effort: int = auto.QUICK,
) -> Verdict | None:
    """The refuted verdict, if the failure can be shown. `dimension` is 0 where it does not matter."""
    theorem = Demonstration(dimension, facts, effort)(spelled_out(statement.failure(instance)))
    return None if theorem is None else refuted(statement, instance, theorem)
