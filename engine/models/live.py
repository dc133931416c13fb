"""What the window shows of a run in progress: a few fixed quantities, which cost little to follow."""

import numpy as np

from ..arrays import Floats
from ..progress import LiveChains
from .chain_statistics import chain_statistics
from .lanes import WIDTH, from_blocks
from .layout import PLAIN_NAMES
from .problem import Problem
from .run import Run

FOLLOWED_COEFFICIENTS = 4
DRAWS_IN_MEAN = 8  # of each chain
FEWEST_TO_JUDGE = 20


class LiveView:
    """Follows the effects and variances of the largest coefficients that are being sampled."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        terrains = len(problem.design.terrains)
        size = np.abs(problem.estimates.effects[:terrains]).mean(axis=0) * problem.unit
        self._largest_first = np.argsort(-size, kind="stable")

    def snapshot(self, run: Run) -> LiveChains:
        blocks = run.draws()["parameters"]
        chosen = self._largest_first[run.active[self._largest_first // WIDTH]][:FOLLOWED_COEFFICIENTS]
        followed = np.stack([blocks[:, :, k // WIDTH, :, k % WIDTH] for k in chosen], axis=-1)
        rhat = ess = float("nan")
        if run.kept >= FEWEST_TO_JUDGE:
            statistics = chain_statistics(followed[..., np.mean(followed == 0, axis=(0, 1)) < 0.5])
            rhat, ess = float(np.nanmax(statistics.rhat)), float(np.nanmin(statistics.bulk_ess))
        traces = self._traces(followed[..., 0], self._problem.unit[chosen[0]])
        return LiveChains(run.draw_sweeps * 1.0, traces, rhat, ess, self._problem.x, self._means(blocks))

    def _traces(self, parameters: Floats, unit: float) -> dict[str, Floats]:
        problem = self._problem
        terrains = problem.design.terrains
        traces = {f"Mean of {terrain}": parameters[..., row] * unit for row, terrain in enumerate(terrains)}
        for component, slots in problem.layout.slots.items():
            owners = [""] if slots[0] == slots[-1] else [f" of {terrain}" for terrain in terrains]
            for slot, owner in enumerate(owners, problem.layout.effects + slots[0]):
                name = f"{PLAIN_NAMES[component].capitalize()} variance{owner}"
                traces[name] = np.exp(parameters[..., slot]) * unit**2
        return traces

    def _means(self, blocks: Floats) -> dict[tuple[str, str], Floats]:
        problem, design = self._problem, self._problem.design
        spaced = blocks[:, :: max(blocks.shape[1] // DRAWS_IN_MEAN, 1), :, : len(design.mean_names)]
        effects = from_blocks(spaced.mean(axis=(0, 1)), problem.basis.size) * problem.unit
        curves = np.where(problem.observed, problem.basis.curves(design.mean_coding @ effects), np.nan)
        return {
            (terrain, channel): curves[row, place]
            for row, terrain in enumerate(design.terrains)
            for place, channel in enumerate(design.channels)
        }
