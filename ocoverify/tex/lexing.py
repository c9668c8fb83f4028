"""From characters to TeX's tokens, one at a time, since a command may change how the rest is read."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from .tree import Place, Token

END = ""  # the text of the token at the end of a file
PARAGRAPH = r"\par"
NOWHERE = Place(None, 1)

_LINE_BREAK = r"(?:\n[^\S\n]*+(?!\n))?"  # one that no blank line follows


def _token_pattern(letters: str) -> re.Pattern[str]:
    return re.compile(
        r"(?P<space>\s+)"
        rf"|(?P<comment>%[^\n]*){_LINE_BREAK}"
        r"|(?P<code>\\(?:verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?)"
        r"(?P<fence>[^A-Za-z@\s{}\\\[*])[^\n]{0,500}?(?P=fence))"
        r"|(?P<address>\\(?:url|href|nolinkurl))\{(?=[^{}\n%]{0,500}%)[^{}\s]{0,1000}\}"
        rf"|(?P<command>\\[{letters}]+)[^\S\n]*+{_LINE_BREAK}"
        r"|(?P<symbol>\\[^\n]?)"
    )


_TOKEN = {False: _token_pattern("A-Za-z"), True: _token_pattern("A-Za-z@")}
_WORDS = re.compile(r"[^\\%${}&~.?!\s][^\\%${}&~.?!\n]*")
_DIRECTIVE = re.compile(r"%+\s*ocoverify\s*:(.*)", re.IGNORECASE)


class Source:
    """The text of a file or string. A `% ocoverify:` comment is a token that starts with `%`."""

    def __init__(
        self,
        text: str,
        path: Path | None = None,
        lines: Sequence[int] = range(1, sys.maxsize),
        column: int = 1,
    ) -> None:
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.path = path
        self.is_at_letter = False
        self._lines = lines  # the number in the file of each line of the text
        self._position = 0
        self._row = 0
        self._margin = -column  # the position of the character before this line
        self._ahead: list[Token] = []

    def place(self) -> Place:
        return Place(self.path, self._lines[self._row], self._position - self._margin)

    def take(self) -> Token:
        if self._ahead:
            return self._ahead.pop()
        while self._position < len(self.text):
            place, character = self.place(), self.text[self._position]
            if character not in "\\%" and not character.isspace():
                self._position += 1
                return Token(character, place)
            found = _TOKEN[self.is_at_letter].match(self.text, self._position)
            assert found
            self._advance(found.end())
            if text := self._token_text(found, place):
                return Token(text, place)
        return Token(END, self.place())

    def _token_text(self, found: re.Match[str], place: Place) -> str | None:
        match found.lastgroup:
            case "command":
                return found["command"]
            case "space":
                return PARAGRAPH if found[0].count("\n") > 1 else " "
            case "symbol":
                return found[0] if found[0][1:].strip() else "\\ "
            case "comment":
                directive = _DIRECTIVE.match(found["comment"])
                return "%" + directive[1].strip() if directive else None
            case "address":
                self._ahead = [Token("}", place), Token("{", place)]
                return found["address"]
        return r"\verb"

    def take_words(self) -> Token | None:
        """A run of plain prose comes back as one token, which is far quicker than letter by letter."""
        if self._ahead or not (found := _WORDS.match(self.text, self._position)):
            return None
        words = Token(found[0], self.place())
        self._position = found.end()
        return words

    def take_until(self, closing: str) -> str | None:
        """The characters before the pattern `closing` come back, or None if it never comes."""
        found = re.compile(closing).search(self.text, self._position)
        passed = self.text[self._position : found.start()] if found else None
        self._advance(found.end() if found else len(self.text))
        return passed

    def end_after_line(self) -> None:
        is_line_over = not self.text[max(self._margin, 0) : self._position].strip()
        if (end := self._position if is_line_over else self.text.find("\n", self._position)) >= 0:
            self.text = self.text[:end]

    def _advance(self, end: int) -> None:
        if breaks := self.text.count("\n", self._position, end):
            self._row += breaks
            self._margin = self.text.rindex("\n", self._position, end)
        self._position = end


def tokenize(text: str, place: Place = NOWHERE) -> list[Token]:
    """The tokens of our own TeX code come back, all at one place."""
    source = Source(text)
    source.is_at_letter = True
    return [Token(each, place) for each in iter(lambda: source.take().text, END)]


def spelled(tokens: Iterable[Token]) -> str:
    """The tokens come back as one string, such as a name or a key."""
    return "".join(token.text for token in tokens if token.text[:1] != "%").strip()


def braced(tokens: Iterable[Token], place: Place) -> list[Token]:
    return [Token("{", place), *tokens, Token("}", place)]


def split_at_commas(tokens: Iterable[Token]) -> list[list[Token]]:
    """The items of a list come back, without the spaces and braces around each."""
    items: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "," and not depth:
            items.append([])
        else:
            items[-1].append(token)
    return [unbraced(bare) for item in items if (bare := trimmed(item))]


def trimmed(tokens: list[Token]) -> list[Token]:
    solid = [index for index, token in enumerate(tokens) if token.text != " "]
    return tokens[solid[0] : solid[-1] + 1] if solid else []


def unbraced(tokens: list[Token]) -> list[Token]:
    """What is inside comes back if the tokens are one group, and else they all do."""
    depth = 0
    for token in tokens[:-1]:
        depth += (token.text == "{") - (token.text == "}")
        if depth <= 0:
            return tokens
    return tokens[1:-1] if depth and tokens[-1].text == "}" else tokens
