"""What the File menu, the welcome screen and a dropped file do."""

from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import InputError
from engine.progress import Monitor
from engine.settings import Settings
from engine.store.atomic import write_text
from engine.store.project import SUFFIX, Project, Source, load_project, save_project

from .intake import is_ours, offer_sheet, recordings_and_sheet
from .places import preferences, projects_folder, unused_path
from .state.document import ProjectInUse, copy_results
from .widgets import dialogs

if TYPE_CHECKING:
    from .main_window import MainWindow

PROJECT_FILES = f"sonargui projects (*{SUFFIX})"
SETTINGS_FILES = "Settings (*.toml)"
EXAMPLE_NAME = "Simulated example"


class Commands:
    def __init__(self, window: MainWindow) -> None:
        self._window = window

    def open_folder(self) -> None:
        if path := dialogs.choose_folder(self._window, "Open a folder of recordings"):
            self.open_recordings(path)

    def open_file(self) -> None:
        if path := dialogs.choose_file(self._window, "Open a table or array file", dialogs.DATA_FILES):
            self.open_path(path)

    def open_project(self) -> None:
        if path := dialogs.choose_file(self._window, "Open a project", PROJECT_FILES):
            self._open_project(path)

    def open_recordings(self, path: Path, sheet: Path | None = None) -> None:
        """In a new project, unless this one has no recordings yet. Labels belong to one survey."""
        window = self._window
        if window.state.document.project.source is None or window.switch_project(None):
            window.state.document.on_trial = window.state.document.path is None
            window.state.open_recordings(path, sheet or offer_sheet(window, path))
            window.state.document.undo_stack.clear()
            window.show_page("echoes")

    def open_path(self, path: Path) -> None:
        """Whatever it is: a project, settings, a model or recordings."""
        ending = path.suffix.lower()
        try:
            path.stat()
        except FileNotFoundError as error:
            raise InputError(f"{path}: there is no such file or folder. It may have been moved.") from error
        except OSError as error:
            raise InputError(f"{path}: cannot be opened ({error.strerror}).") from error
        if ending == SUFFIX:
            self._open_project(path)
        elif ending == ".toml":
            self._use_settings(path)
        elif is_ours(path):
            self._window.show_page("field")
            self._window.page("field").receive(path)
        else:
            self.open_recordings(path)

    def open_dropped(self, paths: list[Path]) -> None:
        """The page on show has first pick. A field sheet joins the recordings, dropped or open."""
        window = self._window
        if window.page_name and window.page(window.page_name).receive(*paths):
            return
        recordings, sheet = recordings_and_sheet(paths)
        if recordings and len(paths) == 1:
            self.open_path(recordings)
        elif recordings:
            self.open_recordings(recordings, sheet)
        elif sheet and window.state.document.project.source:
            self._use_sheet(sheet)
        elif sheet:
            raise InputError(f"{sheet.name} is a field sheet. Open its recordings first, then drop it again.")

    def choose_sheet(self) -> None:
        if path := dialogs.choose_file(self._window, "Choose the field sheet", dialogs.SHEET_FILES):
            self._use_sheet(path)

    def remove_sheet(self) -> None:
        self._use_sheet(None)

    def try_example(self) -> None:
        """The same example each time, with whatever the user has done in it."""
        window, folder = self._window, projects_folder() / EXAMPLE_NAME
        preferences().setValue("folder", str(folder))  # so that the next file chooser shows `new`
        if (path := folder / f"{EXAMPLE_NAME}{SUFFIX}").exists():
            self._open_project(path)
            return
        job = window.state.jobs.start(
            "Simulating the example",
            lambda monitor: _write_example(path, monitor),
            self._open_project,
            key="example",
        )
        window.welcome.progress.follow(job)

    def save(self) -> None:
        document = self._window.state.document
        document.save()
        self._window.state.results.save_again()
        if document.path and not document.unsaved:
            self._window.status.announce(f"Saved in {document.path}")

    def save_as(self) -> None:
        state = self._window.state
        if state.results.running:
            raise InputError("A run is under way. Let it finish, or stop it, and then save the project.")
        others = state.own_files - {state.document.path}
        path = dialogs.choose_target(
            self._window, "Save project as", state.document.name, PROJECT_FILES, others
        )
        if path is None or path.resolve() == state.document.path:
            self.save()
            return
        folder = state.document.results_folder if state.document.project.results else None

        def move(results_folder: str | None) -> None:
            state.document.move_to(path, results_folder)
            state.results.save_again()

        state.jobs.start("Copying the results", lambda _: folder and copy_results(folder, path), move)

    def load_settings(self) -> None:
        if path := dialogs.choose_file(self._window, "Load settings", SETTINGS_FILES):
            self._use_settings(path)

    def save_settings(self) -> None:
        state = self._window.state
        if path := dialogs.choose_target(
            self._window, "Save settings", "settings", SETTINGS_FILES, state.own_files
        ):
            write_text(path, state.settings.to_toml())
            state.announced.emit(f"Saved {path.name}. The command line takes it with --settings.")

    def _use_settings(self, path: Path) -> None:
        self._window.state.document.edit("Load settings", settings=Settings.from_file(path))
        self._window.status.announce(f"Using the settings in {path.name}")

    def _use_sheet(self, sheet: Path | None) -> None:
        document = self._window.state.document
        if source := document.project.source:
            description = "Use field sheet" if sheet else "Remove field sheet"
            document.edit(description, source=Source(path=source.path, sheet=sheet and sheet.absolute()))

    def _open_project(self, path: Path) -> None:
        window = self._window
        try:
            if path.resolve() != window.state.document.path and not window.switch_project(path):
                return
        except ProjectInUse as error:
            if dialogs.confirm(window, f"{error} You can work on a copy of it here.", "Open a copy"):
                window.state.jobs.start("Copying the project", lambda _: _copy(path), self._open_project)
            return
        project = window.state.document.project
        interrupted = any(
            result.status == "unfinished" and result.page == "fit" for result in project.results
        )
        window.show_page("fit" if interrupted else "echoes" if project.source else "field")


def _write_example(path: Path, monitor: Monitor) -> Path:
    from engine.simulate.example import write_example

    write_example(path.parent, monitor=monitor)
    save_project(Project(source=Source(path=path.parent / "train")), path)
    return path


def _copy(path: Path) -> Path:
    project = load_project(path)
    copy = unused_path(path.parent, f"{path.stem} copy", SUFFIX)
    folder = project.results_folder and copy_results(path.parent / project.results_folder, copy)
    save_project(project.model_copy(update={"results_folder": folder}), copy)
    return copy
