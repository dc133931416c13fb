"""Unshrunk estimates of effects from one curve for each footprint, with errors by independent unit."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..models.wavelets import Basis
from ..signal.curves import Curves
from .bands import FEWEST_UNITS
from .channel_design import ChannelDesign
from .huber import pseudo_values
from .resampling import Estimate
from .terms import Term

ROUNDING = 1e-6  # of the largest value: curves are float32
MOST_LEVERAGE = 0.9


class FootprintRegression:
    """`curves` has a row for each footprint and channel; `covariates` and `unit` one for each footprint.

    Estimates are means, or with a `robust_basis` Huber's estimates of the coefficients in that basis.
    """

    def __init__(self, curves: Curves, covariates: Floats, unit: Ints, robust_basis: Basis | None) -> None:
        self._curves, self._covariates, self._unit, self._basis = curves, covariates, unit, robust_basis
        self._values = robust_basis.transform(curves) if robust_basis else np.nan_to_num(curves.values)
        self._terrain = curves.footprints.terrain_index
        self._terrains, self._units = len(curves.footprints.terrains), int(unit.max()) + 1
        self._has = np.zeros((len(unit), len(curves.channels)), dtype=bool)
        self._has[curves.footprint, curves.channel] = True
        self._spans = np.zeros((self._units, self._terrains), dtype=bool)
        self._spans[unit, self._terrain] = True
        self._fits: dict[tuple[int, bytes], tuple[ChannelDesign, Floats, Floats]] = {}

    def estimate(self, term: Term) -> tuple[Estimate, int]:
        """Also gives the number of independent units that the effect's thinnest part rests on."""
        footprints, channels = self._footprints_for(term), np.flatnonzero(term.weights.any(axis=0))
        curve, largest, fewest = np.zeros(term.points.sum()), 0.0, self._units
        errors, influence = np.zeros((self._units, len(curve))), np.zeros(self._units)
        for channel in channels.tolist():
            design, values, residuals = self._fit(channel, footprints)
            wanted = np.zeros(len(design.solver))
            if term.covariate is None:
                wanted[: self._terrains] = term.weights[:, channel]
            else:
                wanted[self._terrains + term.covariate] = 1 / len(channels)
            weights = wanted @ design.solver
            weights[np.abs(weights) < 1e-9 * np.abs(weights).max()] = 0
            curve += weights @ values[:, term.points]
            errors += design.sum_by_unit(weights[:, None] * residuals[:, term.points], self._units)
            own_influence = design.sum_by_unit(np.abs(weights), self._units)
            influence += own_influence
            largest = max(largest, float(np.abs(weights).sum() * np.abs(values).max()))
            fewest = min(fewest, self._fewest_units(design, wanted, own_influence))
        used = np.flatnonzero(influence)
        stratum = self._strata()[used] if term.covariate is None else np.zeros_like(used)
        squares = influence[used] ** 2
        leverage = np.minimum(squares / np.bincount(stratum, squares)[stratum], MOST_LEVERAGE)
        # Groups that each span every terrain are paired, and cost nothing more.
        patterns = min(len(np.unique(self._spans[used], axis=0)), self._terrains)
        other_terms = self._covariates.shape[1] + max(patterns - len(np.unique(stratum)), 0)
        resolution = ROUNDING * largest or 1e-30
        return Estimate(curve, errors[used], leverage, stratum, other_terms, resolution), fewest

    def _footprints_for(self, term: Term) -> Bools:
        """Channels are compared within footprints, unless too few footprints have both."""
        if term.kind == "channel":
            paired = np.logical_and.reduce(self._has[:, term.weights.any(axis=0)], axis=1)
            terrains = np.flatnonzero(term.weights.any(axis=1))
            counts = [len(np.unique(self._unit[paired & (self._terrain == place)])) for place in terrains]
            if min(counts) >= FEWEST_UNITS:
                return paired
        return np.ones(len(self._unit), dtype=bool)

    def _fit(self, channel: int, footprints: Bools) -> tuple[ChannelDesign, Floats, Floats]:
        key = (channel, footprints.tobytes())
        if key not in self._fits:
            rows = (self._curves.channel == channel) & footprints[self._curves.footprint]
            own = self._curves.footprint[rows]
            design = ChannelDesign.of(
                self._terrain[own], self._terrains, self._unit[own], self._covariates[own]
            )
            values = self._values[rows].astype(float)
            if self._basis:
                values = self._basis.curves(pseudo_values(values, design))
            self._fits[key] = design, values, design.adjusted_residuals(values)
        return self._fits[key]

    def _strata(self) -> Ints:
        """Each unit's terrain. Terrains that share a group count as one."""
        linked = np.linalg.matrix_power(self._spans.T @ self._spans, self._terrains)
        return linked.argmax(axis=1)[self._spans.argmax(axis=1)]

    def _fewest_units(self, design: ChannelDesign, wanted: Floats, influence: Floats) -> int:
        estimable = design.solver @ design.matrix
        if not np.allclose(wanted @ estimable, wanted, atol=1e-6):
            return 0  # on this channel, the effect cannot be told from another
        counts = np.array(
            [len(np.unique(design.unit[design.terrain == place])) for place in range(self._terrains)]
        )
        if (involved := wanted[: self._terrains] != 0).any():
            fewest = counts[involved].min()
        else:  # a slope rests on the units that lie far from the average
            fewest = np.ceil(np.sum(influence**2) ** 2 / np.sum(influence**4))
        return int(min(fewest, counts.sum() - round(np.trace(estimable)) + 1))
