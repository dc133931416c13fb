"""The likelihood of pooled rows, with every random effect integrated out.

Each cell is predicted from the earlier cells of its footprint, and each footprint from the earlier ones of
its group. The errors of prediction are independent. Unlike Woodbury's identity, this holds up in float32.
"""

from typing import NamedTuple

from ...arrays import Floats
from ..lane_maths import exp, log
from ..lanes import WIDTH, Column, Lanes, aligned, any_lane, column, inlined, lanes, where
from .pooling import Pooled

RIDGE = 1e-6  # keeps a nearly singular precision matrix positive through rounding


class Work(NamedTuple):
    """One block's data, and scratch space."""

    means: Column
    within_squares: Column
    variance: Column  # and a last slot of zero
    residual: Column
    cross: Column  # a square of the effects and the residual: their products, weighted by precision
    footprint: Column
    group: Column
    error: Column
    current: Column
    trial: Column


def scratch_for(pooled: Pooled) -> Floats:
    cells, effects = pooled.matrix.shape
    return aligned((8, max(cells, (effects + 1) ** 2, len(pooled.affects) + 1), WIDTH))


@inlined
def start_work(pooled: Pooled, block: int, parameters: Column, scratch: Floats) -> Work:
    """`parameters` holds the effects, and then the log variances."""
    work = Work(
        column(pooled.means, block),
        column(pooled.within_squares, block),
        column(scratch, 0),
        column(scratch, 1),
        column(scratch, 2),
        column(scratch, 3),
        column(scratch, 4),
        column(scratch, 5),
        column(scratch, 6),
        column(scratch, 7),
    )
    for slot in range(len(pooled.affects)):
        work.variance[slot] = exp(parameters[pooled.matrix.shape[1] + slot])
    find_residuals(pooled, work, parameters)
    return work


@inlined
def find_residuals(pooled: Pooled, work: Work, effects: Column) -> None:
    for cell in range(len(pooled.matrix)):
        residual = work.means[cell]
        for a in range(pooled.matrix.shape[1]):
            residual -= pooled.matrix[cell, a] * effects[a]
        work.residual[cell] = residual


@inlined
def group_log_likelihood(pooled: Pooled, work: Work, group: int) -> Lanes:
    work.cross[0] = 0
    log_determinant = _add_group(pooled, work, group, 0)
    return -0.5 * (log_determinant + work.cross[0])


@inlined
def within_gain(pooled: Pooled, work: Work, slot: int, log_variance: Lanes, step: Lanes) -> Lanes:
    """The change in the log likelihood of pings about their cells' means, for a step in a log variance."""
    squares = work.within_squares[slot] * exp(-log_variance)
    return -0.5 * (pooled.within_freedom[slot] * step + squares * (exp(-step) - 1))


@inlined
def find_cross_products(pooled: Pooled, work: Work) -> Lanes:
    """Fill `work.cross`, and return the log determinant of the covariance."""
    effects = pooled.matrix.shape[1]
    for place in range((effects + 1) * (effects + 1)):
        work.cross[place] = 0
    log_determinant = lanes(0)
    for group in range(len(pooled.group_starts) - 1):
        log_determinant += _add_group(pooled, work, group, effects)
    for a in range(effects):
        work.cross[a * (effects + 2)] *= 1 + RIDGE
    return log_determinant


@inlined
def pivot(cross: Column, width: int, a: int, chosen: Lanes) -> None:
    """The sweep operator: in the chosen lanes, bring effect a into the regression, or take it out.

    Effects that are in hold minus their covariance, and their estimates in the last column.
    """
    if not any_lane(chosen):
        return
    diagonal = cross[a * width + a]
    inverse = where(chosen, 1 / diagonal, 0)
    for b in range(width):
        factor = cross[b * width + a] * inverse
        if b != a and any_lane(factor != 0):
            for c in range(width):
                if c != a:
                    cross[b * width + c] -= factor * cross[a * width + c]
    scale = where(chosen, abs(inverse), 1)
    for b in range(width):
        cross[a * width + b] *= scale
        cross[b * width + a] = cross[a * width + b]
    cross[a * width + a] = where(chosen, -inverse, diagonal)


@inlined
def _add_group(pooled: Pooled, work: Work, group: int, effects: int) -> Lanes:
    """Add one group's products of the residual and the first effects. Returns its log determinant."""
    log_determinant = lanes(0)
    group_doubt = work.variance[pooled.rows[pooled.group_starts[group]].group]
    for a in range(effects + 1):
        work.group[a] = 0
    for place in range(pooled.group_starts[group], pooled.group_starts[group + 1]):
        row = pooled.rows[place]
        doubt = lanes(0)
        for cell in range(row.first, row.stop):
            noise = (
                work.variance[row.footprint_channel] + work.variance[row.ping] * pooled.inverse_pings[cell]
            )
            entries = work.footprint if cell == row.first else work.error
            for a in range(effects):
                entries[a] = pooled.matrix[cell, a]
            entries[effects] = work.residual[cell]
            if cell == row.first:
                doubt = noise
                continue
            precision = 1 / (doubt + noise)
            _add_error(work, work.error, work.footprint, 1.0, doubt * precision, precision, effects + 1)
            doubt *= noise * precision
            if row.footprints:
                log_determinant -= row.footprints * log(precision)
        noise = doubt + work.variance[row.footprint]
        precision = 1 / (noise + row.loading * row.loading * group_doubt)
        gain = row.loading * group_doubt * precision
        _add_error(work, work.footprint, work.group, row.loading, gain, precision, effects + 1)
        group_doubt *= noise * precision
        if row.footprints:
            log_determinant -= row.footprints * log(precision)
    return log_determinant


@inlined
def _add_error(
    work: Work, seen: Column, expected: Column, loading: float, gain: Lanes, precision: Lanes, width: int
) -> None:
    """Turn what was seen into its error of prediction, add its products, and learn from it."""
    for a in range(width):
        seen[a] -= loading * expected[a]
        expected[a] += gain * seen[a]
    for a in range(width):
        weighted = precision * seen[a]
        if a == width - 1 or any_lane(weighted != 0):
            for b in range(width):
                work.cross[a * width + b] += weighted * seen[b]
