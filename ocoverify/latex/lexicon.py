"""What a document shows about each letter. Evidence from the same proof outweighs that from further away."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from ..kernel.sorts import INT, MAT, PROP, REAL, VEC, Sort, result_of
from ..language.names import spelt_out
from .syntax import Node

NUMBER, VECTOR, MATRIX, SET = "number", "vector", "matrix", "set"
_KINDS = (MATRIX, SET, VECTOR, NUMBER)  # in the order in which they win a tie
_LIKELY_KINDS = tuple(f"likely {kind}" for kind in _KINDS)
ROUNDS = ("t", "k", "n", "s", "i", "j", "m", "tau")
_GENERATORS = ("psi", "phi", "varphi", "Psi", "Phi")
_SOMETIMES_REAL = ("t", "s", "r", "l", "tau", "ell")
_OTHER_SPELLINGS = {"ell": ["l"], "lambda": ["lam"], "epsilon": ["eps"], "varepsilon": ["epsilon", "eps"]}
_OTHER_SPELLINGS |= {"varphi": ["phi"]}
_NOT_SQUARE = {
    "complex": "is complex, and no claim can state that yet",
    "operator": "need not be a square matrix, and so can only be applied to a vector",
    "rectangular": "is a rectangular matrix, which can only be applied to a vector; a claim's are square",
}
# The parts of a document that hold a place, innermost first. A block, such as a lemma, is a tuple.
Region = tuple[Hashable, ...]


class Letter(NamedTuple):
    """A name as it is printed, apart from the values of its indices."""

    text: str  # with its marks, as in "x_hat", "x^star", "x'" or "x^()" for x^{(t)}
    font: str = ""
    indices: int = 0
    is_applied: bool = False

    @property
    def stem(self) -> str:
        return _stem(self.text)

    @property
    def spelling(self) -> str:
        """It is the name that the letter has in text, if no other letter has that."""
        return _spelling(self.text)


@lru_cache(maxsize=4096)
def _stem(text: str) -> str:
    return re.split(r"[_^'\[]", text)[0]


@lru_cache(maxsize=4096)
def _spelling(text: str) -> str:
    plain = re.sub(r"\^\(\)|\[\]|'", "", text).replace("^", "_")
    return re.sub(r"[^A-Za-z0-9]+", "_", plain).strip("_") + "'" * text.count("'")


def letter_of(node: Node) -> Letter:
    """Return the letter of a name, or of the function that a call applies."""
    name = node.parts[0] if node.kind == "call" else node
    return Letter(name.text, name.style, len(name.parts), node.kind == "call")


def sort_of(kind: str | None) -> Sort:
    return {VECTOR: VEC, MATRIX: MAT}.get(kind or "", REAL)


def likely(kind: str | None) -> str | None:
    """Return the trait for a kind that only a neighbour suggests."""
    return kind and f"likely {kind.removeprefix('likely ')}"


def _likeliest(counts: Counter[str]) -> str | None:
    if counts.get("complex"):
        return MATRIX  # no more than a matrix can it be stated
    if counts.get("said number"):
        return NUMBER
    for traits in (_KINDS, _LIKELY_KINDS):
        if found := [*filter(counts.get, traits)]:
            return max(found, key=counts.__getitem__).removeprefix("likely ")
    return None


@dataclass
class Lexicon:
    evidence: dict[Hashable, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    letters: dict[str, set[Letter]] = field(default_factory=lambda: defaultdict(set))  # by spelling
    ranges: dict[Hashable, set[Node]] = field(default_factory=lambda: defaultdict(set))
    sorts: dict[str, Sort] = field(default_factory=dict)  # of the names in text
    declared: dict[str, str] = field(default_factory=dict)
    functions: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)

    def at(self, region: Region = (), in_force: frozenset[str] | None = None) -> View:
        return View(self, (*region, None), in_force)

    def copy(self) -> Lexicon:
        other = Lexicon(
            sorts=dict(self.sorts),
            declared=dict(self.declared),
            functions=set(self.functions),
            defined=set(self.defined),
        )
        for name in ("evidence", "letters", "ranges"):
            getattr(other, name).update({key: held.copy() for key, held in getattr(self, name).items()})
        return other


@dataclass(frozen=True)
class View:
    """The lexicon as it is seen from one place."""

    lexicon: Lexicon
    region: Region
    in_force: frozenset[str] | None = None  # the declared names, if a paper's comments change them

    @cached_property
    def nearby(self) -> View:
        """It sees only as far as the end of the outermost section, if there is one."""
        return View(self.lexicon, self.region[:-2] or self.region, self.in_force)

    @cached_property
    def section(self) -> View:
        """It sees only as far as the end of the innermost section."""
        end = next((n for n, x in enumerate(self.region) if not isinstance(x, tuple)), 0)
        return View(self.lexicon, self.region[: end + 1], self.in_force)

    @cached_property
    def here(self) -> View:
        """It sees only the innermost part."""
        return View(self.lexicon, self.region[:1], self.in_force)

    def note(self, key: Hashable, trait: str, weight: int = 1) -> None:
        evidence, region = self.lexicon.evidence, self.region
        if trait == "said real":  # that t is real in a lemma inside a proof says nothing of that proof's t
            region = (region[0], *(part for part in region[1:] if not isinstance(part, tuple)))
        for part in region:
            counts = evidence[part, key]
            counts[trait] = counts.get(trait, 0) + weight

    def levels(self, key: Hashable) -> Iterator[Counter[str]]:
        return filter(None, (self.lexicon.evidence.get((part, key)) for part in self.region))

    def nearest(self, key: Hashable, *traits: str) -> list[str]:
        """Return those of the traits that the nearest part with any of them shows, in the order given."""
        evidence = self.lexicon.evidence.get
        for part in self.region:
            if (counts := evidence((part, key))) and (found := [*filter(counts.get, traits or counts)]):
                return found
        return []

    def has(self, key: Hashable, trait: str) -> bool:
        return bool(self.nearest(key, trait))

    def note_range(self, index: Hashable, limits: Node) -> None:
        for part in self.region:
            self.lexicon.ranges[part, index].add(limits)

    def ranges(self, index: Hashable) -> set[Node]:
        """Return what the nearest part has noted under a key, such as the limits of an index."""
        return next(filter(None, (self.lexicon.ranges.get((part, index)) for part in self.region)), set())

    def usual_range(self, index: Hashable) -> Node | None:
        """Return the limits that an index has in every sum nearby, if they are the same in all."""
        found = self.ranges(index)
        return next(iter(found)) if len(found) == 1 else None

    def is_declared_elsewhere(self, name: str) -> bool:
        is_declared = name in self.lexicon.declared or name in self.lexicon.functions
        return is_declared and self.in_force is not None and name not in self.in_force

    def in_text(self, spelling: str) -> str | None:
        """Return the name in text that a letter stands for, as `lam` may for lambda."""
        lexicon = self.lexicon
        names = (*lexicon.sorts, *lexicon.declared, *lexicon.functions, *lexicon.defined)
        if not names:
            return None
        known = [name for name in names if not self.is_declared_elsewhere(name)]
        others = [x for x in _OTHER_SPELLINGS.get(spelling, ()) if x in known and x not in lexicon.letters]
        return next((name for name in known if spelt_out(name) == spelling), next(iter(others), None))

    def sort_in_text(self, letter: Letter) -> Sort | None:
        """Return what is left of the sort of its name in text, once it has its indices."""
        if not self.lexicon.sorts:
            return None
        sort = self.lexicon.sorts.get(self.in_text(letter.spelling) or "")
        for _ in range(letter.indices):
            sort = sort[1] if isinstance(sort, tuple) and sort[0] == INT else None
        return None if isinstance(sort, tuple) and sort[0] == INT else sort

    def is_integer(self, letter: Letter) -> bool:
        if (
            self.lexicon.declared.get(self.in_text(letter.spelling) or "") == INT
            or self.sort_in_text(letter) == INT
        ):
            return True
        near = View(self.lexicon, self.region[:1]) if letter.text in _SOMETIMES_REAL else self
        return near.nearest(letter, "said real", "integer", "real")[:1] == ["integer"]

    def is_fraction(self, letter: Letter) -> bool:
        """Tell whether a letter is said to be a real number here, so that it is no index."""
        return View(self.lexicon, self.region[:1]).nearest(letter, "bound integer", "said real") == [
            "said real"
        ]

    def is_function(self, letter: Letter) -> bool | None:
        """Tell whether brackets after a letter hold its argument, or return None if nothing shows that."""
        if self.in_text(letter.spelling) in self.lexicon.functions:
            return True
        if (sort := self.sort_in_text(letter)) is not None:
            return isinstance(sort, tuple) and sort[1] != PROP
        if self.is_integer(letter) or self._declared(letter) == MATRIX:
            return False
        head = Letter(letter.text, letter.font, letter.indices)
        found = self.nearest(head, "function", "value") or self.nearest(head[:2], "function", "value")
        return found[0] == "function" if found else False if self.has(head, MATRIX) else None

    def may_generate(self, letter: Letter) -> bool:
        """Tell whether a letter is a function that a Bregman divergence may be named after."""
        is_function = self.is_function(letter)
        if letter.stem not in _GENERATORS:
            plain = letter._replace(text=letter.text.removesuffix("^star"))
            return bool(is_function) or (plain != letter and bool(self.is_function(plain)))
        return is_function is not False or self.has(letter[:2], "function")

    def kind(self, letter: Letter, *, is_coordinate: bool = False) -> str | None:
        """Return what a letter stands for, or gives when it is applied. None means that nothing shows it."""
        if letter.font == "bold":
            if is_coordinate and self.whole_of(letter):
                return NUMBER
            return MATRIX if letter.stem[0].isupper() and not self.has(letter, VECTOR) else VECTOR
        if declared := self._declared(letter):
            return declared
        is_of_a_vector = is_coordinate and self.whole_of(letter) is not None
        key, evidence = (letter, "coordinate") if is_of_a_vector else letter, self.lexicon.evidence
        for part in self.region:
            own, family = evidence.get((part, key)), evidence.get((part, (letter.stem, letter.font)))
            if own and (found := _likeliest(own)):
                return found
            is_like_family = not (letter.is_applied or is_of_a_vector or self.has(letter, NUMBER))
            is_like_family = is_like_family and not (is_coordinate and self._marks_a_coordinate(letter))
            if family and is_like_family and (found := _likeliest(family)) in (VECTOR, MATRIX):
                return found
            if family and is_like_family and family.get("distribution"):
                return VECTOR
        return NUMBER if self.sort_in_text(letter) in (REAL, INT) else None

    def _marks_a_coordinate(self, letter: Letter) -> bool:
        """Tell whether a letter is a coordinate with a hat or the like, as an estimate of l_{t,i} is."""
        plain = letter._replace(text=letter.stem)
        return plain != letter and letter.indices > 1 and self.is_coordinate(plain)

    def _declared(self, letter: Letter) -> str | None:
        if not (self.lexicon.sorts or self.lexicon.declared):
            return None
        if any(other.font == "bold" for other in self.lexicon.letters.get(letter.spelling, ())):
            return None
        name, sort = self.in_text(letter.spelling) or "", self.sort_in_text(letter)
        if (sort == (VEC, VEC) and not letter.is_applied) or (sort is not None and result_of(sort) == MAT):
            return MATRIX
        if sort is not None and result_of(sort) == VEC:
            return VECTOR
        is_whole = self.whole_of(letter, by_letters=True) and self.has((letter, "coordinate"), "seen")
        is_open = name not in self.lexicon.sorts and not is_whole
        kinds = {VEC: VECTOR, INT: NUMBER, MAT: MATRIX}
        return kinds.get(self.lexicon.declared.get(name, "")) if is_open else None

    def why_not_square(self, letter: Letter) -> str:
        """Return why what acts as a matrix is not known to be a real square one, if it is not."""
        if isinstance(self.sort_in_text(letter), tuple) and not letter.is_applied:
            return "is a function in text, and so can only be applied to a vector"
        if self._declared(letter) == MATRIX:
            return ""
        traits = *_NOT_SQUARE, "square"
        found = self.nearest(letter, *traits) or self.nearest((letter.stem, letter.font), *traits)
        return _NOT_SQUARE.get(found[0], "") if found else ""

    def is_said_matrix(self, letter: Letter) -> bool:
        """Tell whether more than its neighbours show that a letter is a matrix."""
        return letter.font == "bold" or self._declared(letter) == MATRIX or self.has(letter, MATRIX)

    def whole_of(self, letter: Letter, *, by_letters: bool = False) -> Letter | None:
        """Return the vector whose coordinate a letter may be, as x_i is of x and x_{t,i} of x_t."""
        if letter.font not in ("", "bold") or not letter.indices or letter.is_applied:
            return None
        if self.nearby.has(letter, "steps") or (letter.font and not self._is_bold_number(letter)):
            return None
        is_plain = letter.indices == 1 and "[]" not in letter.text  # x_i may be a sequence of its own here
        near, text = self.nearby if is_plain else self, letter.text
        texts = [text.removesuffix("[]"), text, *[text.removesuffix("^()")] * (letter.indices > 1)]
        for text, font in product(dict.fromkeys(texts), dict.fromkeys(("bold", letter.font))):
            whole = Letter(text, font, letter.indices - 1)
            if near.has(whole, "seen") and (by_letters or self.kind(whole) == VECTOR):
                return whole
        return None

    def _is_bold_number(self, letter: Letter) -> bool:
        """Tell whether a bold letter with an index is only ever used as a coordinate would be."""
        is_shown = self.has((letter, "coordinate"), NUMBER) or self.has(letter, "has all coordinates")
        return (is_shown or "[]" in letter.text) and not self.has(letter, VECTOR)

    def is_coordinate(self, letter: Letter) -> bool:
        return self.whole_of(letter) is not None and self.kind(letter, is_coordinate=True) != VECTOR

    def kind_of_argument(self, letter: Letter, position: int) -> str | None:
        """Return what a function takes, or with position -1 what a set holds."""
        key = (letter._replace(is_applied=False), position)
        levels = (*self.levels(key), *self.levels((key[0][:2], position)))
        return next(filter(None, map(_likeliest, levels)), None)

    def has_general_norm(self) -> bool:
        """Tell whether a norm with no subscript may be another than the Euclidean one."""
        return "Nd" in self.lexicon.sorts or self.nearest("norm", "general", "Euclidean")[:1] == ["general"]

    def declares_general_norm(self) -> bool:
        """Tell whether a declaration that names no norm is about a general one."""
        near = self.section if len(self.region) > 1 else View(self.lexicon, ())
        return self.has_general_norm() and near.nearest("norm", "subscript 2", "plain", "general") != [
            "subscript 2"
        ]

    def dimension(self) -> Node | None:
        """Return how many coordinates vectors have. Of several sizes it is the one that sums run up to."""
        sizes, summed = self.ranges("dimension"), self.usual_range("coordinates")
        return next(iter(sizes)) if len(sizes) == 1 else summed if summed in sizes or not sizes else None
