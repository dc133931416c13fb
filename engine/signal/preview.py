"""A stretch of one recording around a ping, for looking at and for trying other settings on."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from ..errors import InputError
from ..readers.survey import Footprint, Rows
from .clips import Clip, audio_clip, row_clips
from .filtering import band_pass
from .footprint import channels_in, with_rates
from .pings import echo_envelope, find_pings
from .recipe import Channel, Recipe

EXCERPT_FRAMES = 2**18
SPECTROGRAM_COLUMNS = 300
FLOOR_DB = -90


@dataclass(frozen=True, eq=False)
class Excerpt:
    footprint: str
    file: str
    clip: Clip
    channels: dict[int, Channel]

    def holds(self, footprint: str, origin: np.void, recipe: Recipe) -> bool:
        clip, place = self.clip, (footprint, origin["recording"], origin["row"])
        reach = 2 * np.abs(recipe.x).max() / 1000
        inside = clip.whole or reach < origin["seconds"] - clip.start < clip.seconds - reach
        return place == (self.footprint, clip.recording, -1 if clip.row is None else clip.row) and inside


@dataclass(frozen=True, eq=False)
class Trace:
    """One channel of an excerpt. Times are seconds into the recording."""

    samples: Floats
    start: float
    sample_rate: float
    seconds: Floats  # of the two envelopes
    envelope: Floats
    detected: Floats | None  # what the threshold applies to; None where pings are not searched for
    threshold: float
    pings: Floats

    def between(self, first: float, last: float) -> tuple[Floats, float]:
        """The samples in these seconds, and the time of the first."""
        places = np.clip((np.array([first, last]) - self.start) * self.sample_rate, 0, len(self.samples))
        return self.samples[int(places[0]) : int(places[1])], self.start + int(places[0]) / self.sample_rate


def read_excerpt(footprint: Footprint, origin: np.void, recipe: Recipe) -> Excerpt:
    place, row = int(origin["recording"]), max(int(origin["row"]), 0)
    recording = with_rates(footprint, recipe).recordings[place]
    clip: Clip | None = None
    if isinstance(recording, Rows):
        clip = next(row_clips(recording, place, [row]), None)
    elif recording.frames:
        frames = max(EXCERPT_FRAMES, int(np.abs(recipe.x).max() / 200 * recording.sample_rate))
        start = max(
            min(int(origin["seconds"] * recording.sample_rate) - frames // 2, recording.frames - frames), 0
        )
        clip = audio_clip(recording, place, start, start + frames)
    if clip is None:
        raise InputError(f"{recording.path}: there is nothing in it.")
    return Excerpt(footprint.name, recording.path.name, clip, channels_in(footprint, recipe))


def trace_channel(excerpt: Excerpt, recipe: Recipe, channel: int) -> Trace | None:
    """With the bands and thresholds of `recipe`. None if the excerpt lacks the channel."""
    clip = excerpt.clip
    channels = {p: replace(one, band=recipe.channels[p].band) for p, one in excerpt.channels.items()}
    filtered = band_pass(clip, channels)
    if channel not in filtered.signals:
        return None
    trigger = next(trigger for trigger in recipe.triggers if channel in trigger.channels)
    pings = find_pings(filtered, trigger)
    detected = None
    if trigger.alignment == "pulse":
        detected = filtered.envelope(trigger.channels)
    elif trigger.alignment == "echo":
        detected, _ = echo_envelope(filtered, trigger)
    samples, envelope = clip.tracks[channels[channel].source], np.abs(filtered.signals[channel])
    return Trace(
        samples=samples - samples.mean(),
        start=clip.start,
        sample_rate=clip.sample_rate,
        seconds=clip.start + filtered.start + filtered.step * np.arange(len(envelope)),
        envelope=envelope,
        detected=detected,
        threshold=float(pings.threshold),
        pings=clip.start + pings.seconds,
    )


def spectrogram(samples: Floats, sample_rate: float, frame: int) -> tuple[Floats, Floats]:
    """Frequencies, and the power in (times, frequencies), with times spread evenly over the samples."""
    frames = sliding_window_view(np.pad(samples, frame // 2), frame)
    count = max(SPECTROGRAM_COLUMNS, 2 * len(frames) // frame)
    chosen = frames[np.linspace(0, len(frames) - 1, count).astype(int)]
    power = np.abs(scipy.fft.rfft(chosen * np.hanning(frame).astype(np.float32))) ** 2
    return np.fft.rfftfreq(frame, 1 / sample_rate), power


def decibels_below_peak(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power / (power.max() or 1), 10 ** (FLOOR_DB / 10)))
