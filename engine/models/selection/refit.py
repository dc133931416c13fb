"""Changing τ or σ_b² on the probit likelihood itself, with Z integrated out.

Z remembers the model that drew it, the more so the better the terrains are separated, and then moves
given Z hardly ever add or drop a predictor. Here each coefficient is instead pinned at its offset, in
whitened units, from the mean of a Gaussian approximation. When θ changes, that mean is refitted and
all the coefficients follow. It is only a change of variables, so the posterior stays exact.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from .algebra import Factor, added, collapse, copy_into, cross_products, linear_part, set_coefficients, whiten
from .latent import margins
from .make_up import log_make_up, usual_precision
from .normal import hazard, log_normal_below
from .problem import Problem, State, View

OFFSET_MEMORY = -0.5  # below zero, successive draws tend to opposite sides of the mean


class Approximation(NamedTuple):
    """log Φ(margin) as `slope * margin - curvature * margin² / 2`, for each rival and row."""

    slope: Floats
    curvature: Floats
    gaussian: View  # with each row's own noise at its average


class Pinned(NamedTuple):
    """What is held while θ changes. Empty for the moves that hold Z instead."""

    offsets: Floats  # of every coefficient; for those not in play, a draw from the standard normal
    noise: Floats  # see `own_noise`


def approximate(problem: Problem, moments: Floats, score_variances: Floats) -> Approximation:
    """Match the slope and the curvature of log Φ, on average over the draws behind `margin_moments`."""
    margin, slope_there, curvature, noise = moments
    slope = slope_there + curvature * margin
    weights = np.einsum("ri,rai,rbi->abi", curvature, problem.faces, problem.faces)
    grams = []
    for start, stop in pairwise(problem.batch_starts):
        design = problem.design[:, start:stop]
        grams.append(np.block([[(design * cell[start:stop]) @ design.T for cell in row] for row in weights]))
    gram = grams + np.kron(np.eye(len(weights))[None], usual_precision(problem, score_variances))
    draft = Approximation(slope, curvature, View(gram, np.empty((0, 0, 0, 0)), np.zeros(3)))
    return draft._replace(gaussian=view_given_noise(problem, draft, noise[0]))


@kernel()
def margin_moments(ahead: Floats, noise: Floats) -> Floats:
    """(4, rivals, rows): the margin, the slope and curvature of log Φ there, and the row's own noise."""
    moments = np.empty((4, len(ahead), len(noise)))
    for rival in range(len(ahead)):
        for i in range(len(noise)):
            margin = ahead[rival, i] + noise[i]
            slope = hazard(margin)
            moments[0, rival, i], moments[1, rival, i] = margin, slope
            moments[2, rival, i], moments[3, rival, i] = slope * (slope + margin), noise[i]
    return moments


@kernel()
def view_given_noise(problem: Problem, approximation: Approximation, noise: Floats) -> View:
    slope, curvature, view = approximation
    (contrasts, rows), batches, width = slope.shape, len(view.gram), len(problem.design)
    pull, cross = np.zeros((contrasts, rows)), np.zeros((2, batches, contrasts, width))
    for rival in range(contrasts):
        for contrast in range(contrasts):
            for i in range(rows):
                strength = slope[rival, i] - curvature[rival, i] * noise[i]
                pull[contrast, i] += strength * problem.faces[rival, contrast, i]
    cross_products(problem, pull, np.arange(width), cross[0])
    return View(view.gram, cross.reshape(2, batches, 1, contrasts * width), view.squares)


@kernel()
def pin(problem: Problem, state: State, view: View, noise: Floats, rng: Generator) -> tuple[Pinned, float]:
    """Also tries new offsets, by a Crank-Nicolson step. Returns what `refit` would for the present θ."""
    batch_sd, (shared, own) = state.batch_sd[0], _side_by_side(state.shared, state.own)
    factor, mean = collapse(problem, view, state.included[0], batch_sd)
    whitened, offsets = whiten(factor, shared, own), np.empty(shared.size + own.size)
    for i in range(len(offsets)):
        offsets[i] = rng.standard_normal()
    tried = offsets.copy()
    for row, place in enumerate(_places(factor, len(own), shared.size)):
        offsets[place] = whitened[0, row] - mean[0, row]
        tried[place] = OFFSET_MEMORY * offsets[place] + np.sqrt(1 - OFFSET_MEMORY**2) * tried[place]
    new_shared, new_own = np.empty_like(state.shared), np.empty_like(state.own)
    height = _follow(problem, state, Pinned(offsets, noise), factor, mean, batch_sd, state.shared, state.own)
    new_height = _follow(problem, state, Pinned(tried, noise), factor, mean, batch_sd, new_shared, new_own)
    if np.log(rng.random()) < new_height - height:
        offsets, height = tried, new_height
        copy_into(new_shared, state.shared)
        copy_into(new_own, state.own)
    return Pinned(offsets, noise), height


@kernel(inline="always")
def refit(
    problem: Problem,
    state: State,
    view: View,
    pinned: Pinned,
    included: Bools,
    batch_sd: float,
    shared: Floats,
    own: Floats,
) -> float:
    """Fill in the coefficients that go with this θ. Returns the log likelihood of θ given what is pinned."""
    factor, mean = collapse(problem, view, included, batch_sd)
    return _follow(problem, state, pinned, factor, mean, batch_sd, shared, own)


@kernel()
def _follow(
    problem: Problem,
    state: State,
    pinned: Pinned,
    factor: Factor,
    mean: Floats,
    batch_sd: float,
    shared: Floats,
    own: Floats,
) -> float:
    """The likelihood, times the coefficients' prior and Jacobian, over their offsets' normal density."""
    whitened, total = mean.copy(), -factor.log_determinant
    for row, place in enumerate(_places(factor, len(own), shared.size)):
        whitened[0, row] += pinned.offsets[place]
        total += pinned.offsets[place] ** 2
    shared.fill(0.0)
    own.fill(0.0)
    total -= set_coefficients(factor, whitened, *_side_by_side(shared, own))
    spikes = added(state.spikes[0], batch_sd, state.spikes[1])
    ahead = margins(problem, added(linear_part(problem, shared, own), 1.0, spikes))
    log_likelihood = 0.0
    for rival in range(len(ahead)):
        for i in range(len(pinned.noise)):
            log_likelihood += log_normal_below(ahead[rival, i] + pinned.noise[i])
    return log_likelihood - log_make_up(problem, shared, own) + total / 2


@kernel()
def _side_by_side(shared: Floats, own: Floats) -> tuple[Floats, Floats]:
    return shared.reshape(1, shared.size), own.reshape(len(own), 1, shared.size)


@kernel()
def _places(factor: Factor, batches: int, width: int) -> Ints:
    """Where each row of the factor has its offset."""
    columns, own = factor.terms.columns, factor.terms.own
    places = np.empty(len(factor.rows), np.int64)
    for row in range(len(places)):
        batch = min(row // own, batches)
        places[row] = batch * width + columns[row - min(batch, batches - 1) * own]
    return places
