"""Trains the classifier and validates it in one pass, since both need the same held-out scores."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...models.mixed import estimate
from ...models.predictive import log_predictive
from ...models.wavelets import choose_basis
from ...progress import Monitor, Progress
from ...settings import Settings
from ...signal.curves import Curves
from ...threads import one_blas_thread, parallel_map
from .calibration import weigh_voters
from .classifier import SITUATIONS, TRUST, VOTERS, Classifier, Panel, as_in_situation, situations
from .familiarity import Familiarity, study_familiarity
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
    coefficients: Floats  # transformed once, for every fold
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

    def weigh(self, scores: Floats, training: Bools) -> Floats:
        worth = np.bincount(self.units)[self.units] ** -0.5  # between near-copies and strangers
        log_priors = np.log(self.priors(training))
        return weigh_voters(scores[training], self.terrain[training], log_priors, worth[training], TRUST)

    def voters(self, training: Bools) -> Voters:
        # Folds that split a group declare its parts independent.
        samples = len(np.unique(np.column_stack([self.units, self.folds])[training], axis=0))
        features = self.features.take_footprints(training)
        return train_voters(features, self.terrain[training], self.terrains, samples, self.settings.seed)


def train_classifier(
    curves: Curves, settings: Settings, monitor: Monitor | None = None
) -> tuple[Classifier, Validation]:
    """Every footprint must have a label. Folds use point estimates of the mixed model."""
    with one_blas_thread():
        study = _begin(curves, settings, monitor)
        if settings.model.preset == "published":
            panel, evidence = None, _published_evidence(study)
        else:
            evidence, scores = _panel_evidence(study, range(len(SITUATIONS)))
            everyone = np.ones(len(study.folds), dtype=bool)
            panel = Panel(study.voters(everyone), np.array([study.weigh(view, everyone) for view in scores]))
        familiarity, validation = _conclude(study, evidence)
    return Classifier(familiarity, panel), validation


def validate_classifier(curves: Curves, settings: Settings, monitor: Monitor | None = None) -> Validation:
    """The same validation, without the work that only new footprints need."""
    with one_blas_thread():
        study = _begin(curves, settings, monitor)
        if settings.model.preset == "published":
            evidence = _published_evidence(study)
        else:
            evidence, _ = _panel_evidence(study, [SITUATIONS.index("complete")])
        _, validation = _conclude(study, evidence)
    return validation


def _begin(curves: Curves, settings: Settings, monitor: Monitor | None) -> _Study:
    monitor = monitor or Monitor()
    monitor.report(Progress(STAGE))
    folds, scale = held_out_folds(curves.footprints, settings), find_scale(curves)
    units = independent_units(curves.footprints, settings)
    features = measure_pings(curves, scale, settings.threads)
    coefficients = choose_basis(len(curves.x), settings).transform(curves)
    return _Study(curves, coefficients, scale, features, folds, units, settings, monitor)


def _conclude(study: _Study, evidence: Floats) -> tuple[Familiarity, Validation]:
    familiarity, unfamiliar = study_familiarity(study.curves, study.scale, study.features, study.folds)
    probabilities = np.zeros_like(evidence)
    for held in _held_out(study.folds):
        probabilities[held] = weighed(evidence[held], study.priors(~held))
    footprints = study.curves.footprints
    return familiarity, build_validation(footprints, study.settings, study.folds, probabilities, unfamiliar)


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


def _panel_evidence(study: _Study, wanted: Iterable[int]) -> tuple[Floats, Floats]:
    """Each outer fold is weighed by inner folds alone. Also gives its scores in the `wanted` situations."""
    footprints, folds, held_out = study.curves.footprints, study.folds, _held_out(study.folds)
    situation = situations(study.features, study.scale.with_change)
    splits = [(folds, set(wanted))]
    splits += [
        (inner_folds(footprints, study.settings, folds, ~held), set(situation[held].tolist()))
        for held in held_out
    ]
    outer_scores, *inner_scores = _scores_out_of_fold(study, splits)
    evidence = np.zeros((len(folds), study.terrains))
    for held, scores in zip(held_out, inner_scores, strict=True):
        for place in np.unique(situation[held]):
            rows = held & (situation == place)
            evidence[rows] = study.weigh(scores[place], ~held) @ outer_scores[0, rows]
    return evidence, outer_scores


@dataclass(frozen=True, eq=False)
class _Trial:
    """One training set, and everything that is asked of it."""

    training: Bools
    uses: list[tuple[int, Bools]] = field(default_factory=list)  # a split's place, and its held-out fold
    situations: set[int] = field(default_factory=set)

    @property
    def tested(self) -> Bools:
        return np.logical_or.reduce([held for _, held in self.uses])


def _scores_out_of_fold(study: _Study, splits: list[tuple[Ints, set[int]]]) -> list[Floats]:
    """(situations, footprints, voters, terrains) for each split. A training set is fitted only once."""
    trials: dict[bytes, _Trial] = {}
    for place, (folds, wanted) in enumerate(splits):
        for held in _held_out(folds):
            training = (folds >= 0) & ~held
            trial = trials.setdefault(training.tobytes(), _Trial(training))
            trial.uses.append((place, held))
            trial.situations.update(wanted)
    shape = (len(SITUATIONS), len(study.terrain), len(VOTERS), study.terrains)
    scores = [np.full(shape, np.nan) for _ in splits]
    results = parallel_map(partial(_try_voters, study), trials.values(), study.settings.threads)
    for done, (trial, result) in enumerate(zip(trials.values(), results, strict=True), 1):
        for place, held in trial.uses:
            scores[place][:, held] = result[:, held[trial.tested]]
        study.monitor.report(Progress(STAGE, done, len(trials)))
    return scores


def _try_voters(study: _Study, trial: _Trial) -> Floats:
    scores = np.zeros((len(SITUATIONS), trial.tested.sum(), len(VOTERS), study.terrains))
    if not trial.training.any():
        return scores + np.nan
    study.monitor.check()
    voters = study.voters(trial.training)
    unseen = study.features.take_footprints(trial.tested)
    for place in trial.situations:
        scores[place, :, 1:] = voters.scores(as_in_situation(unseen, place))
    # The mixed model's scores have another scale in the other situations, so it votes only in the first.
    scores[0, :, 0] = _model_scores(study, trial.training, trial.tested)
    return np.where(voters.shown, scores, np.nan)


def _model_scores(study: _Study, training: Bools, tested: Bools) -> Floats:
    """(tested footprints, terrains), NaN for a terrain that the training footprints lack."""
    study.monitor.check()
    shown = np.bincount(study.terrain[training], minlength=study.terrains) > 0
    scores = np.tile(np.where(shown, 0, np.nan), (int(tested.sum()), 1))
    if shown.sum() < 2:
        return scores
    seen, unseen = study.curves.take_footprints(training), study.curves.take_footprints(tested)
    fit = estimate(
        seen, study.settings.changed(threads=1), study.coefficients[training[study.curves.footprint]]
    )
    if study.settings.model.preset == "published":
        scores[:, shown] = log_predictive(fit, unseen)
    else:
        scores[:, shown] = scores_by_look(fit, unseen, study.scale.pings_a_look)
    return scores
