"""What the kernel takes for granted about Arb's balls."""

import pytest
from flint import arb, fmpq

from ocoverify.kernel import rules
from ocoverify.kernel.terms import KernelError, make


@pytest.mark.parametrize("ball", [arb(0, 1), arb("nan")])
def test_an_uncertain_comparison_is_false_both_ways(ball):
    assert not any((ball >= 0, ball < 0, fmpq(0) <= ball, fmpq(0) > ball))


def test_a_fraction_is_not_rounded_onto_a_ball():
    assert not arb(2**300) >= fmpq(2**300 + 1)


@pytest.mark.parametrize("power", [2, 3])
def test_a_ball_around_zero_has_powers(power):
    nearly_zero = (make("exp", make("log", 2)) - 2) ** power
    assert rules.evaluate(nearly_zero < fmpq(1, 10**100))
    with pytest.raises(KernelError):
        rules.evaluate(nearly_zero > 0)
