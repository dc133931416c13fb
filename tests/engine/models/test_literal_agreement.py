"""The fast samplers against the supplement's own steps, on a small unbalanced survey."""

import numpy as np
import pytest

from engine.models.mixed import sample
from engine.models.problem import pose
from tests.engine.models.made_up import settings_for, survey
from tests.reference import gaussian, robust

CHAINS, SWEEPS, BURN_IN = 16, 900, 150
PINGS = [(2, 1), (1, 1), (3, 0), (1, 2), (0, 1), (2, 2), (1, 1)]


def literal_draws(problem, curves):
    """Named as in the posterior, as (chain, draw, ...), in units of the largest coefficient."""
    rng, priors, unit = np.random.default_rng(1), problem.priors, problem.unit / problem.unit.max()
    data, design = (problem.values * unit).T, np.repeat(problem.layout.matrix, problem.layout.pings, axis=0)
    members = np.eye(len(curves.footprints))[curves.footprint]
    shape = priors.variances.shape.T
    scale = shape * (np.exp(priors.variances.centre) * unit**2).T
    if problem.settings.model.family == "gaussian":
        given = priors.log_odds.T, (priors.slab_variance * unit**2).T, shape, scale
        sweeps = gaussian.sample(rng, data, design, members, given, CHAINS, SWEEPS)
    else:
        levels = priors.levels
        slab = levels.slab.shape.T, (levels.slab.shape * np.exp(levels.slab.centre)).T / 2
        given = (shape, scale / 2), slab, (levels.included.T, levels.excluded.T)
        sweeps = robust.sample(rng, data, design, members, levels.level, given, CHAINS, SWEEPS)
    effects, variances, *shared = (
        np.stack(part, axis=1)[:, BURN_IN:].mT for part in zip(*sweeps, strict=True)
    )
    draws = {
        "effects": effects,
        "footprint_variance": variances[:, :, 0],
        "ping_variance": variances[:, :, 1],
    }
    return draws | dict(zip(("inclusion_rate", "slab_variance"), shared, strict=False))


def summaries(draws):
    effects = draws["effects"]
    found = {"effects": effects, "sizes": abs(effects), "inclusion": effects != 0}
    found |= {name: np.log(values) for name, values in draws.items() if "variance" in name}
    return found | {name: values for name, values in draws.items() if name == "inclusion_rate"}


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_posterior_means_agree_within_monte_carlo_error(family):
    curves = survey("aaaabbb", PINGS, points=8, depth=[0.1, 0.9, 0.4, 0.3, 0.8, 0.7, 0.2])
    settings = settings_for(family, "published", covariates=["depth"], wavelet="haar")
    problem = pose(curves, settings)
    fits = [sample(curves, settings.changed(seed=seed)).posterior for seed in range(CHAINS // 4)]
    powers = {"effects": 1, "inclusion_rate": 0}
    fast = {
        name: np.concatenate([fit[name] for fit in fits]) / problem.unit.max() ** powers.get(name, 2)
        for name in fits[0]
    }
    slow = summaries(literal_draws(problem, curves))
    scores = []
    for name, draws in summaries(fast).items():
        ours, theirs = draws.mean(axis=1), slow[name].mean(axis=1)
        error = np.sqrt((ours.var(axis=0, ddof=1) + theirs.var(axis=0, ddof=1)) / CHAINS)
        assert np.median(error / np.maximum(draws.std(axis=(0, 1)), 1e-3)) < 0.05, "too noisy to prove much"
        score = (ours.mean(axis=0) - theirs.mean(axis=0)) / (error + 1e-4)
        assert abs(score).max() < 4.5, name
        scores.append(score.ravel())
    assert np.sqrt(np.mean(np.concatenate(scores) ** 2)) < 1.3
