"""How common each terrain is expected to be, before its echoes are heard."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...errors import InputError

CHANCE_ALLOWANCE = 2  # times the unevenness that chance gives on average

Priors = Mapping[str, float] | Sequence[float] | Floats


def survey_priors(terrain: Ints, units: Ints, terrains: int) -> Floats:
    """The default: the terrains' shares in training, evened out as far as chance explains them.

    Holding out a group lowers its terrain's share, so in a small survey raw shares vote against the truth.
    """
    excess = np.bincount(terrain, minlength=terrains) / len(terrain) - 1 / terrains
    chi_squared = len(np.unique(units)) * terrains * (excess**2).sum()
    allowed = CHANCE_ALLOWANCE * (terrains - 1)
    return 1 / terrains + excess * (1 - allowed / max(chi_squared, allowed))


def checked_priors(priors: Priors, terrains: tuple[str, ...]) -> Floats:
    """Weights by name or in the order of `terrains`, scaled to add up to 1."""
    listed = ", ".join(f"'{name}'" for name in terrains)
    if isinstance(priors, Mapping):
        if unknown := sorted(set(priors) - set(terrains)):
            raise InputError(f"The priors name '{unknown[0]}', but the model's terrains are {listed}.")
        priors = [priors[name] for name in terrains if name in priors]
    if len(priors) != len(terrains):
        raise InputError(f"Give a prior for each of the model's terrains: {listed}.")
    if not all(0 <= weight < math.inf for weight in priors) or not any(priors):
        raise InputError("Priors must be numbers that are not negative, and not all zero.")
    weights = np.array(priors, dtype=float) / max(priors)
    return weights / weights.sum()


def weighed(evidence: Floats, priors: Floats) -> Floats:
    """Bayes' rule. Evidence is NaN for a terrain that was not trained on, which gets probability 0."""
    with np.errstate(divide="ignore"):
        return to_probabilities(np.where(np.isnan(evidence), -np.inf, evidence) + np.log(priors))


def to_probabilities(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
