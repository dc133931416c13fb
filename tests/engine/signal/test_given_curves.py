import numpy as np
import pytest

from engine.errors import InputError
from engine.settings import Settings
from engine.signal.footprint import footprint_curves
from engine.workflows.prepare import prepare
from tests.engine.signal.surveys import kinds, table_survey

RAMP = np.arange(1.0, 21)


def replayed(table, recipe, **options):
    return footprint_curves(table_survey([table], **options).footprints[0], recipe)


def test_curves_are_used_as_they_are_on_their_own_axis():
    values = np.random.default_rng(0).normal(size=(4, 3, 20))
    curves = prepare(table_survey(values, x=RAMP**2), Settings()).curves
    assert np.array_equal(curves.values, np.float32(values).reshape(12, 20))
    assert np.array_equal(curves.x, RAMP**2) and curves.x_unit == ""


def test_a_sample_rate_gives_marked_envelopes_a_time_axis():
    survey = table_survey([[RAMP]] * 2, sample_rate=2000)
    curves = prepare(survey, Settings().changed(echoes={"curves": True})).curves
    assert np.array_equal(curves.values[0], RAMP)
    assert (curves.x[1], curves.x_unit) == (0.5, "ms")


def test_gaps_are_interpolated_and_padding_is_not():
    short, holed = np.where(RAMP > 12, np.nan, RAMP), np.where(RAMP == 5, np.nan, RAMP)
    tables = [
        {"long": [holed, np.nan * RAMP], "short": [short]},
        {"long": [RAMP], "short": [short]},
        {"long": [RAMP]},
    ]
    prepared = prepare(table_survey(tables), Settings())
    assert prepared.curves.observed.sum(axis=1).tolist() == [20, 12]
    assert np.array_equal(prepared.curves.values[:2], [RAMP, short], equal_nan=True)
    assert kinds(prepared.flags) == {("patch 00", "gaps"), ("patch 02", "missing band")}


def test_new_curves_on_another_axis_are_interpolated():
    recipe = prepare(table_survey([[RAMP]] * 2, x=RAMP), Settings()).recipe
    finer = np.linspace(0, 25, 101)
    assert np.allclose(replayed([finer], recipe, x=finer).curves.values, RAMP)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"left": [np.ones(40)]}, "have 40 points"),
        ({"left": [np.ones(15)]}, "have 15 points"),
        ({"right": [RAMP]}, r"\(right\) are not those of the training data \(left\)"),
    ],
)
def test_new_curves_that_do_not_match_are_refused(table, message):
    recipe = prepare(table_survey([{"left": [RAMP]}] * 2), Settings()).recipe
    with pytest.raises(InputError, match=message):
        replayed(table, recipe)


def test_a_fault_that_falls_in_one_class_is_said_to():
    levels = [0.01 if place % 2 and place < 30 else 1 for place in range(40)]
    prepared = prepare(table_survey([[level * RAMP] for level in levels]), Settings())
    assert prepared.notes[0].startswith(
        "No echo, only noise: 15 of 40 footprints. They fall mostly in one class"
    )
