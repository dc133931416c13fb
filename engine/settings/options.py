"""Short names for the settings that are changed most: the API's keywords and the command line's options."""

from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from . import Settings
from .reading import ReadingSettings

READING_OPTIONS = {name: ("reading", name) for name in ReadingSettings.model_fields}
OPTIONS: dict[str, tuple[str, ...]] = {
    "model": ("model", "family"),
    "preset": ("model", "preset"),
    "covariates": ("model", "covariates"),
    "group": ("model", "group"),
    "curves": ("echoes", "curves"),
    "folds_from": ("classifier", "folds_from"),
    "batch": ("selection", "batch"),
    "windows": ("selection", "windows"),
    "basis": ("selection", "basis"),
    "algorithm": ("selection", "algorithm"),
    "seed": ("seed",),
    "threads": ("threads",),
    **READING_OPTIONS,
}


def option_field(option: str) -> FieldInfo:
    section: Any = Settings
    for name in OPTIONS[option]:
        field = section.model_fields[name]
        section = field.annotation
    return field


def with_options(settings: Settings | str | Path | None, options: dict[str, Any]) -> Settings:
    """The options laid over the settings, which may be a TOML file. An option of None changes nothing."""
    if not isinstance(settings, Settings):
        settings = Settings() if settings is None else Settings.from_file(settings)
    changes: dict[str, Any] = {}
    for option, value in options.items():
        if option not in OPTIONS:
            raise TypeError(f"unknown option '{option}'; the options are {', '.join(OPTIONS)}")
        if value is not None:
            *sections, name = OPTIONS[option]
            (changes.setdefault(sections[0], {}) if sections else changes)[name] = value
    return settings.changed(**changes)
