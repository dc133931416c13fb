"""Simultaneous bands, their scores (SimBaS and GBPV), and the Bayesian false discovery rate."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats

FEWEST_UNITS = 5  # independent footprints or groups in a terrain, below which nothing is flagged

FEWEST_DRAWS = 40  # for the tail of a posterior band


@dataclass(frozen=True, eq=False)
class Bands:
    """An effect along the echo. The band leaves out zero just where SimBaS is below 1 - level."""

    estimate: Floats
    lower: Floats
    upper: Floats
    pointwise_lower: Floats
    pointwise_upper: Floats
    simbas: Floats

    @property
    def flagged(self) -> Bools:
        return (self.lower > 0) | (self.upper < 0)

    @property
    def gbpv(self) -> float:
        """The global Bayesian p-value, for the effect being zero everywhere."""
        return float(self.simbas.min())


def posterior_bands(draws: Floats, level: float) -> Bands:
    """The paper's model-based bands, from (draws, points)."""
    mean, spread = draws.mean(axis=0, dtype=np.float64), draws.std(axis=0, dtype=np.float64)
    if len(draws) < FEWEST_DRAWS:
        limit = np.full(len(mean), np.inf)
        return Bands(mean, -limit, limit, -limit, limit, np.ones(len(mean)))
    spread = np.maximum(spread, max(1e-9 * float(np.abs(mean).max()), 1e-300))
    maxima = (np.abs(draws - mean) / spread).max(axis=1)
    half_width = critical_value(maxima, level) * spread
    ranks = np.round(np.array([1 - level, 1 + level]) / 2 * (len(draws) - 1)).astype(int)
    low, high = np.sort(draws, axis=0)[ranks]
    scores = band_scores(maxima, np.abs(mean) / spread)
    return Bands(mean, mean - half_width, mean + half_width, low, high, scores)


def critical_value(maxima: Floats, level: float) -> float:
    """What a standardised size must pass for its band score to fall below 1 - level."""
    return float(np.sort(maxima)[-math.ceil(round((1 - level) * len(maxima), 9))])


def band_scores(maxima: Floats, sizes: Floats) -> Floats:
    """SimBaS: the share of the maxima that reach each standardised size."""
    return (len(maxima) - np.searchsorted(np.sort(maxima), sizes)) / len(maxima)


def control_fdr(probability: Floats, rate: float) -> Bools:
    """Flag the most probable points, for as long as the expected share of false ones is at most `rate`."""
    cuts, counts = np.unique(-probability, return_counts=True)  # equal points stand or fall together
    false_share = np.cumsum((1 + cuts) * counts) / np.cumsum(counts)
    passing = cuts[false_share <= rate + 1e-12]
    return -probability <= passing.max(initial=-np.inf)


def stretches(flagged: Bools) -> list[slice]:
    """Each unbroken run of flagged points."""
    edges = np.flatnonzero(np.diff(flagged, prepend=False, append=False))
    return [slice(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]


def share_text(flagged: Bools) -> str:
    share = flagged.mean()
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def probability_text(probability: float) -> str:
    return "< 0.001" if probability < 0.001 else f"{probability:.3f}"
