"""Ending a definition when the text gives its name a new meaning that was not read."""

from __future__ import annotations

from . import grammar
from .document import Document
from .facts import Fact
from .outline import Formula, counters_in
from .recording import Recorder

_ANEW = grammar.words(
    r"(?:let|where) N(?P<name>\d+) (?:now )?(?:be|is|denotes?)(?: now)?"
    r" (?:an?|the(?= stochastic| noisy| clipped| mini))(?! (?:\w+ )?(?:sequence|step|learning|iterate))"
)
_CHANGES = grammar.words(
    r"(?:project|normali[sz]e|clip|truncate|round|reset|rescale)s?(?: [a-z]+){0,2} N(?P<name>\d+)"
    r"(?!.* (?:S\d+|get|obtain))"
)


class Superseder(Recorder):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.last_heading = 0  # when it was
        self.superseded: list[Fact] = []  # by the algorithm that is open

    def names_of(self, formula: Formula) -> set[str]:
        """Return the names of the sequence that a formula starts with, or of the function before its `:=`."""
        kinds, sides = (
            [x.kind for x in formula.atoms[:2]],
            [x for y in formula.statements[:1] for x in y.sides],
        )
        is_function = kinds == ["letter", "open"] and any(x.relation == ":=" for x in sides[1:2])
        if not is_function and (kinds != ["letter", "sub"] or not counters_in(formula.atoms[1:2])):
            return set()
        return {name for name, x in self.document.names.letters.items() if x.text == formula.atoms[0].text}

    def supersede(self, formula: Formula, before: int) -> None:
        """End the definition, made before some time, of the sequence that a formula starts with."""
        keys = {(name, "") for name in self.names_of(formula)}
        for old in [
            x for x in self.scopes.context.facts if x.defines in keys and x.serial < before and not x.name
        ]:
            self.scopes.context = self.scopes.context.ending(old)
            self.superseded += [old] * (self.scopes.kind == "algorithm")

    def follow_words(self) -> None:
        """Take in a sentence that introduces a sequence anew, or a line of an algorithm that changes one."""
        analysis, scopes = self.analysis, self.scopes
        for found in _ANEW.finditer(analysis.text):
            self.supersede(analysis.formulas[int(found["name"])], self.last_heading)
        for found in _CHANGES.finditer(analysis.text) if scopes.kind == "algorithm" else ():
            self.supersede(formula := analysis.formulas[int(found["name"])], scopes.frame.start)
            for name in self.names_of(formula):
                scopes.overwrite(name)

    def leave_algorithm(self) -> None:
        """Let what an algorithm has superseded stay so after it."""
        for old in self.superseded:
            self.scopes.context = (
                self.scopes.context.ending(old) if old in self.scopes.context.facts else self.scopes.context
            )
        self.superseded = []
