"""What the mixed model is made of: its variances, its basis, its chains, and its echoes."""

from collections.abc import Sequence

import numpy as np

from ..analysis.predictive_check import PredictiveCheck
from ..analysis.summary import EchoSummary
from ..arrays import Floats
from ..models.mixed_fit import MixedFit
from ..models.wavelets import Basis
from .colours import series_colour, terrain_colours
from .echo_axis import EchoAxis, columns_for, shared_range
from .figure import Band, Figure, Line, Mark, Panel

SOURCES = {  # none of these colours is among the first terrains'
    "footprint": ("Between footprints", None),
    "ping": ("Between pings", "#d55e00"),
    "group": ("Footprints' group part", "#999933"),
    "footprint_channel": ("Footprints' channel part", "#aa4499"),
}
FUNCTIONS_SHOWN = 8


def variance_figure(fit: MixedFit, echoes: EchoSummary, axis: EchoAxis) -> Figure:
    x, observed = echoes.footprint_curves.x, fit.observed.any(axis=0)
    measured = {"footprint": echoes.footprint_variance, "ping": echoes.ping_variance}
    modelled = {name: np.where(observed, curves, np.nan) for name, curves in fit.variance_curves().items()}
    if outer := [curves for name, curves in modelled.items() if name != "ping"]:
        modelled["footprint"] = np.sum(outer, axis=0)
    panels = []
    for place, terrain in enumerate(fit.terrains):
        y_range = shared_range(
            np.zeros(1), *(curves[place] for curves in (*measured.values(), *modelled.values()))
        )
        for title, parts in (("measured", measured), ("in the model", modelled)):
            marks: list[Mark] = [
                Line(x, curves[place], *SOURCES[name], width=1.4 if name in measured else 0.8)
                for name, curves in parts.items()
                if np.isfinite(curves[place]).any()
            ]
            panels.append(axis.without_range.panel(marks, f"{terrain}: {title}", "Variance", y_range))
    caption = (
        "Where footprints vary more than pings, more footprints help more than more pings. The model spreads "
        "sharp peaks of variance along the echo; the default's bands use the measured variation."
    )
    return Figure("Where the variation comes from", tuple(panels), caption, 2)


def predictive_figure(checks: Sequence[PredictiveCheck], channel: str, x: Floats, axis: EchoAxis) -> Figure:
    colours = terrain_colours(check.terrain for check in checks)
    own = [check for check in checks if check.channel == channel]
    panels = []
    for check in own:
        y_range = shared_range(check.real, check.simulated, check.real_range, check.simulated_range)
        sides = (
            ("real", check.real, check.real_range),
            ("simulated by the model", check.simulated, check.simulated_range),
        )
        for title, echoes, (lower, _, upper) in sides:
            marks: list[Mark] = [Band(x, lower, upper, "", colours[check.terrain], opacity=0.25)]
            marks += [Line(x, echo, "", colours[check.terrain], width=0.8, opacity=0.85) for echo in echoes]
            panels.append(
                axis.without_range.panel(marks, f"{check.terrain}: {title}", axis.quantity, y_range)
            )
    caption = (
        "Lines are single echoes of different footprints; 80% of echoes lie in the shaded range. The model's "
        "variation is symmetric, so its echoes can dip below zero where real ones are skewed."
    )
    several = len({check.channel for check in checks}) > 1
    return Figure("Real and simulated echoes" + f", {channel}" * several, tuple(panels), caption, 2)


def basis_figure(basis: Basis, x: Floats, axis: EchoAxis) -> Figure:
    counts, panels = np.bincount(basis.level), []
    for level, count in enumerate(counts.tolist()):
        shown = min(count, FUNCTIONS_SHOWN)
        picked = np.flatnonzero(basis.level == level)[(2 * np.arange(shown) + 1) * count // (2 * shown)]
        marks: list[Mark] = [
            Line(x, function, colour=series_colour(place), width=1)
            for place, function in enumerate(basis.functions(picked))
        ]
        title = f"Level {level}: {shown} of {count}" if level else f"Level 0 (scaling): {shown} of {count}"
        panels.append(axis.without_range.panel(marks, title, ""))
    caption = "Every curve is a sum of these shapes. Low levels carry the outline, and high ones the detail."
    return Figure(
        f"Basis functions: {basis.wavelet}, {basis.levels} levels",
        tuple(panels),
        caption,
        columns_for(len(panels)),
    )


def trace_figure(fit: MixedFit) -> Figure:
    """Each terrain's mean at its peak, chain by chain."""
    panels = []
    for place, terrain in enumerate(fit.terrains[:6]):
        coefficients = fit.posterior["effects"][:, :, place]
        peak = int(np.abs(fit.basis.curves(coefficients.mean(axis=(0, 1)))).argmax())
        chains = coefficients @ fit.basis.weights_at(peak)
        draws = np.arange(1.0, chains.shape[1] + 1)
        marks = tuple(
            Line(draws, chain, f"Chain {number + 1}", series_colour(number + 3), width=0.7, opacity=0.8)
            for number, chain in enumerate(chains)
        )
        panels.append(Panel(marks, terrain, "Stored draw", "Curve at its peak"))
    caption = "Chains that have converged wander through the same range, with no trend."
    return Figure("Traces of the chains", tuple(panels), caption, columns_for(len(panels)))
