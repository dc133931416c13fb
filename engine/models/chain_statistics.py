"""Rank-normalised split R-hat, and bulk and tail ESS (Vehtari and others, 2021), compiled."""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import kernel
from ..threads import parallel_map

FEWEST_DRAWS = 8
QUANTITIES_PER_TASK = 256


class ChainStatistics(NamedTuple):
    """NaN for a quantity that never varies, and when there are too few draws."""

    rhat: Floats
    bulk_ess: Floats
    tail_ess: Floats


def chain_statistics(draws: Floats, threads: int | None = 1) -> ChainStatistics:
    """`draws` is (chain, draw, ...), and each result has the shape of the dots."""
    chains, length, *shape = draws.shape
    flat = draws.reshape(chains, length, int(np.prod(shape)))
    results = np.full((flat.shape[2], 3), np.nan)
    half = length // 2

    def measure_from(start: int) -> None:
        block = slice(start, start + QUANTITIES_PER_TASK)
        halves = np.concatenate([flat[:, :half, block], flat[:, length - half :, block]])
        rows = np.ascontiguousarray(halves.reshape(2 * chains * half, -1).T)
        order = np.argsort(rows)  # NumPy's vectorised sort is several times faster than numba's
        _measure(rows.astype(np.float64), order, 2 * chains, _normal_scores(rows.shape[1]), results[block])

    if length >= FEWEST_DRAWS:
        starts = range(0, flat.shape[2], QUANTITIES_PER_TASK)
        list(parallel_map(measure_from, starts, threads) if len(starts) > 1 else map(measure_from, starts))
    return ChainStatistics(*(column.reshape(shape) for column in results.T))


@lru_cache(maxsize=8)
def _normal_scores(count: int) -> Floats:
    """Blom's score for ranks 1, 1.5, 2 and so on, since ties share their mean rank."""
    shares = (np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4)
    return np.array(list(map(NormalDist().inv_cdf, shares.tolist())))


@kernel()
def _measure(rows: Floats, orders: Ints, chains: int, scores: Floats, results: Floats) -> None:
    count = rows.shape[1]
    work, ordered, distance = np.empty(count), np.empty(count), np.empty(count)
    by_distance = np.empty(count, np.int64)
    by_chain = work.reshape(chains, count // chains)
    for quantity in range(len(rows)):
        values, order = rows[quantity], orders[quantity]
        for i in range(count):
            ordered[i] = values[order[i]]
        if not (np.isfinite(ordered[0]) and np.isfinite(ordered[-1])):
            results[quantity, 0], results[quantity, 1], results[quantity, 2] = np.inf, 0.0, 0.0
            continue
        if ordered[0] == ordered[-1]:
            continue
        _score_ranks(ordered, order, scores, work)
        within, total = _centre(by_chain)
        bulk_rhat = np.sqrt(total / within)
        results[quantity, 1] = _ess(by_chain, within, total)

        _order_by_distance_from_median(ordered, order, distance, by_distance)
        _score_ranks(distance, by_distance, scores, work)
        within, total = _centre(by_chain)
        folded_rhat = np.sqrt(total / within)
        results[quantity, 0] = folded_rhat if folded_rhat > bulk_rhat else bulk_rhat

        tail = np.inf
        for share in (0.05, 0.95):
            quantile = ordered[int(share * (count - 1))]
            for i in range(count):
                work[i] = values[i] <= quantile
            within, total = _centre(by_chain)
            tail = min(tail, _ess(by_chain, within, total))
        results[quantity, 2] = tail


@kernel()
def _score_ranks(ordered: Floats, order: Ints, scores: Floats, out: Floats) -> None:
    first = 0
    for last in range(len(ordered)):
        if last + 1 == len(ordered) or ordered[last + 1] != ordered[last]:
            for i in range(first, last + 1):
                out[order[i]] = scores[first + last]
            first = last + 1


@kernel()
def _order_by_distance_from_median(ordered: Floats, order: Ints, distance: Floats, by_distance: Ints) -> None:
    """Merge the two ends inwards, which spares a second sort."""
    count = len(ordered)
    median = (ordered[count // 2 - 1] + ordered[count // 2]) / 2
    low, high = 0, count - 1
    for place in range(count - 1, -1, -1):
        below, above = median - ordered[low], ordered[high] - median
        take_low = below > above
        distance[place] = max(below, above)
        by_distance[place] = order[low if take_low else high]
        low += take_low
        high -= 1 - take_low


@kernel(fastmath={"reassoc", "contract"})
def _centre(by_chain: Floats) -> tuple[float, float]:
    """Centre each chain in place. Returns the variance within chains, and the estimate over all of them."""
    chains, length = by_chain.shape
    sum_of_means = squares_of_means = 0.0
    for chain in by_chain:
        mean = 0.0
        for i in range(length):
            mean += chain[i]
        mean /= length
        for i in range(length):
            chain[i] -= mean
        sum_of_means += mean
        squares_of_means += mean * mean
    spread = _autocovariance(by_chain, 0)
    between = max(squares_of_means - sum_of_means**2 / chains, 0.0) / (chains - 1)
    return spread * length / (length - 1), spread + between


@kernel(fastmath={"reassoc", "contract"})
def _autocovariance(centred: Floats, lag: int) -> float:
    total = 0.0
    for chain in centred:
        later = chain[lag:]
        for i in range(len(later)):
            total += chain[i] * later[i]
    return total / centred.size


@kernel()
def _ess(centred: Floats, within: float, total: float) -> float:
    """Geyer's initial monotone sequence. Chains that mix need few lags, so this beats an FFT."""
    if total == 0:
        return float(centred.size)
    length = centred.shape[1]
    time, ceiling, lag = -1.0, np.inf, 0
    while True:
        even = 1 - (within - _autocovariance(centred, lag)) / total if lag else 1.0
        pair = even + 1 - (within - _autocovariance(centred, lag + 1)) / total
        if pair <= 0 or lag + 4 >= length:
            time += even if even > 0 or pair >= 0 else 0.0
            break
        ceiling = min(ceiling, pair)
        time += 2 * ceiling
        lag += 2
    return centred.size / max(time, 1 / np.log10(centred.size))
