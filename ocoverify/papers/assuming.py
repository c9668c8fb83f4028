"""Which links of a formula its author assumes or defines, and so does not claim."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set

from sympy import Eq, Pow

from ..kernel.sorts import INT, REAL, VEC
from ..language.nodes import Expr, call, entry, sort_of
from ..language.trees import build, free_names, free_symbols
from ..latex.names import Names
from ..latex.uses import letters_in
from ..reading.conventions import every_round, parts_of, rounds_in
from . import grammar, qualifying
from .facts import EVERYWHERE, Fact
from .outline import Formula, words
from .roles import Analysis, Mention, names_something
from .scopes import Scopes
from .stating import Qualifiers, definition_key, is_update
from .steps import Step, turned_round

_ON_A_DOMAIN = grammar.words(r"defined (?:for|on) (?:(?!if |when )\S+ ){1,8}(?:by|as)")
_REPORTS = grammar.words(r"C|such as|case|but|however|alternative\w*|is at|attained|achieved")
_SURVEYS = grammar.words(r"introduction|related|experiments?|examples?|applications?|discussion")
_RESTATES = grammar.words(r"eliminat\w+|unroll\w+|obeys?|satisf\w+|becomes?|reduces?")
_DATA = r"(?:coin|flip|outcome|loss|cost|reward|gain|payoff|label|vector|betting|fraction)"
_UPDATES = grammar.words(r"we (?:will |shall |then )?update")
_CHOOSES = grammar.words(r"(?:choos(?:e|ing)|pick(?:ing)?|select(?:ing)?) N(\d+) (?:so as )?to")
_NAMES = grammar.words(
    r"(?:define|derive|construct|introduce) (?:our|an?|the)(?: [a-z]+){1,3} N(\d+)(?= [,:]? ?S)"
)
_FINDS = grammar.words(
    r"since|because|by (?:R|\w+ R)|from R|show\w*|check\w*|verif\w+|prov\w+|solution|equals?"
)
_DESCRIBES = grammar.words(r"that|satisf\w+|let|updates?")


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
    if is_defined and role == "plain" and _is_next_example(step, key, scopes):
        return True
    if is_defined or (scopes.is_stating and role != "assume"):
        return role == "assume" and is_update(step.claim)
    is_rule = is_update(step.claim) and (len(chain) == 1 or role == "plain") and scopes.kind != "proof"
    if role == "assume" or (role in ("since", "plain") and is_rule):
        return True
    return _is_new(key[0], scopes, seen, names) and (role == "plain" or len(chain) > 1)


def _is_next_example(step: Step, key: tuple[str, str], scopes: Scopes) -> bool:
    """Tell whether running text gives a formula for a function that an earlier section only picked."""
    old = next(x for x in scopes.context.facts if x.defines == key)
    is_picked = isinstance(old.as_stated.args[0], call) and not old.as_stated.has(entry)
    is_later = old.serial < scopes.headings_start and old.level != EVERYWHERE
    return is_picked and is_later and not scopes.kind and isinstance(step.claim.args[0], call)


def _is_new(name: str, scopes: Scopes, seen: Set[str], names: Names) -> bool:
    letter = names.letters.get(name)
    return name not in seen and not any(letter and letter.stem in x.stems for x in scopes.context.unread)


def names_its_end(
    chain: Sequence[Step], analysis: Analysis, scopes: Scopes, seen: Set[str], names: Names
) -> bool:
    """Tell whether a chain ends by equating its value with a new name, or one that it is to derive."""
    links = [step.link for step in chain if step.link]
    if len(links) != len(chain) or len(links) < 2 or chain[-1].starts_chain or links[-1].relation != "==":
        return False
    key = definition_key(turned_round(links[-1]).claim) if isinstance(links[-1].claim, Eq) else None
    met = set(seen).union(*(free_names(link.claim) for link in links[:-1]))
    if key is None or scopes.is_stating:
        return False
    letter, named = names.letters.get(key[0]), _NAMES.search(analysis.text)
    is_announced = letter and named and letter.stem in letters_in(analysis.formulas[int(named[1])].whole)
    return _is_new(key[0], scopes, met, names) or bool(is_announced and key[0] not in met)


def names_anew(step: Step, formula: Formula, analysis: Analysis, seen: Set[str]) -> bool:
    """Tell whether a definition only gives a new name a meaning, so that unknown words cannot qualify it."""
    is_new = (definition_key(step.claim) or ("",))[0] not in seen and not is_update(step.claim)
    statement, is_tested = formula.statements[0], any(x.role == "if" for x in analysis.mentions)
    is_domain = isinstance(step.claim.args[0], call) and analysis.says(_ON_A_DOMAIN)
    is_qualified = (
        statement.conditions or statement.asides or ((analysis.conditions or is_tested) and not is_domain)
    )
    is_skipped = formula.display and formula.display.is_skipped
    is_denied = grammar.DENIAL.search(analysis.text.partition("(")[0])
    is_hedged = any(map(analysis.says, (qualifying.HEDGES, qualifying.SLIGHT_HEDGES, qualifying.QUALIFYING)))
    return is_new and not (is_qualified or is_skipped or is_hedged or is_denied)


def names_in_passing(step: Step, analysis: Analysis, scopes: Scopes, seen: Set[str]) -> bool:
    """Tell whether an equation that is a noun, as in "the gradient g_t = ...", defines its left side."""
    key = definition_key(step.claim) if step.link else None
    if key is None or any(fact.defines == key for fact in scopes.context.facts):
        return False
    left, right = step.claim.args[:2]
    is_reported = analysis.says(_REPORTS) or any(_SURVEYS.search(words(x.title)) for x in scopes.headings)
    is_number = not free_symbols(right) and not key[1]  # as in a table or an experiment; x_1 = 0 is none
    return not (is_reported or is_number or (left.is_Symbol and (key[0] in seen or sort_of(left) == INT)))


def ranges_in_passing(formula: Formula, steps: Sequence[Step], analysis: Analysis, scopes: Scopes) -> bool:
    """Tell whether running text says where the data of each round lie, as in "a coin c_t in [-1, 1]"."""
    sides, number = formula.statements[0].sides, analysis.formulas.index(formula)
    if scopes.kind or len(sides) != 2 or sides[1].relation != "in" or not (steps and steps[0].link):
        return False
    left, among = steps[0].link.left, sides[1].atoms[0]
    is_data = re.search(rf"(?<!\S)(?:an?|the) (?:{_DATA} ){{1,2}}S{number}(?!\d)", analysis.text)
    is_reported = analysis.says(_REPORTS) or any(_SURVEYS.search(words(x.title)) for x in scopes.headings)
    is_given = not any(x.defines and x.defines[0] in free_names(left) for x in scopes.context.facts)
    return bool(is_data and among.kind == "open" and rounds_in(left) and is_given and not is_reported)


def lays_down(step: Step, analysis: Analysis, scopes: Scopes) -> bool:
    """Tell whether a link is an update of a sequence, or of its square, that this passage has given none."""
    if step.link is None or not isinstance(claim := step.claim, Eq):
        return False
    left = claim.args[0]
    claim = build(Eq, left.base, claim.args[1]) if type(left) is Pow and left.exp == 2 else claim
    since = 0 if analysis.says(_RESTATES) else scopes.recent
    is_given = any(x.defines == definition_key(claim) and x.serial > since for x in scopes.context.facts)
    return is_update(claim) and not is_given


def gives_a_meaning(step: Step, analysis: Analysis, scopes: Scopes) -> bool:
    """Tell whether running text equates a name that nothing in force bounds, and infers nothing."""
    key = definition_key(step.claim) if step.link else None
    if key is None or analysis.says(_REPORTS) or analysis.says(_FINDS):
        return False
    bounds = (x for x in scopes.context.facts if x.as_stated is not None and x.as_stated.is_Relational)
    is_free = not any(key[0] in x.names and x.as_stated.args[1] != 0 for x in bounds if not x.result)
    is_number = step.claim.args[0].is_Symbol and not step.claim.args[1].has(entry, call)
    return is_free and not is_number and all(x.defines != key for x in scopes.context.facts)


def is_chosen(step: Step, analysis: Analysis, scopes: Scopes, names: Names) -> bool:
    """Tell whether an equation is the rule that its sentence chooses, and so follows from nothing in force.

    It is a first update after "we update", or the iterate that "choose d to ..., which gives" leads to.
    """
    key = definition_key(step.claim) if step.link and isinstance(step.claim, Eq) else None
    if key is None or not isinstance(step.claim.args[0], entry):
        return False
    old = next((x for x in scopes.context.facts if x.defines == key), None)
    if old is None:
        return is_update(step.claim) and analysis.says(_UPDATES) and not analysis.says(_RESTATES)
    chosen = {
        x
        for found in _CHOOSES.finditer(analysis.text)
        for x in letters_in(analysis.formulas[int(found[1])].whole)
    }
    fixed = {x.defines[0] for x in scopes.context.facts if x.defines}
    gone = old.names - free_names(step.claim) - fixed
    return any(x and x.stem in chosen for x in map(names.letters.get, gone))


def names_points(mentions: Sequence[Mention], ranges: Qualifiers) -> bool:
    """Tell whether a sentence is like "for all x in V, define x^+", so that its result is about that x."""
    is_defining = bool(mentions) and all(x.role == "define" and x.is_plain for x in mentions)
    return is_defining and bool(ranges.variables) and all(sort_of(x) == VEC for x in ranges.variables)


def may_be_a_choice(definition: Expr) -> bool:
    """Tell whether a definition may pick one parameter or one function of many, for a while."""
    return definition.args[0].has(call) or not any(x.has(entry) for x in definition.args[1:])


def constant_steps(size: Expr, facts: Sequence[Fact], names: Names) -> list[Expr]:
    """Return eta_t = eta, if the updates have a sequence of step sizes with the letter of this one number."""
    updates = [fact for fact in facts if fact.defines and is_update(fact.as_stated)]
    letter = names.letters.get(size.name) if size.is_Symbol else None
    if letter is None or letter.text != letter.stem or any(size.name in fact.names for fact in updates):
        return []
    entries = (x for fact in updates for x in parts_of(fact.as_stated) if isinstance(x, entry))
    steps = (x for x in entries if all(y.is_Symbol for y in x.args) and sort_of(x.args[0]) == (INT, REAL))
    same = (x for x in steps if (other := names.letters.get(x.args[0].name)) and other.text == letter.text)
    return [every_round(build(Eq, x, size), x.args[1], [], 0) for x in dict.fromkeys(same)]


def may_assume(step: Step, formula: Formula, role: str, analysis: Analysis) -> bool:
    """Tell whether a link is no definition and yet assumed. "Define" does not assume an inequality."""
    is_chain = len(formula.statements[0].sides) > 3
    is_described = role == "assume" or not formula.display or (analysis.says(_DESCRIBES) and not is_chain)
    return is_described or step.link is None or names_something(formula)
