import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.analysis.classify.model_scores import scores_by_look
from engine.analysis.classify.prediction import Position, prediction_header
from engine.errors import InputError
from engine.models.mixed import estimate
from engine.progress import Monitor
from engine.readers.survey import Footprint, Skipped, Survey
from engine.report.classify_figures import map_figure
from engine.settings import Settings
from engine.simulate.rigs import PAPER_RIG
from engine.simulate.survey import MemoryAudio, simulate_survey
from engine.store.geojson import write_geojson
from engine.workflows.classify import begin_classification, classify
from engine.workflows.fit import fit
from engine.workflows.prepare import prepare

SETTINGS = Settings(threads=1)


@pytest.fixture(scope="module")
def prepared():
    return prepare(simulate_survey(pings=4), SETTINGS)


@pytest.fixture(scope="module")
def model(prepared):
    return fit(prepared, SETTINGS)


def new_survey(footprints=2, pings=4, **rig):
    return simulate_survey(footprints=footprints, pings=pings, rig=replace(PAPER_RIG, **rig), seed=8)


def accuracy(predictions):
    return np.mean([one.footprint.startswith(one.predicted) for one in predictions])


@pytest.mark.parametrize(
    ("change", "least"),
    [({}, 0.85), ({"pings": 25}, 0.85), ({"pings": 1}, 0.65), ({"sample_rate": 250_000}, 0.85)],
)
def test_any_ping_count_and_sample_rate_classify(model, change, least):
    predictions = list(classify(model, new_survey(15, **change)))
    assert accuracy(predictions) >= least
    assert np.mean([one.confidence for one in predictions]) == pytest.approx(accuracy(predictions), abs=0.15)
    assert np.mean([one.unfamiliar for one in predictions]) < 0.15


@pytest.mark.parametrize("terrain", ["shrubs", "still water"])
@pytest.mark.parametrize("pings", [4, 1])
def test_new_terrain_is_unfamiliar(model, terrain, pings):
    predictions = classify(model, simulate_survey([terrain], footprints=20, pings=pings, seed=5))
    assert np.mean([one.unfamiliar for one in predictions]) >= 0.9


@pytest.mark.parametrize("pings", [4, 1])
def test_most_gravel_is_unfamiliar_though_it_resembles_loud_rainforest(model, pings):
    predictions = classify(model, simulate_survey(["gravel"], footprints=40, pings=pings, seed=5))
    assert np.mean([one.unfamiliar for one in predictions]) >= 0.75


def test_point_estimates_stand_in_for_the_chains(model, prepared):
    new = prepare(new_survey(10), SETTINGS, recipe=model.recipe).curves
    sampled, quick = (scores_by_look(one, new, 2) for one in (model.fit, estimate(prepared.curves, SETTINGS)))
    sampled, quick = (np.diff(scores).ravel() for scores in (sampled, quick))
    assert np.corrcoef(sampled, quick)[0, 1] > 0.95
    assert sampled.std() == pytest.approx(quick.std(), rel=0.25)


def altered(change):
    footprint = new_survey().footprints[0]
    audio = MemoryAudio.of("odd.wav", change(footprint.recordings[0].samples), PAPER_RIG.sample_rate)
    return Survey(Path("new"), (Footprint("odd", None, (audio,)),))


def without_upper_band(samples):
    spectrum = np.fft.rfft(samples[:, 0])
    spectrum[np.fft.rfftfreq(len(samples), 1 / PAPER_RIG.sample_rate) > 32_500] = 0
    return np.fft.irfft(spectrum) + np.random.default_rng(1).normal(0, PAPER_RIG.noise, 2 * len(spectrum) - 2)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda samples: np.random.default_rng(1).normal(0, PAPER_RIG.noise, len(samples)), "no echo"),
        (lambda samples: samples / 4, "changed gain"),
        (without_upper_band, "missing band"),
    ],
)
def test_faults_are_reported_as_such(model, change, problem):
    (prediction,) = classify(model, altered(change))
    assert prediction.unfamiliar and prediction.problems[0].startswith(problem)
    assert prediction.probabilities.sum() == pytest.approx(1)


def test_stopping_accounts_for_every_footprint(model):
    monitor = Monitor()
    outcomes = classify(model, new_survey(), monitor=monitor)
    next(outcomes)
    monitor.stop()
    rest = list(outcomes)
    assert len(rest) == 5 and all(isinstance(one, Skipped) and not one.failed for one in rest)


def test_bad_priors_are_refused_before_any_work(model):
    with pytest.raises(InputError, match="'moss'"):
        classify(model, new_survey(), {"moss": 1})


def placed(model, *positions):
    empty = begin_classification(model, "model", new_survey(1))
    pairs = zip(classify(model, new_survey(1)), positions, strict=False)
    return empty.extended(replace(one, position=position) for one, position in pairs)


def test_the_map_crosses_the_date_line(model):
    classification = placed(model, Position(179.9995, 60, True), Position(-179.9995, 60, True), None)
    metres, _ = classification.map_metres()
    assert metres[1, 0] - metres[0, 0] == pytest.approx(55.6, abs=0.1) and np.isnan(metres[2]).all()
    bar = map_figure(classification, {}).panels[0].marks[-1]
    assert bar.name == "Bar: 10 m" and np.ptp(bar.x) == pytest.approx(10)


def test_eastings_go_to_csv_but_are_not_passed_off_as_longitudes(model, tmp_path):
    table = placed(model, Position(500_100, 4_100_000, False)).table({})
    assert table.header[:-1] == prediction_header(model.terrains)
    assert (table.column("easting"), table.column("northing")) == ([500_100], [4_100_000])
    with pytest.raises(InputError, match="needs latitudes"):
        write_geojson(table, tmp_path / "out.geojson")


def test_a_footprint_without_a_position_has_no_geometry(model, tmp_path):
    write_geojson(placed(model, Position(8, 47, True), None).table({}), tmp_path / "out.geojson")
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert [one["geometry"] for one in features] == [{"type": "Point", "coordinates": [8, 47]}, None]


def test_what_is_said_of_a_footprint_does_not_depend_on_its_company(model):
    usual, single = new_survey(), new_survey(1, pings=1)
    one_band = new_survey(1, carriers=PAPER_RIG.carriers[:1])
    noise = MemoryAudio.of(
        "noise.wav", np.random.default_rng(0).normal(0, 0.01, 30_000), PAPER_RIG.sample_rate
    )
    too_slow = MemoryAudio.of("slow.wav", np.zeros(3000), 8000)
    odd = (Footprint("noise", None, (noise,)), *single.footprints, *one_band.footprints)
    alone = [next(classify(model, replace(usual, footprints=(one,)))) for one in (*usual.footprints, *odd)]
    assert {one.pings for one in alone} == {0, 1, 4}
    for spoilt in ((), (Footprint("slow", None, (too_slow,)),)):
        together = list(classify(model, replace(usual, footprints=(*spoilt, *usual.footprints, *odd))))
        assert [one.item for one in together if isinstance(one, Skipped)] == [one.name for one in spoilt]
        for found, expected in zip(together[len(spoilt) :], alone, strict=True):
            assert found.row == pytest.approx(expected.row, abs=1e-6)
