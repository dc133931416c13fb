"""An offline map of the classified footprints."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from engine.arrays import Floats
from engine.report.figure import Figure, Points

from ...plots.figure_view import FigureView
from ...plots.style import pen
from ...state.colours import colours_beside
from ...state.project import ProjectState

if TYPE_CHECKING:
    from engine.analysis.classify.classification import Classification

PICK_PIXELS = 14
TITLE_LETTERS = 75
CROWD_PIXELS = 220  # the side of a square that all the dots together may fill


class MapView(FigureView):
    """Hidden when no footprint has a position."""

    picked = Signal(int)  # a row of the classification

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, panel_height=110)
        self.metres: Floats = np.zeros((0, 2))
        self._ringed: list[int] = []
        self._rings = pg.ScatterPlotItem(size=19, brush=None)
        self.clicked.connect(self._pick)

    def show_map(self, classification: Classification, corrections: Mapping[str, str]) -> None:
        from engine.report.classify_figures import map_figure

        figure = map_figure(classification, corrections)
        self.setVisible(figure is not None)
        before, self.metres = self.metres, classification.map_metres()[0]
        if figure is None:
            return
        figure = _legible(figure, colours_beside(classification.terrains, corrections.values()))
        self.set_figure(figure, keep_zoom=np.array_equal(before, self.metres, equal_nan=True))
        if self._rings.scene() is None:
            self.plots[0].vb.addItem(self._rings, ignoreBounds=True)
            self._rings.setZValue(10)

    def for_export(self, figure: Figure) -> Figure:
        """Exports leave captions out, but this one says where on Earth the map is."""
        return replace(
            figure, panels=(replace(figure.panels[0], title=textwrap.fill(figure.caption, TITLE_LETTERS)),)
        )

    def ring(self, rows: list[int]) -> None:
        self._ringed, places = rows, self.metres[rows]
        self._rings.setData(pos=places[np.isfinite(places[:, 0])], pen=pen(None, 2))

    def _pick(self, _panel: int, east: float, north: float) -> None:
        pixels = np.hypot(*((self.metres - (east, north)) / self.plots[0].vb.viewPixelSize()).T)
        if np.nanmin(pixels) <= PICK_PIXELS:
            # Footprints can share a position, so each click there takes the next.
            nearest = np.flatnonzero(pixels == np.nanmin(pixels))
            later = nearest[nearest > max(self._ringed, default=-1)]
            self.picked.emit(int((later if len(later) else nearest)[0]))


def _legible(figure: Figure, colours: Mapping[str, str]) -> Figure:
    """Terrains that only the user named get colours, and a crowd gets dots too small to hide one another."""
    (panel,) = figure.panels
    room = max(CROWD_PIXELS / sum(len(mark.x) for mark in panel.marks if isinstance(mark, Points)) ** 0.5, 2)
    marks = (
        replace(mark, colour=mark.colour or colours[mark.name], size=min(mark.size, room))
        if isinstance(mark, Points)
        else mark
        for mark in panel.marks
    )
    return replace(figure, panels=(replace(panel, marks=tuple(marks)),))
