"""Unshrunk estimates of effects from one curve for each footprint, with errors by independent unit."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..signal.curves import Curves
from .bands import FEWEST_UNITS
from .resampling import Estimate
from .terms import Term

ROUNDING = 1e-6  # of the largest value: curves are float32


@dataclass(frozen=True, eq=False)
class ChannelDesign:
    """One channel's regression on terrain and covariates. A group counts once in each terrain."""

    rows: Ints  # of the footprint curves
    terrain: Ints
    unit: Ints
    matrix: Floats  # (rows, terrains + covariates)
    weight: Floats  # (rows,) square roots of the weights
    solver: Floats  # (terrains + covariates, rows)

    def adjusted_residuals(self, values: Floats) -> Floats:
        """Fitting shrinks each unit's residuals. This undoes that (Bell and McCaffrey's correction)."""
        residuals = values - self.matrix @ (self.solver @ values)
        sizes = np.bincount(self.unit)[self.unit]
        kept = 1 - np.einsum("rc,cr->r", self.matrix, self.solver)
        residuals[sizes == 1] *= _inverse_root(kept[sizes == 1])[:, None]
        for unit in np.unique(self.unit[sizes > 1]):
            own = np.flatnonzero(self.unit == unit)
            weight = self.weight[own]
            hat = weight[:, None] * (self.matrix[own] @ self.solver[:, own]) / weight
            shares, directions = np.linalg.eigh(np.eye(len(own)) - hat)
            correction = (directions * _inverse_root(shares)) @ directions.T
            residuals[own] = (correction * weight / weight[:, None]) @ residuals[own]
        return residuals


class FootprintRegression:
    """`curves` has a row for each footprint and channel; `covariates` and `unit` one for each footprint."""

    def __init__(self, curves: Curves, covariates: Floats, unit: Ints) -> None:
        self._curves, self._covariates, self._unit = curves, covariates, unit
        self._terrain = curves.footprints.terrain_index
        self._terrains = len(curves.footprints.terrains)
        self._has = np.zeros((len(unit), len(curves.channels)), dtype=bool)
        self._has[curves.footprint, curves.channel] = True
        self._spans = np.zeros((unit.max() + 1, self._terrains), dtype=bool)
        self._spans[unit, self._terrain] = True
        self._fits: dict[tuple[int, bytes], tuple[ChannelDesign, Floats, Floats]] = {}

    def design(self, channel: int, footprints: Bools | None = None) -> ChannelDesign:
        chosen = self._curves.channel == channel
        rows = np.flatnonzero(chosen if footprints is None else chosen & footprints[self._curves.footprint])
        footprint = self._curves.footprint[rows]
        terrain, unit = self._terrain[footprint], self._unit[footprint]
        cell = unit * self._terrains + terrain
        weight = 1 / np.sqrt(np.bincount(cell)[cell])
        matrix = np.hstack([np.eye(self._terrains)[terrain], self._covariates[footprint]])
        norms = np.linalg.norm(matrix, axis=0)
        norms[norms == 0] = 1
        solver = np.linalg.pinv(matrix / norms * weight[:, None], rtol=1e-9) * weight / norms[:, None]
        return ChannelDesign(rows, terrain, unit, matrix, weight, solver)

    def estimate(self, term: Term) -> tuple[Estimate, int]:
        """Also gives the number of independent units that the effect's thinnest part rests on."""
        footprints = self._footprints_for(term)
        channels = np.flatnonzero(term.weights.any(axis=0))
        curve, largest, fewest = np.zeros(term.points.sum()), 0.0, len(self._unit)
        errors, influence = np.zeros((self._unit.max() + 1, len(curve))), np.zeros(self._unit.max() + 1)
        for channel in channels:
            design, values, residuals = self._fit(int(channel), footprints)
            wanted = np.zeros(len(design.solver))
            if term.covariate is None:
                wanted[: self._terrains] = term.weights[:, channel]
            else:
                wanted[self._terrains + term.covariate] = 1 / len(channels)
            weights = wanted @ design.solver
            weights[np.abs(weights) < 1e-9 * np.abs(weights).max()] = 0
            curve += weights @ values[:, term.points]
            order = np.argsort(design.unit, kind="stable")
            units, starts = np.unique(design.unit[order], return_index=True)
            errors[units] += np.add.reduceat((weights[:, None] * residuals[:, term.points])[order], starts)
            by_unit = np.bincount(design.unit, np.abs(weights), len(influence))
            influence += by_unit
            largest = max(largest, float(np.abs(weights).sum() * np.abs(values).max()))
            fewest = min(fewest, _fewest_units(design, wanted, by_unit, self._terrains))
        used = np.flatnonzero(influence)
        stratum = self._strata()[used] if term.covariate is None else np.zeros_like(used)
        squares = influence[used] ** 2
        leverage = np.minimum(squares / np.bincount(stratum, squares)[stratum], 0.9)
        # Groups that each span every terrain are paired, and cost nothing more.
        patterns = min(len(np.unique(self._spans[used], axis=0)), self._terrains)
        other_terms = self._covariates.shape[1] + max(patterns - len(np.unique(stratum)), 0)
        resolution = ROUNDING * largest or 1e-30
        return Estimate(curve, errors[used], leverage, stratum, other_terms, resolution), fewest

    def _footprints_for(self, term: Term) -> Bools:
        """Channels are compared within footprints, unless too few footprints have both."""
        if term.kind == "channel":
            paired = self._has[:, term.weights.any(axis=0)].all(axis=1)
            terrains = np.flatnonzero(term.weights.any(axis=1))
            counts = [len(np.unique(self._unit[paired & (self._terrain == place)])) for place in terrains]
            if min(counts) >= FEWEST_UNITS:
                return paired
        return np.ones(len(self._unit), dtype=bool)

    def _fit(self, channel: int, footprints: Bools) -> tuple[ChannelDesign, Floats, Floats]:
        key = (channel, footprints.tobytes())
        if key not in self._fits:
            design = self.design(channel, footprints)
            values = np.nan_to_num(self._curves.values[design.rows]).astype(float)
            self._fits[key] = design, values, design.adjusted_residuals(values)
        return self._fits[key]

    def _strata(self) -> Ints:
        """Each unit's terrain. Terrains that share a group count as one."""
        linked = np.linalg.matrix_power(self._spans.T @ self._spans, self._terrains)
        return linked.argmax(axis=1)[self._spans.argmax(axis=1)]


def _fewest_units(design: ChannelDesign, wanted: Floats, by_unit: Floats, terrains: int) -> int:
    if not np.allclose(wanted @ design.solver @ design.matrix, wanted, atol=1e-6):
        return 0  # on this channel, the effect cannot be told from another
    counts = [len(np.unique(design.unit[design.terrain == place])) for place in range(terrains)]
    involved = np.flatnonzero(wanted[:terrains])
    if len(involved):
        fewest = min(counts[place] for place in involved)
    else:  # a slope rests on the units that lie far from the average
        squares = by_unit**2
        fewest = int(np.ceil(squares.sum() ** 2 / np.square(squares).sum()))
    spare = sum(counts) - np.linalg.matrix_rank(design.solver @ design.matrix, tol=1e-6)
    return int(min(fewest, spare + 1))


def _inverse_root(shares: Floats) -> Floats:
    """Zero where the fit is exact, and so leaves no residual to enlarge."""
    return (shares > 1e-8) / np.sqrt(np.maximum(shares, 1e-8))
