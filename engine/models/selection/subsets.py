"""Moves of τ and σ_b² with the coefficients out of the way: Algorithm 1 at one temperature, 2 at several.

With θ = (τ, σ_b²), and m(θ) the evidence under a Gaussian approximation that warm-up fixes, the target is

    p(θ₁, coefficients, Z | labels) × ∏ over hot k of [m(θ_k) p(τ_k)]^(1 / T_k) p(σ_k²).

The hot factors hold nothing of the cold chain's, so its posterior is exact however poor the approximation.
Every proposal is symmetric (that of σ_b² on the log scale), so each is accepted by the ratio of this target.
The cold factor is taken either given Z, with the coefficients integrated out, or as in `refit`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from .algebra import collapse, copy_into, log_evidence
from .problem import Prior, Problem, State, View
from .refit import Pinned, refit

VARIANCE, MUTATION, CROSSOVER, EXCHANGE = MOVES = range(4)
FULL_ROUND_EVERY = 4  # the rounds between only mutate the cold τ, which is what mixes most slowly


class Ladder(NamedTuple):
    temperatures: Floats
    step: float  # δ
    swap_rate: float  # ξ
    mutation_rate: float  # ζ
    tally: Ints  # (moves, temperatures, 2): refused and accepted
    # With a centre and a blur, the cold log σ_b² is mirrored about that centre, which beats a walk.
    mirror: tuple[float, float] = (np.nan, np.nan)


@kernel()
def move_subsets(
    problem: Problem,
    state: State,
    views: tuple[View, View],
    pinned: Pinned,
    ladder: Ladder,
    rounds: int,
    rng: Generator,
) -> bool:
    """`views` are the cold temperature's and the hot ones'. Returns whether the cold θ changed."""
    included, batch_sd, temperatures = state.included, state.batch_sd, ladder.temperatures
    began_with, began_at = included[0].copy(), batch_sd[0]
    proposed, proposed_sd, proposed_heights = included.copy(), batch_sd.copy(), state.heights.copy()
    for k in range(1, len(temperatures)):
        if np.isnan(state.heights[k]):
            state.heights[k] = _height(problem, state, views, pinned, k, included[k], batch_sd[k])
    for move, first, second in _schedule(ladder, rounds, batch_sd[0] > 0, rng):
        _propose(state, ladder, move, first, second, proposed, proposed_sd, rng)
        if move == MUTATION and _same(proposed[first], included[first]):
            continue
        movers, gain = range(min(first, second), max(first, second) + 1, max(abs(first - second), 1)), 0.0
        for k in movers:
            if move == EXCHANGE and first > 0:  # hot temperatures see the same likelihood
                proposed_heights[k] = state.heights[first + second - k]
            elif proposed_sd[k] == batch_sd[k] and _same(proposed[k], included[k]):
                proposed_heights[k] = state.heights[k]
            else:
                proposed_heights[k] = _height(problem, state, views, pinned, k, proposed[k], proposed_sd[k])
            gain += _log_target(
                problem.prior, proposed_heights[k], proposed[k], proposed_sd[k], temperatures[k]
            )
            gain -= _log_target(problem.prior, state.heights[k], included[k], batch_sd[k], temperatures[k])
        accepted = np.log(rng.random()) < gain
        ladder.tally[move, first, int(accepted)] += 1
        if accepted:
            for k in movers:
                state.heights[k], batch_sd[k] = proposed_heights[k], proposed_sd[k]
                copy_into(proposed[k], included[k])
    return batch_sd[0] != began_at or not _same(began_with, included[0])


@kernel()
def _schedule(ladder: Ladder, rounds: int, batched: bool, rng: Generator) -> list[tuple[Any, int, int]]:
    """Each move, with its two temperatures. A full round is mutation or crossover, and then exchanges."""
    moves = []  # numba takes each constant for a type of its own, unless it is cast
    for number in range(rounds):
        full = number % FULL_ROUND_EVERY == 0
        count = len(ladder.temperatures) if full else 1
        if count == 1 or rng.random() < ladder.mutation_rate:
            for k in range(count):
                if full and batched:
                    moves.append((np.int64(VARIANCE), k, k))
                moves.append((np.int64(MUTATION), k, k))
        else:
            first = int(rng.random() * count)
            moves.append((np.int64(CROSSOVER), first, (first + 1 + int(rng.random() * (count - 1))) % count))
        for k in range(count - 2, -1, -1):
            moves.append((np.int64(EXCHANGE), k, k + 1))
    return moves


@kernel()
def _propose(
    state: State,
    ladder: Ladder,
    move: int,
    first: int,
    second: int,
    included: Bools,
    batch_sd: Floats,
    rng: Generator,
) -> None:
    for k in (first, second):
        batch_sd[k] = state.batch_sd[first + second - k if move == EXCHANGE else k]
        copy_into(state.included[k], included[k])
    centre, blur = ladder.mirror
    if move == VARIANCE and first == 0 and not np.isnan(centre):
        batch_sd[0] = np.exp(centre + blur * rng.standard_normal() / 2) / batch_sd[0]
    elif move == VARIANCE:
        batch_sd[first] *= np.exp(ladder.step * rng.standard_normal() / 2)
    elif move == MUTATION:
        _mutate(included[first], ladder.swap_rate, rng)
    else:
        count = included.shape[1]
        cut = 0 if move == EXCHANGE else 1 + int(rng.random() * (count - 1))
        for j in range(cut, count):
            included[first, j], included[second, j] = included[second, j], included[first, j]


@kernel(inline="always")
def _mutate(included: Bools, swap_rate: float, rng: Generator) -> None:
    """Flip one predictor, or swap one that is in for one that is out, if there is such a pair."""
    first = int(rng.random() * len(included))
    if rng.random() >= swap_rate:
        included[first] = not included[first]
        return
    unlike = 0
    for is_in in included:
        unlike += is_in != included[first]
    chosen = int(rng.random() * unlike)
    for second in range(len(included)):
        chosen -= included[second] != included[first]
        if chosen < 0:
            included[first], included[second] = included[second], included[first]
            return


@kernel(inline="always")
def _height(
    problem: Problem,
    state: State,
    views: tuple[View, View],
    pinned: Pinned,
    k: int,
    included: Bools,
    batch_sd: float,
) -> float:
    """The log likelihood of θ that temperature k sees."""
    view = views[1] if k else views[0]
    if k == 0 and len(pinned.offsets):
        shared, own = np.empty_like(state.shared), np.empty_like(state.own)
        return refit(problem, state, view, pinned, included, batch_sd, shared, own)
    factor, mean = collapse(problem, view, included, batch_sd)
    return log_evidence(view, factor, mean, batch_sd)


@kernel()
def _log_target(prior: Prior, height: float, included: Bools, batch_sd: float, temperature: float) -> float:
    """One temperature's factor, as a density of log σ_b²."""
    for is_in in included:
        height += is_in * prior.log_odds
    if batch_sd == 0:
        return height / temperature
    return height / temperature - 2 * prior.batch_shape * np.log(batch_sd) - prior.batch_scale / batch_sd**2


@kernel()
def _same(left: Bools, right: Bools) -> bool:
    differences = 0
    for j in range(len(left)):
        differences += left[j] != right[j]
    return differences == 0
