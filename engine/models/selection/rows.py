"""The rows of the selection model: each footprint's mean curves, with its batch."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...settings import Settings
from ...settings.selection import BY_CHANNEL
from ...signal.curves import Curves, FootprintTable

ONE_BATCH = "all"
FLOOR = 0.05  # of the mean envelope: it keeps the logarithm from magnifying the noise between echoes


@dataclass(frozen=True, eq=False)
class Rows:
    """One row for each footprint or, if channels are instruments, for each footprint and instrument."""

    curves: Floats  # (rows, channels, points); NaN where a row lacks a channel
    footprint: Ints
    batches: tuple[str, ...]  # of each row; empty text where it is not known
    channels: tuple[str, ...]
    observed: Bools  # (channels, points)

    def take(self, keep: Bools) -> Rows:
        batches = tuple(compress(self.batches, keep))
        return replace(self, curves=self.curves[keep], footprint=self.footprint[keep], batches=batches)


def batch_column(footprints: FootprintTable, settings: Settings) -> str | None:
    """The column as the survey spells it. Every training footprint must have a batch."""
    column = (settings.selection.batch or "").strip().lower()
    if column in ("", BY_CHANNEL):
        return column or None
    if column not in footprints.columns:
        choices = ", ".join(f"'{name}'" for name in (*footprints.columns, BY_CHANNEL))
        raise InputError(f"There is no column '{column}' to take batches from. Choose from: {choices}.")
    cells = footprints.columns[column]
    if "" in cells:
        raise InputError(
            f"Footprint '{footprints.names[cells.index('')]}' has no batch in column '{column}' "
            f"({cells.count('')} in all). Fill it in, or exclude the footprint."
        )
    return column


def log_floor(curves: Curves, settings: Settings) -> float | None:
    """What is added to the curves before their logarithm is taken. None if they are used as they are."""
    chosen = settings.selection.amplitude
    if chosen == "linear" or (chosen == "auto" and not curves.x_unit):
        return None
    if chosen == "log" and not curves.x_unit and np.nanmin(curves.values) < 0:
        raise InputError(
            "These curves go below zero, so they have no logarithm. Set the amplitude to linear."
        )
    return FLOOR * float(np.nanmean(np.maximum(curves.values, 0), dtype=np.float64)) or None


def mean_rows(curves: Curves, column: str | None, floor: float | None) -> Rows:
    values = curves.values if floor is None else np.log1p(np.maximum(curves.values, 0) / floor)
    footprints, channels = len(curves.footprints), len(curves.channels)
    cells, firsts, pings = np.unique(
        curves.footprint * channels + curves.channel, return_index=True, return_counts=True
    )
    means = np.add.reduceat(values, firsts, dtype=np.float64) / pings[:, None]
    footprint, channel = np.divmod(cells, channels)
    if column == BY_CHANNEL:
        instruments = tuple(curves.channels[place] for place in channel)
        return Rows(
            means[:, None],
            footprint,
            instruments,
            ("whole curve",),
            np.atleast_2d(curves.observed.all(axis=0)),
        )
    grid = np.full((footprints, channels, len(curves.x)), np.nan)
    grid[footprint, channel] = means
    batches = (
        curves.footprints.columns.get(column, ("",) * footprints) if column else (ONE_BATCH,) * footprints
    )
    return Rows(grid, np.arange(footprints), batches, curves.channels, curves.observed)
