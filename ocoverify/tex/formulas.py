"""Collecting the expanded tokens of one formula, up to what closes it."""

from __future__ import annotations

from .engine import Engine
from .lexing import END, PARAGRAPH, braced, spelled, trimmed
from .macros import Macro, Origin, macro
from .stream import Fault
from .theorems import HIDDEN, declared_kind
from .tree import Mark, Math, Token
from .vocabulary import ARGUMENT_COUNTS, DISPLAYS, HEADING_LEVELS, TEXT_IN_MATH

END_ENVIRONMENT = r"\oco@end"  # follows the closing code of an author's environment, with its name
CLOSE = r"\oco@close"  # ends a title, a heading or a footnote
_LAYOUT_ARGUMENTS = {name: macro(arguments, "") for name, arguments in DISPLAYS.items()}
_CLOSERS = {r"\[": r"\]", r"\(": r"\)", "$": "$", "$$": "$$"}
_SPACING_FIX = [r"\mathopen", "{", "}", r"\mathclose"]
_OF_PROSE = frozenset((*HEADING_LEVELS, r"\item", CLOSE))


def authors_environment(engine: Engine, name: str) -> Macro | None:
    opening = engine.meanings.get("\\" + name)
    is_defined = isinstance(opening, Macro) and isinstance(engine.meanings.get("\\end" + name), Macro)
    return opening if isinstance(opening, Macro) and is_defined and name.rstrip("*") not in DISPLAYS else None


def end_authors_environment(engine: Engine, token: Token, name: str) -> None:
    engine.put_back([Token("\\end" + name, token.place), *named(END_ENVIRONMENT, name, token)])


def named(command: str, name: str, at: Token) -> list[Token]:
    return [Token(command, at.place), *braced((Token(letter, at.place) for letter in name), at.place)]


class Formula:
    """`opener` is a sign such as `$`, the name of an environment, or "" to read to the end of the source."""

    def __init__(self, engine: Engine, start: Token, opener: str) -> None:
        self.engine, self.start, self.opener = engine, start, opener
        self.environment = "" if opener in ("$", r"\(", "math") else opener.rstrip("*")
        if opener in ("$$", r"\["):
            self.environment = "equation"
        self.tokens: list[Token] = []
        self.fault = ""
        self._last = start
        self._braces: list[tuple[bool, bool]] = []  # whether math was on outside, and whether it is shown
        self._inner: list[tuple[str, int]] = []  # open environments, and how many groups were open before
        self._awaited: list[int] = []  # the depth of braces at which each second argument will come
        self._merged = ""  # a display that fills this one, as align does inside $$ in Markdown
        self._files = len(engine.files)

    def read(self) -> Math:
        engine = self.engine
        groups, is_over = len(engine.groups), False
        engine.enter("$")
        engine.in_math = True
        self._drop_layout(self.opener)
        while not is_over:
            try:
                is_over = self._accept(engine.next())
            except Fault as fault:
                self._fail(str(fault))
        engine.in_math = False
        engine.unwind(groups)
        if self._braces:
            self._fail("} is missing")
        for mark in engine.marks:
            if mark.kind == "problem":
                self._fail(mark.text)
        engine.marks[:] = [mark for mark in engine.marks if mark.kind != "problem"]
        place = self.start.place
        last = max(
            (each.place.line for each in (self._last, *self.tokens[-1:]) if each.place.path == place.path),
            default=0,
        )
        return Math(tuple(trimmed(self.tokens)), place, max(last, place.line), self.environment, self.fault)

    def _drop_layout(self, name: str) -> None:
        if layout := _LAYOUT_ARGUMENTS.get(name.rstrip("*")):
            try:
                arguments = layout.arguments(self.engine, self.start.place)
            except Fault as fault:
                self._fail(str(fault))
                return
            if self.environment == "empheq":
                self.environment = spelled(arguments[1]).partition("=")[0].rstrip("*") or "equation"

    def _fail(self, reason: str) -> None:
        self.fault = self.fault or reason

    def _cut_short(self, rest: list[Token]) -> bool:
        self.engine.put_back(rest)
        if self.opener:
            self._braces.clear()
            self._fail(_CLOSERS.get(self.opener, rf"\end{{{self.opener}}}") + " is missing")
        return True

    def _accept(self, token: Token) -> bool:
        """Whether the formula is over comes back."""
        text, engine = token.text, self.engine
        if len(text) == 1 and text not in "{}$% ":
            self.tokens.append(token)
        elif text == END:
            if len(engine.files) <= self._files:
                return self._cut_short([token])
            engine.close()
        elif text == PARAGRAPH and self.opener in ("$", "$$", r"\(") and not engine.is_mathjax:
            return self._cut_short([token])
        elif text in (" ", "\\ ", PARAGRAPH):
            if self.tokens and self.tokens[-1].text != " ":
                self.tokens.append(Token(" ", token.place))
        elif text == "{":
            self._open_brace(token)
        elif text == "}":
            self._close_brace(token)
        elif text[0] == "%":
            engine.marks.append(Mark("comment", text[1:], token.place, dict(engine.meanings)))
        elif text in (r"\left", r"\right"):
            self._fence(token)
        elif text in (r"\begin", r"\end", END_ENVIRONMENT):
            name = engine.expanded_name()
            return self._begin(token, name) if text == r"\begin" else self._end(token, name)
        else:
            return self._sign(token)
        return False

    def _sign(self, token: Token) -> bool:
        text, engine = token.text, self.engine
        if self.opener:
            self._last = token
            if text == "$" and not self._braces and self.opener == "$$" and engine.peek() == "$":
                engine.take()
                return True
            if text == _CLOSERS.get(self.opener) and (not self._braces or text == r"\]"):
                return True
            if text[:4] == r"\end" and text[4:] == self.opener:
                return True
            if text == r"\]" and self.opener.rstrip("*") in ("equation", "displaymath"):
                return True
            if text == r"\[" or (text in _OF_PROSE and (text == CLOSE or not self._braces)):
                self._last = self.start
                return self._cut_short([token])
        if text in ("$", r"\(", r"\)") and self._braces:
            engine.in_math = not engine.in_math
            token = Token("$", token.place)
        self.tokens.append(token)
        if text in ARGUMENT_COUNTS:
            self._brace_bare_macros(ARGUMENT_COUNTS[text])
        return False

    def _brace_bare_macros(self, count: int) -> None:
        """Keep an argument in one piece, as in `\\frac1\\total`, which is not 1 over its first token."""
        engine = self.engine
        if engine.peek_solid() == "{":
            self._awaited += [len(self._braces)] * (count - 1)
        elif engine.peek_solid() not in (END, "}"):
            token = engine.take_solid()
            if count > 1:
                self._brace_bare_macros(count - 1)
            meaning = engine.meanings.get(token.text)
            is_whole = isinstance(meaning, Macro) and not meaning.parameters and len(meaning.body) > 1
            engine.put_back(braced([token], token.place) if is_whole else [token])

    def _open_brace(self, token: Token) -> None:
        before = [each.text for each in self.tokens[-len(_SPACING_FIX) :]]
        is_shown = before != _SPACING_FIX
        self._braces.append((self.engine.in_math, is_shown))
        self.engine.enter("{")
        if before and (before[-1] in TEXT_IN_MATH or before[-2:] == [r"\tag", "*"]):
            self.engine.in_math = False
        if is_shown:
            self.tokens.append(token)
        else:
            del self.tokens[-len(_SPACING_FIX) :]

    def _close_brace(self, token: Token) -> None:
        is_shown = True
        if self._braces:
            self.engine.in_math, is_shown = self._braces.pop()
            while self.engine.leave(r"\left"):
                pass
            self.engine.leave("{")
            if self._awaited[-1:] == [len(self._braces)]:
                self._awaited.pop()
                self._brace_bare_macros(1)
        else:
            self._fail("{ is missing")
        if is_shown:
            self.tokens.append(token)

    def _fence(self, token: Token) -> None:
        engine = self.engine
        self.tokens.append(token)
        if token.text == r"\left":
            engine.enter(r"\left")
        elif engine.groups and engine.groups[-1].opener == r"\left":
            if engine.groups[-1].after:  # it comes after the delimiter
                engine.put_back([engine.take_solid()])
                self.tokens.append(engine.next())
            engine.leave(r"\left")

    def _begin(self, token: Token, name: str) -> bool:
        engine = self.engine
        if (
            self.opener
            and name.rstrip("*") in DISPLAYS
            and not (self._braces or self.opener.startswith("dgroup"))
        ):
            if self.tokens or self._merged or self.opener not in _CLOSERS:
                return self._cut_short(named(r"\begin", name, token))
            self._merged, self.environment = name, name.rstrip("*")
            self._drop_layout(name)
            return False
        if name == "comment" or declared_kind(engine, name) == HIDDEN:
            engine.environment_body(name)
            engine.take()
            engine.argument()
            return False
        self._inner.append((name, len(engine.groups)))
        engine.enter(r"\begin")
        if opening := self._expandable(name):
            engine.call(opening, token)
        else:
            self.tokens += named(r"\begin", name, token)
        return False

    def _expandable(self, name: str) -> Macro | None:
        opening = authors_environment(self.engine, name)
        # A style's low-level version of cases or array only lays it out.
        if opening and opening.origin is Origin.STYLE and any("@" in str(part) for part in opening.body):
            return None
        return opening

    def _end(self, token: Token, name: str) -> bool:
        if token.text == r"\end" and self._expandable(name):
            end_authors_environment(self.engine, token, name)
        elif self._inner and self._inner[-1][0] == name:
            self.engine.unwind(self._inner.pop()[1])
            if token.text == r"\end":
                self.tokens += named(r"\end", name, token)
        elif name == self._merged:
            self._merged = ""
        elif not self.opener:
            self.tokens += named(r"\end", name, token)
        elif name == self.opener or (
            self.opener == r"\[" and name.rstrip("*") in ("equation", "displaymath")
        ):
            self._last = token
            if self._inner:
                self._fail(rf"\end{{{self._inner[-1][0]}}} is missing")
            return True
        else:
            return self._cut_short(named(token.text, name, token))
        return False
