"""Polynomial, radical and vector inequalities, by exact elimination and sums of squares."""

from .solving import attempt, refute_by_algebra

__all__ = ["attempt", "refute_by_algebra"]
