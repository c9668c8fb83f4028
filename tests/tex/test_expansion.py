"""Formulas come out as TeX would expand them."""

import pytest

from ocoverify.errors import InputError, LimitError
from ocoverify.tex.reading import read_math, read_string

EXPANSIONS = [
    (r"\def\p(#1,#2){#1+#2}", r"\p(a,{b,c})", "a+b,c"),
    (r"\def\a{1}\edef\b{\a\noexpand\a}\def\a{2}", r"\b", "12"),
    (r"\def\a{1}\let\b\a\def\a{2}", r"\a\b", "21"),
    (r"\def\a{1}{\def\a{2}}{\gdef\b{3}}{\global\let\c\b}", r"\a\b\c", "133"),
    (r"\def\a{1}\begin{center}\def\a{2}\end{center}", r"\a", "1"),
    (r"\newcommand{\n}[2][2]{|#2|_#1}", r"\n{x}\n[1]y", "|x|_2|y|_1"),
    (r"\newcommand\a{1}\newcommand\a{2}\providecommand\a{3}", r"\a", "1"),
    (r"\providecommand\vec{v}\providecommand\R{r}", r"\vec\R", r"\vecr"),
    (
        r"\let\t\epsilon\let\epsilon\varepsilon\let\varepsilon\t",
        r"\epsilon\varepsilon",
        r"\varepsilon\epsilon",
    ),
    (r"\let\old\le\def\le{\old_1}", r"a\le b", r"a\le_1b"),
    (r"\DeclareMathOperator*{\am}{argmin}", r"\am_x", r"\operatorname*{argmin}_x"),
    (r"\DeclarePairedDelimiter\ab||", r"\ab*{x}\ab[\big]{y}", r"\left|x\right|\left|y\right|"),
    (r"\DeclarePairedDelimiterX\ip[2]<>{#1,#2}", r"\ip{a}{b}", r"\left<a,b\right>"),
    (r"\DeclarePairedDelimiterXPP\n[1]{E}[]{_t}{#1}", r"\n*{a}", r"E\left[a\right]_t"),
    (r"\NewDocumentCommand\f{s o m}{\IfBooleanT#1{-}#3\IfValueT{#2}{^#2}}", r"\f*[2]x\f y", "-x^2y"),
    (r"\NewDocumentCommand\f{e{_^} D(){z}}{#1#2#3}", r"\f^a_b(c(d))", "bac(d)"),
    (r"\makeatletter\def\f{\@ifstar{s}{\@ifnextchar[{o}{p}}}\makeatother", r"\f*\f[\f", "so[p"),
    (r"\def\mk#1{\expandafter\def\csname v#1\endcsname{\mathbf #1}}\mk x", r"\vx", r"\mathbfx"),
    (
        r"\def\l#1{\ifx\l#1\else\expandafter\def\csname c#1\endcsname{#1#1}\expandafter\l\fi}\l AB\l",
        r"\cB",
        "BB",
    ),
    (
        r"\foreach\x in{A,...,Z}{\expandafter\xdef\csname c\x\endcsname{\noexpand\cal\x}}",
        r"\cQ\cZ",
        r"\calQ\calZ",
    ),
    (
        r"\newcounter{k}\loop\stepcounter{k}\expandafter\edef\csname b\Alph{k}\endcsname{\alph{k}}"
        r"\ifnum\value{k}<26\repeat",
        r"\bA\bZ",
        "az",
    ),
    (
        r"\let\ol\left\let\orr\right\def\left{\mathopen{}\mathclose\bgroup\ol}\def\right{\aftergroup\egroup\orr}",
        r"\left(\left[a\right]\right)^2",
        r"\left(\left[a\right]\right)^2",
    ),
    (r"\def\s{a+b}", r"\frac1\s\frac\s\s\frac{\frac12}\s", r"\frac1{a+b}\frac{a+b}{a+b}\frac{\frac12}{a+b}"),
    (r"\def\s{ab}", r"x^\s\hat\s", r"x^ab\hat{ab}"),
    (r"\def\R{\ensuremath{r}\xspace}", r"\R\text{in \R}", r"r\text{in$r$}"),
    (r"\def\m{\ifmmode a\else b\fi}", r"\m\text{\m$\m$}", r"a\text{b$a$}"),
    (r"\newif\ifa\atrue", r"\ifa 1\else 2\fi\unless\ifa 3\fi", "1"),
    (r"\def\v{2}", r"\ifnum\v>1 a\fi\ifcase\v b\or c\or d\else e\fi", "ad"),
    (r"\def\v{}", r"\ifdefined\v a\fi\ifx\w\undefined b\fi\ifx\v\empty c\fi", "abc"),
    (r"\def\f#1{\ifx\relax#1\relax 0\else#1\fi}", r"\f{}\f{\Box}", r"0\Box"),
    (r"\def\f#1{\if\relax\detokenize{#1}\relax 0\else#1\fi}", r"\f{}\f{\Box}", r"0\Box"),
    (r"\expandafter\ifx\csname q\endcsname\relax\def\q{1}\fi", r"\q", "1"),
    (r"\newboolean{b}\setboolean{b}{true}", r"\ifthenelse{\boolean{b}\AND\NOT\equal{a}{b}}12", "1"),
    (r"\newtoggle{t}\toggletrue{t}", r"\iftoggle{t}ab\nottoggle{t}cd", "ad"),
    (r"\newenvironment{m}[1]{(#1}{)}", r"\begin{m}ab\end{m}", "(ab)"),
    ("", r"\begin{cases}a&b\\c\end{cases}\norm{x}α", r"\begin{cases}a&b\\c\end{cases}\norm{x}α"),
    (r"\usepackage{physics}", r"\norm{x}\qty(a)\qty{b}", r"\left\lVertx\right\rVert(a)\left\{b\right\}"),
    (r"\usepackage{nicefrac,commath}", r"\nicefrac12\del[1]{a}", r"\frac12\left(a\right)"),
]


@pytest.mark.parametrize(("definitions", "formula", "expanded"), EXPANSIONS)
def test_a_formula_is_expanded(read, definitions, formula, expanded):
    reading = read(rf"{definitions} \[ {formula} \]")
    assert (reading.formulas, reading.problems) == ([expanded], [])
    assert "".join(token.text for token in read_math(formula, definitions)).replace(" ", "") == expanded


@pytest.mark.parametrize(
    "text",
    [
        r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be x \ee",
        r"\newcommand\eq[1]{\begin{align*}#1\end{align*}} \eq{x}",
        r"\newenvironment{eq}{\equation}{\endequation} \begin{eq}x\end{eq}",
        r"\newenvironment{eq}{\[}{\]} \begin{eq}x\end{eq}",
        r"\NewEnviron{eq}{\begin{gather}\BODY\end{gather}} \begin{eq}x\end{eq}",
        r"\NewDocumentEnvironment{eq}{m}{\[}{#1\]} \begin{eq}{x}\end{eq}",
        r"\begin{subequations}\begin{alignat}{2}x\end{alignat}\end{subequations}",
        r"\begin{empheq}[box=\fbox]{align}x\end{empheq}",
        r"\begin{IEEEeqnarray}{rCl}x\end{IEEEeqnarray}",
        r"\iffalse $y$ \ifdraft a\else b\fi \iftoggle{t}{}{} \else $$x$$\fi",
        r"\verb|$| \url{a%b} \[x\] \verb+$+",
        "\\begin{comment}\\[y\\] {\\end{comment} \\[x\\] % \\[z\\]",
        r"\excludecomment{old}\begin{old}\[y\]\end{old}\[x\]",
        r"\newcommand\ignore[1]{}\ignore{\[y\]}\[x\]",
        r"\documentclass{article}\title{$y$}\begin{document}\[x\]\end{document}\[z\]",
        r"\documentclass{article}\[x\]",
        "\\[x\\]\\endinput\n\\[y\\]",
    ],
)
def test_only_the_typeset_display_is_found(read, text):
    reading = read(text)
    assert (reading.formulas, reading.faults, reading.problems) == (["x"], [], [])
    assert reading.document.nodes.count(reading.maths[0]) == 1 and reading.maths[0].environment


def test_an_argument_keeps_its_place_and_a_body_takes_that_of_the_use(read):
    (math,) = read("\\def\\f#1{g#1}\n\\begin{align*}\n  \\f{%\nx}\n\\end{align*}").maths
    assert [(token.text, *token.place[1:]) for token in math.tokens] == [("g", 3, 3), ("x", 4, 1)]
    assert (math.place.line, math.last_line, math.environment) == (2, 5, "align")


def test_a_conditional_of_unknown_value_is_never_guessed(read):
    reading = read(r"\ifdraft \[a\] \else \[b\] \fi \ifwide\def\c{1}\else\def\c{2}\fi \[\c\] \[d\]")
    assert reading.formulas == ["d"]
    assert reading.problems == [r"it is not known which branch of \ifdraft is typeset"]
    assert reading.faults == [r"\c depends on a conditional at line 1 of unknown value"]


@pytest.mark.parametrize(
    ("broken", "fault"),
    [
        ("$a\n\n", "$ is missing"),
        (r"\[ a", r"\] is missing"),
        (r"\[ {a \]", "} is missing"),
        (r"\[ a} \]", "{ is missing"),
        (r"\begin{proof}\begin{align} a \end{proof}", r"\end{align} is missing"),
        (r"\def\a{\a}\[\a\]", "without end"),
        (r"\def\a{\a\a x}\[\a\]", "without end"),
        (r"\def\a#1{\a{#1#1}}\[\a x\]", "without end"),
        (r"\def\a{\csname\a}\[\a\]", "without end"),
        (r"\def\a{x\a}\def\w#1{#1}\w{\[\a\]}", "without end"),
        (r"\def\a{\a}\a", "without end"),
        (r"\newenvironment{a}{\begin{a}}{}\begin{a}", "without end"),
        (r"\def\a#1;{}\a", "; is missing"),
        (r"\iffalse", r"\fi is missing"),
    ],
)
def test_a_fault_costs_no_other_formula(read, broken, fault):
    reading = read(broken + r" \[ b \]")
    (reported,) = reading.faults + reading.problems
    assert fault in reported and reading.formulas == ["b"]


def test_read_math_keeps_delimiters_as_tokens():
    tokens = read_math(r"$a$\[\begin{align}b\end{align}\]")
    assert "".join(token.text for token in tokens) == r"$a$\[\begin{align}b\end{align}\]"


def test_read_math_forgets_what_a_formula_defines():
    read_math(r"\gdef\a{2}", r"\def\a{1}")
    assert [token.text for token in read_math(r"\a", r"\def\a{1}")] == ["1"]


def test_what_cannot_be_read_is_refused():
    with pytest.raises(InputError, match="} is missing"):
        read_math(r"\frac{a")
    with pytest.raises(LimitError, match="without end"):
        read_math(r"\def\a{\a}\a")
    with pytest.raises(LimitError, match="longer than"):
        read_string(" " * 2_000_001)
    with pytest.raises(LimitError, match="nested"):
        read_string(r"\begin{quote}" * 200)
