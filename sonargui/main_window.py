"""The window: the welcome screen, or one open project."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QTimer, Slot
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QMainWindow, QStackedWidget

from engine.errors import Question

from . import places
from .commands import Commands
from .errors import report_error
from .menus import Menus
from .state.project import ProjectState
from .status_bar import StatusBar
from .welcome import Welcome
from .widgets import dialogs
from .widgets.banner import Banner
from .widgets.basics import button, column, holder
from .workspace import Workspace

if TYPE_CHECKING:
    from .pages.page import Page

USUAL_SIZE = (1360, 860)
SMALLEST_SIZE = (860, 460)


class MainWindow(QMainWindow):
    """With `remember` off, it leaves the recent projects and the other preferences alone."""

    def __init__(self, *, remember: bool = True) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._remember = remember
        self._known_path: Path | None = None
        self.state = ProjectState(None, self)
        self.workspace = Workspace(self.state)
        self.welcome = Welcome()
        self.status = StatusBar()
        self.commands = Commands(self)
        self.menus = Menus(self)
        self._save_warning = Banner("danger")
        self._save_warning.line.addWidget(button("Save elsewhere…", self.commands.save_as))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome)
        self.setCentralWidget(holder(column(self._save_warning, self._stack, spacing=0)))
        self.setStatusBar(self.status)
        self.welcome.recordings_requested.connect(self.commands.open_folder)
        self.welcome.file_requested.connect(self.commands.open_file)
        self.welcome.example_requested.connect(self.commands.try_example)
        self.welcome.classify_requested.connect(lambda: self.show_page("field"))
        self.welcome.project_requested.connect(self.commands.open_project)
        self.welcome.recent_chosen.connect(self.commands.open_path)
        self._attach()
        self._take_size()

    @property
    def page_name(self) -> str:
        """Empty on the welcome screen."""
        return self.workspace.page_name

    def page(self, name: str) -> Page:
        return self.workspace.page(name)

    def show_page(self, name: str) -> None:
        self.workspace.show_page(name)
        self._stack.setCurrentWidget(self.workspace)

    def switch_project(self, path: Path | None) -> bool:
        """Open that project, or an empty one. False if the user would rather stay with this one."""
        state = ProjectState(path, self)  # first, so that a refused file changes nothing
        if not self._may_leave():
            state.close()
            state.deleteLater()
            return False
        self.state.close()
        self._stack.setCurrentWidget(self.welcome)
        self._stack.removeWidget(self.workspace)
        self.workspace.deleteLater()
        self.state.deleteLater()
        self.state, self.workspace = state, Workspace(state)
        self._attach()
        return True

    def finish_typing(self) -> None:
        """A shortcut does not move the focus, so a setting that was just typed would be left behind."""
        if isinstance(editor := self.focusWidget(), QLineEdit):
            editor.editingFinished.emit()

    @Slot(object)
    def show_error(self, error: BaseException) -> None:
        report_error(error, self)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_leave():
            event.ignore()
            return
        if self._remember:
            places.preferences().setValue("geometry", self.saveGeometry())
        self.hide()  # a job may take a moment to notice
        self.state.close()
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Later, since the file manager is frozen until the drop returns.
        QTimer.singleShot(0, self, lambda: self.commands.open_dropped(paths))

    def _attach(self) -> None:
        state = self.state
        self._stack.addWidget(self.workspace)
        state.page_requested.connect(self.show_page)
        state.recordings_requested.connect(self.commands.open_folder)
        state.recordings.asked.connect(self._ask)
        state.jobs.failed.connect(self.show_error)
        state.document.saved.connect(self._show_document)
        state.document.diverted.connect(lambda message: dialogs.tell(self, message))
        self.status.follow(state)
        self.menus.follow(self.workspace)
        self._show_document()

    def _show_document(self) -> None:
        document = self.state.document
        self.setWindowTitle(f"{document.name} – sonargui" if document.path else "sonargui")
        self._save_warning.set_messages([document.save_problem])
        if self._remember and document.path not in (None, self._known_path) and not document.unsaved:
            self._known_path = document.path
            places.remember_project(document.path)

    def _ask(self, question: Question) -> None:
        from .widgets.import_dialog import ask_about_layout

        def ask() -> None:
            if settings := ask_about_layout(self, question, self.state.settings):
                self.state.document.edit("Describe the file", settings=settings)

        QTimer.singleShot(0, self.state, ask)

    def _may_leave(self) -> bool:
        """A fit needs no question, since it can be resumed."""
        document, results = self.state.document, self.state.results
        self.finish_typing()
        document.save()
        if document.save_problem or results.in_memory_only:
            message = "Your latest work could not be saved. To keep it, cancel, and then use Save as."
            return dialogs.confirm(self, message, "Close without saving")
        fits = [results.running.get(result.id) for result in results.all() if result.page == "fit"]
        lengthy = (job for job in self.state.jobs.active if job.queued or job.stoppable)
        if job := next((job for job in lengthy if job not in fits), None):
            return dialogs.confirm(self, f"“{job.title}” has not finished.", "Discard it and close")
        return True

    def _take_size(self) -> None:
        self.setMinimumSize(*SMALLEST_SIZE)
        geometry = places.preferences().value("geometry") if self._remember else None
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(min(USUAL_SIZE[0], room.width()), min(USUAL_SIZE[1], room.height() - 40))
