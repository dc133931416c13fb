"""One Laplace effect under Laplace pings. Its density is piecewise exponential, so its integral is exact."""

import math
from typing import NamedTuple

from ...arrays import Floats
from ..lane_maths import exp, log
from ..lanes import Column, Lanes, column, inlined, lanes, maximum, minimum, where

LOG_2 = math.log(2)
FLAT = 0.01  # a piece whose log height changes by less is a trapezium
PIECE_COLUMNS = 3


class Pieces(NamedTuple):
    """Scratch space, two rows longer than the pings. The knots are the pings and the effect's centre."""

    knots: Column
    heights: Column  # log, relative to the peak
    areas: Column  # to the left of each knot, and then in all


@inlined
def pieces_in(scratch: Floats) -> Pieces:
    return Pieces(column(scratch, 0), column(scratch, 1), column(scratch, 2))


@inlined
def log_integral(
    pings: Column, first: int, count: int, ping_rate: Lanes, centre: Lanes, rate: Lanes, pieces: Pieces
) -> Lanes:
    """The log density of sorted pings about a location that is Laplace about `centre`."""
    knots, heights, areas = pieces
    knots[0], distance = minimum(pings[first], centre), lanes(0)
    for ping in range(first, first + count):
        distance += pings[ping] - knots[0]
    heights[0] = peak = -ping_rate * distance - rate * (centre - knots[0])
    for place in range(1, count + 1):
        ceiling = minimum(pings[first + place], centre) if place < count else centre
        knots[place] = knot = maximum(pings[first + place - 1], ceiling)
        distance += (knot - knots[place - 1]) * (where(knot > centre, -2, 0) + (2 * place - count))
        heights[place] = -ping_rate * distance - rate * abs(knot - centre)
        peak = maximum(peak, heights[place])
    tail = 1 / (rate + count * ping_rate)
    heights[0] -= peak
    before = exp(heights[0])
    areas[0] = area = before * tail
    for place in range(1, count + 1):
        heights[place] -= peak
        after, rise = exp(heights[place]), heights[place] - heights[place - 1]
        area += (knots[place] - knots[place - 1]) * mean_height(before, after, rise)
        areas[place], before = area, after
    areas[count + 1] = area + before * tail
    return peak + log(areas[count + 1] * rate) - (count + 1) * LOG_2 + count * log(ping_rate)


@inlined
def quantile(pieces: Pieces, count: int, tail_rate: Lanes, share: Lanes) -> Lanes:
    """The location with this share of the last integral to its left."""
    knots, heights, areas = pieces
    target = share * areas[count + 1]
    low, high, rise, part = knots[0], knots[0], lanes(0), lanes(0)
    for place in range(count):
        past = target > areas[place]
        low, high = where(past, knots[place], low), where(past, knots[place + 1], high)
        rise = where(past, heights[place + 1] - heights[place], rise)
        part = where(past, (target - areas[place]) / (areas[place + 1] - areas[place]), part)
    # Measured from the piece's higher end, so that nothing overflows.
    part, fall = minimum(where(rise > 0, 1 - part, part), 1 - 1e-7), abs(rise)
    along = where(fall > FLAT, -log(1 - part * (1 - exp(-fall))) / fall, part)
    inside = where(rise > 0, high - along * (high - low), low + along * (high - low))
    left = knots[0] + log(target / areas[0]) / tail_rate
    right = knots[count] - log((1 - share) * areas[count + 1] / (areas[count + 1] - areas[count])) / tail_rate
    return where(target > areas[count], right, where(target > areas[0], inside, left))


@inlined
def mean_height(before: Lanes, after: Lanes, rise: Lanes) -> Lanes:
    """Of an exponential curve between two heights, whose logs differ by `rise`."""
    return where(abs(rise) > FLAT, (after - before) / rise, (after + before) / 2)
