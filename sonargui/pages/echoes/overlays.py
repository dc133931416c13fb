"""Envelopes laid over one another, by terrain, footprint or channel."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.report.colours import series_colour
from engine.report.figure import Band, Figure, Line, Mark, Panel

from ...plots.figure_view import FigureView
from ...theme import ICON_GREY
from ...widgets.setting_editors import Choice
from ...words import plain_tooltip
from .cursor import Cursor
from .parts import metres_per_x, whole_span, x_label

MODES = (("By terrain", "terrain"), ("By footprint", "footprint"), ("By channel", "channel"))
TOOLTIP = (
    "By terrain: each terrain's mean, shaded where eight of its footprints in ten lie.\n"
    "By footprint: this footprint's pings, or the means of several selected footprints.\n"
    "By channel: the selected footprints' mean in each channel."
)
FIRST_CHANNEL_COLOUR = 4  # past those of the first few terrains
MOST_LINES = 30
MOST_IN_RANGE = 300  # footprints from which a terrain's range is taken


class Overlays(FigureView):
    def __init__(self, cursor: Cursor) -> None:
        super().__init__(cursor.state, Figure("Envelopes", (Panel(()),)), panel_height=110)
        self._cursor = cursor
        self._means: Floats = np.zeros((0, 0, 0))
        self._averaged: object = None
        self._terrains: tuple[Mark, ...] = ()
        self._summarised: tuple[object, ...] = ()
        self.mode = Choice()
        self.mode.offer(MODES, "terrain")
        self.mode.setMinimumWidth(116)
        self.mode.setToolTip(plain_tooltip(TOOLTIP))
        self.mode.setAccessibleName("Overlay")
        self.mode.activated.connect(self.refresh)
        self.header.insertWidget(1, self.mode)
        self.body.setContentsMargins(14, 6, 10, 6)
        self.view = self.plots[0].vb

    def refresh(self) -> None:
        cursor = self._cursor
        recipe = cursor.prepared.recipe
        marks = {"terrain": self._by_terrain, "footprint": self._by_footprint, "channel": self._by_channel}
        mode = self.mode.currentData()
        channel = "" if mode == "channel" else f", {recipe.channel_names[cursor.channel]}"
        panel = Panel(
            tuple(marks[mode]()),
            x_label=x_label(recipe),
            y_label=("Signal" if recipe.takes_curves else "Envelope") + channel,
            x_range=whole_span(recipe),
            metres_per_x=metres_per_x(cursor.state, recipe),
        )
        self.set_figure(Figure("Envelopes", (panel,)), keep_zoom=True)
        self.view.enableAutoRange(y=True)

    def _footprint_means(self) -> Floats:
        """(footprints, channels, points), NaN where a footprint lacks the channel."""
        curves = self._cursor.prepared.curves
        if self._averaged is not curves.values:
            cells = curves.footprint * len(curves.channels) + curves.channel
            present, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
            means = np.full(
                (len(curves.footprints) * len(curves.channels), len(curves.x)), np.nan, np.float32
            )
            for cell, first, count in zip(present, firsts, counts, strict=True):
                means[cell] = curves.values[first : first + count].sum(axis=0) / count
            self._averaged, self._means = (
                curves.values,
                means.reshape(len(curves.footprints), -1, len(curves.x)),
            )
        return self._means

    def _means_of(self, names: list[str], channel: int) -> Floats:
        places = [self._cursor.places[name] for name in names if name in self._cursor.places]
        means = self._footprint_means()[places, channel]
        return means[np.isfinite(means[:, self._cursor.prepared.curves.observed[channel].argmax()])]

    def _by_terrain(self) -> Iterator[Mark]:
        cursor = self._cursor
        summarised = (cursor.prepared, cursor.channel, cursor.state.excluded)
        if summarised != self._summarised:
            self._summarised, self._terrains = summarised, tuple(self._terrain_marks())
        yield from self._terrains
        for mean in self._means_of([cursor.name], cursor.channel):
            yield Line(cursor.prepared.curves.x, mean, cursor.name, width=1)

    def _terrain_marks(self) -> Iterator[Mark]:
        cursor = self._cursor
        x, excluded = cursor.prepared.curves.x, cursor.state.excluded
        for terrain, colour in (cursor.state.colours or {"": ICON_GREY}).items():
            names = [
                name for name, label in cursor.labels.items() if label == terrain and name not in excluded
            ]
            means = self._means_of(names, cursor.channel)
            if len(means):
                some = np.sort(means[:: len(means) // MOST_IN_RANGE + 1], axis=0)
                yield Band(x, some[len(some) // 10], some[-1 - len(some) // 10], colour=colour, opacity=0.1)
                yield Line(x, means.mean(axis=0), terrain or "all footprints", colour)

    def _by_footprint(self) -> Iterator[Mark]:
        cursor = self._cursor
        curves, selected, colours = cursor.prepared.curves, cursor.selected, cursor.state.colours
        if len(selected) == 1:
            rows = cursor.rows()
            for row in rows[:: len(rows) // MOST_LINES + 1]:
                yield Line(curves.x, curves.values[row], f"pings of {cursor.name}", cursor.colour, width=1)
            if cursor.echo is not None:
                yield Line(curves.x, curves.values[cursor.echo], f"ping {cursor.ping + 1}")
            return
        for name in selected[:: len(selected) // MOST_LINES + 1]:
            terrain = cursor.labels[name]
            for mean in self._means_of([name], cursor.channel):
                if name == cursor.name:
                    yield Line(curves.x, mean, name)
                else:
                    yield Line(
                        curves.x, mean, terrain or "no label", colours.get(terrain, ICON_GREY), width=1
                    )

    def _by_channel(self) -> Iterator[Mark]:
        curves = self._cursor.prepared.curves
        for channel, name in enumerate(curves.channels):
            means = self._means_of(self._cursor.selected, channel)
            if len(means):
                yield Line(curves.x, means.mean(axis=0), name, series_colour(FIRST_CHANNEL_COLOUR + channel))
