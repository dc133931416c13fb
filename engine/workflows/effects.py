"""Where along the echo do terrains differ? From a model file alone."""

from dataclasses import replace

from ..analysis.effects import Effects
from ..analysis.find_effects import find_effects
from ..errors import InputError
from ..fitted import Model, SelectionModel
from ..progress import Monitor
from ..settings import Settings
from ..signal.recipe import TIME_ZERO


def effects(
    model: Model | SelectionModel, settings: Settings | None = None, monitor: Monitor | None = None
) -> Effects:
    """Of `settings`, only `inference` and `threads` count. The rest is as the model was fitted."""
    if not isinstance(model, Model):
        raise InputError(
            "This model selects channels, and has no terrain curves. Fit a mixed model to see effects."
        )
    used = model.settings
    if settings is not None:
        used = used.model_copy(update={"inference": settings.inference, "threads": settings.threads})
    found = find_effects(model.fit, model.echoes.footprint_curves, used, monitor)
    origins = {TIME_ZERO[trigger.alignment] for trigger in model.recipe.triggers} - {TIME_ZERO["pulse"]}
    notes = (f"Times and ranges count from {origin}, not from the sonar head." for origin in sorted(origins))
    return replace(found, notes=(*found.notes, *notes))
