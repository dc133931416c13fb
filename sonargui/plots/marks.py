"""A figure's marks as pyqtgraph items."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from engine.arrays import Floats
from engine.report.colours import FLAGGED
from engine.report.figure import Band, Bars, Cells, Line, Mark, Points, Rule, Spans

from ..theme import theme
from .style import Curve, colour, pen

SPAN_OPACITY = 0.25


def items_for(mark: Mark, log_y: bool) -> list[QGraphicsItem]:
    def height(values: Floats) -> Floats:
        values = np.asarray(values, dtype=float)
        return np.log10(np.where(values > 0, values, np.nan)) if log_y else values

    match mark:
        case Line():
            return [_curve(mark, height(mark.y))]
        case Band():
            return [_Area(np.asarray(mark.x, dtype=float), height(mark.lower), height(mark.upper), mark)]
        case Points():
            dots = pg.ScatterPlotItem(
                mark.x, height(mark.y), size=mark.size, pen=None, brush=colour(mark.colour)
            )
            if mark.lower is None or mark.upper is None:
                return [dots]
            ends = np.column_stack([height(mark.lower), height(mark.upper)]).ravel()
            return [
                Curve(np.repeat(mark.x, 2), ends, connect="pairs", pen=pen(mark.colour, 1.5)),
                dots,
            ]
        case Bars():
            tops = np.nan_to_num(height(mark.y))
            shape = {"x": np.asarray(mark.x), "height": tops, "width": mark.width}
            return (
                [pg.BarGraphItem(**shape, brush=colour(mark.colour), pen=pg.mkPen(None))] if len(tops) else []
            )
        case Spans():
            return [_span(limits, mark.colour) for limits in mark.ranges]
        case Rule():
            screen_pixels = QGuiApplication.primaryScreen().devicePixelRatio()
            at = mark.at if mark.vertical else float(height(np.array(mark.at)))
            return [
                pg.InfiniteLine(
                    at, 90 if mark.vertical else 0, pen=pen(theme().faint, screen_pixels, dashed=True)
                )
            ]
        case Cells():
            return _cells(mark)


def _curve(line: Line, y: Floats) -> pg.PlotCurveItem:
    stroke = pen(line.colour, line.width, opacity=line.opacity, dashed=line.dashed)
    return Curve(np.asarray(line.x, dtype=float), y, pen=stroke, connect="finite")


def _span(limits: tuple[float, float], name: str | None) -> pg.LinearRegionItem:
    shade = colour(name or FLAGGED, SPAN_OPACITY)
    span = pg.LinearRegionItem(limits, movable=False, brush=shade, pen=pg.mkPen(shade))
    span.setZValue(-10)
    return span


def _cells(cells: Cells) -> list[QGraphicsItem]:
    finite = cells.values[np.isfinite(cells.values)]
    lowest, spread = (finite.min(), np.ptp(finite)) if finite.size else (0, 0)
    items: list[QGraphicsItem] = []
    for (row, column), value in np.ndenumerate(cells.values):
        if np.isfinite(value):
            depth = float((value - lowest) / spread) if spread else 0.5
            tile = QGraphicsRectItem(column - 0.48, row - 0.48, 0.96, 0.96)
            tile.setPen(pg.mkPen(None))
            tile.setBrush(colour(theme().accent_fill, 0.07 + 0.93 * depth))
            ink = "white" if depth > 0.6 else theme().ink
            text = pg.TextItem(format(value, cells.number_format), color=ink, anchor=(0.5, 0.5))
            text.setPos(column, row)
            items += [tile, text]
    return items


class _Area(pg.GraphicsObject):
    """The space between two curves, with gaps where either is missing."""

    def __init__(self, x: Floats, lower: Floats, upper: Floats, band: Band) -> None:
        super().__init__()
        known = np.flatnonzero(np.isfinite(lower) & np.isfinite(upper))
        self._path = pg.QtGui.QPainterPath()
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
            if len(run):
                outline = np.r_[x[run], x[run][::-1]], np.r_[lower[run], upper[run][::-1]]
                self._path.addPath(pg.arrayToQPath(*outline))
        self._fill = colour(band.colour, band.opacity)
        self._bounds = self._path.boundingRect()

    def boundingRect(self) -> pg.QtCore.QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._fill)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.drawPath(self._path)
