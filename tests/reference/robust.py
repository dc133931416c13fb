"""Rfmm, step by step as in sections 2.2 and 3 of the sonar paper's supplement.

Leading axes are (chains, coefficients).
"""

import numpy as np

from .gaussian import update_effects


def sample(rng, data, design, members, level, priors, chains, sweeps):
    """Yields B, the variances 2/ν² of (U, E), and π and 2/ν² of the slab by (level, effect).

    `priors` holds the gamma's (a, b) for (U, E) and for the slab, and the beta's (a, b) for π.
    """
    (shape, rate), (slab_shape, slab_rate), (included_shape, excluded_shape) = priors
    echoes, footprints = members.shape
    in_level = np.eye(level.max() + 1)[level].T
    sizes = in_level.sum(axis=1, keepdims=True)
    effects = np.zeros((chains, len(data), design.shape[1]))
    nu2, slab_nu2 = np.tile(shape / rate, (chains, 1, 1)), np.tile(slab_shape / slab_rate, (chains, 1, 1))
    pi = np.tile(included_shape / (included_shape + excluded_shape), (chains, 1, 1))
    phi, lam = np.ones(footprints) * 2 / nu2[..., :1], np.ones(echoes) * 2 / nu2[..., 1:]
    psi = 2 / slab_nu2[:, level]

    def mixing_variance(values, nu2):
        return 1 / rng.wald(np.sqrt(nu2) / np.maximum(abs(values), 1e-12), nu2)

    for _ in range(sweeps):
        # Step 1
        d, x, z = data / np.sqrt(lam), design / np.sqrt(lam)[..., None], members / np.sqrt(lam)[..., None]
        precision = np.linalg.inv((z * phi[..., None, :]) @ z.mT + np.eye(echoes))
        update_effects(rng, d, x, effects, precision, np.log(pi / (1 - pi))[:, level], psi)
        # Step 2. Z'Z is diagonal.
        variance = 1 / ((z**2).sum(axis=-2) + 1 / phi)
        u = rng.normal(variance * np.vecmat(d - np.matvec(x, effects), z), np.sqrt(variance))
        # Step 3
        lam = mixing_variance(data - effects @ design.T - u @ members.T, nu2[..., 1:])
        phi = mixing_variance(u, nu2[..., :1])
        psi = np.where(
            effects != 0,
            mixing_variance(effects, slab_nu2[:, level]),
            rng.exponential(2 / slab_nu2[:, level]),
        )
        # Step 4
        totals = np.stack([phi.sum(axis=-1), lam.sum(axis=-1)], axis=-1)
        nu2 = rng.gamma(np.array([footprints, echoes]) + shape, 1 / (totals / 2 + rate))
        slab_nu2 = rng.gamma(sizes + slab_shape, 1 / (in_level @ psi / 2 + slab_rate))
        # Step 5
        included = in_level @ (effects != 0)
        pi = rng.beta(included + included_shape, sizes - included + excluded_shape)
        yield effects.copy(), 2 / nu2, pi, 2 / slab_nu2


def laplace_density(values, variance):
    scale = np.sqrt(variance / 2)
    return np.exp(-abs(values) / scale) / (2 * scale)


def trapezoid_likelihood(residuals, footprint_variance, ping_variance, grid):
    """Equation 3, for one coefficient of one footprint."""
    given_effect = laplace_density(residuals[:, None] - grid, ping_variance).prod(axis=0)
    return np.trapezoid(given_effect * laplace_density(grid, footprint_variance), grid)
