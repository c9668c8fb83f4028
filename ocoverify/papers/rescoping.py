"""What a sentence does to the names and the facts that are in scope."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from sympy import Le

from ..kernel.sorts import INT
from ..language import vocabulary
from ..language.nodes import call, entry, sort_of
from ..language.trees import free_symbols
from ..latex.syntax import Node
from ..latex.uses import letters_in
from .facts import DERIVED, EVERYWHERE, HYPOTHESIS, Fact
from .grammar import words
from .outline import Formula
from .phrases import Phrase, subject_of
from .roles import ASSUMING, Analysis
from .stating import is_update

# A sentence with one of these cites a method to set it apart, and not to use it.
CONTRAST = words(
    r"unlike|contrast|differ(?:s|ent|ence)?|compar(?:ed|ison)|similar(?:ly)? to|analog\w+|variant|modif\w+",
    r"extends?|extension|generali[sz]\w+|than|versus|whereas",
)
INSTEAD = words(r"instead|only|merely|otherwise|alternatively|without|on the other hand")
METHODS = words("adam|amsgrad|adagrad|rmsprop|momentum|heavy ball|frank wolfe|extragradient|svrg|saga")
_ALTERS = r"(?:project|(?:re)?normali[sz]|clip|truncat|round(?!s)|reset|rescal|overwrit|threshold)\w*"
_CHANGES = words(rf"^(?:then )?{_ALTERS}")
_THEN_CHANGES = words(
    rf"(?:then|afterwards?|subsequently|followed by|and)(?: ,)?(?: we| an?)? {_ALTERS}(?!.* S\d)"
)
_GOES_ON = words(r"^(?:we |it is )?(?:then|afterwards?|subsequently)|^this (?:step )?is followed")
_ACTS_ON_A_NAME = words(r"^(?:then )?[a-z]+ N0(?!.* S\d)")
_READS = words(
    r"^(?:then )?(?:play|predict|output|return|query|submit|announce|send|broadcast|use|store|report|evaluate"
    r"|for|if|while|until|given|at|with|input|parameters?|let|receive|observe|get|sample|draw|compute|choose"
    r"|pick|select|initiali[sz]e|update|call|pay|suffer|incur|pull|bet|require|ensure)"
)
_OBTAINS = words(r"let|receives?|observes?|samples?|draws?|query|queries|computes?|gets?|obtains?")
_SAME_AGAIN = words(r"iterates?|sequences?|generated|produced|output|played|defined|as in|above")
_NUMBERED = re.compile(r"\bassumptions? ((?:(?:[\d.]+|,|and|to|through) ?)+)")
_GIVEN_UP = r"(?:drop\w*|remov\w+|relax\w*|without|no longer|not|(?:lack|absence) of)(?: \w+){0,3}"
_WITHDRAWALS = {
    words(rf"non ?convex\w*|{_GIVEN_UP} (?<!strongly )(?<!strong )(?<!strictly )convex\w*"): (
        vocabulary.convex,
        vocabulary.strongly_convex,
    ),
    words(rf"(?:non|{_GIVEN_UP}) strong\w* convex\w*"): (vocabulary.strongly_convex,),
    words(rf"non ?smooth\w*|{_GIVEN_UP} smooth\w*"): (vocabulary.smooth,),
    words(rf"non lipschitz\w*|{_GIVEN_UP} lipschitz\w*"): (vocabulary.lipschitz,),
    words(
        r"unbounded (?:gradients?|noise|variance|domains?)",
        r"(?:gradients?|noise) (?:\w+ ){1,3}(?:unbounded|arbitrarily large)",
    ): (vocabulary.lipschitz, Le),
}
_ANY_STEP = words(r"(?:any|all|arbitrary|every) (?:\w+ )?(?:step ?sizes?|learning rates?)(?! [NS]\d)")
_FUNCTIONS = {"f", "F", "g", "h", "r", "R", "l", "ell", "psi", "phi", "Psi", "Phi"}
_PARAMETERS = {
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "eta",
    "kappa",
    "lambda",
    "mu",
    "rho",
    "sigma",
    *"cCDGL",
}


def may_withdraw(text: str) -> bool:
    return any(pattern.search(text) for pattern in (*_WITHDRAWALS, _ANY_STEP))


def withdrawn_by(text: str, formulas: Sequence[Formula], facts: Sequence[Fact]) -> list[Fact]:
    """Return the declarations that some words give up, as "the non-convex case" does."""
    kinds = [kind for pattern, each in _WITHDRAWALS.items() if pattern.search(text) for kind in each]
    found = [x for x in facts if kinds and x.kind == HYPOTHESIS and x.as_stated.has(*kinds)]
    letters = {stem for x in formulas for stem in letters_in(x.whole)} & _FUNCTIONS if found else set()
    found = [x for x in found if not letters or letters & stems_of(x.names)]
    if _ANY_STEP.search(text):
        steps = (x for x in facts if stems_of(x.names) & {"eta", "gamma", "alpha"})
        found += [
            x
            for x in steps
            if not x.as_stated.has(call) and not is_update(x.as_stated) and 0 not in x.as_stated.args
        ]
    return found


def assumptions_numbered(text: str) -> set[str]:
    """Return the labels of the assumptions that some words cite by number, as "Assumptions 1-3" does."""
    said = " ".join(_NUMBERED.findall(text))
    numbers = re.findall(r"[\d.]*\d", said)
    for first, last in re.findall(r"(?<![\d.])(\d\d?) (?:to |through )?(\d\d?)(?![\d.])", said):
        numbers += map(str, range(int(first), int(last)))
    return {f"assumption {number}" for number in numbers}


def _sequences(formulas: Iterable[Formula]) -> set[str]:
    """Return the letter of each formula that starts with the entry of a round."""
    starts = (x.atoms[:2] for x in formulas if len(x.atoms) > 1)
    return {
        stem
        for name, script in starts
        if name.kind == "letter" and script.kind in ("sub", "sup") and letters_in(script) & {*"ikntsl"}
        for stem in letters_in(name)
    }


def outdated_by(analysis: Analysis, facts: Sequence[Fact], since: int, *, is_boxed: bool) -> Iterator[Fact]:
    """Yield the definitions from before `since` of each sequence that a sentence sets anew, read or not."""
    setting = (x.subject for x in analysis.mentions if is_boxed or x.role in ("define", "assume"))
    equated = _sequences(
        x for x in setting if isinstance(x, Formula) and (not x.statements or _is_an_equation(x))
    )
    is_named = analysis.says(_OBTAINS) and not analysis.says(_SAME_AGAIN)
    named = _sequences(x for x in analysis.formulas if is_named and len(x.atoms) == 2)
    is_changed = analysis.says(_CHANGES) or (analysis.says(_ACTS_ON_A_NAME) and not analysis.says(_READS))
    changed = _sequences(analysis.formulas[:1]) if is_boxed and is_changed else set()
    for fact in facts if equated or named or changed else ():
        if (
            fact.defines
            and not fact.defines[1]
            and not fact.name
            and isinstance(fact.as_stated.args[0], entry)
        ):
            stems, is_lasting = (
                stems_of(fact.defines[:1]),
                fact.level == EVERYWHERE or is_update(fact.as_stated),
            )
            if stems & changed or (
                fact.serial < since and (stems & equated or (stems & named and not is_lasting))
            ):
                yield fact


def rivalled_by(analysis: Analysis, facts: Sequence[Fact], since: int) -> list[Fact]:
    """Return the updates that running text gives another rule for, unread, or a further step in words.

    The sentence began at `since`.
    """
    updates = [x for x in facts if x.defines and not x.name and is_update(x.as_stated)]
    is_next = updates and (updates[-1].serial > since or analysis.says(_GOES_ON))
    if is_next and analysis.says(_THEN_CHANGES):
        said = (updates[-1].as_stated, *updates[-1].notation)  # the words may only describe such a step
        if not any(x.has(vocabulary.projection, vocabulary.minimizes) for x in said):
            return updates[-1:]
    unread = (x.subject for x in analysis.mentions if not x.is_plain and x.role not in ("since", "goal"))
    rules = [
        x for x in unread if isinstance(x, Formula) and x.statements and not x.display and _is_an_equation(x)
    ]
    return [fact for fact in updates for rule in rules if fact.serial < since and _is_a_rival(rule, fact)]


def _is_a_rival(rule: Formula, update: Fact) -> bool:
    """Tell whether an equation steps the sequence of an update on, and is not written as that is."""
    stems, (left, right, *_) = _sequences([rule]), rule.statements[0].sides
    is_recursive = any(stems <= letters_in(x) for x in right.atoms) and "+" in str(left.atoms[1])
    is_same = "".join(str(rule.whole).split()).strip(".,") == "".join(update.written.split())
    return bool(update.defines and stems & stems_of(update.defines[:1])) and is_recursive and not is_same


def _is_an_equation(formula: Formula) -> bool:
    sides = formula.statements[0].sides
    return formula.is_equation and sides[1].relation != "in" and len(sides[0].atoms) == 2


def connected(fact: Fact, facts: Sequence[Fact]) -> list[Fact]:
    """Return the hypotheses and definitions that bear on a fact, as eta <= 1/L does through an update."""
    names, found, count = set(fact.names), list[Fact](), -1
    while len(found) > count:
        count, found = len(found), [x for x in facts if x.kind != DERIVED and x.names & names]
        names |= {x.name for each in found for x in free_symbols(each.statement) if sort_of(x) != INT}
    return found


def stems_of(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.split("_")[0].rstrip("'") for name in names)


def introduced_by(analysis: Analysis) -> Iterator[Node]:
    """Yield what a sentence says "let" or "for any" of."""
    for mention in analysis.mentions:
        yield from (atom for each in mention.conditions for atom in each.atoms)
        if isinstance(mention.subject, Phrase):
            yield from mention.subject.names
            yield from (x.whole for x in mention.subject.formulas if not x.is_relation)
        elif mention.role in (*ASSUMING, "if"):
            yield from subject_of(mention.subject) if mention.role != "define" else [mention.subject.whole]
    yield from (atom for each in analysis.conditions for atom in each.atoms)


def may_name_a_round(analysis: Analysis) -> bool:
    """Tell whether a sentence supposes more than comparisons of parameters, such as eta <= 1/L."""
    supposed = [x.subject for x in analysis.mentions if x.role in ("assume", "if")]
    if analysis.is_vague or not supposed or not all(isinstance(x, Formula) for x in supposed):
        return True
    return not all(letters_in(x.whole) <= _PARAMETERS for x in supposed if isinstance(x, Formula))
