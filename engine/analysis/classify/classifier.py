"""What turns a new footprint's curves into evidence for each terrain."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...models.mixed_fit import MixedFit
from ...models.predictive import log_predictive
from ...signal.curves import Curves
from .familiarity import Familiarity
from .features import Features
from .model_scores import scores_by_look
from .voters import Voters

VOTERS = (
    "mixed model",
    "profile",
    "descriptors",
    "range-free descriptors",
    "kernel ridge",
    "forest",
    "traits",
    "neighbours",
)
# The traits have the fewest parameters to learn, so a good showing by them is the least likely to be luck.
TRUST = np.array([2.0 if voter == "traits" else 1.0 for voter in VOTERS])
SITUATIONS = ("complete", "one ping", "a channel missing", "one ping and a channel missing")


@dataclass(frozen=True, eq=False)
class Panel:
    """The default classifier: voters, and how far each is believed."""

    voters: Voters
    weights: Floats  # (SITUATIONS, VOTERS)


@dataclass(frozen=True, eq=False)
class Classifier:
    familiarity: Familiarity
    panel: Panel | None  # None in the published preset, where the mixed model alone decides

    def evidence(self, fit: MixedFit, curves: Curves, features: Features) -> Floats:
        """(footprints, terrains) log likelihoods, up to a constant: add log priors for the log odds."""
        if self.panel is None:
            return log_predictive(fit, curves)
        weights = self.panel.weights[situations(features, self.familiarity.scale.with_change)]
        evidence = np.einsum("fv,fvt->ft", weights[:, 1:], self.panel.voters.scores(features))
        if weights[:, 0].any():
            evidence += weights[:, [0]] * scores_by_look(fit, curves, self.familiarity.scale.pings_a_look)
        return evidence


def situations(features: Features, with_change: bool) -> Ints:
    """Each footprint's place in SITUATIONS. Less is known in some, so each is calibrated apart."""
    return ((features.counts == 1) & with_change) + 2 * ~features.channels_present.all(axis=1)


def as_in_situation(features: Features, place: int) -> Features:
    """What would be known of these footprints in that one of SITUATIONS."""
    features = features.as_one_ping() if place % 2 else features
    return features.as_one_channel() if place // 2 else features
