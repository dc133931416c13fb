"""What the selection kernels work on.

Row i of batch l has a latent vector Z = intercept_l + covariates·α + scores·(b₀ + u_l) + N(0, I), with one
entry for two terrains, and one fewer than the terrains for more. Each terrain is a corner of a regular
simplex, and the row belongs to the corner that Z points to most.

Every coefficient is the sum of a spike, of variance ν₀², and a slab, of variance 1 - ν₀², that is there
only while its predictor is included. That is the paper's prior exactly. The kernels carry the spikes as a
small offset to Z, so that their algebra grows with the predictors that are in, not with all of them.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...settings.selection import SelectionSettings


class Prior(NamedTuple):
    shared_sd: float  # σ₀
    covariate_sd: float  # σ₁
    slab_sd: float
    spike_sd: float  # ν₀
    batch_shape: float  # d₁
    batch_scale: float  # d₂
    log_odds: float  # of ω


class Problem(NamedTuple):
    """Rows are sorted by batch."""

    design: Floats  # (columns, rows): the scores, the covariates, and then ones
    gram: Floats  # (batches, columns, columns)
    batch_starts: Ints
    predictor_starts: Ints
    root_weights: Floats  # (scores,)
    faces: Floats  # (rivals, contrasts, rows): a row beats a rival terrain while face·Z > 0
    corners: Floats  # (contrasts, rows): that of the row's own terrain; zero if there are only two
    make_up_freedom: Ints  # (batches,) the terrains in each, less one; zeros give the paper's posterior
    prior: Prior


class View(NamedTuple):
    """The data as a Gaussian likelihood, of `first - σ_b * second` so as to allow for the spikes.

    Given Z it is exact, and the contrasts share one `gram`. Without Z it is an approximation, in which
    the contrasts' columns stand side by side as those of a single contrast.
    """

    gram: Floats  # (batches, columns, columns)
    cross: Floats  # (2, batches, contrasts, columns): the design times first, and times second
    squares: Floats  # first·first, first·second, second·second


class State(NamedTuple):
    """One chain. Only its coldest temperature, the first, has coefficients and a moving Z."""

    included: Bools  # (temperatures, predictors) τ
    batch_sd: Floats  # (temperatures,) σ_b; zero with one batch
    shared: Floats  # (contrasts, columns) the slabs of b₀, and α
    own: Floats  # (batches, contrasts, columns) the slabs of u_l, and the intercepts
    spikes: Floats  # (2, contrasts, rows) their part of Z is `spikes[0] + σ_b * spikes[1]`
    latent: Floats  # (contrasts, rows) Z
    heights: Floats  # (temperatures,) the log likelihood that each sees, untempered; NaN until known


def prior_weights(score_counts: list[int]) -> Floats:
    """w: a predictor's k-th score has the weight 1 / k²."""
    return np.concatenate([np.arange(1.0, count + 1) for count in score_counts]) ** -2


def terrain_corners(terrains: int) -> Floats:
    """(terrains, contrasts), with orthonormal columns that each sum to zero (Helmert's)."""
    corners = np.triu(-np.ones((terrains, terrains - 1))) + np.eye(terrains, terrains - 1, -1) * np.arange(
        1, terrains
    )
    return corners / np.linalg.norm(corners, axis=0)


def terrain_faces(terrain: Ints, terrains: int) -> tuple[Floats, Floats]:
    """A problem's `faces` and `corners`."""
    if terrains == 2:
        return (2.0 * terrain - 1)[None, None], np.zeros((1, len(terrain)))
    corners = terrain_corners(terrains)
    rivals = (terrain + np.arange(1, terrains)[:, None]) % terrains
    return (corners[terrain] - corners[rivals]).transpose(0, 2, 1).copy(), corners[terrain].T.copy()


def make_problem(
    scores: list[Floats],
    covariates: Floats,
    terrain: Ints,
    terrains: int,
    batch: Ints,
    batches: int,
    settings: SelectionSettings,
) -> Problem:
    """`scores` has one (rows, scores) array for each predictor."""
    order = np.argsort(batch, kind="stable")
    design = np.column_stack([*scores, covariates, np.ones(len(batch))])[order].T.copy()
    batch_starts = np.append(0, np.cumsum(np.bincount(batch, minlength=batches))).astype(np.int64)
    widths = [part.shape[1] for part in scores]
    prior = Prior(
        shared_sd=settings.coefficient_variance**0.5,
        covariate_sd=settings.covariate_variance**0.5,
        slab_sd=(1 - settings.spike_variance) ** 0.5,
        spike_sd=settings.spike_variance**0.5,
        batch_shape=settings.batch_shape,
        batch_scale=settings.batch_scale,
        log_odds=float(np.log(settings.expected_share / (1 - settings.expected_share))),
    )
    return Problem(
        design,
        np.array([part @ part.T for part in np.split(design, batch_starts[1:-1], axis=1)]),
        batch_starts,
        np.cumsum([0, *widths], dtype=np.int64),
        np.sqrt(prior_weights(widths)),
        *terrain_faces(terrain[order], terrains),
        np.maximum(np.bincount(np.unique(batch * terrains + terrain) // terrains, minlength=batches) - 1, 0),
        prior,
    )


def starting_state(problem: Problem, included: Bools, batch_sd: float, temperatures: int) -> State:
    batches, columns = problem.gram.shape[:2]
    contrasts, rows = problem.corners.shape
    return State(
        included=np.tile(included, (temperatures, 1)),
        batch_sd=np.full(temperatures, batch_sd if batches > 1 else 0.0),
        shared=np.zeros((contrasts, columns)),
        own=np.zeros((batches, contrasts, columns)),
        spikes=np.zeros((2, contrasts, rows)),
        latent=problem.faces.mean(axis=0),
        heights=np.full(temperatures, np.nan),
    )
