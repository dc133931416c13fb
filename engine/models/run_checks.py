"""Which blocks of a run need more draws, and the verdict on the whole."""

from functools import partial

import numpy as np

from ..arrays import Bools
from ..progress import Monitor
from ..threads import parallel_map
from .chain_statistics import ChainStatistics, chain_statistics
from .diagnostics import (
    HIGHEST_RHAT,
    LOWEST_ESS,
    SHARE_ON_TARGET,
    TARGET_ESS,
    TARGET_RHAT,
    WIDEST_INCLUSION_GAP,
    Convergence,
    inclusion_gaps,
    summarise,
)
from .lanes import WIDTH, from_blocks
from .layout import PLAIN_NAMES
from .problem import Problem
from .run import Run


class RunChecks:
    """Measures every variance and every point of every effect curve. A resting block is measured once."""

    def __init__(self, problem: Problem, run: Run, monitor: Monitor) -> None:
        self._problem, self._run, self._monitor = problem, run, monitor
        blocks = len(run.active)
        self._measured = np.zeros((blocks, 2), int)  # the thinning and the draws at the time
        self._variances = np.empty((len(ChainStatistics._fields), blocks, problem.layout.variances, WIDTH))
        self._gaps = np.empty(blocks)

    def needy_blocks(self) -> Bools:
        """Those whose variances or inclusion rates would keep the run from converging."""
        self._refresh()
        rhat, ess, _ = self._variances
        needy = np.any((rhat > HIGHEST_RHAT) | (ess < LOWEST_ESS), axis=(1, 2))
        for missed in ess < TARGET_ESS, rhat > TARGET_RHAT:
            if missed.mean() > 1 - SHARE_ON_TARGET:
                needy |= missed.mean(axis=(1, 2)) > 1 - SHARE_ON_TARGET
        return needy | (self._gaps > WIDEST_INCLUSION_GAP)

    def verdict(self, stopped: bool) -> Convergence:
        self._refresh()
        problem = self._problem
        curves = parallel_map(self._measure_curve, range(problem.layout.effects), problem.settings.threads)
        statistics = {"effect curves": ChainStatistics(*np.concatenate(list(curves), axis=1))}
        variances = from_blocks(self._variances, problem.basis.size)
        for name, slots in problem.layout.slots.items():
            statistics[f"{PLAIN_NAMES[name]} variances"] = ChainStatistics(*variances[:, np.unique(slots)])
        return Convergence(summarise(statistics), float(self._gaps.max()), self._run.sweeps, stopped)

    def _refresh(self) -> None:
        run = self._run
        now = np.column_stack(np.broadcast_arrays(run.thinning, run.draws()["parameters"].shape[1]))
        stale = np.flatnonzero(np.any(now != self._measured, axis=1))
        measure = partial(self._measure_block, run.draws()["parameters"])
        list(parallel_map(measure, stale, self._problem.settings.threads))
        self._measured = now

    def _measure_block(self, draws: np.ndarray, block: int) -> None:
        self._monitor.check()
        effects, log_variances = np.split(draws[:, :, block], [self._problem.layout.effects], axis=2)
        self._variances[:, block] = chain_statistics(np.exp(log_variances))
        self._gaps[block] = inclusion_gaps(effects != 0).max()

    def _measure_curve(self, effect: int) -> ChainStatistics:
        self._monitor.check()
        problem, blocks = self._problem, self._run.draws()["parameters"][:, :, :, effect : effect + 1]
        coefficients = from_blocks(blocks, problem.basis.size)[:, :, 0] * problem.unit.astype(np.float32)
        curves = problem.basis.curves(coefficients)
        # Where an effect is mostly exactly zero, only its inclusion rates can be compared.
        curves[:, :, (np.mean(curves == 0, axis=(0, 1)) > 0.5) | ~problem.observed.any(axis=0)] = 0
        return chain_statistics(curves)
