"""The posterior predictive likelihood of new footprints, with their random effects integrated out."""

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..signal.curves import Curves
from ..threads import parallel_map
from .gaussian import integrals as gaussian
from .mixed_fit import MixedFit
from .robust import integrals as robust

DRAWS = {"gaussian": 32, "robust": 8}


def log_predictive(
    fit: MixedFit, curves: Curves, draws: int | None = None, threads: int | None = 1
) -> Floats:
    """(footprints, terrains): the log density of each footprint's echoes, were it of each terrain."""
    return log_predictive_by_coefficient(fit, curves, draws, threads).sum(axis=-1)


def log_predictive_by_coefficient(
    fit: MixedFit, curves: Curves, draws: int | None = None, threads: int | None = 1
) -> Floats:
    """(footprints, terrains, coefficients).

    Each coefficient is averaged over draws by itself, since one draw would decide the product's average.
    """
    draws = draws or DRAWS[fit.family]
    channel = _model_channels(fit, curves)
    values, means = fit.basis.transform(curves), fit.mean_coefficients(draws)
    slopes = fit.effects(draws)[:, len(fit.design.mean_names) :]
    covariates = fit.design.covariate_matrix(curves.footprints).astype(np.float32)
    variances = {name: fit.variances(name, draws) for name in fit.components}
    log_density = robust.log_density if fit.family == "robust" else gaussian.log_density
    starts = np.searchsorted(curves.footprint, np.arange(len(curves.footprints) + 1))

    def score(footprint: int) -> Floats:
        echoes = slice(starts[footprint], starts[footprint + 1])
        present = np.unique(channel[echoes])
        expected = means[:, :, present] + (covariates[footprint] @ slopes)[:, None, None]
        densities = log_density(
            [values[echoes][channel[echoes] == one] for one in present], expected, variances
        )
        highest = densities.max(axis=0)
        return highest + np.log(np.exp(densities - highest).mean(axis=0))

    footprints = range(len(curves.footprints))
    scores = map(score, footprints) if threads == 1 else parallel_map(score, footprints, threads)
    return np.array(list(scores), float).reshape(len(footprints), len(fit.terrains), fit.basis.size)


def _model_channels(fit: MixedFit, curves: Curves) -> np.ndarray:
    """Each echo's place among the model's channels."""
    if curves.values.shape[1] != fit.basis.points:
        raise InputError(
            f"These curves have {curves.values.shape[1]} points; the model's have {fit.basis.points}."
        )
    places = np.zeros(len(curves.channels), np.int64)
    for channel in np.unique(curves.channel):
        name = curves.channels[channel]
        if name not in fit.channels:
            raise InputError(f"The model has no channel '{name}'. It has: {', '.join(fit.channels)}.")
        places[channel] = fit.channels.index(name)
    return places[curves.channel]
