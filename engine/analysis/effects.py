"""Where along the echo terrains, channels and covariates differ."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Bools, Floats
from ..settings import Settings
from ..table import Cell, Table
from .bands import Bands, control_fdr, probability_text, share_text, stretches
from .terms import ALL_CHANNELS, Kind

HEADER = ("kind", "effect", "channel", "x", "mean", "lower", "upper", "simbas")


@dataclass(frozen=True, eq=False)
class Effect:
    kind: Kind
    name: str
    channel: str
    x: Floats  # only where it was observed
    bands: Bands
    tested: bool  # False when it rests on too few footprints or groups to flag anything
    posterior_mean: Floats
    posterior_sizes: Floats  # (draws, points) absolute values
    resampled_error: Floats | None  # None for model-based bands
    natural_threshold: float  # a difference that may well matter, in the envelope's units
    per: float  # the change that thresholds refer to: a numeric covariate's standard deviation, or else 1

    @property
    def label(self) -> str:
        """Channels and terrains may have the same names, such as 1 and 2."""
        return f"channels {self.name}" if self.kind == "channel" else self.name

    @property
    def title(self) -> str:
        return self.label if self.channel == ALL_CHANNELS else f"{self.label}, {self.channel}"

    @property
    def share_flagged(self) -> str:
        return share_text(self.bands.flagged) if self.tested else "not tested"

    @property
    def finding(self) -> str:
        """The result in words."""
        if not self.tested:
            return "not tested"
        flagged = self.bands.flagged
        found = f"differs along {share_text(flagged)} of the echo" if flagged.any() else "no difference found"
        return f"{found} (GBPV {gbpv_text(self)})"

    def threshold_for(self, setting: float | None) -> float:
        """The smallest size that matters, in this effect's own units."""
        return (self.natural_threshold if setting is None else setting) / self.per

    def probability_beyond(self, threshold: float) -> Floats:
        """That the effect is larger than the threshold, either way.

        The model alone is too sure of itself on speckle. So the default preset holds it to what resampling
        supports, at each point and for there being a difference anywhere at all.
        """
        probability = (self.posterior_sizes > threshold).mean(axis=0) * self.tested
        if self.resampled_error is None or not self.tested:
            return probability
        size, error = np.abs(self.bands.estimate), self.resampled_error
        resampled = ndtr((size - threshold) / error) + ndtr((-size - threshold) / error)
        return np.minimum(np.minimum(probability, resampled), 1 - self.bands.gbpv)

    def discoveries(self, threshold: float, rate: float) -> Bools:
        """The points that the Bayesian false discovery rate flags."""
        return control_fdr(self.probability_beyond(threshold), rate)


@dataclass(frozen=True, eq=False)
class Effects:
    effects: tuple[Effect, ...]
    terrains: tuple[str, ...]
    level: float
    x_unit: str
    metres_per_x: float | None
    typical: bool  # the robust model's curves are typical echoes, not means
    resampled_units: str  # as in "whole footprints"; empty for model-based bands
    notes: tuple[str, ...]

    def find(self, name: str, channel: str = ALL_CHANNELS) -> Effect:
        for effect in self.effects:
            if name in (effect.name, effect.label) and effect.channel == channel:
                return effect
        raise KeyError((name, channel))

    def of_kind(self, *kinds: Kind, channel: str | None = None) -> tuple[Effect, ...]:
        return tuple(one for one in self.effects if one.kind in kinds and channel in (None, one.channel))

    @property
    def differences(self) -> tuple[Effect, ...]:
        """Every effect for which zero means "no difference"."""
        return self.of_kind("contrast", "channel", "covariate")

    @property
    def clearest(self) -> Effect | None:
        """The contrast that is flagged along most of the echo."""
        contrasts = self.of_kind("contrast", channel=ALL_CHANNELS) or self.differences
        return max(contrasts, key=lambda effect: effect.bands.flagged.mean(), default=None)

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(effect.channel for effect in self.of_kind("mean")))

    @property
    def method(self) -> str:
        start = f"{self.level * 100:g}% bands"
        if self.resampled_units:
            return f"{start} resample {self.resampled_units}."
        return f"{start} are model-based, as published: they flag differences that are not there too often."

    @property
    def table(self) -> Table:
        rows: list[tuple[Cell, ...]] = []
        for effect in self.effects:
            bands = effect.bands
            columns = (effect.x, bands.estimate, bands.lower, bands.upper, bands.simbas)
            numbers = zip(*(column.tolist() for column in columns), strict=True)
            rows += [(effect.kind, effect.name, effect.channel, *values) for values in numbers]
        return Table(HEADER, tuple(rows))

    @property
    def overview(self) -> Table:
        """One row for each difference."""
        rows = (
            (
                effect.kind,
                effect.name,
                effect.channel,
                gbpv_text(effect),
                effect.share_flagged,
                len(_signed_stretches(effect.bands.flagged, effect.bands.estimate)),
            )
            for effect in self.differences
        )
        return Table(("kind", "effect", "channel", "GBPV", "share flagged", "regions"), tuple(rows))

    def regions(self, effects: tuple[Effect, ...] | None = None) -> Table:
        """The stretches that the simultaneous bands flag, in every difference unless some are given."""
        rows = (
            (
                *self._region(effect, part),
                probability_text(float(effect.bands.simbas[part].min())),
                gbpv_text(effect),
            )
            for effect in (self.differences if effects is None else effects)
            for part in _signed_stretches(effect.bands.flagged, effect.bands.estimate)
        )
        return Table((*self._region_header, "SimBaS", "GBPV"), tuple(rows))

    def discovered_regions(self, effect: Effect, threshold: float, rate: float) -> Table:
        parts = _signed_stretches(effect.discoveries(threshold, rate), effect.bands.estimate)
        return Table(self._region_header, tuple(self._region(effect, part) for part in parts))

    @property
    def _region_header(self) -> tuple[str, ...]:
        return ("effect", "channel", *extent_header(self.x_unit, self.metres_per_x), "largest")

    def _region(self, effect: Effect, part: slice) -> tuple[Cell, ...]:
        sizes, x = effect.bands.estimate[part], effect.x[part]
        largest = float(sizes[np.abs(sizes).argmax()])
        return (effect.label, effect.channel, *extent_cells(x[0], x[-1], self.metres_per_x), largest)


def range_scale(x_unit: str, settings: Settings) -> float | None:
    """Metres for each unit of x, if x is a time."""
    return settings.echoes.metres_per_millisecond if x_unit == "ms" else None


def extent_header(x_unit: str, metres_per_x: float | None) -> tuple[str, ...]:
    along = (f"from ({x_unit})", f"to ({x_unit})") if x_unit else ("from", "to")
    return (*along, "from (m)", "to (m)") if metres_per_x else along


def extent_cells(start: float, stop: float, metres_per_x: float | None) -> tuple[float, ...]:
    along = (float(start), float(stop))
    return (*along, along[0] * metres_per_x, along[1] * metres_per_x) if metres_per_x else along


def gbpv_text(effect: Effect) -> str:
    return probability_text(effect.bands.gbpv) if effect.tested else "not tested"


def pointwise_error(bands: Bands, level: float) -> Floats:
    """The standard error that would give these pointwise limits, on their wider side."""
    reach = np.maximum(bands.pointwise_upper - bands.estimate, bands.estimate - bands.pointwise_lower)
    return reach / ndtri((1 + level) / 2)


def _signed_stretches(flagged: Bools, estimate: Floats) -> list[slice]:
    both = stretches(flagged & (estimate >= 0)) + stretches(flagged & (estimate < 0))
    return sorted(both, key=lambda part: part.start)
