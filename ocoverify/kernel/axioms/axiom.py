"""What an axiom consists of."""

from typing import NamedTuple

from ..terms import Term


class Axiom(NamedTuple):
    statement: Term
    source: str
