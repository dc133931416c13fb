from dataclasses import replace

import numpy as np
import pytest

from engine.analysis.bands import control_fdr, posterior_bands
from engine.analysis.summary import summarise_echoes
from tests.engine.analysis.surveys import (
    BUMP,
    POINTS,
    QUICK,
    X,
    bands_of,
    by_footprint,
    effects_of,
    survey,
    without,
)

ROBUST = QUICK.changed(model={"family": "robust"})
PUBLISHED = QUICK.changed(model={"preset": "published"}, sampling={"sweep_limit": 1000})


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture
def bumped(random):
    sizes = (12, 9, 15)
    return survey(random, sizes, extra=by_footprint(sizes, (4 * BUMP, 0, 0)))


@pytest.mark.parametrize("settings", [QUICK, ROBUST, PUBLISHED])
def test_the_table_has_every_effect_and_agrees_with_itself(bumped, settings):
    effects = effects_of(bumped, settings)
    table = effects.table
    assert table.header == ("kind", "effect", "channel", "x", "mean", "lower", "upper", "simbas")
    names = {"mean": ("a", "b", "c"), "contrast": ("a - b", "a - c", "b - c")}
    expected = {
        (kind, name, channel) for kind in names for name in names[kind] for channel in ("all", "low", "high")
    }
    assert {row[:3] for row in table.rows} == expected | {("channel", "low - high", "all")}
    _, mean, lower, upper, simbas = np.array([row[3:] for row in table.rows]).T
    assert np.all((lower < mean) & (mean < upper))
    assert np.array_equal(simbas < 0.05, (lower > 0) | (upper < 0))
    found = effects.find("a - b")
    assert np.array_equal(found.x, X)
    assert found.bands.flagged[BUMP > 0.8].all()
    assert np.abs(found.posterior_mean - 4 * BUMP).max() < 1.6
    assert ("model-based" in effects.method) == (settings is PUBLISHED)


def test_regions_are_listed_in_milliseconds_and_metres(bumped):
    effects = effects_of(bumped)
    (region,) = effects.regions((effects.find("a - c"),)).records
    assert 4.8 < region["from (ms)"] < 6 < region["to (ms)"] < 7.2
    assert region["to (m)"] == pytest.approx(region["to (ms)"] * 0.3432 / 2, rel=1e-3)
    assert region["GBPV"] == "< 0.001"


def test_the_estimate_weighs_footprints_equally_whatever_their_pings(bumped):
    fewer = without(bumped, (bumped.footprint < 6) & (bumped.ping > 0))
    means = [fewer.values[fewer.footprint == row].mean(axis=0) for row in range(12)]
    assert bands_of(fewer, "mean").estimate == pytest.approx(np.mean(means, axis=0), rel=1e-5)


@pytest.mark.parametrize("settings", [QUICK, ROBUST])
@pytest.mark.parametrize("unit", [2.0**-20, 32768])
def test_units_change_nothing(bumped, settings, unit):
    plain = bands_of(bumped, "contrast", settings)
    scaled = bands_of(replace(bumped, values=bumped.values * np.float32(unit)), "contrast", settings)
    assert scaled.upper / unit == pytest.approx(plain.upper, rel=1e-3, abs=1e-4)
    assert scaled.simbas == pytest.approx(plain.simbas, abs=0.003)


def test_threads_change_nothing(bumped):
    assert effects_of(bumped).table == effects_of(bumped, QUICK.changed(threads=3)).table


def test_typical_curves_resist_wild_footprints_and_pings(random):
    wild = np.zeros((24, 2, 5, POINTS))
    wild[:2], wild[2:12, :, 0] = 60 * BUMP, 40 * BUMP
    curves = survey(random, pings=5, extra=wild)
    assert np.abs(bands_of(curves, "contrast", QUICK).estimate).max() > 10
    assert np.abs(bands_of(curves, "contrast", ROBUST).estimate).max() < 2


@pytest.mark.parametrize("few", [1, 4])
def test_a_thin_terrain_is_not_tested_and_the_others_are(random, few):
    sizes = (few, 8, 8)
    effects = effects_of(survey(random, sizes, extra=by_footprint(sizes, (50, 0, 20))))
    thin = effects.find("a - b")
    assert not thin.bands.flagged.any() and thin.bands.gbpv == 1
    assert not thin.discoveries(1, 0.05).any()
    assert effects.find("b - c").bands.flagged.all()
    assert f"a has {few}" in effects.notes[0]


def test_groups_and_not_their_footprints_are_counted(random):
    curves = survey(random, columns={"group": np.arange(24) // 4}, extra=by_footprint((12, 12), (50, 0)))
    effects = effects_of(curves)
    assert not any(effect.bands.flagged.any() for effect in effects.effects)
    assert "5 independent groups" in effects.notes[0]


@pytest.mark.parametrize("settings", [QUICK, ROBUST, PUBLISHED])
def test_nothing_is_reported_on_padding_or_on_a_channel_that_a_terrain_lacks(bumped, settings):
    observed = np.array([X > 0, X < 9])
    values = np.where(observed[bumped.channel], bumped.values, np.nan)
    curves = replace(bumped, values=values, observed=observed)
    effects = effects_of(without(curves, (curves.channel == 1) & (curves.footprint >= 21)), settings)
    assert np.isfinite([row[3:] for row in effects.table.rows]).all()
    short = (effects.find("a - b"), effects.find("a", "high"), effects.find("low - high"))
    assert all(np.array_equal(effect.x, X[X < 9]) for effect in short)
    assert np.array_equal(effects.find("a - c").bands.estimate, effects.find("a - c", "low").bands.estimate)
    with pytest.raises(KeyError):
        effects.find("c", "high")


@pytest.mark.parametrize("settings", [QUICK, ROBUST])
def test_points_that_never_vary_are_not_flagged(bumped, settings):
    values = np.where(X < 4, 0, np.where(X > 10, 3.3, bumped.values)).astype(np.float32)
    bands = bands_of(replace(bumped, values=values), "contrast", settings)
    assert bands.flagged[BUMP > 0.8].all()
    assert not bands.flagged[(X < 4) | (X > 10)].any()


def test_covariates_are_per_unit_and_against_the_first_level(random):
    moisture, wet = random.uniform(0, 200, 40), np.arange(40) % 2
    extra = (0.05 * moisture - 3 * wet)[:, None, None, None] * BUMP
    columns = {"moisture": moisture, "ground": np.array(["dry", "wet"])[wet]}
    settings = QUICK.changed(model={"covariates": list(columns)})
    effects = effects_of(survey(random, (20, 20), columns=columns, extra=extra), settings)
    for name, size in (("moisture", 0.05), ("ground: wet - dry", -3)):
        effect, peak = effects.find(name), BUMP.argmax()
        assert effect.kind == "covariate" and effect.bands.flagged[peak]
        assert np.all((effect.bands.lower < size * BUMP) & (size * BUMP < effect.bands.upper))
        assert effect.posterior_mean[peak] == pytest.approx(size, rel=0.3)


def test_posterior_bands_follow_their_definition(random):
    draws = random.normal(size=(1000, 30)) + np.linspace(0, 5, 30)
    draws[:, 0] = 0
    bands = posterior_bands(draws, 0.95)
    mean, spread = draws[:, 1:].mean(axis=0), draws[:, 1:].std(axis=0)
    maxima = (np.abs(draws[:, 1:] - mean) / spread).max(axis=1)
    assert bands.simbas[1:] == pytest.approx((maxima[:, None] >= np.abs(mean) / spread).mean(axis=0))
    assert bands.upper[1:] == pytest.approx(mean + np.quantile(maxima, 0.95) * spread, rel=0.01)
    assert bands.simbas[0] == 1 and bands.gbpv == bands.simbas.min()


def test_a_handful_of_draws_flags_nothing(random):
    assert not posterior_bands(5 + random.normal(size=(4, 30)), 0.95).flagged.any()


def test_fdr_flags_the_longest_run_that_keeps_its_rate():
    probability = np.array([0.5, 1.0, 0.88, 0.99, 0.7])
    assert control_fdr(probability, 0.05).tolist() == [False, True, True, True, False]
    assert not control_fdr(np.full(4, 0.9), 0.05).any()


def test_a_higher_threshold_discovers_less(bumped):
    effect = effects_of(bumped).find("a - c")
    low, high, beyond = (effect.discoveries(threshold, 0.05) for threshold in (1, 2.5, 8))
    assert low.sum() > high.sum() > beyond.sum() == 0
    assert np.mean(4 * BUMP[low] > 1) > 0.8


def test_measured_variances_separate_footprints_from_pings(random):
    echoes = summarise_echoes(survey(random, (150, 150)), QUICK)
    assert echoes.ping_variance.mean() == pytest.approx(0.3**2, rel=0.03)
    assert echoes.footprint_variance.mean() == pytest.approx(1 + 0.5**2, rel=0.05)
    lower, _, upper = echoes.typical_range("b", "high")
    assert np.mean(upper - lower) == pytest.approx(2 * 1.2816 * np.sqrt(1.34), rel=0.05)
