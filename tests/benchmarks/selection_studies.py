"""What the selection model finds on simulated data, on corn spectra and on brain-tract profiles."""

import pickle
import subprocess
import sys

import numpy as np

from engine.analysis.selection import Roc
from engine.models.selection.predict import terrain_probabilities
from engine.models.selection.train import fit_briefly, fit_selection, lay_out
from engine.progress import Monitor
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.workflows.prepare import prepare
from engine.workflows.select import select
from tests.benchmarks.shared import DATA, PEER_PYTHON, print_table
from tests.reference.selection_cases import as_curves, confounded_case, random_curves, rival_pairs_case

POOLED = Settings().changed(threads=1)
BY_DEVICE = POOLED.changed(selection={"batch": "device"})
CORN_REPEATS = 3
PEER_LOGISTIC = """
import pickle, sys, warnings
import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
warnings.simplefilter("ignore")
found = []
for train, labels, test in pickle.load(sys.stdin.buffer):
    # With every component kept, PCA is only a rotation, which makes the same fit much faster.
    logistic = LogisticRegressionCV(
        Cs=np.logspace(-2, 4, 7), solver="newton-cholesky", scoring="neg_log_loss", class_weight="balanced"
    )
    model = make_pipeline(StandardScaler(), PCA(), logistic).fit(np.array(train), labels)
    found.append(model.predict_proba(np.array(test)).tolist())
pickle.dump(found, sys.stdout.buffer)
"""


def pooled_logistic(splits):
    """Ridge logistic regression by scikit-learn, tuned on each split's training rows. None without it."""
    plain = pickle.dumps([[part.tolist() for part in split] for split in splits])
    peer = subprocess.run([PEER_PYTHON, "-c", PEER_LOGISTIC], input=plain, capture_output=True)
    if peer.returncode:
        print("No logistic regression: set SONARGUI_PEER_PYTHON to a Python that has scikit-learn.\n")
        return None
    return np.concatenate(pickle.loads(peer.stdout))


def scored(probabilities, truth):
    if probabilities is None:
        return "not run"
    return f"{np.mean(probabilities.argmax(axis=1) == truth):.3f} ({probabilities.max(axis=1).mean():.2f})"


def confounded():
    rows = []
    for name, settings in (("no batch", POOLED), ("device as the batch", BY_DEVICE)):
        found = []
        for seed in range(20):
            fit = fit_selection(lay_out(confounded_case(seed=seed), settings), settings)
            test = confounded_case(1000, share=0.5, seed=100 + seed)
            right = terrain_probabilities(fit, test).argmax(axis=1) == test.footprints.terrain_index
            found.append([*fit.inclusion.values(), right.mean()])
        summaries = (
            f"{np.median(part):.2f} ({min(part):.2f} to {max(part):.2f})" for part in np.transpose(found)
        )
        rows.append((name, *summaries))
    print_table(
        ("90/10 confounding", "terrain channel", "device only", "noise", "balanced test accuracy"), rows
    )
    print()
    rows = []
    for algorithm in ("single", "evolutionary"):
        settings = BY_DEVICE.changed(selection={"algorithm": algorithm, "sweep_limit": 2000})
        first_pair = fit_selection(lay_out(rival_pairs_case(), settings), settings).posterior["included"][
            ..., 0
        ]
        crossings = np.count_nonzero(np.diff(first_pair), axis=1)
        rows.append(
            (
                algorithm,
                *(", ".join(map(str, part)) for part in (crossings, first_pair.mean(axis=1).round(2))),
            )
        )
    print_table(
        ("rival pairs", "changes of mode in each chain", "each chain's share in the first mode"), rows
    )


def false_selection():
    """Three channels of pure noise, in designs that could make them look like terrain."""
    rows, places = [], np.arange(120)
    for name, columns, settings in (
        ("independent footprints", {}, POOLED),
        ("20 batches of 6, each balanced", {"device": places // 6}, BY_DEVICE),
        ("20 groups of 6 near-copies, each of one terrain", {"group": places % 20}, POOLED),
    ):
        found = []
        for seed in range(10):
            rng = np.random.default_rng(seed)
            values = random_curves(rng, 120, 3)
            if "group" in columns:
                values = values / 2 + random_curves(rng, 20, 3)[columns["group"]]
            training = lay_out(as_curves(values, places % 2, **columns), settings)
            found += fit_selection(training, settings).inclusion.values()
        rows.append((name, f"{np.mean(found):.2f}", f"{np.sum(np.greater(found, 0.5))} of {len(found)}"))
    print_table(("pure noise", "mean inclusion", "above 0.5"), rows)


def corn():
    """Each spectrum is a row. Folds hold out whole samples, and each is tested on every instrument."""
    data = np.load(DATA / "sets" / "corn_nir.npz")
    spectra, instrument, fold = data["signals"], data["channel"], data["fold"]
    high = (data["label"] == "high_protein").astype(int)
    # The chance that a training spectrum is kept, by instrument, for low and for high protein.
    designs = {
        "m5 90% high, mp5 even, mp6 90% low": (
            {"m5": (1 / 9, 1), "mp5": (0.55, 0.55), "mp6": (1, 1 / 9)},
            None,
        ),
        "m5 90% high, mp5 and mp6 90% low": ({"m5": (1 / 9, 1), "mp5": (1, 1 / 9), "mp6": (1, 1 / 9)}, None),
        "m5 90% high, mp6 90% low; tested on mp5, a new batch": (
            {"m5": (1 / 9, 1), "mp6": (1, 1 / 9)},
            "mp5",
        ),
        "mp5 90% high, mp6 90% low; tested on m5, a new batch": (
            {"mp5": (1 / 9, 1), "mp6": (1, 1 / 9)},
            "m5",
        ),
        "not confounded": (dict.fromkeys(("m5", "mp5", "mp6"), (0.55, 0.55)), None),
    }

    def curves_of(rows):
        return as_curves(spectra[rows, None], high[rows], device=instrument[rows])

    table, rng = [], np.random.default_rng(1)
    for name, (keep, new) in designs.items():
        chance = np.array([keep.get(one, (0, 0))[label] for one, label in zip(instrument, high, strict=True)])
        tested = instrument == new if new else np.ones(len(high), bool)
        splits = [
            ((fold != held) & (rng.random(len(high)) < chance), (fold == held) & tested)
            for held in np.tile(np.unique(fold), CORN_REPEATS)
        ]
        truth = np.concatenate([high[test] for _, test in splits])
        results = [
            np.concatenate(
                [
                    terrain_probabilities(
                        fit_briefly(curves_of(train), settings, Monitor()), curves_of(test), (1, 1)
                    )
                    for train, test in splits
                ]
            )
            for settings in (BY_DEVICE, POOLED)
        ]
        results.append(
            pooled_logistic([(spectra[train], high[train], spectra[test]) for train, test in splits])
        )
        table.append((name, *(scored(found, truth) for found in results)))
    print_table(
        ("corn: accuracy (confidence)", "instrument as the batch", "no batch", "pooled logistic"), table
    )


def dti():
    prepared, rows = prepare(read_survey(DATA / "sets" / "dti.npz", POOLED), POOLED), []
    for basis in ("principal", "cosine"):
        model = select(
            prepared, POOLED.changed(selection={"basis": basis}, classifier={"folds_from": "fold"})
        )
        validation = model.validation
        figures = (*model.fit.inclusion.values(), Roc.of(validation, 1).area, validation.mean_confidence)
        rows.append(
            (basis, *(f"{one:.2f}" for one in figures), validation.accuracy, validation.balanced_accuracy)
        )
    print_table(
        ("dti", *model.fit.inclusion, "ROC area", "confidence", "accuracy", "balanced accuracy"), rows
    )


def main():
    studies = {"confounded": confounded, "noise": false_selection, "corn": corn, "dti": dti}
    for name in sys.argv[1:] or studies:
        if name in ("confounded", "noise") or DATA.is_dir():
            studies[name]()
        else:
            print(f"No {name} study: set SONARGUI_DATA to the folder of public data sets.")
        print()


if __name__ == "__main__":
    main()
