"""What is measured on each ping: its profile, its shape about the echo, its texture, and how it changes.

Nothing here looks at labels or at how many pings a footprint has.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...signal.curves import Curves

PROFILE_POINTS = 96
LOG_PROFILE_POINTS = 24
STRETCHES = 6
FINEST_SCALE = 512  # as a share of the curve
QUANTILES = (0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1.0)
ENERGY_SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
REACHES = 0.5 ** np.arange(6, 0.5, -0.5)  # from the echo's middle, as shares of the curve
SHARE_WITH_REPEATS = 0.95


class Kind(IntEnum):
    PROFILE = 0  # amplitude along the curve
    LOG_PROFILE = 1
    LEVEL = 2  # log amplitudes that do not depend on where the echo lies
    TIMING = 3
    SHAPE = 4  # log amplitude about the echo's middle, against its level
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
    for channel in np.unique(curves.channel):
        echoes = curves.channel == channel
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


def _measure_echoes(amplitudes: Floats) -> dict[Kind, Floats]:
    sizes = np.abs(amplitudes)
    strength = np.sqrt((amplitudes**2).mean(axis=1, keepdims=True))
    ranks = np.round(np.multiply(QUANTILES, amplitudes.shape[1] - 1)).astype(int)
    ordered = np.sort(amplitudes, axis=1)
    times = _energy_times(amplitudes - ordered[:, ranks[1], None])
    sums = _running_sums(amplitudes)
    offsets = np.concatenate([-REACHES[::-1], [0], REACHES])
    return {
        Kind.PROFILE: _block_means(sums, PROFILE_POINTS),
        Kind.LOG_PROFILE: np.arcsinh(_block_means(sums, LOG_PROFILE_POINTS)),
        Kind.LEVEL: np.arcsinh(np.hstack([ordered[:, ranks], sizes.mean(axis=1, keepdims=True), strength])),
        Kind.TIMING: np.hstack([times, np.log(np.diff(times) + 1 / amplitudes.shape[1])]),
        Kind.SHAPE: np.arcsinh(_means_about(sums, times[:, [2]], offsets)) - np.arcsinh(strength),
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
    """Log size of the curve's bends at each scale, doubling from the finest: overall, and in each half."""
    points = sums.shape[1] - 1
    columns = []
    for share in 2.0 ** np.arange(7) / FINEST_SCALE:
        width = max(1, round(share * points))
        lag = min(width, 2)
        coarse = sums[:, :: width // lag]
        means = (coarse[:, lag:] - coarse[:, :-lag]) / (width // lag * lag)
        bends = (means[:, 2 * lag :] - 2 * means[:, lag:-lag] + means[:, : -2 * lag]) ** 2
        if not bends.size:
            bends = np.zeros((len(sums), 1))
        halves = _block_means(_running_sums(bends), 2)
        columns += [halves, halves.mean(axis=1, keepdims=True)]
    return np.log(np.sqrt(np.hstack(columns)) / level + 1e-5)


def _change(amplitudes: Floats, footprint: Ints) -> Floats:
    """How each echo differs from the next of its footprint; the last is compared with the one before."""
    rows = np.arange(len(footprint))
    has_next = np.append(footprint[1:] == footprint[:-1], False)
    has_previous = np.roll(has_next, 1)
    other = amplitudes[np.where(has_next, rows + 1, rows - has_previous)]
    squares, sizes = (amplitudes - other) ** 2, (amplitudes**2 + other**2) / 2 + 1
    by_stretch = [_block_means(_running_sums(part), STRETCHES) for part in (squares, sizes)]
    overall = [part.mean(axis=1, keepdims=True) for part in by_stretch]
    shares = np.hstack(
        [
            by_stretch[0] / by_stretch[1],
            overall[0] / overall[1],
            (squares / sizes).mean(axis=1, keepdims=True),
            (squares * sizes).sum(axis=1, keepdims=True) / (sizes**2).sum(axis=1, keepdims=True),
        ]
    )
    return np.where((has_next | has_previous)[:, None], np.log(shares + 1e-8) / 2, np.nan)
