"""One comparison: its invitation, its progress and its stored result."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.settings import Settings
from engine.store.project import Result

from ...jobs import Job
from ...state.project import ProjectState
from ...widgets.basics import button, column, holder, label, row
from ...widgets.progress import JobProgress
from ..page import Placeholder
from .stored import record_type, same_analysis

if TYPE_CHECKING:
    from engine.workflows.prepare import Prepared


class Study(QWidget):
    changed = Signal()

    kind = ""
    title = ""
    question = ""
    explanation = ""

    def __init__(self, state: ProjectState) -> None:
        super().__init__()
        self.state = state
        self.job: Job | None = None
        self.notes: tuple[str, ...] = ()
        self._shown: Any = None
        self.progress, self.placeholder = JobProgress(), Placeholder()
        self.summary = label(wrap=True)
        self.again_button = button("Run again", self.run, icon_name="arrow-clockwise")
        self.header = row(self.summary, self.again_button)
        self.header.setStretch(0, 1)
        self.body = column(self.header)
        self._content = holder(self.body)
        layout = column(self.progress, self._content, self.placeholder)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    @property
    def result(self) -> Result | None:
        return self.state.results.current(self.kind)

    @property
    def can_run(self) -> bool:
        return self.state.recordings.ready and self.job is None

    @property
    def warnings(self) -> tuple[str, ...]:
        result = self.result
        if result is None or self.job is not None:
            return ()
        other = (
            ""
            if same_analysis(result.settings, self.state.settings)
            else f"“{result.title}” was made with other settings."
        )
        return (self.state.results.staleness(result), other, *self.notes)

    def run(self) -> None:
        if self.can_run:
            self.job = self.start(self.state.recordings.training(), self.state.settings)
            self.job.ended.connect(self._ended)
            self.changed.emit()

    def refresh(self) -> None:
        record, result = self.record(), self.result
        self.progress.follow(self.running_job())
        self.again_button.setEnabled(self.can_run)
        self._content.setVisible(record is not None)
        self.placeholder.setVisible(record is None)
        if record is not None:
            if record is not self._shown:
                if self._shown is None:
                    self.build()
                self._shown = record
                self.draw(record)
        elif self.job is not None:
            self.placeholder.present(self.question, self.explanation, icon_name="hourglass")
        elif result is not None and result.id not in self.state.results.problems:
            self.placeholder.present(f"Opening “{result.title}”…", icon_name="hourglass")
        else:
            text = self.state.results.problems[result.id] if result else self.explanation
            self.placeholder.present(self.question, text, "Run" if self.can_run else "", self.run, "scales")

    def running_job(self) -> Job | None:
        return self.job

    def record(self) -> Any:
        """What there is to show, if anything."""
        result = self.result
        return result and self.state.results.content(result, record_type(self.kind))

    def start(self, prepared: Prepared, settings: Settings) -> Job:
        raise NotImplementedError

    def build(self) -> None:
        """Add widgets to `body`, when there is first something to show."""
        raise NotImplementedError

    def draw(self, record: Any) -> None:
        raise NotImplementedError

    def _ended(self) -> None:
        self.job = None
        self.changed.emit()
