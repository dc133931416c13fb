"""How recordings become echo envelopes."""

import re
from typing import Literal, Self

from pydantic import field_validator, model_validator

from .section import Section, setting

BAND = re.compile(r"\s*(\d+\.?\d*)\s*(?:-|–|to)\s*(\d+\.?\d*)\s*(?:kHz)?\s*", re.IGNORECASE)


class EchoSettings(Section):
    curves: bool = setting(False, "Signals are envelopes", "Use the signals as they are, with no filtering.")
    bands: tuple[str, ...] = setting(
        (), "Bands (kHz)", "The frequencies to listen to, such as 20-30. Leave empty to have them found."
    )
    window_start: float | None = setting(
        None, "Window start (ms)", "Where the echo begins. Leave empty to have it found.", ge=-1e4, le=1e4
    )
    window_end: float | None = setting(
        None, "Window end (ms)", "Where the echo ends. Leave empty to have it found.", ge=-1e4, le=1e4
    )
    threshold: float | None = setting(
        None,
        "Detection threshold",
        "How loud a ping must be, in the recording's own units. Leave empty to follow the noise.",
        gt=0,
    )
    align: Literal["auto", "pulse", "echo", "start"] = setting(
        "auto",
        "Time zero",
        "What pings are lined up on: the outgoing pulse, the front of the echo, or the start of each "
        "file or row.",
        advanced=True,
    )
    points: int = setting(
        1024, "Grid points", "How many points each envelope has.", advanced=True, ge=16, le=16384
    )
    medium: Literal["air", "water"] = setting("air", "Medium", "What the sound travels through.")
    temperature: float = setting(
        20.0, "Temperature (°C)", "Sets the speed of sound, which turns time into range.", ge=-50, le=60
    )

    @field_validator("bands")
    @classmethod
    def _check_bands(cls, bands: tuple[str, ...]) -> tuple[str, ...]:
        for band in bands:
            _band_hertz(band)
        return bands

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        start, end = self.window_start, self.window_end
        if start is not None and end is not None and end <= start:
            raise ValueError("the echo window must end after it starts")
        return self

    @property
    def bands_hertz(self) -> list[tuple[float, float]]:
        return sorted({_band_hertz(band) for band in self.bands})

    @property
    def metres_per_millisecond(self) -> float:
        """Range for each millisecond of round trip."""
        celsius = self.temperature
        if self.medium == "water":
            return (1402.4 + 5.01 * celsius - 0.0551 * celsius**2 + 0.00022 * celsius**3) / 2000
        return 331.3 * (1 + celsius / 273.15) ** 0.5 / 2000


def _band_hertz(band: str) -> tuple[float, float]:
    match = BAND.fullmatch(band)
    if not match or float(match[1]) >= float(match[2]):
        raise ValueError(f"'{band}' is not a band in kHz, lowest frequency first, such as 20-30")
    return 1000 * float(match[1]), 1000 * float(match[2])
