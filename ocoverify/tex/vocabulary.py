"""The names that LaTeX and amsmath define, as far as the reading depends on them."""


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


# Each with the arguments that are no part of the formula.
DISPLAYS = {
    **dict.fromkeys(("equation", "align", "gather", "multline", "flalign", "eqnarray", "displaymath"), ""),
    **dict.fromkeys(("alignat", "xalignat", "xxalignat"), "m"),
    **dict.fromkeys(("dmath", "dgroup", "darray", "dseries", "mathpar"), "o"),
    **dict.fromkeys(("IEEEeqnarray", "empheq"), "o m"),
    **dict.fromkeys(("numcases", "subnumcases", "subeqnarray"), ""),
}
HEADING_LEVELS = {
    "\\" + name: level
    for level, name in enumerate(
        ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph"), -1
    )
}
REFERENCES = commands(
    "ref eqref cref Cref autoref Autoref vref Vref nameref labelcref subref prettyref zcref"
)
CITATIONS = commands(
    """cite citep citet citealp citealt citeauthor citeyear citeyearpar citenum Cite Citep Citet Citeauthor
    parencite textcite autocite footcite fullcite Textcite Parencite shortcite citeN newcite yrcite"""
)
# In a formula, the argument of these is prose.
TEXT_IN_MATH = commands(
    """text textrm textit textbf textsf texttt textsc textsl textup textnormal emph mbox hbox fbox makebox
    intertext shortintertext tag footnote"""
)
# A style's own version of these only lays them out.
STRUCTURAL = (
    frozenset(HEADING_LEVELS)
    | REFERENCES
    | CITATIONS
    | commands(r"begin end item label caption footnote par \ url href verb tag document enddocument")
)
# Each of these takes a bare macro as a whole argument, where `^` takes only the first token of its expansion.
ARGUMENT_COUNTS = {
    **dict.fromkeys(commands("frac dfrac tfrac cfrac binom dbinom tbinom overset underset stackrel"), 2),
    **dict.fromkeys(
        commands(
            """hat bar tilde vec dot ddot check breve mathbf mathrm mathit mathsf mathtt mathcal mathbb
            mathfrak mathscr boldsymbol pmb operatorname underline underbrace overbrace boxed pmod text"""
        ),
        1,
    ),
}
STANDARD = TEXT_IN_MATH | commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi
    rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma
    Upsilon Phi Psi Omega ell nabla partial infty emptyset varnothing top bot forall exists neg prime Re Im
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log
    max min Pr sec sin sinh sup tan tanh mod bmod pmod sum prod int oint bigcup bigcap frac dfrac tfrac binom
    sqrt le leq ge geq ne neq leqslant geqslant ll gg in notin ni subset subseteq supset supseteq sim simeq
    approx equiv propto prec preceq succ succeq lesssim gtrsim triangleq mid parallel perp to gets mapsto iff
    implies impliedby rightarrow leftarrow Rightarrow Leftarrow Leftrightarrow cdot cdots ldots dots times div
    pm mp ast star circ bullet cup cap setminus wedge vee land lor oplus otimes odot dagger left right middle
    big Big bigg Bigg langle rangle lvert rvert lVert rVert vert Vert lfloor rfloor lceil rceil vec hat bar
    tilde dot ddot check widehat widetilde overline underline overbrace underbrace overset underset stackrel
    mathbf mathrm mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname mathop mathrel mathbin
    quad qquad colon nonumber notag displaystyle textstyle limits nolimits pdfoutput pdftexversion eTeXversion
    { } | , ; : !"""
)
