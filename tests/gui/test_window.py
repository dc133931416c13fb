import shutil
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShortcut, QTextDocument
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel

from engine.report.figure import Cells, Figure, Line, Panel
from engine.settings import Settings
from engine.store.model_file import save_model
from engine.store.project import load_project
from engine.table import Table
from sonargui.app import paint_pages
from sonargui.help import HelpWindow
from sonargui.pages.catalogue import PAGES
from sonargui.places import file_name, log_file, recent_projects
from sonargui.plots.figure_view import FigureView
from sonargui.theme import DARK, LIGHT
from sonargui.warm_up import WarmUp
from sonargui.widgets.settings_form import SettingsForm
from sonargui.widgets.table_view import TableView
from sonargui.workspace import SMALLEST_PAGE

ROOT = Path(__file__).parents[2]
MARKUP = "<b>a</b> & <img src=x>"


def test_the_welcome_screen_needs_no_large_library():
    large = "numba", "scipy", "h5py", "pyqtgraph", "matplotlib"
    script = f"import sys, sonargui.app; sys.exit([name for name in {large} if name in sys.modules] or 0)"
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_every_empty_page_says_what_to_do_and_has_help(window, settle):
    for name, entry in PAGES.items():
        window.menus.actions[entry.title].trigger()
        settle()
        offers = window.page(name).findChildren(type(window.page(name).placeholder))
        assert any(offer.button.isVisible() and offer.text.text() for offer in offers), name
        window.menus.actions["Help on this page"].trigger()
        assert window.findChild(HelpWindow).text.toPlainText().startswith(entry.title)


def test_every_page_fits_the_smallest_window_and_no_shortcut_is_taken_twice(window, fitted, settle):
    for name in PAGES:
        window.show_page(name)
        settle()
        needed = window.page(name).minimumSizeHint()
        assert needed.boundedTo(SMALLEST_PAGE) == needed, name
        keys = [
            key for action in window.findChildren(QAction) for key in action.shortcuts() if not key.isEmpty()
        ]
        keys += [shortcut.key() for shortcut in window.page(name).findChildren(QShortcut)]
        assert len(keys) == len({key.toString() for key in keys})


def test_the_self_test_paints_every_page_and_remembers_nothing(window, recordings, model, tmp_path):
    save_model(model, tmp_path / "model.h5")
    paint_pages(tmp_path, recordings, tmp_path / "model.h5")
    assert not recent_projects()


BROKEN_PAGE = """
from PySide6.QtWidgets import QApplication
from sonargui.app import open_window, settle
from sonargui.pages.fit.page import FitPage
FitPage.refresh = lambda _: 1 / 0
window = open_window(QApplication([]))
window.state.change_settings("", seed=7)
window.menus.actions["Fit"].trigger()
settle(window)
print(QApplication.activeModalWidget().text())
window.close()
"""


def test_an_error_in_a_page_is_shown_and_logged_and_the_project_is_saved(window):
    shown = subprocess.run(
        [sys.executable, "-c", BROKEN_PAGE], check=True, cwd=ROOT, capture_output=True, text=True
    )
    assert "Something went wrong" in shown.stdout
    assert "ZeroDivisionError" in log_file().read_text(encoding="utf-8")
    assert load_project(recent_projects()[0]).settings.seed == 7


def test_compiling_is_announced_at_the_first_launch_only(window, qtbot, monkeypatch):
    monkeypatch.setattr("sonargui.warm_up.ARGUMENTS", ["-c", "pass"])
    for first in (True, False):
        warm_up, states = WarmUp(window), []
        warm_up.compiling.connect(states.append)
        warm_up.start()
        qtbot.waitUntil(lambda states=states: len(states) == 2, timeout=30_000)
        assert states == [first, False]


def test_the_self_test_raises_what_a_page_raises(window, recordings, model, tmp_path, monkeypatch):
    monkeypatch.setattr("sonargui.pages.fit.page.FitPage.refresh", lambda _: 1 / 0)
    monkeypatch.setattr("sonargui.app.PAGES", ["fit"])
    save_model(model, tmp_path / "model.h5")
    with pytest.raises(ZeroDivisionError):
        paint_pages(tmp_path, recordings, tmp_path / "model.h5")


def test_a_figure_shows_markup_as_text_and_exports_with_its_data(window, answers, settle, tmp_path):
    x = np.arange(3.0)
    view = FigureView(window.state, Figure(MARKUP, (Panel((Line(x, x, MARKUP),), MARKUP, MARKUP),)))
    view.setParent(window)
    plot = view.plots[0]
    assert plot.titleLabel.item.toPlainText() == MARKUP
    assert plot.getAxis("bottom").label.toPlainText().strip() == MARKUP
    legend = QTextDocument()
    legend.setHtml(next(label.text() for label in view.findChildren(QLabel) if "<span" in label.text()))
    assert MARKUP in legend.toPlainText()
    answers.append(tmp_path / "figure.svg")
    view.export_button.click()
    settle()
    assert {"figure.svg", "figure.figure-data.csv"} <= {path.name for path in tmp_path.iterdir()}


def test_plots_follow_the_appearance(window):
    view = FigureView(window.state, Figure("", (Panel((Cells(np.eye(2)),)),)))
    view.setParent(window)
    view.show()
    for appearance, colours in (("Dark", DARK), ("Light", LIGHT)):
        window.menus.actions[appearance].trigger()
        assert view.canvas.backgroundBrush().color().name() == colours.surface


def test_a_sorted_table_reports_and_copies_the_right_rows(window, qtbot):
    view = TableView(Table(("name", "share"), (("b", 0.5), ("=a", float("nan")), ("c", 0.25))))
    view.setParent(window)
    view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    view.selectAll()
    assert view.selected_rows() == [2, 0, 1]
    qtbot.keyClick(view, "c", Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().splitlines() == ["name\tshare", "c\t0.25", "b\t0.5", "'=a\t"]


@pytest.mark.parametrize(
    ("text", "name"), [("../a:b?", "-a-b-"), ("CON", "_CON"), ("..", "Untitled"), ("é 1", "é 1")]
)
def test_any_text_makes_a_safe_file_name(text, name):
    assert file_name(text) == name


@pytest.mark.parametrize(("wanted", "terrain"), [(True, "moss"), (False, "grass")])
def test_a_sheet_in_the_folder_is_offered(window, recordings, answers, settle, tmp_path, wanted, terrain):
    folder = shutil.copytree(recordings, tmp_path / "trip")
    (folder / "notes.csv").write_text("File;Terrain\ngrass_01.wav;moss\n")
    (folder / "weather.csv").write_text("hour,rain\n9,0\n10,1\n")
    answers.append(wanted)
    window.commands.open_recordings(folder)
    settle()
    assert "grass_01" in window.state.recordings.named(terrain)


def test_every_tick_box_changes_its_setting(window):
    form = SettingsForm(window.state, *Settings.model_fields)
    form.setParent(window)
    boxes = {path: one.widget for path, one in form.editors.items() if isinstance(one.widget, QCheckBox)}
    assert boxes
    for path, box in boxes.items():
        before = attrgetter(path)(window.state.settings)
        box.click()
        assert attrgetter(path)(window.state.settings) is not before


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [
        ("reading.sample_rate", "-1", "Sample rate (Hz) was not changed: it should be greater than 0."),
        ("reading.encoding", "a: b", "Text encoding was not changed: 'a: b' is not a text encoding."),
    ],
)
def test_a_refused_setting_says_why(window, qtbot, path, value, said):
    form = SettingsForm(window.state, path)
    qtbot.addWidget(form)
    box = form.editors[path].widget
    qtbot.keyClicks(box, value)
    box.editingFinished.emit()
    assert said in [text.text() for text in form.findChildren(QLabel)]
