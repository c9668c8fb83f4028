"""The tokens still to be read, and the ways in which a command takes its arguments from them."""

from __future__ import annotations

from collections.abc import Sequence

from .lexing import END, Source, spelled, unbraced
from .tree import Mark, Token


class Fault(Exception):
    """TeX would stop here with an error. It costs one formula or one command."""


class Stream:
    """No argument runs past the end of a file, so a fault in one file spoils no other."""

    def __init__(self) -> None:
        self.source = Source("")
        self.pending: list[Token] = []  # to be read before the source, the last first
        self.marks: list[Mark] = []  # met while expanding, and not yet in the tree
        self.taken = 0  # tokens that commands took from the sources

    def take(self) -> Token:
        if self.pending:
            return self.pending.pop()
        self.taken += 1
        return self.source.take()

    def put_back(self, tokens: Sequence[Token]) -> None:
        self.pending += reversed(tokens)

    def peek(self) -> str:
        """The text of the very next token comes back, even if it is a space."""
        if not self.pending:
            self.pending.append(self.take())
        return self.pending[-1].text

    def peek_solid(self) -> str:
        """The text of the next token that is no space comes back, and nothing is taken."""
        blanks = []
        while _is_blank(text := self.peek()):
            blanks.append(self.take())
        self.put_back(blanks)
        return text

    def take_solid(self) -> Token:
        while _is_blank((token := self.take()).text):
            if token.text != " ":
                self.marks.append(Mark("comment", token.text[1:], token.place))
        if token.text == END:
            self.pending.append(token)
            raise Fault("an argument is missing")
        return token

    def accept(self, text: str) -> bool:
        return self.peek_solid() == text and bool(self.take_solid())

    def argument(self) -> list[Token]:
        token = self.take_solid()
        if token.text == "}":
            self.pending.append(token)
            raise Fault("an argument is missing")
        return self._balanced(("}",)) if token.text == "{" else [token]

    def name(self) -> str:
        return spelled(self.argument())

    def optional(self, opening: str = "[", closing: str = "]", *, nests: bool = False) -> list[Token] | None:
        if not self.accept(opening):
            return None
        if opening == "{":
            return self._balanced(("}",))
        return unbraced(self._balanced((closing,), opening if nests and opening != closing else None))

    def until(self, *delimiter: str) -> list[Token]:
        """The tokens before the delimiter come back, and it is dropped."""
        return unbraced(self._balanced(delimiter))

    def before_group(self) -> list[Token]:
        tokens = self._balanced(("{",))
        self.pending.append(Token("{", tokens[-1].place if tokens else self.source.place()))
        return tokens

    def environment_body(self, name: str) -> list[Token]:
        """The tokens before the matching `\\end` come back, and that is left to be read."""
        body: list[Token] = []
        depth = 0
        while (token := self.take()).text != END:
            if token.text in (r"\begin", r"\end") and self.peek_solid() == "{":
                named = [token, self.take_solid(), *self._balanced(("}",)), Token("}", token.place)]
                if spelled(named[2:-1]) == name:
                    depth += 1 if token.text == r"\begin" else -1
                if depth < 0:
                    self.put_back(named)
                    return body
                body += named
            else:
                body.append(token)
        self.put_back([*body, token])
        raise self.overrun(rf"\end{{{name}}} is missing", len(body))

    def overrun(self, message: str, length: int) -> Fault:
        """The fault comes back for a search that passed `length` tokens in vain."""
        return Fault(message)

    def _balanced(self, delimiter: tuple[str, ...], nesting: str | None = None) -> list[Token]:
        tokens: list[Token] = []
        depth = nested = 0
        last, size = delimiter[-1], len(delimiter)
        while True:
            tokens.append(token := self.take())
            text = token.text
            if not depth and text == last:
                if nested:
                    nested -= 1
                elif size == 1 or tuple(each.text for each in tokens[-size:]) == delimiter:
                    return tokens[:-size]
            if text == "{":
                depth += 1
            elif text == "}" and depth:
                depth -= 1
            elif text in ("}", END):
                self.put_back(tokens)
                raise self.overrun(f"{''.join(delimiter)} is missing", len(tokens))
            elif text == nesting and not depth:
                nested += 1


def _is_blank(text: str) -> bool:
    return text == " " or text[:1] == "%"
