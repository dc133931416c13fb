"""What a model keeps of its training echoes, so that its file alone gives bands, checks and comparisons."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..models.wavelets import choose_basis
from ..settings import Settings
from ..signal.curves import Curves

RANGE_SHARES = (0.1, 0.5, 0.9)
EXAMPLES_PER_TERRAIN = 5


@dataclass(frozen=True, eq=False)
class EchoSummary:
    footprint_curves: Curves  # one row for each footprint and channel: its mean, or if robust typical, echo
    pings: Ints  # how many echoes are behind each of those rows
    ranges: Floats  # (terrains, channels, 3, points): RANGE_SHARES of single echoes; NaN where there are none
    footprint_variance: Floats  # (terrains, points), measured point by point, with no model
    ping_variance: Floats  # NaN where no footprint has two pings
    examples: Curves  # a few real echoes of each terrain and channel

    def typical_range(self, terrain: str, channel: str) -> Floats:
        """The lower, middle and upper curves, between which 80% of a terrain's echoes lie."""
        curves = self.footprint_curves
        return self.ranges[curves.footprints.terrains.index(terrain), curves.channels.index(channel)]


def summarise_echoes(curves: Curves, settings: Settings) -> EchoSummary:
    firsts = _first_echoes(curves)
    pings = np.diff(firsts, append=len(curves.values))
    return EchoSummary(
        footprint_curves(curves, settings),
        pings,
        _echo_ranges(curves),
        *_variances(curves, firsts, pings),
        _examples(curves, firsts),
    )


def footprint_curves(curves: Curves, settings: Settings) -> Curves:
    """One curve for each footprint and channel: the mean of its pings, or for the robust model the median
    of each wavelet coefficient, which is the centre that that model fits."""
    firsts = _first_echoes(curves)
    if settings.model.family == "robust":
        basis = choose_basis(len(curves.x), settings)
        medians = [np.median(pings, axis=0) for pings in np.split(basis.transform(curves), firsts[1:])]
        values = np.where(curves.observed[curves.channel[firsts]], basis.curves(np.array(medians)), np.nan)
    else:
        values = np.array([pings.mean(axis=0, dtype=float) for pings in np.split(curves.values, firsts[1:])])
    return replace(curves.take_echoes(firsts), values=values.astype(np.float32), ping=np.zeros_like(firsts))


def _echo_ranges(curves: Curves) -> Floats:
    terrain = curves.footprints.terrain_index[curves.footprint]
    shape = (len(curves.footprints.terrains), len(curves.channels))
    ranges = np.full((*shape, len(RANGE_SHARES), len(curves.x)), np.nan, dtype=np.float32)
    for place, channel in np.ndindex(shape):
        echoes = curves.values[(terrain == place) & (curves.channel == channel)]
        if len(echoes):
            ranges[place, channel] = range_of(echoes)
    return ranges


def range_of(echoes: Floats) -> Floats:
    """(3, points): the lower, middle and upper curves of RANGE_SHARES."""
    return np.sort(echoes, axis=0)[np.round(np.multiply(RANGE_SHARES, len(echoes) - 1)).astype(int)]


def _variances(curves: Curves, firsts: Ints, pings: Ints) -> tuple[Floats, Floats]:
    """Between footprints and between pings, by the method of moments, pooled over channels."""
    by_row = np.split(curves.values, firsts[1:])
    means = np.array([echoes.mean(axis=0, dtype=float) for echoes in by_row])
    within = np.array([echoes.var(axis=0, dtype=float) * len(echoes) for echoes in by_row])
    terrain, channel = curves.footprints.terrain_index[curves.footprint[firsts]], curves.channel[firsts]
    cell = np.unique(terrain * len(curves.channels) + channel, return_inverse=True)[1]
    cell_means = np.array([means[cell == one].mean(axis=0) for one in range(cell.max() + 1)])
    members = (terrain == np.arange(len(curves.footprints.terrains))[:, None]).astype(float)
    seen = curves.observed[channel]

    def pooled(squares: Floats, freedom: Floats) -> Floats:
        total = members @ (seen * freedom[:, None])
        return members @ np.nan_to_num(squares * seen) / np.where(total > 0, total, np.nan)

    ping = pooled(within, pings - 1.0)
    between = pooled((means - cell_means[cell]) ** 2, 1 - 1 / np.bincount(cell)[cell])
    from_pings = np.nan_to_num(ping) * pooled(1 / pings[:, None], np.ones(len(pings)))
    return np.maximum(between - from_pings, 0), ping


def _first_echoes(curves: Curves) -> Ints:
    """The row where each footprint's channel starts."""
    return np.flatnonzero(np.diff(curves.footprint * len(curves.channels) + curves.channel, prepend=-1))


def _examples(curves: Curves, firsts: Ints) -> Curves:
    """The first ping of footprints spread evenly through each terrain."""
    kinds = curves.footprints.terrain_index[curves.footprint] * len(curves.channels) + curves.channel
    chosen = []
    for kind in np.unique(kinds):
        rows = firsts[kinds[firsts] == kind]
        chosen.append(rows[np.linspace(0, len(rows) - 1, EXAMPLES_PER_TERRAIN).astype(int)])
    return curves.take_echoes(np.unique(chosen))
