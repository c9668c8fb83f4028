"""Every fact that is taken without proof. Each is a textbook statement, tested on random instances.

The rules supply the rest: arithmetic, derivatives, and exp(a) exp(b) = exp(a + b).
"""

from types import MappingProxyType

from .analysis import ANALYSIS
from .linear_algebra import LINEAR_ALGEBRA
from .random_walk import RANDOM_WALK

AXIOMS = MappingProxyType(ANALYSIS | LINEAR_ALGEBRA | RANDOM_WALK)

# The worst-case check applies these to a trace directly, so they have a source but no term.
TRACE_AXIOMS = MappingProxyType(
    {
        "subgradient-inequality": "Rockafellar, Convex Analysis, section 23",
        "first-order-optimality": "Rockafellar, Convex Analysis, section 27",
        "convex-interpolation": "Rockafellar, Convex Analysis, sections 5 and 31",
        "cauchy-schwarz": "Axler, Linear Algebra Done Right, 3rd edition, chapter 6",
    }
)
