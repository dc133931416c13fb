"""Point estimates for each coefficient, from which the chains start and the priors are set."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .gaussian.pooling import pool
from .gaussian.reml import maximise
from .layout import Layout, unit_means

TINY = 1e-12
HUBER_ROUNDS = 20
# In mean absolute deviations: where a cell stops pulling harder on the effects, and on the variances.
EFFECT_CLIP, VARIANCE_CLIP = 0.7, 4.0


@dataclass(frozen=True, eq=False)
class Estimates:
    effects: Floats  # (effects, coefficients)
    effect_doubt: Floats  # their sampling variances
    variances: Floats  # (variances, coefficients)
    log_variance_doubt: Floats  # roughly, the sampling variances of their logs

    def scattered(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Effects and log variances to start a chain from, spread more widely than the posterior."""
        return (
            rng.normal(self.effects, 2 * np.sqrt(self.effect_doubt)),
            rng.normal(np.log(self.variances), np.minimum(2 * np.sqrt(self.log_variance_doubt), 1)),
        )


def find_estimates(layout: Layout, values: Floats, family: str) -> Estimates:
    """Restricted maximum likelihood: for the robust model, of cell medians with the wild ones pulled in."""
    solver = np.linalg.pinv(layout.matrix)
    if family == "robust":
        centres, squares = cell_medians(layout, values)
        effects, centres = _resist_outliers(layout, solver, centres)
    else:
        centres, squares = cell_moments(layout, values)
        effects = solver @ centres
    rough = _rough_variances(layout, centres - layout.matrix @ effects, squares)
    weighted, doubt, variances = maximise(pool(layout, centres, squares), effects, rough, layout.freedom > 0)
    return Estimates(effects if family == "robust" else weighted, doubt, *_off_boundary(layout, variances))


def cell_moments(layout: Layout, values: Floats) -> tuple[Floats, Floats]:
    """Each cell's mean, and its sum of squares about that."""
    means, squares = np.empty((2, len(layout.pings), values.shape[1]))
    for cell, pings in enumerate(np.split(values, layout.starts[1:-1])):
        means[cell] = pings.mean(axis=0, dtype=float)
        deviations = pings - means[cell].astype(pings.dtype)
        squares[cell] = np.einsum("ij,ij->j", deviations, deviations)
    return means, squares


def cell_medians(layout: Layout, values: Floats) -> tuple[Floats, Floats]:
    """Each cell's median, and the sum of squares that Laplace noise of its terrain's scale would give."""
    medians, distances = np.empty((2, len(layout.pings), values.shape[1]))
    for cell, pings in enumerate(np.split(values, layout.starts[1:-1])):
        ordered = np.sort(pings, axis=0)
        medians[cell] = (ordered[(len(pings) - 1) // 2] + ordered[len(pings) // 2]) / 2
        distances[cell] = abs(pings - medians[cell].astype(pings.dtype)).sum(axis=0)
    slot = np.unique(layout.slots["ping"][layout.terrain], return_inverse=True)[1]
    freedom = layout.pings[:, None] - 1.0
    # A median takes about two thirds of a ping from the sum of distances.
    scale = unit_means(distances, slot) / np.maximum(unit_means(freedom + (freedom > 0) / 3, slot), TINY)
    return medians, 2 * scale[slot] ** 2 * freedom


def _resist_outliers(layout: Layout, solver: Floats, centres: Floats) -> tuple[Floats, Floats]:
    """Huber's estimate of the effects, close to a median, and the cells with the wildest pulled in."""
    centres, matrix, solver = (part.astype(np.float32) for part in (centres, layout.matrix, solver))
    members = np.eye(layout.terrain.max() + 1, dtype=np.float32)[layout.terrain].T
    averager = members / members.sum(axis=1, keepdims=True)
    effects = solver @ centres
    for _ in range(HUBER_ROUNDS):
        residuals = centres - matrix @ effects
        scale = (averager @ abs(residuals))[layout.terrain]
        effects += 1.5 * solver @ np.clip(residuals, -EFFECT_CLIP * scale, EFFECT_CLIP * scale)
    excess = residuals - np.clip(residuals, -VARIANCE_CLIP * scale, VARIANCE_CLIP * scale)
    return effects.astype(float), (centres - excess).astype(float)


def _rough_variances(layout: Layout, residuals: Floats, squares: Floats) -> Floats:
    """The mean square of each stratum, which is at least its own variance."""
    variances = np.empty((layout.variances, residuals.shape[1]))
    ones: Floats = np.ones(len(residuals))
    for name, slots in layout.slots.items():
        if name != "ping":
            units = layout.units(name)
            stratum = unit_means(residuals, units)[units]
            residuals = residuals - stratum
            sums, counts = stratum**2, ones
        elif layout.pings.max() > 1:
            sums, counts = squares, layout.pings - 1.0
        else:
            sums, counts = residuals**2, ones
        for slot in np.unique(slots):
            cells = slots[layout.terrain] == slot
            if not (layout.freedom[slot] and counts[cells].any()):
                cells[:] = True
            variances[slot] = sums[cells].sum(axis=0) / counts[cells].sum()
    return np.maximum(variances, TINY)


def _off_boundary(layout: Layout, variances: Floats) -> tuple[Floats, Floats]:
    """Lift estimates near zero to a size that the data could hide. Also returns the doubt of each log."""
    variances, doubt = variances.copy(), np.empty_like(variances)
    noise = np.zeros((layout.terrain.max() + 1, variances.shape[1]))  # what inner components add to a mean
    inner_units = int(layout.starts[-1])
    for name, slots in reversed(layout.slots.items()):
        units = inner_units if name == "ping" else layout.units(name).max() + 1
        noise *= units / inner_units
        for slot in np.unique(slots):
            error, blur = np.sqrt(2 / max(layout.freedom[slot], 1)), noise[slots == slot].mean(axis=0)
            variances[slot] = np.maximum(variances[slot], error * blur / 2)
            doubt[slot] = np.minimum((error * (1 + blur / variances[slot])) ** 2, 2)
        noise, inner_units = noise + variances[slots], units
    return variances, doubt
