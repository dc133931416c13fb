"""The echoes of one footprint, as complex spectra around each carrier."""

from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..arrays import Floats
from .rigs import SPEED_OF_SOUND, Rig
from .terrains import Layer, Terrain

Complexes = NDArray[np.complexfloating[Any, Any]]

REFERENCE_HERTZ = 32_000
SAND_AMPLITUDE = 0.18  # sets the recording level
PATCH_AHEAD = (0.2, 1.9)  # the ground that is simulated, in slant ranges
PATCH_ASIDE = 0.45
SIDE_LOBE = 0.01  # two-way amplitude far from the axis
ABSORPTION_PER_METRE = 0.11  # nepers at the reference frequency; about proportional to frequency in air
BINS_PER_BANDWIDTH = 5

# From one footprint to the next:
HEIGHT_SPREAD = 0.015  # metres
TILT_SPREAD = np.radians(1.5)
GAIN_SPREAD = 0.12  # of the log: moisture, humidity and the battery
GROWTH_SPREAD = 0.25  # of the log of a layer's height
WIND_SPREAD = 0.6  # of the log
# From one ping to the next:
AIR_JITTER = 0.00012  # metres of path, from moving air
PING_GAIN_SPREAD = 0.02


class Sonar:
    """A rig's pulse, and the span of time after each ping that is simulated."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.frames = scipy.fft.next_fast_len(
            int((2.3 * rig.axis_seconds + 4 * rig.pulse_seconds) * rig.sample_rate)
        )
        self.seconds = self.frames / rig.sample_rate
        self.bins = 2 * scipy.fft.next_fast_len(int(self.seconds * rig.bandwidth * BINS_PER_BANDWIDTH / 2))
        self.pulse = self._pulse_spectrum()

    def _pulse_spectrum(self) -> Complexes:
        """The drive, through a resonant element that rings up and down. Its envelope peaks at 1."""
        rig = self.rig
        elapsed = np.arange(self.bins) * self.seconds / self.bins
        phase = np.pi * rig.sweep * elapsed * (1 - elapsed / rig.pulse_seconds)
        drive = (elapsed < rig.pulse_seconds) * np.exp(1j * phase)
        offsets = np.fft.fftfreq(self.bins, self.seconds / self.bins)
        spectrum = np.fft.fft(drive) / (1 + 1j * offsets / (0.7 * rig.bandwidth)) ** 2
        return (spectrum / np.abs(np.fft.ifft(spectrum)).max()).astype(np.complex64)

    def ping(self, terrain: Terrain, pings: int, random: np.random.Generator) -> Complexes:
        """(carriers, pings, bins) for a new patch of this terrain, without noise."""
        rig = self.rig
        ranges, amplitudes, sway = _footprint_scatterers(terrain, rig, random)
        jitter = np.hypot(sway * random.lognormal(0, WIND_SPREAD), AIR_JITTER).astype(np.float32)
        paths = ranges.astype(np.float32) + jitter * random.standard_normal((pings, len(ranges)), np.float32)
        delay_bins = np.rint(2 * ranges / SPEED_OF_SOUND / self.seconds * self.bins).astype(np.int64)
        places = (np.minimum(delay_bins, self.bins - 1) + self.bins * np.arange(pings)[:, None]).ravel()

        response = np.empty((len(rig.carriers), pings * self.bins), np.complex64)
        for row, carrier, amplitude in zip(response, rig.carriers, amplitudes, strict=True):
            phase = paths * np.float32(-4 * np.pi * carrier / SPEED_OF_SOUND)
            row.real = np.bincount(places, (amplitude * np.cos(phase)).ravel(), len(row))
            row.imag = np.bincount(places, (amplitude * np.sin(phase)).ravel(), len(row))
        impulses = response.reshape(len(rig.carriers), pings, self.bins)
        impulses[:, :, 0] += rig.direct / len(rig.carriers)
        impulses *= rig.gain * random.lognormal(0, PING_GAIN_SPREAD, (pings, 1)).astype(np.float32)
        return scipy.fft.fft(impulses) * self.pulse


def _footprint_scatterers(
    terrain: Terrain, rig: Rig, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Each scatterer's range, echo amplitude at each carrier, and sway."""
    height = rig.height + random.normal(0, HEIGHT_SPREAD)
    dip = np.arcsin(rig.height / rig.slant_range) + random.normal(0, TILT_SPREAD)
    layers = [_layer_scatterers(layer, rig, height, random) for layer in terrain.layers]
    if terrain.mirror:
        layers.append(np.array([[0], [0], [height], [terrain.mirror], [0], [0]]))
    ahead, aside, below, strength, frequency_power, sway = np.hstack(layers)

    ranges = np.sqrt(ahead**2 + aside**2 + below**2)
    off_axis = np.arccos(np.minimum((ahead * np.cos(dip) + below * np.sin(dip)) / ranges, 1))
    pitch = np.array(rig.carriers)[:, None] / REFERENCE_HERTZ
    if rig.equal_channels:
        pitch = np.ones_like(pitch)
    beam = np.exp(-((off_axis * pitch / np.radians(rig.beam_degrees)) ** 2)) + SIDE_LOBE
    # The recording level is set for the rig, so losses count from the slant range.
    losses = (rig.slant_range / ranges) ** 2 * np.exp(
        -2 * ABSORPTION_PER_METRE * pitch * (ranges - rig.slant_range)
    )
    level = SAND_AMPLITUDE * random.lognormal(0, GAIN_SPREAD)
    return ranges, (level * strength * pitch**frequency_power * beam * losses).astype(np.float32), sway


def _layer_scatterers(layer: Layer, rig: Rig, height: float, random: np.random.Generator) -> Floats:
    """Rows: distance ahead, aside and below the sonar; strength; frequency power; sway."""
    reach = rig.slant_range
    area = np.ptp(PATCH_AHEAD) * 2 * PATCH_ASIDE * reach**2
    count = random.poisson(layer.density * area * random.lognormal(0, layer.patchiness))
    ahead = reach * random.uniform(*PATCH_AHEAD, count)
    aside = reach * random.uniform(-PATCH_ASIDE, PATCH_ASIDE, count)
    tops = random.uniform(*layer.heights, count) * random.lognormal(0, GROWTH_SPREAD)
    below = height - np.minimum(tops, 0.85 * height)
    strength = random.lognormal(-(layer.glint**2), layer.glint, count)  # with a mean square of 1
    strength *= 10 ** (layer.backscatter_db / 20) / (np.sqrt(layer.density) * reach)
    if layer.surface:
        strength *= 2 * below / np.sqrt(ahead**2 + aside**2 + below**2)  # 1 at 30° from the ground
    constants = np.full((2, count), [[layer.frequency_power], [layer.sway]])
    return np.vstack([ahead, aside, below, strength, constants])
