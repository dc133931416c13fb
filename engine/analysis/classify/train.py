"""Trains the classifier and validates it in one pass, since both need the same held-out scores."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...models.mixed import estimate
from ...models.predictive import log_predictive
from ...progress import Monitor, Progress
from ...settings import Settings
from ...signal.curves import Curves
from ...threads import one_blas_thread, parallel_map
from .calibration import weigh_voters
from .classifier import SITUATIONS, VOTERS, Classifier, Panel, situations
from .familiarity import study_familiarity
from .features import Features, FeatureScale, find_scale, measure_pings
from .folds import held_out_folds, independent_units, inner_folds
from .model_scores import scores_by_look
from .priors import survey_priors, weighed
from .validation import Validation, build_validation
from .voters import Voters, train_voters

STAGE = "Testing the classifier on held-out footprints"


@dataclass(frozen=True, eq=False)
class _Study:
    curves: Curves
    scale: FeatureScale
    features: Features
    folds: Ints
    units: Ints
    settings: Settings
    monitor: Monitor

    @cached_property
    def terrain(self) -> Ints:
        return self.curves.footprints.terrain_index

    @cached_property
    def terrains(self) -> int:
        return len(self.curves.footprints.terrains)

    def priors(self, training: Bools) -> Floats:
        return survey_priors(self.terrain[training], self.units[training], self.terrains)

    def voters(self, training: Bools) -> Voters:
        # Folds that split a group declare its parts independent.
        samples = len(np.unique(np.column_stack([self.units, self.folds])[training], axis=0))
        features = self.features.take_footprints(training)
        return train_voters(features, self.terrain[training], self.terrains, samples, self.settings.seed)


def train_classifier(
    curves: Curves, settings: Settings, monitor: Monitor | None = None
) -> tuple[Classifier, Validation]:
    """Every footprint must have a label. Folds use point estimates of the mixed model."""
    monitor = monitor or Monitor()
    monitor.report(Progress(STAGE))
    folds = held_out_folds(curves.footprints, settings)
    with one_blas_thread():
        scale = find_scale(curves)
        units = independent_units(curves.footprints, settings)
        study = _Study(curves, scale, measure_pings(curves, scale), folds, units, settings, monitor)
        familiarity, unfamiliar = study_familiarity(curves, scale, study.features, folds)
        if settings.model.preset == "published":
            panel, evidence = None, _published_evidence(study)
        else:
            panel, evidence = _train_panel(study)
    probabilities = np.zeros_like(evidence)
    for held in _held_out(folds):
        probabilities[held] = weighed(evidence[held], study.priors(~held))
    validation = build_validation(curves.footprints, settings, folds, probabilities, unfamiliar)
    return Classifier(familiarity, panel), validation


def _held_out(folds: Ints) -> list[Bools]:
    return [folds == fold for fold in np.unique(folds[folds >= 0])]


def _published_evidence(study: _Study) -> Floats:
    evidence = np.zeros((len(study.folds), study.terrains))
    held_out = _held_out(study.folds)
    results = parallel_map(lambda held: _model_scores(study, ~held, held), held_out, study.settings.threads)
    for done, (held, scores) in enumerate(zip(held_out, results, strict=True), 1):
        evidence[held] = scores
        study.monitor.report(Progress(STAGE, done, len(held_out)))
    return evidence


def _train_panel(study: _Study) -> tuple[Panel, Floats]:
    """Each outer fold is weighed by inner folds alone; the final panel, by the outer folds."""
    footprints, folds, held_out = study.curves.footprints, study.folds, _held_out(study.folds)
    inner = [inner_folds(footprints, study.settings, folds, ~held) for held in held_out]
    scores = _scores_out_of_fold(study, [folds, *inner])
    worth = np.bincount(study.units)[study.units] ** -0.5  # between near-copies and strangers
    situation = situations(study.features, study.scale.with_change)

    def weigh(scores: Floats, training: Bools) -> Floats:
        log_priors = np.log(study.priors(training))
        return weigh_voters(scores[training], study.terrain[training], log_priors, worth[training])

    evidence = np.zeros((len(folds), study.terrains))
    for held, inner_scores in zip(held_out, scores[1:], strict=True):
        for place in np.unique(situation[held]):
            rows = held & (situation == place)
            evidence[rows] = weigh(inner_scores[place], ~held) @ scores[0][0, rows]
    everyone = np.ones(len(folds), dtype=bool)
    return Panel(study.voters(everyone), np.array([weigh(view, everyone) for view in scores[0]])), evidence


def _scores_out_of_fold(study: _Study, splits: list[Ints]) -> list[Floats]:
    """(situations, footprints, voters, terrains) for each split. A training set is fitted only once."""
    uses: dict[bytes, list[tuple[int, Bools]]] = {}
    for place, folds in enumerate(splits):
        for held in _held_out(folds):
            uses.setdefault(((folds >= 0) & ~held).tobytes(), []).append((place, held))
    trials = [
        (np.frombuffer(training, bool), np.any([held for _, held in users], axis=0))
        for training, users in uses.items()
    ]
    shape = (len(SITUATIONS), len(study.terrain), len(VOTERS), study.terrains)
    scores = [np.full(shape, np.nan) for _ in splits]
    results = parallel_map(partial(_try_voters, study), trials, study.settings.threads)
    for done, (users, (_, tested), result) in enumerate(zip(uses.values(), trials, results, strict=True), 1):
        for place, held in users:
            scores[place][:, held] = result[:, held[tested]]
        study.monitor.report(Progress(STAGE, done, len(trials)))
    return scores


def _try_voters(study: _Study, trial: tuple[Bools, Bools]) -> Floats:
    training, tested = trial
    scores = np.zeros((len(SITUATIONS), tested.sum(), len(VOTERS), study.terrains))
    if not training.any():
        return scores + np.nan
    study.monitor.check()
    voters = study.voters(training)
    unseen = study.features.take_footprints(tested)
    views = [unseen, unseen.as_one_ping()]
    scores[:2, :, 1:] = [voters.scores(view) for view in views]
    scores[2:] = scores[:2]
    if len(study.curves.channels) > 1:
        scores[2:, :, 1:] = [voters.scores(view.as_one_channel()) for view in views]
    # The mixed model's scores have another scale in the other situations, so it votes only in the first.
    scores[0, :, 0] = _model_scores(study, training, tested)
    return np.where(voters.shown, scores, np.nan)


def _model_scores(study: _Study, training: Bools, tested: Bools) -> Floats:
    """(tested footprints, terrains), NaN for a terrain that the training footprints lack."""
    study.monitor.check()
    shown = np.bincount(study.terrain[training], minlength=study.terrains) > 0
    scores = np.tile(np.where(shown, 0, np.nan), (tested.sum(), 1))
    if shown.sum() < 2:
        return scores
    seen, unseen = study.curves.take_footprints(training), study.curves.take_footprints(tested)

    fit = estimate(seen, study.settings.changed(threads=1))
    if study.settings.model.preset == "published":
        scores[:, shown] = log_predictive(fit, unseen)
    else:
        scores[:, shown] = scores_by_look(fit, unseen, study.scale.pings_a_look)
    return scores
