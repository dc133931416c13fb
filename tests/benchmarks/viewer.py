"""Frames a second in the echo viewer with 10,000 pings. Run it on a display (`xvfb-run -a` will do)."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from engine.simulate.survey import simulate_survey, write_survey
from sonargui.main_window import MainWindow
from sonargui.theme import apply_theme

from .shared import print_table

FRAMES = 60


def frame_rate(move):
    """By the clock and by CPU time."""
    started = time.perf_counter(), time.process_time()
    for phase in np.linspace(0, 1, FRAMES):
        move(phase)
        for _ in range(2):  # a change is painted on the pass after the one that takes it in
            QApplication.processEvents()
    return round(FRAMES / (time.perf_counter() - started[0])), round(
        FRAMES / (time.process_time() - started[1])
    )


def rows(window):
    page = window.page("echoes")
    view, pings = page.image.view, len(page.image.rows)
    moves = {
        "pan through the pings": lambda phase: view.setYRange(phase * pings / 2, (1 + phase) * pings / 2),
        "pan in time": lambda phase: view.setXRange(3 * phase, 9 + 3 * phase),
        "zoom in both": lambda phase: view.setRange(
            xRange=(4 * phase, 13 - 7 * phase), yRange=(0, pings * (1 - 0.99 * phase))
        ),
        "step through footprints": lambda _: page.place.step_footprint(1),
    }
    for name, move in moves.items():
        yield f"{name} ({pings:,} pings)", *frame_rate(move)


def main(folder):
    os.environ["SONARGUI_HOME"] = str(folder / "home")
    write_survey(simulate_survey(footprints=167, pings=20), folder / "survey")
    application = QApplication([])
    apply_theme("light")
    window = MainWindow(remember=False)
    window.resize(1366, 768)
    window.show()
    window.state.open_recordings(folder / "survey")
    window.show_page("echoes")
    while not (window.state.jobs.idle and len(window.page("echoes").image.rows)):
        application.processEvents()
        time.sleep(0.05)
    print_table(("movement", "frames a second", "frames a CPU second"), rows(window))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
