"""What the app is busy with, and whether the project is saved."""

from PySide6.QtWidgets import QStatusBar

from .state.project import ProjectState
from .widgets.basics import holder, label, row
from .widgets.progress import ProgressBar, describe
from .words import plain_tooltip

MESSAGE_MILLISECONDS = 10_000


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state: ProjectState | None = None
        self.compiling = label(
            "Tuning the calculations to this computer (first launch only)…",
            "muted",
            tooltip="This happens once, in the background. You can work meanwhile, a little more slowly.",
        )
        self.activity, self.saving = label(role="muted"), label(role="muted")
        self._bar = ProgressBar()
        self._bar.setFixedWidth(110)
        parts = row(None, self.compiling, self.activity, self._bar, self.saving, spacing=14)
        parts.setContentsMargins(0, 2, 10, 2)
        self.addPermanentWidget(holder(parts))
        self.compiling.hide()

    def follow(self, state: ProjectState) -> None:
        self._state = state
        for signal in (state.jobs.changed, state.jobs.progressed):
            signal.connect(self._show_jobs)
        for signal in (state.document.changed, state.document.saved):
            signal.connect(self._show_saving)
        state.announced.connect(self.announce)
        self._show_jobs()
        self._show_saving()

    def announce(self, message: str) -> None:
        self.showMessage(message, MESSAGE_MILLISECONDS)

    def _show_jobs(self) -> None:
        jobs = self._state.jobs.active if self._state else []
        self.activity.setVisible(bool(jobs))
        self._bar.setVisible(bool(jobs))
        if jobs:
            waiting = sum(job.waiting for job in jobs[1:])
            self.activity.setText(describe(jobs[0]) + (f" ({waiting} queued)" if waiting else ""))
            self._bar.show_progress(jobs[0].progress)

    def _show_saving(self) -> None:
        assert self._state is not None
        document = self._state.document
        saved = "" if document.path is None else "Saving…" if document.unsaved else "All changes saved"
        self.saving.setText("Not saved" if document.save_problem else saved)
        self.saving.setToolTip(plain_tooltip(document.save_problem or str(document.path or "")))
