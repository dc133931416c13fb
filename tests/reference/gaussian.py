"""Gfmm, step by step as in section 2.1 of the sonar paper's supplement, with dense matrices.

Leading axes are (chains, coefficients). Two misprints are mended: step 2's ratio has its log, and step 3,
which is optional and changes nothing else, is left out.
"""

import numpy as np


def update_effects(rng, data, design, effects, precision, prior_log_odds, slab):
    """Step 1, in place. `design` may differ between coefficients, as it does in Rfmm."""
    for a in range(effects.shape[-1]):
        effects[..., a] = 0
        partial = data - np.matvec(design, effects)
        weights = np.matvec(precision, design[..., a])
        variance = 1 / np.vecdot(weights, design[..., a])
        estimate = variance * np.vecdot(weights, partial)
        shrinkage = 1 / (1 + variance / slab[..., a])
        log_bayes_factor = (estimate**2 / variance * shrinkage - np.log1p(slab[..., a] / variance)) / 2
        included = rng.logistic(size=estimate.shape) < log_bayes_factor + prior_log_odds[..., a]
        effects[..., a] = included * rng.normal(estimate * shrinkage, np.sqrt(variance * shrinkage))


def sample(rng, data, design, members, priors, chains, sweeps, steps=(1.0, 0.4)):
    """`data` is (coefficients, echoes), and `members` is Z. Yields B and (q, s) after each sweep.

    `priors` holds the log odds and slab variance of B, and the inverse gamma's a and b for (q, s).
    """
    log_odds, slab, shape, scale = priors
    effects = np.zeros((chains, len(data), design.shape[1]))
    variances = np.tile(scale / shape, (chains, 1, 1))

    def covariance(variances):
        q, s = variances[..., 0, None, None], variances[..., 1, None, None]
        return q * (members @ members.T) + s * np.eye(len(members))

    def log_posterior(variances):
        residuals, sigma = data - effects @ design.T, covariance(variances)
        squares = np.vecdot(residuals, np.linalg.solve(sigma, residuals[..., None])[..., 0])
        log_prior = -(shape + 1) * np.log(variances) - scale / variances
        return -(np.linalg.slogdet(sigma)[1] + squares) / 2 + log_prior.sum(axis=-1)

    for _ in range(sweeps):
        update_effects(rng, data, design, effects, np.linalg.inv(covariance(variances)), log_odds, slab)
        proposed = variances * np.exp(steps * rng.normal(size=variances.shape))
        log_ratio = log_posterior(proposed) - log_posterior(variances) + np.log(proposed / variances).sum(-1)
        accepted = np.log(rng.random(log_ratio.shape)) < log_ratio
        variances = np.where(accepted[..., None], proposed, variances)
        yield effects.copy(), variances
