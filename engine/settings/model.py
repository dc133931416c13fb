"""The functional mixed model, and how long it is sampled."""

import re
from typing import Literal

from pydantic import field_validator

from .section import Section, setting

ORTHOGONAL_WAVELETS = re.compile(r"haar|db([1-9]|1\d|20)|sym([2-9]|1\d|20)|coif[1-9]")
MOST_SWEEPS = 130_000  # unless the user sets a limit


class ModelSettings(Section):
    family: Literal["gaussian", "robust"] = setting(
        "gaussian", "Model", "Gaussian is fastest. Robust is less swayed by odd pings and footprints."
    )
    preset: Literal["default", "published"] = setting(
        "default",
        "Preset",
        "Default gives calibrated bands and probabilities. Published reproduces the 2018 paper.",
    )
    covariates: tuple[str, ...] = setting((), "Covariates", "Columns of the field sheet to allow for.")
    group: str | None = setting(
        None,
        "Group column",
        "Footprints of one group (a site, object or day) are alike, and are held out together. "
        "A column named 'group' is used unless you choose another.",
    )
    categorical: tuple[str, ...] = setting(
        (),
        "Numbered categories",
        "Covariates whose numbers are only names, such as device 1, 2 and 3.",
        advanced=True,
    )
    wavelet: str = setting(
        "db4",
        "Wavelet",
        "The shape that echoes are broken into: haar, db1 to db20, sym2 to sym20, or coif1 to coif9. "
        "Higher numbers are smoother.",
        advanced=True,
    )
    levels: int = setting(
        9, "Levels", "How many scales of detail. Short curves get fewer.", advanced=True, ge=1, le=14
    )
    prior_strength: float = setting(
        1.0,
        "Prior strength",
        "Above 1, the priors count for more against the data.",
        advanced=True,
        ge=0.01,
        le=100,
    )
    inclusion: float | None = setting(
        None,
        "Share of detail kept",
        "The prior chance that a detail of an effect is real. Lower gives smoother curves. "
        "Unless you set it, it is found from the data at each scale.",
        advanced=True,
        ge=0.001,
        le=0.999,
    )

    @field_validator("wavelet")
    @classmethod
    def _orthogonal(cls, name: str) -> str:
        name = name.strip().lower()
        if not ORTHOGONAL_WAVELETS.fullmatch(name):
            raise ValueError("choose haar, db1 to db20, sym2 to sym20, or coif1 to coif9")
        return name


class SamplingSettings(Section):
    chains: int = setting(
        4, "Chains", "Independent runs, compared to judge convergence.", advanced=True, ge=2, le=16
    )
    sweep_limit: int | None = setting(
        None,
        "Sweep limit",
        "A run ends when it has converged, or before each chain passes this many sweeps of the whole echo. "
        "Left to itself, it allows some minutes' work.",
        advanced=True,
        ge=10,
        le=100_000_000,
    )
