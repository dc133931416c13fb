from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.classify.forest import grow_forest
from engine.analysis.classify.train import train_classifier, validate_classifier
from engine.errors import Cancelled
from engine.progress import Monitor
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.signal.curves import Curves, FootprintTable
from engine.simulate.survey import simulate_curves
from engine.workflows.prepare import prepare
from engine.workflows.validate import validate

SETTINGS = Settings(threads=1)


@pytest.fixture(scope="module")
def curves():
    return simulate_curves(footprints=15, pings=4, points=256)


@pytest.fixture(scope="module")
def validation(curves):
    return train_classifier(curves, SETTINGS)[1]


def relabelled(curves, labels, **columns):
    return replace(curves, footprints=replace(curves.footprints, labels=tuple(labels), columns=columns))


def noise(pings, labels, seed=1, points=32):
    """One channel in which the terrains do not differ."""
    footprint = np.repeat(np.arange(len(pings)), pings)
    random = np.random.default_rng(seed)
    values = (
        9 + random.normal(size=(len(pings), points))[footprint] + random.normal(size=(sum(pings), points))
    )
    return Curves(
        values.astype(np.float32),
        footprint,
        np.zeros_like(footprint),
        np.concatenate([np.arange(count) for count in pings]),
        FootprintTable(tuple(f"f{place:03}" for place in range(len(pings))), tuple(labels), {}),
        ("only",),
        np.ones((1, points), bool),
        np.arange(float(points)),
        "",
    )


def test_the_default_is_better_and_more_honest_than_the_published_classifier(curves, validation):
    published = validate_classifier(curves, SETTINGS.changed(model={"preset": "published"}))
    assert validation.accuracy.value > max(0.8, published.accuracy.value + 0.15)
    assert abs(validation.mean_confidence - validation.accuracy.value) < 0.1
    assert published.mean_confidence - published.accuracy.value > 0.1


def test_a_folds_own_labels_play_no_part_in_its_probabilities(curves, validation):
    settings = SETTINGS.changed(classifier={"folds_from": "part"})
    part, held = tuple(map(str, validation.folds)), validation.folds == 0
    labels = np.array(curves.footprints.labels)
    labels[held] = np.roll(labels[held], 3)
    changed = validate_classifier(relabelled(curves, labels.tolist(), part=part), settings)
    assert np.array_equal(changed.probabilities[held], validation.probabilities[held])
    assert not np.allclose(changed.probabilities[~held], validation.probabilities[~held])


def test_threads_and_units_change_nothing(curves, validation):
    threaded = validate_classifier(curves, SETTINGS.changed(threads=3))
    assert np.array_equal(threaded.probabilities, validation.probabilities)
    scaled = validate_classifier(replace(curves, values=curves.values * np.float32(32768)), SETTINGS)
    assert np.allclose(scaled.probabilities, validation.probabilities, atol=0.01)


def test_shuffled_labels_give_chance(curves):
    shuffles = (np.random.default_rng(seed).permutation(curves.footprints.labels) for seed in range(3))
    runs = [validate_classifier(relabelled(curves, labels.tolist()), SETTINGS) for labels in shuffles]
    assert np.mean([run.accuracy.value for run in runs]) == pytest.approx(1 / 3, abs=0.12)
    assert np.mean([run.mean_confidence for run in runs]) == pytest.approx(1 / 3, abs=0.08)


@pytest.mark.parametrize("few", [1, 2])
def test_the_number_of_pings_does_not_give_the_label_away(few):
    runs = [
        validate_classifier(noise([few] * 50 + [8] * 50, "a" * 50 + "b" * 50, seed), SETTINGS)
        for seed in (1, 2, 3)
    ]
    assert np.mean([run.accuracy.value for run in runs]) < 0.59
    assert np.mean([run.mean_confidence for run in runs]) < 0.59


def test_near_copies_in_a_group_do_not_flatter():
    copies = noise([2] * 16, "ab" * 8)
    rows = np.tile(np.arange(32).reshape(16, 2), 4).ravel()
    labels, groups = np.repeat(list("ab" * 8), 4).tolist(), np.repeat(np.arange(16), 4).astype(str).tolist()
    curves = replace(noise([2] * 64, labels), values=copies.values[rows])
    assert validate_classifier(curves, SETTINGS).accuracy.value > 0.9
    grouped = validate_classifier(relabelled(curves, labels, group=tuple(groups)), SETTINGS)
    assert grouped.accuracy.value < 0.8 and grouped.mean_confidence < 0.7


@pytest.mark.parametrize("labels", ["ab", "aab", "aabb", "aaaabbbbc"])
@pytest.mark.parametrize("preset", ["default", "published"])
def test_tiny_surveys_give_probabilities(labels, preset):
    settings = SETTINGS.changed(model={"preset": preset})
    validation = train_classifier(noise([2] * len(labels), labels, points=4), settings)[1]
    assert validation.probabilities.sum(axis=1) == pytest.approx(1)
    assert any("counts as wrong" in note for note in validation.notes) == (labels != "aabb")


def test_curves_that_are_all_alike_give_no_confidence():
    curves = noise([2] * 20, "ab" * 10)
    validation = validate_classifier(replace(curves, values=np.ones_like(curves.values)), SETTINGS)
    assert validation.probabilities == pytest.approx(0.5, abs=0.05)


def test_footprints_may_lack_a_channel_and_validate_as_they_fit(curves):
    kept = ((curves.channel == 0) | (curves.footprint % 4 > 0)) & (
        (curves.ping == 0) | (curves.footprint != 5)
    )
    alone = validate_classifier(curves.take_echoes(kept), SETTINGS)
    assert alone.accuracy.value > 0.75
    carried = train_classifier(curves.take_echoes(kept), SETTINGS)[1]
    assert np.array_equal(alone.probabilities, carried.probabilities)


def test_training_can_be_cancelled(curves):
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        train_classifier(curves, SETTINGS, monitor)


def test_the_forest_learns_what_no_line_can_part():
    rows = np.random.default_rng(1).uniform(-1, 1, (600, 2))
    terrain = (rows[:, 0] * rows[:, 1] > 0).astype(np.int64)
    votes = grow_forest(rows[:400], np.ones(400, np.int64), terrain[:400], 1).votes(rows, 2)
    assert (votes[np.arange(400), terrain[:400]] == 1).all()
    assert (votes[400:].argmax(axis=1) == terrain[400:]).mean() > 0.93


def test_a_changed_gain_is_recognised_from_the_curves_alone(curves):
    one = curves.take_footprints(np.arange(45) == 40)
    change = train_classifier(curves, SETTINGS)[0].familiarity.gain_change(
        replace(one, values=one.values * 30)
    )
    assert change == pytest.approx(29.5, abs=5)


def test_scan_counts_do_not_leak_in_the_brain_data(shared_data):
    """Controls have one scan and cases several. Here every scan is one drawn from any subject."""
    prepared = prepare(read_survey(shared_data / "sets" / "dti.npz", SETTINGS), SETTINGS)
    values, random = prepared.curves.values.copy(), np.random.default_rng(1)
    for rows in (np.flatnonzero(prepared.curves.channel == channel) for channel in range(2)):
        values[rows] = values[random.permutation(rows)]
    mixed = replace(prepared, curves=replace(prepared.curves, values=values))
    assert validate(mixed, SETTINGS).balanced_accuracy.value < 0.58
