"""A real window in a home of its own. A test fails if it leaks a thread or leaves a message unread."""

import gc
import threading
from collections import deque

import pytest
from PySide6.QtCore import QEvent, QThread
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.simulate.survey import simulate_survey, write_survey
from sonargui.main_window import MainWindow
from sonargui.theme import apply_theme
from sonargui.widgets import dialogs

PATIENCE_MILLISECONDS = 300_000  # kernels may have to compile


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    """A small simulated survey in WAV files: 3 terrains of 6 footprints. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("survey") / "train"
    write_survey(simulate_survey(footprints=6, pings=4), folder)
    return folder


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme("light")


@pytest.fixture
def answers(monkeypatch):
    """Append what the user replies to each file chooser, text prompt or confirmation, in order."""
    replies = deque()
    for name in ("choose_folder", "choose_file", "ask_target", "ask_text", "confirm", "offer"):
        monkeypatch.setattr(dialogs, name, lambda *_: replies.popleft())
    return replies


def _read_messages(window):
    boxes = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    texts = [f"{box.text()}\n{box.detailedText()}".strip() for box in boxes]
    for box in boxes:
        box.reject()
    return texts


@pytest.fixture
def new_window(qtbot, themed, answers, tmp_path, monkeypatch):
    """Opens a window each time it is called."""
    monkeypatch.setenv("SONARGUI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))  # the bin
    windows, threads_before = [], set(threading.enumerate())

    def open_window():
        windows.append(MainWindow())
        windows[-1].resize(1366, 768)
        windows[-1].show()
        return windows[-1]

    gc.disable()  # as in the app: a worker's collection could destroy Qt objects
    yield open_window
    unread = [text for window in windows for text in _read_messages(window)]
    for window in windows:
        answers.appendleft(True)  # in case it asks about unfinished work
        window.close()
        assert not [thread for thread in window.findChildren(QThread) if thread.isRunning()]
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    started = set(threading.enumerate()) - threads_before
    assert not [thread for thread in started if not thread.daemon]
    assert not unread


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def messages(window):
    """Reads and closes the message boxes on show."""
    return lambda: _read_messages(window)


@pytest.fixture
def settle(qtbot, window):
    """Waits until no job is left and the page has refreshed."""

    def wait(other=None):
        watched = other or window
        while True:
            qtbot.waitUntil(lambda: watched.state.jobs.idle, timeout=PATIENCE_MILLISECONDS)
            qtbot.wait(10)
            if watched.state.jobs.idle:
                return

    return wait


@pytest.fixture
def state(window, recordings, settle):
    """The window's state, with `recordings` open and prepared."""
    window.state.open_recordings(recordings)
    settle()
    assert window.state.recordings.ready, window.state.recordings.problem
    return window.state


@pytest.fixture(scope="session")
def model(recordings):
    from engine.readers.load import read_survey
    from engine.settings import Settings
    from engine.workflows.fit import fit
    from engine.workflows.prepare import prepare

    settings = Settings().changed(echoes={"points": 128})
    return fit(prepare(read_survey(recordings, settings), settings), settings)


@pytest.fixture
def fitted(state, model, settle):
    """As `state`, with `model` as the current model."""
    state.results.keep("model", "Gaussian", model, page="fit")
    settle()
    return state
