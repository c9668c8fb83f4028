"""TeX's commands for steering the expansion, and loops."""

from __future__ import annotations

import re

from .engine import Engine, Primitives
from .lexing import END, braced, spelled, split_at_commas, tokenize
from .stream import Fault
from .tree import Token

PRIMITIVES = Primitives()
_RANGE_END = re.compile(r"-?[0-9]{1,4}|[A-Za-z]")


@PRIMITIVES.add("relax")
@PRIMITIVES.add("protect long outer protected immediate noexpand delimsize ignorespaces unskip endcsname")
def _nothing(engine: Engine, token: Token) -> None:
    pass


@PRIMITIVES.add("expandafter", "expandable")
def _expandafter(engine: Engine, token: Token) -> None:
    first, second = engine.take(), engine.take()
    if first.text == END or not engine.expand_once(second):
        engine.put_back([second])
    engine.put_back([first])


@PRIMITIVES.add("csname", "expandable")
def _csname(engine: Engine, token: Token) -> None:
    name = "\\"
    while (part := engine.next_unexpandable()).text != r"\endcsname":
        if part.text in (END, r"\par"):
            engine.put_back([part])
            raise Fault(r"\endcsname is missing")
        name += part.text
    engine.built_name = name
    engine.put_back([Token(name if name != "\\" else r"\relax", token.place)])


@PRIMITIVES.add("string detokenize", "expandable")
def _string(engine: Engine, token: Token) -> None:
    if token.text == r"\string":
        text = engine.take_solid().text
    else:
        engine.put_back([engine.next_unexpandable()])
        text = engine.name()
    # What was special in TeX must not become so again.
    engine.put_back([Token("\\" + each if each in "{}$%&#" else each, token.place) for each in text])


@PRIMITIVES.add("expanded", "expandable")
def _expanded(engine: Engine, token: Token) -> None:
    engine.put_back(engine.expanded(engine.argument()))


@PRIMITIVES.add("uppercase lowercase MakeUppercase MakeLowercase")
def _change_case(engine: Engine, token: Token) -> None:
    change = str.upper if "upper" in token.text.lower() else str.lower
    engine.put_back([engine.next_unexpandable()])
    tokens = engine.argument()
    changed, in_math = [], False
    for text, place in engine.expanded(tokens) if token.text.startswith(r"\Make") else tokens:
        in_math ^= text == "$"
        changed.append(
            Token(change(text) if len(text) == 1 and text.isascii() and not in_math else text, place)
        )
    engine.put_back(changed)


@PRIMITIVES.add("begingroup")
def _begingroup(engine: Engine, token: Token) -> None:
    engine.enter(r"\begingroup")


@PRIMITIVES.add("endgroup")
def _endgroup(engine: Engine, token: Token) -> None:
    engine.leave(r"\begingroup")


@PRIMITIVES.add("aftergroup")
def _aftergroup(engine: Engine, token: Token) -> None:
    later = engine.take_solid()
    if engine.groups:
        engine.groups[-1].after.append(later)


@PRIMITIVES.add("makeatletter makeatother")
def _makeatletter(engine: Engine, token: Token) -> None:
    engine.source.is_at_letter = token.text == r"\makeatletter"


@PRIMITIVES.add("ExplSyntaxOn ProvidesExplPackage ProvidesExplClass")
def _expl3(engine: Engine, token: Token) -> None:
    if not engine.pending:
        engine.source.take_until(r"\\ExplSyntaxOff")
    engine.report("code in expl3 syntax is not read", token.place)


@PRIMITIVES.add("ensuremath")
def _ensuremath(engine: Engine, token: Token) -> None:
    formula = engine.argument()
    if not engine.in_math:
        formula = [Token("$", token.place), Token(r"\relax", token.place), *formula, Token("$", token.place)]
    engine.put_back(formula)


@PRIMITIVES.add("xspace")
def _xspace(engine: Engine, token: Token) -> None:
    if not engine.in_math and engine.peek() not in {*".,:;!?')-/~{} ", END}:
        engine.put_back([Token(" ", token.place)])


@PRIMITIVES.add("write openout closeout openin closein")
def _input_output(engine: Engine, token: Token) -> None:
    if engine.peek()[:1] == "\\":
        engine.take()
    while engine.peek().isdigit():
        engine.take()
    if token.text == r"\write":
        engine.optional("{", "}")
    elif token.text.startswith(r"\open"):
        engine.accept("=")
        while len(engine.peek_solid()) == 1 and engine.take_solid() and engine.peek() != " ":
            pass
    engine.note(f"{token.text} is not carried out", token.place)


def _repeat(
    engine: Engine, token: Token, names: list[Token], items: list[list[Token]], body: list[Token]
) -> list[list[Token]]:
    """The body comes back once for each item, after the definitions of the loop's variables."""
    engine.spend(len(items) * (len(body) + 1) * len(names), token)
    rounds = []
    for item in items:
        values = (
            [item] if len(names) == 1 else [tokenize(part, token.place) for part in spelled(item).split("/")]
        )
        definitions = []
        for name, value in zip(names, values, strict=False):
            definitions += [Token(r"\def", token.place), name, *braced(value, token.place)]
        rounds.append(definitions + body)
    return rounds


@PRIMITIVES.add("foreach")
def _foreach(engine: Engine, token: Token) -> None:
    names = [each for each in engine.until("i", "n") if each.text[:1] == "\\"]
    is_named = engine.peek_solid() != "{"
    listed = engine.argument()
    items = _with_ranges(split_at_commas(engine.expanded(listed) if is_named else listed), token)
    body = engine.argument() if engine.peek_solid() == "{" else engine.until(";")
    for each in reversed(_repeat(engine, token, names, items, body)):
        engine.put_back([Token(r"\begingroup", token.place), *each, Token(r"\endgroup", token.place)])


def _with_ranges(items: list[list[Token]], token: Token) -> list[list[Token]]:
    """The items come back with each `...` filled in."""
    filled: list[list[Token]] = []
    for index, item in enumerate(items):
        if spelled(item) != "...":
            filled.append(item)
            continue
        ends = [spelled(each) for each in items[max(index - 2, 0) : index] + items[index + 1 : index + 2]]
        if not 0 < index < len(items) - 1 or not all(map(_RANGE_END.fullmatch, ends)):
            raise Fault(r"this range of \foreach is not supported")
        *before, first, last = (ord(end) if end.isalpha() else int(end) for end in ends)
        step = (first - before[0] if before else 0) or (1 if last > first else -1)
        values = range(first + step, last, step)
        is_letters = all(end.isalpha() for end in ends)
        filled += [tokenize(chr(value) if is_letters else str(value), token.place) for value in values]
        if (last - first) % step:
            raise Fault(r"this range of \foreach is not supported")
    return filled


@PRIMITIVES.add("@for @tfor")
def _for(engine: Engine, token: Token) -> None:
    name = engine.take_solid()
    engine.until("=")
    listed = engine.until(r"\do")
    if token.text == r"\@for":
        items = split_at_commas(engine.expanded(listed) if len(listed) == 1 else listed)
    else:
        engine.put_back([*listed, Token(r"\do", token.place)])
        items = []
        while not engine.accept(r"\do"):
            items.append(engine.argument())
    for each in reversed(_repeat(engine, token, [name], items, engine.argument())):
        engine.put_back(each)


@PRIMITIVES.add("forcsvlist")
def _forcsvlist(engine: Engine, token: Token) -> None:
    action, items = engine.argument(), split_at_commas(engine.argument())
    engine.spend(len(action) * len(items), token)
    for item in reversed(items):
        engine.put_back(action + braced(item, token.place))
