"""The Metropolis steps and the bookkeeping that both samplers share."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .lane_maths import exp, log, log_logistic_density, logistic, uniform
from .lanes import Column, Lanes, column, inlined, where

# A logistic proposal of this scale is a little wider than a target of standard deviation 1.
LOGISTIC_SCALE = 0.65


class Stretch(NamedTuple):
    """The sweeps that one call of a kernel makes. Proposals learn during warm-up, and draws follow it."""

    blocks: Ints
    start: int
    stop: int
    warm_up: int
    thinning: int


@inlined
def accepts(random: Column, log_ratio: Lanes) -> Lanes:
    return log(uniform(random)) < log_ratio


@inlined
def stride(random: Column) -> Lanes:
    """A random-walk step for a target of standard deviation 1. It is never tiny, as that would waste it."""
    signed = 5 * uniform(random) - 2.5
    return signed + where(signed < 0, -0.8, 0.8)


@inlined
def fresh_proposal(old: Lanes, centre: Lanes, spread: Lanes, random: Column) -> tuple[Lanes, Lanes]:
    """A value that does not depend on the old one, and the log of its Hastings correction."""
    scale, noise = LOGISTIC_SCALE * spread, logistic(random)
    return centre + scale * noise, log_logistic_density((old - centre) / scale) - log_logistic_density(noise)


@inlined
def log_variance_prior(prior: Column, slot: int, log_variance: Lanes) -> Lanes:
    """The density of a log variance, given rows of `VariancePrior.rows`."""
    offset = log_variance - prior[3 * slot]
    return -prior[3 * slot + 1] * (offset + exp(-offset)) - 0.5 * prior[3 * slot + 2] * offset * offset


@inlined
def learn(moments: Column, slot: int, value: Lanes, sweep: int) -> None:
    """Update a running mean and variance that forget the chain's start. Exact zeros are passed over."""
    weight = where(value == 0, 0, 2 / (sweep + 12))
    deviation = value - moments[2 * slot]
    moments[2 * slot] += weight * deviation
    moments[2 * slot + 1] += weight * (deviation * deviation - moments[2 * slot + 1])


@inlined
def record(draws: Floats, stretch: Stretch, done: int, block: int, rows: int, values: Column) -> None:
    """Keep a draw if one is due after `done` sweeps. `draws` is (draw, block and row, lane)."""
    since = done - stretch.warm_up
    if since > 0 and since % stretch.thinning == 0:
        draw = column(draws, since // stretch.thinning - 1)
        for row in range(rows):
            draw[block * rows + row] = values[row]


def interleaved(*tables: Floats) -> Floats:
    """Row 0 of each table, then row 1 of each, and so on."""
    return np.stack(np.broadcast_arrays(*tables), axis=1).reshape(-1, tables[0].shape[-1])
