from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QTableView

from engine.errors import AmbiguousInput, Question
from engine.readers.survey import Skipped
from sonargui.widgets.import_dialog import ImportDialog
from sonargui.widgets.import_summary import show_import_summary
from tests.engine.readers.making import envelopes, put, question, text_of


@pytest.fixture
def dialog_for(qtbot, themed):
    def make(question):
        dialog = ImportDialog(None, question)
        qtbot.addWidget(dialog)
        return dialog

    return make


def test_the_window_asks_until_the_file_opens(window, settle, tmp_path, monkeypatch, qtbot):
    values = envelopes(4)
    path = put(tmp_path / "log.csv", text_of([n, 9000, *echo] for n, echo in enumerate(values)))
    asked = []

    def answer(dialog):
        asked.append(dialog.preview.item(1, 1).text())
        if dialog.count is None:
            assert not dialog.proceed.isEnabled()
            dialog.choices.buttons()[0].click()
        dialog.proceed.click()
        return dialog.result()

    monkeypatch.setattr(ImportDialog, "exec", answer)
    window.state.open_recordings(path)
    qtbot.waitUntil(lambda: len(asked) == 2, timeout=60_000)
    settle()
    assert asked == ["9000", f"{values[1, 1]:g}"]
    [footprint] = window.state.recordings.survey.footprints
    np.testing.assert_allclose(footprint.recordings[0].values, values, 1e-6)


@pytest.mark.parametrize(
    ("typed", "rate"),
    [("250 kHz", 25e4), ("1,5 MHz", 15e5), ("384000", 384e3), ("250,000", None), ("0", None)],
)
def test_a_typed_rate(dialog_for, typed, rate):
    dialog = dialog_for(Question("what rate?", "sample_rate", file="a.npy"))
    dialog.rate.setText(typed)
    assert dialog.changes() == (rate and {"reading": {"sample_rate": rate}})
    assert dialog.proceed.isEnabled() == bool(rate)
    dialog.choices.buttons()[1].click()
    assert dialog.changes() == {"echoes": {"curves": True}}


def test_many_choices_are_a_list_and_stay_text(dialog_for):
    names = tuple(f"<b>{letter}</b>" for letter in "abcdefg")
    dialog = dialog_for(Question("which <b>?", "variable", names, file="<i>.mat"))
    assert dialog.changes() is None
    dialog.list.setCurrentIndex(6)
    assert dialog.changes() == {"reading": {"variable": "<b>g</b>"}}
    assert {text.textFormat() for text in dialog.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_a_question_names_its_file_and_no_options(dialog_for, tmp_path):
    np.save(tmp_path / "raw.npy", np.sin(np.arange(8000)).reshape(4, -1))
    asked = replace(question(tmp_path / "raw.npy"), file="day 1: dunes.npy")
    dialog = dialog_for(asked)
    heading, text = (one.text() for one in dialog.findChildren(QLabel)[:2])
    assert heading == "day 1: dunes.npy"
    assert text.startswith("The signals look like raw pings") and "--" not in text
    assert "--curves" in str(AmbiguousInput(asked))


def test_the_summary_lists_faults_first(window):
    skipped = [Skipped("Thumbs.db", "the system's own.", failed=False), Skipped("a.wav", "empty.")]
    dialog = show_import_summary(window, skipped, ["b.wav: cut short."])
    assert dialog.findChild(QTableView).table.column("File or row") == ["a.wav", "Thumbs.db"]
    assert "b.wav: cut short." in [text.text() for text in dialog.findChildren(QLabel)]
    dialog.reject()
