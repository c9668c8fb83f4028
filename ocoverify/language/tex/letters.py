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
from .shapes import (
    COUNTERS,
    ROUNDS,
    Uses,
    bracketed,
    is_counter,
    is_named,
    is_token,
    is_tree,
    leaves,
    lone_name,
    only,
    script_of,
)

_USUAL_FUNCTIONS = re.compile(r"(ell|l|f|F|psi|phi|varphi|Psi|Phi|Gamma|grad)(_.*|'*)|Pi_.*")
_USUAL_RATIOS = ("alpha", "beta", "gamma", "rho", "kappa", "q", "r")
_USUAL_ARRAYS = ("w", "g", "l", "ell")  # of weights, gradients and losses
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
        rounds, indices, coordinates, operations = [], [], [], []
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
                indices += self.indices_in(script)
            elif is_tree(script, "sup") and _is_coordinate(factor, script):
                coordinates.append(script.children[0])
            elif is_tree(script, "sup") and stem != "e" and (inside := self.raised_index(factor, script)):
                rounds.append(inside)
                raised += "()"
            else:
                operations.append(script)
        every = rounds + indices + coordinates
        return Letter(stem + primes, font, len(every), raised, differentiated), every, operations

    def indices_in(self, script: Any) -> list[lark.Tree]:
        """a_{ij} has two, if sums run over both."""
        term = only(script, "term")
        names = [] if term is None else [lone_name(factor) for factor in term.children]
        if len(set(names)) > 1 and set(names) <= {*self.uses.bound, *self.scope.latex_ranges} - {None}:
            return [_alone(factor) for factor in term.children]
        return script.children[0].children

    def raised_index(self, factor: Any, script: Any) -> Any:
        """What stands in a superscript that is no power: x^{(t)}, w_i^t, and x^{t+1} of a vector."""
        if inside := _bracketed_index(script):
            return inside
        (font, stem), marks = factor.children[0].split(":"), leaves(script)
        if not is_counter(script) or marks[0].type == "SIGN" or not stem[0].islower():
            return None
        if font == "bold" or (self.gives_vector(stem) and not self.is_bold(stem)):
            is_index = marks in (["0"], ["1"]) or (marks[0].type == "NAME" and marks != [":T"])
        else:
            is_entry = lone_name(script_of(factor, "sub")) in (":i", ":j")
            is_index = is_entry and stem in _USUAL_ARRAYS and marks[0] == ":t"
        return script.children[0] if is_index else None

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
                        shapes = "([" if letter.stem.startswith("Pi_") else "("
                        self.note_use(letter, operations, bracketed(following, shapes))
                    inner_parts = [*indices, *operations]
                pending += [inner for inner in inner_parts if isinstance(inner, lark.Tree)]
        for letter in sorted(seen, key=lambda x: (x.font != "bold", not x.indices, x.indices, x[:4])):
            self.name(letter, {other.stem for other in seen})

    def note_use(self, letter: Letter, operations: list[Any], inside: Any) -> None:
        """Nobody brackets a lone factor, so a(x) is a function; a^2(x + y) is a product."""
        needs_none = inside is not None and (len(inside.children) > 1 or _needs_no_brackets(inside))
        is_factor = operations or (letter.stem == "eta" and inside is not None and not is_counter(inside))
        if inside is None or "⊤" in operations:
            self.unapplied.add(letter)
        elif not operations and needs_none:
            self.applied.add(letter)
        elif is_factor and not needs_none and not _is_usual_function(letter):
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


def may_be_iterate(letter: Letter, operations: list[Any]) -> bool:
    """Whether it is like x^{t+1} or x^0, and unlike \\beta^t."""
    if not operations or not is_tree(operations[0], "sup") or letter.stem.split("_")[0] in _USUAL_RATIOS:
        return False
    if f":{letter.stem}" in COUNTERS:
        return False
    marks = leaves(operations[0])
    return marks in (["0"], ["1"]) or (is_counter(operations[0]) and marks[0] in ROUNDS)


def takes_any_brackets(letter: Letter) -> bool:
    return letter.font == "word" or letter.stem.startswith("Pi_")


def _alone(factor: Any) -> lark.Tree:
    return lark.Tree("relation", [lark.Tree("sum", [lark.Tree("term", [factor])])])


def _is_coordinate(factor: Any, script: Any) -> bool:
    """Whether it is like w_t^i, which is w_{t,i}."""
    font, stem = factor.children[0].split(":")
    is_of_a_round = leaves(script_of(factor, "sub"))[0] == ":t" and lone_name(script) in (":i", ":j")
    return is_of_a_round and not font and stem.split("_")[0] in (*_USUAL_ARRAYS, "x", "y", "p")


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
    """Make one letter, grad_f, of \\nabla f, and of the \\nabla_x f in \\nabla_x f(x)."""
    joined: list[Any] = []
    for part, argument in zip(term.children, [*term.children[2:], None, None], strict=False):
        if is_tree(part, "factor") and is_token(atom := part.children[0], "NAME"):
            if joined and lone_name(joined[-1]) == "bold:grad":
                joined.pop()
                font, text = atom.split(":")
                part.children[:1] = [atom.update(value=f"bold:grad_{text}"), lark.Token("FONT", font)]
            elif atom.endswith(":nabla"):
                part.children[0] = atom.update(value="bold:grad")
                if (name := lone_name(script_of(part, "sub"))) and name == lone_name(bracketed(argument)):
                    part.children[1:] = [x for x in part.children[1:] if not is_tree(x, "sub")]
        joined.append(part)
    term.children = joined
