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
_INFERS = (
    r"implies|imply(?:ing)?|gives?|giving|yields?|yielding|shows|leads? to|means|ensures?"
    r"|(?<!the )guarantees?|tells us|(?<=that )says|says(?= that)|simplifies to|results in"
)
_ACTS = (
    r"(?:receive|reveal|observe|suffer|incur|construct|compute|calculate"
    r"|update|play|predict|output|form|maintain)s?"
)

# What the formulas after each cue are. Where two cues match at one place, the first listed counts.
CUES = {
    "goal": words(
        r"(?:want|wish|like|need|hope|aim|have|going|try|trying|seek) to \w+",
        r"(?:suffices|enough|sufficient|remains|left)(?: for us| then| now| only)? to \w+",
        r"(?:will|shall|we'll) (?:\w+ )?(?:infer|deduce|be able to \w+)",
        r"(?:will|shall|now|first|next|must|us) (?:show|prove|establish|verify|argue)",
        r"(?:we )?(?:will|shall) (?:\w+ )?(?:derive|establish|show|prove|(?:obtain|get|see)(?=.* later))",
        r"we (?:show|prove|claim|require|want|need)|(?:^|(?<=^and ))(?:show|prove|verify)",
        r"^to (?:show|prove|establish|verify|see|get|obtain)|to (?:ensure|make)",
        r"(?:boils|comes) down to|(?:will|would) (?:\w+ )?follow(?= from| once)|done once",
        r"(?:in|by|to) (?:showing|proving|establishing|verifying)",
        r"(?:desired|required|claimed) \w+ (?:is|reads)",
        r"(?:claim|statement|assertion) (?:then |now )?(?:reads|becomes)",
        r"(?:lemma|theorem|claim|result) (?:then |now )?follows(?= from (?:the following \w+ )?:? ?S\d+$)",
        r"goals?|aim|objective is|task|claim that|equivalent to|equivalently|reduces to|amounts to",
    ),
    "each": words(
        r"(?:for|in|at) (?:all|any|every|each)|for arbitrary|on (?:each|every)",
        r"(?:given|fix|consider|take|pick) (?:any|an arbitrary|arbitrary)",
    ),
    "if": words(
        r"if|whenever|when(?! running| applying)|provided|as (?:long|soon) as|so long as",
        r"in the case(?: that| where| when| of)?",
    ),
    "assume": words(
        r"^throughout(?= ,? ?[SD])|assume|assuming|suppose|supposing|(?:^|(?<=, )|(?<=and ))given(?! by)",
        r"fix|under(?= [SD])|^(?:\( )?assumption (?:[a-z] )?[\d.]+(?: \))?(?: \( [^()]* \))?(?= :)",
        r"under the (?:assumption|condition|hypothesis) that",
        _CASE,
    ),
    "define": words(
        r"let(?:ting)?(?! us| 's)|define|defining|(?:is|are) defined (?:as|by)|denote|denoting",
        r"(?<!as )given by",
        r"set(?:s|ting)?(?= [SN]| the| , S)",
        r"(?:put|putting|write|writing|abbreviate|takes?|taking|plugging in|substituting)(?= S)",
        r"chooses?|choosing|selects?|selecting|picks?|picking|consider|considering|of the form|introduce",
        r"(?:draws?|samples?)(?= [:,]? ?S)",
        r"^(?:we )?run(?= (?:\w+ ){1,5}with)",
        r"initiali[sz]e|starting from(?= S)|repeats?|(?:moves to|plays|computes?|predicts)(?= [:,]? ?S)",
        r"updates?(?: rules?)?(?: is| are| as| by)?(?= [:,]? ?S)",
        r"(?:step ?sizes?|learning rates?|parameters?|choice)(?: of)?(?= S)",
        r"uses?(?= S\d+ to denote)|(?:substitution|notation|shorthand|abbreviation|(?<=the )sequence)"
        r"(?= [:,]? ?S)",
        rf"{_ACTS}(?= D| (?:an?|the|its|our)(?: \w+){{0,3}} S| (?:reward|loss|cost|payoff|gain) S)",
        r"(?:is|are) (?:\w+ ){1,2}defined(?= .*(?:as|by) :? ?S)",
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
        r"(?<=and )(?:expand|sum|rearrang|simplify|telescop|divid|multiply|unroll)(?:e|ing|ming)?"
        r"(?=(?: [a-z]+| N\d+){0,4}(?: [,:])? S\d+$)",
        _INFERS,
    ),
    "satisfies": words(
        r"satisf(?:y|ies)|achieves?|attains?|obeys?|enjoys?|(?:is|are) (?:upper |lower )?bounded"
    ),
    "for": words("for"),
}

# After any other word, a relation in a line only names something, as in "at the point y = x" or "from t = 1".
BEFORE_A_CLAUSE = re.compile(
    r"|that|and|also|now|again|[,:;()]|[SNDRC]\d*|(?:in)?equalit(?:y|ies)|identity|bounds?|relation|equation"
    r"|estimate|property|condition|assumption|hypothesis|definition|rule|update|recursion|convexity|smoothness"
    r"|us|but|further|immediately|directly|always|trivially|obviously|surely|construction|fact|know|have|exists?"
)
# A clause that starts so gives a reason, and its words do not qualify the rest of the sentence.
REASON = words(
    r"by|using|since|because|from|due to|according to|thanks to|in (?:view|light) of|as|via|after|upon|see",
    r"cf",
    r"(?!during|barring|excluding|pending|assuming|supposing"
    r"|ignoring|neglecting|omitting|dropping|conditioning)\w{2,}ing",
)
INFERS = words(_INFERS)
# After one of these, a sentence goes on with something else.
RESUMES = words(
    r"so|hence|thus|therefore|which|where|then|and|we|one (?:has|gets|obtains)|it follows|ie|note",
    r"attains|converges|(?:is|are) (?:called|known as|referred to)",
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
SPECIAL = words(r"case|warm ?up|example")  # what is supposed under such a heading ends with it
FOR_NOW = words(r"this (?:sub)*section|for now|for the moment|temporarily")
OTHERWISE = words(
    r"otherwise|else|convers\w+|on the other hand|(?:first|second|third|other|general) case|alternatively",
    r"(?:opposite|remaining|complementary|contrary) (?:case|situation|regime)",
    _CASE,
)
ALTERNATIVE = words(r"first|now|next|instead")
ADDITION = words(r"also|further(?:more)?|in addition|additionally|moreover")
CASES_END = words(
    r"(?:both|either|all|any|each|the|two) cases|either case|in (?:summary|general)",
    r"combin\w+ (?:these )?cases",
)
MAXIMISES = words(r"maximi[sz]\w+|(?<!exp )concave (?:function|objective)|as large as possible")
ABSURD = words(r"contradict\w*|absurd|impossible")
DENIAL = words(
    r"no|not|never|cannot|\w+n't|without|drop\w*|remov\w+|relax\w*|replac\w+|instead|weaken\w*",
    r"dispens\w+|abandon\w*",
)
EXPLAINS = words(
    r"^(?:here|this|which|the|in|recall|note|notice|(?:above , )?we (?:have )?used?)",
    r"^(?:after all|indeed|because|since|remember|it|they|(?:all|for) this)",
)
INDUCTION = words(r"induct\w+|contradiction|contrary|smallest|largest|(?:first|last) (?:time|round|index)")
CHOICE = words(
    r"(?:let|where|^now) [NS](\d+) (?:be|is|denotes?) (?:the|an?|such)",
    r"(?:fix|pick|choose|consider|take|for some|there is|there exists) (?:an? |some |the )?(?:\w+ )?[NS]"
    r"(\d+)",
)
JUSTIFIES = words(
    r"^(?:indeed|proof|in fact|to (?:see|prove|show|verify) (?:this|it|that|R))",
    r"^this (?:follows|holds|is) (?:from|because|since)",
)
# A goal that is worded so is asserted, and is a fact once the text goes on from it.
CLAIMS = words(
    r"(?:we|will|shall|us) (?:\w+ )?(?:claim|show|prove|establish)(?: by induction(?: on N\d+)?)? that"
)
GOES_ON_FROM = words(
    r"(?:by|using|from|combining|summing|plugging|substituting|applying|inserting) (?:\w+ )?R"
)
ENDS_ITS_PROOF = words(
    r"^(?:this|that|which) (?:proves|establishes|shows|(?:completes|concludes|finishes) the proof of) R",
    r"^(?:this|that|which) (?:completes|concludes|finishes) the (?P<induction>induction)(?! step| base)",
)
CLAIM_IS_PROVED = words(r"^(?:\w+ (?:, )?)?(?:by )?(?:summing|telescoping)|(?:proves|establishes) the claim")
SUPPOSES_THE_CLAIM = words(
    r"(?:assume|suppose|assuming|supposing)(?: now| by induction| inductively)?(?: that)?"
    r" (?:it|R|(?:the|this|our) (?:statement|claim|result|lemma|theorem|bound|inequality|assertion))"
    r" (?:holds(?: true)?|is true|is valid) (?:for|at) (?:some |a )?(?:round |step |iteration |time )?"
    r"[NS](?P<index>\d+)"
)
LISTS_ASSUMPTIONS = words(
    r"(?:make|impose|adopt|use|under|assume|suppose) the following(?: \w+)?"
    r" (?:assumptions?|conditions)(?: hold)?",
    r"^assumption (?:[a-z] )?[\d.]+(?: \( [^()]* \))?$",
)
PROVED_NEXT = words(r"which we (?:will |shall )?(?:now |next )?(?:verify|prove|show|establish|check)")
BY_A_NUMBER = words(r"(lemma|theorem|proposition|corollary|claim|fact) (\d+(?:\.\d+)*)(?! (?:in|of|from) )")
EXAMPLE = words(r"for (?:example|instance)|eg")
GIVES_A_REASON = words(r"^this (?:follows|holds|is)")  # with no display, it is all the proof that there is
BY_A_RESULT = words(
    r"(?:by|using|from|applying|combining) (?:\w+ ){0,4}(?:lemma|theorem|proposition|corollary|claim)(?! R)"
)
# A sentence that starts so gives the grounds for the display before it.
GROUNDS = words(
    r"^(?:(?:here|above|where|(?:note|notice|observe) that) (?:, )?)?(?:(?:in|for|to get) )?the (?:\w+ ){1,3}"
    r"(?:(?:in)?equalit(?:y|ies)|steps?|lines?|bounds?|transitions?|identity|equations?|parts?)",
    r"^(?:here|above|where|in the above)|^we (?:have )?(?:also )?used|^recall that",
    r"^(?:the (?:first|second|third|fourth|last|latter)|this|(?:(?:in)?equality |step |line |equation |eq )?"
    r"(?:R|\( \w+ \))) (?:follows|holds|is (?:true|due|by|because|since)|uses|comes)",
    r"^(?:in|for) (?:R|\( \w+ \)) (?:, )?we (?:have )?(?:used?|appl\w+)",
)
BY_A_LABEL = words(
    r"(?:by|using|from|applying|(?:according|due|thanks) to|(?:because|in view) of|invoking)"
    r" (?:lemma |theorem |proposition |corollary )?R"
)
SPELLS_OUT_A_REASON = words(
    r"^(?:that is|ie|namely|indeed|specifically|in other words|(?:more )?precisely)",
    r"^(?:this|it) (?:gives|yields|says|states)",
)
# The reasons that the words beside a step may give for it.
REASONS = {
    "strong convexity": r"strong\w* convex\w*",
    "convexity": r"convex\w*|concav\w+|sub ?gradients?",
    "smoothness": r"smooth\w*|descent lemma|co ?coerciv\w+",
    "lipschitz": r"lipschitz\w*",
    "projection": r"project\w+|pythagor\w+|non ?expans\w+",
    "optimality": r"optimal\w*|minimi[sz]\w+|first order",
    "young": r"young\S*|am gm|fenchel\S*|peter paul",
    "cauchy-schwarz": r"cauchy|schwar\w+|h(?:o|ö|oe)lder\S*",
    "triangle": r"triangle",
    "jensen": r"jensen\S*",
    "definition": r"definitions?|defined|update\w*|construction|recursion",
    "assumption": r"assum\w+|hypothes\w+",
    "step size": r"step ?sizes?|learning rates?|choice",
    "sum": r"sum(?:s|ming|med|mation)?|adding|averaging",
    "telescope": r"telescop\w+",
    "recursion": r"recurs(?:ing|ively)|unroll\w+|iterating|repeated\w*|induct\w+",
    "expectation": r"expectations?|tower|unbiased\w*|conditioning",
    "algebra": r"rearrang\w+|re arrang\w+|expand\w+|simplif\w+|divid\w+|multiply\w*|algebra|rewrit\w+",
    "combine": r"combin\w+|plug\w*|substitut\w+|insert\w*|together",
}
AS_IN = words(
    r"as in (?:\w+ )?R|(?:assumptions|conditions|hypotheses|setting|set ?up) (?:of|as|in) (?:\w+ )?R"
)
THROUGHOUT = words(
    r"throughout(?! this section)|in what follows|from now on|henceforth|this (?:paper|work|thesis)",
    r"(?:is|are) always (?:taken|assumed)|we always assume",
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
    r"(?:step ?sizes?|learning rates?|(?:lipschitz|smoothness|convexity) (?:constant|parameter))"
    r"(?: is| be| of)? [NS](\d+)",
    r"[NS](\d+) (?:is|be|are|denotes?) (?:the|a) (?:\w+ )?(?:step ?sizes?|learning rates?)",
    r"[NS](\d+) (?:is|be|denotes) the (?:lipschitz|smoothness) constant",
)

# Words with which a document gives standard notation another meaning.
GENERAL_NORM = words(r"dual norms?|(?:arbitrary|general|some|any|given|generic) norms?|banach|normed")
EUCLIDEAN = words(r"(?<!non )euclidean|hilbert|inner product")
OTHER_MEANINGS = {
    "projection": words(
        r"(?:bregman|generali[sz]ed|weighted|entropic|mahalanobis|kl|approximate) projections?",
        r"project\w+ (?:\w+ ){0,4}(?:in|under|wrt|with respect to) (?:\w+ ){0,4}(?<!euclidean )"
        r"(?:geometry|bregman|divergence)",
        r"(?:near|clos)est (?:\w+ ){0,8}(?:bregman|divergence)",
    ),
    "operations": words(
        r"(?:element|coordinate|entry|component) ?wise|hadamard",
        r"point ?wise (?:squar\w+|products?|multipl\w+|division|operations?)",
    ),
    "logarithm": words(r"base (?:2|two|10|ten|N\d+)|binary logarithms?"),
}

# What the names in a sentence about a matrix may be instead of a real square one.
NOT_SQUARE = {
    "complex": words("complex|hermitian|unitary"),
    "operator": words("operators?|tensors?"),
    "rectangular": words("jacobians?|rectangular|(?:design|data|feature|incidence) matrix"),
}
ENTROPY = words(r"the (?:shannon )?entropy(?! regulari[sz]er)")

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
    "random variable": r"(?<=random )variables?",
    "function": r"functions?|loss(?:es)?|regulari[sz]ers?|maps?|potential",
    "set": r"sets?|subsets?|domains?|body|region",
    "point": r"points?|iterates?",
}
