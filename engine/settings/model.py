"""The functional mixed model, and how long it is sampled."""

from typing import Literal

from .section import Section, setting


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
    wavelet: str = setting("db4", "Wavelet", "The shape that echoes are broken into.", advanced=True)
    levels: int = setting(
        9, "Levels", "How many scales of detail. Short curves get fewer.", advanced=True, ge=1, le=14
    )
    prior_strength: float = setting(
        1.0, "Prior strength", "Above 1, the priors count for more against the data.", advanced=True, gt=0
    )


class SamplingSettings(Section):
    chains: int = setting(
        4, "Chains", "Independent runs, compared to judge convergence.", advanced=True, ge=2, le=16
    )
