"""The standard normal distribution, for kernels."""

import math

import numpy as np

from ...arrays import Floats
from ...compiled import kernel

CERTAIN = 8.0  # Φ is 1 to the last digit beyond this
HOPELESS = -30.0  # and below this it comes from the series for the tail
CELLS_PER_UNIT, DEGREE = 16, 5
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


def _log_table() -> Floats:
    """log Φ as a polynomial in each cell. It is within 1e-11, and several times faster than erfc."""
    nodes = (1 + np.polynomial.chebyshev.chebpts1(DEGREE + 1)) / 2
    cells = np.arange((CERTAIN - HOPELESS) * CELLS_PER_UNIT + 1)
    bounds = HOPELESS + (cells + nodes[:, None]) / CELLS_PER_UNIT
    logs = np.log(np.vectorize(math.erfc)(-bounds / math.sqrt(2)) / 2)
    return np.linalg.solve(np.vander(nodes), logs).T.copy()


LOG_TABLE = _log_table()


@kernel(fastmath={"contract"})
def log_normal_below(bound: float) -> float:
    if not bound > HOPELESS:
        return -(bound**2) / 2 - LOG_ROOT_TWO_PI - np.log(-bound - 1 / bound + 2 / bound**3)
    place = (min(bound, CERTAIN) - HOPELESS) * CELLS_PER_UNIT
    cell = np.uint64(np.int64(place))
    within, total = place - np.int64(cell), 0.0
    for power in range(DEGREE + 1):
        total = total * within + LOG_TABLE[cell, power]
    return total


@kernel()
def hazard(bound: float) -> float:
    """The slope of log Φ."""
    return np.exp(-(bound**2) / 2 - LOG_ROOT_TWO_PI - log_normal_below(bound))
