"""What is measured on each ping: many plain descriptors, and a few physical traits.

Nothing here looks at labels or at how many pings a footprint has.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...signal.curves import Curves
from ...threads import parallel_map
from .descriptors import Kind, describe_change, describe_echoes
from .traits import BLOCKS, Trait, likeness, measure_traits

SHARE_WITH_REPEATS = 0.95
BATCH_VALUES = 2**17


@dataclass(frozen=True, eq=False)
class FeatureScale:
    """What the features take from the training survey."""

    floors: Floats  # (channels,) the amplitude below which logarithms turn linear
    with_change: bool  # off when footprints with one ping are common, or the count would give labels away
    with_traits: bool = False  # models of format 1 were trained without them

    @property
    def pings_a_look(self) -> int:
        return 2 if self.with_change else 1


@dataclass(frozen=True, eq=False)
class Features:
    """One row for each ping, sorted by footprint."""

    values: Floats  # (pings, channels, features): NaN for an absent channel, or where nothing can be compared
    footprint: Ints
    kinds: Ints  # (features,)
    traits: tuple[Trait, ...]  # the last features, in order

    @property
    def counts(self) -> Ints:
        return np.bincount(self.footprint)

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    @property
    def places(self) -> Ints:
        """Each ping's place in its footprint."""
        return np.arange(len(self.footprint)) - self.starts[self.footprint]

    @property
    def rows(self) -> Floats:
        """(pings, channels x features)"""
        return self.values.reshape(len(self.values), -1).astype(float)

    @property
    def channels_present(self) -> Bools:
        """(footprints, channels)"""
        return np.logical_or.reduceat(np.isfinite(self.values[:, :, 0]), self.starts)

    def average(self, per_ping: Floats) -> Floats:
        """The mean over each footprint's pings."""
        sums = np.add.reduceat(per_ping, self.starts)
        return sums / self.counts.reshape(-1, *[1] * (per_ping.ndim - 1))

    def take_footprints(self, keep: Bools) -> Features:
        rows = keep[self.footprint]
        return replace(self, values=self.values[rows], footprint=(np.cumsum(keep) - 1)[self.footprint[rows]])

    def thinned(self, pings: int) -> Features:
        """At most so many pings of each footprint, evenly spaced."""
        rows = (self.places * pings) % self.counts[self.footprint] < pings
        return replace(self, values=self.values[rows], footprint=self.footprint[rows])

    def as_one_ping(self) -> Features:
        """What would be known of each footprint from its first ping."""
        first = self.thinned(1)
        return replace(first, values=np.where(self.kinds == Kind.CHANGE, np.nan, first.values))

    def as_one_channel(self) -> Features:
        """What would be known of each footprint from one of its channels, taking them in turn."""
        present = self.channels_present
        turn = np.arange(len(present)) % present.sum(axis=1)
        kept = present & (np.cumsum(present, axis=1) - 1 == turn[:, None])
        known = kept[self.footprint, :, None] & (self.kinds != Kind.LIKENESS)
        return replace(self, values=np.where(known, self.values, np.nan))


def find_scale(curves: Curves) -> FeatureScale:
    floors = np.ones(len(curves.channels))
    for channel, extent in enumerate(curves.observed):
        sizes = np.abs(curves.values[curves.channel == channel][:, extent][:, ::3])
        if (sizes := sizes[sizes > 0]).size:
            floors[channel] = max(np.quantile(sizes, 0.02), 1e-4 * np.quantile(sizes, 0.99))
    repeated = np.unique(curves.footprint[curves.ping > 0])
    return FeatureScale(
        floors, len(repeated) >= SHARE_WITH_REPEATS * len(curves.footprints), with_traits=True
    )


def measure_pings(curves: Curves, scale: FeatureScale, threads: int | None = 1) -> Features:
    stride = curves.ping.max() + 1
    pings, row = np.unique(curves.footprint.astype(np.int64) * stride + curves.ping, return_inverse=True)
    channels, traits, cell = len(curves.channels), _traits_wanted(scale), _cells(curves)
    batches = list(_batches(curves, cell))
    measure = partial(_measure_batch, curves, scale, cell)
    # Classifying calls this from its own workers, and a pool for each call slows it down.
    results = map(measure, batches) if threads == 1 else parallel_map(measure, batches, threads)
    speckles = np.zeros((len(pings), channels, BLOCKS), np.float32)
    values = None
    for echoes, (table, kinds, speckle) in zip(batches, results, strict=True):
        if values is None:
            values = np.full((len(pings), channels, len(kinds)), np.nan, np.float32)
        places = row[echoes], curves.channel[echoes]
        values[places], speckles[places] = table, speckle
    assert values is not None
    if Trait.LIKENESS in traits:
        values[:, :, kinds == Kind.LIKENESS] = likeness(speckles)[:, :, None]
    return Features(values, pings // stride, kinds, traits)


def _measure_batch(
    curves: Curves, scale: FeatureScale, cell: Ints, echoes: Ints
) -> tuple[Floats, Ints, Floats]:
    """Each echo's features, but for its likeness to other channels; their kinds; and its speckle."""
    channel = curves.channel[echoes]
    amplitudes = curves.values[echoes].compress(curves.observed[channel[0]], 1) / scale.floors[channel, None]
    neighbour = _neighbours(cell[echoes])
    described = describe_echoes(amplitudes)
    if scale.with_change:
        described[Kind.CHANGE] = describe_change(amplitudes, neighbour)
    traits, speckle = measure_traits(amplitudes, neighbour)
    parts = [*described.items(), *((trait.kind, traits[trait]) for trait in _traits_wanted(scale))]
    table = np.hstack([part for _, part in parts])
    kinds = np.concatenate([np.full(part.shape[1], kind) for kind, part in parts])
    table[np.ix_(neighbour == np.arange(len(echoes)), kinds == Kind.CHANGE)] = np.nan
    return table, kinds, speckle


def _traits_wanted(scale: FeatureScale) -> tuple[Trait, ...]:
    possible = {Kind.CHANGE: scale.with_change, Kind.LIKENESS: len(scale.floors) > 1}
    return tuple(trait for trait in Trait if scale.with_traits and possible.get(trait.kind, True))


def _cells(curves: Curves) -> Ints:
    """A number for each row's footprint and channel."""
    return curves.footprint.astype(np.int64) * len(curves.channels) + curves.channel


def _neighbours(cell: Ints) -> Ints:
    """The next row of each row's cell. The last takes the one before, and a lone row itself."""
    rows = np.arange(len(cell))
    has_next = np.append(cell[1:] == cell[:-1], False)
    return np.where(has_next, rows + 1, rows - np.roll(has_next, 1))


def _batches(curves: Curves, cell: Ints) -> Iterator[Ints]:
    """Rows of one extent, in whole cells, few enough to keep working memory small."""
    first_alike = (curves.observed[:, None] == curves.observed).all(axis=2).argmax(axis=1)
    extents = first_alike[curves.channel]
    for extent in np.unique(extents):
        echoes = np.flatnonzero(extents == extent)
        batch = np.searchsorted(cell[echoes], cell[echoes]) * len(curves.x) // BATCH_VALUES
        yield from np.split(echoes, np.flatnonzero(np.diff(batch)) + 1)
