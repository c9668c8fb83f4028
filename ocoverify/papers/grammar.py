"""The English of mathematics: the words that say what a formula is for, and those that declare a name.

A sentence is matched as a string of lower-case words, in which `N3` is its third formula if that is a name
or an expression, `S3` if it states a relation, `R` a reference and `C` a citation.
"""

from __future__ import annotations

import re


def any_of(*phrases: str) -> str:
    return rf"(?:{'|'.join(phrases)})"


def words(*phrases: str) -> re.Pattern[str]:
    """Return a pattern for any of these phrases, as whole words."""
    return re.compile(rf"(?<!\S){any_of(*phrases)}(?!\S)")


CASE = r"case (?:\d+|[ivx]+|[a-d](?= [:,)]))"
# What the formulas after each cue are. Where two cues match at one place, the first listed counts.
CUES = {
    "goal": words(
        r"(?:want|wish|like|need|hope|aim|have|going|try|trying|suffices|enough|sufficient|remains|left|seek) to \w+",
        r"(?:will|shall|now|first|next|must|us) (?:show|prove|establish|verify|argue)",
        r"we (?:show|prove|claim|require|want|need)|^to (?:show|prove|establish|verify|see|get|obtain)|to (?:ensure|make)",
        r"(?:^|(?<=^and ))(?:show|prove|verify)|goals?|aim|objective is|task|claim that|equivalent to|equivalently|reduces to|amounts to",
    ),
    "each": words(
        r"for (?:all|any|every|each|arbitrary)|(?:given|fix|consider|take|pick) (?:any|an arbitrary|arbitrary)"
    ),
    "if": words(r"if|whenever|when|provided|as long as|so long as|in the case(?: that| where| when| of)?"),
    "assume": words(r"assume[sd]?|assuming|suppose[sd]?|supposing|given(?! by)|fix|under", CASE),
    "define": words(
        r"let(?:ting)?(?! us| 's)|defin(?:e[sd]?|ing)|denot(?:e[sd]?|ing)|set(?:s|ting)?(?= [SN]| the)|put(?:ting)?(?= S)"
        r"|(?:write|writing|tak(?:e|es|ing)|plugging in|substituting)(?= S)|choos(?:e|es|ing)|select(?:s|ing)?|pick(?:s|ing)?"
        r"|consider(?:ing)?|given by|of the form|introduc(?:e|ing)|initializ\w+|initialis\w+|starting from(?= S)|repeats?"
        r"|updates?(?: rules?)?(?: is| are| as| by)?(?= [:,]? ?S)|(?:step ?sizes?|learning rates?|parameters?)(?= S)"
    ),
    "where": words(r"where|here|with(?= [SD])|such that|st|satisfying"),
    "since": words(
        r"since|because|as(?= [SD])|due to|using|uses?|used|the facts?|by(?= [SD])|recall(?:ing)?|not(?:e|ing|ice)|observ(?:e|ing)"
    ),
    "so": words(
        r"then|hence|thus|therefore|so|consequently|whence|finally|moreover|furthermore|similarly|clearly|indeed"
        r"|implies|imply(?:ing)?|gives?|giving|yields?|yielding|shows|follows?|holds?|leads? to|means|ensures?"
        r"|guarantees?|becomes?|proves?|(?:we|one) (?:\w+ )?(?:have|has|get|gets|obtains?|see|find|conclude|deduce|arrive"
        r"|know|derive|showed|proved)|(?:gets?|obtains?|conclude|find|to show|see)(?= [:,]? ?(?:that )?S)|ie|that is|in particular"
    ),
    "satisfies": words(
        r"satisf(?:y|ies)|achieves?|attains?|obeys?|enjoys?|(?:is|are) (?:upper |lower )?bounded"
    ),
    "for": words("for"),
}
# With one of these, a sentence does not plainly say that its formulas hold.
HEDGES = words(
    r"would|could|might|may(?! (?:also |thus |now )?(?:write|use|apply|conclude))|should|whether|\?|probability|whp|wp|event"
    r"|either|exists?|there (?:is|are)|iff|only if|unless|except|ideally|naive\w*|eg|example|instance|such as|until|while"
    r"|approximately|roughly|asymptotically|eventually|enough|sufficiently|in expectation|conjecture\w*|tempting|infinitely"
    r"|at (?:least|most) one|contradict\w*|says?|said|called"
)
# These do so only in their clause, up to one of `RESUMES`.
CLAUSE_HEDGES = words(
    r"not|no|never|neither|nor|cannot|\w+n't|fails?|false|wrong|violat\w+|or|some|only|instead|call|refers?|unlike|although|though"
)
RESUMES = words(r"so|hence|thus|therefore|but|which|where|since|because")
# Unread, one of these may be a condition on any name.
PROPERTIES = words(
    r"positive|negative|non ?\w+|bounded|convex\w*|concav\w+|smooth\w*|lipschitz\w*|monoton\w+|increasing|decreasing|large"
    r"|small|even|odd|integers?|unit|normali[sz]ed|orthogonal|orthonormal|symmetric|definite|independent|unbiased|optimal\w*"
    r"|feasible|minimi\w+|maximi\w+|zero|distinct|random|distributions?|assum\w+|suppos\w+|hypothes\w+|conditions?|sorted"
    r"|differentiable|linear|affine|binary|above|previous|same|wlog|generality|definition|update|choice|induction"
)
# These may stand between a cue and its formula.
FILLER = words(
    r"that|the|a|an|also|now|further|again|both|it|we|have|has|fact|following|and|,|:|\(|\)|us|first|next|simply|just"
)
# After a formula, these do not qualify it.
SEQUEL = words(
    r"[,;:()]|and|where|which|so|since|because|as|by|with|from|holds?|then|we|hence|thus|to|in(?= R| the (?:last|first|second))"
    r"|gives?|yields?|implies|shows?|follows|using|for|if|when|whenever|provided|due|be|denotes?|this|leads|ensures|satisfies"
    r"|is(?= the| an?)|are(?= the)|[SDRC]\d*|such"
)
OTHERWISE = words(r"otherwise|else|conversely|on the other hand|second case|other case|alternatively", CASE)
CASES_END = words(
    r"(?:both|either|all|any|each|the|two) cases?|combin\w+ (?:the )?cases|contradict\w*|in summary"
)
INDUCTION = words(
    r"induct\w+|contradiction|contrary|smallest|largest|first (?:time|round|index)|last (?:time|round|index)"
)
JUSTIFIES = words(
    r"^(?:indeed|to (?:see|prove|show|verify) (?:this|it|that|R)|proof|this (?:follows|holds|is) (?:from|because|since)|in fact)"
)
AS_IN = words(
    r"as in (?:\w+ )?R|(?:assumptions|conditions|hypotheses|setting|set ?up) (?:of|as|in) (?:\w+ )?R"
)
# A name that is a step size or a modulus, which by convention is positive.
POSITIVE = words(
    r"N(\d+) (?:individually |uniformly |gradient )?(?:smooth\w*|strong\w* convex\w*|lipschitz\w*|exp ?concav\w+)",
    r"(?:step ?sizes?|learning rates?|(?:lipschitz|smoothness|convexity) (?:constant|parameter|modulus)) [NS](\d+)",
    r"[NS](\d+) (?:is|be|are|denotes?) (?:the|a) (?:\w+ )?(?:step ?sizes?|learning rates?|(?:lipschitz|smoothness) constant)",
)
THROUGHOUT = words(
    r"throughout|in what follows|from now on|henceforth|this (?:paper|work|note|thesis)|rest of|we always"
)
SETTING = words(
    r"introduction|settings?|set ?up|prelim\w+|notations?|background|assumptions?|problem|model|formulation|framework|definitions?"
)
GENERAL_NORM = words(
    r"dual norms?|(?:arbitrary|general|some|any|given|generic) norms?|(?:respect to|wrt|be|is|and) (?:a|the) norm|(?:respect to|wrt) N\d+ norm"
)
EUCLIDEAN_NORM = words(r"euclidean(?: norm)?|N\d+ norm|standard norm")

# Nouns that give the sort of a name.
SORTS = {
    "matrix": r"matrix|matrices|operators?|tensors?",
    "vector": r"vectors?",
    "integer": r"integers?|natural numbers?|rounds|iterations|horizon",
    "number": r"(?:real )?numbers?|reals?|scalars?|constants?|step ?sizes?|learning rates?",
    "function": r"functions?|loss(?:es)?|regulari[sz]ers?|maps?|potential",
    "set": r"sets?|subsets?|domains?|body|region",
    "point": r"points?|iterates?",
}
