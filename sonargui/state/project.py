"""All that a page may know and change. Opening another project makes a new state, and new pages."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from engine.settings import Settings
from engine.store.project import Addition, Result, Source

from ..jobs import Jobs
from ..words import counted
from .document import Document
from .recordings import Recordings
from .results import CLASSIFICATION, MODEL, Results

if TYPE_CHECKING:
    from engine.analysis.classify.classification import Classification
    from engine.fitted import Model, SelectionModel


class ProjectState(QObject):
    """Every edit here can be undone, and is saved by itself."""

    settings_changed = Signal()
    selection_changed = Signal()
    page_requested = Signal(str)
    recordings_requested = Signal()  # ask the user for a folder
    announced = Signal(str)  # a line for the status bar

    def __init__(self, path: Path | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = Document(path, self)
        self.jobs = Jobs(self)
        self.recordings = Recordings(self.document, self.jobs, self)
        self.results = Results(self.document, self.recordings, self.jobs, self)
        self.selection: tuple[str, ...] = ()  # footprint names
        self.document.changed.connect(self._follow)
        self.results.changed.connect(self._share_colours)
        self._share_colours()

    @property
    def settings(self) -> Settings:
        return self.document.project.settings

    @property
    def excluded(self) -> frozenset[str]:
        return frozenset(self.document.project.excluded)

    @property
    def model(self) -> Model | SelectionModel | None:
        """The current model. None while it loads, too: `results.changed` follows."""
        return self.results.model(self.results.current(MODEL))

    @property
    def classification(self) -> Classification | None:
        """The current one, loaded as `model` is."""
        if (result := self.results.current(CLASSIFICATION)) is None:
            return None
        from engine.analysis.classify.classification import Classification

        return self.results.content(result, Classification)

    @property
    def colours(self) -> dict[str, str]:
        return self.recordings.colours

    @property
    def own_files(self) -> set[Path]:
        """What an export must never replace."""
        project, survey = self.document.project, self.recordings.survey
        sources = [*project.sources, *(result.source for result in project.results)]
        files = {place for source in sources if source for place in (source.path, source.sheet)}
        files |= {self.document.path, *(self.results.path(result.id) for result in project.results)}
        files |= survey.files if survey else set()
        return set(filter(None, files))

    def open_recordings(self, path: Path, sheet: Path | None = None) -> None:
        source = Source(path=path.absolute(), sheet=sheet and sheet.absolute())
        self.document.edit("Open recordings", source=source)

    def change_settings(self, description: str, **changes: Any) -> None:
        """As `Settings.changed`, which raises InputError for a value out of range."""
        self.document.edit(description, settings=self.settings.changed(**changes))

    def relabel(self, footprints: Iterable[str], label: str | None) -> None:
        typed = " ".join((label or "").split())
        known = {terrain.casefold(): terrain for terrain in self.recordings.terrains}
        names = list(footprints)
        # "Grass" joins "grass", unless the whole terrain is being renamed.
        terrain = known.get(typed.casefold(), typed)
        labels = dict.fromkeys(names, typed if self.recordings.named(terrain) <= set(names) else terrain)
        description = f"Label {counted(len(labels), 'footprint')}"
        self.document.edit(description, labels=self.document.project.labels | labels)

    def set_excluded(self, footprints: Iterable[str], excluded: bool) -> None:
        names = set(footprints)
        description = f"{'Exclude' if excluded else 'Include'} {counted(len(names), 'footprint')}"
        after = self.excluded | names if excluded else self.excluded - names
        self.document.edit(description, excluded=tuple(sorted(after)))

    def corrections(self, classification: Result) -> dict[str, str]:
        return self.document.project.corrections.get(classification.id, {})

    def keep_classification(self, found: Classification, source: Source) -> None:
        """Corrections and priors are about the ground, so a trip that is classified again keeps them."""
        results, project = self.results, self.document.project
        on_show, before = results.current(CLASSIFICATION), self.classification
        candidates = (on_show, *reversed(results.all(CLASSIFICATION)))
        earlier = next(
            (one for one in candidates if one and one.source and one.source.path == source.path), None
        )
        result = results.keep(CLASSIFICATION, source.path.stem, found, page="field", source=source)
        if earlier is None:
            return
        carried: dict[str, Any] = {}
        if corrections := self.corrections(earlier):
            carried["corrections"] = project.corrections | {result.id: corrections}
        same_terrains = earlier == on_show and before is not None and before.terrains == found.terrains
        if same_terrains and earlier.id in project.priors:
            carried["priors"] = project.priors | {result.id: project.priors[earlier.id]}
        self.document.edit("Keep corrections and priors", **carried)

    def correct(self, classification: Result, labels: Mapping[str, str | None]) -> None:
        """Record the true terrain of classified footprints. None takes a correction back."""
        merged = {
            name: label for name, label in {**self.corrections(classification), **labels}.items() if label
        }
        corrections = self.document.project.corrections | {classification.id: merged}
        self.document.edit(f"Correct {counted(len(labels), 'footprint')}", corrections=corrections)

    def add_to_training(self, source: Source, labels: Mapping[str, str]) -> None:
        """Let footprints of another trip join the next fit, in place of any from that trip before."""
        project = self.document.project
        description = f"Add {counted(len(labels), 'footprint')} to the recordings"
        if project.source is None or project.source.path == source.path:
            settings = self.settings
            if project.source is None and source.reading:
                settings = settings.changed(reading=source.reading.model_dump())
            labelled = {**project.labels, **labels}
            self.document.edit(
                description, source=project.source or source, labels=labelled, settings=settings
            )
        else:
            others = (addition for addition in project.additions if addition.source.path != source.path)
            self.document.edit(description, additions=(*others, Addition(source=source, labels=dict(labels))))

    def select(self, footprints: Iterable[str]) -> None:
        selection = tuple(footprints)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def show_echoes(self, footprints: Iterable[str]) -> None:
        self.select(footprints)
        self.page_requested.emit("echoes")

    def open_result(self, result: Result) -> None:
        if result.status != "unfinished":
            self.results.choose(result)
        self.page_requested.emit(result.page)

    def close(self) -> None:
        self.jobs.close()
        self.results.close()
        self.document.close()

    def _share_colours(self) -> None:
        if shown := self.model if self.results.current(MODEL) else self.classification:
            self.recordings.colour_like(shown.terrains)

    def _follow(self, fields: set[str]) -> None:
        if "settings" in fields:
            self.settings_changed.emit()
        if "source" in fields:
            self.select(())
