"""One plain verdict on whether a run has converged."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..table import Table
from .chain_statistics import FEWEST_DRAWS, ChainStatistics, chain_statistics

TARGET_ESS = 400
LOWEST_ESS = 100
SHARE_ON_TARGET = 0.99
# At an ESS of 400, one healthy quantity in 20 passes an R-hat of 1.01 by chance; one in 1000 passes 1.025.
TARGET_RHAT = 1.025
HIGHEST_RHAT = 1.05
WIDEST_INCLUSION_GAP = 0.5


@dataclass(frozen=True, eq=False)
class Mixing:
    """How well the chains explored one kind of quantity. Constants are left out."""

    rhat: Floats
    bulk_ess: Floats
    tail_ess: Floats


@dataclass(frozen=True, eq=False)
class Convergence:
    mixing: dict[str, Mixing]  # by plain name; empty when there were too few draws to judge
    inclusion_gap: float  # the most that two chains differ in how often they include one term
    sweeps: int  # of each chain
    stopped: bool  # by the user, before the run ended

    @property
    def worst_rhat(self) -> float:
        return float(self._all("rhat").max()) if self.mixing else float("nan")

    @property
    def lowest_ess(self) -> float:
        return float(self._all("bulk_ess").min()) if self.mixing else float("nan")

    @property
    def shortfall(self) -> float:
        """About how many times more draws the ESS targets need: at most 1 once they are met."""
        if not self.mixing:
            return float("inf")
        nearly_lowest = np.quantile(self._all("bulk_ess"), 1 - SHARE_ON_TARGET, method="lower")
        return max(TARGET_ESS / max(float(nearly_lowest), 1), LOWEST_ESS / max(self.lowest_ess, 1))

    @property
    def chains_agree(self) -> bool:
        return (
            self.worst_rhat <= HIGHEST_RHAT
            and bool(np.mean(self._all("rhat") <= TARGET_RHAT) >= SHARE_ON_TARGET)
            and self.inclusion_gap <= WIDEST_INCLUSION_GAP
        )

    @property
    def converged(self) -> bool:
        return self.shortfall <= 1 and self.chains_agree

    @property
    def verdict(self) -> str:
        if self.converged:
            return "Converged. The chains agree, and there are enough draws to rely on."
        ending = "you stopped it" if self.stopped else "it ended"
        start = f"Not converged when {ending}, after {self.sweeps:,} sweeps."
        if not self.mixing:
            return f"{start} There are too few draws to judge. Extend the run."
        if self.chains_agree:
            return f"{start} The chains agree, but there are too few independent draws. Extend the run."
        worst = max(self.mixing, key=lambda name: self.mixing[name].rhat.max())
        subject = "which terms matter" if self.worst_rhat <= TARGET_RHAT else f"the {worst}"
        return (
            f"{start} The chains disagree about {subject}. Extend the run; if they still disagree, "
            "look for faulty recordings or fit fewer covariates."
        )

    @property
    def table(self) -> Table:
        header = ("quantity", "count", "worst R-hat", "lowest bulk ESS", "median bulk ESS", "lowest tail ESS")
        rows = (
            (
                name,
                len(part.rhat),
                round(float(part.rhat.max()), 3),
                round(float(part.bulk_ess.min())),
                round(float(np.median(part.bulk_ess))),
                round(float(part.tail_ess.min())),
            )
            for name, part in self.mixing.items()
        )
        return Table(header, tuple(rows))

    def _all(self, statistic: str) -> Floats:
        return np.concatenate([getattr(part, statistic) for part in self.mixing.values()])


def judge(
    quantities: Mapping[str, Floats],
    sweeps: int,
    *,
    included: Bools | None = None,
    stopped: bool = False,
    threads: int | None = 1,
) -> Convergence:
    """Every array is (chain, draw, ...). Terms that are nearly always zero belong in `included`."""
    statistics = {name: chain_statistics(draws, threads) for name, draws in quantities.items()}
    gap = 0.0 if included is None else float(inclusion_gaps(included).max(initial=0))
    return Convergence(summarise(statistics), gap, sweeps, stopped)


def summarise(statistics: Mapping[str, ChainStatistics]) -> dict[str, Mixing]:
    mixing = {}
    for name, measured in statistics.items():
        varies = ~np.isnan(measured.rhat)
        if varies.any():
            mixing[name] = Mixing(*(values[varies].astype(np.float32) for values in measured))
    return mixing


def inclusion_gaps(included: Bools) -> Floats:
    """For (chain, draw, ...) terms, the most that two chains differ in how often they include each."""
    if included.shape[1] < FEWEST_DRAWS:
        return np.zeros(included.shape[2:])
    return np.ptp(included.mean(axis=1), axis=0)
