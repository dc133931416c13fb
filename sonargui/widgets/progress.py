"""A job's progress, with the ways to end it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from engine.progress import Progress

from ..jobs import Job
from ..words import duration
from .basics import button, column, label, row

STEPS = 1000


def describe(job: Job) -> str:
    if job.waiting:
        return f"{job.title}: waiting for its turn"
    if job.stopping:
        return "Stopping, and keeping what there is…"
    if job.progress is None:
        return f"{job.title}…"
    left = job.progress.seconds_left
    return f"{job.progress.stage}…" + (f" about {duration(left)} left" if left else "")


class ProgressBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)

    def show_progress(self, progress: Progress | None) -> None:
        known = progress is not None and bool(progress.total)
        self.setMaximum(STEPS if known else 0)
        if progress and progress.total:
            self.setValue(round(STEPS * min(progress.done / progress.total, 1)))


class JobProgress(QWidget):
    """Shows while the job that it follows lasts. Set `job.stoppable` first to offer "Stop and keep"."""

    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self._stage, self._bar = label(role="muted"), ProgressBar()
        self.stop_button = button(
            "Stop and keep", self._stop, icon_name="stop", tooltip="End now, and keep what there is so far."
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
