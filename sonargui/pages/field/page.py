"""Classify a new trip with a model file alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QStackedWidget

from engine.errors import AmbiguousInput, InputError
from engine.progress import Monitor
from engine.settings import Settings
from engine.store.project import Source

from ...intake import is_ours, recordings_and_sheet
from ...jobs import Job
from ...state.project import ProjectState
from ...state.results import CLASSIFICATION
from ...widgets import dialogs
from ...widgets.basics import button
from ...widgets.progress import JobProgress
from ...words import counted
from ..page import Page, Placeholder
from .chooser import Chooser
from .review import Review

if TYPE_CHECKING:
    from engine.analysis.classify.classification import Classification

GEOJSON_FILES = "GeoJSON (*.geojson)"
GEOJSON_ACTION = "Points for a mapping program (GeoJSON)"
STOPPED = "Classifying was stopped early, so this is only a part of the trip."
REST_MILLISECONDS = 400  # between showings of new rows
ROWS_PER_MILLISECOND = 6  # a longer table takes longer to show, so the rest grows with it


class FieldPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(
            state, "Classify", "Name the terrain of new footprints, and review the least certain."
        )
        self._job: Job | None = None
        self._arriving: Classification | None = None
        self._waiting_rows: list[Any] = []
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._show_arrivals)
        self._followed: str | None = None
        self.chooser, self.review, self.progress = Chooser(state), Review(state), JobProgress()
        self._waiting, self._views = Placeholder(), QStackedWidget()
        self._views.addWidget(self._waiting)
        self._views.addWidget(self.review)
        self.export_button = button("Export", icon_name="export")
        menu = QMenu(self)
        menu.addAction("Table (CSV)…", self.export_csv)
        self.geojson_action = menu.addAction(GEOJSON_ACTION, self.export_geojson)
        self.export_button.setMenu(menu)
        self.classify_button = button("Classify", self.start, icon_name="play", role="primary")
        self.tools.addWidget(self.export_button)
        self.tools.addWidget(self.classify_button)
        self.body.addWidget(self.chooser)
        self.body.addWidget(self.progress)
        self.body.addWidget(self._views, 1)
        self.progress.follow(None)
        state.results.changed.connect(self._follow_result)
        self._follow_result()
        self.watch(state.results.changed, self.chooser.changed)

    def receive(self, *paths: Path) -> bool:
        if any(path.suffix.lower() in (".sonargui", ".toml") for path in paths):
            return False
        models = list(filter(is_ours, paths))
        recordings, sheet = recordings_and_sheet([path for path in paths if path not in models])
        for model in models:
            self.chooser.set_model_file(model)
        if recordings:
            self.chooser.open_recordings(recordings, sheet)
        elif sheet:
            self.chooser.set_sheet(sheet)
        return True

    def refresh(self) -> None:
        results = self.state.results
        result = None if self._job else results.current(CLASSIFICATION)
        shown = self._arriving if self._job else self.state.classification
        self.chooser.refresh()
        self.classify_button.setEnabled(
            not self._job and bool(self.chooser.chosen_model() and self.chooser.source)
        )
        self.export_button.setEnabled(bool(result and shown))
        mappable = bool(shown and shown.has_degrees)
        self.geojson_action.setEnabled(mappable)
        self.geojson_action.setText(
            GEOJSON_ACTION + ("…" if mappable else ": needs latitudes and longitudes")
        )
        self.banner.set_messages((results.staleness(self.chooser.project_model), *_warnings(shown)))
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

    def _follow_result(self) -> None:
        """The chooser names the trip on show, so that a reopened project can classify it again."""
        result = self.state.results.current(CLASSIFICATION)
        if result and result.id != self._followed:
            self._followed = result.id
            if result.source and not self._job:
                self.chooser.set_source(result.source)

    def _take(self, items: list[Any]) -> None:
        self._waiting_rows += items
        if not self._rest.isActive():
            self._show_arrivals()

    def _show_arrivals(self) -> None:
        items, self._waiting_rows = self._waiting_rows, []
        if items:
            found = self._arriving = (self._arriving or items.pop(0)).extended(items)
            self._rest.start(REST_MILLISECONDS + len(found.footprints) // ROWS_PER_MILLISECOND)
            self.invalidate()

    def _keep(self, source: Source) -> None:
        self._show_arrivals()
        found = self._arriving
        if found and found.footprints:
            if self._job and self._job.stopping:
                found = replace(found, warnings=(STOPPED, *found.warnings))
            self.state.keep_classification(found, source)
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
            self._waiting_rows = []
            self._rest.stop()
            self.progress.follow(None)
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


def _warnings(shown: Classification | None) -> list[str]:
    if shown is None:
        return []
    faults = sum(one.failed for one in shown.skipped)
    lost = f"{counted(faults, 'recording')} could not be classified. Click “left out” to see why."
    return [*shown.warnings, lost if faults else ""]


def _classify(
    name: str, fetch: Callable[[], Any], source: Source, settings: Settings, monitor: Monitor
) -> Iterator[Any]:
    """An empty Classification, and then what extends it."""
    from engine.workflows.classify import begin_classification, classify, read_new_survey

    model = fetch()
    survey = read_new_survey(model, source.path, settings, source.sheet, monitor)
    yield begin_classification(model, name, survey)
    yield from classify(model, survey, threads=settings.threads, monitor=monitor)
