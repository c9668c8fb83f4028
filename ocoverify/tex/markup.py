"""What the commands of prose print. None of this applies inside a formula."""

import re

from .macros import macro_table
from .vocabulary import commands

ACCENTS = {
    "\\" + name: mark
    for name, mark in zip(
        "`'^~=u.\"rHvdckb",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331",
        strict=True,
    )
}
_WORDS = r"""ss ß ae æ AE Æ oe œ OE Œ o ø O Ø aa å AA Å l ł L Ł i i j j S § P ¶ dag † ddag ‡ copyright ©
    pounds £ dots … ldots … textellipsis … textendash – textemdash — textbackslash \ textbar | textless <
    textgreater > textquoteleft ' textquoteright ' textquotedblleft " textquotedblright " textquotesingle '
    textunderscore _ textbullet • textdegree ° textasciitilde ~ slash / TeX TeX LaTeX LaTeX
    % % $ $ & & # # _ _ { { } }"""
CHARACTERS = {
    **{"\\" + name: text for name, text in re.findall(r"(\S+) (\S+)", _WORDS)},
    **dict.fromkeys(commands(", ; : > quad qquad enspace thinspace hfill hfil newline nobreakspace"), " "),
    **dict.fromkeys(("\\ ", "~", r"\newblock", r"\and", r"\And", r"\AND"), " "),
}
# These are followed by a length with no braces.
LENGTHS = commands(
    """vskip hskip kern penalty parindent parskip itemsep parsep topsep baselineskip abovedisplayskip
    belowdisplayskip arraycolsep tabcolsep looseness leftskip rightskip hangindent hsize lower raise"""
)
MARKUP = macro_table(
    (
        """emph textbf textit textrm textsf texttt textsc textsl textup textmd textnormal text underline uline
        mbox hbox vbox fbox centerline textsuperscript textsubscript ul hl
        bf it rm sf tt sc sl em bfseries itshape rmfamily sffamily ttfamily scshape slshape upshape mdseries
        normalfont boldmath unboldmath selectfont tiny scriptsize footnotesize small normalsize large Large
        LARGE huge Huge centering raggedright raggedleft noindent indent leavevmode smallskip medskip bigskip
        vfill vfil newpage clearpage cleardoublepage break nobreak allowbreak sloppy fussy strut null
        maketitle tableofcontents listoffigures listoftables listofalgorithms frontmatter mainmatter
        backmatter onecolumn qedhere qedsymbol hline hrule FloatBarrier phantomsection today - / @ !
        singlespacing onehalfspacing doublespacing normalcolor ignorespacesafterend balance""",
        "",
        "",
    ),
    (
        """pagebreak nopagebreak linebreak nolinebreak allowdisplaybreaks footnotemark toprule midrule
        bottomrule addlinespace printbibliography""",
        "o",
        "",
    ),
    (
        """vspace hspace addvspace enlargethispage includegraphics includepdf includesvg index glossary todo
        missingfigure marginpar color pagecolor rowcolor cellcolor phantom hphantom vphantom
        bibliography bibliographystyle addbibresource nocite pagestyle thispagestyle pagenumbering
        title author icmltitle icmltitlerunning icmlkeywords urlstyle newgeometry algtext
        date thanks affiliation address email institute keywords cline hypersetup captionsetup graphicspath
        lstset tikzset pgfplotsset usetikzlibrary tikz theoremstyle linespread setstretch typeout message
        lstinputlisting verbatiminput sout markright chaptermark sectionmark pageref newlength setlist
        fancyhead fancyfoot lhead chead rhead lfoot cfoot rfoot algsetup""",
        "s o m",
        "",
    ),
    (
        """setlength addtolength settowidth rule fontsize markboth addtocontents
        algblock algrenewtext floatname
        pdfbookmark nomenclature PackageWarning PackageInfo ClassWarning PassOptionsToPackage""",
        "s o m m",
        "",
    ),
    ("addcontentsline definecolor crefname Crefname PackageError ClassError newacronym", "o m m m", ""),
    ("marginnote", "o m o", ""),
    ("cmidrule", "o d() m", ""),
    ("makebox framebox", "o o", ""),
    ("textcolor colorbox scalebox rotatebox hyperlink hypertarget href", "o m", ""),
    ("raisebox", "m o o", ""),
    ("parbox", "o o o m", ""),
    ("resizebox multicolumn multirow fcolorbox", "s o m m", ""),
    ("subfigure subfloat", "o o", ""),
    ("twocolumn", "O{}", "#1"),
    ("enquote", "s m", '"#2"'),
    ("captionof", "s m", r"\caption"),
    ("proof", "O{Proof}", "#1. "),
    ("endproof qed", "", ". QED."),
    ("crefrange Crefrange", "s m m", r"\ref{#2}--\ref{#3}"),
    ("url nolinkurl lstinline", "o m", r"\verb"),
    ("mintinline", "o m m", r"\verb"),
)
