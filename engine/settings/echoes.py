"""How recordings become echo envelopes."""

from typing import Literal

from .section import Section, setting


class EchoSettings(Section):
    curves: bool = setting(False, "Signals are envelopes", "Use the signals as they are, with no filtering.")
    points: int = setting(
        1024, "Grid points", "How many points each envelope has.", advanced=True, ge=16, le=16384
    )
    medium: Literal["air", "water"] = setting("air", "Medium", "What the sound travels through.")
    temperature: float = setting(
        20.0, "Temperature (°C)", "Sets the speed of sound, which turns time into range.", ge=-50, le=60
    )

    @property
    def metres_per_millisecond(self) -> float:
        """Range for each millisecond of round trip."""
        celsius = self.temperature
        if self.medium == "water":
            return (1402.4 + 5.01 * celsius - 0.0551 * celsius**2 + 0.00022 * celsius**3) / 2000
        return 331.3 * (1 + celsius / 273.15) ** 0.5 / 2000
