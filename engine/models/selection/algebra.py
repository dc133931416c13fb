"""The Gaussian algebra of appendix B, as one Cholesky factor with a block for each batch.

Coefficients are in units of their prior sd. Eliminating each batch's own block, and then the shared one,
integrates out b_l, b₀ and α without forming an inverse.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...compiled import kernel
from .problem import Problem, View

VECTORISED = {"reassoc", "contract"}
_index = np.uint64  # a signed index might wrap around, which keeps a loop from being vectorised


class Terms(NamedTuple):
    """The coefficients in play: those that each batch has of its own, and then the shared ones."""

    columns: Ints
    prior_sd: Floats
    own: int


class Factor(NamedTuple):
    terms: Terms
    rows: Floats  # the upper factor: `own` rows for each batch, and then the shared rows
    log_determinant: float


@kernel()
def collapse(problem: Problem, view: View, included: Bools, batch_sd: float) -> tuple[Factor, Floats]:
    """The coefficients' posterior under this view: its factor, and its mean in whitened units."""
    factor = _factorise(view.gram, _terms(problem, included, batch_sd, view.gram.shape[1]))
    return factor, whitened_mean(factor, added(view.cross[0], -batch_sd, view.cross[1]))


@kernel()
def log_evidence(view: View, factor: Factor, mean: Floats, batch_sd: float) -> float:
    """Given Z, this is log p(Z | τ, σ_b², spikes) but for the constant in 2π."""
    squares = view.squares[0] - 2 * batch_sd * view.squares[1] + batch_sd**2 * view.squares[2]
    return (inner(mean, mean) - squares - len(mean) * factor.log_determinant) / 2


@kernel()
def _terms(problem: Problem, included: Bools, batch_sd: float, view_width: int) -> Terms:
    """The intercept and the slabs of u_l, and then the covariates and the slabs of b₀."""
    prior, starts, width = problem.prior, problem.predictor_starts, len(problem.design)
    columns, prior_sd = np.empty(2 * view_width, np.int64), np.empty(2 * view_width)
    count = own = 0
    for level in range(2):
        own = count
        slab_sd = prior.slab_sd * (prior.shared_sd if level else batch_sd)
        for block in range(-1, len(included)):
            if block < 0:
                first, last = (starts[-1], width - 1) if level else (width - 1, width)
            elif included[block] and slab_sd > 0:
                first, last = starts[block], starts[block + 1]
            else:
                continue
            for column in range(first, last):
                for place in range(column, view_width, width):
                    columns[count] = place
                    prior_sd[count] = (
                        prior.covariate_sd if block < 0 else slab_sd * problem.root_weights[column]
                    )
                    count += 1
    return Terms(columns[:count], prior_sd[:count], own)


@kernel(fastmath=VECTORISED)
def _factorise(gram: Floats, terms: Terms) -> Factor:
    columns, prior_sd, own = terms
    batches, size = len(gram), len(columns)
    rows, row = np.empty((batches * own + size - own, size)), np.empty(size)
    log_determinant = 0.0
    for place in range(len(rows)):
        if place < batches * own:
            first, i = place // own, place % own
            last = first + 1
        else:
            first, last, i = 0, batches, place - (batches - 1) * own
        span = range(_index(i), _index(size))
        for j in span:
            row[j] = 0.0
        for batch in range(first, last):
            for j in span:
                row[j] += gram[batch, columns[i], _index(columns[j])]
        for j in span:
            row[j] *= prior_sd[i] * prior_sd[j]
        k = first * own
        while k + 4 <= place:  # four at a time is twice as fast
            a, b, c, d = rows[k, i], rows[k + 1, i], rows[k + 2, i], rows[k + 3, i]
            for j in span:
                row[j] -= a * rows[k, j] + b * rows[k + 1, j] + c * rows[k + 2, j] + d * rows[k + 3, j]
            k += 4
        for rest in range(k, place):
            a = rows[rest, i]
            for j in span:
                row[j] -= a * rows[rest, j]
        row[i] += 1
        log_determinant += np.log(row[i])
        scale = 1 / np.sqrt(row[i])
        for j in span:
            rows[place, j] = row[j] * scale
    return Factor(terms, rows, log_determinant)


@kernel(fastmath=VECTORISED)
def whitened_mean(factor: Factor, cross: Floats) -> Floats:
    """(contrasts, factor's rows): the posterior mean, where the posterior's covariance is the identity."""
    (columns, prior_sd, own), rows, _ = factor
    batches, contrasts, size = len(cross), cross.shape[1], len(columns)
    whitened, rest = np.empty((contrasts, len(rows))), np.empty(size)
    for contrast in range(contrasts):
        place = 0
        for batch in range(batches):
            for j in range(size):
                carried = rest[j] if batch and j >= own else 0.0
                rest[j] = carried + prior_sd[j] * cross[batch, contrast, columns[j]]
            for i in range(size if batch == batches - 1 else own):
                value = whitened[contrast, place] = rest[i] / rows[place, i]
                for later in range(_index(i + 1), _index(size)):
                    rest[later] -= value * rows[place, later]
                place += 1
    return whitened


@kernel(fastmath=VECTORISED)
def set_coefficients(factor: Factor, whitened: Floats, shared: Floats, own_out: Floats) -> float:
    """Undo the whitening, into the columns that are in play. Returns the sum of squares, in prior sds."""
    (columns, prior_sd, own), rows, _ = factor
    batches, size = len(own_out), len(columns)
    solved, squares = np.empty(size), 0.0
    for contrast in range(len(whitened)):
        place = len(rows)
        for batch in range(batches - 1, -1, -1):
            for i in range((size if batch == batches - 1 else own) - 1, -1, -1):
                place -= 1
                value = whitened[contrast, place]
                for later in range(_index(i + 1), _index(size)):
                    value -= rows[place, later] * solved[later]
                solved[i] = value / rows[place, i]
                squares += solved[i] ** 2
                if i < own:
                    own_out[batch, contrast, columns[i]] = solved[i] * prior_sd[i]
                else:
                    shared[contrast, columns[i]] = solved[i] * prior_sd[i]
    return squares


@kernel(fastmath=VECTORISED)
def whiten(factor: Factor, shared: Floats, own_in: Floats) -> Floats:
    """The inverse of `set_coefficients`."""
    (columns, prior_sd, own), rows, _ = factor
    batches, size = len(own_in), len(columns)
    whitened, scaled = np.zeros((len(shared), len(rows))), np.empty(size)
    for contrast in range(len(shared)):
        place = 0
        for batch in range(batches):
            for j in range(size):
                value = own_in[batch, contrast, columns[j]] if j < own else shared[contrast, columns[j]]
                scaled[j] = value / prior_sd[j]
            for i in range(size if batch == batches - 1 else own):
                total = 0.0
                for later in range(_index(i), _index(size)):
                    total += rows[place, later] * scaled[later]
                whitened[contrast, place] = total
                place += 1
    return whitened


@kernel(fastmath=VECTORISED)
def linear_part(problem: Problem, shared: Floats, own: Floats) -> Floats:
    """(contrasts, rows): the design times the coefficients."""
    design, starts = problem.design, problem.batch_starts
    total = np.zeros(problem.corners.shape)
    for batch in range(len(own)):
        for column in range(len(design)):
            for contrast in range(len(shared)):
                coefficient = shared[contrast, column] + own[batch, contrast, column]
                if coefficient != 0:
                    for i in range(_index(starts[batch]), _index(starts[batch + 1])):
                        total[contrast, i] += coefficient * design[column, i]
    return total


@kernel(fastmath=VECTORISED)
def cross_products(problem: Problem, values: Floats, columns: Ints, out: Floats) -> None:
    """Fill these columns of `out` (batches, contrasts, columns) with the design times `values`."""
    design, starts = problem.design, problem.batch_starts
    for batch in range(len(out)):
        for column in columns:
            for contrast in range(len(values)):
                total = 0.0
                for i in range(_index(starts[batch]), _index(starts[batch + 1])):
                    total += design[column, i] * values[contrast, i]
                out[batch, contrast, column] = total


# These spare the compiler NumPy's broadcasting, which is slow to build.


@kernel(fastmath=VECTORISED)
def added(base: Floats, times: float, other: Floats) -> Floats:
    total = np.empty_like(base)
    for i in range(base.size):
        total.flat[i] = base.flat[i] + times * other.flat[i]
    return total


@kernel(fastmath=VECTORISED)
def inner(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(left.size):
        total += float(left.flat[i] * right.flat[i])
    return total


@kernel()
def copy_into(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(source.size):
        target.flat[i] = source.flat[i]
