"""Footprints a second from WAV files, memory over many files, and validation's time beside MiniRocket's.

    python -m tests.benchmarks.classification_speed [FILES]

FILES is how many files the Gaussian model classifies: 2000 unless given.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from engine.readers.load import read_survey
from engine.settings import Settings
from engine.simulate.survey import simulate_survey, write_survey
from engine.workflows.classify import classify, read_new_survey
from engine.workflows.fit import fit
from engine.workflows.prepare import prepare
from engine.workflows.validate import validate

from .classification import run_peers, write_for_peers
from .shared import print_table

SETTINGS = Settings()
PAIRS = 5
ROBUST_FILES = 120
ROBUST_SWEEPS = 200  # how long the chains ran makes no difference to classifying


def linked_copies(train, folder, count):
    folder.mkdir()
    originals = sorted(train.rglob("*.wav"))
    for number in range(count):
        (folder / f"{number:05}.wav").hardlink_to(originals[number % len(originals)])
    return folder


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def classify_rows(model, folder, name):
    started, memory = time.perf_counter(), []
    for _ in classify(model, read_new_survey(model, folder, SETTINGS)):
        memory.append(resident_megabytes())
    rate, tenth = len(memory) / (time.perf_counter() - started), len(memory) // 10
    return [
        (f"classify {len(memory)} WAVs, {name}", f"{rate:.0f} footprints a second"),
        (
            "its peak memory in the first and last tenth",
            f"{max(memory[:tenth]):.0f} and {max(memory[-tenth:]):.0f} MB",
        ),
    ]


def validation_seconds(train, folder):
    """Ours, and then MiniRocket's, which is NaN if the peers are absent."""
    started = time.perf_counter()
    prepared = prepare(read_survey(train, SETTINGS), SETTINGS)
    validation = validate(prepared, SETTINGS)
    ours = time.perf_counter() - started
    write_for_peers(prepared.curves, validation.folds, folder / "peers.npz")
    peers = run_peers(folder / "peers.npz", "fold", "minirocket")
    return ours, peers["minirocket"]["seconds"] if peers else np.nan


def validation_rows(train, folder):
    validate(prepare(read_survey(train, SETTINGS), SETTINGS), SETTINGS)  # loads the kernels
    ours, theirs = np.transpose([validation_seconds(train, folder) for _ in range(PAIRS)])
    ratios = "{:.2f} ({:.2f} to {:.2f})".format(*np.quantile(ours / theirs, (0.5, 0, 1)))
    return [
        ("validate the standard survey, from its WAVs", f"{np.median(ours):.2f} s"),
        ("MiniRocket, from ready envelopes", f"{np.median(theirs):.2f} s"),
        (f"ours over its, in {PAIRS} pairs", ratios),
    ]


def main(folder, files):
    train = folder / "train"
    write_survey(simulate_survey(), train)
    rows = validation_rows(train, folder)
    prepared = prepare(read_survey(train, SETTINGS), SETTINGS)
    robust = SETTINGS.changed(model={"family": "robust"}, sampling={"sweep_limit": ROBUST_SWEEPS})
    for name, settings, count in (("Gaussian", SETTINGS, files), ("robust", robust, ROBUST_FILES)):
        rows += classify_rows(fit(prepared, settings), linked_copies(train, folder / name, count), name)
    print_table(("task", "measured"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
