"""The project's recordings, read and prepared in the background whenever what they depend on changes."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.errors import AmbiguousInput, InputError
from engine.progress import Monitor
from engine.readers.survey import Skipped, Survey
from engine.signal.curves import Curves
from engine.store.project import Project
from engine.store.project_inputs import fingerprints, recording_checksums

from ..jobs import Job, Jobs
from .colours import colours_beside
from .document import Document

if TYPE_CHECKING:
    from engine.workflows.prepare import Prepared

JOB_KEY = "recordings"


class Recordings(QObject):
    """`survey` and `prepared` hold every footprint, excluded or not, with the user's labels.

    While `loading` after a change of echo settings or exclusions, `prepared` is still the earlier one.
    """

    changed = Signal()
    asked = Signal(object)  # a Question about a file's layout

    def __init__(self, document: Document, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.survey: Survey | None = None
        self.prepared: Prepared | None = None
        self.problem: InputError | None = None  # why there is no survey, or nothing prepared
        self.loading: Job | None = None
        self.inputs: dict[str, str] = {}  # fingerprints; empty until the recordings are read
        self._document, self._jobs = document, jobs
        self._as_read: Survey | None = None
        self._modelled: tuple[str, ...] = ()
        self._checksums: dict[str, list[int]] = {}
        self._project = document.project
        document.changed.connect(self._follow)
        self.reload()

    @property
    def ready(self) -> bool:
        return self.prepared is not None and self.loading is None

    @property
    def missing(self) -> list[Path]:
        places = [place for source in self._document.project.sources for place in (source.path, source.sheet)]
        return [place for place in places if place and not place.exists()]

    @property
    def columns(self) -> list[str]:
        footprints = self.survey.footprints if self.survey else ()
        return sorted({name for footprint in footprints for name in footprint.columns})

    @property
    def terrains(self) -> list[str]:
        footprints = self.survey.footprints if self.survey else ()
        return sorted({footprint.label for footprint in footprints if footprint.label})

    @property
    def colours(self) -> dict[str, str]:
        terrains = self.terrains
        colours = colours_beside(self._modelled, terrains)
        return {terrain: colours[terrain] for terrain in terrains}

    def colour_like(self, modelled: tuple[str, ...]) -> None:
        """Give terrains the colours that they have in the figures of a model of these."""
        if modelled != self._modelled:
            before, self._modelled = self.colours, modelled
            if self.colours != before:
                self._apply_edits()  # views redraw only for a new `prepared`

    @property
    def flags(self) -> dict[str, list[str]]:
        """What looks wrong with each flagged footprint, in plain words."""
        flags: dict[str, list[str]] = {}
        for flag in self.prepared.flags if self.prepared else ():
            flags.setdefault(flag.footprint, []).append(flag.detail)
        return flags

    def named(self, terrain: str) -> set[str]:
        """The footprints with this label."""
        return {one.name for one in (self.survey.footprints if self.survey else ()) if one.label == terrain}

    def training(self) -> Prepared:
        """What a fit takes: `prepared` without the excluded footprints. Only when `ready`."""
        assert self.prepared is not None
        prepared, excluded = self.prepared, set(self._document.project.excluded)
        footprints = prepared.survey.footprints
        left_out = [Skipped(one.name, "excluded by you", False) for one in footprints if one.name in excluded]
        if not left_out:
            return prepared
        keep = np.array([name not in excluded for name in prepared.curves.footprints.names])
        survey = replace(
            prepared.survey,
            footprints=tuple(footprint for footprint in footprints if footprint.name not in excluded),
            skipped=(*prepared.survey.skipped, *left_out),
        )
        curves = prepared.curves.take_footprints(keep)
        origins = prepared.origins[keep[prepared.curves.footprint]]
        skipped = (*(one for one in prepared.skipped if one.item not in excluded), *left_out)
        return replace(_with_curves(prepared, curves), survey=survey, origins=origins, skipped=skipped)

    def reload(self) -> None:
        project = self._document.project
        self._jobs.cancel(JOB_KEY)
        self._as_read = self.survey = self.prepared = self.problem = self.loading = None
        if project.source:
            self.loading = self._jobs.start(
                "Reading the recordings",
                lambda monitor: _read(project, monitor),
                self._on_read,
                on_failed=self._on_failed,
                key=JOB_KEY,
            )
        self._apply_edits()

    def _follow(self, fields: set[str]) -> None:
        before, after = self._project.settings, self._document.project.settings
        self._project = self._document.project
        if fields & {"source", "additions"} or before.reading != after.reading:
            self.reload()
        elif before.echoes != after.echoes:
            self._prepare() if self._as_read else self.reload()
        elif "excluded" in fields and self._as_read:
            self._prepare()
        elif fields & {"labels", "excluded"}:
            self._apply_edits()

    def _on_read(self, outcome: tuple[Survey, dict[str, list[int]]]) -> None:
        self._as_read, self._checksums = outcome
        self._document.on_trial = False
        self._document.save()
        self._prepare()

    def _prepare(self) -> None:
        survey, project = self._labelled(), self._document.project
        assert survey is not None

        def work(monitor: Monitor) -> Prepared:
            from engine.workflows.prepare import prepare_excluding

            return prepare_excluding(survey, set(project.excluded), project.settings, monitor)

        self.problem = None
        self.loading = self._jobs.start(
            "Finding the echoes", work, self._on_prepared, on_failed=self._on_failed, key=JOB_KEY
        )
        self._apply_edits()

    def _on_prepared(self, prepared: Prepared) -> None:
        self.prepared, self.loading = prepared, None
        self._apply_edits()

    def _on_failed(self, error: Exception) -> None:
        self.prepared = self.loading = None
        expected = isinstance(error, InputError)
        self.problem = (
            error if isinstance(error, InputError) else InputError("Something unexpected happened.")
        )
        self.changed.emit()
        if isinstance(error, AmbiguousInput):
            self.asked.emit(error.question)
        elif not expected:
            self._jobs.failed.emit(error)

    def _labelled(self) -> Survey | None:
        if self._as_read is None:
            return None
        from engine.store.project_survey import relabelled

        return relabelled(self._as_read, self._document.project.labels)

    def _apply_edits(self) -> None:
        """Preparing is blind to labels, so a new label needs no new pass over the recordings."""
        project = self._document.project
        self.survey, self.inputs = self._labelled(), {}
        if self.survey:
            self.inputs = fingerprints(self.survey, self._checksums, set(project.excluded), project.settings)
        if self.survey and self.prepared:
            labels = {footprint.name: footprint.label or "" for footprint in self.survey.footprints}
            curves = self.prepared.curves
            table = replace(curves.footprints, labels=tuple(map(labels.__getitem__, curves.footprints.names)))
            self.prepared = _with_curves(
                replace(self.prepared, survey=self.survey), replace(curves, footprints=table)
            )
        self.changed.emit()


def _with_curves(prepared: Prepared, curves: Curves) -> Prepared:
    """The notes on flags count footprints by label, so they are worded anew."""
    from engine.signal.quality import summarise_flags

    outdated = set(summarise_flags(prepared.flags, prepared.curves.footprints))
    notes = (
        *(note for note in prepared.notes if note not in outdated),
        *summarise_flags(prepared.flags, curves.footprints),
    )
    return replace(prepared, curves=curves, notes=notes)


def _read(project: Project, monitor: Monitor) -> tuple[Survey, dict[str, list[int]]]:
    from engine.store.project_survey import read_sources

    assert project.source is not None
    survey = read_sources(project.source, project.additions, project.settings, monitor)
    return survey, recording_checksums(survey, monitor)
