import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.store.project import load_project
from sonargui.pages.catalogue import PAGES

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
PROBABILITIES = json.loads((FORMAT_1 / "probabilities.json").read_text())
STRANGENESS = [0.44044, 0.86297, 0.45674, 0.44791]  # as version 1.0.0 gives it, with each of the models
FORMAT_2 = FORMAT_1.with_name("format-2")
SAID = json.loads((FORMAT_2 / "said.json").read_text())


@pytest.mark.parametrize("title", PROBABILITIES)
def test_a_model_of_format_1_says_what_it_said(title, tmp_path):
    (result,) = (one for one in load_project(FORMAT_1 / "survey.sonargui").results if one.title == title)
    model = engine.load_model(FORMAT_1 / "survey results" / f"{result.id}.h5")
    check_model(model, tmp_path, PROBABILITIES[title], STRANGENESS)


@pytest.mark.parametrize("name", SAID)
def test_a_model_of_format_2_says_what_it_said(name, tmp_path):
    check_model(engine.load_model(FORMAT_2 / f"{name}.h5"), tmp_path, **SAID[name])


def check_model(model, folder, probabilities, strangeness):
    found = list(engine.classify(model, FORMAT_1 / "new"))
    np.testing.assert_allclose(np.log([one.probabilities for one in found]), np.log(probabilities), atol=0.05)
    np.testing.assert_allclose([one.strangeness for one in found], strangeness, atol=0.005)
    engine.write_report(model, folder / "report.html")
    assert "Not converged" in (folder / "report.html").read_text(encoding="utf-8")


@pytest.fixture
def opened(window, settle, tmp_path):
    window.commands.open_path(shutil.copytree(FORMAT_1, tmp_path / "moved") / "survey.sonargui")
    settle()
    return window.state


def test_a_project_of_format_1_opens_whole(window, opened, settle):
    results = opened.results
    assert opened.settings.selection.batch == "device"
    assert opened.recordings.columns == ["device"]
    assert opened.recordings.named("grass") == {f"grass_0{number}" for number in range(2, 8)}
    assert opened.excluded == {"sand_02"}
    assert opened.corrections(results.current("classification")) == {"new_1": "sand"}
    assert len(results.all()) == 7
    for result in results.all():
        results.choose(result)
        window.show_page(result.page)
        settle()
        assert results.staleness(result) == ""
    for name in PAGES:
        window.show_page(name)
        settle()
    assert not results.problems
