"""The posterior predictive likelihood of new footprints, with their random effects integrated out."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..signal.curves import Curves
from ..threads import parallel_map
from .gaussian import integrals as gaussian
from .mixed_fit import MixedFit
from .robust import integrals as robust

DRAWS = {"gaussian": 32, "robust": 8}
DRAWS_AT_ONCE = 8  # larger scratch arrays go back to the system, and cost more to get again than to fill


@dataclass(frozen=True, eq=False)
class _Draws:
    means: Floats  # (draws, terrains, channels, coefficients)
    slopes: Floats  # (draws, covariates, coefficients)
    variances: dict[str, Floats]

    def expected(self, channels: Ints, covariates: Floats) -> Floats:
        means = self.means.take(channels, axis=2)
        if len(covariates):
            means += (covariates @ self.slopes)[:, None, None]
        return means


# Every new footprint is scored with the same draws.
_kept: WeakKeyDictionary[MixedFit, dict[int, list[_Draws]]] = WeakKeyDictionary()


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
    channel, values = _model_channels(fit, curves), fit.basis.transform(curves)
    drawn = _drawn(fit, draws or DRAWS[fit.family])
    covariates = fit.design.covariate_matrix(curves.footprints).astype(np.float32)
    log_density = robust.log_density if fit.family == "robust" else gaussian.log_density
    starts = np.searchsorted(curves.footprint, np.arange(len(curves.footprints) + 1))

    def score(footprint: int) -> Floats:
        echoes = slice(starts[footprint], starts[footprint + 1])
        present = np.unique(channel[echoes])
        cells = [values[echoes][channel[echoes] == one] for one in present]
        densities = np.concatenate(
            [
                log_density(cells, part.expected(present, covariates[footprint]), part.variances)
                for part in drawn
            ]
        )
        highest = densities.max(axis=0)
        densities -= highest
        return highest + np.log(np.exp(densities, out=densities).mean(axis=0))

    footprints = range(len(curves.footprints))
    scores = map(score, footprints) if threads == 1 else parallel_map(score, footprints, threads)
    return np.array(list(scores), float).reshape(len(footprints), len(fit.terrains), fit.basis.size)


def _drawn(fit: MixedFit, draws: int) -> list[_Draws]:
    kept = _kept.setdefault(fit, {})
    if draws not in kept:
        means, slopes = fit.mean_coefficients(draws), fit.effects(draws)[:, len(fit.design.mean_names) :]
        variances = {name: fit.variances(name, draws) for name in fit.components}
        parts = (slice(first, first + DRAWS_AT_ONCE) for first in range(0, len(means), DRAWS_AT_ONCE))
        kept[draws] = [
            _Draws(means[part], slopes[part], {name: one[part] for name, one in variances.items()})
            for part in parts
        ]
    return kept[draws]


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
