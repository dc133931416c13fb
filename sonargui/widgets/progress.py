"""A job's progress, with the ways to end it."""

import math
import time

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.progress import Progress

from ..jobs import Job
from ..theme import theme
from ..words import duration
from .basics import button, column, label, row

FRAME_MILLISECONDS = 125


def describe(job: Job) -> str:
    if job.waiting:
        return f"{job.title}: waiting for its turn"
    if job.stopping:
        return "Stopping, and keeping what there is…"
    if job.progress is None:
        return f"{job.title}…"
    left = job.progress.seconds_left
    return f"{job.progress.stage}…" + (f" about {duration(left)} left" if left else "")


class ProgressBar(QWidget):
    """Qt's own bar redraws sixty times a second when the end is unknown, which a laptop's fit would feel."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Progress")
        self.setFixedHeight(6)
        self._share: float | None = None
        self._painted: float | None = None
        self._animation = QTimer(self, interval=FRAME_MILLISECONDS)
        self._animation.timeout.connect(self._next_frame)

    def show_progress(self, progress: Progress | None) -> None:
        self._share = min(progress.done / progress.total, 1) if progress and progress.total else None

    def _next_frame(self) -> None:
        if self._share is None or self._share != self._painted:
            self._painted = self._share
            self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._animation.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._animation.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        start, length = 0.0, self._share
        if length is None:
            start, length = 0.375 * (1 - math.cos(1.5 * time.monotonic())), 0.25
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for shade, left, width in ((theme().border, 0.0, 1.0), (theme().accent_fill, start, length)):
                painter.setBrush(QColor(shade))
                painter.drawRoundedRect(QRectF(left * self.width(), 0, width * self.width(), 6), 3, 3)


class JobProgress(QWidget):
    """Shows while the job that it follows lasts. Set `job.stoppable` first to offer "Stop and keep"."""

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self._stage, self._bar = label(role="muted"), ProgressBar()
        self._stage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.stop_button = button(
            "Stop and keep",
            self._stop,
            icon_name="stop-circle",
            tooltip="End now, and keep what there is so far.",
        )
        self.discard_button = button(
            "Discard", self._discard, icon_name="x", tooltip="End now, and keep nothing."
        )
        line = row(column(self._stage, self._bar, spacing=5), self.stop_button, self.discard_button)
        line.setStretch(0, 1)
        self.setLayout(line)
        self.hide()

    def follow(self, job: Job | None) -> None:
        if job is not self.job:
            if self.job:
                self.job.progressed.disconnect(self._update)
                self.job.ended.disconnect(self._forget)
            self.job = job
            if job:
                job.progressed.connect(self._update)
                job.ended.connect(self._forget)
        self._update()

    def _update(self) -> None:
        job = self.job
        self.setVisible(job is not None and not job.cancelled)
        if job:
            self._stage.setText(describe(job))
            self._bar.show_progress(job.progress)
            self.stop_button.setVisible(job.stoppable)
            self.stop_button.setEnabled(not job.waiting and not job.stopping)

    def _forget(self) -> None:
        self.follow(None)

    def _stop(self) -> None:
        if self.job:
            self.job.stop()
            self._update()

    def _discard(self) -> None:
        if self.job:
            self.job.cancel()
            self._update()
