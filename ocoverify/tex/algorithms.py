"""The keywords of algorithm boxes, as the words that they print."""

from __future__ import annotations

from .engine import Engine, Primitives
from .lexing import spelled
from .macros import Macro, macro, macro_table
from .tree import Token

PRIMITIVES = Primitives()


def _block(heading: str, body: str, ending: str) -> str:
    return rf"\item {heading}\item {body}\item {ending}\item "


_COMMENT = r"\IfValueT{#1}{\footnote{#1}}"
ALGORITHMIC = macro_table(
    ("STATE State Statex", "", r"\item "),
    ("REQUIRE Require INPUT Input", "", r"\item Input: "),
    ("ENSURE Ensure OUTPUT Output", "", r"\item Output: "),
    ("RETURN Return", "", r"\item return "),
    ("PRINT", "", r"\item print "),
    ("FOR For", "o m", r"\item for #2 do" + _COMMENT + r"\item "),
    ("FORALL ForAll", "o m", r"\item for all #2 do" + _COMMENT + r"\item "),
    ("WHILE While", "o m", r"\item while #2 do" + _COMMENT + r"\item "),
    ("IF If", "o m", r"\item if #2 then" + _COMMENT + r"\item "),
    ("ELSIF ElsIf", "o m", r"\item else if #2 then" + _COMMENT + r"\item "),
    ("ELSE Else", "", r"\item else\item "),
    ("REPEAT Repeat", "", r"\item repeat\item "),
    ("UNTIL Until", "m", r"\item until #1\item "),
    ("LOOP Loop", "", r"\item loop\item "),
    ("Procedure", "m m", r"\item procedure #1(#2)\item "),
    ("Function", "m m", r"\item function #1(#2)\item "),
    ("FUNCTION", "m", r"\item function #1\item "),
    ("Call", "m m", "#1(#2)"),
    ("COMMENT Comment", "", r"\footnote"),
    *(
        (f"END{word.upper()} End{word.title()}", "", rf"\item end {word}\item ")
        for word in ("for", "while", "if", "loop", "procedure", "function")
    ),
    *((word.upper(), "", f" {word} ") for word in ("to", "and", "or", "not", "true", "false")),
)
ALGORITHM2E = macro_table(
    ("; BlankLine", "", r"\item "),
    ("KwIn", "m", r"\item Input: #1\item "),
    ("KwOut", "m", r"\item Output: #1\item "),
    ("KwData", "m", r"\item Data: #1\item "),
    ("KwResult", "m", r"\item Result: #1\item "),
    ("KwRet Return", "", r"\item return "),
    ("KwTo", "", " to "),
    ("For lFor", "s d() m m", _block("for #3 do", "#4", "end for")),
    ("ForEach lForEach", "s d() m m", _block("for each #3 do", "#4", "end for")),
    ("ForAll lForAll", "s d() m m", _block("for all #3 do", "#4", "end for")),
    ("While lWhile", "s d() m m", _block("while #3 do", "#4", "end while")),
    (
        "Repeat lRepeat",
        "s d() m g",
        r"\IfValueTF{#4}{" + _block("repeat", "#4", "until #3") + r"}{\Loop{#3}}",
    ),
    ("Loop", "m", _block("repeat", "#1", "end")),
    ("If uIf lIf", "s d() m m", r"\item if #3 then\item #4\oco@endif"),
    ("ElseIf uElseIf lElseIf", "s d() m m", r"\item else if #3 then\item #4\oco@endif"),
    ("Else uElse lElse", "s d() m", _block("else", "#3", "end if")),
    ("eIf leIf", "s d() m m d() m", r"\item if #3 then\item #4" + _block("else", "#6", "end if")),
    ("Begin", "d() m", _block("begin", "#2", "end")),
    ("tcp tcc", "s o", r"\footnote"),
    (
        "DontPrintSemicolon SetAlgoLined SetAlgoNoLine SetAlgoVlined SetAlgoNoEnd LinesNumbered nl Indp Indm",
        "",
        "",
    ),
)


@PRIMITIVES.add("oco@endif")
def _end_unless_else(engine: Engine, token: Token) -> None:
    if not engine.peek_solid().endswith(("Else", "ElseIf")):
        engine.insert(r"\item end if\item ", token.place)


def _printed(engine: Engine) -> str:
    return spelled(Token(each.text + " " * each.text[1:].isalpha(), each.place) for each in engine.argument())


def _declare(engine: Engine, name: str, keyword: Macro) -> None:
    if "\\" + name not in ALGORITHM2E or name == "Repeat":
        engine.define("\\" + name, keyword)


@PRIMITIVES.add("SetKwInOut SetKwInput SetKw SetKwData SetKwFunction SetKwArray")
def _set_keyword(engine: Engine, token: Token) -> None:
    name, word = engine.name(), _printed(engine)
    if token.text.startswith(r"\SetKwIn"):
        _declare(engine, name, macro("m", rf"\item {word}: #1\item "))
    elif token.text == r"\SetKw":
        _declare(engine, name, macro("", rf"\text{{ {word} }}"))
    else:
        _declare(engine, name, macro("g", rf"\text{{{word}}}\IfValueT{{#1}}{{(#1)}}\xspace"))


@PRIMITIVES.add("SetKwBlock SetKwRepeat SetKwComment")
def _set_block(engine: Engine, token: Token) -> None:
    name, opening, closing = engine.name(), _printed(engine), _printed(engine)
    if token.text == r"\SetKwComment":
        _declare(engine, name, ALGORITHM2E[r"\tcp"])
    elif token.text == r"\SetKwRepeat":
        _declare(engine, name, macro("d() m m", _block(opening, "#3", closing + " #2")))
    else:
        _declare(
            engine, name, macro("d() m", _block(opening + r" \IfValueT{#1}{#1}", "#2", closing or "end"))
        )


@PRIMITIVES.add("SetKwFor SetKwProg")
def _set_loop(engine: Engine, token: Token) -> None:
    name, opening, middle, closing = engine.name(), _printed(engine), _printed(engine), _printed(engine)
    _declare(engine, name, macro("d() m m", _block(f"{opening} #2 {middle}", "#3", closing or "end")))
