"""A confirmation skips no horizon."""

import numpy as np

import ocoverify as ov


def test_the_conclusion_is_checked_after_every_round_of_a_long_run():
    run = ov.play(ov.OGD(0.1), np.random.default_rng(0).uniform(-1, 1, (450, 1)), ov.Ball(1))
    assert [t for t, _, _ in ov.theorem("ogd-regret").confirm(run).sides] == list(range(1, 451))
