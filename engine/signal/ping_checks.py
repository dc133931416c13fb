"""The quality of one footprint's pings, judged against the recipe."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import numpy as np

from ..arrays import Floats
from ..readers.survey import Footprint, Rows
from .flags import Flag
from .recipe import Channel, Recipe

ECHO_OVER_NOISE = 2.0  # in the loudest stretch of the window
LEAST_RECORDED = 0.9  # of the echo window, for a ping to count as whole
STRETCHES = 16
LOST_PULSE = 0.2  # against the other channels' pulses
LOST_NOISE = 0.3  # against its level in training, and the other channels' noise
CLEAR_ECHO = 10.0  # over the noise: with this in one band, the others should hold something


@dataclass(frozen=True, eq=False)
class Heard:
    """One channel of a footprint."""

    envelopes: Floats
    facts: np.ndarray  # PING_FACTS for each
    stride: int  # one ping in this many was kept

    @cached_property
    def noise(self) -> float:
        return _middle(self.facts["noise"])

    @cached_property
    def pulse(self) -> float:
        return _middle(self.facts["pulse"])

    @cached_property
    def echo(self) -> float:
        """In the loudest stretch. A ping from a noisier recording is scaled to the usual noise."""
        noise = self.facts["noise"]
        scales = np.divide(self.noise, noise, out=np.ones(len(noise)), where=noise > 2 * self.noise)
        weights = (scales**2 / len(scales)).astype(np.float32)
        power = np.einsum("ij,ij,i->j", self.envelopes, self.envelopes, weights)
        length = len(power) // STRETCHES
        return float(power[: length * STRETCHES].reshape(STRETCHES, length).mean(axis=1).max()) ** 0.5

    @property
    def has_echo(self) -> bool:
        # Fewer pings average the noise less.
        return self.echo > (ECHO_OVER_NOISE + 0.7 / len(self.envelopes)) * self.noise

    @property
    def is_stray(self) -> bool:
        """Whether it is no more than the rest of the recording could have put in the band."""
        return np.fmax(self.pulse, self.echo) < ECHO_OVER_NOISE * _middle(self.facts["stray"])


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])


def missing_channels(heard: Mapping[int, Heard], recipe: Recipe) -> list[int]:
    """Bands that were recorded, but in which nothing was sent, or which were filtered out."""
    channels = recipe.channels
    pulses = {p: one.pulse / level.typical for p, one in heard.items() if (level := channels[p].pulse)}
    noises = {p: one.noise / level.typical for p, one in heard.items() if (level := channels[p].noise)}
    clear = any(one.has_echo and one.echo > CLEAR_ECHO * one.noise for one in heard.values())

    def is_missing(place: int, one: Heard) -> bool:
        if one.is_stray and _gain_change(one, channels[place]):
            return True
        if place in pulses:
            return pulses[place] < LOST_PULSE * max(pulses.values())
        # A filter takes a band's noise along with its echo.
        hushed = place in noises and noises[place] < LOST_NOISE * min(max(noises.values()), 1)
        faint = one.echo < LOST_PULSE * max(other.echo for other in heard.values())
        return (hushed and faint) or (clear and not one.has_echo)

    return [place for place, one in heard.items() if is_missing(place, one)]


def ping_flags(
    footprint: Footprint, heard: Mapping[int, Heard], recipe: Recipe, pinged: bool
) -> Iterator[Flag]:
    name = footprint.name
    if not pinged:
        yield Flag(name, "no echo", "It holds no pings, only noise or some other sound.")
        return
    if not any(one.has_echo for one in heard.values()):
        yield Flag(name, "no echo", "Nothing in the echo window stands above the noise.")
    # Noise with no sonar in it says nothing of the bands or the gain.
    channels = recipe.channels
    sounding = [(one, channels[p]) for p, one in heard.items() if one.has_echo or channels[p].pulse]
    missing = [channel.name for place, channel in enumerate(channels) if place not in heard]
    if missing and sounding:
        yield Flag(name, "missing band", f"Nothing was heard in {', '.join(missing)}.")
    if change := next(filter(None, starmap(_gain_change, sounding)), None):
        yield Flag(name, "changed gain", change)
    facts = max((one.facts for one in heard.values()), key=lambda facts: (facts["clipped"].sum(), len(facts)))
    if facts["clipped"].any():
        yield Flag(
            name, "clipping", f"The echo is clipped in {facts['clipped'].sum()} of {len(facts)} pings."
        )
    if not recipe.bands_apart and (
        missed := max(_missed_pings(footprint, one, recipe.channels[p].source) for p, one in heard.items())
    ):
        yield Flag(name, "missed pings", f"Pings that should be there were not found: {missed}.")
    if any(one.facts["has_gaps"].any() for one in heard.values()):
        yield Flag(name, "gaps", "Missing samples were treated as silence.")
    if facts["recorded"].min() < LEAST_RECORDED:
        yield Flag(name, "gaps", "The recording does not cover the whole echo window.")


def _gain_change(heard: Heard, channel: Channel) -> str | None:
    """The pulse shows the gain. Where there is none, or clipping may hold it down, the noise does."""
    witnesses = {"outgoing pulse": (channel.pulse, heard.pulse)}
    # Rounding may hide the hiss, so it can show only that the gain has fallen.
    telling = heard.facts["hissing"].mean() > 0.5 or (channel.noise and heard.noise < channel.noise.typical)
    if telling and (not channel.pulse or heard.facts["overloaded"].mean() > 0.5):
        witnesses["background noise"] = (channel.noise, heard.noise)
    changes = [
        (decibels, witness)
        for witness, (level, now) in witnesses.items()
        if level and now > 0 and abs(decibels := 20 * np.log10(now / level.typical)) > level.tolerance_db
    ]
    if not changes:
        return None
    decibels, witness = max(changes)
    return (
        f"The {witness} in {channel.name} is "
        f"{abs(decibels):.0f} dB {'louder' if decibels > 0 else 'quieter'} than in the training data."
    )


def _missed_pings(footprint: Footprint, heard: Heard, source: str) -> int:
    """Rows in which no ping was found, and holes in a steady rhythm."""
    if heard.stride > 1:
        return 0
    origins = heard.facts["origin"]
    rows = sum(
        len(one.values) for one in footprint.recordings if isinstance(one, Rows) and one.channel == source
    )
    if rows:
        return max(rows - len(origins), 0)
    intervals = np.diff(origins["seconds"])[np.diff(origins["recording"]) == 0]
    if len(intervals) < 4 or _middle(intervals) <= 0:
        return 0
    beats = intervals / _middle(intervals)
    if np.mean(np.abs(beats - 1) < 0.05) < 0.6:
        return 0
    return int((np.rint(beats) - 1)[(beats > 1.9) & (np.abs(beats - np.rint(beats)) < 0.1)].sum())
