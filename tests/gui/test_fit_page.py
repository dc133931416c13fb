import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit

from engine.models import mixed
from engine.models.run import Run
from engine.store.model_file import load_model
from engine.store.project import load_project
from sonargui.state.results import CHECKPOINT, MODEL


@pytest.fixture
def page(window, recordings, settle):
    window.state.change_settings("", echoes={"points": 64}, model={"preset": "published"})
    window.state.open_recordings(recordings)
    window.show_page("fit")
    settle()
    return window.page("fit")


def slow_down(monkeypatch):
    """Short rounds with a checkpoint after each, so that there is time to step in."""
    usual = Run.advance

    def advance(run, _):
        time.sleep(0.1)
        return usual(run, 50)

    monkeypatch.setattr(Run, "advance", advance)
    monkeypatch.setattr(mixed, "KEEP_SECONDS", 0)
    monkeypatch.setattr("sonargui.pages.fit.chains.LONGEST_PAUSE_SECONDS", 0)


def wait_for_traces(page, qtbot):
    def drawn():
        return any(panel.marks for panel in page.run.chains.figure.panels)

    qtbot.waitUntil(lambda: drawn() or page.state.jobs.idle, timeout=120_000)


def test_queued_runs_keep_their_own_settings_and_files(page, settle):
    state = page.state
    for seed in (1, 2):
        state.change_settings("", seed=seed)
        page.fit_button.click()
    settle()
    results = state.results.all(MODEL)
    assert [load_model(state.results.path(result.id)).settings.seed for result in results] == [1, 2]
    assert results[0].title != results[1].title
    assert "Converged" in page.run.verdict.messages[0]


def test_extending_makes_a_longer_run_and_keeps_the_first(page, settle):
    state = page.state
    state.change_settings("", sampling={"sweep_limit": 40})
    page.fit_button.click()
    settle()
    first, sweeps = state.results.current(MODEL), state.model.fit.convergence.sweeps
    assert first.status == "unconverged"
    assert "Not converged" in page.run.verdict.messages[0]
    page.run.details_button.click()
    assert "Sweep limit: 40" in page.run.findChild(QPlainTextEdit).toPlainText()
    page.run.findChild(QDialog).close()
    page.run.extend_button.click()
    settle()
    assert state.model.fit.convergence.sweeps > sweeps
    assert load_model(state.results.path(first.id)).fit.convergence.sweeps == sweeps
    state.relabel(state.recordings.named("sand"), "beach")
    settle()
    assert not page.run.extend_button.isEnabled()
    assert "out of date" in page.banner.messages[0]


def test_stop_and_keep_gives_a_model_that_says_so(page, settle, qtbot, monkeypatch):
    slow_down(monkeypatch)
    page.fit_button.click()
    wait_for_traces(page, qtbot)
    assert len(page.run.chains.figure.panels[0].marks) == page.state.settings.sampling.chains
    assert [line.name for line in page.run.means.figure.panels[0].marks] == page.state.recordings.terrains
    page.run.progress.stop_button.click()
    settle()
    assert page.state.model.fit.convergence.stopped


def test_discard_keeps_nothing(page, settle, qtbot, monkeypatch):
    slow_down(monkeypatch)
    page.fit_button.click()
    wait_for_traces(page, qtbot)
    page.run.progress.discard_button.click()
    settle()
    assert not load_project(page.state.document.path).results
    assert not list(page.state.document.results_folder.iterdir())
    assert page.waiting.isVisible()


def test_a_run_cut_off_by_closing_resumes_to_the_same_draws(
    window, page, new_window, settle, qtbot, monkeypatch
):
    page.fit_button.click()
    settle()
    unbroken = page.state.model.fit.posterior["effects"]
    with monkeypatch.context() as slowed:
        slow_down(slowed)
        page.fit_button.click()
        checkpoint = page.state.results.path(page.state.results.all(MODEL)[-1].id, CHECKPOINT)
        qtbot.waitUntil(lambda: checkpoint.exists() or page.state.jobs.idle, timeout=60_000)
        assert window.close()
    again = new_window()
    again.commands.open_path(window.state.document.path)
    settle(again)
    assert again.page_name == "fit"
    next(
        one for one in again.page("fit").queue.findChildren(type(page.fit_button)) if one.isVisible()
    ).click()
    settle(again)
    assert [result.status for result in again.state.results.all(MODEL)] == ["finished"] * 2
    np.testing.assert_array_equal(again.state.model.fit.posterior["effects"], unbroken)


def test_confounding_is_shown_before_the_fit(page, recordings, settle, tmp_path):
    sheet = tmp_path / "sheet.csv"
    rows = (f"{path.name},{path.parent.name == 'sand'}\n" for path in recordings.rglob("*.wav"))
    sheet.write_text("file,device\n" + "".join(rows))
    page.state.open_recordings(recordings, sheet)
    settle()
    assert "device" in " ".join(page.banner.messages)


@pytest.mark.parametrize(
    ("typed", "kept"), [("2,5", 2.5), (" 0.5 ", 0.5), ("-1", 1), ("strong", 1), ("1,000", 1)]
)
def test_a_typed_setting_is_taken_or_refused(window, qtbot, typed, kept):
    editor = window.page("fit").form.editors["model.prior_strength"].widget
    editor.selectAll()
    qtbot.keyClicks(editor, typed)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    assert window.state.settings.model.prior_strength == float(editor.text()) == kept


def test_a_setting_still_being_typed_counts_when_the_shortcut_starts_a_fit(window, page, qtbot):
    editor = page.form.editors["seed"].widget
    editor.setFocus()
    qtbot.keyClicks(editor, "2")
    window.menus.actions["Fit a model"].trigger()
    assert window.state.results.all(MODEL)[0].settings.seed == 12
