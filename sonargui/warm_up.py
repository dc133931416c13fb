"""Compiles the kernels into their cache, in a process of its own.

In a thread, compiling would stall the window, and could not be ended when the window closes.
"""

import sys

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from engine.version import VERSION

from .errors import log
from .places import preferences

ARGUMENTS = ["warm-up"] if getattr(sys, "frozen", False) else ["-P", "-m", "sonargui.cli", "warm-up"]
SLOW_MILLISECONDS = 20_000  # far longer than checking a full cache takes


class WarmUp(QObject):
    compiling = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.setStandardOutputFile(QProcess.nullDevice())
        self._process.finished.connect(self._on_finished)
        self._process.errorOccurred.connect(lambda: self.compiling.emit(False))
        self._patience = QTimer(self, singleShot=True, interval=SLOW_MILLISECONDS)
        self._patience.timeout.connect(self._show_if_running)

    def start(self) -> None:
        self.compiling.emit(preferences().value("compiled") != VERSION)
        self._process.start(sys.executable, ARGUMENTS)
        self._patience.start()

    def stop(self) -> None:
        self._process.blockSignals(True)
        self._process.kill()
        self._process.waitForFinished()

    def _show_if_running(self) -> None:
        self.compiling.emit(self._process.state() == QProcess.ProcessState.Running)

    def _on_finished(self, status: int, ending: QProcess.ExitStatus) -> None:
        self.compiling.emit(False)
        if status == 0 and ending == QProcess.ExitStatus.NormalExit:
            preferences().setValue("compiled", VERSION)
        else:  # no harm done: each kernel then compiles when it is first needed
            log.warning("Compiling ahead failed: %s", self._process.readAllStandardError().toStdString())
