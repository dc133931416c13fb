"""The run page's figures."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.arrays import Floats
from engine.report.colours import terrain_colours
from engine.report.echo_axis import EchoAxis, columns_for
from engine.report.figure import Figure, Line, Mark
from engine.settings import Settings

from .chains import MOST_PANELS

if TYPE_CHECKING:
    from engine.fitted import Model


def mean_figure(
    x: Floats, x_unit: str, curves: Mapping[tuple[str, str], Floats], settings: Settings
) -> Figure:
    """`curves` are by terrain and channel."""
    axis = EchoAxis(x_unit, settings.echoes.metres_per_millisecond if x_unit == "ms" else None)
    colours = terrain_colours(terrain for terrain, _ in curves)
    lines: dict[str, list[Mark]] = {}
    for (terrain, channel), curve in curves.items():
        lines.setdefault(channel, []).append(Line(x, curve, terrain, colours[terrain]))
    panels = tuple(axis.panel(marks, channel, axis.quantity) for channel, marks in lines.items())
    kind = "Typical" if settings.model.family == "robust" else "Mean"
    return Figure(f"{kind} echo of each terrain", panels, columns=columns_for(len(panels)))


def finished_figures(model: Model) -> tuple[Figure, Figure]:
    """The mean curves and the traces."""
    from engine.report.model_figures import trace_figure

    fit = model.fit
    means = fit.mean_curves().mean(axis=0)
    curves = {
        (terrain, channel): means[row, place]
        for row, terrain in enumerate(fit.terrains)
        for place, channel in enumerate(fit.channels)
    }
    traces = trace_figure(fit)
    panels = tuple(replace(panel, y_label="Peak") for panel in traces.panels[:MOST_PANELS])
    return mean_figure(model.data.x, model.data.x_unit, curves, model.settings), replace(
        traces, panels=panels, columns=MOST_PANELS
    )
