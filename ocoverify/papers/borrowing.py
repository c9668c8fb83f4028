"""What the text last assumed of a function, a set or a constant, for a step at which that is out of scope."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from sympy import Ge, Le

from ..kernel.sorts import REAL
from ..language.nodes import call, entry, sort_of
from ..language.trees import free_names, spine
from ..language.vocabulary import convex, convex_set, diameter, lipschitz, smooth, strongly_convex
from ..latex.uses import bare, letters_in
from ..reading.conventions import moduli
from . import grammar
from .abbreviations import abbreviations
from .document import Document
from .facts import DERIVED, HYPOTHESIS, Fact
from .optima import Optima
from .outline import RESULTS, Formula, Part, words
from .phrases import Phrase, subject_of
from .rescoping import CONTRAST, may_withdraw, stems_of, withdrawn_by
from .retracting import replaces, retracts, set_free
from .roles import ASSUMING, Analysis
from .scopes import Scopes
from .stating import is_update
from .steps import Step

_DECLARATIONS = (convex, strongly_convex, smooth, lipschitz, convex_set, diameter)
_REASONS = {"convexity", "strong convexity", "smoothness", "lipschitz"}
_LAST_RESULT = grammar.words(rf"(?:this|the(?: above| previous| last)?) {grammar.any_of(*RESULTS)}(?! R)")
_FOR_A_WHILE = grammar.words(
    r"this (?:sub)*section|this (?:part|paragraph)|here|now|moment|first|begin|start|warm|examples?|cases?"
)
_WIDENS = grammar.words(
    r"(?:general|arbitrary) (?:\w+ )?(?:cases?|settings?|functions?|loss\w*|objectives?|sets?|domains?)",
    r"in general|generally|generali[sz]\w+|beyond|weaker",
    r"(?:every|any) (?:differentiable |continuous )?function",
)
_CONCAVE = grammar.words(r"(?<!exp )concave")
_IS_A = grammar.words(r"N(\d+) (?:now )?(?:is|are|be|denotes?) (?:now )?(?:an?|the)")
_INTRODUCTION = grammar.words("introduction")
_NON_CONVEX = grammar.words(r"non ?convex (?:\w+ )?(?:sets?|domains?|constraints?)")


@dataclass
class _Setting:
    """What one result or one passage assumes of a name. With no facts, the name is anything again."""

    facts: list[Fact]
    result: Part | None = None
    is_local: bool = False  # its words or its heading keep it to its section
    is_special: bool = False  # it is that of one case, so not even its modulus goes on
    is_introduced: bool = False  # in the running text of an introduction, which poses the paper's problem
    age: int = 0  # the sections that have begun since its result


def _subject(fact: Fact) -> str:
    """Return the function or set that a hypothesis declares, or the G of one such as |g_t| <= G."""
    said = fact.as_stated
    if fact.kind != HYPOTHESIS or fact.name or said is None or not fact.names <= free_names(said):
        return ""
    if isinstance(said, Le | Ge) and said.lts.has(entry, call):
        head = said.gts.base if said.gts.is_Pow and said.gts.exp == 2 else said.gts
        return head.name if head.is_Symbol and sort_of(head) == REAL else ""
    head = spine(said.args[0])[0] if isinstance(said, _DECLARATIONS) else None
    return head.name if head is not None and head.is_Symbol else ""


def _is_at_points(fact: Fact) -> bool:
    """Tell whether a bound is on a function's values, and so may be meant of any method's iterates."""
    return isinstance(fact.as_stated, Le | Ge) and fact.as_stated.has(call)


def _moduli(facts: Sequence[Fact]) -> set[str]:
    return {x.name for fact in facts for x in moduli(fact.as_stated)}


def _constants(facts: Sequence[Fact]) -> set[str]:
    return _moduli(facts) | {_subject(x) for x in facts if isinstance(x.as_stated, Le | Ge)}


def _kept(facts: Sequence[Fact], text: str, formulas: Sequence[Formula] = ()) -> list[Fact]:
    """Return the facts that some words do not give up."""
    gone = withdrawn_by(text, formulas, facts) if facts else []
    gone += [x for x in facts if isinstance(x.as_stated, convex_set) and _NON_CONVEX.search(text)]
    return [x for x in facts if x not in gone]


def _described(analysis: Analysis) -> set[str]:
    """Return the letters of the functions and sets of which a sentence supposes anything, read or not."""
    supposed = (x.subject for x in analysis.mentions if x.role in (*ASSUMING, "if"))
    phrases = [x for x in supposed if isinstance(x, Phrase)]
    named = (x for x in phrases if x.noun in ("function", "set") or x.is_partial or x.declarations)
    equations = (x.subject for x in analysis.mentions if x.role in ("assume", "define"))
    names = [y for x in equations if isinstance(x, Formula) and x.is_equation for y in subject_of(x)]
    names = [*filter(None, map(bare, names)), *(name for x in named for name in x.names)]
    return {stem for name in names for stem in letters_in(name)}


def _described_anew(analysis: Analysis) -> set[str]:
    """Return the letter of each name that a sentence says is something, in words that were not read."""
    formulas = (analysis.formulas[int(x[1])] for x in _IS_A.finditer(analysis.text))
    declared = [x for phrase in analysis.phrases if phrase.declarations for x in phrase.formulas]
    return {stem for x in formulas if x not in declared and x.atoms for stem in letters_in(x.atoms[0])}


def _starts_afresh(analysis: Analysis) -> bool:
    return retracts(analysis) or (replaces(analysis) and analysis.says(grammar.CUES["assume"]))


class Lender:
    """Follows the text, to say which of its hypotheses a step goes on using after their scope."""

    def __init__(self, scopes: Scopes, document: Document) -> None:
        self.scopes, self.document, self.optima = scopes, document, Optima(document)
        self.settings: dict[str, list[_Setting]] = defaultdict(list)  # of each name, in this chapter
        self.said: dict[Part | None, str] = defaultdict(str)  # the words of each result
        self.last_result: Part | None = None

    @property
    def owner(self) -> Part | None:
        """It is the result that is being proved, or else the part that is open."""
        return self.scopes.context.proves or self.scopes.frame.part

    def heading(self, part: Part) -> None:
        self.last_result = None
        if part.level <= 0:
            self.optima.taken_at.clear()
        if part.level <= 0 or any(x.search(words(part.title)) for x in (_WIDENS, _CONCAVE)):
            self.settings.clear()
        self.withdraw(words(part.title))
        for setting in (x for each in self.settings.values() for x in each if x.result and part.level <= 1):
            setting.age += 1

    def withdraw(self, text: str, formulas: Sequence[Formula] = ()) -> None:
        if may_withdraw(text) or _NON_CONVEX.search(text):
            self.forget({*self.lendable()} - {*_kept(self.lendable(), text, formulas)})

    def take_back(self, analysis: Analysis) -> None:
        """Forget what a sentence retracts, in scope or not."""
        self.forget({*self.scopes.retracted, *set_free(analysis, self.lendable())})

    def lendable(self) -> list[Fact]:
        return [fact for each in self.settings.values() for setting in each for fact in setting.facts]

    def forget(self, gone: Set[Fact]) -> None:
        for setting in (x for each in self.settings.values() for x in each) if gone else ():
            setting.facts = [x for x in setting.facts if x not in gone]

    def note(self, analysis: Analysis) -> None:
        """Take in what a sentence that has been read assumes."""
        scopes, letters = self.scopes, self.document.names.letters
        new = [x for x in scopes.context.facts if x.serial > scopes.sentence_start]
        self.optima.note(analysis, new, self.owner)
        self.take_back(analysis)
        if scopes.kind and not scopes.is_stating:
            return
        stems, result = _described(analysis), scopes.frame.part
        if result:
            self.last_result, self.said[result] = result, f"{self.said[result]} {analysis.text}"
        elif (stems and analysis.says(_WIDENS)) or _starts_afresh(analysis):
            self.settings.clear()
        else:
            self.withdraw(analysis.text, analysis.formulas)
        title = words(scopes.headings[-1].title) if scopes.headings else ""
        is_local = bool(grammar.PROPERTIES.search(title) or _FOR_A_WHILE.search(f"{title} {analysis.text}"))
        defined = {x.defines[0] for x in new if x.defines}
        anew = {x for x in self.settings if x in defined or (x in letters and letters[x].stem in stems)}
        if other := _described_anew(analysis):
            lasts = ((name, y) for name, each in self.settings.items() for x in each[-1:] for y in x.facts)
            anew |= {name for name, x in lasts if other & stems_of(x.names) and not _is_at_points(x)}
        for name in sorted((anew | {*map(_subject, new)}) - {""}):
            own = [x for x in scopes.context.facts if _subject(x) == name]
            self.settings[name].append(setting := _Setting(own, result, is_local=is_local and not result))
            setting.is_introduced = not result and bool(_INTRODUCTION.search(title))
            setting.is_special = not result and bool(
                grammar.SPECIAL.search(title) or analysis.says(grammar.FOR_NOW)
            )

    def lent_to(self, step: Step, analysis: Analysis) -> list[Fact]:
        """Return the hypotheses out of scope that a step is still about, and what its short names mean."""
        if retracts(analysis):
            return []
        names, owner = free_names(step.claim).union(*map(free_names, step.notation)), self.owner
        for _ in range(2):
            defining = [x for x in step.context.facts if x.defines and x.defines[0] in names]
            names = names.union(*(x.names.union(*map(free_names, x.notation)) for x in defining))
        letters, stems = self.document.names.letters, _described(analysis)
        unsaid = (x for x in names & self.settings.keys() if x in letters and letters[x].stem not in stems)
        found = [x for name in sorted(unsaid) for x in self.of(name, names, step, analysis)]
        text = f"{words(owner.title)} {self.said[owner]} {analysis.text}" if owner else analysis.text
        gone = {*self.scopes.retracted, *set_free(analysis, found)}
        found = [x for x in found if x not in gone]
        found = [*dict.fromkeys(_kept(found, text)), *self.optima.minimisers(step, owner)]
        lent = (replace(x, is_borrowed=True) for x in found)
        return [*lent, *abbreviations(step, self.document)]

    def of(self, name: str, names: Set[str], step: Step, analysis: Analysis) -> Iterator[Fact]:
        """Yield those on one name. A result's go on only in the running text, and for two sections."""
        stated = [x for x in step.context.facts if x.kind != DERIVED]
        if any(x.defines and x.defines[0] == name for x in stated) or analysis.says(CONTRAST):
            return
        declared = [x for x in stated if _subject(x) == name]
        if not declared:
            yield from (x for x in self.settings[name][-1].facts if isinstance(x.as_stated, convex_set))
        is_running = self.scopes.kind == "" and not analysis.says(_WIDENS)
        settings = [x for x in self.settings[name] if not x.result or (is_running and x.age < 2)]
        if not settings or not (is_running or self.leaves_open(name, step)):
            return
        last = settings[-1]
        cited = [x for x in settings if x.facts and x.result and {*x.result.labels} & {*step.cited}]
        cited += [last] * (last.result is self.last_result is not None and analysis.says(_LAST_RESULT))
        # Silence carries on only what an introduction assumes.
        is_shown = last.is_introduced or _constants(last.facts) & names or step.hints & _REASONS
        is_meant = bool(is_shown) and not last.is_local
        facts = [x for each in (*cited[-1:], *[last] * (is_meant and not declared)) for x in each.facts]
        unsaid = names - _moduli(stated) - _moduli(facts)
        for setting in reversed(settings if is_running else []):  # a modulus keeps its meaning
            if not setting.facts or setting.is_special:
                break
            facts += [x for x in setting.facts if _moduli([x]) & unsaid]
            unsaid -= _moduli(setting.facts)
        for fact in (x for x in facts if all(x.statement != y.statement for y in declared)):
            renewed = [
                x for x in stated if x.defines and not (is_update(x.as_stated) and _is_at_points(fact))
            ]
            if not any(x.defines and x.defines[0] in fact.names and x.serial > fact.serial for x in renewed):
                yield fact

    def leaves_open(self, name: str, step: Step) -> bool:
        """Tell whether a step's result is read whole, cites no assumption and is silent on a name."""
        scopes, part = self.scopes, self.owner
        if part is None or part.kind not in RESULTS or part in scopes.partly_read:
            return False
        unread = (x for x in step.context.unread if scopes.is_stating and x.serial > scopes.frame.start)
        is_declared = any(x.result is part for x in self.settings[name])
        return all(x.is_read for x in unread) and not (
            is_declared or any(x.is_cited for x in step.context.facts)
        )
