from . import rules as rules
from .verdict import Verdict as Verdict
