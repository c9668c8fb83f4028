"""The kernel refutes a bound on the regret only with an instance that exceeds it."""

import json
from fractions import Fraction
from types import SimpleNamespace

import pytest

import ocoverify as ov
from ocoverify.kernel.regret.refutation import RefutedBound
from ocoverify.kernel.terms import ONE, number


@pytest.fixture(scope="module")
def worst():
    return ov.worst_case(ov.OGD(0.1), 4)


@pytest.fixture
def saved(worst, tmp_path):
    RefutedBound(ONE, worst.bracket, worst.document()).save(path := tmp_path / "refuted.json")
    assert ov.verify(path).status == "refuted"
    return path


HORIZON = ["var", [], "T", "integer"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"terms": [HORIZON], "claim": 0}, "not above the bound"),
        ({"terms": [["number", [], "0", "integer"], ["log", [0]]], "claim": 1}, "not above the bound"),
        ({"terms": [["var", [], "c", "real"]], "claim": 0}, "T alone"),
        ({"instance": None, "lower": None}, "no instance"),
    ],
)
def test_a_file_refutes_only_what_its_instance_exceeds(saved, change, cause):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    with pytest.raises(ov.InputError, match=cause):
        ov.verify(saved)


def test_the_regret_of_some_rounds_refutes_nothing(saved):
    worst = ov.worst_case(ov.OGD(0.1), 4, interval=(2, 4)).document()
    saved.write_text(json.dumps(json.loads(saved.read_text()) | worst | {"kind": "refuted-bound"}))
    with pytest.raises(ov.InputError, match="every round"):
        ov.verify(saved)


def test_a_bound_that_the_instance_only_meets_is_not_refuted(worst):
    with pytest.raises(ov.InputError, match="not above the bound"):
        RefutedBound(number(Fraction(worst.lower)), worst.bracket, {})


def test_it_takes_no_stand_in_for_a_term_or_a_bracket(worst):
    for claim, bracket in ((ONE, SimpleNamespace(**vars(worst.bracket))), (1, worst.bracket)):
        with pytest.raises(ov.InputError, match="a term and a bracket"):
            RefutedBound(claim, bracket, {})
