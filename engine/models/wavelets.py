"""The orthogonal wavelet transform that turns curves into coefficients."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pywt

from ..arrays import Bools, Floats, Ints
from ..settings import Settings
from ..signal.curves import Curves

MODE = "periodization"
STRETCHES = 4  # of the grid, among which the functions that wrap are shared out


@dataclass(frozen=True)
class Basis:
    """Coefficients run from coarse to fine. Level 0 holds the scaling functions.

    A periodized basis has functions that join a curve's two ends, and carry a loud start over to a silent
    end. With `ends_apart`, those are rotated into as many that each keep to one stretch of the curve.
    """

    wavelet: str
    levels: int
    points: int
    ends_apart: bool

    @property
    def size(self) -> int:
        """The number of coefficients: the points, padded to a multiple of 2^levels."""
        return self.points + -self.points % 2**self.levels

    @property
    def level(self) -> Ints:
        """The level of each coefficient."""
        return np.repeat(np.arange(self.levels + 1), np.diff(self._edges))

    @property
    def rotated(self) -> Bools:
        """The coefficients that keep the ends apart."""
        return _rotation(self)[0]

    def transform(self, curves: Curves) -> Floats:
        """(echoes, coefficients). Each channel is padded by reflection from its own observed extent."""
        padded = np.empty((len(curves.values), self.size), np.float32)
        for channel in np.unique(curves.channel):
            extent = np.flatnonzero(curves.observed[channel])
            margins = self._margin + extent[0], self.size - self._margin - extent[-1] - 1
            rows = curves.channel == channel
            observed = curves.values[rows, extent[0] : extent[-1] + 1]
            padded[rows] = np.pad(observed, ((0, 0), margins), "symmetric")
        return self._coefficients(padded)

    def curves(self, coefficients: Floats) -> Floats:
        """(..., coefficients) back to (..., points)."""
        rotated, rotation = _rotation(self)
        periodized = np.array(coefficients, np.result_type(coefficients, np.float32))
        periodized[..., rotated] = periodized[..., rotated] @ rotation.T.astype(periodized.dtype)
        return self._unpadded(self._synthesise(periodized))

    def variance_curves(self, variances: Floats) -> Floats:
        """The variance at each point of a curve whose coefficients are independent."""
        # The functions of a level are shifts of its first, so their sum is a convolution.
        spectrum = np.zeros((*variances.shape[:-1], self.size // 2 + 1), complex)
        firsts = self._synthesise(self._unit_coefficients(np.array(self._edges[:-1])))
        for first, part in zip(firsts, self._by_level(np.where(self.rotated, 0, variances)), strict=True):
            spaced = np.zeros((*variances.shape[:-1], self.size))
            spaced[..., :: self.size // part.shape[-1]] = part
            spectrum += np.fft.rfft(spaced) * np.fft.rfft(first**2)
        regular = np.maximum(self._unpadded(np.fft.irfft(spectrum, self.size)), 0)
        return regular + variances[..., self.rotated] @ self.functions(np.flatnonzero(self.rotated)) ** 2

    def functions(self, places: Ints) -> Floats:
        """(places, points): the basis functions of these coefficients."""
        return self.curves(self._unit_coefficients(places))

    def weights_at(self, point: int) -> Floats:
        """What each coefficient adds to the curve at one point."""
        return self._coefficients(np.eye(1, self.size, self._margin + point)[0])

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

    def _unit_coefficients(self, places: Ints) -> Floats:
        return (places[:, None] == np.arange(self.size)).astype(float)

    def _coefficients(self, padded: Floats) -> Floats:
        rotated, rotation = _rotation(self)
        coefficients = self._analyse(padded, self.wavelet)
        coefficients[..., rotated] = coefficients[..., rotated] @ rotation
        return coefficients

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
    model, deepest = settings.model, max(points.bit_length() - 2, 1)
    return Basis(model.wavelet, min(model.levels, deepest), points, ends_apart=model.preset == "default")


@lru_cache(maxsize=16)
def _rotation(basis: Basis) -> tuple[Bools, Floats]:
    """Which coefficients wrap, and the orthogonal matrix whose columns replace them, from coarse to fine."""
    magnitudes = pywt.Wavelet(filter_bank=np.abs(pywt.Wavelet(basis.wavelet).filter_bank))
    first, last = basis._analyse(basis._unit_coefficients(np.array([0, basis.size - 1])), magnitudes)
    wraps = (first > 0) & (last > 0) & basis.ends_apart
    functions = basis._synthesise(basis._unit_coefficients(np.flatnonzero(wraps)))
    # Eigenvectors of position gather each function in one place. Within a stretch, those of level part the
    # scales again. No two coefficients share a fineness, so every machine finds the same eigenvectors.
    positions, gathered = np.linalg.eigh((functions * np.arange(basis.size)) @ functions.T)
    order = np.arange(len(functions))
    fineness = basis.level[wraps] + order / max(len(order), 1)
    scales, columns = [], []
    for stretch in range(STRETCHES):
        members = gathered[:, (STRETCHES * positions / basis.size).astype(int) == stretch]
        scale, parted = np.linalg.eigh((members.T * fineness) @ members)
        scales.append(scale)
        columns.append(members @ parted)
    rotation = np.hstack(columns)[:, np.argsort(np.concatenate(scales))]
    return wraps, rotation * np.sign(np.sqrt(order + 2) @ rotation)
