"""Fit the functional mixed model: by sampling until it converges, or by fast point estimates."""

import hashlib
import math
import time
from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..progress import Monitor, Progress
from ..settings import Settings
from ..signal.curves import Curves
from ..threads import one_blas_thread
from ..version import VERSION
from .diagnostics import Convergence, judge
from .gaussian.sampler import GaussianSampler
from .lanes import to_blocks
from .live import LiveView
from .mixed_fit import MixedFit
from .priors import shrunk
from .problem import Problem, pose
from .robust.sampler import RobustSampler
from .run import Run, Sampler, SamplerState
from .run_checks import RunChecks

ROUND_SECONDS = 0.1  # between looks at the user's wishes
KEEP_SECONDS = 20.0

Keep = Callable[[SamplerState], None]


def estimate(curves: Curves, settings: Settings, coefficients: Floats | None = None) -> MixedFit:
    """A fit with one draw, near the posterior mean, for validation folds.

    A fold may lack what the whole survey has, so covariates that it cannot estimate drop out.
    """
    with one_blas_thread():
        problem = pose(curves, settings, strict=False, coefficients=coefficients)
    parameters = np.vstack(shrunk(problem.estimates, problem.priors, problem.layout.freedom))
    return problem.fit(problem.posterior({"parameters": to_blocks(parameters)[None, None]}), judge({}, 0))


def sample(
    curves: Curves,
    settings: Settings,
    monitor: Monitor | None = None,
    resume: SamplerState | None = None,
    keep: Keep | None = None,
) -> MixedFit:
    """Sample until the chains converge, reach the sweep limit or are stopped.

    `keep` is given the state now and then, and at the end. Resuming from it gives the result of an unbroken
    run; if that run had finished, it is extended.
    """
    monitor = monitor or Monitor()
    monitor.report(Progress("Finding starting values"))
    fingerprint = _fingerprint(curves, settings) if resume or keep else ""
    if resume and resume.fingerprint != fingerprint:
        raise InputError(
            "This run cannot be continued: its data or settings have changed, or another release began it. "
            "Fit again."
        )
    with one_blas_thread():
        problem = pose(curves, settings)
        run = Run(make_sampler(problem), settings, resume)
        checks, pacer = RunChecks(problem, run, monitor), _Pacer(run, LiveView(problem), monitor)
        if resume and resume.finished:
            needy = checks.needy_blocks()
            run.begin_stage(needy if needy.any() else ~needy)
        convergence = None
        while convergence is None:
            while pacer.advance():
                if keep and pacer.keep_is_due():
                    keep(run.state(fingerprint, finished=False))
            convergence = _end_stage(run, checks, monitor)
    if keep:
        keep(run.state(fingerprint, finished=not convergence.stopped))
    return problem.fit(problem.posterior(run.draws()), convergence)


def make_sampler(problem: Problem) -> Sampler:
    kind = RobustSampler if problem.settings.model.family == "robust" else GaussianSampler
    return kind(problem.layout, problem.values, problem.estimates, problem.priors)


class _Pacer:
    """Advances a run in rounds that are short enough to stop, and reports each one."""

    def __init__(self, run: Run, view: LiveView, monitor: Monitor) -> None:
        self._run, self._view, self._monitor = run, view, monitor
        self._sweeps = 1.0
        self._kept_at = time.monotonic()

    def advance(self) -> bool:
        run, monitor = self._run, self._monitor
        if run.stage_is_over or monitor.stopping:
            return False
        before, awake, started = run.sweeps, run.active.mean(), time.perf_counter()
        made = run.advance(math.ceil(self._sweeps / awake)) * awake
        pace = (time.perf_counter() - started) / made
        self._sweeps = min(ROUND_SECONDS / pace, 8 * self._sweeps)
        live = self._view.snapshot(run) if monitor.due or run.stage_is_over else None
        left = pace * (run.goal - run.sweeps) if before else None
        stage = "Sampling" if awake == 1 else "Sampling the slowest details"
        monitor.report(Progress(stage, run.sweeps, run.goal, left, live))
        return True

    def keep_is_due(self) -> bool:
        due = time.monotonic() - self._kept_at >= KEEP_SECONDS
        if due:
            self._kept_at = time.monotonic()
        return due


def _end_stage(run: Run, checks: RunChecks, monitor: Monitor) -> Convergence | None:
    """The final verdict, or None if another stage has begun."""
    monitor.report(Progress("Checking convergence"))
    if not run.stage_is_over:
        return checks.verdict(stopped=True)
    needy = checks.needy_blocks()
    if needy.any() and run.begin_stage(needy):
        return None
    convergence = checks.verdict(stopped=False)
    # Every block adds to the effect curves, so if only those fall short, every block goes on.
    return convergence if convergence.converged or needy.any() or not run.begin_stage(~needy) else None


def _fingerprint(curves: Curves, settings: Settings) -> str:
    """Kernels check no index, so they must never be given the state of another problem or release."""
    digest = hashlib.sha256(repr((VERSION, settings.seed, settings.model, settings.sampling.chains)).encode())
    digest.update(repr((curves.footprints, curves.channels)).encode())
    for array in curves.values, curves.footprint, curves.channel:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
