"""Seconds for every job through the API and the command line, on small to large simulated surveys.

    python -m tests.benchmarks.jobs [small] [standard] [large]

The rig and seed are ones that nothing was tuned to.
"""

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


def seconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def command(job, data, model):
    inputs = {"classify": [model, data], "effects": [model], "report": [model]}.get(job, [data])
    output = model if job == "fit" else model.with_name("output")
    call = [sys.executable, "-m", "sonargui.cli", job, *inputs, "-o", output]
    subprocess.run(call, stderr=subprocess.DEVNULL, check=True)


def main(folder, sizes):
    warm_up()
    model, cells = folder / "model.h5", {job: [] for job in JOBS}
    for size in sizes:
        data = folder / size
        write_survey(simulate_survey(footprints=FOOTPRINTS[size], rig=RIG, seed=404), data)
        for job, function in JOBS.items():
            whole = seconds(command, job, data, model)
            cells[job].append(f"{seconds(function, data, model):.1f} / {whole:.1f}")
    header = ("seconds: API / command", *(f"{3 * FOOTPRINTS[size]} footprints" for size in sizes))
    print_table(header, [(f"`{job}`", *row) for job, row in cells.items()])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:] or list(FOOTPRINTS))
