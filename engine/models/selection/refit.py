"""Changing τ or σ_b² on the probit likelihood itself, with Z integrated out.

Z remembers the model that drew it, the more so the better the terrains are separated, and then moves
given Z hardly ever add or drop a predictor. Here each coefficient is instead pinned at its offset, in
whitened units, from the mean of a Gaussian approximation. When θ changes, that mean is refitted and
all the coefficients follow. It is only a change of variables, so the posterior stays exact.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from .algebra import Factor, added, collapse, cross_products, linear_part, set_coefficients, whiten
from .latent import margins
from .problem import Problem, State, View

CERTAIN_MARGIN = 8.0  # Φ is 1 to the last digit beyond this
HOPELESS_MARGIN = -20.0  # and below this its logarithm comes from the series for the tail
SMALLEST_PRODUCT = 1e-200
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Approximation(NamedTuple):
    """log Φ(margin) as `slope * margin - curvature * margin² / 2`, for each rival and row."""

    slope: Floats
    curvature: Floats
    gaussian: View  # with each row's own noise at its average


class Pinned(NamedTuple):
    """What is held while θ changes. Empty for the moves that hold Z instead."""

    offsets: Floats  # of every coefficient; for those not in play, a draw from the standard normal
    noise: Floats  # see `own_noise`


def approximate(problem: Problem, moments: Floats) -> Approximation:
    """Match the slope and the curvature of log Φ, on average over the draws behind `margin_moments`."""
    margin, hazard, curvature, noise = moments
    slope = hazard + curvature * margin
    weights = np.einsum("ri,rai,rbi->abi", curvature, problem.faces, problem.faces)
    grams = []
    for start, stop in pairwise(problem.batch_starts):
        design = problem.design[:, start:stop]
        grams.append(np.block([[(design * cell[start:stop]) @ design.T for cell in row] for row in weights]))
    draft = Approximation(slope, curvature, View(np.array(grams), np.empty((0, 0, 0, 0)), np.zeros(3)))
    return draft._replace(gaussian=view_given_noise(problem, draft, noise[0]))


@kernel()
def margin_moments(ahead: Floats, noise: Floats) -> Floats:
    """(4, rivals, rows): the margin, the slope and curvature of log Φ there, and the row's own noise."""
    moments = np.empty((4, len(ahead), len(noise)))
    for rival in range(len(ahead)):
        for i in range(len(noise)):
            margin = ahead[rival, i] + noise[i]
            hazard = -margin - 1 / margin
            if margin > HOPELESS_MARGIN:
                hazard = np.exp(-(margin**2) / 2 - LOG_ROOT_TWO_PI) / normal_below(margin)
            moments[0, rival, i], moments[1, rival, i] = margin, hazard
            moments[2, rival, i], moments[3, rival, i] = hazard * (hazard + margin), noise[i]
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
    """Also returns what `refit` would for the present θ."""
    shared, own = _side_by_side(state.shared, state.own)
    factor, mean = collapse(problem, view, state.included[0], state.batch_sd[0])
    whitened, pinned = whiten(factor, shared, own), Pinned(np.empty(shared.size + own.size), noise)
    for i in range(len(pinned.offsets)):
        pinned.offsets[i] = rng.standard_normal()
    for row, place in enumerate(_places(factor, len(own), shared.size)):
        pinned.offsets[place] = whitened[0, row] - mean[0, row]
    return pinned, _follow(problem, state, pinned, factor, mean, state.batch_sd[0], state.shared, state.own)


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
    return total / 2 + _log_likelihood(ahead, pinned.noise)


@kernel()
def _log_likelihood(ahead: Floats, noise: Floats) -> float:
    total, product = 0.0, 1.0
    for rival in range(len(ahead)):
        for i in range(len(noise)):
            margin = ahead[rival, i] + noise[i]
            if margin < HOPELESS_MARGIN:
                total -= margin**2 / 2 + LOG_ROOT_TWO_PI + np.log(-margin - 1 / margin)
            elif margin < CERTAIN_MARGIN:
                product *= normal_below(margin)
                if product < SMALLEST_PRODUCT:  # logarithms are dear, so they are taken seldom
                    total, product = total + np.log(product), 1.0
    return total + np.log(product)


@kernel()
def normal_below(bound: float) -> float:
    return math.erfc(-bound / math.sqrt(2)) / 2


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
