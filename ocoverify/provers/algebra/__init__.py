"""Polynomial, radical and vector inequalities, by exact elimination and sums of squares."""

from .solving import attempt

__all__ = ["attempt"]
