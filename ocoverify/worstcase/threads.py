"""One BLAS thread while a search runs.

On a busy machine, NumPy's and SciPy's separate pools spin against each other, and the many small products of
a search take tens of times longer.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries is slow
_lock = threading.Lock()
_limit = ExitStack()
_searches = 0


@contextmanager
def single_threaded() -> Iterator[None]:
    """The limit is the whole process's, so the first search sets it and the last one lifts it."""
    global _searches
    with _lock:
        if not _searches:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _searches += 1
    try:
        yield
    finally:
        with _lock:
            _searches -= 1
            if not _searches:
                _limit.close()
