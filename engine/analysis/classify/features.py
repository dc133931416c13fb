"""What is measured on each ping: its profile, its shape about the echo, its texture, and how it changes.

Nothing here looks at labels or at how many pings a footprint has.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...signal.curves import Curves

PROFILE_POINTS = 96
LOG_PROFILE_POINTS = 24
SCALES = 7
FINEST_SCALE = 512  # as a share of the curve
QUANTILES = (0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1.0)
ENERGY_SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
PEAK_SHARES = (0.1, 0.25, 0.5, 0.75)
CHANGE_SHARES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)  # of the echo's area, from its front
REACHES = 0.5 ** np.arange(6, 0.5, -0.5)  # from the echo's middle, as shares of the curve
SHARE_WITH_REPEATS = 0.95
BATCH_VALUES = 2**17


class Kind(IntEnum):
    PROFILE = 0  # amplitude along the curve
    LOG_PROFILE = 1
    ARRIVAL = 2  # by when each share of the energy has come
    LEVEL = 3  # log amplitudes. From here on, it does not matter where the echo lies
    SHAPE = 4  # durations, peakiness, and the curve about the echo's middle. From here on, nor does gain
    TEXTURE = 5  # roughness by scale
    CHANGE = 6  # from one ping to the next


@dataclass(frozen=True, eq=False)
class FeatureScale:
    """What the features take from the training survey."""

    floors: Floats  # (channels,) the amplitude below which logarithms turn linear
    with_change: bool  # off when footprints with one ping are common, or the count would give labels away

    @property
    def pings_a_look(self) -> int:
        return 2 if self.with_change else 1


@dataclass(frozen=True, eq=False)
class Features:
    """One row for each ping, sorted by footprint."""

    values: Floats  # (pings, channels, features): NaN for an absent channel, and for a lone ping's change
    footprint: Ints
    kinds: Ints  # (features,)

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

    def take_footprints(self, keep: Bools) -> "Features":
        rows = keep[self.footprint]
        return Features(self.values[rows], (np.cumsum(keep) - 1)[self.footprint[rows]], self.kinds)

    def thinned(self, pings: int) -> "Features":
        """At most so many pings of each footprint, evenly spaced."""
        rows = (self.places * pings) % self.counts[self.footprint] < pings
        return Features(self.values[rows], self.footprint[rows], self.kinds)

    def as_one_ping(self) -> "Features":
        """What would be known of each footprint from its first ping."""
        first = self.thinned(1)
        return replace(first, values=np.where(self.kinds == Kind.CHANGE, np.nan, first.values))

    def as_one_channel(self) -> "Features":
        """What would be known of each footprint from one of its channels, taking them in turn."""
        present = self.channels_present
        turn = np.arange(len(present)) % present.sum(axis=1)
        kept = present & (np.cumsum(present, axis=1) - 1 == turn[:, None])
        return replace(self, values=np.where(kept[self.footprint, :, None], self.values, np.nan))


def find_scale(curves: Curves) -> FeatureScale:
    floors = np.ones(len(curves.channels))
    for channel, extent in enumerate(curves.observed):
        sizes = np.abs(curves.values[curves.channel == channel][:, extent][:, ::3])
        if (sizes := sizes[sizes > 0]).size:
            floors[channel] = max(np.quantile(sizes, 0.02), 1e-4 * np.quantile(sizes, 0.99))
    repeated = np.unique(curves.footprint[curves.ping > 0])
    return FeatureScale(floors, len(repeated) >= SHARE_WITH_REPEATS * len(curves.footprints))


def measure_pings(curves: Curves, scale: FeatureScale) -> Features:
    stride = curves.ping.max() + 1
    pings, row = np.unique(curves.footprint.astype(np.int64) * stride + curves.ping, return_inverse=True)
    values = kinds = None
    for channel, echoes in _batches(curves):
        amplitudes = curves.values[echoes][:, curves.observed[channel]] / scale.floors[channel]
        parts = _measure_echoes(amplitudes)
        if scale.with_change:
            parts[Kind.CHANGE] = _change(amplitudes, curves.footprint[echoes])
        if values is None:
            kinds = np.repeat(list(parts), [part.shape[1] for part in parts.values()])
            values = np.full((len(pings), len(curves.channels), len(kinds)), np.nan, np.float32)
        values[row[echoes], channel] = np.hstack(list(parts.values()))
    assert values is not None and kinds is not None
    return Features(values, pings // stride, kinds)


def _batches(curves: Curves) -> Iterator[tuple[int, Ints]]:
    """A channel and some of its rows, in whole footprints, few enough to keep working memory small."""
    for channel in np.unique(curves.channel):
        echoes = np.flatnonzero(curves.channel == channel)
        footprint = curves.footprint[echoes]
        batch = np.searchsorted(footprint, footprint) * len(curves.x) // BATCH_VALUES
        yield from ((channel, rows) for rows in np.split(echoes, np.flatnonzero(np.diff(batch)) + 1))


def _measure_echoes(amplitudes: Floats) -> dict[Kind, Floats]:
    points = amplitudes.shape[1]
    strength = np.sqrt((amplitudes**2).mean(axis=1, keepdims=True))
    quantiles = np.sort(amplitudes, axis=1)[:, np.round(np.multiply(QUANTILES, points - 1)).astype(int)]
    excess = amplitudes - quantiles[:, [1]]
    times = _energy_times(excess)
    peaks = excess.max(axis=1, keepdims=True)
    widths = np.column_stack([(excess > share * peaks).mean(axis=1) for share in PEAK_SHARES])
    sums = _running_sums(amplitudes)
    about_middle = _means_about(sums, times[:, [2]], np.concatenate([-REACHES[::-1], [0], REACHES]))
    return {
        Kind.PROFILE: _block_means(sums, PROFILE_POINTS),
        Kind.LOG_PROFILE: np.arcsinh(_block_means(sums, LOG_PROFILE_POINTS)),
        Kind.ARRIVAL: times,
        Kind.LEVEL: np.arcsinh(np.hstack([quantiles, strength])),
        Kind.SHAPE: np.hstack(
            [
                np.log(np.hstack([np.diff(times), widths]) + 1 / points),
                np.arcsinh(np.hstack([quantiles[:, 3:], about_middle])) - np.arcsinh(strength),
            ]
        ),
        Kind.TEXTURE: np.hstack(
            [_roughness(sums, strength + 1), _roughness(_running_sums(np.arcsinh(amplitudes)), np.ones(1))]
        ),
    }


def _running_sums(amplitudes: Floats) -> Floats:
    sums = np.zeros((len(amplitudes), amplitudes.shape[1] + 1))
    np.cumsum(amplitudes, axis=1, out=sums[:, 1:])
    return sums


def _block_means(sums: Floats, blocks: int) -> Floats:
    """Short curves repeat their points, so that every channel has the same features."""
    points = sums.shape[1] - 1
    starts = np.arange(blocks) * points // blocks
    stops = np.maximum(np.arange(1, blocks + 1) * points // blocks, starts + 1)
    return (sums[:, stops] - sums[:, starts]) / (stops - starts)


def _energy_times(amplitudes: Floats) -> Floats:
    """By when each share of the energy has arrived, from 0 to 1."""
    energy = np.cumsum(amplitudes**2, axis=1)
    return np.column_stack([(energy < share * energy[:, -1:]).mean(axis=1) for share in ENERGY_SHARES])


def _means_about(sums: Floats, middles: Floats, offsets: Floats) -> Floats:
    """Means between offsets from each echo's middle. Past the curve's ends, its end stands in."""
    points = sums.shape[1] - 1
    edges = np.round((middles + offsets) * points).astype(int)
    starts = np.clip(edges[:, :-1], 0, points - 1)
    stops = np.clip(edges[:, 1:], starts + 1, points)
    return (np.take_along_axis(sums, stops, 1) - np.take_along_axis(sums, starts, 1)) / (stops - starts)


def _roughness(sums: Floats, level: Floats) -> Floats:
    """Log size of the curve's bends at each scale, doubling from the finest: their mean, and their rms."""
    points = sums.shape[1] - 1
    columns = []
    for share in 2.0 ** np.arange(SCALES) / FINEST_SCALE:
        width = max(1, round(share * points))
        lag = min(width, 2)
        coarse = sums[:, :: width // lag]
        means = (coarse[:, lag:] - coarse[:, :-lag]) / (width // lag * lag)
        bends = np.abs(means[:, 2 * lag :] - 2 * means[:, lag:-lag] + means[:, : -2 * lag])
        count = max(bends.shape[1], 1)
        columns += [bends.sum(axis=1) / count, np.sqrt((bends**2).sum(axis=1) / count)]
    return np.log(np.column_stack(columns) / level + 1e-5)


def _change(amplitudes: Floats, footprint: Ints) -> Floats:
    """How each echo differs from the next of its footprint; the last is compared with the one before."""
    rows = np.arange(len(footprint))
    has_next = np.append(footprint[1:] == footprint[:-1], False)
    has_previous = np.roll(has_next, 1)
    neighbour = np.where(has_next, rows + 1, rows - has_previous)
    strength = np.sqrt((amplitudes**2).mean(axis=1, keepdims=True) + 1)
    echo = amplitudes / strength
    gaps, sizes = np.abs(echo - echo[neighbour]), np.abs(echo) + np.abs(echo[neighbour]) + 1 / strength
    gap_sums, size_sums = _running_sums(gaps), _running_sums(sizes)
    edges = np.column_stack([(size_sums < share * size_sums[:, -1:]).sum(axis=1) for share in CHANGE_SHARES])
    gap_parts, size_parts = (np.diff(np.take_along_axis(sums, edges, 1)) for sums in (gap_sums, size_sums))
    shares = np.column_stack(
        [
            gap_parts / (size_parts + 1e-12),
            gap_sums[:, -1] / size_sums[:, -1],
            (gaps / sizes).mean(axis=1),
            np.sqrt((gaps**2).sum(axis=1) / (sizes**2).sum(axis=1)),
            np.abs(np.log(strength / strength[neighbour])),
        ]
    )
    return np.where((has_next | has_previous)[:, None], np.log(shares + 1e-4), np.nan)
