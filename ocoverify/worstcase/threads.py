"""One BLAS thread while a search runs.

On a busy machine, NumPy's and SciPy's separate pools spin against each other, and the many small products of
a search take tens of times longer.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries is slow
_lock = threading.Lock()


@contextmanager
def single_threaded() -> Iterator[None]:
    """Of searches that overlap, only the first sets the limit.

    OpenBLAS has one pool for the process, and threadpoolctl lets only the thread that limited it restore it.
    """
    if not _lock.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _lock.release()
