"""TeX's tokens, and the user's macros."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import InputError, LimitError
from ..names import GREEK, SAME_CHARACTER

MAX_EXPANDED = 100_000  # tokens that the macros of one block may produce
_TOKEN = re.compile(r"%[^\n]*|\\[A-Za-z]+|\\.|#[1-9]|\s+|.", re.DOTALL)
_UNICODE = {letter: "\\" + name for letter, name in GREEK.items()}
_UNICODE |= {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∈": r"\in", "⟨": r"\langle", "⟩": r"\rangle", "‖": r"\|"}
RELATIONS = {"=": "==", r"\coloneqq": "==", r"\triangleq": "==", r"\eqqcolon": "==", "<": "<", ">": ">"}
RELATIONS |= dict.fromkeys((r"\le", r"\leq", r"\leqslant", r"\leqq"), "<=")
RELATIONS |= dict.fromkeys((r"\ge", r"\geq", r"\geqslant", r"\geqq"), ">=")
RELATIONS |= {r"\lt": "<", r"\gt": ">", r"\ne": "!=", r"\neq": "!=", r"\in": "in"}
TEXT = (r"\text", r"\textrm", r"\mbox", r"\textit", r"\textnormal", r"\textsf", r"\textsc", r"\textup")
DEFINERS = (
    *(r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\let", r"\DeclareRobustCommand"),
    *(
        r"\DeclareMathOperator",
        r"\DeclarePairedDelimiter",
        r"\gdef",
        r"\newenvironment",
        r"\renewenvironment",
    ),
)


class Token(NamedTuple):
    text: str
    line: int


def tokenize(text: str, line: int = 1) -> list[Token]:
    """Without comments. Each run of white space is one space."""
    tokens = []
    for piece in _TOKEN.findall(text.translate(SAME_CHARACTER)):
        if piece[0] != "%":
            is_space = piece.isspace() or piece[1:].isspace()
            tokens.append(Token(" " if is_space else _UNICODE.get(piece, piece), line))
        line += piece.count("\n")
    return tokens


def source(tokens: Iterable[Token]) -> str:
    text = "".join(token.text + "\0" * token.text[1:].isalpha() for token in tokens)
    return " ".join(re.sub("\0(?=[A-Za-z])", " ", text).replace("\0", "").split())


def error_at(line: int, message: str) -> InputError:
    return InputError(f"line {line}: {message}")


class Stream:
    """Tokens that are taken from the front, and can be put back there."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.rest = list(tokens)[::-1]
        self.line = self.rest[-1].line if self.rest else 1

    def __bool__(self) -> bool:
        return bool(self.rest)

    def take(self) -> Token:
        if not self.rest:
            raise error_at(self.line, "the formula ends too soon; a brace or an argument is missing")
        self.line = self.rest[-1].line
        return self.rest.pop()

    def put_back(self, tokens: list[Token]) -> None:
        self.rest += reversed(tokens)

    def peek(self) -> str:
        """The next token after any spaces, which are dropped, or "" at the end."""
        while self.rest and self.rest[-1].text == " ":
            self.rest.pop()
        return self.rest[-1].text if self.rest else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def until(self, end: str) -> list[Token]:
        """The tokens before the next `end` outside braces, which is dropped."""
        tokens, depth = [], 0
        while (token := self.take()).text != end or depth:
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        return self.until("}") if self.accept("{") else [self.take()]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None


@dataclass(frozen=True, eq=False)
class Macro:
    body: list[Token]
    count: int = 0
    default: list[Token] | None = None  # of the first argument, if that is optional
    is_starred: bool = False  # whether a * may follow the name

    def expansion(self, stream: Stream, line: int) -> list[Token]:
        if self.is_starred:
            stream.accept("*")
        arguments = []
        if self.default is not None:
            arguments.append(self.default if (given := stream.optional()) is None else given)
        arguments += [stream.argument() for _ in range(self.count - len(arguments))]
        by_mark = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        if sum(len(by_mark.get(token.text, "1")) for token in self.body) > MAX_EXPANDED:
            raise LimitError(f"line {line}: a macro expands to more than {MAX_EXPANDED:,} tokens")
        return [new for token in self.body for new in by_mark.get(token.text, [Token(token.text, line)])]


def read_definition(definer: str, stream: Stream, macros: dict[str, Macro]) -> None:
    """Read what follows a command such as \\newcommand, and add the macro."""
    stream.accept("*")
    name = source(stream.argument())
    if definer == r"\DeclareMathOperator":
        macro = Macro(tokenize(rf"\operatorname{{{source(stream.argument())}}}"))
    elif definer == r"\DeclarePairedDelimiter":
        left, right = source(stream.argument()), source(stream.argument())
        macro = Macro(tokenize(rf"\left{left} #2 \right{right}"), 2, [], is_starred=True)
    elif definer == r"\let":
        stream.accept("=")
        meant = stream.argument()
        macro = macros.get(source(meant)) or Macro([Token("\\" + token.text, token.line) for token in meant])
    elif definer in (r"\def", r"\gdef"):
        marks = [token.text for token in stream.until("{") if token.text != " "]
        body = stream.until("}")
        if marks != [f"#{number + 1}" for number in range(len(marks))]:
            macros.pop(name, None)  # delimited arguments: a use of it is then reported as unknown
            return
        macro = Macro(body, len(marks))
    else:
        count, default = source(stream.optional() or []) or "0", stream.optional()
        if not re.fullmatch("[0-9]", count):
            raise error_at(stream.line, f"{name} must take 0 to 9 arguments")
        macro = Macro(stream.argument(), int(count), default)
        if definer.endswith("environment"):
            macros |= {rf"\begin{{{name}}}": macro, rf"\end{{{name}}}": Macro(stream.argument())}
    if re.fullmatch(r"\\([A-Za-z]+|.)", name) and not (definer == r"\providecommand" and name in macros):
        macros[name] = macro


# As the physics package has them. The user's own definitions take their place.
_PROVIDED = {
    r"\norm": Macro(tokenize(r"\lVert #1 \rVert"), 1, is_starred=True),
    r"\abs": Macro(tokenize(r"\lvert #1 \rvert"), 1, is_starred=True),
}


def expand(tokens: list[Token], macros: Mapping[str, Macro]) -> list[Token]:
    """Replace every macro, including those that the tokens themselves define."""
    stream, defined, produced, expanded = Stream(tokens), {**_PROVIDED, **macros}, 0, []
    while stream:
        token = stream.take()
        if token.text in (r"\begin", r"\end") and stream.peek() == "{":
            name = "".join(each.text for each in stream.rest[:-40:-1]).partition("}")[0] + "}"
            if token.text + name in defined:
                token = Token(token.text + name, token.line)
                stream.argument()
        if token.text in DEFINERS:
            read_definition(token.text, stream, defined)
        elif token.text in defined:
            replacement = defined[token.text].expansion(stream, token.line)
            if (produced := produced + len(replacement) + 1) > MAX_EXPANDED:
                raise LimitError(f"line {token.line}: the macro {token.text} expands without end, or too far")
            stream.put_back(replacement)
        else:
            # \let keeps a command's present meaning, which a second backslash shields from redefinition.
            is_shielded = token.text.startswith("\\\\") and len(token.text) > 2
            expanded.append(Token(token.text[1:], token.line) if is_shielded else token)
    return expanded
