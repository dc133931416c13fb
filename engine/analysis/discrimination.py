"""Which parts of the echo, and which channels, tell terrains apart? Held-out accuracy from each alone."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..progress import Monitor, Progress
from ..settings import Settings
from ..signal.curves import Curves
from ..table import Cell, Table
from .classify.train import validate_classifier
from .classify.validation import Share
from .effects import extent_cells, extent_header, range_scale

SHORTEST_STRETCH = 16  # points


@dataclass(frozen=True)
class Trial:
    """The classifier's held-out accuracy when it sees only part of the data."""

    name: str
    start: float
    stop: float
    footprints: int
    accuracy: Share
    balanced_accuracy: Share

    @property
    def texts(self) -> tuple[str, str]:
        return str(self.accuracy), str(self.balanced_accuracy)


@dataclass(frozen=True)
class Discrimination:
    whole: Trial
    channels: tuple[Trial, ...]  # empty when there is only one
    stretches: tuple[Trial, ...]
    chance: float  # balanced accuracy
    x_unit: str
    metres_per_x: float | None
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        sentences = [f"With everything, balanced accuracy is {self.whole.balanced_accuracy}."]
        if self.channels:
            best = max(self.channels, key=lambda trial: trial.balanced_accuracy.value)
            sentences.append(f"The best channel alone, {best.name}, gives {best.balanced_accuracy}.")
        if self.stretches:
            best = max(self.stretches, key=lambda trial: trial.balanced_accuracy.value)
            where = f"{best.start:.4g} to {best.stop:.4g} {self.x_unit}".strip()
            sentences.append(f"The best stretch alone, {where}, gives {best.balanced_accuracy}.")
        return " ".join(sentences)

    @property
    def channel_table(self) -> Table:
        rows = ((trial.name, trial.footprints, *trial.texts) for trial in (*self.channels, self.whole))
        return Table(("channel", "footprints", "accuracy", "balanced accuracy"), tuple(rows))

    @property
    def stretch_table(self) -> Table:
        rows: list[tuple[Cell, ...]] = [
            (*extent_cells(trial.start, trial.stop, self.metres_per_x), *trial.texts)
            for trial in self.stretches
        ]
        header = (*extent_header(self.x_unit, self.metres_per_x), "accuracy", "balanced accuracy")
        return Table(header, tuple(rows))


def measure_discrimination(curves: Curves, settings: Settings, monitor: Monitor) -> Discrimination:
    channels = {name: place for place, name in enumerate(curves.channels) if len(curves.channels) > 1}
    observed = np.flatnonzero(curves.observed.any(axis=0))
    count = min(settings.inference.stretches, len(observed) // SHORTEST_STRETCH)
    parts = (
        [slice(points[0], points[-1] + 1) for points in np.array_split(observed, count)] if count > 1 else []
    )
    total, notes = 1 + len(channels) + len(parts), []
    steps = iter(range(total))

    def attempt(name: str, seen: Curves) -> Trial:
        monitor.report(Progress("Classifying from each channel and stretch alone", next(steps), total))
        if len(seen.footprints.terrains) < 2:
            raise InputError("it holds a single terrain.")
        validation = validate_classifier(seen, settings, Monitor(lambda _: monitor.check()))
        start, stop = seen.x[seen.observed.any(axis=0)][[0, -1]].tolist()
        return Trial(
            name, start, stop, len(seen.footprints), validation.accuracy, validation.balanced_accuracy
        )

    def attempt_part(name: str, seen: Curves) -> list[Trial]:
        try:
            return [attempt(name, seen)]
        except InputError as error:
            notes.append(f"'{name}' cannot be tried alone: {error}")
            return []

    whole = attempt("all together" if channels else "whole echo", curves)
    by_channel = [attempt_part(name, curves.take_channel(place)) for name, place in channels.items()]
    by_stretch = [
        attempt_part(f"stretch {place}", _stretch(curves, part)) for place, part in enumerate(parts, 1)
    ]
    return Discrimination(
        whole=whole,
        channels=tuple(trial for trials in by_channel for trial in trials),
        stretches=tuple(trial for trials in by_stretch for trial in trials),
        chance=1 / len(curves.footprints.terrains),
        x_unit=curves.x_unit,
        metres_per_x=range_scale(curves.x_unit, settings),
        notes=tuple(notes),
    )


def _stretch(curves: Curves, part: slice) -> Curves:
    """Without the channels that hardly reach it, and the footprints that have no others."""
    reaches = curves.observed[:, part].sum(axis=1) >= SHORTEST_STRETCH / 2
    rows = reaches[curves.channel]
    cut = replace(
        curves,
        values=curves.values[rows, part],
        footprint=curves.footprint[rows],
        channel=(np.cumsum(reaches) - 1)[curves.channel[rows]],
        ping=curves.ping[rows],
        channels=tuple(name for name, kept in zip(curves.channels, reaches, strict=True) if kept),
        observed=curves.observed[reaches, part],
        x=curves.x[part],
    )
    return cut.take_footprints(np.bincount(cut.footprint, minlength=len(curves.footprints)) > 0)
