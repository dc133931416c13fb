"""Axes that word their ticks."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGraphicsSceneResizeEvent

WIDEST_NAME = 150  # pixels, beside a plot


class Axis(pg.AxisItem):
    """Large numbers are written out, and the names of categories are shortened to fit."""

    names: tuple[str, ...] = ()

    def set_names(self, names: tuple[str, ...]) -> None:
        """For the positions 0, 1, 2 and so on. With none, the axis shows numbers."""
        if names or self.names:
            self.names = names
            upright = self.orientation in ("left", "right")
            room = WIDEST_NAME if upright else int(self.geometry().width()) // max(len(names), 1) - 4
            metrics = QFontMetrics(self.font())
            shortened = (metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room) for name in names)
            self.setTicks([list(enumerate(shortened))] if names else None)

    def resizeEvent(self, event: QGraphicsSceneResizeEvent | None = None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.set_names(self.names)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        largest = max((abs(value * scale) for value in values), default=0)
        if not self.logMode and spacing * scale >= 1 and 1e4 <= largest < 1e9:
            return [f"{value * scale:,.0f}" for value in values]
        return super().tickStrings(values, scale, spacing)


class RangeAxis(Axis):
    """Each number carries its unit, which saves the height of a label."""

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{text} m" for text in super().tickStrings(values, scale, spacing)]
