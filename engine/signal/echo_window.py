"""Find when the echoes arrive, from each footprint's typical ping."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from .filtering import Filtered, Sample, smoothed
from .pings import SMOOTHED_OVER_NOISE, find_pings
from .recipe import Trigger

ECHO_FLOOR = 0.03  # an echo lasts while it is above this share of its peak, and above the noise
WINDOW_MARGIN = 0.08
PINGS_PER_CLIP = 8
LEAK_RATIO = 4


@dataclass(frozen=True, eq=False)
class Profiles:
    """The typical ping of each footprint that has any."""

    seconds: Floats
    levels: Floats  # (footprints, seconds), smoothed
    noise: Floats  # (footprints,)

    @property
    def energy(self) -> float:
        """Of a typical footprint, above the noise."""
        return float(np.median(np.maximum(self.levels**2 - 2 * self.noise[:, None] ** 2, 0).sum(axis=1)))

    @property
    def loud_seconds(self) -> float:
        """How long a typical footprint stays loud."""
        floors = np.maximum(0.2 * self.levels.max(axis=1), SMOOTHED_OVER_NOISE * self.noise)
        loud = self.levels > floors[:, None]
        return float(np.median(loud.sum(axis=1)) * (self.seconds[1] - self.seconds[0]))


def typical_pings(
    sample: Sample,
    trigger: Trigger,
    earliest: float,
    latest: float,
    sooner: Mapping[Filtered, float] | None = None,
) -> Profiles | None:
    """From `earliest` to `latest` seconds after the pings, or as far as most recordings run.

    `sooner` gives the clips in which the next ping may come before `latest`.
    """
    found = [[(one, find_pings(one, trigger).seconds[:PINGS_PER_CLIP]) for one in clips] for clips in sample]
    found = [kept for clips in found if (kept := [(one, pings) for one, pings in clips if len(pings)])]
    if not found:
        return None
    recorded = np.quantile([max(one.clip.seconds - pings[0] for one, pings in clips) for clips in found], 0.2)
    first = found[0][0][0]
    seconds = np.arange(earliest, min(latest, recorded), first.step)
    if len(seconds) < 4:
        return None
    levels, noise = [], []
    for clips in found:
        stretches = []
        for one, pings in clips:
            places = np.rint((pings[:, None] + seconds - one.start) / one.step).astype(int)
            before_next = seconds < (sooner or {}).get(one, np.inf)
            stretches.append(_own_sound(one, trigger).take(places, mode="clip") * before_next)
        ordered = np.sort(np.vstack(stretches), axis=0)
        levels.append(ordered[(len(ordered) - 1) // 2])
        noise.append(np.median([one.noise_level(trigger.channels) for one, _ in clips]))
    return Profiles(seconds, smoothed(np.array(levels), first.smoothing // 2), np.array(noise))


def _own_sound(filtered: Filtered, trigger: Trigger) -> Floats:
    """Where bands take turns, each one's pulse leaks into the others. That is no echo."""
    envelope = filtered.envelope(trigger.channels)
    others = [channel for channel in filtered.signals if channel not in trigger.channels]
    if not others:
        return envelope
    return envelope * (smoothed(filtered.envelope(others), 2 * filtered.smoothing) < LEAK_RATIO * envelope)


def after_pulse(profiles: Profiles, width: float) -> Profiles:
    """Without the pulse, and without any ringing that is the same in all footprints."""
    upper = np.quantile(profiles.levels, 0.8, axis=0)
    rising = np.flatnonzero((np.diff(upper) >= 0) & (profiles.seconds[1:] > 1.15 * width))
    end = rising[0] if len(rising) else len(upper) - 2
    levels = profiles.levels[:, end:].copy()
    if len(levels) > 3:
        ringing = np.minimum.accumulate(np.median(levels, axis=0))
        levels[levels < 1.5 * ringing] = 0
    return Profiles(profiles.seconds[end:], levels, profiles.noise)


def _without_clicks(loud: Bools) -> Bools:
    """A click is loud at a time when no other footprint is."""
    reach = 4 + int(np.median(loud.sum(axis=1))) // 4
    witnesses = (smoothed(loud.astype(np.float32), 2 * reach) > 0).sum(axis=0)
    return loud & (witnesses > 1)


def echo_window(profiles: Profiles) -> tuple[float, float] | None:
    """Wide enough for the echoes of all footprints but the extreme few. None if few have any."""
    levels, seconds = profiles.levels, profiles.seconds
    floors = np.maximum(1.2 * SMOOTHED_OVER_NOISE * profiles.noise, ECHO_FLOOR * levels.max(axis=1))
    loud = levels > floors[:, None]
    loud = _without_clicks(loud) if len(loud) >= 8 else loud
    loud = loud[loud.any(axis=1)]
    if 3 * len(loud) < len(levels):
        return None
    extreme = len(loud) // 12
    start = seconds[np.sort(loud.argmax(axis=1))[extreme]]
    end = seconds[-1 - np.sort(loud[:, ::-1].argmax(axis=1))[extreme]]
    margin = WINDOW_MARGIN * (end - start) + 4 * (seconds[1] - seconds[0])
    return float(max(start - margin, seconds[0])), float(min(end + margin, seconds[-1]))
