"""Seconds from a fitted model to its effects, to the effects page, and to the report.

python -m tests.benchmarks.effects_speed
"""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

import engine
from engine.settings import Settings
from engine.simulate.survey import simulate_survey
from engine.workflows.prepare import prepare
from sonargui.main_window import MainWindow
from sonargui.theme import apply_theme
from tests.benchmarks.shared import print_table

# Bands cost the same however long the run, once it has kept its 1000 draws.
SURVEYS = (("standard", "gaussian", 20), ("standard", "robust", 20), ("ten times", "gaussian", 200))
SWEEP_LIMIT = 1200


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return f"{time.perf_counter() - started:.2f}"


def settle(window):
    QApplication.processEvents()
    while not window.state.jobs.idle:
        time.sleep(0.002)
        QApplication.processEvents()
    QApplication.processEvents()


def open_page(window):
    window.show_page("effects")
    settle(window)
    assert window.page("effects").tab("Differences").view.figure
    window.grab()


def measure(name, family, footprints, folder):
    settings = Settings().changed(model={"family": family}, sampling={"sweep_limit": SWEEP_LIMIT})
    model = engine.fit(prepare(simulate_survey(footprints=footprints), settings), settings)
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.state.results.keep("model", name, model, page="fit")
    settle(window)
    page = seconds(open_page, window)
    window.close()
    report = seconds(engine.write_report, model, folder / "report.html")
    return name, family, page, seconds(engine.effects, model), report


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SONARGUI_HOME"] = folder
        application = QApplication([])
        apply_theme("light")
        rows = (measure(*survey, Path(folder)) for survey in SURVEYS)
        print_table(("survey", "model", "effects page (s)", "effects (s)", "report (s)"), rows)
        application.quit()


if __name__ == "__main__":
    main()
