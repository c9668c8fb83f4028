"""A written proof as it is told: the steps that the claim rests on, with their reasons and no bookkeeping."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...formulas import flattened
from ...kernel import ops
from ...kernel.normal import normal, poly
from ...kernel.terms import INT, VEC, Term, make
from ...kernel.theorem import Theorem
from ...language.display import show
from ...language.names import NAME
from ..notes import NOTES, ROUTINE
from ..phrasing import conclusion_of, in_a_row, is_range, is_sign, renamed, shortest, size
from ..side_conditions import is_side_condition
from .state import Sentence

_MOST_REASONS = 3
_UNSAID = (*ROUTINE, "by induction", "as the terms are all equal")
_PLAIN_LEMMAS = ("squares-in-order", "times-positive", "euclidean-is-norm", "euclidean-is-self-dual")
_SMALL, _LARGE = 12, 60  # parts in a term
# The rules with which a step is more than a fact put another way.
_WORKING = ("multiply", "rewrite", "square", "definition", "axiom", "induction", "mean_value", "enclose")


@dataclass
class _Grounds:
    sentences: dict[Sentence, None] = field(default_factory=dict)
    hypotheses: dict[str, None] = field(default_factory=dict)
    reasons: dict[str, None] = field(default_factory=dict)
    squares: dict[Term, None] = field(default_factory=dict)
    is_worked: bool = False


def _is_setting(formula: Term) -> bool:
    """Tell whether it only gives ranges of integers and says which sets points are in."""
    parts = flattened(ops.AND, conclusion_of(formula))
    return all(is_range(part) or part.op == ops.APPLY for part in parts)


def _is_slight(formula: Term) -> bool:
    return all(_is_setting(part) or is_sign(part) for part in flattened(ops.AND, conclusion_of(formula)))


def _is_work(step: Theorem) -> bool:
    if step.rule != "combine":
        return step.rule in _WORKING
    return sum(any(x.sort != INT for x in p.conclusion.free) for p in step.premises) > 2


def _in_order(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    """Yield each sentence when its proof ends."""
    for sentence in sentences:
        yield from _in_order(sentence.steps)
        yield sentence


class Telling:
    """The sentences of one proof, of which `theorem` is the end."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        theorem: Theorem,
        hypotheses: Mapping[Theorem, str],
        squares: Mapping[Term, str],
    ) -> None:
        self._hypotheses, self._squares = hypotheses, squares
        self._end = Sentence("", theorem=theorem)
        self._sentences = sentences
        self._by_theorem = {x.theorem: x for x in reversed([*_in_order(sentences)]) if x.theorem}
        self._is_about_signs = _is_slight(theorem.conclusion)
        self._found: dict[Sentence, _Grounds] = {}

    def _grounds(self, sentence: Sentence) -> _Grounds:
        """Return what a step rests on, as the kernel's proof of it has it."""
        if sentence in self._found:
            return self._found[sentence]
        found = self._found[sentence] = _Grounds()
        pending, seen = [(sentence.theorem, True)] if sentence.theorem else [], set[Theorem]()
        while pending:
            step, is_told = pending.pop()
            if step in seen:
                continue
            seen.add(step)
            if (earlier := self._by_theorem.get(step, sentence)) is not sentence:
                if not self._is_bookkeeping(earlier):
                    found.sentences[earlier] = None
                elif not _is_slight(step.conclusion):
                    found.sentences |= self._grounds(earlier).sentences
                    found.hypotheses |= self._grounds(earlier).hypotheses
            elif step in self._hypotheses:
                if not is_side_condition(step.conclusion):
                    found.hypotheses[self._hypotheses[step]] = None
            else:
                is_told = is_told and self._noted(step, found)
                is_law = step.rule == "generalize" and not (step.hypotheses or step.conclusion.free)
                if not is_law or step is sentence.theorem:
                    pending += [(premise, is_told) for premise in reversed(step.premises)]
        return found

    def _noted(self, step: Theorem, found: _Grounds) -> bool:
        """Add what a reader should know of a step, and tell whether the same goes for its premises."""
        found.is_worked = found.is_worked or _is_work(step)
        if step.rule == "square" and len(poly(step.arguments[0]).terms) > 1:
            found.squares[step.arguments[0]] = None
        if (note := NOTES.get(step)) is None:
            return True
        if not note.terms and note.reason not in _UNSAID:
            found.reasons[note.reason] = None
        return not note.whole

    def _is_bookkeeping(self, sentence: Sentence) -> bool:
        """Tell whether a step is a range, a plain sign or lemma, a small identity, or a fact restated."""
        if sentence.kind not in ("have", "show", "induction") or sentence.theorem is None:
            return any(sentence.text.startswith(f"Apply {name}") for name in _PLAIN_LEMMAS)
        formula, grounds = sentence.theorem.conclusion, self._grounds(sentence)
        if _is_setting(formula) and not self._is_about_signs:
            return True
        if any(step in grounds.sentences for step in _in_order(sentence.steps)):
            return False
        if _is_slight(formula) and not self._is_about_signs and not grounds.sentences:
            return True
        if grounds.reasons or grounds.squares or sentence.kind == "induction":
            return False
        if not (count := len(grounds.sentences) + len(grounds.hypotheses)):
            return formula.op == ops.EQ and size(formula) <= _SMALL
        return count == 1 and not grounds.is_worked

    @cached_property
    def _used(self) -> set[Sentence]:
        used, pending = set[Sentence](), [self._end]
        while pending:
            if (sentence := pending.pop()) not in used:
                used.add(sentence)
                pending += self._grounds(sentence).sentences
        return used

    def _square(self, base: Term) -> str:
        square = (make(ops.NORM, shortest(base)) if base.sort == VEC else shortest(base)) ** 2
        if (text := self._squares.get(normal(base))) is not None:
            return f"`{'norm' * (base.sort == VEC)}({text})**2 >= 0`"
        return f"`{show(renamed(square >= 0))}`" if size(square) <= _LARGE else "a square is nonnegative"

    def _reason(self, sentence: Sentence) -> str:
        grounds = self._grounds(sentence)
        squares = list(dict.fromkeys(map(self._square, grounds.squares)))
        reasons, sources = list(grounds.reasons)[:_MOST_REASONS], []
        if squares:
            few = len(squares) <= _MOST_REASONS
            reasons.append(f"as {in_a_row(squares)}" if few else "as squares are nonnegative")
        if names := [x for x in dict.fromkeys(self._hypotheses.values()) if x in grounds.hypotheses]:
            sources.append(f"the {'hypotheses' if names[1:] else 'hypothesis'} {in_a_row(names)}")
        if sources and grounds.sentences:
            sources.insert(0, "the above")
        if sources:
            reasons.append(f"from {' and '.join(sources)}")
        return ", ".join(reasons)

    def _closing(self, sentence: Sentence) -> str:
        reason = self._reason(sentence)
        return f"by arithmetic, {reason}" if reason.startswith("as ") else reason or "by arithmetic"

    def _told(self, sentences: Sequence[Sentence], depth: int) -> Iterator[Sentence]:
        for sentence in sentences:
            is_shown = sentence.theorem is None or sentence in self._used
            steps = list(self._told(sentence.steps, depth + is_shown))
            has_steps = any(step.theorem is not None for step in steps)
            if not is_shown:  # what a later step takes from a block stands in its place
                yield from steps if has_steps else ()
                continue
            text, reason = sentence.text, ""
            if sentence.kind in ("have", "show", "induction"):
                reason = self._reason(sentence)
            if has_steps or (steps and sentence.theorem is None):
                grounds = self._grounds(sentence)
                if grounds.reasons or grounds.squares:
                    steps.append(Sentence(f"This follows {self._closing(sentence)}", depth + 1))
            else:
                text = text.replace("We show", "We have", sentence.kind == "show")
                text += f", {reason}" * bool(reason)
                steps = [] if sentence.kind == "show" and not any(x.kind == "take" for x in steps) else steps
            yield replace(sentence, text=text, depth=depth)
            yield from steps

    def sentences(self) -> list[Sentence]:
        """Return the steps in order, without the abbreviations that none of the later ones uses."""
        told = [Sentence(f"The claim follows {self._closing(self._end)}", 0)]
        names = set(NAME.findall(told[0].text))
        for sentence in reversed(list(self._told(self._sentences, 0))):
            words = NAME.findall(sentence.text)
            if sentence.kind != "define" or words[1] in names:
                names.update(words, sentence.names)
                told.append(sentence)
        return [replace(sentence, text=f"{sentence.text}.") for sentence in reversed(told)]
