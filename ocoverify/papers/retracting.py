"""The sentences that may take back a hypothesis or a method.

A sentence that speaks of a hypothesis leaves it in force only if it uses it, or remarks on it with no word
of denial or change. So a retraction needs no particular wording.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..kernel.sorts import INT
from ..language import vocabulary
from ..language.nodes import sort_of
from ..language.trees import free_symbols
from ..latex.uses import letters_in
from .facts import DEFINITION, HYPOTHESIS, Fact
from .grammar import ADDITION, CUES, words
from .outline import Formula
from .qualifying import DENYING
from .rescoping import stems_of
from .roles import Analysis
from .stating import is_update

_SUPPOSITION = (
    r"(?:assumption|hypothes[ie]|condition|requirement|restriction|constraint|premise|proviso|supposition"
    r"|stipulation|simplification|limitation)s?"
)
_POINTING = r"(?:this|that|these|those|such(?: an?)?|our|the (?:above|last|latter|previous|earlier))"
_POINTED_AT = words(rf"(?:all )?{_POINTING}(?: (?!the\b)[a-z]+)? {_SUPPOSITION}(?! R| \d)")
# "The optimality condition" and "the following assumption" are nothing that was supposed before.
_THAT_ONE = words(
    _POINTED_AT.pattern,
    r"(?:all )?(?:the|all)(?: (?!following|same)\w+)? (?:assumption|hypothes[ie]|restriction|requirement)s?"
    r"(?! R| \d| space| class)",
    r"the (?:conditions?|bounds?|constraints?) on N\d+",
    r"what (?:was|we|has been|we have)(?: just)? (?:assumed|supposed|required)",
)
_ADVERBS = r"(?:(?:now|next|also|then|\w+ly) )*"
_OUR_DEED = re.compile(rf"(?:^| )(?:we|us|let's) {_ADVERBS}((?:[a-z]+ ){{1,4}})$")
_ORDER = re.compile(
    rf"^{_ADVERBS}((?!with|for|of|to|\w+ing )[a-z]+ (?:(?:aside|away|off|out|up|with|rid of) )*)$"
)
_USES = words(
    r"by|under|using|from|since|as|because|if|when|that|given|now|then|thus|hence|so|but|however|why|in|show",
    r"uses?|used|makes?|made|needs?|keep|adopt|impose|recall\w*|invok\w+|appl\w+|verif\w+|check\w*|combin\w+",
    r"discuss|justify|state|have|call|refer|let|not(?:ic)?e|observe|explain|interpret|illustrate|see|\w+ly",
    r"assume|require|exploit|leverage|utili[sz]e|define|introduce|prove|establish|get|obtain|retain|add|study",
)
_UNDONE = re.compile(
    r" (?:is|are|has been|have been) (?:\w+ly )?(?!used|satisfied|needed|\w*ified)\w+(?:ed|wn)$"
)
_REMARKS = re.compile(r" (?:\w+ly )?(?:impl|gives?|yields?|ensures?|means?|says?|guarantees?|shows?|allows?)")
_FROM_NOW_ON = words(
    r"henceforth|hereafter|onwards?|(?:now|here|point) on|(?:rest|remainder) of|sequel|what follows"
)
_TIME = words(_FROM_NOW_ON.pattern, "now|any ?more|longer|we next|^next")
_WHAT_IF = words(r"what (?:happens |about )?(?:if|when)")
_IDLE = words(r"too|un(?:necessary|needed|used)|superfluous|redundant|irrelevant|void")
_NOT_NEEDED = words(
    r"(?:not|never|no longer|\w+n't)(?: be)? "
    r"(?:need|assum|suppos|requir|necessar|hold|true|in force|the case)\w*",
    r"needs? not|no \w+ (?:is )?(?:needed|required|assumed)|nothing (?:is )?(?:assumed|known)|forg[eo]t\w*",
)
_FREES = words(
    r"may|might|can|could|allow\w*|permit\w*|arbitrar\w+|any\w*|whatever|general|free\w*|possibly",
    r"un(?:constrained|restricted|bounded|known)|either|regardless|merely",
)
_DESCRIBED = words(
    r"N(\d+) (?:itself )?(?:is|are|be|becomes?|may|might|can|could|needs?|does|do|no longer"
    r"|ranges?|takes?|to|stands?|denotes?|means|refers?|will)",
    r"(?:about|allow|allowing|permit|admit|arbitrary|general|unrestricted|free) (?:\w+ )?N(\d+)",
)
_JUST_SAID = words(r"^(?:\w+ (?:, )?){0,4}(?:this|that|it) (?:is|was|does|will|need|no)", "(?:this|that|it)$")
_PROPERTIES = {
    words(r"(?<!strong )convexity"): (vocabulary.convex, vocabulary.strongly_convex, vocabulary.convex_set),
    words(r"strong convexity"): (vocabulary.strongly_convex,),
    words(r"smoothness"): (vocabulary.smooth,),
    words(r"lipschitzness|lipschitz continuity"): (vocabulary.lipschitz,),
}
ROLES = {
    words(r"steps|step ?sizes?|learning rates?|schedules?"): {"eta", "gamma", "alpha"},
    words(r"domains?|(?:feasible|decision|constraint) sets?"): {*"CKSVWX", "Omega", "Theta"},
    words(r"(?:sub)?gradients"): {"g", "grad"},
    words(r"losses|objective|loss functions?"): {"f", "l", "ell"},
}
_GIVES_WAY = re.compile(
    r"(?:in (?:place|lieu) of|instead of|rather than|(?:substitut|trad|swap|exchang)\w+ (?:\w+ ){0,4}for) $"
)
_ONLY_BOUNDED = re.compile(r"^[^N]*N0 (?:\w+ ){0,2}(?:be|is) (?:bounded|compact|differentiable|smooth)$")
_THIS_TO = words(r"(?:this|that|it) (?:to|by|with|for)")
_NO_LONGER = words(r"no longer (?:assumed?|supposed?|required?|imposed?|in force)")
_FAILS = words(  # these take it back only for a display of their own
    rf"without {_THAT_ONE.pattern}",
    rf"(?:if|when) (?:this|that|it|{_THAT_ONE.pattern})"
    r" (?:fails?|(?:is|are) (?:violated|false)|do(?:es)? not hold)",
)
_SEVERAL = words(r"assumptions|hypotheses|conditions|requirements|restrictions|constraints")
_A_METHOD = r"(?:algorithm|method|update|learner|scheme|iteration)"
_CHANGES_METHOD = words(
    rf"(?:consider|use|run|take|turn to|switch to) (?:any other|another|a different) {_A_METHOD}",
    rf"rather than (?:by )?(?:the|this) (?:\w+ )?(?:{_A_METHOD}|step)",
    rf"(?:replace|modify|change|alter) (?:this|that|the(?: above)?) {_A_METHOD}",
    r"(?:(?:is|are) replaced|we replace) (?:\w+ ){1,4}"
    rf"in (?:this|that|the(?: above)?) (?:{_A_METHOD}|rule)",
    r"iterates (?:be|are) (?:now )?arbitrary",
)
# With one of these, the change is made elsewhere or by others, if at all.
_ELSEWHERE = words(r"will|shall|can|could|may|might|would|possible|later|future|section R|appendix|C")
_IN_ORDER_TO = words(r"(?:to|not|never) (?:drop|remove|relax|lift|replace|use|consider)")
_IS_KEPT = words(  # these excuse a remark, and no outright retraction beside them
    r"(?:not|cannot|never|\w+n't|without) (?:be )?(?:\w+ly )?(?:chang|dropp|remov|relax|weaken)\w*",
    r"(?:assum|requir|need)\w* (?:that |to )?(?:N\d+ (?:is|are|be|to be) known|know)",
)
_INSTEAD = words("instead")


def _is_here(analysis: Analysis) -> bool:
    is_put_off = analysis.says(_ELSEWHERE) and not analysis.says(_TIME)
    return not (is_put_off or analysis.says(_IN_ORDER_TO))


def is_done(analysis: Analysis) -> bool:
    """Tell whether a change that a remark speaks of is made here and now."""
    return _is_here(analysis) and not analysis.says(_IS_KEPT)


def _denies(analysis: Analysis) -> bool:
    said = (x for x in analysis.text.split() if x not in ("or", "only", "some", "most", "while", "non"))
    return any(DENYING.fullmatch(x) or x == "without" for x in said)


def replaces(analysis: Analysis) -> bool:
    """Tell whether what a sentence lays down stands in the place of what was there."""
    return analysis.says(_INSTEAD) and _is_here(analysis)


def _is_acted_on(found: re.Match[str], analysis: Analysis) -> bool:
    """Tell whether the authors do something with a supposition that is no known use of it."""
    before = analysis.text[: found.start()]
    deed = _OUR_DEED.search(before) or _ORDER.search(before)
    return bool(not _USES.search(deed[1]) if deed else _UNDONE.match(analysis.text, found.end()))


def _supposes(analysis: Analysis) -> bool:
    return analysis.leads_to == "assume" or any(x.role == "assume" and x.is_plain for x in analysis.mentions)


def retracts(analysis: Analysis) -> bool:
    """Tell whether a sentence may take back a hypothesis, however long ago that was made."""
    if any(x.display for x in analysis.formulas) and analysis.says(_FAILS):
        return True
    is_acted_on = any(_is_acted_on(x, analysis) for x in _THAT_ONE.finditer(analysis.text))
    return (is_acted_on or analysis.says(_NO_LONGER)) and _is_here(analysis)


def _questions(analysis: Analysis) -> bool:
    """Tell whether a remark on what was just supposed denies something, or speaks of a change."""
    if any(x.display for x in analysis.formulas) or _supposes(analysis) or analysis.says(CUES["if"]):
        return False
    is_turning = _denies(analysis) or analysis.says(_TIME) or analysis.says(_IDLE)
    remarks = (_REMARKS.match(analysis.text, x.end()) for x in _POINTED_AT.finditer(analysis.text))
    is_named = not all(remarks) and is_turning
    is_pronoun = analysis.says(_JUST_SAID) and analysis.says(_NOT_NEEDED) and not analysis.formulas
    return (is_named or is_pronoun) and is_done(analysis)


def stems_in(fact: Fact) -> frozenset[str]:
    """Return the letters of a fact, but for its counters."""
    return stems_of(x.name for x in free_symbols(fact.as_stated) if sort_of(x) != INT)


def _given_up(analysis: Analysis, supposed: Sequence[Fact]) -> list[Fact]:
    """Return the hypotheses of a property that the authors act on, or that something takes the place of."""
    kinds = [
        kind
        for pattern, each in _PROPERTIES.items()
        for found in pattern.finditer(analysis.text)
        if _GIVES_WAY.search(analysis.text, 0, found.start()) or _is_acted_on(found, analysis)
        for kind in each
    ]
    return [x for x in supposed if x.as_stated.has(*kinds)] if kinds and is_done(analysis) else []


def _is_changed_to(analysis: Analysis) -> bool:
    """Tell whether a sentence is like "we soften this to convexity"."""
    is_on_a_property = any(map(analysis.says, _PROPERTIES)) and not analysis.formulas
    deeds = (_is_acted_on(x, analysis) for x in _THIS_TO.finditer(analysis.text))
    return is_on_a_property and any(deeds) and is_done(analysis)


def _said_anew(analysis: Analysis, supposed: Sequence[Fact]) -> list[Fact]:
    """Return the hypotheses on just the letters of a relation that "now" holds, in words not understood."""
    unclear = (x.subject for x in analysis.mentions if x.role in ("plain", "assume") and not x.is_clear)
    inline = [x for x in unclear if isinstance(x, Formula) and x.is_relation and not x.display]
    is_new = analysis.says(_TIME) and not analysis.says(ADDITION) and is_done(analysis)
    said = [letters_in(x.whole) - {*"ijknst"} for x in inline if is_new]
    return [x for x in supposed if stems_in(x) in said]


def _freed(analysis: Analysis, supposed: Sequence[Fact]) -> list[Fact]:
    """Return the hypotheses on a name, or of a property, that words which were not read may set free."""
    if analysis.says(ADDITION) or any(x.display for x in analysis.formulas):
        return []
    is_open = analysis.says(_FREES) and analysis.says(_TIME)
    is_turning = (analysis.says(_NOT_NEEDED) or is_open) and not analysis.says(CUES["if"])
    is_turning &= is_done(analysis) or analysis.says(_FREES)
    described = (analysis.formulas[int(x[x.lastindex or 1])] for x in _DESCRIBED.finditer(analysis.text))
    if not (is_turning or analysis.says(_WHAT_IF)):
        described = (x for x in described if x in analysis.loose and analysis.says(_FROM_NOW_ON))
    letters = {stem for x in described if len(x.atoms) < 3 for stem in letters_in(x.atoms[0])}
    kinds = [
        kind
        for pattern, each in _PROPERTIES.items()
        if is_turning and analysis.says(pattern)
        for kind in each
    ]
    if is_turning and is_open and not analysis.formulas:
        letters = {x for pattern, each in ROLES.items() if analysis.says(pattern) for x in each}
    if _ONLY_BOUNDED.search(analysis.text):
        supposed = [x for x in supposed if not x.as_stated.has(vocabulary.convex, vocabulary.convex_set)]
    return [x for x in supposed if stems_in(x) & letters or (kinds and x.as_stated.has(*kinds))]


def _kinds_named(analysis: Analysis) -> list[type]:
    """Return the properties of "the convexity assumption" and the like, if each supposition has one."""
    said = [x[0] for x in _THAT_ONE.finditer(analysis.text)]
    kinds = [[y for pattern, each in _PROPERTIES.items() if pattern.search(x) for y in each] for x in said]
    return [kind for each in kinds for kind in each] if all(kinds) else []


def set_free(analysis: Analysis, supposed: Sequence[Fact]) -> list[Fact]:
    """Return the hypotheses that a sentence gives up by their property or by a name in them."""
    return [x for each in (_freed, _given_up, _said_anew) for x in each(analysis, supposed)]


def retracted_by(analysis: Analysis, facts: Sequence[Fact], since: int) -> list[Fact]:
    """Return what a sentence takes back: the hypotheses on the letters that it names, or else the last.

    A mere remark is only about those of the section, which began at `since`.
    """
    if analysis.says(_CHANGES_METHOD) and _is_here(analysis):
        return [x for x in facts if x.defines and not x.name and is_update(x.as_stated)]
    stated = [x for x in facts if x.kind in (HYPOTHESIS, DEFINITION) and not x.name]
    supposed = [x for x in stated if x.kind == HYPOTHESIS]
    if retracts(analysis) and (kinds := _kinds_named(analysis)):
        return [x for x in supposed if x.as_stated.has(*kinds)]
    if not retracts(analysis):
        if not (_questions(analysis) or _is_changed_to(analysis)):
            return set_free(analysis, supposed)
        stated = supposed = [x for x in supposed if x.serial > since]
    letters = {stem for x in analysis.formulas if not x.display for stem in letters_in(x.whole)}
    named = [x for x in stated if stems_in(x) and stems_in(x) <= letters]
    if named and not analysis.says(_SEVERAL):
        most = max(len(stems_in(x)) for x in named)
        return [x for x in named if len(stems_in(x)) == most]
    last = max(stated, key=lambda x: x.serial, default=None)
    if analysis.says(_SEVERAL):
        return [x for x in stated if x in supposed or x is last]
    latest = max(supposed, key=lambda x: x.serial, default=last)
    on_letters = [x for x in supposed if stems_in(x) & letters]
    return [x for x in stated if x is last or x in on_letters or (latest and x.place == latest.place)]
