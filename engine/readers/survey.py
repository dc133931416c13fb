"""What was recorded, before any signal processing."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from ..arrays import Floats


@dataclass(frozen=True)
class Audio(ABC):
    """A continuous recording of any number of pings, read piece by piece."""

    path: Path
    sample_rate: float  # the true rate, after any time expansion
    frames: int
    tracks: int

    @abstractmethod
    def read(self, start: int, stop: int) -> Floats:
        """float32 (frames, tracks), with full scale at 1. Raises InputError if the file is damaged."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Pings of one channel that are already cut: waveforms if there is a sample rate, else curves."""

    path: Path
    values: Floats  # (pings, samples); may hold NaN
    channel: str = ""
    sample_rate: float | None = None
    x: Floats | None = None


@dataclass(frozen=True)
class Footprint:
    """One patch of ground."""

    name: str  # unique in its survey
    label: str | None
    recordings: tuple[Audio | Rows, ...]
    # Lower-case name -> text, with numbers spelled as Python reads them. Positions are
    # `latitude` and `longitude`, or `easting` and `northing`.
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def samples(self) -> int:
        return sum(
            one.frames * one.tracks if isinstance(one, Audio) else one.values.size for one in self.recordings
        )


@dataclass(frozen=True)
class Skipped:
    """A file, sheet row or footprint that is not used."""

    item: str
    reason: str
    failed: bool = True  # False for what was never data (system files) or was left out on purpose


@dataclass(frozen=True)
class Survey:
    source: Path
    footprints: tuple[Footprint, ...]  # sorted by name, so that the order of files changes nothing
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def files(self) -> set[Path]:
        """Those that its recordings come from."""
        return {recording.path for footprint in self.footprints for recording in footprint.recordings}
