"""The English of mathematics: the words that say what a formula is for.

A sentence is matched as a string of lower-case words, in which `N3` is its third formula if that is a name
or an expression, `S3` if it states a relation, `D0` a declaration, `R` a reference and `C` a citation.
"""

from __future__ import annotations

import re


def any_of(*phrases: str) -> str:
    return rf"(?:{'|'.join(phrases)})"


def words(*phrases: str) -> re.Pattern[str]:
    """Return a pattern for any of these phrases, as whole words."""
    return re.compile(rf"(?<!\S){any_of(*phrases)}(?!\S)")


_CASE = r"case (?:\d+|[ivx]+|[a-d](?= [:,)]))"
_INFERS = r"implies|imply(?:ing)?|gives?|giving|yields?|yielding|shows|leads? to|means|ensures?|guarantees?"

# What the formulas after each cue are. Where two cues match at one place, the first listed counts.
CUES = {
    "goal": words(
        r"(?:want|wish|like|need|hope|aim|have|going|try|trying|seek) to \w+",
        r"(?:suffices|enough|sufficient|remains|left) to \w+",
        r"(?:will|shall|now|first|next|must|us) (?:show|prove|establish|verify|argue)",
        r"we (?:show|prove|claim|require|want|need)|(?:^|(?<=^and ))(?:show|prove|verify)",
        r"^to (?:show|prove|establish|verify|see|get|obtain)|to (?:ensure|make)",
        r"goals?|aim|objective is|task|claim that|equivalent to|equivalently|reduces to|amounts to",
    ),
    "each": words(
        r"(?:for|in|at) (?:all|any|every|each)|for arbitrary",
        r"(?:given|fix|consider|take|pick) (?:any|an arbitrary|arbitrary)",
    ),
    "if": words(
        r"if|whenever|when(?! running| applying)|provided|as (?:long|soon) as|so long as",
        r"in the case(?: that| where| when| of)?",
    ),
    "assume": words(
        r"^throughout(?= ,? ?[SD])|assume|assuming|suppose|supposing|(?:^|(?<=, )|(?<=and ))given(?! by)",
        r"fix|under(?= [SD])",
        r"under the (?:assumption|condition|hypothesis) that",
        _CASE,
    ),
    "define": words(
        r"let(?:ting)?(?! us| 's)|define|defining|(?:is|are) defined (?:as|by)|denote|denoting",
        r"(?<!as )given by",
        r"set(?:s|ting)?(?= [SN]| the)",
        r"(?:put|putting|write|writing|takes?|taking|plugging in|substituting)(?= S)",
        r"chooses?|choosing|selects?|selecting|picks?|picking|consider|considering|of the form|introduce",
        r"initiali[sz]e|starting from(?= S)|repeats?|(?:moves to|plays|computes?|predicts)(?= [:,]? ?S)",
        r"updates?(?: rules?)?(?: is| are| as| by)?(?= [:,]? ?S)",
        r"(?:step ?sizes?|learning rates?|parameters?)(?= S)",
    ),
    "where": words(r"where|here|with(?= [SD])|such that|st|satisfying"),
    "since": words(
        r"since|because|as(?= [SD])|due to|using|uses?|used|the facts?|by(?= [SD])",
        r"recall(?:ing)?|note|noting|notice|observe|observing(?= that)",
    ),
    "so": words(
        r"then|hence|thus|therefore|so|consequently|whence|finally|moreover|furthermore|similarly|clearly",
        r"indeed",
        r"follows?|holds?|becomes?|proves?|ie|that is|in particular",
        r"(?:we|one) (?:\w+ )?(?:have|has|gets?|obtains?|see|find|conclude|deduce|arrive|know|derive"
        r"|showed|proved)",
        r"(?:gets?|obtains?|conclude|find|to show|see)(?= [:,]? ?(?:that )?S)",
        _INFERS,
    ),
    "satisfies": words(
        r"satisf(?:y|ies)|achieves?|attains?|obeys?|enjoys?|(?:is|are) (?:upper |lower )?bounded"
    ),
    "for": words("for"),
}

# These words qualify nothing. A clause with any other word does not plainly assert its formula.
NEUTRAL = frozenset(
    """
    a an given
    the this these that those it its we us our one i you they them their 's is are be been being was
    were have has had do does can will now also again further next first second third fourth last final
    finally former latter both two three sides side left right hand lhs rhs of to into onto from by as with
    and in on at over out up together altogether overall above below previous preceding following follows
    earlier before already just simply directly immediately easily readily exactly precisely namely
    specifically additionally addition similarly likewise analogously symmetrically turn fact particular
    indeed clearly obviously trivially straightforward easy simple standard well known trivial direct short
    little more same way similar words such here there which what see seen shown shows get gets got obtain
    obtained obtains gives give write written rewrite rewritten express expressed expand expanded simplify
    simplifies simplified compute computed verify check bound bounds bounded upper lower control estimate
    decompose decomposed split start starts begin proceed continue apply applied use used combine combined
    sum add multiply divide substitute plug rearrange arrive conclude derive deduce establish established
    recall note remark mention reads becomes state stated lemma lemmas theorem theorems proposition
    corollary claim equation equations eq eqs eqn inequality inequalities equality identity identities
    relation relations expression expressions display displays formula result results conclusion property
    properties definition definitions assumption assumptions algorithm algorithms method methods scheme
    procedure section appendix part line step steps rule update updates term terms quantity quantities
    sequence sequences iterate iterates iteration iterations round rounds time times point points function
    functions value values difference differences gap distance regret loss losses error gradient gradients
    subgradient descent projected projection online stochastic proximal mirror accelerated learner player
    objective potential norm product inner calculation calculations computation algebra manipulation
    manipulations argument proof analysis desired required claimed key basic main crucial useful important
    elementary classical usual new auxiliary notation constant constants size sizes rate learning stepsize
    parameter parameters initial starting fixed total cumulative current generated produced output defined
    run running convexity smoothness strong lipschitzness optimality linearity monotonicity construction
    recursion recurrence telescoping cauchy schwarz schwartz young's jensen's hölder's holder's triangle
    pythagorean real reals number numbers integer integers vector vectors scalar scalars set sets domain
    arbitrary any all every each throughout paper work always henceforth simplicity brevity convenience sake
    wlog familiar fundamental famous celebrated natural nice neat convenient helpful explicit explicitly
    formally precise equivalent original resulting corresponding respective remaining entire whole full
    complete completes problem optimization minimization form formulation version expansion taylor order
    condition conditions statement facts observation idea trick technique tool decomposition substitution
    derivation simplification simplifications rearrangement cancellation summation integral integration sums
    norms squares square squared root factor coefficient numerator denominator logarithm exponential
    derivative derivatives minimizer minimizers minimum maximum solution optimum optimal comparator
    competitor predictions prediction weight weights regularizer regularization penalty divergence bregman
    projections prox operator mapping oracle leader regularized follow momentum direction progress decrease
    increase convergence guarantee performance measure call called denoted looking summed named evaluate
    look collect group cancel telescope invoke insert exploit employ leverage utilize appeal put putting
    taking take make makes expanding rearranging substituting multiplying dividing summing adding
    subtracting applying combining plugging inserting simplifying collecting unrolling iterating squaring
    bounding using we'll let's it's subtract unroll leads lead produces produce reveals tells says asserts
    states amounts turns finds found actually really quickly briefly carefully repeatedly recursively
    successively subsequently accordingly afterwards meanwhile besides plus however nevertheless still yet
    too very rather quite firstly secondly lastly once twice back down off through via chapter lecture page
    book text later another other am gm bernoulli's pinsker's fenchel young minkowski pythagoras cosine
    cosines law parallelogram nonexpansiveness nonexpansivity concavity homogeneity symmetry when generality
    contradiction contrary induction inductive hypothesis base case
    """.split()  # noqa: SIM905
)
# A clause that starts so gives a reason, and its words do not qualify the rest of the sentence.
REASON = words(
    r"by|using|since|because|from|due to|according to|thanks to|in (?:view|light) of|as|via|after|upon|see",
    r"cf",
    r"(?!during|assuming|supposing|ignoring|neglecting|omitting|dropping|conditioning)\w{2,}ing",
)
INFERS = words(_INFERS)
# After one of these, a sentence goes on with something else.
RESUMES = words(
    r"so|hence|thus|therefore|which|where|then|and|we|one (?:has|gets|obtains)|it follows|ie|note",
    r"attains|converges|(?:is|are) (?:called|known as|referred to)",
)
# With one of these anywhere, a sentence does not plainly say that its formulas hold.
HEDGES = words(
    r"would|could|might|should|must|whether|\?|probability|whp|wp|either|exists?|iff|only if|unless|whereas",
    r"(?:for|in) (?:example|instance)|eg|one of|respectively|no longer",
)
# Unread, one of these may be a condition on any name.
PROPERTIES = words(
    r"positive|negative|non ?\w+|bounded\w*|convex\w*|concav\w+|smooth\w*|lipschitz\w*|monoton\w+|increasing",
    r"decreasing|large|small|even|odd|integers?|unit|normali[sz]ed|orthogonal|orthonormal|symmetric|definite",
    r"independent|unbiased|optimal\w*|feasible|minimi\w+|maximi\w+|zero|distinct|random|distributions?",
    r"assum\w+",
    r"suppos\w+|hypothes\w+|conditions?|sorted|differentiable|linear|affine|binary|wlog|generality|induction",
    r"between|interval|range|constrain\w+|at (?:most|least)",
)
# A display in a sentence with only these words, and cues, is claimed on no further ground.
TRANSITIONS = words(
    r"that|the|a|an|also|now|further|again|it|we|have|is|be|and|following|expanding|rearranging"
)

CASE = words(_CASE)
OTHERWISE = words(
    r"otherwise|else|convers\w+|on the other hand|(?:second|other|general) case|alternatively", _CASE
)
ALTERNATIVE = words(r"first|now|next|instead")
ADDITION = words(r"also|further(?:more)?|in addition|additionally|moreover")
CASES_END = words(r"(?:both|either|all|any|each|the|two) cases|either case|in (?:summary|general)")
ABSURD = words(r"contradict\w*|absurd|impossible")
DENIAL = words(r"no|not|never|cannot|\w+n't|without|drop\w*|remov\w+|relax\w*|replac\w+|instead|weaken\w*")
EXPLAINS = words(r"^(?:here|this|which|the|in|recall|note|notice|(?:above , )?we (?:have )?used?)")
INDUCTION = words(r"induct\w+|contradiction|contrary|smallest|largest|(?:first|last) (?:time|round|index)")
CHOICE = words(
    r"(?:let|where) [NS](\d+) (?:be|is|denotes?) (?:the|an?|such)",
    r"(?:fix|pick|choose|consider|take|for some|there is|there exists) (?:an? |some |the )?(?:\w+ )?[NS]"
    r"(\d+)",
)
JUSTIFIES = words(
    r"^(?:indeed|proof|in fact|to (?:see|prove|show|verify) (?:this|it|that|R))",
    r"^this (?:follows|holds|is) (?:from|because|since)",
)
BY_A_RESULT = words(
    r"(?:by|using|from|applying|combining) (?:\w+ ){0,4}(?:lemma|theorem|proposition|corollary|claim)(?! R)"
)
# A sentence that starts so gives the grounds for the display before it.
GROUNDS = words(
    r"^(?:(?:here|above) (?:, )?)?(?:(?:in|for) )?the (?:\w+ ){1,3}(?:(?:in)?equalit(?:y|ies)|steps?|lines?)",
    r"^(?:here|above) (?:, )?we (?:have )?used?",
)
BY_A_LABEL = words(r"(?:by|using|from|applying|according to) (?:lemma |theorem |proposition |corollary )?R")
AS_IN = words(
    r"as in (?:\w+ )?R|(?:assumptions|conditions|hypotheses|setting|set ?up) (?:of|as|in) (?:\w+ )?R"
)
THROUGHOUT = words(
    r"throughout(?! this section)|in what follows|from now on|henceforth|this (?:paper|work|thesis)"
)
# The title of a section that sets the scene for all the rest.
SETTING = re.compile(
    r"(?:(?:the|and|problem|our|basic|formal|learning|online|main|proposed) )*"
    r"(?:(?:setting|set ?up|preliminar\w+|notations?|assumptions?|problem|model|formulation|statement"
    r"|framework"
    r"|definitions?|background|and|,) ?)+"
)
# A name that is a step size or a modulus, which by convention is positive.
POSITIVE = words(
    r"N(\d+) (?:individually |uniformly |gradient )?"
    r"(?:smooth\w*|strong\w* convex\w*|lipschitz\w*|exp ?concav\w+)",
    r"(?:step ?sizes?|learning rates?|(?:lipschitz|smoothness|convexity) (?:constant|parameter)) [NS](\d+)",
    r"[NS](\d+) (?:is|be|are|denotes?) (?:the|a) (?:\w+ )?(?:step ?sizes?|learning rates?)",
    r"[NS](\d+) (?:is|be|denotes) the (?:lipschitz|smoothness) constant",
)

# Words with which a document gives standard notation another meaning.
GENERAL_NORM = words(r"dual norms?|(?:arbitrary|general|some|any|given|generic) norms?|banach|normed")
EUCLIDEAN = words(r"(?<!non )euclidean|hilbert|inner product")
OTHER_MEANINGS = {
    "projection": words(
        r"(?:bregman|generali[sz]ed|weighted|entropic|mahalanobis|kl|approximate) projections?"
    ),
    "logarithm": words(r"base (?:2|two|10|ten|N\d+)|binary logarithms?"),
}

# Nouns that give the sort of a name.
SORTS = {
    "matrix": r"matrix|matrices|operators?|tensors?|hessians?|jacobians?|laplacian",
    "vector": r"vectors?",
    "integer": r"integers?|natural numbers?|rounds|iterations|horizon",
    "complex": r"complex (?:numbers?|eigenvalues?|scalars?|roots?|vectors?)",
    "number": (
        r"(?:real |condition )?numbers?|continuous time|reals?|scalars?|constants?|step ?sizes?"
        r"|learning rates?"
    ),
    "function": r"functions?|loss(?:es)?|regulari[sz]ers?|maps?|potential",
    "set": r"sets?|subsets?|domains?|body|region",
    "point": r"points?|iterates?",
}
