"""One chain of the selection model: its start, its warm-up and the draws that it keeps."""

import numpy as np

from ...settings.selection import SelectionSettings
from .latent import latent_sums
from .problem import Problem, starting_state
from .subsets import MOVES, Ladder
from .sweep import Effort, Trace, run_sweeps

# The stages of warm-up end at these sweeps, counted to 0.
START, SETTLED, PACED, FROZEN = -250, -245, -180, -50
MOST_DRAWS = 1000
FIRST_REFLECTIONS, MOST_REFLECTIONS = 6, 40
IDLE_JUMP_RATE = 0.15  # for a predictor that never jumped in warm-up


class Chain:
    """Where it has got to depends on its seed and its sweeps alone, not on how they were asked for."""

    def __init__(
        self, problem: Problem, settings: SelectionSettings, evolutionary: bool, seed: int, number: int
    ) -> None:
        self._problem = problem
        self._rng = np.random.default_rng([seed, number])
        predictors = len(problem.predictor_starts) - 1
        temperatures = settings.temperature_ratio ** np.arange(settings.temperatures if evolutionary else 1)
        # Chains start far apart, so that rival subsets show as disagreement.
        included = self._rng.random(predictors) < (1.0, 0.0, 0.5, 0.5)[number % 4]
        batch_sd = np.exp(self._rng.normal()) * (settings.batch_scale / settings.batch_shape) ** 0.5
        self._state = state = starting_state(problem, included, batch_sd, len(temperatures))
        tally = np.zeros((len(MOVES), len(temperatures), 2), np.int64)
        self.ladder = Ladder(temperatures, settings.step, settings.swap_rate, settings.mutation_rate, tally)
        # The first Z remembers no model, so collapsed moves alone soon shed what is not needed.
        self._effort = Effort(
            predictors, 0, np.zeros(predictors), np.zeros(predictors, np.int64), np.zeros(2, np.int64)
        )
        self._trace = Trace(
            np.empty((MOST_DRAWS, predictors), bool),
            np.empty(MOST_DRAWS),
            np.empty((MOST_DRAWS, *state.shared.shape), np.float32),
            np.empty((MOST_DRAWS, *state.own.shape), np.float32),
        )
        self.sweeps = START
        self.thinning = 1

    @property
    def draws(self) -> Trace:
        return Trace(*(values[: max(self.sweeps, 0) // self.thinning] for values in self._trace))

    def advance_to(self, sweeps: int) -> None:
        while self.sweeps < sweeps:
            full = MOST_DRAWS * self.thinning
            if self.sweeps == full:
                for values in self._trace:
                    values[: MOST_DRAWS // 2] = values[1::2]
                self.thinning *= 2
                continue
            stop = min(end for end in (SETTLED, PACED, FROZEN, 0, full, sweeps) if end > self.sweeps)
            numbers = np.arange(self.sweeps + 1, stop + 1)
            places = np.where(numbers % self.thinning == 0, numbers // self.thinning - 1, -1)
            ladder = self.ladder
            if self.sweeps < FROZEN:
                ladder = ladder._replace(temperatures=ladder.temperatures[:1])
            run_sweeps(self._problem, self._state, ladder, self._effort, self._trace, places, self._rng)
            self.sweeps = stop
            self._tune()

    def skip_warm_up(self) -> None:
        for end in (SETTLED, PACED, FROZEN, 0):
            if self.sweeps < end:
                self.sweeps = end
                self._tune()

    def _tune(self) -> None:
        effort, state = self._effort, self._state
        if self.sweeps == SETTLED:
            self._effort = effort._replace(rounds=1, reflections=FIRST_REFLECTIONS)
            effort.jump_rates[:] = 1
        elif self.sweeps == PACED:
            effort.jumps[:] = effort.bounces[:] = 0
        elif self.sweeps == FROZEN:
            # The rows that bounce are the spring that turns the coefficients back: fewer need a longer run.
            bouncing = (effort.bounces[0] + 1) / (effort.bounces[1] * state.latent.shape[1] + 1)
            self._effort = effort._replace(reflections=int(min(2 / np.sqrt(bouncing), MOST_REFLECTIONS)))
            self._state = state._replace(frozen=latent_sums(self._problem, state))
            state.included[1:], state.batch_sd[1:] = state.included[0], state.batch_sd[0]
        elif self.sweeps == 0:
            effort.jump_rates[effort.jumps == 0] = IDLE_JUMP_RATE
            self.ladder.tally[:] = 0
