"""Which model predicts new footprints best? Held-out log posterior predictive likelihood (LPPL)."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import InputError
from ..models.mixed import estimate, sample
from ..models.predictive import log_predictive
from ..progress import Monitor, Progress
from ..settings import Settings
from ..signal.curves import Curves
from ..table import Table
from ..threads import parallel_map
from .classify.folds import describe_folds, held_out_folds, independent_units

MODELS = tuple(product(("gaussian", "robust"), ("default", "published")))
CLEAR_IN_ERRORS = 2


@dataclass(frozen=True, eq=False)
class ModelChoice:
    """Every model is scored on the same curves and the same held-out footprints."""

    models: tuple[str, ...]
    scores: Floats  # (models, footprints): each footprint's log density under its own terrain
    units: Ints  # (footprints,) those of one unit are not independent
    held_out: str
    notes: tuple[str, ...]

    @property
    def lppl(self) -> Floats:
        return self.scores.sum(axis=1)

    @property
    def best(self) -> int:
        return int(self.lppl.argmax())

    def difference(self, first: int, second: int) -> tuple[float, float]:
        """In LPPL, with its standard error from the spread between independent units."""
        gaps = self.scores[first] - self.scores[second]
        by_unit = np.bincount(self.units, gaps - gaps.mean())
        count = len(np.unique(self.units))
        error = np.sqrt(np.square(by_unit).sum() * count / (count - 1)) if count > 1 else np.inf
        return float(gaps.sum()), float(error)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The pairs that differ in family alone or in preset alone."""
        parts = [set(name.split(", ")) for name in self.models]
        return [(a, b) for b in range(len(parts)) for a in range(b) if parts[a] & parts[b]]

    @property
    def table(self) -> Table:
        rows = (
            (
                self.models[place],
                round(self.lppl[place].item()),
                *map(_whole, self.difference(place, self.best)),
            )
            for place in np.argsort(-self.lppl)
        )
        return Table(("model", "LPPL", "against the best", "standard error"), tuple(rows))

    @property
    def summary(self) -> str:
        gaps = {name: self.difference(self.best, place) for place, name in enumerate(self.models)}
        best = self.models[self.best]
        close = [
            name for name, (gap, error) in gaps.items() if name != best and gap < CLEAR_IN_ERRORS * error
        ]
        if close:
            return f"'{best}' predicts held-out footprints best, but its lead over '{close[0]}' may be luck."
        return f"'{best}' predicts held-out footprints best, by more than two standard errors."


def model_name(family: str, preset: str) -> str:
    return f"{'Gaussian' if family == 'gaussian' else family}, {preset}"


def choose_model(curves: Curves, settings: Settings, monitor: Monitor) -> ModelChoice:
    footprints = curves.footprints
    folds = held_out_folds(footprints, settings)
    scorable = _scorable(curves, folds)
    if not scorable.any():
        raise InputError(
            "No footprint can be held out, since each terrain lies in one fold. Record more of each."
        )

    def score(trial: tuple[int, int]) -> Floats | str:
        (family, preset), held = MODELS[trial[0]], folds == trial[1]
        variant = settings.changed(threads=1, model={"family": family, "preset": preset})
        try:
            return _held_out_scores(curves, ~held, held & scorable, variant, monitor)
        except InputError as error:
            return f"The model '{model_name(family, preset)}' is left out. {error}"

    trials = list(product(range(len(MODELS)), np.unique(folds[scorable]).tolist()))
    scores, refusals = np.zeros((len(MODELS), len(footprints))), {}
    results = parallel_map(score, trials, settings.threads)
    for done, ((model, fold), result) in enumerate(zip(trials, results, strict=True), 1):
        if isinstance(result, str):
            refusals[model] = result
        else:
            scores[model, (folds == fold) & scorable] = result
        monitor.report(Progress("Scoring each model on held-out footprints", done, len(trials)))
    kept = [model for model in range(len(MODELS)) if model not in refusals]
    if not kept:
        raise InputError(refusals[0])
    unscored = ", ".join(np.array(footprints.names)[~scorable][:5]) + ", …" * int(np.sum(~scorable) > 5)
    left_out = f"These are not scored, since no other fold has their terrain and channels: {unscored}."
    return ModelChoice(
        models=tuple(model_name(*MODELS[model]) for model in kept),
        scores=scores[kept].compress(scorable, axis=1),
        units=independent_units(footprints, settings)[scorable],
        held_out=describe_folds(footprints, settings, folds)[0],
        notes=(*refusals.values(), *([] if scorable.all() else [left_out])),
    )


def _scorable(curves: Curves, folds: Ints) -> Bools:
    """The footprints whose terrain, on each of their channels, is still there when their fold is held out."""
    cell = curves.footprints.terrain_index[curves.footprint] * len(curves.channels) + curves.channel
    folds_with = np.bincount(np.unique(np.column_stack([cell, folds[curves.footprint]]), axis=0)[:, 0])
    return np.bincount(curves.footprint, folds_with[cell] == 1) == 0


def _held_out_scores(
    curves: Curves, training: Bools, tested: Bools, settings: Settings, monitor: Monitor
) -> Floats:
    monitor.check()
    seen, unseen = curves.take_footprints(training), curves.take_footprints(tested)
    if settings.inference.sample_folds:
        fit = sample(seen, settings, Monitor(lambda _: monitor.check()))
    else:
        fit = estimate(seen, settings)
    own = [fit.terrains.index(label) for label in unseen.footprints.labels]
    return log_predictive(fit, unseen)[np.arange(len(own)), own]


def _whole(value: float) -> float:
    return round(value) if np.isfinite(value) else np.nan
