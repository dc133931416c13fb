"""Figures of a selection model."""

import math

import numpy as np

from ..analysis.classify.validation import Validation
from ..analysis.selection import Roc, coefficient_curves
from ..arrays import Floats
from ..fitted import SelectionModel
from .colours import series_colour, terrain_colours
from .echo_axis import EchoAxis, columns_for, shared_range
from .figure import Band, Bars, Figure, Line, Mark, Panel, Points, Rule

BAR_COLOUR = "#7f93a8"  # no terrain's
CHANCE_RANGE = (0.0, 1.03)
MOST_PANELS = 9
MOST_LAGS = 30


def selection_figures(model: SelectionModel) -> tuple[Figure, ...]:
    terrains = range(len(model.terrains)) if len(model.terrains) > 2 else (1,)
    return (
        inclusion_figure(model),
        coefficient_figure(model),
        *([batch_variance_figure(model)] if len(model.fit.batches) > 1 else []),
        *(roc_figure(model.validation, terrain, 0.5) for terrain in terrains),
    )


def inclusion_figure(model: SelectionModel) -> Figure:
    fit, x = model.fit, model.data.x
    prior = Rule(model.settings.selection.expected_share, name="before seeing the data")
    channels = list(dict.fromkeys(predictor.channel for predictor in fit.predictors))
    if len(channels) == len(fit.predictors):
        bars = Bars(
            np.arange(len(channels), dtype=float),
            np.array(list(fit.inclusion.values())),
            colour=BAR_COLOUR,
            width=0.6,
        )
        panels = [
            Panel((bars, prior), "", "", "Inclusion probability", tuple(fit.inclusion), y_range=CHANCE_RANGE)
        ]
    else:
        panels = []
        for channel in channels:
            windows = [predictor for predictor in fit.predictors if predictor.channel == channel]
            middles = np.array([x[window.points].mean() for window in windows])
            chances = np.array([fit.inclusion[window.name] for window in windows])
            width = float(min(np.ptp(x[window.points]) for window in windows))
            marks: list[Mark] = [Bars(middles, chances, colour=BAR_COLOUR, width=0.92 * width), prior]
            title = channel if len(channels) > 1 else ""
            panels.append(_axis(model).panel(marks, title, "Inclusion probability", CHANCE_RANGE))
    caption = (
        "The probability that each predictor is needed, given the others. Two that say the same thing can "
        "share it between them."
    )
    return Figure("Inclusion probabilities", tuple(panels), caption, columns_for(len(panels)))


def coefficient_figure(model: SelectionModel, batch: int | None = None) -> Figure:
    """Of what the batches share, or of one batch. With many channels, of the likeliest."""
    fit, level, x = model.fit, model.settings.inference.level, model.data.x
    colours, contrasts = terrain_colours(fit.terrains), fit.coordinates["contrast"]
    favoured = fit.terrains[-len(contrasts) :]
    by_inclusion = sorted(fit.predictors, key=lambda predictor: -fit.inclusion[predictor.name])
    likeliest = list(dict.fromkeys(predictor.channel for predictor in by_inclusion))
    marks: dict[str, list[Mark]] = {}
    for place, predictor in enumerate(fit.predictors):
        if predictor.channel in likeliest[:MOST_PANELS]:
            panel, along = marks.setdefault(predictor.channel, [Rule(0.0)]), x[predictor.points]
            curves = coefficient_curves(fit, place, level, batch)
            for terrain, mean, lower, upper in zip(favoured, *curves, strict=True):
                name = f"{terrain} against {'the average' if len(contrasts) > 1 else fit.terrains[0]}"
                panel += [
                    Band(along, lower, upper, name, colours[terrain], 0.16),
                    Line(along, mean, name, colours[terrain]),
                ]
    axis = _axis(model)
    bands = [mark for drawn in marks.values() for mark in drawn if isinstance(mark, Band)]
    edges = [edge for band in bands for edge in (band.lower, band.upper)]
    y_label = f"Weight per unit of {'log ' if fit.log_floor else ''}{axis.quantity.lower()}"
    panels = tuple(
        axis.panel(drawn, channel, y_label, shared_range(*edges)) for channel, drawn in marks.items()
    )
    whose = "" if len(fit.batches) == 1 else " that the batches share"
    caption = (
        f"Above zero, a stronger echo speaks for {'the terrain' if len(contrasts) > 1 else favoured[0]}. "
        f"Bands are pointwise {level:.0%} credible intervals, over all subsets."
    )
    if len(likeliest) > MOST_PANELS:
        caption += f" The {MOST_PANELS} likeliest of {len(likeliest)} channels are shown."
    title = "Coefficient functions" + (whose if batch is None else f" of {fit.batches[batch]}")
    return Figure(title, panels, caption, columns_for(len(panels)))


def batch_variance_figure(model: SelectionModel) -> Figure:
    draws, settings = model.fit.posterior["batch_variance"], model.settings.selection
    sweeps_apart = model.fit.convergence.sweeps / draws.shape[1]
    sweeps = np.arange(1, draws.shape[1] + 1) * sweeps_apart
    traces = tuple(
        Line(sweeps, chain, colour=series_colour(place + len(model.terrains)), width=1)
        for place, chain in enumerate(draws)
    )
    correlations = _autocorrelations(draws)
    lags = Bars(
        np.arange(len(correlations)) * sweeps_apart, correlations, colour=BAR_COLOUR, width=0.7 * sweeps_apart
    )
    counts, edges = np.histogram(draws, 30, (0, np.quantile(draws, 0.99)))
    width, grid = float(edges[1]), np.linspace(0, edges[-1], 201)[1:]
    shape, scale = settings.batch_shape, settings.batch_scale
    prior = np.exp(shape * np.log(scale / grid) - scale / grid - math.lgamma(shape)) / grid
    histogram = Bars(edges[:-1] + width / 2, counts / draws.size / width, "posterior", BAR_COLOUR, width)
    panels = (
        Panel(traces, "Trace of each chain", "Sweep", "Batch variance"),
        Panel((lags, Rule(0.0)), "Autocorrelation", "Lag (sweeps)", "Correlation"),
        Panel((histogram, Line(grid, prior, "prior")), "Histogram", "Batch variance", "Density"),
    )
    caption = (
        "How much the batches' coefficient functions differ. The chains should overlap, and the correlation "
        "should fall to zero. A histogram that follows the prior means that the data say little of it."
    )
    return Figure("Variance between batches", panels, caption, 3)


def roc_figure(validation: Validation, terrain: int, threshold: float) -> Figure:
    roc, name = Roc.of(validation, terrain), validation.terrains[terrain]
    colour, chosen = terrain_colours(validation.terrains)[name], np.array([threshold])
    hit, false_alarm = roc.hit_rate(chosen), roc.false_alarm_rate(chosen)
    ends, steps = np.array([0.0, 1.0]), np.linspace(0, 1, 501)
    curve = (
        Line(ends, ends, width=1, dashed=True, opacity=0.4),
        Line(roc.false_alarm_rate(roc.thresholds), roc.hit_rate(roc.thresholds), colour=colour, width=2),
        Points(false_alarm, hit, "at the threshold", size=10),
    )
    rates = (
        Line(steps, roc.hit_rate(steps), f"{name} found", colour, 2),
        Line(steps, roc.false_alarm_rate(steps), f"others taken for {name}", BAR_COLOUR, 2),
        Rule(threshold, vertical=True),
    )
    whole = (-0.02, 1.02)
    panels = (
        Panel(
            curve,
            f"Area under the curve: {roc.area:.3f}",
            "False alarm rate",
            "Hit rate",
            x_range=whole,
            y_range=whole,
        ),
        Panel(
            rates,
            "By threshold",
            f"Threshold on the probability of {name}",
            "Share of footprints",
            x_range=whole,
            y_range=whole,
        ),
    )
    caption = (
        f"At a threshold of {threshold:.2f}, {hit[0]:.0%} of {len(roc.own)} {name} footprints are found, and "
        f"{false_alarm[0]:.0%} of {len(roc.others)} others are taken for it, "
        f"holding out {validation.held_out}."
    )
    return Figure(f"ROC curve for {name}", panels, caption, 2)


def _axis(model: SelectionModel) -> EchoAxis:
    unit = model.data.x_unit
    return EchoAxis(unit, model.settings.echoes.metres_per_millisecond if unit == "ms" else None)


def _autocorrelations(chains: Floats) -> Floats:
    centred, length = chains - chains.mean(), chains.shape[1]
    lags = range(min(MOST_LAGS, length // 2) + 1)
    products = np.array([(centred[:, lag:] * centred[:, : length - lag]).sum() for lag in lags])
    return products / products[0]
