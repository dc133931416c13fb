"""Reads the ping under the cursor for the waveform and spectrum, and previews what is dragged on them."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Qt

from engine.signal.echoes import ORIGIN
from engine.signal.preview import Excerpt, read_excerpt, trace_channel
from engine.signal.recipe import Band, Recipe

from .cursor import Cursor
from .spectrum import SpectrumView
from .waveform import WaveformView

JOB_KEY = "ping"
FILE_WIDTH = 110


class PingViews(QObject):
    def __init__(self, cursor: Cursor, parent: QObject) -> None:
        super().__init__(parent)
        self.waveform, self.spectrum = WaveformView(cursor), SpectrumView(cursor)
        self._cursor, self._state = cursor, cursor.state
        self._excerpt: Excerpt | None = None
        self._read_with: Recipe | None = None
        self.waveform.echo_window.sigRegionChangeFinished.connect(self._keep_window)
        self.waveform.threshold.sigDragged.connect(self._try_threshold)
        self.waveform.threshold.sigPositionChangeFinished.connect(self._keep_threshold)
        self.spectrum.band_dragged.connect(self._try_band)
        self.spectrum.band_dropped.connect(self._keep_band)

    def refresh(self) -> None:
        cursor, recipe, origin = self._cursor, self._recipe, self._origin
        self.waveform.show_window((float(recipe.x[0]), float(recipe.x[-1])))
        if self._excerpt and self._read_with is recipe and self._excerpt.holds(cursor.name, origin, recipe):
            self._state.jobs.cancel(JOB_KEY)
            self._show(recipe)
            return
        footprint = next(one for one in cursor.prepared.survey.footprints if one.name == cursor.name)
        self._excerpt, self._read_with = None, recipe
        self._state.jobs.start(
            "Reading a ping",
            lambda _: read_excerpt(footprint, origin, recipe),
            self._on_read,
            on_failed=self._on_failed,
            key=JOB_KEY,
        )

    @property
    def _recipe(self) -> Recipe:
        return self._cursor.prepared.recipe

    @property
    def _origin(self) -> np.void:
        """A footprint without pings is shown from its start."""
        echo = self._cursor.echo
        return np.array([(0, -1, 0.0)], ORIGIN)[0] if echo is None else self._cursor.prepared.origins[echo]

    @property
    def _bands(self) -> list[Band]:
        """Those of this channel's track."""
        source = self._recipe.channels[self._cursor.channel].source
        return [one.band for one in self._recipe.channels if one.band and one.source == source]

    def _on_read(self, excerpt: Excerpt) -> None:
        if self._read_with is self._recipe:
            self._excerpt = excerpt
            self._show(self._recipe)

    def _on_failed(self, error: Exception) -> None:
        self.waveform.show_trace(None, 0, str(error))
        self.spectrum.show_trace(None, 0, self._bands)

    def _show(self, recipe: Recipe) -> None:
        """Another recipe than the project's is a preview."""
        if self._excerpt is None:
            return
        trace, zero = (
            trace_channel(self._excerpt, recipe, self._cursor.channel),
            float(self._origin["seconds"]),
        )
        row = self._excerpt.clip.row
        file = self.waveform.fontMetrics().elidedText(
            self._excerpt.file, Qt.TextElideMode.ElideMiddle, FILE_WIDTH
        )
        place = f"at {zero:.3f} s" if row is None else f"ping {row + 1}"
        self.waveform.show_trace(trace, zero, f"{file}, {place}" if trace else "Not recorded")
        if recipe is self._recipe:
            self.spectrum.show_trace(trace, zero, self._bands)

    def _keep_window(self) -> None:
        start, end = (_rounded(edge) for edge in self.waveform.echo_window.getRegion())
        if start < end:
            self._state.change_settings(
                "Move the echo window", echoes={"window_start": start, "window_end": end}
            )
        else:
            self.refresh()

    def _try_threshold(self) -> None:
        triggers = (replace(one, threshold=self.waveform.threshold.value()) for one in self._recipe.triggers)
        self._show(replace(self._recipe, triggers=tuple(triggers)))

    def _keep_threshold(self) -> None:
        threshold = _rounded(self.waveform.threshold.value())
        self._state.change_settings("Move the detection threshold", echoes={"threshold": threshold})

    def _with_band(self, old: Band, new: Band) -> Recipe:
        channels = (replace(one, band=new) if one.band == old else one for one in self._recipe.channels)
        return replace(self._recipe, channels=tuple(channels))

    def _try_band(self, old: Band, new: Band) -> None:
        self._show(self._with_band(old, new))

    def _keep_band(self, old: Band, new: Band) -> None:
        carriers = [old]  # tracks that hear the same carrier share one band
        for band in filter(None, (channel.band for channel in self._recipe.channels)):
            if all(abs(band.centre - other.centre) > band.width / 4 for other in carriers):
                carriers.append(band)
        bands = sorted([new, *carriers[1:]], key=lambda band: band.low)
        texts = tuple(f"{_kilohertz(band.low)}-{_kilohertz(band.high)}" for band in bands)
        self._state.change_settings("Move a band", echoes={"bands": texts})


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _kilohertz(hertz: float) -> str:
    return np.format_float_positional(_rounded(hertz / 1000), trim="-")
