"""Is a footprint like any terrain that was trained on?

A difference in one broad trait, such as loudness, would drown among hundreds of speckled features.
So about a dozen broad traits count for as much as all the fine features together.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...signal.curves import Curves
from .features import Features, FeatureScale, Kind, measure_pings

FALSE_ALARMS = 0.05  # the most of known terrain that is meant to be called unfamiliar
POOLED_FOOTPRINTS = 20  # the weight of the other terrains in a terrain's spread
FEWEST_TESTED = 4
LEAST_GAIN_CHANGE_DB = 4.0


@dataclass(frozen=True, eq=False)
class Clouds:
    """Where each terrain's footprints lie. A terrain that was not trained on has NaN."""

    centres: Floats  # (terrains, traits)
    spreads: Floats

    @staticmethod
    def of(traits: Floats, terrain: Ints, terrains: int) -> "Clouds":
        members = np.eye(terrains)[terrain].T
        sizes = members @ np.isfinite(traits)
        centres = members @ np.nan_to_num(traits) / np.where(sizes > 0, sizes, np.nan)
        squares = members @ np.nan_to_num(traits - centres[terrain]) ** 2
        pooled = squares.sum(axis=0) / np.maximum(sizes.sum(axis=0), 1) + 1e-6
        return Clouds(centres, np.sqrt((squares + POOLED_FOOTPRINTS * pooled) / (sizes + POOLED_FOOTPRINTS)))

    def log_distances(self, traits: Floats, weights: Floats) -> Floats:
        """(footprints, terrains), over the traits that are known."""
        distances = np.full((len(traits), len(self.centres)), np.inf)
        for place, (centre, spread) in enumerate(zip(self.centres, self.spreads, strict=True)):
            squares = ((traits - centre) / spread) ** 2
            known = np.isfinite(squares) @ weights
            np.divide(np.nan_to_num(squares) @ weights, known, out=distances[:, place], where=known > 0)
        return np.log(distances + 1e-9) / 2


@dataclass(frozen=True, eq=False)
class Familiarity:
    scale: FeatureScale
    clouds: Clouds
    limits: Floats  # (2,) on the log distance, with several pings and with one
    levels: Floats  # (terrains,) typical amplitude
    always_every_channel: bool

    def strangeness(self, features: Features) -> Floats:
        """Each footprint's distance from the nearest terrain, scaled so that above 1 it is unfamiliar."""
        nearest = self.clouds.log_distances(*_traits(features)).min(axis=1)
        return np.exp(nearest - _limit_of(self.limits, features.counts))

    def gain_change(self, curves: Curves) -> float | None:
        """By how many decibels one footprint is louder than a terrain that it would otherwise match."""
        level = _levels(curves)[0]
        best, change = 1.0, None
        for typical in self.levels[self.levels > 0] if level > 0 else ():
            if abs(decibels := 20 * np.log10(level / typical)) >= LEAST_GAIN_CHANGE_DB:
                undone = replace(curves, values=curves.values * np.float32(typical / level))
                if (strangeness := self.strangeness(measure_pings(undone, self.scale))[0]) < best:
                    best, change = strangeness, float(decibels)
        return change


def study_familiarity(
    curves: Curves, scale: FeatureScale, features: Features, folds: Ints
) -> tuple[Familiarity, Bools]:
    """Limits come from held-out footprints. Also says which are unfamiliar by the other folds' limits."""
    terrain, terrains = curves.footprints.terrain_index, len(curves.footprints.terrains)
    traits, weights = _traits(features)
    views = (traits, _traits(features.as_one_ping())[0])
    nearest, shown = np.zeros((2, len(terrain))), np.zeros(len(terrain), dtype=bool)
    held_out = [folds == fold for fold in np.unique(folds)]
    for held in held_out:
        clouds = Clouds.of(traits[~held], terrain[~held], terrains)
        nearest[:, held] = [clouds.log_distances(view[held], weights).min(axis=1) for view in views]
        shown[held] = np.isin(terrain[held], terrain[~held])
    unfamiliar = np.zeros(len(terrain), dtype=bool)
    for held in held_out:
        limits = _limits(nearest[:, shown & ~held])
        unfamiliar[held] = nearest[0, held] > _limit_of(limits, features.counts[held])
    levels = _levels(curves)
    familiarity = Familiarity(
        scale=scale,
        clouds=Clouds.of(traits, terrain, terrains),
        limits=_limits(nearest[:, shown]),
        levels=np.array([np.median(levels[terrain == place]) for place in range(terrains)]),
        always_every_channel=bool(features.channels_present.all(axis=1).mean() >= 1 - FALSE_ALARMS),
    )
    return familiarity, unfamiliar


def _traits(features: Features) -> tuple[Floats, Floats]:
    """Each footprint's broad traits and fine features, NaN where unknown, and the weight of each."""
    known = features.average(np.isfinite(features.values).astype(float))
    means = features.average(np.nan_to_num(features.values).astype(float))
    means /= np.where(known > 0, known, np.nan)

    def pooled(kind: Kind, parts: int) -> Floats:
        """(footprints, channels, parts)"""
        return np.stack(
            [part.mean(axis=2) for part in np.array_split(means[..., features.kinds == kind], parts, 2)], 2
        )

    levels = pooled(Kind.LEVEL, 4)
    by_channel = [levels, pooled(Kind.LOG_PROFILE, 4), pooled(Kind.TEXTURE, 2)]
    by_channel.append(means[..., features.kinds == Kind.ARRIVAL][..., [0, 2]])
    if Kind.CHANGE in features.kinds:
        by_channel.append(pooled(Kind.CHANGE, 1))
    colour = levels.mean(axis=2) - levels.mean(axis=(1, 2))[:, None]
    broad = np.hstack([np.concatenate(by_channel, axis=2).mean(axis=1), colour[:, 1:]])
    fine = means[..., features.kinds != Kind.PROFILE].reshape(len(means), -1)
    sizes = [broad.shape[1], fine.shape[1]]
    return np.hstack([broad, fine]), np.repeat(np.divide(1, sizes), sizes)


def _limits(nearest: Floats) -> Floats:
    """By rank, which is safe with many footprints, or by their spread, which reaches further with few."""
    nearest = nearest[:, np.isfinite(nearest).all(axis=0)]
    if (count := nearest.shape[1]) < FEWEST_TESTED:
        return np.full(2, np.log(100.0))
    reach = NormalDist().inv_cdf(1 - FALSE_ALARMS) * (1 + 2 / (count - 2))  # about Student's, for a new case
    by_spread = nearest.mean(axis=1) + reach * nearest.std(axis=1, ddof=1)
    return np.maximum(np.quantile(nearest, 1 - FALSE_ALARMS, axis=1, method="weibull"), by_spread)


def _limit_of(limits: Floats, pings: Ints) -> Floats:
    return limits[(pings == 1).astype(int)]


def _levels(curves: Curves) -> Floats:
    """Each footprint's root mean square."""
    squares = np.nanmean(curves.values**2, axis=1, dtype=float)
    return np.sqrt(np.bincount(curves.footprint, squares) / np.bincount(curves.footprint))
