"""The facts that a remark may have changed, in words that are not understood.

No grammar is asked of such a remark: a word of change is enough, with something that ties it to the fact.
That errs often, so only the running text of its section goes without the fact, or the proof that supposed it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..language import vocabulary
from ..latex.uses import letters_in
from .facts import DERIVED, Fact
from .grammar import words
from .phrases import Phrase
from .rescoping import stems_of
from .retracting import ROLES, is_done, stems_in
from .roles import Analysis
from .stating import is_update

# One of these may be about whatever was just said.
_CHANGES = words(
    r"(?:modif|alter(?!nat)|adjust|tweak|revis(?!it)|amend|replac|swap|switch|exchang|supersed|supplant)\w*",
    r"(?:revers|flip|negat(?!iv)|halv|doubl|tripl|rescal|shrink|shrunk|damp|enlarg|inflat|augment)\w*",
    r"(?:perturb|corrupt|delay|stale|clip|truncat|(?:re)?normali[sz]|quanti[sz]|sparsif|overwrit)\w*",
    r"(?:relax|weaken|loosen|soften|waiv|drop|discard|abandon|dispens|forg[eo]|lift|remov|suspend)\w*",
    r"(?:withdr[ae]w|retract|revok|rescind|retain|surviv|sacrific|relinquish|shed|scrap|ditch|jettison)\w*",
    r"(?:abus|overload|redefin|renam|relabel|reus|recycl|repurpos|widen|broaden|downgrad|demot)\w*",
    r"(?:gives?|gave|given) (?:up|way)|(?:its|their|the|in) place|in lieu|no longer|any ?more|instead",
    r"(?:do|does|did) (?:away|without)|set aside|twice (?:that|this|the|as)|changes?|changed",
    r"parts? with|without (?:it|them)|opposite (?:direction|way)|overshoot\w*|go(?:es)? (?:further|beyond)",
)
# One of these is only about what its sentence names.
_LOOSENS = words(
    r"only|alone|merely|solely|(?:allow|permit|tolerat|admit|extend|generali[sz]|violat|ceas|los[et]s?\b)\w*",
    r"henceforth|hereafter|(?:now|here|point) on|stands? for|again|new|another|different|variant|version",
    r"(?:add|append|insert|inject|includ)(?:e|s|es|ed)?|plus|extra|scaled?|average[ds]?|project(?:s|ed)?",
    r"arbitrary|arbitrarily|un(?:bounded|constrained|restricted)|fails?|rather|free|anything|omit\w*",
    r"(?:turn|move|pass)(?: \w+)? to|(?:either|any) sign|whatever|regardless",
)
_A_METHOD = words(r"steps?|updates?|rules?|iterations?|iterates?|recursion|right hand side|stepsize")
_PROPERTIES = {
    words(r"convex\w*|curvature"): (vocabulary.convex, vocabulary.strongly_convex, vocabulary.convex_set),
    words(r"smooth\w*|curvature"): (vocabulary.smooth,),
    words(r"lipschitz\w*"): (vocabulary.lipschitz, vocabulary.smooth),
    words(r"diameter|bounded\w*|compact\w*"): (vocabulary.diameter,),
}


def _named(analysis: Analysis, facts: Sequence[Fact]) -> Iterator[Fact]:
    """Yield the facts that a sentence names by a letter, a label, a property or a part that they play."""
    letters = {stem for x in analysis.loose if x.atoms for stem in letters_in(x.atoms[0])}
    unread = (x.subject for x in analysis.mentions if isinstance(x.subject, Phrase) and not x.is_clear)
    letters |= {stem for x in unread for name in x.names for stem in letters_in(name)}
    letters |= {x for pattern, each in ROLES.items() if analysis.says(pattern) for x in each}
    kinds = [kind for pattern, each in _PROPERTIES.items() if analysis.says(pattern) for kind in each]
    for fact in facts:
        is_about = letters & (stems_of(fact.defines[:1]) if fact.defines else stems_in(fact))
        is_its_method = fact.defines and analysis.says(_A_METHOD) and is_update(fact.as_stated)
        is_cited = not {*fact.labels}.isdisjoint(analysis.references)
        if is_about or is_its_method or is_cited or (kinds and fact.as_stated.has(*kinds)):
            yield fact


def unsettled_by(analysis: Analysis, facts: Sequence[Fact], recent: int, start: int) -> list[Fact]:
    """Return the hypotheses and definitions that a sentence with no display may change.

    It began at `start`, and the facts since `recent` were just said.
    """
    if any(x.display for x in analysis.formulas):
        return []
    is_change = analysis.says(_CHANGES)
    if not (is_change or analysis.says(_LOOSENS)) or not is_done(analysis):
        return []
    stated = [x for x in facts if x.kind != DERIVED and not x.name and x.as_stated is not None]
    named = [*_named(analysis, [x for x in stated if x.serial < start or (is_change and x.defines)])]
    return named or [x for x in stated if is_change and recent < x.serial < start]
