"""The effects that a survey can answer for, each as a weighted sum of terrain-by-channel means or a slope."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats
from ..models.design import recorded_channels
from ..signal.curves import Curves

ALL_CHANNELS = "all"

Kind = Literal["mean", "contrast", "channel", "covariate"]


@dataclass(frozen=True, eq=False)
class Term:
    kind: Kind
    name: str
    channel: str  # ALL_CHANNELS where it averages over channels, or compares them
    weights: Floats  # (terrains, channels); for a covariate, the cells that its slope is taken over
    points: Bools  # where every channel that it uses was observed
    covariate: int | None = None  # a column of the covariate matrix


def list_terms(curves: Curves, covariates: Sequence[str]) -> list[Term]:
    terms = (
        Term(
            kind,
            name,
            channel,
            weights,
            np.logical_and.reduce(curves.observed[weights.any(axis=0)]),
            covariate,
        )
        for kind, name, channel, weights, covariate in _candidates(curves, covariates)
    )
    return [term for term in terms if term.weights.any() and term.points.any()]


def _candidates(
    curves: Curves, covariates: Sequence[str]
) -> Iterator[tuple[Kind, str, str, Floats, int | None]]:
    terrains, recorded = curves.footprints.terrains, recorded_channels(curves)
    one_terrain, one_channel = np.eye(len(terrains)), np.eye(len(curves.channels))
    channels = [f"{name} (channel)" if name == ALL_CHANNELS else name for name in curves.channels]

    def by_channel(kind: Kind, name: str, signs: Floats) -> Iterator[tuple[Kind, str, str, Floats, None]]:
        shared = recorded[signs != 0].all(axis=0)
        yield kind, name, ALL_CHANNELS, np.outer(signs, _equal_shares(shared)), None
        for place in np.flatnonzero(shared) if len(channels) > 1 else ():
            yield kind, name, channels[place], np.outer(signs, one_channel[place]), None

    for place, terrain in enumerate(terrains):
        yield from by_channel("mean", terrain, one_terrain[place])
    for first, second in combinations(range(len(terrains)), 2):
        name = f"{terrains[first]} - {terrains[second]}"
        yield from by_channel("contrast", name, one_terrain[first] - one_terrain[second])
    for first, second in combinations(range(len(channels)), 2):
        shares = _equal_shares(recorded[:, first] & recorded[:, second])
        weights = np.outer(shares, one_channel[first] - one_channel[second])
        yield "channel", f"{channels[first]} - {channels[second]}", ALL_CHANNELS, weights, None
    for place, name in enumerate(covariates):
        yield "covariate", name, ALL_CHANNELS, recorded.astype(float), place


def _equal_shares(among: Bools) -> Floats:
    return among / max(int(among.sum()), 1)
