"""Chains that advance together, and the state from which they resume."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Floats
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

    def start(self, rng: np.random.Generator) -> Chain: ...

    def advance(self, chain: Chain, stretch: Stretch, draws: dict[str, Floats]) -> None: ...

    def recorded(self, chain: Chain) -> dict[str, Floats]:
        """The (block, row, lane) arrays that each draw is a copy of."""
        ...


@dataclass(frozen=True, eq=False)
class SamplerState:
    """All that a run needs to go on exactly as if it had not been broken off."""

    fingerprint: str  # of the data and the settings
    sweeps: int
    thinning: int
    limit: int
    finished: bool  # it converged or reached its limit, so resuming extends it
    chains: tuple[dict[str, np.ndarray], ...]
    draws: dict[str, Floats]


class Run:
    """A fixed number of draws is kept: to go further, every other one is dropped and the thinning doubles."""

    def __init__(self, sampler: Sampler, settings: Settings, resume: SamplerState | None = None) -> None:
        self._sampler, self._threads = sampler, settings.threads
        count = settings.sampling.chains
        self._capacity = MOST_DRAWS // count // 2 * 2
        self.sweeps, self.thinning, self.limit = 0, sampler.thinning, settings.sampling.sweep_limit
        streams = np.random.default_rng(settings.seed).spawn(count)
        chains = resume.chains if resume else map(sampler.start, streams)
        self._chains = [{name: _aligned_copy(part) for name, part in chain.items()} for chain in chains]
        self._draws = {
            name: aligned((count, self._capacity, *part.shape))
            for name, part in sampler.recorded(self._chains[0]).items()
        }
        if resume:
            self.sweeps, self.thinning = resume.sweeps, resume.thinning
            self.limit = self.limit + resume.sweeps if resume.finished else resume.limit
            for name, draws in resume.draws.items():
                self._draws[name][:, : self.kept] = draws

    @property
    def warm_up(self) -> int:
        return self._sampler.warm_up

    @property
    def kept(self) -> int:
        return max(self.sweeps - self.warm_up, 0) // self.thinning

    @property
    def full(self) -> bool:
        return self.kept == self._capacity

    @property
    def goal(self) -> int:
        """The sweep at which convergence is next judged."""
        return self._rounded(min(self.warm_up + self._capacity * self.thinning, self.limit))

    def advance(self, sweeps: int) -> None:
        stop = min(self._rounded(self.sweeps + sweeps), self.goal)
        stretch = Stretch(self.sweeps, stop, self.warm_up, self.thinning)

        def advance_chain(chain: int) -> None:
            draws = {
                name: part[chain].reshape(self._capacity, -1, WIDTH) for name, part in self._draws.items()
            }
            self._sampler.advance(self._chains[chain], stretch, draws)

        list(parallel_map(advance_chain, range(len(self._chains)), self._threads))
        self.sweeps = stop

    def make_room(self) -> None:
        for part in self._draws.values():
            for chain in part:
                chain[: self._capacity // 2] = chain[1::2]
        self.thinning *= 2

    def draws(self) -> dict[str, Floats]:
        """(chain, draw, block, row, lane) by name. During warm-up, the chains' present values stand in."""
        if self.kept:
            return {name: part[:, : self.kept] for name, part in self._draws.items()}
        present = [self._sampler.recorded(chain) for chain in self._chains]
        return {name: np.stack([chain[name] for chain in present])[:, None] for name in self._draws}

    def state(self, fingerprint: str, finished: bool) -> SamplerState:
        chains = tuple({name: part.copy() for name, part in chain.items()} for chain in self._chains)
        draws = {name: part[:, : self.kept].copy() for name, part in self._draws.items()}
        return SamplerState(fingerprint, self.sweeps, self.thinning, self.limit, finished, chains, draws)

    def _rounded(self, sweeps: int) -> int:
        return sweeps + -sweeps % self._sampler.sweeps_at_once


def _aligned_copy(array: np.ndarray) -> np.ndarray:
    copy = aligned(array.shape, array.dtype)
    copy[:] = array
    return copy
