"""Chains that advance together, and the state from which they resume."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..settings import Settings
from ..threads import parallel_map
from .lanes import WIDTH, aligned
from .metropolis import Stretch

MOST_DRAWS = 1000

Chain = dict[str, np.ndarray]


class Sampler(Protocol):
    warm_up: int
    thinning: int  # to begin with
    sweeps_at_once: int  # stretches start and stop at multiples of this
    usual_limit: int  # of sweeps: some minutes' work
    tied: bool  # the blocks share parameters, so none can rest while others go on

    def start(self, rng: np.random.Generator) -> Chain: ...

    def advance(self, chain: Chain, stretch: Stretch, draws: dict[str, Floats]) -> None: ...

    def recorded(self, chain: Chain) -> dict[str, Floats]:
        """The (block, row, lane) arrays that each draw is a copy of."""
        ...


@dataclass(frozen=True, eq=False)
class SamplerState:
    """All that a run needs to go on exactly as if it had not been broken off."""

    fingerprint: str  # of the data and the settings
    finished: bool  # it converged or reached its limit, so resuming extends it
    limit: int
    clock: int
    active: Bools
    thinning: Ints
    chains: tuple[dict[str, np.ndarray], ...]
    draws: dict[str, Floats]


class Run:
    """Keeps a fixed number of draws of each block of coefficients, and fills them in stages.

    To begin a stage, the blocks that need more drop every other draw and double their thinning. The others
    rest, so the few coefficients that mix slowly do not set the cost of all.
    """

    def __init__(self, sampler: Sampler, settings: Settings, resume: SamplerState | None = None) -> None:
        self._sampler, self._threads = sampler, settings.threads
        count = settings.sampling.chains
        self._capacity = MOST_DRAWS // count // 2 * 2
        streams = np.random.default_rng(settings.seed).spawn(count)
        chains = resume.chains if resume else map(sampler.start, streams)
        self._chains = [{name: _aligned_copy(part) for name, part in chain.items()} for chain in chains]
        recorded = sampler.recorded(self._chains[0])
        self._draws = {name: aligned((count, self._capacity, *part.shape)) for name, part in recorded.items()}
        self.limit = settings.sampling.sweep_limit or sampler.usual_limit
        self._clock = 0  # the sweeps that the active blocks have made
        self.active = np.ones(len(recorded["parameters"]), bool)
        self.thinning = np.full(len(self.active), sampler.thinning)
        if resume:
            self._clock, self.active, self.thinning = resume.clock, resume.active, resume.thinning
            self.limit = self.sweeps + max(self.limit, self.sweeps) if resume.finished else resume.limit
            for name, draws in resume.draws.items():
                self._draws[name][:, : draws.shape[1]] = draws

    @property
    def sweeps(self) -> int:
        """Of each chain, on average over the coefficients."""
        return self._average(self._clock)

    @property
    def goal(self) -> int:
        """The sweeps at the end of this stage."""
        return self._average(self._stage_end)

    @property
    def stage_is_over(self) -> bool:
        return self._clock >= self._stage_end

    @property
    def kept(self) -> int:
        """The draws of each chain that every block has."""
        return max(self._clock - self._sampler.warm_up, 0) // self._active_thinning

    @property
    def draw_sweeps(self) -> Ints:
        """The sweep of the active blocks that each draw comes from."""
        spaced = self._sampler.warm_up + self._active_thinning * np.arange(1, self.kept + 1)
        return spaced if self.kept else np.array([self._clock])

    def advance(self, sweeps: int) -> int:
        """Sweep the active blocks about this often, and return how often."""
        start, stop = self._clock, min(self._rounded(self._clock + sweeps), self._stage_end)
        blocks = np.flatnonzero(self.active)
        stretch = Stretch(blocks, start, stop, self._sampler.warm_up, self._active_thinning)

        def advance_chain(chain: int) -> None:
            draws = {
                name: part[chain].reshape(self._capacity, -1, WIDTH) for name, part in self._draws.items()
            }
            self._sampler.advance(self._chains[chain], stretch, draws)

        list(parallel_map(advance_chain, range(len(self._chains)), self._threads))
        self._clock = stop
        return stop - start

    def begin_stage(self, needy: Bools) -> bool:
        """Wake the least sampled of the needy blocks. False if that would pass the limit."""
        if self.kept < self._capacity:
            return not self.stage_is_over
        needy = needy | self._sampler.tied
        thinning = int(self.thinning[needy].min())
        active = needy & (self.thinning == thinning)
        if self.sweeps + active.mean() * self._capacity * thinning > self.limit:
            return False
        for part in self._draws.values():
            for chain in part:
                blocks = slice(None) if active.all() else active
                chain[: self._capacity // 2, blocks] = chain[1::2, blocks]
        self.active, self.thinning = active, self.thinning * (1 + active)
        self._clock = self._sampler.warm_up + self._capacity * thinning
        return True

    def draws(self) -> dict[str, Floats]:
        """(chain, draw, block, row, lane) by name. During warm-up, the chains' present values stand in."""
        if self.kept:
            return {name: part[:, : self.kept] for name, part in self._draws.items()}
        present = [self._sampler.recorded(chain) for chain in self._chains]
        return {name: np.stack([chain[name] for chain in present])[:, None] for name in self._draws}

    def state(self, fingerprint: str, finished: bool) -> SamplerState:
        chains = tuple({name: part.copy() for name, part in chain.items()} for chain in self._chains)
        filled = self.kept if self.active.all() else self._capacity
        draws = {name: part[:, :filled].copy() for name, part in self._draws.items()}
        return SamplerState(
            fingerprint, finished, self.limit, self._clock, self.active, self.thinning, chains, draws
        )

    @property
    def _active_thinning(self) -> int:
        return int(self.thinning[self.active][0])

    @property
    def _stage_end(self) -> int:
        """Only the first stage can be cut short by the limit: later ones begin only if they can end."""
        end = self._sampler.warm_up + self._capacity * self._active_thinning
        is_first = self._active_thinning == self._sampler.thinning
        return min(end, self._rounded(self.limit)) if is_first else end

    def _average(self, clock: int) -> int:
        return int(
            np.where(self.active, clock, self._sampler.warm_up + self._capacity * self.thinning).mean()
        )

    def _rounded(self, sweeps: int) -> int:
        return sweeps + -sweeps % self._sampler.sweeps_at_once


def _aligned_copy(array: np.ndarray) -> np.ndarray:
    copy = aligned(array.shape, array.dtype)
    copy[:] = array
    return copy
