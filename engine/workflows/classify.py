"""New footprints, classified with a saved model alone."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from ..analysis.classify.classification import Classification, TypicalEchoes
from ..analysis.classify.familiarity import Familiarity
from ..analysis.classify.features import Features, measure_pings
from ..analysis.classify.prediction import Position, Prediction, Problem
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
from ..signal.curves import Curves, joined
from ..signal.echoes import FootprintEchoes
from ..signal.footprint import footprint_curves
from ..threads import parallel_map

BATCH_FOOTPRINTS = 16
BATCH_SAMPLES = 2**21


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
    def attempt(batch: list[Footprint]) -> Sequence[Prediction | Skipped]:
        try:
            return list(_predict(model, batch, [_echoes(model, one, monitor) for one in batch], priors))
        except InputError as error:
            if len(batch) == 1:
                return [Skipped(batch[0].name, str(error))]
            return [outcome for one in batch for outcome in attempt([one])]

    yield from survey.skipped
    # Each footprint may name its own instrument, and so its own channels.
    batches = _batches(survey.footprints, 1 if _on_instruments(model) else BATCH_FOOTPRINTS)
    for done, outcome in enumerate(chain.from_iterable(parallel_map(attempt, batches, threads)), 1):
        monitor.report(Progress("Classifying", done, len(survey.footprints)))
        yield outcome
        if monitor.stopping:
            reason = "classifying was stopped before it"
            yield from (Skipped(footprint.name, reason, False) for footprint in survey.footprints[done:])
            return


def _batches(footprints: Sequence[Footprint], most: int) -> Iterator[list[Footprint]]:
    """Small footprints are scored together, since alone they keep the threads waiting for the interpreter."""
    batch: list[Footprint] = []
    for footprint in footprints:
        if batch and (len(batch) == most or sum(one.samples for one in (*batch, footprint)) > BATCH_SAMPLES):
            yield batch
            batch = []
        batch.append(footprint)
    if batch:
        yield batch


def _echoes(model: Model | SelectionModel, footprint: Footprint, monitor: Monitor) -> FootprintEchoes:
    if isinstance(model, Model):
        return footprint_curves(footprint, model.recipe, monitor)
    return selection_echoes(model.fit, footprint, model.recipe, monitor)


def _predict(
    model: Model | SelectionModel, footprints: list[Footprint], heard: list[FootprintEchoes], priors: Floats
) -> Iterator[Prediction]:
    curves, pinged = joined([one.curves for one in heard]), np.array([one.pinged for one in heard])
    familiarity = model.classifier.familiarity if isinstance(model, Model) else model.familiarity
    features = measure_pings(curves, familiarity.scale)
    evidence = np.zeros((len(heard), len(priors)))
    if pinged.any():
        evidence[pinged] = _evidence(model, curves.take_footprints(pinged), features.take_footprints(pinged))
    strangeness, pings = familiarity.strangeness(features), features.counts * pinged
    # Where channels are instruments, one of them is a whole measurement.
    needs_all = familiarity.always_every_channel and not _on_instruments(model)
    strange = (strangeness > 1) | (needs_all & ~features.channels_present.all(axis=1))
    gain_unknown = not any(one.pulse or one.noise for one in model.recipe.channels)
    for place, (footprint, echoes) in enumerate(zip(footprints, heard, strict=True)):
        problems: dict[str, str] = {flag.kind: flag.detail for flag in echoes.flags}
        if strangeness[place] > 1 and not problems and gain_unknown:
            problems |= _suspected_gain(familiarity, echoes.curves)
        yield Prediction(
            footprint=footprint.name,
            terrains=model.terrains,
            evidence=evidence[place],
            priors=priors,
            unfamiliar=bool(strange[place] or problems.keys() & {"no echo", "changed gain"}),
            strangeness=float(strangeness[place]),
            problems=tuple(str(Problem(kind, detail)) for kind, detail in problems.items()),
            pings=int(pings[place]),
            position=Position.from_columns(footprint.columns),
            echo=_mean_echo(echoes.curves),
        )


def _on_instruments(model: Model | SelectionModel) -> bool:
    return isinstance(model, SelectionModel) and model.fit.batch_column == BY_CHANNEL


def _evidence(model: Model | SelectionModel, curves: Curves, features: Features) -> Floats:
    if isinstance(model, Model):
        return model.classifier.evidence(model.fit, curves, features)
    usual = default_priors(model)
    return np.log(terrain_probabilities(model.fit, curves, usual) / usual)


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
