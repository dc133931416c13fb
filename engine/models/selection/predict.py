"""Terrain probabilities for new footprints, from known batches and from new ones."""

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel
from ...signal.curves import Curves, FootprintTable
from .fit import Probit
from .normal import log_normal_below
from .problem import prior_weights
from .rows import Rows, mean_rows

DRAWS = 128
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(16)
LEAST_CHANCE = 1e-12


def terrain_probabilities(fit: Probit, curves: Curves, priors: Floats | None = None) -> Floats:
    """(footprints, terrains). `priors` take the place of each batch's own make-up.

    They default to the terrains' shares over all the training batches. A footprint whose batch is not
    given, or was not trained on, is taken to come from a new one.
    """
    rows = mean_rows(curves, fit.batch_column, fit.log_floor)
    covariates = covariate_matrix(fit, curves.footprints)[rows.footprint]
    priors = np.asarray(fit.batch_counts.sum(axis=0) if priors is None else priors, float)
    batch = batch_places(fit, rows.batches)

    def with_priors(chances: Floats, source: Ints) -> Floats:
        odds = chances / fit.batch_shares[source] * priors
        return odds / odds.sum(axis=1, keepdims=True)

    by_row, known = np.empty((len(batch), len(fit.terrains))), batch >= 0
    by_row[known] = with_priors(
        batch_chances(fit, rows.take(known), covariates[known], batch[known]), batch[known]
    )
    if not known.all():
        # A new batch might be like any of the known ones that could show every terrain.
        complete = (fit.batch_counts > 0).all(axis=1)
        new, guesses = rows.take(~known), []
        for place in np.flatnonzero(complete | ~complete.any()):
            like = np.full(len(new.footprint), place)
            guesses.append(with_priors(batch_chances(fit, new, covariates[~known], like, new=True), like))
        by_row[~known] = np.mean(guesses, axis=0)
    totals = np.zeros((len(curves.footprints), len(fit.terrains)))
    np.add.at(totals, rows.footprint, by_row)
    return totals / totals.sum(axis=1, keepdims=True)


def batch_places(fit: Probit, batches: tuple[str, ...]) -> Ints:
    """Each one's place in `fit.batches`, or -1 if it is new. Letter case counts only where it must."""
    places = {name.casefold(): place for place, name in enumerate(fit.batches)}
    places |= {name: place for place, name in enumerate(fit.batches)}
    return np.array([places.get(name, places.get(name.casefold(), -1)) for name in batches], np.int64)


def covariate_matrix(fit: Probit, footprints: FootprintTable) -> Floats:
    columns = [covariate.code(footprints, fit.strict) for covariate in fit.covariates]
    return np.reshape(columns, (len(columns), len(footprints))).T


def batch_chances(fit: Probit, rows: Rows, covariates: Floats, batch: Ints, new: bool = False) -> Floats:
    """(rows, terrains) as the model has them, with each batch's make-up still in its intercepts.

    A `new` batch has that batch's intercepts, but deviations of its own and an offset that is less sure.
    """
    count = len(fit.draws("included"))
    chosen = np.linspace(0, count - 1, min(count, DRAWS)).astype(int)
    scores = np.hstack([predictor.scores(rows, batch) for predictor in fit.predictors])
    shared = fit.draws("coefficient")[chosen]
    means = shared @ scores.T + fit.draws("covariate_effect")[chosen] @ covariates.T
    means += fit.draws("intercept")[chosen][:, batch].transpose(0, 2, 1)
    variances = np.ones((len(chosen), len(batch)))
    if len(fit.batches) > 1 and new:
        included = np.repeat(fit.draws("included")[chosen], fit.score_counts, axis=1)
        deviations = (included * prior_weights(fit.score_counts)) @ scores.T**2
        offsets = shared @ fit.batch_offsets.T
        # A new offset varies (L + 1) / (L - 1) times as much as the L known ones, which the caller mixes.
        unseen = offsets.var(axis=2).sum(axis=1) / (len(fit.terrains) - 1) * 2 / (len(fit.batches) - 1)
        variances += fit.draws("batch_variance")[chosen, None] * deviations + unseen[:, None]
    elif len(fit.batches) > 1:
        for place in np.unique(batch):
            means[..., batch == place] += (
                fit.draws("batch_deviation")[chosen, place] @ scores[batch == place].T
            )
    utilities = np.ascontiguousarray((means / np.sqrt(variances)[:, None]).transpose(2, 0, 1))
    return np.maximum(_winning_chances(utilities, NODES, NODE_WEIGHTS / NODE_WEIGHTS.sum()), LEAST_CHANCE)


@kernel()
def _winning_chances(utilities: Floats, nodes: Floats, weights: Floats) -> Floats:
    """The chance that each terrain's noisy utility is the highest, averaged over the draws."""
    rows, draws, contrasts = utilities.shape
    chances = np.zeros((rows, max(contrasts, 2)))
    for row in range(rows):
        for utility in utilities[row]:
            if contrasts == 1:
                chances[row, 0] += np.exp(log_normal_below(-utility[0])) / draws
                chances[row, 1] += np.exp(log_normal_below(utility[0])) / draws
                continue
            for terrain in range(contrasts):
                for node in range(len(nodes)):
                    log_chance = 0.0
                    for rival in range(contrasts):
                        if rival != terrain:
                            log_chance += log_normal_below(utility[terrain] - utility[rival] + nodes[node])
                    chances[row, terrain] += weights[node] * np.exp(log_chance) / draws
    return chances
