"""What was computed in the project: kept in files beside it, loaded when shown, and watched for staleness."""

import uuid
from collections.abc import Callable, Collection
from datetime import datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import QFile, QObject, Signal

from engine.errors import InputError
from engine.progress import Monitor, Progress
from engine.store.project import Result, Source

from ..jobs import Job, Jobs, Work
from .document import Document
from .recordings import Recordings

MODEL = "model"
CLASSIFICATION = "classification"
CHECKPOINT = ".checkpoint"


class Results(QObject):
    """Each kind ("model", "classification", or any other word) has one current result."""

    changed = Signal()

    def __init__(self, document: Document, recordings: Recordings, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[str, Job] = {}  # by result
        self.problems: dict[str, str] = {}  # by result: why its file cannot be read
        self._document, self._recordings, self._jobs = document, recordings, jobs
        self._loaded: dict[str, Any] = {}
        self._loading: set[str] = set()
        self._unsaved: set[str] = set()
        self._saving: set[str] = set()
        self._known_inputs = recordings.inputs
        document.changed.connect(self._follow_document)
        recordings.changed.connect(self._follow_recordings)

    @property
    def in_memory_only(self) -> bool:
        """Whether a result could not be saved."""
        return any(result.id in self._unsaved - self._saving for result in self.all())

    def all(self, kind: str | None = None) -> list[Result]:
        project = self._document.project
        return [one for one in project.results if kind in (None, one.kind) and one.id not in project.removed]

    def find(self, result_id: str | None) -> Result | None:
        return next((result for result in self.all() if result.id == result_id), None)

    def current(self, kind: str) -> Result | None:
        finished = [result for result in self.all(kind) if result.status != "unfinished"]
        chosen = self._document.project.current.get(kind)
        return next((one for one in finished if one.id == chosen), finished[-1] if finished else None)

    def choose(self, result: Result) -> None:
        if self.problems.pop(result.id, None):  # its drive may be back
            self.changed.emit()
        self._document.amend(current=self._document.project.current | {result.kind: result.id})

    def content[Record](self, result: Result | None, record_type: type[Record]) -> Record | None:
        """None until it has been loaded, which `changed` then announces."""
        return self._content(result, lambda path: _load_record(record_type, path))

    def model(self, result: Result | None) -> Any:
        """As `content`, for either kind of model."""
        return self._content(result, load_model_file)

    def model_getter(self, result: Result) -> Callable[[], Any]:
        """A function that a job can call for the model, whether or not it is in memory."""
        model, path = self._loaded.get(result.id), self.path(result.id)
        return lambda: model or load_model_file(path)

    def staleness(self, result: Result | None) -> str:
        """A plain sentence if the data have changed since the result was computed, else nothing."""
        now = self._recordings.inputs
        changes = (
            [name for name, then in result.inputs.items() if now.get(name, then) != then] if result else []
        )
        if not result or not changes:
            return ""
        return f"“{result.title}” is out of date: the {' and the '.join(changes)} changed after it was made."

    def path(self, result_id: str, part: str = "") -> Path:
        return self._document.results_folder / f"{result_id}{part}.h5"

    def compute(self, kind: str, title: str, work: Work, *, page: str) -> Job:
        """Queue work on the project's data. The record that it returns is kept, and becomes current."""
        return self.carry_out(self.describe(kind, title, page, inputs=self._recordings.inputs), work)

    def keep(self, kind: str, title: str, record: Any, *, page: str, source: Source | None = None) -> Result:
        """Keep a finished record that does not depend on the project's data. It is current at once."""
        result = self.describe(kind, title, page, source=source)
        self._loaded[result.id] = record
        self._unsaved.add(result.id)
        self.enter(result)
        self.choose(result)
        self._save_later(result)
        return result

    def describe(self, kind: str, title: str, page: str, **details: Any) -> Result:
        """A new entry, with an id and a title that no other has."""
        now = datetime.now().astimezone()
        taken = {result.title for result in self.all()}
        titles = (title, *(f"{title} {number}" for number in range(2, len(taken) + 2)))
        return Result(
            id=f"{kind}-{now:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}",
            kind=kind,
            title=next(one for one in titles if one not in taken),
            page=page,
            created=now,
            **({"settings": self._document.project.settings} | details),
        )

    def carry_out(self, result: Result, work: Work) -> Job:
        """The entry is saved as unfinished first, so that a run outlives a crash or a closed window."""
        path = self.path(result.id)
        refusals: list[InputError] = []

        def work_and_save(monitor: Monitor) -> Any:
            record = work(monitor)
            monitor.report(Progress("Saving"))
            try:
                _save(result.kind, record, path)
            except InputError as error:  # a full disk must not cost the user the run
                refusals.append(error)
            return record

        def finish(record: Any) -> None:
            self._loaded[result.id] = record
            if refusals:
                self._unsaved.add(result.id)
                self._jobs.failed.emit(
                    InputError(f"{refusals[0]} Free some space and choose Save, or choose Save as.")
                )
            status = "finished" if getattr(record, "converged", True) else "unconverged"
            self.enter((self.find(result.id) or result).model_copy(update={"status": status}))
            self.choose(result)
            self._document.save()

        def end() -> None:
            del self.running[result.id]
            entry = self.find(result.id)
            resumable = not job.cancelled and self.path(result.id, CHECKPOINT).exists()
            if entry and entry.status == "unfinished" and not resumable:
                self.purge([result.id])
            self.changed.emit()

        job = self.running[result.id] = self._jobs.start(result.title, work_and_save, finish, queued=True)
        job.ended.connect(end)
        self.enter(result.model_copy(update={"status": "unfinished"}))
        self._document.save()
        self.changed.emit()
        return job

    def save_again(self) -> None:
        """Write the results that are in memory only."""
        for result in self.all():
            if result.id in self._unsaved - self._saving:
                self._save_later(result)

    def close(self) -> None:
        """Only a fit can be resumed, so other unfinished work is forgotten with what was removed."""
        project = self._document.project
        unfinished = [one.id for one in project.results if one.status == "unfinished" and one.page != "fit"]
        self.purge([*project.removed, *unfinished])

    def enter(self, result: Result) -> None:
        """Add the entry to the project, or replace the one with its id."""
        results = {other.id: other for other in self._document.project.results} | {result.id: result}
        self._document.amend(results=tuple(results.values()))

    def remove(self, result: Result) -> None:
        if job := self.running.get(result.id):
            job.cancel()
        self._document.edit(f"Remove {result.title}", removed=(*self._document.project.removed, result.id))

    def purge(self, result_ids: Collection[str]) -> None:
        """Forget results for good. Their files go to the system's bin, or stay if it has none."""
        project = self._document.project
        self._document.amend(
            results=tuple(result for result in project.results if result.id not in result_ids),
            removed=tuple(other for other in project.removed if other not in result_ids),
        )
        self._document.save()
        for result_id in result_ids:
            if not self._document.unsaved and not self._document.shares(result_id):
                QFile.moveToTrash(str(self.path(result_id)))
                QFile.remove(str(self.path(result_id, CHECKPOINT)))

    def _save_later(self, result: Result) -> None:
        record, path = self._loaded[result.id], self.path(result.id)
        self._saving.add(result.id)
        job = self._jobs.start(
            f"Saving {result.title}",
            lambda _: _save(result.kind, record, path),
            lambda _: self._unsaved.discard(result.id),
        )
        job.ended.connect(lambda: self._saving.discard(result.id))

    def _content(self, result: Result | None, load: Callable[[Path], Any]) -> Any:
        if result is None:
            return None
        result_id = result.id
        if result_id not in self._loaded.keys() | self._loading | self.problems.keys():
            path = self.path(result_id)

            def settle(outcome: Any) -> None:
                self._loading.discard(result_id)
                if isinstance(outcome, Exception):
                    self.problems[result_id] = str(outcome)
                else:
                    self._loaded[result_id] = outcome
                self.changed.emit()

            self._loading.add(result_id)
            self._jobs.start(f"Opening {result.title}", lambda _: load(path), settle, on_failed=settle)
        return self._loaded.get(result_id)

    def _follow_document(self, fields: set[str]) -> None:
        if "current" in fields:  # models are large, so only those on show stay in memory
            wanted = {*self._document.project.current.values(), *self._unsaved}
            self._loaded = {key: record for key, record in self._loaded.items() if key in wanted}
        if fields & {"results", "removed", "current", "corrections", "priors"}:
            self.changed.emit()

    def _follow_recordings(self) -> None:
        if self._known_inputs != self._recordings.inputs:
            self._known_inputs = self._recordings.inputs
            self.changed.emit()


# HDF5 and the models are slow to import, so the workers do it.


def _save(kind: str, record: Any, path: Path) -> None:
    from engine.store.model_file import save_model
    from engine.store.records import save_record

    (save_model if kind == MODEL else save_record)(record, path)


def load_model_file(path: Path) -> Any:
    from engine.store.model_file import load_model

    return load_model(path)


def _load_record[Record](record_type: type[Record], path: Path) -> Record:
    from engine.store.records import load_record

    return load_record(record_type, path)
