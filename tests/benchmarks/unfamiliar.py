"""How often terrain that was never trained on is called unfamiliar, and how often known terrain is."""

import numpy as np

from engine.settings import Settings
from engine.simulate.rigs import RIGS
from engine.simulate.survey import simulate_survey
from engine.simulate.terrains import GRAVEL, KNOWN_TERRAINS, NEW_TERRAINS
from engine.workflows.classify import classify
from engine.workflows.fit import fit
from engine.workflows.prepare import prepare

from .classification import PINGS
from .random_ground import random_studies
from .shared import print_table

SETTINGS = Settings()
SEEDS = range(1, 9)
NEW_SEED = 1000  # added to the training seed
FOOTPRINTS = 30  # of each terrain
RANDOM_STUDIES = 24


def trained(terrains, pings, rig, seed):
    return fit(prepare(simulate_survey(terrains, 20, pings, rig, seed), SETTINGS), SETTINGS)


def meet(model, terrains, pings, rig, seed):
    """The predictions for new footprints, and their true terrains."""
    survey = simulate_survey(terrains, FOOTPRINTS, pings, rig, NEW_SEED + seed)
    return np.array(list(classify(model, survey))), np.array([one.label for one in survey.footprints])


def shares(model, predictions, labels):
    """Unfamiliar among known and new terrain; then accuracy and confidence on the known."""
    marked, known = np.array([one.unfamiliar for one in predictions]), np.isin(labels, model.terrains)
    named = [marked[labels == one.name].mean() if one.name in labels else np.nan for one in NEW_TERRAINS]
    right = np.mean([one.predicted for one in predictions[known]] == labels[known])
    confidence = np.mean([one.confidence for one in predictions[known]])
    return [marked[known].mean(), marked[~known].mean(), *named, right, confidence]


def gravel_if_taught(pings, rig, seed):
    """A ceiling: what a model finds that was trained on gravel too, when it too errs on 5% of the rest."""
    terrains = (*KNOWN_TERRAINS, GRAVEL)
    model = trained(terrains, pings, rig, seed)
    predictions, labels = meet(model, terrains, pings, rig, seed)
    chances = np.array([one.probabilities[model.terrains.index(GRAVEL.name)] for one in predictions])
    limit = np.quantile(chances[labels != GRAVEL.name], 0.95, method="weibull")
    return np.mean(chances[labels == GRAVEL.name] > limit)


def main():
    rows, one_ping, drawn = {}, [], []
    for name, pings in PINGS.items():
        rig, runs = RIGS[name], []
        for seed in SEEDS:
            model = trained(KNOWN_TERRAINS, pings, rig, seed)
            whole, single = (
                shares(model, *meet(model, KNOWN_TERRAINS + NEW_TERRAINS, count, rig, seed))
                for count in (pings, 1)
            )
            runs.append([*whole, gravel_if_taught(pings, rig, seed)])
            one_ping.append([*single, np.nan])
        rows[name] = np.mean(runs, axis=0)
    rows["**mean**"] = np.mean(list(rows.values()), axis=0)
    rows["mean, from one ping"] = np.mean(one_ping, axis=0)
    for seed, (rig, pings, terrains) in enumerate(random_studies(RANDOM_STUDIES, 7)):
        model = trained(terrains[:3], pings, rig, seed)
        drawn.append([*shares(model, *meet(model, terrains, pings, rig, seed)), np.nan])
    rows["random rigs and terrains"] = np.mean(drawn, axis=0)
    names = (one.name for one in NEW_TERRAINS)
    print_table(
        ("rig", "known", "new", *names, "accuracy", "confidence", "gravel, if taught"),
        [(name, *("" if np.isnan(share) else f"{share:.1%}" for share in row)) for name, row in rows.items()],
    )


if __name__ == "__main__":
    main()
