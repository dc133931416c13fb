import numpy as np
import pytest

from engine.models.chain_statistics import chain_statistics
from engine.models.diagnostics import judge


def autoregressive(correlation, shape, seed=0):
    draws = np.random.default_rng(seed).standard_normal(shape)
    for step in range(1, shape[1]):
        draws[:, step] = correlation * draws[:, step - 1] + np.sqrt(1 - correlation**2) * draws[:, step]
    return draws


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("correlation", [-0.4, 0.0, 0.6, 0.98])
def test_statistics_equal_arviz(correlation):
    import arviz

    draws = autoregressive(correlation, (4, 200, 12))
    draws[..., :3] = np.exp(draws[..., :3])
    draws[..., 3:6] = np.maximum(draws[..., 3:6], 0)
    draws[0, :, 6:8] += 1
    ours = chain_statistics(draws)
    each = np.moveaxis(draws, 2, 0)
    np.testing.assert_allclose(ours.rhat, [arviz.rhat(one) for one in each], rtol=1e-6)
    np.testing.assert_allclose(ours.bulk_ess, [arviz.ess(one) for one in each], rtol=1e-6)
    np.testing.assert_allclose(
        ours.tail_ess, [arviz.ess(one, method="tail", prob=(0.05, 0.95)) for one in each], rtol=1e-6
    )


def test_the_verdict_is_quiet_on_thousands_of_healthy_quantities():
    convergence = judge({"curves": autoregressive(0.15, (4, 250, 8000))}, 250, threads=2)
    assert convergence.worst_rhat > 1.01
    assert convergence.converged
    assert convergence.verdict.startswith("Converged")


@pytest.mark.parametrize("fault", ["frozen", "shifted", "narrow", "not a number"])
def test_one_faulty_chain_in_one_quantity_is_caught(fault):
    draws = autoregressive(0.1, (4, 250, 2000))
    chain = draws[2, :, 77]
    chain[:] = {"frozen": 0.1, "shifted": chain + 1.5, "narrow": chain / 10, "not a number": np.nan}[fault]
    convergence = judge({"variances": draws}, 250)
    assert not convergence.converged
    assert "disagree about the variances" in convergence.verdict


def test_chains_that_include_different_terms_are_caught():
    included = np.zeros((4, 250, 5), bool)
    included[1, :, 3] = True
    convergence = judge({"curves": autoregressive(0, (4, 250, 10))}, 250, included=included)
    assert not convergence.converged
    assert "which terms matter" in convergence.verdict


def test_slow_and_short_runs_are_told_to_go_on():
    slow = judge({"curves": autoregressive(0.7, (4, 250, 50))}, 250)
    short = judge({"curves": autoregressive(0, (4, 3, 50))}, 3, stopped=True)
    assert slow.shortfall > 2
    assert not slow.converged and "Extend the run" in slow.verdict
    assert not short.converged and "you stopped it" in short.verdict


def test_constants_are_left_out():
    draws = autoregressive(0, (4, 250, 6))
    draws[..., :4] = 3.0
    convergence = judge({"curves": draws}, 250)
    assert convergence.converged
    assert convergence.table.column("count") == [2]
