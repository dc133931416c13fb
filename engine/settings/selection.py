"""The model that selects channels under batch effects."""

from typing import Literal

from .section import Section, setting

BY_CHANNEL = "channel"  # as a batch column, it says that each channel is another instrument


class SelectionSettings(Section):
    batch: str | None = setting(
        None,
        "Batch column",
        "The device, site or day whose differences are allowed for. "
        "Choose 'channel' if each channel is another instrument.",
    )
    windows: int | None = setting(
        None,
        "Range windows",
        "Cut each channel into this many stretches, and ask which of them matter. "
        "Left to itself, it compares whole channels, or cuts a lone channel into six.",
        ge=1,
        le=32,
    )
    basis: Literal["principal", "cosine"] = setting(
        "principal",
        "Basis",
        "How each curve is summed up in a few scores: by the main ways in which your curves vary "
        "(principal components), or by smooth waves (cosine).",
    )
    algorithm: Literal["auto", "single", "evolutionary"] = setting(
        "auto",
        "Sampler",
        "Single is the paper's Algorithm 1, and is faster. Evolutionary is its Algorithm 2, which copes "
        "with rival sets of predictors. Automatic turns to it when single chains disagree.",
    )
    amplitude: Literal["auto", "linear", "log"] = setting(
        "auto",
        "Amplitude",
        "On a log scale, weak and strong echoes count alike, and a device's gain is only an offset. "
        "Automatic uses it for envelopes made from recordings, and leaves other curves as they are.",
        advanced=True,
    )
    components: int | None = setting(
        None,
        "Scores per predictor",
        "More scores follow finer detail, but need more footprints.",
        advanced=True,
        ge=1,
        le=40,
    )
    expected_share: float = setting(
        0.25,
        "Expected share",
        "The share of predictors that you expect to matter (ω).",
        advanced=True,
        gt=0,
        lt=1,
    )
    coefficient_variance: float = setting(
        10.0,
        "Coefficient variance",
        "How strong a predictor that matters may be (σ₀²).",
        advanced=True,
        ge=0.01,
        le=1e4,
    )
    covariate_variance: float = setting(
        10.0,
        "Covariate variance",
        "How large intercepts and the effects of covariates may be (σ₁²).",
        advanced=True,
        ge=0.01,
        le=1e4,
    )
    batch_shape: float = setting(
        2.01,
        "Batch prior shape",
        "The shape (d₁) of the inverse-gamma prior on how much batches differ. Larger is firmer.",
        advanced=True,
        ge=1,
        le=1e3,
    )
    batch_scale: float = setting(
        0.9,
        "Batch prior scale",
        "The scale (d₂) of that prior. Larger expects batches to differ more.",
        advanced=True,
        ge=1e-3,
        le=1e3,
    )
    spike_variance: float = setting(
        1e-6,
        "Spike variance",
        "What is left of a predictor that is left out, against 1 for one that is in (ν₀²).",
        advanced=True,
        ge=0,
        le=0.01,
    )
    step: float = setting(
        1.0,
        "Variance step",
        "How far the batch variance tries to move at once, on a log scale (δ).",
        advanced=True,
        gt=0,
        le=5,
    )
    swap_rate: float = setting(
        0.5,
        "Swap rate",
        "How often the sampler tries to swap two predictors, rather than add or drop one (ξ).",
        advanced=True,
        ge=0,
        lt=1,
    )
    mutation_rate: float = setting(
        0.5,
        "Mutation rate",
        "How often the evolutionary sampler changes each subset alone, rather than crossing two (ζ).",
        advanced=True,
        gt=0,
        le=1,
    )
    temperatures: int = setting(
        6,
        "Temperatures",
        "How many ever more adventurous searches the evolutionary sampler runs side by side.",
        advanced=True,
        ge=2,
        le=16,
    )
    temperature_ratio: float = setting(
        3.0,
        "Temperature ratio",
        "How much hotter each of those searches is than the last (a).",
        advanced=True,
        gt=1,
        le=10,
    )
    sweep_limit: int | None = setting(
        None,
        "Sweep limit",
        "Each chain ends here if the run has not converged before. Left to itself, it allows a few "
        "minutes' work.",
        advanced=True,
        ge=10,
        le=10_000_000,
    )
