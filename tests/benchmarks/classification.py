"""Accuracy and calibration beside off-the-shelf classifiers.

python -m tests.benchmarks.classification [real] [simulated] [random] [second] [shuffled]
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.analysis.classify.train import validate_classifier
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.simulate.rigs import RIGS
from engine.simulate.survey import simulate_survey, write_survey
from engine.simulate.terrains import KNOWN_TERRAINS
from engine.workflows.prepare import prepare
from engine.workflows.validate import validate

from .random_ground import foreign_studies, random_studies
from .shared import DATA, PEER_PYTHON, PEERS, print_table

REAL_SETS = ("plant_pole", "fra_objects", "radar_materials")
PINGS = {"paper": 10, "high": 5, "far": 3, "chirp": 8, "stereo": 2, "shielded": 6}
SEEDS = (1, 2, 3, 4)
RANDOM_STUDIES = 12
PEER_NAMES = ("logistic", "forest", "lda", "minirocket")
PEER_POINTS = 512
SETTINGS = Settings()


def run_peers(path, column, *peers):
    """Empty if the peers are absent."""
    command = [PEER_PYTHON, Path(__file__).with_name("peer_classifiers.py"), PEERS, path, column, *peers]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(f"The peers did not run: {done.stderr.splitlines()[-1]}", file=sys.stderr)
    return {} if done.returncode else json.loads(done.stdout)


def from_wavs(folder, rig, pings, seed, terrains=KNOWN_TERRAINS):
    folder = Path(tempfile.mkdtemp(dir=folder))
    write_survey(simulate_survey(terrains, pings=pings, rig=rig, seed=seed), folder)
    return prepare(read_survey(folder, SETTINGS), SETTINGS)


def write_for_peers(curves, folds, path):
    """The peers get our own aligned envelopes, with the bands of a ping side by side."""
    pings, row = np.unique(np.column_stack([curves.footprint, curves.ping]), axis=0, return_inverse=True)
    signals = np.zeros((len(pings), len(curves.channels), len(curves.x)))
    signals[row, curves.channel] = np.nan_to_num(curves.values)
    signals = signals.reshape(len(pings), PEER_POINTS, -1).mean(axis=2)
    table, footprint = curves.footprints, pings[:, 0]
    columns = {"label": table.labels, "footprint": table.names, "fold": folds}
    np.savez(path, signals=signals, **{name: np.array(cells)[footprint] for name, cells in columns.items()})


def scores(validation, published, peers):
    theirs = {
        name: replace(validation, probabilities=np.array(result["probabilities"]))
        for name, result in peers.items()
    }
    return [
        validation.accuracy.value,
        validation.mean_confidence,
        validation.brier_score,
        published.accuracy.value,
        published.mean_confidence,
        *(theirs[name].accuracy.value if theirs else np.nan for name in PEER_NAMES),
        theirs["forest"].brier_score if theirs else np.nan,
    ]


def print_scores(title, rows):
    header = (title, "default", "its confidence", "its Brier", "published", "its confidence", *PEER_NAMES)
    rows = {**rows, "**mean**": np.mean(list(rows.values()), axis=0)}
    print_table(
        (*header, "forest's Brier"), [(name, *(f"{x:.3f}" for x in row)) for name, row in rows.items()]
    )


def both_presets(prepared, settings):
    return validate(prepared, settings), validate(prepared, settings.changed(model={"preset": "published"}))


def real(_):
    if not DATA.is_dir():
        print("The public data sets are absent; set SONARGUI_DATA to their folder.")
        return
    rows = {}
    for name in REAL_SETS:
        path = DATA / "sets" / f"{name}.npz"
        prepared = prepare(read_survey(path, SETTINGS), SETTINGS)
        assert list(prepared.curves.footprints.names) == sorted(set(np.load(path)["footprint"]))
        for column in ("fold", "fold_group"):
            ours = both_presets(prepared, SETTINGS.changed(classifier={"folds_from": column}))
            rows[f"{name}, {column}"] = scores(*ours, run_peers(path, column))
    print_scores("real", rows)


def simulated_scores(folder, *study):
    return held_out_scores(folder, from_wavs(folder, *study))


def held_out_scores(folder, prepared):
    ours = both_presets(prepared, SETTINGS)
    write_for_peers(prepared.curves, ours[0].folds, folder / "peers.npz")
    return scores(*ours, run_peers(folder / "peers.npz", "fold"))


def simulated(folder):
    rows = {}
    for rig, pings in PINGS.items():
        runs = [simulated_scores(folder, RIGS[rig], pings, seed) for seed in SEEDS]
        rows[f"{rig}, {pings} pings"] = np.mean(runs, axis=0)
    print_scores("simulated", rows)


def random(folder):
    studies = enumerate(random_studies(RANDOM_STUDIES, 3))
    rows = {
        f"study {seed}, {pings} pings": simulated_scores(folder, rig, pings, seed, terrains)
        for seed, (rig, pings, terrains) in studies
    }
    print_scores("random rigs and terrains", rows)


def second(folder):
    rows = {
        f"study {place}": held_out_scores(folder, prepare(survey, SETTINGS))
        for place, survey in enumerate(foreign_studies(RANDOM_STUDIES))
    }
    print_scores("second simulation", rows)


def shuffled(folder):
    runs = []
    for rig, pings in PINGS.items():
        curves = from_wavs(folder, RIGS[rig], pings, SEEDS[0]).curves
        for _ in range(2):
            labels = tuple(np.random.default_rng(len(runs)).permutation(curves.footprints.labels).tolist())
            mixed = replace(curves, footprints=replace(curves.footprints, labels=labels))
            validation = validate_classifier(mixed, SETTINGS)
            runs.append((validation.accuracy.value, validation.mean_confidence))
    print_table(
        ("shuffled labels", "accuracy", "confidence"), [("chance is 0.333", *np.mean(runs, 0).round(3))]
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (real, simulated, random, second, shuffled)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
            print()
