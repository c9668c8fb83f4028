"""The catalogue as text for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from string import ascii_letters

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..catalogue.auditing import Audit
from ..catalogue.entries import Entry, Erratum
from ..kernel.axioms import AXIOMS
from ..prover.phrasing import in_a_row, plain
from ..prover.tactics.lemma import Lemma
from .formulas import about_outcomes
from .witnesses import written

_WIDTH = 80
_LEGEND = (
    "runs, worst: the largest ratio of the left side to the bound, on the runs and against the worst case, "
    "so 1 is tight. A word says what the runs tested instead."
)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def print_audits(audits: Sequence[Audit]) -> None:
    letters = dict(zip(sorted({name for x in audits for name in x.trusts}), ascii_letters, strict=False))
    table = Table(box=None, header_style="bold", pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column("id", no_wrap=True)
    table.add_column("verdict", no_wrap=True)
    for heading in ("runs", "worst", "seconds"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("axioms", overflow="fold")
    for audit in audits:
        worst = "" if audit.worst_case_ratio is None else f"{audit.worst_case_ratio:.3f}"
        verdict = Text("FAILED", "bold red") if audit.problem else Text(audit.status, "green")
        axioms = "".join(letters[name] for name in audit.trusts) or "none"
        table.add_row(audit.id, verdict, audit.on_runs, worst, f"{audit.seconds:.2f}", axioms)
    console = Console(markup=False, highlight=False, width=_WIDTH)
    console.print(table)
    console.print(f"\n{_wrapped(_LEGEND)}")
    if letters:
        console.print(_wrapped(f"axioms: {', '.join(f'{x}={name}' for name, x in letters.items())}."))
    for audit in audits:
        if audit.problem:
            console.print(f"{audit.id}: {audit.problem}", style="red", soft_wrap=True)
    console.print(f"{sum(not audit.problem for audit in audits)} of {len(audits)} as expected.")


def listing(topics: Mapping[str, Sequence[Entry | Erratum]], lemmas: Mapping[str, Sequence[Lemma]]) -> str:
    parts = [
        "\n".join([topic, *(f"  {entry.name:<31} {entry.title}" for entry in entries)])
        for topic, entries in topics.items()
    ]
    parts.append("LEMMAS, which `ocoverify show NAME` also prints")
    for topic, stated in lemmas.items():
        parts.append(f"{topic}\n{_wrapped(', '.join(dict.fromkeys(x.name for x in stated)), '  ')}")
    return "\n\n".join(parts)


def _formulas(lemma: Lemma, texts: Mapping[str, object], separator: str) -> list[str]:
    return [f"{name}{separator}{plain(lemma.shown(text))}" for name, text in texts.items()]


def _twin(entry: Entry) -> list[str]:
    twin, verdict = entry.twin, entry.twin_verdict
    changes = [f"It claims {plain(entry.shown(twin.claim))}."] if twin.claim else []
    if dropped := [name for name, text in twin.given.items() if text is None]:
        changes.append(f"It drops {in_a_row(dropped)}.")
    changed = {name: text for name, text in twin.given.items() if text is not None}
    changes += [f"It assumes {line}." for line in _formulas(entry, changed, ": ")]
    witness = written(twin.witness, entry.false_twin, verdict)
    return [f"With {twin.change}, it is {verdict.status}.", *changes, *witness]


def described(lemma: Lemma) -> str:
    """Return a lemma or an entry in full."""
    verdict, outline = lemma.verdict, [] if isinstance(lemma, Erratum) else lemma.outline
    twin = _twin(lemma) if isinstance(lemma, Entry) else []
    sections = {
        "Probability": about_outcomes(lemma),
        "Notation": _formulas(lemma, lemma.notation([*outline, *twin]), " = "),
        "Hypotheses": _formulas(lemma, lemma.given, ": "),
        "Claim": [plain(lemma.shown(lemma.claim))],
    }
    if isinstance(lemma, Erratum):
        sections["As printed in the transcript"] = [
            lemma.printed,
            f"The true statement is {lemma.corrected}.",
        ]
        sections["Refutation"] = written(lemma.witness, lemma, verdict)
    remark = lemma.remark if isinstance(lemma, Entry) else ""
    sections |= {"Remark": [remark] * bool(remark), "Proof": outline, "False twin": twin}
    sections["Axioms"] = [f"{name} ({AXIOMS[name].source})" for name in sorted(verdict.trusts)] or ["none"]
    parts = ("\n  ".join([heading, *lines]) for heading, lines in sections.items() if lines)
    title = lemma.title if isinstance(lemma, Entry | Erratum) else "a lemma"
    return "\n\n".join([f"{lemma.name}: {title} ({verdict.status})", *parts])
