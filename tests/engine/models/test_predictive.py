from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import fftconvolve
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from engine.errors import InputError
from engine.models.mixed import estimate, sample
from engine.models.predictive import log_predictive, log_predictive_by_coefficient
from engine.models.robust import integrals
from tests.engine.models.made_up import MODELS, settings_for, survey
from tests.reference.robust import laplace_density, trapezoid_likelihood

TRAINING = survey("aaaaaabbbbbb", (3, 2), 16, group="ppqqrrppqqrr", depth=np.arange(12) % 5)
NEW = survey("aab", [(4, 2), (0, 1), (1, 3)], 16, seed=1, depth=[1, 7, 2])


def residuals_of(fit, footprint, terrain, draw=0):
    rows = NEW.footprint == footprint
    design = np.column_stack(
        [
            fit.design.mean_coding[terrain, NEW.channel[rows]],
            np.tile(fit.design.covariate_matrix(NEW.footprints)[footprint], (rows.sum(), 1)),
        ]
    )
    return fit.basis.transform(NEW)[rows] - design @ fit.effects()[draw], NEW.channel[rows]


@pytest.mark.parametrize("preset", ["default", "published"])
def test_gaussian_equals_dense_algebra(preset):
    fit = estimate(TRAINING, settings_for("gaussian", preset, covariates=["depth"]))
    found = log_predictive_by_coefficient(fit, NEW)
    for footprint, terrain, k in np.ndindex(found.shape):
        residuals, channel = residuals_of(fit, footprint, terrain)
        shared = {"footprint_channel": channel[:, None] == channel, "ping": np.eye(len(channel))}
        covariance = sum(float(fit.variances(n)[0, terrain, k]) * shared.get(n, 1) for n in fit.components)
        expected = multivariate_normal(cov=covariance).logpdf(residuals[:, k])
        assert found[footprint, terrain, k] == pytest.approx(expected, abs=1e-4)


def test_published_robust_equals_the_trapezoid_rule():
    fit = estimate(TRAINING, settings_for("robust", "published", covariates=["depth"]))
    found, grid = log_predictive_by_coefficient(fit, NEW), np.linspace(-25, 25, 25_001)
    for footprint, terrain, k in np.ndindex(found.shape):
        variances = (float(fit.variances(name)[0, terrain, k]) for name in ("footprint", "ping"))
        expected = trapezoid_likelihood(residuals_of(fit, footprint, terrain)[0][:, k], *variances, grid)
        assert found[footprint, terrain, k] == pytest.approx(np.log(expected), abs=1e-4)


@pytest.mark.parametrize("outer", [("footprint",), ("group", "footprint")])
@pytest.mark.parametrize("pings", [(10, 10), (1,), (2, 5, 1), (40, 3)])
def test_nested_robust_equals_quadrature_on_a_fine_grid(outer, pings):
    """Each variance ranges over a factor of 400, and the echoes are wider than the model expects."""
    rng, count = np.random.default_rng(0), 16
    variances = {name: np.exp(rng.uniform(-4, 2, count)) for name in (*outer, "footprint_channel", "ping")}
    spreads = np.sqrt(variances["footprint_channel"]) * 2, np.sqrt(variances["ping"])
    cells = [rng.normal(0, spreads[0]) + rng.laplace(0, spreads[1], (n, count)) + 0.5 for n in pings]
    shaped = {name: values[None, None] for name, values in variances.items()}
    found = integrals.log_density(cells, np.zeros((1, 1, len(pings), count)), shaped)[0, 0]
    grid, step = np.linspace(-40, 40, 40_001, retstep=True)
    for k in range(count):
        density = laplace_density(grid, variances["footprint"][k])
        if "group" in outer:
            density = fftconvolve(density, laplace_density(grid, variances["group"][k]), "same") * step
        for cell in cells:
            likelihood = laplace_density(cell[:, k, None] - grid, variances["ping"][k]).prod(axis=0)
            inner = laplace_density(grid, variances["footprint_channel"][k])
            density = density * fftconvolve(likelihood, inner, "same") * step
        assert found[k] == pytest.approx(np.log(density.sum() * step), abs=5e-3)


def test_robust_without_random_effects_is_plain_laplace():
    cell = np.array([[0.3, -40.0], [1.0, 2.0], [-0.2, 2.0]])
    found = integrals.log_density([cell], np.zeros((1, 1, 1, 2)), {"ping": np.full((1, 1, 2), 0.7)})
    np.testing.assert_allclose(found[0, 0], np.log(laplace_density(cell, 0.7)).sum(axis=0), atol=1e-4)


@pytest.mark.parametrize(("family", "preset"), MODELS)
def test_a_few_draws_and_point_estimates_score_like_the_full_average(family, preset):
    training, new = survey("a" * 15 + "b" * 15, (4, 4), 16), survey("aabb", (3, 3), 16, seed=5)
    settings = settings_for(family, preset)
    fit = sample(training, settings)
    full = log_predictive(fit, new, draws=250)
    assert list(full.argmax(axis=1)) == [0, 0, 1, 1]
    np.testing.assert_allclose(log_predictive(fit, new), full, rtol=0.025)
    # Point estimates leave out the doubt about the parameters, so they are harsher on the wrong terrain.
    quick = log_predictive(estimate(training, settings), new)
    assert list(quick.argmax(axis=1)) == [0, 0, 1, 1]
    np.testing.assert_allclose(quick.max(axis=1), full.max(axis=1), rtol=0.025)


def test_each_coefficient_is_averaged_over_draws_and_then_multiplied():
    fit = sample(TRAINING, settings_for().changed(sampling={"sweep_limit": 208}))
    singles = [
        replace(fit, posterior={name: part[chain, draw][None, None] for name, part in fit.posterior.items()})
        for chain, draw in np.ndindex(fit.posterior["effects"].shape[:2])
    ]
    each = [log_predictive_by_coefficient(single, NEW) for single in singles]
    expected = (logsumexp(each, axis=0) - np.log(len(each))).sum(axis=-1)
    np.testing.assert_allclose(log_predictive(fit, NEW, threads=2), expected)


def test_channels_match_by_name():
    fit = estimate(TRAINING, settings_for())
    alone = NEW.take_channel(1)
    padded = replace(alone, channel=alone.channel + 1, channels=NEW.channels, observed=NEW.observed)
    np.testing.assert_array_equal(log_predictive(fit, alone), log_predictive(fit, padded))
    with pytest.raises(InputError, match="no channel '90 kHz'"):
        log_predictive(fit, replace(alone, channels=("90 kHz",)))
