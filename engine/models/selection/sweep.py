"""One sweep of the selection model's sampler."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from .algebra import Factor, added, copy_into, linear_part
from .jumps import add_or_drop, expand, stretch_batches
from .latent import draw_coefficients, draw_latent, latent_sums, move_spikes, own_noise, reflect, spike_part
from .problem import Problem, State
from .subsets import Ladder, move_subsets


class Effort(NamedTuple):
    """How much of each move a sweep makes. Warm-up sets it from the counts, and then it is fixed."""

    rounds: int  # of collapsed moves
    reflections: int  # on average
    jump_rates: Floats  # (predictors,) the chance that a jump is tried
    jumps: Ints  # (predictors,) a count of those accepted
    bounces: Ints  # a count of the rows that bounced, and of the reflections


class Trace(NamedTuple):
    """The cold temperature's state, draw by draw."""

    included: Bools
    batch_sd: Floats
    shared: Floats
    own: Floats


@kernel()
def run_sweeps(
    problem: Problem, state: State, ladder: Ladder, effort: Effort, trace: Trace, places: Ints, rng: Generator
) -> None:
    """One sweep for each of `places`, which says where in the trace it is kept, or is negative."""
    for place in places:
        factor, whitened = move_given_latent(problem, state, ladder, effort.rounds, rng)
        reflections = int(effort.reflections * (0.5 + rng.random()) + 0.5)  # a fixed number could resonate
        effort.bounces[0] += reflect(problem, state, factor, whitened, reflections)
        effort.bounces[1] += reflections

        mean = added(linear_part(problem, state.shared, state.own), 1.0, spike_part(state))
        noise = own_noise(problem, state, mean, rng)
        here = expand(problem, mean, noise)
        for predictor in range(len(effort.jump_rates)):
            if rng.random() < effort.jump_rates[predictor]:
                was_in = state.included[0, predictor]
                here = add_or_drop(problem, state, predictor, here, noise, rng)
                effort.jumps[predictor] += state.included[0, predictor] != was_in
        if state.batch_sd[0] > 0:
            here = stretch_batches(problem, state, here, noise, ladder.step, rng)
        draw_latent(problem, state, here.mean, noise, rng)

        if place >= 0:
            trace.batch_sd[place] = state.batch_sd[0]
            copy_into(state.included[0], trace.included[place])
            copy_into(state.shared, trace.shared[place])
            copy_into(state.own, trace.own[place])


@kernel()
def move_given_latent(
    problem: Problem, state: State, ladder: Ladder, rounds: int, rng: Generator
) -> tuple[Factor, Floats]:
    """The paper's steps for σ_b², τ and the coefficients. Returns what `draw_coefficients` does."""
    sums = latent_sums(problem, state)
    move_subsets(problem, state, sums, ladder, rounds, rng)
    drawn = draw_coefficients(problem, state, sums, rng)
    move_spikes(problem, state, rng)
    return drawn
