"""Steps 4 and 5 of Rfmm without the scale mixture: the variances, and each level's inclusion rate and slab.

A gamma prior on a Laplace rate's square is an inverse-gamma prior on its variance, 2 / rate².
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ..lane_maths import exp, log, softplus
from ..lanes import WIDTH, Column, Lanes, aligned, column, inlined, maximum, minimum, sqrt, to_blocks, where
from ..metropolis import accepts, fresh_proposal, interleaved, log_variance_prior
from ..priors import LevelPriors

ROOT_2 = math.sqrt(2)


class Levels(NamedTuple):
    """Here the lanes are wavelet levels."""

    level: Ints  # (block, lane) of each coefficient; -1 in spare lanes
    unit: Floats  # (block, lane)
    sizes: Floats  # (1, 1, level)
    inclusion_prior: Floats  # (1, two shapes for each effect, level)
    slab_prior: Floats  # (1, rows of a VariancePrior, level)


def arrange_levels(priors: LevelPriors | None) -> tuple[Levels, Floats]:
    """The tables, and starting values for what the levels share. Without priors they have no rows."""
    if priors is None:
        empty = aligned((1, 0, WIDTH))
        return Levels(np.zeros((0, WIDTH), np.int64), empty[0], empty, empty, empty), empty
    level = np.pad(priors.level, (0, -len(priors.level) % WIDTH), constant_values=-1)
    levels = Levels(
        level.reshape(-1, WIDTH),
        np.ascontiguousarray(to_blocks(priors.unit[None])[:, 0]),
        to_blocks(np.bincount(priors.level, minlength=WIDTH)[None]),
        to_blocks(interleaved(priors.included, priors.excluded)),
        to_blocks(priors.slab.rows),
    )
    return levels, to_blocks(interleaved(np.log(priors.included / priors.excluded), priors.slab.centre))


@inlined
def rate_of(log_variance: Lanes) -> Lanes:
    return ROOT_2 * exp(-0.5 * log_variance)


@inlined
def draw_log_variance(
    old: Lanes, count: Lanes, total: Lanes, prior: Column, slot: int, random: Column
) -> Lanes:
    """Given `count` Laplace values whose sizes sum to `total`. The proposal sits on the mode."""
    centre, shape, tightness = prior[3 * slot], prior[3 * slot + 1], prior[3 * slot + 2]
    likeliest = 2 * log(ROOT_2 * total / maximum(count, 1) + 1e-30)
    curvature = count / 4 + shape + tightness
    mode = centre + (likeliest - centre) * count / (4 * curvature)
    for _ in range(4):
        pull, wall = total * rate_of(mode), shape * exp(centre - mode)
        slope = (pull - count) / 2 + wall - shape - tightness * (mode - centre)
        curvature = pull / 4 + wall + tightness
        mode += maximum(minimum(slope / curvature, 2), -2)
    new, gain = fresh_proposal(old, mode, 1 / sqrt(curvature), random)
    gain += count * (old - new) / 2 + total * rate_of(old) * (1 - exp((old - new) / 2))
    gain += log_variance_prior(prior, slot, new) - log_variance_prior(prior, slot, old)
    return where(accepts(random, gain), new, old)


@inlined
def draw_levels(levels: Levels, terms: Floats, shared: Floats, tallies: Floats, random: Column) -> None:
    """`shared` is (1, log odds and log slab variance of each effect, level), and `tallies` has its shape."""
    state, tally, shapes = column(shared, 0), column(tallies, 0), column(levels.inclusion_prior, 0)
    for a in range(shared.shape[1] // 2):
        tally[2 * a] = tally[2 * a + 1] = 0
        for block in range(len(terms)):
            for lane in range(WIDTH):
                level, effect = levels.level[block, lane], terms[block, a, lane]
                if level >= 0 and effect != 0:
                    tallies[0, 2 * a, level] += 1
                    tallies[0, 2 * a + 1, level] += abs(effect) * levels.unit[block, lane]
        count, total = tally[2 * a], tally[2 * a + 1]
        excluded = column(levels.sizes, 0)[0] - count
        state[2 * a] = _draw_log_odds(
            state[2 * a], shapes[2 * a] + count, shapes[2 * a + 1] + excluded, random
        )
        state[2 * a + 1] = draw_log_variance(
            state[2 * a + 1], count, total, column(levels.slab_prior, 0), a, random
        )


@inlined
def hand_down(levels: Levels, shared: Floats, scratch: Floats, effect_prior: Floats) -> None:
    """Give each coefficient its level's log odds and slab rate."""
    for a in range(shared.shape[1] // 2):
        column(scratch, 0)[0] = rate_of(column(shared, 0)[2 * a + 1])
        for block in range(len(effect_prior)):
            for lane in range(WIDTH):
                level = levels.level[block, lane]
                if level >= 0:
                    effect_prior[block, 2 * a, lane] = shared[0, 2 * a, level]
                    effect_prior[block, 2 * a + 1, lane] = scratch[0, 0, level] * levels.unit[block, lane]


@inlined
def _draw_log_odds(old: Lanes, included: Lanes, excluded: Lanes, random: Column) -> Lanes:
    """The log odds of a beta variable with these shapes."""
    variance = (1 + 0.7 / included) / included + (1 + 0.7 / excluded) / excluded
    new, gain = fresh_proposal(old, log(included / excluded), sqrt(variance), random)
    gain += included * (softplus(-old) - softplus(-new)) + excluded * (softplus(old) - softplus(new))
    return where(accepts(random, gain), new, old)
