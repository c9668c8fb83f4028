"""Whole .tex files, from Python and from the command line."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import ocoverify as ov
from ocoverify.cli import build_app
from ocoverify.papers.walk import Walk

PAPER = Path(__file__).with_name("paper.tex")
FAULTY = r"""A stray $ sign.

\[ \unheardof{x} \le 1 \]
\begin{align} x &\le x + 1
\begin{align}
  2ab &\le a^2 + b^2 \\
      &\le a^2
\end{align}
\[ \ln c \le c - 1 \]
\input{appendix}
"""


def written(tmp_path, text):
    (path := tmp_path / "paper.tex").write_text(text, newline="")
    return path


def run(*arguments):
    return CliRunner().invoke(build_app(), ["check", *map(str, arguments)])


def test_comments_declare_the_setting(tmp_path):
    result = run(PAPER, "--json", "--save", tmp_path)
    rows = json.loads(result.output)
    assert result.exit_code == 0
    assert [(row["line"], row["status"]) for row in rows] == [
        (13, "assumed"),
        (17, "proved"),
        (22, "proved"),
        (25, "skipped"),
    ]
    assert "line14" in rows[1]["steps"][1]["uses"]
    assert ov.verify(tmp_path / "paper-22.json")


def test_a_fault_in_one_display_loses_no_other(tmp_path):
    result = run(written(tmp_path, FAULTY), "--given", "c > 0", "--verbose")
    assert result.exit_code == 1
    for said in (
        "1: unreadable",
        "3: unreadable",
        "4: unreadable",
        "7: refuted",
        "9: proved",
        "10: unreadable: the file appendix is not found",
    ):
        assert f"paper.tex:{said}" in result.output
    assert "counterexample" in result.output


def test_a_declaration_lasts_until_it_is_replaced_or_forgotten(tmp_path):
    claim = r"\[ x \le x^2 \]"
    rows = [claim, "%OCOverify:size: x >= 1", claim, "%% ocoverify: size: x >= 0", claim]
    rows += [
        "Text. % ocoverify: given x >= 2",
        claim,
        "% ocoverify: forget all",
        r"\% ocoverify: x >= 1.",
        claim,
    ]
    paper = ov.derive_file(written(tmp_path, "\ufeff" + "\r\n".join(rows)))
    assert [finding.status for finding in paper] == ["refuted", "proved", "refuted", "proved", "refuted"]


def test_a_name_is_a_vector_from_its_declaration_until_it_is_forgotten(tmp_path):
    number, vector = r"\[ 2x \le x^2 + 1 \]", r"\[ x \cdot x = \|x\|^2 \]"
    rows = [r"\section{A}", number, r"\section{B}", "% ocoverify: vectors x", vector]
    rows += [r"\section{C} Let $x$ be a real number.", "% ocoverify: forget all", number]
    assert ov.derive_file(written(tmp_path, "\n".join(rows)))


@pytest.mark.parametrize(
    "hidden",
    [
        r"\newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}} \be 2 \le 1 \ee",
        r"\def\beq{\begin{eqnarray}} \beq 2 &\le& 1 \end{eqnarray}",
        r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{2 &\le 1}",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} 2 \le 1 \end{eq}",
        r"\iffalse \ifdraft a \else b \fi \else \[ 2 \le 1 \] \fi",
        r"\verb|$| \[ 2 \le 1 \] \verb|$|",
        r"\[ 2 \lesssim 1 \]",
        r"\begin{empheq}{align} 2 \le 1 \end{empheq}",
        r"\[ 2 \] is then \[ \le 1 \]",
        "% ocoverify: skip\n\\[ a + b \\]\n\\[ 2 \\le 1 \\]",
        "% % ocoverify: skip\n% \\[ a \\le b \\]\n\\[ 2 \\le 1 \\]",
        "\\iffalse\n% ocoverify: x > 0\n\\fi \\[ x > 0 \\]",
        "\\[ x \\ge 0 \\]\n% ocoverify: x > 0\n\\[ \\ge -1 \\]",
        r"\input{paper}",
    ],
)
def test_no_display_passes_unchecked(tmp_path, hidden):
    paper = ov.derive_file(written(tmp_path, "\\[ 0 \\le 1 \\]\n" + hidden))
    assert paper.finding(0).status == "proved" and not paper


def test_included_files_share_macros_and_declarations(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "macros.tex").write_text("\\newcommand{\\half}{\\frac12}\n% ocoverify: x > 0")
    (tmp_path / "parts" / "proof.tex").write_text("\\[ \\half x \\le x \\]\n\\[ x \\le \\half \\]")
    rows = [r"\input{glyphtounicode} \input macros", r"\begin{document}", r"\include{parts/proof}"]
    rows += ["% ocoverify: skip", r"\input{parts/proof.tex}", r"\end{document}", r"\[ 2 \le 1 \]"]
    paper = ov.derive_file(written(tmp_path, "\n".join(rows)))
    assert [(finding.path.name, finding.line, finding.status) for finding in paper] == [
        ("proof.tex", 1, "proved"),
        ("proof.tex", 2, "refuted"),
        ("paper.tex", 5, "skipped"),
    ]


def test_macros_come_from_another_file(tmp_path):
    (macros := tmp_path / "macros.sty").write_text(r"\newcommand{\half}{\frac{1}{2}}")
    assert run(written(tmp_path, r"\[ ab \le \half a^2 + \half b^2 \]"), "--macros", macros).exit_code == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Only $x \\le 1$ inline.", "no displayed"),
        (b"% ocoverify: forget rate\n\\[ x \\le 1 \\]", "no hypothesis named rate"),
        (b" " * 2_000_001, "longer than"),
    ],
    ids=["inline", "forget", "long"],
)
def test_a_file_that_cannot_be_checked_is_refused(tmp_path, content, message):
    (path := tmp_path / "paper.tex").write_bytes(content)
    with pytest.raises(ov.InputError, match=message):
        ov.derive_file(path)


def test_options_that_do_not_go_together_are_refused():
    for arguments in (
        (PAPER, "ogd-regret"),
        (PAPER, "--html", PAPER.with_name("other.tex")),
        ("ogd-regret", "--sarif", "out.sarif"),
        ("ogd-regret", "--given", "x > 0"),
    ):
        assert isinstance(run(*arguments).exception, ov.InputError)


def test_a_fault_of_ours_in_one_sentence_costs_only_it_and_the_facts_before(tmp_path, monkeypatch):
    text = "Let $a > 0$.\n\nThen \\[ a \\le 2a. \\]\n\nSo \\[ a \\le 3a. \\]\n\nAlso \\[ 0 \\le b^2. \\]\n"
    read = Walk.sentence
    monkeypatch.setattr(
        Walk, "sentence", lambda walk, x: read(walk, x) if x.sentence.place.line != 3 else 1 / 0
    )
    first, second, third = ov.derive_file(written(tmp_path, text), cache=False)
    assert (first.status, second.status, third.status) == ("unreadable", "unknown", "proved")
    assert "ZeroDivisionError" in first.problem
