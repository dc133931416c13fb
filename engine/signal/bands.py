"""Find the carrier bands: the peaks of the spectrum that come and go."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from .clips import Clip
from .recipe import Band

FRAME_SECONDS = 0.002
FRAME_LIMITS = (128, 4096)  # in samples
LOWEST_BIN = 4  # below this lie offsets, hum and wind
WEAKEST_BAND = 1e-3  # in power, against the strongest
VALLEY = 0.25  # a band stands clear if the spectrum falls this far on both sides
CLOSE = 1.15  # bands whose edges are within this ratio need a deeper valley between them
DEEP_VALLEY = 0.04
SKIRT = 1e-4  # a band reaches down to this share of its peak, or to the noise
MAX_BANDS = 6


@dataclass(frozen=True, eq=False)
class Spectrum:
    hertz: Floats
    total: Floats  # mean power
    pulsed: Floats  # the part that comes and goes
    steady: Floats  # noise, hum and whistles


@dataclass(frozen=True)
class _Peak:
    """Places are frequency bins."""

    first: int  # this and the last hold a quarter of its power, or more
    last: int
    place: int
    power: float
    centre: float

    @staticmethod
    def over(power: Floats, first: int, last: int) -> _Peak:
        own = power[first : last + 1]
        centre = float(np.average(np.arange(first, last + 1), weights=own))
        return _Peak(first, last, first + int(own.argmax()), float(own.max()), centre)

    @property
    def width(self) -> int:
        return self.last - self.first + 1


def survey_spectrum(sample: Sequence[Sequence[Clip]], source: str) -> Spectrum:
    """What most footprints hold, so that a bird or a knock in a few of them counts for nothing."""
    footprints = [[clip for clip in clips if source in clip.tracks] for clips in sample]
    rate = max(clip.sample_rate for clips in footprints for clip in clips)
    frame = scipy.fft.next_fast_len(int(np.clip(FRAME_SECONDS * rate, *FRAME_LIMITS)), real=True)
    hertz = np.fft.rfftfreq(frame, 1 / rate)
    spectra = np.array([_footprint_spectrum(clips, source, hertz) for clips in footprints if clips])
    total, pulsed = np.quantile(spectra[:, :2], 0.7, axis=0)
    return Spectrum(hertz, total, pulsed, np.median(spectra[:, 2], axis=0))


def _footprint_spectrum(clips: Sequence[Clip], source: str, hertz: Floats) -> Floats:
    rate = clips[0].sample_rate
    frame = max(round(rate / hertz[1]), 8)
    power = np.vstack([_frame_powers(clip, source, frame) for clip in clips if clip.sample_rate == rate])
    total = power.mean(axis=0, dtype=np.float64)
    some = power[:: max(1, len(power) // 100)]
    steady = np.minimum(np.sort(some, axis=0)[len(some) // 4] / 0.288, total)  # noise power is exponential
    own_hertz = np.fft.rfftfreq(frame, 1 / rate)
    parts = (total, np.maximum(total - 1.5 * steady, 0), steady)
    return np.array([np.interp(hertz, own_hertz, part, right=0) for part in parts])


def _frame_powers(clip: Clip, source: str, frame: int) -> Floats:
    samples, hop = clip.tracks[source], frame // 2
    ends = samples[: hop // 4].mean(), samples[-hop // 4 :].mean()  # a step from hum would sound as a ping
    padded = np.pad(samples, (hop, frame - 1), constant_values=ends) - samples.mean()
    frames = sliding_window_view(padded, frame)[::hop]
    # A clipped pulse has harmonics, which would pass for bands.
    unclipped = np.ones(len(frames), bool)
    for covering in (0, 1):
        unclipped[np.minimum(clip.clipped[source] // hop + covering, len(frames) - 1)] = False
    keep = unclipped if unclipped.sum() > 2 else slice(None)
    return np.abs(scipy.fft.rfft(frames[keep] * (np.hanning(frame) / frame).astype(np.float32))) ** 2


def find_bands(spectrum: Spectrum) -> list[tuple[float, Band]]:
    """Each carrier frequency with its band, lowest first. There are none in plain noise."""
    power, noise = spectrum.pulsed, float(np.median(spectrum.total))
    peaks = _peaks(power, 0.5 * spectrum.steady)
    if sum(peak.power for peak in peaks) < WEAKEST_BAND * spectrum.total[LOWEST_BIN:].max():
        # Pings that were cut close around the echo have no quiet part to compare with.
        power = spectrum.total
        peaks = _peaks(power, np.full_like(power, 10 * noise))
    peaks = _merged(peaks, power)
    step = spectrum.hertz[1]
    bands = []
    for peak in peaks:
        reach = _reach(peak, [other for other in peaks if other is not peak], power, noise)
        low, high = (peak.centre - reach) * step, (peak.centre + reach) * step
        bands.append((float(peak.centre * step), Band(float(low), float(high))))
    return bands


def _peaks(power: Floats, floor: Floats) -> list[_Peak]:
    inner = np.arange(LOWEST_BIN, len(power) - 1)
    tops = inner[(power[inner] >= power[inner - 1]) & (power[inner] > power[inner + 1])]
    tops = tops[power[tops] > floor[tops]]
    peaks: list[_Peak] = []
    for place in tops[np.argsort(-power[tops], kind="stable")]:
        if len(peaks) == MAX_BANDS or (peaks and power[place] < WEAKEST_BAND * peaks[0].power):
            break
        first, last = _extent(power > VALLEY * power[place], place)
        if first <= 1 or power[first : last + 1].max() > power[place]:
            continue
        if power[place] > 4 * _side_lobes(peaks, place):
            peaks.append(_Peak.over(power, first, last))
    return peaks


def _merged(peaks: Sequence[_Peak], power: Floats) -> list[_Peak]:
    """Close peaks with a shallow valley between them are ripples in one band."""
    merged: list[_Peak] = []
    for peak in sorted(peaks, key=lambda peak: peak.place):
        if merged and peak.first < CLOSE * merged[-1].last:
            valley = power[merged[-1].last : peak.first + 1].min(initial=np.inf)
            if valley > DEEP_VALLEY * min(peak.power, merged[-1].power):
                peak = _Peak.over(power, merged.pop().first, peak.last)
        merged.append(peak)
    return merged


def _side_lobes(peaks: Sequence[_Peak], place: int) -> float:
    """The most power that abrupt tone bursts at these peaks could put here."""
    nearness = [1 / abs(place - peak.centre) + 1 / (place + peak.centre) for peak in peaks]
    return float(np.dot([0.27 * peak.width * peak.power**0.5 for peak in peaks], nearness)) ** 2


def _extent(inside: np.ndarray, place: int) -> tuple[int, int]:
    """The first and last place of the unbroken run around `place`."""
    outside = np.flatnonzero(~inside)
    before, after = outside[outside < place], outside[outside > place]
    return before[-1] + 1 if len(before) else 0, after[0] - 1 if len(after) else len(inside) - 1


def _reach(peak: _Peak, others: Sequence[_Peak], power: Floats, noise: float) -> float:
    """Half the band's width, in bins: out to the noise, but clear of its neighbours and of zero."""
    first, last = _extent(power > max(SKIRT * peak.power, noise), peak.place)
    reach = float(np.clip((last - first) / 2, 1.25 * peak.width, 4 * peak.width))
    for other in others:
        reach = min(reach, abs(other.centre - peak.centre) * peak.width / (peak.width + other.width))
    return min(reach, max(0.6 * peak.centre, 0.7 * peak.width), peak.centre - 1)
