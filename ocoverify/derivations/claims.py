"""`ov.check`: the provers' search, helped by the lemmas where a hypothesis is a declaration."""

from __future__ import annotations

from typing import Any

from ..kernel.translate import to_statement
from ..kernel.verdict import Verdict
from ..language.nodes import Notion
from ..language.text import Scope, labelled, listed, read_claim
from ..provers import checking
from .phrases import is_definition, is_latex
from .reading import Understood, alone, named, understand_claim
from .sentences import is_in_words


def check(
    claim: Any,
    given: Any = (),
    vectors: Any = (),
    integers: Any = (),
    timeout: float = 10,
    using: Any = (),
) -> Verdict:
    """Prove `claim` wherever the hypotheses in `given` hold, or find a counterexample.

    Claims are text, LaTeX or SymPy objects. A name is a real number, or a sequence if it is indexed, unless
    it is listed in `vectors` or `integers`. `using` lists proved verdicts that the proof may cite. A
    declaration among the hypotheses supplies the inequalities that follow from it.

    >>> setting = ["V is a convex set", "u in V", "y is the projection of z onto V"]
    >>> check("norm(y - u) <= norm(z - u)", given=setting, vectors="u y z").status
    'proved'
    """
    with checking.reading_within(timeout):
        understood = _read(claim, listed(given), vectors, integers)
        hypotheses = list(understood.given.values())
        claim = understood.chains[0].steps[0].expression
        if (
            not understood.names.written
            and not understood.doubts
            and not any(hypothesis.has(Notion) for hypothesis in hypotheses)
        ):
            return checking.decide(to_statement(claim, hypotheses), timeout, using)
        # The lemmas load only now.
        from .caveats import decided
        from .deciding import DeclaredDecision
        from .setting import Setting

        setting = Setting(hypotheses, checking.citations(using))
        return decided(DeclaredDecision(setting.term(claim), setting), understood, timeout)


def _read(claim: Any, given: list[Any], vectors: Any, integers: Any) -> Understood:
    if is_latex(claim) or any(is_in_words(x) or is_latex(x) or is_definition(x) for x in given):
        return understand_claim(claim, named(given), Scope(vectors, integers))
    claim, hypotheses = read_claim(claim, given, vectors, integers)
    return Understood(alone(claim), labelled(hypotheses))
