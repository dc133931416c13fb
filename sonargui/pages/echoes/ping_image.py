"""Every ping as one row of an image, by terrain and footprint."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from ...plots.style import colour, pen, set_labels, show_range_axis
from ...theme import ICON_GREY, theme
from ...widgets.basics import label
from ...words import counted
from .cursor import Cursor
from .parts import AXIS_WIDTH, PlotCard, Span, metres_per_x, whole_span, x_label

MOST_ROWS = 700  # no more are drawn than a screen can show, so that any number of pings is as fast
MOST_COLUMNS = 1024
LEAST_NAMED = 0.05  # of the height, for a terrain's name to have room
LEVEL_ROWS = 200
EXCLUDED_BRIGHTNESS = 0.25
TOOLTIP = "Each row is one ping, brighter where the echo is louder. Click a row to look at that ping."


class PingImage(PlotCard):
    def __init__(self, cursor: Cursor) -> None:
        super().__init__("All pings", TOOLTIP)
        self._cursor = cursor
        self._shown: tuple[object, ...] = ()
        self._home: tuple[object, ...] = ()
        self.rows = np.zeros(0, np.int64)  # of the curves, from top to bottom
        self._brightness = np.zeros(0, np.float32)
        self._levels = (0.0, 1.0)
        self._strips: dict[pg.LinearRegionItem, str] = {}  # with their terrains' names
        self._count = label(role="muted")
        self.image = pg.ImageItem(axisOrder="row-major")
        self.image.setLookupTable(pg.colormap.get("magma").getLookupTable(nPts=256))
        self._footprint = pg.LinearRegionItem(orientation="horizontal", movable=False)
        self._ping = pg.InfiniteLine(angle=0, span=(0.98, 1))
        self._ping.addMarker("<|", 0.9, 10)
        self.trimmed = [pg.LinearRegionItem(pen=pg.mkPen(None), movable=False) for _ in range(2)]
        for item in (self.image, *self.trimmed, self._footprint, self._ping):
            self.view.addItem(item)
        self.header.addWidget(self._count)
        self.view.invertY(True)
        self.plot.getAxis("left").setWidth(AXIS_WIDTH)
        self.plot.getAxis("left").setStyle(hideOverlappingLabels=False)
        self.view.sigYRangeChanged.connect(self._draw)
        self.canvas.scene().sigMouseClicked.connect(self._on_click)

    def refresh(self) -> None:
        cursor = self._cursor
        prepared, state = cursor.prepared, cursor.state
        shown = (prepared, cursor.channel, state.excluded)
        if shown != self._shown:
            self._shown = shown
            self._arrange()
        set_labels(self.plot, bottom=x_label(prepared.recipe))
        show_range_axis(self.plot, metres_per_x(state, prepared.recipe))
        home = (len(self.rows), whole_span(prepared.recipe))
        if home != self._home:
            self._home = home
            self.go_home()
        if state.recordings.ready:
            self.preview_window(whole_span(prepared.recipe))
        self._mark()

    def preview_window(self, span: Span) -> None:
        """Fade what this echo window would cut off."""
        x = self._cursor.prepared.curves.x
        for veil, (start, end) in zip(self.trimmed, ((x[0], span[0]), (span[1], x[-1])), strict=True):
            veil.setVisible(bool(start < end))
            veil.setRegion((start, end))
            veil.setBrush(colour(theme().surface, 0.75))

    def go_home(self) -> None:
        span = whole_span(self._cursor.prepared.recipe)
        self.view.setRange(xRange=span, yRange=(0, max(len(self.rows), 1)), padding=0)

    def _arrange(self) -> None:
        cursor = self._cursor
        curves, excluded = cursor.prepared.curves, cursor.state.excluded
        terrain = curves.footprints.terrain_index % (
            len(curves.footprints.terrains) + 1
        )  # no label comes last
        rows = np.flatnonzero(curves.channel == cursor.channel)
        self.rows = rows[np.argsort(terrain[curves.footprint[rows]], kind="stable")]
        dimmed = np.array([name in excluded for name in curves.footprints.names])[curves.footprint[self.rows]]
        self._brightness = np.where(dimmed, EXCLUDED_BRIGHTNESS, 1).astype(np.float32)
        some = curves.values[rows[:: len(rows) // LEVEL_ROWS + 1]][:, curves.observed[cursor.channel]]
        if some.size:
            self._levels = (float(some.min()), float(np.quantile(some, 0.998)))
        self._count.setText(f"{counted(len(rows), 'ping')} in {curves.channels[cursor.channel]}")
        self.view.setLimits(yMin=0, yMax=max(len(rows), 1), minYRange=min(len(rows), 4))
        self._mark_terrains(terrain[curves.footprint[self.rows]])
        self._draw()

    def _mark_terrains(self, terrain_of_row: np.ndarray) -> None:
        names, colours = (*self._cursor.prepared.curves.footprints.terrains, ""), self._cursor.state.colours
        for strip in self._strips:
            self.view.removeItem(strip)
        self._strips = {}
        for terrain, first, count in zip(*np.unique(terrain_of_row, True, return_counts=True), strict=True):
            name = self.fontMetrics().elidedText(
                names[terrain] or "No label", Qt.TextElideMode.ElideRight, AXIS_WIDTH - 10
            )
            strip = pg.LinearRegionItem(
                (first, first + count), "horizontal", colours.get(names[terrain], ICON_GREY), pg.mkPen(None),
                movable=False, span=(0, 0.014),
            )  # fmt: skip
            self._strips[strip] = name
            self.view.addItem(strip)

    def _draw(self) -> None:
        top, bottom = np.clip(self.view.viewRange()[1], 0, len(self.rows))
        in_view = ((np.clip(strip.getRegion(), top, bottom), name) for strip, name in self._strips.items())
        ticks = [(span.mean(), name) for span, name in in_view if np.ptp(span) > LEAST_NAMED * (bottom - top)]
        self.plot.getAxis("left").setTicks([ticks])
        stride = int((bottom - top) // MOST_ROWS) + 1
        visible = slice(int(top) // stride * stride, int(np.ceil(bottom)), stride)
        if not len(self.rows[visible]):
            self.image.clear()
            return
        curves, (low, high) = self._cursor.prepared.curves, self._levels
        extent = np.flatnonzero(curves.observed[self._cursor.channel])
        columns = slice(extent[0], extent[-1] + 1, len(extent) // (MOST_COLUMNS + 1) + 1)
        values = curves.values[:, columns][self.rows[visible]]
        x = curves.x[columns]
        if np.ptp(np.diff(x)) > 0.01 * np.ptp(x) / len(x):  # an image has evenly spaced columns
            values = values[:, np.searchsorted(x, np.linspace(x[0], x[-1], len(x)))]
        shades = np.sqrt(np.clip((values - low) / ((high - low) or 1), 0, 1))
        shades *= 255 * self._brightness[visible, None]
        self.image.setImage(shades.astype(np.uint8), autoLevels=False, levels=None)
        self.image.setRect(QRectF(x[0], visible.start, x[-1] - x[0], len(values) * stride))

    def _mark(self) -> None:
        cursor = self._cursor
        footprint = cursor.prepared.curves.footprint[self.rows]
        own = np.flatnonzero(footprint == cursor.places.get(cursor.name, -1))
        self._footprint.setVisible(bool(len(own)))
        self._ping.setVisible(bool(len(own)))
        if not len(own):
            return
        self._footprint.setRegion((own[0], own[-1] + 1))
        self._footprint.setBrush(colour(theme().accent, 0.15))
        for line in self._footprint.lines:
            line.setPen(pen(theme().accent))
        self._ping.setPen(pen(theme().accent))
        self._ping.setValue(own[0] + cursor.ping + 0.5)
        top, bottom = self.view.viewRange()[1]
        if not top <= self._ping.value() <= bottom:
            self.view.translateBy(y=self._ping.value() - (top + bottom) / 2)

    def _on_click(self, event: pg.GraphicsScene.mouseEvents.MouseClickEvent) -> None:
        if not self.view.sceneBoundingRect().contains(event.scenePos()) or not len(self.rows):
            return
        row = self.rows[min(max(int(self.view.mapSceneToView(event.scenePos()).y()), 0), len(self.rows) - 1)]
        curves = self._cursor.prepared.curves
        self._cursor.go_to(curves.footprints.names[curves.footprint[row]], int(curves.ping[row]))
