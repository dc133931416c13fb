"""Bands, tests and comparisons."""

from .section import Section, setting


class InferenceSettings(Section):
    level: float = setting(
        0.95, "Band level", "How often a band holds the whole true curve.", advanced=True, ge=0.5, le=0.999
    )
    resamples: int = setting(
        2000,
        "Resamples",
        "How many times footprints are resampled for each band. More gives steadier scores.",
        advanced=True,
        ge=1000,
        le=100_000,
    )
    threshold: float | None = setting(
        None,
        "Smallest difference that matters",
        "For the false discovery rate, in the envelope's units. "
        "If unset, half the spread between footprints.",
        advanced=True,
        ge=0,
    )
    false_discovery_rate: float = setting(
        0.05,
        "False discovery rate",
        "The share of flagged points that may be smaller than the difference that matters.",
        advanced=True,
        gt=0,
        le=0.5,
    )
    stretches: int = setting(
        12,
        "Stretches",
        "How many parts of the echo are tried alone, to see which tell terrains apart.",
        ge=2,
        le=64,
    )
    sample_folds: bool = setting(
        False,
        "Sample every fold",
        "Compare models with a full run for each fold, in place of fast point estimates. It takes minutes.",
    )
