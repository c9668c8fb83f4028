"""The trusted check of a worst-case bracket: a dual certificate above, an instance below."""

from .bracket import Bracket, verify_document

__all__ = ["Bracket", "verify_document"]
