"""Claims with exp, log, real powers and the gamma function.

`entry` splits cases, and `abstraction` turns what is left into a goal on a region of real variables
(`regions`). `search` reduces goals to simpler ones, guided by random points (`samples`). It always takes the
steps of `tidying`, and then tries the moves that `move_order` lists.
"""

from .entry import attempt

__all__ = ["attempt"]
