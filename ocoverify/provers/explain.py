"""A short numbered proof, worded from a theorem's steps. It is an account, and the certificate is the proof."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..kernel.axioms import AXIOMS
from ..kernel.display import symbols_for, to_sympy
from ..kernel.meaning import true
from ..kernel.normal import is_inverse, negation, normal, poly
from ..kernel.terms import FALSE, ONE, TRUE, VEC, ZERO, Term, build, cached, make, subterms
from ..kernel.theorem import Theorem
from ..kernel.verdict import Verdict
from ..language.printing import to_text
from .notes import NOTES

_MAX_LINES = 24
_MAX_SPELLED = 90  # parts in a term that is worth showing as a weight or a square
_COMPUTED = {
    "ask_z3": "on z3's word",
    "enclose": "by interval arithmetic",
    "evaluate": "by computation",
    "mean_value": "by the mean value theorem",
}
_BY_CASES = ("abs", "max", "min", "if")
Words = list[str | Term | Theorem]  # a theorem stands for the number of its line


class ProofStep(NamedTuple):
    """One line of a proof. It reads `lead statement, reason`, and a contradiction has no statement."""

    number: int
    lead: str  # "Given", "Suppose" or nothing
    statement: Term | None
    reason: tuple[str | Term | int, ...]  # words, formulas and the numbers of earlier lines


def narrate(verdict: Verdict) -> str:
    """The proof of a proved verdict as numbered lines of text."""
    steps = proof_steps(verdict)
    terms = [part for step in steps for part in (step.statement, *step.reason) if isinstance(part, Term)]
    symbols = symbols_for({variable for term in terms for variable in term.free})
    return "\n".join(
        f"{step.number}. {worded(step, lambda term: to_text(to_sympy(term, symbols)))}" for step in steps
    )


def worded(step: ProofStep, formula: Callable[[Term], str], text: Callable[[str], str] = str) -> str:
    """One step as a sentence, with `formula` and `text` to typeset its parts."""
    said = text("A contradiction") if step.statement is None else formula(step.statement)
    reason = "".join(
        formula(part) if isinstance(part, Term) else text(part if isinstance(part, str) else f"({part})")
        for part in step.reason
    )
    return f"{text(step.lead)} {said}".strip() + (f", {reason}." if reason else ".")


def proof_steps(verdict: Verdict) -> list[ProofStep]:
    """The account as data, for any renderer. It is empty unless the verdict is proved."""
    if not verdict or verdict.theorem is None:
        return []
    for detail in (2, 1, 0):
        if len(steps := _Account(verdict, verdict.theorem, detail).steps()) <= _MAX_LINES:
            break
    return steps


def _plain(theorem: Theorem) -> Theorem:
    """The theorem before it was merely restated."""
    while theorem not in NOTES and (
        (theorem.rule == "convert" and theorem.premises[0].rule != "discharge")
        or (theorem.rule == "multiply" and len(theorem.premises) == 1)
    ):
        theorem = theorem.premises[0]
    return theorem


def _factors(theorem: Theorem) -> list[Theorem]:
    if (theorem := _plain(theorem)).rule != "multiply" or theorem in NOTES:
        return [theorem]
    return [factor for premise in theorem.premises for factor in _factors(premise)]


def _gap(comparison: Term) -> Term:
    left, right = comparison.args
    return right if left is ZERO else right - left


@cached
def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))


def _is_small(term: Term) -> bool:
    return _size(term) <= _MAX_SPELLED


def _readable(formula: Term) -> Term:
    """`0 <= a - b` as `b <= a`."""
    if formula.op == "not":
        return _readable(negation(formula.args[0])) if formula.args[0].op in ("le", "lt") else formula
    if formula.op in ("le", "lt", "eq") and formula.args[0] is ZERO and formula.args[1].op in ("add", "mul"):
        sides: tuple[list[Term], list[Term]] = [], []
        for part in formula.args[1].args if formula.args[1].op == "add" else formula.args[1:]:
            first, *rest = part.args if part.op == "mul" else (part,)
            if _is_negative(part):
                rest = rest if first.value == -1 and rest else [-first, *rest]
                sides[0].append(make("mul", *rest) if len(rest) > 1 else rest[0])
            else:
                sides[1].append(part)
        return make(formula.op, *(make("add", *s) if len(s) > 1 else s[0] if s else ZERO for s in sides))
    return formula


@cached
def _tidy(term: Term) -> Term:
    """As a person would write it: `x - u` for `-u + x`, and a squared norm for an inner product."""
    if not term.args:
        return term
    args = [_tidy(arg) for arg in term.args]
    if term.op == "inner" and args[0] is args[1]:
        return make("norm", args[0]) ** 2
    if term.op == "add":
        args.sort(key=_is_negative)
    return build(term.op, tuple(args), term.value, term.sort)


def _is_negative(part: Term) -> bool:
    first = part.args[0] if part.op == "mul" else part
    return first.op == "number" and first.value < 0


def _shortest(term: Term) -> Term:
    return min(normal(term), term, key=_size)


def _conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from _conjuncts(part)
    else:
        yield formula


def _listed(items: list[Words], separator: str = ", ", last: str = " and ") -> Words:
    words: Words = []
    for position, item in enumerate(items):
        words += [last if position == len(items) - 1 else separator, *item] if position else item
    return words


class _Account:
    """Picks the landmarks among a proof's steps. The rest is bookkeeping, and is passed over.

    At detail 2 every weighted sum is a landmark, at 1 only those with a square, and at 0 none.
    """

    def __init__(self, verdict: Verdict, theorem: Theorem, detail: int) -> None:
        self.statement, self.theorem, self.detail = verdict.statement, theorem, detail
        self.given = {normal(h): h for given in self.statement.given for h in _conjuncts(given)}
        self.conditions = {normal(h) for given in self.statement.given for h in _conjuncts(true(given))}
        self.claims = {normal(part) for part in _conjuncts(self.statement.claim)}
        self.written = self.given | {
            negation(part): make("lt" if part.op == "le" else "le", *part.args[::-1])
            for part in _conjuncts(self.statement.claim)
            if part.op in ("le", "lt")
        }
        self.order = theorem.steps()
        self.sources: dict[Theorem, dict[Theorem, None]] = {}  # the nearest landmarks that each step uses
        self.landmarks: set[Theorem] = set()
        self.library: set[Theorem] = set()  # general facts, and what only instantiates them
        self.routine: set[Theorem] = set()
        for step in self.order:
            self._classify(step)

    def _classify(self, step: Theorem) -> None:
        formula, note = step.conclusion, NOTES.get(step)
        general = not step.hypotheses and not formula.free and formula.op == "forall"
        if step.rule in ("axiom", "definition") or (general and step is not self.theorem and note is None):
            self.library.add(step)
        elif step.rule in ("specialize", "convert", "conjunct", "modus_ponens"):
            if step.premises[0] in self.library:
                self.library.add(step)
        sources: dict[Theorem, None] = {}
        if not (general and step in self.library):
            for premise in step.premises:
                sources |= {premise: None} if premise in self.landmarks else self.sources[premise]
        if step.rule == "discharge":
            if negation(step.arguments[0]) not in self.claims:
                sources = self._without_short_contradictions(sources)
            if any(s.rule != "assume" and normal(step.arguments[0]) in s.hypotheses for s in sources):
                sources = {s: None for s in self._suppositions(step.arguments[0])} | sources
            else:
                sources = {s: None for s in sources if s.rule != "assume" or s.hypotheses <= step.hypotheses}
        if normal(formula) in self.given and step.rule in ("assume", "conjunct"):
            sources = {}
            self.landmarks.add(step)
        elif (note is not None and note.whole) or general:
            sources = {s: None for s in sources if s.hypotheses and s.hypotheses <= step.hypotheses}
        self.sources[step] = sources
        if self._is_side_condition(step):
            self.routine.add(step)
            self.sources[step] = {
                s: None for s in sources if s.rule == "assume" and s.hypotheses <= step.hypotheses
            }
        elif self._is_landmark(step):
            self.landmarks.add(step)

    def _without_short_contradictions(self, sources: dict[Theorem, None]) -> dict[Theorem, None]:
        """A side result that needs no square is cited from its premises, not argued by contradiction."""
        found: dict[Theorem, None] = {}
        for source in sources:
            short = source.rule == "combine" and normal(source.conclusion) is FALSE and source not in NOTES
            found |= self.sources[source] if short and not self._has_square(source) else {source: None}
        return found

    def _has_square(self, step: Theorem) -> bool:
        return any(f.rule == "square" and f not in self.routine for p in step.premises for f in _factors(p))

    def _suppositions(self, formula: Term) -> list[Theorem]:
        return [s for s in self.landmarks if s.rule == "assume" and normal(formula) in s.hypotheses][:1]

    def _is_side_condition(self, step: Theorem) -> bool:
        """The sign of one term, that a quotient cancels, or a sum of such facts."""
        formula = step.conclusion
        if step.rule == "assume" or step in NOTES or normal(formula) is FALSE or step in self.landmarks:
            return False
        if normal(formula) is TRUE and not step.hypotheses:
            return True
        if step.rule == "square":
            return len(poly(step.arguments[0]).terms) < 2
        if any(s.rule != "assume" and normal(s.conclusion) not in self.given for s in self.sources[step]):
            return False
        if formula.op not in ("le", "lt", "eq") or isinstance(formula.args[0].sort, tuple):
            return False
        p = poly(_gap(formula))
        if formula.op == "eq":
            return not p.terms or (step in self.library and any(map(is_inverse, p.atoms())))
        plain = step.rule != "combine" or all(s.rule != "assume" for s in self.sources[step])
        return plain and all(c > 0 for c in p.terms.values())

    def _is_routine(self, step: Theorem) -> bool:
        formula = step.conclusion
        if step in self.routine:
            return True
        return (
            formula.op in ("le", "lt")
            and step.rule != "square"
            and step not in NOTES
            and (normal(formula) in self.given and all(c > 0 for c in poly(_gap(formula)).terms.values()))
        )

    def _is_landmark(self, step: Theorem) -> bool:
        if step.rule == "assume":
            return not all(normal(h) in self.conditions for h in _conjuncts(step.conclusion))
        if step in NOTES or step.rule in _COMPUTED:
            return step.rule != "evaluate" or step in NOTES
        if step.rule == "convert" and step.premises[0].rule == "discharge":
            return any(not s.hypotheses <= step.hypotheses for s in self.sources[step])
        if step.rule != "combine" or not self.detail:
            return False
        factors = [f for premise in step.premises for f in _factors(premise) if not self._is_routine(f)]
        return self._has_square(step) or (
            self.detail > 1 and sum(f.conclusion.op != "eq" for f in factors) > 1
        )

    def _product(self, weight: Term, theorem: Theorem) -> Words:
        scalars, words = [] if weight is ONE else [_shortest(weight)], list[Words]()
        for factor in _factors(theorem):
            if factor.rule == "square" and not self._is_routine(factor):
                base = _shortest(factor.arguments[0])
                scalars.append((make("norm", base) if base.sort == VEC else base) ** 2)
            elif self._is_routine(factor):
                is_factor = factor.conclusion.op in ("le", "lt") and _gap(factor.conclusion) is not ONE
                scalars += [_gap(factor.conclusion)] if is_factor else []
            else:
                words.append([factor])
        scale = make("mul", *scalars) if len(scalars) > 1 else scalars[0] if scalars else ONE
        if not words:
            return [scale >= 0] if _is_small(scale) else ["a square"]
        factors: list[Words] = [] if scale is ONE else [[scale if _is_small(scale) else "a multiplier"]]
        return _listed(factors + words, " times ", " times ")

    def _reason(self, step: Theorem) -> Words:
        sources = list(self.sources[step])
        cited = _listed([[source] for source in sources])
        using: Words = [", from ", *cited] if cited else []
        if (note := NOTES.get(step)) is not None:
            first, *pieces = note.reason.split("{}")
            return [first, *(part for pair in zip(note.terms, pieces, strict=False) for part in pair), *using]
        if step.rule in _COMPUTED:
            return [_COMPUTED[step.rule]]
        if step.rule == "combine" and step in self.landmarks:
            parts = [
                (w, t)
                for w, t in step.arguments[1:]
                if t.conclusion.op != "eq" or _plain(t) not in self.routine
            ]
            products = [self._product(weight, theorem) for weight, theorem in parts]
            return ["by adding " if len(products) > 1 else "as ", *_listed(products, ", ", " and ")]
        if step in self.library:
            axioms = sorted(step.trusts & AXIOMS.keys())
            return [f"a standard fact ({', '.join(axioms)})" if axioms else "by definition", *using]
        closed = [s for s in sources if s.rule == "assume" and not s.hypotheses <= step.hypotheses]
        if closed and (ends := [s for s in sources if normal(s.conclusion) is FALSE]):
            return ["since ", *_listed([[s] for s in closed]), " leads to ", *_listed([[s] for s in ends])]
        if closed and (others := [[s] for s in sources if s not in closed]):
            return ["since ", *_listed([[s] for s in closed]), " is impossible by ", *_listed(others)]
        if any(part.op in _BY_CASES for part in subterms(step.conclusion)):
            return ["by checking each case", *using]
        return ["from ", *cited] if cited else ["by elementary algebra"]

    def steps(self) -> list[ProofStep]:
        reasons: dict[Theorem, Words] = {}
        wanted = {self.theorem}
        for step in reversed(self.order):
            if step in wanted:
                stated = step.rule == "assume" or (
                    step in self.landmarks and normal(step.conclusion) in self.given
                )
                reasons[step] = [] if stated else self._reason(step)
                wanted.update(part for part in reasons[step] if isinstance(part, Theorem))
        lines: list[ProofStep] = []
        numbers: dict[Theorem, int] = {}
        said: dict[object, int] = {}
        for step in sorted(
            reversed(reasons), key=lambda s: normal(s.conclusion) not in self.given or bool(reasons[s])
        ):
            last = step is self.theorem
            formula = self.statement.claim if last else step.conclusion
            key = (normal(formula), step.hypotheses if normal(formula) is FALSE else None)
            earlier = [numbers[part] for part in reasons[step] if isinstance(part, Theorem)]
            repeats = key in said and (not reasons[step] or said[key] in earlier)
            if repeats and step not in NOTES and not (last and said[key] < len(lines)):
                numbers[step] = said[key]
                continue
            numbers[step] = said[key] = len(lines) + 1
            lead = "" if reasons[step] else "Given" if key[0] in self.given else "Suppose"
            formula = formula if last else self.written.get(key[0], _tidy(_readable(formula)))
            reason = tuple(
                numbers[part]
                if isinstance(part, Theorem)
                else _tidy(part)
                if isinstance(part, Term)
                else part
                for part in reasons[step]
            )
            if key[0] is TRUE and not earlier:
                reason = ("as both sides expand to the same thing",) if formula.op == "eq" else reason
            lines.append(ProofStep(numbers[step], lead, None if key[0] is FALSE else formula, reason))
        return lines
