"""A whole trip's predictions, with all that is needed to review them without the model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...readers.survey import Skipped
from ...table import Table
from ..summary import EchoSummary
from .prediction import Position, Prediction, Problem, prediction_header
from .priors import weighed

KEPT_POINTS = 256  # of each echo: enough to look at, and small for 10,000 footprints
EARTH_RADIUS_METRES = 6_371_000


@dataclass(frozen=True, eq=False)
class TypicalEchoes:
    """What each terrain's echoes looked like in training."""

    terrains: tuple[str, ...]
    channels: tuple[str, ...]
    x: Floats
    x_unit: str
    ranges: Floats  # (terrains, channels, 3, points): lower, middle and upper curves

    @staticmethod
    def of(echoes: EchoSummary) -> TypicalEchoes:
        curves = echoes.footprint_curves
        terrains = curves.footprints.terrains
        return TypicalEchoes(
            terrains, curves.channels, thinned(curves.x), curves.x_unit, thinned(echoes.ranges)
        )


@dataclass(frozen=True, eq=False)
class Classification:
    """The arrays have a row for each footprint, and hold what `Prediction` describes."""

    model: str  # its name
    model_accuracy: float  # on held-out footprints
    warnings: tuple[str, ...]
    notes: tuple[str, ...]  # on reading the recordings
    typical: TypicalEchoes
    priors: Floats
    skipped: tuple[Skipped, ...]
    footprints: tuple[str, ...]
    problems: tuple[tuple[str, ...], ...]
    evidence: Floats
    unfamiliar: Bools
    strangeness: Floats
    pings: Ints
    positions: Floats  # (footprints, 2) east and north, NaN where unknown
    in_degrees: Bools
    echoes: Floats

    def extended(self, outcomes: Iterable[Prediction | Skipped]) -> Classification:
        outcomes = list(outcomes)
        new = [one for one in outcomes if isinstance(one, Prediction)]
        places = [one.position or Position(np.nan, np.nan, False) for one in new]

        def joined(known: np.ndarray, added: list) -> np.ndarray:
            return np.concatenate([known, np.array(added, known.dtype).reshape(-1, *known.shape[1:])])

        return replace(
            self,
            skipped=(*self.skipped, *(one for one in outcomes if isinstance(one, Skipped))),
            footprints=(*self.footprints, *(one.footprint for one in new)),
            problems=(*self.problems, *(one.problems for one in new)),
            evidence=joined(self.evidence, [one.evidence for one in new]),
            unfamiliar=joined(self.unfamiliar, [one.unfamiliar for one in new]),
            strangeness=joined(self.strangeness, [one.strangeness for one in new]),
            pings=joined(self.pings, [one.pings for one in new]),
            positions=joined(self.positions, [(place.east, place.north) for place in places]),
            in_degrees=joined(self.in_degrees, [place.degrees for place in places]),
            echoes=joined(self.echoes, [thinned(one.echo) for one in new]),
        )

    @property
    def terrains(self) -> tuple[str, ...]:
        return self.typical.terrains

    @property
    def probabilities(self) -> Floats:
        return weighed(self.evidence, self.priors)

    @property
    def review_order(self) -> Ints:
        """The unfamiliar first, since their probabilities mean little; then from the least certain."""
        return np.lexsort((self.probabilities.max(axis=1), ~self.unfamiliar))

    @property
    def has_degrees(self) -> bool:
        return bool(self.in_degrees.any())

    def faults(self, row: int) -> list[Problem]:
        return [Problem.from_text(text) for text in self.problems[row]]

    def prediction(self, row: int) -> Prediction:
        east, north = self.positions[row].tolist()
        return Prediction(
            footprint=self.footprints[row],
            terrains=self.terrains,
            evidence=self.evidence[row],
            priors=self.priors,
            unfamiliar=bool(self.unfamiliar[row]),
            strangeness=float(self.strangeness[row]),
            problems=self.problems[row],
            pings=int(self.pings[row]),
            position=None if np.isnan(east) else Position(east, north, bool(self.in_degrees[row])),
            echo=self.echoes[row],
        )

    def table(self, corrections: Mapping[str, str]) -> Table:
        """The command line's columns, and then the user's corrections, which never replace a prediction."""
        rows = (
            (*self.prediction(row).row, corrections.get(name)) for row, name in enumerate(self.footprints)
        )
        return Table((*prediction_header(self.terrains), "corrected"), tuple(rows))

    def map_metres(self) -> tuple[Floats, Position | None]:
        """Metres east and north of an origin, and that origin. Only the commoner kind of position is used."""
        known = np.isfinite(self.positions[:, 0])
        if not known.any():
            return self.positions, None
        degrees = bool(self.in_degrees[known].mean() >= 0.5)
        places = np.where((self.in_degrees == degrees)[:, None], self.positions, np.nan)
        origin = np.nanquantile(places, 0.5, axis=0, method="lower")
        offsets = _projected(places, origin) if degrees else places - origin
        return offsets, Position(float(origin[0]), float(origin[1]), degrees)


def _projected(places: Floats, origin: Floats) -> Floats:
    """Azimuthal equidistant, so that a scale bar holds over a whole region, and near the poles."""
    turn, latitude, centre = (
        np.radians(places[:, 0] - origin[0]),
        np.radians(places[:, 1]),
        np.radians(origin[1]),
    )
    east = np.cos(latitude) * np.sin(turn)
    north = np.cos(centre) * np.sin(latitude) - np.sin(centre) * np.cos(latitude) * np.cos(turn)
    up = np.sin(centre) * np.sin(latitude) + np.cos(centre) * np.cos(latitude) * np.cos(turn)
    arc, bearing = np.arctan2(np.hypot(east, north), up), np.arctan2(east, north)
    return EARTH_RADIUS_METRES * np.column_stack([arc * np.sin(bearing), arc * np.cos(bearing)])


def mean_echoes(echoes: EchoSummary, names: Sequence[str]) -> Floats:
    """(footprints, channels, points) of training footprints, on the grid of `TypicalEchoes`."""
    curves = echoes.footprint_curves
    means = np.full((len(names), *curves.observed.shape), np.nan, np.float32)
    for place, name in enumerate(names):
        rows = curves.footprint == curves.footprints.names.index(name)
        means[place, curves.channel[rows]] = curves.values[rows]
    return thinned(means)


def thinned(curves: Floats) -> Floats:
    return np.ascontiguousarray(curves[..., :: -(-curves.shape[-1] // KEPT_POINTS)])
