"""Shows a Figure, and exports it for a journal."""

import html
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGraphicsItem, QLabel, QSizePolicy

from engine.report.colours import FLAGGED
from engine.report.figure import Band, Cells, Figure, Line, Mark, Panel, Points, Rule, Spans

from ..errors import contained
from ..state.project import ProjectState
from ..theme import theme
from ..widgets import dialogs
from ..widgets.basics import Card, button, label, row
from .marks import items_for
from .style import Canvas, ZoomBox, set_labels, show_range_axis

FIGURE_FILES = "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"
LEGEND_GAP = 14
AXIS_WIDTH = 80


class FigureView(Card):
    """`plots` has one pyqtgraph plot for each panel. Items that you add there outlive `set_figure`
    as long as the number of panels and columns stays the same."""

    clicked = Signal(int, float, float)  # panel, x, y
    cell_clicked = Signal(int, int, int)  # panel, row, column

    def __init__(self, state: ProjectState, figure: Figure | None = None, *, panel_height: int = 150) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self.plots: list[pg.PlotItem] = []
        self._state, self._panel_height = state, panel_height
        self._items: list[list[QGraphicsItem]] = []
        self._columns = 0
        self.canvas = Canvas()
        self.canvas.scene().sigMouseClicked.connect(self._on_click)
        self._title, self._caption = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        tooltip = "Save as PDF, SVG or PNG for a paper, with its data as CSV."
        self.export_button = button("Export", self.export, icon_name="export", role="quiet", tooltip=tooltip)
        self._unzoom = button("Show all", self._go_home, icon_name="arrows-out", role="quiet")
        self._unzoom.hide()
        self._legend_beside = QLabel(textFormat=Qt.TextFormat.RichText, indent=LEGEND_GAP)
        self._legend_beside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._names = row(self._title, self._legend_beside, spacing=0)
        self._names.setStretch(1, 1)
        self.header = row(self._names, self._unzoom, self.export_button)  # insert a figure's controls at 1
        self.header.setStretch(0, 1)
        self.body.setSpacing(4)
        self.body.setContentsMargins(14, 8, 10, 10)
        self.body.addLayout(self.header)
        self.body.addWidget(self._legend)
        self.body.addWidget(self.canvas, 1)
        self.body.addWidget(self._caption)
        self.set_figure(figure)

    def set_figure(self, figure: Figure | None, *, keep_zoom: bool = False) -> None:
        self.figure = figure
        shown = figure or Figure("", ())
        self._title.setText(shown.title)
        self._caption.setText(shown.caption)
        self._caption.setVisible(bool(shown.caption))
        self._legend.setText(_legend(shown))
        self._legend_beside.setText(self._legend.text())
        self._place_legend()
        self.export_button.setEnabled(any(panel.marks for panel in shown.panels))
        rearranged = self._arrange(len(shown.panels), max(1, min(shown.columns, len(shown.panels))))
        for place, (plot, items, panel) in enumerate(zip(self.plots, self._items, shown.panels, strict=True)):
            repeated = place % self._columns and panel.y_label == shown.panels[place - 1].y_label
            _draw(plot, items, replace(panel, y_label="") if repeated else panel)
            if rearranged or not keep_zoom:
                plot.vb.go_home()
        self._fit_titles()

    def blank(self) -> None:
        """Empty the panels, and keep their axes."""
        if figure := self.figure:
            panels = tuple(replace(panel, marks=()) for panel in figure.panels)
            self.set_figure(replace(figure, panels=panels, caption=""))

    def for_export(self, figure: Figure) -> Figure:
        return figure

    def export(self) -> None:
        if self.figure is None:
            return
        figure, state = self.for_export(self.figure), self._state
        if path := dialogs.choose_target(self, "Export figure", figure.title, FIGURE_FILES, state.own_files):
            state.jobs.start(
                "Exporting the figure",
                lambda _: _save(figure, path),
                lambda data: state.announced.emit(f"Saved {path.name}, with its data in {data.name}"),
            )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and getattr(self, "figure", None):
            with contained():
                self.set_figure(self.figure, keep_zoom=True)
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        with contained():
            self._place_legend()
            self._fit_titles()

    def _fit_titles(self) -> None:
        """A long title would widen its panel at the others' cost."""
        room = max(self.width() // max(self._columns, 1) - AXIS_WIDTH, 2 * AXIS_WIDTH)
        for plot, panel in zip(self.plots, self.figure.panels if self.figure else (), strict=False):
            set_labels(
                plot, title=self.fontMetrics().elidedText(panel.title, Qt.TextElideMode.ElideMiddle, room)
            )

    def _place_legend(self) -> None:
        """Beside the title where there is room, since laptop screens are short."""
        controls = (self.header.itemAt(place) for place in range(1, self.header.count()))
        taken = sum(item.sizeHint().width() + 8 for item in controls if item and not item.isEmpty())
        title = self._title.fontMetrics().horizontalAdvance(self._title.text())
        room = self.width() - taken - title - 3 * LEGEND_GAP
        beside = bool(self._legend.text()) and self._legend_beside.sizeHint().width() <= room
        self._title.setWordWrap(not beside)
        self._legend_beside.setVisible(beside)
        self._legend.setVisible(bool(self._legend.text()) and not beside)

    def _go_home(self) -> None:
        for plot in self.plots:
            plot.vb.go_home()

    def _arrange(self, count: int, columns: int) -> bool:
        if (count, columns) == (len(self.plots), self._columns):
            return False
        self.canvas.ci.clear()
        for plot in self.plots:
            plot.deleteLater()
        self.plots = [self.canvas.add_plot(*divmod(place, columns), ZoomBox()) for place in range(count)]
        for plot in self.plots:
            plot.vb.zoomed.connect(self._unzoom.setVisible)
        self._items, self._columns = [[] for _ in range(count)], columns
        self.canvas.setMinimumHeight(self._panel_height * -(-count // columns))
        return True

    def _on_click(self, event: pg.GraphicsScene.mouseEvents.MouseClickEvent) -> None:
        for place, (plot, panel) in enumerate(
            zip(self.plots, self.figure.panels if self.figure else (), strict=True)
        ):
            if plot.vb.sceneBoundingRect().contains(event.scenePos()):
                point = plot.vb.mapSceneToView(event.scenePos())
                cell, shape = (round(point.y()), round(point.x())), _matrix_shape(panel)
                self.clicked.emit(place, point.x(), point.y())
                if shape and 0 <= cell[0] < shape[0] and 0 <= cell[1] < shape[1]:
                    self.cell_clicked.emit(place, *cell)
                return


def _save(figure: Figure, path: Path) -> Path:
    from engine.report.export import save_figure

    return save_figure(figure, path)


def _matrix_shape(panel: Panel) -> tuple[int, ...]:
    return next((mark.values.shape for mark in panel.marks if isinstance(mark, Cells)), ())


def _draw(plot: pg.PlotItem, items: list[QGraphicsItem], panel: Panel) -> None:
    view = plot.vb
    for item in items:
        view.removeItem(item)
    items[:] = [item for mark in panel.marks for item in items_for(mark, panel.log_y)]
    for item in items:
        view.addItem(item)
    set_labels(plot, bottom=panel.x_label, left=panel.y_label)
    show_range_axis(plot, panel.metres_per_x)
    plot.getAxis("left").setLogMode(panel.log_y)
    for side, names in (("bottom", panel.x_ticks), ("left", panel.y_ticks)):
        plot.getAxis(side).set_names(names)
    shape = _matrix_shape(panel)
    y_range = tuple(np.log10(panel.y_range)) if panel.y_range and panel.log_y else panel.y_range
    view.invertY(bool(shape) or bool(y_range and y_range[0] > y_range[1]))
    view.setCursor(Qt.CursorShape.ArrowCursor if shape else Qt.CursorShape.CrossCursor)
    view.setAspectLocked(panel.equal_scales)
    view.setMouseEnabled(not shape, not shape)
    view.home = (
        panel.x_range or _around(shape[1] if shape else len(panel.x_ticks)),
        y_range or _around(shape[0] if shape else len(panel.y_ticks)),
    )


def _around(categories: int) -> tuple[float, float] | None:
    return (-0.5, categories - 0.5) if categories else None


def _legend(figure: Figure) -> str:
    named = (mark for panel in figure.panels for mark in panel.marks if mark.name)
    entries: dict[tuple[str, str | None], str] = {}
    for mark in named:
        if not isinstance(mark, Cells) and not (isinstance(mark, Spans) and not mark.ranges):
            name = html.escape(mark.name).replace(" ", "&nbsp;")
            entries.setdefault((mark.name, getattr(mark, "colour", None)), f"{_key(mark)}&nbsp;{name}")
    return " &nbsp;&nbsp; ".join(entries.values())


def _key(mark: Mark) -> str:
    shade = pg.mkColor(getattr(mark, "colour", None) or (FLAGGED if isinstance(mark, Spans) else theme().ink))
    if isinstance(mark, Band | Spans):
        shade.setAlphaF(min(0.2 + 1.8 * mark.opacity, 0.85) if isinstance(mark, Band) else 0.45)
    dashed = isinstance(mark, Rule) or (isinstance(mark, Line) and mark.dashed)
    symbol = "╍" if dashed else "━" if isinstance(mark, Line) else "●" if isinstance(mark, Points) else "■"
    return f"<span style='color:{shade.name(shade.NameFormat.HexArgb)}'>{symbol}</span>"
