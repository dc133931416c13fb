"""New footprints, classified one by one with a saved model alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..analysis.classify.classification import Classification, TypicalEchoes
from ..analysis.classify.familiarity import Familiarity
from ..analysis.classify.features import Features, measure_pings
from ..analysis.classify.prediction import Position, Prediction
from ..analysis.classify.priors import Priors, checked_priors, survey_priors
from ..arrays import Floats
from ..errors import InputError
from ..fitted import Model, SelectionModel
from ..models.selection.instruments import selection_echoes
from ..models.selection.predict import terrain_probabilities
from ..progress import Monitor, Progress
from ..readers.load import read_survey
from ..readers.survey import Footprint, Skipped, Survey
from ..settings import Settings
from ..settings.selection import BY_CHANNEL
from ..signal.curves import Curves
from ..signal.echoes import FootprintEchoes
from ..signal.footprint import footprint_curves
from ..threads import parallel_map


def read_new_survey(
    model: Model | SelectionModel,
    path: Path,
    settings: Settings,
    sheet: Path | None = None,
    monitor: Monitor | None = None,
) -> Survey:
    """What training was told about the recorder holds again, unless `settings` say otherwise."""
    now, then = settings.reading, model.settings.reading
    recorder = {
        "sample_rate": now.sample_rate or then.sample_rate,
        "time_expansion": now.time_expansion or then.time_expansion,
    }
    settings = settings.changed(reading=recorder, echoes={"curves": model.recipe.takes_curves})
    return read_survey(path, settings, sheet, monitor, terrains=model.terrains)


def default_priors(model: Model | SelectionModel) -> Floats:
    return survey_priors(model.validation.truth, model.validation.units, len(model.terrains))


def begin_classification(model: Model | SelectionModel, name: str, survey: Survey) -> Classification:
    """An empty record, for `Classification.extended` to fill with what `classify` yields."""
    typical = TypicalEchoes.of(model.echoes)
    return Classification(
        model=name,
        model_accuracy=model.validation.accuracy.value,
        warnings=model.warnings,
        notes=survey.notes,
        typical=typical,
        priors=default_priors(model),
        skipped=(),
        footprints=(),
        problems=(),
        evidence=np.zeros((0, len(model.terrains))),
        unfamiliar=np.zeros(0, bool),
        strangeness=np.zeros(0),
        pings=np.zeros(0, np.int64),
        positions=np.zeros((0, 2)),
        in_degrees=np.zeros(0, bool),
        echoes=np.zeros((0, len(typical.channels), len(typical.x)), np.float32),
    )


def classify(
    model: Model | SelectionModel,
    survey: Survey,
    priors: Priors | None = None,
    threads: int | None = None,
    monitor: Monitor | None = None,
) -> Iterator[Prediction | Skipped]:
    """A prediction for each footprint in turn, or the reason for none, in constant memory."""
    shares = default_priors(model) if priors is None else checked_priors(priors, model.terrains)
    return _stream(model, survey, shares, threads, monitor or Monitor())


def _stream(
    model: Model | SelectionModel, survey: Survey, priors: Floats, threads: int | None, monitor: Monitor
) -> Iterator[Prediction | Skipped]:
    def attempt(footprint: Footprint) -> Prediction | Skipped:
        try:
            return _predict(model, footprint, _echoes(model, footprint, monitor), priors)
        except InputError as error:
            return Skipped(footprint.name, str(error))

    yield from survey.skipped
    for done, outcome in enumerate(parallel_map(attempt, survey.footprints, threads), 1):
        monitor.report(Progress("Classifying", done, len(survey.footprints)))
        yield outcome
        if monitor.stopping:
            reason = "classifying was stopped before it"
            yield from (Skipped(footprint.name, reason, False) for footprint in survey.footprints[done:])
            return


def _echoes(model: Model | SelectionModel, footprint: Footprint, monitor: Monitor) -> FootprintEchoes:
    if isinstance(model, Model):
        return footprint_curves(footprint, model.recipe, monitor)
    return selection_echoes(model.fit, footprint, model.recipe, monitor)


def _predict(
    model: Model | SelectionModel, footprint: Footprint, echoes: FootprintEchoes, priors: Floats
) -> Prediction:
    curves = echoes.curves
    familiarity = model.classifier.familiarity if isinstance(model, Model) else model.familiarity
    features = measure_pings(curves, familiarity.scale)
    strangeness = float(familiarity.strangeness(features)[0])
    problems: dict[str, str] = {flag.kind: flag.detail for flag in echoes.flags}
    if strangeness > 1 and not problems and not any(one.pulse or one.noise for one in model.recipe.channels):
        problems |= _suspected_gain(familiarity, curves)
    lacks_channel = _needs_every_channel(model, familiarity) and not features.channels_present.all()
    return Prediction(
        footprint=footprint.name,
        terrains=model.terrains,
        evidence=_evidence(model, curves, features) if echoes.pinged else np.zeros(len(priors)),
        priors=priors,
        unfamiliar=strangeness > 1 or lacks_channel or bool(problems.keys() & {"no echo", "changed gain"}),
        strangeness=strangeness,
        problems=tuple(f"{kind}: {detail}" for kind, detail in problems.items()),
        pings=int(features.counts[0]) if echoes.pinged else 0,
        position=Position.from_columns(footprint.columns),
        echo=_mean_echo(curves),
    )


def _needs_every_channel(model: Model | SelectionModel, familiarity: Familiarity) -> bool:
    """Where channels are instruments, one of them is a whole measurement."""
    instruments = isinstance(model, SelectionModel) and model.fit.batch_column == BY_CHANNEL
    return familiarity.always_every_channel and not instruments


def _evidence(model: Model | SelectionModel, curves: Curves, features: Features) -> Floats:
    if isinstance(model, Model):
        return model.classifier.evidence(model.fit, curves, features)[0]
    usual = default_priors(model)
    return np.log(terrain_probabilities(model.fit, curves, usual)[0] / usual)


def _suspected_gain(familiarity: Familiarity, curves: Curves) -> dict[str, str]:
    """With neither pulse nor noise to go by, a changed gain cannot be told from louder or quieter ground."""
    if (decibels := familiarity.gain_change(curves)) is None:
        return {}
    change = f"{abs(decibels):.0f} dB {'louder' if decibels > 0 else 'quieter'}"
    return {"possibly changed gain": f"It is like a known terrain, but about {change}."}


def _mean_echo(curves: Curves) -> Floats:
    echo = np.full(curves.observed.shape, np.nan, np.float32)
    for channel in np.unique(curves.channel):
        echo[channel] = curves.values[curves.channel == channel].mean(axis=0)
    return echo
