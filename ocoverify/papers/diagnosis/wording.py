"""The words around a link that make an alarm unsafe, as it may be about something else than was read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from ...language.trees import free_names
from ...latex.layout import COUNTERS
from ...latex.relations import DEFINING
from ...latex.uses import letters_in
from ..document import Document
from ..doubts import UNASSERTED
from ..grammar import CUES, words
from ..outline import RESULTS, Close, Display, Formula, Part
from ..rescoping import stems_of
from ..roles import Analysis
from ..stating import definition_key
from ..steps import Step

_HEDGES = words(  # after these, the author need not believe the formula as it stands
    r"\?|hop\w+|might|would|wish\w*|want\w*|false|wrong\w*|incorrect\w*|not|cannot|never|fails?|whether",
    r"tempt\w+|naive\w*|conjectur\w+|contradict\w+|if|iff|unless|only|large|small|probability|approx\w*",
    r"roughly|heuristic\w*|up to|ignor\w+|neglect\w*|criteri\w+|until|attained",
    r"for (?!all|any|every|each|the (?:first|second|third|last|other))[a-z]+",
)
_CHANGES = words(  # after these, what was laid down before may no longer be meant
    r"ascent|revers\w+ (?:the )?(?:sign|direction|role|inequality)s?|opposite|flips?|flipped|rescal\w+",
    r"halv\w+|doubles?|doubled",
    r"(?:re)?normali[sz]e|in place of|in the sense that|redefin\w+|from line to line",
    r"now (?:\S+ ){0,2}(?:denotes?|stands?)|(?:denotes?|stands?) now",
)
_RIGHT_ANGLES = words(
    r"ortho\w+|perpendicular|right angles?|disjoint|pythagor\w+|line search|uncorrelated|conjugacy",
    r"signs|(?:one of them|either) (?:vanishes|is zero)",
)
_DERIVES = words("we (?:have|know|get)|hence|thus|gives|follows")
_ABSURD = words(r"contradict\w*|contrary|absurd\w*")
_REACH = 40  # events
_THEY = words("they|them|their")
_RECALLS = words(r"recall\w*|re ?writ\w+|equivalent\w*|definition|expand\w*|rearrang\w+|substitut\w+|R")


def sentences_at(position: int, document: Document) -> list[Analysis]:
    """Return the sentence at a position among the events, and the one before if that is near."""
    events = reversed(document.events[max(position - 2, 0) : position + 1])
    return [x for x, _ in events if isinstance(x, Analysis)][:2]


def words_near(display: Display, document: Document) -> list[str]:
    """Return the words that a diagnosis of a display heeds."""
    positions = _positions(document).get(display, ())
    near = [x for n in positions for x in (*sentences_at(n, document), *_around(n, document))]
    earlier = (
        x for n in positions for x in _argument(n, document) if x.says(_ABSURD) or any(_definitions(x))
    )
    said = (*near, *earlier, *_on_right_angles(document))
    return [f"{x.text} {[str(y.whole) for y in x.formulas if not y.display]}" for x in said]


def _argument(position: int, document: Document) -> Iterator[Analysis]:
    """Yield the sentences from a position back to the start of its proof or its section."""
    events = (x for x, _ in reversed(document.events[max(position - _REACH, 0) : position + 1]))
    return (x for x in takewhile(_is_transparent, events) if isinstance(x, Analysis))


def _definitions(analysis: Analysis) -> Iterator[Formula]:
    formulas = (x for x in analysis.formulas if x.statements)
    return (x for x in formulas if any(side.relation in DEFINING for side in x.statements[0].sides))


def _around(position: int, document: Document) -> list[Analysis]:
    """Return the sentences just before and after a position, across the ends of a list or a footnote."""
    found = []
    for way in (
        document.events[max(position - 4, 0) : position][::-1],
        document.events[position + 1 : position + 5],
    ):
        own = takewhile(lambda x: _is_transparent(x[0]), way)
        found += [x for x, _ in own if isinstance(x, Analysis)][:1]
    return found


def _is_transparent(event: object) -> bool:
    part = event.part if isinstance(event, Close) else event
    return not isinstance(part, Part) or part.kind in ("list", "footnote")


def _gives_a_product_a_sign(analysis: Analysis) -> bool:
    """Tell whether a sentence that derives nothing compares a formula of two letters with 0."""
    if analysis.says(_DERIVES) or any(x.display for x in analysis.formulas):
        return False
    signed = (x for x in analysis.formulas if x.is_relation and x.atoms and x.atoms[-1].is_a("number", "0"))
    return any(len(_letters([x])) == 2 for x in signed)


def _letters(formulas: Iterable[Formula]) -> set[str]:
    return {stem for x in formulas if not x.display for stem in letters_in(x.whole)} - {*COUNTERS}


@lru_cache(maxsize=1)
def _on_right_angles(document: Document) -> list[Analysis]:
    """Return the sentences that may say that the product of two things is zero, or has a sign."""
    named = (
        x for x, _ in document.events if isinstance(x, Analysis) and (_letters(x.formulas) or x.says(_THEY))
    )
    return [x for x in named if x.says(_RIGHT_ANGLES) or _gives_a_product_a_sign(x)]


@lru_cache(maxsize=1)
def _positions(document: Document) -> dict[Display | None, list[int]]:
    found: dict[Display | None, list[int]] = {}
    for position, (event, _) in enumerate(document.events):
        for formula in event.formulas if isinstance(event, Analysis) else ():
            found.setdefault(formula.display, []).append(position)
    return found


class Wording:
    """The sentence of a link is the event at `position`."""

    def __init__(self, step: Step, position: int, document: Document) -> None:
        self.step, before = step, [event for event, _ in document.events[: position + 1]]
        self.sentence, *_ = self.near = sentences_at(position, document)
        self.argument = [*_argument(position, document)]
        self.around, self.document = _around(position, document), document
        letters = document.names.letters
        self.letters = {letters[x].stem for x in free_names(step.claim) if x in letters}
        closed = {x.part for x in before if isinstance(x, Close)}
        parts = (x for x in before if isinstance(x, Part) and x not in closed)
        self.is_argued = any(x.kind in ("proof", *RESULTS) for x in parts)

    @property
    def is_in_doubt(self) -> bool:
        """It is whether the author may not claim the link, or not of the things that were read."""
        is_hedged = self.step.unclear == UNASSERTED and self.sentence.says(_HEDGES)
        is_changed = any(x.says(_CHANGES) for x in self.near) or self._may_define_anew()
        is_unread = any(map(self._may_put_a_condition, self.around)) or self._lacks_a_definition()
        return is_hedged or is_changed or is_unread

    @property
    def may_be_absurd(self) -> bool:
        """It is whether the link leads to a contradiction, so that its opposite holds as well."""
        return any(x.says(_ABSURD) for x in self.argument)

    def _lacks_a_definition(self) -> bool:
        """Tell whether its argument defines a letter of the link by a formula that gave no fact."""
        defined = stems_of(x.defines[0] for x in self.step.context.facts if x.defines)
        for formula in (x for each in self.argument[1:] for x in _definitions(each)):
            heads = [letters_in(x.atoms[0]) for x in formula.statements[0].sides if x.atoms]
            if heads and not heads[0] & defined and self.letters & set().union(*heads[:-1]):
                return True
        return False

    @property
    def has_right_angles(self) -> bool:
        """It is whether the words may say that an inner product is zero, or has a sign."""
        far = (x for x in _on_right_angles(self.document) if not x.formulas or self._is_about_it(x.formulas))
        return any(x.says(_RIGHT_ANGLES) for x in (*self.near, *self.around)) or any(far)

    def _is_about_it(self, formulas: Iterable[Formula]) -> bool:
        """Tell whether some formulas have only the link's letters, and gave it no fact."""
        places, own = {x.place for x in self.step.context.facts}, [*formulas]
        is_read = any(atom.place in places for x in own if x.is_relation for atom in x.atoms)
        return set() < _letters(own) <= self.letters and not is_read

    def _may_put_a_condition(self, analysis: Analysis) -> bool:
        """Tell whether a sentence with no display has a relation on the link's letters that was left out."""
        said = (x.subject for x in analysis.mentions if x.role in ("plain", "goal") or not x.is_plain)
        is_aside = not any(x.display for x in analysis.formulas)
        return is_aside and any(isinstance(x, Formula) and self._is_about_it([x]) for x in said)

    def _may_define_anew(self) -> bool:
        """Tell whether the link may be a variant of a definition, which running text lists with no cue."""
        key, is_derived = (
            definition_key(self.step.claim),
            any(map(self.sentence.says, (CUES["so"], _RECALLS))),
        )
        is_defined = key is not None and any(x.defines == key for x in self.step.context.facts)
        return is_defined and self.step.starts_chain and not (self.is_argued or is_derived)
