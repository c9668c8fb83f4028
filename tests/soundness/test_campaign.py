"""A seeded slice of the campaign in benchmarks/soundness.py."""

from random import Random

import pytest

import ocoverify as ov
from ocoverify.kernel.theorem import RULES

from .campaign import KINDS, run
from .claims import TWINS, assert_twins_are_told_apart, twin_texts
from .derivations import Derivation


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "twins" not in kind])
def test_random_cases(kind):
    count = KINDS[kind][1] // 25
    assert run(kind, count, seed=0) >= count


@pytest.mark.parametrize("twin", TWINS, ids=lambda twin: twin[1])
def test_a_near_miss_is_not_proved_and_its_twin_is_not_refuted(twin):
    assert_twins_are_told_apart(Random(0), twin)


def test_the_searches_do_reach_verdicts():
    """Or the campaign would pass with searches that find nothing."""
    true, false = twin_texts(Random(0), TWINS[0])
    assert (ov.check(*true).status, ov.check(*false).status) == ("proved", "refuted")
    for swapped in (("x >= 1", "x >= 1", []), ("x <= x", "x <= x", [])):
        with pytest.raises(AssertionError):
            assert_twins_are_told_apart(Random(0), swapped)


def test_every_rule_is_tried():
    assert all(hasattr(Derivation, name) for name in RULES)
