"""Conditionals. None is the value of one that only the typesetting would tell."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from itertools import pairwise

from .counters import accept_expanded, number_in, read_number
from .definitions import unusable
from .engine import UNKNOWN_CONDITIONAL, Engine, Primitive, Primitives
from .lexing import END, spelled
from .macros import FALSE, NO_VALUE, TRUE, Macro, Origin
from .stream import Fault, Stream
from .tree import Token
from .vocabulary import DISPLAYS

PRIMITIVES = Primitives()
_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_DEFINER = re.compile(r"\\(?:[gex]?def|let|(?:re)?newcommand|providecommand|Declare\w+|\w+DocumentCommand)")
_MATHEMATICS = re.compile(
    rf"\$|\\[\[(]|\\(?:ensuremath|input|include(?!graphics))|\\begin\{{(?:{'|'.join(DISPLAYS)})"
)
Test = Callable[[Engine, Token], bool | None]


def _compared(left: int | None, relation: str | None, right: int | None) -> bool | None:
    if left is None or right is None or relation not in _RELATIONS:
        return None
    return bool(_RELATIONS[relation](left, right))


def _ifnum(engine: Engine, token: Token) -> bool | None:
    return _compared(read_number(engine), accept_expanded(engine, *_RELATIONS), read_number(engine))


def _is_odd(number: int | None) -> bool | None:
    return None if number is None else number % 2 == 1


def _identity(engine: Engine, text: str) -> object:
    """What `\\ifx` compares comes back, or None for a command that is not defined."""
    meaning = engine.meaning_of(text)
    if isinstance(meaning, Macro):
        return meaning.parameters, meaning.body
    if isinstance(meaning, Primitive) or engine.is_defined(text):
        return meaning
    return engine.meanings[r"\relax"] if text == engine.built_name else None


def _operand(engine: Engine, token: Token) -> str:
    if token.text == END:
        engine.put_back([token])
        raise Fault("a conditional is cut short")
    return token.text


def _ifx(engine: Engine, token: Token) -> bool:
    texts = [_operand(engine, engine.take()) for _ in range(2)]
    first, second = (_identity(engine, text) for text in texts)
    engine.built_name = ""
    if first is None and second is None and engine.in_math:
        # In a formula, a command that we do not know is a package's symbol.
        return texts[0] == texts[1] or "undefined" in "".join(texts).lower()
    return first == second


def _if(engine: Engine, token: Token) -> bool:
    texts = (_operand(engine, engine.next_unexpandable()) for _ in range(2))
    first, second = (text if len(text) == 1 else r"\relax" for text in texts)
    if token.text == r"\ifcat":
        return first == second or (first.isalpha() and second.isalpha())
    return first == second


_TEX_TESTS: dict[str, Test] = {
    r"\iftrue": lambda engine, token: True,
    r"\iffalse": lambda engine, token: False,
    r"\ifmmode": lambda engine, token: engine.in_math,
    r"\ifdefined": lambda engine, token: engine.is_defined(engine.take_solid().text),
    r"\ifcsname": lambda engine, token: engine.is_defined(
        "\\" + spelled(engine.expanded(engine.until(r"\endcsname")))
    ),
    r"\ifodd": lambda engine, token: _is_odd(read_number(engine)),
    r"\ifnum": _ifnum,
    r"\ifx": _ifx,
    r"\if": _if,
    r"\ifcat": _if,
}


def _value(engine: Engine, token: Token, name: str) -> bool | None:
    return _TEX_TESTS[name](engine, Token(name, token.place)) if name in _TEX_TESTS else None


def _conditional(name: str) -> Primitive:
    return Primitive(
        lambda engine, token: _branch(engine, token, _value(engine, token, name)), "conditional", name
    )


PRIMITIVES.update({name: _conditional(name) for name in (*_TEX_TESTS, r"\ifdim", UNKNOWN_CONDITIONAL)})


@PRIMITIVES.add("unless", "expandable")
def _unless(engine: Engine, token: Token) -> None:
    meaning = engine.meanings.get(engine.take_solid().text)
    value = _value(engine, token, meaning.name) if isinstance(meaning, Primitive) else None
    _branch(engine, token, _negated(value))


def _negated(value: bool | None) -> bool | None:
    return None if value is None else not value


def _branch(engine: Engine, token: Token, value: bool | None) -> None:
    if value is None:
        first, closer = _skip(engine, token, r"\else", r"\fi")
        _doubt(engine, token, first, _skip(engine, token, r"\fi")[0] if closer == r"\else" else [])
    elif value or _skip(engine, token, r"\else", r"\fi")[1] == r"\else":
        engine.conditionals += 1


@PRIMITIVES.add("ifcase", "conditional")
def _ifcase(engine: Engine, token: Token) -> None:
    if (case := read_number(engine)) is None:
        _branch(engine, token, None)
        return
    closer = r"\or"
    while case and closer == r"\or":
        closer = _skip(engine, token, r"\or", r"\else", r"\fi")[1]
        case -= 1
    engine.conditionals += closer != r"\fi"


@PRIMITIVES.add("else or fi", "branch")
def _end_of_branch(engine: Engine, token: Token) -> None:
    if engine.conditionals:
        engine.conditionals -= 1
        if engine.meanings.get(token.text) != PRIMITIVES[r"\fi"]:
            _skip(engine, token, r"\fi")


def _skip(engine: Engine, opener: Token, *closers: str) -> tuple[list[Token], str]:
    """The tokens of a branch come back, and which of the closers ended it."""
    # An unknown \if... is most likely a package's conditional; if no \fi is then left, it was not.
    for counts_unknown in (True, False):
        skipped: list[Token] = []
        depth = 0
        while (token := engine.take()).text != END:
            meaning = engine.meanings.get(token.text)
            if isinstance(meaning, Primitive):
                if not depth and meaning.name in closers:
                    engine.spend(len(skipped), opener)
                    return skipped, meaning.name
                depth += (meaning.kind == "conditional") - (meaning.name == r"\fi")
            elif meaning is None and counts_unknown and engine.looks_conditional(token.text):
                depth += not (skipped and (skipped[-1].text == r"\newif" or _DEFINER.match(skipped[-1].text)))
            skipped.append(token)
        engine.put_back([*skipped, token])
    raise engine.overrun(rf"\fi is missing after {opener.text}", 2 * len(skipped))


def _doubt(engine: Engine, token: Token, first: list[Token], second: list[Token]) -> None:
    """Go on with the second branch if the choice cannot matter to any formula."""
    both = [*first, *second]
    message = f"it is not known which branch of {token.text} is typeset"
    if engine.in_math and spelled(first) != spelled(second):
        raise Fault(message)
    if engine.is_typesetting and _holds_mathematics(engine, both):
        engine.report(message, token.place)
        second = []
    elif engine.origin is not Origin.STYLE and any(each.text in (r"\input", r"\usepackage") for each in both):
        engine.note(message, token.place)
    solid = [each for each in both if each.text not in ("{", "*", " ")]
    for before, name in reversed(list(pairwise(solid))):
        if _DEFINER.fullmatch(before.text) and name.text[1:].isalpha() and not _is_layout(engine, name.text):
            engine.put_back([Token(r"\oco@doubt", token.place), name])
        elif switch := re.fullmatch(r"\\(.+)(?:true|false)", name.text):
            engine.put_back([Token(r"\oco@doubt", token.place), Token(r"\if" + switch[1], name.place)])
    engine.put_back(second)


def _is_layout(engine: Engine, name: str) -> bool:
    is_numbering = name.startswith(r"\the") and not name.startswith(r"\theta")
    return is_numbering or name in engine.reserved or isinstance(engine.meanings.get(name), Primitive)


def _holds_mathematics(engine: Engine, tokens: list[Token]) -> bool:
    texts = [token.text for token in tokens]
    seen: set[str] = set()
    for text in texts:
        if text not in seen and isinstance(meaning := engine.meanings.get(text), Macro):
            seen.add(text)
            texts += [part for part in meaning.body if isinstance(part, str)]
    return bool(_MATHEMATICS.search("".join(texts)))


@PRIMITIVES.add("oco@doubt")
def _mark_doubtful(engine: Engine, token: Token) -> None:
    name = engine.take_solid().text
    if name.startswith(r"\if"):
        engine.define(name, PRIMITIVES[UNKNOWN_CONDITIONAL])
    else:
        engine.define(name, unusable(f"{name} depends on a conditional at {token.place} of unknown value"))


@PRIMITIVES.add("newif")
def _newif(engine: Engine, token: Token) -> None:
    name = engine.name()
    engine.define(name, PRIMITIVES[r"\iffalse"])
    for value in ("true", "false"):
        engine.define(f"\\{name[3:]}{value}", Macro((), (r"\let", name, r"\if" + value), engine.origin))


def _switch(engine: Engine, name: str) -> bool | None:
    meaning = engine.meanings.get(name)
    return (
        {r"\iftrue": True, r"\iffalse": False}.get(meaning.name) if isinstance(meaning, Primitive) else None
    )


def _ifthen(engine: Engine, tokens: list[Token], command: Token) -> bool | None:
    """The value of a test of the ifthen package comes back. Its connectives act from left to right."""
    stream = Stream()
    stream.put_back(tokens)
    with engine.nested(command):
        value = _ifthen_atom(engine, stream, command)
        while connective := stream.peek_solid().lower():
            stream.take_solid()
            other, decisive = _ifthen_atom(engine, stream, command), connective == r"\or"
            if connective not in (r"\and", r"\or"):
                return None
            value = decisive if decisive in (value, other) else None if value is None else other
    return value


def _ifthen_atom(engine: Engine, stream: Stream, command: Token) -> bool | None:
    is_negated = False
    while stream.accept(r"\not") or stream.accept(r"\NOT"):
        is_negated = not is_negated
    if (inner := stream.optional(r"\(", r"\)", nests=True)) is not None:
        value = _ifthen(engine, inner, command)
    elif stream.accept(r"\equal"):
        value = spelled(engine.expanded(stream.argument())) == spelled(engine.expanded(stream.argument()))
    elif stream.accept(r"\boolean"):
        value = _switch(engine, r"\if" + spelled(engine.expanded(stream.argument())))
    elif stream.accept(r"\isempty"):
        value = not stream.name()
    elif stream.accept(r"\isundefined"):
        value = not engine.is_defined(stream.name())
    elif stream.accept(r"\isodd"):
        value = _is_odd(number_in(engine, stream.argument(), command))
    else:
        value = _ifthen_comparison(engine, stream, command)
    return _negated(value) if is_negated else value


def _ifthen_comparison(engine: Engine, stream: Stream, command: Token) -> bool | None:
    tokens = []
    while stream.peek().lower() not in (END, r"\and", r"\or"):
        tokens.append(stream.take())
    for index, token in enumerate(tokens):
        if token.text in _RELATIONS:
            left, right = (number_in(engine, side, command) for side in (tokens[:index], tokens[index + 1 :]))
            return _compared(left, token.text, right)
    return None


def _is_empty_macro(engine: Engine, name: str) -> bool:
    return isinstance(meaning := engine.meanings.get(name), Macro) and not meaning.body


def _is_set(engine: Engine, token: Token) -> bool | None:
    return {TRUE: True, FALSE: False}.get(engine.name())


def _has_text(engine: Engine, token: Token) -> bool:
    meaning, text = engine.meanings.get(engine.name()), engine.name()
    return isinstance(meaning, Macro) and "".join(map(str, meaning.body)) == text


# These take both branches as arguments.
_LATEX_TESTS: dict[str, Test] = {
    "ifthenelse": lambda engine, token: _ifthen(engine, engine.argument(), token),
    "iftoggle": lambda engine, token: _switch(engine, r"\iftoggle@" + engine.expanded_name()),
    "ifbool": lambda engine, token: _switch(engine, r"\if" + engine.expanded_name()),
    "ifdef": lambda engine, token: engine.is_defined(engine.name()),
    "ifcsdef": lambda engine, token: engine.is_defined("\\" + engine.expanded_name()),
    "ifdefempty": lambda engine, token: _is_empty_macro(engine, engine.name()),
    "ifdefstring": _has_text,
    "ifstrempty": lambda engine, token: not engine.argument(),
    "ifblank": lambda engine, token: not engine.name(),
    "ifstrequal": lambda engine, token: engine.name() == engine.name(),
    "IfStrEq": lambda engine, token: engine.expanded_name() == engine.expanded_name(),
    "ifnumcomp": lambda engine, token: _compared(
        number_in(engine, engine.argument(), token),
        engine.name(),
        number_in(engine, engine.argument(), token),
    ),
    "ifboolexpr": lambda engine, token: None if engine.argument() else False,
    "IfBooleanTF": _is_set,
    "IfNoValueTF": lambda engine, token: engine.name() == NO_VALUE,
    "@ifpackageloaded": lambda engine, token: f"loaded {engine.expanded_name()}.sty" in engine.meanings,
    "@ifclassloaded": lambda engine, token: f"loaded {engine.expanded_name()}.cls" in engine.meanings,
}


def _choice(name: str, test: Test) -> Primitive:
    def choose(engine: Engine, token: Token) -> None:
        value = test(engine, token)
        first, second = engine.argument(), engine.argument()
        engine.spend(len(first) + len(second), token)
        if value is None:
            _doubt(engine, token, first, second)
        else:
            engine.put_back(first if value else second)

    return Primitive(choose, "command" if name == r"\ifthenelse" else "expandable", name)


PRIMITIVES.update({"\\" + name: _choice("\\" + name, test) for name, test in _LATEX_TESTS.items()})


@PRIMITIVES.add("@ifnextchar kernel@ifnextchar new@ifnextchar @ifstar")
def _ifnextchar(engine: Engine, token: Token) -> None:
    wanted = None if token.text == r"\@ifstar" else engine.meaning_of(engine.name())
    first, second = engine.argument(), engine.argument()
    while engine.peek() == " ":
        engine.take()
    is_there = engine.accept("*") if wanted is None else engine.meaning_of(engine.peek_solid()) == wanted
    engine.put_back(first if is_there else second)
