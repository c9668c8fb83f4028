from . import rules as rules
from .certificate import verify as verify
from .verdict import Verdict as Verdict
