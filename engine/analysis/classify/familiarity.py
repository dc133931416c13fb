"""Is a footprint like any terrain that was trained on?

Every trait that is watched adds false alarms, and a difference in one would drown among hundreds of speckled
features. So loudness, in which grounds differ most, leads; a few other traits follow; and all the
descriptors together count for little more.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...signal.curves import Curves
from .descriptors import Kind
from .features import Features, FeatureScale, measure_pings
from .traits import Trait

FALSE_ALARMS = 0.05  # the most of known terrain that is meant to be called unfamiliar
POOLED_FOOTPRINTS = 40  # the weight of the other terrains in a terrain's spread
WILDEST = 2.5  # times the distance from the median that nine footprints in ten keep within
FEWEST_TESTED = 4
TAIL_FOOTPRINTS = 27  # beyond the false alarms, from which the tail of the distances is judged
FAULTY_SHARE = 0.035  # this much of a survey may lie at any distance, without raising the limit
TRAIT_WEIGHTS = {
    Trait.LOUDNESS: 1.5,
    **dict.fromkeys((Trait.HEAD, Trait.SWAY_LOUDNESS), 0.5),
    **dict.fromkeys((Trait.ONSET, Trait.SWAY, Trait.LIKENESS), 0.25),
    **dict.fromkeys((Trait.LENGTH, Trait.GLINT), 0.125),
}
COLOUR_WEIGHT = 1.0  # shared among the channels' differences in level
DESCRIPTORS_WEIGHT = 1.0  # shared among the single ones, and again among their broad means
LEAST_GAIN_CHANGE_DB = 4.0


@dataclass(frozen=True, eq=False)
class Clouds:
    """Where each terrain's footprints lie. A terrain that was not trained on has NaN."""

    centres: Floats  # (terrains, traits)
    spreads: Floats

    @staticmethod
    def of(traits: Floats, terrain: Ints, terrains: int) -> Clouds:
        traits, members = _tamed(traits, terrain), np.eye(terrains)[terrain].T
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
    """What is watched in each footprint, NaN where unknown, and the weight of each."""
    known = features.average(np.isfinite(features.values).astype(float))
    means = features.average(np.nan_to_num(features.values).astype(float))
    means /= np.where(known > 0, known, np.nan)
    first = len(features.kinds) - len(features.traits)
    descriptors, kinds = means[..., :first], features.kinds[:first]
    fine = descriptors[..., kinds != Kind.PROFILE].reshape(len(means), -1)
    sets = [(_broad(descriptors, kinds), DESCRIPTORS_WEIGHT), (fine, DESCRIPTORS_WEIGHT)]
    for place, trait in enumerate(features.traits, first):
        common = means[:, :, place].mean(axis=1, keepdims=True)
        if trait in TRAIT_WEIGHTS:
            sets.append((common, TRAIT_WEIGHTS[trait]))
        if trait == Trait.LOG_LEVEL:
            sets.append((means[:, 1:, place] - common, COLOUR_WEIGHT))
    weights = [np.full(columns.shape[1], weight) / columns.shape[1] for columns, weight in sets]
    return np.hstack([columns for columns, _ in sets]), np.concatenate(weights)


def _broad(descriptors: Floats, kinds: Ints) -> Floats:
    """About a dozen means of like descriptors, over all channels."""

    def pooled(kind: Kind, parts: int) -> Floats:
        """(footprints, channels, parts)"""
        return np.stack(
            [part.mean(axis=2) for part in np.array_split(descriptors[..., kinds == kind], parts, 2)], 2
        )

    levels = pooled(Kind.LEVEL, 4)
    by_channel = [levels, pooled(Kind.LOG_PROFILE, 4), pooled(Kind.TEXTURE, 2)]
    by_channel.append(descriptors[..., kinds == Kind.ARRIVAL][..., [0, 2]])
    if Kind.CHANGE in kinds:
        by_channel.append(pooled(Kind.CHANGE, 1))
    colour = levels.mean(axis=2) - levels.mean(axis=(1, 2))[:, None]
    return np.hstack([np.concatenate(by_channel, axis=2).mean(axis=1), colour[:, 1:]])


def _tamed(traits: Floats, terrain: Ints) -> Floats:
    """With the wildest pulled in, or one faulty recording would make a terrain wide enough for anything."""
    medians = np.empty_like(traits)
    for place in np.unique(terrain):
        medians[terrain == place] = _known_quantile(traits[terrain == place], 0.5)
    gaps = traits - medians
    reach = np.fmax(WILDEST * _known_quantile(np.abs(gaps), 0.9), np.nan_to_num(gaps).std(axis=0))
    return medians + np.clip(gaps, -reach, reach)


def _known_quantile(rows: Floats, share: float) -> Floats:
    """Of each column's finite values. numpy's own loops over the columns, and warns of empty ones."""
    places = np.rint(share * (np.isfinite(rows).sum(axis=0) - 1)).astype(int)
    return np.sort(rows, axis=0)[places, np.arange(rows.shape[1])]


def _limits(nearest: Floats) -> Floats:
    """What a new footprint passes with probability FALSE_ALARMS.

    Squared distances are sums of squares, so their tail is close to exponential.
    A fitted tail varies less between surveys than the few largest distances do, and reaches past them.
    """
    nearest = nearest[:, np.isfinite(nearest).all(axis=0)]
    if (count := nearest.shape[1]) < FEWEST_TESTED:
        return np.full(2, np.log(100.0))
    tail = max(2, min(count // 2, int(FALSE_ALARMS * count) + TAIL_FOOTPRINTS))
    censored = min(int(FAULTY_SHARE * count), tail - 2)
    farthest = np.exp(-2 * np.sort(-nearest, axis=1))
    excess = np.minimum(farthest[:, :tail], farthest[:, [censored]]) - farthest[:, [tail]]
    rarity = (tail + 1) / (count + 1) / FALSE_ALARMS
    return np.log(farthest[:, tail] + excess.sum(axis=1) * (rarity ** (1 / (tail - censored)) - 1)) / 2


def _limit_of(limits: Floats, pings: Ints) -> Floats:
    return limits[(pings == 1).astype(int)]


def _levels(curves: Curves) -> Floats:
    """Each footprint's root mean square."""
    squares = np.nanmean(curves.values**2, axis=1, dtype=float)
    return np.sqrt(np.bincount(curves.footprint, squares) / np.bincount(curves.footprint))
