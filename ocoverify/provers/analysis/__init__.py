"""Claims with exp, log, real powers and the gamma function."""

from .abstraction import attempt
from .elementary import elementary_facts

__all__ = ["attempt", "elementary_facts"]
