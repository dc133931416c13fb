"""How well the selection model classifies footprints that it never saw."""

from dataclasses import replace

import numpy as np

from ..arrays import Bools, Floats
from ..models.selection.predict import terrain_probabilities
from ..models.selection.train import fit_briefly
from ..progress import Monitor, Progress
from ..settings import Settings
from ..signal.curves import Curves
from ..threads import parallel_map
from .classify.folds import held_out_folds
from .classify.validation import Validation, build_validation

STAGE = "Validating the selection"


def validate_selection(curves: Curves, settings: Settings, monitor: Monitor) -> Validation:
    """Each fold finds its own basis, scales and predictors, from its training footprints alone."""
    footprints = curves.footprints
    folds = held_out_folds(footprints, settings)
    held_out = [folds == fold for fold in np.unique(folds)]

    def predict(held: Bools) -> Floats:
        training = curves.take_footprints(~held)
        counts = np.bincount(footprints.terrain_index[~held], minlength=len(footprints.terrains))
        probabilities = np.tile(counts / counts.sum(), (int(held.sum()), 1))
        if (probit := fit_briefly(training, settings, monitor)) is not None:
            probabilities[:, counts > 0] = terrain_probabilities(probit, curves.take_footprints(held))
        return probabilities

    probabilities = np.empty((len(footprints), len(footprints.terrains)))
    monitor.report(Progress(STAGE, 0, len(held_out)))
    for done, found in enumerate(parallel_map(predict, held_out, settings.threads)):
        probabilities[held_out[done]] = found
        monitor.report(Progress(STAGE, done + 1, len(held_out)))
    validation = build_validation(footprints, settings, folds, probabilities)
    if monitor.stopping:
        rough = "The run was stopped during validation, so these figures are rough."
        return replace(validation, notes=(*validation.notes, rough))
    return validation
