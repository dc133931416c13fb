"""Worker threads for serial, GIL-free kernels."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

STACK_BYTES = 16 * 2**20  # BLAS overflows macOS's default of 512 KB


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def thread_count(requested: int | None) -> int:
    return requested or os.process_cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep sums in one order, whatever the machine. Counted, because jobs overlap."""
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit.enter_context(threadpool_limits(1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """Yield results in order, working only a little ahead, so that memory stays constant."""
    workers = thread_count(threads)
    threading.stack_size(STACK_BYTES)
    pending: deque[Future[Result]] = deque()
    with one_blas_thread(), ThreadPoolExecutor(workers) as pool:
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
