"""The footprint-level permutation max-t test, as the yardstick for the bands' power."""

import numpy as np


def max_t_flags(first, second, random, permutations=999, alpha=0.05):
    """Where Welch's t between two sets of curves passes the permutation distribution of its maximum."""
    curves = np.concatenate([first, second])
    curves = curves - curves.mean(axis=0)
    sizes = len(first), len(second)
    as_recorded = np.arange(len(curves)) < sizes[0]
    labels = np.vstack([as_recorded, random.permuted(np.tile(as_recorded, (permutations, 1)), axis=1)])
    means, variances = [], []
    for members, size in zip((labels, ~labels), sizes, strict=True):
        shares = members.astype(curves.dtype) / size
        means.append(shares @ curves)
        variances.append((shares @ curves**2 - means[-1] ** 2) / (size - 1))
    t = np.abs(means[0] - means[1]) / np.sqrt(variances[0] + variances[1])
    maxima = np.sort(t.max(axis=1))
    return len(maxima) - np.searchsorted(maxima, t[0]) <= alpha * len(maxima)
