"""Runs the selection model's chains until they have converged."""

import time
from dataclasses import dataclass, replace
from operator import methodcaller

import numpy as np

from ...arrays import Floats
from ...progress import LiveChains, Monitor, Progress
from ...settings import Settings
from ...settings.model import MOST_SWEEPS
from ...threads import one_blas_thread, parallel_map
from ..chain_statistics import FEWEST_DRAWS, chain_statistics
from ..diagnostics import WIDEST_INCLUSION_GAP, Convergence, judge
from .chain import START, Chain
from .fit import Acceptance
from .problem import Problem
from .sweep import Trace

FIRST_CHECK = 500  # sweeps
PATIENCE = 2000  # sweeps that single chains have to agree, before "auto" turns to evolution
RARE = 0.05  # an indicator or coefficient that varies less often has no ESS worth the name
MOST_WORK = 4e11  # arithmetic for each chain, by default: a count, so that no result depends on the clock
STRIDE_SECONDS = 0.1
BRIEF_SWEEPS = 256
LIVE_DRAWS = 250


@dataclass(frozen=True, eq=False)
class Run:
    draws: Trace  # each is (chain, draw, ...)
    convergence: Convergence
    acceptance: Acceptance


def run_chains(problem: Problem, settings: Settings, monitor: Monitor) -> Run:
    evolutionary = settings.selection.algorithm == "evolutionary"
    with one_blas_thread():
        run = _converge(problem, settings, evolutionary, monitor)
        if _needs_evolution(run.convergence, settings):
            return _converge(problem, settings, True, monitor)
    return run


def run_briefly(problem: Problem, settings: Settings, monitor: Monitor) -> Trace:
    """One short chain on the calling thread: enough to predict from, though not to rank predictors."""
    chain = Chain(problem, settings.selection, False, settings.seed, 0)
    _advance([chain], min(BRIEF_SWEEPS, settings.sampling.sweep_limit or BRIEF_SWEEPS), 1, monitor, None)
    return _stacked([chain])


def _converge(problem: Problem, settings: Settings, evolutionary: bool, monitor: Monitor) -> Run:
    count = settings.sampling.chains
    limit = settings.selection.sweep_limit or settings.sampling.sweep_limit or MOST_SWEEPS
    chains = [
        Chain(problem, settings.selection, evolutionary, settings.seed, number) for number in range(count)
    ]
    progress = Progress("Selecting, by evolution" if evolutionary else "Selecting")
    goal = min(FIRST_CHECK, limit)
    while True:
        _advance(chains, goal, settings.threads, monitor, replace(progress, total=goal - START))
        draws, sweeps = _stacked(chains), chains[0].sweeps
        convergence = judge(
            monitored(problem, draws),
            sweeps,
            included=draws.included,
            stopped=monitor.stopping,
            threads=settings.threads,
        )
        if settings.selection.sweep_limit is None:
            limit = min(limit, int(MOST_WORK / chains[0].work_of_a_sweep))
        gives_way = not evolutionary and _needs_evolution(convergence, settings)
        if convergence.converged or convergence.stopped or sweeps >= limit or gives_way:
            return Run(draws, convergence, _acceptance(chains))
        for chain in chains:
            chain.try_every_predictor()
        goal = min(int(sweeps * np.clip(1.1 * convergence.shortfall, 1.3, 2.5)), limit)


def _needs_evolution(convergence: Convergence, settings: Settings) -> bool:
    return (
        settings.selection.algorithm == "auto"
        and not convergence.stopped
        and convergence.sweeps >= PATIENCE
        and convergence.inclusion_gap > WIDEST_INCLUSION_GAP
    )


def monitored(problem: Problem, draws: Trace) -> dict[str, Floats]:
    """What convergence is judged on, by plain name."""
    inclusion = draws.included.mean(axis=(0, 1))
    scores = np.flatnonzero(np.repeat(inclusion > RARE, np.diff(problem.predictor_starts)))
    quantities = {
        "choice of predictors": draws.included[..., np.abs(inclusion - 0.5) < 0.5 - RARE].astype(np.float32),
        "coefficients": draws.shared[..., scores],
        "intercepts": draws.own[..., -1],
        "covariate effects": draws.shared[..., problem.predictor_starts[-1] : -1],
    }
    if len(problem.gram) > 1:
        quantities["batch coefficients"] = draws.shared[:, :, None][..., scores] + draws.own[..., scores]
        quantities["batch variance"] = draws.batch_sd**2
    return quantities


def _advance(
    chains: list[Chain], goal: int, threads: int | None, monitor: Monitor, progress: Progress | None
) -> None:
    """In strides short enough that a stop is felt at once."""
    stride = 1
    while chains[0].sweeps < goal and not monitor.stopping:
        monitor.check()
        began, stop = time.monotonic(), min(chains[0].sweeps + stride, goal)
        list(parallel_map(methodcaller("advance_to", stop), chains, threads))
        pace = max(time.monotonic() - began, 1e-4) / stride
        stride = int(np.clip(STRIDE_SECONDS / pace, 1, 4 * stride))
        if progress is not None:
            live = _live(chains) if monitor.due else None
            monitor.report(
                replace(progress, done=stop - START, seconds_left=(goal - stop) * pace, chains=live)
            )
    for chain in chains:
        chain.skip_warm_up()
        chain.advance_to(FEWEST_DRAWS)


def _stacked(chains: list[Chain]) -> Trace:
    return Trace(*map(np.stack, zip(*(chain.draws for chain in chains), strict=True)))


def _live(chains: list[Chain]) -> LiveChains | None:
    draws = [chain.draws for chain in chains]
    length = len(draws[0].batch_sd)
    if length < FEWEST_DRAWS:
        return None
    traces = {
        "Predictors included": np.array([part.included.sum(axis=1) for part in draws], float),
        "Coefficient size": np.array([np.linalg.norm(part.shared, axis=(1, 2)) for part in draws]),
    }
    if draws[0].batch_sd[0] > 0:
        traces["Batch variance"] = np.array([part.batch_sd**2 for part in draws])
    statistics = chain_statistics(np.stack(list(traces.values()), axis=-1))
    shown = slice(None, None, -(-length // LIVE_DRAWS))
    return LiveChains(
        sweeps=(np.arange(1.0, length + 1) * chains[0].thinning)[shown],
        traces={name: values[:, shown] for name, values in traces.items()},
        worst_rhat=float(np.fmax.reduce(statistics.rhat)),
        lowest_ess=float(np.fmin.reduce(statistics.bulk_ess)),
    )


def _acceptance(chains: list[Chain]) -> Acceptance:
    tally = np.sum([chain.ladder.tally for chain in chains], axis=0)
    tried = tally.sum(axis=-1)
    rates = np.where(tried > 0, tally[..., 1] / np.maximum(tried, 1), np.nan)
    return Acceptance(chains[0].ladder.temperatures, *rates)
