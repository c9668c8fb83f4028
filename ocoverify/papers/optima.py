"""The starred points that a text has called minimisers, for the steps at which nothing in force says so."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..kernel.sorts import PROP, REAL, VEC
from ..language.nodes import Expr, Notion, call, sort_of
from ..language.trees import free_symbols
from ..language.vocabulary import minimizes
from ..latex.declarations import filled
from ..reading.conventions import parts_of
from ..tex.tree import Place
from . import grammar
from .document import Document
from .facts import DEFINITION, DERIVED, Fact
from .outline import Part
from .phrases import subject_of
from .roles import Analysis
from .steps import Step

_OPTIMUM = r"(?:unique |global )*(?:minimi[sz]er|optimum|optimal (?:point|solution))"
_CALLED = grammar.words(
    rf"(?:the|an?) {_OPTIMUM} N(\d+)(?! of| to| for| on| over| in| among| subject| under)",
    rf"N(\d+) (?:be|is|denotes?) (?:the|an?) {_OPTIMUM}(?= [,;]| and|$)",
)
_SUPPOSED = grammar.words(r"(?:assum\w+|suppos\w+|if|when|whether|case \w+ :)(?: \w+){0,3} N\d+ is")
_CONFINED = grammar.words(r"among|subject to|constrain\w+|feasible")
_SOLVES = grammar.words(r"N(\d+) (?:m(?:in|ax)imi[sz]es|solves|satisfies)")


def _spelt(written: object) -> str:
    return re.sub(r"[ {}]", "", str(written))


def _named(pattern: re.Pattern[str], analysis: Analysis) -> Iterator[str]:
    for found in pattern.finditer(analysis.text):
        yield from map(_spelt, subject_of(analysis.formulas[int(found[found.lastindex or 1])]))


def _is_a_function(name: Expr) -> bool:
    return bool(name.is_Symbol) and sort_of(name) == (VEC, REAL)


class Optima:
    """An `owner` is the result or the other part in which some text stands."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.places: dict[str, Place] = {}  # where each point, as it is written, was first called one
        self.may_maximise = False  # so that an optimum need not be a minimiser
        self.others: set[tuple[Part | None, str]] = set()  # the points that an owner gives another meaning
        self.taken_at: dict[str, set[Expr]] = defaultdict(set)  # the functions at each, in this chapter

    def spelt(self, name: str) -> str:
        return _spelt(self.document.names.written.get(name, ""))

    def note_values(self, said: Expr) -> None:
        for part in (x for x in parts_of(said) if isinstance(x, call | minimizes)):
            f, point = part.args[:2] if isinstance(part, call) else part.args[1::-1]
            if point.is_Symbol and _is_a_function(f):
                self.taken_at[point.name].add(f)

    def note(self, analysis: Analysis, new: Sequence[Fact], owner: Part | None) -> None:
        """Take in a sentence and its facts."""
        for fact in new:
            self.note_values(fact.as_stated)
        defined = {self.spelt(x.defines[0]): x.as_stated for x in new if x.defines}
        least = (x for x, said in defined.items() if isinstance(said, minimizes) and said.args[1].is_Symbol)
        called = [*least, *(() if analysis.says(grammar.DENIAL) else _named(_CALLED, analysis))]
        self.may_maximise |= analysis.says(grammar.MAXIMISES)
        is_supposed = analysis.says(_SUPPOSED) or (owner is not None and owner.kind == "assumption")
        is_unsure = analysis.says(_CONFINED) or (self.may_maximise and "minimi" not in analysis.text)
        called = [] if is_supposed or is_unsure else called  # a supposition has a scope, and a name has none
        self.places = dict.fromkeys(called, analysis.sentence.place) | self.places
        self.others |= {
            (owner, x) for x in (*_named(grammar.CHOICE, analysis), *_named(_SOLVES, analysis), *defined)
        }
        self.others -= {(each, x) for x in called for each in (owner, None)}

    def minimisers(self, step: Step, owner: Part | None) -> Iterator[Fact]:
        """Yield that each such point of a step is one, if there is just one function and no constraint."""
        self.note_values(step.claim)
        document, stated = self.document, [x for x in step.context.facts if x.kind != DERIVED]
        symbols = {x for fact in stated for x in free_symbols(fact.statement)}
        if step.view.has("minima", "of a sum or on a set") or (VEC, PROP) in map(sort_of, symbols):
            return
        declared = {x.as_stated.args[0] for x in stated if isinstance(x.as_stated, Notion)}
        defined = {x.defines[0] for x in stated if x.defines}
        for point in sorted((x for x in free_symbols(step.claim) if sort_of(x) == VEC), key=str):
            letter, spelt = document.names.letters.get(point.name), self.spelt(point.name)
            if not letter or "star" not in letter.text or spelt not in self.places or point.name in defined:
                continue
            functions = self.taken_at[point.name] | {*filter(_is_a_function, declared)}
            is_other = not self.others.isdisjoint([(owner, spelt), (None, spelt)])
            if len(functions) == 1 and not (is_other or step.view.has(("minima", letter.stem), "on a set")):
                (said,) = document.settled([filled("minimiser", {"x": point, "f": functions.pop()})])
                place, written = self.places[spelt], document.written(said)
                yield Fact(said, DEFINITION, place, written, defines=(point.name, ""), as_stated=said)
