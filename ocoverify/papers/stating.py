"""The statement that a formula makes in its sentence, with its conditions and its quantifiers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy
from sympy import Add, Eq, Le

from ..kernel.sorts import INT, VEC
from ..language import vocabulary
from ..language.extrema import comparison, sup
from ..language.from_sympy import SympyImporter
from ..language.nodes import Expr, all_of, call, dim, entry, forall, implies, inner, norm, sort_of, unit
from ..language.printing import to_text
from ..language.randomness import is_probabilistic
from ..language.trees import (
    bind,
    build,
    conjunction,
    evaluated,
    flattened,
    free_names,
    free_symbols,
    negative,
    opened,
    spine,
)
from ..latex.lexicon import View
from ..latex.names import Names
from ..reading import conventions
from ..reading.conventions import parts_of
from .facts import DERIVED, Context, Fact

_GENERIC = re.compile(r"[A-Za-z]+_*'*")  # a name that can stand for any point, unlike x_star


@dataclass(frozen=True)
class Qualifiers:
    """What a sentence says around its formulas."""

    variables: tuple[Expr, ...] = ()  # those that it is claimed for all values of
    ranges: tuple[Expr, ...] = ()  # of those, and of other names after "for"
    tests: tuple[Expr, ...] = ()  # its other conditions
    notation: tuple[Expr, ...] = ()

    def __add__(self, other: Qualifiers) -> Qualifiers:
        return Qualifiers(
            *(
                (*mine, *theirs)
                for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
            )
        )


def defined_by(statement: Expr) -> tuple[Expr, list[Expr]] | None:
    """Return the name that stands alone on the left of an equation or the like, and its applications."""
    kinds = (Eq, vocabulary.minimizes, vocabulary.projection, vocabulary.subgradient, vocabulary.gradient)
    if not isinstance(statement, kinds):
        return None
    left = statement.args[0]
    is_coordinate = (
        isinstance(left, inner) and isinstance(left.args[1], unit) and left.args[1].args[0].is_Symbol
    )
    left = left.args[0] if is_coordinate and isinstance(left.args[0], entry) else left
    head, steps = spine(left)
    if not head.is_Symbol or head.name.startswith(("grad_", "hessian_")):
        return None
    arguments = [step.args[1] for step in steps if isinstance(step, call)]
    is_generic = all(x.is_Symbol and _GENERIC.fullmatch(x.name) for x in arguments)
    is_circular = any(left in parts_of(other) for other in statement.args[1:])
    return (head, steps) if is_generic and not is_circular else None


def definition_key(statement: Expr) -> tuple[str, str] | None:
    """Return a name that a statement may define, with its constant indices: x_0 is defined apart from x_t."""
    if (found := defined_by(statement)) is None:
        return None
    head, steps = found
    return head.name, " ".join(
        to_text(x.args[1]) for x in steps if isinstance(x, entry) and not free_symbols(x.args[1])
    )


def bound_on_all_pairs(statement: Expr) -> Expr | None:
    """Return what D = max_{x, y} h(x, y) says of each pair, as the prover reads no supremum of suprema."""
    if not (isinstance(statement, Eq) and isinstance(largest := statement.args[1], sup)):
        return None
    x, among, inside = opened(largest)
    if not isinstance(inside, sup):
        return None
    y, again, body = opened(inside)
    if (
        len(among) == 1
        and among == again
        and body in (norm(build(Add, x, negative(y))) for x, y in ((x, y), (y, x)))
    ):
        return vocabulary.diameter(among[0], statement.args[0])
    return comparison(Le, *SympyImporter().adopt(statement).args[::-1])


def _is_recursive(statement: Expr) -> bool:
    found = defined_by(statement)
    return found is not None and any(found[0] in free_symbols(other) for other in statement.args[1:])


def is_assignment(statement: Expr) -> bool:
    """Tell whether an equation in an algorithm holds only for a moment, as `t = 0` and `x = x - g` do."""
    if not isinstance(statement, Eq) or not spine(left := statement.args[0])[0].is_Symbol:
        return False
    return (left.is_Symbol and sort_of(left) == INT and left.name[0].islower()) or left in parts_of(
        statement.args[1]
    )


def is_update(statement: Expr) -> bool:
    """Tell whether a statement gives the next entry of a sequence, as x_{t+1} = ... does."""
    found = defined_by(statement)
    indices = [step.args[1] for step in found[1] if isinstance(step, entry)] if found else []
    if isinstance(statement, vocabulary.minimizes) and any(map(conventions.rounds_in, statement.args[:1])):
        return bool(indices)  # as the leader of each round is
    return bool(indices) and (_is_recursive(statement) or any(isinstance(index, Add) for index in indices))


class Generaliser:
    """Decides for which values of its names a fact is read, where one value is not all that it says."""

    def __init__(self, context: Context, names: Names, view: View, since: int) -> None:
        self.context, self.names, self.view = context, names, view
        self.unread = [x for x in context.unread if x.serial > since]  # in the passage that leads up to here
        self.since = since

    def is_free_to_vary(self, variable: Expr, statement: Expr) -> bool:
        """Tell whether no other name in a statement moves with the variable, as x^+ and G_x may with x."""
        letter, others = self.names.letters.get(variable.name), free_names(statement) - {variable.name}
        if self.context.depending_on(variable.name) & others:
            return False
        for name in others if letter else ():
            other = self.names.letters.get(name)
            is_step_from_it = other and other.stem == letter.stem and "plus" in other.text  # type: ignore[union-attr]
            if other and (is_step_from_it or letter.text in re.split(r"[_^]", other.text)[1:]):  # type: ignore[union-attr]
                return False
        return True

    def arbitrary(self, statement: Expr, qualifiers: Qualifiers, *, is_displayed: bool) -> tuple[Expr, ...]:
        """Return the points of which nothing is assumed, so that a derived fact holds for all.

        In a display or a result, a point that the lines before have had for all values is still any.
        """
        points = {part.args[1] for part in parts_of(statement) if isinstance(part, call)}
        if not (points := points & free_symbols(statement)):
            return ()
        spoken = set().union(*map(free_names, (*qualifiers.tests, *qualifiers.ranges)))
        spoken = spoken.union(*(fact.names for fact in self.context.facts if fact.kind != DERIVED))
        recent = [x for x in self.context.facts if x.serial > self.since and x.as_stated is not None]
        dummies = set().union(*(free_names(x.as_stated) - x.names for x in recent if is_displayed))
        spoken |= set().union(*(x.names for x in recent)) - dummies
        found = (x for x in points if sort_of(x) == VEC and x.name not in spoken)
        found = (x for x in found if not (self.is_chosen if x.name in dummies else self.is_singled_out)(x))
        letters = self.names.letters
        plain = sorted((x for x in found if x.name in letters and len(letters[x.name].text) == 1), key=str)
        return tuple(x for x in plain if x.name[0].islower() or not is_probabilistic(statement))

    def is_singled_out(self, variable: Expr) -> bool:
        letter = self.names.letters.get(variable.name)
        return self.is_chosen(variable) or bool(letter and any(letter.text in x.plain for x in self.unread))

    def is_chosen(self, index: Expr) -> bool:
        """Tell whether the text has picked one value for an index, as "let k be the best expert" does."""
        letter = self.names.letters.get(index.name)
        return letter is not None and letter.text in self.context.chosen

    def stated(
        self, statement: Expr, qualifiers: Qualifiers, *, is_definition: bool
    ) -> tuple[Expr, list[Expr]]:
        """Return a fact and what its notation assumes, each for all the values that the paper means."""
        others = {*qualifiers.variables} - free_symbols(conjunction(statement, *qualifiers.tests))
        tests = [*(x for x in qualifiers.ranges if not free_symbols(x) & others), *qualifiers.tests]
        tests = [part for test in tests for part in flattened(test, all_of)]
        whole = conjunction(statement, *tests)
        points = [x for x in qualifiers.variables if sort_of(x) != INT and _is_argument(x, statement)]
        rounds = [x for x in qualifiers.variables if sort_of(x) == INT and x in free_symbols(statement)]
        if is_definition and (found := defined_by(statement)):
            parameters = [step.args[1] for step in found[1] if step.args[1].is_Symbol]
            used = set().union(*map(free_symbols, statement.args[1:]))
            points += [x for x in parameters if x in used and sort_of(x) != INT]
            rounds += [x for x in parameters if x in used and sort_of(x) == INT and not self.is_fixed(x)]
        is_pinned = self.context.pins_rounds and not is_definition
        unsaid = [x for x in conventions.rounds_in(statement) if x not in rounds]
        is_pinned |= len(unsaid) > 1 and not any(
            {*unsaid} <= free_symbols(x) for x in parts_of(statement) if isinstance(x, entry)
        )
        rounds += [
            x
            for x in unsaid
            if not is_pinned and not self.is_fixed(x) and (is_definition or not self.is_chosen(x))
        ]
        axes = {x.args[0] for x in parts_of(statement) if isinstance(x, unit)} & free_symbols(statement)
        axes = {x for x in axes if x not in qualifiers.variables and conventions.is_plain_index(x)}
        is_one = self.context.pins_rounds and not is_definition
        rounds += [x for x in sorted(axes, key=str) if not (is_one or self.is_chosen(x) or self.is_fixed(x))]
        rounds = [
            x
            for x in dict.fromkeys(rounds)
            if not (is_definition and conventions.names_one_round(statement, x))
        ]
        points, rounds = (
            [x for x in dict.fromkeys(each) if self.is_free_to_vary(x, whole)] for each in (points, rounds)
        )

        def general(body: Expr, *, is_notation: bool = False) -> Expr:
            bound = {*points, *rounds} & free_symbols(body)
            guards = [x for x in tests if not is_notation or free_symbols(x) & bound]
            bound = {*points, *rounds} & free_symbols(conjunction(body, *guards))
            outer = [x for x in guards if not free_symbols(x) & {*points}]
            inner = [x for x in guards if x not in outer]
            body = implies(conjunction(*inner), body) if inner else body
            for point in reversed([x for x in points if x in bound]):
                body = bind(forall, point, (), body)
            for index in reversed([x for x in rounds if x in bound]):
                limits = [x for x in outer if index in free_symbols(x)]
                outer = [x for x in outer if x not in limits]
                is_empty_at_0 = is_definition and not limits and self.has_a_value_at_0(statement, index)
                first = int(
                    index in axes or not (is_empty_at_0 or self.starts_at_0(statement, index, limits))
                )
                limits += [build(Le, index, dim)] * (index in axes)
                body = conventions.every_round(
                    body, index, [*limits, *self.limits_on(index, qualifiers, is_definition)], first
                )
            return implies(conjunction(*outer), body) if outer else body

        return general(statement), [general(fact, is_notation=True) for fact in qualifiers.notation]

    def has_a_value_at_0(self, definition: Expr, index: Expr) -> bool:
        """Tell whether a definition has its round only in sums up to it, or in names for such sums."""
        totals = {
            left.args[0]: x.as_stated.args[1]
            for x in self.context.facts
            if x.defines and isinstance(left := x.as_stated.args[0], entry) and left.args[1] == index
            if _only_sums_up_to(x.as_stated, index)
        }
        if isinstance(definition, Eq) and totals:
            value = definition.args[1].xreplace({entry(name, index): total for name, total in totals.items()})
            definition = build(Eq, definition.args[0], value)
        return _only_sums_up_to(definition, index)

    def limits_on(self, index: Expr, qualifiers: Qualifiers, is_definition: bool) -> list[Expr]:
        """Return what is assumed of this one round, as `t >= t0` is. Only its range limits a definition."""
        facts = (x for x in self.context.facts if index.name in x.names and x.kind != DERIVED)
        facts = (x for x in facts if not x.defines or x.defines[0] == index.name)
        facts = (
            x for x in facts if not is_definition or all(sort_of(y) == INT for y in free_symbols(x.statement))
        )
        return [] if index in qualifiers.variables else [fact.statement for fact in facts]

    def is_fixed(self, index: Expr) -> bool:
        """Tell whether a letter is one horizon, on which a parameter depends as in eta = 1/sqrt(t)."""
        facts = (x for x in self.context.facts if x.defines and index.name in x.names)
        return any(not conventions.is_indexed_by(fact.statement, index) for fact in facts)

    def starts_at_0(self, statement: Expr, index: Expr, limits: Sequence[Expr]) -> bool:
        if any(0 in limit.args and index in limit.args for limit in limits):
            return True
        entries = [
            x for x in parts_of(statement) if isinstance(x, entry) and index in free_symbols(x.args[1])
        ]
        letters = (self.names.letters.get(spine(x)[0].name) for x in entries)
        is_seen = any(
            letter and self.view.has((letter.stem, letter.font), "starts at 0") for letter in letters
        )
        is_seen |= is_used_from_0(entries, self.context.facts)
        is_seen |= is_probabilistic(statement) and self.view.has("rounds from 0", "seen")
        looks_back = any(
            isinstance(x.args[1], Add) and any(y.is_negative for y in x.args[1].args) for x in entries
        )
        return is_seen and not looks_back and not any(_needs_nonzero(statement, index))


def is_used_from_0(entries: Sequence[Expr], facts: Sequence[Fact]) -> bool:
    """Tell whether an update that starts at x_0 takes one of these sequences there, as it takes eta_0."""
    heads = {spine(x)[0] for x in entries}
    for fact in (x for x in facts if x.defines and is_update(x.as_stated)):
        own = [x for x in parts_of(fact.as_stated) if isinstance(x, entry) and x.args[1].is_Symbol]
        firsts = (x.args[1] for x in parts_of(fact.statement) if isinstance(x, sympy.Ge))
        if heads & {x.args[0] for x in own} and next(firsts, None) == 0:
            return True
    return False


def _only_sums_up_to(definition: Expr, index: Expr) -> bool:
    """Tell whether a definition has its round only as the end of sums, so that it has a value at round 0."""
    if not isinstance(definition, Eq) or not (
        sums := [x for x in parts_of(definition.args[1]) if isinstance(x, sympy.Sum)]
    ):
        return False
    rest = definition.args[1].xreplace({x: sympy.S.One for x in sums if opened(x)[1][1] == index})
    is_partial = any(
        isinstance(x, sympy.log) or (type(x) is sympy.Pow and not x.exp.is_positive and x.has(sympy.Sum))
        for x in parts_of(definition)
    )
    return index not in free_symbols(rest) and not is_partial and not is_update(definition)


def _needs_nonzero(statement: Expr, index: Expr) -> Iterable[bool]:
    for part in parts_of(statement):
        is_partial = isinstance(part, sympy.log) or (type(part) is sympy.Pow and not part.exp.is_positive)
        yield is_partial and _is_0_with(part.args[0], index)


def _is_0_with(term: Expr, index: Expr) -> bool:
    """Tell whether a term is 0 at round 0, as t, 1 - b^t and a sum from 1 up to t are."""
    if isinstance(term, sympy.Mul):
        return any(_is_0_with(x, index) for x in term.args)
    if isinstance(term, sympy.Sum):
        return opened(term)[1] == (1, index)
    if type(term) is sympy.Pow and index in free_symbols(term.base):
        return _is_0_with(term.base, index)
    return not term.has(entry, call, sympy.Sum) and evaluated(term.xreplace({index: sympy.S.Zero})) == 0


def _is_argument(variable: Expr, statement: Expr) -> bool:
    """Tell whether a name is a point, and no parameter on which the other names may silently depend."""
    is_parameter = sort_of(variable) == "real" and len(variable.name.rstrip("_'")) > 1
    has_iterates = any(isinstance(part, entry) for part in parts_of(statement))
    return (
        variable in free_symbols(statement)
        and not isinstance(sort_of(variable), tuple)
        and not (is_parameter and has_iterates)
    )
