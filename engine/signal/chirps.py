"""Find a chirp's sweep, so that the filter can compress it into a short pulse."""

from collections.abc import Sequence

import numpy as np
import scipy.fft

from .filtering import Filtered, dechirp
from .recipe import Band

STRETCH = 2048  # values around each clip's loudest sound
CLIPS = 8
LEAST_SHARPENING = 1.6
SPREADS = np.geomspace(8, 600, 16)  # band width squared over sweep rate


def find_sweep_rate(clips: Sequence[Filtered], channel: int, band: Band) -> float:
    """The rate in hertz a second that makes the loudest sounds sharpest, or 0 if none does much."""
    clips = [one for one in clips if channel in one.signals][:CLIPS]
    if not clips:
        return 0.0
    stretches = np.zeros((len(clips), STRETCH), np.complex64)
    for stretch, one in zip(stretches, clips, strict=True):
        start = max(int(np.abs(one.signals[channel]).argmax()) - STRETCH // 2, 0)
        near = one.signals[channel][start : start + STRETCH]
        stretch[: len(near)] = near / max(np.abs(near).max(), np.finfo(np.float32).tiny)
    spectra = scipy.fft.fft(stretches)
    offsets = np.fft.fftfreq(STRETCH, float(np.median([one.step for one in clips])))

    def sharpness(rate: float) -> float:
        power = np.abs(scipy.fft.ifft(spectra * dechirp(offsets, rate))) ** 2
        return float(np.log(np.einsum("ij,ij->i", power, power) + 1e-6).mean())

    plain = sharpness(np.inf)
    best = max(band.width**2 / np.concatenate([SPREADS, -SPREADS]), key=sharpness)
    if sharpness(best) <= plain:
        return 0.0
    for reach in (1.3, 1.05):
        best = max(best * np.geomspace(1 / reach, reach, 11), key=sharpness)
    return float(best) if sharpness(best) > plain + np.log(LEAST_SHARPENING) else 0.0
