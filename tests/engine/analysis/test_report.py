"""The report, the comparison and the figures, from a file of curves to what a reader opens."""

from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

import engine
from engine.errors import Cancelled, InputError
from engine.progress import Monitor
from engine.store.records import load_record, save_record
from engine.workflows.compare import Comparison
from engine.workflows.report import write_figures, write_report
from tests.engine.analysis.surveys import BUMP, QUICK, X, by_footprint, survey

AWKWARD = "<script>$x$ & 'grass'"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    curves = survey(
        np.random.default_rng(1), (10, 11), channels=1, extra=by_footprint((10, 11), (5 * BUMP, 0))
    )
    path = tmp_path_factory.mktemp("curves") / "trip.npz"
    label = np.array([AWKWARD] * 10 + ["sand"] * 10 + [""])
    device = np.array(["old"] * 9 + ["new"] * 12)
    rows = curves.footprint
    np.savez(path, signals=curves.values, x=X, label=label[rows], footprint=rows, device=device[rows])
    return engine.read(path, QUICK)


@pytest.fixture(scope="module")
def model(prepared):
    return engine.fit(prepared, QUICK.changed(seed=4321, sampling={"sweep_limit": 40}))


@pytest.fixture(scope="module")
def comparison(prepared):
    return engine.compare(prepared, QUICK)


def test_the_report_stands_alone_and_states_the_stored_run(model, comparison, tmp_path):
    stored = replace(model, versions={"sonargui": "0.0.7", "numpy": "1.2.3"})
    comparisons = (comparison.models, comparison.discrimination, comparison.sensitivity)
    write_report(stored, tmp_path / "report.html", comparisons=comparisons)
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags and page.tags.count("svg") >= 12
    assert all(link.startswith(("#", "data:")) for link in page.links)
    expected = (
        AWKWARD,
        "60 echoes from 20 footprints",
        "it has no label",
        "Not converged",
        "confounded with 'device'",
        model.validation.summary,
        comparison.models.summary,
        "sonargui 0.0.7 with seed 4321 (numpy 1.2.3)",
        "10.1080/00401706.2016.1274681",
    )
    assert [text for text in expected if text not in page.text] == []


def test_a_selection_model_has_a_report_and_no_effects(prepared, tmp_path):
    selected = engine.select(prepared, QUICK.changed(selection={"batch": "device", "windows": 3}))
    write_report(selected, tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert "Inclusion probabilities" in page.text and "Biometrics" in page.text
    assert all(name in page.text for name in selected.fit.inclusion)
    with pytest.raises(InputError, match="selects channels"):
        engine.effects(selected)


def test_a_cancelled_report_leaves_the_old_one(model, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    monitor = Monitor(lambda progress: progress.stage == "Drawing figures" and monitor.cancel())
    with pytest.raises(Cancelled):
        write_report(model, tmp_path / "report.html", monitor)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_every_figure_is_written_with_its_data(model, tmp_path):
    paths = write_figures(model, tmp_path / "figures", "svg")
    assert len(paths) >= 9
    assert all(
        path.parent == tmp_path / "figures" and path.with_suffix(".figure-data.csv").exists()
        for path in paths
    )


def test_the_comparison_is_one_table_and_can_be_stored(comparison, tmp_path):
    rows = comparison.table.records
    assert {row["comparison"] for row in rows} == {"model", "channel", "stretch", "sensitivity"}
    differences = [row for row in rows if row["measure"] == "lppl_difference"]
    assert len(differences) == 4 and all(row["standard_error"] > 0 for row in differences)
    runs = {row["name"] for row in rows if row["measure"] == "gbpv" and row["value"] < 0.05}
    assert runs >= {"as set", "32 grid points", "db10 wavelet", "3 levels", "prior strength 10"}
    save_record(comparison, tmp_path / "comparison.h5")
    assert load_record(Comparison, tmp_path / "comparison.h5").table.rows == comparison.table.rows
