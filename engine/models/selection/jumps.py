"""Moves of τ and σ_b² on the probit likelihood itself, with Z integrated out.

Z remembers the model that drew it, the more so the better the terrains are separated, and then the
collapsed moves hardly ever add or drop a predictor. These moves do not see Z, which is redrawn after them.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Floats, Ints
from ...compiled import kernel
from .algebra import (
    VECTORISED,
    Factor,
    Terms,
    added,
    cross_products,
    factorise,
    inner,
    linear_part,
    log_gain,
    set_coefficients,
    terms_of,
    whitened_mean,
)
from .latent import add_noise, margins
from .problem import Problem, State
from .subsets import log_prior_of_sd

CERTAIN_MARGIN = 8.0  # Φ is 1 to the last digit beyond this
HOPELESS_MARGIN = -35.0  # and is about to underflow below this
LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Expansion(NamedTuple):
    """The log likelihood and its quadratic approximation, about one mean of Z."""

    mean: Floats  # (contrasts, rows)
    log_likelihood: float
    slope: Floats  # (contrasts, rows)
    curvature: Floats  # (rows,), averaged over the contrasts


@kernel()
def expand(problem: Problem, mean: Floats, noise: Floats) -> Expansion:
    faces, ahead = problem.faces, margins(problem, mean)
    contrasts, rows = mean.shape
    total, slope, curvature = 0.0, np.zeros((contrasts, rows)), np.zeros(rows)
    for rival in range(contrasts):
        for i in range(rows):
            margin = ahead[rival, i] + noise[i]
            if margin > CERTAIN_MARGIN:
                continue
            log_density = -(margin**2) / 2 - LOG_ROOT_TWO_PI
            if margin > HOPELESS_MARGIN:
                chance = math.erfc(-margin / math.sqrt(2)) / 2
                hazard = np.exp(log_density) / chance
                total += np.log(chance)
            else:
                hazard = -margin - 1 / margin
                total += log_density - np.log(hazard)
            for contrast in range(contrasts):
                slope[contrast, i] += hazard * faces[rival, contrast, i]
                curvature[i] += hazard * (hazard + margin) * faces[rival, contrast, i] ** 2 / contrasts
    return Expansion(mean, total, slope, curvature)


@kernel()
def add_or_drop(
    problem: Problem, state: State, predictor: int, here: Expansion, noise: Floats, rng: Generator
) -> Expansion:
    """A reversible jump. A new slab is drawn from the quadratic approximation about the model without it."""
    alone, is_in = np.zeros(state.included.shape[1], np.bool_), state.included[0, predictor]
    alone[predictor] = True
    terms = terms_of(problem, alone, state.batch_sd[0], np.bool_(False))
    columns = terms.columns[terms.own :]
    shared, own = np.zeros(state.shared.shape), np.zeros(state.own.shape)
    without = with_it = here
    if is_in:
        _trade_columns(state, columns, shared, own)
        without = expand(problem, added(here.mean, -1.0, linear_part(problem, shared, own)), noise)
    gram, cross = _weighted_gram(problem, columns, without.curvature), np.empty(own.shape)
    cross_products(problem, without.slope, columns, cross)
    places = terms.columns.copy()
    for i in range(len(places)):
        places[i] -= columns[0]
    _, rows, log_determinant = factorise(gram, Terms(places, terms.prior_sd, terms.own))
    factor = Factor(terms, rows, log_determinant)
    whitened = whitened_mean(factor, cross)
    log_odds = problem.prior.log_odds + log_gain(factor, whitened)
    if not is_in:
        add_noise(whitened, rng)
        set_coefficients(factor, whitened, shared, own)
        with_it = expand(problem, added(here.mean, 1.0, linear_part(problem, shared, own)), noise)
    log_odds += _approximation_error(without, with_it)
    if np.log(rng.random()) < (-log_odds if is_in else log_odds):
        state.included[0, predictor] = is_in = not is_in
    if is_in:
        _trade_columns(state, columns, shared, own)
    return with_it if is_in else without


@kernel()
def stretch_batches(
    problem: Problem, state: State, here: Expansion, noise: Floats, step: float, rng: Generator
) -> Expansion:
    """Scale σ_b and every batch's deviation together, which leaves the deviations' prior density as it is."""
    batch_sd, deviations = state.batch_sd[0], state.own.copy()
    batches, contrasts, _ = deviations.shape
    for batch in range(batches):
        for contrast in range(contrasts):
            deviations[batch, contrast, -1] = 0.0  # the intercept is no deviation
    growth = np.exp(step * rng.standard_normal() / 2)
    part = added(linear_part(problem, np.zeros(state.shared.shape), deviations), batch_sd, state.spikes[1])
    there = expand(problem, added(here.mean, growth - 1, part), noise)
    prior_ratio = log_prior_of_sd(problem.prior, growth * batch_sd) - log_prior_of_sd(problem.prior, batch_sd)
    if not np.log(rng.random()) < there.log_likelihood - here.log_likelihood + prior_ratio:
        return here
    state.batch_sd[0] *= growth
    for i in range(deviations.size):
        state.own.flat[i] += (growth - 1) * deviations.flat[i]
    return there


@kernel(fastmath=VECTORISED)
def _approximation_error(about: Expansion, at: Expansion) -> float:
    shift = added(at.mean, -1.0, about.mean)
    expected = inner(about.slope, shift)
    for contrast in range(len(shift)):
        for i in range(shift.shape[1]):
            expected -= about.curvature[i] * shift[contrast, i] ** 2 / 2
    return at.log_likelihood - about.log_likelihood - expected


@kernel(fastmath=VECTORISED)
def _weighted_gram(problem: Problem, columns: Ints, weights: Floats) -> Floats:
    design, starts = problem.design, problem.batch_starts
    gram = np.empty((len(starts) - 1, len(columns), len(columns)))
    for batch in range(len(gram)):
        for a in range(len(columns)):
            for b in range(a + 1):
                left, right, total = columns[a], columns[b], 0.0
                for i in range(np.uint64(starts[batch]), np.uint64(starts[batch + 1])):
                    total += weights[i] * design[left, i] * design[right, i]
                gram[batch, a, b] = gram[batch, b, a] = total
    return gram


@kernel()
def _trade_columns(state: State, columns: Ints, shared: Floats, own: Floats) -> None:
    """Swap these columns of the state's coefficients with those given."""
    for c in columns:
        for m in range(len(shared)):
            state.shared[m, c], shared[m, c] = shared[m, c], state.shared[m, c]
            for batch in range(len(own)):
                state.own[batch, m, c], own[batch, m, c] = own[batch, m, c], state.own[batch, m, c]
