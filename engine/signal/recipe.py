"""How a survey's recordings become curves. It is found once, stored in the model, and replayed."""

from dataclasses import dataclass
from typing import Literal

from ..arrays import Bools, Floats

Alignment = Literal["pulse", "echo", "start"]

TIME_ZERO = {
    "pulse": "the outgoing pulse",
    "echo": "the front of the echo",
    "start": "the start of each recording",
}


def frequency_text(*hertz: float, extra_digits: int = 0) -> str:
    """As in "25 kHz", or for two frequencies "1.2–1.6 MHz"."""
    unit, size = ("MHz", 1e6) if max(hertz) >= 1e6 else ("kHz", 1e3)
    digits = extra_digits + (max(hertz) < 10 * size)
    return "–".join(f"{round(value / size, digits):.10g}" for value in hertz) + f" {unit}"


@dataclass(frozen=True)
class Band:
    """In hertz. The filter is flat in the middle and falls to nothing at `low` and `high`."""

    low: float
    high: float
    sweep_rate: float = 0.0  # hertz a second, of a chirp that is compressed; 0 for none

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def centre(self) -> float:
        return (self.low + self.high) / 2

    @property
    def chirp_seconds(self) -> float:
        """How long the chirp would take to cross the whole band."""
        return self.width / abs(self.sweep_rate) if self.sweep_rate else 0.0


@dataclass(frozen=True)
class Level:
    """An amplitude in the training data, and how many decibels it may stray before that is reported."""

    typical: float
    tolerance_db: float


@dataclass(frozen=True)
class Channel:
    name: str
    source: str  # a table's channel name, "track 2" and so on, or "" for the first or only track
    band: Band | None = None  # None for curves that are taken as they are
    pulse: Level | None = None
    noise: Level | None = None


@dataclass(frozen=True, eq=False)
class Pulse:
    """The outgoing pulse's envelope."""

    seconds: Floats  # 0 is half way up its front
    shape: Floats  # peaks at 1
    level: float
    share: float  # its level over the loudest sound's


@dataclass(frozen=True, eq=False)
class Trigger:
    """How pings are found, for channels that sound together."""

    channels: tuple[int, ...]
    alignment: Alignment
    hold: float = 0.0  # seconds: the least between two pulses, or of quiet between two echoes
    pulse: Pulse | None = None
    threshold: float | None = None  # None follows each recording's noise


@dataclass(frozen=True, eq=False)
class Recipe:
    channels: tuple[Channel, ...]
    x: Floats
    x_unit: str
    observed: Bools  # (channels, points)
    triggers: tuple[Trigger, ...] = ()  # none for curves that are taken as they are
    bands_apart: bool = False  # each file or row holds one band, and the others are only leakage
    sample_rate: float | None = None  # the training data's, if it had only one
    longest_seconds: float = 0.0  # of the training recordings that were looked at
    faint_level: float = 0.0  # given curves that never reach this hold no echo
    ragged: bool = False  # given curves came in several lengths

    @property
    def takes_curves(self) -> bool:
        return not self.triggers

    @property
    def channel_names(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.channels)

    def describe(self) -> str:
        """Plain sentences, for the window and a methods paragraph."""
        if self.takes_curves:
            return f"The signals were used as they are, on their own grid of {len(self.x)} points."
        bands = dict.fromkeys(channel.band for channel in self.channels if channel.band)
        passed = " and ".join(frequency_text(band.low, band.high, extra_digits=1) for band in bands)
        chirps = ", with chirps compressed" if any(band.sweep_rate for band in bands) else ""
        start, end = (float(f"{edge:.3g}") for edge in self.x[[0, -1]])
        zero = " or ".join(dict.fromkeys(TIME_ZERO[trigger.alignment] for trigger in self.triggers))
        return (
            f"Recordings were filtered to {passed}{chirps}. Envelopes were taken at {len(self.x)} points, "
            f"from {start:g} to {end:g} ms after {zero}."
        )
