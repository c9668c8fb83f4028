"""Cutting a block into chains of expressions, and setting aside what is only remark or decoration."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile

from . import remarks
from .remarks import Remark
from .tokens import RELATIONS, TEXT, Stream, Token, error_at, source, tokenize

OPERATORS = ("+", "-", "*", "/", r"\cdot", r"\times")
DISPLAYS = "align|alignat|flalign|equation|eqnarray|gather|multline|displaymath|dmath|IEEEeqnarray"
_LAYOUTS = re.compile(rf"({DISPLAYS}|aligned|alignedat|split|gathered|multlined|subequations|math)\*?")
_OPENERS, _CLOSERS = ("{", "(", "[", r"\{", r"\langle"), ("}", ")", "]", r"\}", r"\rangle")
_WIDE_SPACES = (r"\quad", r"\qquad")
_SPACE = re.compile(r"~|\\([,;:>]|(en|thin|med|thick)space)")
_IGNORED = re.compile(
    r"\\([!()]|(display|text|script)style|(no)?limits|nonumber|notag|qedhere|allowbreak|displaybreak"
    r"|mathstrut|strut|xspace|small|[Bb]igg?m?|middle|protect|relax|numberthis|qed)"
)
_DEFINING = (r"\coloneqq", r"\triangleq", r"\eqqcolon")
# How many arguments are dropped. Of a command that keeps one more, only that one is left.
_DROPPED = dict.fromkeys((r"\label", r"\vspace", r"\color", r"\intertext", r"\shortintertext"), 1)
_DROPPED |= dict.fromkeys((r"\phantom", r"\hphantom", r"\vphantom"), 1)
_UNWRAPPED = dict.fromkeys((r"\boxed", r"\ensuremath", r"\mathrel", r"\mathop", r"\mathbin", r"\smash"), 0)
_UNWRAPPED |= dict.fromkeys((r"\lefteqn", r"\mathclap", r"\mathopen", r"\mathclose", r"\mathord"), 0)
_UNWRAPPED |= {r"\underbrace": 0, r"\overbrace": 0, r"\textcolor": 1}


def undecorated(tokens: list[Token]) -> list[Token]:
    """Every end of a row or of a display becomes `\\\\`."""
    stream, kept, work = Stream(tokens), [], 0
    while stream:
        text, line = token = stream.take()
        if text in (r"\begin", r"\end"):
            name = source(stream.argument())
            if text == r"\begin" and re.fullmatch(r"d?cases\*?", name):
                inside = _cases(stream, line)
                if (work := work + len(inside)) > 20 * len(tokens):
                    raise error_at(line, f"{name} is nested too deep")
                stream.put_back(inside)
                continue
            if not _LAYOUTS.fullmatch(name):
                raise error_at(line, f"the environment {name} cannot be read")
            if text == r"\begin" and name.startswith(("aligna", "aligneda", "IEEE")):
                stream.argument()
            elif text == r"\begin" and [t.text for t in stream.rest[-3:]][::2] == ["]", "["]:
                stream.optional()
            kept.append(Token("\\\\", line))
        elif text in ("\\\\", r"\[", r"\]"):
            if text == "\\\\" and stream and stream.rest[-1].text == "[":
                stream.optional()
            kept.append(Token("\\\\", line))
        elif text == "$":
            if stream and stream.rest[-1].text == "$":
                kept.append(Token("\\\\", stream.take().line))
        elif text in _DROPPED or text in _UNWRAPPED:
            stream.accept("*")
            for _ in range((_DROPPED | _UNWRAPPED)[text]):
                stream.argument()
            inside = stream.argument() if text in _UNWRAPPED else []
            if text.endswith("brace") and stream.accept("_" if text == r"\underbrace" else "^"):
                label = stream.argument()
                if source(label) in (*TEXT, r"\mathrm"):
                    stream.argument()
            if (work := work + len(inside)) > 20 * len(tokens):
                raise error_at(line, f"{text} is nested too deep")
            stream.put_back(inside)
        elif text in ("<", ">") and kept[-1:] == [Token(r"\left" if text == "<" else r"\right", line)]:
            kept.append(Token(r"\langle" if text == "<" else r"\rangle", line))
        elif text in (r"\square", r"\blacksquare", r"\Box") and stream.peek() in ("", r"\end", r"\]", "$"):
            pass  # the end of a proof; elsewhere it is an operator
        elif text == r"\MoveEqLeft":
            stream.optional()
        elif text in (r"\hspace", r"\hfill"):
            stream.accept("*")
            is_wide = text == r"\hfill" or re.fullmatch(r"[0-9.]+ ?(cm|in|em)", source(stream.argument()))
            kept.append(Token(r"\quad" if is_wide else " ", line))
        elif not _IGNORED.fullmatch(text):
            kept.append(Token(" ", line) if _SPACE.fullmatch(text) else token)
    return kept


def _cases(stream: Stream, line: int) -> list[Token]:
    """The rest of the environment as `{\\cases{value}{test}{value}}`, where the last test may be missing."""
    rows: list[list[list[Token]]] = [[[]]]
    depth = 0
    while (token := stream.take()).text != r"\end" or depth:
        depth += (token.text in ("{", r"\begin")) - (token.text in ("}", r"\end"))
        if token.text == "\\\\" and not depth:
            rows.append([[]])
            if stream and stream.rest[-1].text == "[":
                stream.optional()
        elif token.text == "&" and not depth:
            rows[-1].append([])
        else:
            rows[-1][-1].append(token)
    stream.argument()
    rows = [row for row in rows if len(row) > 1 or source(row[0])]
    tokens = tokenize(r"{\cases", line)
    for row in rows:
        if len(row) != 2:
            raise error_at(line, "each case needs a value, one & and a test")
        value, tests = row[0], remarks.tests_of_case(row[1])
        while value and value[-1].text in (" ", ",", ";", *_WIDE_SPACES):
            value.pop()
        if not tests and row is not rows[-1]:
            raise error_at(line, "only the last case can be `otherwise`")
        for test in [f"{{{each}}}" for each in tests] or [""]:
            tokens += [Token("{", line), *value, *tokenize("}" + test, line)]
    return [*tokens, Token("}", line)]


@dataclass
class Piece:
    """An expression, with the relation that leads to it."""

    relation: str | None
    line: int
    tokens: list[Token] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    follows_and: bool = False  # of a chain's first piece: whether a word joins it to the chain before

    @property
    def annotation(self) -> str:
        return "; ".join(remark.text for remark in self.remarks if remark.text)

    @property
    def ends_in_operand(self) -> bool:
        return bool(self.tokens) and self.tokens[-1].text not in (*OPERATORS, "_", "^")

    def close(self) -> None:
        while self.tokens and self.tokens[-1].text in " ,.;:" and source(self.tokens[-2:]) != r"\right.":
            self.tokens.pop()
        if not self.tokens:
            raise error_at(self.line, "an expression is missing beside a relation")


class _Cutter:
    def __init__(self, tokens: list[Token]) -> None:
        self.stream = Stream(undecorated(tokens))
        self.chains = [[Piece(None, self.stream.line)]]
        self.written: set[str] = set()  # the tokens of the formulas so far
        self.depth = self.columns = 0
        self.starts_row = True
        self.is_indented = self.follows_space = False

    @property
    def piece(self) -> Piece:
        return self.chains[-1][-1]

    def cut(self) -> list[list[Piece]]:
        while self.stream:
            if (token := self.stream.take()).text != " ":
                self.read(token)
            self.follows_space = token.text == " "
        if len(self.chains[0]) == 1 and not self.chains[0][0].tokens:
            raise error_at(self.stream.line, "the formula is empty")
        for chain in self.chains:
            for piece in chain:
                piece.close()
        return self.chains

    def read(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text == "\\\\":
            self.starts_row, self.is_indented, self.columns = True, False, 0
        elif text == r"\tag":
            stream.accept("*")
            self.piece.remarks.append(remarks.label(stream.argument()))
        elif text == "&" or text in _WIDE_SPACES:
            self.columns += text == "&"
            self.is_indented |= self.starts_row and text != "&"
            is_gap = (text != "&" or self.columns > 1) and not self.starts_row and not self.depth
            if is_gap and self.piece.ends_in_operand and not self.goes_on(text):
                self.remark([])
        elif text in (r"\stackrel", r"\overset", r"\underset"):
            over, under = stream.argument(), stream.argument()
            if source(under) in RELATIONS and not self.depth:
                self.relation(Token(source(under), token.line))
                self.piece.remarks.append(remarks.label(over))
            elif text == r"\underset":
                stream.put_back(
                    [*under, *(Token(c, token.line) for c in "_{"), *over, Token("}", token.line)]
                )
            else:
                raise error_at(token.line, f"{text} must stand over a relation such as \\le")
        elif text in RELATIONS and not self.depth:
            self.relation(token)
        elif text in TEXT:
            self.words(token)
        elif text == r"\forall" and not self.depth:
            self.remark([token])
        else:
            self.add(token)

    def words(self, command: Token) -> None:
        """One word that touches the formula is a name, as in 2\\text{OPT}."""
        inside = self.stream.argument()
        word, is_set_off = source(inside), bool(inside) and inside[0].text == " "
        words = [command, Token("{", command.line), *inside, Token("}", command.line)]
        is_script = bool(self.piece.tokens) and self.piece.tokens[-1].text in "_^"
        touches = not is_set_off or self.stream.peek() in ("_", "^", "(") or not self.piece.ends_in_operand
        if self.depth or is_script or (word.isalnum() and touches and not remarks.is_keyword(word)):
            for token in words:
                self.add(token)
                self.follows_space = False
        elif remarks.is_joining(word) and len(self.chains[-1]) > 1:
            self.chains.append([Piece(None, command.line, follows_and=not self.starts_row)])
        elif word.strip(".,;"):
            self.remark(words)

    def goes_on(self, gap: str) -> bool:
        """Whether the formula continues after a gap. In a new column, a minus sign starts another."""
        following = self.stream.peek()
        if following in TEXT:
            ahead = Stream(self.stream.rest[-2:-40:-1])
            if ahead.accept("{") and remarks.is_joining(source(takewhile(_is_not("}"), ahead.rest[::-1]))):
                return True
        joiners = (*_WIDE_SPACES, r"\stackrel", r"\overset", r"\tag", "&", "\\\\", "", ".", ",")
        return following in RELATIONS or following in joiners or (following in OPERATORS and gap != "&")

    def remark(self, tokens: list[Token]) -> None:
        """The rest of the row is not part of the formula."""
        depth = 0
        while self.stream and (depth or self.stream.rest[-1].text != "\\\\"):
            token = self.stream.take()
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(Token(remarks.GAP, token.line) if token.text in ("&", *_WIDE_SPACES) else token)
        if not self.piece.tokens and len(self.chains[-1]) == 1:
            raise error_at(
                self.stream.line, f"`{source(tokens)[:60]}` stands before the formula; put it after"
            )
        self.piece.remarks.append(remarks.remark(tokens, self.written, self.stream.line))

    def relation(self, token: Token) -> None:
        relation = RELATIONS[token.text]
        defines = token.text in _DEFINING or source(self.piece.tokens[-1:]) == ":"
        if relation in "<>" and self.stream.accept("="):
            relation += "="
        elif token.text == "=":
            defines |= self.stream.accept(":")
        self.chains[-1].append(Piece(relation, token.line, remarks=[Remark("definition", "")] * defines))
        self.starts_row = False

    def add(self, token: Token) -> None:
        if self.starts_row and not self.depth and self.piece.ends_in_operand and self.starts_chain(token):
            self.chains.append([Piece(None, token.line)])
        if not self.piece.tokens and self.piece.relation is None:
            self.piece.line = token.line
        self.written.add(token.text)
        self.depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        if token.text == "!" and self.follows_space and self.stream.peek() == "=":
            raise error_at(token.line, "in LaTeX, != is a factorial and an equals sign; write \\ne")
        self.piece.tokens += [Token(" ", token.line)] * self.follows_space + [token]
        self.starts_row = False

    def starts_chain(self, first: Token) -> bool:
        """A minus sign goes on with the row before, unless that has a stop or this is like `-a &< b`."""
        if first.text != "-" and first.text in (*OPERATORS, ".", ",", ":"):
            return False
        if self.piece.tokens[-1].text in ",.;":
            return True
        row = list(takewhile(_is_not("\\\\"), reversed(self.stream.rest)))
        is_related = len(self.chains[-1]) > 1
        if first.text == "-" and is_related and not self.columns and any(x.text == "&" for x in row):
            return True
        looks_otherwise = not self.is_indented if first.text == "-" else self.is_indented and self.columns
        if is_related and looks_otherwise and _has_relation(row):
            raise error_at(
                first.line,
                "this row may go on with the one before or start anew; "
                "end that one with a comma, or with the sign that joins them",
            )
        return first.text != "-"


def _is_not(text: str) -> Callable[[Token], bool]:
    return lambda token: token.text != text


def _has_relation(row: list[Token]) -> bool:
    """Outside brackets and before any remark."""
    depth = 0
    for text, _ in row:
        depth += (text in _OPENERS) - (text in _CLOSERS)
        if not depth and (text in RELATIONS or text in (r"\stackrel", r"\overset", r"\forall", "&")):
            return text not in (r"\forall", "&")
    return False


def cut(tokens: list[Token]) -> list[list[Piece]]:
    """A row that starts with a relation or an operator goes on with the chain, and any other starts one."""
    return _Cutter(tokens).cut()
