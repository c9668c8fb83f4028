"""A seeded slice of benchmarks/random_learners.py."""

import pytest

from .learners import BOUNDS, TRACINGS, Case, outcome

SEED = 6  # a learner that every check takes


@pytest.mark.parametrize("check", TRACINGS + BOUNDS, ids=lambda check: check.__name__)
def test_a_random_learner_is_refused_or_agrees_with_its_runs(check):
    assert "agrees" in [outcome(check, seed) for seed in (range(8) if check in TRACINGS else [SEED])]


@pytest.mark.parametrize("check", TRACINGS, ids=lambda check: check.__name__)
def test_the_run_of_another_learner_is_noticed(check, monkeypatch):
    monkeypatch.setattr(Case, "iterates", lambda case, real=Case.iterates: real(case) * 1.001)
    with pytest.raises(AssertionError, match="differs"):
        outcome(check, SEED)
