import csv

import numpy as np

from engine.report.figure import Line


def test_without_a_model_the_page_says_what_to_do(window, settle):
    window.show_page("validation")
    settle()
    assert window.page("validation").placeholder.title.text() == "No model yet"


def test_a_cell_opens_its_echoes(window, fitted, model, settle):
    window.show_page("validation")
    settle()
    page, validation = window.page("validation"), model.validation
    assert page.statistics[0].value.text() == f"{validation.accuracy.value:.0%}"
    page.confusion.cell_clicked.emit(0, 2, 2)
    names = [
        validation.footprints[row] for row in np.flatnonzero((validation.truth == 2) & validation.correct)
    ]
    assert names and page.table.table.column("Footprint") == names
    assert sum(
        isinstance(mark, Line) and mark.colour is None for mark in page.echoes.figure.panels[0].marks
    ) == len(names)
    page.viewer_button.click()
    assert window.page_name == "echoes" and list(fitted.selection) == names


def test_the_table_exports(window, fitted, model, tmp_path, answers, settle):
    window.show_page("validation")
    settle()
    answers.append(tmp_path / "validation.csv")
    window.page("validation").export_button.click()
    with (tmp_path / "validation.csv").open() as file:
        assert tuple(row["label"] for row in csv.DictReader(file)) == model.data.footprints.labels


def test_the_open_cell_is_outlined_and_its_echoes_counted(window, fitted, model, settle, monkeypatch):
    monkeypatch.setattr("sonargui.pages.validation.MOST_ECHOES_DRAWN", 2)
    window.show_page("validation")
    settle()
    page, confusion = window.page("validation"), model.validation.confusion
    page.open_cell(2, 2)
    assert page.echoes.figure.title == f"Mean echoes of 2 of {confusion[2, 2]} footprints"
    truth, predicted = np.argwhere(confusion == 0)[0].tolist()
    page.open_cell(truth, predicted)
    assert page.echoes.figure.title == "No footprints in this cell"
    assert page.outline.pos().toTuple() == (predicted, truth)
