"""The cases of an argument: which sentence opens one, and what is left of it when it ends."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from sympy import Eq

from ..kernel.sorts import INT
from ..language.nodes import Expr, sort_of
from ..latex.uses import letters_in
from . import grammar
from .facts import DERIVED, HYPOTHESIS, Context, Fact, Unread, now
from .frames import SECTION
from .grammar import words
from .outline import Formula
from .phrases import Phrase
from .rescoping import may_name_a_round, stems_of
from .roles import Analysis

if TYPE_CHECKING:
    from .scopes import Scopes

_STEP = words(r"induct\w+ (?:step|case|hypothesis)|step case")
_FROM_HERE = words("now|next")
_FOR_A_MOMENT = words(r"first|for now|moment|temporarily|contra\w+|examples?|instance|cases?")


def split_cases(scopes: Scopes, analysis: Analysis) -> None:
    frame, roles = scopes.frame, {mention.role for mention in analysis.mentions}
    is_other = analysis.says(grammar.OTHERWISE)
    is_supposed = "assume" in roles or (analysis.is_vague and analysis.says(grammar.CUES["assume"]))
    is_supposed &= (
        scopes.kind == "proof"
        or is_other
        or analysis.says(grammar.ABSURD)
        or analysis.says(grammar.ALTERNATIVE)
    )
    is_tested = any(x.role == "if" and isinstance(x.subject, Formula) for x in analysis.mentions)
    _end_unmarked_case(scopes, analysis)
    is_added = analysis.says(grammar.ADDITION) and not is_other
    if analysis.says(grammar.CASES_END) or (
        not is_added and (is_other or is_supposed or (is_tested and _tests_anew(scopes, analysis)))
    ):
        end_case(scopes)
    if (is_other or is_supposed or is_tested) and not frame.case and not scopes.is_stating:
        frame.case, frame.is_case_numbered = now(), analysis.says(grammar.CASE)
        frame.is_case_supposed, frame.is_case_of_a_round = is_supposed, False
        if not scopes.kind and not is_other and _moves_on(analysis):
            frame.case_level = scopes.headings[-1].level if scopes.headings else SECTION
    if is_other or is_supposed or is_tested:
        frame.is_case_of_a_round |= is_other or may_name_a_round(analysis)
    if is_other and not roles & {"if", "assume"}:
        scopes.note(Unread(frozenset(), analysis.sentence.place))


def _end_unmarked_case(scopes: Scopes, analysis: Analysis) -> None:
    """End a supposition that only "otherwise" shows to be a case, and the round of an induction's base."""
    own = [x for x in scopes.context.facts if x.serial > scopes.frame.start and x.kind != DERIVED]
    is_shown = any(x.display for x in analysis.formulas)
    if analysis.text.startswith("otherwise") and is_shown and not scopes.frame.case:
        scopes.drop([x for x in own if x.kind == HYPOTHESIS][-1:])
    if scopes.context.is_inductive and (analysis.says(_STEP) or analysis.says(grammar.CUES["assume"])):
        scopes.drop([x for x in own if _names_a_round(x.as_stated)])


def _names_a_round(said: Expr) -> bool:
    is_a_value = isinstance(said, Eq) and said.args[0].is_Symbol and said.args[1].is_Integer
    return is_a_value and sort_of(said.args[0]) == INT


def _tests_anew(scopes: Scopes, analysis: Analysis) -> bool:
    """Tell whether an "if" is about a letter that the open case supposes something of, if it does."""
    supposed = (x for x in scopes.context.facts if x.serial > scopes.frame.case and x.kind == HYPOTHESIS)
    stems = stems_of(name for fact in supposed for name in fact.names)
    tests = (x.subject for x in analysis.mentions if x.role == "if" and isinstance(x.subject, Formula))
    return not scopes.frame.is_case_supposed or any(letters_in(test.whole) & stems for test in tests)


def end_case(scopes: Scopes) -> None:
    frame = scopes.frame
    if start := frame.case:
        is_wide = frame.is_case_supposed or frame.is_case_numbered
        outcome = _outcome_of_case(scopes.context, start) if is_wide and scopes.kind == "proof" else []
        scopes.context = scopes.context.keeping(
            lambda x: x.serial < start or bool(x.name) or (x.kind != DERIVED and not is_wide)
        ).having(outcome)
    frame.case, frame.is_case_supposed, frame.is_case_numbered, frame.case_level = 0, False, False, None


def _moves_on(analysis: Analysis) -> bool:
    """Tell whether a sentence is like "we now assume that f is smooth", which sets the scene from here on."""
    supposed = [x.subject for x in analysis.mentions if x.role == "assume"]
    is_declared = any(isinstance(x, Phrase) and x.declarations for x in supposed)
    return is_declared and analysis.says(_FROM_HERE) and not analysis.says(_FOR_A_MOMENT)


def _outcome_of_case(context: Context, start: int) -> list[Fact]:
    """Return the last line of a case under what the case supposes, if all of that was read."""
    own = [x for x in context.facts if x.serial > start and not x.name]
    supposed, lines = (
        [x for x in own if x.kind != DERIVED],
        [x for x in own if x.is_step and not x.is_inner],
    )
    is_read = all(x.is_read or x.serial < start for x in context.unread)
    is_plain = all(x.kind == HYPOTHESIS for x in supposed) and not context.is_inductive
    kept = lines[-1:] if supposed and is_read and is_plain else []
    return [replace(x.given(supposed), serial=now()) for x in kept if not x.has_premises]
