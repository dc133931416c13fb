import csv

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from engine.workflows.effects import effects


@pytest.fixture
def page(window, fitted, settle):
    window.show_page("effects")
    settle()
    return window.page("effects")


def open_tab(page, title, settle):
    page.tabs.setCurrentWidget(page.tab(title))
    settle()
    return page.tab(title)


def test_without_a_model_the_page_says_what_to_do(window, settle):
    window.show_page("effects")
    settle()
    page = window.page("effects")
    assert page.placeholder.title.text() == "No model yet"
    assert not page.report_button.isVisible()


def test_the_exported_table_has_the_command_lines_numbers(page, model, answers, settle, tmp_path):
    answers.append(tmp_path / "effects.csv")
    page.table_button.click()
    settle()
    with (tmp_path / "effects.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["upper"]) for row in rows] == effects(model).table.column("upper")


def test_choosing_a_difference_draws_it_with_its_regions(page):
    tab, chosen = page.tab("Differences"), page.effects.differences[-1]
    tab.overview.view.selectRow(len(page.effects.differences) - 1)
    assert tab.view.figure.title.startswith("channels 25 kHz - 40 kHz")
    assert tab.regions.view.table == page.effects.regions((chosen,))


def test_a_higher_level_widens_the_bands(page, settle):
    before = page.effects.differences[0].bands
    page.level.setCurrentIndex(page.level.findData(0.99))
    page.level.activated.emit(page.level.currentIndex())
    settle()
    after = page.effects.differences[0].bands
    assert np.all(after.upper - after.lower > before.upper - before.lower)


def test_dragging_the_threshold_changes_the_flags_and_can_be_undone(window, page, fitted, settle, qtbot):
    tab = open_tab(page, "Size", settle)
    window.grab()  # a plot finds its range when it is first painted
    natural, canvas = tab.handles[0].value(), tab.view.canvas
    x = float(np.median(tab.effect.x))
    in_scene = (tab.view.plots[0].vb.mapViewToScene(QPointF(x, y)) for y in (natural, 3 * natural))
    start, end = (canvas.viewport().mapTo(window, canvas.mapFromScene(point)) for point in in_scene)
    screen = window.windowHandle()
    QTest.mouseMove(screen, start)
    QTest.mousePress(screen, Qt.MouseButton.LeftButton, pos=start)
    for point in ((start + end) / 2, end):
        qtbot.wait(30)  # pyqtgraph drops moves that come too fast
        QTest.mouseMove(screen, point)
    QTest.mouseRelease(screen, Qt.MouseButton.LeftButton, pos=end)
    threshold = fitted.settings.inference.threshold
    assert threshold == pytest.approx(3 * natural, rel=0.2)
    assert np.array_equal(tab.view.figure.panels[1].marks[-1].y, tab.effect.probability_beyond(threshold))
    fitted.document.undo_stack.undo()
    assert tab.handles[1].value() == -natural


def test_every_check_has_a_figure(page, settle):
    panels = {"Terrain curves": 4, "Variation": 6, "Model check": 6, "Wavelets": 7}
    assert {title: len(open_tab(page, title, settle).view.figure.panels) for title in panels} == panels
    assert open_tab(page, "Confounding", settle).nothing.isVisible()
