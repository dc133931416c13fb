"""The one way that kernels are compiled: serial, without the GIL, and cached."""

from collections.abc import Callable
from typing import Any

import numba


def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """numba's cache misses edits to a helper in another file: clear __pycache__ after making one."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", **options)
