"""A fitted selection model."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ..diagnostics import Convergence
from .predictors import Predictor


@dataclass(frozen=True, eq=False)
class Acceptance:
    """The share of each move that was accepted after warm-up. NaN for one that was never tried."""

    temperatures: Floats
    variance: Floats  # each of these is by temperature
    mutation: Floats
    crossover: Floats
    exchange: Floats  # with the next hotter one


@dataclass(frozen=True, eq=False)
class SelectionFit:
    """The posterior has `included`, `coefficient`, `intercept` and `covariate`, and with several
    batches `batch_deviation` and `batch_variance`."""

    posterior: dict[str, np.ndarray]  # (chain, draw, ...)
    dimensions: dict[str, tuple[str, ...]]  # those after chain and draw
    coordinates: dict[str, tuple[str, ...]]
    convergence: Convergence
    notes: tuple[str, ...]
    warnings: tuple[str, ...]  # batches that cannot be told from a terrain
    terrains: tuple[str, ...]
    predictors: tuple[Predictor, ...]
    inclusion: dict[str, float]  # by predictor, from more draws than the posterior keeps
    subsets: tuple[tuple[tuple[str, ...], float], ...]  # the most visited, each with its share of visits
    batch_column: str | None
    batch_counts: Ints  # (batches, terrains) training rows
    batch_shares: Floats  # (batches, terrains) what the model has learnt of each batch's make-up
    algorithm: str  # "single" or "evolutionary"
    acceptance: Acceptance

    @property
    def batches(self) -> tuple[str, ...]:
        return self.coordinates["batch"]

    def draws(self, name: str) -> np.ndarray:
        """All chains, end to end."""
        values = self.posterior[name]
        return values.reshape(values.shape[0] * values.shape[1], *values.shape[2:])
