"""Bands that resample whole footprints or groups: a studentised wild bootstrap with a floor on the spread.

Speckle is skewed, so a sample that happens to miss the bright footprints has a low mean and a low spread at
once, and a plain studentised band is narrowest just where it is most wrong. Each point's standard error is
therefore held up to that of its neighbours, in the data and in every resample alike.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ..arrays import Bools, Floats, Ints
from .bands import Bands, band_scores, critical_value

# Webb's six-point multipliers: five footprints have too few patterns of plain signs.
MULTIPLIERS = np.sqrt(np.array([0.5, 1, 1.5], dtype=np.float32)) * np.array([[1], [-1]], dtype=np.float32)
NEIGHBOURHOOD = 0.12  # of the curve, to either side
FLOOR_GAIN = 1.25  # a harmonic mean of noisy standard errors runs low
LONG_SIDE, SHORT_SIDE = 2.0, 0.25  # a measured skewness is noisy, so it narrows far less than it widens
MOST_SKEW = 0.4  # of an estimate; more comes from one wild footprint, which has widened the band already
KNOTS = 128
CHUNK_VALUES = 2**16  # resamples are worked on in pieces that stay in the cache


@dataclass(frozen=True, eq=False)
class Estimate:
    """An effect, and each independent unit's part in its error. The squares of those sum to its variance."""

    curve: Floats  # (points,)
    errors: Floats  # (units, points)
    leverage: Floats  # (units,) each unit's share of its stratum
    stratum: Ints  # (units,) units whose errors were centred together
    other_terms: int  # how many more terms were fitted than there are strata
    resolution: float  # differences smaller than this are rounding

    @property
    def standard_error(self) -> Floats:
        return np.maximum(np.sqrt(np.square(self.errors).sum(axis=0)), self.resolution)


def resampled_bands(estimate: Estimate, level: float, resamples: int, seed: int) -> Bands:
    error, curve = estimate.standard_error, estimate.curve
    neighbours = _Neighbours(error > estimate.resolution)
    maxima, typical = _resampled_sizes(estimate, neighbours, resamples, seed)
    maxima = np.append(maxima, np.inf)  # the data count as one resample
    critical = critical_value(maxima, level)
    pointwise = min(float(np.quantile(typical, level)), critical)

    # Multipliers are symmetric, so the band is leant towards the long tail. Rows are below and above.
    skewness = neighbours.mean(((estimate.errors / error) ** 3).sum(axis=0)).clip(-MOST_SKEW, MOST_SKEW)
    towards = np.array([-skewness, skewness])
    stretch = np.exp(towards * np.where(towards > 0, LONG_SIDE, SHORT_SIDE)) * _lost_freedom_factor(estimate)
    # Whether an effect is zero is judged against its quiet neighbours, which keeps an echo's front edge
    # sharp. How large it may be is judged against its loud ones, since a rare early echo is easily missed.
    sharp = stretch * neighbours.held_up(error)
    broad = np.maximum(sharp, stretch * neighbours.mean(error))
    return Bands(
        curve,
        *_limits(curve, critical * sharp, critical * broad),
        *_limits(curve, pointwise * sharp, pointwise * broad),
        band_scores(maxima, np.abs(curve) / np.where(curve > 0, *sharp)),
    )


def untested_bands(estimate: Estimate, level: float, units: int) -> Bands:
    """For too few units to resample: Student's limits at Bonferroni's level, stretched to take in zero."""
    curve = estimate.curve
    tail = (1 - level) / (2 * len(curve))
    half_width = (stdtrit(units - 1, 1 - tail) if units > 1 else np.inf) * estimate.standard_error
    lower, upper = np.minimum(curve - half_width, 0), np.maximum(curve + half_width, 0)
    return Bands(curve, lower, upper, lower, upper, np.ones(len(curve)))


def _limits(curve: Floats, sharp: Floats, broad: Floats) -> tuple[Floats, Floats]:
    """The broad band, stopped short of zero wherever the sharp one has settled the sign."""
    sides = np.array([[-1], [1]])
    (sharp_lower, sharp_upper), (lower, upper) = curve + sides * sharp, curve + sides * broad
    return (
        np.where(sharp_lower > 0, np.maximum(lower, sharp_lower / 2), lower),
        np.where(sharp_upper < 0, np.minimum(upper, sharp_upper / 2), upper),
    )


def _lost_freedom_factor(estimate: Estimate) -> float:
    """Resamples refit only the strata's means. This is what the design's other terms cost a t test."""
    freedom = max(len(estimate.errors) - len(np.unique(estimate.stratum)), 1)
    return float(stdtrit(max(freedom - estimate.other_terms, 1), 0.99) / stdtrit(freedom, 0.99))


class _Neighbours:
    """Averages along the curve, with triangular weights. Points that never vary have no say."""

    def __init__(self, varies: Bools) -> None:
        points = np.flatnonzero(varies) if varies.any() else np.arange(len(varies))
        self._knots = points[:: -(-len(points) // KNOTS)]
        distance = np.abs(self._knots[:, None] - np.arange(len(varies))) / (NEIGHBOURHOOD * len(varies))
        weights = np.maximum(1 - distance, 1e-12)
        self._weights = (weights / weights.sum(axis=0)).astype(np.float32)

    def held_up(self, error: Floats) -> Floats:
        return np.maximum(error, FLOOR_GAIN / self.mean(1 / error))

    def mean(self, values: Floats) -> Floats:
        return values[..., self._knots] @ self._weights


def _resampled_sizes(
    estimate: Estimate, neighbours: _Neighbours, resamples: int, seed: int
) -> tuple[Floats, Floats]:
    """Each resample's largest standardised error, and a sample of those at single points."""
    scale = estimate.standard_error.max()  # float32 must hold the squares, whatever the data's units
    errors = (estimate.errors / scale).astype(np.float32)
    squares, least = np.square(errors), np.float32(estimate.resolution / scale) ** 2
    # A resample is centred again in each stratum; these are the terms of its variance, multiplied out.
    gain = (1 / (1 - estimate.leverage)).astype(np.float32)
    strata = []
    for stratum in np.unique(estimate.stratum):
        units = np.flatnonzero(estimate.stratum == stratum)
        share = estimate.leverage[units].astype(np.float32)
        pull = 2 * share * gain[units] - np.sum(share**2 * gain[units])
        strata.append((units, errors[units], pull))

    random = np.random.default_rng(seed)
    points = errors.shape[1]
    rows = max(16, CHUNK_VALUES // points)
    multipliers = random.choice(MULTIPLIERS.ravel(), (resamples, len(errors)))
    maxima, typical = [], []
    for chunk in np.split(multipliers, range(rows, resamples, rows)):
        variance = (np.square(chunk) * gain) @ squares
        total = np.zeros_like(variance)
        for units, own, pull in strata:
            shift = chunk[:, units] @ own
            total += shift
            shift *= (chunk[:, units] * pull) @ own
            variance -= shift
        sizes = np.abs(total) / neighbours.held_up(np.sqrt(np.maximum(variance, least)))
        maxima.append(sizes.max(axis=1))
        typical.append(sizes[:, :: -(-points // 16)])
    return np.concatenate(maxima).astype(float), np.concatenate(typical)
