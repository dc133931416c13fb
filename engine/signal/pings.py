"""Find the pings in a filtered clip, as its recipe says."""

from bisect import bisect, insort
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats, Ints
from .filtering import Filtered, smoothed
from .recipe import Pulse, Trigger

PULSE_OVER_NOISE = 3.5
SMOOTHED_OVER_NOISE = 2.2
LEAST_LIKENESS = 0.85  # correlation with the pulse's shape
PULSE_LEVEL_RATIO = 1.7  # how far one recording's pulses may differ
ECHO_UNDER_PEAK = 0.1
FAINTEST_ECHO = 0.12  # in energy, against the recording's usual echo
FRONT_ENERGY = 0.05  # the share of an echo that lies before its front


@dataclass(frozen=True, eq=False)
class Pings:
    seconds: Floats  # from the clip's start, in order
    levels: Floats
    threshold: float


@dataclass(frozen=True, eq=False)
class Bursts:
    """Stretches of sound with quiet between them, as places in an envelope."""

    starts: Ints
    stops: Ints
    energies: Floats

    @property
    def usual_energy(self) -> float:
        """Of the loud bursts, however many faint ones there are, and despite a knock."""
        loudest = np.sort(self.energies)
        weights = np.cumsum(np.sqrt(loudest))
        return float(loudest[np.searchsorted(weights, weights[-1] / 2)])

    def take(self, keep: np.ndarray) -> Bursts:
        return Bursts(self.starts[keep], self.stops[keep], self.energies[keep])


def find_pings(filtered: Filtered, trigger: Trigger) -> Pings:
    if trigger.alignment == "start":
        return Pings(np.zeros(1), np.ones(1), 0.0)
    if trigger.pulse is not None:
        return _pulses(filtered, trigger, trigger.pulse)
    return _echo_fronts(filtered, trigger)


def pulse_matches(filtered: Filtered, trigger: Trigger, pulse: Pulse) -> tuple[Pings, Floats]:
    """Everything that is shaped like the pulse, glints included, with how alike each is."""
    envelope = filtered.envelope(trigger.channels)
    threshold = trigger.threshold or max(
        PULSE_OVER_NOISE * filtered.noise_level(trigger.channels),
        min(0.1 * pulse.share * float(envelope.max()), 0.3 * pulse.level),
    )
    offsets = np.arange(pulse.seconds[0], pulse.seconds[-1], filtered.step)
    shape = np.interp(offsets, pulse.seconds, pulse.shape).astype(np.float32)
    shape -= shape.mean()
    envelope = np.pad(envelope, len(shape))
    fitted = np.correlate(envelope, shape / (shape @ shape))  # the height of a pulse placed here
    loud = np.flatnonzero(fitted[1:-1] > 0.7 * threshold) + 1
    tops = loud[(fitted[loud] > fitted[loud - 1]) & (fitted[loud] >= fitted[loud + 1])]
    stretches = sliding_window_view(envelope, len(shape))[tops]
    likeness = fitted[tops] * shape.std() / stretches.std(axis=1)
    keep = (likeness > LEAST_LIKENESS) & (stretches.max(axis=1, initial=0) > threshold)
    tops = tops[keep]
    places = tops + _vertex(fitted[tops - 1], fitted[tops], fitted[tops + 1]) - len(shape)
    seconds = filtered.start + places * filtered.step - offsets[0]
    return Pings(seconds, fitted[tops], threshold), likeness[keep]


def _pulses(filtered: Filtered, trigger: Trigger, pulse: Pulse) -> Pings:
    matches, likeness = pulse_matches(filtered, trigger, pulse)
    if len(matches.seconds) < 2:
        return matches
    hold = trigger.hold if filtered.clip.row is None else np.inf
    unlike = 1 - likeness
    leaders = _leaders(matches, _clutter(filtered, trigger, pulse, matches), pulse.level, hold)
    level = _repeated_level(matches.levels[leaders], pulse.level)
    strays = np.abs(np.log(matches.levels / level))
    near = strays < np.log(PULSE_LEVEL_RATIO)
    near &= unlike < 0.04 + 3 * np.median(unlike[leaders][near[leaders]])
    doubts = strays + 3 * unlike
    if len(leaders) > 2:  # the first sound may be an echo whose pulse came before the recording began
        near &= (matches.seconds > hold) | (doubts < 0.08 + 4 * np.median(doubts[leaders]))
    doubts[leaders] -= 0.2
    best_first = np.flatnonzero(near)[np.argsort(doubts[near], kind="stable")]
    chosen = _spaced(matches.seconds, best_first, hold)
    return Pings(matches.seconds[chosen], matches.levels[chosen], matches.threshold)


def _leaders(matches: Pings, clutter: Floats, expected: float, hold: float) -> list[int]:
    """A glint follows its pulse, so the first of each cluster shows how loud this recording's pulses are."""
    leaders = _spaced(matches.seconds, range(len(clutter)), hold)
    # Unless the recording began in mid-ping, and each glint then hid the next pulse.
    usual = np.abs(np.log(matches.levels / expected)) < 0.15
    clearer = np.flatnonzero(usual & (clutter < np.median(clutter[leaders]) / 2 - 0.02))
    others = _spaced(matches.seconds, clearer, hold)
    return others if len(others) >= max(len(leaders) - 1, 2) else leaders


def _clutter(filtered: Filtered, trigger: Trigger, pulse: Pulse, matches: Pings) -> Floats:
    """How loud it is just after each match, above the noise and against the match itself."""
    offsets = pulse.seconds[-1] * np.linspace(1.2, 4, 12)
    places = ((matches.seconds[:, None] + offsets - filtered.start) / filtered.step).astype(int)
    after = filtered.envelope(trigger.channels).take(places, mode="clip").mean(axis=1)
    return np.maximum(after - filtered.noise_level(trigger.channels), 0) / matches.levels


def _spaced(seconds: Floats, preference: Iterable[int], hold: float) -> list[int]:
    """Take places in order of preference, passing over those too near one that is taken."""
    times = seconds.tolist()
    taken: list[int] = []
    for place in preference:
        slot = bisect(taken, place)
        if all(abs(times[place] - times[other]) >= hold for other in taken[max(slot - 1, 0) : slot + 1]):
            insort(taken, place)
    return taken


def _repeated_level(levels: Floats, expected: float) -> float:
    """Of the levels that recur, the one nearest to what is expected."""
    logs = np.sort(np.log(levels))
    first, last = np.searchsorted(logs, logs - 0.25), np.searchsorted(logs, logs + 0.25)
    common = np.flatnonzero(2 * (last - first) >= (last - first).max())
    nearest = common[np.argmin(np.abs(logs[common] - np.log(expected)))]
    return float(np.exp(logs[(first[nearest] + last[nearest] - 1) // 2]))


def _vertex(before: Floats, at: Floats, after: Floats) -> Floats:
    """How far from the middle point a parabola through three points peaks."""
    bend = before - 2 * at + after
    return np.divide(before - after, 2 * bend, out=np.zeros(len(at)), where=bend < 0)


def echo_envelope(filtered: Filtered, trigger: Trigger) -> tuple[Floats, float]:
    """The smoothed envelope in which echoes are sought, and the level that they must pass."""
    envelope = smoothed(filtered.envelope(trigger.channels), filtered.smoothing)
    noise = filtered.noise_level(trigger.channels)
    return envelope, trigger.threshold or max(
        SMOOTHED_OVER_NOISE * noise, ECHO_UNDER_PEAK * float(envelope.max())
    )


def bursts(envelope: Floats, threshold: float, quiet: float) -> Bursts:
    """Sounds that are parted by fewer than `quiet` places are one burst."""
    loud = np.flatnonzero(envelope > threshold)
    if not len(loud):
        return Bursts(loud, loud, np.zeros(0))
    firsts = np.concatenate([[0], np.flatnonzero(np.diff(loud) > max(quiet, 1)) + 1])
    energies = np.add.reduceat(envelope[loud].astype(np.float64) ** 2, firsts)
    return Bursts(loud[firsts], loud[np.append(firsts[1:], len(loud)) - 1] + 1, energies)


def loud_bursts(envelope: Floats, threshold: float, quiet: float) -> Bursts:
    found = bursts(envelope, threshold, quiet)
    return found.take(found.energies >= FAINTEST_ECHO * found.usual_energy) if len(found.starts) else found


def _echo_fronts(filtered: Filtered, trigger: Trigger) -> Pings:
    smooth, threshold = echo_envelope(filtered, trigger)
    hold = trigger.hold if filtered.clip.row is None else np.inf
    echoes = loud_bursts(smooth, threshold, hold / filtered.step)
    begun = filtered.start + echoes.starts * filtered.step > 0  # or the recording began in mid-echo
    if begun.any():
        echoes = echoes.take(begun)
    if not len(echoes.starts):
        return Pings(np.zeros(0), np.zeros(0), threshold)

    # Where an echo crosses the threshold is chancy, so pings are lined up on their whole shape.
    span = int(np.median(echoes.stops - echoes.starts))
    envelope = np.pad(filtered.envelope(trigger.channels), 3 * span)
    stretches = sliding_window_view(envelope, 2 * span)
    firsts = echoes.starts + 3 * span - span // 2
    places = firsts + _lags(stretches[firsts], int(np.argsort(echoes.energies)[len(firsts) // 2]))
    power = (stretches[np.rint(places).astype(int)] ** 2).mean(axis=0)
    energy = np.cumsum(np.maximum(power - filtered.noise_level(trigger.channels) ** 2, 0))
    front = np.interp(FRONT_ENERGY * energy[-1], energy, np.arange(len(energy)))
    seconds = filtered.start + (places + front - 3 * span) * filtered.step
    return Pings(seconds, np.sqrt(echoes.energies * filtered.step), threshold)


def _lags(stretches: Floats, reference: int) -> Floats:
    """How much later each stretch is than the reference one."""
    length = stretches.shape[1]
    spectra = scipy.fft.rfft(stretches, 2 * length)
    products = scipy.fft.irfft(spectra * spectra[reference].conj())
    reach = length // 2
    products = np.roll(products, reach + 1, axis=1)[:, : 2 * reach + 3]
    best, rows = products[:, 1:-1].argmax(axis=1) + 1, np.arange(len(products))
    refined = _vertex(products[rows, best - 1], products[rows, best], products[rows, best + 1])
    return best + np.clip(refined, -1, 1) - reach - 1
