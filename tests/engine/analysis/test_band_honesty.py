"""Quick, seeded forms of tests.benchmarks.bands, and designs that the simulator does not make."""

from itertools import product

import numpy as np
import pytest

from tests.benchmarks.bands import FAMILIES, Study
from tests.engine.analysis.surveys import BUMP, QUICK, bands_of, by_footprint, smooth_noise, survey, without

TRIALS = 150
MOST_FALSE = 0.07


@pytest.fixture(scope="module")
def study():
    return Study(TRIALS, points=128, population=1000)


@pytest.mark.parametrize("family", FAMILIES)
def test_equal_terrains_and_channels_are_seldom_flagged(study, family):
    rates = np.array([study.false_flags(family, "rainforest", sizes) for sizes in ((20, 20), (6, 24))])
    assert rates.mean() <= MOST_FALSE
    # One rate alone has a standard error of two points at this many trials.
    assert rates.max() <= MOST_FALSE + 2 * np.sqrt(MOST_FALSE * (1 - MOST_FALSE) / TRIALS)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_band_covers_the_truth_and_finds_what_permutation_finds(study, family):
    pair, sizes = ("rainforest", "sand"), (20, 20)
    covers, finds, _ = study.coverage_and_power(family, pair, sizes)
    assert covers >= 0.9
    assert finds >= study.permutation_power(pair, sizes)[0] - 0.05


def unequal_skewed_variances(random):
    speckle = smooth_noise(random, 28, 2, 1) ** 2 - 1
    return survey(random, (8, 20), extra=speckle * by_footprint((8, 20), (6, 1))), "contrast", QUICK


def nested_groups(random):
    group = np.repeat(np.arange(12), [1, 2, 3, 4, 5, 9] * 2)
    extra = 3 * smooth_noise(random, 12, 1, 1)[group]
    return survey(random, (24, 24), columns={"group": group}, extra=extra), "contrast", QUICK


def days_that_span_terrains(random):
    day = np.arange(36) % 6
    extra = 2 * smooth_noise(random, 12, 1, 1)[day + 6 * (np.arange(36) // 18)]
    curves = survey(random, (18, 18), columns={"day": day}, extra=extra)
    return curves, "contrast", QUICK.changed(model={"group": "day"})


def a_covariate_that_follows_terrain(random):
    moisture = random.normal(size=24) + np.repeat([0, 1.5], 12)
    curves = survey(random, columns={"moisture": moisture}, extra=3 * moisture[:, None, None, None] * BUMP)
    return curves, "contrast", QUICK.changed(model={"covariates": ["moisture"]})


def an_idle_covariate(random):
    curves = survey(random, (15, 15), columns={"wind": random.uniform(size=30)})
    return curves, "covariate", QUICK.changed(model={"covariates": ["wind"]})


def a_channel_lost_in_loud_footprints(random):
    curves = survey(random, extra=5 * (np.arange(24) % 4 == 0)[:, None, None, None])
    return without(curves, (curves.channel == 1) & (curves.footprint % 4 == 0)), "channel", QUICK


DESIGNS = (
    nested_groups,
    days_that_span_terrains,
    a_covariate_that_follows_terrain,
    an_idle_covariate,
    a_channel_lost_in_loud_footprints,
)


# With unequal skew, equal means are not equal typical curves, so that design is the Gaussian model's alone.
@pytest.mark.parametrize(
    ("design", "family"), [(unequal_skewed_variances, "gaussian"), *product(DESIGNS, FAMILIES)]
)
def test_no_difference_is_seldom_flagged_in_awkward_designs(design, family):
    random, flags = np.random.default_rng(3), []
    for seed in range(TRIALS):
        curves, kind, settings = design(random)
        bands = bands_of(curves, kind, settings.changed(seed=seed, model={"family": family}))
        flags.append(bands.flagged.any())
    assert np.mean(flags) <= MOST_FALSE
