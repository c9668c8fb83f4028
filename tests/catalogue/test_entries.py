"""Every entry of the catalogue has its expected verdict and passes both guards."""

import re
import tempfile
from pathlib import Path

import pytest

import ocoverify as ov
from ocoverify.catalogue.finding import named
from ocoverify.pytest_plugin import each
from ocoverify.report.terminal import described

ENTRIES = ov.theorems()
THEOREMS = [id for id, entry in ENTRIES.items() if isinstance(entry, ov.Entry)]
# A function's or a made-up variable's inner spelling, a rule's name, and brackets around one name.
INTERNAL = re.compile(
    r"Lambda\(|#|''|_last\b|modus_ponens|discharge|speciali[sz]e|by the lemma|as the proof states"
    r"|(?<![\w')\]])\([A-Za-z]\w*\)|== \(0\)|\(1\)\*"
)


def is_explained_to_a_student(entry):
    shown = described(entry)
    assert entry.name in shown
    assert not re.search(r"Lambda\(|table\(|ω|everywhere|determined\(|\(w -> ", shown)
    assert "unit(" not in shown.partition("Counterexample")[2]
    if isinstance(entry, ov.Entry):
        assert [line for line in entry.outline if INTERNAL.search(line)] == []
        assert all(named(lemma.name) for lemma in entry.cites)


def trusts_no_solver_and_is_saved(entry):
    assert entry.verdict.status == entry.expected
    assert {"z3", "binomial-tail"}.isdisjoint(entry.verdict.trusts)
    with tempfile.TemporaryDirectory() as folder:
        entry.verdict.save(path := Path(folder, f"{entry.name}.json"))
        again = ov.verify(path)
    assert (again.status, again.statement) == (entry.expected, entry.statement)
    is_explained_to_a_student(entry)


test_entry_is_settled_guarded_and_saved = each(ENTRIES, then=trusts_no_solver_and_is_saved)


def test_the_same_proof_fails_on_the_false_twin():
    with pytest.raises(ov.ProofError, match="no proof was found for the step"):
        ENTRIES["ogd-regret"].false_twin.verdict  # noqa: B018


def test_each_erratum_points_to_a_theorem():
    assert {entry.corrected for entry in ENTRIES.values() if isinstance(entry, ov.Erratum)} <= set(THEOREMS)


def test_an_unknown_id_gets_a_suggestion():
    with pytest.raises(ov.InputError, match="did you mean ogd-regret"):
        ov.theorem("ogd-regert")
