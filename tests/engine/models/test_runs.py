"""Convergence, stopping, resuming and extending."""

import time
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import Cancelled, InputError
from engine.models import mixed
from engine.models.gaussian.sampler import GaussianSampler
from engine.models.mixed import SamplerState, sample
from engine.models.mixed_fit import MixedFit
from engine.models.problem import pose
from engine.models.robust import sampler as robust_sampler
from engine.models.run import Run
from engine.progress import Monitor
from engine.simulate.survey import simulate_curves
from engine.store.records import load_record, save_record
from tests.engine.models.made_up import MODELS, settings_for, survey

CURVES = survey("aaaaabbbbb", (3, 2), points=48)


def assert_same(first, second):
    assert first.posterior.keys() == second.posterior.keys()
    for name, draws in first.posterior.items():
        np.testing.assert_array_equal(draws, second.posterior[name])
    assert first.convergence.table == second.convergence.table
    assert first.convergence.sweeps == second.convergence.sweeps


def hamper(monkeypatch, every):
    """Freeze one variance of one chain, until its block is thinned to a draw in `every` sweeps."""
    advance, start = GaussianSampler.advance, GaussianSampler.start

    def marked_start(self, rng):
        return start(self, rng) | {"hampered": np.array([rng.bit_generator.seed_seq.spawn_key == (2,)])}

    def hampered_advance(self, chain, stretch, draws):
        advance(self, chain, stretch, draws)
        if chain["hampered"][0] and 1 in stretch.blocks:
            trace = draws["parameters"].reshape(-1, *chain["parameters"].shape)[:, 1, -1, 5]
            if stretch.thinning < every:
                trace[:] = -9.0

    monkeypatch.setattr(GaussianSampler, "start", marked_start)
    monkeypatch.setattr(GaussianSampler, "advance", hampered_advance)


@pytest.mark.parametrize(("family", "preset"), MODELS)
def test_a_run_converges_and_is_the_same_on_any_number_of_threads(family, preset, tmp_path):
    settings = settings_for(family, preset)
    fit = sample(CURVES, settings)
    assert fit.convergence.converged
    assert fit.draws == 1000
    for name, draws in fit.posterior.items():
        assert draws.shape[:2] == (4, 250) and draws.ndim == 2 + len(fit.dimensions[name])
    assert_same(fit, sample(CURVES, settings.changed(threads=3)))
    save_record(fit, tmp_path / "fit.h5")
    assert_same(fit, load_record(MixedFit, tmp_path / "fit.h5"))


def test_another_seed_gives_other_draws():
    first, second = (sample(CURVES, settings_for().changed(seed=seed)) for seed in (1, 2))
    assert not np.array_equal(first.posterior["effects"], second.posterior["effects"])


@pytest.mark.parametrize(("family", "preset"), MODELS)
def test_a_killed_run_resumes_to_the_same_result(family, preset, tmp_path, monkeypatch):
    monkeypatch.setattr(mixed, "KEEP_SECONDS", 0)
    settings, states = settings_for(family, preset), []
    unbroken = sample(CURVES, settings, keep=states.append)
    assert [state.finished for state in states[-2:]] == [False, True]
    for state in states[1], states[-3], states[-2]:
        save_record(state, tmp_path / "state.h5")
        resumed = sample(CURVES, settings, resume=load_record(SamplerState, tmp_path / "state.h5"))
        assert_same(unbroken, resumed)


def test_a_stuck_chain_is_caught_and_only_its_block_goes_on(monkeypatch):
    hamper(monkeypatch, every=np.inf)
    states = []
    fit = sample(CURVES, settings_for().changed(sampling={"sweep_limit": 5000}), keep=states.append)
    assert not fit.convergence.converged
    assert "disagree about the ping variances" in fit.convergence.verdict
    assert 2500 < fit.convergence.sweeps <= 5000
    assert list(states[-1].thinning) == [4, 32, 4]


def test_resuming_while_blocks_rest_gives_the_same_result(monkeypatch):
    hamper(monkeypatch, every=16)
    monkeypatch.setattr(mixed, "KEEP_SECONDS", 0)
    monkeypatch.setattr(mixed, "ROUND_SECONDS", 0.05)
    settings, states = settings_for().changed(sampling={"sweep_limit": 5000}), []
    unbroken = sample(CURVES, settings, keep=states.append)
    resting = [state for state in states if not state.active.all()]
    assert_same(unbroken, sample(CURVES, settings, resume=resting[len(resting) // 2]))


def test_a_finished_run_is_extended():
    states = []
    first = sample(CURVES, settings_for(), keep=states.append)
    second = sample(CURVES, settings_for(), resume=states[-1])
    assert second.convergence.converged and second.convergence.sweeps > 1.5 * first.convergence.sweeps
    np.testing.assert_array_equal(second.posterior["effects"][:, :125], first.posterior["effects"][:, 1::2])


def test_a_run_cut_short_by_its_limit_says_so_and_can_be_extended():
    states = []
    short = sample(CURVES, settings_for().changed(sampling={"sweep_limit": 300}), keep=states.append)
    assert short.convergence.verdict.startswith("Not converged when it ended, after 300 sweeps")
    assert_same(sample(CURVES, settings_for(), resume=states[-1]), sample(CURVES, settings_for()))


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_stop_and_keep_during_warm_up_gives_a_model_that_says_so(family):
    monitor = Monitor(lambda progress: progress.stage == "Sampling" and monitor.stop())
    states = []
    stopped = sample(CURVES, settings_for(family), monitor, keep=states.append)
    assert "you stopped it" in stopped.convergence.verdict
    assert np.isfinite(stopped.mean_curves()).all()
    assert_same(sample(CURVES, settings_for(family), resume=states[-1]), sample(CURVES, settings_for(family)))


def test_discard_raises_within_half_a_second_of_work():
    asked = []

    def listener(progress):
        if progress.done > 100:
            asked.append(time.process_time())
            monitor.cancel()

    monitor = Monitor(listener)
    with pytest.raises(Cancelled):
        sample(survey("a" * 30 + "b" * 30, (10, 10), 256), settings_for("robust"), monitor)
    assert time.process_time() - asked[0] < 0.5


def test_a_state_of_other_data_or_settings_is_refused():
    states = []
    sample(CURVES, settings_for(), keep=states.append)
    for curves, settings in (
        (replace(CURVES, values=CURVES.values + 1), settings_for()),
        (
            CURVES,
            settings_for(wavelet="db2"),
        ),
    ):
        with pytest.raises(InputError, match="data or settings have changed"):
            sample(curves, settings, resume=states[-1])


def test_live_reports_carry_traces_and_forming_means():
    reports = []
    fit = sample(CURVES, settings_for(), Monitor(reports.append))
    last = [report for report in reports if report.chains][-1]
    assert last.done == last.total == fit.convergence.sweeps
    assert {trace.shape for trace in last.chains.traces.values()} == {(4, len(last.chains.sweeps))}
    assert "Ping variance of b" in last.chains.traces
    assert last.chains.worst_rhat < 1.05 and last.chains.lowest_ess > 100
    np.testing.assert_allclose(last.chains.mean_curves["b", "c1"], fit.mean_curves().mean(0)[1, 1], atol=0.4)


def test_many_footprints_of_glinting_ground_do_not_stall_the_robust_model():
    curves = simulate_curves(("rainforest", "grass"), footprints=200, pings=2, points=64, seed=3)
    assert sample(
        curves, settings_for("robust").changed(sampling={"sweep_limit": 2400})
    ).convergence.converged


@pytest.mark.parametrize(("family", "limit"), [("gaussian", 130_000), ("robust", 6000)])
def test_the_usual_limit_bounds_the_work(monkeypatch, family, limit):
    problem = pose(CURVES, settings_for(family))
    monkeypatch.setattr(robust_sampler, "MOST_VALUES_SWEPT", 6000 * problem.values.size)
    assert Run(mixed.make_sampler(problem), problem.settings).limit == limit
