"""Which name of the scope each letter of a block stands for, and whether it is a function."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import lark
from sympy import Lambda

from ..functions import constant
from ..names import GREEK, spelt_out
from ..nodes import sort_of
from ..sorts import INT, REAL, VEC, Sort, curried, result_of
from ..text import Scope
from ..trees import free_names, opened
from .shapes import COUNTERS, Uses, bracketed, is_counter, is_named, is_token, is_tree, lone_name, only

_USUAL_FUNCTIONS = re.compile(r"(ell|l|f|F|psi|phi|varphi|Psi|Phi|Gamma|grad)(_.*|'*)|Pi_.*")
_OTHER_SPELLINGS = {"ell": ["l"], "lambda": ["lam"], "epsilon": ["eps"], "varepsilon": ["epsilon", "eps"]}
_OTHER_SPELLINGS |= {"varphi": ["phi"]}


class Letter(NamedTuple):
    """A name as it is printed, apart from the values of its indices."""

    stem: str
    font: str
    indices: int
    raised: str = ""  # what of it stands in a superscript, so that x^* is not x_* and x^{(t)} is not x_t
    differentiated: str | None = None  # the font of f, in the gradient of f

    def note(self, name: str) -> str | None:
        """For the user, if its name is not the one that they would expect."""
        if not name.rstrip("'").endswith("_"):
            return None
        first = re.sub("_+('*)$", r"\1", name)
        how = "a superscript" if self.raised else "an index" if self.indices else "no index"
        return f"{name} is the {self.font or 'plain'} {first} with {how}, as the name {first} has another use"


class Letters:
    """A letter keeps its name in all that a scope reads, and no other letter gets that name."""

    def __init__(self, scope: Scope, hints: Mapping[str, Sort], functions: Iterable[str], uses: Uses) -> None:
        self.scope, self.functions, self.uses = scope, set(functions), uses
        self.sorts = {**hints, **scope.sorts, **{name: _shape(x) for name, x in scope.abbreviations.items()}}
        self.names = scope.latex_names
        self.unapplied: set[Letter] = set()
        self.applied: set[Letter] = set()

    def is_known(self, name: str) -> bool:
        return name in self.sorts or name in self.scope.declared or name in self.functions

    def split(self, factor: Any) -> tuple[Letter, list[lark.Tree], list[Any]]:
        """A letter, its indices, and the scripts that are operations on it."""
        font, stem = factor.children[0].split(":")
        rounds, indices, operations = [], [], []
        primes, raised, differentiated = "", "", None
        for script in factor.children[1:]:
            if script == "'":
                primes += "'"
            elif is_token(script, "FONT"):
                differentiated = str(script)
            elif isinstance(script, lark.Token) and script.type != "BANG" and script != "⊤":
                stem += f"_{script}"
                raised += script * (script.type == "SUPLABEL")
            elif is_tree(script, "sub") and (label := self.label(stem, script)):
                stem = label
            elif is_tree(script, "sub"):
                indices += script.children[0].children
            elif is_tree(script, "sup") and stem != "e" and (inside := _bracketed_index(script)):
                rounds.append(inside)
                raised += "()"
            else:
                operations.append(script)
        letter = Letter(stem + primes, font, len(rounds + indices), raised, differentiated)
        return letter, rounds + indices, operations

    def label(self, stem: str, script: Any) -> str | None:
        """The name, if a subscript is part of it, as in B_\\psi or in a declared beta1."""
        factor = only(script)
        if (
            factor is None
            or len(factor.children) > 1
            or not isinstance(atom := factor.children[0], lark.Token)
        ):
            return None
        font, _, text = atom.rpartition(":")
        if atom.type == "NUMBER" or len(text) > 1:
            for joined in (f"{stem}_{text}", stem + text):
                if self.is_known(joined):
                    return joined
        is_greek = text in GREEK.values() and text not in ("tau", "ell")
        if atom.type != "NAME" or atom in self.uses.bound:
            return None
        is_set = stem == "Pi" and atom not in COUNTERS
        if font or is_greek or is_set or isinstance(self.sorts.get(text), tuple):
            meaning = self.scope.abbreviations.get(stem)
            return stem if meaning is not None and text in free_names(meaning) else f"{stem}_{text}"
        return None

    def survey(self, trees: Iterable[Any]) -> None:
        """See how each letter is used in the whole block, and then name them all."""
        seen: dict[Letter, None] = {}
        pending = list(trees)
        for term in [term for tree in pending for term in tree.find_data("term")]:
            join_gradients(term)
        while pending:
            tree = pending.pop()
            for part, following in zip(tree.children, [*tree.children[1:], None], strict=True):
                inner_parts = [part]
                if is_named(part):
                    letter, indices, operations = self.split(part)
                    if (letter.font, letter.stem) != ("board", "R"):
                        seen[letter] = None
                        self.note_use(letter, operations, bracketed(following))
                    inner_parts = [*indices, *operations]
                pending += [inner for inner in inner_parts if isinstance(inner, lark.Tree)]
        for letter in sorted(seen, key=lambda x: (x.font != "bold", not x.indices, x.indices, x[:4])):
            self.name(letter, {other.stem for other in seen})

    def note_use(self, letter: Letter, operations: list[Any], inside: Any) -> None:
        """Nobody brackets a lone factor, so a(x) is a function; a^2(x + y) is a product."""
        needs_none = inside is not None and (len(inside.children) > 1 or _needs_no_brackets(inside))
        if inside is None or "⊤" in operations:
            self.unapplied.add(letter)
        elif not operations and needs_none:
            self.applied.add(letter)
        elif operations and not needs_none and not _is_usual_function(letter):
            self.unapplied.add(letter)

    def name(self, letter: Letter, stems: Iterable[str] = ()) -> str:
        """Where one letter has two uses, as in x and x_t, the second one's name gains an underscore."""
        if letter not in self.names:
            spellings = [
                name for name in (*self.sorts, *self.scope.declared) if spelt_out(name) == letter.stem
            ]
            spellings += [
                x for x in _OTHER_SPELLINGS.get(letter.stem, ()) if self.is_known(x) and x not in stems
            ]
            name = first = spellings[0] if spellings else letter.stem
            while name in self.names.values() or not self.suits(letter, name):
                name = re.sub("('*)$", r"_\1", name, count=1)
            self.names[letter] = name
            is_vector = self.gives_vector(first) and not self.is_bold(first)
            if (is_vector or letter.font == "bold") and name not in self.scope.abbreviations:
                self.scope.declare(vectors=[name])
        return self.names[letter]

    def is_bold(self, name: str) -> bool:
        return any(getattr(letter, "font", "") == "bold" for letter, x in self.names.items() if x == name)

    def suits(self, letter: Letter, name: str) -> bool:
        if constant(name) is not None and (name != "pi" or letter.indices or letter.font):
            return False
        if name not in self.sorts:
            return not (letter.font == "bold" and self.scope.declared.get(name) == INT)
        is_scalar = name in self.scope.sorts and not self.gives_vector(name)
        return _count_indices(self.sorts[name]) == letter.indices and not (
            letter.font == "bold" and is_scalar
        )

    def gives_vector(self, name: str) -> bool:
        return self.scope.declared.get(name) == VEC or result_of(self.sorts.get(name, REAL)) == VEC

    def vector_of(self, letter: Letter, last_index: Any) -> str | None:
        """The vector whose coordinate this is, as x_i is of a bold x and x_{t,i} of a vector x_t."""
        if letter.font or lone_name(last_index) not in (":i", ":j", ":k"):
            return None
        shorter = letter._replace(indices=letter.indices - 1)
        whole = [shorter._replace(font="bold"), *[shorter] * (letter.indices > 1)]
        names = [self.names[other] for other in whole if other in self.names]
        if (
            _count_indices(self.sorts.get(letter.stem, REAL)) == letter.indices - 1
            and letter.stem in self.sorts
        ):
            names.append(letter.stem)
        return next(filter(self.gives_vector, names), None)

    def is_matrix(self, letter: Letter) -> bool:
        """A capital that is known to map vectors to vectors needs no brackets round its argument."""
        sort = self.sorts.get(self.name(letter), REAL)
        while isinstance(sort, tuple) and sort[0] == INT:
            sort = sort[1]
        return sort == (VEC, VEC) and letter.stem[0].isupper()

    def is_function(self, letter: Letter) -> bool | None:
        """None if nothing shows whether brackets after the letter hold an argument or a factor."""
        name = self.name(letter)
        if name in self.functions:
            return True
        if name in self.sorts:
            sort = self.sorts[name]
            for _ in range(letter.indices):
                sort = sort[1]
            return isinstance(sort, tuple)
        if self.scope.declared.get(name) == INT or name == "pi":
            return False
        if letter in self.unapplied:
            return None if letter in self.applied else False
        if letter in self.applied or _is_usual_function(letter):
            return True
        return False if letter.stem == "eta" and letter.indices else None  # the step size of a round


def _bracketed_index(script: Any) -> Any:
    """What stands in x^{(t)}, x^{(t+1)} or x^{(0)}, which are not powers."""
    factor = only(script)
    inside = bracketed(factor) if factor is not None and len(factor.children) == 1 else None
    return inside if inside is not None and (lone_name(inside) or is_counter(inside)) else None


def _is_usual_function(letter: Letter) -> bool:
    return letter.font == "word" or bool(_USUAL_FUNCTIONS.fullmatch(letter.stem))


def _shape(meaning: Any) -> Sort:
    """Which arguments an abbreviation takes."""
    if not isinstance(meaning, Lambda):
        return REAL
    variable, _, body = opened(meaning)
    return curried(sort_of(variable), _shape(body))


def _count_indices(sort: Sort) -> int:
    return 1 + _count_indices(sort[1]) if isinstance(sort, tuple) and sort[0] == INT else 0


def _needs_no_brackets(inside: lark.Tree) -> bool:
    factor = only(inside)
    return factor is not None and isinstance(factor.children[0], lark.Token)


def join_gradients(term: Any) -> None:
    """Make one letter, grad_f, of \\nabla f."""
    joined: list[Any] = []
    for part in term.children:
        if is_tree(part, "factor") and is_token(atom := part.children[0], "NAME"):
            if joined and lone_name(joined[-1]) == "bold:grad":
                joined.pop()
                font, text = atom.split(":")
                part.children[:1] = [atom.update(value=f"bold:grad_{text}"), lark.Token("FONT", font)]
            elif atom.endswith(":nabla"):
                part.children[0] = atom.update(value="bold:grad")
        joined.append(part)
    term.children = joined
