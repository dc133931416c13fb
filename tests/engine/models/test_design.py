from dataclasses import replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.models.design import group_column, group_index
from engine.models.mixed import estimate, sample
from engine.models.predictive import log_predictive
from tests.engine.models.made_up import settings_for, survey

LABELS = "aaaabbbb"


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_covariates_are_recovered_in_their_own_units(family):
    rng = np.random.default_rng(0)
    depth, device = rng.uniform(1000, 1400, 60), rng.choice([1, 2, 3], 60)
    curves = survey("a" * 30 + "b" * 30, (2, 2), spreads=(0.2, 0.1, 0.2), depth=depth, device=device)
    curves.values[:] += (0.01 * depth + 2.0 * (device == 3))[curves.footprint, None]
    fit = sample(curves, settings_for(family, covariates=[" Depth", "device"], categorical=["device"]))
    found = {name: draws.mean() for name, draws in fit.covariate_curves().items()}
    assert found == {
        "depth": pytest.approx(0.01, rel=0.03),
        "device: 2 - 1": pytest.approx(0, abs=0.05),
        "device: 3 - 1": pytest.approx(2, abs=0.05),
    }


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"site": "xxxxyyyy"}, "'site' cannot be told apart from that of 'terrain'"),
        ({"site": "xxyyzzww"}, "'site' cannot be told apart from that of 'terrain'"),
        ({"feet": [3, 6, 9, 3, 6, 9, 3, 3], "yards": "12312311"}, "'yards' cannot be told apart .* 'feet'"),
        ({"depth": "22222222"}, "'depth' is the same for every footprint"),
        ({"depth": ["1", "2", "", "4", "5", "6", "7", "8"]}, "f0002 has no value for the covariate 'depth'"),
        (
            {"depth": ["1", "2", "3 m", "4", "5", "6", "7", "8"]},
            "mostly numbers, but footprint f0002 has '3 m'",
        ),
        ({"site": "pqrsptuv"}, "too few footprints to estimate 'site'"),
    ],
)
def test_a_design_that_cannot_be_estimated_is_refused_by_column(columns, message):
    with pytest.raises(InputError, match=message):
        sample(survey(LABELS, 2, **columns), settings_for(covariates=list(columns)))


def test_a_missing_column_lists_those_that_exist():
    curves = survey(LABELS, 2, site="xyxyxyxy")
    for choice in {"covariates": ["day"]}, {"group": "day"}:
        with pytest.raises(InputError, match=r"no column 'day'\. The columns are: site"):
            sample(curves, settings_for(**choice))


def test_the_published_channel_effect_is_refused_when_it_is_the_terrain():
    curves = survey(LABELS, [(2, 0)] * 4 + [(0, 2)] * 4)
    with pytest.raises(InputError, match="'channel' cannot be told apart from that of 'terrain'"):
        sample(curves, settings_for(preset="published"))
    assert "no echoes of a in c1" in sample(curves, settings_for()).notes[0]


def test_surveys_with_nothing_to_fit_are_refused():
    with pytest.raises(InputError, match="too few echoes"):
        sample(survey("ab", 1), settings_for())
    curves = survey(LABELS, 2)
    with pytest.raises(InputError, match="zero throughout"):
        sample(replace(curves, values=0 * curves.values), settings_for())


def test_an_unseen_level_is_refused_by_name_except_in_folds():
    curves, new = survey(LABELS, 2, site="xyxyxyxy"), survey("a", 2, site="z")
    settings = settings_for(covariates=["site"])
    with pytest.raises(
        InputError, match=r"its site, 'z', is not one that the model was fitted with \(x, y\)"
    ):
        log_predictive(sample(curves, settings), new)
    assert np.isfinite(log_predictive(estimate(curves, settings), new)).all()


def test_a_fold_drops_the_covariates_that_it_cannot_estimate():
    curves = survey(LABELS, 2, site="xxxxyyyy", day="11111111", depth="13241324")
    fit = estimate(curves, settings_for(covariates=["site", "day", "depth"]))
    assert fit.design.covariate_names == ("depth",)


def test_groups_come_from_the_chosen_column_and_blanks_stand_alone():
    footprints = survey("aabb", 1, group="ppqq", site=["x", "", "", "x"]).footprints
    assert group_column(footprints, settings_for()) == "group"
    assert list(group_index(footprints, settings_for(group="Site"))) == [2, 0, 1, 2]
    assert group_index(survey("aabb", 1).footprints, settings_for()) is None


@pytest.mark.parametrize(("family", "preset"), [("gaussian", "default"), ("robust", "published")])
def test_the_share_of_detail_kept_sets_how_much_is_included(family, preset):
    curves = survey(LABELS, 2, points=128)
    low, high = (
        sample(curves, settings_for(family, preset, inclusion=share)).inclusion[:, 70:120].mean()
        for share in (0.02, 0.9)
    )
    assert low < 0.1 and high > 0.7


def test_only_orthogonal_wavelets_are_accepted():
    assert settings_for(wavelet=" DB10").model.wavelet == "db10"
    with pytest.raises(InputError, match="choose haar"):
        settings_for(wavelet="bior2.2")
