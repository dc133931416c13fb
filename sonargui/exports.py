"""The current model, as a file to take into the field or as a report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.progress import Monitor

from .pages.compare.stored import comparisons_getter
from .state.project import ProjectState
from .state.results import MODEL
from .widgets import dialogs

Writer = Callable[[Any, Path, Monitor], None]


def export_model(parent: QWidget, state: ProjectState) -> None:
    def write(model: Any, path: Path, _: Monitor) -> None:
        from engine.store.model_file import save_model

        save_model(model, path)

    _export(parent, state, "model", dialogs.MODEL_FILES, write)


def export_report(parent: QWidget, state: ProjectState) -> None:
    if result := state.results.current(MODEL):
        settings, comparisons = state.settings, comparisons_getter(state.results, result)

        def write(model: Any, path: Path, monitor: Monitor) -> None:
            from engine.workflows.report import write_report

            write_report(model, path, monitor, settings=settings, comparisons=comparisons())

        _export(parent, state, "report", "Web page (*.html)", write)


def _export(parent: QWidget, state: ProjectState, noun: str, kinds: str, write: Writer) -> None:
    result = state.results.current(MODEL)
    if result is None:
        return
    stale = state.results.staleness(result)
    if stale and not dialogs.confirm(parent, stale, "Export it anyway"):
        return
    name = f"{state.document.name} - {result.title}"
    if path := dialogs.choose_target(parent, f"Export {noun}", name, kinds, state.own_files):
        fetch = state.results.model_getter(result)
        state.jobs.start(
            f"Exporting the {noun}",
            lambda monitor: write(fetch(), path, monitor),
            lambda _: state.announced.emit(f"Exported the {noun} to {path}"),
        )
