"""Checking a whole paper: its sentences say what each formula is for, and which facts hold there."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
