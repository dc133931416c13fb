import csv
import json
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pytest
from PySide6.QtCore import Qt

import engine
from engine.analysis.classify.prediction import Position
from engine.report.figure import Line, Points
from engine.simulate.survey import simulate_survey, write_survey
from engine.store.model_file import save_model
from sonargui.pages.field.page import STOPPED
from sonargui.pages.field.priors import PriorsPopup
from sonargui.pages.field.table import FOOTPRINT, PREDICTED
from sonargui.widgets.import_dialog import ImportDialog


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
    assert any(text.startswith("1 recording could not be classified") for text in page.banner.messages)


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
    assert other.page("field").chooser.source == page.chooser.source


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


def test_a_model_of_a_newer_version_is_not_taken_for_echoes(window, trip, tmp_path, settle, messages):
    with h5py.File(tmp_path / "model.h5", "w") as file:
        file.attrs.update(format="sonargui", format_version=99)
    window.commands.open_path(tmp_path / "model.h5")
    window.page("field").receive(trip)
    window.page("field").start()
    settle()
    assert "Update sonargui" in messages()[0]


def placed(page, positions):
    """The trip on show, at other longitudes and latitudes."""
    page.review.present(replace(page.review.shown, positions=np.array(positions, float)), page.review.result)
    return page.review.map


def test_distances_on_the_map_are_true_anywhere(page):
    for one, other, metres in (
        ((-70.6, -33.9), (-70.598, -33.9), 184.6),
        ((179.9995, -16.8), (-179.9995, -16.8), 106.4),
        ((10, 60), (30, 60), 1_107_707),
        ((0, -89.999), (180, -89.999), 222.4),
    ):
        chart = placed(page, [one, other, *[(10, 66) if one == (10, 60) else one] * 5, (np.nan, np.nan)])
        assert np.hypot(*(chart.metres[1] - chart.metres[0])) == pytest.approx(metres, rel=0.005)
        (bar,) = (mark for mark in chart.figure.panels[0].marks if isinstance(mark, Line))
        _, length, unit = bar.name.split()
        assert np.ptp(bar.x) == pytest.approx(float(length) * {"m": 1, "km": 1000}[unit])


def test_a_receiver_without_a_fix_gives_no_position():
    assert Position.from_columns({"latitude": "0", "longitude": "0.0"}) is None
    assert Position.from_columns({"latitude": "0", "longitude": "9"}) == Position(9, 0, True)
    assert Position.from_columns({"easting": "0", "northing": "0"}) == Position(0, 0, False)


def test_clicks_go_round_footprints_that_share_a_position(page):
    chart, reached = placed(page, [(20, 10)] * 8), set()
    for _ in range(8):
        chart.clicked.emit(0, 0, 0)
        reached.update(page.review.table.selected_rows())
    assert reached == set(range(8))


def test_the_exported_map_says_where_it_is(page, tmp_path, answers, settle):
    answers.append(tmp_path / "map.svg")
    page.review.map.export_button.click()
    settle()
    assert "latitude 37.20030, longitude -80.40000" in (tmp_path / "map.svg").read_text(encoding="utf-8")


def test_terrains_that_the_user_names_have_colours_of_their_own(page, settle):
    page.state.correct(page.review.result, {"still_water_01": "pond", "still_water_02": "ice"})
    settle()
    dots = {one.name: one.colour for one in page.review.map.figure.panels[0].marks if isinstance(one, Points)}
    assert dots["pond"] and dots["ice"] and len(set(dots.values())) == len(dots)


def test_a_long_trip_is_legible(page):
    review, count = page.review, 3000
    rows = [review.shown.prediction(0)] * count
    rows = [replace(one, footprint=f"rec{place}", unfamiliar=True) for place, one in enumerate(rows)]
    review.present(review.shown.extended(rows), None)
    table = review.table
    width = table.columnWidth(PREDICTED)
    table.sortByColumn(FOOTPRINT, Qt.SortOrder.AscendingOrder)
    names = [name for row in table.order if (name := review.shown.footprints[row]).startswith("rec")]
    assert names == [one.footprint for one in rows]
    assert width >= table.sizeHintForColumn(PREDICTED)  # now that a rainforest is in view
    assert review.map.figure.panels[0].marks[0].size < 5


def test_a_trip_classified_again_keeps_corrections_and_priors(page, window, trip, settle):
    review, first = page.review, page.review.result
    page.state.correct(first, {"sand_01": "=dune"})
    page.state.document.edit("Change priors", priors={first.id: (1, 1, 2)})
    page.classify_button.click()
    settle()
    assert review.result != first
    assert review.corrections == {"sand_01": "=dune"}
    assert review.shown.priors.tolist() == [0.25, 0.25, 0.5]
    page.receive(trip / "sand_01.wav")
    page.start()
    settle()
    assert review.corrections == {}
    page.state.open_result(first)
    assert page.chooser.recordings == trip
    group = window.workspace.tree.groups["Classifications"]
    assert [group.child(place).font(0).bold() for place in range(3)] == [True, False, False]


def test_without_a_project_corrections_join_the_models_survey(page, recordings, answers, settle):
    page.state.correct(page.review.result, {"sand_01": "sand"})
    settle()
    answers.extend([True, recordings])
    page.review.train_button.click()
    settle()
    names = page.state.recordings.training().curves.footprints.names
    assert len(names) == 19 and "new/sand_01" in names


def test_drops_keep_their_sheet_and_every_file(page, window, trip, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("file,easting,northing\nsand_01.wav,1,2\n")
    other = shutil.copytree(trip, tmp_path / "other")
    window.commands.open_dropped([sheet, other])
    assert (page.chooser.recordings, page.chooser.sheet) == (other, sheet)
    window.commands.open_dropped(sorted(trip.glob("sand*")))
    assert (page.chooser.recordings, page.chooser.sheet) == (trip, None)


def test_a_sheet_in_the_folder_is_offered_and_eastings_are_no_geojson(page, tmp_path, answers, settle):
    assert page.geojson_action.isEnabled()
    folder = tmp_path / "grid"
    survey = simulate_survey(["sand"], footprints=2, pings=2)
    write_survey(survey, folder)
    (folder / "sheet.csv").write_text("file,easting,northing\nsand_01.wav,100,7\nsand_02.wav,130,47\n")
    answers.extend([folder, True])
    page.chooser.folder_button.click()
    page.start()
    settle()
    assert page.review.map.metres.tolist() == [[0, 0], [30, 40]]
    assert not page.geojson_action.isEnabled()


def test_a_stopped_trip_says_so_and_closing_asks_first(page, window, answers, settle):
    page.start()
    page.progress.stop_button.click()
    answers.append(False)
    assert not window.close()
    settle()
    assert 0 < len(page.review.shown.footprints) < 8
    assert STOPPED in page.banner.messages


def test_rows_that_arrive_together_are_shown_together(page, settle):
    page.start()
    job, shown = page.progress.job, page.review.shown
    job.cancel()
    job.yielded.emit([shown])
    for _ in range(5):
        job.yielded.emit([shown.prediction(0)])
        page.refresh()
    assert len(page.review.shown.footprints) == 8
    settle()
    assert len(page.state.results.all()) == 1


def test_the_page_asks_about_a_files_layout(page, tmp_path, settle, monkeypatch):
    (audio,) = simulate_survey(["sand"], footprints=1, pings=1).footprints[0].recordings
    ping = audio.samples.T
    np.savez(tmp_path / "two.npz", left=ping, right=ping, sample_rate=audio.sample_rate)
    busy = []

    def answer(dialog):
        busy.append(page.progress.isVisible())
        dialog.choices.buttons()[1].click()
        return True

    monkeypatch.setattr(ImportDialog, "exec", answer)
    page.receive(tmp_path / "two.npz")
    page.start()
    settle()
    assert busy == [False]
    assert page.review.shown.footprints == ("two",)
    assert page.review.result.source.reading.variable == "right"


def test_a_model_file_shows_its_validation(page, window, model, settle):
    page.chooser.validation_button.click()
    settle()
    assert window.page_name == "validation"
    assert window.page("validation").statistics[0].value.text() == f"{model.validation.accuracy.value:.0%}"
    assert page.chooser.project_model.title == "model"
