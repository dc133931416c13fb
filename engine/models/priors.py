"""Priors from the point estimates. Every one is relative to them, so the data's units do not matter."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..settings import Settings
from ..settings.model import ModelSettings
from .estimates import Estimates
from .layout import Layout, unit_means
from .metropolis import interleaved
from .wavelets import Basis

EM_ROUNDS = 40
CERTAIN = 80.0  # log odds
UNSHRUNK_SLAB = 1000  # times the effect's squared size
WEAKEST_LEVEL_PRIOR = 0.5  # a level where nothing is included has only its prior to go by
FIXED_RATE = 1000  # the strength of a prior that holds an inclusion rate where the user set it
WIDEST_SPREAD = 4.0  # of a log variance; any wider, and one near zero sinks below what float32 resolves
BORROWED_SPREAD = 0.2  # of the log of a variance that its terrain has no replicates for


@dataclass(frozen=True, eq=False)
class VariancePrior:
    """For z = log(variance) - centre, the log density is -shape (z + exp(-z)) - tightness z²/2.

    Alone, the first term is an inverse gamma and the second a log-normal. Each variance has a row.
    """

    centre: Floats
    shape: Floats
    tightness: Floats

    @property
    def rows(self) -> Floats:
        return interleaved(self.centre, self.shape, self.tightness)

    @staticmethod
    def inverse_gamma(typical: Floats, shape: float) -> VariancePrior:
        """The mean of the precision is 1 / typical."""
        return VariancePrior(np.log(typical), np.full_like(typical, shape), np.zeros_like(typical))


@dataclass(frozen=True, eq=False)
class LevelPriors:
    """For learning each effect's inclusion rate and slab by level. Arrays are (effects, levels)."""

    level: Ints  # (coefficients,)
    unit: Floats  # (coefficients,) a level shares its slab in the data's units
    included: Floats  # the two shapes of the inclusion rate's beta prior
    excluded: Floats
    slab: VariancePrior


@dataclass(frozen=True, eq=False)
class Priors:
    log_odds: Floats  # (effects, coefficients) that an effect is not zero
    slab_variance: Floats  # (effects, coefficients)
    variances: VariancePrior
    levels: LevelPriors | None  # if given, the robust model uses them in place of the first two


def choose_priors(
    layout: Layout, estimates: Estimates, basis: Basis, unit: Floats, settings: Settings
) -> Priors:
    model = settings.model
    # These carry the outline and the two ends, and shrinking them would make the ends ring.
    unshrunk = basis.rotated
    scores = estimates.effects**2 / estimates.effect_doubt
    rate, ratio, chance = _empirical_bayes(scores, basis.level, ~unshrunk, model.inclusion)
    log_odds = np.log(rate / (1 - rate))[:, basis.level]
    slab_variance = ratio[:, basis.level] * estimates.effect_doubt
    log_odds[:, unshrunk] = CERTAIN
    slab_variance[:, unshrunk] = (UNSHRUNK_SLAB * (1 + scores) * estimates.effect_doubt)[:, unshrunk]

    if model.preset == "default":
        variances = _towards_common(layout, estimates, model.prior_strength)
        return Priors(log_odds, slab_variance, variances, None)
    variances = VariancePrior.inverse_gamma(estimates.variances, model.prior_strength)
    size = np.sqrt(estimates.effects**2 + estimates.effect_doubt) * unit
    weight = chance + 1e-6
    slab_scale = (unit_means((weight * size).T, basis.level) / unit_means(weight.T, basis.level)).T
    return Priors(log_odds, slab_variance, variances, _level_priors(basis, unit, rate, slab_scale, model))


def shrunk(estimates: Estimates, priors: Priors, freedom: Floats) -> tuple[Floats, Floats]:
    """Effects and log variances near their posterior means, taking one at a time."""
    ratio = priors.slab_variance / estimates.effect_doubt
    chance = _inclusion_chance(estimates.effects**2 / estimates.effect_doubt, priors.log_odds, ratio)
    prior = priors.variances
    weight = prior.shape + prior.tightness
    pull = weight / (weight + freedom[:, None] / 2)
    log_variances = pull * prior.centre + (1 - pull) * np.log(estimates.variances)
    return chance * estimates.effects * ratio / (1 + ratio), log_variances


def _inclusion_chance(scores: Floats, log_odds: Floats, ratio: Floats) -> Floats:
    """The supplement's conditional odds, from squared z scores and the slab's relative variance."""
    return 0.5 + 0.5 * np.tanh((log_odds + (scores * ratio / (1 + ratio) - np.log1p(ratio)) / 2) / 2)


def _empirical_bayes(
    scores: Floats, level: Ints, used: np.ndarray, inclusion: float | None
) -> tuple[Floats, Floats, Floats]:
    """By EM, the inclusion rate and slab ratio of each effect and level, and each coefficient's chance."""
    members = ((level[:, None] == np.arange(level.max() + 1)) & used[:, None]).astype(float)
    chance = np.where(scores > 4, 0.9, 0.1)
    for _ in range(EM_ROUNDS):
        included = chance @ members
        # Half a coefficient either way keeps the rate off 0 and 1. A slab narrower than the noise is a spike.
        rate = (included + 0.5) / (members.sum(axis=0) + 1)
        if inclusion:
            rate[:] = inclusion
        ratio = np.maximum((chance * scores) @ members / np.maximum(included, 1e-9) - 1, 1)
        chance = _inclusion_chance(scores, np.log(rate / (1 - rate))[:, level], ratio[:, level])
    return rate, ratio, chance * used


def _level_priors(
    basis: Basis, unit: Floats, rate: Floats, scale: Floats, model: ModelSettings
) -> LevelPriors:
    """As in the supplement's step 0, their means are the starting values and their variances are large."""
    strength = max(model.prior_strength, WEAKEST_LEVEL_PRIOR)
    concentration = (FIXED_RATE if model.inclusion else strength) / np.minimum(rate, 1 - rate)
    slab = VariancePrior.inverse_gamma(2 * scale**2, strength)
    return LevelPriors(basis.level, unit, concentration * rate, concentration * (1 - rate), slab)


def _towards_common(layout: Layout, estimates: Estimates, strength: float) -> VariancePrior:
    """Log-normal about the terrains' geometric mean.

    Where terrains differ by far more than chance, each keeps most of its own estimate: a silent terrain
    says little about a loud one.
    """
    centre, spread = np.empty((2, *estimates.variances.shape))
    for slots in map(np.unique, layout.slots.values()):
        known = slots[layout.freedom[slots] > 0]
        logs, doubt = np.log(estimates.variances[known]), estimates.log_variance_doubt[known]
        difference = np.maximum(logs.var(axis=0) - doubt.mean(axis=0), 0)
        own = difference / (difference + doubt + strength)
        centre[slots] = logs.mean(axis=0)
        centre[known] += own * (logs - logs.mean(axis=0))
        spread[known] = np.minimum((1 + own * doubt) / strength, WIDEST_SPREAD**2)
    spread[layout.freedom == 0] = BORROWED_SPREAD**2
    return VariancePrior(centre, np.zeros_like(centre), 1 / spread)
