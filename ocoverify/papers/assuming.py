"""Which links of a formula its author assumes or defines, and so does not claim."""

from __future__ import annotations

from collections.abc import Sequence, Set

from ..language.trees import spine
from ..latex.names import Names
from . import grammar
from .outline import Formula
from .roles import Analysis, names_something
from .scopes import Scopes
from .stating import definition_key, is_update
from .steps import Step

_DESCRIBES = grammar.words(r"that|satisf\w+|let")


def defines(
    step: Step, chain: Sequence[Step], role: str, scopes: Scopes, seen: Set[str], names: Names
) -> bool:
    """Tell whether an equation defines the name on its left. One that is derived does not."""
    key = definition_key(step.claim) if step.link else None
    if key is None or role in ("if", "goal") or not (step is chain[0] or step.is_marked):
        return False
    is_defined = any(fact.defines == key for fact in scopes.context.facts)
    is_said = role in ("define", "where") or scopes.kind in ("algorithm", "definition")
    if is_said or (step.is_marked and not is_defined):
        return True
    if is_defined or (scopes.is_stating and role != "assume"):
        return role == "assume" and is_update(step.claim)
    is_rule = is_update(step.claim) and len(chain) == 1 and scopes.kind != "proof"
    if role == "assume" or (role in ("since", "plain") and is_rule):
        return True
    letter = names.letters.get(key[0])
    is_new = key[0] not in seen and not any(letter and letter.stem in x.stems for x in scopes.context.unread)
    return is_new and (role == "plain" or len(chain) > 1)


def names_anew(step: Step, formula: Formula, analysis: Analysis, seen: Set[str]) -> bool:
    """Tell whether a definition only gives a new name a meaning, so that unknown words cannot qualify it."""
    is_new = spine(step.claim.args[0])[0].name not in seen and not is_update(step.claim)
    statement, is_tested = formula.statements[0], any(x.role == "if" for x in analysis.mentions)
    is_qualified = analysis.conditions or statement.conditions or statement.asides or is_tested
    is_skipped = formula.display and formula.display.is_skipped
    is_denied = grammar.DENIAL.search(analysis.text.partition("(")[0])
    is_hedged = analysis.says(grammar.HEDGES) or analysis.says(grammar.QUALIFYING)
    return is_new and not (is_qualified or is_skipped or is_hedged or is_denied)


def may_assume(step: Step, formula: Formula, role: str, analysis: Analysis) -> bool:
    """Tell whether a link is no definition and yet assumed. "Define" does not assume an inequality."""
    is_described = role == "assume" or not formula.display or analysis.says(_DESCRIBES)
    return is_described or step.link is None or names_something(formula)
