"""The HTML report."""

import re
from dataclasses import replace

import pytest

import ocoverify as ov
from ocoverify.report.cards import article_of
from ocoverify.report.page import write_page


@pytest.fixture(scope="module")
def audits():
    return [ov.audit(ov.theorem(id)) for id in ("ogd-regret", "kt-wealth", "kt-wealth-as-printed")]


def page_of(audits, folder):
    write_page(folder / "report.html", map(article_of, audits))
    return (folder / "report.html").read_text("utf-8")


def test_it_holds_statements_proofs_graphs_axioms_errata_and_plots(audits, tmp_path):
    page = page_of(audits, tmp_path)
    parts = [
        "3 of 3 as expected",
        "<math",
        "Apply ogd-one-step",
        'class="graph"',
        "<figure><svg",
        'id="axiom:',
    ]
    assert [part for part in [*parts, "As printed in the transcript"] if part not in page] == []


def test_it_fetches_nothing_and_its_links_lead_somewhere(audits, tmp_path):
    page = page_of(audits, tmp_path)
    assert not re.search(r"<script|<link|\bsrc=|@import", page)
    targets = {f"#{id}" for id in re.findall(r'\bid="([^"]+)"', page)}
    assert set(re.findall(r'href="([^"]+)"', page)) <= targets


def test_a_failure_is_shown_as_text_and_without_a_proof(audits, tmp_path):
    page = page_of([replace(audits[0], status="unknown", problem="<b>no step</b>")], tmp_path)
    assert "0 of 1 as expected" in page and "&lt;b&gt;no step" in page
    assert "<summary>Proof" not in page and "badge proved" not in page
