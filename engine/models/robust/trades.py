"""Trades of variance between footprints and their channels, with the footprint effects integrated out.

A few odd footprints can be put down to their own effects or to each of their channels. With many footprints
that gives the two variances two modes of about the same sum, and small steps never cross between them.
"""

from ..lane_maths import exp, log, uniform
from ..lanes import Column, Lanes, inlined, lanes, maximum, minimum, where
from ..metropolis import accepts, log_variance_prior
from .moves import Moves
from .piecewise import Pieces, log_integral, quantile
from .rates import rate_of
from .shifts import Work, leader

TRADES = 4
LONGEST_TRADE = 6.0  # in the log of the variances' ratio; each further try reaches half as far


@inlined
def trade(moves: Moves, work: Work, prior: Column, pieces: Pieces) -> None:
    """Every cell stays where it is. Afterwards, `work.size` is out of date."""
    effects = moves.matrix.shape[1]
    for slot in range(moves.first_traded_slot, moves.first_cell_slot):
        inner_slot = slot + moves.first_cell_slot - moves.first_traded_slot
        outer, inner, height = work.value[effects + slot], work.value[effects + inner_slot], lanes(0)
        # The first pass measures the present values, and the last draws the effects afresh.
        for turn in range(TRADES + 2):
            trading, last = 0 < turn <= TRADES, turn > TRADES
            trial_outer, trial_inner = outer, inner
            if trading:
                step = LONGEST_TRADE * 0.5 ** (turn - 1) * (2 * uniform(work.random) - 1)
                trial_outer, trial_inner = _with_same_sum(outer, inner, step)
            trial_height = log_variance_prior(prior, slot, trial_outer)
            trial_height += log_variance_prior(prior, inner_slot, trial_inner)
            rate, inner_rate = rate_of(trial_outer), rate_of(trial_inner)
            for move in range(moves.slot_starts[slot], moves.slot_starts[slot + 1]):
                trial_height += _integrate_footprint(moves, work, move, rate, inner_rate, pieces, last)
            accepted = accepts(work.random, trial_height - height) if trading else lanes(1) > 0
            outer, inner = where(accepted, trial_outer, outer), where(accepted, trial_inner, inner)
            height = where(accepted, trial_height, height)
        work.value[effects + slot], work.value[effects + inner_slot] = outer, inner
        work.rate[slot], work.rate[inner_slot] = rate_of(outer), rate_of(inner)


@inlined
def _with_same_sum(outer: Lanes, inner: Lanes, step: Lanes) -> tuple[Lanes, Lanes]:
    """Two log variances after a step in their difference. The Jacobian is 1."""
    gap = outer - inner
    inner += log((1 + exp(gap)) / (1 + exp(gap + step)))
    return inner + gap + step, inner


@inlined
def _integrate_footprint(
    moves: Moves, work: Work, move: int, rate: Lanes, inner_rate: Lanes, pieces: Pieces, redraw: bool
) -> Lanes:
    effect, route = leader(moves, move), moves.move_starts[move] + 1
    first, count = moves.route_starts[route], moves.route_starts[route + 1] - moves.route_starts[route]
    sums = work.share  # of the footprint's effect and each channel's, sorted by insertion
    for place in range(count):
        carried = work.value[effect] + work.value[moves.entries[first + place].term]
        for earlier in range(place):
            sums[earlier], carried = minimum(sums[earlier], carried), maximum(sums[earlier], carried)
        sums[place] = carried
    log_density = log_integral(sums, 0, count, inner_rate, lanes(0), rate, pieces)
    if redraw:
        drawn = quantile(pieces, count, rate + count * inner_rate, uniform(work.random))
        for place in range(first, first + count):
            work.value[moves.entries[place].term] += work.value[effect] - drawn
        work.value[effect] = drawn
    return log_density
