"""The rows of the selection model: each footprint's mean curves, with its batch."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...errors import InputError
from ...settings import Settings
from ...signal.curves import Curves, FootprintTable

BY_CHANNEL = "channel"  # as a batch column, it says that each channel is another instrument
ONE_BATCH = "all"


@dataclass(frozen=True, eq=False)
class Rows:
    """One row for each footprint or, if channels are instruments, for each footprint and instrument."""

    curves: Floats  # (rows, channels, points); NaN where a row lacks a channel
    footprint: Ints
    batches: tuple[str, ...]  # of each row; empty text where it is not known
    channels: tuple[str, ...]
    observed: Bools  # (channels, points)

    def take(self, keep: Bools) -> "Rows":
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


def mean_rows(curves: Curves, column: str | None) -> Rows:
    footprints, channels = len(curves.footprints), len(curves.channels)
    cells, firsts, pings = np.unique(
        curves.footprint * channels + curves.channel, return_index=True, return_counts=True
    )
    means = np.add.reduceat(curves.values, firsts, dtype=np.float64) / pings[:, None]
    footprint, channel = np.divmod(cells, channels)
    if column == BY_CHANNEL:
        instruments = tuple(curves.channels[place] for place in channel)
        return Rows(
            means[:, None], footprint, instruments, ("whole curve",), curves.observed.all(axis=0)[None]
        )
    grid = np.full((footprints, channels, len(curves.x)), np.nan)
    grid[footprint, channel] = means
    batches = (
        curves.footprints.columns.get(column, ("",) * footprints) if column else (ONE_BATCH,) * footprints
    )
    return Rows(grid, np.arange(footprints), batches, curves.channels, curves.observed)
