"""Does the fitted model make echoes that look like the real ones?"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..models.mixed_fit import MixedFit
from .summary import EXAMPLES_PER_TERRAIN, EchoSummary, range_of

SIMULATED_FOOTPRINTS = 200


@dataclass(frozen=True, eq=False)
class PredictiveCheck:
    """One terrain's real echoes on one channel, and echoes simulated from the posterior."""

    terrain: str
    channel: str
    real: Floats  # (echoes, points)
    real_range: Floats  # (3, points): lower, middle and upper
    simulated: Floats
    simulated_range: Floats


def predictive_checks(fit: MixedFit, echoes: EchoSummary, seed: int) -> tuple[PredictiveCheck, ...]:
    random, examples = np.random.default_rng(seed), echoes.examples
    example_terrain = examples.footprints.terrain_index[examples.footprint]
    checks = []
    for place, terrain in enumerate(fit.terrains):
        simulated = fit.simulate(place, SIMULATED_FOOTPRINTS, 1, random)[:, :, 0]
        for channel in np.unique(examples.channel[example_terrain == place]):
            name = examples.channels[channel]
            real = examples.values[(example_terrain == place) & (examples.channel == channel)]
            own = simulated[:, channel]
            real_range = echoes.typical_range(terrain, name)
            checks.append(
                PredictiveCheck(terrain, name, real, real_range, own[:EXAMPLES_PER_TERRAIN], range_of(own))
            )
    return tuple(checks)
