"""What the selection model finds, and predicts, when the answer is known."""

from dataclasses import replace

import numpy as np
import pytest

from engine.models.selection.predict import terrain_probabilities
from engine.models.selection.train import fit_selection, lay_out
from engine.settings import Settings
from tests.reference.selection_cases import (
    WAVES,
    as_curves,
    confounded_case,
    random_curves,
    recovery_case,
    rival_pairs_case,
)


def fitted(curves, model=None, **selection):
    settings = Settings().changed(threads=1, selection=selection, model=model or {})
    return fit_selection(lay_out(curves, settings), settings)


def accuracy(fit, curves, priors=(1, 1)):
    return np.mean(
        terrain_probabilities(fit, curves, priors).argmax(axis=1) == curves.footprints.terrain_index
    )


@pytest.fixture(scope="module")
def confounded():
    return fitted(confounded_case(), batch="device")


@pytest.mark.parametrize(
    ("channels", "active", "basis"), [(4, 2, "principal"), (4, 2, "cosine"), (20, 8, "principal")]
)
def test_it_recovers_the_active_predictors_from_1000_rows(channels, active, basis):
    curves, truth = recovery_case(channels, active)
    fit = fitted(curves, batch="device", basis=basis)
    assert fit.convergence.converged
    assert set(fit.subsets[0][0]) == truth
    assert all(chance > 0.95 if name in truth else chance < 0.1 for name, chance in fit.inclusion.items())


def test_only_evolution_moves_between_rival_pairs_of_near_duplicates():
    def crossings(algorithm):
        included = fitted(rival_pairs_case(), batch="device", algorithm=algorithm, sweep_limit=500).posterior[
            "included"
        ]
        return np.count_nonzero(np.diff(included[..., 0]), axis=1)

    assert crossings("single").max() == 0
    assert crossings("evolutionary").min() >= 5


def test_by_default_chains_that_disagree_turn_to_evolution():
    fit = fitted(rival_pairs_case(), batch="device", sweep_limit=2000)
    assert fit.algorithm == "evolutionary"
    assert fit.convergence.inclusion_gap < 0.5
    assert {names for names, _ in fit.subsets[:2]} == {("c00", "c01"), ("c02", "c03")}


def test_a_channel_that_carries_only_the_device_is_not_selected(confounded):
    assert fitted(confounded_case(400)).inclusion["c01"] > 0.5
    assert confounded.inclusion["c00"] > 0.95
    assert confounded.inclusion["c01"] < 0.2


def test_near_copies_in_a_group_do_not_make_noise_look_like_terrain():
    rng, group = np.random.default_rng(0), np.arange(200) // 10
    values = random_curves(rng, 20, 4)[group] + 0.5 * random_curves(rng, 200, 4)
    assert min(fitted(as_curves(values[:, 1:], group % 2)).inclusion.values()) > 0.5
    assert max(fitted(as_curves(values[:, 1:], group % 2, group=group)).inclusion.values()) < 0.5
    values[:, 0] += 3 * (group % 2)[:, None] * WAVES[0]
    fit = fitted(as_curves(values, group % 2, group=group))
    assert fit.subsets[0][0] == ("c00",)
    assert "20 independent cases from 200 footprints" in fit.notes[0]


def test_instruments_that_repeat_a_footprint_do_not_make_noise_look_like_terrain():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 1, 64)) + 0.1 * rng.normal(size=(60, 6, 64))
    fit = fitted(as_curves(values, np.arange(60) % 2), batch="channel", components=4, sweep_limit=300)
    assert max(fit.inclusion.values()) < 0.5


def test_many_small_balanced_batches_do_not_make_noise_look_like_terrain():
    curves = as_curves(
        random_curves(np.random.default_rng(0), 72, 3), np.arange(72) % 2, site=np.arange(72) // 6
    )
    assert max(fitted(curves, batch="site").inclusion.values()) < 0.5


def test_no_offset_of_a_batch_changes_the_scores():
    curves = confounded_case()
    shift = np.where(curves.footprint % 2, 30.0, 0.0)[:, None] * WAVES[3]
    settings = Settings().changed(selection={"batch": "device"})
    shifted = lay_out(replace(curves, values=(curves.values + shift).astype(np.float32)), settings)
    assert shifted.problem.design == pytest.approx(lay_out(curves, settings).problem.design, abs=1e-3)


def test_the_users_priors_replace_each_batchs_share(confounded):
    balanced = confounded_case(2000, share=0.5, seed=1)
    device = np.array(balanced.footprints.columns["device"])
    equal = terrain_probabilities(confounded, balanced, (1, 1))
    assert [equal[device == name, 1].mean() for name in ("old", "new")] == pytest.approx([0.5, 0.5], abs=0.1)
    assert accuracy(confounded, balanced) > 0.79  # no classifier can pass 0.84
    odds = np.divide(*terrain_probabilities(confounded, balanced, (3, 1)).T)
    assert odds == pytest.approx(3 * np.divide(*equal.T))


def test_a_new_batch_is_classified_with_less_confidence(confounded):
    known = confounded_case(400, share=0.5, seed=1, devices=("OLD", "new"))
    unseen = confounded_case(400, share=0.5, seed=1, devices=("third", "fourth"))
    unstated = replace(unseen, footprints=replace(unseen.footprints, columns={}))
    chances = terrain_probabilities(confounded, unseen)
    assert chances == pytest.approx(terrain_probabilities(confounded, unstated))
    assert 0.7 < chances.max(axis=1).mean() < terrain_probabilities(confounded, known).max(axis=1).mean()
    assert accuracy(confounded, unseen) > 0.75


def test_a_batch_of_one_terrain_is_reported_as_inseparable():
    rng = np.random.default_rng(0)
    labels, sites = ["grass", "moss"] * 20 + ["sand"] * 20, ["field"] * 40 + ["indoors"] * 20
    values = random_curves(rng, 60, 2)
    values[40:, 1] += 5 * WAVES[0]
    fit = fitted(as_curves(values, labels, site=sites), batch="site")
    (warning,) = fit.warnings
    assert "'indoors' holds only 'sand'" in warning and "inseparable" in warning
    assert fit.inclusion["c01"] < 0.5


def test_each_of_four_terrains_is_found_in_its_own_channel():
    def survey(seed):
        terrain, values = np.arange(240) % 4, random_curves(np.random.default_rng(seed), 240, 5)
        for channel in range(3):
            values[terrain == channel, channel] += 4 * WAVES[channel]
        return as_curves(values, terrain, day=np.arange(240) // 120)

    fit = fitted(survey(0), batch="day", components=4)
    assert fit.subsets[0][0] == ("c00", "c01", "c02")
    assert accuracy(fit, survey(1), priors=None) > 0.93


def test_a_covariate_explains_away_the_channel_that_only_echoes_it():
    rng = np.random.default_rng(0)
    moisture, values = rng.normal(size=400), random_curves(rng, 400, 2)
    values[:, 0] += 2 * moisture[:, None] * WAVES[0]
    curves = as_curves(values, 1.5 * moisture + rng.normal(size=400) > 0, moisture=20 + 5 * moisture)
    assert fitted(curves).inclusion["c00"] > 0.95
    fit = fitted(curves, model={"covariates": ("moisture",)})
    assert fit.inclusion["c00"] < 0.2
    assert fit.draws("covariate_effect").mean() == pytest.approx(1.5, abs=0.35)
    assert accuracy(fit, curves) > 0.78


@pytest.mark.parametrize("unit", ["", "ms"])
@pytest.mark.parametrize("scale", [2.0**-20, 2.0**15])
def test_units_change_nothing(scale, unit):
    curves = replace(confounded_case(60), x_unit=unit)
    curves = replace(curves, values=np.exp(curves.values / 4))
    scaled = replace(curves, values=curves.values * np.float32(scale))
    plain, other = (fitted(one, batch="device", sweep_limit=100) for one in (curves, scaled))
    assert other.inclusion == plain.inclusion
    assert terrain_probabilities(other, scaled) == pytest.approx(terrain_probabilities(plain, curves))
