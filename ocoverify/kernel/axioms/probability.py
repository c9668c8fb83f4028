"""Axioms about expectations."""

from .axiom import Axiom

PROBABILITY: dict[str, Axiom] = {}
