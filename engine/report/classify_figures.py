"""Figures of validation and of a classified trip."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..analysis.classify.classification import Classification, TypicalEchoes
from ..analysis.classify.validation import Validation
from ..arrays import Floats
from .colours import series_colour, terrain_colours
from .figure import Band, Cells, Figure, Line, Mark, Panel, Points

UNFAMILIAR_COLOUR = "#8b94a1"


def confusion_figure(validation: Validation) -> Figure:
    panel = Panel(
        (Cells(validation.confusion.astype(float), "footprints"),),
        x_label="Predicted terrain",
        y_label="True terrain",
        x_ticks=validation.terrains,
        y_ticks=validation.terrains,
    )
    return Figure("Confusion matrix", (panel,), "Held-out footprints. Those on the diagonal were right.")


def reliability_figure(validation: Validation) -> Figure:
    bins = validation.reliability
    confidence, accuracy, lower, upper = 100 * np.transpose(
        [(one.confidence, one.accuracy.value, one.accuracy.lower, one.accuracy.upper) for one in bins]
    )
    ends = np.array([100 / len(validation.terrains), 100])
    marks = (
        Line(ends, ends, "Perfectly honest", dashed=True, width=1),
        Points(confidence, accuracy, "Footprints, with 95% intervals", series_colour(1), lower, upper),
    )
    panel = Panel(
        marks, x_label="Confidence (%)", y_label="Right (%)", x_range=(ends[0] - 2, 102), y_range=(-3, 104)
    )
    return Figure("Reliability", (panel,), "Points below the line were more confident than they were right.")


def echo_figure(
    title: str,
    typical: TypicalEchoes,
    echoes: Floats,
    terrains: Sequence[str],
    metres_per_millisecond: float | None = None,
) -> Figure:
    """`echoes` (footprints, channels, points) over the typical ranges of some terrains."""
    colours, timed = terrain_colours(typical.terrains), typical.x_unit == "ms"
    alone = len(echoes) == 1
    panels = []
    for channel, name in enumerate(typical.channels):
        marks: list[Mark] = []
        for terrain in terrains:
            lower, _, upper = typical.ranges[typical.terrains.index(terrain), channel]
            marks.append(Band(typical.x, lower, upper, terrain, colours[terrain], opacity=0.2))
            marks.append(Line(typical.x, upper, colour=colours[terrain], width=1))
        legend = "This footprint" if alone else "These footprints"
        marks += [
            Line(typical.x, echo, legend, width=1.5 if alone else 1, opacity=1 if alone else 0.55)
            for echo in echoes[:, channel]
        ]
        panels.append(
            Panel(
                tuple(marks),
                title=name if len(typical.channels) > 1 else "",
                x_label="Time (ms)" if timed else "Position along the curve",
                y_label="Envelope" if timed else "Signal",
                metres_per_x=metres_per_millisecond if timed else None,
            )
        )
    return Figure(title, tuple(panels), "Shading holds 80% of a terrain's training echoes.", columns=2)


def map_figure(classification: Classification, corrections: Mapping[str, str]) -> Figure | None:
    """None if no footprint has a position. A corrected footprint takes the colour of its correction."""
    metres, origin = classification.map_metres()
    if origin is None:
        return None
    colours = terrain_colours(classification.terrains)
    predicted = classification.probabilities.argmax(axis=1)
    shown = np.array(
        [
            corrections.get(name, "" if unfamiliar else classification.terrains[place])
            for name, place, unfamiliar in zip(
                classification.footprints, predicted, classification.unfamiliar, strict=True
            )
        ]
    )
    placed = np.isfinite(metres[:, 0])
    size = 10 if placed.sum() < 500 else 5
    marks: list[Mark] = []
    for terrain in sorted(set(shown[placed].tolist()), key=lambda name: (not name, name)):
        east, north = metres[placed & (shown == terrain)].T
        colour = colours.get(terrain) if terrain else UNFAMILIAR_COLOUR
        marks.append(Points(east, north, terrain or "unfamiliar", colour, size=size))
    marks.append(_scale_bar(metres[placed]))
    if origin.degrees:
        caption = f"Zero is at latitude {origin.north:.5f}, longitude {origin.east:.5f}."
    else:
        caption = f"Zero is at easting {origin.east:.1f}, northing {origin.north:.1f}."
    if not placed.all():
        caption += f" Not on the map, for want of a position: {np.count_nonzero(~placed)}."
    panel = Panel(tuple(marks), x_label="East (m)", y_label="North (m)", equal_scales=True)
    return Figure("Map", (panel,), caption)


def _scale_bar(metres: Floats) -> Line:
    """A round length, below the footprints, with a tick at each end."""
    extent = max(float(np.ptp(metres, axis=0).max()), 4.0)
    decade = 10 ** np.floor(np.log10(extent / 3))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= extent / 3 * 1.001)
    west, south = metres.min(axis=0)
    name = f"Bar: {length / 1000:g} km" if length >= 1000 else f"Bar: {length:g} m"
    return Line(
        west + length * np.array([0, 0, 1, 1]), south - extent * np.array([8, 10, 10, 8]) / 100, name, width=2
    )
