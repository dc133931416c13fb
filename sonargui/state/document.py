"""The open project: its edits, their undoing, and saving after each."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.errors import InputError
from engine.store.project import SUFFIX, Project, load_project, save_project

from ..places import file_name, lock_file, projects_folder, unused_path

AUTOSAVE_MILLISECONDS = 300
RETRY_MILLISECONDS = 5000


class ProjectInUse(InputError):
    """Another window has the project open."""


class Document(QObject):
    """A project without a path gets one in the projects folder when there is first something to keep."""

    changed = Signal(object)  # the set of Project fields that changed
    saved = Signal()  # or failed to: see `save_problem`
    diverted = Signal(str)  # why the project is now saved under another name

    def __init__(self, path: Path | None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self.project = Project()
        self.save_problem = ""
        self.unsaved = False
        self.on_trial = False  # recordings that turn out to be unreadable leave no project behind
        self.undo_stack = QUndoStack(self)
        self._lock: QLockFile | None = None
        self._on_disk: bytes | None = None
        self._autosave = QTimer(self, singleShot=True)
        self._autosave.timeout.connect(self.save)
        if path is not None:
            self.project = load_project(path)
            self._take(path.resolve())
            self._sweep()

    @property
    def name(self) -> str:
        if self.path:
            return self.path.stem
        source = self.project.source
        return file_name(source.path.stem if source else "Field trip")

    @property
    def results_folder(self) -> Path:
        path = self.path or self._first_path()
        name = self.project.results_folder
        if name is None:
            name = unused_path(path.parent, f"{path.stem} results").name
            self.amend(results_folder=name)
        return path.parent / name

    def shares(self, result_id: str) -> bool:
        """Whether a copy of the project, beside it, lists this result too."""
        others = set(self.path.parent.glob(f"*{SUFFIX}")) - {self.path} if self.path else ()
        return any(result_id.encode() in (_content(other) or b"") for other in others)

    def edit(self, description: str, **fields: Any) -> None:
        """A change that the user can undo."""
        before = {name: getattr(self.project, name) for name in fields}
        if before != fields:
            self.undo_stack.push(_Edit(self, description, before, fields))

    def amend(self, **fields: Any) -> None:
        """A change that undo leaves alone."""
        changed = {name for name, value in fields.items() if getattr(self.project, name) != value}
        if changed:
            self.project = self.project.model_copy(update=fields)
            self.unsaved = True
            self._autosave.start(AUTOSAVE_MILLISECONDS)
            self.changed.emit(changed)

    def save(self) -> None:
        if not self.unsaved or (self.on_trial and self.path is None):
            return
        self._autosave.stop()
        try:
            self._write(self._own_path())
        except InputError as error:
            self.save_problem = str(error)
            self._autosave.start(RETRY_MILLISECONDS)
        self.saved.emit()

    def move_to(self, path: Path, results_folder: str | None) -> None:
        """Carry on under another name. The old file stays as it was."""
        self._take(path.resolve())
        self.project = self.project.model_copy(update={"results_folder": results_folder})
        self.unsaved = True
        self.save()

    def close(self) -> None:
        self.save()
        self._autosave.stop()
        if self._lock:
            self._lock.unlock()

    def _sweep(self) -> None:
        """Delete the drafts that a kill left behind. They are as large as models."""
        if self.project.results_folder:
            with suppress(OSError):
                for draft in self.results_folder.glob(".*.part"):
                    draft.unlink()

    def _write(self, path: Path) -> None:
        save_project(self.project, path)
        self._on_disk, self.unsaved, self.save_problem = _content(path), False, ""

    def _own_path(self) -> Path:
        """The lock does not reach other users and computers, so one of them may have saved meanwhile."""
        if self.path is None:
            return self._first_path()
        if _content(self.path) not in (self._on_disk, None):
            theirs = self.path
            self._take(unused_path(theirs.parent, f"{theirs.stem} (my changes)", SUFFIX))
            self.diverted.emit(
                f"{theirs.name} was changed somewhere else while it was open here. "
                f"Both versions are kept: yours is now {self.path.name}."
            )
        return self.path

    def _first_path(self) -> Path:
        folder = unused_path(projects_folder(), self.name)
        path = folder / f"{folder.name}{SUFFIX}"
        self._take(path)
        return path

    def _take(self, path: Path) -> None:
        if path != self.path:
            lock = _locked(path)
            if self._lock:
                self._lock.unlock()
            self._lock, self.path = lock, path
        self._on_disk = _content(path)


def copy_results(folder: Path, project_path: Path) -> str:
    """Give the project at `project_path` its own copy of a results folder, and return the copy's name."""
    copy = unused_path(project_path.parent, f"{project_path.stem} results")
    try:
        if folder.is_dir():
            shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("*.part"))
    except OSError as error:
        shutil.rmtree(copy, ignore_errors=True)
        raise InputError(f"{copy}: the results could not be copied. Is the disk full?") from error
    return copy.name


def _locked(path: Path) -> QLockFile:
    """The lock is not beside the project, where copying or syncing would take it along."""
    with suppress(OSError):
        lock_file(path).parent.mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(lock_file(path)))
    lock.setStaleLockTime(0)  # a lock is stale when its process is gone, however old it is
    if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
        raise ProjectInUse(f"{path.name} is open in another window.")
    return lock


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


class _Edit(QUndoCommand):
    def __init__(
        self, document: Document, description: str, before: dict[str, Any], after: dict[str, Any]
    ) -> None:
        super().__init__(description)
        self._document, self._before, self._after = document, before, after

    def redo(self) -> None:
        self._document.amend(**self._after)

    def undo(self) -> None:
        self._document.amend(**self._before)
