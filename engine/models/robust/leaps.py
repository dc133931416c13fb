"""Long jumps of the innermost random effects' variance, with those effects integrated out.

A few odd cells can be put down to their own effects or to their pings, which gives that variance two modes.
Small steps take tens of thousands of sweeps to cross between them.
"""

from ..lane_maths import uniform
from ..lanes import Column, Lanes, inlined, lanes, where
from ..metropolis import accepts, log_variance_prior
from .moves import Moves
from .piecewise import Pieces, log_integral, quantile
from .rates import rate_of
from .shifts import Work

LEAPS = 4
LONGEST_LEAP = 8.0  # in log variance


@inlined
def leap(moves: Moves, work: Work, prior: Column, pieces: Pieces) -> None:
    """For layouts where each cell has an effect of its own. Afterwards, `work.size` is out of date."""
    effects, layers = moves.matrix.shape[1], moves.cell_terms.shape[1]
    for slot in range(moves.first_cell_slot, len(moves.slot_starts) - 1):
        log_variance, height = work.value[effects + slot], lanes(0)
        # The first pass measures the present value, and the last draws the effects afresh.
        for turn in range(LEAPS + 2):
            leaping, last = 0 < turn <= LEAPS, turn > LEAPS
            trial = log_variance + LONGEST_LEAP * (2 * uniform(work.random) - 1) if leaping else log_variance
            trial_height, rate = log_variance_prior(prior, slot, trial), rate_of(trial)
            for cell in range(len(moves.matrix)):
                if moves.terms[moves.cell_terms[cell, layers - 2]].slot == slot:
                    trial_height += _integrate_cell(moves, work, cell, rate, pieces, last)
            accepted = accepts(work.random, trial_height - height) if leaping else lanes(1) > 0
            log_variance, height = where(accepted, trial, log_variance), where(accepted, trial_height, height)
        work.value[effects + slot] = log_variance
        work.rate[slot] = rate_of(log_variance)


@inlined
def _integrate_cell(moves: Moves, work: Work, cell: int, rate: Lanes, pieces: Pieces, redraw: bool) -> Lanes:
    layers = moves.cell_terms.shape[1]
    effect, own = moves.cell_terms[cell, layers - 2], moves.terms[moves.cell_terms[cell, layers - 1]]
    first, count = int(own.first_ping), int(own.stop_ping) - int(own.first_ping)
    centre, ping_rate = -work.value[own.term] - work.value[effect], work.rate[own.slot]
    log_density = log_integral(work.pings, first, count, ping_rate, centre, rate, pieces)
    if redraw:
        work.value[effect] = quantile(pieces, count, rate + count * ping_rate, uniform(work.random)) - centre
    return log_density
