"""A few physical traits of each echo, measured so that speckle disturbs them little.

Ground returns a smooth rise and decay, multiplied by speckle. The two are parted by fitting a trend to the
echo's body, in logarithms. Each echo finds its own body, so only the times depend on where it lies.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ...arrays import Floats, Ints
from .descriptors import Kind, block_means, running_sums

BLOCKS = 128
TIMES = np.arange(BLOCKS) / BLOCKS
# Amplitudes are in floors. Where a window holds quiet stretches, noise has about this mean power.
NOISE_POWER = 12.0
ONSET_POWER = 12 * NOISE_POWER
CLEAR_OF_NOISE = 300 * NOISE_POWER  # from here up, change between pings is the ground's own
BODY = (0.1, 0.97)  # as shares of the area under the log envelope: past the rise, and short of the end
BODY_EDGE = 0.04
HEAD_LEAD = 1.4  # the head is this many of the body's standard deviations ahead of its middle
FRONT_SHARE = 0.15  # of the echo's area
TINY = 1e-6


class Trait(Enum):
    LOUDNESS = auto()  # log of the mean amplitude
    HEAD = auto()  # the trend's level early in the body
    LOG_LEVEL = auto()  # mean of the log amplitude, which heeds the faint tail
    ONSET = auto()  # when the echo first stands out of the noise: the tallest things
    FRONT = auto()  # when it begins in earnest
    RISE = auto()  # when a tenth of it has come
    LENGTH = auto()  # log of its standard deviation in time
    DECAY = auto()
    GLINT = auto()  # speckle's contrast, which is higher where a few scatterers outshine the rest
    GRAIN = auto()  # how fine the speckle is
    SWAY = auto()  # change between pings, against the sound at the same place
    FRONT_SWAY = auto()  # how much more of it the front has, as plants do over firm ground
    PATCHY_SWAY = auto()  # how unevenly it is spread
    SWAY_LOUDNESS = auto()  # the change is an echo too, of whatever moves
    SWAY_LENGTH = auto()
    LIKENESS = auto()  # of the speckle in other channels, which share it where scatterers are few

    @property
    def kind(self) -> Kind:
        return next(kind for kind, traits in _KINDS.items() if self in traits)


_KINDS = {
    Kind.LEVEL: (Trait.LOUDNESS, Trait.HEAD, Trait.LOG_LEVEL),
    Kind.ARRIVAL: (Trait.ONSET, Trait.FRONT, Trait.RISE),
    Kind.SHAPE: (Trait.LENGTH, Trait.DECAY),
    Kind.TEXTURE: (Trait.GLINT, Trait.GRAIN),
    Kind.CHANGE: (Trait.SWAY, Trait.FRONT_SWAY, Trait.PATCHY_SWAY, Trait.SWAY_LOUDNESS, Trait.SWAY_LENGTH),
    Kind.LIKENESS: (Trait.LIKENESS,),
}


@dataclass(frozen=True, eq=False)
class _Body:
    weights: Floats  # (echoes, blocks), adding up to 1
    level: Floats  # (echoes, 1) log amplitude
    decay: Floats  # (echoes, 1) its change over one standard deviation of the body's times
    trend: Floats  # (echoes, blocks) amplitude

    @staticmethod
    def of(logs: Floats) -> _Body:
        areas = np.maximum(logs - np.log(3 * NOISE_POWER) / 2, 0) + 1e-3
        passed = (areas.cumsum(axis=1) - areas / 2) / areas.sum(axis=1, keepdims=True)
        weights = np.clip(np.minimum(passed - BODY[0], BODY[1] - passed) / BODY_EDGE, TINY, 1)
        weights /= weights.sum(axis=1, keepdims=True)
        line = (TIMES - _mean(TIMES, weights)) / _length(weights)
        bend = line**2 - 1 - line * _mean(line**2 * line, weights)  # orthogonal to the level and the line
        level, decay = _mean(logs, weights), _mean(logs * line, weights)
        fitted = level + decay * line + bend * _mean(logs * bend, weights) / _mean(bend**2, weights)
        trend = np.exp(np.clip(fitted, 0, logs.max(axis=1, keepdims=True) + 1))
        return _Body(weights, level, decay, trend)

    def mean(self, values: Floats) -> Floats:
        return _mean(values, self.weights)


def measure_traits(amplitudes: Floats, neighbour: Ints) -> tuple[dict[Trait, Floats], Floats]:
    """Each trait as (echoes, 1), and the speckle from which `likeness` gives the last of them."""
    amplitudes = np.abs(amplitudes)
    steps = np.diff(amplitudes, prepend=amplitudes[:, :1])
    size, power, shared, step_power = (
        block_means(running_sums(values), BLOCKS)
        for values in (amplitudes, amplitudes**2, amplitudes * amplitudes[neighbour], steps**2)
    )
    logs = np.log(_smoothed(power) + NOISE_POWER) / 2
    body = _Body.of(logs)
    flattened = power / body.trend**2
    audible = _audible(size)
    traits = {
        Trait.LOUDNESS: np.log1p(size.mean(axis=1, keepdims=True)),
        Trait.HEAD: body.level - HEAD_LEAD * body.decay,
        Trait.LOG_LEVEL: logs.mean(axis=1, keepdims=True),
        Trait.ONSET: _onset(power),
        Trait.FRONT: _time_of_share(audible, 0.003),
        Trait.RISE: _time_of_share(audible, 0.1),
        Trait.LENGTH: np.log(_length(audible)),
        Trait.DECAY: body.decay,
        Trait.GLINT: np.log(1 + TINY - body.mean(size / body.trend) ** 2 / (body.mean(flattened) + TINY)),
        Trait.GRAIN: np.log(body.mean(step_power / body.trend**2) / (body.mean(flattened) + TINY) + TINY),
        Trait.LIKENESS: np.full_like(body.level, np.nan),
    }
    speckle = np.log(flattened / (body.mean(flattened) + TINY) + 0.1)
    speckle = (speckle - body.mean(speckle)) * np.sqrt(body.weights)
    return traits | _sway(body, audible, power, power[neighbour], shared), speckle


def likeness(speckle: Floats) -> Floats:
    """(pings, channels): each channel's correlation with the others together, or NaN if there are none."""
    others = speckle.sum(axis=1, keepdims=True) - speckle
    sizes = np.sqrt((speckle**2).sum(axis=2) * (others**2).sum(axis=2))
    return (speckle * others).sum(axis=2) / np.where(sizes > 0, sizes, np.nan)


def _sway(body: _Body, audible: Floats, power: Floats, other: Floats, shared: Floats) -> dict[Trait, Floats]:
    """From the mean square difference of two pings, once their overall gains are matched."""
    gain = body.mean(shared / body.trend**2) / (body.mean(other / body.trend**2) + TINY)
    gaps = np.maximum(_smoothed(power + gain**2 * other - 2 * gain * shared), 0) + 1e-4
    both = _smoothed(power + other) + NOISE_POWER
    clear = both / (both + CLEAR_OF_NOISE)
    against_trend, clear_body = np.log(gaps / body.trend**2), clear * body.weights
    typical = _mean(against_trend, clear_body)
    shares, moving = np.log(gaps / both), np.sqrt(gaps)
    front = np.exp(-audible.cumsum(axis=1) / audible.sum(axis=1, keepdims=True) / FRONT_SHARE)
    return {
        Trait.SWAY: _mean(shares, clear),
        Trait.FRONT_SWAY: _mean(shares, clear * front) - _mean(shares, clear),
        Trait.PATCHY_SWAY: np.log(_mean((against_trend - typical) ** 2, clear_body) + TINY),
        Trait.SWAY_LOUDNESS: np.log(moving.mean(axis=1, keepdims=True)),
        Trait.SWAY_LENGTH: np.log(_length(_audible(moving))),
    }


def _audible(sizes: Floats) -> Floats:
    """What stands above the noise. A trace of the rest keeps a silent echo measurable."""
    return np.maximum(sizes - np.sqrt(2 * NOISE_POWER), 0) + 1e-3 * sizes + TINY


def _onset(power: Floats) -> Floats:
    """From 0 to 1. The threshold is soft, so that a small change in the echo is a small change in time."""
    excess = (np.maximum.accumulate(power, axis=1) + NOISE_POWER) / ONSET_POWER
    return (1 / (1 + excess**4)).mean(axis=1, keepdims=True)


def _length(weights: Floats) -> Floats:
    return np.sqrt(_mean((TIMES - _mean(TIMES, weights)) ** 2, weights))


def _time_of_share(sizes: Floats, share: float) -> Floats:
    """By when this share of the area has come, from 0 to 1."""
    remaining = share * sizes.sum(axis=1, keepdims=True) - (sizes.cumsum(axis=1) - sizes)
    return np.clip(remaining / sizes, 0, 1).mean(axis=1, keepdims=True)


def _smoothed(values: Floats) -> Floats:
    """Over three blocks, which bridges the nulls of speckle."""
    padded = np.hstack([values[:, :1], values, values[:, -1:]])
    return (padded[:, :-2] + values + padded[:, 2:]) / 3


def _mean(values: Floats, weights: Floats) -> Floats:
    return (values * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
