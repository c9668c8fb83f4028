"""Claims with exp, log, real powers and the gamma function."""

from .convexity import chord_inequality, increasing_between, tangent_inequality
from .elementary import elementary_facts
from .solving import attempt

__all__ = ["attempt", "chord_inequality", "elementary_facts", "increasing_between", "tangent_inequality"]
