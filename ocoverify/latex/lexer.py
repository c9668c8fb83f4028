"""From tokens to atoms, as they are typeset: braces that show nothing group nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ..errors import LimitError
from ..language.names import SAME_CHARACTER
from ..tex.tree import Token
from . import commands
from .commands import ACCENTS, ATOMS, FONTS, LOOKS, REFERENCES, SWITCHES, TEXT, UPRIGHT
from .syntax import NOWHERE, Node, Span, Unreadable, over, source
from .tidying import BEFORE_A_TERM, BLANK, tidied

MAX_DEPTH = 30
_SIZE = re.compile(r"\\(?:m?(?P<open>left)|m?(?P<close>right)|[Bb]igg?(?:(?P<l>l)|(?P<r>r)|m)?)")
_FRACTION = re.compile(r"\\(([dtsc]|nice)?frac|[dt]?binom)")
_KNOWN_WORD = re.compile(
    r"^(ln|in|if|or|pi|mu|KL|OPT|tr)$|log|exp|max|min|sup|inf|sin|cos|tan|abs|sgn|sum|dim|det|[Rr]eg|Var|opt"
    r"|^(OGD|OMD|FT[RP]?L|BTL|SGD|EWA|WMA|ALG|[UL]CB|ONS)$"
    r"|and|for|all|not|eta|lam|eps|tau|psi|phi|rho|gap|err|avg|dom"
)
_NAMED = {
    **dict.fromkeys(f"{commands.FUNCTIONS} {commands.FOREIGN_FUNCTIONS} arg".split(), "function"),
    **dict.fromkeys(commands.RANGING, "big"),
}
_NEGATED = {"==": "!=", "in": "notin"}
_WIDE = ("\\ ", "~", r"\;")


def _is_word(letters: str) -> bool:
    """Tell whether letters that touch are unlikely to be a product, as `abcd` and `GDT` are."""
    is_sayable = re.search("[A-Za-z][a-z]{3}", letters) and re.search("[aeiou].", letters[1:])
    return bool(_KNOWN_WORD.search(letters) or (is_sayable and list(letters) != sorted(letters)))


def atoms_of(tokens: Sequence[Token]) -> list[Node]:
    """Return the atoms of a formula. The arguments of scripts, fractions and the like are their parts."""
    tokens = tuple(token._replace(text=token.text.translate(SAME_CHARACTER)) for token in tokens)
    return _Lexer(tokens, 0, len(tokens), 0).run()


class _Lexer:
    def __init__(self, tokens: tuple[Token, ...], start: int, end: int, depth: int) -> None:
        self.tokens, self.position, self.end, self.depth = tokens, start, end, depth
        self.start = start  # of the command being read
        self.out: list[Node] = []
        if depth > MAX_DEPTH:
            raise LimitError(
                f"line {tokens[start - 1].place.line}: the formula is nested more than {MAX_DEPTH} deep"
            )

    def run(self) -> list[Node]:
        while self.peek():
            self.start = self.position
            self.read(self.take())
        return tidied(self.out)

    def fail(self, problem: str) -> Unreadable:
        return Unreadable(
            self.tokens[self.start].place if self.start < len(self.tokens) else NOWHERE, problem
        )

    def peek(self) -> str:
        while self.position < self.end and self.tokens[self.position].text == " ":
            self.position += 1
        return self.next()

    def next(self) -> str:
        return self.tokens[self.position].text if self.position < self.end else ""

    def take(self) -> str:
        if not (text := self.peek()):
            raise self.fail(f"{self.tokens[self.start].text} lacks an argument")
        self.position += 1
        return text

    def accept(self, text: str) -> bool:
        position = self.position
        is_there = self.peek() == text
        self.position = self.position + 1 if is_there else position
        return is_there

    def touching(self, pattern: str) -> str:
        """Return the characters ahead that match, with no space among them."""
        ahead = self.tokens[self.position : min(self.position + 40, self.end)]
        found = re.match(pattern, "".join(token.text if len(token.text) == 1 else " " for token in ahead))
        return found[0] if found else ""

    def until(self, closing: str) -> tuple[int, int]:
        start, depth = self.position, 0
        while (text := self.next()) and (depth or text != closing):
            depth += (text == "{") - (text == "}")
            self.position += 1
        if not text:
            raise self.fail(f"a {closing} is missing")
        self.position += 1
        return start, self.position - 1

    def argument(self) -> tuple[int, int]:
        """Return where the next argument stands. As in `x_\\mathrm{min}`, a font may bring its own."""
        self.peek()
        start = self.position
        while self.peek() in (*FONTS, *UPRIGHT, *TEXT, *ACCENTS):
            self.position += 1
        is_bare = self.position == start
        if (text := self.take()) == "{":
            inside = self.until("}")
            return inside if is_bare else (start, self.position)
        if _FRACTION.fullmatch(text):
            self.argument(), self.argument()
        return start, self.position

    def option(self) -> tuple[int, int] | None:
        return self.until("]") if self.accept("[") else None

    def words(self) -> str:
        return source(self.tokens[slice(*self.argument())])

    def nested(self, extent: tuple[int, int]) -> list[Node]:
        return _Lexer(self.tokens, *extent, self.depth + 1).run()

    def group(self, extent: tuple[int, int]) -> Node:
        return Node("group", "", tuple(self.nested(extent)), span=Span(self.tokens, *extent))

    def whole_argument(self) -> Node:
        """Return the next argument as a group, unless more than TeX takes was surely meant."""
        first = self.peek()
        group = self.group(self.argument())
        if first == "-" and self.next() not in ("", " "):
            rest = self.touching("[0-9A-Za-z]+")
        else:
            rest = self.touching("[0-9]+") if first.isdigit() else ""
        if rest:
            raise self.fail(f"without braces TeX takes only the {first} of {first}{rest}; add them")
        return group

    def emit(self, kind: str, text: str = "", parts: Sequence[Node] = (), style: str = "") -> None:
        self.out.append(Node(kind, text, tuple(parts), style, Span(self.tokens, self.start, self.position)))

    def read(self, text: str) -> None:
        if text == "{":
            self.out += _with_infix_fraction(self.nested(self.until("}")))
        elif text in "0123456789" or (text == "." and self.touching("[0-9]")):
            self.number(text)
        elif text.isascii() and text.isalpha():
            word = text + self.touching("[A-Za-z]*")
            if not _is_word(word):
                self.emit("letter", text)
                return
            self.position += len(word) - 1
            self.emit("relation" if word == "in" else _NAMED.get(word, "letter"), word, style="bare")
        elif text in _WIDE and (count := self.run_of_spaces()) > 2:
            self.position += count - 1
            self.emit("gap")
        elif text in ATOMS:
            self.emit(*ATOMS[text])
        elif text in ("_", "^"):
            argument = self.whole_argument()
            if any(part.kind != "space" for part in argument.parts):
                self.emit("sub" if text == "_" else "sup", text, argument.parts)
        elif text in LOOKS:
            if LOOKS[text] or text in (r"\smash", r"\displaybreak", r"\MoveEqLeft", r"\smashoperator"):
                self.accept("*"), self.option()
            for _ in range(LOOKS[text]):
                self.argument()
            if text == r"\marginnote":  # its offset comes last
                self.option()
        elif size := _SIZE.fullmatch(text):
            self.delimiter(size)
        elif _FRACTION.fullmatch(text):
            parts = self.group(self.argument()), self.whole_argument()
            self.emit("fraction" if text.endswith("frac") else "binomial", "", parts)
        elif text in FONTS or text in ACCENTS or text in UPRIGHT:
            self.styled(text)
        elif text in TEXT:
            self.prose(self.argument(), "bold" if text == r"\textbf" else "upright")
        else:
            self.command(text)

    def run_of_spaces(self) -> int:
        """Return how many tokens from the last on are spaces, if three of them are wide, and else 0."""
        ahead = (token.text for token in self.tokens[self.position - 1 : self.end])
        run = list(takewhile(lambda text: text in (*_WIDE, " "), ahead))
        return len(run) * (len(run) - run.count(" ") > 2)

    def command(self, text: str) -> None:
        if text == r"\sqrt":
            order = [self.group(extent)] if (extent := self.option()) else []
            self.emit("root", "", [self.whole_argument(), *order])
        elif text in ("\\\\", r"\cr", r"\newline"):
            self.position += len(self.touching(r"\*?(\[-?[0-9.]+ ?[a-z]{2}\])?"))
            self.emit("row")
        elif text in (r"\hspace", r"\kern", r"\hskip", r"\mkern"):
            self.accept("*")
            length = self.words() if self.peek() == "{" else self.touching(r"-?([0-9.]+ ?[a-z]{2})?")
            self.position += len(length) * (text != r"\hspace")
            self.emit("space" if re.match(r"-|.*mu", length) else "gap")
        elif text in (r"\tag", r"\label", *REFERENCES):
            self.accept("*")
            self.emit("reference" if text in REFERENCES else text[1:], self.words())
        elif text in (r"\intertext", r"\shortintertext"):
            start, end = self.argument()
            self.out.append(Node("intertext", span=Span(self.tokens, start, end)))
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self.stacked(text)
        elif text in (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"):
            body, notes = self.group(self.argument()), []
            while self.accept("_") or self.accept("^"):
                notes.append(self.words())
            before = next((x.kind for x in reversed(self.out) if x.kind not in BLANK), "open")
            if body.parts[:1] and body.parts[0].kind == "sign" and before not in BEFORE_A_TERM:
                self.emit("sign", "+")  # the sign under the brace joins it to the term before
            self.emit("brace", " ".join(notes), body.parts)
        elif text == r"\substack":
            rows = self.nested(self.argument())
            self.out += [replace(x, kind="comma", text="comma") if x.kind == "row" else x for x in rows]
        elif text == r"\begin":
            self.environment()
        elif text == r"\end":
            self.argument()
        elif text == r"\not" and ATOMS.get(self.peek(), ("",))[0] == "relation":
            self.emit("relation", _NEGATED.get(ATOMS[self.take()][1], "other"))
        elif text in (r"\xrightarrow", r"\xleftarrow"):
            self.option(), self.argument()
            self.emit("relation", "to")
        elif text in (r"\over", r"\choose"):
            self.emit("infix", "fraction" if text == r"\over" else "binomial")
        elif text in (r"\norm", r"\abs"):  # where no package or macro defines them
            self.accept("*")
            inside, shape = self.nested(self.argument()), "|" if text == r"\abs" else "‖"
            self.emit("open", shape)
            self.out += inside
            self.emit("close", shape)
        elif text == r"\Pr":
            self.emit("letter", "P", style="board")
        elif text not in (r"\[", r"\]", r"\(", r"\)"):
            self.emit("unknown", text)

    def number(self, text: str) -> None:
        text += (digits := self.touching(r"[0-9]*(\.[0-9]+)?" if text != "." else "[0-9]*"))
        self.position += len(digits)
        while text.isdigit() and (thousands := self.touching(r"\{,\}[0-9]{3}(?![0-9])")):
            text, self.position = text + thousands[3:], self.position + len(thousands)
        while (
            text.isdigit()
            and self.next() in (r"\,", r"\;", "~", "\\ ")
            and self.tokens[self.position + 1 : self.end]
        ):
            ahead = "".join(
                token.text for token in self.tokens[self.position + 1 : min(self.position + 5, self.end)]
            )
            if not re.match(r"[0-9]{3}(?![0-9])", ahead):
                break
            text, self.position = text + ahead[:3], self.position + 4
        if text.isdigit() and len(text) < 4 and self.touching(r",[0-9]{3}(?![0-9])"):
            raise self.fail(f"{text},... is ambiguous: one number, or two; leave out the separator")
        if exponent := self.touching(r"[eE][-+]?[0-9]+"):
            if text != "1" and text.isdigit() and not exponent[1].isdigit():
                raise self.fail(
                    f"{text}{exponent} is ambiguous: a multiple of e, or a power of 10; write that out"
                )
            text, self.position = text + exponent, self.position + len(exponent)
        self.emit("number", text)

    def delimiter(self, size: re.Match[str]) -> None:
        is_braced = self.accept("{")
        sign = self.take()
        if is_braced and not self.accept("}"):
            raise self.fail(f"{size[0]} needs a bracket")
        opens = True if size["open"] or size["l"] else False if size["close"] or size["r"] else None
        kind, shape = ATOMS.get({"<": r"\langle", ">": r"\rangle"}.get(sign, sign), ("unknown", sign))
        if kind == "bar" and opens is not None:
            kind = "open" if opens else "close"
        if kind != "stop":
            self.emit(kind, shape)

    def stacked(self, command: str) -> None:
        """Read a note over a relation, or the limits of an operator."""
        extent, base = self.argument(), self.nested(self.argument())
        note = source(self.tokens[slice(*extent)])
        if len(base) == 1 and base[0].kind in ("relation", "connective"):
            is_definition = base[0].text == "==" and re.search(
                r"def(?!inition)|\\(Delta|\w*triangle\w*)", note
            )
            relation = "other" if "?" in note else ":=" if is_definition else base[0].text
            self.emit(base[0].kind, relation, style=note)
        elif any(atom.kind != "space" for atom in base):
            self.out += base
            self.emit("sub" if command == r"\underset" else "sup", "", self.nested(extent))

    def environment(self) -> None:
        name = self.words().rstrip("*")
        if name in ("array", "alignat", "alignedat", "subarray", "aligned", "gathered", "multlined"):
            self.position += len(self.touching(r"\[[tbc]\]"))
        if name in ("array", "alignat", "alignedat", "subarray"):
            self.argument()
        if name in commands.ROWS.split():
            return
        start, depth = self.position, 1
        while depth:
            if not self.peek():
                raise self.fail(f"\\end{{{name}}} is missing")
            depth += {r"\begin": 1, r"\end": -1}.get(self.take(), 0)
        inside = self.nested((start, self.position - 1))
        self.argument()
        self.emit(
            "cases" if name.endswith("cases") else "array" if name == "array" else "matrix", name, inside
        )

    def prose(self, extent: tuple[int, int], style: str) -> None:
        """Read words, among which mathematics may stand. A lone word that is no English is a name."""
        start = opened = extent[0]
        pieces: list[Node] = []
        for position in range(*extent):
            if (text := self.tokens[position].text) == r"\(" or (text == "$" and opened <= start):
                pieces.append(self.said(start, position))
                opened = position + 1
            elif text in ("$", r"\)"):
                pieces += self.nested((opened, position))
                start = opened = position + 1
        pieces = [x for x in (*pieces, self.said(start, extent[1])) if x.kind != "text" or x.text]
        whole = Span(self.tokens, self.start, self.position)
        if len(pieces) == 1 and re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*|[0-9]+", pieces[0].text):
            is_spaced = " " in (self.tokens[extent[0]].text, self.tokens[extent[1] - 1].text)
            if pieces[0].kind == "text" and not (is_spaced and len(pieces[0].text) > 1):
                self.named(pieces[0].text, style, is_text=True)
                return
        self.out += [replace(pieces[0], span=whole)] if len(pieces) == 1 else pieces or [Node("space")]

    def said(self, start: int, end: int) -> Node:
        text = source(self.tokens[start:end])
        plain = re.sub(r"\\(?:text[a-z]*|emph|color\{\w*\}|[a-z]{2}\b|[ ,;:!])|[{}~]", " ", text)
        return Node("text", " ".join(plain.split()), span=Span(self.tokens, start, end))

    def named(self, word: str, style: str, *, is_text: bool = False) -> None:
        if word.isdigit():
            self.emit("number", word, style=style * (style == "bold"))
        elif word.lower() in _NAMED and word not in ("Re", "Im"):
            self.emit(_NAMED[word.lower()], word.lower())
        elif len(word) == 1:
            self.emit("letter", word, style=style * (word != "e" or style == "bold"))
        else:
            self.emit("letter", word.replace("-", "_"), style="text" if is_text else "word")

    def styled(self, command: str) -> None:
        if command == r"\operatorname":
            self.accept("*")
        if command in SWITCHES:
            extent, self.position = (self.position, self.end), self.end
        else:
            extent = self.argument()
        word = re.sub(r"\\[,;!]|[ {}~]", "", source(self.tokens[slice(*extent)]))
        is_name = command in UPRIGHT or (
            command in FONTS and (word in ("Tr", "tr", "KL") or (len(word) > 2 and _is_word(word)))
        )
        if is_name and re.fullmatch("[A-Za-z][A-Za-z0-9-]*", word):
            self.named(word, "upright")
            return
        inside = self.nested(extent)
        if command in ACCENTS:
            if not inside or inside[0].kind not in ("letter", "nabla"):
                self.emit("unknown", f"{command} over more than a letter")
                return
            marks = inside[1 + (inside[0].kind == "nabla" and inside[-1].kind == "letter") :]
            if any(atom.kind not in ("sub", "sup", "prime") for atom in marks):
                self.emit("unknown", f"{command} over more than a letter")
                return
            inside[0] = replace(inside[0], kind="letter", text=f"{inside[0].text}_{ACCENTS[command]}")
        elif command in FONTS:
            inside = [
                replace(x, style=FONTS[command]) if x.kind in ("letter", "number") else x for x in inside
            ]
        whole = Span(self.tokens, self.start, self.position)
        self.out += [replace(inside[0], span=whole)] if len(inside) == 1 else inside


def _with_infix_fraction(atoms: list[Node]) -> list[Node]:
    for position, atom in enumerate(atoms):
        if atom.kind == "infix":
            halves = atoms[:position], atoms[position + 1 :]
            parts = tuple(Node("group", "", tuple(half), span=over(half)) for half in halves)
            return [Node(atom.text, "", parts, span=over(atoms))]
    return atoms
