"""One chain of the selection model: its start, its warm-up and the draws that it keeps."""

import numpy as np

from ...arrays import Floats, Ints
from ...settings.selection import SelectionSettings
from .latent import latent_mean, margins, own_noise
from .make_up import score_variances
from .problem import Problem, starting_state
from .refit import approximate, margin_moments
from .subsets import MOVES, MUTATION, Ladder
from .sweep import Effort, Trace, run_sweeps

# Warm-up counts up to sweep 0. The approximation is made afresh at the end of each of its stages.
START, SETTLED, HEATED = -200, -195, -40
STAGE_ENDS = (-180, -150, -100, HEATED)
MOST_DRAWS = 1000
FEWEST_MUTATIONS = 5  # accepted in a stage; with fewer, the subset seems decided, and is seldom tried
FIRST_REFLECTIONS, MOST_REFLECTIONS = 6, 30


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
        self._cold = self.ladder._replace(temperatures=temperatures[:1], tally=tally.copy())
        # The first Z remembers no model, so the moves given it soon shed what is not needed.
        self._effort = Effort(2 * predictors, 0, 0)
        level = np.zeros_like(state.latent)
        self._approximation = approximate(problem, margin_moments(level, level[0]), np.zeros(len(state.own)))
        self._moments: list[Floats] = []
        self._score_variances: list[Floats] = []
        self._trace = Trace(
            np.empty((MOST_DRAWS, predictors), bool),
            np.empty(MOST_DRAWS),
            np.empty((MOST_DRAWS, *state.shared.shape), np.float32),
            np.empty((MOST_DRAWS, *state.own.shape), np.float32),
        )
        self._all_rounds = max(predictors, 4)
        self._log_variances: list[float] = []
        self.sweeps = START
        self.thinning = 1

    @property
    def draws(self) -> Trace:
        return self._trace.picked(slice(max(self.sweeps, 0) // self.thinning))

    @property
    def work_of_a_sweep(self) -> float:
        """A rough count of arithmetic operations, at the usual size of the model."""
        problem, (contrasts, rows) = self._problem, self._state.latent.shape
        size = contrasts * (1 + self.draws.included.mean(axis=0) @ np.diff(problem.predictor_starts))
        factor = size**3 * (1 / 3 + 7 / 3 * len(problem.gram) * (len(problem.gram) > 1))
        passes = self._effort.rounds_without_latent * (1 + len(self.ladder.temperatures) / 2) + 5
        return float(passes * (factor + 5e4) + (passes + self._effort.reflections) * rows * (4 * size + 200))

    def advance_to(self, sweeps: int) -> None:
        while self.sweeps < min(sweeps, 0):
            self._run(np.array([-1]))
            self._tune()
        while self.sweeps < sweeps:
            if self.sweeps == MOST_DRAWS * self.thinning:
                for values in self._trace:
                    values[: MOST_DRAWS // 2] = values[1::2]
                self.thinning *= 2
            numbers = np.arange(self.sweeps, min(sweeps, MOST_DRAWS * self.thinning)) + 1
            self._run(np.where(numbers % self.thinning == 0, numbers // self.thinning - 1, -1))

    def try_every_predictor(self) -> None:
        self._effort = self._effort._replace(rounds_without_latent=self._all_rounds)

    def skip_warm_up(self) -> None:
        if self.sweeps < 0:
            self.sweeps, self._effort = 0, Effort(1, FIRST_REFLECTIONS, 0)

    def _run(self, places: Ints) -> None:
        heated = slice(None if self.sweeps >= HEATED else 1)
        ladders = (self._cold, self.ladder._replace(temperatures=self.ladder.temperatures[heated]))
        run_sweeps(
            self._problem,
            self._state,
            self._approximation,
            ladders,
            self._effort,
            self._trace,
            places,
            self._rng,
        )
        self.sweeps += len(places)

    def _tune(self) -> None:
        problem, state = self._problem, self._state
        if SETTLED < self.sweeps <= HEATED:
            self._score_variances.append(score_variances(problem, state.shared, state.own))
            mean = latent_mean(problem, state)
            self._moments.append(
                margin_moments(margins(problem, mean), own_noise(problem, state, mean, self._rng))
            )
        if self.sweeps > STAGE_ENDS[1] and state.batch_sd[0] > 0:
            self._log_variances.append(2 * np.log(state.batch_sd[0]))
        if self.sweeps == SETTLED:
            self._effort = Effort(1, FIRST_REFLECTIONS, 0)
        elif self.sweeps in STAGE_ENDS:
            self._end_stage()
        elif self.sweeps == 0:
            if seen := self._log_variances:
                self.ladder = self.ladder._replace(mirror=(float(np.mean(seen)), 0.7 * float(np.std(seen))))
            self.ladder.tally[:] = 0

    def _end_stage(self) -> None:
        problem, state = self._problem, self._state
        self._approximation = approximate(
            problem, np.mean(self._moments, axis=0), np.mean(self._score_variances, axis=0)
        )
        self._moments.clear()
        self._score_variances.clear()
        # Rows near a boundary are the spring that turns the coefficients back: fewer need a longer run.
        stiffness = self._approximation.curvature.mean()
        reflections = int(np.clip(2 / np.sqrt(stiffness + 1e-9) - 1, 1, MOST_REFLECTIONS))
        undecided = self.ladder.tally[MUTATION, 0, 1] >= FEWEST_MUTATIONS or self.sweeps in STAGE_ENDS[:2]
        self._effort = Effort(1, reflections, self._all_rounds if undecided else 1 + self._all_rounds // 8)
        state.included[1:], state.batch_sd[1:] = state.included[0], state.batch_sd[0]
        self.ladder.tally[:] = 0
