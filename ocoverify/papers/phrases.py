"""Declarations in a paper's prose, such as "let f be convex and L-smooth", and the sorts that nouns give."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ..errors import InputError
from ..latex.declarations import Declaration
from ..latex.syntax import Node
from ..latex.uses import bare, items_of, letters_in, only_factor
from .grammar import SORTS, any_of
from .outline import Formula, Sentence
from .sequences import by_its_entry

_F = r"[NS]\d+"
NAMES = (
    r"(?:(?P<relation>S)|N)(?P<first>\d+)(?:(?: ,| and| , and) [NS](?!(?P=first) )\d+"
    r"(?!\d| (?:strongly|smooth|lipschitz|gradient|exp))(?(relation)(?! is | has )))*"
)
_CONSTANT = r"(?:N\d+|\d+)"
_PROPERTY = {
    "strongly convex": rf"(?:{_CONSTANT} )?strong(?:ly)? convex",
    "smooth": rf"(?:{_CONSTANT} )?(?:(?:strongly |lipschitz )?smooth|gradient lipschitz)",
    "Lipschitz": rf"(?:{_CONSTANT} )?lipschitz(?: continuous)?",
    "exp-concave": rf"(?:{_CONSTANT} )?exp ?concave",
    "convex": r"(?:strictly )?convex(?! concave)",
    "concave": r"(?:strictly )?concave",
    "positive definite": r"positive definite",
    "positive semidefinite": r"positive semi ?definite|psd",
    "symmetric": r"symmetric",
    "invertible": r"(?:invertible|non ?singular)(?= matri)",
    "random": r"random",
    "deterministic": r"deterministic",
    ">": r"(?:strictly )?positive",
    ">=": r"non ?negative",
    "falling": r"non ?increasing|(?:strictly )?decreasing",
    "rising": r"non ?decreasing|(?:strictly )?increasing",
    "regular": r"(?:everywhere )?differentiable(?: everywhere)?"
    r"|closed|proper|non ?empty|fixed|(?<=[a-z] )given",
    "": (
        r"(?:twice |continuously )+differentiable|continuous|compact|open|coercive|finite|measurable"
        r"|bounded(?: (?:from )?(?:above|below)(?! by))?"
        r"|lower semi ?continuous|lsc|sub ?differentiable|(?:possibly |potentially )?non ?(?:convex|smooth)"
        r"|N\d+ pl"
    ),
    "idle": r"constant(?= step| learning)|real|square|real valued|(?<!for )(?:any|arbitrary)",
}
ADJECTIVE = any_of(*_PROPERTY.values())
ADJECTIVES = rf"{ADJECTIVE}(?:(?: ,|(?: ,)? and(?: is| are)?)?(?: also)? {ADJECTIVE})*"
NOUN = any_of(*SORTS.values())
USED_AS = (
    r"(?:(?:decision|feasible|constraint|action|objective|loss|cost|regulari[sz]ation|potential|initial"
    r"|starting) )?"
)
THING = rf"{USED_AS}(?P<noun>{NOUN}|sequence)"
SEQUENCE = r"(?:(?P<order>(?:non ?)?(?:in|de)creasing |positive |arbitrary )?(?:sequences?|family) of )?"
_CLAUSE_ENDS = r"(?= [,;:)]| and | then | where |$)"
_QUANTITY = r"(?:quantity|distance|sum|gap|average|ratio|difference|gradient)"
_THE_FUNCTION = r"(?:the (?:objective )?function )?"
_OPTIMUM = r"(?:unique )?(?:global )?(?:minimi[sz]er|optimum|optimal (?:point|solution))"
_ON = (
    r"(?: (?:on|over|in) (?:the |a )?(?P<setlike>(?:closed |compact |convex )*)(?:set "
    r"|domain )?(?P<V>N\d+)(?! norm))?"
)
NORM = (
    r"(?:with respect to|wrt|in|(?:for|under|relative to)(?= the (?:N\d+ )?norm)) "
    r"(?:the |a |some )?(?P<norm>(?:norm )?N\d+(?: norm)?"
    r"|euclidean norm|norm)(?:(?: ,)? (?:with|and) (?:its )?dual(?: norm)? N\d+)?"
)
_NORM = rf"(?:(?: ,)? {NORM})?"
IS = r"(?:is|are|be|being|to be|denotes?|stands for)"
_WITH = (
    r"(?:(?: ,)? with (?:a |the )?(?P<kind>lipschitz |smoothness |(?:strong )?convexity )?"
    r"(?:constant|parameter|modulus) (?:of )?(?P<c>[NS]\d+))?"
)
_END = (
    r"(?= |$)(?! (?:on|over|in|near|around|at|relative|with respect|wrt|along|outside|away|combination"
    r"|hull|conjugate|parts?|orthant|cone)\b)"
)
_PATTERNS = [
    (word, re.compile(rf"(?<!\S){pattern}{_END}"))
    for word, pattern in (
        (
            "gradient of",
            rf"(?:the )?gradients? of (?P<f>{NAMES}) {IS} (?P<c>{_CONSTANT}) lipschitz"
            rf"(?: continuous)?{_ON}{_NORM}",
        ),
        (
            "gradient of",
            rf"(?P<c>N\d+) {IS} the lipschitz constant (?:of|for) the gradient of (?:the function )?"
            r"(?P<f>N\d+)",
        ),
        (
            "constant of",
            rf"(?P<c>{_F}) {IS} the (?P<kind>smoothness|strong convexity|lipschitz) "
            rf"(?:constant|parameter|modulus) of {_THE_FUNCTION}(?P<f>N\d+){_ON}{_NORM}",
        ),
        ("least", rf"(?P<c>N\d+) {IS} the (?:minimum|minimal) value of (?P<f>N\d+){_CLAUSE_ENDS}"),
        (
            "independent",
            rf"(?P<X>N\d+) (?:and|,) (?P<Y>N\d+) {IS} (?:two )?independent(?: random (?:variables|vectors))?"
            r"(?! of| given| cond)",
        ),
        ("independent", rf"(?P<X>N\d+) {IS} independent of (?P<Y>N\d+)(?! given| cond)"),
        ("known", rf"(?P<X>N\d+) {IS} (?P<F>N\d+) measurable"),
        ("known", rf"(?P<X>N\d+) {IS} measurable (?:with respect to|wrt) (?P<F>N\d+)"),
        ("unbiased", rf"(?P<X>N\d+) {IS} an unbiased estimat(?:e|or) (?:of|for) (?P<Y>N\d+)"),
        ("martingale difference", rf"(?P<X>N\d+) {IS} a martingale difference(?: sequence)?"),
        ("drawn", rf"(?P<X>N\d+) {IS} (?:drawn|sampled) (?:from|according to) (?P<p>N\d+)"),
        ("distribution", rf"(?P<p>N\d+) {IS} (?:a probability vector|in the (?:probability )?simplex)"),
        (
            "distribution",
            rf"(?P<p>N\d+) {IS} an? (?:probability )?distribution (?:over|on) (?:the )?(?:N\d+ )?"
            r"(?:experts|arms|actions)",
        ),
        (
            "uniform",
            rf"(?P<p>N\d+) {IS} the uniform distribution (?:over|on) the (?:N\d+ )?(?:experts|arms)",
        ),
        ("invertible", rf"(?P<A>N\d+) {IS} non ?singular"),
        ("diameter", rf"(?P<V>{_F}) has (?:a )?diameter (?:of )?(?:at most |bounded by )?(?P<c>{_F})"),
        (
            "subgradient",
            rf"(?P<g>{_F}) {IS} (?:an?|the|any) sub ?gradient of (?P<f>N\d+) at (?:the point )?(?P<x>N\d+)",
        ),
        ("gradient", rf"(?P<g>{_F}) {IS} the gradient of (?P<f>N\d+) at (?P<x>N\d+)"),
        (
            "projection",
            rf"(?P<x>{_F}) {IS} (?:an?|the) (?:euclidean |orthogonal )?projection of (?P<z>N\d+) on ?"
            r"(?:to)? (?:the set )?(?P<V>N\d+)",
        ),
        (
            "minimiser",
            rf"(?P<x>{_F}) (?:minimi[sz]es?|(?:,|{IS}) (?:an?|the|any|one of the) (?:global "
            rf"|unique )?(?:minimi[sz]ers?|optimi[sz]er|minimum point|(?<=a global )minimum) of) "
            rf"{_THE_FUNCTION}(?P<f>N\d+){_ON}",
        ),
        (
            "minimiser",
            rf"{_THE_FUNCTION}(?P<f>N\d+) (?:(?:has|admits) an? (?:unique )?(?:global )?minimi[sz]er"
            rf"|(?:attains|achieves) its (?:global )?minimum at(?: a point| the point)?) (?P<x>{_F}){_ON}",
        ),
        (
            "minimiser",
            rf"the (?:global )?minimum of (?P<f>N\d+){_ON} is (?:attained|achieved) at(?: a point)? "
            r"(?P<x>N\d+)",
        ),
        ("minimiser", rf"(?P<x>N\d+) {IS} (?:an?|the|any|its) {_OPTIMUM}{_CLAUSE_ENDS}"),
        ("minimiser", rf"(?P<f>{_F}) is minimised at (?P<x>{_F})"),
        (
            "floor",
            rf"(?:the (?:objective )?function )?(?P<f>{_F}) {IS} "
            r"(?:bounded (?:from )?below|lower bounded) by (?P<c>N\d+)",
        ),
        (
            "in",
            rf"(?P<a>N\d+) (?:{IS} (?:an?|any) (?:arbitrary |fixed )?(?:point|element|(?:real )?number) "
            r"(?:in|of)|(?:lies?|is|are|be|takes? (?:its |their )?values) in|belongs? to) "
            r"(?:the (?:interval|range) )?(?P<b>N\d+)(?: interval)?",
        ),
        (
            "between",
            rf"(?P<a>N\d+) (?:{IS}|lies?) between (?P<b>{_CONSTANT}) and (?P<c>{_CONSTANT}){_CLAUSE_ENDS}",
        ),
        (
            "length",
            r"(?P<a>N\d+) (?:(?:has|have) norms? (?:at most|bounded by)|(?:is|are) bounded in norm by)"
            rf" (?P<b>{_CONSTANT}){_CLAUSE_ENDS}",
        ),
        ("length", rf"(?<=gradients )(?P<a>N\d+) are bounded by (?P<b>{_CONSTANT}){_CLAUSE_ENDS}"),
        ("diameter", rf"(?P<c>N\d+) {IS} (?:the|an upper bound on the) diameter of (?P<V>N\d+)"),
        ("diameter", rf"the diameter of (?P<V>N\d+) {IS} (?:at most |bounded by )?(?P<c>N\d+)"),
        (
            "==",
            rf"(?P<a>N\d+) {IS} (?:the (?:\w+ )?{_QUANTITY} )?"
            rf"(?P<b>N\d+){_CLAUSE_ENDS}",
        ),
        ("<=", rf"(?P<a>N\d+) {IS} (?:at most|(?:upper )?bounded (?:above )?by) (?P<b>N\d+){_CLAUSE_ENDS}"),
        (">=", rf"(?P<a>N\d+) {IS} (?:an?|the) upper bound (?:on|of|for) (?:the distance )?(?P<b>N\d+)"),
        (
            "adjectives",
            rf"(?:all )?(?:the |each |every |all )?(?:{USED_AS}(?:{NOUN}|sequence) )?"
            rf"(?P<f>{NAMES}) "
            rf"(?:{IS} (?:all |both |also |each )?|(?=an? {ADJECTIVES} function))"
            rf"(?:an? |any |the )?{SEQUENCE}(?=\S)(?P<adjectives>{ADJECTIVES})?(?: ?{THING})?"
            rf"(?<! ){_ON}{_WITH}{_NORM}",
        ),
        (
            "adjectives",
            rf"(?:an? |the )?{SEQUENCE}(?:(?P<adjectives>{ADJECTIVES}) )?(?!sequence N\d+ of){THING} "
            rf"(?P<f>(?:(?<=[^s]s )|(?<=losses )){NAMES}|{_F}){_ON}{_NORM}",
        ),
        (
            "adjectives",
            rf"(?:(?<=any )|(?<=every )|(?<=for )|an? )(?P<adjectives>{ADJECTIVES}) (?P<f>{_F})"
            rf"(?! (?:strong|smooth|lipschitz|gradient|exp)){_ON}{_NORM}",
        ),
        (
            "noun of",
            r"(?:the )?(?P<adjectives>(?:N\d+ )?(?:strong convexity|smoothness|lipschitzness"
            rf"|lipschitz continuity)|convexity) of (?:the function )?(?P<f>N\d+){_ON}{_NORM}",
        ),
    )
]
_BEFORE_A_VERB = re.compile(
    r"(?:^|(?:^| )(?:we|and|then|now|to|can|us|,|:|learner|algorithm|for (?:\w+ ){0,2}S\d+) )$"
)
_VERBS = r"has|have|minimi[sz]es|lies?|takes?|admits|attains|achieves"
_NO_CONSTRAINT = re.compile(r"mathbb|mathbf|\\Re|\*|star|\\ast|arg|dom")
_WITH_A_CONSTANT = ("strongly convex", "smooth", "Lipschitz", "exp-concave")
_AS_ADJECTIVE = {"strong convexity": "strongly convex", "smoothness": "smooth", "convexity": "convex"}
_AS_ADJECTIVE |= {"lipschitzness": "lipschitz", "lipschitz continuity": "lipschitz"}


@dataclass
class Phrase:
    """What some words say of some names."""

    names: list[Node]
    formulas: list[Formula]  # those that it is made of
    declarations: list[Declaration] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)  # ">" or ">=", for each name
    trend: str = ""  # "<=" or ">=", between an entry of a sequence and the one before
    comparison: tuple[str, Node] | None = None  # of its one name with something
    floor: Node | None = None  # what a function is bounded below by
    ceiling: Node | None = None  # the upper end, if the comparison is "between"
    noun: str = ""
    chance: str = ""  # "random", "fixed" or "constant", if it says what its names are
    is_step_size: bool = False
    meaning: Sentence | None = None  # of a property that the paper defines
    unread: set[str] = field(default_factory=set)  # the adjectives that gave no fact, each with its name
    is_partial: bool = False  # it says more than was read
    is_regular: bool = True  # but only what notation says too, as that a function is differentiable
    is_predicate: bool = False  # it has a verb, so it states something and does not only name


def subject_of(formula: Formula) -> list[Node]:
    """Return what a formula names: `x` for `x`, `x \\in V` or `x = 1`, and `f` for `f: V \\to R`."""
    with suppress(InputError):
        if len(formula.statements) == 1 and (sides := formula.statements[0].sides):
            is_between = len(sides) == 3 and sides[1].relation in ("<", "<=")
            return list(items_of(sides[is_between].tree))
    return []


def _number(digits: str) -> Node:
    return Node("product", "", (Node("factor", "", (Node("number", digits),)),))


class _Match:
    def __init__(self, found: re.Match[str], formulas: Sequence[Formula]) -> None:
        self.groups = {k: v for k, v in found.groupdict().items() if v}
        self.formulas = {n: by_its_entry(formulas[int(n)]) for n in re.findall(r"[NS](\d+)", found[0])}
        self.owner = ""  # the property that "with parameter c" is about
        self.phrase = Phrase([], list(self.formulas.values()))
        self.phrase.is_predicate = bool(re.search(rf" (?:{IS}|{_VERBS}) |\d an? |ity of|ness of", found[0]))

    def trees(self, text: str) -> list[Node]:
        if text.isdigit():
            return [_number(text)]
        return [tree for n in re.findall(r"[NS](\d+)", text) for tree in subject_of(self.formulas[n])]

    def declare(self, word: str, **slots: Node) -> None:
        if "V" in self.groups and "V" not in slots and (among := self.trees(self.groups["V"])):
            slots["V"] = among[0]
        norm = self.groups.get("norm", "")
        said = "".join(map(str, self.trees(norm))).replace(" ", "")
        is_euclidean = "euclidean" in norm or bool(re.search(r"_\{?2\}?$|^2$", said))
        if re.search("_", said) and not is_euclidean and word not in ("convex", "concave"):
            is_named = word in ("strongly convex", "smooth", "Lipschitz", "diameter")
            if is_named and re.search(r"cdot|^\\?(ell|[lL])_", said):
                self.phrase.declarations.append(Declaration(word, {**slots, "N": self.trees(norm)[0]}))
            else:
                self.phrase.is_partial, self.phrase.is_regular = True, False  # it is another norm
        else:
            self.phrase.declarations.append(Declaration(word, slots, is_euclidean))

    def read(self, word: str) -> Phrase | None:
        phrase, groups = self.phrase, self.groups
        if word in ("adjectives", "noun of", "gradient of"):
            phrase.names = self.trees(groups["f"])
            said = groups.get("adjectives", "") if word != "gradient of" else f"{groups['c']} smooth"
            said = f"{groups.get('order', '')}{said}".strip()
            for noun, adjective in _AS_ADJECTIVE.items():
                said = said.replace(noun, adjective)
            phrase.noun = next(
                (x for x, nouns in SORTS.items() if re.fullmatch(nouns, groups.get("noun", ""))), ""
            )
            phrase.is_step_size = bool(re.match("step|learning", groups.get("noun", "")))
            said = said.replace("fixed", "any") if phrase.is_step_size else said
            phrase.chance = "constant" * groups.get("noun", "").startswith("constant")
            self.owner = _owner_of_constant(said, groups.get("kind", ""))
            for name in phrase.names:
                for meaning, text in _adjectives(said):
                    self.describe(name, meaning, text)
            if not phrase.is_regular:
                spelt = re.sub(
                    r"N(\d+)",
                    lambda x: str(self.formulas[x[1]].whole),
                    f"{said} {groups.get('V')} {groups.get('norm')}",
                )
                phrase.unread = {f"{name} is {spelt}" for name in phrase.names}
            if "convex" in groups.get("setlike", "") and (among := self.trees(groups["V"])):
                self.declare("convex set", V=among[0])
            return phrase if phrase.names and (said or phrase.noun) else None
        if word == "constant of":
            phrase.names, said = self.trees(groups["f"]), _AS_ADJECTIVE.get(groups["kind"], "lipschitz")
            self.owner = _owner_of_constant(said, "")
            for name in phrase.names:
                self.describe(name, self.owner, said)
            phrase.names = [*phrase.names, *self.trees(groups["c"])]
            phrase.is_partial, phrase.is_regular = True, False  # it may be meant as the best constant
            return phrase if phrase.declarations else None
        slots = {slot: self.trees(text) for slot, text in groups.items() if len(slot) == 1}
        if any(len(trees) != 1 for trees in slots.values()):
            return None
        phrase.names = next(iter(slots.values()))
        phrase.ceiling = slots["c"][0] if word == "between" else None
        if word in ("==", "<=", ">=", "in", "between", "length"):
            phrase.comparison = word, slots["b"][0]
            is_name = only_factor(slots["a"][0]) or word in ("in", "between")
            return phrase if is_name and not (word == "==" and bare(slots["b"][0])) else None
        if word in ("floor", "least"):
            phrase.is_partial, phrase.is_regular = word == "least", word == "floor"
            phrase.names = [*slots["f"], *slots["c"] * phrase.is_partial]
            phrase.floor, phrase.noun = slots["c"][0], "function"
            return phrase if not letters_in(slots["f"][0]).isdisjoint("fF") else None
        if word == "minimiser" and "f" in slots and "V" not in slots and groups["x"][0] == "S":
            sides = self.formulas[groups["x"][1:]].statements[0].sides
            if sides[1].relation == "in" and not _NO_CONSTRAINT.search(str(sides[1].tree)):
                slots["V"] = [sides[1].tree]  # "a minimiser x in V" may be one only among the points of V
        self.declare(word, **{slot: trees[0] for slot, trees in slots.items()})
        return phrase

    def describe(self, name: Node, word: str, text: str) -> None:
        phrase, trailing = self.phrase, self.groups.get("c", "") * (word == self.owner)
        constant = self.trees(text.split()[0]) or self.trees(trailing)
        if name.kind == "product" and name.parts[0].parts[:1] and name.parts[0].parts[0].kind == "nabla":
            name, word = (
                name.having(*name.parts[1:]),
                "smooth" if word == "Lipschitz" and name.parts[1:] else "",
            )
        if word in (">", ">="):
            phrase.signs += [word] * (word not in phrase.signs)
        elif word in ("falling", "rising"):
            phrase.trend, phrase.is_partial = "<=" if word == "falling" else ">=", True
            phrase.is_regular &= text.startswith("non")
        elif word in _WITH_A_CONSTANT and len(constant) == 1:
            self.declare(word, f=name, c=constant[0])
        elif word == "convex" and (phrase.noun == "set" or (not phrase.noun and _looks_like_a_set(name))):
            self.declare("convex set", V=name)
        elif word in ("convex", "concave", "strongly convex"):
            self.declare(word.removeprefix("strongly "), f=name)
            phrase.is_regular &= text == word != "strongly convex"
            phrase.is_partial |= not phrase.is_regular
        elif word in ("random", "deterministic"):
            phrase.chance = "random" if word == "random" else "fixed"
        elif word.startswith(("positive", "symmetric", "invertible")):
            self.declare(word, A=name)
        elif word != "idle":
            is_smooth = "smooth" in self.groups.get("adjectives", "").replace("non smooth", "").split()
            is_regular = word == "regular" or (
                is_smooth and text in ("continuously differentiable", "continuous")
            )
            phrase.is_partial, phrase.is_regular = True, phrase.is_regular and is_regular


def _looks_like_a_set(name: Node) -> bool:
    letter = bare(name) or ((factor := only_factor(name)) and factor.parts[0])
    return bool(letter) and (letter.style == "script" or letter.text in ("Omega", "Theta", *"CKSVWX"))  # type: ignore[union-attr]


def _adjectives(said: str) -> Iterator[tuple[str, str]]:
    for found in re.finditer("|".join(f"({pattern})" for pattern in _PROPERTY.values()), said):
        yield list(_PROPERTY)[(found.lastindex or 1) - 1], found[0]


def _owner_of_constant(said: str, kind: str) -> str:
    """Return the one property that "with parameter c" is about: the last, unless the words name another."""
    owners = [word for word, _ in _adjectives(said) if word in _WITH_A_CONSTANT]
    if "convexity" in kind or "smoothness" in kind:
        return "strongly convex" if "convexity" in kind else "smooth"
    if kind:
        return "Lipschitz" if "Lipschitz" in owners else "smooth"
    return owners[-1] if owners else ""


def is_standard(name: str) -> bool:
    """Tell whether an adjective has its usual meaning, however a paper defines it."""
    return bool(re.fullmatch(rf"{ADJECTIVES}(?: {NOUN})?", name))


def with_phrases(text: str, formulas: Sequence[Formula], phrases: list[Phrase]) -> str:
    """Return a sentence with `D0`, `D1`, ... in place of its phrases, which are added to the list.

    A relation in a phrase, as in "the vector x in V", stays in the sentence after it.
    """
    for word, pattern in _PATTERNS if re.search(_F, text) else ():

        def replaced(found: re.Match[str], word: str = word) -> str:
            is_verb = found[0].startswith("set") and _BEFORE_A_VERB.search(found.string[: found.start()])
            if is_verb or (phrase := _Match(found, formulas).read(word)) is None:
                return found[0]
            phrases.append(phrase)
            cue = "stepsize " * (phrase.is_step_size and not phrase.is_predicate)
            relations = [name for name in re.findall(_F, found[0]) if name[0] == "S"]
            return " ".join([f"D{len(phrases) - 1}", *(cue + name.replace("S", "Z") for name in relations)])

        text = pattern.sub(replaced, text)
    return text.replace("Z", "S")
