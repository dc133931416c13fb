"""Each terrain as a heavy-tailed cloud of a few traits: terrains differ in spread as well as in centre."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats

POOLED_FOOTPRINTS = 20  # the weight of the other terrains in a terrain's spread
UNCORRELATED_SAMPLES = 15  # the weight of the guess that traits are independent
FREEDOM = 16


@dataclass(frozen=True, eq=False)
class Portraits:
    """Student's t distributions that share their correlations."""

    centres: Floats  # (terrains, traits)
    spreads: Floats
    precision: Floats  # (traits, traits), of the standardised traits

    @staticmethod
    def of(rows: Floats, members: Floats, weights: Floats, samples: int) -> Portraits:
        """From standardised rows, each footprint's having a total weight of 1."""
        shares, sizes = members.T * weights, (weights @ members)[:, None]
        centres = terrain_means(rows, members, weights)
        residuals = rows - members @ centres
        squares = shares @ residuals**2
        pooled = squares.sum(axis=0) / weights.sum() + 1e-4
        spreads = np.sqrt((squares + POOLED_FOOTPRINTS * pooled) / (sizes + POOLED_FOOTPRINTS))
        residuals /= members @ spreads
        products = samples * (residuals.T * weights) @ residuals / weights.sum()
        products += UNCORRELATED_SAMPLES * np.eye(len(products))
        return Portraits(centres, spreads, np.linalg.inv(products / (samples + UNCORRELATED_SAMPLES)))

    def scores(self, rows: Floats) -> Floats:
        """(rows, terrains) log densities, up to a constant."""
        gaps = (rows[:, None] - self.centres) / self.spreads
        squares = (gaps @ self.precision * gaps).sum(axis=2)
        return -(FREEDOM + rows.shape[1]) / 2 * np.log1p(squares / FREEDOM) - np.log(self.spreads).sum(axis=1)


def terrain_means(rows: Floats, members: Floats, weights: Floats) -> Floats:
    return (members.T * weights) @ rows / np.maximum(weights @ members, 1e-12)[:, None]
