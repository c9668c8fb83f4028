"""What a finding says of a fault in our own code, which must not cost the rest of a paper."""

import logging

_log = logging.getLogger(__name__)


def failed(what: str, error: Exception) -> str:
    _log.debug("a %s failed", what, exc_info=error)
    return f"its {what} failed with {type(error).__name__}: {str(error)[:200]}"
