"""Where a difference is large enough to matter: the Bayesian false discovery rate."""

import math

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox

from engine.analysis.effects import Effect
from engine.report.effect_figures import discovery_figure

from ...plots.style import pen
from ...theme import theme
from ...widgets.basics import Card, column, label, row, scrolling
from ...widgets.table_card import TableCard
from ...words import plain_tooltip
from .tab import Tab, offer

SIDE_WIDTH = 385


class SizeTab(Tab):
    title = "Size"
    purpose = "Where a difference is large enough to matter, at a false discovery rate"

    def build(self) -> None:
        self.choice = self.add_choice("Which difference", 20)
        self.threshold = _spin_box("The smallest difference that matters to you, in the envelope's units.")
        self.rate = _spin_box("The share of flagged points that may be smaller than the threshold.")
        self.rate.setRange(0.1, 50)
        self.rate.setDecimals(1)
        self.rate.setSuffix(" %")
        self.threshold.valueChanged.connect(self._commit_threshold)
        self.rate.valueChanged.connect(self._commit_rate)
        self.handles = [pg.InfiniteLine(angle=0, movable=True) for _ in range(2)]
        for handle in self.handles:
            handle.setZValue(10)
            handle.setCursor(Qt.CursorShape.SizeVerCursor)
            handle.sigDragged.connect(lambda line: self._show(abs(line.value()), keep_zoom=True))
            handle.sigPositionChangeFinished.connect(lambda line: self._commit_threshold(abs(line.value())))
        self.regions = TableCard(self.state, "Flagged regions")
        controls = Card(
            "What counts as large?",
            label("Drag either blue line, or type a threshold.", "muted", wrap=True),
            row(label("Threshold"), None, self.threshold),
            row(label("False discovery rate"), None, self.rate),
        )
        for card in (controls, self.regions):
            card.setFixedWidth(SIDE_WIDTH)
        side = column(controls, self.regions)
        side.setStretch(1, 1)
        self.setLayout(row(scrolling(self.view), side, spacing=12))
        self.state.settings_changed.connect(self._follow_settings)

    @property
    def effect(self) -> Effect | None:
        return next((one for one in self.effects.differences if one.title == self.choice.currentData()), None)

    def fill(self) -> None:
        clearest = self.effects.clearest
        offer(
            self.choice,
            [(effect.title, effect.title) for effect in self.effects.differences],
            clearest and clearest.title,
        )

    def draw(self) -> None:
        if effect := self.effect:
            self._show(effect.threshold_for(self.state.settings.inference.threshold), keep_zoom=False)

    def _follow_settings(self) -> None:
        if effect := self.effect:
            self._show(effect.threshold_for(self.state.settings.inference.threshold), keep_zoom=True)

    def _show(self, threshold: float, *, keep_zoom: bool) -> None:
        effect, rate = self.effect, self.state.settings.inference.false_discovery_rate
        assert effect is not None
        plot = self.view.plots[0] if self.view.plots else None
        if plot and keep_zoom:
            plot.vb.disableAutoRange()  # or the view would run away from the line being dragged
        self.view.set_figure(discovery_figure(self.effects, effect, threshold, rate), keep_zoom=keep_zoom)
        for handle, side in zip(self.handles, (1, -1), strict=True):
            if plot is None:
                self.view.plots[0].vb.addItem(handle, ignoreBounds=True)
            handle.setPen(pen(theme().accent, 2))
            handle.setHoverPen(pen(theme().accent, 4))
            if not handle.moving:
                handle.setValue(side * threshold)
        step = 10.0 ** (math.floor(math.log10(effect.threshold_for(None) or 1)) - 1)
        self.threshold.blockSignals(True)
        self.threshold.setDecimals(max(1 - round(math.log10(step)), 0))
        self.threshold.setSingleStep(step)
        self.threshold.setMaximum(max(1e5 * step, threshold))
        for box, value in ((self.threshold, threshold), (self.rate, 100 * rate)):
            box.blockSignals(True)
            box.setValue(value)
            box.blockSignals(False)
        regions = self.effects.discovered_regions(effect, threshold, rate)
        self.regions.set_table(
            regions,
            empty="Nowhere is the difference surely larger than this threshold.",
            hidden=("effect", "channel", "largest"),
        )

    def _commit_threshold(self, threshold: float) -> None:
        if effect := self.effect:
            shared = round(threshold, self.threshold.decimals()) * effect.per
            self.state.change_settings("Change the threshold", inference={"threshold": shared})

    def _commit_rate(self, percent: float) -> None:
        self.state.change_settings(
            "Change the false discovery rate", inference={"false_discovery_rate": percent / 100}
        )


def _spin_box(purpose: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setKeyboardTracking(False)
    box.setToolTip(plain_tooltip(purpose))
    box.setAccessibleName(purpose)
    box.setFixedWidth(120)
    return box
