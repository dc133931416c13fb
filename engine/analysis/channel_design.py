"""One channel's regression of footprint curves on terrain and covariates."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class ChannelDesign:
    """One row for each footprint. A group counts once in each terrain, however many footprints it has."""

    terrain: Ints
    unit: Ints
    matrix: Floats  # (rows, terrains + covariates)
    weight: Floats  # (rows,) square roots of the weights
    solver: Floats  # (terrains + covariates, rows)

    @staticmethod
    def of(terrain: Ints, terrains: int, unit: Ints, covariates: Floats) -> ChannelDesign:
        cell = unit * terrains + terrain
        weight = 1 / np.sqrt(np.bincount(cell)[cell])
        matrix = np.hstack([np.eye(terrains)[terrain], covariates])
        norms = np.linalg.norm(matrix, axis=0)
        norms[norms == 0] = 1
        solver = np.linalg.pinv(matrix / norms * weight[:, None], rtol=1e-9) * weight / norms[:, None]
        return ChannelDesign(terrain, unit, matrix, weight, solver)

    def sum_by_unit(self, values: Floats, units: int) -> Floats:
        order = np.argsort(self.unit, kind="stable")
        present, starts = np.unique(self.unit[order], return_index=True)
        sums = np.zeros((units, *values.shape[1:]))
        sums[present] = np.add.reduceat(values[order], starts)
        return sums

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


def _inverse_root(shares: Floats) -> Floats:
    """Zero where the fit is exact, and so leaves no residual to enlarge."""
    return (shares > 1e-8) / np.sqrt(np.maximum(shares, 1e-8))
