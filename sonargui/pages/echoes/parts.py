"""What the viewer's plots share."""

from collections.abc import Callable, Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsSceneMouseEvent

from engine.signal.recipe import Recipe

from ...plots.style import Canvas, colour, pen
from ...state.project import ProjectState
from ...theme import theme
from ...widgets.basics import Card, label, row

AXIS_WIDTH = 76  # the same in plots that lie above one another, so that their times line up
MARGIN = 0.06
HINT = "Drag to pan, and turn the wheel to zoom. Double-click to see everything."

Span = tuple[float, float]


class PanBox(pg.ViewBox):
    def __init__(self, go_home: Callable[[], None]) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self._go_home = go_home
        self.disableAutoRange()

    def mouseDoubleClickEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        self._go_home()


class PlotCard(Card):
    """One plot under a heading. Add controls to `header`."""

    def __init__(self, title: str, tooltip: str) -> None:
        super().__init__()
        self.title = label(title, "heading", tooltip=tooltip)
        self.header = row(self.title, None)
        self.canvas = Canvas()
        self.canvas.setStatusTip(HINT)
        self.canvas.setMinimumHeight(110)
        self.view = PanBox(self.go_home)
        self.plot = self.canvas.add_plot(view=self.view)
        self.body.setSpacing(2)
        self.body.setContentsMargins(14, 8, 10, 6)
        self.body.addLayout(self.header)
        self.body.addWidget(self.canvas, 1)

    def go_home(self) -> None:
        raise NotImplementedError


class Stretch(pg.LinearRegionItem):
    """A shaded stretch whose edges are dragged. Dragging inside it still pans the plot."""

    def __init__(self, tooltip: str) -> None:
        super().__init__(swapMode="block")
        self.movable = False
        for line in self.lines:
            line.setCursor(Qt.CursorShape.SizeHorCursor)
            line.setToolTip(tooltip)
            line.addMarker("<|>", 0.94, 7)

    def show_span(self, span: Span, opacity: float = 0.07) -> None:
        self.setBrush(colour(theme().accent, opacity))
        for line in self.lines:
            line.setPen(pen(theme().accent))
            line.setHoverPen(pen(theme().accent, 3))
        self.blockSignals(True)
        self.lines[1].setValue(max(span[1], self.lines[1].value()))  # or the edges would block each other
        self.setRegion(span)
        self.blockSignals(False)
        self.update()


def link_x(views: Sequence[pg.ViewBox]) -> None:
    """Keep ranges equal. pyqtgraph's own links match screen positions, which suits only stacked plots."""

    def follow(leader: pg.ViewBox, span: Span) -> None:
        for view in views:
            if view is not leader and view.viewRange()[0] != list(span):
                view.setXRange(*span, padding=0)

    for view in views:
        view.sigXRangeChanged.connect(follow)


def whole_span(recipe: Recipe) -> Span:
    """The echo window, with the pulse and some room to drag into."""
    first, last = float(recipe.x[0]), float(recipe.x[-1])
    if recipe.takes_curves:
        return first, last
    first = min(first, 0)
    return first - MARGIN * (last - first), last + MARGIN * (last - first)


def x_label(recipe: Recipe) -> str:
    return "Time (ms)" if recipe.x_unit == "ms" else "Position along the curve"


def metres_per_x(state: ProjectState, recipe: Recipe) -> float | None:
    return state.settings.echoes.metres_per_millisecond if recipe.x_unit == "ms" else None
