"""The robust density of one new footprint (the supplement's section 3).

Over the innermost random effect the integrand is piecewise exponential, so that integral is exact. Any outer
effects add up to one shift of the whole footprint, which is integrated by Gauss-Legendre quadrature.
"""

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import kernel
from ..lane_maths import exp, log
from ..lanes import WIDTH, Column, Lanes, aligned, column, inlined, lanes, maximum, minimum, to_blocks
from .piecewise import PIECE_COLUMNS, log_integral, mean_height, pieces_in

NODES = 8  # on each side of each place where the integrand may bend sharply
TAIL = 14.0  # the fall in log density at which a tail is cut off
ABSENT = 1e6  # the rate of an effect that is always zero

_nodes, _weights = np.polynomial.legendre.leggauss(NODES)
RULE = np.array([(_nodes + 1) / 2, _weights / 2], np.float32)  # on 0 to 1


def log_density(cells: list[Floats], expected: Floats, variances: dict[str, Floats]) -> Floats:
    """(draws, terrains, coefficients), from what `gaussian.integrals.log_density` takes."""
    pings, counts = np.concatenate(cells), [len(cell) for cell in cells]
    cell = np.repeat(np.arange(len(cells)), counts)
    starts = np.cumsum([0, *counts]) if "footprint_channel" in variances else np.array([0, len(pings)])
    inner_first = [name for name in reversed(variances) if name != "ping"]
    scratch = aligned((PIECE_COLUMNS + 1, len(pings) + 2, WIDTH))
    densities = np.empty(variances["ping"].shape)
    for draw, ping_variance in enumerate(variances["ping"]):
        # The kernel works in units of the pings' Laplace scale.
        scale = np.sqrt(ping_variance / 2)
        residuals = ((pings[:, None] - expected[draw].swapaxes(0, 1)[cell]) / scale).reshape(len(pings), -1)
        rates = np.full((3, scale.size), ABSENT, np.float32)
        for row, name in enumerate(inner_first):
            ratio = variances[name][draw] / ping_variance
            rates[row] = np.maximum(ratio, ABSENT**-2).ravel() ** -0.5
        found = to_blocks(rates[:1])
        _integrate(to_blocks(residuals), starts, to_blocks(rates), len(inner_first) > 1, RULE, scratch, found)
        densities[draw] = found.ravel()[: scale.size].reshape(scale.shape) - len(pings) * np.log(scale)
    return densities


@kernel(_nrt=False)
def _integrate(
    residuals: Floats, starts: Ints, rates: Floats, outer: bool, rule: Floats, scratch: Floats, found: Floats
) -> None:
    """The residuals from one start to the next share an inner effect."""
    for block in range(len(residuals)):
        values, rate = column(residuals, block), column(rates, block)
        for cell in range(len(starts) - 1):
            _sort(values, starts[cell], starts[cell + 1])
        if outer:
            column(found, block)[0] = _over_outer(values, starts, rate, rule, scratch)
        else:
            column(found, block)[0] = _over_inner(values, starts, rate[0], lanes(0), scratch)


@inlined
def _over_outer(values: Column, starts: Ints, rates: Column, rule: Floats, scratch: Floats) -> Lanes:
    """The integrand bends at zero and near each cell's median, so nodes crowd there and thin out between."""
    slow, fast = minimum(rates[1], rates[2]), maximum(rates[1], rates[2])
    cells, bends = len(starts) - 1, column(scratch, PIECE_COLUMNS)
    steepness, lowest, highest = slow, lanes(0), lanes(0)
    bends[cells] = 0
    for cell in range(cells):
        first, stop = starts[cell], starts[cell + 1]
        bends[cell] = (values[(first + stop - 1) // 2] + values[(first + stop) // 2]) / 2
        steepness += 1 / (1 / rates[0] + (stop - first) ** -0.5)
        lowest, highest = minimum(lowest, values[first]), maximum(highest, values[stop - 1])
    _sort(bends, 0, cells + 1)
    tail = TAIL * minimum(1 / slow + 1 / fast, (highest - lowest) / TAIL + 1 / rates[0] + 1)
    peak, total = lanes(-1e30), lanes(0)
    for panel in range(2 * cells + 2):
        bend, side = panel // 2, 2 * (panel % 2) - 1
        length = abs(bends[bend + side] - bends[bend]) / 2 if 0 <= bend + side <= cells else tail
        span = log(1 + length * steepness)
        for node in range(rule.shape[1]):
            growth = exp(span * rule[0, node])
            shift = bends[bend] + side * (growth - 1) / steepness
            height = _over_inner(values, starts, rates[0], shift, scratch) - slow * abs(shift)
            # The density of a sum of two Laplace variables, in a form that survives equal rates.
            gap = (fast - slow) * abs(shift)
            weight = 1 + slow * abs(shift) * mean_height(lanes(1), exp(-gap), -gap)
            weight *= rule[1, node] * span * growth / steepness
            higher = maximum(peak, height)
            peak, total = higher, total * exp(peak - higher) + weight * exp(height - higher)
    return peak + log(total * slow * fast / (2 * (slow + fast)) + 1e-37)


@inlined
def _over_inner(values: Column, starts: Ints, rate: Lanes, shift: Lanes, scratch: Floats) -> Lanes:
    """The log density of sorted residuals, when each cell's effect is Laplace about `shift`."""
    log_density = lanes(0)
    for cell in range(len(starts) - 1):
        first, count = starts[cell], starts[cell + 1] - starts[cell]
        log_density += log_integral(values, first, count, lanes(1), shift, rate, pieces_in(scratch))
    return log_density


@inlined
def _sort(values: Column, first: int, stop: int) -> None:
    """Batcher's merge exchange, whose comparisons are the same for every lane."""
    count, top = stop - first, 1
    while 2 * top < count:
        top *= 2
    bit = top
    while bit:
        limit, wanted, distance = top, 0, bit
        while distance:
            for place in range(count - distance):
                if place & bit == wanted:
                    low, high = values[first + place], values[first + place + distance]
                    values[first + place], values[first + place + distance] = (
                        minimum(low, high),
                        maximum(low, high),
                    )
            limit, wanted, distance = limit // 2, bit, limit - bit
        bit //= 2
