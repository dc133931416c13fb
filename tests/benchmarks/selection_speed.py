"""The selection sampler beside the literal NumPy version of the paper's Algorithm 1, on simulated data."""

import time

import numpy as np

from engine.models.chain_statistics import chain_statistics
from engine.models.selection.chain import Chain
from engine.models.selection.sampler import run_chains
from engine.models.selection.sweep import Trace
from engine.models.selection.train import fit_selection, lay_out
from engine.progress import Monitor
from engine.settings import Settings
from engine.threads import one_blas_thread
from tests.benchmarks.shared import print_table
from tests.reference.selection import Appendix
from tests.reference.selection_cases import recovery_case

SETTINGS = Settings().changed(selection={"batch": "device"})
CASES = (
    (4, 2, 200, 12_000),
    (4, 2, 1000, 12_000),
    (20, 8, 1000, 2500),
)  # predictors, active, rows, literal sweeps


def rates(batch_coefficients, variance, seconds):
    """Bulk ESS per CPU second, of the slowest and the median of σ_b² and the active coefficients."""
    flat = batch_coefficients.reshape(*variance.shape, -1)
    sizes = chain_statistics(np.concatenate([flat, variance[..., None]], axis=2)).bulk_ess
    return np.array([sizes.min(), np.median(sizes)]) / seconds


def our_rates(draws, scores, seconds):
    return rates((draws.shared[:, :, None] + draws.own)[..., scores], draws.batch_sd**2, seconds)


def compare(predictors, active, rows, sweeps):
    """Both are timed after warm-up, and the literal one starts at the true subset."""
    curves, truth = recovery_case(predictors, active, rows)
    problem = lay_out(curves, SETTINGS).problem
    tau = np.isin(curves.channels, list(truth))
    scores = np.flatnonzero(np.repeat(tau, np.diff(problem.predictor_starts)))

    chains = [Chain(problem, SETTINGS.selection, False, SETTINGS.seed, number) for number in range(4)]
    for chain in chains:
        chain.advance_to(0)
    _, seconds = timed(lambda: [chain.advance_to(1000) for chain in chains])
    stacked = Trace(*map(np.stack, zip(*(chain.draws for chain in chains), strict=True)))
    ours = our_rates(stacked, scores, seconds)
    run, seconds = timed(lambda: run_chains(problem, SETTINGS.changed(threads=1), Monitor()))
    whole = our_rates(run.draws, scores, seconds)

    draws, seconds = timed(lambda: Appendix(problem).algorithm_1(sweeps, np.random.default_rng(1), tau))
    variance, coefficients = (draws[place][None, sweeps // 5 :] for place in (1, 4))
    literal = rates(coefficients[..., scores], variance, 0.8 * seconds)
    figures = (literal, ours, ours / literal, whole / literal)
    cells = (" / ".join(f"{one:,.{int(one < 10)}f}" for one in pair) for pair in figures)
    return f"{active} of {predictors}, {rows} rows", *cells


def timed(work):
    with one_blas_thread():
        began = time.process_time()
        return work(), time.process_time() - began


def converge(algorithm):
    settings = SETTINGS.changed(selection={"algorithm": algorithm})
    curves, truth = recovery_case(20, 8)
    began, worked = time.perf_counter(), time.process_time()
    fit = fit_selection(lay_out(curves, settings), settings)
    times = (f"{time.perf_counter() - began:.1f}", f"{time.process_time() - worked:.1f}")
    return algorithm, *times, fit.convergence.converged, set(fit.subsets[0][0]) == truth


def main():
    brief = SETTINGS.changed(selection={"sweep_limit": 10})
    fit_selection(lay_out(recovery_case(2, 1, 40)[0], brief), brief)  # loads the kernels
    print("Effective samples per CPU second (slowest / median)\n")
    header = ("case", "literal NumPy", "sonargui", "ratio", "ratio, charging only sonargui for warm-up")
    print_table(header, [compare(*case) for case in CASES])
    print("\nTo convergence with 8 of 20 predictors active and 1000 rows\n")
    header = ("sampler", "seconds", "CPU seconds", "converged", "found the active set")
    print_table(header, [converge("auto"), converge("evolutionary")])


if __name__ == "__main__":
    main()
