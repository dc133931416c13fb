"""What a selection model found, as sentences, tables and curves."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..arrays import Floats
from ..models.selection.fit import SelectionFit
from ..settings import Settings
from ..table import Cell, Table
from .classify.validation import Validation

# Inclusion probabilities from which each verdict holds.
VERDICTS = ((0.95, "matters"), (0.75, "probably matters"), (0.15, "undecided"), (0.05, "probably not needed"))


def verdict(inclusion: float) -> str:
    return next((words for least, words in VERDICTS if inclusion >= least), "not needed")


def headline(fit: SelectionFit) -> str:
    allowing = f", allowing for '{fit.batch_column}'" if len(fit.batches) > 1 else ""
    if _wholly_confounded(fit):
        return f"Nothing can be said of which predictors matter{allowing}."
    likely = [name for name, chance in fit.inclusion.items() if chance >= VERDICTS[1][0]]
    if likely:
        return f"Likely to carry the terrain{allowing}: {'; '.join(likely)}."
    if fit.subsets[0][0]:
        return f"No one predictor stands out{allowing}. Several may be able to stand in for one another."
    return f"No predictor clearly carries the terrain{allowing}."


def _wholly_confounded(fit: SelectionFit) -> bool:
    return bool(np.count_nonzero(fit.batch_counts, axis=1).max() == 1)


def inclusion_table(fit: SelectionFit) -> Table:
    words = (lambda _: "cannot be judged") if _wholly_confounded(fit) else verdict
    rows = ((name, round(100 * chance), words(chance)) for name, chance in fit.inclusion.items())
    return Table(("predictor", "inclusion (%)", "verdict"), tuple(rows))


def subset_table(fit: SelectionFit) -> Table:
    rows = ((round(100 * share, 1), len(names), "; ".join(names) or "(none)") for names, share in fit.subsets)
    return Table(("visits (%)", "size", "predictors"), tuple(rows))


def batch_table(fit: SelectionFit) -> Table:
    rows = (
        (name, *counts, "inseparable from its terrain" if np.count_nonzero(counts) == 1 else "")
        for name, counts in zip(fit.batches, fit.batch_counts.tolist(), strict=True)
    )
    return _without_blank_columns((fit.batch_column or "batch", *fit.terrains, "remark"), tuple(rows))


def covariate_table(fit: SelectionFit, level: float) -> Table:
    """In sds of the latent noise, for each unit of a number or against a category's first level."""
    effects = fit.draws("covariate_effect") / [covariate.spread for covariate in fit.covariates]
    rows = (
        (covariate.name, contrast, *_mean_and_interval(effects[:, row, column], level).tolist())
        for column, covariate in enumerate(fit.covariates)
        for row, contrast in enumerate(fit.coordinates["contrast"])
    )
    return Table(("covariate", "contrast", "effect", "lower", "upper"), tuple(rows))


def acceptance_table(fit: SelectionFit) -> Table:
    def cell(rate: float) -> Cell:
        return None if np.isnan(rate) else round(float(rate), 3)

    rates = fit.acceptance
    rows = zip(
        rates.temperatures, rates.variance, rates.mutation, rates.crossover, rates.exchange, strict=True
    )
    header = ("temperature", "batch variance", "mutation", "crossover", "exchange")
    return _without_blank_columns(header, tuple(tuple(map(cell, row)) for row in rows))


def _without_blank_columns(header: tuple[str, ...], rows: tuple[tuple[Cell, ...], ...]) -> Table:
    filled = [any(cell not in (None, "") for cell in column) for column in zip(*rows, strict=True)]
    return Table(tuple(compress(header, filled)), tuple(tuple(compress(row, filled)) for row in rows))


def coefficient_curves(fit: SelectionFit, predictor: int, level: float, batch: int | None = None) -> Floats:
    """(3, contrasts, points): the mean and the pointwise band of what the batches share, or of one batch's.

    A draw that leaves the predictor out counts as zero.
    """
    draws = fit.draws("coefficient")
    if batch is not None and "batch_deviation" in fit.posterior:
        draws = draws + fit.draws("batch_deviation")[:, batch]
    first = sum(fit.score_counts[:predictor])
    basis = fit.predictors[predictor].basis
    step = -(-len(basis) // 256)  # the basis is smooth, and quantiles are slow
    shown = np.unique(np.append(np.arange(0, len(basis), step), len(basis) - 1))
    curves = _mean_and_interval(draws[..., first : first + basis.shape[1]] @ basis[shown].T, level)
    return np.apply_along_axis(lambda curve: np.interp(np.arange(len(basis)), shown, curve), -1, curves)


def _mean_and_interval(draws: Floats, level: float) -> Floats:
    return np.array([draws.mean(axis=0), *np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)])


@dataclass(frozen=True, eq=False)
class Roc:
    """One terrain against the rest. It is named when its held-out probability reaches a threshold."""

    own: Floats  # the sorted probabilities that its own footprints got
    others: Floats

    @staticmethod
    def of(validation: Validation, terrain: int) -> Roc:
        chances, is_own = validation.probabilities[:, terrain], validation.truth == terrain
        return Roc(np.sort(chances[is_own]), np.sort(chances[~is_own]))

    @property
    def thresholds(self) -> Floats:
        """Every one at which a rate changes, rising, and then one that nothing reaches."""
        return np.append(np.unique([0.0, *self.own, *self.others]), np.inf)

    def hit_rate(self, thresholds: Floats) -> Floats:
        return 1 - np.searchsorted(self.own, thresholds) / len(self.own)

    def false_alarm_rate(self, thresholds: Floats) -> Floats:
        return 1 - np.searchsorted(self.others, thresholds) / len(self.others)

    @property
    def area(self) -> float:
        return float(-np.trapezoid(self.hit_rate(self.thresholds), self.false_alarm_rate(self.thresholds)))


def describe_method(fit: SelectionFit, settings: Settings) -> str:
    chosen, convergence = settings.selection, fit.convergence
    basis = "functional principal component" if chosen.basis == "principal" else "cosine"
    covariates = ", ".join(dict.fromkeys(covariate.column for covariate in fit.covariates))
    algorithm = "Algorithm 1"
    if fit.algorithm == "evolutionary":
        algorithm = (
            f"Algorithm 2, {chosen.temperatures} temperatures in the ratio {chosen.temperature_ratio:g}"
        )
    curves = "curves" if fit.log_floor is None else "log envelopes"
    sentences = [
        "We fitted the hierarchical probit classifier of Zhu, Vannucci and Cox (2010) to the footprints' "
        f"mean {curves}, selecting among {len(fit.predictors)} functional predictors with up to "
        f"{max(fit.score_counts)} {basis} scores each."
    ]
    if len(fit.terrains) > 2:
        sentences.append("sonargui extends it to several terrains as a multinomial probit.")
    if len(fit.batches) > 1:
        sentences.append(
            f"Each of the {len(fit.batches)} batches of '{fit.batch_column}' had its own coefficient "
            "functions and, as sonargui adds, its own intercept, with the scores centred within batches "
            "and the likelihood taken approximately given each batch's numbers of each terrain."
        )
    if covariates:
        sentences.append(f"It allowed for {covariates}.")
    sentences.append(
        f"The prior inclusion probability was {chosen.expected_share:g}, and the k-th score had prior weight "
        f"1/k². Each of {len(fit.posterior['included'])} chains ({algorithm}, with sonargui's further moves) "
        f"made {convergence.sweeps:,} sweeps after warm-up, and the run "
        f"{'converged' if convergence.converged else 'did not converge'}."
    )
    return " ".join(sentences)
