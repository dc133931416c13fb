"""How files are read. Each setting answers a question that a file can leave open."""

from typing import Literal

from pydantic import field_validator

from .section import Section, setting


class ReadingSettings(Section):
    sample_rate: float | None = setting(
        None, "Sample rate (Hz)", "For tables and arrays of raw pings that do not state their rate.", gt=0
    )
    time_expansion: float | None = setting(
        None,
        "Time expansion",
        "How many times the recorder slowed the sound, often 10. Files whose tags say so need no setting.",
        ge=1,
        le=1000,
    )
    folders: str | None = setting(
        None,
        "Folders stand for",
        "What each level of folders stands for, as in 'terrain', 'footprint' or 'site/terrain/footprint'. "
        "Use 'ignore' for a level that means nothing.",
        advanced=True,
    )
    label_column: str | None = setting(
        None,
        "Terrain column",
        "The column that names the terrain, if not 'label' or 'terrain'.",
        advanced=True,
    )
    footprint_column: str | None = setting(
        None, "Footprint column", "The column that names the footprint, if not 'footprint'.", advanced=True
    )
    variable: str | None = setting(
        None, "Variable", "The array that holds the echoes, if not 'signals'.", advanced=True
    )
    worksheet: str | None = setting(None, "Worksheet", "The tab of a workbook to read.", advanced=True)
    layout: Literal["rows", "columns", "channels"] | None = setting(
        None,
        "Layout",
        "Rows: each row is an echo. Columns: each column is an echo. "
        "Channels: each column is one channel of a single ping.",
        advanced=True,
    )
    echoes_are: Literal["pings", "footprints"] | None = setting(
        None,
        "Echoes are",
        "For a file that names no footprints: its echoes are repeated pings of one footprint, "
        "or each is a footprint of its own.",
        advanced=True,
    )
    leading_columns: int | None = setting(
        None, "Leading columns", "How many columns come before the samples.", advanced=True, ge=0
    )
    trailing_columns: int | None = setting(
        None, "Trailing columns", "How many columns come after the samples.", advanced=True, ge=0
    )
    decimal: Literal["point", "comma"] | None = setting(
        None, "Decimal mark", "Settles numbers such as 1,234, which can be read two ways.", advanced=True
    )
    encoding: str | None = setting(
        None,
        "Text encoding",
        "For text files that are neither Unicode nor Western European, such as cp1250 or shift_jis.",
        advanced=True,
    )

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except (LookupError, ValueError) as error:
            raise ValueError(f"'{name}' is not a text encoding") from error
        return name
