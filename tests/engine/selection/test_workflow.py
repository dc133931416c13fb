"""Selecting from a file to a saved model, with the data that people really have."""

from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.classify.validation import build_validation
from engine.analysis.selection import Roc, batch_table, coefficient_curves, headline
from engine.errors import Cancelled, InputError
from engine.models.selection.instruments import selection_echoes
from engine.models.selection.predict import terrain_probabilities
from engine.models.selection.train import fit_selection, lay_out
from engine.progress import Monitor
from engine.readers.load import read_survey
from engine.report.selection_figures import selection_figures
from engine.settings import Settings
from engine.store.model_file import load_model, save_model
from engine.workflows.prepare import prepare
from engine.workflows.select import select
from tests.reference.selection_cases import WAVES, as_curves, confounded_case, random_curves

BY_DEVICE = Settings().changed(selection={"batch": " Device"})


def prepared_from(curves, folder):
    table = curves.footprints
    cells = {"footprint": table.names, "label": table.labels, **table.columns}
    columns = {name: np.array(values)[curves.footprint] for name, values in cells.items()}
    np.savez(
        folder / "survey.npz",
        signals=curves.values,
        channel=np.array(curves.channels)[curves.channel],
        **columns,
    )
    return prepare(read_survey(folder / "survey.npz", Settings()), Settings())


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return prepared_from(confounded_case(80, share=0.7), tmp_path_factory.mktemp("selection"))


@pytest.fixture(scope="module")
def model(prepared):
    return select(prepared, BY_DEVICE.changed(threads=1))


def test_a_saved_model_predicts_and_draws_the_same(model, prepared, tmp_path):
    save_model(model, tmp_path / "model.h5")
    loaded = load_model(tmp_path / "model.h5")
    assert list(loaded.fit.inclusion) == ["c00", "c01", "c02"]
    assert headline(loaded.fit) == "Likely to carry the terrain, allowing for 'device': c00."
    assert batch_table(loaded.fit).rows == (("new", 12, 28), ("old", 28, 12))
    assert np.array_equal(*(terrain_probabilities(one.fit, prepared.curves) for one in (model, loaded)))
    assert len(selection_figures(loaded)) == 4
    assert all(np.prod(draws.shape[:2]) <= 1000 for draws in loaded.fit.posterior.values())


def test_threads_change_nothing(model, prepared):
    other = select(prepared, BY_DEVICE.changed(threads=3))
    assert all(
        np.array_equal(other.fit.posterior[name], draws) for name, draws in model.fit.posterior.items()
    )
    assert np.array_equal(other.validation.probabilities, model.validation.probabilities)


def test_the_coefficient_function_has_the_shape_that_separates_the_terrains():
    rng, terrain = np.random.default_rng(0), np.arange(600) % 2
    values = (rng.normal(size=(600, 2, 3)) @ WAVES[:3]) + 1.5 * terrain[:, None, None] * [[1], [0]] * WAVES[1]
    settings = Settings().changed(selection={"components": 3})
    (mean,), (lower,), (upper,) = coefficient_curves(
        fit_selection(lay_out(as_curves(values, terrain), settings), settings), 0, 0.95
    )
    truth = 1.5 / 1.7 * WAVES[1] / 64  # the log odds' slope, on the probit scale
    assert np.corrcoef(mean, truth)[0, 1] > 0.97
    assert np.mean((lower <= truth) & (truth <= upper)) > 0.9


def test_shuffled_labels_validate_at_chance(tmp_path):
    rng = np.random.default_rng(0)
    curves = as_curves(random_curves(rng, 160, 3), rng.permutation(160) % 2)
    model = select(prepared_from(curves, tmp_path), Settings())
    assert model.validation.accuracy.lower < 0.5 < model.validation.accuracy.upper
    assert model.validation.mean_confidence < 0.6
    assert headline(model.fit) == "No predictor clearly carries the terrain."


def test_channels_can_be_instruments_and_a_lone_curve_is_cut_into_windows(tmp_path):
    rng, terrain = np.random.default_rng(0), np.arange(60) % 2
    values = rng.normal(size=(60, 3, 64)) + 10 * np.arange(3)[:, None]
    values[:, :, 22:31] += 1.5 * terrain[:, None, None]
    model = select(
        prepared_from(as_curves(values, terrain), tmp_path),
        Settings().changed(selection={"batch": "channel"}),
    )
    assert model.fit.batches == ("c00", "c01", "c02")
    assert [name for name, chance in model.fit.inclusion.items() if chance > 0.9] == ["21 to 31"]
    assert len(model.validation.footprints) == 60
    assert model.validation.accuracy.value > 0.95

    another = replace(as_curves(values[:, 1:2] + 0.2, terrain), channels=("borrowed",))
    found = [
        terrain_probabilities(model.fit, selection_echoes(model.fit, footprint, model.recipe).curves)[0, 1]
        for footprint in prepared_from(another, tmp_path).survey.footprints
    ]
    assert found == pytest.approx(terrain_probabilities(model.fit, another)[:, 1], abs=1e-4)
    borrowed = prepared_from(another, tmp_path).survey.footprints[0]
    assert selection_echoes(model.fit, borrowed, model.recipe).flags == ()


def test_constant_and_missing_channels_are_reported(tmp_path):
    curves = confounded_case(60)
    curves.values[curves.channel == 2] = 3.0
    curves = curves.take_echoes((curves.channel != 1) | (curves.footprint > 4))
    fit = select(prepared_from(curves, tmp_path), BY_DEVICE).fit
    assert fit.inclusion["c02"] == 0
    assert "never vary within a batch there: 'c02'" in fit.notes[0]
    assert "'c01' is missing from 5" in fit.notes[1]


def test_the_smallest_survey_and_wholly_confounded_batches_still_give_a_model(tmp_path):
    curves = as_curves(random_curves(np.random.default_rng(0), 4, 2), "aabb", device="xxyy")
    model = select(prepared_from(curves, tmp_path), BY_DEVICE)
    assert any("Every batch in 'device' holds one terrain" in warning for warning in model.warnings)
    assert model.validation.probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("devices", "column", "message"),
    [
        ("xxyy", "site", "no column 'site'.*'device', 'channel'"),
        (["x", "", "y", "y"], "device", "'f00001' has no batch"),
        ("wxyz", "device", "each hold several footprints"),
    ],
)
def test_unusable_batches_are_refused(devices, column, message):
    curves = as_curves(random_curves(np.random.default_rng(0), 4, 2), "abab", device=devices)
    with pytest.raises(InputError, match=message):
        lay_out(curves, Settings().changed(selection={"batch": column}))


def test_a_stopped_run_is_kept_and_a_discarded_one_is_not(prepared):
    def at_selecting(act):
        monitor = Monitor(lambda progress: progress.stage == "Selecting" and act(monitor))
        return monitor

    stopped = select(prepared, BY_DEVICE, at_selecting(Monitor.stop))
    assert "you stopped it" in stopped.warnings[0]
    assert len(selection_figures(stopped)) == 4
    with pytest.raises(Cancelled):
        select(prepared, BY_DEVICE, at_selecting(Monitor.cancel))


def test_the_roc_area_is_the_chance_of_ranking_a_pair_rightly(prepared):
    table = replace(prepared.curves.footprints.take(np.arange(5)), labels=tuple("aabbb"))
    chances = np.array([0.1, 0.6, 0.6, 0.7, 0.3])
    roc = Roc.of(
        build_validation(table, Settings(), np.arange(5), np.column_stack([1 - chances, chances])), 1
    )
    assert roc.area == pytest.approx(4.5 / 6)
    assert (roc.hit_rate(np.array(0.6)), roc.false_alarm_rate(np.array(0.6))) == pytest.approx((2 / 3, 1 / 2))
