"""Simulation-based calibration. Each coefficient is a replicate, with parameters drawn from fixed priors.

If a sampler is right, the truth's rank among its draws is uniform, for any function of parameters and data.
"""

from dataclasses import replace

import numba
import numpy as np
import pytest
from scipy.stats import chisquare, kstest

from engine.models.design import build_design
from engine.models.estimates import find_estimates
from engine.models.gaussian.sampler import GaussianSampler
from engine.models.lane_maths import random_states
from engine.models.lanes import column, from_blocks, to_blocks
from engine.models.layout import build_layout
from engine.models.priors import LevelPriors, Priors, VariancePrior
from engine.models.robust.moves import plan_moves
from engine.models.robust.piecewise import pieces_in
from engine.models.robust.sampler import RobustSampler
from engine.models.robust.shifts import scratch_for, start_work
from engine.models.robust.trades import trade
from engine.models.run import Run
from tests.engine.models.made_up import MODELS, settings_for, survey

REPLICATES, DRAWS, LEVELS = 4096, 19, 16
PINGS = [(2, 2), (2, 2), (2, 2), (2, 2), (2, 2), (1, 3), (4, 0), (1, 1), (2, 1), (0, 1), (3, 3), (1, 2)]
DEPTHS = [0.1, 0.5, 0.2, 0.4, 0.3, 0.6, 0.2, 0.9, 0.7, 0.5, 1.0, 0.8]  # nearly follows the terrain


def layout_for(settings, pings=PINGS, group="ppppp" + "qrpqqrs"):
    curves = survey("aaaaaaabbbbb", pings, depth=DEPTHS, group=group)
    return build_layout(curves, build_design(curves, settings), settings)


def draw_priors(rng, layout, family, preset, count):
    """Priors as the preset has them, and one draw of the effects' odds and slab where those are learnt."""
    shape = (layout.effects, count)
    log_odds, slab, levels = np.full(shape, 0.3), np.full(shape, 4.0), None
    typical = np.ones((layout.variances, count))
    if preset == "default":
        return Priors(log_odds, slab, VariancePrior(np.log(typical), 0 * typical, 0.7 * typical), None)
    if family == "robust":
        ones, level = np.ones((layout.effects, LEVELS)), np.arange(count) % LEVELS
        levels = LevelPriors(
            level, np.ones(count), 3 * ones, 2 * ones, VariancePrior.inverse_gamma(4 * ones, 3)
        )
        rate = rng.beta(3, 2, ones.shape)[:, level]
        log_odds, slab = np.log(rate / (1 - rate)), 12 / rng.gamma(3, size=ones.shape)[:, level]
    return Priors(log_odds, slab, VariancePrior.inverse_gamma(typical, 3), levels)


def draw_data(rng, layout, family, priors):
    def noise(shape):
        return rng.laplace(0, 0.5**0.5, shape) if family == "robust" else rng.normal(size=shape)

    prior, shape = priors.variances, priors.log_odds.shape
    effects = (rng.logistic(size=shape) < priors.log_odds) * np.sqrt(priors.slab_variance) * noise(shape)
    if prior.shape.any():
        log_variances = prior.centre + np.log(prior.shape / rng.gamma(prior.shape))
    else:
        log_variances = rng.normal(prior.centre, prior.tightness**-0.5)
    cell = np.repeat(np.arange(len(layout.pings)), layout.pings)
    values = layout.matrix[cell] @ effects
    for name, slots in layout.slots.items():
        units = np.arange(len(cell)) if name == "ping" else layout.units(name)[cell]
        values += (
            np.exp(log_variances[slots[layout.terrain[cell]]] / 2) * noise((units.max() + 1, shape[1]))[units]
        )
    return np.vstack([effects, log_variances]), values.astype(np.float32)


def without_jacobian(priors):
    """The posterior of a sampler that moves log variances and forgets to multiply by the variance."""
    prior = priors.variances
    if prior.shape.any():
        shift = np.log(prior.shape / (prior.shape + 1))
        return replace(
            priors, variances=VariancePrior(prior.centre + shift, prior.shape + 1, prior.tightness)
        )
    return replace(priors, variances=replace(prior, centre=prior.centre - 1 / prior.tightness))


def with_wrong_odds(priors):
    return replace(priors, log_odds=priors.log_odds + np.log(2))


def ranks_of_truth(rng, layout, settings, count, fault):
    family = settings.model.family
    priors = draw_priors(rng, layout, family, settings.model.preset, count)
    truth, values = draw_data(rng, layout, family, priors)
    estimates = find_estimates(layout, values, family)
    sampler = (RobustSampler if family == "robust" else GaussianSampler)(
        layout, values, estimates, fault(priors)
    )
    sampler.thinning *= 2
    run = Run(sampler, settings.changed(seed=int(rng.integers(2**30)), sampling={"chains": 2}))
    run.advance(sampler.warm_up + 10 * sampler.thinning)
    draws = from_blocks(run.draws()["parameters"], count).reshape(-1, *truth.shape)[:DRAWS]
    guess = np.vstack([estimates.effects, np.log(estimates.variances)])

    def measures(parameters):
        # Distances from the estimates would expose a sampler that ignored the data.
        sums = [part.sum(axis=-2, keepdims=True) for part in np.split(parameters, [layout.effects], axis=-2)]
        zeros = (parameters == 0).sum(axis=-2, keepdims=True)
        found = np.concatenate([parameters, abs(parameters - guess), *sums, zeros], axis=-2)
        return found + 1e-9 * rng.random(found.shape)

    return (measures(draws.astype(float)) < measures(truth)).sum(axis=0)


def lowest_p_value(layout, settings, fault=lambda priors: priors, replicates=REPLICATES):
    """Over all the measures, with Bonferroni's correction."""
    rng = np.random.default_rng(3)
    # Coefficients of one level share a draw of its parameters, so such levels are kept small.
    tied = (settings.model.family, settings.model.preset) == ("robust", "published")
    count = 4 * LEVELS if tied else replicates
    ranks = np.hstack(
        [ranks_of_truth(rng, layout, settings, count, fault) for _ in range(replicates // count)]
    )
    counts = [np.bincount(row // 4, minlength=(DRAWS + 1) // 4) for row in ranks]
    return chisquare(counts, axis=1).pvalue.min() * len(counts)


@pytest.mark.parametrize(("family", "preset"), MODELS)
def test_the_truth_ranks_uniformly(family, preset):
    settings = settings_for(family, preset, covariates=["depth"])
    layout = layout_for(settings)
    assert len(layout.slots) == (4 if preset == "default" else 2)
    assert lowest_p_value(layout, settings) > 0.002


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_the_truth_ranks_uniformly_with_one_channel_and_nested_groups(family):
    settings = settings_for(family)
    layout = layout_for(settings, [(3,)] * 11 + [(1,)], "pppppqq" + "rrrss")
    assert list(layout.slots) == ["group", "footprint", "ping"]
    assert lowest_p_value(layout, settings) > 0.002


@pytest.mark.parametrize(("family", "preset"), MODELS)
def test_a_dropped_jacobian_fails(family, preset):
    settings = settings_for(family, preset, covariates=["depth"])
    assert lowest_p_value(layout_for(settings), settings, without_jacobian, replicates=512) < 1e-6


def test_prior_odds_that_are_twice_too_high_fail():
    settings = settings_for(covariates=["depth"])
    assert lowest_p_value(layout_for(settings), settings, with_wrong_odds, replicates=2048) < 1e-6


@numba.njit(error_model="numpy")
def trade_alone(moves, terms, prior, random, scratch):
    for block in range(len(terms)):
        values = column(terms, block)
        work = start_work(values, values, column(random, block), scratch)
        for _ in range(10):
            trade(moves, work, column(prior, block), pieces_in(scratch))


def test_trades_alone_keep_the_prior():
    """With few footprints the other moves would hide an error in this one, so it is run by itself."""
    rng, settings = np.random.default_rng(0), settings_for("robust")
    layout = layout_for(settings)
    moves, prior = plan_moves(layout), draw_priors(rng, layout, "robust", "default", REPLICATES).variances
    variances = slice(layout.effects, layout.effects + layout.variances)
    before = rng.laplace(0, 0.5**0.5, (len(moves.terms), REPLICATES))
    before[variances] = rng.normal(prior.centre, prior.tightness**-0.5)
    layers = moves.cell_terms[:, 1:3].T  # each cell's footprint effect, and its own
    for layer in map(np.unique, layers):
        before[layer] *= np.exp(before[variances][moves.terms["slot"][layer]] / 2)

    terms = to_blocks(before)
    trade_alone(moves, terms, to_blocks(prior.rows), random_states(rng, len(terms)), scratch_for(moves))
    after = from_blocks(terms, REPLICATES)
    np.testing.assert_allclose(after[layers].sum(axis=0), before[layers].sum(axis=0), atol=1e-3)
    for layer in map(np.unique, layers):
        slots = moves.terms["slot"][layer]
        assert np.mean(abs(after[variances][slots] - before[variances][slots]) > 1e-3) > 0.9
        standard = after[variances][np.unique(slots)] * np.sqrt(prior.tightness[np.unique(slots)])
        assert kstest(standard.ravel(), "norm").pvalue > 0.002
        standard = after[layer] / np.exp(after[variances][slots] / 2)
        assert kstest(standard.ravel() * 2**0.5, "laplace").pvalue > 0.002
