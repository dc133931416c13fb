"""Band-pass filtering, to a slow complex signal whose magnitude is the envelope."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import scipy.fft

from ..arrays import Floats
from .clips import Clip
from .recipe import Band, Channel

OVERSAMPLING = 2.5
FLAT_SHARE = 0.4  # of a band; the gentle slopes outside it keep a loud pulse from ringing into the echo
PADDING = 24  # in units of 1 / band width, as are the next two
NOISE_CHUNK = 16
SMOOTHING = 8
FEWEST_NOISE_CHUNKS = 4
PROBES = 512  # values that give a rough level
LEAKAGE = 2e-4  # of a recording's whole swing, into a band, where it is cut off
HISS_OVER_ROUNDING = 1.5


@dataclass(frozen=True, eq=False)
class Filtered:
    """A clip's channels on one time base, with quiet padding at both ends."""

    clip: Clip
    signals: dict[int, np.ndarray]  # complex64, by channel
    noise: dict[int, float]  # the root mean square envelope between pings
    stray: dict[int, float]  # what the rest of the recording's sound could put in the band
    hissing: dict[int, bool]  # whether the noise is more than rounding, which no gain changes
    start: float  # seconds from the clip's start to the first value; negative
    step: float
    smoothing: int  # this many values average the noise well
    ringing: int  # a loud sound has faint side lobes this many values ahead of it
    _envelopes: dict[tuple[int, ...], Floats] = field(default_factory=dict)

    def envelope(self, channels: Sequence[int]) -> Floats:
        """Of these channels together."""
        heard = tuple(channel for channel in channels if channel in self.signals)
        if heard not in self._envelopes:
            signals = [self.signals[channel] for channel in heard]
            self._envelopes[heard] = np.sqrt(sum(signal.real**2 + signal.imag**2 for signal in signals))
        return self._envelopes[heard]

    def noise_level(self, channels: Sequence[int]) -> float:
        return sum(self.noise.get(channel, 0.0) ** 2 for channel in channels) ** 0.5

    def peaks(self) -> dict[int, float]:
        return {channel: float(np.abs(signal).max()) for channel, signal in self.signals.items()}

    def loudest_only(self) -> Filtered:
        peaks = self.peaks()
        loudest = sorted(peaks, key=peaks.__getitem__)[-1:]
        return replace(self, signals={channel: self.signals[channel] for channel in loudest})

    def hears(self, channels: Sequence[int]) -> bool:
        return any(channel in self.signals for channel in channels)

    def envelopes_at(self, channel: int, pings: Floats, offsets: Floats) -> Floats:
        """(pings, offsets), from evenly spaced offsets in seconds after each ping."""
        signal = self.signals[channel]
        stride = int((offsets[1] - offsets[0]) / self.step)
        if stride > OVERSAMPLING:  # a coarse grid would step over narrow glints
            signal = smoothed(np.abs(signal), stride)
        return np.abs(_cubic(signal, ((pings - self.start)[:, None] + offsets) / self.step))


Sample = Sequence[Sequence[Filtered]]  # clips by footprint


def band_pass(clip: Clip, channels: Mapping[int, Channel]) -> Filtered:
    """Channels that the clip lacks, or whose band is past its sample rate, are left out."""
    rate = clip.sample_rate
    bands = {place: channel.band for place, channel in channels.items() if channel.band}
    narrowest = min(band.width for band in bands.values())
    padding = int(rate * padding_seconds(list(bands.values()))) + 1
    frames = scipy.fft.next_fast_len(clip.frames + 2 * padding, real=True)
    widest = max(band.width for band in bands.values())
    length = scipy.fft.next_fast_len(int(OVERSAMPLING * widest * frames / rate) + 1)
    step = frames / rate / length

    signals, noise, stray, hissing = {}, {}, {}, {}
    for source, samples in clip.tracks.items():
        heard = {p: b for p, b in bands.items() if channels[p].source == source and 2 * b.centre < rate}
        if not heard:
            continue
        settle = int(4 * rate / min(band.centre for band in heard.values()))
        spectrum = scipy.fft.rfft(_padded(samples, padding, frames, settle))
        first, last = _sounding(samples)
        inside = slice(int((padding + first) / rate / step), int((padding + last) / rate / step))
        # With no hiss to hide them, rounding and the cut ends of hum sound like faint pings.
        quantum = _quantum(samples)
        artefacts = max(LEAKAGE * float(np.ptp(samples)), quantum / 2)
        for place, band in heard.items():
            signals[place] = _baseband(spectrum, band, rate / frames, length) * np.float32(2 / frames)
            noise[place] = _quiet_level(signals[place][inside], int(NOISE_CHUNK / band.width / step))
            if np.isnan(noise[place]):
                noise[place] = _white_level(spectrum, band, rate, clip.frames)
            white = _white_level(spectrum[:: len(spectrum) // PROBES + 1], band, rate, clip.frames)
            stray[place] = max(white, artefacts)
            hissing[place] = noise[place] > HISS_OVER_ROUNDING * _in_band(quantum**2 / 12, band, rate)
    smoothing = int(SMOOTHING / narrowest / step)
    ringing = smoothing + int(max(band.chirp_seconds for band in bands.values()) / 2 / step)
    return Filtered(clip, signals, noise, stray, hissing, -padding / rate, step, smoothing, ringing)


def padding_seconds(bands: Sequence[Band]) -> float:
    """How far the filters reach."""
    return max(PADDING / band.width + band.chirp_seconds for band in bands)


def _padded(samples: Floats, padding: int, frames: int, settle: int) -> Floats:
    """The padding joins the two ends with a ramp, since a step from hum or drift would sound as a ping."""
    first, last = _starting_value(samples, settle), _starting_value(samples[::-1], settle)
    ramp = np.linspace(last - first, 0, frames - len(samples), dtype=np.float32)
    return np.concatenate([ramp[-padding:], samples - first, ramp[:-padding]])


def _starting_value(samples: Floats, settle: int) -> np.float32:
    """Of the slow part, followed back along its slope."""
    return np.float32(2 * samples[:settle].mean() - samples[: 2 * settle].mean())


def _sounding(samples: Floats) -> tuple[int, int]:
    """The stretch between any digital silence at the ends, which says nothing of the noise."""
    return int(np.argmax(samples != samples[0])), len(samples) - int(np.argmax(samples[::-1] != samples[-1]))


def _baseband(spectrum: np.ndarray, band: Band, bin_hertz: float, length: int) -> np.ndarray:
    first, response = _response(band, bin_hertz)
    passed = spectrum[first : first + len(response)]
    passed = passed * response[: len(passed)]
    below = min(len(response) // 2, len(passed))
    shifted = np.zeros(length, np.complex64)
    shifted[: len(passed) - below], shifted[length - below :] = passed[below:], passed[:below]
    return scipy.fft.ifft(shifted, norm="forward", overwrite_x=True)


@lru_cache(maxsize=16)
def _response(band: Band, bin_hertz: float) -> tuple[int, np.ndarray]:
    first = int(np.ceil(band.low / bin_hertz))
    offsets = np.arange(first, int(band.high / bin_hertz) + 1) * bin_hertz - band.centre
    slope = np.clip((1 - np.abs(offsets) / (band.width / 2)) / (1 - FLAT_SHARE), 0, 1).astype(np.float32)
    response = np.sin(np.float32(np.pi / 2) * slope) ** 2
    if band.sweep_rate:
        return first, response * dechirp(offsets, band.sweep_rate)
    return first, response


def dechirp(offsets: Floats, sweep_rate: float) -> np.ndarray:
    """Delays each frequency so that a linear chirp arrives all at once."""
    return np.exp(1j * np.pi * offsets**2 / sweep_rate).astype(np.complex64)


def _quiet_level(signal: np.ndarray, chunk: int) -> float:
    """From the quietest tenth of the time, or NaN if the clip is too short to have one."""
    count = len(signal) // chunk
    if count < FEWEST_NOISE_CHUNKS:
        return np.nan
    chunks = signal[: count * chunk].view(np.float32).reshape(count, -1)
    power = np.partition(np.einsum("ij,ij->i", chunks, chunks), count // 10)[count // 10] / chunk
    return float(power / 0.64) ** 0.5  # in pure noise, that tenth has this share of the mean power


def _white_level(spectrum: np.ndarray, band: Band, rate: float, sounding: int) -> float:
    """As if the noise in the band were like that in the rest of the spectrum."""
    return _in_band(float(np.median(np.abs(spectrum))) ** 2 / np.log(2) / sounding, band, rate)


def _in_band(variance: float, band: Band, rate: float) -> float:
    """The root mean square envelope of white noise."""
    return (4 * variance * (FLAT_SHARE + 0.375 * (1 - FLAT_SHARE)) * band.width / rate) ** 0.5


def _quantum(samples: Floats) -> float:
    """The smallest step between the recording's values."""
    steps = np.diff(np.unique(samples[:: len(samples) // PROBES + 1]))
    return float(steps.min()) if len(steps) else 0.0


def smoothed(envelope: Floats, width: int) -> Floats:
    """The running root mean square, along the last axis."""
    half = width // 2
    power = np.pad(envelope.astype(np.float64) ** 2, [(0, 0)] * (envelope.ndim - 1) + [(half + 1, half)])
    sums = np.cumsum(power, axis=-1)
    return np.sqrt(
        (sums[..., 2 * half + 1 :] - sums[..., : -2 * half - 1]) / (2 * half + 1), dtype=np.float32
    )


def _cubic(signal: np.ndarray, places: Floats) -> np.ndarray:
    """Catmull-Rom interpolation."""
    places = np.clip(places, 1, len(signal) - 3)
    index = places.astype(np.intp)
    part = (places - index).astype(np.float32)
    before, at, after, beyond = (signal.take(index + shift) for shift in (-1, 0, 1, 2))
    bend = 2 * before - 5 * at + 4 * after - beyond + part * (3 * (at - after) + beyond - before)
    return at + 0.5 * part * (after - before + part * bend)
