"""The orthogonal wavelet transform that turns curves into coefficients."""

from dataclasses import dataclass

import numpy as np
import pywt

from ..arrays import Bools, Floats, Ints
from ..settings import Settings
from ..signal.curves import Curves

MODE = "periodization"


@dataclass(frozen=True)
class Basis:
    """Coefficients run from coarse to fine. Level 0 holds the scaling functions."""

    wavelet: str
    levels: int
    points: int

    @property
    def size(self) -> int:
        """The number of coefficients: the points, padded to a multiple of 2^levels."""
        return self.points + -self.points % 2**self.levels

    @property
    def level(self) -> Ints:
        """The level of each coefficient."""
        return np.repeat(np.arange(self.levels + 1), np.diff(self._edges))

    @property
    def wraps(self) -> Bools:
        """The coefficients whose function joins the two ends of the grid."""
        ends = np.zeros((2, self.size))
        ends[0, 0] = ends[1, -1] = 1
        magnitudes = pywt.Wavelet(filter_bank=np.abs(pywt.Wavelet(self.wavelet).filter_bank))
        first, last = self._analyse(ends, magnitudes)
        return (first > 0) & (last > 0)

    def transform(self, curves: Curves) -> Floats:
        """(echoes, coefficients). Each channel is padded by reflection from its own observed extent."""
        padded = np.empty((len(curves.values), self.size), np.float32)
        for channel in np.unique(curves.channel):
            extent = np.flatnonzero(curves.observed[channel])
            margins = self._margin + extent[0], self.size - self._margin - extent[-1] - 1
            rows = curves.channel == channel
            observed = curves.values[rows, extent[0] : extent[-1] + 1]
            padded[rows] = np.pad(observed, ((0, 0), margins), "symmetric")
        return self._analyse(padded, self.wavelet)

    def curves(self, coefficients: Floats) -> Floats:
        """(..., coefficients) back to (..., points)."""
        return self._unpadded(self._synthesise(coefficients))

    def variance_curves(self, variances: Floats) -> Floats:
        """The variance at each point of a curve whose coefficients are independent."""
        spectrum = np.zeros((*variances.shape[:-1], self.size // 2 + 1), complex)
        for level, part in enumerate(self._by_level(variances)):
            spaced = np.zeros((*variances.shape[:-1], self.size))
            spaced[..., :: self.size // part.shape[-1]] = part
            spectrum += np.fft.rfft(spaced) * np.fft.rfft(self._first_function(level) ** 2)
        return np.maximum(self._unpadded(np.fft.irfft(spectrum, self.size)), 0)

    def functions(self, level: int) -> Floats:
        """(functions, points): the basis functions of one level."""
        first = self._first_function(level).astype(np.float32)
        spacing = self.size // np.diff(self._edges)[level]
        return np.array([self._unpadded(np.roll(first, shift)) for shift in range(0, self.size, spacing)])

    def weights_at(self, point: int) -> Floats:
        """What each coefficient adds to the curve at one point."""
        return self._analyse(np.eye(1, self.size, self._margin + point)[0], self.wavelet)

    @property
    def _edges(self) -> list[int]:
        return [0, *(self.size >> finer for finer in range(self.levels, -1, -1))]

    @property
    def _margin(self) -> int:
        return (self.size - self.points) // 2

    def _unpadded(self, values: Floats) -> Floats:
        return values[..., self._margin : self._margin + self.points]

    def _by_level(self, coefficients: Floats) -> list[Floats]:
        return np.split(coefficients, self._edges[1:-1], axis=-1)

    def _first_function(self, level: int) -> Floats:
        return self._synthesise(np.eye(1, self.size, self._edges[level])[0])

    def _analyse(self, smooth: Floats, wavelet: str | pywt.Wavelet) -> Floats:
        # pywt.wavedec warns above the depth at which the filter fits, though periodization stays orthogonal.
        details = []
        for _ in range(self.levels):
            smooth, detail = pywt.dwt(smooth, wavelet, MODE)
            details.append(detail)
        return np.concatenate([smooth, *reversed(details)], axis=-1)

    def _synthesise(self, coefficients: Floats) -> Floats:
        return pywt.waverec(self._by_level(coefficients), self.wavelet, MODE)


def choose_basis(points: int, settings: Settings) -> Basis:
    """Short curves get fewer levels, so that at least two scaling coefficients remain."""
    deepest = max(points.bit_length() - 2, 1)
    return Basis(settings.model.wavelet, min(settings.model.levels, deepest), points)
