"""What the prose of a paper shows of its letters and its notation, wherever that stands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..errors import InputError
from ..language.nodes import Expr
from ..latex.grouping import Grouping
from ..latex.lexicon import MATRIX, SET, VECTOR, View, letter_of
from ..latex.names import Names
from ..latex.syntax import Node
from ..latex.terms import note_introduced
from . import grammar
from .distributions import sizes_in
from .phrases import Phrase, subject_of
from .roles import Analysis

_TRAITS = {
    "matrix": MATRIX,
    "complex": "complex",
    "vector": VECTOR,
    "set": SET,
    "number": "said number",
    "integer": "integer",
}
_MATRICES = re.compile(
    rf"((?:[NS]\d+(?: ,| and| , and)? )+)(?:is|are|be|denotes?) (?:\w+ ){{0,4}}"
    rf"(?:{grammar.SORTS['matrix']})\b"
)
_RANDOM = re.compile(r"((?:[NS]\d+(?: ,| and| , and)? )+)(?:is|are|be|denotes?) (?:(?!not)\w+ ){0,4}random")
_LISTED = grammar.words(
    r"N(\d+) (?:be|is|denotes?) (?:(?!coordinate|entry|component)[a-z]+ ){1,5}N\d+ th"
    r" (?:iterate|sample|example|(?:data |training )?point|worker|vector)"
)
_FIRST_FEW = grammar.words(r"(?:first|last|top) N(\d+) (?:coordinates|entries|components)")
_INTRODUCED = grammar.words(r"let N(\d+) (?:be|denote)(?! (?:the|this) (?:\w+ )?term| as| defined)")
_ARMS = grammar.words(r"experts?|arms?|bandits?|(?:any|each|every|best|N\d+) actions?")
_COUNTED = grammar.words(r"N(\d+) (?:experts|arms|armed|actions)")
_DESCRIBED = grammar.words(r"(?:let(?= N\d+ (?:be|denote))|write(?= N\d+ for)) N(\d+)")
_A_MEAN = grammar.words(r"N(\d+) (?:be|is|denotes) the (?:expected|population|mean|average)")
_OUTSIDE = grammar.words(r"new|fresh|not|after|beyond|outside|later|further|test|unseen")
_NO_MINIMISER = grammar.words(
    r"N(\d+) (?:be|is|denotes?) (?:an?|the|any) (?:stationary|critical|saddle|local)"
)
_STEP_SIZE = r"(?:steps|step ?sizes?|learning rates?)"
# Each is what some words show of the conventions on ranges.
_ON_RANGES = {
    ("rounds", "past the horizon"): grammar.words(r"(?:after|beyond|past) the (?:horizon|last round)"),
    ("sums", "over some"): grammar.words(r"sums? (?:\w+ ){0,2}(?:runs?|ranges?|taken) over(?! all)"),
    ("objective", "maximised"): grammar.MAXIMISES,
    ("step sizes", "signed"): grammar.words(
        rf"{_STEP_SIZE} (?:(?!not|never)\w+ ){{0,8}}"
        r"(?:(?:either|any|arbitrary) sign|(?:be|become|or) negative)",
        rf"(?<!non )negative {_STEP_SIZE}",
    ),
}
_ON_THE_SPACE = re.compile(r"(?:^|(?::|\\colon) ?)\\mathbb ?\{?R\}?\^")  # as a function's domain
_REAL = grammar.words("reals?|continuous|condition number")
_PLAIN_NORM = re.compile(
    r"(?:\\left)?(?:\\\||\|\||\\l?Vert) ?(?:\\cdot|[a-z]) ?(?:\\right)?(?:\\\||\|\||\\r?Vert)(?: ?:?=.*)?"
)
_TWO = re.compile(r"(\\ell|[lL])[_^]\{?2\}?|2|.*= ?(\\sqrt ?\{(\\langle|.\^(T|\\top)).*|.*_\{?2\}?)")


def _inverted(node: Node) -> Node:
    """Return c for 1/c or c^{-1}, and any other node as it is."""
    if node.kind == "fraction" and node.parts[0].is_a("number", "1"):
        return node.parts[1]
    return node.parts[0] if node.kind == "power" and str(node.parts[1]).strip("{}") == "-1" else node


def _names(trees: Iterable[Node], view: View, *, or_inverse: bool = False) -> Iterator[Node]:
    for tree in trees:
        with suppress(InputError):
            node = Grouping(view, is_tentative=True).group(tree)
            if (node := _inverted(node) if or_inverse else node).kind in ("name", "call"):
                yield node


def _subjects(pattern: re.Pattern[str], analysis: Analysis) -> list[Node]:
    numbers = (n for found in pattern.finditer(analysis.text) for n in re.findall(r"\d+", found[1]))
    return [x for n in numbers for x in subject_of(analysis.formulas[int(n)])]


def _shapes(analysis: Analysis) -> Iterator[str]:
    """Yield what a sentence shows of the matrices that it names."""
    yield from (shape for shape, pattern in grammar.NOT_SQUARE.items() if analysis.says(pattern))
    for formula in (x for x in analysis.formulas if not x.is_relation and not x.display):
        rows, cross, columns = "".join(str(formula.whole).split()).partition(r"\times")
        if cross:
            yield "square" if rows == columns else "rectangular"


def note_hints(analysis: Analysis, view: View) -> None:
    """Add to the lexicon what a sentence says of the sorts of letters, and of notation."""
    formulas = analysis.formulas
    for phrase in analysis.phrases:
        _note_noun(phrase, view, is_real=analysis.says(_REAL))
    matrices = [x for phrase in analysis.phrases if phrase.noun == "matrix" for x in phrase.names]
    for name in _names(_subjects(_MATRICES, analysis), view):
        view.note(letter_of(name), MATRIX)
    for name in _names([*matrices, *_subjects(_MATRICES, analysis)], view):
        for shape in _shapes(analysis):
            view.note(letter_of(name), shape)
            view.note((letter_of(name).stem, name.style), shape)
    random = [x for phrase in analysis.phrases if phrase.chance == "random" for x in phrase.names]
    for name in _names([*random, *_subjects(_RANDOM, analysis)], view):
        view.note(letter_of(name), "random")
        view.note(letter_of(name), "likely number" if "random variable" in analysis.text else "seen")
    for pattern, trait in ((_LISTED, "no coordinate"), (_FIRST_FEW, "no dimension")):
        for name in _names(_subjects(pattern, analysis), view):
            view.note(letter_of(name), trait)
    for tree in _subjects(_INTRODUCED, analysis):
        note_introduced(tree, view)
    if analysis.says(grammar.ENTROPY) and any(
        str(x.whole).startswith("H") for x in formulas if not x.display
    ):
        view.note("entropy", "named")
    for found in grammar.POSITIVE.finditer(analysis.text):
        for name in _names(subject_of(formulas[int(found[found.lastindex or 1])]), view, or_inverse=True):
            view.note(letter_of(name), "positive")
    for size in sizes_in(analysis.text, formulas):
        view.note_range("dimension", size)
        view.note(letter_of(size), "integer")
    if any(_ON_THE_SPACE.search(str(x.whole)) for x in formulas if not x.display):
        view.here.note("whole space", "named")
    if analysis.says(_ARMS):
        view.note("experts or arms", "seen")
    _note_against_conventions(analysis, view)
    for notation, pattern in grammar.OTHER_MEANINGS.items():
        if analysis.says(pattern):
            view.note(notation, "has another meaning")
    written = [str(formula.whole) for formula in formulas if not formula.display]
    is_about_norm = any(
        _PLAIN_NORM.fullmatch(x)
        and ("cdot" in x or ("=" in x and analysis.mentions[:1] and analysis.mentions[0].role == "define"))
        for x in written
    )
    is_general = analysis.says(grammar.GENERAL_NORM)
    if (
        is_about_norm
        and not is_general
        and (analysis.says(grammar.EUCLIDEAN) or any(map(_TWO.fullmatch, written)))
    ):
        view.note("norm", "Euclidean")
    elif is_about_norm or is_general:
        view.note("norm", "general")


def _note_against_conventions(analysis: Analysis, view: View) -> None:
    """Note the words with which a name or a range is not what a convention would take it to be."""
    for name in _names(_subjects(_DESCRIBED, analysis), view):
        view.note(("prose", letter_of(name)), "described")
        if analysis.says(_OUTSIDE):
            view.note(("prose", letter_of(name)), "out of range")
    described = (analysis.formulas[int(x[1])].whole for x in _DESCRIBED.finditer(analysis.text))
    if any(str(x).replace(" ", "") == r"\mathbb{E}" for x in described) and "space" not in analysis.text:
        view.note("board E", "is no space")
    for name in _names(_subjects(_A_MEAN, analysis), view):
        view.note(letter_of(name)._replace(is_applied=True), "with no sample")
    for name in _names(_subjects(_COUNTED, analysis), view):
        view.note(("prose", letter_of(name)), "counts the arms")
        view.note("experts or arms", "counted")
    if any("star" in x.text for x in _names(_subjects(_NO_MINIMISER, analysis), view)):
        view.note("starred point", "no minimiser")
    for (subject, trait), pattern in _ON_RANGES.items():
        if analysis.says(pattern):
            view.note(subject, trait)


def is_said(name: Expr, trait: str, view: View, names: Names) -> bool:
    """Tell whether the prose of a section has shown a name to be what no convention covers."""
    letter = names.letters.get(name.name) if name.is_Symbol else None
    return letter is not None and view.nearby.has(("prose", letter), trait)


def _note_noun(phrase: Phrase, view: View, *, is_real: bool) -> None:
    for name in _names(phrase.names if phrase.chance in ("fixed", "constant") else (), view):
        if phrase.chance == "fixed" or not name.parts:  # a "constant" c_t may be so only given the past
            view.note(letter_of(name), "fixed")
    for name in _names(phrase.names if phrase.noun else (), view):
        letter = letter_of(name)
        if phrase.noun == "function":
            view.note(letter._replace(is_applied=False), "function")
            view.note(letter[:2], "function")
        elif phrase.noun in _TRAITS and name.kind == "name":
            view.note(letter, _TRAITS[phrase.noun])
            view.note((letter.stem, letter.font), _TRAITS[phrase.noun].removeprefix("said "))
        if phrase.noun == "number":
            view.note(letter[:2], "value")
            view.note(letter, "said real" if is_real else "seen")
