"""What is said of one new footprint, and its row in a table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ...arrays import Floats
from ...table import Cell
from .priors import weighed


@dataclass(frozen=True)
class Position:
    east: float
    north: float
    degrees: bool  # longitude and latitude; otherwise easting and northing in metres

    @staticmethod
    def from_columns(columns: Mapping[str, str]) -> Position | None:
        for east, north, degrees in (("longitude", "latitude", True), ("easting", "northing", False)):
            try:
                position = Position(float(columns[east]), float(columns[north]), degrees)
            except KeyError, ValueError:
                continue
            on_earth = not degrees or (abs(position.east) <= 180 and abs(position.north) <= 90)
            no_fix = degrees and position.east == position.north == 0  # what a receiver logs without one
            if on_earth and not no_fix and math.isfinite(position.east + position.north):
                return position
        return None


@dataclass(frozen=True)
class Problem:
    """A fault in a recording. Tables and saved files hold it as text."""

    kind: str
    detail: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"

    @staticmethod
    def from_text(text: str) -> Problem:
        kind, _, detail = text.partition(": ")
        return Problem(kind, detail)


@dataclass(frozen=True, eq=False)
class Prediction:
    footprint: str
    terrains: tuple[str, ...]
    evidence: Floats  # log likelihood of each terrain, up to a constant
    priors: Floats
    unfamiliar: bool  # like nothing that was trained on, so the probabilities are not to be trusted
    strangeness: float  # distance from the nearest terrain: about 1 at the edge of what is familiar
    problems: tuple[str, ...]  # in plain words: noise, a changed gain, a missing band
    pings: int
    position: Position | None
    echo: Floats  # (channels, points) the mean curves, NaN where there are none

    @property
    def probabilities(self) -> Floats:
        return weighed(self.evidence, self.priors)

    @property
    def predicted(self) -> str:
        return self.terrains[self.probabilities.argmax()]

    @property
    def confidence(self) -> float:
        return float(self.probabilities.max())

    @property
    def row(self) -> tuple[Cell, ...]:
        """The cells under `prediction_header`."""
        place: list[Cell] = [None] * 4
        if (position := self.position) is not None:
            at = slice(0, 2) if position.degrees else slice(3, 1, -1)
            place[at] = position.north, position.east
        return (
            self.footprint,
            self.predicted,
            *self.probabilities.tolist(),
            self.unfamiliar,
            self.confidence,
            self.strangeness if math.isfinite(self.strangeness) else None,
            "; ".join(self.problems),
            self.pings,
            *place,
        )


def prediction_header(terrains: tuple[str, ...]) -> tuple[str, ...]:
    return (
        *("footprint", "predicted", *(f"p_{name}" for name in terrains), "unfamiliar"),
        *("confidence", "strangeness", "problems", "pings", "latitude", "longitude", "easting", "northing"),
    )
