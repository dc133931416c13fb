"""What the models find, on ordinary and on awkward data."""

import io
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from engine.models.estimates import cell_moments
from engine.models.gaussian.pooling import pool
from engine.models.mixed import estimate, sample
from engine.models.predictive import log_predictive
from engine.models.problem import pose
from tests.engine.models.made_up import MODELS, settings_for, survey, true_mean

CURVES = survey("a" * 8 + "b" * 8, (3, 3))

LME4 = """
d <- read.csv(file("stdin"))
for (name in grep("^k", names(d), value = TRUE)) {
  fit <- suppressMessages(lme4::lmer(as.formula(paste(name, "~", commandArgs(TRUE)[1])), d))
  v <- as.data.frame(lme4::VarCorr(fit))
  cat(rev(v$vcov[v$grp != "Residual"]), sigma(fit)^2, "\\n")
}"""


def error_of(fit, x):
    truth = true_mean(x, np.arange(2)[:, None, None], np.arange(2)[:, None])
    return np.sqrt(np.mean((fit.mean_curves().mean(axis=0) - truth) ** 2))


@pytest.mark.parametrize(
    ("preset", "labels", "formula"),
    [
        ("published", "a" * 40 + "b" * 40, "terrain + channel + depth + (1|footprint)"),
        ("default", "a" * 80, "channel + depth + (1|group) + (1|footprint) + (1|footprint:channel)"),
    ],
    ids=["published", "default"],
)
def test_variance_components_equal_lme4_on_an_unbalanced_survey(preset, labels, formula, tmp_path):
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "find.package('lme4')"]).returncode:
        pytest.skip("R with lme4 is not installed")
    rng = np.random.default_rng(0)
    group, depth = rng.integers(16, size=80), rng.normal(size=80)
    curves = survey(
        labels, rng.integers((1, 0), 6, (80, 2)), 8, spreads=(1, 0.8, 1), group=group, depth=depth
    )
    curves.values[:] += rng.normal(0, 1.5, (16, 8))[group[curves.footprint]]
    settings = settings_for("gaussian", preset, covariates=["depth"], wavelet="haar")
    fit, point = sample(curves, settings), estimate(curves, settings)
    known = [curves.footprints.terrain_index, group, depth, np.arange(80)]
    table = np.column_stack(
        [*(part[curves.footprint] for part in known), curves.channel, fit.basis.transform(curves)]
    )
    text = io.StringIO()
    header = "terrain,group,depth,footprint,channel," + ",".join(f"k{k}" for k in range(8))
    np.savetxt(text, table, delimiter=",", header=header, comments="")
    (tmp_path / "fit.R").write_text(LME4)
    command = ["Rscript", tmp_path / "fit.R", formula]
    printed = subprocess.run(
        command, input=text.getvalue(), capture_output=True, text=True, check=True
    ).stdout
    for name, theirs in zip(fit.components, np.loadtxt(io.StringIO(printed)).T, strict=True):
        np.testing.assert_allclose(point.variances(name)[0, 0], theirs, rtol=0.02, err_msg=name)
        draws = np.log(fit.variances(name)[:, 0])
        assert np.all(abs(np.median(draws, axis=0) - np.log(theirs)) < 0.5 * draws.std(axis=0)), name


@pytest.mark.parametrize("preset", ["default", "published"])
def test_the_robust_model_resists_wild_pings_and_footprints(preset):
    curves, rng = survey("a" * 15 + "b" * 15, (5, 5), 64), np.random.default_rng(1)
    wild_pings = rng.random(len(curves.values)) < 0.05
    curves.values[wild_pings] += rng.normal(0, 30, (wild_pings.sum(), 64))
    for footprint in 2, 9, 20:
        curves.values[curves.footprint == footprint] += rng.normal(5, 15, 64)
    for fit in sample, estimate:
        gaussian, robust = (
            error_of(fit(curves, settings_for(f, preset)), curves.x) for f in ("gaussian", "robust")
        )
        assert robust < 0.6 * gaussian


@pytest.mark.parametrize(("family", "preset"), MODELS)
def test_units_do_not_matter(family, preset):
    settings = settings_for(family, preset)
    fit = sample(CURVES, settings)
    means, scores = fit.mean_curves(), log_predictive(fit, CURVES)
    for factor in 1e-6, 32768:
        scaled = replace(CURVES, values=CURVES.values * np.float32(factor))
        other = sample(scaled, settings)
        # Rounding may part the chains, so they agree within Monte Carlo error.
        assert np.all(abs(other.mean_curves().mean(0) / factor - means.mean(0)) < 0.25 * means.std(0))
        np.testing.assert_allclose(other.inclusion, fit.inclusion, atol=0.12)
        np.testing.assert_allclose(log_predictive(other, scaled) + 6 * 32 * np.log(factor), scores, rtol=0.03)
        points = [estimate(curves, settings).mean_curves() for curves in (scaled, CURVES)]
        np.testing.assert_allclose(points[0] / factor, points[1], atol=0.005)


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_the_order_of_pings_does_not_matter(family):
    backwards = np.lexsort((-CURVES.ping, CURVES.channel, CURVES.footprint))
    first, second = (
        estimate(replace(CURVES, values=v), settings_for(family))
        for v in (CURVES.values, CURVES.values[backwards])
    )
    np.testing.assert_allclose(first.mean_curves(), second.mean_curves(), atol=0.005)


def with_constant_coefficients():
    curves = survey("aaaabbbb", (3, 3), 64)
    curves.values[:, :24], curves.values[:, 40:] = 0, 7
    return curves


AWKWARD = {
    "constant coefficients": with_constant_coefficients,
    "identical pings": lambda: survey("aaaabbbb", (3, 3), spreads=(1, 0.5, 0)),
    "near-identical pings": lambda: survey("aaaabbbb", (3, 3), spreads=(1, 0.5, 1e-5)),
    "identical channels": lambda: survey("aaaabbbb", (3, 3), spreads=(1, 0, 1e-5)),
    "identical footprints": lambda: survey("aaaabbbb", (3, 3), spreads=(0, 0, 0)),
    "one ping": lambda: survey("aaaabbbb", (1, 1)),
    "one ping and one channel": lambda: survey("aaaabbbb", 1),
    "one terrain with one ping": lambda: survey("aaaabbbb", [(1, 1)] * 4 + [(3, 3)] * 4),
    "one footprint of a terrain": lambda: survey("abbbb", (3, 3)),
    "one footprint of each": lambda: survey("ab", (4, 4)),
    "a terrain without a channel": lambda: survey("aaaabbbb", [(2, 0)] * 4 + [(2, 2)] * 4),
    "three points": lambda: survey("aaaabbbb", (2, 2), points=3),
}


@pytest.mark.parametrize(("family", "preset"), MODELS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_surveys_converge_near_their_own_means(case, family, preset):
    curves = AWKWARD[case]()
    fit = sample(curves, settings_for(family, preset))
    assert fit.convergence.converged
    assert np.isfinite(log_predictive(fit, curves)).all()
    last = curves.footprints.terrain_index[curves.footprint] == 1
    difference = fit.mean_curves().mean(axis=0)[1].mean(axis=0) - curves.values[last].mean(axis=0)
    assert np.sqrt(np.mean(difference**2)) < 0.7


@pytest.mark.parametrize(
    ("pings", "columns", "components", "note"),
    [
        ((2, 2), {}, ("footprint", "footprint_channel", "ping"), None),
        ((2, 2), {"group": "ppqqrrss"}, ("group", "footprint", "footprint_channel", "ping"), None),
        (2, {}, ("footprint", "ping"), None),
        ((1, 1), {}, ("footprint", "ping"), "No ping is repeated"),
        (1, {}, ("ping",), "No ping is repeated"),
        (2, {"group": "ppppqqqq"}, ("footprint", "ping"), "no effect for 'group'"),
        (2, {"group": "pqrstuvw"}, ("footprint", "ping"), "no effect for 'group'"),
    ],
)
def test_terms_that_the_data_cannot_identify_drop_out(pings, columns, components, note):
    fit = estimate(survey("aaaabbbb", pings, **columns), settings_for())
    assert fit.components == components
    assert note in fit.notes[0] if note else not fit.notes


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_terrains_of_very_different_spread_keep_their_own_variances(family):
    curves = survey("a" * 30 + "b" * 30, (4, 4), 96, spreads=(1, 1, 1))
    curves.values[curves.footprint >= 30] *= 0.03
    for name, (loud, quiet) in sample(curves, settings_for(family)).variance_curves().items():
        assert np.median(quiet / loud) == pytest.approx(0.03**2, rel=0.35), name


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_simulated_echoes_vary_as_the_variance_curves_say(family):
    fit = estimate(CURVES, settings_for(family))
    echoes, variances = fit.simulate(1, 4000, 2, np.random.default_rng(0)), fit.variance_curves()
    np.testing.assert_allclose(echoes.mean(axis=(0, 2)), fit.mean_curves()[0, 1], atol=0.1)
    np.testing.assert_allclose(echoes.var(axis=2, ddof=1).mean(axis=(0, 1)), variances["ping"][1], rtol=0.1)
    np.testing.assert_allclose(echoes.var(axis=0).mean(axis=(0, 1)), sum(variances.values())[1], rtol=0.1)


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_the_jump_between_a_curves_ends_does_not_ring(family):
    curves = survey("a" * 20 + "b" * 20, 3, 256)
    ramp = 1.5 * curves.x
    curves.values[:] += ramp - true_mean(curves.x, curves.footprints.terrain_index[curves.footprint, None], 0)
    means = sample(curves, settings_for(family)).mean_curves().mean(axis=0)[:, 0]
    inward = np.concatenate([(means - ramp)[:, :3], -(means - ramp)[:, -3:]])
    assert abs(inward.mean()) < 0.15  # smoothing across the jump would give about 0.5


def test_ten_times_the_echoes_pool_into_as_many_rows():
    def pooled_cells(footprints, pings):
        problem = pose(survey("a" * footprints + "b" * footprints, (pings, pings)), settings_for())
        return pool(problem.layout, *cell_moments(problem.layout, problem.values)).means.shape

    assert pooled_cells(20, 10) == pooled_cells(200, 10) == pooled_cells(20, 100)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", ["gaussian", "robust"])
@pytest.mark.parametrize("strength", [0.01, 100])
def test_the_weakest_and_strongest_priors_work(family, strength):
    fit = sample(CURVES, settings_for(family, prior_strength=strength))
    assert fit.convergence.converged
    assert np.isfinite(log_predictive(fit, CURVES)).all()


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_groups_that_span_terrains_and_dwarf_them_still_converge_on_the_contrast(family):
    group = np.arange(30) % 5
    curves = survey("a" * 15 + "b" * 15, (3, 3), group=group)
    curves.values[:] += np.random.default_rng(0).normal(0, 100, (5, 32))[group[curves.footprint]]
    fit = sample(curves, settings_for(family))
    first, second = fit.mean_curves().mean(axis=0)[:, 0]
    assert fit.convergence.converged
    assert np.std(first - second - true_mean(curves.x, 0, 0) + true_mean(curves.x, 1, 0)) < 0.6
