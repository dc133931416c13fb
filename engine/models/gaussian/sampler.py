"""A sampler of the supplement's Gfmm posterior (section 2.1), and of the default preset's."""

import numpy as np

from ...arrays import Floats
from ...compiled import kernel
from ...settings.model import MOST_SWEEPS
from ..estimates import Estimates, cell_moments
from ..lane_maths import exp, log, logistic, normal, random_states
from ..lanes import Column, any_lane, column, inlined, lanes, sqrt, to_blocks, where
from ..layout import Layout
from ..metropolis import (
    Stretch,
    accepts,
    fresh_proposal,
    interleaved,
    learn,
    log_variance_prior,
    record,
    stride,
)
from ..priors import Priors
from .likelihood import (
    Work,
    find_cross_products,
    find_residuals,
    group_log_likelihood,
    pivot,
    scratch_for,
    start_work,
    within_gain,
)
from .pooling import Pooled, pool

# Proposals for a variance take turns. Most are fresh draws from the shape that warm-up saw; a random walk and
# a draw from the prior reach the tails and lesser modes that it missed.
CYCLE, WALK_TURN, PRIOR_TURN = 4, 0, 2


class GaussianSampler:
    warm_up = 200
    thinning = 4
    sweeps_at_once = 1
    usual_limit = MOST_SWEEPS
    tied = False

    def __init__(self, layout: Layout, values: Floats, estimates: Estimates, priors: Priors) -> None:
        self._estimates = estimates
        self._pooled = pool(layout, *cell_moments(layout, values))
        self._effect_prior = to_blocks(interleaved(priors.log_odds, 1 / priors.slab_variance))
        self._variance_prior = to_blocks(priors.variances.rows)

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        estimates = self._estimates
        parameters = to_blocks(np.vstack(estimates.scattered(rng)))
        moments = to_blocks(interleaved(np.log(estimates.variances), estimates.log_variance_doubt))
        return {"parameters": parameters, "moments": moments, "random": random_states(rng, len(parameters))}

    def advance(self, chain: dict[str, np.ndarray], stretch: Stretch, draws: dict[str, Floats]) -> None:
        _advance(
            self._pooled,
            (self._effect_prior, self._variance_prior),
            (chain["parameters"], chain["moments"], chain["random"]),
            stretch,
            draws["parameters"],
            scratch_for(self._pooled),
        )

    def recorded(self, chain: dict[str, np.ndarray]) -> dict[str, Floats]:
        return {"parameters": chain["parameters"]}


@kernel(_nrt=False)
def _advance(
    pooled: Pooled, priors: tuple, chain: tuple, stretch: Stretch, draws: Floats, scratch: Floats
) -> None:
    parameters, all_moments, all_random = chain
    effects, variances = pooled.matrix.shape[1], len(pooled.affects)
    for block in stretch.blocks:
        values, random = column(parameters, block), column(all_random, block)
        moments = column(all_moments, block)
        work = start_work(pooled, block, values, scratch)
        for sweep in range(stretch.start, stretch.stop):
            find_cross_products(pooled, work)
            _choose_effects(work.cross, effects, values, column(priors[0], block), random)
            _draw_effects(work.cross, effects, values, random)
            find_residuals(pooled, work, values)
            turn = WALK_TURN if 4 * sweep < stretch.warm_up else sweep % CYCLE
            _draw_variances(pooled, work, values, column(priors[1], block), moments, random, turn)
            if sweep < stretch.warm_up:
                for slot in range(variances):
                    learn(moments, slot, values[effects + slot], sweep)
            record(draws, stretch, sweep + 1, block, effects + variances, values)


@inlined
def _choose_effects(cross: Column, effects: int, values: Column, prior: Column, random: Column) -> None:
    """Step 1's indicators, with all the effects integrated out. `cross` is about the current values."""
    width = effects + 1
    for a in range(effects):
        cross[a * width + a] += prior[2 * a + 1]
        cross[a * width + effects] -= prior[2 * a + 1] * values[a]
    for a in range(effects):
        pivot(cross, width, a, values[a] != 0)
    for a in range(effects):
        diagonal, last = cross[a * width + a], cross[a * width + effects]
        was_in = diagonal < 0
        precision = where(was_in, -1 / diagonal, diagonal)
        mean = where(was_in, values[a] + last, last / diagonal)
        log_odds = prior[2 * a] + 0.5 * (mean * mean * precision + log(prior[2 * a + 1] / precision))
        is_in = logistic(random) < log_odds
        pivot(cross, width, a, is_in ^ was_in)
        removed = where(is_in, 0, values[a])
        for b in range(effects):
            cross[b * width + effects] += removed * cross[b * width + a]
        values[a] -= removed


@inlined
def _draw_effects(cross: Column, effects: int, values: Column, random: Column) -> None:
    """Draw the included effects jointly: each in turn, given the earlier ones."""
    width = effects + 1
    for a in range(effects):
        diagonal = cross[a * width + a]
        included = diagonal < 0
        noise = where(included, normal(random) * sqrt(abs(diagonal)), 0)
        values[a] = where(included, values[a] + cross[a * width + effects] + noise, 0)
        inverse = where(included, 1 / diagonal, 0)
        for b in range(a + 1, effects):
            slope = where(cross[b * width + b] < 0, cross[b * width + a] * inverse, 0)
            if any_lane(slope != 0):
                cross[b * width + effects] += slope * noise
                for c in range(a + 1, effects):
                    cross[b * width + c] -= slope * cross[a * width + c]


@inlined
def _draw_variances(
    pooled: Pooled, work: Work, values: Column, prior: Column, moments: Column, random: Column, turn: int
) -> None:
    """Step 2, one log variance at a time."""
    effects, groups = pooled.matrix.shape[1], pooled.affects.shape[1]
    for group in range(groups):
        work.current[group] = group_log_likelihood(pooled, work, group)
    for slot in range(len(pooled.affects)):
        old, centre, spread = values[effects + slot], moments[2 * slot], sqrt(moments[2 * slot + 1])
        if turn == PRIOR_TURN:
            centre, spread = prior[3 * slot], 1 / sqrt(prior[3 * slot + 1] + prior[3 * slot + 2])
        if turn == WALK_TURN:
            new, gain = old + spread * stride(random), lanes(0)
        else:
            new, gain = fresh_proposal(old, centre, spread, random)
        gain += log_variance_prior(prior, slot, new) - log_variance_prior(prior, slot, old)
        gain += within_gain(pooled, work, slot, old, new - old)
        before = work.variance[slot]
        work.variance[slot] = exp(new)
        for group in range(groups):
            if pooled.affects[slot, group]:
                work.trial[group] = group_log_likelihood(pooled, work, group)
                gain += work.trial[group] - work.current[group]
        accepted = accepts(random, gain)
        values[effects + slot] = where(accepted, new, old)
        work.variance[slot] = where(accepted, work.variance[slot], before)
        for group in range(groups):
            if pooled.affects[slot, group]:
                work.current[group] = where(accepted, work.trial[group], work.current[group])
