"""The gradient and the curvature of a function that a fact defines by sums, multiples and quadratics."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from ..formulas import has_words
from ..kernel import ops, rules
from ..kernel.normal import Poly, normal, poly
from ..kernel.terms import (
    ONE,
    REAL,
    TRUE,
    VEC,
    ZERO,
    KernelError,
    Term,
    between,
    equal,
    function,
    make,
    substitute,
    subterms,
    zero_of,
)
from ..kernel.theorem import Theorem
from . import auto
from .index import library_lemma
from .logic import (
    applied,
    bound_variable,
    congruent,
    conjuncts,
    instance,
    new_variable,
    numbering_for,
    restated,
    trivially,
)
from .patterns import hole, matched
from .probability.clauses import Clause
from .side_conditions import is_side_condition, prove_side_condition

_CURVATURES = {"convex": "V", "strongly_convex": "LVN", "smooth": "LVN"}  # with their other arguments
_MOST_POINTS = 4
_DEEPEST = 3  # definitions within definitions


def _opened(theorem: Theorem, prefix: tuple[Term, ...] = ()) -> Iterator[Clause]:
    for part in conjuncts(theorem):
        formula = part.conclusion
        if formula.op == ops.FORALL:
            yield from _opened(instance(part, x := bound_variable(formula)), (*prefix, x))
        elif formula.op == ops.IMPLIES:
            yield from _opened(applied(part, rules.assume(formula.args[0])), (*prefix, formula.args[0]))
        else:
            yield Clause(part, prefix)


def _cited(name: str, *premises: Theorem, **values: Term) -> Theorem:
    """Return a lemma's claim at these values, from its hypotheses in their order."""
    lemma = library_lemma(name)
    special = instance(lemma._general, *(values[x.value] for x in lemma.statement.variables))
    premise = special.conclusion.args[0]
    shown = restated(rules.conjoin(*premises), premise) if premises else trivially(premise)
    return conjuncts(applied(special, shown))[-1]


def is_gradient(formula: Term) -> bool:
    return formula.op == ops.WORD and formula.value.name == "gradient" and formula.args[2].sort == VEC


def _defined(clause: Clause) -> Term | None:
    """Return f(y), if the clause gives its value at every vector y."""
    value = clause.body.args[0] if clause.body.op == ops.EQ else ZERO
    if value.op != ops.APPLY or value.sort != REAL or (y := value.args[1]).sort != VEC:
        return None
    is_free = y in clause.variables and not any(y in x.free for x in (value.args[0], *clause.premises))
    return value if is_free else None


class _Rules:
    """The rules of differentiation, over the gradients and the definitions that some facts give."""

    def __init__(self, facts: Sequence[Theorem]) -> None:
        self.facts = facts
        clauses = [x for fact in facts for x in _opened(fact)]
        self.definitions = [(x, value) for x in clauses if (value := _defined(x)) is not None]
        self.gradients = [x for x in clauses if is_gradient(x.body)]
        words = [x for x in clauses if x.body.op == ops.WORD]
        self.minimisers = [x for x in words if x.body.value.name == "minimizes"]
        self.curvatures = [x for x in words if x.body.value.name in _CURVATURES]

    @cached_property
    def slight(self) -> list[Theorem]:
        return [x for fact in self.facts for x in conjuncts(fact) if is_side_condition(x.conclusion)]

    def at(self, clause: Clause, pattern: Term, term: Term, assumed: Sequence[Theorem]) -> Theorem | None:
        """Return a clause where its pattern is this term, if its premises hold there."""
        holes = {x: hole(x) for x in clause.variables}
        if (found := matched(substitute(pattern, holes), term, {})) is None:
            return None
        values = {x: found[each] for x, each in holes.items() if each in found}
        if normal(substitute(pattern, values)) is not normal(term) or len(values) < len(holes):
            return None
        return clause.at(values, lambda goal: prove_side_condition([*self.slight, *assumed], goal))

    def by_definition(self, f: Term, x: Term, assumed: Sequence[Theorem], depth: int) -> Theorem | None:
        """Return that some formula is the gradient at x of a function that is defined."""
        y = new_variable("y", VEC)
        for clause, value in self.definitions if depth < _DEEPEST else ():
            same = self.at(clause, value, f(y), assumed)
            if same and (found := self.of(body := same.conclusion.args[1], y, x, assumed, depth + 1)):
                values = {"d": found.conclusion.args[0], "f": function(y, body), "r": f, "x": x}
                return _cited("gradient-of-an-equal-function", found, rules.generalize(y, same), **values)
        return None

    def of(self, body: Term, y: Term, x: Term, assumed: Sequence[Theorem], depth: int) -> Theorem | None:
        """Return that some formula is the gradient at x of an expression in y."""
        square, slope, constant, others = ZERO, zero_of(VEC), ZERO, []
        for monomial, c in poly(body).terms.items():
            weight = Poly.of(*(a for a in monomial if y not in a.free), times=c).term()
            part = Poly.of(*(a for a in monomial if y in a.free)).term()
            fixed = [a for a in part.args if y not in a.free]
            if y not in part.free:
                constant += weight
            elif part.op == ops.INNER and part.args == (y, y):
                square += weight
            elif part.op == ops.INNER and y in part.args and fixed:
                slope += weight * fixed[0]
            else:
                others.append((weight, part))
        values = {"q": square, "c": slope, "k": constant, "x": x}
        total = _cited("quadratic gradient", g=2 * square * x + slope, **values)
        for weight, part in others:
            if (found := self.of_part(part, y, x, assumed, depth)) is None:
                return None
            (d, f, _), (e, r, _) = found.conclusion.args, total.conclusion.args
            total = _cited("gradient-of-sum", found, total, a=weight, d=d, f=f, e=e, r=r, x=x)
        return total

    def of_part(self, part: Term, y: Term, x: Term, assumed: Sequence[Theorem], depth: int) -> Theorem | None:
        if part.op == ops.APPLY and part.args[1] is y and y not in (f := part.args[0]).free:
            stated = (self.at(c, c.body.args[1](c.body.args[2]), f(x), assumed) for c in self.gradients)
            return next(filter(None, stated), None) or self.by_definition(f, x, assumed, depth)
        if part.op != ops.SUM or y in part.args[0].free | part.args[1].free:
            return None
        low, high, each = part.args
        inside = between(low, i := bound_variable(part), high)
        if (found := self.of(each(i), y, x, [*assumed, rules.assume(inside)], depth)) is None:
            return None
        every, (d, f, _) = rules.generalize(i, rules.discharge(inside, found)), found.conclusion.args
        values = {"d": function(i, d), "f": function(i, f), "m": low, "n": high, "x": x}
        return _cited("gradient-of-a-finite-sum", every, **values)

    def slopes(self) -> Iterator[Clause]:
        """Yield that a gradient which is named equals the one that the rules give."""
        for clause in self.gradients:
            d, f, x = clause.body.args
            if other := self.by_definition(f, x, clause.assumptions, 0):
                e = other.conclusion.args[0]
                same = _cited("gradient-is-unique", clause.opened, other, d=d, e=e, f=f, x=x)
                yield Clause(restated(same, equal(d, normal(e))), clause.prefix)

    def stationary(self) -> Iterator[Clause]:
        """Yield that the gradient which the rules give is 0 at a minimiser over the whole space."""
        for clause in self.minimisers:
            x, f, among = clause.body.args
            is_free = x.sort == VEC and normal(among(new_variable("y", VEC))) is TRUE
            if is_free and (found := self.by_definition(f, x, clause.assumptions, 0)):
                d = found.conclusion.args[0]
                flat = _cited("gradient-at-a-minimiser", found, clause.opened, d=d, f=f, x=x)
                yield Clause(flat, clause.prefix)

    def inherited(self) -> Iterator[Theorem]:
        """Yield that an average of functions is convex or smooth, if each of them is."""
        for clause, value in (x for x in self.definitions if not x[0].prefix[1:]):
            f, y = value.args
            for total in (x for x in subterms(clause.body) if x.op == ops.SUM and not x.loose):
                low, n, each = total.args
                summand, inside = each(i := bound_variable(total)), between(low, i, n)
                is_plain = summand.op == ops.APPLY and summand.args[1] is y and y not in summand.args[0].free
                if not is_plain or low is not ONE or normal(clause.body.args[1]) is not normal(total / n):
                    continue
                part, some = summand.args[0], prove_side_condition(self.slight, n >= 1)
                share = some and auto.prove([some], equal(1 / n * n, ONE), auto.QUICK)
                for word in self.curvatures if share else ():
                    own = self.at(word, word.body.args[0], part, [rules.assume(inside)])
                    if some and share and own and not any(i in x.free for x in own.conclusion.args[1:]):
                        name, rest = word.body.value.name, own.conclusion.args[1:]
                        values = dict(zip(_CURVATURES[name], rest, strict=True))
                        every = rules.generalize(i, rules.discharge(inside, own))
                        values |= {"f": f, "r": function(i, part), "n": n, "c": 1 / n}
                        yield _cited(f"average-is-{name}", every, clause.theorem, some, share, **values)


def _has_a_sum(clause: Clause) -> bool:
    return any(x.op == ops.SUM for x in subterms(clause.body))


def gradient_formulas(facts: Sequence[Theorem]) -> list[Theorem]:
    """Return what follows for the gradients and the curvature of the functions that the facts define."""
    if not any(is_gradient(x) for f in facts if has_words(f.conclusion) for x in subterms(f.conclusion)):
        return []
    with numbering_for(facts[0].conclusion), suppress(KernelError):  # a step may do without them
        return _equations(facts)
    return []


def _equations(facts: Sequence[Theorem]) -> list[Theorem]:
    known = _Rules(facts)
    if not known.definitions:
        return []
    slopes = [*known.slopes(), *known.stationary()]
    found = [*(x.theorem for x in slopes), *known.inherited()]
    # The searches over sums add up comparisons of numbers, so they get these at the points in sight.
    points = [c.body.args[2] for c in known.gradients if c.body.args[2].free.isdisjoint(c.variables)]
    for x in list(dict.fromkeys(points))[:_MOST_POINTS]:
        product = function(v := new_variable("v", VEC), make(ops.INNER, v, x))
        found += (congruent(product, c.opened) for c in slopes if not c.prefix and _has_a_sum(c))
        found += (instance(c.theorem, x) for c, _ in known.definitions if not c.prefix[1:] and _has_a_sum(c))
    return list({normal(x.conclusion): x for x in found}.values())
