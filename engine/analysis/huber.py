"""The robust model's counterpart of a mean: Huber's estimate of each wavelet coefficient."""

import numpy as np

from ..arrays import Floats
from .channel_design import ChannelDesign

HUBER_LIMIT = 1.6  # standard deviations
NORMAL_SCALE = 1.4826  # turns a median absolute deviation into a standard deviation
STEPS = 12


def pseudo_values(values: Floats, design: ChannelDesign) -> Floats:
    """Footprints' coefficients, with the outlying ones pulled in.

    Least squares on these gives Huber's estimate and its errors, so one way of resampling serves both models.
    """
    terrains = [design.terrain == place for place in np.unique(design.terrain)]
    fitted, limit, inside = (np.empty_like(values) for _ in range(3))
    for own in terrains:
        fitted[own] = np.median(values[own], axis=0)
    for _ in range(STEPS):
        residuals = values - fitted
        for own in terrains:
            limit[own] = HUBER_LIMIT * _scale(residuals[own])
        fitted = design.matrix @ (design.solver @ (fitted + np.clip(residuals, -limit, limit)))
    residuals = values - fitted
    for own in terrains:
        inside[own] = np.maximum((np.abs(residuals[own]) <= limit[own]).mean(axis=0), 0.5)
    return fitted + np.clip(residuals, -limit, limit) / inside


def _scale(residuals: Floats) -> Floats:
    sizes = np.sort(np.abs(residuals), axis=0)
    # The upper median: fitting draws a small sample's residuals in. Where most are zero, the mean stands in.
    return np.maximum(
        NORMAL_SCALE * sizes[min(len(sizes) // 2 + 1, len(sizes) - 1)], 0.01 * sizes.mean(axis=0)
    )
