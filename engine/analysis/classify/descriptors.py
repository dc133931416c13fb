"""Many plain measurements of each echo, which assume nothing about what sent it back."""

from enum import IntEnum

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel

PROFILE_POINTS = 96
LOG_PROFILE_POINTS = 24
SCALES = 7
FINEST_SCALE = 512  # as a share of the curve
QUANTILES = (0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1.0)
ENERGY_SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
PEAK_SHARES = (0.1, 0.25, 0.5, 0.75)
CHANGE_SHARES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)  # of the echo's area, from its front
REACHES = 0.5 ** np.arange(6, 0.5, -0.5)  # from the echo's middle, as shares of the curve


class Kind(IntEnum):
    PROFILE = 0  # amplitude along the curve
    LOG_PROFILE = 1
    ARRIVAL = 2  # by when each share of the energy has come
    LEVEL = 3  # log amplitudes. From here on, it does not matter where the echo lies
    SHAPE = 4  # durations, peakiness, and the curve about the echo's middle. From here on, nor does gain
    TEXTURE = 5  # roughness by scale
    CHANGE = 6  # from one ping to the next
    LIKENESS = 7  # from one channel to the others


def describe_echoes(amplitudes: Floats) -> dict[Kind, Floats]:
    points = amplitudes.shape[1]
    strength = np.sqrt((amplitudes**2).mean(axis=1, keepdims=True))
    quantiles = np.sort(amplitudes, axis=1)[:, np.round(np.multiply(QUANTILES, points - 1)).astype(int)]
    excess = amplitudes - quantiles[:, [1]]
    times = _energy_times(excess)
    peaks = excess.max(axis=1, keepdims=True)
    widths = _count_below(-excess, -peaks * PEAK_SHARES) / points
    sums = running_sums(amplitudes)
    about_middle = _means_about(sums, times[:, [2]], np.concatenate([-REACHES[::-1], [0], REACHES]))
    return {
        Kind.PROFILE: block_means(sums, PROFILE_POINTS),
        Kind.LOG_PROFILE: np.arcsinh(block_means(sums, LOG_PROFILE_POINTS)),
        Kind.ARRIVAL: times,
        Kind.LEVEL: np.arcsinh(np.hstack([quantiles, strength])),
        Kind.SHAPE: np.hstack(
            [
                np.log(np.hstack([np.diff(times), widths]) + 1 / points),
                np.arcsinh(np.hstack([quantiles[:, 3:], about_middle])) - np.arcsinh(strength),
            ]
        ),
        Kind.TEXTURE: np.hstack(
            [_roughness(sums, strength + 1), _roughness(running_sums(np.arcsinh(amplitudes)), np.ones(1))]
        ),
    }


@kernel()
def running_sums(amplitudes: Floats) -> Floats:
    sums = np.empty((len(amplitudes), amplitudes.shape[1] + 1))
    for row in range(len(amplitudes)):
        total = sums[row, 0] = 0.0
        for point in range(amplitudes.shape[1]):
            total += amplitudes[row, point]
            sums[row, point + 1] = total
    return sums


@kernel()
def _count_below(values: Floats, limits: Floats) -> Ints:
    """How many of each row's values lie below each of its limits."""
    counts = np.empty(limits.shape, np.int64)
    for row, place in np.ndindex(limits.shape):
        count, limit = 0, limits[row, place]
        for point in range(values.shape[1]):
            count += values[row, point] < limit
        counts[row, place] = count
    return counts


def block_means(sums: Floats, blocks: int) -> Floats:
    """Short curves repeat their points, so that every channel has the same features."""
    points = sums.shape[1] - 1
    starts = np.arange(blocks) * points // blocks
    stops = np.maximum(np.arange(1, blocks + 1) * points // blocks, starts + 1)
    return (sums[:, stops] - sums[:, starts]) / (stops - starts)


def _energy_times(amplitudes: Floats) -> Floats:
    """By when each share of the energy has arrived, from 0 to 1."""
    energy = running_sums(amplitudes**2)
    points = _count_below(energy, energy[:, -1:] * ENERGY_SHARES) - 1  # less the sum of no points
    return np.maximum(points, 0) / amplitudes.shape[1]


def _means_about(sums: Floats, middles: Floats, offsets: Floats) -> Floats:
    """Means between offsets from each echo's middle. Past the curve's ends, its end stands in."""
    points = sums.shape[1] - 1
    edges = np.round((middles + offsets) * points).astype(int)
    starts = np.clip(edges[:, :-1], 0, points - 1)
    stops = np.clip(edges[:, 1:], starts + 1, points)
    return (np.take_along_axis(sums, stops, 1) - np.take_along_axis(sums, starts, 1)) / (stops - starts)


def _roughness(sums: Floats, level: Floats) -> Floats:
    """Log size of the curve's bends at each scale, doubling from the finest: their mean, and their rms."""
    widths = np.round(2.0 ** np.arange(SCALES) / FINEST_SCALE * (sums.shape[1] - 1))
    return np.log(_bends(sums, np.maximum(widths, 1).astype(np.int64)) / level + 1e-5)


@kernel()
def _bends(sums: Floats, widths: Ints) -> Floats:
    """From second differences of three means side by side, which move on by half their width."""
    sizes = np.empty((len(sums), 2 * len(widths)))
    for row, scale in np.ndindex(len(sums), len(widths)):
        step = max(int(widths[scale]) // 2, 1)
        width = min(int(widths[scale]), 2 * step)
        own, count, total, squares = sums[row], 0, 0.0, 0.0
        for at in range(0, len(own) - 3 * width, step):
            bend = abs(own[at + 3 * width] - own[at] + 3 * (own[at + width] - own[at + 2 * width]))
            count, total, squares = count + 1, total + bend, squares + bend**2
        sizes[row, 2 * scale] = total / max(count, 1) / width
        sizes[row, 2 * scale + 1] = np.sqrt(squares / max(count, 1)) / width
    return sizes


def describe_change(amplitudes: Floats, neighbour: Ints) -> Floats:
    """How each echo differs from its neighbour, which is another row."""
    strength = np.sqrt((amplitudes**2).mean(axis=1, keepdims=True) + 1)
    echo = amplitudes / strength
    gaps, sizes = np.abs(echo - echo[neighbour]), np.abs(echo) + np.abs(echo[neighbour]) + 1 / strength
    gap_sums, size_sums = running_sums(gaps), running_sums(sizes)
    edges = _count_below(size_sums, size_sums[:, -1:] * CHANGE_SHARES)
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
    return np.log(shares + 1e-4)
