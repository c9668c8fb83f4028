"""Prose comes out as words, marks and environments."""

import pytest

SKETCHES = [
    (r"\emph{Let}~H\"older's $f$ --- be \textbf{``nice''}\vspace{1em}.", 'Let Hölder\'s $f$ — be "nice".'),
    (r"a\vskip 2pt plus 1fil b \parindent=0pt c\todo{$x$}\index{d}", "a b c"),
    (
        r"\cref{a,b}\eqref{c}\citep[p.~1]{d}\label{e}",
        "<reference a><reference b><reference c><citation d><label e>",
    ),
    (r"\hyperref[a]{Lemma \ref*{a}}", "Lemma <reference a>"),
    ("a\n\nb \\odd{c}", r"a<paragraph>b <command \odd>c"),
    (r"\section*[s]{On $f$} a\footnote{b}", "<h1 On $f$>a[footnote: b]"),
    (r"\begin{itemize}[nosep]\item a \item[(i)] b\end{itemize}", "[list: |a |(i) b]"),
    (r"\begin{tabular}{ll}a&b\\c\end{tabular}", "[table: a|b|c]"),
    (r"\begin{tikzpicture}\node{$x$};\end{tikzpicture}a", "a"),
    (r"\newtheorem{a}[b]{Key Lemma}\begin{a}[T]x\end{a}", "[lemma(T): x]"),
    (r"\declaretheorem[name=Assumption,style=s]{h}\begin{h}x\end{h}", "[assumption: x]"),
    (r"\spnewtheorem{a}{Claim}{\bf}{\it}\begin{a}x\end{a}", "[claim: x]"),
    (r"\newtcbtheorem{a}{Theorem}{}{th}\begin{a}{T}{k}x\end{a}", "[theorem(T): <label th:k>x]"),
    (
        r"\begin{thm}x\end{thm}\begin{proof}[Of \ref{a}]y\end{proof}",
        "[theorem: x][proof(Of <reference a>): y]",
    ),
    (r"\begin{restatable}[T]{lemma}{again}x\end{restatable}\again*", "[lemma(T): x][lemma(T): x]"),
    (r"\newenvironment{p}{\noindent{\bf Proof.}}{\qed}\begin{p}x\end{p}", "[proof: x. QED.]"),
    (
        r"\newenvironment{p}[1]{\emph{Proof of #1}}{}\begin{p}{\ref{a}}x\end{p}",
        "[proof(Proof of <reference a>): x]",
    ),
    (r"\newenvironment{p}{\begin{trivlist}\item[Proof:]}{\end{trivlist}}\begin{p}x\end{p}", "[proof: x]"),
    (r"\newenvironment{p}{\begin{proof}[Sketch]}{\end{proof}}\begin{p}x\end{p}", "[proof(Sketch): x]"),
    (r"\newtheorem{inner}{Fact}\newenvironment{o}{\inner}{\endinner}\begin{o}x\end{o}", "[fact: x]"),
    (
        r"\begin{algorithmic}[1]\REQUIRE $a$\FOR{$t$}\STATE $b$\COMMENT{c}\ENDFOR\end{algorithmic}",
        "[algorithm: |Input: $a$|for $t$ do|$b$[footnote: c]|end for]",
    ),
    (
        r"\begin{algorithmic}\If{$a$}\State\Return $b$\Else\State c\EndIf\end{algorithmic}",
        "[algorithm: |if $a$ then|return $b$|else|c|end if]",
    ),
    (
        r"\SetKwInOut{P}{Given}\begin{algorithm}\P{$a$}\For{$t$}{\uIf{$b$}{c\;}\Else{d\;}}\end{algorithm}",
        "[algorithm: |Given: $a$|for $t$ do|if $b$ then|c|else|d|end if|end for]",
    ),
    (r"\begin{lemma}x", r"[lemma: x]<problem \end{lemma} is missing>"),
    ("\\[a % ocoverify: p\n\\] %% OCOverify: q\n% ocoverify: r", "<comment p><comment q>$a$ <comment r>"),
    ("\\iffalse % ocoverify: p\n\\fi \\% ocoverify: q % % ocoverify: r", "% ocoverify: q"),
    ("\\documentclass{a}\n% ocoverify: p\nb\\begin{document}c\\end{document}", "<comment p>c"),
]


@pytest.mark.parametrize(("text", "sketch"), SKETCHES)
def test_prose_is_read(read, text, sketch):
    assert read(text).sketch == sketch


def test_a_sentence_has_the_line_on_which_it_starts(read):
    nodes = read("One goes\non. Two is\nhere.\nThree.").nodes
    assert [(node.text, node.place.line) for node in nodes] == [
        ("One goes on. ", 1),
        ("Two is here. ", 2),
        ("Three.", 4),
    ]
