"""Choosing, out of all that holds at a step, the facts that may bear on it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import sympy

from ..kernel.sorts import INT, PROP, REAL
from ..language.nodes import Expr, Notion, call, entry, forall, member, sort_of
from ..language.randomness import finite_expectations
from ..language.trees import BINDERS, bind, build, evaluated, free_names, free_symbols, opened, spine
from ..language.vocabulary import gradient
from ..reading import conventions
from ..reading.conventions import parts_of
from .arms import Arms
from .document import Document
from .facts import CONVENTION, DEFINITION, DERIVED, HYPOTHESIS, NOTATION, Fact, shapes_of
from .hints import is_said
from .horizon_values import at_the_horizon
from .last_indices import last_indices
from .stating import definition_key, is_used_from_0
from .steps import Step

_MOST_DERIVED = (3, 8)  # earlier results in the second and the third choice
_MOST_COVERING = 7
_MOST_RECENT = 4
_MOST = 16  # definitions, and hypotheses, in one choice


def _values_in(expr: Expr) -> frozenset[str]:
    return frozenset(x.name for x in free_symbols(expr) if sort_of(x) != INT)


def _subjects(fact: Fact) -> frozenset[str]:
    """Return the names in a fact other than its counters, unless it has only those."""
    return _values_in(fact.statement) or fact.names


def _is_side_condition(fact: Fact) -> bool:
    """Tell whether a fact only gives a sign, a range or a set, so that it costs a search little."""
    said = fact.as_stated
    return isinstance(said, member) or (
        fact.kind == HYPOTHESIS and not said.has(call, Notion, sympy.Sum) and len(_subjects(fact)) < 4
    )


def _is_positive_so_far(fact: Fact) -> bool:
    """Tell whether a fact is like eta_1, ..., eta_T > 0, which says nothing against the convention."""
    said = fact.as_stated
    is_sign = isinstance(said, sympy.Gt) and isinstance(said.args[0], entry) and said.args[1] == 0
    return is_sign and bool(fact.names - free_names(said))


class Premises:
    def __init__(self, step: Step, facts: Sequence[Fact], document: Document) -> None:
        assert step.link is not None
        facts = [*at_the_horizon(step.claim, facts, document.names, step.view), *facts]
        self.step, self.claim, self.facts, self.document = step, step.link.claim, facts, document
        counts = Counter(name for fact in facts for name in fact.names)
        self.weight = {name: 1 / math.log(2 + count) for name, count in counts.items()}
        self.definitions: dict[str, list[Fact]] = {}
        for fact in facts:
            if fact.defines:
                self.definitions.setdefault(fact.defines[0], []).append(fact)
        for fact in facts:  # where there is no definition, the first equation for a name serves as one
            if not fact.is_inner and (key := definition_key(fact.as_stated)):
                own = self.definitions.setdefault(key[0], [fact])
                own += [fact] * (
                    key[1] in ("0", "1") and key not in (definition_key(x.as_stated) for x in own)
                )
        self.own = frozenset(free_names(self.claim).union(*map(free_names, step.notation)))
        self.arms = Arms(self.claim, facts, step.view, document.names)
        lasts = [] if step.view.nearby.has("rounds", "past the horizon") else last_indices(self.claim, facts)
        self.lasts = [x for x in lasts if not is_said(x.args[0], "out of range", step.view, document.names)]

    def choices(self) -> Iterator[list[Fact]]:
        """Yield ever larger choices of facts, each with what its notation and the conventions add."""
        last: set[Fact] | None = None
        ranked = self.ranked()
        for chosen in (
            self.side_conditions(self.own),
            self.latest(),
            self.setting([]),
            self.setting(ranked[:1]),
            self.setting(self.covering()),
            *(self.setting(ranked[:count]) for count in _MOST_DERIVED),
        ):
            if set(chosen) != last:
                last = set(chosen)
                yield self.completed(chosen)

    def connected(self) -> list[Fact]:
        """Return every fact that shares a name with the claim, or with another such fact."""
        names, found, count = set(self.own), list[Fact](), -1
        while len(found) > count:
            count, found = len(found), [x for x in self.facts if x.names & names or not x.names]
            names = names.union(*(fact.names for fact in found))
        return self.completed(found)

    def side_conditions(self, names: frozenset[str]) -> list[Fact]:
        found = [x for x in self.facts if _is_side_condition(x) and _subjects(x) & names]
        return found[-_MOST:]

    def bounds(self) -> list[Fact]:
        """Return the earlier lines that only bound one entry in the claim, by terms in its other names."""
        lines = (x for x in self.facts if x.kind == DERIVED and not x.is_inner and not x.result)
        orders = (x for x in lines if x.as_stated.is_Relational and not isinstance(x.as_stated, sympy.Eq))
        return [x for x in orders if len(x.shapes) == 1 and _subjects(x) <= self.own][-_MOST_RECENT:]

    def latest(self) -> list[Fact]:
        """Return what is cited, and what the last lines and its functions' formulas say of a claim."""
        recent = [x for x in self.facts[-2 * _MOST_RECENT :] if _subjects(x) & self.own and not x.result]
        cited = [x for x in self.facts if self.is_cited(x) and not x.is_inner][-_MOST_RECENT:]
        functions = (x for x in self.facts if x.defines and isinstance(x.as_stated.args[0], call))
        chosen = {*recent[-_MOST_RECENT:], *cited, *self.side_conditions(self.own)}
        chosen |= {x for x in functions if x.defines[0] in self.own}  # type: ignore[index]
        return [fact for fact in self.facts if fact in chosen]

    def is_cited(self, fact: Fact) -> bool:
        return fact.general is not None or not {*fact.labels}.isdisjoint(self.step.cited)

    def setting(self, derived: Sequence[Fact]) -> list[Fact]:
        """Return some earlier results, with the definitions and hypotheses on their names and the claim's."""
        names = self.own.union(*(fact.names for fact in derived if not isinstance(fact.statement, Notion)))
        definitions: list[Fact] = []
        for _ in range(2):
            definitions = [x for name, each in self.definitions.items() if name in names for x in each][
                -_MOST:
            ]
            names = names.union(*(fact.names.union(*map(free_names, fact.notation)) for fact in definitions))
        declared = [
            x
            for x in self.facts
            if x.kind != DEFINITION and isinstance(x.as_stated, Notion) and x.as_stated is x.statement
        ]
        declared += [
            x for x in self.facts if x.kind == HYPOTHESIS and x.as_stated.has(Notion) and x not in declared
        ]
        declared = [x for x in declared if _values_in(x.as_stated.args[0]) & names]
        names = names.union(*(fact.names for fact in declared))
        others = [x for x in self.facts if x.kind == HYPOTHESIS and self.share(x, names) > 0.6]
        chosen = {*derived, *definitions, *declared[-_MOST:], *others[-_MOST:], *self.side_conditions(names)}
        return [fact for fact in self.facts if fact in chosen]

    def share(self, fact: Fact, names: frozenset[str]) -> float:
        subjects = _subjects(fact)
        return sum(self.weight[x] for x in subjects & names) / (sum(self.weight[x] for x in subjects) or 1)

    def ranked(self) -> list[Fact]:
        """Return the earlier results, the likeliest first: those that are cited, alike, or just before."""
        derived = [x for x in self.facts if x.kind == DERIVED and not isinstance(x.statement, Notion)]
        near = self.own.union(*(x.names for x in self.facts if x.defines and x.defines[0] in self.own))
        terms = shapes_of(self.claim)

        def score(position: int) -> float:
            fact = derived[position]
            own = fact.shapes
            is_cited, age = self.is_cited(fact), len(derived) - position
            is_whole = not fact.is_inner
            return (
                1.5 * is_cited
                + self.share(fact, near)
                + 2 * len(own & terms) / (len(own | terms) or 1)
                + 1 / math.sqrt(age)
                + 0.3 * is_whole
                - 0.7 * bool(fact.result and not is_cited)
            )

        order = sorted(range(len(derived)), key=score, reverse=True)
        return [derived[position] for position in order if self.share(derived[position], near) > 0]

    def covering(self) -> list[Fact]:
        """Return facts that lead to the claim, each chosen for the terms that those before it leave open."""
        candidates = [
            x for x in self.facts if x.shapes and not x.is_inner and not isinstance(x.as_stated, Notion)
        ]
        counts = Counter(shape for fact in candidates for shape in fact.shapes)
        unmatched, chosen = set(shapes_of(self.claim)), list[Fact]()

        def gain(fact: Fact) -> float:
            rarity = {shape: 1 / math.log(1 + counts[shape]) for shape in fact.shapes}
            met = sum(rarity[shape] for shape in fact.shapes & unmatched)
            return met * (1.5 if self.is_cited(fact) else 1) - (sum(rarity.values()) - met) / 2

        while len(chosen) < _MOST_COVERING and (others := [x for x in candidates if x.shapes & unmatched]):
            chosen.append(best := max(reversed(others), key=gain))
            candidates.remove(best)
            unmatched |= best.shapes
        return chosen

    def completed(self, facts: Sequence[Fact]) -> list[Fact]:
        """Return the facts, and after them what the notation assumes and the conventions that apply."""
        step, written, facts = self.step, self.document.written, [fact for fact in facts if fact.is_usable]
        notation = dict.fromkeys(
            [*step.notation, *(each for fact in facts for each in fact.notation), *self.domains()]
        )
        exprs = [self.claim, *(fact.statement for fact in facts)]
        stated = [fact.statement for fact in self.facts if fact.kind != DERIVED]
        names = set().union(*map(free_names, exprs))
        positives = [
            x
            for fact in self.facts
            for x in (*conventions.moduli(fact.as_stated), *conventions.step_sizes(fact.as_stated))
        ]
        positives += [x for each in exprs for x in parts_of(each) if self.is_positive(x)]
        if step.view.nearby.has("step sizes", "signed"):
            positives = [x for fact in self.facts for x in conventions.moduli(fact.as_stated)]
        positives = [x for x in dict.fromkeys(positives) if spine(x)[0].name in names]
        usual = [
            *self.arms.conventions(self.claim, facts),
            *conventions.horizons([*exprs, *step.notation], stated),
            *(self.late_enough(x) for x in self.first_rounds(stated)),
        ]
        usual += [*self.lasts, *self.last_rounds(stated), *self.unwritten_starts(exprs)]
        lasting = [x.statement for x in self.facts if x.kind != DERIVED and not _is_positive_so_far(x)]
        signs = (conventions.positive(x, lasting, self.first_round(x)) for x in positives)
        usual += [x for x in signs if x is not None]
        usual += [finite_expectations] * (step.random is not None)
        return [
            *facts,
            *(Fact(x, NOTATION, step.place, written(x), as_stated=x) for x in notation),
            *(Fact(x, CONVENTION, step.place, written(x), as_stated=x) for x in dict.fromkeys(usual)),
        ]

    def first_round(self, size: Expr) -> int:
        """Return 0 for a step size that an update or a sum takes at round 0, and else 1."""
        head = spine(size)[0]
        letter = self.document.names.letters.get(head.name)
        if letter is None or any(x.defines == (head.name, "0") for x in self.facts):
            return 1
        is_summed = self.step.view.nearby.has((letter.stem, letter.font), "summed from 0")
        return int(not (is_summed or is_used_from_0([size], self.facts)))

    def first_rounds(self, stated: Sequence[Expr]) -> list[Expr]:
        """Return `t >= 1` for each round of the claim, also one that is an index only in the last lines."""
        before = (x.as_stated for x in self.facts[-_MOST_RECENT:] if x.as_stated is not None)
        return [
            x for x in conventions.first_rounds([self.claim, *before], stated) if x.args[0].name in self.own
        ]

    def last_rounds(self, stated: Sequence[Expr]) -> list[Expr]:
        """Return `T >= 1` if the claim takes an entry at the horizon, as x_{T+1} is, with no sum in sight."""
        indices = (
            x for part in parts_of(self.claim) if isinstance(part, entry) for x in free_symbols(part.args[1])
        )
        return conventions.usual_horizons((x for x in indices if x.name.rstrip("_") == "T"), stated)

    def unwritten_starts(self, exprs: Sequence[Expr]) -> list[Expr]:
        """Return that a sum with no limits starts no earlier than the rounds do."""
        given = self.document.names.given
        firsts = {name for key, name in given.items() if isinstance(key, tuple) and key[0] == "first"}
        least = sympy.S(int(not self.step.view.has("rounds from 0", "seen")))
        symbols = dict.fromkeys(x for each in exprs for x in sorted(free_symbols(each), key=str))
        return [build(sympy.Ge, x, least) for x in symbols if x.name in firsts]

    def late_enough(self, first: Expr) -> Expr:
        """Return that a round is so late that the claim's entries exist, as x_{t-1} does from t = 2 on."""
        index, letters, most = first.args[0], self.document.names.letters, sympy.S.Zero
        for part in (x for x in parts_of(self.claim) if isinstance(x, entry)):
            shift, base = evaluated(part.args[1]).as_coeff_Add()
            letter = letters.get(spine(part)[0].name) if spine(part)[0].is_Symbol else None
            if base == index and letter:
                most = max(most, -shift - int(self.step.view.has((letter.stem, letter.font), "starts at 0")))
        return build(sympy.Ge, index, 1 + most) if most else first

    def is_positive(self, part: Expr) -> bool:
        """Tell whether a name is a step size or a modulus, as the paper says somewhere or as eta is."""
        head = part.args[0] if isinstance(part, entry) else part
        letter = self.document.names.letters.get(head.name) if head.is_Symbol else None
        if letter is None or sort_of(head) != ((INT, REAL) if head is not part else REAL):
            return False
        view, powers = self.step.view, (x for x in parts_of(self.claim) if type(x) is sympy.Pow)
        is_divisor = any(x.base == part and x.exp.is_negative for x in powers)
        is_said = (view if is_divisor else view.nearby).has(letter, "positive")
        return (letter.stem == "eta" and not view.has(letter, "real")) or is_said

    def domains(self) -> list[Expr]:
        """Return that each point at which the claim takes a function is in the set where that is defined."""
        sets: dict[Expr, Expr] = {}
        for said in (
            fact.as_stated for fact in self.facts if fact.is_on_domain and isinstance(fact.as_stated, Notion)
        ):
            among = [
                x
                for x in said.args[1:]
                if x.is_Symbol and isinstance(sort_of(x), tuple) and sort_of(x)[1] == PROP
            ]
            sets |= {said.args[0]: among[0]} if among else {}
        return (
            [fact for each in (self.claim, *self.step.notation) for fact in _in_domains(each, sets)]
            if sets
            else []
        )


def _in_domains(expr: Expr, sets: Mapping[Expr, Expr]) -> list[Expr]:
    if isinstance(expr, BINDERS):
        variable, limits, body = opened(expr)
        inside = _in_domains(body, sets) if len(limits) == 2 else []
        return [bind(forall, variable, limits, x) if variable in free_symbols(x) else x for x in inside]
    f, point = (
        expr.args[:2]
        if isinstance(expr, call)
        else expr.args[1:]
        if isinstance(expr, gradient)
        else (None, None)
    )
    return [
        *([member(point, sets[f])] if f in sets else []),
        *(x for arg in expr.args for x in _in_domains(arg, sets)),
    ]
