"""Spelling out what a sentence leaves to its reader: what "it" is, and which the losses are."""

from __future__ import annotations

import re
from contextlib import suppress

from ..errors import InputError
from .grammar import words
from .outline import Formula, Sentence, as_text

FUNCTIONS = frozenset(("f", "F", "g", "h", "l", "ell", "phi", "varphi", "Phi", "psi", "Psi", "R"))
SETS = frozenset(("Omega", "Theta", *"CKSVWX"))
_MODULAR = r"(?:smooth|strongly convex|lipschitz)"
_MINIMISER = r"(?:unique )?(?:global )?minimi[sz]er (N\d+) of (N\d+)"
_DENOTING = [
    (words(pattern), plain)
    for pattern, plain in (
        (r"(?:denote|denoting) by (N\d+)(?= an? | the | its )", r"let \1 be"),
        (r"^(?:\( )?[a-z] ?\d+ [:)] (\S+)", r"\1"),  # the label of an item, such as (A1)
        (r"(?:write|writing) (N\d+) for", r"let \1 be"),
        (r"(?:denote|denoting|abbreviate) (N\d+) (?:by|as) (N\d+)(?= [,;]| and|$)", r"let \2 be \1"),
        (r"(denote by S\d+(?: \w+){0,4}(?: ,)? and) by(?= S)", r"\1 let"),
        (
            r"((?:choose|pick|select|set|take|let) (?:\w+ ){0,4}N\d+) (?:be )?(?:\w+ enough )?so that",
            r"\1 such that",
        ),
        (
            r"((?:picks?|chooses?|plays?|selects?) (?:\w+ ){0,3}(N\d+)) (from|in) ((?:\w+ ){1,4}set (N\d+))",
            r"\1 \3 \4 and \2 is in \5",
        ),
        (r"(?:small|large) enough (?:so |such )?that(?= S)", "such that"),
        (rf"(?:a|the) {_MINIMISER} exists", r"\1 is a minimizer of \2"),
        (
            rf"((?:assume|suppose)(?: that)?) there (?:exists|is) an? {_MINIMISER}",
            r"\1 \2 is a minimizer of \3",
        ),
        (r"((?:assume|suppose)(?: that)?) we have (?=[NS]\d+ (?:closed |proper )*convex)(\S+)", r"\1 \2 is"),
        (r"((?:assume|suppose)(?: that)?) we (?:have|are given)(?= an? | (?:that )?S)", r"\1"),
        (
            rf"({_MODULAR}) and ({_MODULAR}) with (?:constants|parameters) (N\d+) and (N\d+)"
            r"(?: ,)? respectively",
            r"\3 \1 and \4 \2",
        ),
        (
            rf"(N\d+)(?: and| ,) (N\d+) (is|are|be) ({_MODULAR}) with (?:constants|parameters|moduli)"
            r" (N\d+) and (N\d+)(?: ,)? respectively",
            r"\1 \3 \5 \4 and \2 \3 \6 \4",
        ),
        (r"^(?:both )?([NS]\d+(?: and [NS]\d+)?) (is|are) assumed to be", r"assume that \1 \2"),
        (r"(diameter|norms?) do(?:es)? not exceed", r"\1 is at most"),
        (r"(?<=\d )(is|are) always (?=non ?negative|positive)", r"\1 "),
        (r"(?<= a )(?:not necessarily convex|possibly non ?convex) (?:, )?(?=N\d+ smooth)", ""),
        (r"(minimi[sz]er)(?: ,)? which we (?:call|denote(?: by)?) (N\d+)", r"\1 \2"),
        (r"((?:step ?size|learning rate)) (?:set|equal) to(?= S)", r"\1"),
        (
            r"(iterates|sequence(?: N\d+)?) (?:is|are) (?:now |then )?generated (?:by|via|as)(?=(?: :)? S)",
            r"\1 are given by",
        ),
        (r"for (?:any|every) (optimal (?:solution|point)|minimi[sz]er) (N\d+)(?= ,)", r"if \2 is an \1"),
        (rf"for (?:any|every) {_MINIMISER}((?: (?:on|over) N\d+)? ,)", r"if \1 is a minimizer of \2\3"),
    )
]
_INTRODUCES = re.compile(
    r"(?:let|assume|suppose)(?: that)? [NS]0 (?:be|is)"
    rf"(?: (?:an?|and|,|N\d+|convex|differentiable|function|{_MODULAR}))+"
)
_IT = re.compile(
    r"(?:we )?(?:also |further )?(?:assume|suppose)(?: also| further| in addition| moreover)?(?: that)? it"
    rf"(?= is (?:also )?(?:convex|N\d+ {_MODULAR}))"
)
_ROLES = r"(?:(?P<loss>loss(?:es)?|costs?)|(?P<objective>objective)|(?P<penalty>regulari[sz]er))"
_ROLES += r"(?: functions?)?"
_NAMED = words(rf"{_ROLES} [NS](?P<name>\d+)")
_UNNAMED = words(rf"(?:the|all|each|every) {_ROLES}(?= (?:is|are) )")


def lone_name(formula: Formula, scripts: tuple[str, ...] = ("sub",)) -> str:
    """Return the letter of a formula such as `f_t`, `f: V \\to R` or `V \\subset R^d`."""
    with suppress(InputError):
        sides = formula.statements[0].sides if len(formula.statements) == 1 else []
        atoms = [atom for atom in sides[0].atoms if atom.kind not in scripts] if sides else []
        if len(atoms) == 1 and atoms[0].kind == "letter":
            return atoms[0].text
    return ""


def in_plain_words(text: str) -> str:
    """Return a sentence with one wording for each of the ways to name something or to suppose it."""
    for pattern, plain in _DENOTING:
        text = pattern.sub(plain, text)
    return text


def with_antecedent(sentence: Sentence, before: Sentence | None) -> Sentence:
    """Return "assume that it is smooth" with the function that the sentence before is wholly about."""
    found, said = _IT.match(as_text(sentence)), as_text(before) if before else ""
    if not found or before is None or not _INTRODUCES.fullmatch(said):
        return sentence
    first, *others = (x for x in before.items if isinstance(x, Formula))
    if lone_name(first) not in FUNCTIONS or any(lone_name(x) in FUNCTIONS - {"R"} for x in others):
        return sentence
    at, name = found[0].count(" "), Formula(first.statements, first.atoms, sentence.place)
    return Sentence([*sentence.items[:at], name, *sentence.items[at + 1 :]], sentence.place)


def with_names(sentence: Sentence, named: dict[str, Formula | None]) -> Sentence:
    """Return a sentence with the one name that "the losses" have had. Those that it gives go to `named`."""
    text, formulas = as_text(sentence), [x for x in sentence.items if isinstance(x, Formula)]
    for found in _NAMED.finditer(text):
        formula = formulas[int(found["name"])]
        is_function = not formula.is_equation and lone_name(formula) in FUNCTIONS
        if is_function:
            role = next(role for role, said in found.groupdict().items() if said)
            is_other = role in named and lone_name(named[role] or formula) != lone_name(formula)
            named[role] = None if is_other or named.get(role, formula) is None else formula
    unnamed = _UNNAMED.search(text)
    if not unnamed or not (only := named.get(next(x for x, said in unnamed.groupdict().items() if said))):
        return sentence
    end, name = text.count(" ", 0, unnamed.end()) + 1, Formula(only.statements, only.atoms, sentence.place)
    return Sentence([*sentence.items[:end], name, *sentence.items[end:]], sentence.place)
