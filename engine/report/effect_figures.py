"""Terrain means and differences, with their bands."""

from dataclasses import replace

import numpy as np

from ..analysis.effects import Effect, Effects, gbpv_text
from ..analysis.terms import ALL_CHANNELS
from .colours import terrain_colours
from .echo_axis import EchoAxis, columns_for, shaded, shared_range
from .figure import Band, Figure, Line, Mark, Panel, Rule

DIFFERENCE_COLOUR = "#6a8cc0"
LOWEST_SCORE = 4e-4
NO_BAND = "No band is drawn, since there is too little to base an honest one on."
TITLES = {
    "contrast": "Differences between terrains",
    "channel": "Differences between channels",
    "covariate": "Effects of covariates",
}


def means_figure(effects: Effects, channel: str = ALL_CHANNELS) -> Figure:
    means, axis = effects.of_kind("mean", channel=channel), _axis(effects)
    colours = terrain_colours(effects.terrains)
    together: list[Mark] = [
        Line(mean.x, mean.bands.estimate, mean.name, colours[mean.name]) for mean in means
    ]
    panels, y_range = [axis.panel(together, "All terrains", axis.quantity)], _common_range(means)
    for mean in means:
        marks = _band_marks(effects, mean, colours[mean.name], mean.name, keyed=False)
        panels.append(axis.panel(marks, mean.name, axis.quantity, y_range))
    title = f"{'Typical curves' if effects.typical else 'Mean curves'} of the terrains"
    caption = (
        f"The outer band holds the whole curve at once, and the inner one a single point. {effects.method}"
    )
    caption = caption if any(mean.tested for mean in means) else NO_BAND
    return Figure(_with_channel(title, channel, effects), tuple(panels), caption, columns_for(len(panels)))


def differences_figure(effects: Effects, chosen: tuple[Effect, ...]) -> Figure:
    """`chosen` are of one kind and channel."""
    kind = chosen[0].kind
    y_range = None if kind == "covariate" else _common_range(chosen)
    panels = tuple(_difference_panel(effects, effect, y_range) for effect in chosen)
    title = _with_channel(TITLES[kind], chosen[0].channel, effects) if kind == "contrast" else TITLES[kind]
    return Figure(title, panels, _reading(effects, *chosen), 1 if len(panels) <= 3 else 2)


def difference_figure(effects: Effects, effect: Effect) -> Figure:
    panel = replace(_difference_panel(effects, effect, None), title="")
    return Figure(f"{effect.title}: {effect.finding}", (panel,), _reading(effects, effect))


def difference_groups(effects: Effects) -> list[tuple[Effect, ...]]:
    """The differences that belong in one figure."""
    keys = dict.fromkeys((effect.kind, effect.channel) for effect in effects.differences)
    return [effects.of_kind(kind, channel=channel) for kind, channel in keys]


def score_figure(effects: Effects, effect: Effect) -> Figure:
    """One difference, over its simultaneous band score."""
    marks: list[Mark] = [
        shaded(effect.x, effect.bands.flagged, ""),
        Line(effect.x, np.maximum(effect.bands.simbas, LOWEST_SCORE), colour=DIFFERENCE_COLOUR),
        Rule(1 - effects.level),
    ]
    scores = _axis(effects).panel(
        marks, "Simultaneous band score", "SimBaS", (LOWEST_SCORE / 2, 1.5), log_y=True
    )
    return Figure(
        effect.title, (_difference_panel(effects, effect, None), scores), _reading(effects, effect), 2
    )


def discovery_figure(effects: Effects, effect: Effect, threshold: float, rate: float) -> Figure:
    axis, bands = _axis(effects), effect.bands
    found = shaded(effect.x, effect.discoveries(threshold, rate), "Larger than the threshold")
    marks: list[Mark] = [found, Rule(threshold), Rule(-threshold)]
    if effect.tested:
        marks.append(
            Band(effect.x, bands.pointwise_lower, bands.pointwise_upper, "Pointwise band", DIFFERENCE_COLOUR)
        )
    marks.append(Line(effect.x, bands.estimate, "Estimate", DIFFERENCE_COLOUR))
    probability = Line(effect.x, effect.probability_beyond(threshold), colour=DIFFERENCE_COLOUR)
    panels = (
        axis.panel(marks, effect.title, "Difference"),
        axis.panel(
            [found, probability], f"Probability of passing ±{threshold:.3g}", "Probability", (-0.03, 1.03)
        ),
    )
    caption = (
        f"Of the shaded points, at most {rate * 100:g}% are expected to differ by less than {threshold:.3g} "
        "(the Bayesian false discovery rate). "
        + (
            f"The model's probabilities are held to what resampling {effects.resampled_units} supports."
            if effects.resampled_units
            else "The probabilities are model-based."
        )
    )
    return Figure(f"Where {effect.title} is large enough to matter", panels, caption)


def _difference_panel(effects: Effects, effect: Effect, y_range: tuple[float, float] | None) -> Panel:
    marks = [
        shaded(effect.x, effect.bands.flagged, f"Difference found (SimBaS < {1 - effects.level:.3g})"),
        Rule(0),
        *_band_marks(effects, effect, DIFFERENCE_COLOUR, "Estimate", keyed=True),
    ]
    return _axis(effects).panel(marks, f"{effect.name} ({_verdict(effect)})", "Difference", y_range)


def _verdict(effect: Effect) -> str:
    return f"GBPV {gbpv_text(effect)}" if effect.tested else gbpv_text(effect)


def _band_marks(effects: Effects, effect: Effect, colour: str, name: str, *, keyed: bool) -> list[Mark]:
    x, bands = effect.x, effect.bands
    marks: list[Mark] = []
    if effect.tested:
        marks += [
            Band(x, bands.lower, bands.upper, "Simultaneous band" * keyed, colour, opacity=0.2),
            Band(
                x,
                bands.pointwise_lower,
                bands.pointwise_upper,
                "Pointwise band" * keyed,
                colour,
                opacity=0.35,
            ),
        ]
    if not effects.resampled_units:
        return [*marks, Line(x, bands.estimate, "Posterior mean" if keyed else name, colour)]
    return [
        *marks,
        Line(x, bands.estimate, name, colour),
        Line(x, effect.posterior_mean, "Posterior mean", width=1, dashed=True),
    ]


def _common_range(chosen: tuple[Effect, ...]) -> tuple[float, float] | None:
    limits = [(one.bands.lower, one.bands.upper) for one in chosen if one.tested]
    curves = [(one.bands.estimate, one.posterior_mean) for one in chosen]
    zero = [np.zeros(1) for one in chosen if one.kind != "mean"]
    return shared_range(*(curve for pair in limits + curves for curve in pair), *zero)


def _reading(effects: Effects, *chosen: Effect) -> str:
    if not any(effect.tested for effect in chosen):
        return NO_BAND
    return f"A stretch is shaded where the simultaneous band leaves out zero. {effects.method}"


def _with_channel(title: str, channel: str, effects: Effects) -> str:
    if len(effects.channels) == 1:
        return title
    return f"{title}, {'all channels' if channel == ALL_CHANNELS else channel}"


def _axis(effects: Effects) -> EchoAxis:
    return EchoAxis(effects.x_unit, effects.metres_per_x)
