from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.discrimination import measure_discrimination
from engine.analysis.model_choice import ModelChoice, choose_model
from engine.analysis.sensitivity import Sensitivity, case_of, list_variants
from engine.progress import Monitor
from engine.settings import Settings
from tests.engine.analysis.surveys import BUMP, POINTS, QUICK, X, by_footprint, effects_of, survey


def best(choice):
    return choice.models[choice.best]


def test_lppl_picks_the_model_that_made_the_data():
    random = np.random.default_rng(1)
    normal = survey(random, (20, 20), pings=6)
    assert best(choose_model(normal, QUICK, Monitor())) == "Gaussian, default"
    wild_pings = 20 * (random.random((40, 2, 6, 1)) < 0.1) * random.normal(size=(40, 2, 6, POINTS))
    assert best(
        choose_model(survey(random, (20, 20), pings=6, extra=wild_pings), QUICK, Monitor())
    ).startswith("robust")


def test_point_estimates_rank_the_models_as_full_runs_do():
    curves = survey(np.random.default_rng(2), (15, 15), pings=4)
    fast = choose_model(curves, QUICK, Monitor())
    full = choose_model(curves, QUICK.changed(inference={"sample_folds": True}), Monitor())
    assert np.array_equal(np.argsort(fast.lppl), np.argsort(full.lppl))


def test_the_standard_error_counts_groups_and_not_their_footprints():
    gaps = np.repeat([1.0, 3.0, 8.0], 10)
    choice = ModelChoice(("a, b", "a, c"), np.array([gaps, 0 * gaps]), np.arange(30) // 10, "", ())
    assert choice.difference(0, 1) == pytest.approx((120, np.std([10, 30, 80], ddof=1) * np.sqrt(3)))


def test_a_terrain_with_one_footprint_is_left_unscored():
    choice = choose_model(survey(np.random.default_rng(3), (8, 8, 1)), QUICK, Monitor())
    assert choice.scores.shape == (4, 16) and np.isfinite(choice.scores).all()
    assert "not scored" in choice.notes[0]


def test_accuracy_is_found_in_the_stretch_and_channel_that_differ():
    extra = by_footprint((15, 15), (8 * BUMP, 0)) * np.array([1, 0])[:, None, None]
    curves = survey(np.random.default_rng(4), (15, 15), extra=extra)
    parts = measure_discrimination(curves, QUICK, Monitor())
    for trials in (parts.stretches, parts.channels):
        telling = [trial.start < 6 < trial.stop and trial.name != "high" for trial in trials]
        assert [trial.accuracy.value > 0.9 for trial in trials] == telling
    assert len(parts.stretches) == 4 and parts.whole.accuracy.value > 0.9


def test_the_variants_are_the_papers_or_the_nearest_that_the_curves_allow():
    def names(points, can_refine):
        return [variant.name for variant in list_variants(Settings(), points, can_refine=can_refine)][1:]

    priors = ["prior strength 0.1", "prior strength 10"]
    assert names(1024, True) == ["512 grid points", "2048 grid points", "db10 wavelet", "5 levels", *priors]
    assert names(93, False) == ["47 grid points", "db10 wavelet", "3 levels", *priors]


def test_disagreement_is_found_across_grids():
    curves = survey(np.random.default_rng(5), extra=by_footprint((12, 12), (6 * BUMP, 0)))
    moved = survey(np.random.default_rng(5), extra=by_footprint((12, 12), (6 * np.roll(BUMP, 24), 0)))
    coarse = replace(moved, values=moved.values[:, ::2], observed=moved.observed[:, ::2], x=X[::2])
    cases = tuple(
        case_of(name, effects_of(one), True) for name, one in (("as set", curves), ("moved", coarse))
    )
    lost, gained = Sensitivity(cases, "ms", None, True).disagreement_table(("a - b",)).records
    assert lost["flag"] == "lost" and lost["from (ms)"] < 6 < lost["to (ms)"]
    assert gained["flag"] == "gained" and gained["from (ms)"] < 9.8 < gained["to (ms)"]
