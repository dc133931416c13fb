"""From labelled curves to a fitted selection model."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ...arrays import Bools, Floats
from ...errors import InputError
from ...progress import Monitor
from ...settings import Settings
from ...signal.curves import Curves
from ..design import code_covariates
from .evidence import independent_evidence
from .fit import Probit, SelectionFit
from .predict import batch_chances, batch_places, covariate_matrix
from .predictors import find_predictors
from .problem import Problem, make_problem, terrain_corners
from .remarks import batch_warnings, fit_notes
from .rows import Rows, batch_column, log_floor, mean_rows
from .sampler import run_briefly, run_chains
from .sweep import Trace

KEPT_DRAWS = 1000
KEPT_SUBSETS = 20
MOST_CHAIN_BYTES = 2**28
DIMENSIONS = {
    "included": ("predictor",),
    "coefficient": ("contrast", "score"),
    "intercept": ("batch", "contrast"),
    "covariate_effect": ("contrast", "covariate"),
    "batch_deviation": ("batch", "contrast", "score"),
    "batch_variance": (),
}


class NothingToLearn(InputError):
    """The curves do not vary."""


@dataclass(frozen=True, eq=False)
class Training:
    """A model that is ready to sample."""

    probit: Probit  # with no posterior yet
    rows: Rows
    covariates: Floats
    problem: Problem  # of the predictors that vary within batches


def lay_out(curves: Curves, settings: Settings, strict: bool = True) -> Training:
    """Unless `strict`, as in a fold, a constant covariate drops out and an unseen level is average."""
    footprints = curves.footprints
    column, floor = batch_column(footprints, settings), log_floor(curves, settings)
    rows = mean_rows(curves, column, floor)
    batches, batch = np.unique(rows.batches, return_inverse=True)
    terrain, terrains = footprints.terrain_index[rows.footprint], footprints.terrains
    counts = np.zeros((len(batches), len(terrains)), np.int64)
    np.add.at(counts, (batch, terrain), 1)
    shares = counts / counts.sum(axis=1, keepdims=True)
    predictors = find_predictors(curves, rows, batch, settings.selection)
    scores = [predictor.scores(rows, batch) for predictor in predictors]
    terrain_effects = np.linalg.lstsq(
        np.eye(len(terrains))[terrain] - shares[batch], np.hstack(scores), 1e-8
    )[0]
    probit = Probit(
        posterior={},
        terrains=terrains,
        log_floor=floor,
        predictors=predictors,
        covariates=code_covariates(footprints, settings, strict),
        strict=strict,
        batch_column=column,
        batches=tuple(batches.tolist()),
        batch_counts=counts,
        batch_shares=shares,
        batch_offsets=np.hstack([predictor.centres for predictor in predictors]) - shares @ terrain_effects,
    )
    _check_size(probit)
    covariates = covariate_matrix(probit, footprints)[rows.footprint]
    scores = [part for part in scores if part.size]
    if not scores:
        raise NothingToLearn(
            f"No two footprints of one batch in '{column}' have different echoes, so there is nothing to "
            "learn from. Choose a batch column whose batches each hold several footprints."
            if column
            else "Every footprint has the same echoes, so there is nothing to learn from."
        )
    evidence = independent_evidence(footprints, rows.footprint, batch, settings)
    cases = evidence.first_rows
    problem = make_problem(
        list(map(evidence.means, scores)),
        evidence.means(covariates),
        terrain[cases],
        len(terrains),
        batch[cases],
        len(batches),
        settings.selection,
    )
    return Training(probit, rows, covariates, problem)


def fit_selection(training: Training, settings: Settings, monitor: Monitor | None = None) -> SelectionFit:
    run = run_chains(training.problem, settings, monitor or Monitor())
    probit = _with_posterior(training, run.draws)
    names = np.array([predictor.name for predictor in probit.predictors])
    included = _all_included(probit, run.draws).reshape(-1, len(names))
    subsets, visits = np.unique(included, axis=0, return_counts=True)
    most_visited = np.argsort(-visits, kind="stable")[:KEPT_SUBSETS]
    most_visited = most_visited[visits[most_visited] >= visits.max() / 200]
    return SelectionFit(
        **{field.name: getattr(probit, field.name) for field in fields(probit)},
        dimensions={name: DIMENSIONS[name] for name in probit.posterior},
        coordinates=_coordinates(probit),
        convergence=run.convergence,
        notes=fit_notes(probit, training.rows, training.problem.design.shape[1], run, settings),
        warnings=batch_warnings(probit),
        inclusion=dict(zip(names.tolist(), included.mean(axis=0).tolist(), strict=True)),
        subsets=tuple(
            (tuple(names[subsets[i]].tolist()), float(visits[i] / len(included))) for i in most_visited
        ),
        acceptance=run.acceptance,
    )


def fit_briefly(curves: Curves, settings: Settings, monitor: Monitor) -> Probit | None:
    """For a fold of validation. None if these curves have nothing to teach."""
    if len(curves.footprints.terrains) < 2:
        return None
    try:
        training = lay_out(curves, settings, strict=False)
    except NothingToLearn:
        return None
    return _with_posterior(training, run_briefly(training.problem, settings, monitor))


def _check_size(probit: Probit) -> None:
    batches, width = len(probit.batches), (len(probit.terrains) - 1) * (sum(probit.score_counts) + 1)
    if batches * width * (8 * width + 4 * KEPT_DRAWS) > MOST_CHAIN_BYTES:
        raise InputError(
            f"This is too large to select from: {len(probit.predictors)} predictors, {len(probit.terrains)} "
            f"terrains and {batches} batches. Use fewer range windows, fewer scores or larger batches."
        )


def _with_posterior(training: Training, draws: Trace) -> Probit:
    probit, (chains, length) = training.probit, draws.batch_sd.shape
    kept = np.linspace(0, length - 1, min(length, KEPT_DRAWS // chains)).astype(int)
    draws = draws.picked(np.s_[:, kept])
    terrains, scores = len(probit.terrains), sum(probit.score_counts)
    utilities = (terrain_corners(terrains) if terrains > 2 else np.ones((1, 1))).astype(np.float32)
    shared, own = utilities @ draws.shared, utilities @ draws.own
    posterior = {
        "included": _all_included(probit, draws),
        "coefficient": shared[..., :scores],
        "intercept": own[..., -1],
        "covariate_effect": shared[..., scores:-1],
    }
    if len(probit.batches) > 1:
        posterior |= {"batch_deviation": own[..., :scores], "batch_variance": draws.batch_sd**2}
    probit = replace(probit, posterior={name: values.copy() for name, values in posterior.items()})
    batch = batch_places(probit, training.rows.batches)
    chances = batch_chances(probit, training.rows, training.covariates, batch)
    shares = [chances[batch == place].mean(axis=0) for place in range(len(probit.batches))]
    return replace(probit, batch_shares=np.array(shares))


def _all_included(probit: Probit, draws: Trace) -> Bools:
    """A predictor that never varies was not sampled, and is never included."""
    included = np.zeros((*draws.batch_sd.shape, len(probit.predictors)), bool)
    included[..., np.flatnonzero(probit.score_counts)] = draws.included
    return included


def _coordinates(probit: Probit) -> dict[str, tuple[str, ...]]:
    terrains = probit.terrains
    contrasts = (
        [f"{name} - average" for name in terrains] if len(terrains) > 2 else [" - ".join(terrains[::-1])]
    )
    counts = zip(probit.predictors, probit.score_counts, strict=True)
    return {
        "predictor": tuple(predictor.name for predictor in probit.predictors),
        "score": tuple(f"{predictor.name}: {k + 1}" for predictor, count in counts for k in range(count)),
        "contrast": tuple(contrasts),
        "batch": probit.batches,
        "covariate": tuple(covariate.name for covariate in probit.covariates),
    }
