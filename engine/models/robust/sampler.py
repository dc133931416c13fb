"""A sampler of the supplement's Rfmm posterior (section 2.2), and of the default preset's."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...compiled import kernel
from ...settings.model import MOST_SWEEPS
from ..estimates import Estimates, cell_medians
from ..lane_maths import exp, log, log_logistic_density, logistic, random_states
from ..lanes import Column, Lanes, column, inlined, lanes, minimum, sqrt, to_blocks, where
from ..layout import Layout, unit_means
from ..metropolis import (
    LOGISTIC_SCALE,
    Stretch,
    accepts,
    interleaved,
    learn,
    log_variance_prior,
    record,
    stride,
)
from ..priors import Priors
from .leaps import leap
from .moves import Moves, plan_moves
from .piecewise import pieces_in
from .rates import Levels, arrange_levels, draw_levels, draw_log_variance, hand_down, rate_of
from .shifts import Work, attempt, balance, commit, leader, refresh, scratch_for, start_work
from .trades import trade

SWEEPS_AT_ONCE = 4  # of a block while it is in cache, between updates of the levels
TARGET_ACCEPTANCE = 0.3
MOST_VALUES_SWEPT = 1e11  # by each chain: about two minutes of one core
LOWEST_LIMIT = 5000


class Model(NamedTuple):
    moves: Moves
    levels: Levels
    pings: Floats
    variance_prior: Floats


class Chain(NamedTuple):
    """Each is (block, row, lane)."""

    terms: Floats
    steps: Floats  # a multiplier for each move, and then one for each rescaling
    moments: Floats  # of each effect when it is not zero
    effect_prior: Floats  # each effect's log odds and slab rate
    levels: Floats
    random: np.ndarray


class RobustSampler:
    warm_up = 400
    thinning = 8
    sweeps_at_once = SWEEPS_AT_ONCE

    def __init__(self, layout: Layout, values: Floats, estimates: Estimates, priors: Priors) -> None:
        self._layout, self._estimates, self._priors = layout, estimates, priors
        self._medians = cell_medians(layout, values)[0]
        self.usual_limit = int(np.clip(MOST_VALUES_SWEPT / values.size, LOWEST_LIMIT, MOST_SWEEPS))
        self.tied = priors.levels is not None
        levels, self._shared = arrange_levels(priors.levels)
        pings = to_blocks(values)
        for cell in np.split(pings, layout.starts[1:-1], axis=1):
            cell.sort(axis=1)
        self._model = Model(plan_moves(layout), levels, pings, to_blocks(priors.variances.rows))

    def start(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        estimates, priors, moves = self._estimates, self._priors, self._model.moves
        effects, log_variances = estimates.scattered(rng)
        terms = to_blocks(np.vstack([effects, log_variances, *self._random_effects(effects)]))
        count = len(moves.move_starts) - 1
        steps = np.repeat([1.0, 0.2], [count, len(moves.slot_starts) - 1])
        return Chain(
            terms,
            to_blocks(np.tile(steps[:, None], effects.shape[1])),
            to_blocks(interleaved(estimates.effects, estimates.effect_doubt)),
            to_blocks(interleaved(priors.log_odds, np.sqrt(2 / priors.slab_variance))),
            self._shared,
            random_states(rng, len(terms)),
        )._asdict()

    def advance(self, chain: dict[str, np.ndarray], stretch: Stretch, draws: dict[str, Floats]) -> None:
        kept = draws["parameters"], draws.get("levels", draws["parameters"][:, :0])
        _advance(self._model, Chain(**chain), stretch, kept, scratch_for(self._model.moves))

    def recorded(self, chain: dict[str, np.ndarray]) -> dict[str, Floats]:
        parameters = self._layout.effects + self._layout.variances
        levels = {"levels": chain["levels"]} if self.tied else {}
        return {"parameters": chain["terms"][:, :parameters], **levels}

    def _random_effects(self, effects: Floats) -> list[Floats]:
        """Each layer takes its share of what the layers outside it leave. The kernel fills in the cells."""
        layout = self._layout
        residuals = self._medians - layout.matrix @ effects
        variance = {
            name: self._estimates.variances[slots[layout.terrain]] for name, slots in layout.slots.items()
        }
        variance["ping"] = variance["ping"] / layout.pings[:, None]
        layers = []
        for name in list(variance)[:-1]:
            units, own = layout.units(name), variance.pop(name)
            noise = sum(variance.values()) / np.bincount(units)[units, None]
            layers.append(unit_means(residuals * np.sqrt(own / (own + noise)), units))
            residuals = residuals - layers[-1][units]
        return [*layers, residuals]


@kernel(_nrt=False)
def _advance(model: Model, chain: Chain, stretch: Stretch, draws: tuple, scratch: Floats) -> None:
    parameters = model.moves.matrix.shape[1] + len(model.moves.counts)
    for first in range(stretch.start, stretch.stop, SWEEPS_AT_ONCE):
        done = first + SWEEPS_AT_ONCE
        hand_down(model.levels, chain.levels, scratch, chain.effect_prior)
        for block in stretch.blocks:
            _visit(model, chain, stretch, block, first, scratch)
            record(draws[0], stretch, done, block, parameters, column(chain.terms, block))
        if _is_spiked(stretch, first):
            draw_levels(model.levels, chain.terms, chain.levels, scratch, column(chain.random, 0))
        record(draws[1], stretch, done, 0, chain.levels.shape[1], column(chain.levels, 0))


@inlined
def _is_spiked(stretch: Stretch, sweep: int) -> bool:
    """For the first half of warm-up every effect is in, so that jumps learn where to land."""
    return 2 * sweep >= stretch.warm_up


@inlined
def _visit(model: Model, chain: Chain, stretch: Stretch, block: int, first: int, scratch: Floats) -> None:
    """A few sweeps of one block."""
    moves = model.moves
    effects, variances = moves.matrix.shape[1], len(moves.counts)
    work = start_work(
        column(model.pings, block), column(chain.terms, block), column(chain.random, block), scratch
    )
    steps, moments = column(chain.steps, block), column(chain.moments, block)
    effect_prior, variance_prior = column(chain.effect_prior, block), column(model.variance_prior, block)
    for slot in range(variances):
        work.rate[slot] = rate_of(work.value[effects + slot])
    for a in range(effects):
        work.rate[variances + a] = effect_prior[2 * a + 1]
    # Leaps are costly, so they are rare until a block has proved slow.
    if first > 0 and first % max(256 // stretch.thinning, 8) == 0:
        leap(moves, work, variance_prior, pieces_in(scratch))
    if first > 0:
        trade(moves, work, variance_prior, pieces_in(scratch))
    refresh(moves, work)
    for sweep in range(first, first + SWEEPS_AT_ONCE):
        tuning = 4 / (sweep + 12) + 0.02 if sweep < stretch.warm_up else 0.0
        # The effects walk and jump by turns.
        jumping = _is_spiked(stretch, sweep) and sweep % 2 == 0
        _walk(moves, work, moves.slot_starts[-1] if jumping else len(moves.move_starts) - 1, steps, tuning)
        if jumping:
            _jump(moves, work, effect_prior, moments, sweep % 4 == 0)
        if tuning:
            for a in range(effects):
                learn(moments, a, work.value[a], sweep)
        _rescale(moves, work, variance_prior, steps, tuning)
        _draw_variances(moves, work, variance_prior)


@inlined
def _walk(moves: Moves, work: Work, count: int, steps: Column, tuning: float) -> None:
    """A random-walk step along each of the first moves."""
    for move in range(count):
        shift = steps[move] * balance(moves, work, move) * stride(work.random)
        accepted = accepts(work.random, attempt(moves, work, move, shift))
        movable = _leaders_included(moves, work, move, 0) if move >= moves.slot_starts[-1] else lanes(1) > 0
        commit(moves, work, move, move + 1, accepted & movable)
        if tuning:
            steps[move] = where(movable, _tuned(steps[move], accepted, tuning), steps[move])


@inlined
def _jump(moves: Moves, work: Work, prior: Column, moments: Column, from_slab: bool) -> None:
    """Step 1: offer each effect a jump to zero, or from zero to a value like its slab's or warm-up's."""
    for move in range(moves.slot_starts[-1], len(moves.move_starts) - 1):
        balance(moves, work, move)
        a = leader(moves, move)
        old, centre, scale = work.value[a], moments[2 * a], LOGISTIC_SCALE * sqrt(moments[2 * a + 1])
        if from_slab:
            centre, scale = lanes(0), 0.8 / prior[2 * a + 1]
        born = old == 0
        noise = where(born, logistic(work.random), (old - centre) / scale)
        log_odds = prior[2 * a] + log(prior[2 * a + 1] * scale / 2) - log_logistic_density(noise)
        gain = attempt(moves, work, move, where(born, centre + scale * noise, -old))
        accepted = accepts(work.random, gain + where(born, log_odds, -log_odds))
        commit(moves, work, move, move + 1, accepted & _leaders_included(moves, work, move, 1))


@inlined
def _rescale(moves: Moves, work: Work, prior: Column, steps: Column, tuning: float) -> None:
    """Stretch a layer's effects together with their variance, which leaves their own density as it is.

    Outer layers go first, since a move's shares depend on the variances inside it.
    """
    effects = moves.matrix.shape[1]
    for slot in range(len(moves.slot_starts) - 1):
        first, stop, row = (
            moves.slot_starts[slot],
            moves.slot_starts[slot + 1],
            len(moves.move_starts) - 1 + slot,
        )
        old = work.value[effects + slot]
        new = old + steps[row] * stride(work.random)
        growth = exp((new - old) / 2) - 1
        gain = log_variance_prior(prior, slot, new) - log_variance_prior(prior, slot, old)
        work.rate[slot] = 0  # so that only the inner layers count
        for move in range(first, stop):
            gain += attempt(moves, work, move, growth * work.value[leader(moves, move)])
        accepted = accepts(work.random, gain)
        commit(moves, work, first, stop, accepted)
        work.value[effects + slot] = where(accepted, new, old)
        work.rate[slot] = rate_of(work.value[effects + slot])
        steps[row] = _tuned(steps[row], accepted, tuning)


@inlined
def _draw_variances(moves: Moves, work: Work, prior: Column) -> None:
    effects, variances = moves.matrix.shape[1], len(moves.counts)
    for slot in range(variances):
        work.total[slot] = 0
    for term in range(effects + variances, len(moves.terms)):
        work.total[moves.terms[term].slot] += work.size[term]
    for slot in range(variances):
        old, count = work.value[effects + slot], lanes(moves.counts[slot])
        work.value[effects + slot] = draw_log_variance(old, count, work.total[slot], prior, slot, work.random)
        work.rate[slot] = rate_of(work.value[effects + slot])


@inlined
def _leaders_included(moves: Moves, work: Work, move: int, skipped: int) -> Lanes:
    """Where none of the effects that a move shifts, past the first `skipped`, is at zero."""
    route = moves.move_starts[move]
    included = lanes(1) > 0
    for place in range(moves.route_starts[route] + skipped, moves.route_starts[route + 1]):
        included = included & (work.value[moves.entries[place].term] != 0)
    return included


@inlined
def _tuned(step: Lanes, accepted: Lanes, tuning: float) -> Lanes:
    return minimum(step * (1 + tuning * where(accepted, 1 - TARGET_ACCEPTANCE, -TARGET_ACCEPTANCE)), 30)
