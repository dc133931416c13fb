"""Bands and tests."""

from .section import Section, setting


class InferenceSettings(Section):
    level: float = setting(0.95, "Band level", "How sure the bands are.", advanced=True, ge=0.5, le=0.999)
