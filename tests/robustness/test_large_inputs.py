"""Below the limits, a step takes no more memory than the job needs."""

import tracemalloc

import numpy as np
import pytest

import ocoverify as ov

D = 6000  # a dense matrix would take 288 MB


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("domain", [ov.Ball, ov.Box, ov.Simplex])
@pytest.mark.parametrize("gradients", [ov.sample_gradients(4, D), np.eye(4, D)], ids=["dense", "sparse"])
def test_a_diagonal_learner_builds_no_matrix(domain, gradients):
    assert peak_bytes(lambda: ov.play(ov.AdaGrad(), gradients, domain(D)).regret()) < 5e7


def test_square_losses_in_a_high_dimension_build_no_matrix():
    losses = [ov.SquareLoss(np.eye(1, D, i)[0], 1) for i in range(4)]
    assert peak_bytes(lambda: ov.play(ov.OGD(0.1), losses, ov.Ball(D))) < 5e7
    assert ov.play(ov.OGD(0.1), losses, ov.Ball(D)).regret() == pytest.approx(1.5, abs=1e-6)


def test_random_signs_on_a_large_box_build_no_matrix():
    signs = ov.constructions.random_signs
    assert peak_bytes(lambda: signs(ov.OGD(0.1), ov.Box(D), 4, norm="inf")) < 5e7


@pytest.mark.parametrize("domain", [ov.Ball(6), ov.Simplex(6)], ids=repr)
@pytest.mark.parametrize("seed", range(12))
def test_a_diagonal_step_meets_the_condition_of_optimality(domain, seed):
    rng = np.random.default_rng(seed)
    diagonal, b = rng.exponential(size=6) * (rng.random(6) < 0.4 + seed / 15), rng.normal(size=6)
    x = domain.argmin_quadratic(diagonal, b)
    slope = diagonal * x + b
    assert domain.contains(x) and slope @ x <= domain.min_linear(slope) + 1e-9
