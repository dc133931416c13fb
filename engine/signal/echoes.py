"""One footprint's envelopes, with what was noticed on the way."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..readers.survey import Footprint
from .curves import Curves, FootprintTable
from .flags import Flag
from .recipe import Recipe

# Where an echo was recorded: the place in its footprint's recordings, its row (-1 in a continuous
# recording), and the seconds from the start of that recording or row to time zero.
ORIGIN = np.dtype([("recording", np.int32), ("row", np.int32), ("seconds", np.float64)])


@dataclass(frozen=True, eq=False)
class FootprintEchoes:
    curves: Curves
    origins: np.ndarray  # ORIGIN for each echo
    flags: tuple[Flag, ...]
    pinged: bool = True  # False if no ping was found, so that the curves are just a stretch of the recording
    notes: tuple[str, ...] = ()


def one_footprint(footprint: Footprint, recipe: Recipe, envelopes: dict[int, Floats]) -> Curves:
    """From each channel's (pings, points)."""
    channels = sorted(envelopes)
    counts = [len(envelopes[channel]) for channel in channels]
    columns: dict[str, tuple[str, ...]] = {name: (cell,) for name, cell in footprint.columns.items()}
    return Curves(
        values=np.concatenate([envelopes[channel] for channel in channels], dtype=np.float32),
        footprint=np.zeros(sum(counts), np.int64),
        channel=np.repeat(np.array(channels, np.int64), counts),
        ping=np.concatenate([np.arange(count, dtype=np.int64) for count in counts]),
        footprints=FootprintTable((footprint.name,), (footprint.label or "",), columns),
        channels=recipe.channel_names,
        observed=recipe.observed,
        x=recipe.x,
        x_unit=recipe.x_unit,
    )
