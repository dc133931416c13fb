from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from engine.analysis.classify.familiarity import study_familiarity
from engine.analysis.classify.features import find_scale, measure_pings
from engine.analysis.classify.portraits import Portraits
from engine.analysis.classify.traits import BODY, Trait, likeness, measure_traits
from engine.simulate.survey import simulate_curves

ECHOES, POINTS = 200, 1024
NEIGHBOUR = np.arange(ECHOES) ^ 1


def field(seed, width=3):
    """Complex speckle with a mean power of 1."""
    parts = gaussian_filter1d(np.random.default_rng(seed).normal(size=(2, ECHOES, POINTS)), width)
    return (parts[0] + 1j * parts[1]) / np.sqrt(2 * parts.var())


def echoes(speckle, start=100, level=3000, decay=3.0):
    """In floors: ground that answers for 600 points, fading by `decay` nepers, in noise."""
    depth = (np.arange(POINTS) - start) / 600
    return np.abs(level * speckle * np.exp(-decay * depth) * ((depth >= 0) & (depth < 1)) + 3 * field(99))


def traits_of(amplitudes):
    return {trait: values.mean() for trait, values in measure_traits(amplitudes, NEIGHBOUR)[0].items()}


def test_plain_speckle_has_rayleighs_contrast_however_fast_it_fades():
    for decay in (0, 3):
        assert np.exp(traits_of(echoes(field(1), decay=decay))[Trait.GLINT]) == pytest.approx(
            1 - np.pi / 4, rel=0.1
        )
    assert np.exp(traits_of(echoes(field(1) * np.abs(field(2))))[Trait.GLINT]) > 0.3


def test_an_even_echo_has_a_uniform_length_and_no_decay():
    even, fading = (traits_of(echoes(field(1), decay=decay)) for decay in (0, 3))
    assert np.exp(even[Trait.LENGTH]) == pytest.approx(600 / POINTS / np.sqrt(12), rel=0.03)
    assert even[Trait.DECAY] == pytest.approx(0, abs=0.03)
    assert fading[Trait.DECAY] == pytest.approx(-3 * np.ptp(BODY) / np.sqrt(12), rel=0.1)


def test_the_onset_hears_a_faint_canopy_that_the_front_overlooks():
    bare = echoes(field(1), start=400)
    canopy = np.maximum(bare, 30.0 * (np.abs(np.arange(POINTS) - 210) < 10))
    assert traits_of(bare)[Trait.ONSET] == pytest.approx(400 / POINTS, abs=0.01)
    assert traits_of(canopy)[Trait.ONSET] == pytest.approx(200 / POINTS, abs=0.01)
    assert traits_of(canopy)[Trait.FRONT] == pytest.approx(400 / POINTS, abs=0.01)


def test_speckle_twice_as_fine_has_four_times_the_grain():
    fine, coarse = (traits_of(echoes(field(1, width)))[Trait.GRAIN] for width in (4, 8))
    assert fine - coarse == pytest.approx(np.log(4), abs=0.15)


def test_range_moves_only_the_times_and_gain_only_the_levels():
    near, far, loud = (
        traits_of(echoes(field(1), **change)) for change in ({}, {"start": 356}, {"level": 6000})
    )
    assert near[Trait.FRONT] == pytest.approx(100 / POINTS, abs=0.005)
    assert far[Trait.FRONT] - near[Trait.FRONT] == pytest.approx(0.25, abs=0.005)
    for trait in (Trait.LOUDNESS, Trait.HEAD):
        assert far[trait] == pytest.approx(near[trait], abs=0.05)
        assert loud[trait] - near[trait] == pytest.approx(np.log(2), abs=0.07)
    for trait in (Trait.GLINT, Trait.DECAY, Trait.LENGTH):
        assert [far[trait], loud[trait]] == pytest.approx([near[trait]] * 2, abs=0.06)


def swaying(movement, second_gain=1.0):
    speckle = field(1)[np.arange(ECHOES) // 2] + movement * field(2)
    return traits_of(echoes(speckle * np.tile([[1], [second_gain]], (ECHOES // 2, 1))))


def test_sway_follows_movement_and_not_the_transmitters_level():
    calm, windy, unsteady = swaying(0.1), swaying(0.2), swaying(0.1, second_gain=1.3)
    assert windy[Trait.SWAY] - calm[Trait.SWAY] == pytest.approx(np.log(4), abs=0.15)
    assert windy[Trait.SWAY_LOUDNESS] - calm[Trait.SWAY_LOUDNESS] == pytest.approx(np.log(2), abs=0.07)
    assert unsteady[Trait.SWAY] == pytest.approx(calm[Trait.SWAY], abs=0.1)


def test_plants_over_firm_ground_sway_at_the_front():
    even, plants = swaying(0.1), swaying(np.where(np.arange(POINTS) < 200, 0.3, 0.03))
    assert even[Trait.FRONT_SWAY] == pytest.approx(0, abs=0.15)
    assert plants[Trait.FRONT_SWAY] > 2
    assert plants[Trait.SWAY_LENGTH] < even[Trait.SWAY_LENGTH] - 0.3


def test_channels_are_alike_where_they_share_glints():
    def alike(glints):
        speckles = [measure_traits(echoes(field(seed) * glints), NEIGHBOUR)[1] for seed in (1, 2)]
        return likeness(np.stack(speckles, axis=1)).mean()

    assert alike(1) == pytest.approx(0, abs=0.05)
    assert alike(np.abs(field(3)) ** 2) > 0.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("points", [1, 5, 3000])
@pytest.mark.parametrize("size", [0, 1e-9, 1, -1e9])
def test_any_curve_has_finite_traits(points, size):
    spiked = np.vstack([np.ones(points), np.eye(1, points), np.eye(1, points, points - 1), np.zeros(points)])
    traits, speckle = measure_traits(size * spiked, np.array([1, 0, 3, 2]))
    del traits[Trait.LIKENESS]
    assert np.isfinite(np.hstack([*traits.values(), speckle])).all()


def test_portraits_tell_terrains_apart_by_spread_alone():
    terrain = np.arange(2000) % 2
    rows = np.random.default_rng(1).normal(size=(2000, 3)) * np.where(terrain, 3, 1)[:, None]
    portraits = Portraits.of(rows[:400], np.eye(2)[terrain[:400]], np.ones(400), 400)
    assert (portraits.scores(rows[400:]).argmax(axis=1) == terrain[400:]).mean() > 0.85


def unfamiliar_share(training, new):
    scale = find_scale(training)
    folds = np.arange(len(training.footprints)) % 5
    familiarity, _ = study_familiarity(training, scale, measure_pings(training, scale), folds)
    return np.mean(familiarity.strangeness(measure_pings(new, scale)) > 1)


def test_about_one_known_footprint_in_twenty_is_unfamiliar():
    new = simulate_curves(footprints=100, pings=2, seed=50, points=128)
    surveys = (simulate_curves(pings=2, seed=seed, points=128) for seed in range(10))
    assert np.mean([unfamiliar_share(survey, new) for survey in surveys]) == pytest.approx(0.05, abs=0.025)


def test_a_dead_recording_in_training_does_not_make_everything_familiar():
    training = simulate_curves(pings=2, points=128)
    faulty = replace(training, values=training.values * np.where(training.footprint == 25, 1e-3, 1)[:, None])
    louder = simulate_curves(["rainforest"], footprints=30, pings=2, seed=2, points=128)
    assert unfamiliar_share(faulty, replace(louder, values=4 * louder.values)) > 0.9
