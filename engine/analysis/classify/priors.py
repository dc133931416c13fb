"""How common each terrain is expected to be, before its echoes are heard."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...errors import InputError

EVENING_FOOTPRINTS = 5  # added to each terrain, since a small survey's shares are mostly accident

Priors = Mapping[str, float] | Sequence[float] | Floats


def survey_priors(terrain: Ints, terrains: int) -> Floats:
    """The default: about each terrain's share of the training footprints."""
    counts = np.bincount(terrain, minlength=terrains) + EVENING_FOOTPRINTS
    return counts / counts.sum()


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
