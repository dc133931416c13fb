"""The mixed model's predictive scores, as the classifiers use them."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...models.mixed_fit import MixedFit
from ...models.predictive import log_predictive_by_coefficient
from ...signal.curves import Curves

LOOKS = 2


def scores_by_look(fit: MixedFit, curves: Curves, pings_a_look: int) -> Floats:
    """(footprints, terrains): the mean score of a few looks, each of the same number of pings.

    A whole footprint's density grows with its pings, so their number could stand in for the label.
    """
    pings = np.zeros(len(curves.footprints), dtype=np.int64)
    np.maximum.at(pings, curves.footprint, curves.ping + 1)
    possible = np.maximum(pings // pings_a_look, 1)[curves.footprint]
    look = curves.ping // pings_a_look
    rows = np.flatnonzero((look < possible) & (look * LOOKS % possible < LOOKS))
    if lost := set(range(len(pings))) - set(curves.footprint[rows].tolist()):
        rows = np.union1d(rows, np.flatnonzero(np.isin(curves.footprint, list(lost))))
    looks, place = np.unique(curves.footprint[rows] * pings.max() + look[rows], return_inverse=True)
    order = np.argsort(place, kind="stable")
    rows, owner = rows[order], looks // pings.max()
    apart = replace(
        curves,
        values=curves.values[rows],
        footprint=place[order],
        channel=curves.channel[rows],
        ping=curves.ping[rows] % pings_a_look,
        footprints=curves.footprints.take(owner),
    )
    sums = np.zeros((len(pings), len(fit.terrains)))
    np.add.at(sums, owner, _tempered(fit, apart))
    return sums / np.bincount(owner)[:, None]


def _tempered(fit: MixedFit, curves: Curves) -> Floats:
    """The log density, changed so that each wavelet level counts the same and no coefficient has a veto.

    Fine coefficients are many, heavy-tailed and far from independent, so in a plain sum they drown the rest.
    """
    densities = log_predictive_by_coefficient(fit, curves)
    shortfalls = densities.max(axis=1, keepdims=True) - densities
    return -np.log1p(shortfalls) @ (1 / np.bincount(fit.basis.level)[fit.basis.level])
