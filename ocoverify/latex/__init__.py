"""Reading formulas from LaTeX. What each letter is comes from all its uses in the document."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
