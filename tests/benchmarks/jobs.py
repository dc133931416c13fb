"""Seconds for every job through the API and the command line, on small to large simulated surveys.

    python -m tests.benchmarks.jobs [small] [standard] [large]

The rig and seed are ones that nothing was tuned to.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import engine
from engine.simulate.rigs import PAPER_RIG
from engine.simulate.survey import simulate_survey, write_survey
from engine.workflows.warm_up import warm_up

from .shared import print_table

RIG = replace(PAPER_RIG, carriers=(31_000, 47_000), height=0.65, slant_range=1.15, sample_rate=250_000)
FOOTPRINTS = {"small": 5, "standard": 20, "large": 200}  # of each of three terrains
JOBS = {
    "fit": lambda data, _: engine.fit(data),
    "classify": lambda data, model: list(engine.classify(model, data)),
    "effects": lambda _, model: engine.effects(model),
    "report": lambda _, model: engine.write_report(model, model.with_suffix(".html")),
    "validate": lambda data, _: engine.validate(data),
    "select": lambda data, _: engine.select(data),
    "compare": lambda data, _: engine.compare(data),
}


def command(job, data, model):
    """Wall seconds and peak megabytes."""
    name, *options = job.split()
    inputs = {"classify": [model, data], "effects": [model], "report": [model]}.get(name, [data])
    output = model if name == "fit" else model.with_name("output")
    call = [sys.executable, "-m", "sonargui.cli", name, *inputs, "-o", output, *options]
    started = time.perf_counter()
    with subprocess.Popen(call, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, job
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(folder, sizes):
    model, cells = folder / "model.h5", {job: [] for job in JOBS}
    for size in sizes:
        write_survey(simulate_survey(footprints=FOOTPRINTS[size], rig=RIG, seed=404), folder / size)
    # Commands come first, since a child's peak memory counts what its parent held.
    measured = {
        (job, size): command(job, folder / size, model.with_stem(size)) for size in sizes for job in JOBS
    }
    warm_up()
    for (job, size), (seconds, megabytes) in measured.items():
        started = time.perf_counter()
        JOBS[job](folder / size, model.with_stem(size))
        cells[job].append(f"{time.perf_counter() - started:.1f} / {seconds:.1f} s, {megabytes:.0f} MB")
    header = ("API / command", *(f"{3 * FOOTPRINTS[size]} footprints" for size in sizes))
    print_table(header, [(f"`{job}`", *row) for job, row in cells.items()])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:] or list(FOOTPRINTS))
