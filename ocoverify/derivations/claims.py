"""`ov.check`: the provers' search, helped by the lemmas where a hypothesis is a declaration."""

from __future__ import annotations

from typing import Any

from ..kernel.translate import to_statement
from ..kernel.verdict import Verdict
from ..language.nodes import Expr, Notion
from ..language.text import Scope, listed, read_claim
from ..provers import checking
from .phrases import Phrasebook, is_in_words


def check(
    claim: Any,
    given: Any = (),
    vectors: Any = (),
    integers: Any = (),
    timeout: float = 10,
    using: Any = (),
) -> Verdict:
    """Prove `claim` wherever the hypotheses in `given` hold, or find a counterexample.

    Claims are text or SymPy objects. A name is a real number, or a sequence if it is indexed, unless it is
    listed in `vectors` or `integers`. `using` lists proved verdicts that the proof may cite. A declaration
    among the hypotheses supplies the inequalities that follow from it.

    >>> setting = ["V is a convex set", "u in V", "y is the projection of z onto V"]
    >>> check("norm(y - u) <= norm(z - u)", given=setting, vectors="u y z").status
    'proved'
    """
    with checking.reading_within(timeout):
        claim, hypotheses = _read(claim, listed(given), vectors, integers)
        statement = to_statement(claim, hypotheses)
        if not any(hypothesis.has(Notion) for hypothesis in hypotheses):
            return checking.decide(statement, timeout, using)
        # The lemmas load only now.
        from .deciding import DeclaredDecision
        from .setting import Setting

        return DeclaredDecision(statement.claim, Setting(hypotheses, checking.citations(using))).within(
            timeout
        )


def _read(claim: Any, given: list[Any], vectors: Any, integers: Any) -> tuple[Expr, list[Expr]]:
    if not any(map(is_in_words, given)):
        return read_claim(claim, given, vectors, integers)
    book = Phrasebook(Scope(vectors, integers))
    claim = book.scope.read(claim)
    read, implied = book.hypotheses({f"h{n}": typed for n, typed in enumerate(given, 1)})
    return claim, list(dict.fromkeys([*read.values(), *implied, *book.scope.assumed]))
