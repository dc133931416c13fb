"""Moves of τ and σ_b² on the collapsed posterior: Algorithm 1 at one temperature, Algorithm 2 at several.

The joint target, with Z* a fixed copy of Z that is taken during warm-up, is

    p(Z, τ₁, σ₁² | labels) × ∏ over hot k of [p(Z* | τ_k, σ_k²) p(τ_k)]^(1 / T_k) p(σ_k²).

The hot factors hold nothing that moves, so the cold chain's posterior is exact, whatever Z* is. Every
proposal is symmetric (that of σ_b² on the log scale), so each is accepted by the ratio of this target.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from .algebra import copy_into, log_evidence
from .problem import LatentSums, Prior, Problem, State

VARIANCE, MUTATION, CROSSOVER, EXCHANGE = MOVES = range(4)


class Ladder(NamedTuple):
    temperatures: Floats
    step: float  # δ
    swap_rate: float  # ξ
    mutation_rate: float  # ζ
    tally: Ints  # (moves, temperatures, 2): refused and accepted


@kernel()
def move_subsets(
    problem: Problem, state: State, sums: LatentSums, ladder: Ladder, rounds: int, rng: Generator
) -> None:
    """Each round is a step of every σ_b², mutation or crossover, and exchanges down the ladder."""
    included, batch_sd, count = state.included, state.batch_sd, len(ladder.temperatures)
    heights = np.empty(count)
    for k in range(count):
        heights[k] = _height(
            problem, state.frozen if k else sums, included[k], batch_sd[k], ladder.temperatures[k]
        )
    proposed = np.empty_like(included)
    for _ in range(rounds):
        mutates = count == 1 or rng.random() < ladder.mutation_rate
        for k in range(count):
            seen, temperature = state.frozen if k else sums, ladder.temperatures[k]
            if batch_sd[k] > 0:
                sd = batch_sd[k] * np.exp(ladder.step * rng.standard_normal() / 2)
                height = _height(problem, seen, included[k], sd, temperature)
                prior_ratio = log_prior_of_sd(problem.prior, sd) - log_prior_of_sd(problem.prior, batch_sd[k])
                if _accepts(height - heights[k] + prior_ratio, ladder.tally[VARIANCE, k], rng):
                    batch_sd[k], heights[k] = sd, height
            if mutates and _mutate(included[k], proposed[k], ladder.swap_rate, rng):
                height = _height(problem, seen, proposed[k], batch_sd[k], temperature)
                if _accepts(height - heights[k], ladder.tally[MUTATION, k], rng):
                    heights[k] = height
                    copy_into(proposed[k], included[k])
        if not mutates:
            first = int(rng.random() * count)
            second = (first + 1 + int(rng.random() * (count - 1))) % count
            cut = 1 + int(rng.random() * (included.shape[1] - 1))
            _trade(problem, state, sums, ladder, heights, (first, second), cut, rng)
        for k in range(count - 2, -1, -1):
            _trade(problem, state, sums, ladder, heights, (k, k + 1), np.int64(0), rng)


@kernel()
def log_prior_of_sd(prior: Prior, batch_sd: float) -> float:
    """The inverse-gamma prior, as a density of log σ_b²."""
    return -2 * prior.batch_shape * np.log(batch_sd) - prior.batch_scale / batch_sd**2


@kernel()
def _height(
    problem: Problem, sums: LatentSums, included: Bools, batch_sd: float, temperature: float
) -> float:
    """One temperature's factor of the log target, without the prior of σ_b²."""
    total = log_evidence(problem, sums, included, batch_sd)
    for is_in in included:
        total += is_in * problem.prior.log_odds
    return total / temperature


@kernel()
def _mutate(included: Bools, proposed: Bools, swap_rate: float, rng: Generator) -> bool:
    """Flip one predictor, or swap one that is in for one that is out. False if there is none to swap."""
    copy_into(included, proposed)
    count = len(included)
    first = int(rng.random() * count)
    proposed[first] = not included[first]
    if rng.random() >= swap_rate:
        return True
    unlike = 0
    for is_in in included:
        unlike += is_in != included[first]
    chosen = int(rng.random() * unlike)
    for second in range(count):
        chosen -= included[second] != included[first]
        if chosen < 0:
            proposed[second] = included[first]
            return True
    return False


@kernel()
def _trade(
    problem: Problem,
    state: State,
    sums: LatentSums,
    ladder: Ladder,
    heights: Floats,
    pair: tuple[int, int],
    cut: int,
    rng: Generator,
) -> None:
    """Two temperatures trade their τ from `cut` on: a crossover or, from 0, an exchange."""
    traded, new_heights, gain = np.empty((2, state.included.shape[1]), np.bool_), np.empty(2), 0.0
    for side in range(2):
        k, changed = pair[side], False
        for predictor in range(traded.shape[1]):
            traded[side, predictor] = state.included[k if predictor < cut else pair[1 - side], predictor]
            changed |= traded[side, predictor] != state.included[k, predictor]
        new_heights[side] = heights[k]
        if changed:
            seen = state.frozen if k else sums
            new_heights[side] = _height(
                problem, seen, traded[side], state.batch_sd[k], ladder.temperatures[k]
            )
        gain += new_heights[side] - heights[k]
    if _accepts(gain, ladder.tally[CROSSOVER if cut else EXCHANGE, pair[0]], rng):
        for side in range(2):
            heights[pair[side]] = new_heights[side]
            copy_into(traded[side], state.included[pair[side]])


@kernel()
def _accepts(log_ratio: float, tally: Ints, rng: Generator) -> bool:
    accepted = np.log(rng.random()) < log_ratio
    tally[int(accepted)] += 1
    return accepted
