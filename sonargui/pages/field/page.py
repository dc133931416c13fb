"""Classify a new trip with a model file alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu, QStackedWidget

from engine.errors import AmbiguousInput, InputError
from engine.progress import Monitor
from engine.settings import Settings
from engine.store.project import Source

from ...jobs import Job
from ...state.project import ProjectState
from ...state.results import CLASSIFICATION
from ...widgets import dialogs
from ...widgets.basics import button
from ...widgets.progress import JobProgress
from ..page import Page, Placeholder
from .chooser import Chooser
from .review import Review

if TYPE_CHECKING:
    from engine.analysis.classify.classification import Classification

GEOJSON_FILES = "GeoJSON (*.geojson)"


class FieldPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(
            state, "Classify", "Name the terrain of new footprints, and review the least certain."
        )
        self._job: Job | None = None
        self._arriving: Classification | None = None
        self.chooser, self.review, self.progress = Chooser(state), Review(state), JobProgress()
        self._waiting, self._views = Placeholder(), QStackedWidget()
        self._views.addWidget(self._waiting)
        self._views.addWidget(self.review)
        self.export_button = button("Export", icon_name="export")
        menu = QMenu(self)
        menu.addAction("Table (CSV)…", self.export_csv)
        menu.addAction("Points for a mapping program (GeoJSON)…", self.export_geojson)
        self.export_button.setMenu(menu)
        self.classify_button = button("Classify", self.start, icon_name="play", role="primary")
        self.tools.addWidget(self.export_button)
        self.tools.addWidget(self.classify_button)
        self.body.addWidget(self.chooser)
        self.body.addWidget(self.progress)
        self.body.addWidget(self._views, 1)
        self.progress.follow(None)
        self.watch(state.results.changed, self.chooser.changed)

    def receive(self, path: Path) -> bool:
        from engine.readers.sheet import is_field_sheet

        from ...commands import is_ours

        if path.suffix.lower() in (".sonargui", ".toml"):
            return False
        if path.suffix.lower() == ".h5" and is_ours(path):
            self.chooser.set_model_file(path)
        elif is_field_sheet(path):
            self.chooser.set_sheet(path)
        else:
            self.chooser.set_recordings(path)
        return True

    def refresh(self) -> None:
        from engine.analysis.classify.classification import Classification

        results = self.state.results
        result = None if self._job else results.current(CLASSIFICATION)
        shown = self._arriving if self._job else results.content(result, Classification)
        self.chooser.refresh()
        self.classify_button.setEnabled(
            not self._job and bool(self.chooser.chosen_model() and self.chooser.source)
        )
        self.export_button.setEnabled(bool(result and shown))
        self.banner.set_messages(
            (results.staleness(self.chooser.project_model), *(shown.warnings if shown else ()))
        )
        self._views.setCurrentWidget(self.review if shown else self._waiting)
        if shown:
            self.review.present(shown, result)
        elif result and result.id in results.problems:
            self._waiting.present(
                f"“{result.title}” cannot be opened", results.problems[result.id], icon_name="warning"
            )
        elif result or self._job:
            self._waiting.present("Opening…", icon_name="hourglass")
        else:
            self._say_what_is_next()

    def start(self, settings: Settings | None = None) -> None:
        """`settings` hold the user's answers about the files' layout, if any were needed."""
        model, source = self.chooser.chosen_model(), self.chooser.source
        if self._job or model is None or source is None:
            return
        answered = settings or Settings(threads=self.state.settings.threads)
        job = self._job = self.state.jobs.start(
            f"Classifying {source.path.name}",
            lambda monitor: _classify(*model, source, answered, monitor),
            lambda _: self._keep(source.model_copy(update={"reading": answered.reading})),
            on_failed=lambda error: self._fail(error, answered),
        )
        job.stoppable = True
        job.yielded.connect(self._take)
        job.ended.connect(lambda: self._forget(job))
        self.progress.follow(job)
        self.invalidate()

    def export_csv(self) -> None:
        from engine.store.tables import write_table

        self._export(dialogs.CSV_FILES, write_table)

    def export_geojson(self) -> None:
        from engine.store.geojson import write_geojson

        self._export(GEOJSON_FILES, write_geojson)

    def _say_what_is_next(self) -> None:
        present, chooser = self._waiting.present, self.chooser
        if chooser.chosen_model() is None:
            text = "A model file is all that is needed: no project, training data or network."
            present("Choose a model", text, "Open a model…", chooser.ask_for_model, "cube")
        elif chooser.source is None:
            text = "Choose the folder of a new trip, or drop it here. It needs no labels."
            present("Choose new recordings", text, "Choose a folder…", chooser.ask_for_folder, "folder-open")
        else:
            text = "Positions come from the recordings' GUANO tags, or from a field sheet."
            present("Ready to classify", text, "Classify", self.start, "map-pin")

    def _take(self, items: list[Any]) -> None:
        self._arriving = (self._arriving or items.pop(0)).extended(items)
        self.invalidate()

    def _keep(self, source: Source) -> None:
        found = self._arriving
        if found and found.footprints:
            self.state.results.keep(CLASSIFICATION, source.path.stem, found, page="field", source=source)
        elif found:
            reasons = [f" {one.item}: {one.reason}" for one in found.skipped if one.failed]
            self.state.jobs.failed.emit(
                InputError(f"No footprint could be classified.{''.join(reasons[:1])}")
            )

    def _fail(self, error: Exception, settings: Settings) -> None:
        from ...widgets.import_dialog import ask_about_layout

        self._forget(self._job)
        if not isinstance(error, AmbiguousInput):
            self.state.jobs.failed.emit(error)
        elif answered := ask_about_layout(self, error.question, settings):
            self.start(answered)

    def _forget(self, job: Job | None) -> None:
        if job is self._job:
            self._job = self._arriving = None
            self.invalidate()

    def _export(self, kinds: str, write: Callable[[Any, Path], None]) -> None:
        state, shown, result = self.state, self.review.shown, self.review.result
        if shown is None or result is None:
            return
        inputs = {*state.own_files, *filter(None, [self.chooser.model_file])}
        if path := dialogs.choose_target(
            self, "Export predictions", f"{result.title} predictions", kinds, inputs
        ):
            corrections = self.review.corrections
            state.jobs.start(
                "Exporting the predictions",
                lambda _: write(shown.table(corrections), path),
                lambda _: state.announced.emit(f"Exported the predictions to {path}"),
            )


def _classify(
    name: str, fetch: Callable[[], Any], source: Source, settings: Settings, monitor: Monitor
) -> Iterator[Any]:
    """An empty Classification, and then what extends it."""
    from engine.workflows.classify import begin_classification, classify, read_new_survey

    model = fetch()
    survey = read_new_survey(model, source.path, settings, source.sheet, monitor)
    yield begin_classification(model, name, survey)
    yield from classify(model, survey, threads=settings.threads, monitor=monitor)
