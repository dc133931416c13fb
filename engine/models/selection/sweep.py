"""One sweep of the selection model's sampler."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from .algebra import Factor, collapse, copy_into, log_evidence
from .latent import draw_coefficients, draw_latent, latent_mean, latent_view, move_spikes, own_noise, reflect
from .make_up import gram_given_make_up
from .problem import Problem, State, View
from .refit import Approximation, Pinned, pin, refit, view_given_noise
from .subsets import Ladder, move_subsets


class Effort(NamedTuple):
    """How much of each move a sweep makes. Warm-up sets it, and then it is fixed."""

    rounds_given_latent: int
    reflections: int  # on average
    rounds_without_latent: int


class Trace(NamedTuple):
    """The cold temperature's state, draw by draw."""

    included: Bools
    batch_sd: Floats
    shared: Floats
    own: Floats

    def picked(self, index: Any) -> Trace:
        return Trace(self.included[index], self.batch_sd[index], self.shared[index], self.own[index])


@kernel()
def run_sweeps(
    problem: Problem,
    state: State,
    approximation: Approximation,
    ladders: tuple[Ladder, Ladder],
    effort: Effort,
    trace: Trace,
    places: Ints,
    rng: Generator,
) -> None:
    """One sweep for each of `places`, which says where in the trace it is kept, or is negative.

    The ladders are for the moves given Z and for those without it.
    """
    for place in places:
        hot = approximation.gaussian
        factor, whitened = move_given_latent(problem, state, hot, ladders[0], effort.rounds_given_latent, rng)
        reflections = int(effort.reflections * (0.5 + rng.random()) + 0.5)  # a fixed number could resonate
        reflect(problem, state, factor, whitened, reflections)

        noise = own_noise(problem, state, latent_mean(problem, state), rng)
        if effort.rounds_without_latent:
            view = view_given_noise(problem, approximation, noise)
            pinned, state.heights[0] = pin(problem, state, view, noise, rng)
            if move_subsets(
                problem, state, (view, hot), pinned, ladders[1], effort.rounds_without_latent, rng
            ):
                refit(
                    problem,
                    state,
                    view,
                    pinned,
                    state.included[0],
                    state.batch_sd[0],
                    state.shared,
                    state.own,
                )
        draw_latent(problem, state, latent_mean(problem, state), noise, rng)

        if place >= 0:
            trace.batch_sd[place] = state.batch_sd[0]
            copy_into(state.included[0], trace.included[place])
            copy_into(state.shared, trace.shared[place])
            copy_into(state.own, trace.own[place])


@kernel(inline="always")
def move_given_latent(
    problem: Problem, state: State, hot: View, ladder: Ladder, rounds: int, rng: Generator
) -> tuple[Factor, Floats]:
    """The paper's steps for σ_b², τ and the coefficients. Returns the factor and the whitened draw."""
    view = latent_view(problem, state, gram_given_make_up(problem, state, rng))
    factor, mean = collapse(problem, view, state.included[0], state.batch_sd[0])
    state.heights[0] = log_evidence(view, factor, mean, state.batch_sd[0])
    if move_subsets(problem, state, (view, hot), Pinned(np.empty(0), np.empty(0)), ladder, rounds, rng):
        factor, mean = collapse(problem, view, state.included[0], state.batch_sd[0])
    whitened = draw_coefficients(state, factor, mean, rng)
    move_spikes(problem, state, rng)
    return factor, whitened
