"""A fitted selection model."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ..design import Covariate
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
class Probit:
    """All that prediction needs. A fold of validation has no more than this.

    The posterior holds `included`, `coefficient`, `intercept` and `covariate_effect`, and with several
    batches `batch_deviation` and `batch_variance`. Two terrains have one contrast; more have one each.
    """

    posterior: dict[str, np.ndarray]  # (chain, draw, ...)
    terrains: tuple[str, ...]
    log_floor: float | None  # the predictors are log(1 + curve / floor), or without one the curves
    predictors: tuple[Predictor, ...]
    covariates: tuple[Covariate, ...]
    strict: bool  # whether an unseen level of a covariate is refused
    batch_column: str | None
    batches: tuple[str, ...]
    batch_counts: Ints  # (batches, terrains) training rows
    batch_shares: Floats  # (batches, terrains) what the intercepts have learnt of each batch's make-up
    batch_offsets: Floats  # (batches, scores) their centres, less what their make-up accounts for

    def draws(self, name: str) -> np.ndarray:
        """All chains, end to end."""
        values = self.posterior[name]
        return values.reshape(values.shape[0] * values.shape[1], *values.shape[2:])

    @property
    def score_counts(self) -> list[int]:
        return [predictor.basis.shape[1] for predictor in self.predictors]


@dataclass(frozen=True, eq=False)
class SelectionFit(Probit):
    dimensions: dict[str, tuple[str, ...]]
    coordinates: dict[str, tuple[str, ...]]
    convergence: Convergence
    notes: tuple[str, ...]
    warnings: tuple[str, ...]  # batches that cannot be told from a terrain
    inclusion: dict[str, float]  # by predictor, from more draws than the posterior keeps
    subsets: tuple[tuple[tuple[str, ...], float], ...]  # the most visited, each with its share of visits
    acceptance: Acceptance

    @property
    def algorithm(self) -> str:
        return "evolutionary" if len(self.acceptance.temperatures) > 1 else "single"
