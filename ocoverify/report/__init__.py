"""Output for terminals, notebooks and web pages."""

import lazy_loader

from .jupyter import register_formatters

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
register_formatters()
