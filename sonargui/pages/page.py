"""What every page shares: a heading, warnings, and something helpful when there is nothing to show."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QStackedWidget, QWidget

from engine.errors import AmbiguousInput

from ..errors import contained
from ..jobs import Job
from ..state.project import ProjectState
from ..state.results import MODEL
from ..theme import icon
from ..widgets.banner import Banner
from ..widgets.basics import button, column, holder, label, row
from ..widgets.progress import JobProgress
from ..widgets.relink import relink
from ..words import plain_caption

if TYPE_CHECKING:
    from engine.fitted import Model, SelectionModel

PLACEHOLDER_WIDTH = 460


class Page(QWidget):
    """Build widgets into `body` in `__init__`, name the signals to `watch`, and fill them in `refresh`."""

    def __init__(self, state: ProjectState, title: str, subtitle: str) -> None:
        super().__init__()
        self.state = state
        self.body = column()
        self.tools = row()  # the page's main buttons, at its top right
        self.banner = Banner()
        self.placeholder = Placeholder()
        self._content = holder(self.body)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._content)
        self._stack.addWidget(self.placeholder)
        self._outdated = True
        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self._refresh_if_seen)

        heading = column(label(title, "title"), label(subtitle, "muted", wrap=True), spacing=1)
        header = row(heading, self.tools)
        header.setStretch(0, 1)
        layout = column(header, self.banner, self._stack)
        layout.setStretchFactor(self._stack, 1)
        layout.setContentsMargins(20, 14, 20, 14)
        self.setLayout(layout)

    def refresh(self) -> None:
        """Show the state. Called once for any burst of changes, and only while the page is on show."""

    def receive(self, *paths: Path) -> bool:
        """Offered what is dropped on the page. True if the page takes it."""
        return False

    def watch(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        self._outdated = True
        self._refresh_soon.start()

    def show_content(self) -> None:
        self._stack.setCurrentWidget(self._content)

    def show_empty(
        self,
        title: str,
        text: str = "",
        action: str = "",
        on_action: Callable[[], object] | None = None,
        *,
        icon_name: str = "info",
        job: Job | None = None,
    ) -> None:
        """In place of `body`: what is missing and what to do next, or the job being waited for."""
        self.placeholder.present(title, text, action, on_action, icon_name, job)
        self._stack.setCurrentWidget(self.placeholder)

    def require_recordings(self) -> bool:
        """Whether there is `recordings.prepared`. If not, the page says why. Watch `recordings.changed`."""
        state, recordings = self.state, self.state.recordings
        if recordings.prepared is not None:
            self.show_content()
        elif recordings.loading:
            self.show_empty(recordings.loading.title, icon_name="waves", job=recordings.loading)
        elif recordings.missing:
            text = f"{recordings.missing[0]} is not there. It may have moved, or be on an unplugged drive."
            self.show_empty(
                "Recordings not found", text, "Locate…", lambda: relink(self, state), icon_name="link"
            )
        elif isinstance(recordings.problem, AmbiguousInput):
            question = recordings.problem.question
            self.show_empty(
                "One question first", str(question), "Answer…", lambda: recordings.asked.emit(question)
            )
        elif recordings.problem:
            title, text = "These recordings cannot be used yet", str(recordings.problem)
            self.show_empty(title, text, "Try again", recordings.reload, icon_name="warning")
        else:
            text = (
                "Open a folder of recordings, with a subfolder for each terrain, or drop one on this window."
            )
            ask = state.recordings_requested.emit
            self.show_empty("No recordings yet", text, "Open recordings…", ask, icon_name="folder-open")
        return recordings.prepared is not None

    def require_model(self) -> Model | SelectionModel | None:
        """The current model, with its warnings in the banner. If none, the page says why.

        Watch `results.changed`.
        """
        results = self.state.results
        result, model = results.current(MODEL), self.state.model
        self.banner.set_messages((results.staleness(result), *(model.warnings if model else ())))
        if model is not None:
            self.show_content()
        elif result is None:
            text = "This page shows what a fitted model found. Fit one to your recordings first."
            self.show_empty("No model yet", text, "Go to Fit", self._go_to_fit, icon_name="activity")
        elif problem := results.problems.get(result.id):
            title = f"“{result.title}” cannot be opened"
            self.show_empty(title, problem, "Go to Fit", self._go_to_fit, icon_name="warning")
        else:
            self.show_empty(f"Opening “{result.title}”…", icon_name="hourglass")
        return model

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        with contained():
            self._refresh_if_seen()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.invalidate()
        super().changeEvent(event)

    def _go_to_fit(self) -> None:
        self.state.page_requested.emit("fit")

    def _refresh_if_seen(self) -> None:
        if self._outdated and self.isVisible():
            self._outdated = False
            self.refresh()


class Placeholder(QWidget):
    """An icon, a headline, a sentence and a button, in the middle of an empty space."""

    def __init__(self) -> None:
        super().__init__()
        self._on_action: Callable[[], object] | None = None
        self._icon = QLabel()
        self.title, self.text = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.button = button("", self._act, role="primary")
        self._progress = JobProgress()
        self._progress.discard_button.hide()
        for centred in (self._icon, self.title, self.text):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (self._icon, self.title, self.text, self._progress, row(None, self.button, None))
        middle = holder(column(None, *parts, None, spacing=10))
        middle.setMaximumWidth(PLACEHOLDER_WIDTH)
        layout = row(None, middle, None)
        layout.setStretchFactor(middle, 100)
        self.setLayout(layout)

    def present(
        self,
        title: str,
        text: str = "",
        action: str = "",
        on_action: Callable[[], object] | None = None,
        icon_name: str = "info",
        job: Job | None = None,
    ) -> None:
        self._icon.setPixmap(icon(icon_name).pixmap(44, 44))
        self.title.setText(title)
        self.text.setText(text)
        self.text.setVisible(bool(text))
        self.button.setText(plain_caption(action))
        self.button.setVisible(bool(action))
        self._on_action = on_action
        self._progress.follow(job)

    def _act(self) -> None:
        if self._on_action:
            self._on_action()
