"""The scripts of a letter: which are part of its name, which are indices, and which are operations."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..language.names import GREEK
from .lexicon import NUMBER, ROUNDS, VECTOR, Letter, View
from .syntax import Node, over
from .uses import bare, bracketed, font_of, is_counting, items_of, letters_in, lone_letter, only_factor

_RATIOS = ("alpha", "beta", "gamma", "rho", "kappa", "delta", "epsilon", "varepsilon", "eta", "q", "r", "c")
_EXPONENTS = ("T", "p", "q", "r", "a", "b", "c", "d", "alpha", "beta", "gamma", "nu")
_HALF = re.compile(r"1/2|\\[a-z]*frac ?(12|\{1\}\{2\})|0?\.5")


class Marked(NamedTuple):
    name: Node  # its parts are its indices, not yet grouped
    operations: list[Node]  # powers, transposes and the like
    doubt: str = ""


def marked(factor: Node, view: View, is_tentative: bool) -> Marked:
    """Return the name that a letter with scripts is, and what is then done to it."""
    base, *scripts = factor.parts
    text, primes, doubt = base.text, "", ""
    rounds: list[Node] = []
    indices: list[Node] = []
    operations: list[Node] = []
    kept = [base]
    for script in sorted(scripts, key=lambda x: not x.kind.startswith("sub")):
        if script.is_a("suplabel", "transpose", "inverse transpose") or script.kind == "bang" or operations:
            operations.append(script)
            continue
        if script.kind in ("sublabel", "suplabel"):
            primes += "'" * script.text.split().count("prime")
            sign = "_" if script.kind == "sublabel" else "^"
            text += "".join(sign + mark for mark in script.text.split() if mark != "prime")
        elif script.kind == "sub":
            label, found = _lowered(text, font_of(base), script.parts[0], view)
            text, indices = label, [*indices, *found]
        else:
            letter = Letter(text + primes, font_of(base), len(indices))
            if (raised := _raised(letter, script.parts[0], view, is_tentative)) is None:
                operations.append(script)
                continue
            label, found, doubt = raised
            text += label
            is_coordinate = indices and lone_letter(script.parts[0]) in ("i", "j")
            indices, rounds = ([*indices, *found], rounds) if is_coordinate else (indices, [*rounds, *found])
        kept.append(script)
    name = Node("name", text + primes, (*rounds, *indices), font_of(base), over(kept))
    return Marked(name, operations, doubt)


def _label(node: Node) -> str:
    """Return a script as part of a name. Its letters stay apart, so that they can be found there."""
    leaves = (part for part in node.walk() if not part.parts or part.kind == "minus")
    signs = {"/": "over", "cdot": "", "times": ""}
    found = ["minus" if x.kind == "minus" else signs.get(x.text, x.text) for x in leaves]
    return "_".join(filter(None, found))


def _lowered(text: str, font: str, script: Node, view: View) -> tuple[str, list[Node]]:
    """Return the name with what of a subscript is a label, and the indices in it."""
    if (atom := bare(script)) and (atom.kind == "number" or len(atom.text) > 1):
        for joined in (f"{text}_{atom.text}", text + atom.text):
            if view.in_text(joined):
                return joined, []
    indices: list[Node] = []
    items = items_of(script)
    is_table = len(items) > 1 and view.has(Letter(text, font, len(items)), "seen")
    for item in items:
        factors = item.parts if item.kind == "product" else ()
        is_pair = len({*factors}) > 1 or [*map(lone_letter, factors)] in (["i", "i"], ["j", "j"])
        if is_pair and all(lone_letter(x) in ROUNDS for x in factors):
            indices += [item.having(factor) for factor in factors]
        elif item.kind == "such that" or is_counting(item, view) or (is_table and lone_letter(item) == "a"):
            indices.append(item)
        elif (whole := _before_half(item)) and is_counting(whole, view):
            text, indices = f"{text}_half", [*indices, whole]
        else:
            text += f"_{_label(item)}"
    return text, indices


def _before_half(index: Node) -> Node | None:
    """Return t for t + 1/2, and t - 1 for t - 1/2."""
    if index.kind != "sum" or not _HALF.fullmatch(str(index.parts[-1]).replace(" ", "").lstrip("-")):
        return None
    one = Node("product", "", (Node("factor", "", (Node("number", "1"),)),))
    return index.having(*index.parts[:-1], *[Node("minus", "", (one,))] * (index.parts[-1].kind == "minus"))


def _is_label(letter: Letter, mark: str, view: View, is_tentative: bool) -> bool:
    """Tell whether a raised letter is no power, as some vector has it. So in w_t^eta and w_{t,i}^eta."""
    if not mark or mark in _EXPONENTS or not letter.stem[0].islower():
        return False
    is_vector = letter.font == "bold" or (view.has(letter, "seen") and view.kind(letter) == VECTOR)
    if is_vector and is_tentative:
        view.note((letter.stem, mark), "label")
    return is_vector or view.has((letter.stem, mark), "label")


def _raised(
    letter: Letter, script: Node, view: View, is_tentative: bool
) -> tuple[str, list[Node], str] | None:
    """Return the label, the indices and the doubt of a superscript, or None if it is a power."""
    inside = bracketed(only_factor(script), "((", "[[") if bare(script) else None
    if letter == Letter("e") and view.kind(Letter("e^()", "", 1)) != VECTOR and not (inside and is_tentative):
        return None
    if inside is not None and all(is_counting(item, view) for item in items_of(inside)):
        is_number = view.kind(letter) == NUMBER
        return "^()", [*items_of(inside)], "its bracketed superscript may be a power" * is_number
    if inside is not None and lone_letter(inside).isupper():  # nobody brackets a power of one letter
        return f"^{lone_letter(inside)}", [], ""
    if script.kind == "list" or (bare(script) and font_of(bare(script) or script)):
        return f"^{_label(script)}", [], ""
    if _is_label(letter, lone_letter(script), view, is_tentative) and not is_counting(script, view):
        return f"^{_label(script)}", [], ""
    if not is_counting(script, view) or (script.parts[0] if script.kind == "sum" else script).kind == "minus":
        return None
    iterate = Letter(f"{letter.text}^()", letter.font, letter.indices + 1)
    is_vector = letter.font == "bold" or view.has(iterate, VECTOR) or view.kind(letter) == VECTOR
    is_known = (is_vector and letter.stem[0].islower()) or view.has(iterate[:2], "iterate")
    if not (letters := letters_in(script)):
        is_first = str(script) in ("0", "1") and letter.stem not in ROUNDS
        is_index = is_first and (is_known or view.kind(letter) != NUMBER)
    elif lone_letter(script) == "T":
        is_index = False  # it is a transpose, unless no vector follows
    else:
        is_ratio = letter.stem in _RATIOS and not view.has("superscripts", "iterate")
        is_usual = is_ratio or (letter.stem in (*ROUNDS, "T") and not letter.indices)
        is_number = view.kind(letter) == NUMBER and (not letter.indices or letter.stem in GREEK.values())
        is_number &= (
            letter.stem not in "uvwxyz" or view.has(letter, "compared") or bool(view.sort_in_text(letter))
        )
        is_always_raised = len(view.region) > 1 and not view.has(letter[:2], "bare") and not letter.indices
        if is_always_raised and view.has("superscripts", "iterate") and letter.stem not in (*ROUNDS, "T"):
            is_usual = is_number = False  # a step size gamma^k, in a paper that has no gamma
        is_index = is_known or (bool(letters & {*ROUNDS, "T", "K", "N"}) and not is_usual and not is_number)
    return ("^()", [script], "its superscript may be a power" * (not is_known)) if is_index else None
