from .checking import check as check
from .checking import decide as decide
from .constants import BestConstant as BestConstant
from .constants import best_constant as best_constant
from .counterexamples.confirming import refute_at as refute_at
