"""The words that may deny a formula, weaken it or put a condition on it, and those that cannot."""

from __future__ import annotations

import re

from .grammar import any_of, words

# These words qualify nothing. Any other withholds refutations, and in some places the fact too.
NEUTRAL = frozenset(
    """
    's a above accelerated accordingly action actions actually add adding addition additionally afterwards
    again algebra algebraically algorithm algorithms all already also altogether always am amounts an
    analogously analysis analytically and another any appeal appendix applied apply applying appropriately
    arbitrary are argument arm arms arrive as asserts assumption assumptions at auxiliary back base basic be
    becomes been before begin being below benchmark bernoulli's besides book both bound bounded bounding
    bounds bregman brevity briefly by calculation calculations called can cancel cancellation carefully case
    cauchy celebrated chapter check choice claim claimed clarity classical clearly coefficient collect
    collecting combine combined combining compactly comparator competitor complete completeness completes
    computation compute computed concavity concisely conclude conclusion concretely concreteness condition
    conditions constant constants construction continue contradiction contrary control convenience convenient
    convention individually
    convergence convexity coordinate coordinates corollary corresponding correspondingly cosine cosines
    crucial crucially cumulative current decision adversary environment forecaster gambler
    decompose decomposed decomposition decrease deduce defined definition
    definitions denominator denoted derivation derivative derivatives derive descent desired determined
    difference differences direct direction directly display displays distance divergence divide dividing do
    does domain down each earlier ease easily easy elementary employ entire epoch eq eqn eqs equality equation
    equations equivalent error establish established estimate evaluate every evidently exactly expand expanded
    expanding expansion expectation expectations expert experts explicit explicitly exploit exponential
    exposition express expressed expression expressions fact factor facts familiar famous fenchel final
    finally finds first firstly fixed follow following follows form formally former formula formulation
    fortunately found fourth from full function functions fundamental further gap generality generated get
    gets give given gives gm got gradient gradients group guarantee had hand has have helpful henceforth here
    holder's homogeneity however hypothesis hölder's i idea identities identity immediately important
    importantly in increase indeed index indices induction inductive inductively inequalities inequality
    initial inner insert inserting integer integers integral integration interestingly into invoke is it it's
    iterate iterates iterating iteration iterations iteratively its jensen's just key known last lastly later
    latter law lead leader leads learner learning lecture left lemma lemmas let's leverage lhs lighten
    likewise line linearity lipschitzness little logarithm look looking loss losses lower luckily main make
    makes manipulation manipulations mapping mathematically maximum meanwhile measure mention method methods
    minimization minimizer minimizers minimum minkowski mirror momentum monotonicity more multiply multiplying
    named namely natural naturally neat necessarily nevertheless new next nice nonexpansiveness nonexpansivity
    norm norms notably notation notational note now number numbers numerator objective observation obtain
    obtained obtains obviously of off on once one online onto operator optimal optimality optimization optimum
    oracle order original other our out output over overall page pair pairs paper parallelogram parameter
    parameters part particular penalty performance pinsker's player plug plugging plus point points potential
    preceding precise precisely prediction predictions presentation previous problem procedure proceed produce
    produced produces product progress projected projection projections proof properly properties property
    proposition prox proximal put putting pythagoras pythagorean quantities quantity quickly quite rate rather
    readability readily reads real really reals rearrange rearrangement rearranging recall recurrence
    recursion recursively regret regularization regularized regularizer relation relations remaining remark
    remarkably repeatedly required respective result resulting results reveals rewrite rewritten rhs right
    root round rounds rule run running sake same says scalar scalars scheme schwartz schwarz second secondly
    section see seen separately sequence sequences set sets short shown shows side sides similar similarly
    simple simplicity simplification simplifications simplified simplifies simplify simplifying simply size
    sizes slightly smoothness solution specifically specified split square squared squares squaring standard
    start starting starts state stated statement states step steps stepsize still stochastic straightforward
    straightforwardly strong subgradient subsequently substitute substituting substitution subtract
    subtracting successively succinctly such sum summation summed summing sums symmetrically symmetry take
    taking taylor technique telescope telescoping tells term terms text that the their them theorem theorems
    there these they third this those three through throughout time times timestep timesteps to together too
    tool total triangle trick trivial trivially turn turns twice two unroll unrolling up update updates upper
    us use used useful using usual utilize value values vector vectors verify version very via was way we
    we'll weight weights well were what when which whole will with wlog words work write written yet you young
    young's
    """.split()  # noqa: SIM905
)
# These qualify a formula, though each of their words may be neutral.
QUALIFYING = words(
    r"(?:relax|remov|drop|avoid|weaken|lift|rid of|dispense with)\w* (?:the|this|any) (?:\w+ )?"
    r"(?:assumption|condition|requirement|hypothesis)",
    r"(?:first|last|final|initial|remaining|next) (?:N\d+|\d+|two|three) (?:rounds|iterations|steps|epochs)",
    r"up to(?! [NS\d])|to (?:first|second|leading) order|approximately|roughly|asymptotically",
    r"(?:in|at) (?:one|a|this|that|the(?: first| last| final| initial| same| next| previous)?) "
    r"(?:round|iteration|step|time|point|optimum|minimum|maximum|solution|minimizer)"
    r"(?! [NS]| ,? ?(?:we (?:have )?)?(?:use|appl))",
)
_LABELS = r"(?:R|\d+(?:\.\d+)*|[a-h](?: \d+)?|\( (?:R|[a-h] \d+) \))"
_AND = r"(?: ,| and| , and| to)?"
_ASSUMPTIONS = rf"(?:the )?(assumptions? {_LABELS}(?:{_AND} {_LABELS})*|R(?:{_AND} R)*)"
CITED_ASSUMPTIONS = words(
    rf"(?:assumptions?|(?:suppose|assume)(?: that)?(?= R(?:{_AND} R)* holds?))"
    rf" (?P<labels>{_LABELS}(?:{_AND} {_LABELS})*)"
)
BY_DEFAULT = words(r"unless (?:otherwise )?(?:stated|specified|noted|mentioned|indicated)(?: otherwise)?")
TRIVIAL_CASE = re.compile(
    r" [(,;] (?:since |as |because )?otherwise(?: ,)?"
    r"(?: [a-z]+){0,5} (?:trivial|prove|done|obvious)\w*(?: \))?"
)
# With one of these, an update may be made in some rounds only.
INTERMITTENT = words(
    r"upon|once|after\w*(?! each| every)|before|during|event|mistakes?|errs|errors?|odd|even",
    r"occasional\w*|sometimes|each time",
    r"(?:on|in|at|for) (?!(?:each|every|all|any|a|the) (?:time )?step)(?!each|every|all|any)(?:\w+ ){1,2}"
    r"(?:rounds?|iterations?|epochs?|times?|steps?(?! size))",
)
IDIOMS = [
    (words(idiom), plain)
    for idiom, plain in (
        (
            r"without loss of generality|in other words|on the other hand|some (?:algebra|manipulations?)",
            "now",
        ),
        (
            r"(?:it is|it's|is) not (?:hard|difficult) to|in (?:fact|turn|summary|total|short)|of course",
            "now",
        ),
        (
            r"if (?:we|you|one) (?:sum|add|combine|rearrange|divide|multiply|unroll|expand)s?",
            "using",
        ),
        (r"we (?:can|may)(?: also| now| thus| then| further| therefore)?(?! not| only| hope| expect)", "we"),
        (r"(?<!convex )(?<!smooth )(?<!lipschitz )(?:with respect to|wrt)(?= [NS]\d+ [,:;])", "over"),
        (r"probability (?:distributions?|simplex|vectors?|space|measures?)", "weights"),
        (r"almost surely|with probability (?:one|1)(?! N)", "now"),
        (r"(?:is|are) (?:also |thus |then )?at (?:most|least)(?= [:,]? ?S)", "follows"),
        (r"(?:in|with) (?:(?:this|our) setting|the (?:above setting|setting (?:\w+ )?above))", "now"),
        (r"((?:step ?size|learning rate)s?) (?:is|are) (?:chosen|set|tuned)(?: as| to| to be)?(?= S)", r"\1"),
        (r"(?<=S\d )against (?:any|every|an arbitrary) (?:oblivious |adaptive )?adversary", ""),
        (r"at the current (?:point|iterate)", "now"),
        (r"on top of (?:that|this)", "also"),
        (
            r"we (?:(?:want|wish|would like|aim|seek) to |are interested in )?(?:solv|minimi[sz])(?:e|ing)"
            r"(?: (?:the|an?)(?: \w+){0,3} problem)?(?=(?: :)? [SN]\d+(?: ,)? where)",
            "we consider",
        ),
        (
            r"((?:summ|unroll|iterat|expand|apply|rearrang|telescop|combin|add|subtract)ing) "
            r"(?:the|this|these|our) updates?(?: rules?)?(?=(?: ,)? S\d+$)",
            r"\1 this",
        ),
        (r"^we use (?:the|an?) (?:\w+ )?(?:schedule|step ?size|learning rate)s?(?= S)", "we set"),
        (r"(smooth|differentiable|function) \( (?:but )?not necessarily convex \)", r"\1"),
        (r"(S\d+ (?:is|are|be|denotes?)) some", r"\1 a"),
        (r"(let S\d+ be) (?:any|an arbitrary)(?= (?:\w+ )?(?:distribution|prior))", r"\1 a"),
        (r"^initiali[sz]ation :(?= S)", "set"),
        (r"^parameters? :(?: (?:an? )?real(?: number)?)?(?= S\d+(?: (?:, |and )+S\d+)*$)", "let"),
        (r"uniformly (bounded(?= , ie| by))", r"\1"),
        (
            r"(functions?) differentiable (?:in|on) (?:an )?open sets? containing N\d+",
            r"\1 that are differentiable",
        ),
        (
            r"((?:by|using|from) (?:\w+ ){1,4}(?:condition|inequality|lemma|property))"
            r" for (?:\w+ ){1,2}functions",
            r"\1",
        ),
        (
            r"((?:shorthands?|notations?|write|abbreviate) S\d+) for (the(?: \w+){1,2} and S\d+) for the",
            r"\1 be \2 be the",
        ),
        (
            r"((?:shorthands?|notations?|write|abbreviate) S\d+)"
            r" for the(?!.* (?:cases?|rounds?|iterations?))",
            r"\1 be the",
        ),
        (r"([NS]\d+) s", r"\1"),
        (
            r"if (?:\w+ ){1,3}is (?:run|executed|used|applied) with|if we (?:run|apply) (?:\w+ ){1,4}with",
            "if",
        ),
        (r"^the \w+ is (?:\w+ )?(?:true|trivial) (?:for|if|when) S\d+ , so (?:we )?assume", "assume"),
        (r"^otherwise", "now"),  # the walk supposes the case, or else takes no fact from the sentence
        (BY_DEFAULT.pattern, "throughout"),
        (
            r"(?:is|are) (?:always |also )?(?:assumed|taken)(?= to be [a-z]+ , (?:ie|impl|mean))",
            "assume",
        ),
        (
            r"(?:comb\w+|together|along|coupled)(?: this| that| it| the above| R| \( \w+ \))? with(?= S)",
            "using",
        ),
        (r"namely|meaning(?: that)?|in the sense that|that is to say", "ie"),
        (r"(?:see|by|from)(?: ,)? (?:eg|for example|for instance)(?: ,)?(?= [CR]| lemma| theorem)", "see"),
        (rf"under {_ASSUMPTIONS}", r"by \1"),
        (
            rf"(?:if|when|provided) {_ASSUMPTIONS} (?:holds?(?: true)?|(?:is|are) (?:satisfied|true))",
            r"by \1",
        ),
    )
]
# These say something, and yet qualify nothing.
REMARKS = words(
    r", which (?:is|are) (?:always )?(?:non ?)?(?:negative|positive)(?= ,)",
    r"(?:^|(?<=, )|(?<=since )|(?<=because ))the (?:\w+ ){0,2}(?:terms?|coefficients?)"
    r" (?:is|are) (?:non ?)?(?:negative|positive)(?= ,| and)",
    r", (?:no|without) projections?(?= ,)",
    r"(?<=is )at (?:most|least)(?= N\d+ , ie)",
)
# With one of these, a value that a sentence gives may be one of several.
ALTERNATIVES = words(
    r"or|either|otherwise|instead|except\w*|only|even|including|compar(?:ed|ison)|than|versus|cases?|improv\w+|while"
)
ONE_OF = words(r"(?:one|either|some) of the following")
# With one of these, a sentence does not say that its formulas hold. The slight ones stay within an aside.
HEDGES = words(
    r"would|might|whether|\?|probability|whp|wp|iff|only if|unless|whereas|no longer",
    r"unlike|(?:in|by) contrast|ideally",
    r"(?:common|typical|popular|possible|usual|one|another) (?:choices?|options?)",
    r"(?:followed by|(?:then|and) (?:we )?project(?:s|ing)?)(?!.* S\d)",
    r"(?:^|(?<=, )|(?<=al ))C (?:also )?(?:choose|assume|consider|propose|use|define|set|require|take)[sd]?",
)
SLIGHT_HEDGES = words(
    r"could|should|must|either|exists?|(?:for|in) (?:example|instance)|eg|one of|respectively"
)
# These deny what they stand beside, or take it back in part.
_DENYING = (
    r"no|not|non|never|nor|neither|cannot|\w+n't|fail\w*|false\w*|wrong\w*|violat\w+|un(?:true|likely|clear|able)",
    r"in(?:correct|valid|sufficient)\w*|erron\w+|mistak\w+|flaw\w*|counter\w*|impossible|refut\w+|dispro\w+",
    r"partly|only|except\w*|or|otherwise|instead|reversed?|opposite|negation|most|some|\?|approx\w*|nearly|almost",
    r"until|till|while",
)
DENYING = re.compile(any_of(*_DENYING))
# These may qualify a claim from anywhere in its clause: modals, attitudes, conditions, and kinds of things.
DOUBTING = re.compile(
    any_of(
        *_DENYING,
        r"may|maybe|perhaps|ought|hop\w+|wish\w*|want\w*|need\w*|like|requir\w+|demand\w*|desir\w+|ask\w*|tr(?:y|ies)",
        r"expect(?:s|ing)?|believ\w+|guess\w*|conjectur\w+|suspect\w*|tempt\w+|seem\w*|appears?|suggest\w*|pretend\w*",
        r"imagine|think|thought|wonder\w*|claims|claiming|propos(?:e|es|ed|ing)|plan\w*|target|strategy|open|question",
        r"heuristic|intuiti\w+|informal|ideal|naive|typical|rough|asymptotic|limit\w*|sufficient|necessary|enough|suffic\w+",
        r"under|near|within|outside|during|without|modulo|beyond|whenever|conditio\w+",
        r"ignor\w+|neglect\w*|omit\w*|often|sometimes|seldom|cases|setting|regime|event|examples?|special|unlike|contrast",
        r"test\w*|checks|stop\w*|terminat\w+|accept\w*|reject\w*|criterion|constraints?|subject|solv\w+|find",
        r"large\w*|small\w*|big\w*|high\w*|low|early|late|even|odd|good|bad|best|worst|lucky|certain|suitable|appropriate",
        r"positive|negative|zero|convex|concave|smooth|lipschitz|linear|quadratic|affine|stationary|optimal|feasible",
        r"symmetric|orthogonal|unit|active|interior|boundary|local|exact|many|few|several|half|average",
        r"relative|among|restrict\w+|implications?|equivalen\w+",
        r"(?!appl|impl|multipl|rel)\w+ly",
    )
)
# A phrase that starts with one of these says where or when a claim holds, unless all its words are known.
PLACING = (
    "in",
    "on",
    "at",
    "with",
    "over",
    "after",
    "before",
    "upon",
    "once",
    "across",
    "between",
    "around",
    "inside",
    "along",
)
# After a hypothesis, one of these starts something more that is assumed.
ADDING = ("satisfying", "which", "whose", "that", "having", "with", "generated", "and")
