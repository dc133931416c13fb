"""pyqtgraph in the house style."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsSceneMouseEvent, QGraphicsSceneWheelEvent

from ..theme import theme
from .axes import Axis, RangeAxis

SIDES = ("left", "bottom", "top", "right")


def colour(name: str | None, opacity: float = 1.0) -> QColor:
    """None is the theme's ink."""
    shade = QColor(name or theme().ink)
    shade.setAlphaF(opacity)
    return shade


def pen(name: str | None, width: float = 1.0, *, opacity: float = 1.0, dashed: bool = False) -> QPen:
    """Pens wider than 1 are slow to draw, except by a `Curve`."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(colour(name, opacity), width=width, style=style)


def set_labels(plot: pg.PlotItem, *, title: str | None = None, **sides: str) -> None:
    """As `set_labels(plot, bottom="Time (ms)")`. pyqtgraph reads labels as HTML, so they are escaped here."""
    for side, text in sides.items():
        axis = plot.getAxis(side)
        if axis.labelText != html.escape(text):
            axis.setLabel(html.escape(text))
    if title is not None:
        markup = f"<span style='font-weight:600'>{html.escape(title)}</span>" if title else None
        plot.setTitle(markup, color=theme().ink, size=f"{QApplication.font().pointSizeF()}pt", justify="left")
        if title:
            plot.layout.setRowFixedHeight(0, QApplication.font().pointSizeF() * 2.4)


def show_range_axis(plot: pg.PlotItem, metres_per_x: float | None) -> None:
    """Metres along the top, over a bottom axis in milliseconds."""
    plot.showAxis("top", bool(metres_per_x))
    if metres_per_x:
        plot.getAxis("top").setScale(metres_per_x)


class Curve(pg.PlotCurveItem):
    """A smooth line of any width. Qt strokes a wide, jagged path a hundred times more slowly than a
    hairline, so this draws a few hairlines side by side."""

    def paint(self, painter: QPainter, *_: object) -> None:
        stroke = QPen(self.opts["pen"])
        ratio = painter.device().devicePixelRatio()
        spread = (stroke.widthF() * ratio - 1) / 2  # in the screen's pixels
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        shifts = [0j]
        if spread > 0:
            if stroke.style() != Qt.PenStyle.SolidLine:
                stroke.setDashPattern([length * (2 * spread + 1) for length in stroke.dashPattern()])
            passes = 3 + int(4 * spread) // 2 * 2
            shifts = [spread / ratio * 1j ** (4 * turn / passes) for turn in range(passes)]
            shade = stroke.color()
            overlap = passes / (2 * spread + 1)
            shade.setAlphaF(1 - (1 - min(shade.alphaF(), 0.98)) ** (1 / overlap))
            stroke.setColor(shade)
            stroke.setWidthF(0)
        painter.setPen(stroke)
        to_screen, path = painter.transform(), self.getPath()
        for shift in shifts:
            painter.setTransform(to_screen * QTransform.fromTranslate(shift.real, shift.imag))
            painter.drawPath(path)
        painter.setTransform(to_screen)


class ZoomBox(pg.ViewBox):
    """Drag a box to zoom, and double-click to see everything. The plain wheel scrolls the page."""

    zoomed = Signal(bool)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0.03)
        self.setMouseMode(self.RectMode)
        self.sigRangeChangedManually.connect(lambda: self.zoomed.emit(True))
        self.home: tuple[tuple[float, float] | None, tuple[float, float] | None] = (None, None)

    def go_home(self) -> None:
        for axis, (limits, set_range) in enumerate(
            zip(self.home, (self.setXRange, self.setYRange), strict=True)
        ):
            if limits:
                set_range(*limits, padding=0)
            else:
                self.enableAutoRange(axis)
        self.zoomed.emit(False)

    def wheelEvent(self, event: QGraphicsSceneWheelEvent, axis: int | None = None) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event, axis)
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        self.go_home()


class Canvas(pg.GraphicsLayoutWidget):
    """A grid of plots whose background and axes follow the theme. Put it in a Card."""

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setBackground(theme().surface)
        self.ci.setContentsMargins(0, 2, 6, 0)
        self.ci.layout.setHorizontalSpacing(10)
        self.ci.layout.setVerticalSpacing(4)

    def add_plot(self, row: int = 0, column: int = 0, view: pg.ViewBox | None = None) -> pg.PlotItem:
        """The usual view pans by dragging and zooms with the wheel."""
        axes = {"left": Axis("left"), "bottom": Axis("bottom"), "top": RangeAxis("top")}
        plot = self.ci.addPlot(row, column, viewBox=view, axisItems=axes, enableMenu=False)
        plot.hideAxis("top")
        plot.hideButtons()
        for side in SIDES:
            axis = plot.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickLength=4, maxTickLevel=0, maxTextLevel=0, tickAlpha=255)
            axis.setTickDensity(1.4)
        _colour_axes(plot)
        return plot

    def sizeHint(self) -> QSize:
        return self.minimumSize().expandedTo(QSize(240, 120))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and "ci" in vars(self):
            self.setBackground(theme().surface)
            for item in self.ci.items:
                if isinstance(item, pg.PlotItem):
                    _colour_axes(item)
        super().changeEvent(event)


def _colour_axes(plot: pg.PlotItem) -> None:
    for side in SIDES:
        plot.getAxis(side).setPen(theme().faint)
        plot.getAxis(side).setTextPen(theme().muted)
    if plot.titleLabel.text:
        plot.titleLabel.setText(plot.titleLabel.text, color=theme().ink)
