"""Refusals get their plain message. Anything else is logged, and gets an apology."""

import faulthandler
import logging
import platform
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.errors import InputError

from .places import log_file
from .widgets import dialogs

LOG_BYTES = 2**20

log = logging.getLogger("sonargui")


class ErrorCatcher(QObject):
    """Brings uncaught exceptions, from any thread, to the window's."""

    caught = Signal(object)

    def install(self) -> None:
        sys.excepthook = lambda _kind, error, _traceback: self.caught.emit(error)
        threading.excepthook = lambda details: self.caught.emit(details.exc_value)


@contextmanager
def contained() -> Iterator[None]:
    """For real work in a Qt event handler. An exception that leaves one can crash PySide."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)


def start_log() -> None:
    from engine.version import VERSION

    with suppress(OSError):  # the app works without a log
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        logging.getLogger().addHandler(handler)
        faulthandler.enable(log_file().with_name("crashes.log").open("a"))
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    log.info("sonargui %s, Python %s, %s", VERSION, platform.python_version(), sys.platform)


def show_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(log_file().parent))


def report_error(error: BaseException, window: QWidget) -> None:
    if isinstance(error, InputError):
        log.info("Refused: %s", error)
        dialogs.tell(window, str(error))
        return
    log.error("Unexpected error", exc_info=error)
    if any(box.isVisible() for box in window.findChildren(QMessageBox, "unexpected")):
        return  # an error while painting would otherwise open one box after another
    cause = "The computer ran out of memory" if isinstance(error, MemoryError) else "Something went wrong"
    box = dialogs.message_box(
        window,
        f"{cause}, and the last step was not completed.\n\n"
        "Your recordings and your saved project are safe, and you can carry on. "
        f"If it happens again, send this log to whoever maintains sonargui:\n{log_file()}",
        QMessageBox.Icon.Critical,
    )
    box.setObjectName("unexpected")
    box.setDetailedText("".join(traceback.format_exception(error)))
    box.addButton("Show the log", QMessageBox.ButtonRole.ActionRole).clicked.connect(show_log)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
    box.open()
