"""The Channels page, clicked through."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from engine.workflows.select import select


@pytest.fixture
def page(window, state):
    window.show_page("selection")
    return window.page("selection")


def open_tab(page, title, settle):
    tabs = page.findings
    tabs.setCurrentIndex([tabs.tabText(place) for place in range(tabs.count())].index(title))
    settle()
    return tabs.currentWidget()


def test_selecting_shows_the_engines_numbers_and_a_threshold_that_moves(page, state, settle, qtbot):
    assert page.waiting.title.text() == "Which channels matter?"
    assert not page.export_button.isEnabled()
    qtbot.mouseClick(page.select_button, Qt.MouseButton.LeftButton)
    settle()
    expected = select(state.recordings.training(), state.settings).fit.inclusion
    table = open_tab(page, "Predictors", settle).inclusion.view.table
    assert table.column("predictor") == list(state.recordings.prepared.curves.channels)
    assert table.column("inclusion (%)") == [round(100 * chance) for chance in expected.values()]
    assert page.export_button.isEnabled()
    assert len(open_tab(page, "Coefficients", settle).view.figure.panels) == 2
    assert "no batches" in open_tab(page, "Batches", settle).hint.messages[0]

    roc = open_tab(page, "ROC curve", settle)
    roc.handle.setValue(0.0)
    roc.handle.sigDragged.emit(roc.handle)
    assert roc.view.figure.caption.startswith("At a threshold of 0.00, 100% of 6 grass footprints are found")
    roc.threshold.setValue(0.8)
    assert roc.handle.value() == 0.8


def test_a_batch_gets_its_own_coefficients_and_the_ladder_its_rates(page, state, settle):
    page.batch.setCurrentText("channel")
    page.batch.activated.emit(page.batch.currentIndex())
    state.change_settings("Evolve", selection={"algorithm": "evolutionary", "windows": 2, "sweep_limit": 50})
    page.select_button.click()
    settle()
    assert any(message.startswith("Not converged") for message in page.banner.messages)
    assert len(open_tab(page, "Batches", settle).view.figure.panels) == 3
    rates = open_tab(page, "Sampler", settle).rates.view.table
    assert rates.column("temperature") == [1, 3, 9, 27, 81, 243]
    assert np.all(np.array(rates.column("exchange")[:-1]) > 0)
    coefficients = open_tab(page, "Coefficients", settle)
    coefficients.batch.setCurrentIndex(1)
    coefficients.batch.activated.emit(1)
    settle()
    assert coefficients.view.figure.title == f"Coefficient functions of {state.model.fit.batches[0]}"


def test_a_discarded_run_leaves_nothing(page, state, settle, qtbot):
    page.select_button.click()
    page.refresh()
    page.live.progress.discard_button.click()
    settle()
    assert not state.results.all()
    assert page.waiting.isVisible()
