"""A project's recordings as one survey, with the user's additions and labels."""

from collections.abc import Mapping
from dataclasses import replace

from ..progress import Monitor
from ..readers.load import read_survey
from ..readers.survey import Skipped, Survey
from ..settings import Settings
from .project import Addition, Source


def read_sources(
    source: Source, additions: tuple[Addition, ...], settings: Settings, monitor: Monitor
) -> Survey:
    survey = read_survey(source.path, settings, source.sheet, monitor)
    for addition in additions:
        path, sheet, terrains = (
            addition.source.path,
            addition.source.sheet,
            tuple(set(addition.labels.values())),
        )
        trip = read_survey(path, settings, sheet, monitor, terrains=terrains)
        survey = _joined(survey, trip, addition.labels)
    return survey


def relabelled(survey: Survey, labels: Mapping[str, str]) -> Survey:
    footprints = (
        replace(footprint, label=labels[footprint.name] or None) if footprint.name in labels else footprint
        for footprint in survey.footprints
    )
    return replace(survey, footprints=tuple(footprints))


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
