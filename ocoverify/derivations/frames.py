"""The hypotheses, opened at the rounds and points that one step mentions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..kernel import rules
from ..kernel.normal import normal, poly
from ..kernel.terms import INT, PROP, TRUE, VEC, Term, cached, fits, substitute, subterms, var
from ..kernel.theorem import Theorem
from ..kernel.translate import to_term
from ..kernel.verdict import Verdict
from ..language import nodes
from ..language.nodes import Expr
from ..language.trees import opened
from ..provers.formulas import QUANTIFIERS
from ..provers.logic import applied, bound_variable, conjuncts, instance, restated, trivially, universal
from ..provers.matching import head_and_arguments
from ..provers.refutation import decomposed
from ..provers.tactics.steps import is_side_condition, quickly
from ..provers.tactics.transfer import transferred
from .scalars import on_the_line

_MAX_POINTS = 12
_MAX_ROUNDS = 6


@dataclass(frozen=True)
class Declaration:
    """A word of the vocabulary that is known to hold of these terms."""

    word: str
    arguments: tuple[Term, ...]
    theorem: Theorem


@cached
def is_light(formula: Term) -> bool:
    """Whether it quantifies over nothing but integers."""
    binders = (part for part in subterms(formula) if part.op in QUANTIFIERS)
    return all(binder.args[0].sort[0] == INT for binder in binders)


def is_entry(term: Term) -> bool:
    """Whether it is x[t]. A function of reals may be given an integer too."""
    return term.op == "apply" and term.args[0].sort[0] == INT


def _declares(expr: Expr) -> bool:
    return isinstance(expr, nodes.Notion) or any(map(_declares, expr.args))


class Frame:
    """What is known either outright or for one arbitrary round of a range, which `facts` then assume."""

    def __init__(self, focus: Sequence[Term], facts: Sequence[Theorem]) -> None:
        self.focus = list(map(normal, focus))  # the formulas whose terms say where lemmas are wanted
        self.known: dict[Term, Theorem] = {}
        self.declarations: dict[Term, Declaration] = {}
        self.derived: list[Theorem] = []
        self._unshown: set[Term] = set()
        for fact in facts:
            self.learn(fact)

    def learn(self, fact: Theorem) -> bool:
        is_new = normal(fact.conclusion) not in self.known
        for part in (fact, *conjuncts(fact)):
            self.known.setdefault(normal(part.conclusion), part)
        return is_new

    def derive(self, fact: Theorem | None) -> None:
        if fact is not None and normal(fact.conclusion) is not TRUE and self.learn(fact):
            self.derived += conjuncts(fact)

    def ground_facts(self) -> list[Theorem]:
        """Those with no quantifier. A round's hypotheses are among them as far as it mentions them."""
        parts = {formula: fact for formula, fact in self.known.items() if fact.conclusion.op != "and"}
        return [
            fact for formula, fact in parts.items() if not any(p.op in QUANTIFIERS for p in subterms(formula))
        ]

    def declared(self, *words: str) -> list[Declaration]:
        return [each for each in self.declarations.values() if each.word in words]

    def declare(self, word: str, arguments: Iterable[Term], theorem: Theorem) -> None:
        self.learn(theorem)
        self.declarations.setdefault(normal(theorem.conclusion), Declaration(word, tuple(arguments), theorem))

    def open(self, expr: Expr, theorem: Theorem, values: Mapping[Term, Term], points: bool) -> None:
        """Take a hypothesis apart, as written in `expr`. With `points`, also where it ranges over vectors."""
        if isinstance(expr, nodes.Notion):
            self.declare(type(expr).__name__, (substitute(t, values) for t in arguments_of(expr)), theorem)
        elif isinstance(expr, nodes.all_of):
            for position, part in enumerate(expr.args):
                self.open(part, rules.conjunct(theorem, position), values, points)
        elif isinstance(expr, nodes.implies):
            if premise := self.show(theorem.conclusion.args[0]):
                self.open(expr.args[1], applied(theorem, premise), values, points)
        elif isinstance(expr, nodes.forall) and (nodes.sort_of(opened(expr)[0]) == INT or _declares(expr)):
            symbol, limits, body = opened(expr)
            x = var(symbol.name, nodes.sort_of(symbol))
            for value in self.rounds if x.sort == INT else self.arguments_of_functions(x.sort) * points:
                special = instance(theorem, value)
                if not limits:
                    self.open(body, special, {**values, x: value}, points)
                elif inside := self.show(special.conclusion.args[0]):
                    self.open(body, applied(special, inside), {**values, x: value}, points)
        else:
            self.learn(theorem)

    @cached_property
    def rounds(self) -> list[Term]:
        """The indices in sight, and the rounds before them, since an update of x[t + 1] is listed under t."""
        found = list(dict.fromkeys(p.args[1] for p in self._applications() if is_entry(p)))
        found = found[:_MAX_ROUNDS]
        return list(dict.fromkeys([*found, *(normal(index - 1) for index in found)]))

    def _applications(self) -> list[Term]:
        parts = (part for formula in self.focus for part in subterms(formula))
        return [part for part in parts if part.op == "apply" and not part.loose]

    def arguments_of(self, f: Term) -> list[Term]:
        """The points at which the focus evaluates a function, which may be a formula."""
        if f.op == "lambda":
            return self.points(f.sort[0])
        found = [part.args[1] for part in self._applications() if part.args[0] is normal_head(f)]
        for slope, of, x, *_ in (each.arguments for each in self.declared("subgradient", "gradient")):
            if (
                of.op != "lambda"
                and normal_head(of) is normal_head(f)
                and normal(slope) in self.names(slope.sort)
            ):
                found.append(normal(x))
        return list(dict.fromkeys(found))[:_MAX_POINTS]

    def arguments_of_functions(self, sort: Any) -> list[Term]:
        norms = {f for each in self.declared("is_norm", "dual_norm") for f in each.arguments}
        calls = (part for part in self._applications() if part.args[0] not in norms and part.sort != PROP)
        found = [part.args[1] for part in calls if not is_entry(part)]
        found += [each.arguments[0] for each in self.declared("minimizes")]
        return list(dict.fromkeys(normal(x) for x in found if fits(x.sort, sort)))[:_MAX_POINTS]

    def names(self, sort: Any) -> list[Term]:
        """The variables, entries and values of functions of this sort."""
        parts = dict.fromkeys(part for formula in self.focus for part in subterms(formula))
        return [
            part for part in parts if part.op in ("var", "apply") and part.sort == sort and not part.loose
        ]

    def points(self, sort: Any) -> list[Term]:
        """What the focus treats as points: arguments of functions, and names that are not gradients."""
        slopes = {
            head_and_arguments(each.arguments[0])[0] for each in self.declared("subgradient", "gradient")
        }
        names = [x for x in self.names(sort) if head_and_arguments(x)[0] not in slopes]
        return list(dict.fromkeys([*self.arguments_of_functions(sort), *names]))[:_MAX_POINTS]

    def show(self, goal: Term) -> Theorem | None:
        """A premise that is known, or that follows from signs, ranges and memberships."""
        if (fact := self.known.get(normal(goal))) is not None:
            return restated(fact, goal)
        if goal.op == "and":
            parts = []
            for part in goal.args:
                parts.append(self.show(part))
                if parts[-1] is None:
                    return None
            return rules.conjoin(*filter(None, parts))
        if goal in self._unshown:
            return None
        theorem = self._search(goal)
        if theorem is None:
            self._unshown.add(goal)
        else:
            self.learn(theorem)
        return theorem

    def _search(self, goal: Term) -> Theorem | None:
        is_whole = all(x.sort == INT for x in goal.free)
        slight = [
            fact
            for formula, fact in self.known.items()
            if formula.op != "and" and is_light(formula)
            if (all(x.sort == INT for x in formula.free) if is_whole else _is_slight(formula))
        ]
        if is_light(goal):
            return quickly(slight, goal)
        # A declaration that differs from the premise only in spelling out where it is defined.
        for stated in (each.theorem for each in self.declarations.values()):
            is_alike = (stated.conclusion.op, stated.conclusion.free) == (goal.op, goal.free)
            if is_alike and (theorem := transferred(stated, goal, slight, lightly)):
                return theorem
        narrowed = (_restricted(each.theorem, goal) for each in self.declarations.values())
        return next(filter(None, narrowed), None) or decomposed([], goal, lambda *_: None)

    def cite(self, lemma: Any, **values: Term) -> Theorem | None:
        """A lemma's claim at these values of its variables, if its hypotheses are known here."""
        verdict = lemma if isinstance(lemma, Verdict) else None
        if verdict is None and all(value.sort not in (VEC, (INT, VEC)) for value in values.values()):
            lemma = on_the_line(lemma)
        statement = lemma.statement
        chosen = {x: values[x.value] for x in statement.variables}
        if not all(fits(value.sort, x.sort) for x, value in chosen.items()):
            return None
        # The premises come first, because a lemma of ours is proved only when it is first needed.
        if (premise := self.show(substitute(statement.goal().args[0], chosen))) is None:
            return None
        general = universal(lemma.verdict if verdict is None else verdict)
        return applied(instance(general, *chosen.values()), premise)


def _restricted(theorem: Theorem, goal: Term) -> Theorem | None:
    """The same statement with more premises, as convexity on a set is of convexity everywhere."""
    formula = theorem.conclusion
    if normal(formula) is normal(goal):
        return restated(theorem, goal)
    if formula.op == "implies" and normal(formula.args[0]) is TRUE:
        return _restricted(applied(theorem, trivially(formula.args[0])), goal)
    if goal.op == "implies":
        premise = goal.args[0]
        if formula.op == "implies" and normal(formula.args[0]) is normal(premise):
            theorem = applied(theorem, rules.assume(premise))
        rest = _restricted(theorem, goal.args[1])
        return rest and rules.discharge(premise, rest)
    if goal.op != "forall" or formula.op != "forall" or goal.args[0].sort != formula.args[0].sort:
        return None
    x = bound_variable(goal)
    rest = _restricted(instance(theorem, x), goal.args[0](x))
    return rest and rules.generalize(x, rest)


def lightly(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    return quickly([fact for fact in facts if is_light(fact.conclusion)], goal)


def _is_slight(formula: Term) -> bool:
    names_a_point = (
        formula.op == "eq" and formula.args[1].sort == VEC and len(poly(formula.args[1]).terms) <= 2
    )
    return names_a_point or is_side_condition(formula)


def normal_head(f: Term) -> Term:
    """A function as the normal form of its application spells it."""
    return normal(f(var("#", f.sort[0]))).args[0]


def arguments_of(notion: Expr) -> list[Term]:
    return [to_term(argument) for argument in notion.args]
