"""Cutting a block into chains of expressions, and setting aside what is only remark or decoration."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile

from .tokens import Stream, Token, error_at, source

RELATIONS = {"=": "==", r"\coloneqq": "==", r"\triangleq": "==", r"\eqqcolon": "==", "<": "<", ">": ">"}
RELATIONS |= dict.fromkeys((r"\le", r"\leq", r"\leqslant", r"\leqq"), "<=")
RELATIONS |= dict.fromkeys((r"\ge", r"\geq", r"\geqslant", r"\geqq"), ">=")
RELATIONS |= {r"\lt": "<", r"\gt": ">", r"\ne": "!=", r"\neq": "!=", r"\in": "in"}
OPERATORS = ("+", "-", "*", "/", r"\cdot", r"\times")
TEXT = (r"\text", r"\textrm", r"\mbox", r"\textit", r"\textnormal", r"\textsf", r"\textsc", r"\textup")
DISPLAYS = "align|alignat|flalign|equation|eqnarray|gather|multline|displaymath|dmath|IEEEeqnarray"
_LAYOUTS = re.compile(rf"({DISPLAYS}|aligned|alignedat|split|gathered|multlined|subequations|math)\*?")
_OPENERS, _CLOSERS = ("{", "(", "[", r"\{", r"\langle"), ("}", ")", "]", r"\}", r"\rangle")
_WIDE_SPACES = (r"\quad", r"\qquad")
_IGNORED = re.compile(
    r"~|\\([,;:!>()]|(display|text|script)style|(no)?limits|nonumber|notag|qedhere|allowbreak|displaybreak"
    r"|(en|thin|med|thick)space|mathstrut|strut|xspace|hfill|small|[Bb]igg?m?|middle|protect|relax)"
)
# How many arguments are dropped. Of a command that keeps one more, only that one is left.
_DROPPED = dict.fromkeys((r"\label", r"\hspace", r"\vspace", r"\color", r"\intertext", r"\shortintertext"), 1)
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
        elif not _IGNORED.fullmatch(text):
            kept.append(token)
    return kept


@dataclass
class Piece:
    """An expression, with the relation that leads to it."""

    relation: str | None
    line: int
    tokens: list[Token] = field(default_factory=list)
    remarks: list[list[Token]] = field(default_factory=list)

    @property
    def annotation(self) -> str:
        words = [
            re.sub(r"\\(?:text[a-z]*|mbox)\{([^{}]*)\}", r"\1", source(remark)) for remark in self.remarks
        ]
        bare = [text[1:-1] if text[:1] + text[-1:] == "()" else text for text in words]
        return "; ".join(" ".join(text.split()) for text in bare if text.strip())

    @property
    def ends_in_operand(self) -> bool:
        return bool(self.tokens) and self.tokens[-1].text not in (*OPERATORS, "_", "^")

    def close(self) -> None:
        while self.tokens and self.tokens[-1].text in ",.;:" and source(self.tokens[-2:]) != r"\right.":
            self.tokens.pop()
        if not self.tokens:
            raise error_at(self.line, "an expression is missing beside a relation")


class _Cutter:
    def __init__(self, tokens: list[Token]) -> None:
        self.stream = Stream(undecorated(tokens))
        self.chains = [[Piece(None, self.stream.line)]]
        self.depth = self.columns = 0
        self.starts_row = True

    @property
    def piece(self) -> Piece:
        return self.chains[-1][-1]

    def cut(self) -> list[list[Piece]]:
        while self.stream.peek():
            self.read(self.stream.take())
        if len(self.chains[0]) == 1 and not self.chains[0][0].tokens:
            raise error_at(self.stream.line, "the formula is empty")
        for chain in self.chains:
            for piece in chain:
                piece.close()
        return self.chains

    def read(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text == "\\\\":
            self.starts_row, self.columns = True, 0
        elif text == r"\tag":
            stream.accept("*")
            self.piece.remarks.append(stream.argument())
        elif text == "&" or text in _WIDE_SPACES:
            self.columns += text == "&"
            is_gap = (text != "&" or self.columns > 1) and not self.starts_row and not self.depth
            if is_gap and self.piece.ends_in_operand and not self.goes_on(text):
                self.remark([])
        elif text in (r"\stackrel", r"\overset", r"\underset"):
            over, under = stream.argument(), stream.argument()
            if source(under) in RELATIONS and not self.depth:
                self.relation(Token(source(under), token.line))
                self.piece.remarks.append(over)
            elif text == r"\underset":
                stream.put_back(
                    [*under, *(Token(c, token.line) for c in "_{"), *over, Token("}", token.line)]
                )
            else:
                raise error_at(token.line, f"{text} must stand over a relation such as \\le")
        elif text in RELATIONS and not self.depth:
            self.relation(token)
        elif text in TEXT:
            words = [token, Token("{", token.line), *stream.argument(), Token("}", token.line)]
            is_name = source(words[2:-1]).isalnum() and (
                stream.peek() in ("_", "^", "(", r"\left")
                or not self.piece.ends_in_operand
                or self.starts_row
            )
            if is_name or self.depth or (self.piece.tokens and self.piece.tokens[-1].text in "_^"):
                for word in words:
                    self.add(word)
            else:
                self.remark(words)
        elif text == r"\forall" and not self.depth:
            self.remark([token])
        else:
            self.add(token)

    def goes_on(self, gap: str) -> bool:
        """Whether the formula continues after a gap. In a new column, a minus sign starts another."""
        following = self.stream.peek()
        joiners = (*_WIDE_SPACES, r"\stackrel", r"\overset", r"\tag", "&", "\\\\", "", ".", ",")
        return following in RELATIONS or following in joiners or (following in OPERATORS and gap != "&")

    def remark(self, tokens: list[Token]) -> None:
        """The rest of the row is not part of the formula."""
        depth = 0
        while self.stream and (depth or self.stream.rest[-1].text != "\\\\"):
            token = self.stream.take()
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(Token(" ", token.line) if token.text in ("&", *_WIDE_SPACES) else token)
        text = source(tokens)
        if not self.piece.tokens and len(self.chains[-1]) == 1:
            raise error_at(self.stream.line, f"`{text[:60]}` stands before the formula; put it after")
        is_second = re.match(r"\\[a-z]+\{\s*(and|or|so|hence|thus)\s*\}", text)
        if is_second or not re.search(
            r"^[(\[]|^\\(text|mbox|mathrm|forall|because)|\\(in|[lc]?dots)\b", text
        ):
            raise error_at(
                self.stream.line,
                f"`{text[:60]}` is ambiguous: it may be a remark or a second formula; "
                "put a remark in brackets, and a second formula on a row of its own",
            )
        self.piece.remarks.append(tokens)

    def relation(self, token: Token) -> None:
        relation = RELATIONS[token.text]
        if relation in "<>" and self.stream.accept("="):
            relation += "="
        elif token.text == "=":
            self.stream.accept(":")
        self.chains[-1].append(Piece(relation, token.line))
        self.starts_row = False

    def add(self, token: Token) -> None:
        if self.starts_row and not self.depth and self.piece.ends_in_operand and self.starts_chain(token):
            self.chains.append([Piece(None, token.line)])
        if not self.piece.tokens and self.piece.relation is None:
            self.piece.line = token.line
        self.depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        self.piece.tokens.append(token)
        self.starts_row = False

    def starts_chain(self, first: Token) -> bool:
        """A minus sign goes on with the row before, unless that has a stop or this is like `-a &< b`."""
        if first.text != "-":
            return first.text not in (*OPERATORS, ".", ",", ":")
        row = takewhile(lambda token: token.text != "\\\\", reversed(self.stream.rest))
        has_left_side = (
            not self.columns and len(self.chains[-1]) > 1 and any(token.text == "&" for token in row)
        )
        return has_left_side or self.piece.tokens[-1].text in ",."


def cut(tokens: list[Token]) -> list[list[Piece]]:
    """A row that starts with a relation or an operator goes on with the chain, and any other starts one."""
    return _Cutter(tokens).cut()
