"""One expression's tokens to a parse tree, as it is rendered: braces that show nothing group nothing."""

from __future__ import annotations

import re
from itertools import islice, takewhile
from typing import Any

import lark

from ...errors import InputError, LimitError
from ..grammars import parser_for
from ..names import GREEK
from .tokens import RELATIONS, TEXT, Stream, Token, error_at, source

MAX_DEPTH = 30
_GRAMMAR = """
items: relation (_COMMA relation)*
relation: sum (RELATION sum)*
sum: SIGN* term (SIGN+ term)*
term: factor (TIMES? factor)*
factor: atom (sub | sup | SUBLABEL | SUPLABEL | BANG)*
sub: _SUB _group
sup: _SUP _group
?atom: NUMBER | NAME | FUNCTION | BIG | DOTS | INFINITY | fraction | binomial | root | cases | brackets
fraction: _FRAC _group _group
binomial: _BINOM _group _group
root: _ROOT _group _group
cases: _CASES _group+
brackets: OPEN items CLOSE
_group: _LEFT items _RIGHT
%declare _COMMA RELATION SIGN TIMES SUBLABEL SUPLABEL BANG _SUB _SUP NUMBER NAME FUNCTION BIG DOTS
%declare INFINITY _CASES _FRAC _BINOM _ROOT OPEN CLOSE _LEFT _RIGHT
"""
FUNCTIONS = ("ln", "log", "exp", "cosh", "sinh", "tanh", "sign", "sgn", "max", "min", "sup", "inf")
_SIMPLE = {
    "+": "SIGN",
    "-": "SIGN",
    ",": "_COMMA",
    ";": "_COMMA",
    "!": "BANG",
    r"\sum": "BIG",
    r"\prod": "BIG",
}
_SIMPLE |= dict.fromkeys(("*", "/", r"\cdot", r"\times"), "TIMES")
_SIMPLE |= dict.fromkeys((r"\dots", r"\ldots", r"\cdots", r"\dotsc", r"\dotsb"), "DOTS")
_OPEN = {"(": "(", "[": "[", r"\{": "{", r"\lbrace": "{", r"\langle": "<", r"\lvert": "|", r"\lVert": "‖"}
_OPEN |= {r"\lfloor": "⌊", r"\lceil": "⌈", r"\lbrack": "["}
_CLOSE = {")": "(", "]": "[", r"\}": "{", r"\rbrace": "{", r"\rangle": "<", r"\rvert": "|", r"\rVert": "‖"}
_CLOSE |= {r"\rfloor": "⌊", r"\rceil": "⌈", r"\rbrack": "["}
_BARS = {"|": "|", r"\vert": "|", r"\|": "‖", r"\Vert": "‖"}
_LETTERS = {*GREEK.values(), "varepsilon", "varphi", "vartheta", "varrho", "nabla"}
_BOLD = (r"\mathbf", r"\boldsymbol", r"\bm", r"\vec", r"\pmb", r"\textbf", r"\bf")
_FONTS = {**dict.fromkeys(_BOLD, "bold"), r"\mathbb": "board", r"\mathcal": "script", r"\cal": "script"}
_FONTS |= {r"\mathds": "board", r"\mathbbm": "board", r"\mathscr": "curly", r"\mathfrak": "fraktur"}
_UPRIGHT = (*TEXT, r"\mathrm", r"\operatorname", r"\mathsf", r"\mathit", r"\mathtt", r"\rm")
_SWITCHES = (r"\bf", r"\cal", r"\rm")  # they act on the rest of their group
_ACCENTS = {r"\hat": "hat", r"\widehat": "hat", r"\tilde": "tilde", r"\widetilde": "tilde", r"\bar": "bar"}
_ACCENTS |= {r"\overline": "bar", r"\check": "check", r"\underline": "under"}
_LABELS = {"*": "star", r"\star": "star", r"\ast": "star", "+": "plus", "-": "minus", r"\prime": "'"}
_LABELS |= {r"\top": "⊤", r"\intercal": "⊤", r"\infty": "inf", r"\max": "max", r"\min": "min"}
_ENDS_OPERAND = ("NUMBER", "NAME", "CLOSE", "_RIGHT", "BANG", "SUBLABEL", "SUPLABEL")
_WORD = re.compile(
    r"^(ln|in|if|or|pi|mu|KL|OPT)$|log|exp|max|min|sup|inf|sin|cos|tan|abs|sgn|sum|dim|det|[Rr]eg|Var|opt"
    r"|and|for|all|not|eta|lam|eps|tau|psi|phi|rho"
)


def _is_word(letters: str) -> bool:
    """Whether letters that touch are unlikely to be a product, as `abcd` and `GDT` are."""
    is_sayable = re.search("[A-Za-z][a-z]{3}", letters) and re.search("[aeiou].", letters[1:])
    return bool(_WORD.search(letters) or (is_sayable and list(letters) != sorted(letters)))


def _token(kind: str, value: Any, line: int) -> lark.Token:
    return lark.Token(kind, value, line=line)


def _name(text: str, font: str, line: int) -> lark.Token:
    """Its value is `font:text`."""
    return _token("NAME", f"{font}:{text}", line)


def _label(tokens: list[Token]) -> str | None:
    """A script that is part of a name, or a transpose."""
    text = source(token for token in tokens if token.text not in "{}")
    if text.isascii() and text.isalpha() and _is_word(text):
        return text
    if word := re.fullmatch(r"\\(?:text[a-z]*|math(?:rm|sf|it)|rm|sf) ?([A-Za-z0-9]+)", text):
        return "⊤" if word[1] == "T" else word[1]
    return _LABELS.get(text)


class _Lexer:
    def __init__(self, tokens: list[Token], depth: int, pairs_bars: bool) -> None:
        self.stream, self.depth = Stream(tokens), depth
        self.pairs_bars = pairs_bars  # whether || is a norm's bar
        self.out: list[lark.Token] = []
        self.open: list[tuple[str, bool]] = []  # each bracket, and whether a plain bar can close it
        if depth > MAX_DEPTH:
            raise LimitError(f"line {self.stream.line}: the formula is nested more than {MAX_DEPTH} deep")

    def run(self) -> list[lark.Token]:
        while self.stream.peek():
            self.read(*self.stream.take())
        if self.open:
            raise error_at(self.stream.line, f"the bracket {self.open[-1][0]} is not closed")
        return self.out

    def nested(self, tokens: list[Token]) -> list[lark.Token]:
        return _Lexer(tokens, self.depth + len(self.open) + 1, self.pairs_bars).run()

    def emit(self, kind: str, value: str = "") -> None:
        self.out.append(_token(kind, value, self.stream.line))

    def group(self, tokens: list[Token]) -> None:
        self.emit("_LEFT", "{")
        self.out += self.nested(tokens)
        self.emit("_RIGHT", "}")

    def touching(self, pattern: str) -> str:
        """The characters like this that follow with no space between."""
        found = takewhile(lambda token: re.fullmatch(pattern, token.text), reversed(self.stream.rest))
        return "".join(token.text for token in islice(found, 40))

    def argument(self, *, is_last: bool = True) -> list[Token]:
        """As in `x_\\mathrm{min}`, a font may come with its own argument and no braces."""
        tokens = []
        while self.stream.peek() in (*_FONTS, *_UPRIGHT, *_ACCENTS):
            tokens.append(self.stream.take())
        first, line = self.stream.peek(), self.stream.line
        inside = self.stream.argument()
        if is_last and (first.isdigit() or first == "-"):
            rest = self.touching(r"[0-9.]" if first.isdigit() else r"[0-9A-Za-z]|\\(?!le|ge|right|[^a-z]).*")
            if rest.rstrip("."):
                raise error_at(line, f"without braces TeX takes only the {first} of {first}{rest}; add them")
        return [*tokens, Token("{", line), *inside, Token("}", line)] if tokens else inside

    def read(self, text: str, line: int) -> None:
        stream = self.stream
        if text == "{":
            inside = stream.until("}")
            self.out += self.nested(inside)
        elif text in "0123456789" or (text == "." and stream.peek().isdigit()):
            while re.fullmatch(r"[0-9]" if "." in text else r"[0-9.]", stream.peek()):
                text += stream.take().text
            after = "".join(token.text for token in stream.rest[:-7:-1])
            if re.match(r"(,|\{,\})[0-9]{3}", after) and text.isdigit():
                raise error_at(line, f"{text},... is ambiguous: one number, or two; leave out the separator")
            if (re.match("e-[0-9]", after) and text == "1") or (re.match("e-?[0-9]", after) and "." in text):
                raise error_at(line, f"in LaTeX, {text}e... is a multiple of e; write a power of 10")
            self.emit("NUMBER", text)
        elif (text.isascii() and text.isalpha()) or text[1:] in _LETTERS:
            self.letter(text, line)
        elif text == r"\infty":
            self.emit("INFINITY", "∞")
        elif text == r"\cases":
            self.emit("_CASES", text)
            while stream.peek() == "{":
                self.group(stream.argument())
        elif text[1:] in FUNCTIONS:
            self.emit("FUNCTION", text[1:])
        elif text in _SIMPLE or text in RELATIONS:
            self.emit(_SIMPLE.get(text, "RELATION"), RELATIONS.get(text, text))
        elif text in ("_", "^", "'"):
            self.script(text)
        elif re.fullmatch(r"\\(([dtsc]|nice)?frac|[dt]?binom)", text):
            self.emit("_FRAC" if text.endswith("frac") else "_BINOM", text)
            self.group(self.argument(is_last=False))
            self.group(self.argument())
        elif text == r"\sqrt":
            self.emit("_ROOT", text)
            self.group(stream.optional() or [Token("2", line)])
            self.group(self.argument())
        elif text in _FONTS or text in _ACCENTS or text in _UPRIGHT:
            self.styled(text, line)
        elif side := re.fullmatch(r"\\(?:m?(l)eft|m?(r)ight|[Bb]igg?([lr]))", text):
            stream.peek()
            if (sign := stream.take().text) != ".":
                self.bracket({"<": r"\langle", ">": r"\rangle"}.get(sign, sign), "l" in side.groups())
        else:
            self.bracket(text, None)

    def letter(self, text: str, line: int) -> None:
        if len(text) > 1 or not _is_word(word := text + self.touching("[A-Za-z]")):
            self.out.append(_name(text.lstrip("\\"), "", line))
            return
        del self.stream.rest[len(self.stream.rest) + 1 - len(word) :]
        if not re.fullmatch("[A-Z][a-z]{2,}", word) or self.stream.peek() != "_":  # Regret_T is a name
            raise error_at(
                line,
                f"`{word}` would be a product of letters; write it as a command or in \\text{{...}}, "
                "or put spaces between the factors",
            )
        self.out.append(_name(word, "word", line))

    def separates(self) -> bool:
        """Whether a norm's bar is the only one in its round brackets, as in D(u \\| x)."""
        if not self.open or self.open[-1][0] != "(":
            return False
        depth = 0
        for token in islice(reversed(self.stream.rest), 200):
            depth += (token.text == "(") - (token.text == ")")
            if depth < 0 or token.text in (*_BARS, r"\rVert"):
                return depth < 0
        return False

    def script(self, mark: str) -> None:
        tokens = [] if mark == "'" else self.argument()
        if label := "'" if mark == "'" else _label(tokens):
            self.emit("SUBLABEL" if mark == "_" else "SUPLABEL", label)
        else:
            self.emit("_SUB" if mark == "_" else "_SUP", mark)
            self.group(tokens)

    def styled(self, command: str, line: int) -> None:
        if command == r"\operatorname":
            self.stream.accept("*")
        tokens = (
            [self.stream.take() for _ in self.stream.rest[:]] if command in _SWITCHES else self.argument()
        )
        word = source(tokens) if command in TEXT else source(tokens).replace(" ", "")
        if (word, _FONTS.get(command)) in (
            ("1", "board"),
            ("1", "bold"),
            ("I", "board"),
        ) and self.indicator():
            return
        if command in _UPRIGHT and re.fullmatch("[A-Za-z][A-Za-z0-9]*", word):
            upright = _name(word, "word" if len(word) > 1 else "upright" * (word != "e"), line)
            self.out.append(_token("FUNCTION", word, line) if word in FUNCTIONS else upright)
            return
        if command in TEXT or command == r"\operatorname":
            raise error_at(line, f"the words `{word[:40]}` stand inside a formula")
        inside, depth = self.nested(tokens), 0
        if command in _ACCENTS and [token.type for token in inside[:2]] not in (["NAME"], ["NAME", "_SUB"]):
            raise error_at(line, f"{command} must stand over one letter")
        for token in inside:
            depth += (token.type == "_LEFT") - (token.type == "_RIGHT")
            if token.type == "NAME" and not depth:
                font, text = token.split(":")
                accent = f"_{_ACCENTS[command]}" if command in _ACCENTS else ""
                token = _name(text + accent, _FONTS.get(command, font), line)
            elif token.type == "NUMBER" and not depth and command in _FONTS and token != "0":
                raise error_at(line, f"{command}{{{token}}} cannot be read; give it a letter as its name")
            self.out.append(token)

    def indicator(self) -> bool:
        """Whether an event follows, in brackets or as a subscript."""
        is_script = self.stream.accept("_")
        if not is_script and not re.fullmatch(r"[(\[]|\\\{|\\left", self.stream.peek()):
            return False
        self.emit("FUNCTION", "indicator")
        if is_script:
            self.emit("OPEN", "(")
            self.out += self.nested(self.argument())
            self.emit("CLOSE", "(")
        return True

    def bracket(self, text: str, opens: bool | None) -> None:
        """A plain bar closes the innermost bracket if that is its like and an operand has just ended."""
        line, is_plain = self.stream.line, opens is None
        if self.pairs_bars and text == "|" and self.open[-1:] != [("|", True)] and self.stream.accept("|"):
            text = r"\|"
        if text in _BARS:
            shape = _BARS[text]
            if shape == "‖" and is_plain and self.separates():
                self.emit("_COMMA", ",")
                return
            if opens is None:
                follows_operand = bool(self.out) and self.out[-1].type in _ENDS_OPERAND
                opens = not (follows_operand and self.open[-1:] == [(shape, True)])
        elif text in _OPEN or text in _CLOSE:
            shape, opens = (_OPEN | _CLOSE)[text], text in _OPEN
        else:
            raise error_at(
                line, f"{text} cannot be read" + "; is it a macro that is not defined?" * text[1:].isalpha()
            )
        if opens:
            self.open.append((shape, is_plain))
            if self.depth + len(self.open) > MAX_DEPTH:
                raise LimitError(f"line {line}: the formula is nested more than {MAX_DEPTH} deep")
        elif not self.open or {self.open.pop()[0], shape} not in ({shape}, {"(", "["}):
            raise error_at(line, f"{text} closes no bracket of its kind")
        self.emit("OPEN" if opens else "CLOSE", shape)


def parse(tokens: list[Token]) -> lark.Tree:
    parser = parser_for(_GRAMMAR, "items").parse_interactive()
    try:
        lexed = _Lexer(tokens, 0, pairs_bars=True).run()
    except InputError:
        lexed = _Lexer(tokens, 0, pairs_bars=False).run()  # as in ||a| - |b||
    try:
        for token in lexed:
            parser.feed_token(token)
        return parser.feed_eof()
    except lark.UnexpectedToken as error:
        is_end = error.token.type == "$END"
        line = (tokens[-1].line if tokens else 1) if is_end else error.token.line
        problem = "it ends too soon" if is_end else f"unexpected {error.token.split(':')[-1]}"
        near = source(token for token in tokens if token.line == line)
        raise error_at(line, f"syntax error in `{near[:100]}`: {problem}") from None
