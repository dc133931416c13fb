"""How common the user expects each terrain to be."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QSpinBox, QWidget

from engine.arrays import Floats
from engine.report.colours import terrain_colours

from ...widgets.basics import button, column, label, row, swatch

MOST_WEIGHT = 1000


class PriorsPopup(QFrame):
    changed = Signal(object)  # a weight for each terrain, or None for the model's own priors

    def __init__(self, parent: QWidget, terrains: tuple[str, ...], priors: Floats, usual: Floats) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "card")
        self._usual = usual
        self.boxes: list[QSpinBox] = []
        self._shares: list[QLabel] = []
        grid, colours = QGridLayout(), terrain_colours(terrains)
        grid.setColumnStretch(1, 1)
        for place, terrain in enumerate(terrains):
            dot, box, share = QLabel(), QSpinBox(), label(role="muted")
            dot.setPixmap(swatch(colours[terrain]).pixmap(16, 16))
            box.setRange(0, MOST_WEIGHT)
            box.setKeyboardTracking(False)
            box.setAccessibleName(f"Weight of {terrain}")
            box.valueChanged.connect(self._announce)
            for at, widget in enumerate((dot, label(terrain), box, share)):
                grid.addWidget(widget, place, at)
            self.boxes.append(box)
            self._shares.append(share)
        self.usual_button = button("As in training", self._restore)
        self.equal_button = button("Equal", self._equalise)
        advice = "How common do you expect each terrain to be on this trip? 0 rules one out."
        layout = column(
            label(advice, "muted", wrap=True), grid, row(self.usual_button, self.equal_button, None)
        )
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)
        self._fill(priors)

    def _fill(self, priors: Floats) -> None:
        for box, prior in zip(self.boxes, priors, strict=True):
            box.blockSignals(True)
            box.setValue(max(round(100 * prior), int(prior > 0)))
            box.blockSignals(False)
        self._show_shares(priors)

    def _show_shares(self, weights: Floats) -> None:
        for share, weight in zip(self._shares, weights, strict=True):
            share.setText(f"{weight / weights.sum():.0%}" if weights.any() else "–")

    def _announce(self) -> None:
        weights = np.array([box.value() for box in self.boxes], float)
        self._show_shares(weights)
        if weights.any():
            self.changed.emit(tuple(weights.tolist()))

    def _restore(self) -> None:
        self._fill(self._usual)
        self.changed.emit(None)

    def _equalise(self) -> None:
        self._fill(np.full(len(self.boxes), 1 / len(self.boxes)))
        self._announce()
