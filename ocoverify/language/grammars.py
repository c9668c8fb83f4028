"""Parsers, each built once on first use."""

import threading
from functools import cache

import lark

# Lark reads a grammar with ast.parse, which can fail in two threads at once (CPython issue 106905).
_building = threading.Lock()


@cache
def _built(grammar: str, start: str) -> lark.Lark:
    return lark.Lark(grammar, parser="lalr", lexer="basic", start=start)


def parser_for(grammar: str, start: str = "start") -> lark.Lark:
    with _building:
        return _built(grammar, start)
