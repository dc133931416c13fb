"""One ping as it was recorded, with its envelope, the echo window and the detection threshold."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.signal.preview import Trace

from ...plots.style import pen, set_labels
from ...theme import theme
from ...widgets.basics import label
from ...words import counted
from .cursor import Cursor
from .parts import AXIS_WIDTH, PlotCard, Span, Stretch, whole_span

MOST_POINTS = 3000
TOOLTIP = (
    "The recording in grey, and this channel's envelope in colour. Drag the upright lines to change the echo "
    "window, and the dashed line to change how loud a ping must be. Zoom out to see the other pings, each "
    "marked with a triangle."
)


class WaveformView(PlotCard):
    def __init__(self, cursor: Cursor) -> None:
        super().__init__("Waveform", TOOLTIP)
        self._cursor = cursor
        self._trace: Trace | None = None
        self._zero = 0.0
        self.caption = label(role="muted")
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.header.addWidget(self.caption, 100)
        self._samples, self._detected, self.envelope = (pg.PlotCurveItem() for _ in range(3))
        self.pings = pg.ScatterPlotItem(symbol="t1", size=9, pen=None)
        self.echo_window = Stretch("Drag to change the echo window.")
        self.threshold = pg.InfiniteLine(angle=0, movable=True)
        self.threshold.setCursor(Qt.CursorShape.SizeVerCursor)
        self.threshold.setToolTip("Drag to change the detection threshold.")
        for item in (
            self.echo_window,
            self._samples,
            self._detected,
            self.envelope,
            self.pings,
            self.threshold,
        ):
            self.view.addItem(item)
        self.view.setMouseEnabled(y=False)
        self.plot.getAxis("left").setWidth(AXIS_WIDTH)
        self.view.sigXRangeChanged.connect(self._draw)
        self.echo_window.sigRegionChanged.connect(self._describe_window)

    def show_trace(self, trace: Trace | None, zero: float, caption: str) -> None:
        """`zero` is the ping's time in the recording."""
        self._trace, self._zero = trace, zero
        found = (
            f" · {counted(len(trace.pings), 'ping')} found" if trace and trace.detected is not None else ""
        )
        self.caption.setText(caption + found)
        set_labels(self.plot, bottom="Time (ms)", left="Amplitude")
        self.threshold.setVisible(trace is not None and trace.detected is not None)
        self.threshold.setPen(pen(theme().danger, dashed=True))
        self.threshold.setHoverPen(pen(theme().danger, 3))
        if trace is not None and not self.threshold.moving:
            self.threshold.setValue(trace.threshold)
        self._draw()

    def show_window(self, span: Span) -> None:
        self.echo_window.show_span(span)

    def go_home(self) -> None:
        self.view.setXRange(*whole_span(self._cursor.prepared.recipe), padding=0)

    def _describe_window(self) -> None:
        start, end = self.echo_window.getRegion()
        metres = self._cursor.state.settings.echoes.metres_per_millisecond
        self.caption.setText(f"{start:.2f} to {end:.2f} ms, or {start * metres:.2f} to {end * metres:.2f} m")

    def _draw(self) -> None:
        trace = self._trace
        for item in (self._samples, self._detected, self.envelope, self.pings):
            item.setVisible(trace is not None)
        if trace is None:
            return
        first, last = self._zero + np.array(self.view.viewRange()[0]) / 1000
        samples, start = trace.between(first, last)
        self._set(self._samples, start + np.arange(len(samples)) / trace.sample_rate, samples)
        self._samples.setPen(pen(theme().faint))
        after, before = np.searchsorted(trace.seconds, [first, last])
        inside = slice(max(after - 1, 0), before + 1)
        self._set(self.envelope, trace.seconds[inside], trace.envelope[inside])
        self.envelope.setPen(pen(self._cursor.colour, 2 if before - after < MOST_POINTS else 1))
        self._detected.setVisible(trace.detected is not None and self.threshold.moving)
        if trace.detected is not None:
            self._set(self._detected, trace.seconds[inside], trace.detected[inside])
            self._detected.setPen(pen(theme().danger))
        top = 1.1 * float(max(np.abs(samples).max(initial=0), trace.envelope[inside].max(initial=0))) or 1.0
        if not self.threshold.moving:
            top = max(top, 1.1 * trace.threshold)
            self.view.setYRange(-top, top, padding=0)
            self.threshold.setBounds((top / 1e4, top))
        bottom = 0.93 * self.view.viewRange()[1][0]
        self.pings.setData(1000 * (trace.pings - self._zero), np.full(len(trace.pings), bottom))
        self.pings.setBrush(theme().danger)

    def _set(self, curve: pg.PlotCurveItem, seconds: np.ndarray, values: np.ndarray) -> None:
        """Many samples are drawn as their highs and lows."""
        if len(values) > MOST_POINTS:
            firsts = np.linspace(0, len(values), MOST_POINTS // 4, endpoint=False).astype(int)
            extremes = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
            seconds, values = np.repeat(seconds[firsts], 2), np.column_stack(extremes).ravel()
        curve.setData(1000 * (seconds - self._zero), values)
