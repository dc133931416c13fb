"""The samplers beside JAGS and lme4, on the simulated standard survey.

python -m tests.benchmarks.samplers
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from engine.models.chain_statistics import chain_statistics
from engine.models.lanes import from_blocks
from engine.models.mixed import make_sampler
from engine.models.problem import pose
from engine.models.run import Run
from engine.settings import Settings
from engine.simulate.survey import simulate_curves, simulate_survey, write_survey
from tests.benchmarks.shared import PEERS, print_table

FAMILIES, PRESETS = ("gaussian", "robust"), ("published", "default")


def run_peers():
    script = PEERS / "mixed_models.R"
    if not (script.exists() and shutil.which("Rscript")):
        print("R or the peers' script is absent, so there are no ratios.\n")
        return {}
    done = subprocess.run(["Rscript", script], capture_output=True, text=True)
    if done.returncode:
        print(f"The peers' script failed, so there are no ratios: {done.stderr.strip()}\n")
        return {}
    return json.loads(done.stdout.splitlines()[-1])


def efficiency(curves, family, preset):
    """Milliseconds a sweep, and the median over coefficients of the slowest parameter's ESS per CPU second.

    As for JAGS, warm-up is not timed. Draws are thinned as little as the sampler allows.
    """
    settings = Settings(threads=1).changed(model={"family": family, "preset": preset})
    problem = pose(curves, settings)
    sampler = make_sampler(problem)
    sampler.thinning = sampler.sweeps_at_once
    run = Run(sampler, settings)
    run.advance(sampler.warm_up)
    started = time.process_time()
    sweeps = run.advance(run.goal) * settings.sampling.chains
    seconds = time.process_time() - started
    ess = chain_statistics(from_blocks(run.draws()["parameters"], problem.basis.size)).bulk_ess
    return 1000 * seconds / sweeps, np.median(np.nanmin(ess, axis=0)) * problem.basis.size / seconds


def fit_command(data, model, *options):
    """Wall seconds, peak megabytes, and whether it converged."""
    command = [sys.executable, "-c", "from sonargui.cli import main; main()", "fit", data, "-o", model]
    started = time.perf_counter()
    with subprocess.Popen(
        [*command, "--json", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as job:
        converged = json.loads(job.stdout.read())["converged"]
        peak = os.wait4(job.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, peak, converged


def ratio(ours, theirs, digits=0):
    return f"{ours / theirs:.{digits}f}" if theirs else "-"


def compare_efficiency(peers):
    curves, rows = simulate_curves(), []
    for family, key in zip(FAMILIES, ("jags_gaussian_ess_per_s", "jags_laplace_ess_per_s"), strict=True):
        milliseconds, rate = efficiency(curves, family, "published")
        jags = peers.get(key, 0)
        rows.append((family, f"{milliseconds:.3f}", f"{rate:,.0f}", f"{jags:,}", ratio(rate, jags)))
    print_table(("published model", "ms a sweep", "ESS per CPU second", "JAGS", "times JAGS"), rows)


def compare_commands(peers):
    lme4, rows = 1024 * peers.get("lme4_s_per_coefficient", 0), []
    with tempfile.TemporaryDirectory() as name:
        data, model = Path(name, "survey"), Path(name, "model.h5")
        write_survey(simulate_survey(), data)
        for family in FAMILIES:  # so that no compiling is timed
            Path(name, "brief.toml").write_text("[echoes]\npoints = 64\n[sampling]\nsweep_limit = 100")
            fit_command(data, model, "--model", family, "--settings", Path(name, "brief.toml"))
        for preset in PRESETS:
            for family in FAMILIES:
                seconds, peak, converged = fit_command(data, model, "--model", family, "--preset", preset)
                sizes = f"{peak:.0f}", f"{model.stat().st_size / 1e6:.0f}"
                rows.append((preset, family, converged, f"{seconds:.1f}", ratio(seconds, lme4, 2), *sizes))
    print(f"\nlme4 takes {lme4:.1f} s for 1024 point estimates.\n" if lme4 else "")
    print_table(
        ("preset", "model", "converged", "`fit` (s)", "share of lme4's time", "peak MB", "file MB"), rows
    )


if __name__ == "__main__":
    measured = run_peers()
    compare_efficiency(measured)
    compare_commands(measured)
