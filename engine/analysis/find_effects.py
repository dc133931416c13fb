"""From a fit and its footprint curves to every effect with its bands."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints
from ..models.design import build_design, group_column, group_index, recorded_channels
from ..models.mixed_fit import MixedFit
from ..models.wavelets import choose_basis
from ..progress import Monitor, Progress
from ..settings import Settings
from ..signal.curves import Curves
from ..threads import one_blas_thread, parallel_map
from .bands import FEWEST_DRAWS, FEWEST_UNITS, Bands, posterior_bands
from .effects import Effect, Effects, pointwise_error, range_scale
from .footprint_regression import FootprintRegression
from .resampling import resampled_bands, untested_bands
from .terms import ALL_CHANNELS, Term, list_terms

SIZE_DRAWS = 400
THRESHOLD_IN_SPREADS = 0.5


class Resampler:
    """The default preset's bands. They need only one curve for each footprint and channel."""

    def __init__(self, footprint_curves: Curves, settings: Settings) -> None:
        design = build_design(footprint_curves, settings)
        self.terms = list_terms(footprint_curves, design.covariate_names)
        self.units, self.unit_name = _units(footprint_curves, settings)
        self._settings = settings
        spreads = [covariate.spread for covariate in design.covariates]
        covariates = design.covariate_matrix(footprint_curves.footprints) * spreads
        basis = choose_basis(len(footprint_curves.x), settings) if settings.model.family == "robust" else None
        self._regression = FootprintRegression(footprint_curves, covariates, self.units, basis)

    def estimate(self, term: Term) -> Floats:
        return self._regression.estimate(term)[0].curve

    def bands(self, term: Term) -> tuple[Bands, bool]:
        """Also says whether there were enough units to test the effect."""
        estimate, units = self._regression.estimate(term)
        inference = self._settings.inference
        if units < FEWEST_UNITS:
            return untested_bands(estimate, inference.level, units), False
        return resampled_bands(estimate, inference.level, inference.resamples, self._settings.seed), True


def find_effects(
    fit: MixedFit,
    footprint_curves: Curves,
    settings: Settings,
    monitor: Monitor | None = None,
    *,
    by_channel: bool = True,
) -> Effects:
    monitor, inference = monitor or Monitor(), settings.inference
    terms = list_terms(footprint_curves, fit.design.covariate_names)
    terms = [term for term in terms if by_channel or term.channel == ALL_CHANNELS]
    with one_blas_thread():
        resampler = Resampler(footprint_curves, settings) if fit.preset == "default" else None
    threshold = _natural_threshold(footprint_curves)

    def study(term: Term) -> Effect:
        coefficients = posterior_coefficients(fit, term)
        mean = fit.basis.curves(coefficients.mean(axis=0, dtype=float))[term.points]
        thinned = slice(None, None, -(-len(coefficients) // SIZE_DRAWS))
        if resampler:
            draws = fit.basis.curves(coefficients[thinned])[:, term.points]
            bands, tested = resampler.bands(term)
            error = pointwise_error(bands, inference.level)
        else:
            draws = fit.basis.curves(coefficients)[:, term.points]
            bands, tested = posterior_bands(draws, inference.level), fit.draws >= FEWEST_DRAWS
            error, draws = None, draws[thinned]
        per = 1 if term.covariate is None else fit.design.covariates[term.covariate].spread
        x = footprint_curves.x[term.points]
        return Effect(
            term.kind, term.name, term.channel, x, bands, tested, mean, abs(draws), error, threshold, per
        )

    found = []
    for effect in parallel_map(study, terms, settings.threads):
        found.append(effect)
        monitor.report(Progress("Finding where terrains differ", len(found), len(terms)))
    return Effects(
        effects=tuple(found),
        terrains=fit.terrains,
        level=inference.level,
        x_unit=footprint_curves.x_unit,
        metres_per_x=range_scale(footprint_curves.x_unit, settings),
        typical=fit.family == "robust",
        resampled_units=f"whole {resampler.unit_name}" if resampler else "",
        notes=(
            *_untested_notes(found, footprint_curves, resampler),
            *_channel_notes(footprint_curves),
        ),
    )


def posterior_coefficients(fit: MixedFit, term: Term) -> Floats:
    """(draws, coefficients) of one effect."""
    design = fit.design
    if term.covariate is not None:
        return (
            fit.effects()[:, len(design.mean_names) + term.covariate]
            / design.covariates[term.covariate].spread
        )
    weights = np.einsum("tc,tce->e", term.weights, design.mean_coding).astype(np.float32)
    return weights @ fit.effects()[:, : len(weights)]


def _units(curves: Curves, settings: Settings) -> tuple[Ints, str]:
    """Each footprint's independent unit, and what those are. One group for all is no grouping."""
    groups = group_index(curves.footprints, settings)
    if groups is None or not groups.any():
        return np.arange(len(curves.footprints)), "footprints"
    return groups, f"groups of '{group_column(curves.footprints, settings)}'"


def _natural_threshold(curves: Curves) -> float:
    """A share of the typical spread between footprints of one terrain, rounded to two figures."""
    cell = curves.footprints.terrain_index[curves.footprint] * len(curves.channels) + curves.channel
    values = curves.values.astype(float)
    squares = [(values[cell == one] - values[cell == one].mean(axis=0)) ** 2 for one in np.unique(cell)]
    spread = np.sqrt(np.nanmean(np.concatenate(squares))) or np.nanstd(values)
    return float(f"{THRESHOLD_IN_SPREADS * spread:.2g}")


def _channel_notes(curves: Curves) -> Iterator[str]:
    for terrain, recorded in zip(curves.footprints.terrains, recorded_channels(curves), strict=True):
        if lacking := [name for name, has in zip(curves.channels, recorded, strict=True) if not has]:
            yield f"{terrain} has no echoes on {', '.join(lacking)}, so 'all channels' means the rest for it."
    if (curves.observed != curves.observed[0]).any():
        yield "Channels differ in length, so curves over several cover only the part that they share."


def _untested_notes(effects: list[Effect], curves: Curves, resampler: Resampler | None) -> tuple[str, ...]:
    untested = [effect for effect in effects if not effect.tested]
    if not untested:
        return ()
    if resampler is None:
        return ("Nothing is flagged, since the run kept too few draws for a band. Extend it.",)
    footprints = curves.footprints
    counts = {
        terrain: len(np.unique(resampler.units[footprints.terrain_index == place]))
        for place, terrain in enumerate(footprints.terrains)
    }
    thin = [f"{terrain} has {count}" for terrain, count in counts.items() if count < FEWEST_UNITS]
    cause = ", ".join(thin) or "a rare channel or covariate leaves fewer"
    names = [effect.title for effect in untested if effect.kind != "mean"] or [untested[0].title]
    which = "; ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
    where = "anywhere" if len(untested) == len(effects) else f"in {which}"
    return (
        f"Nothing is flagged {where}. An honest band needs {FEWEST_UNITS} independent {resampler.unit_name} "
        f"in each terrain, and {cause}. Record more to test it.",
    )
