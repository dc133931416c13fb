"""Restricted maximum likelihood, for each coefficient."""

import numpy as np

from ...arrays import Bools, Floats
from ...compiled import kernel
from ..lane_maths import exp, log
from ..lanes import Column, Lanes, column, from_blocks, inlined, lanes, maximum, minimum, to_blocks
from .likelihood import Work, find_cross_products, find_residuals, pivot, scratch_for, start_work, within_gain
from .pooling import Pooled

ROUNDS = 7
PROBE = 0.1  # in log variance, for finite differences
LONGEST_STEP = 1.5


def maximise(
    pooled: Pooled, effects: Floats, variances: Floats, free: Bools
) -> tuple[Floats, Floats, Floats]:
    """From rough values to the effects, their sampling variances, and the variances of the model."""
    parameters = to_blocks(np.vstack([effects, np.log(variances)]))
    uncertainty = to_blocks(effects)
    _maximise(pooled, np.tile(np.flatnonzero(free), ROUNDS), parameters, uncertainty, scratch_for(pooled))
    found = from_blocks(parameters, effects.shape[1]).astype(float)
    return found[: len(effects)], from_blocks(uncertainty, effects.shape[1]), np.exp(found[len(effects) :])


@kernel(_nrt=False)
def _maximise(
    pooled: Pooled, turns: np.ndarray, parameters: Floats, uncertainty: Floats, scratch: Floats
) -> None:
    """A Newton step for one log variance at a time."""
    effects = pooled.matrix.shape[1]
    for block in range(len(parameters)):
        values = column(parameters, block)
        work = start_work(pooled, block, values, scratch)
        for turn in range(-1, len(turns) + 1):
            stepping = 0 <= turn < len(turns)  # the first and last turns only solve for the effects
            slot = turns[turn] if stepping else 0
            centre = values[effects + slot]
            below = middle = above = lanes(0)
            for probe in range(-1, 2) if stepping else range(1):
                offset = lanes(probe * PROBE)
                work.variance[slot] = exp(centre + offset)
                height = _solve(pooled, work, values) + within_gain(pooled, work, slot, centre, offset)
                below, middle, above = middle, above, height
            if stepping:
                slope = (above - below) / (2 * PROBE)
                curvature = (2 * middle - above - below) / PROBE**2
                step = slope / maximum(curvature, abs(slope) / LONGEST_STEP + 0.02)
                values[effects + slot] = maximum(minimum(centre + step, 20), -30)
                work.variance[slot] = exp(values[effects + slot])
        for a in range(effects):
            column(uncertainty, block)[a] = -work.cross[a * (effects + 2)]


@inlined
def _solve(pooled: Pooled, work: Work, values: Column) -> Lanes:
    """Move the effects to their least-squares values, and return the restricted log likelihood."""
    effects = pooled.matrix.shape[1]
    deviance = find_cross_products(pooled, work)
    for a in range(effects):
        deviance += log(work.cross[a * (effects + 2)])
        pivot(work.cross, effects + 1, a, lanes(1) > 0)
    for a in range(effects):
        values[a] += work.cross[a * (effects + 1) + effects]
    find_residuals(pooled, work, values)
    return -0.5 * (deviance + work.cross[effects * (effects + 2)])
