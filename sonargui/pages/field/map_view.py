"""An offline map of the classified footprints."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from engine.arrays import Floats

from ...plots.figure_view import FigureView
from ...plots.style import pen
from ...state.project import ProjectState

if TYPE_CHECKING:
    from engine.analysis.classify.classification import Classification

PICK_PIXELS = 14


class MapView(FigureView):
    """Hidden when no footprint has a position."""

    picked = Signal(int)  # a row of the classification

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, panel_height=110)
        self.metres: Floats = np.zeros((0, 2))
        self._rings = pg.ScatterPlotItem(size=19, brush=None)
        self.clicked.connect(self._pick)

    def show_map(self, classification: Classification, corrections: Mapping[str, str]) -> None:
        from engine.report.classify_figures import map_figure

        figure = map_figure(classification, corrections)
        self.setVisible(figure is not None)
        before, self.metres = self.metres, classification.map_metres()[0]
        if figure is None:
            return
        self.set_figure(figure, keep_zoom=np.array_equal(before, self.metres, equal_nan=True))
        if self._rings.scene() is None:
            self.plots[0].vb.addItem(self._rings, ignoreBounds=True)
            self._rings.setZValue(10)

    def ring(self, rows: list[int]) -> None:
        places = self.metres[rows]
        self._rings.setData(pos=places[np.isfinite(places[:, 0])], pen=pen(None, 2))

    def _pick(self, _panel: int, east: float, north: float) -> None:
        pixels = np.hypot(*((self.metres - (east, north)) / self.plots[0].vb.viewPixelSize()).T)
        if np.nanmin(pixels) <= PICK_PIXELS:
            self.picked.emit(int(np.nanargmin(pixels)))
