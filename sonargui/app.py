"""Starts the window."""

import gc
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from resources import resource_path

from .errors import ErrorCatcher, start_log
from .help import show_help
from .libraries import load_libraries
from .main_window import MainWindow
from .pages.catalogue import PAGES
from .places import preferences
from .state.results import MODEL
from .theme import apply_theme
from .warm_up import WarmUp

SWITCH_SECONDS = 0.001  # how long a worker may keep the window waiting for the GIL, at each call into Qt
COLLECT_MILLISECONDS = 500


class Application(QApplication):
    window: MainWindow | None = None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.window:  # how macOS passes on a double-click
            self.window.commands.open_path(Path(event.file()))
            return True
        return super().event(event)


def run(project: Path | None) -> int:
    application = Application(sys.argv[:1])
    window = application.window = open_window(application)
    warm_up = WarmUp(window)
    warm_up.compiling.connect(window.status.compiling.setVisible)
    warm_up.start()
    if project:
        QTimer.singleShot(0, window, lambda: window.commands.open_path(project.absolute()))
    status = application.exec()
    warm_up.stop()
    return status


def open_window(application: QApplication) -> MainWindow:
    """Returns once the window has been painted."""
    start_log()
    sys.setswitchinterval(SWITCH_SECONDS)
    _collect_garbage_here(application)
    application.setApplicationName("sonargui")
    application.setWindowIcon(QIcon(str(resource_path("icon.svg"))))
    _follow_appearance()
    application.styleHints().colorSchemeChanged.connect(_follow_appearance)
    window = MainWindow()
    catcher = ErrorCatcher(window)
    catcher.caught.connect(window.show_error)
    catcher.install()
    window.show()
    application.processEvents()
    threading.Thread(target=_preload, name="libraries").start()
    return window


def paint_pages(folder: Path, survey: Path, model: Path) -> None:
    """For the self-test: paint every page of a new project in `folder`, and raise any error."""
    from engine.store.model_file import load_model
    from engine.store.project import SUFFIX, Project, Source, save_project

    application = QApplication.instance() or QApplication(sys.argv[:1])
    apply_theme()
    path = folder / f"self-test{SUFFIX}"
    save_project(Project(source=Source(path=survey.absolute())), path)
    errors: list[BaseException] = []
    usual_hook, sys.excepthook = sys.excepthook, lambda _kind, error, _traceback: errors.append(error)
    window = MainWindow(remember=False)
    was_collecting = gc.isenabled()
    _collect_garbage_here(window)
    try:
        window.switch_project(path)
        window.state.jobs.failed.connect(errors.append)
        window.state.results.keep(MODEL, "Self-test", load_model(model), page="fit")
        window.show()
        for name in PAGES:
            window.show_page(name)
            settle(window)
            window.grab()
            show_help(window, name)
        errors.extend(filter(None, [window.state.recordings.problem]))
    finally:
        window.state.close()
        window.hide()
        window.deleteLater()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        sys.excepthook = usual_hook
        if was_collecting:
            gc.enable()
    if errors:
        raise errors[0]


def settle(window: MainWindow) -> None:
    """Run the event loop until no job is left and the page has caught up."""
    quiet = 0
    while quiet < 2:
        loop = QEventLoop()
        QTimer.singleShot(30, loop, loop.quit)
        loop.exec()
        quiet = quiet + 1 if window.state.jobs.idle else 0


def _preload() -> None:
    load_libraries()
    gc.freeze()  # or each full collection stalls the window to walk through them


def _follow_appearance() -> None:
    apply_theme(str(preferences().value("appearance", "system")))


def _collect_garbage_here(owner: QObject) -> None:
    """Python collects on whichever thread is running, but only the window's may destroy Qt objects."""

    def collect() -> None:
        young, middle, old = gc.get_count()
        if young > gc.get_threshold()[0]:
            gc.collect(0 if middle < 10 else 1 if old < 10 else 2)

    gc.disable()
    timer = QTimer(owner, interval=COLLECT_MILLISECONDS)
    timer.timeout.connect(collect)
    timer.start()
