"""The one schema behind the panels, the command line, the TOML file and the model file."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import Field, ValidationError

from ..errors import InputError, InvalidSettings
from .classifier import ClassifierSettings
from .echoes import EchoSettings
from .inference import InferenceSettings
from .model import ModelSettings, SamplingSettings
from .reading import ReadingSettings
from .section import Section, setting
from .selection import SelectionSettings


class Settings(Section):
    seed: int = setting(1, "Seed", "The same seed gives the same numbers.", advanced=True, ge=0, lt=2**31)
    threads: int | None = setting(
        None, "Threads", "How many cores to use. It never changes the result.", advanced=True, ge=1, le=256
    )
    reading: ReadingSettings = Field(default_factory=ReadingSettings)
    echoes: EchoSettings = Field(default_factory=EchoSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    sampling: SamplingSettings = Field(default_factory=SamplingSettings)
    classifier: ClassifierSettings = Field(default_factory=ClassifierSettings)
    inference: InferenceSettings = Field(default_factory=InferenceSettings)
    selection: SelectionSettings = Field(default_factory=SelectionSettings)

    def changed(self, **changes: Any) -> Settings:
        """A checked copy, as in `settings.changed(seed=2, model={"family": "robust"})`."""
        values = self.model_dump()
        for name, change in changes.items():
            merges = isinstance(change, dict) and isinstance(values.get(name), dict)
            values[name] = values[name] | change if merges else change
        return _checked(values, "Settings")

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude_none=True))

    @staticmethod
    def from_file(path: str | Path) -> Settings:
        try:
            values = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error
        except ValueError as error:
            raise InputError(f"{path}: not a TOML settings file in UTF-8 ({error}).") from error
        return _checked(values, str(path))


def _checked(values: dict[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        ]
        first = error.errors()[0]["msg"].removeprefix("Value error, ")
        reason = first.replace("Input should", "it should").partition(", unable")[0]  # pydantic's words
        message = f"{source}: {'; '.join(faults).replace('Value error, ', '')}"
        raise InvalidSettings(message, reason) from error
