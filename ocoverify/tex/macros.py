"""Macros: what they take, and what they are replaced by."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from .lexing import tokenize, trimmed
from .stream import Fault, Stream
from .tree import Place, Token

NO_VALUE = "\\-NoValue-"
TRUE, FALSE = r"\BooleanTrue", r"\BooleanFalse"

Body = tuple[str | int, ...]  # the text of each token, or the index of an argument


class Origin(Enum):
    BUILT_IN = auto()
    STYLE = auto()  # a .sty or .cls file
    PREAMBLE = auto()  # given apart from the document
    AUTHOR = auto()


class Parameter(NamedTuple):
    # "plain", "optional", "nesting" (optional, and its delimiters nest), "flag", "until", "before group",
    # "prefix" (tokens that must come, and give no argument), "scripts" or "body" (of an environment).
    kind: str
    delimiters: tuple[str, ...] = ()
    default: Body = (NO_VALUE,)


PLAIN = Parameter("plain")


class Macro(NamedTuple):
    parameters: tuple[Parameter, ...]
    body: Body
    origin: Origin = Origin.BUILT_IN
    is_robust: bool = False  # whether \edef leaves it alone

    def arguments(self, stream: Stream, place: Place) -> list[list[Token]]:
        arguments: list[list[Token]] = []
        for parameter in self.parameters:
            if parameter.kind == "plain":
                arguments.append(stream.argument())
                continue
            for given in _take(parameter, stream, place):
                arguments.append(substituted(parameter.default, arguments, place) if given is None else given)
        return arguments


def _take(parameter: Parameter, stream: Stream, place: Place) -> list[list[Token] | None]:
    kind, delimiters, _ = parameter
    match kind:
        case "optional" | "nesting":
            return [stream.optional(*delimiters, nests=kind == "nesting")]
        case "flag":
            return [[Token(TRUE if stream.accept(delimiters[0]) else FALSE, place)]]
        case "until":
            return [stream.until(*delimiters)]
        case "before group":
            return [stream.before_group()]
        case "body":
            return [trimmed(stream.environment_body(delimiters[0]))]
        case "scripts":
            scripts: dict[str, list[Token]] = {}
            while (sign := stream.peek_solid()) in delimiters and sign not in scripts:
                stream.take_solid()
                scripts[sign] = stream.argument()
            return [scripts.get(sign) for sign in delimiters]
    for text in delimiters:
        if stream.peek() != text:
            raise Fault(f"{text} is missing after a macro that was defined with it")
        stream.take()
    return []


def substituted(body: Body, arguments: list[list[Token]], place: Place) -> list[Token]:
    tokens = []
    for part in body:
        if isinstance(part, str):
            tokens.append(Token(part, place))
        elif part < len(arguments):
            tokens += arguments[part]
    return tokens


def compiled(tokens: Iterable[Token]) -> Body:
    """The body comes back with `#1` as an index and `##` as `#`."""
    body: list[str | int] = []
    texts = (token.text for token in tokens)
    for text in texts:
        if text != "#" or (following := next(texts, "#")) == "#":
            body.append(text)
        elif len(following) == 1 and following in "123456789":
            body.append(int(following) - 1)
        else:
            body += [text, following]
    return tuple(body)


def literal(tokens: Iterable[Token]) -> Body:
    return tuple(token.text for token in tokens)


def signature(specification: list[Token], environment: str = "") -> tuple[Parameter, ...]:
    """The parameters come back for a specification of xparse's, such as `s O{2} m`."""
    stream = Stream()
    stream.put_back(specification)
    parameters = []
    while stream.peek_solid():
        if (letter := stream.take_solid().text) not in "+!":
            parameters += _specified(letter, stream, environment)
    return tuple(parameters)


def _specified(letter: str, stream: Stream, environment: str) -> list[Parameter]:
    match letter:
        case "m":
            return [PLAIN]
        case "s" | "t":
            return [Parameter("flag", ("*" if letter == "s" else stream.name(),))]
        case "u":
            return [Parameter("until", tuple(token.text for token in stream.argument()))]
        case "l":
            return [Parameter("before group")]
        case "b":
            return [Parameter("body", (environment,))]
        case "e" | "E":
            signs = tuple(token.text for token in stream.argument() if token.text != " ")
            if letter == "e":
                return [Parameter("scripts", signs)]
            defaults = Stream()
            defaults.put_back(stream.argument())
            return [
                Parameter("scripts", (sign,), compiled(defaults.argument()))
                if defaults.peek_solid()
                else Parameter("scripts", (sign,))
                for sign in signs
            ]
        case "o" | "O":
            delimiters = ("[", "]")
        case "g" | "G":
            delimiters = ("{", "}")
        case "d" | "D" | "r" | "R":
            delimiters = (stream.name(), stream.name())
        case _:
            raise Fault(f"the argument type {letter} is not supported")
    return [
        Parameter("nesting", delimiters, compiled(stream.argument()) if letter.isupper() else (NO_VALUE,))
    ]


def macro(specification: str, body: str) -> Macro:
    return Macro(signature(tokenize(specification)), compiled(tokenize(body)), is_robust=True)


def macro_table(*rows: tuple[str, str, str]) -> dict[str, Macro]:
    """A macro comes back for each name in each row of names, specification and body."""
    table: dict[str, Macro] = {}
    for names, specification, body in rows:
        table |= dict.fromkeys(("\\" + name for name in names.split()), macro(specification, body))
    return table
