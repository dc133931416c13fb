"""What every group of settings shares."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def setting(default: Any, title: str, tooltip: str, *, advanced: bool = False, **limits: Any) -> Any:
    """A field with what its panel needs. A default of None means "find it from the data"."""
    return Field(
        default, title=title, description=tooltip, json_schema_extra={"advanced": advanced}, **limits
    )
