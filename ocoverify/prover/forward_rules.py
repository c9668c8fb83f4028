"""What the tagged lemmas, and the facts about all points, say at the points in sight."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import product

from ..formulas import has_only_integer_quantifiers, has_words
from ..kernel import ops, rules
from ..kernel.normal import normal
from ..kernel.terms import INT, REAL, VEC, Term, fresh, function, var
from ..kernel.theorem import Theorem
from . import auto
from .differentiating import is_gradient
from .index import Index, is_about_numbers, symbols_in
from .local_context import LocalContext
from .logic import applied, bound_variable, instance, new_variable
from .matching import Occurrences
from .patterns import solved_for
from .tags import Forward

_WORK_FOR_A_BOUND = 0.5
_MOST_COMPARATORS = 2
_Facts = Iterator[Theorem | None]


def saturated(facts: Sequence[Theorem], focus: Sequence[Term], index: Index) -> LocalContext:
    """Return the facts at the points of `focus`, with all that lemmas derive from them there."""
    context = LocalContext(facts, focus, index)
    for source in (_gradients_of_formulas, partial(_by_rules, is_late=False), instances, _least_bounds):
        for fact in source(context):
            context.derive(fact)
    # What strong convexity says is in terms of norms that the step itself may not mention.
    context.focus += [normal(fact.conclusion) for fact in context.derived]
    for fact in _by_rules(context, is_late=True):
        context.derive(fact)
    names = frozenset().union(*(x.free for x in (*focus, *(fact.conclusion for fact in facts))))
    for lemma in (fact for fact in facts if is_cited(fact)):
        for fact in _by_name(context, lemma, names):
            context.derive(fact)
    return context


def at_comparators(facts: Sequence[Theorem], goal: Term) -> Iterator[Theorem]:
    """Yield each gradient at every point, and each comparison in every round too, at a goal's plain points.

    The rules of differentiation and the searches over sums open no quantifier over points.
    """
    points = sorted((x for x in goal.free if x.sort == VEC), key=lambda x: x.key)
    for fact, point in product(facts if len(points) <= _MOST_COMPARATORS else (), points):
        sort = fact.conclusion.args[0].sort[0] if fact.conclusion.op == ops.FORALL else None
        if sort == INT:
            yield from filter(None, [_at_a_point(fact, point)])
        elif sort == VEC and is_gradient((special := instance(fact, point)).conclusion):
            yield special


def _at_a_point(fact: Theorem, point: Term) -> Theorem | None:
    formula = fact.conclusion
    if formula.op == ops.IMPLIES:
        inside = _at_a_point(applied(fact, rules.assume(formula.args[0])), point)
        return inside and rules.discharge(formula.args[0], inside)
    if formula.op != ops.FORALL or has_words(formula):
        return None
    if formula.args[0].sort[0] == INT:
        inside = _at_a_point(instance(fact, t := bound_variable(formula)), point)
        return inside and rules.generalize(t, inside)
    special = instance(fact, point) if formula.args[0].sort[0] == VEC else None
    return special if special and has_only_integer_quantifiers(special.conclusion) else None


def is_cited(fact: Theorem) -> bool:
    """Tell whether a fact is a proved claim about all values of its names."""
    return not fact.conclusion.free and not fact.hypotheses and fact.conclusion.op == ops.FORALL


def _gradients_of_formulas(context: LocalContext) -> _Facts:
    """Yield each gradient of a function that a fact defines, with the formula in place of the name."""
    gradients = [word for word in context.declared("gradient") if word.args[1].op != ops.LAMBDA]
    for fact in _universals(context) if gradients else ():
        body = fact.conclusion.args[0](y := bound_variable(fact.conclusion))
        if body.op != ops.EQ or body.args[0].op != ops.APPLY or body.args[0].args[1] is not y:
            continue
        f, formula = body.args[0].args[0], function(y, body.args[1])
        for word in (x for x in gradients if normal(x.args[1]) is normal(f) and y not in f.free):
            same = applied(rules.extensionality(f, formula), fact)
            slot = fresh("f", f.sort, word)
            stated = function(slot, word.value(word.args[0], slot, word.args[2]))
            yield rules.rewrite(same, stated, context.words[normal(word)])


def _by_rules(context: LocalContext, is_late: bool) -> _Facts:
    words = [fact.conclusion for fact in context.words.values()]
    symbols = {word.value.name for word in words}.union(*map(symbols_in, context.focus))
    for rule in context.index.forward(symbols, any(map(is_about_numbers, words))):
        assert isinstance(rule.tag, Forward)
        if rule.tag.is_late == is_late:
            for values in list(filter(rule.is_distinct, context.matches(rule.patterns, {}))):
                yield (fact := context.cite(rule, values))
                if fact is not None and fact.conclusion.op == ops.WORD:
                    symbols.add(fact.conclusion.value.name)


def _universals(context: LocalContext) -> list[Theorem]:
    """Return the facts about all points."""
    quantified = (fact for fact in context.known.values() if fact.conclusion.op == ops.FORALL)
    return [fact for fact in quantified if fact.conclusion.args[0].sort[0] != INT]


def instances(context: LocalContext, unlike: Collection[Term] = ()) -> _Facts:
    """Yield the facts about all points, at those in sight that are not among `unlike`."""
    occurrences = Occurrences([*context.focus, *context.calls()])
    for fact in _universals(context):
        formula = fact.conclusion
        # To say that a bound is the least is to speak of every other bound, which no function marks.
        is_least = formula.args[0].sort[0] == REAL and not has_only_integer_quantifiers(formula.args[0])
        for values in [(x,) for x in context.names(REAL)] if is_least else occurrences.instances(formula):
            yield None if any(x in unlike for x in values) else _opened(context, fact, values)


def _least_bounds(context: LocalContext) -> _Facts:
    """Yield that a supremum is within the bound that the step asks for, if each of its values is."""
    comparisons = [formula for formula in context.focus if formula.op in (ops.LE, ops.EQ)]
    for fact in _universals(context):
        if (least := as_least_bound(fact.conclusion)) is None:
            continue
        ends = [normal(end) for end in least[2].args if least[0] not in end.free]
        for bound in (solved_for(end, each) for end in ends for each in comparisons):
            if bound is not None:
                special = instance(fact, bound)
                search = partial(auto.prove, list(context.known.values()), special.conclusion.args[0])
                premise = auto.within(_WORK_FOR_A_BOUND, search)
                yield premise and applied(special, premise)


def as_least_bound(formula: Term) -> tuple[Term, Term, Term] | None:
    """Return c, that c is a bound, and the comparison, if it says that no bound c is below some term."""
    if formula.op != ops.FORALL or formula.args[0].sort[0] != REAL:
        return None
    body = formula.args[0](c := new_variable("c", REAL))
    is_least = body.op == ops.IMPLIES and [part.op for part in body.args] == [ops.FORALL, ops.LE]
    return (c, body.args[0], body.args[1]) if is_least else None


def _opened(context: LocalContext, theorem: Theorem, values: Sequence[Term]) -> Theorem | None:
    """Return a universal fact at these values, if its premises are known and nothing else is quantified."""
    formula = theorem.conclusion
    if formula.op == ops.FORALL and values:
        return _opened(context, instance(theorem, values[0]), values[1:])
    if formula.op == ops.IMPLIES:
        premise = context.show(formula.args[0])
        return premise and _opened(context, applied(theorem, premise), values)
    return theorem if has_only_integer_quantifiers(formula) else None


def _by_name(context: LocalContext, lemma: Theorem, names: frozenset[Term]) -> _Facts:
    """Yield a cited claim with its variables standing for their namesakes, and its index for a round."""
    variables, body = [], lemma.conclusion
    while body.op == ops.FORALL:
        variables.append(var(body.args[0].value, body.args[0].sort[0]))
        body = body.args[0](variables[-1])
    others = [x for x in variables if x not in names]
    if body.op == ops.IMPLIES and [x.sort for x in others] in ([], [INT]):
        for chosen in [{others[0]: index} for index in context.rounds] if others else [{}]:
            special = instance(lemma, *(chosen.get(x, x) for x in variables))
            premise = context.show(special.conclusion.args[0])
            yield premise and applied(special, premise)
