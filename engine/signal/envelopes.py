"""Cut a footprint's envelopes out of its waveforms, a block at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..progress import Monitor
from ..readers.survey import Footprint
from .clips import Clip, all_clips
from .echoes import ORIGIN, FootprintEchoes, one_footprint
from .filtering import Filtered, band_pass, padding_seconds
from .limits import MAX_FOOTPRINT_VALUES
from .ping_checks import LEAST_RECORDED, Heard, missing_channels, ping_flags
from .pings import Pings, find_pings
from .recipe import Channel, Pulse, Recipe, Trigger

FAINTEST_PING = 0.2  # against the footprint's usual one: less is a stray sound in a block without pings
PING_FACTS = np.dtype(
    [
        ("origin", ORIGIN),
        ("level", float),
        ("pulse", float),
        ("noise", float),
        ("stray", float),
        ("hissing", bool),
        ("recorded", float),
        ("clipped", bool),
        ("overloaded", bool),  # the recording is clipped somewhere, if only in the pulse
        ("has_gaps", bool),
    ]
)


@dataclass
class _Collector:
    """A channel's echoes so far. When they grow too many, every other one is let go."""

    limit: int
    envelopes: list[Floats] = field(default_factory=list)
    facts: list[np.ndarray] = field(default_factory=list)
    seen: int = 0
    kept: int = 0
    stride: int = 1

    def wanted(self, count: int) -> slice:
        """Which of the next `count` pings to add."""
        first = -self.seen % self.stride
        self.seen += count
        return slice(first, None, self.stride)

    def add(self, envelopes: Floats, facts: np.ndarray) -> None:
        self.envelopes.append(envelopes)
        self.facts.append(facts)
        self.kept += len(facts)
        while self.kept > self.limit:
            self.envelopes = [np.concatenate(self.envelopes)[::2].copy()]
            self.facts = [np.concatenate(self.facts)[::2]]
            self.kept, self.stride = len(self.facts[0]), 2 * self.stride

    def finish(self) -> Heard:
        """Without stray sounds, or pings that the recording cuts short if there are whole ones."""
        envelopes, facts = np.concatenate(self.envelopes), np.concatenate(self.facts)
        self.envelopes.clear()
        keep = facts["level"] >= FAINTEST_PING * np.sort(facts["level"])[len(facts) // 2]
        keep &= facts["recorded"] >= min(LEAST_RECORDED, facts["recorded"][keep].max())
        return Heard(envelopes if keep.all() else envelopes[keep], facts[keep], self.stride)


def waveform_echoes(
    footprint: Footprint, recipe: Recipe, channels: Mapping[int, Channel], monitor: Monitor
) -> FootprintEchoes:
    limit = max(MAX_FOOTPRINT_VALUES // len(recipe.x) // len(channels), 1)
    collectors = {place: _Collector(limit) for place in channels}
    first: Filtered | None = None
    for clip in all_clips(footprint, _reach_seconds(recipe)):
        monitor.check()
        filtered = band_pass(clip, channels)
        filtered = filtered.loudest_only() if recipe.bands_apart else filtered
        first = first or (filtered if filtered.signals else None)
        for trigger in recipe.triggers:
            if filtered.hears(trigger.channels):
                _check_cut(footprint, clip, recipe, trigger)
                _collect(filtered, trigger, find_pings(filtered, trigger), recipe, channels, collectors)
    if first is None:
        raise InputError(
            f"{footprint.recordings[0].path}: '{footprint.name}' is empty, or its sample rate is too low to "
            f"hold {' or '.join(recipe.channel_names)}."
        )
    heard = _finished(collectors)
    missing = missing_channels(heard, recipe)
    heard = {place: one for place, one in heard.items() if place not in missing}
    pinged = bool(heard)
    if not pinged:
        collectors = {place: _Collector(limit) for place in channels}
        anywhere = Pings(np.array([max(-recipe.x[0] / 1000, 0)]), np.ones(1), 0.0)
        _collect(first, Trigger(tuple(channels), "start"), anywhere, recipe, channels, collectors)
        heard = _finished(collectors)
    stride = max(one.stride for one in heard.values())
    return FootprintEchoes(
        one_footprint(footprint, recipe, {place: one.envelopes for place, one in heard.items()}),
        np.concatenate([one.facts["origin"] for one in heard.values()]),
        tuple(ping_flags(footprint, heard, recipe, pinged)),
        pinged,
        tuple(_thinning_notes(footprint.name, stride, limit)),
    )


def _finished(collectors: Mapping[int, _Collector]) -> dict[int, Heard]:
    return {place: collector.finish() for place, collector in collectors.items() if collector.kept}


def _reach_seconds(recipe: Recipe) -> float:
    """How much of the recording around a ping bears on it."""
    bands = [channel.band for channel in recipe.channels if channel.band]
    holds = [trigger.hold for trigger in recipe.triggers if np.isfinite(trigger.hold)]
    return 2 * float(np.abs(recipe.x).max()) / 1000 + max(holds, default=0) + padding_seconds(bands)


def _check_cut(footprint: Footprint, clip: Clip, recipe: Recipe, trigger: Trigger) -> None:
    if trigger.alignment == "start" and clip.row is None and clip.seconds > 3 * recipe.longest_seconds:
        raise InputError(
            f"{footprint.recordings[clip.recording].path}: it is far longer than the training recordings, "
            "which each held one ping, timed from their start. Cut it in the same way."
        )


def _collect(
    filtered: Filtered,
    trigger: Trigger,
    pings: Pings,
    recipe: Recipe,
    channels: Mapping[int, Channel],
    collectors: Mapping[int, _Collector],
) -> None:
    clip, offsets = filtered.clip, recipe.x / 1000
    owned = (clip.start + pings.seconds >= clip.owns[0]) & (clip.start + pings.seconds < clip.owns[1])
    for place in trigger.channels:
        if place not in filtered.signals or not owned.any():
            continue
        wanted = collectors[place].wanted(int(owned.sum()))
        seconds = pings.seconds[owned][wanted]
        starts, ends = seconds + offsets[0], seconds + offsets[-1]
        clipped = clip.clipped[channels[place].source] / clip.sample_rate
        facts = np.empty(len(seconds), PING_FACTS)
        facts["origin"] = (clip.recording, -1 if clip.row is None else clip.row, 0)
        facts["origin"]["seconds"] = clip.start + seconds
        facts["level"] = pings.levels[owned][wanted]
        facts["pulse"] = pulse_levels(filtered, place, seconds, trigger.pulse) if trigger.pulse else np.nan
        facts["noise"], facts["stray"] = filtered.noise[place], filtered.stray[place]
        facts["hissing"] = filtered.hissing[place]
        facts["recorded"] = (np.minimum(ends, clip.seconds) - starts) / (ends - starts)
        facts["clipped"] = np.searchsorted(clipped, ends) > np.searchsorted(clipped, starts)
        facts["overloaded"] = len(clipped) > 0
        facts["has_gaps"] = clip.has_gaps
        collectors[place].add(filtered.envelopes_at(place, seconds, offsets), facts)


def pulse_levels(filtered: Filtered, channel: int, pings: Floats, pulse: Pulse) -> Floats:
    return filtered.envelopes_at(channel, pings, pulse.seconds[::2]).max(axis=1)


def _thinning_notes(name: str, stride: int, limit: int) -> Iterator[str]:
    if stride > 1:
        yield f"'{name}' has more than {limit:,} pings, so one in every {stride} was used."
