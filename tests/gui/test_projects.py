"""Projects lose nothing."""

import errno
import os
import shutil

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

import engine
from engine.errors import InputError
from engine.report.colours import terrain_colours
from engine.settings import Settings
from engine.store.project import Source, load_project
from engine.table import Table
from sonargui.places import projects_folder, recent_projects

TABLE = Table(("a",), ((1,),))


def names(state):
    return [footprint.name for footprint in state.recordings.survey.footprints]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def compute(state, settle):
    state.results.compute("table", "Table", lambda _: TABLE, page="compare")
    settle()
    return state.results.current("table")


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for event in (QDragEnterEvent(QPointF(9, 9), *how), QDropEvent(QPointF(9, 9), *how)):
        QApplication.sendEvent(window, event)


@pytest.fixture
def own_copy(window, recordings, tmp_path, settle):
    folder = shutil.copytree(recordings, tmp_path / "trip" / "wav")
    window.state.open_recordings(folder)
    settle()
    return folder


@pytest.fixture
def full_disk(monkeypatch):
    """Call it with True to fill the disk, and with False to make room."""
    usual = os.fsync

    def refuse(_):
        raise OSError(errno.ENOSPC, "")

    return lambda full: monkeypatch.setattr(os, "fsync", refuse if full else usual)


def test_edits_are_saved_by_themselves_and_recordings_are_untouched(window, own_copy, qtbot):
    state, before = window.state, contents(own_copy)
    first, second, *_ = names(state)
    state.relabel([first], " SAND ")
    state.set_excluded([second], True)
    qtbot.waitUntil(lambda: not state.document.unsaved)
    project = load_project(state.document.path)
    assert (project.labels, project.excluded) == ({first: "sand"}, (second,))
    assert recent_projects() == [state.document.path]
    assert contents(own_copy) == before


def test_a_fit_takes_the_users_labels_and_not_the_excluded(state):
    first, second, *_ = names(state)
    state.relabel([first], "moss")
    state.set_excluded([second], True)
    training = state.recordings.training()
    table = training.curves.footprints
    assert table.labels[table.names.index(first)] == "moss"
    assert second not in table.names
    assert second in [skipped.item for skipped in training.skipped]
    assert len(training.origins) == len(training.curves.values)


def test_an_excluded_recording_has_no_say_in_the_recipe(window, own_copy, settle):
    state = window.state
    faulty = sorted(own_copy.rglob("*.wav"))[::2]
    for path in faulty:
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples, round(0.7 * rate))
    state.recordings.reload()
    settle()
    state.set_excluded([path.stem for path in faulty], True)
    settle()
    training = state.recordings.training()
    assert [(one.item, one.failed) for one in training.skipped] == [(path.stem, False) for path in faulty]
    for path in faulty:
        path.unlink()
    without = engine.read(own_copy, state.settings)
    assert training.recipe.channels == without.recipe.channels
    np.testing.assert_array_equal(training.curves.values, without.curves.values)


def test_the_tree_relabels_a_whole_terrain_and_undo_takes_it_back(window, state, answers):
    tree = window.workspace.tree
    tree.setCurrentItem(tree.groups["Recordings"].child(0))
    answers.append("<i>Moss & lichen")
    tree.edits.label.trigger()
    assert tree.groups["Recordings"].child(0).text(0) == "<i>Moss & lichen"
    assert "grass" not in state.recordings.terrains
    window.menus.actions["Undo"].trigger()
    assert state.recordings.terrains[0] == "grass"


def test_a_result_is_stale_for_as_long_as_its_inputs_differ(window, own_copy, settle):
    state = window.state
    result = compute(state, settle)
    changes = {
        "labels": lambda: state.relabel(names(state)[:1], "moss"),
        "exclusions": lambda: state.set_excluded(names(state)[:1], True),
        "echo settings": lambda: state.change_settings("", echoes={"points": 256}),
    }
    for what, change in changes.items():
        change()
        assert f"the {what} changed" in state.results.staleness(result)
        assert window.workspace.tree.groups["Runs"].child(0).text(1) == "stale"
        state.document.undo_stack.undo()
        assert not state.results.staleness(result)
    recording = next(own_copy.rglob("*.wav"))
    content = bytearray(recording.read_bytes())
    content[len(content) // 2] ^= 1
    recording.write_bytes(content)
    state.recordings.reload()
    settle()
    assert "the recordings changed" in state.results.staleness(result)


def test_a_project_moves_with_its_recordings_and_results(window, own_copy, settle, answers, tmp_path):
    compute(window.state, settle)
    answers.append(own_copy.parent / "mine.sonargui")
    window.menus.actions["Save as"].trigger()
    settle()
    window.switch_project(None)
    moved = own_copy.parent.rename(tmp_path / "moved é")
    window.switch_project(moved / "mine.sonargui")
    results = window.state.results
    results.content(results.current("table"), Table)
    settle()
    assert window.state.recordings.ready
    assert results.content(results.current("table"), Table) == TABLE
    assert not results.staleness(results.current("table"))


def test_missing_recordings_are_relinked(window, own_copy, settle, answers, tmp_path):
    result, path = compute(window.state, settle), window.state.document.path
    window.switch_project(None)
    answers.append(own_copy.rename(tmp_path / "renamed"))
    window.switch_project(path)
    window.show_page("fit")
    settle()
    assert window.page("fit").placeholder.title.text() == "Recordings not found"
    window.page("fit").placeholder.button.click()
    settle()
    assert window.state.recordings.ready
    assert not window.state.results.staleness(result)


def test_a_second_window_works_on_a_copy(state, new_window, answers, settle):
    compute(state, settle)
    before, second = state.document.path.read_bytes(), new_window()
    answers.append(True)
    second.commands.open_path(state.document.path)
    settle(second)
    second.state.relabel(names(state)[:1], "moss")
    second.state.results.remove(second.state.results.current("table"))
    second.close()
    assert load_project(second.state.document.path).labels
    assert state.document.path.read_bytes() == before
    assert state.results.path(state.results.current("table").id).exists()


def test_a_change_from_another_computer_is_not_overwritten(state, messages):
    path = state.document.path
    theirs = path.read_text().replace('"seed": 1', '"seed": 5')
    path.write_text(theirs)
    state.change_settings("", seed=9)
    state.document.save()
    assert path.read_text() == theirs
    assert load_project(state.document.path).settings.seed == 9
    assert "Both versions are kept" in messages()[0]


def test_a_full_disk_loses_neither_edits_nor_a_finished_run(
    window, state, settle, messages, answers, full_disk
):
    full_disk(True)
    state.change_settings("", seed=9)
    result = compute(state, settle)
    assert "No space left" in messages()[0]
    assert window.status.saving.text() == "Not saved"
    assert load_project(state.document.path).settings.seed == 1
    answers.append(False)
    assert not window.close()
    full_disk(False)
    window.menus.actions["Save"].trigger()
    settle()
    assert load_project(state.document.path).settings.seed == 9
    assert state.results.path(result.id).exists()


def test_a_removed_result_can_be_brought_back_until_the_project_closes(window, state, settle):
    result = compute(state, settle)
    file, path = state.results.path(result.id), state.document.path
    state.results.remove(result)
    assert not state.results.all()
    state.document.undo_stack.undo()
    assert state.results.current("table") == result
    assert file.exists()
    state.document.undo_stack.redo()
    window.switch_project(None)
    assert not load_project(path).results


def test_a_damaged_project_is_refused_and_the_open_one_stays(window, state, tmp_path):
    (tmp_path / "bad.sonargui").write_text("{")
    with pytest.raises(InputError, match="damaged"):
        window.commands.open_path(tmp_path / "bad.sonargui")
    assert window.state is state


def test_unreadable_recordings_leave_no_project_behind(window, settle, tmp_path):
    (tmp_path / "empty").mkdir()
    window.commands.open_path(tmp_path / "empty")
    settle()
    assert "empty" in str(window.state.recordings.problem)
    assert window.close()
    assert not projects_folder().exists()


def test_a_dropped_folder_opens_and_a_dropped_sheet_joins_it(window, recordings, settle, tmp_path):
    drop(window, recordings)
    settle()
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("file,site\n" + "".join(f"{path.name},north\n" for path in recordings.rglob("*.wav")))
    drop(window, sheet)
    settle()
    assert window.page_name == "echoes"
    assert "site" in window.state.recordings.columns


def test_an_export_never_replaces_a_recording(window, own_copy, answers):
    answers.append(next(own_copy.rglob("*.wav")))
    with pytest.raises(InputError, match="also an input"):
        window.commands.save_settings()


def test_saved_settings_are_the_command_lines(window, answers, tmp_path):
    window.state.change_settings("", model={"family": "robust"})
    answers.append(tmp_path / "settings.toml")
    window.commands.save_settings()
    assert Settings.from_file(tmp_path / "settings.toml") == window.state.settings


def test_footprints_of_another_trip_join_under_their_own_names(state, recordings, settle, tmp_path):
    trip = shutil.copytree(recordings / "sand", tmp_path / "june")
    name = sorted(trip.iterdir())[0].stem
    state.add_to_training(Source(path=trip), {name: "grass"})
    settle()
    assert f"june/{name}" in state.recordings.named("grass")
    assert name in state.recordings.named("sand")


def test_terrains_keep_their_models_colours(window, fitted, model, new_window, settle):
    modelled = terrain_colours(model.terrains)
    fitted.relabel(fitted.recordings.named("grass"), "bog")
    fitted.relabel(["sand_01"], "clay")
    colours, path = fitted.colours, fitted.document.path
    assert (colours["rainforest"], colours["sand"]) == (modelled["rainforest"], modelled["sand"])
    assert len({*colours.values(), modelled["grass"]}) == 5
    window.close()
    other = new_window()
    other.commands.open_path(path)
    settle(other)
    assert other.state.colours == colours


@pytest.mark.parametrize(
    ("number", "words"), [(errno.EACCES, "Permission denied"), (errno.ENOENT, "may have been moved")]
)
def test_a_forbidden_folder_is_not_called_missing(window, tmp_path, monkeypatch, number, words):
    def refuse(*_, **__):
        raise OSError(number, os.strerror(number))

    with monkeypatch.context() as patch, pytest.raises(InputError, match=f"trip: .*{words}"):
        patch.setattr(type(tmp_path), "stat", refuse)
        window.commands.open_path(tmp_path / "trip")
