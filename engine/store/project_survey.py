"""A project's recordings as one survey, with the user's additions and labels."""

from collections.abc import Mapping
from dataclasses import replace

from ..progress import Monitor
from ..readers.load import read_survey
from ..readers.survey import Skipped, Survey
from ..settings import Settings
from ..settings.reading import ReadingSettings
from .project import Addition, Source


def read_sources(
    source: Source, additions: tuple[Addition, ...], settings: Settings, monitor: Monitor
) -> Survey:
    survey = read_survey(source.path, settings, source.sheet, monitor)
    for addition in additions:
        survey = _joined(survey, _read_trip(addition, settings, monitor), addition.labels)
    return survey


def relabelled(survey: Survey, labels: Mapping[str, str]) -> Survey:
    footprints = (
        replace(footprint, label=labels[footprint.name] or None) if footprint.name in labels else footprint
        for footprint in survey.footprints
    )
    return replace(survey, footprints=tuple(footprints))


def _read_trip(addition: Addition, settings: Settings, monitor: Monitor) -> Survey:
    """As it was read to be classified: with the project's recorder, but a layout of its own."""
    source = addition.source
    reading = (source.reading or ReadingSettings()).model_dump()
    for name in ("sample_rate", "time_expansion"):
        reading[name] = reading[name] or getattr(settings.reading, name)
    terrains = tuple(sorted(set(addition.labels.values())))
    return read_survey(
        source.path, settings.changed(reading=reading), source.sheet, monitor, terrains=terrains
    )


def _joined(survey: Survey, trip: Survey, labels: Mapping[str, str]) -> Survey:
    footprints = {footprint.name: footprint for footprint in survey.footprints}
    found = {footprint.name: footprint for footprint in trip.footprints}
    lost = [Skipped(name, f"no longer in {trip.source}") for name in labels if name not in found]
    for name in labels.keys() & found.keys():
        unique = f"{trip.source.stem}/{name}"  # recorders number every trip's files alike
        while unique in footprints:
            unique += "+"
        footprints[unique] = replace(found[name], name=unique, label=labels[name])
    in_order = tuple(footprints[name] for name in sorted(footprints))
    return replace(survey, footprints=in_order, skipped=(*survey.skipped, *lost))
