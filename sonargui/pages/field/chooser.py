"""Which model classifies which recordings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout

from engine.store.project import Result, Source

from ...intake import offer_sheet
from ...state.project import ProjectState
from ...state.results import MODEL, load_model_file
from ...widgets import dialogs
from ...widgets.basics import Card, button, label, row
from ...widgets.setting_editors import Choice
from ...words import plain_tooltip


class Chooser(Card):
    """A model is one of the project's, or any model file. Lists remember what was chosen before."""

    changed = Signal()

    def __init__(self, state: ProjectState) -> None:
        super().__init__()
        self._state = state
        self.model_file: Path | None = None  # None: the project's current model
        self.recordings: Path | None = None
        self.sheet: Path | None = None
        self._known_files: dict[Path, None] = {}
        self._known_recordings: dict[Path, None] = {}
        self._models, self._trips, self._sheets = Choice(), Choice(), Choice()
        self._models.setPlaceholderText("None chosen")
        self._trips.setPlaceholderText("None chosen")
        self._models.activated.connect(lambda: self._choose_model(self._models.currentData()))
        self._trips.activated.connect(lambda: self.set_recordings(Path(self._trips.currentData())))
        self._sheets.activated.connect(lambda place: self.set_sheet(self.sheet if place else None))
        self.model_button = button("Open…", self.ask_for_model, tooltip="Open a model file (.h5).")
        self.validation_button = button(
            "Validation",
            self._show_validation,
            tooltip="How well it did on held-out footprints. A model file is copied into the project.",
        )
        self.folder_button = button("Folder…", self.ask_for_folder, tooltip="A folder of new recordings.")
        self.file_button = button("File…", self._ask_for_file, tooltip="One recording, array file or table.")
        self.sheet_button = button(
            "Open…", self._ask_for_sheet, tooltip="A CSV or Excel file with positions and other columns."
        )
        lines = {
            "Model": (self._models, self.model_button, self.validation_button),
            "New recordings": (self._trips, self.folder_button, self.file_button),
            "Field sheet (optional)": (self._sheets, self.sheet_button),
        }
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(3)
        for place, (name, parts) in enumerate(lines.items()):
            parts[0].setAccessibleName(name)
            line = row(*parts, spacing=6)
            line.setStretch(0, 1)
            grid.addWidget(label(name, "muted"), 0, place)
            grid.addLayout(line, 1, place)
            grid.setColumnStretch(place, 2 + len(parts))
        self.body.setContentsMargins(14, 8, 14, 10)
        self.body.addLayout(grid)

    @property
    def source(self) -> Source | None:
        return Source(path=self.recordings, sheet=self.sheet) if self.recordings else None

    @property
    def project_model(self) -> Result | None:
        return None if self.model_file else self._state.results.current(MODEL)

    def chosen_model(self) -> tuple[str, Callable[[], Any]] | None:
        """Its name, and a function that a job can call to get it."""
        if self.model_file:
            return self.model_file.name, partial(load_model_file, self.model_file)
        result = self.project_model
        return (result.title, self._state.results.model_getter(result)) if result else None

    def refresh(self) -> None:
        own = [result for result in self._state.results.all(MODEL) if result.status != "unfinished"]
        models = [(one.title, one.id) for one in own] + [(path.name, str(path)) for path in self._known_files]
        current = self.project_model
        self.validation_button.setEnabled(bool(current or self.model_file))
        self._models.offer(models, current.id if current else str(self.model_file))
        self._trips.offer([(path.name, str(path)) for path in self._known_recordings], str(self.recordings))
        self._sheets.offer(
            [("None", False), *([(self.sheet.name, True)] if self.sheet else [])], bool(self.sheet)
        )
        for box, path in (
            (self._models, self.model_file),
            (self._trips, self.recordings),
            (self._sheets, self.sheet),
        ):
            box.setToolTip(plain_tooltip(str(path or "")))

    def set_model_file(self, path: Path) -> None:
        self.model_file = path.absolute()
        self._known_files[self.model_file] = None
        self.changed.emit()

    def set_recordings(self, path: Path) -> None:
        if self.recordings not in (None, path.absolute()):
            self.sheet = None  # it described the other trip, whose files may have the same names
        self.recordings = path.absolute()
        self._known_recordings[self.recordings] = None
        self.changed.emit()

    def set_source(self, source: Source) -> None:
        self.set_recordings(source.path)
        self.set_sheet(source.sheet)

    def open_recordings(self, path: Path, sheet: Path | None = None) -> None:
        self.set_recordings(path)
        self.set_sheet(sheet or self.sheet or offer_sheet(self, path, "positions and columns"))

    def set_sheet(self, path: Path | None) -> None:
        self.sheet = path and path.absolute()
        self.changed.emit()

    def ask_for_model(self) -> None:
        if path := dialogs.choose_file(self, "Open a model", dialogs.MODEL_FILES):
            self.set_model_file(path)

    def ask_for_folder(self) -> None:
        if path := dialogs.choose_folder(self, "Recordings to classify"):
            self.open_recordings(path)

    def _ask_for_file(self) -> None:
        if path := dialogs.choose_file(self, "Recordings to classify", dialogs.DATA_FILES):
            self.set_recordings(path)

    def _ask_for_sheet(self) -> None:
        if path := dialogs.choose_file(self, "Open a field sheet", dialogs.SHEET_FILES):
            self.set_sheet(path)

    def _show_validation(self) -> None:
        state, path = self._state, self.model_file

        def keep(name: str, model: Any) -> None:
            self._choose_model(state.results.keep(MODEL, name, model, page="validation").id)
            state.page_requested.emit("validation")

        if path:
            state.jobs.start(
                f"Opening {path.name}",
                lambda _: load_model_file(path),
                partial(keep, path.stem),
                key="model file",
            )
        else:
            state.page_requested.emit("validation")

    def _choose_model(self, choice: str) -> None:
        result = self._state.results.find(choice)
        self.model_file = None if result else Path(choice)
        if result:
            self._state.results.choose(result)
        self.changed.emit()
