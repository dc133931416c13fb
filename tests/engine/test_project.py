import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.settings import Settings
from engine.store.project import Addition, Project, Source, load_project, save_project

ROOT = Path(__file__).parents[2]


@pytest.fixture
def trip(tmp_path):
    folder = tmp_path / "trip é"
    (folder / "wav").mkdir(parents=True)
    (folder / "sheet.csv").touch()
    project = Project(
        source=Source(path=folder / "wav", sheet=folder / "sheet.csv"),
        additions=(Addition(source=Source(path=folder / "wav"), labels={"007": "NA"}),),
        settings=Settings().changed(seed=7, model={"family": "robust"}),
        labels={"a": "<b>=1+1", "b": "", "c": "草"},
        excluded=("a",),
    )
    save_project(project, folder / "p.sonargui")
    return project, folder / "p.sonargui"


def test_a_project_comes_back_as_it_was_saved(trip):
    project, path = trip
    assert load_project(path) == project


def test_a_copy_of_the_whole_folder_uses_its_own_recordings(trip, tmp_path):
    copy = shutil.copytree(trip[1].parent, tmp_path / "elsewhere")
    project = load_project(copy / "p.sonargui")
    assert project.source == Source(path=copy / "wav", sheet=copy / "sheet.csv")
    assert project.additions[0].source.path == copy / "wav"


def test_a_project_moved_alone_still_finds_its_recordings(trip, tmp_path):
    project, path = trip
    assert load_project(path.rename(tmp_path / path.name)).source == project.source


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1, 2]", "not a sonargui project"),
        (lambda text: "[" * 100_000, "not a sonargui project"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer sonargui"),
        (lambda text: text.replace('"seed": 7', '"seed": "seven"'), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"source": 3}), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"results_folder": "../elsewhere"}), "damaged"),
    ],
)
def test_a_spoilt_file_gets_a_plain_message(trip, spoil, message):
    path = trip[1]
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InputError, match=f"p.sonargui: .*{message}"):
        load_project(path)


SAVE_FOR_EVER = """
import itertools, pathlib, sys
from engine.store.project import Project, save_project
for turn in itertools.count():
    save_project(Project(labels=dict.fromkeys(map(str, range(3000)), str(turn))), pathlib.Path(sys.argv[1]))
    print(flush=True)
"""


@pytest.mark.parametrize("delay", [0.003, 0.011, 0.029])
def test_a_kill_while_saving_leaves_a_whole_project(tmp_path, delay):
    path = tmp_path / "p.sonargui"
    with subprocess.Popen(
        [sys.executable, "-c", SAVE_FOR_EVER, path], stdout=subprocess.PIPE, cwd=ROOT
    ) as saver:
        saver.stdout.readline()
        time.sleep(delay)
        saver.kill()
    labels = load_project(path).labels
    assert len(labels) == 3000
    assert len(set(labels.values())) == 1


def test_a_full_disk_leaves_the_last_project_whole(trip):
    resource = pytest.importorskip("resource")
    project, path = trip
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, usual[1]))
    try:
        with pytest.raises(InputError, match="could not be saved"):
            save_project(Project(), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert load_project(path) == project
    assert not list(path.parent.glob(".*"))
