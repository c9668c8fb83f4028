"""The catalogue's audit as one web page, with no script and nothing to fetch."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import jinja2
from markupsafe import Markup

from ..catalogue.auditing import Audit
from ..catalogue.entries import Entry, Erratum
from ..catalogue.finding import theorems, topics
from ..errors import InputError
from ..files import write_atomically
from ..kernel.axioms import AXIOMS
from ..kernel.display import to_sympy
from ..provers.tactics.lemma import Lemma
from . import graph
from .canvas import inline_svg
from .document import Document, Line, Math, paragraph
from .formulas import formula
from .plots import plot_regret
from .statements import lemma_proof, lemma_remarks, lemma_statement

_FEWEST_ROUNDS = 3  # that are worth a plot
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)


def _html(lines: Iterable[Line]) -> Markup:
    return Markup(Document(tuple(lines)).html())


def _reached(roots: Iterable[Lemma], stop: Iterable[Lemma] = ()) -> dict[Lemma, list[Lemma]]:
    """The roots and all that their proofs cite, each with what it cites. The search ends at `stop`."""
    uses: dict[Lemma, list[Lemma]] = {}
    waiting, ends = list(roots)[::-1], set(stop)
    while waiting:
        if (lemma := waiting.pop()) not in uses:
            is_end = lemma in ends or isinstance(lemma, Erratum)
            uses[lemma] = [] if is_end else [each for each in lemma.cites if isinstance(each, Lemma)]
            waiting += uses[lemma]
    return uses


def _overview(lemmas: Iterable[Lemma]) -> graph.Uses:
    """Among the catalogue's entries alone, leaving out those that stand by themselves."""
    entries: list[Lemma] = [lemma for lemma in lemmas if isinstance(lemma, Entry)]
    uses = {}
    for entry in entries:
        others = [each for each in entries if each is not entry]
        uses[entry] = [each for each in _reached([entry], others) if each in others]
    used = {each for cited in uses.values() for each in cited}
    return {entry: cited for entry, cited in uses.items() if cited or entry in used}


def _outline(lemma: Lemma, settled: graph.Uses) -> list[str]:
    return lemma.outline if lemma in settled and not isinstance(lemma, Erratum) else []


def _plot(entry: Lemma) -> Markup | None:
    """The statement's two sides on the first of its runs that is long enough."""
    if isinstance(entry, Entry):
        with suppress(InputError):
            for confirmation in map(entry.confirm, entry.trials()):
                if len({t for t, _, _ in confirmation.sides}) >= _FEWEST_ROUNDS:
                    return Markup(
                        inline_svg(plot_regret(confirmation, labels=("smaller side", "larger side")))
                    )
    return None


def _anchors(lemmas: Iterable[Lemma], taken: set[str]) -> dict[Lemma, str]:
    """An entry's anchor is its id. Two helper lemmas may share a name, so theirs are numbered."""
    return {
        lemma: lemma.name if lemma.name in taken and isinstance(lemma, Entry | Erratum) else f"lemma:{number}"
        for number, lemma in enumerate(lemmas)
    }


def _context(audits: list[Audit]) -> dict[str, Any]:
    by_id, known = {audit.id: audit for audit in audits}, theorems()
    settled = [known[a.id] for a in audits if a.id in known and a.status != "unknown"]
    uses = _reached(settled)
    anchors = _anchors(uses, set(by_id))
    chapters: dict[str, list[Lemma]] = {
        topic: [entry for entry in entries if entry.name in by_id and isinstance(entry, Entry)]
        for topic, entries in topics().items()
    }
    chapters["Errata"] = [known[id] for id in by_id if isinstance(known.get(id), Erratum)]
    trusted = sorted({name for audit in audits for name in audit.trusts} & AXIOMS.keys())
    draw = partial(graph.draw, anchor=anchors.__getitem__)
    return {
        "audits": by_id,
        "known": known,
        "chapters": {topic: entries for topic, entries in chapters.items() if entries},
        "lemmas": [lemma for lemma in uses if lemma not in settled],
        "uses": uses,
        "anchors": anchors,
        "axioms": {name: AXIOMS[name] for name in trusted},
        "overview": (overview := _overview(uses)) and Markup(draw(overview)),
        "graph": lambda lemma: Markup(draw(_reached([lemma]))),
        "statement": lambda lemma: _html(lemma_statement(lemma, _outline(lemma, uses))),
        "remarks": lambda lemma: _html(lemma_remarks(lemma)),
        "proof": lambda lemma: _html(lemma_proof(lemma)[1:]),
        "term": lambda term: _html([paragraph(Math(formula(to_sympy(term))))]),
        "plot": _plot,
    }


def write_page(path: str | os.PathLike[str], audits: Iterable[Audit]) -> None:
    """Write the audited entries with their proofs, the lemmas and axioms that they use, errata and plots."""
    write_atomically(path, _TEMPLATES.get_template("page.html").render(_context(list(audits))))
