"""Pointing a project at recordings that have moved."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.store.project import Source

from ..state.project import ProjectState
from . import dialogs


def relink(parent: QWidget, state: ProjectState) -> None:
    """Ask where the first missing folder or file is now. Others that moved with it are found too."""
    from engine.readers.recordings import SUFFIXES

    if not (missing := state.recordings.missing):
        state.recordings.reload()  # the drive is back
        return
    lost, title = missing[0], f"Where is “{missing[0].name}” now?"
    if lost.suffix.lower() in SUFFIXES:
        found = dialogs.choose_file(parent, title, "All files (*)")
    else:
        found = dialogs.choose_folder(parent, title)
    if found is None:
        return

    def moved(place: Path) -> Path:
        if place.exists() or not place.is_relative_to(lost.parent):
            return place
        old, new = (lost, found) if place.is_relative_to(lost) else (lost.parent, found.parent)
        candidate = new / place.relative_to(old)
        return candidate if candidate.exists() else place

    def relinked(source: Source | None) -> Source | None:
        return source and source.model_copy(
            update={"path": moved(source.path), "sheet": source.sheet and moved(source.sheet)}
        )

    project = state.document.project
    results = tuple(one.model_copy(update={"source": relinked(one.source)}) for one in project.results)
    additions = tuple(one.model_copy(update={"source": relinked(one.source)}) for one in project.additions)
    state.document.amend(results=results)
    state.document.edit("Locate recordings", source=relinked(project.source), additions=additions)
