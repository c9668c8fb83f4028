"""Every entry of the catalogue has its expected verdict and passes both guards."""

import pytest

import ocoverify as ov
from ocoverify.limits import OutOfTime, time_limit

ENTRIES = ov.theorems()
THEOREMS = [id for id, entry in ENTRIES.items() if isinstance(entry, ov.Entry)]


@pytest.mark.parametrize("id", ENTRIES)
def test_entry_is_settled_guarded_and_saved(id, tmp_path):
    found = ov.audit(ENTRIES[id], tmp_path)
    assert found.problem is None
    assert found.status == found.expected
    assert "z3" not in found.trusts
    again = ov.verify(tmp_path / f"{id}.json")
    assert (again.status, again.statement) == (found.status, ENTRIES[id].statement)


@pytest.mark.parametrize("id", THEOREMS)
def test_the_same_proof_does_not_prove_the_false_twin(id):
    with pytest.raises((ov.InputError, OutOfTime)), time_limit(3):
        ENTRIES[id].false_twin.verdict  # noqa: B018


def test_each_erratum_points_to_a_theorem():
    assert {entry.corrected for entry in ENTRIES.values() if isinstance(entry, ov.Erratum)} <= set(THEOREMS)


def test_an_unknown_id_gets_a_suggestion():
    with pytest.raises(ov.InputError, match="did you mean ogd-regret"):
        ov.theorem("ogd-regert")
