import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import engine
from engine.simulate.survey import simulate_survey, write_survey
from engine.store.model_file import save_model
from sonargui.pages.field.priors import PriorsPopup


@pytest.fixture(scope="module")
def trip(tmp_path_factory):
    """Eight unlabelled footprints with positions, two of them of a new terrain, and a damaged file."""
    folder = tmp_path_factory.mktemp("trip") / "new"
    survey = simulate_survey(["grass", "rainforest", "sand", "still water"], footprints=2, pings=4, seed=7)
    footprints = tuple(
        replace(one, label=None, columns={"latitude": f"{37.2 + place * 1e-4:.5f}", "longitude": "-80.4"})
        for place, one in enumerate(survey.footprints)
    )
    write_survey(replace(survey, footprints=footprints), folder)
    (folder / "broken.wav").write_bytes(b"RIFF not a recording" * 20)
    return folder


@pytest.fixture
def page(window, model, trip, tmp_path, answers, settle):
    """With no project open, the trip is classified from a model file."""
    save_model(model, tmp_path / "model.h5")
    window.show_page("field")
    page = window.page("field")
    assert not page.classify_button.isEnabled()
    answers.extend([tmp_path / "model.h5", trip])
    page.chooser.model_button.click()
    page.chooser.folder_button.click()
    settle()
    page.classify_button.click()
    settle()
    return page


def exported(page, path, answers, settle):
    answers.append(path)
    page.export_csv()
    settle()
    with path.open(encoding="utf-8-sig") as file:
        return {row["footprint"]: row for row in csv.DictReader(file)}


def test_the_page_gives_the_engines_numbers(page, model, trip, tmp_path, answers, settle):
    rows = exported(page, tmp_path / "out.csv", answers, settle)
    expected = [one for one in engine.classify(model, trip) if hasattr(one, "predicted")]
    assert len(rows) == len(expected) == 8
    for one in expected:
        assert [float(rows[one.footprint][f"p_{name}"]) for name in model.terrains] == list(one.probabilities)
    assert page.review.skipped_button.text() == "1 left out"


def test_unfamiliar_and_uncertain_rows_come_first(page):
    shown, order = page.review.shown, page.review.table.order
    unfamiliar = shown.unfamiliar[order]
    assert unfamiliar[:2].all() and not unfamiliar[-1]
    assert (np.diff(shown.probabilities.max(axis=1)[order][~unfamiliar]) >= 0).all()
    assert page.review.echo.figure.title.startswith(shown.footprints[order[0]])


def test_corrections_are_kept_apart_and_undone(page, qtbot, tmp_path, answers, settle):
    review = page.review
    review.table.select(review.shown.footprints.index("still_water_01"))
    answers.append("water")
    review.correct_button.menu().aboutToShow.emit()
    next(one for one in review.correct_button.menu().actions() if one.text().startswith("Another")).trigger()
    settle()
    row = exported(page, tmp_path / "out.csv", answers, settle)["still_water_01"]
    assert row["corrected"] == "water" and row["predicted"] in review.shown.terrains
    page.state.document.undo_stack.undo()
    assert review.corrections == {}


def test_the_menu_corrects_every_selected_row(page):
    review = page.review
    review.table.selectAll()
    review.correct_button.menu().aboutToShow.emit()
    review.correct_button.menu().actions()[0].trigger()
    assert review.corrections == dict.fromkeys(review.shown.footprints, "grass")


def test_a_key_corrects_and_moves_on(page, qtbot, window):
    review = page.review
    with qtbot.waitActive(window):
        window.activateWindow()
    review.table.setFocus()
    first, second = review.table.order[:2]
    qtbot.keyClick(review.table, Qt.Key.Key_3)
    assert review.corrections == {review.shown.footprints[first]: "sand"}
    assert review.table.selected_rows() == [second]


def test_corrections_join_the_next_fit(state, page, settle):
    page.review.table.select(page.review.shown.footprints.index("sand_01"))
    page.review.correct("sand")
    settle()
    page.review.train_button.click()
    settle()
    footprints = state.recordings.training().curves.footprints
    assert len(footprints) == 19
    assert footprints.labels[footprints.names.index("new/sand_01")] == "sand"


def test_priors_reweigh_the_rows_and_keep_the_selection(page, model, trip, settle):
    review = page.review
    review.table.select(3)
    review.priors_button.click()
    popup = review.findChild(PriorsPopup)
    for box, weight in zip(popup.boxes, (0, 1, 9), strict=True):
        box.setValue(weight)
    popup.close()
    settle()
    expected = [one for one in engine.classify(model, trip, priors=(0, 1, 9)) if hasattr(one, "predicted")]
    assert np.allclose(review.shown.probabilities, [one.probabilities for one in expected])
    assert review.table.selected_rows() == [3]


def test_the_map_is_in_metres_and_selects(page):
    chart = page.review.map
    assert chart.isVisible()
    assert np.diff(chart.metres[:, 1]) == pytest.approx(11.12, abs=0.01)
    chart.clicked.emit(0, *chart.metres[5])
    assert page.review.table.selected_rows() == [5]


def test_geojson_has_longitude_first(page, tmp_path, answers, settle):
    answers.append(tmp_path / "out.geojson")
    page.export_geojson()
    settle()
    first = json.loads((tmp_path / "out.geojson").read_text())["features"][0]
    assert first["geometry"]["coordinates"] == [-80.4, 37.2]
    assert first["properties"]["footprint"] == "grass_01"


def test_a_classification_is_there_when_its_project_reopens(page, window, new_window, settle):
    before, path = page.review.shown.table({}), page.state.document.path
    window.close()
    other = new_window()
    other.commands.open_path(path)
    other.show_page("field")
    settle(other)
    assert other.page("field").review.shown.table({}) == before


def test_a_file_that_is_no_model_gets_a_message(window, trip, tmp_path, settle, messages):
    (tmp_path / "notes.h5").write_text("not a model")
    window.show_page("field")
    page = window.page("field")
    page.chooser.set_model_file(tmp_path / "notes.h5")
    assert page.receive(trip)
    page.start()
    settle()
    assert "not a sonargui model" in messages()[0]
    assert page.classify_button.isEnabled()
