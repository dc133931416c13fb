"""Moves of the latent Z, and of the coefficients given Z."""

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...compiled import kernel
from .algebra import (
    VECTORISED,
    Factor,
    added,
    cross_products,
    inner,
    linear_part,
    set_coefficients,
    whitened_mean,
)
from .problem import Problem, State, View

TAIL_START = 0.3  # beyond this bound, exponential proposals are refused less often than normal ones


@kernel()
def latent_view(problem: Problem, state: State, gram: Floats) -> View:
    first, second = added(state.latent, -1.0, state.spikes[0]), state.spikes[1]
    batches, contrasts, width = state.own.shape
    cross, squares, columns = np.zeros((2, batches, contrasts, width)), np.empty(3), np.arange(width)
    cross_products(problem, first, columns, cross[0])
    if batches > 1:
        cross_products(problem, second, columns, cross[1])
    squares[0], squares[1], squares[2] = inner(first, first), inner(first, second), inner(second, second)
    return View(gram, cross, squares)


@kernel()
def spike_part(state: State) -> Floats:
    return added(state.spikes[0], state.batch_sd[0], state.spikes[1])


@kernel()
def latent_mean(problem: Problem, state: State) -> Floats:
    return added(linear_part(problem, state.shared, state.own), 1.0, spike_part(state))


@kernel()
def draw_coefficients(state: State, factor: Factor, mean: Floats, rng: Generator) -> Floats:
    """α, b₀ and every b_l at once. Returns the draw in whitened units."""
    whitened = np.empty_like(mean)
    for i in range(mean.size):
        whitened.flat[i] = mean.flat[i] + rng.standard_normal()
    state.shared.fill(0.0)
    state.own.fill(0.0)
    set_coefficients(factor, whitened, state.shared, state.own)
    return whitened


@kernel()
def move_spikes(problem: Problem, state: State, rng: Generator) -> None:
    """A Crank-Nicolson step, which keeps the prior. Z barely feels the spikes, so it can be a long one."""
    prior, batch_sd = problem.prior, state.batch_sd[0]
    shared, own = np.zeros(state.shared.shape), np.zeros(state.own.shape)
    size = 0.0
    for column in range(len(problem.root_weights)):
        sd = prior.spike_sd * problem.root_weights[column]
        for contrast in range(len(shared)):
            shared[contrast, column] = prior.shared_sd * sd * rng.standard_normal()
            for batch in range(len(own)):
                own[batch, contrast, column] = sd * rng.standard_normal() if batch_sd > 0 else 0.0
                size += sd**2 * (prior.shared_sd**2 + batch_sd**2) * problem.gram[batch, column, column]
    fresh = (
        linear_part(problem, shared, np.zeros(own.shape)),
        linear_part(problem, np.zeros(shared.shape), own),
    )
    step = 1 / np.sqrt(1 + size)
    kept = np.sqrt(1 - step**2)
    fitted, spikes = (
        added(state.latent, -1.0, linear_part(problem, state.shared, state.own)),
        spike_part(state),
    )
    before = added(fitted, -1.0, spikes)
    after = added(added(fitted, -kept, spikes), -step, added(fresh[0], batch_sd, fresh[1]))
    if np.log(rng.random()) < (inner(before, before) - inner(after, after)) / 2:
        for level in range(2):
            old, new = state.spikes[level], fresh[level]
            for i in range(old.size):
                old.flat[i] = kept * old.flat[i] + step * new.flat[i]


@kernel(fastmath=VECTORISED)
def reflect(problem: Problem, state: State, factor: Factor, whitened: Floats, times: int) -> None:
    """Mirror Z about its mean, then the coefficients about theirs, in turn.

    Each mirroring keeps the joint density, and a row that would change terrain stays put. Together they
    carry the coefficients in a line, where fresh draws would only shuffle (Adler's overrelaxation, 1981).
    """
    latent, spikes, cross = state.latent, spike_part(state), np.zeros(state.own.shape)
    columns, own = factor.terms.columns, factor.terms.own
    stays = np.empty(latent.shape[1], np.bool_)
    for _ in range(times):
        mean = added(linear_part(problem, state.shared, state.own), 1.0, spikes)
        mirrored = added(mean, 1.0, added(mean, -1.0, latent))
        ahead = margins(problem, mirrored)
        stays.fill(False)
        for rival in range(len(ahead)):
            for i in range(len(stays)):
                stays[i] |= ahead[rival, i] <= 0
        for contrast in range(len(latent)):
            for i in range(len(stays)):
                latent[contrast, i] = latent[contrast, i] if stays[i] else mirrored[contrast, i]
        rest = added(latent, -1.0, spikes)
        cross_products(problem, rest, columns[:1], cross)  # the intercept
        cross_products(problem, rest, columns[own:], cross)
        centre = whitened_mean(factor, cross)
        whitened = added(centre, 1.0, added(centre, -1.0, whitened))
        set_coefficients(factor, whitened, state.shared, state.own)


@kernel(fastmath=VECTORISED)
def margins(problem: Problem, values: Floats) -> Floats:
    """(rivals, rows): how far each row's own terrain is ahead of each rival."""
    faces = problem.faces
    ahead = np.zeros((len(faces), values.shape[1]))
    for rival in range(len(faces)):
        for contrast in range(len(values)):
            for i in range(values.shape[1]):
                ahead[rival, i] += faces[rival, contrast, i] * values[contrast, i]
    return ahead


@kernel()
def own_noise(problem: Problem, state: State, mean: Floats, rng: Generator) -> Floats:
    """The noise in each row's utility for its own terrain. Given that, its rivals are independent."""
    contrasts, rows = mean.shape
    noise = np.zeros(rows)
    if contrasts > 1:
        for i in range(rows):
            noise[i] = rng.standard_normal() / np.sqrt(contrasts + 1)  # what all terrains share, and Z omits
            for contrast in range(contrasts):
                noise[i] += problem.corners[contrast, i] * (state.latent[contrast, i] - mean[contrast, i])
    return noise


@kernel()
def draw_latent(problem: Problem, state: State, mean: Floats, noise: Floats, rng: Generator) -> None:
    """Each rival's shortfall given `own_noise`, and then that noise given the shortfalls."""
    faces, corners, latent, ahead = problem.faces, problem.corners, state.latent, margins(problem, mean)
    contrasts, rows = mean.shape
    for i in range(rows):
        lowest = -np.inf
        for contrast in range(contrasts):
            latent[contrast, i] = mean[contrast, i]
        for rival in range(contrasts):
            shortfall = _normal_above(-ahead[rival, i] - noise[i], rng)
            lowest = max(lowest, -ahead[rival, i] - shortfall)
            for contrast in range(contrasts):
                latent[contrast, i] += shortfall * (faces[rival, contrast, i] - corners[contrast, i])
        if contrasts > 1:
            own = _normal_above(lowest, rng)
            for contrast in range(contrasts):
                latent[contrast, i] += own * corners[contrast, i]


@kernel()
def _normal_above(bound: float, rng: Generator) -> float:
    """A truncated standard normal, by rejection (Robert, 1995)."""
    if bound > TAIL_START:
        rate = (bound + np.sqrt(bound**2 + 4)) / 2
        while True:
            value = bound - np.log(1 - rng.random()) / rate
            if rng.random() < np.exp(-((value - rate) ** 2) / 2):
                return value
    value = rng.standard_normal()
    while value <= bound:
        value = rng.standard_normal()
    return value
