"""How quickly the window appears, and how it answers during fits of the standard survey.

Run it on a display (`xvfb-run -a` will do), once the kernels are compiled.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from engine.simulate.survey import simulate_survey, write_survey
from engine.workflows.fit import fit
from sonargui.app import open_window, settle
from sonargui.pages.catalogue import PAGES
from sonargui.state import runs

from .shared import print_table

LAUNCHES = 5
SWEEP_LIMIT = 3000  # keeps the robust runs short
FIRST_PAINT = """
import os
from PySide6.QtCore import QEvent
from sonargui import app, cli

class Watched(app.Application):
    def notify(self, receiver, event):
        handled = super().notify(receiver, event)
        if event.type() == QEvent.Type.Paint and receiver.property("role") == "tile":
            os._exit(0)
        return handled

app.Application = Watched
cli.main()
"""


class Stalls(QObject):
    """The longest time for which a 5 ms timer on the window's thread was kept waiting."""

    def __init__(self):
        super().__init__()
        self.longest, self._last = 0.0, time.perf_counter()
        self._timer = QTimer(self, interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def stop(self):
        self._timer.stop()
        return f"{1000 * self.longest:.0f} ms"


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def first_paint():
    def launch():
        subprocess.run([sys.executable, "-c", FIRST_PAINT], check=True, timeout=60)

    return statistics.median(seconds(launch) for _ in range(LAUNCHES))


def fit_rows(window, family):
    state = window.state
    state.change_settings("", model={"family": family}, sampling={"sweep_limit": SWEEP_LIMIT})
    fit(
        state.recordings.training(), state.settings.changed(sampling={"sweep_limit": 10})
    )  # loads the kernels
    settle(window)
    own, everything = time.thread_time(), time.process_time()
    elapsed = seconds(lambda: (runs.start_fit(state), settle(window)))
    share = (time.thread_time() - own) / (time.process_time() - everything)
    yield f"{family}: from Fit to the saved model", f"{elapsed:.1f} s"
    yield f"{family}: the window's share of the run's CPU time", f"{share:.1%}"

    stalls = Stalls()
    job, moments = runs.start_fit(state), {}

    def stop_while_sampling(progress):
        if progress.stage == "Sampling" and progress.done > progress.total / 2:
            moments.setdefault("asked", time.perf_counter())
            job.stop()
        elif "asked" in moments:
            moments.setdefault("heeded", time.perf_counter())

    job.progressed.connect(stop_while_sampling)
    settle(window)
    yield f"{family}: longest stall, from Fit to the saved model", stalls.stop()
    if "heeded" in moments:
        yield f"{family}: from Stop to the end of sampling", f"{moments['heeded'] - moments['asked']:.2f} s"


def page_rows(window):
    for name, entry in PAGES.items():
        elapsed = seconds(lambda name=name: (window.show_page(name), settle(window)))
        yield f"first opening of {entry.title}", f"{elapsed:.2f} s"


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SONARGUI_HOME"] = folder
        rows = [(f"from the command to the first paint, median of {LAUNCHES}", f"{first_paint():.2f} s")]
        write_survey(simulate_survey(), Path(folder) / "train")
        window = open_window(QApplication([]))
        sys.excepthook = sys.__excepthook__
        window.resize(1366, 768)
        window.state.open_recordings(Path(folder) / "train")
        window.show_page("fit")
        settle(window)
        rows += [*fit_rows(window, "robust"), *fit_rows(window, "gaussian"), *page_rows(window)]
        window.close()
    print_table(("what", "measured"), rows)


if __name__ == "__main__":
    main()
