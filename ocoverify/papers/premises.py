"""Choosing, out of all that holds at a step, the facts that may bear on it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import sympy


from ..derivations import conventions
from ..derivations.conventions import parts_of
from ..language.nodes import Expr, Notion, call, entry, member, sort_of
from ..language.sorts import INT, REAL
from ..language.trees import free_names, free_symbols, spine
from .document import Document
from .facts import CONVENTION, DEFINITION, DERIVED, HYPOTHESIS, NOTATION, Fact
from .walk import Step

_MOST_DERIVED = (3, 8)  # earlier results in the second and the third choice
_MOST = 16  # definitions, and hypotheses, in one choice


def _subjects(fact: Fact) -> frozenset[str]:
    """Return the names in a fact other than its counters, unless it has only those."""
    return frozenset(x.name for x in free_symbols(fact.statement) if sort_of(x) != INT) or fact.names


def _is_side_condition(fact: Fact) -> bool:
    """Tell whether a fact only gives a sign, a range or a set, so that it costs a search little."""
    said = fact.as_stated
    return isinstance(said, member) or (fact.kind == HYPOTHESIS and not said.has(call, Notion, sympy.Sum) and len(_subjects(fact)) < 4)


class Premises:
    def __init__(self, step: Step, facts: Sequence[Fact], document: Document) -> None:
        assert step.link is not None
        self.step, self.claim, self.facts, self.document = step, step.link.claim, facts, document
        counts = Counter(name for fact in facts for name in fact.names)
        self.weight = {name: 1 / math.log(2 + count) for name, count in counts.items()}
        self.own = frozenset(free_names(self.claim).union(*map(free_names, step.notation)))

    def choices(self) -> Iterator[list[Fact]]:
        """Yield ever larger choices of facts, each with what its notation and the conventions add."""
        last: set[Fact] | None = None
        ranked = self.ranked()
        for chosen in (
            self.side_conditions(self.own),
            self.setting([]),
            *(self.setting(ranked[:count]) for count in (1, *_MOST_DERIVED)),
        ):
            if set(chosen) != last:
                last = set(chosen)
                yield self.completed(chosen)

    def connected(self) -> list[Fact]:
        """Return every fact that shares a name with the claim, or with another such fact."""
        names, found, count = set(self.own), [], -1
        while len(found) > count:
            count, found = len(found), [x for x in self.facts if x.names & names or not x.names]
            names = names.union(*(fact.names for fact in found))
        return self.completed(found)

    def side_conditions(self, names: frozenset[str]) -> list[Fact]:
        found = [x for x in self.facts if _is_side_condition(x) and _subjects(x) & names]
        return found[-_MOST:]

    def setting(self, derived: Sequence[Fact]) -> list[Fact]:
        """Return some earlier results, with the definitions and hypotheses on their names and the claim's."""
        names = self.own.union(*(fact.names for fact in derived if not isinstance(fact.statement, Notion)))
        definitions: list[Fact] = []
        for _ in range(2):
            definitions = [x for x in self.facts if x.defines and x.defines[0] in names][-_MOST:]
            names = names.union(*(fact.names.union(*map(free_names, fact.notation)) for fact in definitions))
        declared = [x for x in self.facts if x.kind != DEFINITION and isinstance(x.as_stated, Notion) and x.as_stated is x.statement]
        declared += [x for x in self.facts if x.kind == HYPOTHESIS and x.as_stated.has(Notion) and x not in declared]
        declared = [x for x in declared if free_names(x.as_stated.args[0]) & names]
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
        terms = _terms(self.claim)

        def score(position: int) -> float:
            fact = derived[position]
            own = _terms(fact.as_stated)
            is_cited, age = bool(set(fact.labels) & set(self.step.cited)), len(derived) - position
            is_whole = not fact.is_inner
            return 1.5 * is_cited + self.share(fact, near) + 2 * len(own & terms) / (len(own | terms) or 1) + 1 / math.sqrt(age) + 0.3 * is_whole

        order = sorted(range(len(derived)), key=score, reverse=True)
        return [derived[position] for position in order if self.share(derived[position], near) > 0]

    def completed(self, facts: Sequence[Fact]) -> list[Fact]:
        """Return the facts, and after them what the notation assumes and the conventions that apply."""
        step, written = self.step, self.document.written
        notation = dict.fromkeys([*step.notation, *(each for fact in facts for each in fact.notation), *self.domains()])
        exprs = [self.claim, *(fact.statement for fact in facts)]
        stated = [fact.statement for fact in self.facts if fact.kind != DERIVED]
        names = set().union(*map(free_names, exprs))
        positives = [x for fact in self.facts for x in (*conventions.moduli(fact.as_stated), *conventions.step_sizes(fact.as_stated))]
        positives += [x for each in exprs for x in parts_of(each) if self.is_step_size(x)]
        positives = [x for x in dict.fromkeys(positives) if spine(x)[0].name in names]
        usual = [*conventions.horizons(exprs, stated), *conventions.first_rounds([self.claim], stated)]
        usual += [x for name in positives if (x := conventions.positive(name, stated)) is not None]
        return [
            *facts,
            *(Fact(x, NOTATION, step.place, written(x), as_stated=x) for x in notation),
            *(Fact(x, CONVENTION, step.place, written(x), as_stated=x) for x in dict.fromkeys(usual)),
        ]

    def is_step_size(self, part: Expr) -> bool:
        head = part.args[0] if isinstance(part, entry) else part
        letter = self.document.names.letters.get(head.name) if head.is_Symbol else None
        is_number = letter is not None and sort_of(head) == ((INT, REAL) if head is not part else REAL)
        return is_number and letter.text in ("eta", *self.document.step_sizes)  # type: ignore[union-attr]

    def domains(self) -> list[Expr]:
        """Return that each point at which the claim takes a function is in the set where that is defined."""
        sets = {}
        for said in (fact.as_stated for fact in self.facts if fact.is_on_domain):
            among = [x for x in said.args[1:] if x.is_Symbol and isinstance(sort_of(x), tuple) and sort_of(x)[1] == "statement"]
            sets |= {said.args[0]: among[0]} if among else {}
        free = free_symbols(self.claim)
        calls = (x for each in (self.claim, *self.step.notation) for x in parts_of(each))
        points = [(x.args[0], x.args[1]) if isinstance(x, call) else x.args[1:3] for x in calls if isinstance(x, call) or type(x).__name__ == "gradient"]
        return [member(point, sets[f]) for f, point in points if f in sets and free_symbols(point) <= free]


def _terms(expr: Expr) -> set[Expr]:
    """Return the applications, norms and inner products in a formula, by which two are seen to be alike."""
    return {part for part in parts_of(expr) if type(part).__name__ in ("call", "norm", "inner", "entry", "Sum")}
