"""How files are read."""

from .section import Section, setting


class ReadingSettings(Section):
    sample_rate: float | None = setting(
        None, "Sample rate (Hz)", "For tables and arrays of raw pings that do not state their rate.", gt=0
    )
