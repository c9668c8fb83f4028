"""Every fact that is taken without proof. Each is a textbook statement, tested on random instances.

The rules supply the rest: arithmetic, derivatives, and exp(a) exp(b) = exp(a + b).
"""

from types import MappingProxyType

from .analysis import ANALYSIS
from .linear_algebra import LINEAR_ALGEBRA
from .random_walk import RANDOM_WALK

AXIOMS = MappingProxyType(ANALYSIS | LINEAR_ALGEBRA | RANDOM_WALK)
