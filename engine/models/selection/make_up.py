"""How many of each terrain a batch holds is the scientist's choice, so it must not count as evidence.

Left alone, it does. Strong coefficients make a batch's intercept matter less, and so make a mixed batch
likelier: with many small batches, pure noise would be selected. The chance of a batch's make-up grows about
as (1 + s²)^(f / 2), with s² the variance that its scores give Z and f its terrains less one. The posterior
is divided by that, which approximates the likelihood given the make-up.
"""

import numpy as np
from numpy.random import Generator

from ...arrays import Floats
from ...compiled import kernel
from .problem import Problem, State


@kernel(fastmath={"reassoc", "contract"})
def score_variances(problem: Problem, shared: Floats, own: Floats) -> Floats:
    """s² of each batch."""
    variances, total = np.zeros(len(own)), np.empty(len(problem.root_weights))
    for batch in range(len(own)):
        for contrast in range(len(shared)):
            for column in range(len(total)):
                total[column] = shared[contrast, column] + own[batch, contrast, column]
            for column in range(len(total)):
                if total[column] != 0:
                    product = 0.0
                    for other in range(len(total)):
                        product += problem.gram[batch, column, other] * total[other]
                    variances[batch] += total[column] * product / _cells(problem, batch)
    return variances


@kernel()
def log_make_up(problem: Problem, shared: Floats, own: Floats) -> float:
    total = 0.0
    for batch, variance in enumerate(score_variances(problem, shared, own)):
        total += problem.make_up_freedom[batch] / 2 * np.log1p(variance)
    return total


@kernel()
def gram_given_make_up(problem: Problem, state: State, rng: Generator) -> Floats:
    """The divisor is a gamma mixture of Gaussians in the coefficients, so one draw for each batch turns it
    into a little more precision, and the moves given Z stay exact."""
    gram, scores = problem.gram.copy(), len(problem.root_weights)
    for batch, variance in enumerate(score_variances(problem, state.shared, state.own)):
        chi_square = 0.0
        for _ in range(problem.make_up_freedom[batch]):
            chi_square += rng.standard_normal() ** 2
        growth = 1 + chi_square / (1 + variance) / _cells(problem, batch)
        for column in range(scores):
            for other in range(scores):
                gram[batch, column, other] *= growth
    return gram


def usual_precision(problem: Problem, variances: Floats) -> Floats:
    """What `gram_given_make_up` adds on average, at these s²."""
    cells = np.maximum(np.diff(problem.batch_starts) - 1, 1) * len(problem.corners)
    is_score = np.arange(len(problem.design)) < len(problem.root_weights)
    return (
        (problem.make_up_freedom / (1 + variances) / cells)[:, None, None]
        * problem.gram
        * np.outer(is_score, is_score)
    )


@kernel(inline="always")
def _cells(problem: Problem, batch: int) -> int:
    """Less one row, since the scores are centred."""
    return max(problem.batch_starts[batch + 1] - problem.batch_starts[batch] - 1, 1) * len(problem.corners)
