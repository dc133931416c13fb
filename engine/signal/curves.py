"""Echo envelopes on one grid: what every model and analysis takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class FootprintTable:
    """What is known of each footprint. An unknown label or cell is the empty string."""

    names: tuple[str, ...]
    labels: tuple[str, ...]
    columns: dict[str, tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.names)

    @property
    def terrains(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.labels) - {""}))

    @property
    def terrain_index(self) -> Ints:
        """Each footprint's place in `terrains`, or -1 if it has no label."""
        places = {terrain: place for place, terrain in enumerate(self.terrains)}
        return np.array([places.get(label, -1) for label in self.labels], dtype=np.int64)

    def take(self, rows: Ints) -> FootprintTable:
        def pick(cells: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(cells[row] for row in rows)

        columns = {name: pick(cells) for name, cells in self.columns.items()}
        return FootprintTable(pick(self.names), pick(self.labels), columns)


@dataclass(frozen=True, eq=False)
class Curves:
    """One row for each echo, sorted by footprint, channel and ping. A footprint may lack a channel."""

    values: Floats  # float32 (echoes, points): finite where `observed`, NaN elsewhere
    footprint: Ints  # (echoes,) row of `footprints`
    channel: Ints  # (echoes,) place in `channels`
    ping: Ints  # (echoes,) from 0 in each footprint; shared by the channels of one ping
    footprints: FootprintTable
    channels: tuple[str, ...]
    observed: Bools  # (channels, points): each channel's one unbroken extent
    x: Floats  # (points,)
    x_unit: str  # "ms" for envelopes made here, "" for curves taken as they are

    def take_footprints(self, keep: Bools) -> Curves:
        rows = keep[self.footprint]
        return replace(
            self.take_echoes(rows),
            footprint=(np.cumsum(keep) - 1)[self.footprint[rows]],
            footprints=self.footprints.take(np.flatnonzero(keep)),
        )

    def take_channel(self, channel: int) -> Curves:
        """One channel alone, without the footprints that lack it."""
        rows = self.channel == channel
        alone = replace(
            self.take_echoes(rows),
            channel=np.zeros(rows.sum(), dtype=np.int64),
            channels=(self.channels[channel],),
            observed=self.observed[[channel]],
        )
        return alone.take_footprints(np.bincount(alone.footprint, minlength=len(self.footprints)) > 0)

    def take_echoes(self, rows: Bools | Ints) -> Curves:
        return replace(
            self,
            values=self.values[rows],
            footprint=self.footprint[rows],
            channel=self.channel[rows],
            ping=self.ping[rows],
        )


def joined(parts: Sequence[Curves]) -> Curves:
    """From one footprint each, with the same channels."""
    tables = [part.footprints for part in parts]
    columns = dict.fromkeys(name for table in tables for name in table.columns)
    return replace(
        parts[0],
        values=np.concatenate([part.values for part in parts]),
        footprint=np.repeat(np.arange(len(parts)), [len(part.values) for part in parts]),
        channel=np.concatenate([part.channel for part in parts]),
        ping=np.concatenate([part.ping for part in parts]),
        footprints=FootprintTable(
            tuple(table.names[0] for table in tables),
            tuple(table.labels[0] for table in tables),
            {name: tuple(table.columns.get(name, ("",))[0] for table in tables) for name in columns},
        ),
    )
