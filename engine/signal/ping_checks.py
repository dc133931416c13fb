"""The quality of one footprint's pings, judged against the recipe."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..readers.survey import Footprint, Rows
from .flags import Flag
from .recipe import Recipe

ECHO_OVER_NOISE = 2.0  # in the loudest stretch of the window
LEAST_RECORDED = 0.9  # of the echo window, for a ping to count as whole
STRETCHES = 16
LOST_PULSE = 0.2  # against the other channels' pulses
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
        power = np.einsum("ij,ij->j", self.envelopes, self.envelopes) / len(self.envelopes)
        length = len(power) // STRETCHES
        return float(power[: length * STRETCHES].reshape(STRETCHES, length).mean(axis=1).max()) ** 0.5

    @property
    def has_echo(self) -> bool:
        # Fewer pings average the noise less.
        return self.echo > (ECHO_OVER_NOISE + 0.7 / len(self.envelopes)) * self.noise


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])


def missing_channels(heard: Mapping[int, Heard], recipe: Recipe) -> list[int]:
    """Bands that were recorded, but in which nothing was sent."""
    gains = {p: one.pulse / level.typical for p, one in heard.items() if (level := recipe.channels[p].pulse)}
    clear = any(one.has_echo and one.echo > CLEAR_ECHO * one.noise for one in heard.values())
    return [
        place
        for place, one in heard.items()
        if (gains[place] < LOST_PULSE * max(gains.values()) if place in gains else clear and not one.has_echo)
    ]


def ping_flags(
    footprint: Footprint, heard: Mapping[int, Heard], recipe: Recipe, pinged: bool
) -> Iterator[Flag]:
    name = footprint.name
    if not pinged:
        yield Flag(name, "no echo", "It holds no pings, only noise or some other sound.")
        return
    if not any(one.has_echo for one in heard.values()):
        yield Flag(name, "no echo", "Nothing in the echo window stands above the noise.")
    missing = [channel.name for place, channel in enumerate(recipe.channels) if place not in heard]
    if missing:
        yield Flag(name, "missing band", f"Nothing was heard in {', '.join(missing)}.")
    if change := _gain_change(heard, recipe):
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


def _gain_change(heard: Mapping[int, Heard], recipe: Recipe) -> str | None:
    """The pulse shows the gain. Where there is none, the noise is the only witness."""
    for place, one in heard.items():
        channel = recipe.channels[place]
        level, now = (channel.pulse, one.pulse) if channel.pulse else (channel.noise, one.noise)
        if level is None or now <= 0:
            continue
        decibels = 20 * np.log10(now / level.typical)
        if abs(decibels) > level.tolerance_db:
            return (
                f"The {'outgoing pulse' if channel.pulse else 'background noise'} in {channel.name} is "
                f"{abs(decibels):.0f} dB {'louder' if decibels > 0 else 'quieter'} than in the training data."
            )
    return None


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
