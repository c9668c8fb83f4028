"""Hypotheses and definitions as people type them: in words, as text or as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sympy import Lambda

from ..errors import InputError, LimitError
from ..language.latex import draft_latex, read_latex
from ..language.names import GREEK
from ..language.nodes import Expr, Variable, forall
from ..language.parser import parse
from ..language.plain import Adoption
from ..language.printing import to_text
from ..language.tex.notation import extrema_of, unless_empty
from ..language.tex.remarks import clauses
from ..language.text import Scope
from ..language.trees import bind, conjunction, free_names, spine, substitute
from .sentences import declarations, is_in_words, refuse_words, with_words_marked

MAX_PHRASE = 1_000  # characters; a longer hypothesis is read as a formula

_SLOT = r"(?P<{}>\S.*?)".format
_ON = rf"(?: (?:on|over|in(?! the norm| (?-i:[a-z])$)) {_SLOT('V')})?"
_NORM = rf"(?:,? (?:with respect to|w\.?r\.?t\.?|in the norm) (?:the norm )?{_SLOT('N')})?"
_IS = rf"{_SLOT('f')} (?:is|are) "
_AT = rf"{_SLOT('f')} at {_SLOT('x')}"
_ARGMIN = r"(?:\\arg ?\\?min|\\(?:operatorname\*?|mathrm|text)\{arg(?:\\,| )?min\})(?:\\limits)?"
_BALANCED = r"(?:[^{}]|\{[^{}]*\})+?"
_UNDERSET = re.compile(rf"\\underset\{{({_BALANCED})\}}\{{{_ARGMIN}\}}")
# A slot is named by a letter. Where a phrase leaves out V or N, they are the whole space and its norm.
_PHRASES = [
    (re.compile(pattern, re.IGNORECASE), meaning)
    for pattern, meaning in (
        (rf"{_SLOT('V')} is an? convex set", "convex_set(V)"),
        (rf"{_SLOT('V')} has diameter (?:at most )?{_SLOT('c')}{_NORM}", "diameter(V, c, N)"),
        (rf"{_IS}{_SLOT('c')}[- ]strongly[- ]convex{_ON}{_NORM}", "strongly_convex(f, c, V, N)"),
        (rf"{_IS}{_SLOT('c')}[- ]smooth{_ON}{_NORM}", "smooth(f, c, V, N)"),
        (rf"{_IS}{_SLOT('c')}[- ]lipschitz(?:[- ]continuous)?{_ON}{_NORM}", "lipschitz(f, c, V, N)"),
        (rf"{_IS}convex{_ON}", "convex(f, V)"),
        (rf"{_IS}concave{_ON}", "concave(f, V)"),
        (rf"{_IS}{_SLOT('c')}[- ]exp[- ]?concave{_ON}", "exp_concave(f, c, V)"),
        (rf"{_IS}differentiable{_ON}", "forall(gradient(df(y), f, y), y in V)"),
        (rf"{_SLOT('g')} is (?:a|the) sub-?gradient of {_AT}{_ON}", "subgradient(g, f, x, V)"),
        (rf"{_SLOT('g')} ?\\in ?\\partial ?{_SLOT('f')} ?\({_SLOT('x')}\)", "subgradient(g, f, x, V)"),
        (rf"{_SLOT('g')} is the (?:gradient|derivative) of {_AT}", "gradient(g, f, x)"),
        (
            rf"{_SLOT('x')} is the (?:euclidean )?projection of {_SLOT('z')} on(?: ?to)? {_SLOT('V')}",
            "projection(x, z, V)",
        ),
        (
            rf"{_SLOT('x')} minimi[sz]es {_SLOT('b')} over {_SLOT('y')}(?: in | ?\\in\b ?){_SLOT('V')}",
            "minimizes(x, f, V)",
        ),
        (
            rf"{_SLOT('x')} (?:minimi[sz]es|is (?:a|the) minimi[sz]er of) {_SLOT('f')}{_ON}",
            "minimizes(x, f, V)",
        ),
        (
            rf"{_SLOT('x')} ?(?:=|\\in\b) ?{_ARGMIN}"
            rf"_\{{(?P<y>{_BALANCED})(?: ?\\in\b ?(?P<V>{_BALANCED}))?\}} ?(?P<b>.+)",
            "minimizes(x, f, V)",
        ),
        (
            rf"{_SLOT('g')} is the (?:convex |fenchel )?conjugate of {_SLOT('f')}",
            "forall(conjugate(g(y), f, y), y)",
        ),
        (rf"{_SLOT('A')} is (?:a )?symmetric(?: matrix)?", "symmetric(A)"),
        (rf"{_SLOT('A')} is (?:a )?(?:symmetric )?positive[- ]definite(?: matrix)?", "positive_definite(A)"),
        (
            rf"{_SLOT('A')} is (?:a )?(?:symmetric )?positive[- ]semi-?definite(?: matrix)?",
            "symmetric(A) and forall(inner(y, A(y)) >= 0, y)",
        ),
        (rf"{_SLOT('A')} is a matrix", "forall(A(y + a*w) == A(y) + a*A(w), y: vector, w: vector, a: real)"),
        (rf"{_SLOT('f')} is a (?:real )?(?:number|scalar)", "abs(f) >= 0"),
        (rf"{_SLOT('f')} is a norm", "is_norm(f)"),
        (rf"{_SLOT('g')} is the dual (?:norm )?of {_SLOT('f')}", "is_norm(f) and dual_norm(g, f)"),
    )
]
_RANGE = re.compile(
    rf"{_SLOT('body')},?(?: \\q?quad)? "
    r"(?P<opening>for (?:all |every |each |any )?|\\forall |(?=. ?=[^=]*(?:dots|\.\.)))(?P<t>[A-Za-z])"
    r"(?: ?(?:=|in|from) ?(?P<low>[^\s,.]+)"
    r"(?: to | ?\.\.\.? ?|, ?(?:\.\.\.|\\[lc]?dots) ?, ?)(?P<high>\S.*)"
    r"| ?(?:in|\\in) ?\[(?P<count>[^\[\],]+)\]| in (?P<V>\w+))?"
)
_BREGMAN = re.compile(rf"{_SLOT('B')} is the bregman divergence of {_SLOT('f')}", re.IGNORECASE)
_ANY_NORM = re.compile(r"\\(\||lVert) ?\\cdot ?\\(\||rVert)")
_EUCLIDEAN = re.compile(rf"{_ANY_NORM.pattern}_\{{?2\}}?|norm|the (euclidean|l_?2) norm", re.IGNORECASE)
_WHOLE_SPACE = re.compile(r"\\mathbb ?\{?R\}?(\^\{?[a-z]\}?)?|R\^[a-z]")


@contextmanager
def blaming(what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{what}: {str(error).removeprefix('line 1: ')}") from None


def is_latex(text: Any) -> bool:
    return isinstance(text, str) and bool(re.search(r"[\\$\a\b\f\v]|[_^]\{|&[=<>]", re.sub("#.*", "", text)))


def _tidied(text: str) -> str:
    spaced = " ".join(text.replace("$", "").split())
    return _UNDERSET.sub(r"\\argmin_{\1}", spaced).removesuffix(".").strip()


def is_definition(text: Any) -> bool:
    if not isinstance(text, str):
        return False
    return ":=" in text or (len(text) <= MAX_PHRASE and bool(_BREGMAN.fullmatch(_tidied(text))))


@dataclass
class Phrasebook:
    """Reads into a scope. What the notation of a phrase assumes goes to `scope.assumed`."""

    scope: Scope
    macros: Any = None
    functions: Any = ()

    def hypotheses(self, given: Mapping[str, Any]) -> tuple[dict[str, Expr], list[Expr]]:
        """Each by its name, and what their notation assumes."""
        read, implied = {}, []
        # "V is convex" does not show what V holds, or whether it is a set at all. The other hypotheses may.
        for name in sorted(
            given, key=lambda name: str(given[name]).rstrip(". ").endswith((" convex", " set"))
        ):
            with blaming(f"in the hypothesis {name} (`{str(given[name])[:60]}`)"):
                read[name], *assumed = self.hypothesis(given[name])
            implied += assumed
        return {name: read[name] for name in given}, implied

    def hypothesis(self, typed: Any) -> list[Expr]:
        """The statement, with its sorts inferred, and then whatever its notation assumes."""
        known = len(self.scope.assumed)
        tree, assumed = self._drafted(typed, is_latex(typed)) if isinstance(typed, str) else (typed, [])
        return [*self.scope.read_all([tree, *assumed]), *self.scope.assumed[known:]]

    def define(self, typed: str) -> tuple[str, list[Expr]]:
        """Add an abbreviation. Gives the definition as understood, and what its notation assumes."""
        if len(typed) > 20 * MAX_PHRASE:
            raise LimitError(f"a definition is longer than {20 * MAX_PHRASE:,} characters")
        if ":=" in typed:
            (head, body), assumed = self._formulas(typed.replace("$", "").split(":=", 1), is_latex(typed))
            for step in reversed(spine(head)[1]):
                assumed = self._for_all(to_text(step.args[1]), (), assumed)
        else:
            found = _BREGMAN.fullmatch(_tidied(typed))
            assert found is not None
            (name, f), _ = self._formulas([found["B"], found["f"]], is_latex(typed))
            head = substitute(parse("B(a, b)"), {("B", 0): name})
            slots = {("f", 0): f, ("df", 0): self._gradient_of(f)}
            body = substitute(parse("f(a) - f(b) - inner(df(b), a - b)"), slots)
            assumed = [substitute(parse("forall(gradient(df(y), f, y), y)"), slots)]
        if (defined := to_text(spine(head)[0])) in self.scope.abbreviations:
            raise InputError(f"{defined} is defined twice; drop one, or give the two definitions one name")
        self.scope.define(to_text(head), body)
        self.scope.abbreviations.update(
            {k: self.scope.expand(x) for k, x in self.scope.abbreviations.items()}
        )
        return f"{to_text(head)} stands for {to_text(body)}", assumed

    def _for_all(self, name: str, limits: Sequence[Expr], facts: list[Expr]) -> list[Expr]:
        """What notation assumes, for each value of a name."""
        extrema, found = extrema_of(self.scope), []
        for fact in facts:
            if name not in (names := free_names(fact)):
                found.append(fact)
            elif fixed := [x for x in sorted(names & extrema.keys()) if name not in extrema[x].parameters]:
                raise InputError(
                    f"the {extrema[fixed[0]].kind} depends on {name}, so write it out at each point where it "
                    'is needed, or declare "h is the conjugate of f"'
                )
            else:
                found.append(bind(forall, Variable(name), limits, unbound(unless_empty(fact, name), name)))
        return found

    def _formulas(self, texts: list[str], in_latex: bool, *sets: str) -> tuple[list[Expr], list[Expr]]:
        if in_latex:
            return draft_latex(texts, self.scope, macros=self.macros, functions=self.functions, sets=sets)
        return [parse(text, self.scope.abbreviations) for text in texts], []

    def _gradient_of(self, f: Expr) -> Expr:
        """grad_f, as the LaTeX reader names it."""
        head = spine(f)[0]
        if not isinstance(head, Variable):
            raise InputError(f"only a named function has a gradient, unlike {to_text(f)}")
        self.scope.declare(vectors=[name := f"grad_{head.name}"])
        return substitute(f, {head.key: Variable(name)})

    def _drafted(self, typed: str, in_latex: bool) -> tuple[Expr, list[Expr]]:
        text = _tidied(typed) if len(typed) <= MAX_PHRASE else ""
        found = _RANGE.fullmatch(text)
        if found and (found["opening"] != "\\forall " or self._phrase(found["body"].rstrip(" ,"))):
            return self._ranged(found, in_latex)
        if len(parts := declarations(text)) == 1 and (phrase := self._phrase(parts[0])):
            return self._filled(*phrase, in_latex)
        if len(parts) == 1 and is_in_words(text) and r"\text" not in text:
            raise InputError(f"these words are not a known declaration{_hint(text)}")
        is_qualified = re.search(r"\\(forall|q?quad|[lc]?dots)|\b(for|if|when|whenever|where|or|not)\b", text)
        if len(parts) > 1 or (not is_qualified and len(parts := clauses(text)) > 1):
            drafts = [self._drafted(part, in_latex) for part in parts]
            return conjunction(*(tree for tree, _ in drafts)), [fact for _, facts in drafts for fact in facts]
        if in_latex:
            latex = with_words_marked(typed)
            return read_latex(latex, self.scope, macros=self.macros, functions=self.functions), []
        return parse(typed, self.scope.abbreviations), []

    def _phrase(self, text: str) -> tuple[str, dict[str, str]] | None:
        """Its meaning and its slots. In "f is locally Lipschitz", no word is taken for the constant."""
        for pattern, meaning in _PHRASES:
            if found := pattern.fullmatch(text):
                slots = {slot: filling for slot, filling in found.groupdict().items() if filling}
                c = slots.get("c", "")
                is_known = c in (*GREEK.values(), "lam", "eps", *self.scope.sorts, *self.scope.abbreviations)
                is_word = len(c) > 2 and c.isalpha() and c.islower() and (not is_known or c.endswith("ly"))
                if not is_word or (f"{c}-" in text and c not in ("non", "semi", "quasi", "pseudo", "log")):
                    return meaning, slots
        return None

    def _ranged(self, found: re.Match[str], in_latex: bool) -> tuple[Expr, list[Expr]]:
        ends = ["1", found["count"]] if found["count"] else [found["low"], found["high"], found["V"]]
        limits = self._formulas([*filter(None, ends)], in_latex)[0] if any(ends) else []
        known, name = len(self.scope.assumed), found["t"]
        tree, assumed = self._drafted(found["body"].rstrip(" ,"), in_latex)
        assumed += self.scope.assumed[known:]
        del self.scope.assumed[known:]
        # The chain may have brought the same notation, and then its hypotheses are not new.
        extrema = free_names(tree) & extrema_of(self.scope).keys()
        assumed += [fact for fact in self.scope.assumed if free_names(fact) & extrema]
        if name in free_names(tree):
            tree = bind(forall, Variable(name), limits, unbound(tree, name))
        elif found["V"]:
            raise InputError(
                f'it does not mention {name}; a declaration about a set ends in "on {found["V"]}"'
            )
        return tree, self._for_all(name, limits, assumed)

    def _filled(self, meaning: str, texts: dict[str, str], in_latex: bool) -> tuple[Expr, list[Expr]]:
        has_dual = isinstance(self.scope.sorts.get("Nd"), tuple) and not _EUCLIDEAN.fullmatch(
            texts.get("N", "")
        )
        if _ANY_NORM.fullmatch(texts.get("N", "")) or _EUCLIDEAN.fullmatch(texts.get("N", "")):
            del texts["N"]
        if _WHOLE_SPACE.fullmatch(texts.get("V", "")):
            del texts["V"]
        for slot, text in texts.items():
            refuse_words(text, is_name=in_latex and slot in "cfVNA")
        trees, assumed = self._formulas(list(texts.values()), in_latex, texts.get("V", ""))
        slots = {"V": parse("everywhere"), **dict(zip(texts, trees, strict=True))}
        if "N" not in slots and not has_dual:
            meaning = meaning.replace(", N)", ")")
        if "V" not in texts:
            meaning = meaning.replace(", V)", ")") if not meaning.startswith("convex_set") else meaning
        if "b" in slots:
            if not isinstance(slots["y"], Variable):
                raise InputError(f"a minimum is taken over a name, unlike {texts['y']}")
            slots["f"] = bind(Lambda, slots["y"], (), slots["b"])
        if "A" in slots and isinstance(matrix := spine(slots["A"])[0], Variable):
            self.scope.declare(vectors=[matrix.name])
        if "df" in meaning:
            slots["df"] = self._gradient_of(slots["f"])
        if meaning == "convex(f)" and self._is_set(slots["f"], texts["f"]):
            meaning = "convex_set(f)"
        return substitute(parse(meaning), {(name, 0): tree for name, tree in slots.items()}), assumed

    def _is_set(self, tree: Expr, text: str) -> bool:
        sort = self.scope.sorts.get(to_text(tree))
        return sort[1] == "statement" if isinstance(sort, tuple) else text.startswith(r"\math")


def unbound(expr: Expr, name: str) -> Expr:
    """A finished tree in which `name` can be bound anew."""
    return substitute(Adoption().adopt(expr), {(name, 0): Variable(name)})


def _hint(text: str) -> str:
    if re.search("strongly|smooth|lipschitz", text, re.IGNORECASE):
        return '; give the constant, as in "f is lam-strongly convex" or "f is G-Lipschitz"'
    return ', such as "f is convex", "g is a subgradient of f at x" or "y is the projection of z onto V"'
