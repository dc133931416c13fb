"""Fit the functional mixed model: by sampling until it converges, or by fast point estimates."""

import hashlib
import time
from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..progress import Monitor, Progress
from ..settings import Settings
from ..signal.curves import Curves
from ..threads import one_blas_thread
from .diagnostics import Convergence, judge
from .gaussian.sampler import GaussianSampler
from .lanes import from_blocks
from .live import LiveView, plain_name
from .mixed_fit import MixedFit
from .priors import shrunk
from .problem import Problem, pose
from .robust.sampler import RobustSampler
from .run import Run, Sampler, SamplerState

ROUND_SECONDS = 0.15  # between looks at the user's wishes
KEEP_SECONDS = 20.0

Keep = Callable[[SamplerState], None]


def estimate(curves: Curves, settings: Settings) -> MixedFit:
    """A fit with one draw, near the posterior mean, for validation folds.

    A fold may lack what the whole survey has, so covariates that it cannot estimate drop out.
    """
    with one_blas_thread():
        problem = pose(curves, settings, strict=False)
    parameters = np.vstack(shrunk(problem.estimates, problem.priors, problem.layout.freedom))
    return problem.fit(problem.posterior(parameters[None, None].astype(np.float32)), judge({}, 0))


def sample(
    curves: Curves,
    settings: Settings,
    monitor: Monitor | None = None,
    resume: SamplerState | None = None,
    keep: Keep | None = None,
) -> MixedFit:
    """Sample until the chains converge, reach the sweep limit or are stopped.

    `keep` is given the state now and then, and at the end. Resuming from it gives the result of an unbroken
    run; if that run had finished, it goes on for at least as long again.
    """
    monitor = monitor or Monitor()
    monitor.report(Progress("Finding starting values"))
    fingerprint = _fingerprint(curves, settings) if resume or keep else ""
    if resume and resume.fingerprint != fingerprint:
        raise InputError(
            "This run cannot be continued, because its data or settings have changed. Fit again."
        )
    with one_blas_thread():
        problem = pose(curves, settings)
        run = Run(make_sampler(problem), settings, resume)
        if resume and resume.finished and run.full:
            run.make_room()
        pacer = _Pacer(run, LiveView(problem), monitor)
        while True:
            while pacer.advance():
                if keep and pacer.keep_is_due():
                    keep(run.state(fingerprint, finished=False))
            stopped = run.sweeps < run.goal
            fit = _judged_fit(problem, run, monitor, stopped)
            finished = not stopped and (fit.convergence.converged or run.sweeps >= run.limit)
            if finished or stopped:
                break
            del fit
            run.make_room()
    if keep:
        keep(run.state(fingerprint, finished))
    return fit


def make_sampler(problem: Problem) -> Sampler:
    kind = RobustSampler if problem.settings.model.family == "robust" else GaussianSampler
    return kind(problem.layout, problem.values, problem.estimates, problem.priors)


class _Pacer:
    """Advances a run in rounds that are short enough to stop, and reports each one."""

    def __init__(self, run: Run, view: LiveView, monitor: Monitor) -> None:
        self._run, self._view, self._monitor = run, view, monitor
        self._sweeps = 1
        self._kept_at = time.monotonic()

    def advance(self) -> bool:
        run, monitor = self._run, self._monitor
        if run.sweeps >= run.goal or monitor.stopping:
            return False
        before, started = run.sweeps, time.perf_counter()
        run.advance(self._sweeps)
        pace = (time.perf_counter() - started) / (run.sweeps - before)
        self._sweeps = max(min(int(ROUND_SECONDS / pace), 8 * self._sweeps), 1)
        live = self._view.snapshot(run) if monitor.due or run.sweeps == run.goal else None
        left = pace * (run.goal - run.sweeps) if run.sweeps > 16 else None
        monitor.report(Progress("Sampling", run.sweeps, run.goal, left, live))
        return True

    def keep_is_due(self) -> bool:
        due = time.monotonic() - self._kept_at >= KEEP_SECONDS
        if due:
            self._kept_at = time.monotonic()
        return due


def _judged_fit(problem: Problem, run: Run, monitor: Monitor, stopped: bool) -> MixedFit:
    monitor.report(Progress("Checking convergence"))
    draws = run.draws()
    posterior = problem.posterior(from_blocks(draws["parameters"], problem.basis.size))
    if "levels" in draws:
        posterior |= problem.level_posterior(draws["levels"][:, :, 0])
    return problem.fit(posterior, _judge(problem, posterior, run.sweeps, stopped))


def _judge(problem: Problem, posterior: dict[str, Floats], sweeps: int, stopped: bool) -> Convergence:
    curves = problem.basis.curves(posterior["effects"])
    # Where an effect is nearly always exactly zero, its inclusion rates are compared instead.
    curves[:, :, (np.mean(curves == 0, axis=(0, 1)) > 0.5) | ~problem.observed.any(axis=0)] = 0
    names = [f"{component}_variance" for component in problem.layout.slots]
    quantities = {"effect curves": curves} | {f"{plain_name(name)}s": posterior[name] for name in names}
    included = posterior["effects"] != 0
    return judge(quantities, sweeps, included=included, stopped=stopped, threads=problem.settings.threads)


def _fingerprint(curves: Curves, settings: Settings) -> str:
    digest = hashlib.sha256(repr((settings.seed, settings.model, settings.sampling.chains)).encode())
    digest.update(repr((curves.footprints, curves.channels)).encode())
    for array in curves.values, curves.footprint, curves.channel:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
