"""How the samplers' cost grows with the survey, the grid and the threads, and what watching a run costs.

python -m tests.benchmarks.samplers_scaling
"""

import threading
import time
from dataclasses import replace

import numpy as np

from engine.models.mixed import make_sampler, sample
from engine.models.problem import pose
from engine.models.run import Run
from engine.progress import Monitor
from engine.settings import Settings
from engine.simulate.survey import simulate_curves
from engine.threads import one_blas_thread
from tests.benchmarks.shared import print_table

SWEEPS = {"gaussian": 200, "robust": 64}


def settings_for(family, threads):
    return Settings(threads=threads).changed(model={"family": family})


def unbalanced(curves):
    """Each cell keeps from 1 to 10 pings, and one footprint in ten loses a channel."""
    rng = np.random.default_rng(0)
    pings = rng.integers(1, 11, (len(curves.footprints), len(curves.channels)))
    pings[::10, 1] = 0
    rows = curves.ping < pings[curves.footprint, curves.channel]
    return replace(
        curves, **{name: getattr(curves, name)[rows] for name in ("values", "footprint", "channel", "ping")}
    )


@one_blas_thread()  # as in a fit: idle BLAS threads spin on the second core
def seconds_a_sweep(curves, family, threads=1, repeats=1):
    settings = settings_for(family, threads)
    run = Run(make_sampler(pose(curves, settings)), settings)
    run.advance(4)
    started = time.perf_counter()
    sweeps = run.advance(SWEEPS[family] * repeats) * settings.sampling.chains
    return (time.perf_counter() - started) / sweeps


def timed(curves, settings, monitor=None):
    started = time.perf_counter()
    fit = sample(curves, settings, monitor)
    return time.perf_counter() - started, fit


def seconds_to_stop(curves, settings):
    """The stop comes late in the first stage, when there are the most draws to judge."""
    asked = []

    def stop():
        asked.append(time.perf_counter())
        monitor.stop()

    def listener(progress):
        if progress.total and progress.done > 0.7 * progress.total and timer.ident is None:
            timer.start()

    monitor, timer = Monitor(listener), threading.Timer(0.02, stop)
    sample(curves, settings, monitor)
    timer.join()
    return time.perf_counter() - asked[0]


def compare_sizes(standard):
    surveys = {
        "standard: 1200 echoes, 1024 points": lambda: standard,
        "ten times the pings": lambda: simulate_curves(pings=100),
        "ten times the footprints": lambda: simulate_curves(footprints=200),
        "unbalanced": lambda: unbalanced(standard),
        "256 points": lambda: simulate_curves(points=256),
        "8192 points": lambda: simulate_curves(points=8192),
    }
    rows = []
    for name, make in surveys.items():
        curves = make()
        sweeps = [f"{1000 * seconds_a_sweep(curves, family):.2f}" for family in SWEEPS]
        seconds, fit = timed(curves, settings_for("gaussian", None))
        rows.append((name, *sweeps, f"{seconds:.1f}", fit.convergence.converged))
    print_table(
        ("default preset", "Gaussian sweep (ms)", "robust sweep (ms)", "Gaussian run (s)", "converged"), rows
    )


def compare_watching(standard):
    rows = []
    for family in SWEEPS:
        settings = settings_for(family, 2)
        pairs = [
            [seconds_a_sweep(standard, family, threads, repeats=5) for threads in (1, 2)] for _ in range(5)
        ]
        gain = np.median([one / two for one, two in pairs])
        brief = settings.changed(sampling={"sweep_limit": 1200})
        unwatched, watched = (
            min(timed(standard, brief, Monitor(listener))[0] for _ in range(2)) for listener in (None, id)
        )
        stop = seconds_to_stop(standard, settings)
        rows.append((family, f"{gain:.2f}", f"{watched / unwatched - 1:+.0%}", f"{stop:.2f}"))
    print_table(("model", "two threads against one", "cost of live reports", "stop and keep (s)"), rows)


if __name__ == "__main__":
    survey = simulate_curves()
    sample(simulate_curves(points=64), settings_for("gaussian", None))  # loads the kernels
    compare_sizes(survey)
    print()
    compare_watching(survey)
