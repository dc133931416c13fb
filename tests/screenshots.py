"""Regenerates docs/images from the example: `xvfb-run -a python -m tests.screenshots`.

With `--review FOLDER` it writes every tab of every page there instead, in light and dark.
Set QT_SCALE_FACTOR=2 to see a high-resolution screen, and SONARGUI_HOME to keep the fitted example.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTabWidget

from sonargui.app import open_window, settle
from sonargui.pages.catalogue import PAGES

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SIZE = (1366, 768)


def capture(window, path):
    settle(window)
    window.state.document.save()
    QTest.qWait(100)  # plots lay themselves out after their first paint
    window.status.clearMessage()
    path.parent.mkdir(parents=True, exist_ok=True)
    window.grab().save(str(path))


def work_through_example(window):
    window.welcome.example_button.click()
    settle(window)
    if window.state.results.all():
        return
    for name, button in (("selection", "select_button"), ("fit", "fit_button"), ("compare", "run_button")):
        window.show_page(name)
        settle(window)
        getattr(window.page(name), button).click()
        settle(window)
    window.show_page("field")
    window.page("field").receive(window.state.document.path.parent / "new")
    settle(window)
    window.page("field").classify_button.click()
    settle(window)


def show(window, name):
    """With the model that belongs on that page."""
    results, made_on = window.state.results, "selection" if name == "selection" else "fit"
    results.choose(next(result for result in results.all("model") if result.page == made_on))
    window.show_page(name)
    settle(window)


def for_the_manual(window):
    for name, entry in PAGES.items():
        show(window, name)
        capture(window, IMAGES / f"{entry.title.lower()}.png")
    window.menus.actions["Dark"].trigger()
    show(window, "echoes")
    capture(window, IMAGES / "window.png")


def for_review(window, folder):
    for appearance in ("Light", "Dark"):
        window.menus.actions[appearance].trigger()
        for name in PAGES:
            show(window, name)
            tabs = window.page(name).findChild(QTabWidget)
            for tab in range(tabs.count() if tabs else 1):
                if tabs:
                    tabs.setCurrentIndex(tab)
                capture(window, folder / f"{name}-{tab}-{appearance.lower()}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--review", type=Path)
    review = parser.parse_args().review
    with tempfile.TemporaryDirectory() as home:
        os.environ.setdefault("SONARGUI_HOME", home)
        window = open_window(QApplication([]))
        sys.excepthook = sys.__excepthook__
        window.menus.actions["Light"].trigger()
        window.setGeometry(0, 0, *SIZE)
        QCursor.setPos(window.mapToGlobal(QPoint(600, 5)))
        capture(window, (review or IMAGES) / "welcome.png")
        work_through_example(window)
        for_review(window, review) if review else for_the_manual(window)
        window.close()


if __name__ == "__main__":
    main()
