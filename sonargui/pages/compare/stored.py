"""The comparisons that a project keeps, and which of them belong in a model's report."""

from collections.abc import Callable
from typing import Any

from engine.settings import Settings
from engine.store.project import Result

from ...state.results import Results

MODEL_CHOICE, DISCRIMINATION, SENSITIVITY = "model-choice", "discrimination", "sensitivity"


def record_type(kind: str) -> type:
    from engine.analysis.discrimination import Discrimination
    from engine.analysis.model_choice import ModelChoice
    from engine.analysis.sensitivity import Sensitivity

    return {MODEL_CHOICE: ModelChoice, DISCRIMINATION: Discrimination, SENSITIVITY: Sensitivity}[kind]


def same_analysis(first: Settings, second: Settings) -> bool:
    def essentials(settings: Settings) -> tuple[object, ...]:
        return settings.seed, settings.echoes, settings.model, settings.classifier, settings.inference.level

    return essentials(first) == essentials(second)


def comparisons_getter(results: Results, model: Result) -> Callable[[], list[Any]]:
    """For a worker to call: the current comparisons that were made from the model's own data and settings."""
    current = (results.current(kind) for kind in (MODEL_CHOICE, DISCRIMINATION, SENSITIVITY))
    files = [
        (one.kind, results.path(one.id))
        for one in current
        if one and one.inputs == model.inputs and same_analysis(one.settings, model.settings)
    ]

    def load() -> list[Any]:
        from engine.store.records import load_record

        return [load_record(record_type(kind), path) for kind, path in files if path.exists()]

    return load
