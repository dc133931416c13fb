"""One ping's spectrum or spectrogram, with the bands."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal

from engine.signal.preview import FLOOR_DB, Trace, decibels_below_peak, spectrogram
from engine.signal.recipe import Band

from ...plots.style import pen, set_labels
from ...widgets.setting_editors import Choice
from .cursor import Cursor
from .parts import PlotCard, Stretch, whole_span

MODES = (("Spectrum", False), ("Spectrogram", True))
TOOLTIP = "The frequencies in this ping. In the spectrum, drag the edges of a shaded band to change it."
SPECTRUM_DETAIL = 40  # frequencies across the narrowest band
SPECTROGRAM_DETAIL = 8
SPECTROGRAM_RANGE_DB = 65
NARROWEST = 0.01  # of its centre, for a dragged band


class SpectrumView(PlotCard):
    band_dragged = Signal(object, object)  # the band as it was, and as it is now
    band_dropped = Signal(object, object)

    def __init__(self, cursor: Cursor) -> None:
        super().__init__("Frequencies", TOOLTIP)
        self._cursor = cursor
        self._trace: Trace | None = None
        self._zero = 0.0
        self._bands: Sequence[Band] = ()
        self.stretches: list[Stretch] = []
        self.mode = Choice()
        self.mode.offer(MODES, False)
        self.mode.setMinimumWidth(124)
        self.mode.setAccessibleName("Spectrum or spectrogram")
        self.mode.activated.connect(self._draw)
        self.header.addWidget(self.mode)
        self.body.setContentsMargins(14, 6, 10, 6)
        self.curve = pg.PlotCurveItem()
        self.image = pg.ImageItem(axisOrder="col-major")
        self.image.setLookupTable(pg.colormap.get("magma").getLookupTable(nPts=256))
        self.view.addItem(self.curve)
        self.view.addItem(self.image)

    def show_trace(self, trace: Trace | None, zero: float, bands: Sequence[Band]) -> None:
        self._trace, self._zero, self._bands = trace, zero, bands
        while len(self.stretches) < len(bands):
            self._add_stretch(len(self.stretches))
        self._draw()

    def go_home(self) -> None:
        recipe = self._cursor.prepared.recipe
        highest = 1.7 * max(band.high for band in self._bands) if self._bands else 1.0
        kilohertz = (0, min(highest, self._trace.sample_rate / 2 if self._trace else highest) / 1000)
        if self.mode.currentData():
            self.view.setRange(xRange=whole_span(recipe), yRange=kilohertz, padding=0)
        else:
            self.view.setRange(xRange=kilohertz, yRange=(0.8 * FLOOR_DB, 8), padding=0)

    def _add_stretch(self, place: int) -> None:
        stretch = Stretch("Drag to change this band.")
        stretch.sigRegionChanged.connect(lambda: self.band_dragged.emit(*self._dragged(place)))
        stretch.sigRegionChangeFinished.connect(lambda: self.band_dropped.emit(*self._dragged(place)))
        self.view.addItem(stretch)
        self.stretches.append(stretch)

    def _dragged(self, place: int) -> tuple[Band, Band]:
        band = self._bands[place]
        low, high = (1000 * edge for edge in self.stretches[place].getRegion())
        return band, Band(low, max(high, low + NARROWEST * band.centre), band.sweep_rate)

    def _draw(self) -> None:
        trace, timed, recipe = self._trace, self.mode.currentData(), self._cursor.prepared.recipe
        first, last = (self._zero + milliseconds / 1000 for milliseconds in whole_span(recipe))
        samples, start = trace.between(first, last) if trace else (np.zeros(0), 0.0)
        self.curve.setVisible(bool(len(samples)) and not timed)
        self.image.setVisible(bool(len(samples)) and timed)
        self.view.setMouseEnabled(y=timed)
        if timed:
            set_labels(self.plot, bottom="Time (ms)", left="Frequency (kHz)")
        else:
            set_labels(self.plot, bottom="Frequency (kHz)", left="Level (dB)")
        self._draw_bands(shown=not timed)
        self.go_home()
        if trace is None or not len(samples):
            return
        detail = SPECTROGRAM_DETAIL if timed else SPECTRUM_DETAIL
        frame = int(detail * trace.sample_rate / min(band.width for band in self._bands))
        hertz, power = spectrogram(samples, trace.sample_rate, max(min(frame, len(samples), 8192), 8))
        if timed:
            self.image.setImage(decibels_below_peak(power), levels=(-SPECTROGRAM_RANGE_DB, 0))
            length = 1000 * len(samples) / trace.sample_rate
            self.image.setRect(QRectF(1000 * (start - self._zero), 0, length, hertz[-1] / 1000))
        else:
            self.curve.setData(
                hertz / 1000, decibels_below_peak(power.mean(axis=0)), pen=pen(self._cursor.colour)
            )

    def _draw_bands(self, shown: bool) -> None:
        own = self._cursor.prepared.recipe.channels[self._cursor.channel].band
        for place, stretch in enumerate(self.stretches):
            stretch.setVisible(shown and place < len(self._bands))
            if place < len(self._bands):
                band = self._bands[place]
                stretch.setZValue(int(band == own))  # where two edges meet, this channel's is dragged
                stretch.blockSignals(True)
                stretch.setBounds((0, self._trace.sample_rate / 2000 if self._trace else None))
                stretch.show_span((band.low / 1000, band.high / 1000), 0.16 if band == own else 0.05)
