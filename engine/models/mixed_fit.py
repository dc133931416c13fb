"""A fitted functional mixed model."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from .design import Design
from .diagnostics import Convergence
from .layout import COMPONENTS
from .wavelets import Basis


@dataclass(frozen=True, eq=False)
class MixedFit:
    """Draws of the wavelet coefficients' effects and variances, in the data's units.

    Methods that take `draws` use that many, spread evenly over the chains, and by default all of them.
    """

    family: str
    preset: str
    design: Design
    basis: Basis
    observed: Bools  # (channels, points)
    posterior: dict[str, Floats]
    dimensions: dict[str, tuple[str, ...]]  # the axes after chain and draw
    coordinates: dict[str, tuple[str, ...]]
    convergence: Convergence
    notes: tuple[str, ...]

    @property
    def terrains(self) -> tuple[str, ...]:
        return self.design.terrains

    @property
    def channels(self) -> tuple[str, ...]:
        return self.design.channels

    @property
    def draws(self) -> int:
        chains, length = self.posterior["effects"].shape[:2]
        return chains * length

    @property
    def components(self) -> tuple[str, ...]:
        """The sources of variation that the data could identify, outermost first."""
        return tuple(name for name in COMPONENTS if f"{name}_variance" in self.posterior)

    @property
    def inclusion(self) -> Floats:
        """(effects, coefficients): the posterior probability of not being zero."""
        return np.mean(self.effects() != 0, axis=0)

    def effects(self, draws: int | None = None) -> Floats:
        """(draws, effects, coefficients)"""
        return self._pick("effects", draws)

    def variances(self, component: str, draws: int | None = None) -> Floats:
        """(draws, terrains, coefficients), repeated where the terrains share one variance."""
        picked = self._pick(f"{component}_variance", draws)
        shape = len(picked), len(self.terrains), self.basis.size
        return np.broadcast_to(picked.reshape(len(picked), -1, self.basis.size), shape)

    def mean_coefficients(self, draws: int | None = None) -> Floats:
        """(draws, terrains, channels, coefficients), at the average covariates."""
        coding = self.design.mean_coding.astype(np.float32)
        return coding @ self.effects(draws)[:, None, : coding.shape[-1]]

    def mean_curves(self, draws: int | None = None) -> Floats:
        """(draws, terrains, channels, points), at the average covariates. NaN where unobserved."""
        return self._observed_curves(self.mean_coefficients(draws))

    def covariate_curves(self, draws: int | None = None) -> dict[str, Floats]:
        """(draws, points) by name: the change for one unit, or from a category's first level."""
        effects = self.effects(draws)
        return {
            covariate.name: self.basis.curves(effects[:, effect]) / covariate.spread
            for effect, covariate in enumerate(self.design.covariates, len(self.design.mean_names))
        }

    def variance_curves(self) -> dict[str, Floats]:
        """(terrains, points) by component, from each coefficient's posterior median."""
        return {
            name: self.basis.variance_curves(np.median(self.variances(name, 200), axis=0))
            for name in self.components
        }

    def simulate(self, terrain: int, footprints: int, pings: int, rng: np.random.Generator) -> Floats:
        """(footprints, channels, pings, points): echoes of new footprints, each from a draw of its own."""
        chosen = rng.integers(self.draws, size=footprints)
        coding = self.design.mean_coding[terrain]
        coefficients = (coding @ self.effects()[chosen, : coding.shape[-1]])[:, None]
        repeats = {"footprint_channel": (1, len(self.channels)), "ping": (pings, len(self.channels))}
        for name in self.components:
            shape = (footprints, *repeats.get(name, (1, 1)), self.basis.size)
            noise = rng.laplace(0, 0.5**0.5, shape) if self.family == "robust" else rng.normal(size=shape)
            coefficients = coefficients + noise * np.sqrt(self.variances(name)[chosen, terrain, None, None])
        return self._observed_curves(coefficients).swapaxes(1, 2)

    def _observed_curves(self, coefficients: Floats) -> Floats:
        curves = self.basis.curves(coefficients)
        curves[..., ~self.observed] = np.nan
        return curves

    def _pick(self, name: str, draws: int | None) -> Floats:
        values = self.posterior[name]
        pooled = values.reshape(self.draws, *values.shape[2:])
        if draws is None or draws >= self.draws:
            return pooled
        return pooled[(2 * np.arange(draws) + 1) * self.draws // (2 * draws)]
