"""Fits: starting, extending and resuming them. Each keeps a checkpoint, so that a kill loses little."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.progress import Monitor
from engine.settings import Settings
from engine.store.project import Result

from ..jobs import Job
from .project import ProjectState
from .results import CHECKPOINT, MODEL

PAGE = "fit"


def can_fit(state: ProjectState) -> bool:
    return state.recordings.ready and len(state.recordings.terrains) > 1


def start_fit(state: ProjectState) -> Job:
    model = state.settings.model
    title = model.family.capitalize() + (", published" if model.preset == "published" else "")
    return resume(state, state.results.describe(MODEL, title, PAGE, inputs=state.recordings.inputs))


def extend(state: ProjectState, result: Result) -> Job:
    """A new run that carries on from the end of that one, which stays as it is."""
    title = f"{result.title.partition(', extended')[0]}, extended"
    details = {"settings": result.settings, "inputs": result.inputs, "continues": result.id}
    return resume(state, state.results.describe(MODEL, title, PAGE, **details))


def obstacle(state: ProjectState, result: Result) -> str:
    """Why the run cannot be resumed or extended now, if it cannot."""
    if not state.recordings.ready:
        return "The recordings must be open first."
    if state.results.staleness(result):
        return "The data have changed since this run began. Undo those changes, or fit again."
    if result.status != "unfinished" and not state.results.path(result.id, CHECKPOINT).exists():
        return "This run's checkpoint is missing from the results folder. Fit again."
    return ""


def resume(state: ProjectState, result: Result) -> Job:
    """From the run's own checkpoint, or that of the run it extends, or else from the start."""
    results, prepared = state.results, state.recordings.training()
    checkpoint = results.path(result.id, CHECKPOINT)
    starts = [checkpoint, *([results.path(result.continues, CHECKPOINT)] if result.continues else [])]
    job = results.carry_out(result, lambda monitor: _fit(prepared, result.settings, monitor, starts))
    job.stoppable = True
    return job


def _fit(prepared: Any, settings: Settings, monitor: Monitor, checkpoints: list[Path]) -> Any:
    from engine.models.mixed import SamplerState
    from engine.store.records import load_record, save_record
    from engine.workflows.fit import fit

    def keep(sampler: SamplerState) -> None:
        with suppress(InputError):  # a full disk is reported when the model is saved, and ends no run
            save_record(sampler, checkpoints[0])

    start = next((load_record(SamplerState, path) for path in checkpoints if path.exists()), None)
    if start and checkpoints[0].exists():  # it may have been cut off after sampling: finish it, no more
        start = replace(start, finished=False)
    return fit(prepared, settings, monitor, start, keep)
